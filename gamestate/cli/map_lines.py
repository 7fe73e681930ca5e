"""Draws the places around one place. It reads only those, so a world's size plays no part."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from gamestate import Symbol, World
from gamestate.cli.textgame.names import direction, sort_of
from gamestate.model.squares import STEPS, GridError, square_at, square_position

Point = tuple[int, int]
Layout = dict[Point, Symbol]

_STEPS = {name.lower(): step for name, step in STEPS.items()}
_CELL, _GAP = 10, 3
_PIPED_SIZE = 12


def map_lines(world: World, centre: Symbol, you: Symbol | None, size: int | None = None) -> Iterator[str]:
    """A map around `centre`, at most `size` places across and down. `you` is the place to mark."""
    cols, rows = (size, size) if size else _fitting_size()
    square = _square_of(world, centre)
    layout, middle = (
        _by_name(world, square, cols, rows) if square else (_by_ways(world, centre, cols, rows), (0, 0))
    )
    xs = _window({x for x, _ in layout}, middle[0], cols)
    ys = _window({y for _, y in layout}, middle[1], rows)
    marked = you and (_square_of(world, you) or you)
    sheet = _Sheet(world, layout)
    for y in ys:
        yield "".join(sheet.name((x, y), marked) + sheet.across((x, y)) for x in xs).rstrip()
        yield "".join(sheet.sort((x, y)) + " " * _GAP for x in xs).rstrip()
        if (below := "".join(sheet.down((x, y)) + sheet.diagonals((x, y)) for x in xs).rstrip()) or y != ys[
            -1
        ]:
            yield below
    yield ""
    if you:
        yield f"@ you, at {you}"
    yield "- | / \\ X ways    < > ^ v a way on one side only    # shut"
    if others := [way for way in world.places[centre].ways if not sheet.draws(centre, way.dir)]:
        yield f"Other ways from {centre}:"
        yield from (f"  {way.dir}  {way.to}" for way in others)
    if any(x not in xs or y not in ys for x, y in layout):
        yield "The map goes on past this: see more with `gamestate map` and --at or --size."


def _fitting_size() -> Point:
    if not sys.stdout.isatty():
        return _PIPED_SIZE, _PIPED_SIZE
    width, height = shutil.get_terminal_size()
    return max(3, width // (_CELL + _GAP)), max(7, (height - 5) // 3)


def _square_of(world: World, place: Symbol) -> Symbol | None:
    """The square of a grid that a place is, or lies inside."""
    while place.owner:
        with suppress(GridError):
            if place.kind == "square" and place in world.places and square_position(place):
                return place
        place = place.owner
    return None


def _by_name(world: World, square: Symbol, cols: int, rows: int) -> tuple[Layout, Point]:
    x, y = square_position(square)
    points = product(range(max(0, x - cols), x + cols + 1), range(max(0, y - rows), y + rows + 1))
    squares = {point: square_at(square.owner or square, *point) for point in points}
    return {point: id for point, id in squares.items() if id in world.places}, (x, y)


def _by_ways(world: World, centre: Symbol, cols: int, rows: int) -> Layout:
    """Each place where the shortest walk by compass ways puts it, if that spot is free."""
    layout, seen, queue = {(0, 0): centre}, {centre}, [(0, 0)]
    for x, y in queue:
        for way in world.places[layout[x, y]].ways:
            across, down = _STEPS.get(direction(way.dir), (0, 0))
            point = (x + across, y + down)
            is_near = abs(point[0]) <= cols and abs(point[1]) <= rows
            if is_near and point not in layout and way.to not in seen and way.to in world.places:
                layout[point] = way.to
                seen.add(way.to)
                queue.append(point)
    return layout


def _window(used: set[int], middle: int, most: int) -> range:
    start = max(min(used), min(middle - most // 2, max(used) - most + 1))
    return range(start, min(start + most, max(used) + 1))


class _Sheet:
    """The text for each part of a cell: its two lines, and its ways to the right and downward."""

    def __init__(self, world: World, layout: Layout) -> None:
        self._world, self._layout = world, layout
        self._points = {id: point for point, id in layout.items()}

    def name(self, point: Point, marked: Symbol | None) -> str:
        if (id := self._layout.get(point)) is None:
            return " " * _CELL
        name = f"{'@' if id == marked else ''}{id.kind if id.name is None else id.name}"
        return f"[{_fitted(name, _CELL - 2)}]"

    def sort(self, point: Point) -> str:
        id = self._layout.get(point)
        return _fitted(sort_of(self._world, id) if id else "", _CELL)

    def across(self, point: Point) -> str:
        return self._link(point, (point[0] + 1, point[1]), ("---", "-->", "<--", "-#-")) or " " * _GAP

    def down(self, point: Point) -> str:
        return self._link(point, (point[0], point[1] + 1), ("|", "v", "^", "#")).center(_CELL)

    def diagonals(self, point: Point) -> str:
        x, y = point
        falling = self._link((x, y), (x + 1, y + 1), ("\\", "\\v", "^\\", "#"))
        rising = self._link((x + 1, y), (x, y + 1), ("/", "v/", "/^", "#"))
        return ("X" if falling and rising else falling or rising).center(_GAP)

    def draws(self, place: Symbol, dir: str) -> bool:
        way, point = self._world.way(place, dir), self._points.get(place)
        step = _STEPS.get(direction(dir))
        return bool(
            way and point and step and self._layout.get((point[0] + step[0], point[1] + step[1])) == way.to
        )

    def _link(self, start: Point, end: Point, marks: tuple[str, str, str, str]) -> str:
        both, forward, backward, shut = marks
        there, back = self._passable(start, end), self._passable(end, start)
        if there or back:
            return both if there and back else forward if there else backward
        return "" if there is None and back is None else shut

    def _passable(self, start: Point, end: Point) -> bool | None:
        """None where there is no way."""
        if start not in self._layout or end not in self._layout:
            return None
        ways = self._world.places[self._layout[start]].ways
        return next(
            (
                self._world.passable(way)
                for way in ways
                if way.to == self._layout[end] and direction(way.dir) in _STEPS
            ),
            None,
        )


def _fitted(text: str, width: int) -> str:
    return "".join(char if char.isprintable() else "?" for char in text[:width]).center(width)
