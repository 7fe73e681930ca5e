"""Maps whose places are squares, such as `square(D4)`: their names, and the compass steps between them."""

import re
from functools import lru_cache

from gamestate.model.errors import GameStateError
from symbols import Symbol

STEPS = {
    "N": (0, -1),
    "NE": (1, -1),
    "E": (1, 0),
    "SE": (1, 1),
    "S": (0, 1),
    "SW": (-1, 1),
    "W": (-1, 0),
    "NW": (-1, -1),
}
OPPOSITE = {dir: back for dir, (x, y) in STEPS.items() for back, step in STEPS.items() if step == (-x, -y)}

_NAME = re.compile(r"([A-Z]{1,9})([1-9][0-9]{0,8})")


class GridError(GameStateError, ValueError):
    """A square's name or position, or a grid's size, makes no sense."""


def square_name(col: int, row: int) -> str:
    """The name that players see for a column and a row, both counted from 0.

    >>> square_name(3, 3), square_name(26, 0)
    ('D4', 'AA1')
    """
    if col < 0 or row < 0:
        raise GridError(f"columns and rows count from 0, so ({col}, {row}) is no square")
    letters = ""
    while col >= 0:
        letters = chr(ord("A") + col % 26) + letters
        col = col // 26 - 1
    return f"{letters}{row + 1}"


def square_position(square: Symbol | str) -> tuple[int, int]:
    """The column and row, from 0, of a square's name or of its address as a `Symbol`.

    >>> square_position("D4"), square_position(Symbol("world(start)(square(AA1))"))
    ((3, 3), (26, 0))
    """
    found = _NAME.fullmatch(str(square.name if isinstance(square, Symbol) else square))
    if not found:
        raise GridError(f"{square} is not a square: its name is column letters and a row number, such as D4")
    col = 0
    for letter in found[1]:
        col = col * 26 + ord(letter) - ord("A") + 1
    return col - 1, int(found[2]) - 1


def beside(square: Symbol, dir: str) -> Symbol:
    """The address one step from a square, whether or not anything is there."""
    (col, row), (across, down) = square_position(square), STEPS[dir]
    return square_at(square.owner or square, col + across, row + down)


def direction_to(square: Symbol, other: Symbol) -> str | None:
    """The compass point by which one square lies beside another."""
    return next((dir for dir in STEPS if beside(square, dir) == other), None)


def square_of(place: Symbol) -> Symbol | None:
    """The square that a place is, or is inside of. A place elsewhere has none."""
    return _square_of(place.printed)


@lru_cache(maxsize=1024)
def _square_of(place: str) -> Symbol | None:
    square: Symbol | None = Symbol(place)
    while square is not None and square.kind != "square":
        square = square.owner
    return square


def square_at(world: Symbol, col: int, row: int) -> Symbol:
    """The address of a position in a world. Past the top or left edge, where no name is, it is `nowhere`."""
    return world.child("square", square_name(col, row)) if col >= 0 and row >= 0 else world.child("nowhere")
