"""Runs contenders over one walk, in turns, and checks that they agree."""

from collections.abc import Mapping

from benchmarks.board import Game, walk
from benchmarks.timing import once


def race(games: Mapping[str, Game], side: int, moves: int, rounds: int = 5) -> dict[str, float]:
    """Each game's seconds a move: the mean in its best round. Rounds alternate, so noise falls on all alike."""
    dirs = walk(side, moves)
    legs = (dirs[: len(dirs) // 2], dirs[len(dirs) // 2 :])
    times = dict.fromkeys(games, float("inf"))
    for _ in range(rounds):
        visited = set()
        for name, game in games.items():
            stops, seconds = [game.at()], 0.0
            for leg in legs:
                seconds += once(lambda: play(game, leg))  # noqa: B023 - called at once
                stops.append(game.at())
            visited.add(tuple(stops))
            times[name] = min(times[name], seconds / len(dirs))
        if len(visited) != 1:
            raise AssertionError(f"the contenders disagree on where the walk led: {visited}")
    return times


def play(game: Game, dirs: list[str]) -> None:
    move = game.move
    for dir in dirs:
        move(dir)
