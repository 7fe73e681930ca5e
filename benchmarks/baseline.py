"""Times a move with the gamestate of a given checkout, in a new process, since two cannot share one."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]

# Only the library comes from the checkout. It has benchmarks of its own, and both must run these.
_PROGRAM = """
import sys
checkout, side, moves = sys.argv[1], *map(int, sys.argv[2:])
sys.path.insert(0, checkout)
import gamestate
assert gamestate.__file__.startswith(checkout)
del sys.path[0]

from benchmarks.contenders import ours, plain
from benchmarks.racing import race
games = {"step": ours.Steps(side), "store": ours.Dispatches(side), "check": plain.Dicts(side)}
times = race(games, side, moves, 3)
print(times["step"], times["store"])
"""


def move_times(checkout: Path, side: int, moves: int) -> tuple[float, float]:
    """Seconds a move through `rules.step`, and through `Store.dispatch`."""
    command = [sys.executable, "-c", _PROGRAM, str(checkout.resolve()), str(side), str(moves)]
    step, dispatch = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout.split()
    return float(step), float(dispatch)
