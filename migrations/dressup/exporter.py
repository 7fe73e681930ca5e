"""A world becomes a legacy save again."""

from functools import partial

from gamestate import GAME, Symbol, World, upgrade
from gamestate.dressup import refit, upgrades
from gamestate.dressup.layout.land import Land
from gamestate.dressup.layout.lands import bare_cell, lands_of, own_settings_in
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.legacy import Json, kept_by
from gamestate.dressup.legacy.backpack import UNREAD, kind_of
from gamestate.dressup.legacy.cells import square_key
from gamestate.dressup.legacy.things import digest
from gamestate.dressup.vocabulary import FROM_SQUARE, ON_PLATE, is_dressup
from migrations.dressup.errors import ExportError
from migrations.dressup.ids import HAD_IDS, REGISTER
from migrations.dressup.ids.writer import Copy, IdWriter
from migrations.dressup.legacy.documents import NEW_FILE, wrapped
from migrations.dressup.legacy.escapes import unescaped
from migrations.dressup.legacy.shown import players_square
from migrations.dressup.mapping import Faults
from migrations.dressup.mapping.backpack import carried_things, write_entries
from migrations.dressup.mapping.passages import stray_passages
from migrations.dressup.mapping.people import person_address, write_people
from migrations.dressup.mapping.player import arrival, read_player, shown_for, standing_at, write_player
from migrations.dressup.mapping.shared import Change, changes_of
from migrations.dressup.mapping.squares import write_members, write_ways
from migrations.dressup.mapping.things import ThingWriter
from migrations.dressup.mapping.unmapped import stray_records, stray_ways
from migrations.dressup.mapping.worlds import name_worlds, world_members


def export_save(world: World, *, ids: bool = False) -> Json:
    """A world's live state as a legacy save, in the container that it came in. Linear in its size.

    Things are marked with their addresses if positions alone would not give those, and always with `ids`.
    What the old format cannot hold raises `ExportError`, with every address at fault.

    - A bare world becomes a saved file once it has to hold a player's place or a shared setting.
    - A key that was absent is written only if its value differs from what absence means. So a lever that was
      pulled twice leaves the save as it was.
    - If `instEdit` is "instance", a changed setting goes to its square's `own`.
    - A pit's lid is not stored, and follows its lever.
    - A new entry of the backpack has the `got` of the latest old one, or 0.
    - `figX` and `figY` become the old game's arrival position if the friend is in a castle room, or one way from
      where they were imported, and a plate's position if they hold it down. Otherwise they stay.

    >>> from gamestate import Leave
    >>> from gamestate.dressup import default_world, rules
    >>> world = rules.step(default_world(), Leave("world(start)(square(D4))", "E")).after
    >>> export_save(world)["state"]["world"]["at"]
    '4,3'
    """
    if not world.has_friend:
        raise ExportError([(GAME, "has nobody being played")])
    if not is_dressup(world):
        raise ExportError([(GAME, "is not a dress-up game")])
    if world.version in upgrades:
        world = upgrade(world, upgrades)
    document: Json = unescaped(_Export(world.apply(*refit(world))).document(ids))
    return document


