"""Costs that should not grow with the world"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import count
from math import isqrt
from random import Random

from benchmarks.board import FRAME, UNDO_DEPTH
from benchmarks.timing import Call, Result, Scale, best, once, repeat, require_equal
from gamestate import (
    Cmd,
    Emit,
    Event,
    Globals,
    Grid,
    Make,
    Remove,
    Rules,
    Store,
    Template,
    Tick,
    World,
    WorldBuilder,
    dumps,
)

# Sets up work of a size, gives the call to time, and then checks what the calls did.
Case = Callable[[int], AbstractContextManager[Call]]
FEW, LONG = 100, 10_000
HALL = "house(hall)"


class Token(Template):
    pos: tuple[int, int]


class Board(Template):
    items: list[int]
    entries: dict[int, int]
    cells: Grid
    lines: list[str] = []


class Advance(Event):
    x: int
    y: int


class Write(Event):
    kind: str
    at: int
    value: int


class Spread(Event):
    left: int


class Mint(Event):
    pass


rules = Rules()
rules.on(Mint)(lambda world, g, e: [Make("coin", at=HALL)] * 9)
rules.on(Spread)(lambda world, g, e: [Emit(Spread(e.left - 1))] if e.left else [Make("coin", at=HALL)])


@rules.on(Advance)
def advance(world: World, g: Globals, e: Advance) -> list[Cmd]:
    (token,) = g.all(Token, pos=(e.x, e.y))
    token.pos = e.x, e.y + 1
    return []


@rules.on(Write)
def write(world: World, g: Globals, e: Write) -> list[Cmd]:
    board = g.get(HALL, Board)
    if e.kind == "grid":
        board.cells[divmod(e.at, board.cells.shape[1])] = e.value
    elif e.kind == "line":
        board.lines.append(str(e.value))
    elif e.kind == "list":
        board.items[e.at] = e.value
    else:
        board.entries[e.at] = e.value
    return []


def run(scale: Scale) -> Iterator[Result]:
    def compare(work: str, case: Case, size: int, calls: int) -> Result:
        large, small = _times(case, (size, FEW), calls, scale.rounds)
        return Result(work.format(size), large, f"with {FEW}", small, 3)

    # Rounds are long, so that each includes the work that writes leave for later.
    items, calls = scale.items, scale.moves // 20
    yield compare("Look up by value and write, with {:,} records", _lookups, items, calls)
    world = _tokens(items)
    first = once(partial(world.all, Token, pos=(0, 0)))
    yield Result(f"The first lookup by a field, with {items:,} records", first, "a frame at 60 fps", FRAME)
    del world

    yield compare("Change one cell of a grid, with {:,} cells", partial(_writes, "grid"), items, calls // 2)
    for kind in ("list", "map"):
        large, small = _times(partial(_writes, kind), (LONG, FEW), calls // 20 + 1, scale.rounds)
        yield Result(f"Change one item of a {kind} of {LONG:,}", large, f"of {FEW}", small)
    append, _ = _times(_appends, (LONG, FEW), calls // 20 + 1, scale.rounds)
    yield Result(f"Append to {LONG:,} lines, `rules.step`", append, "the limit", 100e-6, 1)

    calls //= 10
    yield compare("Make, `find(within=)` and remove, with {:,} tiles", _finds, items, calls)
    work = "Make, `contents`, `find` and remove, in a room emptied of {:,} things"
    yield compare(work, _emptied, scale.crowd, calls)

    shared, apart = _times(_two_games, (1, 2), calls, scale.rounds)
    yield Result("A tick in each of two games with one start world", shared, "with one each", apart, 3)

    depth = scale.crowd
    long, short = _times(_cascade, (depth, FEW), 1, scale.rounds)
    yield Result(f"One `Emit` in a chain of {depth:,}", long / depth, f"of {FEW}", short / FEW, 3)

    sizes = [len(dumps(_churned(times))) for times in (scale.crowd, FEW)]
    work = f"The save after making and removing {scale.crowd:,} full chests"
    yield Result(work, sizes[0], f"after {FEW}", sizes[1], 2, "B")


def _times(case: Case, sizes: tuple[int, int], calls: int, rounds: int) -> tuple[float, float]:
    with case(sizes[0]) as first, case(sizes[1]) as second:
        first(), second()  # the first call may build an index
        times = best({0: partial(repeat, first, calls), 1: partial(repeat, second, calls)}, rounds)
    return times[0] / calls, times[1] / calls


class _Steps:
    """The two calls of a `Store` that these cases use, on `rules.step` alone."""

    def __init__(self, world: World, rules: Rules) -> None:
        self.world, self._rules = world, rules
        self._past: deque[World] = deque(maxlen=UNDO_DEPTH)

    def dispatch(self, event: Event) -> None:
        self._past.append(self.world)
        self.world = self._rules.step(self.world, event).after


def _hall() -> WorldBuilder:
    builder = WorldBuilder(seed=1)
    builder.place(HALL, "room")
    builder.template("coin")
    builder.template("chest")
    return builder


def _tokens(size: int) -> World:
    builder = _hall()
    for x in range(size):
        builder.make(Token(pos=(x, 0)), at=HALL)
    return builder.build()


@contextmanager
def _lookups(size: int) -> Iterator[Call]:
    game, dice, ys = _Steps(_tokens(size), rules), Random(1), [0] * size

    def call() -> None:
        x = int(dice.random() * size)
        game.dispatch(Advance(x, ys[x]))
        ys[x] += 1

    yield call
    require_equal("the positions", [token.pos for token in game.world.all(Token)], list(enumerate(ys)))


@contextmanager
def _writes(kind: str, size: int) -> Iterator[Call]:
    height = 10 if size < 10_000 else 250
    model, dice, values = [0] * size, Random(1), count(1)
    builder = WorldBuilder(seed=1)
    board = Board(
        items=model if kind == "list" else [],
        entries=dict(enumerate(model)) if kind == "map" else {},
        cells=Grid.full((size // height, height) if kind == "grid" else (1, 1), 0),
    )
    builder.place(HALL, board)
    game = Store(builder.build(), rules)

    def call() -> None:
        at = int(dice.random() * size)
        model[at] = next(values)
        game.dispatch(Write(kind, at, model[at]))

    yield call
    board = game.world.get(HALL, Board)
    if kind == "grid":
        require_equal("the cells", [board.cells[divmod(at, height)] for at in range(size)], model)
    else:
        require_equal("the items", list(board.items if kind == "list" else board.entries.values()), model)


@contextmanager
def _appends(size: int) -> Iterator[Call]:
    builder = WorldBuilder(seed=1)
    builder.place(HALL, Board(items=[], entries={}, cells=Grid([[0]]), lines=list(map(str, range(size)))))
    call = partial(rules.step, builder.build(), Write("line", 0, size))
    yield call
    require_equal("the lines", call().after.get(HALL, Board).lines, list(map(str, range(size + 1))))


@contextmanager
def _finds(size: int) -> Iterator[Call]:
    """Each call makes and removes a coin, so that no answer comes from the cache of the last one."""
    builder, side = _hall(), isqrt(size)
    for n in range(size):
        builder.place(f"map(tile({n // side})({n % side}))", "tile")
    for _ in range(size // 10):
        builder.make("coin", at=HALL)  # outside the area, so that reading every coin is no short cut
    world = builder.build()

    def call() -> None:
        nonlocal world
        world = world.apply(Make("coin", at="map(tile(5)(5))"))
        (coin,) = world.find("coin", within="map")
        world = world.apply(Remove(coin))

    yield call
    require_equal("the coins", len(world.find("coin")), size // 10)


@contextmanager
def _emptied(size: int) -> Iterator[Call]:
    builder = _hall()
    coins = [builder.make("coin", at=HALL) for _ in range(size)]
    world = builder.build()
    for coin in coins:
        world = world.apply(Remove(coin))

    def call() -> None:
        nonlocal world
        world = world.apply(Make("coin", at=HALL))
        (held,), (found,) = world.contents(HALL), world.find("coin")
        world = world.apply(Remove(found))
        require_equal("the coins", held, found)

    yield call


@contextmanager
def _two_games(starts: int) -> Iterator[Call]:
    worlds = [_hall().build() for _ in range(starts)]
    first, second = Store(worlds[0], rules), Store(worlds[-1], rules)
    for store in (first, second):
        repeat(partial(store.dispatch, Mint()), 600)
    yield lambda: (first.dispatch(Tick(1)), second.dispatch(Tick(1)))
    require_equal("the two games", first.world, second.world)


@contextmanager
def _cascade(depth: int) -> Iterator[Call]:
    call = partial(rules.step, _hall().build(), Spread(depth))
    yield call
    require_equal("the coins", len(call().after.find("coin")), 1)


def _churned(times: int) -> World:
    world = _hall().build()
    for _ in range(times):
        world = world.apply(Make("chest", at=HALL))
        (chest,) = world.contents(HALL)
        world = world.apply(Make("coin", at=chest))
        world = world.apply(*map(Remove, world.contents(chest)), Remove(chest))
    return world
