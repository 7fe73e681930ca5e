"""History: durable moves, opening, pauses and growth"""

import shutil
from collections.abc import Iterator
from functools import partial
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from benchmarks.board import FRAME, Game, address, middle, walk
from benchmarks.contenders import ours, sqlite, zodb
from benchmarks.racing import race
from benchmarks.timing import Result, Scale, once, require_equal, retained
from gamestate import (
    Cmd,
    Define,
    Event,
    Globals,
    Grid,
    Make,
    Rules,
    Store,
    Template,
    Tick,
    World,
    WorldBuilder,
    load,
    save,
)
from gamestate.dressup import grid_world

FLOOR = "dungeon(floor(1))"


class Floor(Template):
    cells: Grid
    log: list[str]


class Drop(Event):
    col: int
    row: int


class Log(Event):
    turn: int


class Paint(Event):
    x: int
    y: int


rules = Rules()
rules.on(Drop)(lambda world, g, e: [Make("coin", at=address(e.col, e.row))])


@rules.on(Log)
def log(world: World, g: Globals, e: Log) -> list[Cmd]:
    g.get(FLOOR, Floor).log.append(f"Turn {e.turn}: the goblin hits you.")
    return []


@rules.on(Paint)
def paint(world: World, g: Globals, e: Paint) -> list[Cmd]:
    g.get(FLOOR, Floor).cells[e.x, e.y] += 1
    return []


def run(scale: Scale) -> Iterator[Result]:
    for part in (_durable, _after_kill, _pauses, _idle, _growth):
        # Beside the project rather than in the system's temporary folder, which may be held in memory.
        with TemporaryDirectory(prefix=".benchmark-", dir=".", ignore_cleanup_errors=True) as folder:
            yield from part(Path(folder), scale)


def _durable(folder: Path, scale: Scale) -> Iterator[Result]:
    side = scale.medium
    games: dict[str, Game] = {
        "store": ours.Dispatches(side, folder / "ours.db"),
        "ZODB file storage": zodb.Zodb(side, folder / "zodb.fs"),
        "a bare SQLite commit": sqlite.Commits(side, folder / "bare.db"),
    }
    times = race(games, side, scale.moves // 100, scale.rounds, perf_counter)
    for name, target in (("ZODB file storage", 0.5), ("a bare SQLite commit", 2)):
        yield Result("A durable move (wall clock)", times["store"], name, times[name], target)


def _after_kill(folder: Path, scale: Scale) -> Iterator[Result]:
    killed, slot = folder / "killed", folder / "game.gsave"
    killed.mkdir()
    context = get_context("spawn")
    here, there = context.Pipe()
    writer = context.Process(target=_play_until_killed, args=(killed / "game.db", slot, scale, there))
    writer.start()
    there.close()
    try:
        here.recv()
    finally:
        writer.kill()
        writer.join()

    opening, loading = [], []
    stores: list[Store] = []
    for round in range(min(scale.rounds, 3)):
        # A copy each time, since opening recovers the write-ahead log and closing may write a fresh save.
        path = shutil.copytree(killed, folder / str(round)) / "game.db"
        opening.append(once(lambda: stores.append(Store.open(path, rules))))  # noqa: B023 - called at once
        loading.append(once(partial(load, slot)))
    require_equal(
        "the opened game and its save", (stores[0].position, stores[0].world), (scale.moves, load(slot))
    )
    for store in stores:
        store.close()
    work = (
        f"Open after a kill at step {scale.moves:,}, at {scale.large}×{scale.large}, a thing made each step"
    )
    yield Result(work, min(opening), "loading its save", min(loading), 3)


def _play_until_killed(path: Path, slot: Path, scale: Scale, parent: Connection) -> None:
    side, dice = scale.large, Random(1)
    store = Store.open(path, rules, start=grid_world(side, side).apply(Define("coin")), synchronous=False)
    for _ in range(scale.moves):
        store.dispatch(Drop(dice.randrange(side), dice.randrange(side)))
    save(store.world, slot)
    parent.send("ready")
    parent.recv()  # nothing comes


def _pauses(folder: Path, scale: Scale) -> Iterator[Result]:
    side = scale.large
    dirs = walk(side, scale.moves)
    work = f"The worst of {scale.moves:,} dispatches at {side}×{side}"
    for where, path, clock in (
        ("in memory", None, process_time),
        ("durable (wall clock)", folder / "game.db", perf_counter),
    ):
        game = ours.Dispatches(side, path)
        with game.store:
            worst = max(once(partial(game.move, dir), clock) for dir in dirs)
            require_equal("the walk's ends", (game.at(), game.store.position), (middle(side), len(dirs)))
        del game
        yield Result(f"{work}, {where}", worst, "a frame at 60 fps", FRAME, 1)

    dice = Random(1)
    store = Store(grid_world(side, side).apply(Define("coin")), rules)
    drops = (Drop(dice.randrange(side), dice.randrange(side)) for _ in range(scale.moves))
    worst = max(once(partial(store.dispatch, drop)) for drop in drops)
    require_equal("the things made", len(store.world.find("coin")), scale.moves)
    yield Result(f"{work}, in memory, a thing made each step", worst, "a frame at 60 fps", FRAME, 1)


def _idle(folder: Path, scale: Scale) -> Iterator[Result]:
    dice, start = Random(1), _floor(1)
    frames = [dice.choice((16, 17, 17)) for _ in range(scale.ticks)]  # uneven, as a real loop's are

    def idle(store: Store) -> Store:
        for ms in frames:
            store.dispatch(Tick(ms))
        require_equal("the clocks", store.world.clock, sum(frames))
        return store

    work = f"{scale.ticks:,} idle ticks, at 60 a second"
    yield Result(f"{work}, in memory", retained(lambda: idle(Store(start, rules))), "the limit", 1e7, 1, "B")
    with idle(Store.open(folder / "game.db", rules, start=start, synchronous=False)):
        size = sum(file.stat().st_size for file in folder.iterdir())
    yield Result(f"{work}, in an open database with its log", size, "the limit", 1e7, 1, "B")


def _growth(folder: Path, scale: Scale) -> Iterator[Result]:
    many, sizes = scale.crowd // 2, []
    for lines in (many, many // 10):
        path = folder / f"{lines}.db"
        with Store.open(path, rules, start=_floor(1), synchronous=False) as store:
            for turn in range(lines):
                store.dispatch(Log(turn))
            require_equal("the logs' lengths", len(store.world.get(FLOOR, Floor).log), lines)
        sizes.append(path.stat().st_size / lines)
    work = f"The database, for each line added to a log of {many:,}"
    yield Result(work, sizes[0], f"of {many // 10:,}", sizes[1], 2, "B")

    steps = scale.moves // 100
    large, small = (retained(partial(_painted, _floor(side), steps)) / steps for side in (scale.large, 10))
    work = f"Memory, for each change to one cell of a {scale.large}×{scale.large} grid"
    yield Result(work, large, "of 10×10", small, 3, "B")


def _floor(side: int) -> World:
    builder = WorldBuilder(seed=1)
    builder.place(FLOOR, Floor(cells=Grid.full((side, side), 0), log=[]))
    return builder.build()


def _painted(start: World, steps: int) -> Store:
    store = Store(start, rules)
    for _ in range(steps):
        store.dispatch(Paint(5, 5))
    require_equal("the cells", store.world.get(FLOOR, Floor).cells[5, 5], steps)
    return store
