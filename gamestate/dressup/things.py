"""Picking things out of a room, however crowded it is."""

from gamestate import Instance, Symbol, World
from gamestate.state import browse
from symbols.symbol import trusted


def things_in(world: World, place: Symbol, *kinds: str, having: str | None = None) -> tuple[Instance, ...]:
    """What a place holds of some kinds, in order of arrival. `having` names a setting that each must own.

    No record is built for the others.
    """
    held = browse.held(world, place.printed, having)
    return tuple(
        [world.instances[trusted(key)] for key, template in held if template.partition("(")[0] in kinds]
    )
