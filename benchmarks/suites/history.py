"""Durable moves, and pauses"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks import baseline
from benchmarks.board import FRAME, Game, address, middle, walk
from benchmarks.contenders import ours, sqlite, zodb
from benchmarks.racing import race
from benchmarks.timing import Result, Scale, once, require_equal
from gamestate import Define, Event, Make, Rules, Store
from gamestate.dressup import grid_world


class Drop(Event):
    col: int
    row: int


rules = Rules()
rules.on(Drop)(lambda world, g, e: [Make("coin", at=address(e.col, e.row))])


def run(scale: Scale) -> Iterator[Result]:
    work, times = "A durable move (wall clock)", _durable(scale)
    seconds = times.pop("ours")
    yield from (Result(work, seconds, name, theirs) for name, theirs in times.items())
    yield from baseline.compare(work, durable_move, scale, 1)

    work = f"The worst of {2 * scale.moves:,} dispatches in memory, at {scale.large}×{scale.large}"
    yield Result(work, max(_worst_move(scale), _worst_make(scale)), "a frame at 60 fps", FRAME, 1)


def durable_move(scale: Scale) -> float:
    return _durable(scale, has_peers=False)["ours"]


def _durable(scale: Scale, has_peers: bool = True) -> dict[str, float]:
    side = scale.medium
    # Beside the project rather than in the system's temporary folder, which may be held in memory.
    with TemporaryDirectory(prefix=".benchmark-", dir=".", ignore_cleanup_errors=True) as folder:
        games: dict[str, Game] = {"ours": ours.Dispatches(side, Path(folder, "ours.db"))}
        if has_peers:
            games["ZODB"] = zodb.Zodb(side, Path(folder, "zodb.fs"))
            games["a bare SQLite commit"] = sqlite.Commits(side, Path(folder, "bare.db"))
        return race(games, side, scale.moves // 100, scale.rounds, perf_counter)


def _worst_move(scale: Scale) -> float:
    game, dirs = ours.Dispatches(scale.large), walk(scale.large, scale.moves)
    worst = max(once(partial(game.move, dir)) for dir in dirs)
    require_equal("the walk's ends", (game.at(), game.store.position), (middle(scale.large), len(dirs)))
    return worst


def _worst_make(scale: Scale) -> float:
    side, dice = scale.large, Random(1)
    store = Store(grid_world(side, side).apply(Define("coin")), rules)
    drops = (Drop(dice.randrange(side), dice.randrange(side)) for _ in range(scale.moves))
    worst = max(once(partial(store.dispatch, drop)) for drop in drops)
    require_equal("the things made", len(store.world.find("coin")), scale.moves)
    return worst
