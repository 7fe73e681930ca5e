"""Finding things, and the checks on a thing that several rules share."""

from math import hypot

from gamestate import Instance, Placed, Refused, Symbol, World
from gamestate.dressup.vocabulary import VERSION
from gamestate.state import browse
from symbols.symbol import unchecked


def things_in(world: World, place: Symbol, *kinds: str, having: str | None = None) -> tuple[Instance, ...]:
    """What a place holds of some kinds, in order of arrival. `having` names a setting that each must own.

    No record is built for the others.
    """
    held = browse.held(world, place.printed, having, kinds)
    return tuple(
        [world.instances[unchecked(key)] for key, template in held if template.partition("(")[0] in kinds]
    )


def require_version(world: World) -> None:
    """Worlds of version 1 lack the data for the later rules."""
    if world.version < VERSION:
        raise Refused("This world is from an earlier release: load it with gamestate.dressup.upgrades.")


def floor_under(world: World, thing: Symbol) -> Symbol:
    """The place where a thing lies in plain sight."""
    require_version(world)
    here = world.place_of(thing)
    if here is None or world.setting(thing, "hidden", False) or world.instances[thing].where != Placed(here):
        raise Refused("That is not on the floor here.")
    return here


def name_in_backpack(world: World, thing: Symbol) -> str:
    """What a plate may want: what an item is, and the kind of any other thing."""
    kind = world[thing].template.partition("(")[0]
    return str(world.setting(thing, "what", None) or "gold") if kind == "item" else kind


def distance(a: tuple[object, object], b: tuple[object, object]) -> float:
    """Between two spots (x, z) on the floor, whose depth is drawn shortened. What is no number counts as 0."""
    ax, az, bx, bz = (value if isinstance(value, int | float) else 0 for value in (*a, *b))
    return hypot(ax - bx, (az - bz) / 0.6)
