"""A position of `solve` on Sokoban, against a breadth-first search"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from benchmarks.contenders import sokoban
from benchmarks.timing import QUICK, Result, Scale, best, require_equal
from examples.sokoban import game
from gamestate import Rules, World
from gamestate.tools import solve

PLAIN = "tuples"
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
    "The example's first level": game.LEVELS[0],
    "Its second": game.LEVELS[1],
    "Its third": game.LEVELS[2],
    "Four crates": FOUR_CRATES,
    "A hall of 126 tiles": HALL,
}


def run(scale: Scale) -> Iterator[Result]:
    for name, level in islice(LEVELS.items(), 1 if scale == QUICK else None):
        yield _row(name, level, (game.new_world(level), game.rules, game.won), scale)
    level = game.LEVELS[0]
    yield _row("The first level, with positions in fields", level, sokoban.in_fields(level), scale)


def _row(work: str, level: str, puzzle: tuple[World, Rules, Callable[[World], bool]], scale: Scale) -> Result:
    """Both times are divided by the plain search's positions, so any more that `solve` visits count against it."""
    length, positions = sokoban.on_tuples(level)
    search = partial(solve, *puzzle, interchangeable=[game.Crate, sokoban.Box])
    require_equal("the solutions' lengths", length, len(search() or ()))
    times = best({work: search, PLAIN: partial(sokoban.on_tuples, level)}, min(scale.rounds, 3))
    return Result(
        f"{work}: {positions:,} positions", times[work] / positions, PLAIN, times[PLAIN] / positions, 20
    )
