"""A position of `solve` on Sokoban"""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.contenders import sokoban
from benchmarks.timing import Result, Scale, best, require_equal
from examples.sokoban import game
from gamestate import Rules, World
from gamestate.tools import solve

PLAIN = "a breadth-first search on tuples"
FOUR_CRATES = """
#######
#  .  #
# $$$ #
#. @ .#
#  $  #
#  .  #
#######
"""
HALL = """
################
#              #
#              #
#              #
#     $  .     #
#      @       #
#     .  $     #
#              #
#              #
#              #
################
"""
LEVELS = {
    "the example's first level": game.LEVELS[0],
    "its second": game.LEVELS[1],
    "its third": game.LEVELS[2],
    "four crates": FOUR_CRATES,
    "a hall of 126 tiles": HALL,
}


def run(scale: Scale) -> Iterator[Result]:
    for name, level in list(LEVELS.items())[: scale.rounds]:
        yield _row(name.capitalize(), level, (game.new_world(level), game.rules, game.won), scale, 20)
    level = game.LEVELS[0 if scale.rounds == 1 else 2]
    yield _row("With the boxes' positions in fields", level, sokoban.in_fields(level), scale, None)


def _row(
    work: str,
    level: str,
    puzzle: tuple[World, Rules, Callable[[World], bool]],
    scale: Scale,
    target: int | None,
) -> Result:
    """Both times are divided by the plain search's positions, so any more that `solve` visits count against it."""
    length, positions = sokoban.on_tuples(level)
    require_equal("the solutions' lengths", length, len(solve(*puzzle) or ()))
    times = best(
        {work: partial(solve, *puzzle), PLAIN: partial(sokoban.on_tuples, level)}, min(scale.rounds, 3)
    )
    return Result(
        f"{work}: {positions:,} positions", times[work] / positions, PLAIN, times[PLAIN] / positions, target
    )
