"""Plays a game to time its rules."""

import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from inspect import unwrap
from itertools import islice
from time import monotonic

from gamestate.model.errors import Refused
from gamestate.model.events import Event
from gamestate.rules.rulebook import Rules
from gamestate.rules.step import Step
from gamestate.state.world import World
from gamestate.tools.errors import require
from gamestate.tools.event_compat import as_known
from gamestate.tools.profiling.profiler import Profiler, RuleTimes, Stopwatch
from gamestate.tools.rpc.protocol import ForeignRule
from gamestate.tools.search.search import Search, failure_of

STEPS = 5_000
SECONDS = 10.0
_MAX_ATTEMPTS = 4
# Pauses of another process cannot be counted, so any step this slow may include one.
_SLOW_NS = 2_000_000


class Profile(dict[str, RuleTimes]):
    """The times of each rule that was called, by name. `unreached` names the others."""

    unreached: list[str]

    def misses(self, fps: float) -> list[str]:
        """The rules whose worst call, view and apply included, took longer than one frame."""
        return [name for name, times in self.items() if times.total.worst * fps > 1000]


def profile(
    world: World,
    rules: Rules,
    events: Iterable[Event] | None = None,
    *,
    steps: int = STEPS,
    seconds: float = SECONDS,
) -> Profile:
    """Time each rule over these events, played in order, or else over a search of up to `steps` and `seconds`.

    So that a busy machine does not count against a rule, the garbage collector is off during a step. The best of up
    to four attempts counts if the system paused the step (not on Windows), or if it took over 2 ms in a game with
    rules in another process. `follow_way` is the built-in rule for `Leave`, and `waiting` a `Tick` with no rule.

    >>> from gamestate.dressup import grid_world, rules
    >>> times = profile(grid_world(8, 8), rules, steps=100)
    >>> times["world"].calls + times["go_back"].calls, "castle" in times.unreached
    (100, True)
    """
    require(World, world=world)
    require(Rules, rules=rules)
    profiler = Profiler(rules)
    timed_step = partial(_timed_step, profiler)
    if events is None:
        search, deadline = Search(world, profiler.rules, run=timed_step), monotonic() + seconds
        search.roam()
        for trial in islice(search, steps):
            if error := failure_of(trial.outcome):
                raise error
            if monotonic() > deadline:
                break
    for event in events or ():
        with suppress(Refused):
            world = timed_step(profiler.rules, world, as_known(event, rules.events)).after
    times = Profile(profiler.report())
    times.unreached = sorted({rule.name for rule in rules} - times.keys())
    return times


def _timed_step(profiler: Profiler, rules: Rules, world: World, event: Event) -> Step:
    """Time one step. If the system may have paused it for other work, the best of a few attempts counts."""
    outcome: Step | Refused
    attempts: list[Stopwatch] = []
    while len(attempts) < _MAX_ATTEMPTS:
        attempts.append(watch := Stopwatch())
        before = _preemptions()
        try:
            with _gc_disabled():
                outcome = watch.step(rules, world, event)
        except Refused as refusal:
            outcome = refusal
        if _preemptions() == before and not (watch.total() > _SLOW_NS and _has_foreign_rule(profiler.rules)):
            break
    profiler.record(min(attempts, key=Stopwatch.total).calls)
    if isinstance(outcome, Refused):
        raise outcome
    return outcome


def _has_foreign_rule(rules: Rules) -> bool:
    """Whether any rule runs in another process."""
    return any(isinstance(unwrap(rule.on_event), ForeignRule) for rule in rules)


def _preemptions() -> int:
    """How often the system has paused this process for another."""
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_nivcsw


@contextmanager
def _gc_disabled() -> Iterator[None]:
    """Most objects belong to the search, so the collector's pauses should not count towards a rule's time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
