"""Things: an instance is written with the old members, and each address in it as a `uid` or a direction."""

from collections.abc import Mapping
from typing import Any

from gamestate import Instance, Symbol, World, same, thaw
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.legacy import Json, kept_by
from gamestate.dressup.legacy.things import DEFAULTS, RENAMED, by_uid, digest, thing_settings, thing_template
from gamestate.dressup.templates import DECLARED, STYLES
from gamestate.model.squares import direction_to, square_of
from gamestate.model.values import symbols_in
from migrations.dressup.legacy.shape import mistyped_members
from migrations.dressup.mapping import Faults, as_members

_WIRES = {"lever": ("works",), "plate": ("works", "shows")}


def placed_settings(thing: Json, place: Part) -> Json:
    """A thing's settings in a place. A fallen rock names its pit there."""
    settings = thing_settings(thing)
    if "pit" in settings and thing["kind"] == "rock" and STYLES.get(place.template) == "trap":
        names = [_pit_name(place.role.castle, place.role.number, pit) for pit in (1, 2)]
        if settings["pit"] in names:
            settings["pit"] = place.id.child("pit", names.index(settings["pit"]) + 1)
    return settings


def uids_of(things: list[Json], ids: list[Symbol], kind: str) -> dict[str, list[Symbol]]:
    return by_uid((thing, id) for thing, id in zip(things, ids, strict=True) if thing["kind"] == kind)


class ThingWriter:
    """Writes instances as old things."""

    def __init__(self, world: World, parts: Mapping[Symbol, Part], faults: Faults) -> None:
        self._world, self._parts, self._faults = world, parts, faults
        named = [world.setting(id, "twin") for id in world.find("passage")]
        for kind, names in _WIRES.items():
            for id in world.find(kind):
                named += symbols_in([thaw(world.setting(id, name, None)) for name in names])
        self._named = {id for id in named if isinstance(id, Symbol)}

    def write(self, things: list[Instance]) -> list[Json]:
        """The things of one place. A `uid` that would name the wrong door among them is a fault."""
        written = [self._write(thing) for thing in things]
        doors = uids_of(written, [thing.id for thing in things], "trapdoor")
        for thing, members in zip(things, written, strict=True):
            self._faults += [
                (thing.id, f"has {name} of the wrong type") for name in mistyped_members(members)
            ]
            if members["kind"] in _WIRES and isinstance(uids := members.get("works"), list) and uids:
                named = {door for uid in uids if isinstance(uid, str) for door in doors.get(uid, ())}
                for door in named.difference(symbols_in(thing.settings["works"])):
                    self._faults.append((door, f"has the uid of another trap door, which {thing.id} works"))
        return written

    def _write(self, thing: Instance) -> Json:
        id, kept, kind = thing.id, kept_by(self._world, thing.id), self._kind(thing)
        usual, settings = DEFAULTS.get(kind, {}), thing.settings
        if kind in DECLARED:  # the old game supplies what their other fields have by default
            own = self._world.own_settings(id)
            settings = {name: value for name, value in settings.items() if name in usual or name in own}
        absent = kept.get("absent", [])
        if kind == "passage":  # its `open` is ours, for the door of its way
            absent = [*absent, "open"]
        unwritten = {name for name in absent if same(thaw(settings.get(name)), usual.get(name, ...))}
        members = self._references(id, kind, settings, kept)
        skip = {*unwritten, *members, "pack_entry"}
        members = as_members(id, settings, self._faults, skip) | members
        if "works" in unwritten:
            members.pop("works", None)
        if id in self._named:
            members["uid"] = self._uid(id)
        if "kind" in members:
            self._faults.append((id, "has the setting 'kind', a name that the old format uses"))
        for old, new in RENAMED.get(kind, {}).items():
            if new in members:
                members[old] = members.pop(new)
        return {"kind": kind, **kept.get("rest", {}), **members}

    def _kind(self, thing: Instance) -> str:
        template = Symbol(thing.template)
        kind = template.name if template.kind == "thing" else template.kind
        if not isinstance(kind, str) or thing_template(kind) != thing.template:
            self._faults.append((thing.id, f"has the template {template}, which is no kind of placed thing"))
        return str(kind)

    def _references(self, id: Symbol, kind: str, settings: Mapping[str, Any], kept: Json) -> Json:
        if kind in _WIRES:
            return self._wires(id, kind, settings, kept)
        if kind == "passage" and isinstance(twin := settings.get("twin"), Symbol):
            return {"twin": self._uid(twin, kept.get("twin"))}
        if kind == "rock" and isinstance(pit := settings.get("pit"), Symbol) and pit in self._parts:
            role = self._parts[pit].role
            if role.part == "pit":
                return {"pit": _pit_name(role.castle, role.number, int(role.side))}
        return {}

    def _wires(self, id: Symbol, kind: str, settings: Mapping[str, Any], kept: Json) -> Json:
        members: Json = {}
        for name in _WIRES[kind]:
            if isinstance(wired := thaw(settings.get(name)), list):
                if not all(isinstance(other, Symbol) for other in wired):
                    self._faults.append((id, f"{name} something that is not an address"))
                    wired = []
                pairs = kept.get(name, ())
                is_spent = name == "shows" and not wired and any(named for _, named in pairs)
                members[name] = [] if is_spent else self._uids(wired, pairs)
        if kind == "plate" and (opens := settings.get("opens")) is not None:
            square = square_of(self._world.place_of(id) or id)
            members["opens"] = direction_to(square, opens) if square and isinstance(opens, Symbol) else None
            if members["opens"] is None:
                self._faults.append((id, f"opens {opens}, which is not beside its square"))
        return members

    def _uids(self, works: list[Symbol], pairs: Any) -> list[Any]:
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
        uid = self._world.own_settings(id).get("uid") if id in self._world else had
        if isinstance(uid, str):
            return uid
        return ("p" if id.kind == "passage" else "d") + digest([{"": str(id)}])[:6]


def _pit_name(castle: str, room: int | str, pit: int) -> str:
    return f"{castle}:{room}:{pit - 1}"
