"""The events that a search tries in a position, and the kinds of event that it cannot list."""

import sys
from collections.abc import Hashable, Iterator, Sequence
from inspect import unwrap
from typing import Any

from gamestate.model.annotations import alternatives
from gamestate.model.errors import RuleError
from gamestate.model.events import BUILT_IN_EVENTS, Event, Leave, Tick
from gamestate.model.message import fields_of
from gamestate.model.message_codec import event_subclasses
from gamestate.model.squares import STEPS
from gamestate.rules.rulebook import Offer, Rules, every_candidate
from gamestate.state import browse
from gamestate.state.positions import Position
from gamestate.state.world import World
from gamestate.tools.event_compat import as_known
from symbols import Symbol

_MAX_PLACES = 10_000  # whose events are kept


class Moves:
    """The friend's events under `rules` and `other`, as classes of `rules`. They may also leave in `directions`."""

    def __init__(self, start: World, rules: Rules, other: Rules | None, directions: Sequence[str]) -> None:
        self.offers_ticks = False
        self._classes, self._directions = rules.events, directions
        self._rulebooks = [
            Rules(each, each.hooks._replace(offers=tuple(map(self._noting, each.hooks.offers))))
            for each in filter(None, (rules, other))
        ]
        self._unlisted: dict[str, str] = {}  # for an event's name, a field with values that were left out
        self._offered: set[str] = set()
        has_offers = any(each.hooks.offers for each in self._rulebooks)
        self._lacks_friend = not start.has_friend and (has_offers or bool(start.find("person")))
        self._depend_on_place = all(map(_lists_events_by_place, self._rulebooks))
        self._by_place: dict[Hashable, list[Event]] = {}

    def at(self, position: Position) -> list[Event]:
        if not self._depend_on_place:
            return self._listed(position.world)
        if (events := self._by_place.get(exits := position.exits())) is None:
            events = self._listed(position.world)
            if len(self._by_place) < _MAX_PLACES:
                self._by_place[exits] = events
        return events

    def is_candidate(self, world: World, event: Event) -> bool:
        """Whether `available` would try it too."""
        return any(as_known(event, each.events) in each.candidates(world) for each in self._rulebooks)

    def untried(self) -> list[str]:
        """An event that the game has offered is left to the game."""
        causes = {name: f"No {name} was tried, since only its base has a rule" for name in self._inheriting()}
        causes |= {
            name: f"Not every value of {name}.{field} was tried" for name, field in self._unlisted.items()
        }
        sentences = [
            f"{cause}: list each {event} that matters with rules.offer, "
            "or give its class chosen = False if no player chooses it."
            for event, cause in causes.items()
            if event not in self._offered
        ]
        if self._lacks_friend:
            sentences.append("No person's events were tried: choose a friend with play_as or PlayAs.")
        return sentences

    def _inheriting(self) -> list[str]:
        """The events that are answered only as their bases."""
        rules = [rule for each in self._rulebooks for rule in each if not rule.is_listener]
        answered = {rule.event for rule in rules}
        subclasses = list(event_subclasses(answered - {Event, *BUILT_IN_EVENTS}))
        # A subclass of a built-in event may be another game's.
        for rule in (rule for rule in rules if rule.event in (Event, *BUILT_IN_EVENTS)):
            subclasses += [
                event for event in event_subclasses([rule.event]) if _can_name(rule.on_event, event)
            ]
        names = {event.__name__ for event in subclasses if event.chosen}
        return sorted(names - {event.__name__ for event in answered})

    def _listed(self, world: World) -> list[Event]:
        try:
            events, *others = (list(every_candidate(each, world, self._unlisted)) for each in self._rulebooks)
        except Exception as error:
            raise RuleError(
                f"listing the available events failed: {type(error).__name__}: {error}"
            ) from error
        for other in others:
            events += [known for event in other if (known := as_known(event, self._classes)) not in events]
        if self._directions and world.has_friend:
            here = world.friend.at
            events += [Leave(here, dir) for dir in self._directions if not world.has_way(here, dir)]
        return events

    def _noting(self, offer: Offer) -> Offer:
        def noted(world: World, actor: Symbol) -> Iterator[Event]:
            for event in offer(world, actor):
                self._offered.add(type(event).__name__)
                self.offers_ticks |= isinstance(event, Tick)
                yield as_known(event, self._classes)

        return noted


def other_directions(world: World, rules: Rules) -> list[str]:
    """Those that a rule for `Leave` may accept where there is no way: the usual ones, and the labels of all ways."""
    if not any(issubclass(Leave, rule.event) and not rule.is_listener for rule in rules):
        return []
    labels = {dir for place in browse.targets_by_place(world) for dir in browse.links(world, place)}
    return sorted({*STEPS, "up", "down", "in", "out", *labels})


def _can_name(function: Any, event: type[Event]) -> bool:
    """Whether a function's module has declared or imported a class that is not built in, or imported its module."""
    names = getattr(unwrap(function), "__globals__", {}).values()
    module = sys.modules.get(event.__module__, event)
    return event not in BUILT_IN_EVENTS and any(each is event or each is module for each in names)


def _lists_events_by_place(rules: Rules) -> bool:
    """Whether the candidates depend only on the friend's place and its directions."""
    chosen = [event for event in rules.events if event.chosen and event is not Leave]
    names_things = any(Symbol in alternatives(field.type) for event in chosen for field in fields_of(event))
    return not (names_things or rules.hooks.offers or rules.hooks.visible)
