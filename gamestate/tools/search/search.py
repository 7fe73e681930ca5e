"""The one search behind solve, compare, survey and profile: every event, in every position that it leads to."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain, islice

import msgspec

from gamestate.model.errors import GameStateError, Refused
from gamestate.model.events import Event, Leave, Tick
from gamestate.model.suggest import suggestion
from gamestate.model.template import Template, template_name
from gamestate.rules.rulebook import Rules
from gamestate.rules.step import Step
from gamestate.state import browse
from gamestate.state.positions import Position, Positions
from gamestate.state.reads import listening
from gamestate.state.world import World
from gamestate.tools.errors import ArgumentError
from gamestate.tools.event_compat import as_known
from gamestate.tools.search.frontier import Frontier
from gamestate.tools.search.moves import Moves, advice
from gamestate.tools.search.unlisted import accepted, doubt, unlisted_classes
from symbols import Symbol
from symbols.symbol import unchecked

TICK = 1000
_MAX_MOMENTS = 8  # the moments at which commands fall due that one Tick may pass
_LOOK_AHEAD = 2_000  # trials past a solution with Ticks, in which to look for an event that passes time

Outcome = Step | GameStateError
Run = Callable[[Rules, World, Event], Step]
Templates = Collection[type[Template] | Symbol | str]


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

    It starts again whenever its positions are `outdated`. Once it has ended, it has tried everything but `untried()`.

    With `skim`, an empty place first gives only its ways to new places. `run` takes each step, and each event is
    tried once for each item of `repeats()`.
    """

    def __init__(
        self,
        world: World,
        rules: Rules,
        other: Rules | None = None,
        *,
        tick: int | None = None,
        interchangeable: Templates = (),
        skim: bool = False,
        run: Run = Rules.step,
        repeats: Callable[[], Iterable[None]] = lambda: (None,),
    ) -> None:
        if tick is not None and not (isinstance(tick, int) and tick >= 0):
            raise ArgumentError(f"tick must be a whole number of milliseconds from 0 up, not {tick!r}")
        self.expanded = 0  # positions in which every event has been tried, each by its weight
        self.roaming = self._has_ended = False
        self.positions = Positions(world, template_names(world, interchangeable))
        self.call = listening(self.positions).run  # for every call of the game's code
        self._start, self._rules, self._other = world, rules, other
        # For the events that nothing lists. Nobody is told of their refusals, so those need keep no secrets.
        self._rulebooks = [
            Rules(each, each.hooks._replace(visible=())) if each.hooks.visible else each
            for each in filter(None, (rules, other))
        ]
        self._moves = Moves(world, rules, other)
        self._tick, self._skim, self._run, self._repeats = tick, skim, run, repeats
        self._has_tick_rule = any(issubclass(Tick, rule.event) for rule in chain(*self._rulebooks))
        # Whether an event has begun a wait during a wait. Then it matters just when it is chosen.
        self._overlaps_waits = self._passes_time = False
        self._adds_ticks = tick != 0
        self._begin()

    def roam(self) -> None:
        """From now on, favour what is new over what is near."""
        if not self.roaming:
            self.roaming = True
            self._frontier.roam()

    def untried(self) -> list[str]:
        """A sentence for each kind of event of which some were left out, with what to supply."""
        sentences = self._moves.untried()
        cause = (
            (self._passes_time and "an event passes time")
            or (self._has_tick_rule and "a rule answers Tick")
            or (self.positions.counts_clock and "the game reads the clock")
            or (self._overlaps_waits and "an event can begin a wait during a wait")
        )
        if cause and self._tick is None and not self._moves.offers_ticks:
            sentences.append(
                f"Not every length of Tick was tried, and {cause}: "
                "give the game's step of time as tick= (--tick), or 0 if only its own events pass time."
            )
        return sentences or (self._unlisted if self._has_ended else [])

    def is_playable(self, events: list[Event]) -> bool:
        """False if they have the search's own Ticks, and a little more searching shows that the game counts turns."""
        if not (self._adds_ticks and self._tick is None and Tick in map(type, events)):
            return True
        return all(self._adds_ticks for _ in islice(self, _LOOK_AHEAD))

    def __iter__(self) -> Iterator[Trial]:
        while True:
            if self.positions.outdated:
                self._begin()
            if not self._frontier:
                self._has_ended = True
                return
            position, is_new_place = self._frontier.pop()
            if is_new_place and self._skim and (onward := self._ways_onward(position)) is not None:
                yield from (self._trial(position, event) for event in onward)
                self._frontier.defer(position)
                continue
            is_halted = True
            for event in (events := self._events(position)):
                for _ in self._repeats():
                    yield (trial := self._trial(position, event))
                    is_halted = is_halted and (type(event) is Tick or not isinstance(trial.outcome, Step))
            if is_halted:
                self._moves.note_halt(position.world, events)
            self.expanded += position.weight()

    def _begin(self) -> None:
        first = self.positions.first()
        self._reached: set[Hashable] = {first.key}
        self._frontier = Frontier(self._start)
        if self.roaming:
            self._frontier.roam()
        self._frontier.push(first)

    @cached_property
    def _unlisted(self) -> list[str]:
        """A sentence for the first event that nothing lists, and that may matter. It visits each position again."""
        kinds = unlisted_classes(self._rulebooks, self._moves.offered)
        has_secrets = any(each and each.hooks.visible for each in (self._rules, self._other))
        if not (kinds or has_secrets):
            return []
        unveiled = Moves(self._start, *self._rulebooks)  # the events if nothing were hidden
        reached, expanded = self._reached, self.expanded
        self._begin()
        try:
            for position in chain([self.positions.first()], (trial.found for trial in self if trial.found)):
                is_new = partial(self._is_new, position, reached)
                tried = self.call(self._moves.at, position) if has_secrets else []
                for event in self.call(unveiled.at, position) if has_secrets else ():
                    if event not in tried and self.call(is_new, event):
                        return [
                            f"{event} was not tried, since it names what the friend cannot see, and a rule accepts "
                            "it: have the rule refuse it, or search with rules that have no visible function."
                        ]
                for kind in kinds:
                    if cause := self.call(doubt, position.world, kind, is_new):
                        return [advice(cause, kind.__name__)]
            return unveiled.untried()
        finally:
            self.expanded = expanded

    def _is_new(self, position: Position, reached: set[Hashable], event: Event) -> bool:
        """Whether it leads to a position that was not reached, or the two sets of rules differ on it."""
        for _ in self._repeats():
            steps = [accepted(rules, position.world, event) for rules in self._rulebooks]
            ends = {
                step and (self.positions.after(position, event, step.after).key, *step.said) for step in steps
            }
            if len(ends) > 1 or any(end and end[0] not in reached for end in ends) or self.positions.outdated:
                return True
        return False

    def _trial(self, position: Position, event: Event) -> Trial:
        outcome, other = self._outcome(self._rules, position.world, event), None
        if self._other is not None:
            other = self._outcome(self._other, position.world, as_known(event, self._other.events))
        if not isinstance(outcome, Step):
            return Trial(position, event, outcome, other, None)
        found = self.positions.after(position, event, outcome.after)
        if self._adds_ticks and self._tick is None and type(event) is not Tick:
            if found.clock() != position.clock():
                self._passes_time = True
                self._stop_adding_ticks()
            elif position.waiting:
                kept = set(found.waiting).intersection(position.waiting)
                self._overlaps_waits |= 0 < len(kept) < len(found.waiting)
        if found.key in self._reached:
            return Trial(position, event, outcome, other, None)
        self._reached.add(found.key)
        self._frontier.push(found)
        return Trial(position, event, outcome, other, found)

    def _stop_adding_ticks(self) -> None:
        """The game moves its own clock, so no player may be able to reach the positions so far."""
        self._adds_ticks, self.positions.outdated = False, True

    def _outcome(self, rules: Rules, world: World, event: Event) -> Outcome:
        try:
            return self.call(self._run, rules, world, event)
        except Refused as refusal:
            return refusal.with_traceback(None)  # or its frames would be a cycle for the collector
        except GameStateError as error:
            # A rule need not expect an event that `available` never tries, and its failure leads nowhere.
            is_expected = isinstance(event, Tick) or self.call(self._moves.is_candidate, world, event)
            return error if is_expected else Refused(f"A rule fails on {event}.")

    def _events(self, position: Position) -> list[Event]:
        events = self.call(self._moves.at, position)
        if self._adds_ticks and self._moves.offers_ticks:
            self._stop_adding_ticks()
        time_matters = self._has_tick_rule or self.positions.counts_clock
        if not (self._adds_ticks and (time_matters or position.waiting)):
            return events
        steps = [self._tick or TICK] if time_matters or self._tick else []
        return [*events, *map(Tick, dict.fromkeys([*self._moments(position), *steps]))]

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


def failure_of(outcome: Outcome) -> GameStateError | None:
    """The error, if a rule failed. A refusal is no failure."""
    return None if isinstance(outcome, (Step, Refused)) else outcome


def template_names(world: World, templates: Templates) -> set[str]:
    """The names of the templates that were given as `interchangeable`."""
    if isinstance(templates, str) or not isinstance(templates, Collection):
        raise ArgumentError(
            f"interchangeable must be a list of templates, as in [Crate], not {templates!r:.200}"
        )
    names = set()
    for template in templates:
        is_class = isinstance(template, type) and issubclass(template, Template)
        if not (is_class or isinstance(template, Symbol | str)):
            raise ArgumentError(f"interchangeable lists templates, and {template!r:.200} is not one")
        names.add(name := template_name(template))
        if not (is_class or browse.has_template(world, name) or world.find(name)):
            hint = suggestion(name, world.templates)
            raise ArgumentError(f"interchangeable lists {name}, which is no template of this world{hint}")
    return names
