"""Things: a position in a list becomes an id, and each `uid` that names another thing becomes a symbol."""

import json
from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha256
from typing import Any

from gamestate import Call, Instance, Symbol, Text, World, WorldBuilder, same, thaw
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.templates import ANY_THING, CONTAINERS, FIXTURES, STYLES, THINGS
from gamestate.model.values import symbols_in
from migrations.dressup.legacy import Json
from migrations.dressup.legacy.shape import misfits
from migrations.dressup.mapping import KEPT, Faults, as_members, kept_by
from migrations.dressup.report import Report, note

# A thing of one of these kinds would be taken for something else, so its template is thing(kind).
_RESERVED = {"person", "place", "thing", "game", *FIXTURES, *CONTAINERS}
_DEFAULTS = {kind: ANY_THING | settings for kind, settings in THINGS.items()}


def digest(things: list[Json]) -> str:
    """Tells which copy of a shared list has changed, without keeping the list."""
    return sha256(json.dumps(things, sort_keys=True).encode()).hexdigest()[:24]


@lru_cache(maxsize=256)
def thing_template(kind: str) -> str:
    return str(Call(Text("thing"), Text(kind)) if kind in _RESERVED else Text(kind))


def thing_settings(thing: Json, place: Part) -> Json:
    """A thing's settings. Those that name other things are left to the caller."""
    settings = thing.copy()
    kind, kept = settings.pop("kind"), Json()
    if KEPT in settings:
        kept["rest"] = {KEPT: settings.pop(KEPT)}
    if kind == "passage" and "open" in settings:  # here it would shut the way
        kept.setdefault("rest", {})["open"] = settings.pop("open")
    if kind in _DEFAULTS and not _DEFAULTS[kind].keys() <= settings.keys():
        kept["absent"] = sorted(_DEFAULTS[kind].keys() - settings.keys())
    if kind == "rock" and "pit" in settings and STYLES.get(place.template) == "trap":
        names = [_pit_name(place.role.castle, place.role.number, pit) for pit in (1, 2)]
        if settings["pit"] in names:
            settings["pit"] = place.id.child("pit", names.index(settings["pit"]) + 1)
    if kept:
        settings[KEPT] = kept
    return settings


def by_uid(things: list[Json], ids: list[Symbol], kind: str) -> dict[str, list[Symbol]]:
    found: dict[str, list[Symbol]] = {}
    for thing, id in zip(things, ids, strict=True):
        if thing["kind"] == kind and isinstance(thing.get("uid"), str):
            found.setdefault(thing["uid"], []).append(id)
    return found


def make_things(builder: WorldBuilder, things: list[Json], place: Part, report: Report) -> list[Symbol]:
    """Make a list of things in a place that has none yet, with each lever wired to its doors."""
    listed = [thing for thing in things if thing["kind"] == "trapdoor"]
    doors = by_uid(listed, [place.id.child("trapdoor", n + 1) for n in range(len(listed))], "trapdoor")
    ids = []
    for thing in things:
        settings, pairs = thing_settings(thing, place), []
        if thing["kind"] == "lever" and thing.get("works"):
            # The `uid` of a door that is gone is kept, and names nothing.
            pairs = [[uid, doors.get(uid, []) if isinstance(uid, str) else []] for uid in thing["works"]]
            settings["works"] = list(dict.fromkeys(door for _, named in pairs for door in named))
            settings.setdefault(KEPT, {})["works"] = pairs
        ids.append(builder.make(thing_template(thing["kind"]), place.id, settings=settings))
        for uid, named in pairs:
            if not named:
                report.dangling.append(
                    note(f"a lever works the trap door {uid!s:.40}, which is gone", ids[-1])
                )
    return ids


