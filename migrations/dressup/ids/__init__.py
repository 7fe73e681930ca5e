"""Ids for life. The old game keeps unknown members, so a save can hold each thing's address, and the counters."""

from gamestate import Change, Symbol, World, WorldBuilder, diff
from gamestate.dressup.legacy import Json
from gamestate.dressup.legacy.things import digest, thing_template
from symbols.series import series_of as split_id

ADDRESS = "gamestateId"
"""A thing's member. For a shared list, releases before 0.3.0 wrote a map from each place to the address of its copy."""

REGISTER = "gamestateIds"
"""The member of `background`, or of a bare world, with the `things`, `counters`, `retired` names and extras."""

NOT_THINGS = ("game", "world", "square", "elsewhere", "person")
"""The kinds of address that are never a thing's."""

MAX_NUMBER = 10**15


def series_of(id: str) -> tuple[str, int] | None:
    """An id as a counter names it, which is without its last number, and that number. None if it has a name.

    >>> series_of("house(hall)(lamp(12))"), series_of("house(hall)")
    (('house(hall)(lamp())', 12), None)
    """
    numbered = split_id(id)
    return numbered and ("".join(numbered[0]), numbered[1])


def id_in(series: str, number: int) -> str:
    start, bracket, end = series.rpartition("(")
    return f"{start}{bracket}{number}{end}"


def series_at(holder: Symbol, kind: str) -> str:
    """The series in which a place or a person numbers a kind of old thing."""
    template = thing_template(kind)
    return f"{holder.printed}({'thing' if template.startswith('thing(') else template}())"


def fingerprint(thing: Json) -> str:
    """Tells a thing that is as it was exported from a copy of it that has changed."""
    return digest([thing])[:8]


def bookkeeping(world: World) -> list[Change]:
    """A world's counters and retired names. It reads the whole world."""
    changes = diff(WorldBuilder(seed=0).build(), world)
    return [c for c in changes if c.part == "counter" or (c.part == "retired" and c.new is True)]
