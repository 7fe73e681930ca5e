"""What the map draws: a window on a grid of squares, or the places near one, laid out by their ways."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from gamestate import Symbol, World
from gamestate.inspector.addresses import branch
from gamestate.model.squares import square_at, square_position
from gamestate.state import browse
from gamestate.tools.display.layout import enclosing_square, lay_out
from symbols.symbol import unchecked
from symbols.syntax import heads

MAX_PLACES = 200
MAX_WAYS = 24
MAX_COUNTED = 100
SCAN = 2_000


def focus_of(world: World, address: str | None) -> str | None:
    """The place that an address is in, or else the friend's."""
    place = world.place_of(address) if address else None
    if place is None and world.has_friend:
        place = world.friend.at
    return None if place is None else place.printed


def square_around(world: World, place: str) -> Symbol | None:
    """The square of a grid that a place is or lies within, or the first square of the grid that it is."""
    first = next(browse.keys(world, f"{place}(square(", f"{place}(square)", 1), place)
    return enclosing_square(world, unchecked(place)) or enclosing_square(world, unchecked(first))


def nearest_square(world: World, place: str | None) -> Symbol | None:
    """For a place off the grid: a square of the grid that shares an owner with it, or of the first that there is."""
    roots = (node["id"] for node in branch(world, "", "")["nodes"])
    return next(
        filter(None, (square_around(world, key) for key in chain(heads(place or "game"), roots))), None
    )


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
    """Up to MAX_PLACES places: those that `focus` leads to, nearest first, and then any others.

    They lie `within` one square, or else off the grid, where only those that `focus` leads to are drawn.
    A place beyond that is drawn only as the end of a way.
    """

    def belongs(key: str) -> bool:
        return unchecked(key).is_within(within) if within else key == focus or not square_around(world, key)

    square = within or nearest_square(world, focus)
    others: Iterable[str] = ()
    if within or not (square and focus):
        others = browse.under(world, within.printed, SCAN) if within else browse.keys(world, limit=SCAN)
    near = list(islice(_walk(world, chain([focus] if focus else [], others), belongs), MAX_PLACES + 1))
    places = near[:MAX_PLACES]
    ways = {key: [(dir, to) for dir, (to, _) in _ways(world, key)] for key in places}
    ends = (to for links in ways.values() for _, to in links if _is_place(world, to) and not belongs(to))
    beyond = [key for key in dict.fromkeys(ends) if not (within and unchecked(key).kind == "square")][
        :MAX_WAYS
    ]
    cells = lay_out(ways | {key: [] for key in beyond})
    return {
        "kind": "graph",
        "of": within and within.printed,
        "has_grid": square is not None,
        "partial": len(near) > MAX_PLACES or (not square and len(places) < len(world.places)),
        "places": [_drawn(world, key, cell) | {"beyond": key in beyond} for key, cell in cells.items()],
    }


def _walk(world: World, starts: Iterator[str], belongs: Callable[[str], bool]) -> Iterator[str]:
    seen = set()
    for start in starts:
        queue = [start]
        for key in queue:
            if key not in seen and _is_place(world, key) and belongs(key):
                seen.add(key)
                queue += [to for _, (to, _) in _ways(world, key)]
                yield key


def _is_place(world: World, key: str) -> bool:
    return browse.kind(world, key) == "place"


def _ways(world: World, key: str) -> list[tuple[str, tuple[str, object]]]:
    return list(islice(browse.links(world, key).items(), MAX_WAYS))


def _drawn(world: World, key: str, cell: tuple[int, int]) -> dict[str, Any]:
    held = list(islice(browse.holding(world, key), MAX_COUNTED))
    people = sum("person" in browse.lineage(world, template) for _, template in held)
    return {
        "id": key,
        "template": browse.template(world, key),
        "col": cell[0],
        "row": cell[1],
        "things": len(held) - people,
        "people": people,
        "ways": [[dir, link[0], way_state(world, key, dir, *link)] for dir, link in _ways(world, key)],
    }


def way_state(world: World, place: str, direction: str, to: str, barrier: object) -> str:
    """`open`, `door` (one that is open), `shut` or `nowhere`."""
    if not _is_place(world, to):
        return "nowhere"
    if barrier is None:
        return "open"
    return "door" if world.leads(unchecked(place), direction) else "shut"
