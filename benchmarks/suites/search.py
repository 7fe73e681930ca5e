"""A position of `solve` on Sokoban, against a breadth-first search"""

from collections.abc import Callable, Iterator
from functools import partial
from inspect import signature

from benchmarks import baseline
from benchmarks.contenders import sokoban
from benchmarks.timing import QUICK, Result, Scale, best, require_equal
from examples.sokoban import game
from gamestate import Rules, World
from gamestate.tools import solve

Puzzle = tuple[World, Rules, Callable[[World], bool]]


def run(scale: Scale) -> Iterator[Result]:
    for work, seconds in (
        ("A position of `solve`", on_places),
        ("The same, with positions in fields", in_fields),
    ):
        yield Result(work, seconds(scale), "tuples", _per_position(sokoban.on_tuples, scale))
        yield from baseline.compare(work, seconds, scale, 0.5)


def on_places(scale: Scale) -> float:
    return _solving(lambda level: (game.new_world(level), game.rules, game.won), scale)


def in_fields(scale: Scale) -> float:
    return _solving(sokoban.in_fields, scale)


def _solving(build: Callable[[str], Puzzle], scale: Scale) -> float:
    # Release 0.2.0 finds for itself which things are alike.
    takes_alike = "interchangeable" in signature(solve).parameters
    search = partial(solve, interchangeable=[game.Crate, sokoban.Box]) if takes_alike else solve
    puzzles = {level: build(level) for level in _levels(scale)}
    for level, puzzle in puzzles.items():
        require_equal("the solutions' lengths", sokoban.on_tuples(level)[0], len(search(*puzzle) or ()))
    return _per_position(lambda level: search(*puzzles[level]), scale)


def _per_position(search: Callable[[str], object], scale: Scale) -> float:
    """The time is divided by the plain search's positions, so any more that `solve` visits count against it."""
    times = best({level: partial(search, level) for level in _levels(scale)}, min(scale.rounds, 2))
    return sum(times.values()) / sum(sokoban.on_tuples(level)[1] for level in times)


def _levels(scale: Scale) -> list[str]:
    return list(game.LEVELS[: 1 if scale == QUICK else None])
