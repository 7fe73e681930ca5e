"""Bringing a world's places and ways in line with settings that were changed after they were laid out."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gamestate import Cmd, Define, Door, Make, MakePlace, Set, SetWay, Symbol, Unset, World, WorldError
from gamestate.dressup.layout.lands import lands_of, own_settings_in
from gamestate.dressup.layout.plan import Part, Standing
from gamestate.dressup.layout.settings import LAID_OUT, usual_layout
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
    before = _parts(world, lambda id: _laid_out(world, id) if id in world else None)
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
    id: Symbol | None = place
    while id is not None:
        if _is_stale(world, id):
            return True
        id = None if id.kind in ("square", "elsewhere") else id.owner
    return False


def new_parts(world: World, parts: Iterable[Part]) -> list[Cmd]:
    """The commands that make those of these places and fixtures that a world lacks, and has not removed."""
    commands: list[Cmd] = []
    for part in (part for part in parts if part.id not in world):
        made: list[Cmd] = [] if part.template in world.templates else [Define(part.template)]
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


def _parts(world: World, standing: Standing) -> dict[Symbol, Part]:
    return {part.id: part for land in lands_of(world, standing).values() for part in land.parts()}


def _laid_out(world: World, id: Symbol) -> Mapping[str, Any]:
    mark = world.setting(id, LAID_OUT, None)
    return mark if isinstance(mark, Mapping) else {}


def _is_stale(world: World, id: Symbol) -> bool:
    if browse.kind(world, id.printed) != "place" or not (usual := usual_layout(_role(world, id))):
        return False
    mark = _laid_out(world, id)
    return any(world.setting(id, name, value) != mark.get(name, value) for name, value in usual.items())


def _role(world: World, id: Symbol) -> Role:
    template = browse.template(world, id.printed)
    if template == "castle":
        return Role("whole castle", str(id.name))
    kind = place_kind(template) or ""
    if kind not in ("castleroom", "treeroom"):
        return Role(kind)
    number = world.setting(id, "number" if kind == "castleroom" else "inside", id.name)
    if id.kind == "elsewhere":
        number = int(digits) if (digits := str(number).partition(":")[2]).isdecimal() else ""
    return Role(kind, number=number if isinstance(number, int) else 1 if id.kind == "square" else "")
