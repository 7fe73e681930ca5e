"""A world move, as the world grows"""

import gc
from collections.abc import Callable, Iterator
from time import perf_counter

from benchmarks.board import UNDO_DEPTH, Game, walk
from benchmarks.contenders import ecs, ours, plain, sqlite
from benchmarks.racing import play, race
from benchmarks.timing import Result, Scale, once

FRAME = 1 / 60
CURVES: dict[str, Callable[[int], Game]] = {
    "gamestate": ours.Steps,
    "SQLite, savepoints": sqlite.Savepoints,
    "tcod-ecs, no undo": ecs.Tcod,
    "esper, no undo": ecs.Esper,
    "PMap, no rule": plain.PMaps,
}


def run(scale: Scale) -> Iterator[Result]:
    smallest = move_time(ours.Steps, 3, scale)
    for side in (scale.medium, scale.large, scale.huge):
        yield Result(f"A move at {side}×{side}", move_time(ours.Steps, side, scale), "at 3×3", smallest, 2)
    for side in (3, scale.large):
        times = [move_time(contender, side, scale) for contender in (ours.Steps, sqlite.Savepoints)]
        yield Result(f"A move at {side}×{side}", times[0], "SQLite in memory, savepoints", times[1])
    for side in (scale.medium, scale.large):
        worst = _worst(ours.Dispatches(side), walk(side, scale.moves))
        yield Result(
            f"The worst of {scale.moves:,} dispatches at {side}×{side}", worst, "a frame at 60 fps", FRAME, 1
        )
    pauses = [_full_collection(contender, scale.large) for contender in (ours.Steps, plain.PMaps)]
    yield Result(
        f"A full collection at {scale.large}×{scale.large}, with undo kept", pauses[0], "`PMap`", pauses[1]
    )


def move_time(contender: Callable[[int], Game], side: int, scale: Scale) -> float:
    """Only one world is alive at a time, so that no contender's objects slow another's collections."""
    return race({"": contender(side)}, side, scale.moves // 10, rounds=3)[""]


def _full_collection(contender: Callable[[int], Game], side: int) -> float:
    game = contender(side)
    play(game, walk(side, UNDO_DEPTH))
    return once(gc.collect)


def _worst(game: Game, dirs: list[str]) -> float:
    worst = 0.0
    for dir in dirs:
        start = perf_counter()
        game.move(dir)
        worst = max(worst, perf_counter() - start)
    return worst
