"""A world becomes a legacy save again."""

from functools import partial
from itertools import chain, repeat
from math import inf
from typing import Any

from gamestate import GAME, Placed, Symbol, World, upgrade
from gamestate.dressup import refit, upgrades
from gamestate.dressup.layout.insides import Insides
from gamestate.dressup.layout.land import Land
from gamestate.dressup.layout.lands import bare_cell, lands_of, own_settings_in
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.legacy import Json, kept_by
from gamestate.dressup.legacy.backpack import UNREAD
from gamestate.dressup.legacy.cells import square_key
from gamestate.dressup.legacy.own import applied_own, global_settings
from gamestate.dressup.rooms.trips import trips_of
from gamestate.dressup.vocabulary import ELSEWHERE, FROM_SQUARE, ON_PLATE, is_dressup
from migrations.dressup.errors import ExportError
from migrations.dressup.ids import REGISTER
from migrations.dressup.ids.extras import Copy, Extras, Friend
from migrations.dressup.ids.writer import IdWriter
from migrations.dressup.legacy.documents import NEW_FILE, wrapped
from migrations.dressup.legacy.escapes import unescaped
from migrations.dressup.legacy.shown import players_square
from migrations.dressup.mapping import Faults
from migrations.dressup.mapping.backpack import carried_things, left_behind, write_entries
from migrations.dressup.mapping.copies import copied_digest, spare_copies
from migrations.dressup.mapping.cut_plants import CutWriter
from migrations.dressup.mapping.lists import INDEXES
from migrations.dressup.mapping.passages import stray_passages
from migrations.dressup.mapping.people import person_address, write_people
from migrations.dressup.mapping.player import arrival, read_player, shown_for, standing_at, write_player
from migrations.dressup.mapping.shared import Change, changes_of, live_values, settings_apart, solved_puzzles
from migrations.dressup.mapping.squares import write_members, write_ways
from migrations.dressup.mapping.things import ThingWriter
from migrations.dressup.mapping.unmapped import stray_records, stray_ways
from migrations.dressup.mapping.worlds import world_members


