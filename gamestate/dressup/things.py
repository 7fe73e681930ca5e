"""Picking things out of a room, however crowded it is."""

from operator import attrgetter

from gamestate import Instance, Symbol, World
from symbols.symbol import trusted


def things_in(world: World, place: Symbol, *kinds: str, having: str | None = None) -> tuple[Instance, ...]:
    """What a place holds of some kinds, in order of arrival. `having` names a setting that each must own.

    It reads the stored rows, so that no record is built for the others.
    """
    rows = [
        row
        for row in world.table.holding(place.printed)
        if (having is None or having in row.shape.names) and row.shape.template.partition("(")[0] in kinds
    ]
    rows.sort(key=attrgetter("stamp", "id"))
    return tuple([world.instances[trusted(row.id)] for row in rows])
