"""Reads part of any game's board as tiles, for the command line and the inspector to draw.

A board is one of two things:

- a record with `Grid` settings, whose contents stand at their positions, as on a roguelike's floor;
- places that have positions, joined by ways to the places beside them, as in Sokoban. Each is one tile.

A cell is `(x, y)`, as in `grid[x, y]`, with x to the right and y downward.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import msgspec

from gamestate.model.errors import SettingError
from gamestate.model.grid import Grid
from gamestate.model.records import Carried, Instance, Placed
from gamestate.state.world import World
from symbols import Symbol

Cell: TypeAlias = tuple[int, int]

MAX_DETOUR = 12  # cells outside a window that are searched for ways back into it
_POSITIONS = ("pos", "position", "xy", "cell", "tile", "coords", "location", "loc")
_TERRAIN = ("tiles", "terrain", "map", "walls", "wall", "solid", "blocked")
_WALKABLE = ("walkable", "passable", "floor", "open")
_OVERLAYS = ("seen", "explored", "visited", "visible", "lit", "fog")


class Window(NamedTuple):
    """A rectangle of cells."""

    left: int
    top: int
    width: int
    height: int

    @property
    def xs(self) -> range:
        return range(self.left, self.left + self.width)

    @property
    def ys(self) -> range:
        return range(self.top, self.top + self.height)

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] - self.left < self.width and 0 <= cell[1] - self.top < self.height


class Tiles(msgspec.Struct, frozen=True):
    """What a window of a board holds. Every cell that is a key here lies in the window."""

    window: Window
    is_whole: bool  # whether the window covers the board
    grid: str | None  # the name of the grid that was read, or None on a board of places
    values: dict[Cell, Any]  # that grid's value at each cell
    walls: set[Cell]  # the cells that a grid of bools blocks, or those that have no place
    places: dict[Cell, Symbol]  # on a board of places
    things: dict[Cell, list[Symbol]]  # things and people, in order of arrival
    marks: dict[Cell, list[str]]  # the record's own settings that hold a cell, such as `stairs`


def grids_of(world: World, address: Symbol | str) -> dict[str, Grid]:
    """A record's grids by name, with the likeliest terrain first: the largest, and `walls` before `seen`."""
    grids = {name: value for name, value in world[address].settings.items() if isinstance(value, Grid)}

    def rank(name: str) -> tuple[int, bool, bool]:
        width, height = grids[name].shape
        return -width * height, name not in _TERRAIN + _WALKABLE, name in _OVERLAYS

    return {name: grids[name] for name in sorted(grids, key=rank)}


def position_of(world: World, address: Symbol | str) -> Cell | None:
    """The cell in a record's `pos`, `position` or the like, in its `x` and `y`, or in its only pair of ints."""
    settings = world[address].settings
    pairs = _pairs(settings)
    named = next((pairs[name] for name in _POSITIONS if name in pairs), None) or _cell(settings)
    is_off_the_board = any(settings.get(name, ()) is None for name in _POSITIONS)
    return named or (next(iter(pairs.values())) if len(pairs) == 1 and not is_off_the_board else None)


def board_of(world: World, address: Symbol | str, you: Symbol | None) -> tuple[Symbol, Cell | None]:
    """The nearest record around an address that has a grid, or else its place, and the address's cell there.

    For the record that has the grid, the cell is that of `you`.
    """
    holders = _holders(world, address)
    holder = next((id for id in holders if grids_of(world, id)), None)
    if holder is None:
        return holders[-1], position_of(world, holders[-1])
    for chain in (holders, _holders(world, you) if you else []):
        if holder in chain[1:] and (cell := position_of(world, chain[chain.index(holder) - 1])):
            return holder, cell
    return holder, None


def tiles(
    world: World, address: Symbol | str, size: Cell, around: Cell | None = None, grid: str | None = None
) -> Tiles | None:
    """Up to `size` cells, across and down, of the board that a record has or is a tile of. None if there is none.

    The window is centred on `around`, and moved to lie within the board. By default that is the top left corner
    of a grid, or a tile's own cell. `grid` is one of `grids_of`, by default the first. It costs the window's
    cells and the things that the record holds, whatever the size of the board.

    >>> from gamestate import Grid, WorldBuilder
    >>> builder = WorldBuilder()
    >>> cave = builder.place("cave", "floor", {"walls": Grid.full((900, 900), False), "exit": (7, 5)})
    >>> _ = builder.make("bat", at=cave, settings={"pos": (6, 5)})
    >>> near = tiles(builder.build(), cave, (3, 3), around=(6, 5))
    >>> near.window, near.things, near.marks
    (Window(left=5, top=4, width=3, height=3), {(6, 5): [Symbol('cave(bat(1))')]}, {(7, 5): ['exit']})
    """
    record = world[address].id
    grids = grids_of(world, record)
    if grid is not None and grid not in grids:
        raise SettingError(f"there is no grid {grid!r:.200} at {record}: it has {', '.join(grids) or 'none'}")
    if grids:
        name = next(iter(grids)) if grid is None else grid
        return _on_grid(world, record, name, grids[name], size, around or (0, 0))
    cell = position_of(world, record) if record in world.places else None
    return cell and _on_places(world, record, cell, size, around or cell)


