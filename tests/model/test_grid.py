import copy
import subprocess
import sys
from random import Random

import pytest

from gamestate import Grid, SettingError, same
from tests.model.test_collections import diff_size, frozen


@pytest.mark.parametrize("shape", [(1, 1), (3, 43), (32, 32), (80, 43)])
@pytest.mark.parametrize("cells", [[False, True], [0, 1, 255], [0, -1, 256, 2**63 - 1], [0.0, -0.0, 1e300]])
def test_a_grid_follows_nested_lists(shape, cells):
    random, grid = Random(1), Grid.full(shape, cells[0])
    model, start = [[cells[0]] * shape[1] for _ in range(shape[0])], frozen(grid)
    for _ in range(100):
        x, y = map(random.randrange, shape)
        grid[x, y] = model[x][y] = random.choice(cells)
        assert same(grid[x, y], model[x][y])
    assert same(grid.tolist(), model) and grid == Grid(model) and grid.shape == shape
    assert start == Grid.full(shape, cells[0])
    diff_size(start, frozen(grid))


@pytest.mark.parametrize("take", [Grid, Grid.copy, copy.copy, copy.deepcopy, frozen])
def test_a_write_never_reaches_a_copy_that_was_taken_between_writes(take):
    grid, copies = Grid.full((40, 40), 0), []
    for number in range(1, 4):
        grid[0, 0] = grid[39, 39] = number
        copies.append(take(grid))
    grid[0, 0] = 9
    Grid(copies[0])[0, 0] = 9
    assert [(each[0, 0], each[39, 39]) for each in copies] == [(1, 1), (2, 2), (3, 3)]


@pytest.mark.parametrize("at", [(2, 0), (0, 3), (-1, 0), (0, -1)])
def test_a_cell_outside_the_grid_never_wraps_around(at):
    grid = Grid.full((2, 3), 0)
    for use in (lambda: grid[at], lambda: grid.__setitem__(at, 1)):
        with pytest.raises(IndexError, match="outside a grid of 2×3"):
            use()


@pytest.mark.parametrize("at", [0, (0,), (0.0, 0), (slice(None), 0), "ab"])
def test_an_index_is_two_whole_numbers(at):
    with pytest.raises(TypeError, match="two whole numbers"):
        Grid([[1]])[at]


@pytest.mark.parametrize(
    "make",
    [
        *(
            lambda odd=odd: Grid(odd)
            for odd in (1, [1], [[1], []], [[True, 1]], [["a"]], [[2**63]], [[None]])
        ),
        lambda: Grid([[float("nan")]]),
        lambda: Grid.full((-1, 1), 0),
        lambda: Grid.full((2**20, 2**20), 0),
        lambda: Grid([[1]]).__setitem__((0, 0), 1.5),
        lambda: Grid([[True]]).__setitem__((0, 0), 1),
        lambda: Grid([[0.5]]).__setitem__((0, 0), float("inf")),
    ],
)
def test_what_a_grid_cannot_hold_is_refused(make):
    with pytest.raises(SettingError, match="grid"):
        make()


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", ">i4", "u8", "f4", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_an_array_comes_back_with_its_axes_and_is_not_shared(dtype, order):
    numpy = pytest.importorskip("numpy")
    array = numpy.arange(12).reshape(3, 4).astype(dtype, order=order)[:, ::-1]
    grid, cells = Grid(array), array.tolist()
    assert grid == Grid(list(array)) and same(grid[numpy.int8(2), numpy.int64(1)], cells[2][1])
    array[0, 0] = numpy.array(grid)[0, 0] = 0
    assert same(numpy.asarray(grid).tolist(), cells)
    with pytest.raises(ValueError, match="read-only"):
        numpy.asarray(grid)[0, 0] = 0
    with pytest.raises(ValueError, match="without a copy"):
        numpy.asarray(grid, copy=False)
    grid[0, 0] = array[0, 0]
    assert grid == Grid(array)


def test_an_array_that_is_no_grid_is_refused():
    numpy = pytest.importorskip("numpy")
    masked = numpy.ma.array([[1, 2]], mask=[[0, 1]])
    for odd in (masked, numpy.zeros(3), numpy.zeros((1, 1), complex), numpy.full((1, 1), 2**63, "u8")):
        with pytest.raises(SettingError, match="grid"):
            Grid(odd)


def test_grids_need_no_numpy():
    program = (
        "import sys; sys.modules['numpy'] = None; import gamestate as gs; "
        "w = gs.WorldBuilder().build().apply(gs.Set(gs.GAME, 'g', gs.Grid([[1, 2]]))); "
        "print(gs.from_json(gs.to_json(gs.loads(gs.dumps(w)))).setting(gs.GAME, 'g')[0, 1])"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"2"
