from dataclasses import dataclass
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.sokoban import game as sokoban
from gamestate import Grid, Template, WorldBuilder
from gamestate.dressup import default_world
from gamestate.tools.display import tiles as module
from gamestate.tools.display.tiles import Window, grids_of, position_of, tiles


def cave(settings, *things):
    b = WorldBuilder()
    b.place("cave", "floor", settings)
    for thing in things:
        b.make("bat", at="cave", settings=thing)
    return b.build()


def test_the_terrain_is_the_first_grid():
    large, small = Grid.full((9, 9), False), Grid.full((2, 2), False)
    world = cave({"explored": large, "map": small, "lava": large, "walls": large, "depth": 1})
    assert list(grids_of(world, "cave")) == ["walls", "lava", "explored", "map"]
    assert tiles(world, "cave", (20, 20)).grid == "walls"
    assert tiles(world, "cave", (20, 20), grid="map").window == Window(0, 0, 2, 2)


@pytest.mark.parametrize(("name", "walls"), [("walls", {(0, 1)}), ("walkable", {(0, 0)})])
def test_a_grid_of_bools_gives_walls(name, walls):
    assert tiles(cave({name: Grid([[False, True]])}), "cave", (5, 5)).walls == walls


def test_a_grid_of_numbers_gives_values_and_no_walls():
    board = tiles(cave({"walls": Grid([[0, 1]])}), "cave", (5, 5))
    assert (board.values, board.walls) == ({(0, 0): 0, (0, 1): 1}, set())


@pytest.mark.parametrize(
    ("settings", "cell"),
    [
        ({"pos": (1, 2), "home": (3, 4)}, (1, 2)),
        ({"x": 0, "y": 0, "speed": (1, 1)}, (0, 0)),
        ({"spot": (1, 2)}, (1, 2)),
        ({"home": (1, 2), "goal": (3, 4)}, None),
        ({"pos": None, "home": (3, 4)}, None),
        ({"pos": (True, False)}, None),
        ({"pos": (1, 2, 3)}, None),
        ({"x": 1, "z": 2}, None),
    ],
)
def test_a_position_is_read_from_the_usual_settings(settings, cell):
    assert position_of(cave({}, settings), "cave(bat(1))") == cell


def test_a_position_may_be_a_named_tuple_or_a_dataclass():
    class Point(NamedTuple):
        col: int
        row: int

    @dataclass(frozen=True)
    class Vector:
        x: int
        y: int

    class Pawn(Template):
        pos: Point

    class Rook(Template):
        pos: Vector

    b = WorldBuilder()
    b.place("board", "room")
    pieces = b.make(Pawn(pos=Point(1, 2)), at="board"), b.make(Rook(pos=Vector(3, 4)), at="board")
    assert [position_of(b.build(), piece) for piece in pieces] == [(1, 2), (3, 4)]


sizes = st.tuples(st.integers(1, 12), st.integers(1, 12))
cells = st.tuples(st.integers(-3, 14), st.integers(-3, 14))


@given(sizes, sizes, cells, st.lists(cells, max_size=6))
def test_a_window_lies_in_the_grid_and_has_just_the_things_that_stand_in_it(shape, size, around, spots):
    world = cave({"walls": Grid.full(shape, False)}, *({"pos": spot} for spot in spots))
    board = tiles(world, "cave", size, around)
    assert board.window[2:] == tuple(map(min, shape, size))
    assert board.is_whole == (board.window[2:] == shape)
    assert all(Window(0, 0, *shape).holds(cell) for cell in board.values)
    assert (around in board.values) == Window(0, 0, *shape).holds(around)
    drawn = [cell for cell, things in board.things.items() for _ in things]
    assert sorted(drawn) == sorted(spot for spot in spots if spot in board.values)


@pytest.mark.parametrize("level", sokoban.LEVELS)
def test_places_with_positions_are_a_board(level):
    world = sokoban.new_world(level)
    board = tiles(world, world.friend.at, (40, 40))
    marks = {(x, y): mark for y, row in enumerate(level.split("\n")[1:]) for x, mark in enumerate(row)}
    assert board.is_whole
    assert board.walls == {cell for cell, mark in marks.items() if mark == "#"}
    assert board.things.keys() == {cell for cell, mark in marks.items() if mark in "$*@+"}
    assert board.places == {cell: sokoban.tile_at(*cell) for cell in marks.keys() - board.walls}


def test_a_larger_board_of_places_costs_no_more(monkeypatch):
    def reads(side):
        world, read = sokoban.new_world("@" + "\n".join([" " * side] * side)), []
        monkeypatch.setattr(module, "position_of", lambda *args: read.append(args) or position_of(*args))
        assert not tiles(world, world.friend.at, (5, 5)).is_whole
        return len(read)

    assert reads(25) == reads(50)


def test_other_records_have_no_board():
    world = default_world()
    assert {tiles(world, address, (9, 9)) for address in world} == {None}
    assert tiles(cave({"x": 1, "y": 1}), "cave", (9, 9)) is None