def _holders(world: World, address: Symbol | str) -> list[Symbol]:
    """A record, what holds it, and so on up to a place."""
    chain = [world[address].id]
    while True:
        match world[chain[-1]]:
            case Instance(where=Placed(holder) | Carried(holder)):
                chain.append(holder)
            case _:
                return chain


def _on_grid(world: World, record: Symbol, name: str, grid: Grid, size: Cell, around: Cell) -> Tiles:
    board = Window(0, 0, *grid.shape)
    window = _within(board, size, around)
    values = {(x, y): grid[x, y] for y in window.ys for x in window.xs}
    blocked = name not in _WALKABLE
    things: dict[Cell, list[Symbol]] = {}
    for thing in world.contents(record):
        if (cell := position_of(world, thing)) and window.holds(cell):
            things.setdefault(cell, []).append(thing)
    marks: dict[Cell, list[str]] = {}
    for setting, cell in _pairs(world[record].settings).items():
        if window.holds(cell) and setting not in _POSITIONS:  # which is where the record itself stands
            marks.setdefault(cell, []).append(setting)
    walls = {cell for cell, value in values.items() if value is blocked}
    return Tiles(window, window == board, name, values, walls, {}, things, marks)


def _on_places(world: World, start: Symbol, cell: Cell, size: Cell, around: Cell) -> Tiles | None:
    # The window may be moved by up to its own size, and the walk must be able to get there from `start`.
    spans = [
        (min(own, middle - side) - MAX_DETOUR, max(own, middle + side) + MAX_DETOUR)
        for own, middle, side in zip(cell, around, size, strict=True)
    ]
    found = _walk(world, start, cell, _spanning(*spans))
    if len(found) == 1:
        return None
    board = _spanning(*((min(axis) - 1, max(axis) + 1) for axis in zip(*found, strict=True)))
    window = _within(board, size, around)
    places = {cell: place for cell, place in found.items() if window.holds(cell)}
    walls = {(x, y) for y in window.ys for x in window.xs} - places.keys()
    things = {cell: held for cell, place in places.items() if (held := world.contents(place))}
    return Tiles(window, window == board, None, {}, walls, places, things, {})


def _walk(world: World, start: Symbol, cell: Cell, area: Window) -> dict[Cell, Symbol]:
    """The places in an area that ways lead to, one cell at a time."""
    found, queue = {cell: start}, [cell]
    positions: dict[Symbol, Cell | None] = {}
    for x, y in queue:
        for way in world.places[found[x, y]].ways:
            if way.to not in positions:
                positions[way.to] = position_of(world, way.to) if way.to in world.places else None
            to = positions[way.to]
            if to and to not in found and area.holds(to) and max(abs(to[0] - x), abs(to[1] - y)) == 1:
                found[to] = way.to
                queue.append(to)
    return found


def _spanning(xs: tuple[int, int], ys: tuple[int, int]) -> Window:
    return Window(xs[0], ys[0], xs[1] - xs[0] + 1, ys[1] - ys[0] + 1)


def _within(board: Window, size: Cell, around: Cell) -> Window:
    width, height = min(size[0], board.width), min(size[1], board.height)
    left = max(board.left, min(around[0] - width // 2, board.xs.stop - width))
    top = max(board.top, min(around[1] - height // 2, board.ys.stop - height))
    return Window(left, top, width, height)


def _pairs(settings: Mapping[str, Any]) -> dict[str, Cell]:
    return {name: cell for name, value in settings.items() if (cell := _pair(value))}


def _pair(value: Any) -> Cell | None:
    """A tuple, a `NamedTuple` or a dataclass of two ints."""
    if isinstance(value, tuple) and len(value) == 2:
        return _cell({"x": value[0], "y": value[1]})
    return _cell(value) if isinstance(value, Mapping) and len(value) == 2 else None


def _cell(parts: Mapping[str, Any]) -> Cell | None:
    x, y = parts.get("x"), parts.get("y")
    return (x, y) if type(x) is int and type(y) is int else None
