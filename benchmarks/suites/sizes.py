"""One person's move, as the world grows"""

import gc
from collections.abc import Iterator
from functools import partial

from benchmarks.board import FRAME, walk
from benchmarks.contenders import ours
from benchmarks.racing import play
from benchmarks.timing import Result, Scale, best, once, require_equal


def run(scale: Scale) -> Iterator[Result]:
    moves = scale.moves // 10
    games = {side: ours.Steps(side) for side in (3, scale.medium, scale.large)}
    yield from _against_smallest(games, moves, scale.rounds)
    work = f"A full garbage collection at {scale.large}×{scale.large}, with undo kept"
    yield Result(work, once(gc.collect), "a frame at 60 fps", FRAME)
    yield from _against_smallest({3: games[3], scale.huge: ours.Steps(scale.huge)}, moves, scale.rounds)


def _against_smallest(games: dict[int, ours.Steps], moves: int, rounds: int) -> Iterator[Result]:
    starts = [game.at() for game in games.values()]
    times = best({side: partial(play, game, walk(side, moves)) for side, game in games.items()}, rounds)
    require_equal("the ends of the walks", starts, [game.at() for game in games.values()])
    smallest = times.pop(3) / moves
    for side, seconds in times.items():
        yield Result(f"A move at {side}×{side}, `rules.step`", seconds / moves, "at 3×3", smallest, 2)
