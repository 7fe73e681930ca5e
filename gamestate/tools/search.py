"""The one search behind solve, compare, survey and profile: every available event, in every position it leads to."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import replace

from gamestate.model.errors import GameStateError, Refused, RuleError
from gamestate.model.events import Event, Leave, Tick
from gamestate.rules.choosing import Rule
from gamestate.rules.globals import Globals
from gamestate.rules.rulebook import Rules
from gamestate.rules.step import Step
from gamestate.state import browse
from gamestate.state.positions import Position
from gamestate.state.world import World
from gamestate.tools.event_compat import as_known
from gamestate.tools.frontier import Frontier
from symbols.symbol import trusted

TICK = 1000
_MOST_MOMENTS = 8  # how many moments at which commands fall due one Tick may pass
_EVERY_ORDER = 2_000  # how many other orders of known positions are all tried,
_ORDERS_SAMPLED = 2  # and after that, how many orders of each

Outcome = Step | GameStateError
Run = Callable[[Rules, World, Event], Step]


class Trial(msgspec.Struct, frozen=True):
    """One event, tried in one position. `found` is where it led, unless the search has been there."""

    position: Position
    event: Event
    outcomes: list[Outcome]  # under each set of rules
    found: Position | None

    def trace(self) -> list[Event]:
        return [*self.position.trace(), self.event]


class Search:
    """Iterating gives each `Trial`. The first set of rules leads; any others are tried beside it.

    Positions differ by `world.key()`, the dice and the waiting commands. The clock and the order of arrival would
    multiply them, mostly for nothing, so they count only once they are seen to matter: when a rule reads the clock,
    or two orders of one position lead to different things. The search then starts over.

    With `skim`, a bare place first gives only its ways to new places. `run` takes each step, and each event is
    tried once for each item of `repeats()`.
    """

    def __init__(
        self,
        world: World,
        *rule_sets: Rules,
        tick: int = TICK,
        skim: bool = False,
        run: Run = Rules.step,
        repeats: Callable[[], Iterable[None]] = lambda: (None,),
    ) -> None:
        self.expanded = 0  # positions in which every event has been tried, each by its weight
        self.called: set[str] = set()  # the names of the rules that have been asked
        self.outdated = False  # it is about to start over
        self._start, self._tick, self._skim = world, tick, skim
        self._run, self._repeats = run, repeats
        self._clocked = self._ordered = self.roaming = False
        self.watched = browse.clock_watcher(
            self._note_clock
        )  # for code whose reading of the clock it must know of
        self._rule_sets = [Rules(map(self._watching, rules), rules.hooks) for rules in rule_sets]
        self._ticks = any(issubclass(Tick, rule.event) for rule in chain(*rule_sets))
        self._begin()

    def roam(self) -> None:
        """From now on, favour what is new over what is near."""
        if not self.roaming:
            self.roaming = True
            self._frontier.roam()

    def __iter__(self) -> Iterator[Trial]:
        while self._frontier or self.outdated:
            if self.outdated:
                self._begin()
            position, first_here = self._frontier.pop()
            if first_here and self._skim and (onward := self._ways_onward(position)) is not None:
                yield from (self._trial(position, event, set()) for event in onward)
                self._frontier.defer(position)
                continue
            leads_to: set[Hashable] = set()
            for event in self._events(position):
                for _ in self._repeats():
                    yield self._trial(position, event, leads_to)
            self._finish(position, hash(frozenset(leads_to)))

    def _begin(self) -> None:
        self.outdated, self._reorderings = False, 0
        self._orders: dict[Hashable, tuple[Hashable, ...]] = {}
        self._futures: dict[Hashable, int] = {}
        self._frontier = Frontier(self._start)
        if self.roaming:
            self._frontier.roam()
        self._admit(Position.first(self._start), set())

    def _finish(self, position: Position, future: int) -> None:
        """Count a position, unless it is another order of one that has been counted and led to the same."""
        if self._ordered or (mark := position.mark(self._clocked)) not in self._futures:
            self.expanded += position.weight()
        if not self._ordered and self._futures.setdefault(mark, future) != future:
            self._ordered = self.outdated = True

    def _trial(self, position: Position, event: Event, leads_to: set[Hashable]) -> Trial:
        outcomes = [self._outcome(rules, position.world, event) for rules in self._rule_sets]
        found = (
            self._admit(position.after(step.event, step.after), leads_to)
            if isinstance(step := outcomes[0], Step)
            else None
        )
        return Trial(position, event, outcomes, found)

    def _outcome(self, rules: Rules, world: World, event: Event) -> Outcome:
        try:
            return self._run(rules, world, as_known(event, rules.events))
        except GameStateError as error:
            return error

    def _admit(self, position: Position, marks: set[Hashable]) -> Position | None:
        mark, order = position.mark(self._clocked), position.order(self._start)
        marks.add(mark)
        if self._ordered:
            mark = mark, order
        orders = self._orders.get(mark, ())
        if order in orders:
            return None
        self._reorderings += bool(orders)
        if len(orders) < _ORDERS_SAMPLED or self._reorderings <= _EVERY_ORDER:
            self._orders[mark] = (*orders, order)
            self._frontier.push(position)
        return position

    def _events(self, position: Position) -> Sequence[Event]:
        world, (leader, *others) = self.watched(position.world), self._rule_sets
        events = _candidates(leader, world)
        for event in (
            as_known(event, leader.events) for rules in others for event in _candidates(rules, world)
        ):
            if event not in events:
                events.append(event)
        if not any(isinstance(event, Tick) for event in events):  # a game that offers Ticks knows best
            spans = [*self._moments(position), *[self._tick] * (self._ticks or self._clocked)]
            events += map(Tick, dict.fromkeys(spans))
        return events

    def _moments(self, position: Position) -> Iterator[int]:
        """The times from now at which waiting commands run, and the last moment before any does."""
        ahead, passed = position, 0
        for _ in range(_MOST_MOMENTS):
            if not ahead.waiting:
                break
            span = ahead.time_to(ahead.waiting[0])
            yield (passed := passed + span)
            step = self._outcome(self._rule_sets[0], ahead.world, Tick(span))
            if not isinstance(step, Step):
                break
            ahead = ahead.after(step.event, step.after)
        if position.waiting and (span := position.time_to(position.waiting[0])) > 1:
            yield span - 1

    def _ways_onward(self, position: Position) -> list[Event] | None:
        """The ways to places not met yet, if there is nothing else here. On a big grid they are one in eight."""
        place, world = position.place(), position.world
        if place is None or len(list(browse.holding(world, place))) > 1:
            return None
        ways = browse.links(world, place).items()
        return [Leave(trusted(place), way) for way, (to, _) in ways if not self._frontier.has_met(to)]

    def _note_clock(self) -> None:
        if not self._clocked:
            self._clocked = self.outdated = True

    def _watching(self, rule: Rule) -> Rule:
        def on_event(world: World, g: Globals, event: Event) -> Any:
            self.called.add(rule.name)
            g._world = world = self.watched(world)
            return rule.on_event(world if rule.view is None else rule.view(world, event), g, event)

        return replace(rule, view=None, on_event=on_event)


def _candidates(rules: Rules, world: World) -> list[Event]:
    try:
        return list(rules.candidates(world))
    except Exception as error:
        raise RuleError(f"listing the available events failed: {type(error).__name__}: {error}") from error


def failure_of(outcome: Outcome) -> GameStateError | None:
    """The error, if a rule failed. A refusal is no failure."""
    return None if isinstance(outcome, Step | Refused) else outcome
