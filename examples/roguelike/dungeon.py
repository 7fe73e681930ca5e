"""Geometry: digging a floor, field of view and steering. It holds no game state."""

from itertools import pairwise
from random import Random
from typing import Literal, NamedTuple

import numpy
from numpy.typing import NDArray
from tcod.constants import FOV_SYMMETRIC_SHADOWCAST
from tcod.map import compute_fov

Pos = tuple[int, int]
Cells = NDArray[numpy.bool_]
Direction = Literal["N", "NE", "E", "SE", "S", "SW", "W", "NW"]

WIDTH, HEIGHT = SHAPE = 80, 43
FLOORS = 5
SIGHT = 9
STEPS: dict[Direction, Pos] = {
    "N": (0, -1),
    "NE": (1, -1),
    "E": (1, 0),
    "SE": (1, 1),
    "S": (0, 1),
    "SW": (-1, 1),
    "W": (-1, 0),
    "NW": (-1, -1),
}
# Three eighths of a turn, so that a monster that is blocked again and again tries every direction.
TURNED = {direction: list(STEPS)[(n + 3) % 8] for n, direction in enumerate(STEPS)}
_DIRECTIONS = {step: direction for direction, step in STEPS.items()}
_COLUMNS, _ROWS = 5, 3


class Plan(NamedTuple):
    """`spots` are the open cells outside the first room, shuffled, apart from the stairs. There are over 400."""

    walls: Cells
    up: Pos
    down: Pos
    spots: list[Pos]


def dig(rng: Random) -> Plan:
    """One room in each of 5×3 plots, joined by a corridor that winds through them all and by some short cuts."""
    walls = numpy.ones(SHAPE, bool)
    plots = [(c, r) for c in range(_COLUMNS) for r in range(_ROWS)[:: -1 if c % 2 else 1]]
    if rng.random() < 0.5:
        plots.reverse()
    rooms = {plot: _room(rng, *plot) for plot in plots}
    middles = {plot: ((x.start + x.stop) // 2, (y.start + y.stop) // 2) for plot, (x, y) in rooms.items()}
    short_cuts = [((c, r), (c + 1, r)) for c, r in plots if c + 1 < _COLUMNS and rng.random() < 0.4]
    for room in rooms.values():
        walls[room] = False
    for start, end in [*pairwise(plots), *short_cuts]:
        (x0, y0), (x1, y1) = middles[start], middles[end]
        walls[min(x0, x1) : max(x0, x1) + 1, y0] = False
        walls[x1, min(y0, y1) : max(y0, y1) + 1] = False
    up, down, free = middles[plots[0]], middles[plots[-1]], ~walls
    free[rooms[plots[0]]] = free[down] = False
    spots = [(x, y) for x, y in numpy.argwhere(free).tolist()]
    rng.shuffle(spots)
    return Plan(walls, up, down, spots)


def field_of_view(walls: Cells, pos: Pos) -> Cells:
    return compute_fov(~walls, pos, SIGHT, algorithm=FOV_SYMMETRIC_SHADOWCAST)


def ahead(pos: Pos, direction: Direction) -> Pos:
    dx, dy = STEPS[direction]
    return pos[0] + dx, pos[1] + dy


def towards(walls: Cells, pos: Pos, goal: Pos) -> Direction:
    """Straight at the goal, or else along a wall that is in the way."""
    x, y = pos
    dx, dy = (goal[0] > x) - (goal[0] < x), (goal[1] > y) - (goal[1] < y)
    if dx and dy and walls[x + dx, y + dy]:
        dx, dy = (0, dy) if walls[x + dx, y] else (dx, 0)
    return _DIRECTIONS[dx, dy]


def _room(rng: Random, column: int, row: int) -> tuple[slice, slice]:
    return _span(rng, column, WIDTH // _COLUMNS, 6), _span(rng, row, HEIGHT // _ROWS, 5)


def _span(rng: Random, plot: int, size: int, least: int) -> slice:
    length = rng.randint(least, size - 3)
    start = plot * size + rng.randint(1, size - 1 - length)
    return slice(start, start + length)
