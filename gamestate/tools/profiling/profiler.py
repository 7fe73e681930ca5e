"""Rules that time themselves as they are played."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from functools import wraps
from math import ceil
from threading import Lock
from time import perf_counter_ns
from typing import Any

import msgspec
from msgspec.structs import replace

from gamestate.model.commands import Cmd
from gamestate.model.errors import Refused
from gamestate.model.events import Event
from gamestate.rules.dispatch import Rule
from gamestate.rules.executor import WAITED
from gamestate.rules.globals import Globals
from gamestate.rules.rulebook import Rules
from gamestate.rules.step import Step
from gamestate.state.world import World
from gamestate.tools.event_compat import as_known
from symbols import Symbol

MAX_SAMPLES = 10_000
_VIEW, _RULE, _APPLY = range(3)

Call = tuple[str, list[int]]
"""A rule's name, and the nanoseconds that one call of it took in view, rule and apply."""


class Spread(msgspec.Struct, frozen=True):
    """Milliseconds on the wall clock."""

    median: float
    p99: float
    worst: float


class RuleTimes(msgspec.Struct, frozen=True):
    """One rule's calls. `apply` is the library's share: choosing the rule, and carrying out its commands.

    `rule` is its function, or all its messages to and from another process. Rules that its commands run are left out.
    """

    calls: int
    view: Spread
    rule: Spread
    apply: Spread
    total: Spread


class Profiler:
    """Play `profiler.rules` in place of `rules`, and ask for a `report` at any time.

    Calls and worst times cover all play. The median and the 99th percentile cover a rule's last 10,000 calls.

    >>> from gamestate.dressup import grid_world, rules
    >>> profiler = Profiler(rules)
    >>> len(profiler.rules.available(grid_world(3, 3))), profiler.report()["world"].calls
    (8, 8)
    """

    def __init__(self, rules: Rules) -> None:
        self.rules: Rules = _TimedRules(rules, self)
        self._samples: dict[str, _Samples] = defaultdict(_Samples)
        self._lock = Lock()

    def record(self, calls: Iterable[Call]) -> None:
        with self._lock:
            for name, spent in calls:
                self._samples[name].add((*spent, sum(spent)))

    def report(self) -> dict[str, RuleTimes]:
        """The times of each rule that has been called, by name."""
        with self._lock:
            return {name: self._samples[name].times() for name in sorted(self._samples)}


class Stopwatch:
    """Divides the time of one step among its rules. A rule's time leaves out the rules that its commands run."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.overhead = [0, 0, 0]
        self.running: list[list[int]] = []  # the times of the rules that have not yet returned
        self._spent, self._phase, self._since = self.overhead, _APPLY, 0

    def step(self, rules: Rules, world: World, event: Event, actor: Symbol | str | None = None) -> Step:
        """Run a step of timed rules. Its `calls` are there afterwards, even if it raises."""
        token, answered = _stopwatch.set(self), None
        self._since = perf_counter_ns()
        try:
            step = Rules.step(rules, world, event, actor)
            answered = step.rule or WAITED
            return step
        finally:
            self.switch(self.overhead, _APPLY)
            _stopwatch.reset(token)
            if answered and all(name != answered for name, _ in self.calls):
                self.calls.append((answered, self.overhead))  # the built-in rule, or a Tick with no rule
            elif self.calls:
                spent = next(spent for name, spent in self.calls if answered in (name, None))
                spent[_APPLY] += self.overhead[_APPLY]

    def total(self) -> int:
        return sum(sum(spent) for _, spent in self.calls)

    def switch(self, spent: list[int], phase: int) -> None:
        """From now on, add time to this phase of this call."""
        now = perf_counter_ns()
        self._spent[self._phase] += now - self._since
        self._spent, self._phase, self._since = spent, phase, now

    def resume(self) -> None:
        """From now on, add time to the rule that called `g.do`, if there is one."""
        self.switch(*((self.running[-1], _RULE) if self.running else (self.overhead, _APPLY)))


_stopwatch: ContextVar[Stopwatch | None] = ContextVar("stopwatch", default=None)


class _TimedRules(Rules):
    def __init__(self, rules: Rules, profiler: Profiler) -> None:
        super().__init__(map(_timed, rules), rules.hooks)
        self._profiler = profiler

    def step(self, world: World, event: Event, actor: Symbol | str | None = None) -> Step:
        watch = Stopwatch()
        try:
            return watch.step(self, world, as_known(event, self.events), actor)
        finally:
            self._profiler.record(watch.calls)

    def steps(self, world: World, actor: Symbol | str | None = None) -> Iterator[Step]:
        for event in self.candidates(world, actor):
            try:
                step = self.step(world, event, actor)
            except Refused:
                continue
            yield step


def _timed(rule: Rule) -> Rule:
    """The rule, with a view that starts to time each call. Its view stays separate, so `replace` still works."""

    def view(world: World, event: Event) -> Any:
        if watch := _stopwatch.get():
            watch.calls.append((rule.name, spent := [0, 0, 0]))
            watch.switch(spent, _VIEW)
        return world if rule.view is None else rule.view(world, event)

    @wraps(rule.on_event)
    def on_event(state: Any, g: Globals, event: Event) -> Sequence[Cmd] | None:
        watch = _stopwatch.get()
        if watch is None:
            return rule.on_event(state, g, event)
        spent = watch.calls[-1][1]
        watch.running.append(spent)
        watch.resume()
        try:
            commands = rule.on_event(state, g, event)
        finally:
            watch.running.pop()
            watch.resume()
        return _TimedCommands(commands, watch, spent) if isinstance(commands, list | tuple) else commands

    return replace(rule, view=wraps(rule.view)(view) if rule.view else view, on_event=on_event)


class _TimedCommands(list[Cmd]):
    """Before each command runs, the stopwatch switches back to its rule, since the last may have run another."""

    def __init__(self, commands: Iterable[Cmd], watch: Stopwatch, spent: list[int]) -> None:
        super().__init__(commands)
        self._watch, self._spent = watch, spent

    def __iter__(self) -> Iterator[Cmd]:
        for command in super().__iter__():
            self._watch.switch(self._spent, _APPLY)
            yield command
        self._watch.resume()


class _Samples:
    def __init__(self) -> None:
        self._calls = 0
        self._latest: deque[tuple[int, ...]] = deque(maxlen=MAX_SAMPLES)
        self._worst: tuple[int, ...] = (0, 0, 0, 0)

    def add(self, spent: tuple[int, ...]) -> None:
        self._calls += 1
        self._latest.append(spent)
        self._worst = tuple(map(max, self._worst, spent))

    def times(self) -> RuleTimes:
        columns = map(sorted, zip(*self._latest, strict=True))
        return RuleTimes(self._calls, *map(_spread, columns, self._worst))


def _spread(ordered: list[int], worst: int) -> Spread:
    median, p99 = (ordered[ceil(share * len(ordered)) - 1] for share in (0.5, 0.99))
    return Spread(median / 1e6, p99 / 1e6, worst / 1e6)
