"""A world becomes a legacy save again."""

from gamestate import GAME, Symbol, World
from gamestate.dressup.layout.castles import CASTLES
from gamestate.dressup.layout.plan import Part
from migrations.dressup.errors import ExportError
from migrations.dressup.legacy import Json
from migrations.dressup.legacy.documents import NEW_FILE, wrapped
from migrations.dressup.legacy.escaping import unescaped
from migrations.dressup.legacy.own import global_settings
from migrations.dressup.mapping import Faults, kept_by
from migrations.dressup.mapping.land import Land
from migrations.dressup.mapping.passages import stray_passages
from migrations.dressup.mapping.people import write_people
from migrations.dressup.mapping.player import arrival, write_player
from migrations.dressup.mapping.shared import Change, changes_of
from migrations.dressup.mapping.squares import bare_cell, write_members, write_ways
from migrations.dressup.mapping.strays import stray_records, stray_ways
from migrations.dressup.mapping.things import ThingWriter, digest
from migrations.dressup.mapping.worlds import square_key, world_ids, world_members


def export_save(world: World) -> Json:
    """A world's live state as a legacy save, in the container that it came in. Linear in its size.

    What the old format cannot hold raises `ExportError`, with every address at fault.

    >>> from gamestate import Leave
    >>> from gamestate.dressup import default_world, rules
    >>> world = rules.step(default_world(), Leave("world(start)(square(D4))", "E")).after
    >>> export_save(world)["state"]["world"]["at"]
    '4,3'
    """
    if not world.has_friend:
        raise ExportError([(GAME, "has nobody being played")])
    document: Json = unescaped(_Export(world).document())
    return document


class _Export:
    """Plans the world's places as the importer would, and then writes how the world differs from that."""

    def __init__(self, world: World) -> None:
        self.world, self.kept = world, kept_by(world, GAME)
        self.state: Json = self.kept.get("state", {})
        self.faults: Faults = []
        places = list(world.places)
        ids = world_ids(world, [id for id in places if id.kind == "world" and id.owner is None])
        worlds = {root: world_members(world, root, id, self.faults) for root, id in ids.items()}
        elsewhere: dict[Symbol, list[Symbol]] = {root: [] for root in ids}
        for id in places:
            if (root := id.owner) in worlds:
                if key := square_key(id, root):
                    worlds[root]["cells"][key] = bare_cell(world, id, self.faults)
                elif id.kind == "elsewhere":
                    elsewhere[root].append(id)
        was_in = worlds.get(self.kept.get("world", GAME), {})
        settings = global_settings(self.state.get("background", {}), was_in, self.kept.get("own", {}))
        self.lands = {id: Land(id, root, worlds[root], settings) for root, id in ids.items()}
        self.unreachable = {id: self._plan(land, elsewhere[land.address]) for id, land in self.lands.items()}
        self.parts = {p.id: p for land in self.lands.values() for p in land.parts() if p.id in world}

    def document(self) -> Json:
        world, state, faults, lands = self.world, self.state, self.faults, self.lands.values()
        faults += stray_records(world, {land.address for land in lands}, self.parts)
        faults += stray_passages(world)
        writer = ThingWriter(world, self.parts, faults)
        changes = [change for land in lands for change in self._write_land(land, writer)]
        place = self.parts.get(world.friend.at)
        here = next((land for land in lands if world.friend.at.is_within(land.address)), None)
        if here is None or place is None:
            raise ExportError(faults)
        left = next((land for land in lands if land.address == self.kept.get("world")), None)
        background = state.get("background", {})
        was = left.player(background) if left else None
        if place is not was:
            here.settings |= arrival(world, was, place)
            place = here.shown_for(place)
        background = write_player(here, was if left is here else None, place, background, changes, faults)
        if left and left is not here:
            left.data |= {"id": left.id, "tpl": {}, "applied": None}
            here.data["id"] = here.id
        state |= {"background": background} if background else {}
        write_people(world, state, self.lands, faults)
        if faults:
            raise ExportError(faults)
        away = {land.id: land.data for land in lands if land is not here}
        state = {"world": here.data, **state} | ({"worldsAway": away} if away else {})
        return wrapped(self.kept.get("container", "file"), self.kept.get("wrapper", NEW_FILE), state)

    def _plan(self, land: Land, elsewhere: list[Symbol]) -> dict[Symbol, Json]:
        """Add the places that a land has elsewhere to those of its squares. Gives its unreachable cells."""
        cells = {}
        for id in elsewhere:
            if isinstance(name := id.name, str):
                land.elsewhere(name)
            elif isinstance(name, Symbol) and name.kind == "unreachable" and isinstance(name.name, int):
                cell = bare_cell(self.world, id, self.faults)
                cells[land.unreachable(name.name - 1, cell["kind"]).id] = cell
        for castle in CASTLES:
            if land.address.child("elsewhere", "castle").child("castle", castle) in self.world:
                land.castle(castle, None)
        land.add_doors()
        return cells

    def _write_land(self, land: Land, writer: ThingWriter) -> list[Change]:
        world, parts, faults = self.world, self.parts, self.faults

        def things_in(place: Part) -> list[Json]:
            ids = (id for id in world.contents(place.id) if id not in parts and not world.is_a(id, "person"))
            return writer.write([world.instances[id] for id in ids])

        changes = self._compare(land)
        for key, square in land.squares.items():
            write_members(world, square, land.cells[key], things_in(square), faults)
            write_ways(world, self.lands, land, key, faults)
        for id, cell in self.unreachable[land.id].items():
            write_members(world, parts[id], cell, things_in(parts[id]), faults)
            land.data.setdefault("unreachable", []).append(cell)
        for key, places in land.showing.items():
            copies = {place.id: things_in(place) for place in places.values() if place.id in parts}
            if things := self._changed_copy(copies):
                land.data.setdefault("off", {})[key] = things
        return changes

    def _compare(self, land: Land) -> list[Change]:
        world, faults, changes = self.world, self.faults, list[Change]()
        squares = {square.id for square in land.squares.values()}
        for plan in land.plans:
            # A square that was added without its insides loses nothing: the old game supplies them.
            has_insides = any(part.id in self.parts for part in plan.parts[1:])
            for part in plan.parts:
                if part.id in self.parts:
                    is_cell = part.id in squares or part.id in self.unreachable[land.id]
                    place = self.parts.get(part.at or part.id, part)
                    changes += changes_of(world, land, part, place, is_cell, faults)
                    faults += stray_ways(world, part, part.id in squares) if part.id in world.places else ()
                elif has_insides:
                    faults.append((part.id, "is gone, but the old game would still show it"))
        return changes

    def _changed_copy(self, copies: dict[Symbol, list[Json]]) -> list[Json]:
        """Of the copies of one old list, the one that changed."""
        changed = {
            now: id
            for id, things in copies.items()
            if (now := digest(things)) != kept_by(self.world, id).get("shared", digest([]))
        }
        if len(changed) > 1:
            first, *others = changed.values()
            named = ", ".join(map(str, others))
            self.faults.append((first, f"and {named} share one list of things, and changed it differently"))
        return copies[next(iter(changed.values() or copies))] if copies else []
