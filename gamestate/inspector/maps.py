"""What the map draws: a window on a grid of squares, or the places near one, laid out by their ways."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from gamestate import Symbol, World
from gamestate.dressup.grid import GridError, square_at, square_position
from gamestate.inspector.layout import lay_out
from gamestate.state import browse
from symbols.symbol import trusted
from symbols.syntax import extends, heads

MOST_PLACES = 200
MOST_WAYS = 24
MOST_COUNTED = 100
SCAN = 2_000


def focus_of(world: World, address: str | None) -> str | None:
    """The place that an address is in, or else the friend's."""
    place = world.place_of(address) if address else None
    if place is None and world.has_friend:
        place = world.friend.at
    return None if place is None else place.printed


def square_around(world: World, place: str) -> Symbol | None:
    """The square of a grid that a place is or lies within, or the first square of the grid that it is."""
    squares = browse.keys(world, f"{place}(square(", f"{place}(square)", 1)
    for head in map(trusted, chain(heads(place), squares)):
        if head.kind == "square" and head.owner is not None and head in world.places:
            with suppress(GridError):
                square_position(head)
                return head
    return None


def grid(
    world: World, square: Symbol, cols: int, rows: int, col: int | None, row: int | None
) -> dict[str, Any]:
    """The squares in a window of the grid that `square` is in, centred on a column and row or else on it."""
    owner = square.owner or square
    if col is None or row is None:
        col, row = square_position(square)
    left, top = col - cols // 2, row - rows // 2
    cells = ((x, y) for y in range(max(top, 0), top + rows) for x in range(max(left, 0), left + cols))
    squares = ((square_at(owner, *cell).printed, cell) for cell in cells)
    size = [world.setting(owner, name, None) for name in ("cols", "rows")] if owner in world else [None]
    return {
        "kind": "grid",
        "of": owner.printed,
        "size": size if all(type(side) is int and side > 0 for side in size) else None,
        "centre": [col, row],
        "places": [_drawn(world, place, cell) for place, cell in squares if _is_place(world, place)],
    }


def graph(world: World, focus: str | None, within: Symbol | None) -> dict[str, Any]:
    """Up to MOST_PLACES places: those that `focus` leads to, nearest first, and then any others."""
    others = browse.under(world, within.printed, SCAN) if within else browse.keys(world, limit=SCAN)
    near = list(islice(_walk(world, chain([focus] if focus else [], others), within), MOST_PLACES + 1))
    places = near[:MOST_PLACES]
    cells = lay_out({key: [(dir, to) for dir, (to, _) in _ways(world, key)] for key in places})
    return {
        "kind": "graph",
        "of": within and within.printed,
        "partial": len(near) > MOST_PLACES or (not within and len(places) < len(world.places)),
        "places": [_drawn(world, key, cell) for key, cell in cells.items()],
    }


def _walk(world: World, starts: Iterator[str], within: Symbol | None) -> Iterator[str]:
    seen = set()
    for start in starts:
        queue = [start]
        for key in queue:
            if key not in seen and _is_place(world, key) and (not within or trusted(key).is_within(within)):
                seen.add(key)
                queue += [to for _, (to, _) in _ways(world, key)]
                yield key


def _is_place(world: World, key: str) -> bool:
    return browse.kind(world, key) == "place"


def _ways(world: World, key: str) -> list[tuple[str, tuple[str, object]]]:
    return list(islice(browse.links(world, key).items(), MOST_WAYS))


def _drawn(world: World, key: str, cell: tuple[int, int]) -> dict[str, Any]:
    held = list(islice(browse.holding(world, key), MOST_COUNTED))
    people = sum(extends(template, "person") for _, template in held)
    return {
        "id": key,
        "template": browse.template(world, key),
        "col": cell[0],
        "row": cell[1],
        "things": len(held) - people,
        "people": people,
        "ways": [[dir, link[0], way_state(world, key, dir, *link)] for dir, link in _ways(world, key)],
    }


def way_state(world: World, place: str, direction: str, to: str, gate: object) -> str:
    """`open`, `door` (one that is open), `shut` or `nowhere`."""
    if not _is_place(world, to):
        return "nowhere"
    if gate is None:
        return "open"
    return "door" if world.leads(trusted(place), direction) else "shut"
