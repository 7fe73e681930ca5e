"""The grid, and the walk over it, that every contender is given."""

import random
from collections.abc import Iterator
from typing import Protocol

from gamestate.dressup import Dir, square_name

STEPS = {dir.value: (("E" in dir) - ("W" in dir), ("S" in dir) - ("N" in dir)) for dir in Dir}
OPPOSITE = {dir: dir.translate(str.maketrans("NESW", "SWNE")) for dir in STEPS}
UNDO_DEPTH = 1000
FRAME = 1 / 60


class Game(Protocol):
    """A move checks the way and the way back, moves the player and, where the store can, keeps undo."""

    def move(self, dir: str) -> None: ...
    def at(self) -> str: ...


def address(col: int, row: int) -> str:
    return f"world(start)(square({square_name(col, row)}))"


def middle(side: int) -> str:
    return address(side // 2, side // 2)


def squares(side: int) -> Iterator[tuple[str, dict[str, str]]]:
    """Each square's address, and its way to every neighbour."""
    names = {(col, row): address(col, row) for row in range(side) for col in range(side)}
    for (col, row), name in names.items():
        yield name, {dir: to for dir, (dx, dy) in STEPS.items() if (to := names.get((col + dx, row + dy)))}


def walk(side: int, moves: int, seed: int = 0) -> list[str]:
    """A seeded random walk from the middle that stays on the grid. Its second half retraces its first."""
    dice, at = random.Random(side + seed), (side // 2, side // 2)
    dirs: list[str] = []
    while len(dirs) < moves // 2:
        dir, (dx, dy) = dice.choice(list(STEPS.items()))
        if 0 <= at[0] + dx < side and 0 <= at[1] + dy < side:
            at = (at[0] + dx, at[1] + dy)
            dirs.append(dir)
    return dirs + [OPPOSITE[dir] for dir in reversed(dirs)]


class Blocked(Exception):
    """A peer found no way, or no way back."""
