"""Gives each place a cell, as a player would on squared paper: compass ways first, and the rest where they fit."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from gamestate.model.squares import STEPS
from symbols.order import sort_key

Cell = tuple[int, int]

_WORDS = {"N": "north", "E": "east", "S": "south", "W": "west"}
_COMPASS = {
    spelling: step
    for point, step in STEPS.items()
    for spelling in (point.lower(), "".join(_WORDS[letter] for letter in point))
}
_LEANINGS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0), "out": (-1, 0)}


def lay_out(ways: Mapping[str, Sequence[tuple[str, str]]]) -> dict[str, Cell]:
    """A cell of its own for each place, given its (direction, destination) pairs in any order of places.

    >>> lay_out({"hall": [("N", "yard"), ("down", "cellar")], "yard": [], "cellar": []})
    {'cellar': (0, 0), 'hall': (0, -1), 'yard': (0, -2)}
    """
    order = sorted(ways, key=sort_key)
    links: dict[str, list[tuple[str, Cell, bool]]] = {key: [] for key in order}
    for key in order:
        for dir, to in ways[key]:
            if to in links:
                word = dir.lower()
                across, down = _COMPASS.get(word) or _LEANINGS.get(word, (1, 0))
                links[key].append((to, (across, down), word in _COMPASS))
                links[to].append((key, (-across, -down), word in _COMPASS))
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
