"""Costs that should not grow with the world"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import count, cycle
from math import isqrt
from random import Random

from benchmarks.board import FRAME, UNDO_DEPTH, walk
from benchmarks.contenders import ours
from benchmarks.timing import Call, Result, Scale, best, once, repeat, require_equal
from gamestate import (
    Cmd,
    Event,
    Globals,
    Grid,
    Ref,
    Remove,
    Rules,
    Store,
    Template,
    World,
    WorldBuilder,
)

# Sets up work of a size, gives the call to time, and then checks what the calls did.
Case = Callable[[int], AbstractContextManager[Call]]
FEW, LONG = 100, 10_000
HALL = "house(hall)"


class Token(Template):
    pos: tuple[int, int]


class Hunter(Template):
    prey: "Ref[Hunter] | None" = None


class Board(Template):
    cells: Grid
    lines: list[str] = []


class Advance(Event):
    x: int
    y: int


class Paint(Event):
    at: int
    value: int


class Log(Event):
    line: str


rules = Rules()


@rules.on(Advance)
def advance(world: World, g: Globals, e: Advance) -> list[Cmd]:
    (token,) = g.all(Token, pos=(e.x, e.y))
    token.pos = e.x, e.y + 1
    return []


@rules.on(Paint)
def paint(world: World, g: Globals, e: Paint) -> list[Cmd]:
    cells = g.get(HALL, Board).cells
    cells[divmod(e.at, cells.shape[1])] = e.value
    return []


@rules.on(Log)
def log(world: World, g: Globals, e: Log) -> list[Cmd]:
    g.get(HALL, Board).lines.append(e.line)
    return []


def run(scale: Scale) -> Iterator[Result]:
    # Rounds are long, so that each includes the work that writes leave for later.
    items, calls = scale.items, scale.moves // 20
    for work, case in (
        ("A lookup by value and a write, in {:,} records", _lookups),
        ("A move, in {:,} places", _moves),
        ("A write to one cell, in a grid of {:,}", _paints),
        ("An undo or a redo, in {:,} records", _undos),
        ("A removal that clears a `Ref`, in {:,} records", _removals),
    ):
        large, small = _times(case, (items, FEW), calls, scale.rounds)
        yield Result(work.format(items), large, f"in {FEW}", small, 3)

    first = once(partial(_tokens(items).all, Token, pos=(0, 0)))
    yield Result(f"The first lookup by a field, in {items:,} records", first, "a frame at 60 fps", FRAME)
    append, _ = _times(_appends, (LONG, FEW), calls // 20 + 1, scale.rounds)
    yield Result(f"An append to {LONG:,} lines", append, "100 µs", 100e-6, 1)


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
def _moves(size: int) -> Iterator[Call]:
    side = isqrt(size - 1) + 1
    game, path = ours.Steps(side), walk(side, LONG)
    start, dirs, done = game.at(), cycle(path), count()

    def call() -> None:
        game.move(next(dirs))
        next(done)

    yield call
    repeat(call, -next(done) % len(path))  # the rest of the walk, which ends where it began
    require_equal("the ends of the walk", game.at(), start)


@contextmanager
def _paints(size: int) -> Iterator[Call]:
    height = 10 if size < 10_000 else 250
    model, dice, values = [0] * size, Random(1), count(1)
    builder = WorldBuilder(seed=1)
    builder.place(HALL, Board(cells=Grid.full((size // height, height), 0)))
    game = Store(builder.build(), rules)

    def call() -> None:
        at = int(dice.random() * size)
        model[at] = next(values)
        game.dispatch(Paint(at, model[at]))

    yield call
    cells = game.world.get(HALL, Board).cells
    require_equal("the cells", [cells[divmod(at, height)] for at in range(size)], model)


@contextmanager
def _undos(size: int) -> Iterator[Call]:
    """Goes back over many steps and forward again, so that no call repeats the one before it."""
    store = Store(_tokens(size), rules)
    for x in Random(1).sample(range(size), FEW):
        store.dispatch(Advance(x, 0))
    end, moves = store.world, cycle([store.undo] * FEW + [store.redo] * FEW)
    yield lambda: next(moves)()
    store.goto(FEW)
    require_equal("the worlds", store.world, end)


@contextmanager
def _removals(size: int) -> Iterator[Call]:
    """Each hunter hunts the one before. Play starts again when half have been removed."""
    builder, ids = _hall(), list[Ref[Hunter]]()
    for _ in range(size):
        ids.append(builder.make(Hunter(prey=ids[-1] if ids else None), at=HALL))
    world = start = builder.build()
    chosen = Random(1).sample(range(0, size, 2), size // 2)
    turns = cycle(chosen)

    def call() -> None:
        nonlocal world
        n = next(turns)
        world = (start if n == chosen[0] else world).apply(Remove(ids[n]))

    yield call
    require_equal("the references", world.get(ids[chosen[0] + 1]).prey, None)


@contextmanager
def _appends(size: int) -> Iterator[Call]:
    builder = WorldBuilder(seed=1)
    builder.place(HALL, Board(cells=Grid([[0]]), lines=list(map(str, range(size)))))
    call = partial(rules.step, builder.build(), Log(str(size)))
    yield call
    require_equal("the lines", call().after.get(HALL, Board).lines, list(map(str, range(size + 1))))
