"""A world becomes a legacy save again."""

from gamestate import GAME, Placed, Symbol, World
from gamestate.dressup.grid import STEPS
from gamestate.dressup.layout.castles import CASTLES
from gamestate.dressup.layout.plan import Part
from gamestate.state.rows import WAITING
from migrations.dressup.errors import ExportError
from migrations.dressup.legacy import Json
from migrations.dressup.legacy.documents import NEW_FILE, wrapped
from migrations.dressup.legacy.escaping import unescaped
from migrations.dressup.legacy.own import apply_own, global_settings
from migrations.dressup.legacy.shown import NUMBERED_BY, copy_from_home, home_of, number_of, place_key
from migrations.dressup.mapping import KEPT, Faults, kept_by
from migrations.dressup.mapping.land import Land
from migrations.dressup.mapping.passages import is_passage_way
from migrations.dressup.mapping.people import write_people
from migrations.dressup.mapping.shared import Change, changes_of, leave_untouched, write_changes
from migrations.dressup.mapping.squares import bare_cell, write_members, write_ways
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
    document: Json = unescaped(_Export(world).document())
    return document


class _Export:
    """Writes the cells, plans their places as the importer would, and then writes how the world differs."""

    def __init__(self, world: World) -> None:
        self.world, self.kept = world, kept_by(world, GAME)
        self.faults: Faults = []
        self.state: Json = self.kept.get("state", {})
        self.had_background = "background" in self.state
        self.background: Json = self.state.setdefault("background", {})
        self.places = list(world.places)
        roots = [id for id in self.places if id.kind == "world" and id.owner is None]
        ids = world_ids(world, roots)
        worlds = {root: world_members(world, root, ids[root], self.faults) for root in roots}
        for id in self.places:
            if id.owner in worlds and (key := square_key(id, id.owner)):
                worlds[id.owner]["cells"][key] = bare_cell(world, id, self.faults)
        was_in = worlds.get(self.kept.get("world", GAME), {})
        self.settings = global_settings(self.background, was_in, self.kept.get("own", {}))
        self.lands = {ids[root]: Land(ids[root], root, data, self.settings) for root, data in worlds.items()}
        self.lost: dict[Symbol, Json] = {}

    def document(self) -> Json:
        world, faults = self.world, self.faults
        here = next((land for land in self.lands.values() if self._holds_friend(land)), None)
        if here is None:
            raise ExportError(
                [(world.friend.at if world.has_friend else GAME, "needs a friend in a world(…)")]
            )
        for land in self.lands.values():
            self._plan(land)
        was_here = self.kept.get("world") == here.address
        moved = not was_here or here.player(self.background).id != world.friend.at
        parts = {part.id: part for land in self.lands.values() for part in land.parts() if part.id in world}
        self._check_the_rest(parts)
        writer, changes = ThingWriter(world, parts, faults), []
        for land in self.lands.values():
            changes += self._write_land(land, parts, writer)
        if not faults:
            self._write_player(here, parts[world.friend.at], moved, changes)
        write_people(world, self.state, self.lands, faults)
        if faults:
            raise ExportError(faults)
        away = {land.id: land.data for land in self.lands.values() if land is not here}
        state = {"world": here.data, **self.state} | ({"worldsAway": away} if away else {})
        if not self.had_background and not moved and state["background"].keys() <= {"things"}:
            del state["background"]
        return wrapped(self.kept.get("container", "file"), self.kept.get("wrapper", NEW_FILE), state)

    def _holds_friend(self, land: Land) -> bool:
        return self.world.has_friend and self.world.friend.at.is_within(land.address)

    def _plan(self, land: Land) -> None:
        """Add the places that the world has elsewhere to those of its squares."""
        for id in self.world.places[land.address].owns:
            name = id.name if id.kind == "elsewhere" and id in self.world.places else None
            if isinstance(name, str):
                land.elsewhere(name)
            elif isinstance(name, Symbol) and name.kind == "unreachable" and isinstance(name.name, int):
                cell = bare_cell(self.world, id, self.faults)
                self.lost[land.unreachable(name.name - 1, cell["kind"]).id] = cell
        for castle in CASTLES:
            if land.address.child("elsewhere", "castle").child("castle", castle) in self.world:
                land.castle(castle, None)
        land.add_doors()
        if self.kept:
            leave_untouched(land)

    def _check_the_rest(self, parts: dict[Symbol, Part]) -> None:
        """Whatever is in no plan and in no list of things would be lost."""
        world, faults = self.world, self.faults
        roots = {land.address for land in self.lands.values()}
        faults += [
            (id, "is no place of the old game") for id in self.places if id not in parts and id not in roots
        ]
        faults += [(id, "has ways of its own") for id in roots if world.places[id].ways]
        faults += [(GAME, f"has the setting {name!r}") for name in world.own_settings(GAME) if name != KEPT]
        if any(world.table.facts(WAITING)):
            faults.append((GAME, "has commands that are still waiting"))
        for id, instance in world.instances.items():
            at = instance.where.at if isinstance(instance.where, Placed) else None
            if id in parts:
                if at != parts[id].at:
                    faults.append((id, "is a fixture that has left its room"))
            elif world.is_a(id, "person") and id != world.friend.id:
                continue
            elif at not in parts or at not in world.places or parts[at].template == "castle":
                faults.append((id, "is carried, set aside or inside something: the old game has only places"))

    def _write_land(self, land: Land, parts: dict[Symbol, Part], writer: ThingWriter) -> list[Change]:
        world, faults = self.world, self.faults

        def things_in(place: Part) -> list[Json]:
            ids = (id for id in world.contents(place.id) if id not in parts and not world.is_a(id, "person"))
            return [writer.write(world.instances[id]) for id in ids]

        changes: list[Change] = []
        squares = {square.id for square in land.squares.values()}
        for plan in land.plans:
            first, *insides = plan.parts
            # A square that was added without its insides loses nothing: the old game supplies them.
            is_bare = bool(insides) and not any(part.id in parts for part in insides)
            for part in [first] if is_bare else plan.parts:
                if part.id in parts:
                    is_cell = part.id in squares or part.id in self.lost
                    changes += changes_of(world, land, part, is_cell, faults)
                    self._check_ways(part, {} if is_bare else part.ways, part.id in squares)
                elif first.id in parts:
                    faults.append((part.id, "is gone, but the old game would still show it"))
        for key, square in land.squares.items():
            write_members(world, square, land.cells[key], things_in(square), faults)
            write_ways(world, self.lands, land, key, faults)
        for id, cell in self.lost.items():
            if id.owner == land.address:
                write_members(world, parts[id], cell, things_in(parts[id]), faults)
                land.data.setdefault("unreachable", []).append(cell)
        was = kept_by(world, land.address).get("shared", {})
        for key, places in land.showing.items():
            copies = {place.id: things_in(place) for place in places.values() if place.id in parts}
            if things := self._changed_copy(copies, was.get(key, digest([]))):
                land.data.setdefault("off", {})[key] = things
        return changes

    def _check_ways(self, part: Part, planned: Json, is_square: bool) -> None:
        if part.at is not None:
            return
        live = {
            way.dir: (way.to, way.via)
            for way in self.world.places[part.id].ways
            if not (is_square and way.dir in STEPS) and not is_passage_way(self.world, part.id, way)
        }
        for dir in live.keys() | planned.keys():
            if live.get(dir) != planned.get(dir) and (dir in live or planned[dir][0] in self.world):
                self.faults.append((part.id, f"differs in its way {dir!r} from the old game's own layout"))

    def _changed_copy(self, copies: dict[Symbol, list[Json]], was: str) -> list[Json]:
        """Of the copies of one old list, the one that changed."""
        changed = {digest(things): id for id, things in copies.items()} if len(copies) > 1 else {}
        changed.pop(was, None)
        if len(changed) > 1:
            first, *others = changed.values()
            reason = f"and {', '.join(map(str, others))} share their things in the old game, and changed differently"
            self.faults.append((first, reason))
        return copies[next(iter(changed.values() or copies))] if copies else []

    def _write_player(self, here: Land, place: Part, moved: bool, changes: list[Change]) -> None:
        """Write the shared settings, and show the friend's place with its square's `own` laid on."""
        data, host, settings = here.data, here.hosts.get(place.id), self.settings
        cell = here.cells.get(host)
        as_own = self.background.get("instEdit") == "instance" and (moved or data.get("applied") == host)
        write_changes(
            settings, sorted(changes, key=lambda change: change.cell is not cell), as_own, self.faults
        )
        if moved:
            self._leave_for(here)
            kind = here.cells[host]["kind"] if here.squares.get(host or "") is place else place.role.part
            settings["kind"] = kind
            if kind in NUMBERED_BY:
                on_map = cell is not None and cell["kind"] == kind
                settings[NUMBERED_BY[kind]] = number_of(kind, cell) if cell and on_map else place.role.number
            data |= {"at": host} if host else {}
            self.state["background"] = apply_own(settings, data, host)
        elif changes:
            absent = {"tpl", "applied"} - data.keys()
            self.state["background"] = apply_own(settings, data, data.get("applied"))
            for key in absent:
                if not data[key]:
                    del data[key]
        home = home_of(self.state["background"], data)
        shows_it = home.square is not None or home.key == place_key(place.role)
        if moved and (not shows_it or place.role.part.endswith(":")):
            self.faults.append((place.id, "holds the friend, but the old game cannot show it"))
        copy_from_home(self.state["background"], data, home, arriving=moved)

    def _leave_for(self, here: Land) -> None:
        for land in self.lands.values():
            if land is not here and land.address == self.kept.get("world"):
                land.data |= {"id": land.id, "tpl": {}, "applied": None}
                here.data["id"] = here.id
