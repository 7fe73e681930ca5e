"""Squares and routes."""

from collections.abc import Container, Iterator
from heapq import heappop, heappush

Pos = tuple[int, int]
Terrain = tuple[tuple[int, ...], ...]  # by x, then y

GRASS, FOREST, WATER, ROCK = range(4)  # as in tiles.png
COSTS = {GRASS: 1, FOREST: 2}


def distance(a: Pos, b: Pos) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def cover(terrain: Terrain, pos: Pos) -> int:
    return int(terrain[pos[0]][pos[1]] == FOREST)


def neighbours(terrain: Terrain, pos: Pos, taken: Container[Pos] = ()) -> Iterator[Pos]:
    """Those that can be walked on."""
    for x, y in ((pos[0] - 1, pos[1]), (pos[0] + 1, pos[1]), (pos[0], pos[1] - 1), (pos[0], pos[1] + 1)):
        if (
            0 <= x < len(terrain)
            and 0 <= y < len(terrain[0])
            and terrain[x][y] in COSTS
            and (x, y) not in taken
        ):
            yield x, y


def routes(
    terrain: Terrain, start: Pos, speed: int, taken: Container[Pos] = ()
) -> dict[Pos, tuple[Pos, ...]]:
    """The cheapest path to each square that can be reached, nearest first. Each begins at `start`."""
    found: dict[Pos, tuple[Pos, ...]] = {}
    pending: list[tuple[int, tuple[Pos, ...]]] = [(0, (start,))]
    while pending:
        spent, path = heappop(pending)
        if found.setdefault(path[-1], path) is path:
            for x, y in neighbours(terrain, path[-1], taken):
                if (x, y) not in found and (cost := spent + COSTS[terrain[x][y]]) <= speed:
                    heappush(pending, (cost, (*path, (x, y))))
    return found