class _Export:
    """Plans the world's places as the importer would, and then writes how the world differs from that."""

    def __init__(self, world: World) -> None:
        self.world, self.kept, self.ids = world, kept_by(world, GAME), IdWriter(world)
        self.state: Json = self.kept.get("state", {})
        self.faults: Faults = []
        self.lands = lands_of(
            world, own_settings_in(world), partial(world_members, world, faults=self.faults)
        )
        self.renumbered = False  # whether an import would give some place another address
        self.unreachable = self._plan_unreachable()
        self.parts = {p.id: p for land in self.lands.values() for p in land.parts() if p.id in world}
        self.writer = ThingWriter(world, self.parts, self.faults)

    def document(self, with_ids: bool) -> Json:
        world, state, faults, lands = self.world, self.state, self.faults, self.lands.values()
        faults += stray_records(world, {land.address for land in lands}, self.parts)
        faults += stray_passages(world)
        changes = [change for land in lands for change in self._write_land(land)]
        place = self.parts.get(world.friend.at)
        here = next((land for land in lands if world.friend.at.is_within(land.address)), None)
        if here is None or place is None:
            raise ExportError(faults)
        entries = self._backpack_entries()
        named = name_worlds({land.id: land.data for land in lands})
        is_renamed = self.renumbered or any(named[land.id] != land.address for land in lands)
        register = self.ids.register(with_ids or is_renamed or bool(self.kept.get(HAD_IDS)))
        self._write_backpack(entries)
        if background := self._write_player(here, place, changes):
            state["background"] = background
        write_people(world, state, self.lands, faults)
        if faults:
            raise ExportError(faults)
        away = {land.id: land.data for land in lands if land is not here}
        state = {"world": here.data, **state} | ({"worldsAway": away} if away else {})
        container = self.kept.get("container", "file")
        if register:
            is_bare = container == "world" and len(state) == 1
            holder = here.data if is_bare else state.setdefault("background", {})
            holder[REGISTER] = register
        return wrapped(container, self.kept.get("wrapper", NEW_FILE), state)

    def _plan_unreachable(self) -> dict[Symbol, Json]:
        """Plan the places of the cells that were taken off a map, and give those cells."""
        cells = {}
        by_address = {land.address: land for land in self.lands.values()}
        for id in self.world.places:
            land, name = by_address.get(id.owner or id), id.name if id.kind == "elsewhere" else None
            number = name.name if isinstance(name, Symbol) and name.kind == "unreachable" else None
            if land and isinstance(number, int):
                cells[id] = bare_cell(self.world, id)
                land.unreachable(number - 1, cells[id]["kind"])
                land.data.setdefault("unreachable", []).append(cells[id])
                self.renumbered |= len(land.data["unreachable"]) != number
        return cells

    def _write_player(self, here: Land, place: Part, changes: list[Change]) -> Json:
        world, friend, background = self.world, self.world.friend.id, self.state.get("background", {})
        left = next((land for land in self.lands.values() if land.address == self.kept.get("world")), None)
        was = read_player(left, background) if left else None
        spot = {}
        if place is not was:
            spot, place = arrival(world, was, place), shown_for(here, place)
        plate = world.setting(friend, ON_PLATE, None)
        if isinstance(plate, Symbol) and plate in world and (spot or plate != self.kept.get(ON_PLATE)):
            spot = standing_at(world, plate)
        origin = square_key(world.setting(friend, FROM_SQUARE, None), here.address)
        if here.is_square(place) or origin not in here.cells or origin == here.host(place):
            origin = None
        if left is not here and not (origin or here.host(place) or players_square(here.data)):
            origin = here.start
        background = write_player(
            here, was if left is here else None, place, origin, background, changes, self.faults
        )
        if left and left is not here:
            left.data |= {"id": left.id, "tpl": {}, "applied": None}
            here.data["id"] = here.id
        return background | spot

    def _backpack_entries(self) -> list[tuple[Json, Json]]:
        """Each entry, and its `t`. That takes the mark, since the old game gives it to a thing that is put down."""
        things = carried_things(self.world)
        entries = write_entries(self.world, things, self.writer, self.faults)
        looks = [entry.get("t", {}) for entry in entries]
        friend = person_address(kept_by(self.world, self.world.friend.id).get("id") or "p1")
        copy = [(thing.id, members) for thing, members in zip(things, looks, strict=True)]
        self.ids.add(looks, {friend: copy}, list(map(kind_of, entries)))
        return list(zip(entries, looks, strict=True))

    def _write_backpack(self, entries: list[tuple[Json, Json]]) -> None:
        written: list[object] = [entry | {"t": looks} if looks else entry for entry, looks in entries]
        for index, entry in self.kept.get(UNREAD, ()):
            written.insert(index, entry)
        if written:
            self.state["backpack"] = written

    def _write_land(self, land: Land) -> list[Change]:
        world, parts, faults = self.world, self.parts, self.faults
        changes = self._compare(land)
        cells = {square.id: land.cells[key] for key, square in land.squares.items()}
        cells |= {id: cell for id, cell in self.unreachable.items() if id.owner == land.address}
        for id, cell in cells.items():
            write_members(world, parts[id], cell, self._write_list([id]), faults)
        for key in land.squares:
            write_ways(world, self.lands, land, key, faults)
        for key, places in land.showing.items():
            if things := self._write_list([place.id for place in places.values() if place.id in parts]):
                land.data.setdefault("off", {})[key] = things
        return changes

    def _write_list(self, places: list[Symbol]) -> list[Json]:
        """The one old list that these places show."""
        world, copies = self.world, dict[Symbol, Copy]()
        for place in places:
            ids = [
                id for id in world.contents(place) if id not in self.parts and not world.is_a(id, "person")
            ]
            copies[place] = list(
                zip(ids, self.writer.write([world.instances[id] for id in ids]), strict=True)
            )
        lists = {place: [thing for _, thing in copy] for place, copy in copies.items()}
        things = self._merged(lists) if len(lists) > 1 else next(iter(lists.values()), [])
        self.ids.add(things, copies)
        return things

    def _compare(self, land: Land) -> list[Change]:
        world, faults, changes = self.world, self.faults, list[Change]()
        squares = {square.id for square in land.squares.values()}
        for plan in land.plans:
            # A square that was added without its insides loses nothing: the old game supplies them.
            has_insides = any(part.id in self.parts for part in plan.parts[1:])
            for part in plan.parts:
                if part.id in self.parts:
                    is_cell = part.id in squares or part.id in self.unreachable
                    place = self.parts.get(part.at or part.id, part)
                    changes += changes_of(world, land, part, place, is_cell, faults)
                    if part.id in world.places:
                        faults += stray_ways(world, part, part.id in squares)
                elif has_insides:
                    faults.append((part.id, "is gone, but the old game would still show it"))
        return changes

    def _merged(self, copies: dict[Symbol, list[Json]]) -> list[Json]:
        """Of the copies of one old list, the one that changed. A place that never had the list adds to it."""
        imported = {id: kept for id in copies if (kept := kept_by(self.world, id).get("shared"))}
        added = [
            thing for id, things in copies.items() if imported and id not in imported for thing in things
        ]
        before = imported or dict.fromkeys(copies, digest([]))
        changed = {now: id for id, was in before.items() if (now := digest(copies[id])) != was}
        if len(changed) > 1:
            first, *others = changed.values()
            named = ", ".join(map(str, others))
            self.faults.append((first, f"and {named} share one list of things, and changed it differently"))
        return copies[next(iter(changed.values() or before))] + added
