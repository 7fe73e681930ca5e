"""A cell's key, and the two ways in which its ways are spelled."""

from collections.abc import Collection, Iterator

from gamestate.dressup.grid import STEPS
from migrations.dressup.legacy import Json

CROSSINGS = ("crossing", "cavecross", "dungeon")
CROSS_KEYS = {f"cross{dir}": dir for dir in STEPS}


def position(key: str) -> tuple[int, int]:
    col, _, row = key.partition(",")
    return int(col), int(row)


def around(key: str) -> Iterator[str]:
    """A square's key, then those of its neighbours in the order that the game tries them."""
    yield key
    col, row = position(key)
    for across, down in STEPS.values():
        yield f"{col + across},{row + down}"


def way_keys(kind: str) -> Collection[str]:
    """The members that hold the ways of a cell of this kind."""
    return CROSS_KEYS if kind in CROSSINGS else ("ways",)


def read_ways(kind: str, cell: Json) -> list[str]:
    if kind in CROSSINGS:
        return [dir for key, dir in CROSS_KEYS.items() if cell.get(key)]
    listed = cell.get("ways", ())
    return [dir for dir in STEPS if dir in listed]


def spell_ways(kind: str, dirs: list[str]) -> Json:
    """
    >>> spell_ways("forest", ["N"]), spell_ways("crossing", ["N"])["crossS"]
    ({'ways': ['N']}, False)
    """
    return {key: dir in dirs for key, dir in CROSS_KEYS.items()} if kind in CROSSINGS else {"ways": dirs}
