"""Draws the places around one place. It reads only those, so a world's size plays no part."""

import shutil
import sys
from collections.abc import Iterator

from gamestate import Symbol, Way, World
from gamestate.tools.display.layout import Cell, compass_step, enclosing_square, lay_out, squares_near
from gamestate.tools.display.phrases import noun_of

Layout = dict[Cell, Symbol]

_CELL, _GAP = 10, 3
_PIPED_SIZE = 12


def map_lines(world: World, centre: Symbol, you: Symbol | None, size: int | None = None) -> Iterator[str]:
    """A map around `centre`, at most `size` places across and down. `you` is the place to mark."""
    cols, rows = (size, size) if size else _fitting_size()
    square = enclosing_square(world, centre)
    layout = squares_near(world, square, cols, rows) if square else _by_ways(world, centre, cols, rows)
    xs, ys = _window({x for x, _ in layout}, cols), _window({y for _, y in layout}, rows)
    marked = you and (enclosing_square(world, you) or you)
    sheet = _Sheet(world, layout)
    for y in ys:
        yield "".join(sheet.name((x, y), marked) + sheet.across((x, y)) for x in xs).rstrip()
        yield "".join(sheet.noun((x, y)) + " " * _GAP for x in xs).rstrip()
        below = "".join(sheet.down((x, y)) + sheet.diagonals((x, y)) for x in xs).rstrip()
        if below or y != ys[-1]:
            yield below
    yield ""
    if you:
        yield f"@ you, at {you}"
    yield "- | / \\ X ways    < > ^ v a way on one side only    # shut"
    if others := [way for way in world.places[centre].ways if not sheet.draws(centre, way)]:
        yield f"Other ways from {centre}:"
        yield from (f"  {way.dir}  {way.to}" for way in others)
    if any(x not in xs or y not in ys for x, y in layout):
        yield "The map goes on past this: see more with `gamestate map` and --at or --size."


def _fitting_size() -> Cell:
    if not sys.stdout.isatty():
        return _PIPED_SIZE, _PIPED_SIZE
    width, height = shutil.get_terminal_size()
    return max(3, width // (_CELL + _GAP)), max(7, (height - 5) // 3)


def _by_ways(world: World, centre: Symbol, cols: int, rows: int) -> Layout:
    """The places that compass ways lead to, with `centre` at (0, 0). It takes enough to fill the map four times."""
    ways: dict[str, list[tuple[str, str]]] = {}
    queue = [centre]
    for place in queue:
        if place.printed not in ways and place in world.places and len(ways) < 4 * (cols + 1) * (rows + 1):
            onward = [way for way in world.places[place].ways if compass_step(way.dir)]
            ways[place.printed] = [(way.dir, way.to.printed) for way in onward]
            queue += [way.to for way in onward]
    cells = lay_out(ways, centre.printed)
    return {cell: Symbol(key) for key, cell in cells.items()}


def _window(used: set[int], size: int) -> range:
    """Up to `size` of the columns or rows that are used, as near to centred on 0 as they allow."""
    start = max(min(used), min(-(size // 2), max(used) - size + 1))
    return range(start, min(start + size, max(used) + 1))


class _Sheet:
    """The text for each part of a cell: its two lines, and its ways to the right and downward."""

    def __init__(self, world: World, layout: Layout) -> None:
        self._world, self._layout = world, layout
        self._points = {id: point for point, id in layout.items()}

    def name(self, point: Cell, marked: Symbol | None) -> str:
        if (id := self._layout.get(point)) is None:
            return " " * _CELL
        name = f"{'@' if id == marked else ''}{id.kind if id.name is None else id.name}"
        return f"[{_fitted(name, _CELL - 2)}]"

    def noun(self, point: Cell) -> str:
        id = self._layout.get(point)
        return _fitted(noun_of(self._world, id) if id else "", _CELL)

    def across(self, point: Cell) -> str:
        return self._link(point, (point[0] + 1, point[1]), ("---", "-->", "<--", "-#-")) or " " * _GAP

    def down(self, point: Cell) -> str:
        return self._link(point, (point[0], point[1] + 1), ("|", "v", "^", "#")).center(_CELL)

    def diagonals(self, point: Cell) -> str:
        x, y = point
        falling = self._link((x, y), (x + 1, y + 1), ("\\", "\\v", "^\\", "#"))
        rising = self._link((x + 1, y), (x, y + 1), ("/", "v/", "/^", "#"))
        return ("X" if falling and rising else falling or rising).center(_GAP)

    def draws(self, place: Symbol, way: Way) -> bool:
        """Whether a way's destination lies where its direction points."""
        point, step = self._points.get(place), compass_step(way.dir)
        return bool(point and step and self._layout.get((point[0] + step[0], point[1] + step[1])) == way.to)

    def _link(self, start: Cell, end: Cell, marks: tuple[str, str, str, str]) -> str:
        both, forward, backward, shut = marks
        there, back = self._passable(start, end), self._passable(end, start)
        if there or back:
            return both if there and back else forward if there else backward
        return "" if there is None and back is None else shut

    def _passable(self, start: Cell, end: Cell) -> bool | None:
        """None where there is no way."""
        if start not in self._layout or end not in self._layout:
            return None
        place, to = self._layout[start], self._layout[end]
        drawn = [way for way in self._world.places[place].ways if way.to == to and self.draws(place, way)]
        return self._world.passable(drawn[0]) if drawn else None


def _fitted(text: str, width: int) -> str:
    return "".join(char if char.isprintable() else "?" for char in text[:width]).center(width)
