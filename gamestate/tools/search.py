"""The one search behind solve, compare, survey and profile: every available event, in every position it leads to."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain

import msgspec

from gamestate.model.annotations import alternatives
from gamestate.model.errors import GameStateError, Refused, RuleError
from gamestate.model.events import Event, Leave, Tick
from gamestate.model.message import fields_of
from gamestate.rules.rulebook import Rules
from gamestate.rules.step import Step
from gamestate.state import browse
from gamestate.state.positions import Position, Positions
from gamestate.state.symmetry import Symmetry
from gamestate.state.watcher import Watcher
from gamestate.state.world import World
from gamestate.tools.event_compat import as_known
from gamestate.tools.frontier import Frontier
from gamestate.tools.wrappers import watched_rules
from symbols import Symbol
from symbols.symbol import unchecked

TICK = 1000
_MAX_MOMENTS = 8  # the moments at which commands fall due that one Tick may pass
_MAX_REORDERINGS = 2_000  # so many other orders of arrival of known positions are all tried,
_MAX_ORDERS = 2  # and after that, so many orders of each position
_MAX_PLACES = 10_000  # whose events are kept

Outcome = Step | GameStateError
Run = Callable[[Rules, World, Event], Step]


class Trial(msgspec.Struct, frozen=True):
    """One event, tried in one position. `found` is where it led, unless the search has been there."""

    position: Position
    event: Event
    outcome: Outcome
    other_outcome: Outcome | None  # under the other rules, if there are any
    found: Position | None

    def trace(self) -> list[Event]:
        return [*self.position.trace(), self.event]


class Search:
    """Iterating gives each `Trial`. The search follows `rules`, and tries each event under `other` too.

    It first assumes that four things make no difference, and starts again when one may:

    - the clock, until the game's code reads it;
    - the ids in `symmetry`, until the game's code depends on one;
    - whether a setting that equals its default was written, until a step changes a record's defaults;
    - the order of arrival, until two orders of one position lead to different positions.

    With `skim`, an empty place first gives only its ways to new places. `run` takes each step, and each event is
    tried once for each item of `repeats()`.
    """

    def __init__(
        self,
        world: World,
        rules: Rules,
        other: Rules | None = None,
        *,
        tick: int = TICK,
        skim: bool = False,
        symmetry: Symmetry | None = None,
        run: Run = Rules.step,
        repeats: Callable[[], Iterable[None]] = lambda: (None,),
    ) -> None:
        self.expanded = 0  # positions in which every event has been tried, each by its weight
        self.called: set[str] = set()  # the names of the rules that have been asked
        self.roaming = False
        self.symmetry = symmetry or Symmetry()
        self.watcher, self._start = Watcher(self.symmetry), world
        self._tick, self._skim, self._run, self._repeats = tick, skim, run, repeats
        self._rules = watched_rules(rules, self.watcher, self.called)
        self._other = other and watched_rules(other, self.watcher, self.called)
        self._has_tick_rule = any(issubclass(Tick, rule.event) for rule in chain(rules, other or ()))
        self._keeps_events = other is None and _lists_events_by_place(rules)
        self._events_by_place: dict[Hashable, list[Event]] = {}
        self._order_matters = False
        self._with_writes = False
        self._begin()

    @property
    def outdated(self) -> bool:
        """Whether an assumption has failed, so that the search is about to start again."""
        return (
            self.symmetry.is_broken
            or self.positions.with_clock != self.watcher.has_read_clock
            or self._with_writes != self.positions.has_changed_defaults
            or self._with_order != self._order_matters
        )

    def roam(self) -> None:
        """From now on, favour what is new over what is near."""
        if not self.roaming:
            self.roaming = True
            self._frontier.roam()

    def __iter__(self) -> Iterator[Trial]:
        while True:
            if self.outdated:
                self._restart()
            if not self._frontier:
                return
            position, is_new_place = self._frontier.pop()
            if is_new_place and self._skim and (onward := self._ways_onward(position)) is not None:
                yield from (self._trial(position, event, set()) for event in onward)
                self._frontier.defer(position)
                continue
            successors: set[Hashable] = set()
            for event in self._events(position):
                for _ in self._repeats():
                    yield self._trial(position, event, successors)
            self._count(position, hash(frozenset(successors)))

    def _restart(self) -> None:
        if self.symmetry.is_broken or self._with_writes != self.positions.has_changed_defaults:
            self.expanded = 0  # so that these assumptions never make a search need a larger budget
        self.symmetry.is_broken, self._with_writes = False, self.positions.has_changed_defaults
        self._begin()

    def _begin(self) -> None:
        self.positions = Positions(self._start, self.symmetry, self.watcher.has_read_clock, self._with_writes)
        self._with_order = self._order_matters
        self._reorderings = 0
        self._orders: dict[Hashable, tuple[int, ...]] = {}  # of each state that has been reached
        self._successors: dict[Hashable, int] = {}  # a hash of them, for each state that has been expanded
        self._frontier = Frontier(self._start)
        if self.roaming:
            self._frontier.roam()
        self._add(self.positions.first)

    def _count(self, position: Position, successors: int) -> None:
        """Count a position, unless it is another order of one that has been counted and led to the same."""
        state = position.state
        if self._with_order or state not in self._successors:
            self.expanded += position.weight()
        if not self._with_order and self._successors.setdefault(state, successors) != successors:
            self._order_matters = not self.outdated

    def _trial(self, position: Position, event: Event, successors: set[Hashable]) -> Trial:
        outcome, other = self._outcome(self._rules, position.world, event), None
        if self._other is not None:
            other = self._outcome(self._other, position.world, as_known(event, self._other.events))
        if not isinstance(outcome, Step):
            return Trial(position, event, outcome, other, None)
        found = self.positions.after(position, event, outcome.after)
        successors.add(found.state)
        return Trial(position, event, outcome, other, self._add(found))

    def _outcome(self, rules: Rules, world: World, event: Event) -> Outcome:
        try:
            return self._run(rules, world, event)
        except Refused as refusal:
            return refusal.with_traceback(None)  # or its frames would be a cycle for the collector
        except GameStateError as error:
            if not self.symmetry.members:
                return error
            self.symmetry.split_all()  # the failure may be due to an alias
            return self._outcome(rules, world, event)

    def _add(self, position: Position) -> Position | None:
        """Queue a position, and give it back, unless it has been reached before."""
        state = (position.state, position.order) if self._with_order else position.state
        orders = self._orders.get(state, ())
        if position.order in orders:
            return None
        if orders:
            self._reorderings += 1
        if len(orders) < _MAX_ORDERS or self._reorderings <= _MAX_REORDERINGS:
            self._orders[state] = (*orders, position.order)
            self._frontier.push(position)
        return position

    def _events(self, position: Position) -> list[Event]:
        events = self._candidates(position)
        needs_tick = self._has_tick_rule or self.watcher.has_read_clock
        if not (needs_tick or position.waiting) or any(isinstance(event, Tick) for event in events):
            return events  # a game that offers its own Ticks gets no others
        spans = [*self._moments(position), self._tick] if needs_tick else self._moments(position)
        return [*events, *map(Tick, dict.fromkeys(spans))]

    def _candidates(self, position: Position) -> list[Event]:
        if self._keeps_events and (events := self._events_by_place.get(position.exits())) is not None:
            return events
        events = _candidates(self._rules, position.world)
        for event in _candidates(self._other, position.world) if self._other else ():
            if (event := as_known(event, self._rules.events)) not in events:
                events.append(event)
        if self._keeps_events and len(self._events_by_place) < _MAX_PLACES:
            self._events_by_place[position.exits()] = events
        return events

    def _moments(self, position: Position) -> Iterator[int]:
        """The times from now at which waiting commands run, and the last moment before any does."""
        ahead, passed = position, 0
        for _ in range(_MAX_MOMENTS):
            if not ahead.waiting:
                break
            span = ahead.time_to(ahead.waiting[0])
            yield (passed := passed + span)
            step = self._outcome(self._rules, ahead.world, Tick(span))
            if not isinstance(step, Step):
                break
            ahead = self.positions.after(ahead, step.event, step.after)
        if position.waiting and (span := position.time_to(position.waiting[0])) > 1:
            yield span - 1

    def _ways_onward(self, position: Position) -> list[Event] | None:
        """The ways to places not yet reached, if the place is empty. On a big grid they are one in eight."""
        place, world = position.place(), position.world
        if place is None or len(list(browse.holding(world, place))) > 1:
            return None
        ways = browse.links(world, place).items()
        return [Leave(unchecked(place), way) for way, (to, _) in ways if not self._frontier.has_reached(to)]


def _candidates(rules: Rules, world: World) -> list[Event]:
    try:
        return list(rules.candidates(world))
    except Exception as error:
        raise RuleError(f"listing the available events failed: {type(error).__name__}: {error}") from error


def _lists_events_by_place(rules: Rules) -> bool:
    """Whether the candidates depend only on the friend's place and its directions."""
    chosen = [event for event in rules.events if event.chosen and event is not Leave]
    names_things = any(Symbol in alternatives(field.type) for event in chosen for field in fields_of(event))
    return not (names_things or rules.hooks.offers or rules.hooks.visible)


def failure_of(outcome: Outcome) -> GameStateError | None:
    """The error, if a rule failed. A refusal is no failure."""
    return None if isinstance(outcome, (Step, Refused)) else outcome
