"""Runs contenders over one walk, in turns, and checks that they agree."""

from collections.abc import Mapping
from functools import partial
from time import process_time

from benchmarks.board import Game, walk
from benchmarks.timing import Clock, once, require_equal


def race(
    games: Mapping[str, Game], side: int, moves: int, rounds: int, clock: Clock = process_time
) -> dict[str, float]:
    """Each game's seconds a move: the mean in its best round. Rounds alternate, so noise falls on all alike."""
    dirs = walk(side, moves)
    legs = (dirs[: len(dirs) // 2], dirs[len(dirs) // 2 :])
    times = dict.fromkeys(games, float("inf"))
    for _ in range(rounds):
        visited = []
        for name, game in games.items():
            stops, seconds = [game.at()], 0.0
            for leg in legs:
                seconds += once(partial(play, game, leg), clock)
                stops.append(game.at())
            visited.append(stops)
            times[name] = min(times[name], seconds / len(dirs))
        require_equal("the contenders' positions", *visited)
    return times


def play(game: Game, dirs: list[str]) -> None:
    move = game.move
    for dir in dirs:
        move(dir)