def export_save(world: World, *, ids: bool = True) -> Json:
    """A world's live state as a legacy save, in the container that it came in. Linear in its size.

    Marks, which the old game keeps, let an import give the same world. `ids=False` leaves them out.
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
    document: Json = unescaped(_Export(world.apply(*refit(world)), ids).document())
    return document


class _Export:
    """Plans the world's places as the importer would, and then writes how the world differs from that."""

    def __init__(self, world: World, is_marking: bool) -> None:
        self.world, self.kept, self.ids = world, kept_by(world, GAME), IdWriter(world, is_marking)
        self.extras = Extras(insides=Insides.of(world).setting())
        self.state: Json = self.kept.get("state", {})
        self.faults: Faults = []
        self.lands = lands_of(
            world, own_settings_in(world), partial(world_members, world, faults=self.faults)
        )
        self.unreachable = self._plan_unreachable()
        self.parts = {p.id: p for land in self.lands.values() for p in land.parts() if p.id in world}
        self.writer = ThingWriter(world, self.parts, self.faults)
        self.cut = CutWriter(world, self.writer, self.ids)

    def document(self) -> Json:
        world, state, faults, lands = self.world, self.state, self.faults, self.lands.values()
        faults += stray_records(world, {land.address for land in lands}, self.parts, self.cut.plants)
        faults += stray_passages(world)
        changes = [change for land in lands for change in self._write_land(land)]
        place = self.parts.get(world.friend.at)
        here = next((land for land in lands if world.friend.at.is_within(land.address)), None)
        if here is None or place is None:
            raise ExportError(faults)
        self._write_backpack()
        live = live_values(lands, changes)
        changes += solved_puzzles(world, lands)
        if background := self._write_player(here, place, changes):
            state["background"] = background
        write_people(world, state, self.lands, faults)
        if faults:
            raise ExportError(faults)
        away = {land.id: land.data for land in lands if land is not here}
        state = {"world": here.data, **state} | ({"worldsAway": away} if away else {})
        container = self.kept.get("container", "file")
        if self.ids.is_marking:
            register = self.ids.register() | self._extras(here, live)
            is_bare = container == "world" and len(state) == 1
            holder = here.data if is_bare else state.setdefault("background", {})
            holder[REGISTER] = register
        return wrapped(container, self.kept.get("wrapper", NEW_FILE), state)

    def _extras(self, here: Land, live: dict[tuple[str, str, str], Any]) -> Json:
        world, extras = self.world, self.extras
        written = global_settings(self.state.get("background", {}), here.data, applied_own(here.data))
        extras.settings = settings_apart(self.lands, live, written)
        trips = [(start.printed, end.printed) for start, end in trips_of(world, world.friend.id)]
        is_away = world.setting(world.friend.id, FROM_SQUARE, None) is not None
        extras.friend = Friend(world.friend.at.printed, players_square(here.data), is_away, trips)
        by_address = {land.address: land for land in self.lands.values()}
        for id in world.places:
            if id.kind == "elsewhere" and isinstance(id.name, str) and id.owner and id.name not in ELSEWHERE:
                extras.elsewhere.setdefault(by_address[id.owner].id, []).append(id.name)
            elif id.kind == "castle" and id.owner and id.owner.kind == "elsewhere" and id.owner.owner:
                extras.castles.setdefault(by_address[id.owner.owner].id, []).append(str(id.name))
        for id in world.find("rock"):
            pit = world.setting(id, "pit", None)
            if isinstance(pit, Symbol | str) and not (
                isinstance(pit, Symbol) and world.instances[id].where == Placed(pit.owner or pit)
            ):
                extras.pits[id.printed] = str(pit)
        return extras.to_json()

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
        background = background | spot
        arrived_at = here.cells[here.host(place)] if place is not was and here.is_square(place) else None
        self.cut.show(background, arrived_at)
        return background

    def _write_backpack(self) -> None:
        world, things = self.world, carried_things(self.world)
        friend = person_address(kept_by(world, world.friend.id).get("id") or "p1")
        written: list[object] = []
        for thing, entry in zip(things, write_entries(world, things, self.writer, self.faults), strict=True):
            # The mark goes in `t`, which the old game gives to a thing that is put down.
            looks = self.ids.mark(entry.get("t", {}), thing.id, friend)
            written.append(entry | {"t": looks} if looks else entry)
            if dropped := left_behind(world, thing.id):
                self.extras.left_behind[thing.id.printed] = dropped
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
            write_members(world, parts[id], cell, self._write_list([id]), self.cut, faults)
        for key in land.squares:
            write_ways(world, self.lands, land, key, faults)
        for key, places in land.showing.items():
            if things := self._write_list([place.id for place in places.values() if place.id in parts]):
                land.data.setdefault("off", {})[key] = things
        return changes

    def _write_list(self, places: list[Symbol]) -> list[Json]:
        """The one old list that these places show, in the order that it had. Further things follow."""
        world, lists = self.world, dict[Symbol, dict[Symbol, Json]]()
        for place in places:
            ids = [
                id for id in world.contents(place) if id not in self.parts and not world.is_a(id, "person")
            ]
            lists[place] = dict(zip(ids, self.writer.write([world.instances[id] for id in ids]), strict=True))
        spare, written = spare_copies(world, lists) if len(places) > 1 else set(), list[tuple[float, Json]]()
        for place, things in lists.items():
            marked = {id: self.ids.mark(thing, id, place) for id, thing in things.items()}
            indexes = chain(kept_by(world, place).get(INDEXES, ()) if len(places) > 1 else (), repeat(inf))
            written += zip(indexes, (thing for id, thing in marked.items() if id not in spare), strict=False)
            if len(places) > 1 and (was := copied_digest(world, place)):
                self.extras.copies[place.printed] = Copy(was, [marked[id] for id in marked if id in spare])
        return [thing for _, thing in sorted(written, key=lambda pair: pair[0])]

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
