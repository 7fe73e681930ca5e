"""Times the same work with this gamestate and the last release's, in new processes, since two cannot share one."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import Result, Scale

ROOT = Path(__file__).parents[1]

# Only the library comes from the checkout. It has benchmarks of its own, and both must run these.
_PROGRAM = """
import sys
checkout, module, function, scale = sys.argv[1:]
sys.path.insert(0, checkout)
import gamestate
assert gamestate.__file__.startswith(checkout)
del sys.path[0]

from importlib import import_module
from benchmarks.timing import Scale
print(getattr(import_module(module), function)(eval(scale)))
"""


def compare(
    work: str, seconds: Callable[[Scale], float], scale: Scale, target: float | None
) -> Iterator[Result]:
    """The row for a function that times some work, if the run has a baseline."""
    if scale.baseline:
        checkouts = ROOT, scale.baseline
        rounds = [[_run(each, seconds, scale) for each in checkouts] for _ in range(min(scale.rounds, 3))]
        now, before = map(min, zip(*rounds, strict=True))
        yield Result(work, now, "the last release", before, target)


def _run(checkout: Path, seconds: Callable[[Scale], float], scale: Scale) -> float:
    arguments = (
        str(checkout.resolve()),
        seconds.__module__,
        seconds.__name__,
        repr(replace(scale, baseline=None)),
    )
    command = [sys.executable, "-c", _PROGRAM, *arguments]
    return float(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)