class ThingWriter:
    """Writes instances as old things."""

    def __init__(self, world: World, parts: Mapping[Symbol, Part], faults: Faults) -> None:
        self._world, self._parts, self._faults = world, parts, faults
        named = [world.setting(id, "twin") for id in world.find("passage")]
        for lever in world.find("lever"):
            named += works if isinstance(works := thaw(world.setting(lever, "works")), list) else []
        self._named = {id for id in named if isinstance(id, Symbol)}

    def write(self, things: list[Instance]) -> list[Json]:
        """The things of one place. A `uid` that would name the wrong door among them is a fault."""
        written = [self._write(thing) for thing in things]
        doors = by_uid(written, [thing.id for thing in things], "trapdoor")
        for thing, members in zip(things, written, strict=True):
            self._faults += [(thing.id, f"has {name} of the wrong type") for name in misfits(members)]
            if members["kind"] == "lever" and isinstance(uids := members.get("works"), list) and uids:
                named = {door for uid in uids if isinstance(uid, str) for door in doors.get(uid, ())}
                for door in named.difference(symbols_in(thing.settings["works"])):
                    self._faults.append((door, f"has the uid of another trap door, which {thing.id} works"))
        return written

    def _write(self, thing: Instance) -> Json:
        id, settings, kept = thing.id, thing.settings, kept_by(self._world, thing.id)
        kind = self._kind(thing)
        usual, absent = _DEFAULTS.get(kind, {}), [*kept.get("absent", ()), *["open"] * (kind == "passage")]
        unwritten = {name for name in absent if same(thaw(settings.get(name)), usual.get(name, ...))}
        members = self._references(id, kind, settings, kept)
        members = as_members(id, settings, self._faults, skip=unwritten | members.keys()) | members
        if "works" in unwritten:
            members.pop("works", None)
        if id in self._named and kind in ("trapdoor", "passage"):
            members["uid"] = self._uid(id)
        if "kind" in members:
            self._faults.append((id, "has the setting 'kind', a name that the old format uses"))
        return {"kind": kind, **kept.get("rest", {}), **members}

    def _kind(self, thing: Instance) -> str:
        template = Symbol(thing.template)
        kind = template.name if template.kind == "thing" else template.kind
        if not isinstance(kind, str) or thing_template(kind) != thing.template:
            self._faults.append((thing.id, f"has the template {template}, which is no kind of placed thing"))
        return str(kind)

    def _references(self, id: Symbol, kind: str, settings: Mapping[str, Any], kept: Json) -> Json:
        if kind == "lever" and isinstance(works := thaw(settings.get("works")), list):
            if not all(isinstance(door, Symbol) for door in works):
                self._faults.append((id, "works something that is not an address"))
                return {"works": []}
            return {"works": self._works(works, kept.get("works", ()))}
        if kind == "passage" and isinstance(twin := settings.get("twin"), Symbol):
            return {"twin": self._uid(twin, kept.get("twin"))}
        if kind == "rock" and isinstance(pit := settings.get("pit"), Symbol) and pit in self._parts:
            role = self._parts[pit].role
            if role.part == "pit":
                return {"pit": _pit_name(role.castle, role.number, int(role.side))}
        return {}

    def _works(self, works: list[Symbol], pairs: Any) -> list[Any]:
        wired, known = set(works), {door for _, doors in pairs for door in doors}
        uids = []
        for uid, doors in pairs:
            if still := [door for door in doors if door in wired]:
                uids.append(self._uid(still[0], uid))
            elif not doors:
                uids.append(uid)
        return uids + [self._uid(door) for door in works if door not in known]

    def _uid(self, id: Symbol, had: Any = None) -> Any:
        """A thing's `uid`: its own, or the one that it had until it was removed, or else a new one."""
        uid = self._world.setting(id, "uid") if id in self._world else had
        return (
            uid
            if isinstance(uid, str)
            else ("p" if id.kind == "passage" else "d") + digest([{"": str(id)}])[:6]
        )


def _pit_name(castle: str, room: int | str, pit: int) -> str:
    return f"{castle}:{room}:{pit - 1}"
