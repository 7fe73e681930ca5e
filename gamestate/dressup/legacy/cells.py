"""Old ids and keys, and the two ways in which a cell's ways are spelled."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from gamestate import Symbol
from gamestate.dressup.legacy import Json
from gamestate.model.squares import STEPS, GridError, square_position

SQUARE_KEY = re.compile(r"(0|[1-9][0-9]{0,5}),(0|[1-9][0-9]{0,5})")
CROSSINGS = ("crossing", "cavecross", "dungeon")
CROSS_KEYS = {f"cross{dir}": dir for dir in STEPS}


def free_id(prefix: str, taken: Collection[str]) -> str:
    """The first id if it is free, and otherwise one past the highest.

    >>> free_id("w", ["w2"]), free_id("w", ["w1", "w4"])
    ('w1', 'w5')
    """
    numbers = (int(id[1:]) for id in taken if re.fullmatch(f"{prefix}[0-9]+", id))
    return f"{prefix}{max(numbers) + 1 if f'{prefix}1' in taken else 1}"


@lru_cache(maxsize=1024)
def position(key: str) -> tuple[int, int]:
    col, _, row = key.partition(",")
    return int(col), int(row)


def square_key(square: object, world: Symbol) -> str | None:
    """The old key of an address, if it is that of a square of this world."""
    if isinstance(square, Symbol) and square.kind == "square" and square.owner == world:
        try:
            return "{},{}".format(*square_position(square))
        except GridError:
            pass
    return None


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
