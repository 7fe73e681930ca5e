"""Gives places their cells on a map: squares by their names, and other places by their ways."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count, product

from gamestate.model.squares import STEPS, GridError, square_at, square_position
from gamestate.state.world import World
from symbols import Symbol
from symbols.order import sort_key

Cell = tuple[int, int]

_WORDS = {"N": "north", "E": "east", "S": "south", "W": "west"}
_COMPASS = {
    spelling: step
    for point, step in STEPS.items()
    for spelling in (point.lower(), "".join(_WORDS[letter] for letter in point))
}
_LEANINGS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0), "out": (-1, 0)}


def compass_step(dir: str) -> Cell | None:
    """Where a direction points, if it is a compass point in any spelling.

    >>> compass_step("NE"), compass_step("north-east"), compass_step("up")
    ((1, -1), (1, -1), None)
    """
    return _COMPASS.get(re.sub(r"(?<=th)[ _-]", "", dir.lower()))


def enclosing_square(world: World, place: Symbol) -> Symbol | None:
    """The square of a grid that a place is, or lies inside."""
    while place.owner:
        with suppress(GridError):
            if place.kind == "square" and place in world.places and square_position(place):
                return place
        place = place.owner
    return None


def squares_near(world: World, square: Symbol, cols: int, rows: int) -> dict[Cell, Symbol]:
    """The squares up to so many columns and rows from one, by their cells with that one at (0, 0)."""
    (col, row), owner = square_position(square), square.owner or square
    cells = product(range(-min(row, rows), rows + 1), range(-min(col, cols), cols + 1))
    squares = {(x, y): square_at(owner, col + x, row + y) for y, x in cells}
    return {cell: id for cell, id in squares.items() if id in world.places}


def lay_out(ways: Mapping[str, Sequence[tuple[str, str]]], start: str | None = None) -> dict[str, Cell]:
    """A cell of its own for each place, given its (direction, destination) pairs in any order of places.

    `start`, or else the first place, is at (0, 0). Compass ways come first, and the other places go where they fit.

    >>> lay_out({"hall": [("N", "yard"), ("down", "cellar")], "yard": [], "cellar": []})
    {'cellar': (0, 0), 'hall': (0, -1), 'yard': (0, -2)}
    """
    order = sorted(ways, key=lambda key: (key != start, sort_key(key)))
    links: dict[str, list[tuple[str, Cell, bool]]] = {key: [] for key in order}
    for key in order:
        for dir, to in ways[key]:
            if to in links:
                point = compass_step(dir)
                across, down = point or _LEANINGS.get(dir.lower(), (1, 0))
                links[key].append((to, (across, down), bool(point)))
                links[to].append((key, (-across, -down), bool(point)))
    cells: dict[str, Cell] = {}
    taken: set[Cell] = set()
    for first in sorted(order, key=lambda key: not links[key]):  # places with no ways go last, in the gaps
        beyond = max((col + 2 for col, _ in taken), default=0), 0
        queue = deque([(first, beyond if links[first] else _middle(taken), (0, 0))])
        later: deque[tuple[str, Cell, Cell]] = deque()
        while queue or later:
            key, origin, step = (queue or later).popleft()
            if key not in cells:
                cells[key] = next(cell for cell in _around(origin, step) if cell not in taken)
                taken.add(cells[key])
                for to, step, exact in links[key]:
                    (queue if exact else later).append((to, cells[key], step))
    return cells


def _middle(cells: set[Cell]) -> Cell:
    cols, rows = zip(*cells or [(0, 0)], strict=True)
    return (min(cols) + max(cols)) // 2, (min(rows) + max(rows)) // 2


def _around(origin: Cell, step: Cell) -> Iterator[Cell]:
    """The cell one step away, and then rings about the origin, each from the side that the step points to."""
    yield origin[0] + step[0], origin[1] + step[1]
    for radius in count(1):
        span = range(-radius, radius + 1)
        ring = {
            cell for side in (-radius, radius) for along in span for cell in ((side, along), (along, side))
        }
        for x, y in sorted(ring, key=lambda c: ((c[0] - step[0]) ** 2 + (c[1] - step[1]) ** 2, c)):
            yield origin[0] + x, origin[1] + y
