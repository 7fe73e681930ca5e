"""Bringing a world's places and ways in line with settings that were changed after they were laid out."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from gamestate import Cmd, Define, Door, Make, MakePlace, Set, SetWay, Symbol, Unset, World, WorldError
from gamestate.dressup.layout.lands import lands_of, own_settings_in
from gamestate.dressup.layout.plan import Existing, Part
from gamestate.dressup.layout.settings import LAID_OUT, LAID_OUT_KINDS, unusual
from gamestate.dressup.roles import Role, place_kind
from gamestate.state import browse


def refit(world: World) -> list[Cmd]:
    """The commands that make settings such as `door_2` and `houses` take effect. It reads every place.

    The rules do this as soon as a move depends on it. A place that is no longer led to stays, with its things.

    >>> from gamestate.dressup import default_world
    >>> site = "world(start)(square(B5))"
    >>> world = default_world().apply(Set(site, "tents", 3))
    >>> print(world.apply(*refit(world)).leads(site, "tent 3"))
    world(start)(square(B5))(tent(3))
    """
    if not any(_is_stale(world, id) for id in world.places):
        return []
    before = _parts(world, lambda id: _laid_out(world, id) if id in world.places else None)
    after = _parts(world, own_settings_in(world))
    commands = new_parts(world, (part for id, part in after.items() if id not in before))
    grown = world.apply(*commands)
    for id, part in after.items():
        if id not in grown.places:
            continue
        was = before[id].ways if id in before else {}
        commands += [SetWay(id, dir, None) for dir in was if dir not in part.ways]
        commands += set_ways(grown, part, (dir for dir, way in part.ways.items() if was.get(dir) != way))
        if (mark := part.settings.get(LAID_OUT, {})) != _laid_out(grown, id):
            commands.append(Set(id, LAID_OUT, mark) if mark else Unset(id, LAID_OUT))
    return commands


def needs_refit(world: World, place: Symbol) -> bool:
    """Whether the ways of one place wait for `refit`. They follow its own settings and those of its owners."""
    return any(_is_stale(world, id) for id in _with_owners(place.printed))


def new_parts(world: World, parts: Iterable[Part]) -> list[Cmd]:
    """The commands that make those of these places and fixtures that a world lacks, and has not removed."""
    commands: list[Cmd] = []
    for part in (part for part in parts if part.id not in world):
        made: list[Cmd] = [] if browse.has_template(world, part.template) else [Define(part.template)]
        if part.at is None:
            made.append(MakePlace(part.id, part.template, part.settings))
        else:
            made.append(Make(part.template, part.at, part.settings, part.id))
        try:
            world = world.apply(*made)
        except (WorldError, KeyError):
            continue
        commands += made
    return commands


def set_ways(world: World, part: Part, dirs: Iterable[str]) -> Iterator[Cmd]:
    for dir in dirs:
        to, via = part.ways[dir]
        if not isinstance(via, Door) or via.id in world:
            yield SetWay(part.id, dir, to, via)


def _parts(world: World, existing: Existing) -> dict[Symbol, Part]:
    return {part.id: part for land in lands_of(world, existing).values() for part in land.parts()}


def _laid_out(world: World, id: Symbol) -> Mapping[str, Any]:
    mark = world.setting(id, LAID_OUT, None)
    return mark if isinstance(mark, Mapping) else {}


@lru_cache(maxsize=1024)
def _with_owners(place: str) -> tuple[Symbol, ...]:
    id = Symbol(place)
    if id.kind in ("square", "elsewhere") or id.owner is None:
        return (id,)
    return (id, *_with_owners(id.owner.printed))


def _is_stale(world: World, id: Symbol) -> bool:
    if id not in world:
        return False
    template = browse.template(world, id.printed)
    if template == "castle":
        role = Role("whole castle", str(id.name))
    elif (kind := place_kind(template)) in LAID_OUT_KINDS and kind:
        role = Role(kind, number=_number(world, id, kind))
    else:
        return False
    own = world.own_settings(id)
    return bool(unusual(role, own) != own.get(LAID_OUT, {}))


def _number(world: World, id: Symbol, kind: str) -> int | str:
    if kind not in ("castleroom", "treeroom"):
        return ""
    number = world.setting(id, "number" if kind == "castleroom" else "inside", None) or id.name
    if isinstance(number, int):
        return number
    digits = str(number).partition(":")[2] if id.kind == "elsewhere" else "1"
    return int(digits) if digits.isdecimal() else ""
