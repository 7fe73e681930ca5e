"""One moment of play: where the actor is, and what they could do there."""

from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cached_property
from itertools import dropwhile, islice, takewhile

import msgspec

from gamestate import (
    Event,
    GameStateError,
    Leave,
    Refused,
    RuleError,
    Rules,
    Symbol,
    Tick,
    World,
    message_to_json,
)
from gamestate.cli.textgame.names import Names
from gamestate.history import UnknownEvent
from gamestate.rules.rulebook import Offer, visibility_of
from gamestate.tools.display import phrases
from gamestate.tools.play.view import PlayerView

MAX_OF_A_KIND = 24
_MAX_FAULTS = 3
_EFFORT = 50_000  # tries, times the things in reach: a rule may read them all each time


class Actions(msgspec.Struct):
    """What can be done. In a crowd it is a sample, and says so."""

    events: list[Event] = []
    is_sample: bool = False
    faults: list[str] = []


class Scene(PlayerView):
    """A game with no `visible` rules is shown whole, with every step's event and rule."""

    def __init__(self, whole: World, rules: Rules, actor: Symbol | None) -> None:
        self.viewer = actor or (whole.friend.id if whole.has_friend else None)
        super().__init__(whole, rules, self.viewer if rules.hooks.visible else None)

    @cached_property
    def actor(self) -> Symbol | None:
        return self.viewer if self.viewer in self.world else None

    @cached_property
    def place(self) -> Symbol | None:
        return self.world.place_of(self.actor) if self.actor else None

    def hidden_settings(self, address: Symbol) -> list[str]:
        """Those that read as their defaults in the view, whatever they hold."""
        if not self.player:
            return []
        shows = visibility_of(self.rules, self.whole, self.player).shows_setting
        return [name for name in self.world[address].settings if not shows(address.printed, name)]

    def as_typed(self, event: Event) -> Event:
        """An event marked as a player's, so that it can name nothing hidden."""
        is_readable = event.chosen and type(event) in (Leave, *self.rules.events)
        return self.rules.read_event(message_to_json(event)) if self.has_secrets and is_readable else event

    @cached_property
    def names(self) -> Names:
        return Names(self.world, self.actor)

    @property
    def max_tries(self) -> int:
        """How many events of one kind can be tried without keeping the player waiting."""
        return max(5, _EFFORT // max(20, len(self.names.near)))

    def refusal(self, event: Event) -> str | None:
        """Why the rules would turn an event down, if they would."""
        try:
            self.rules.step(self.whole, self.as_typed(event), self.actor)
        except Refused as refused:
            return str(refused)
        return None

    @cached_property
    def actions(self) -> Actions:
        """As `rules.available`, but with a bound on the work for each kind of event."""
        found = Actions()
        for kind in self._kinds():
            try:
                self._sample(iter(kind), found)
            except GameStateError as error:
                found.faults.append(str(error))
        return found

    def phrase(self, event: Event) -> str:
        """An event as a player would type it."""
        if type(event) is Leave:
            return f"go {event.dir}"
        if isinstance(event, UnknownEvent):
            return str(event)
        if type(event) is Tick:
            return f"wait {event.ms}"
        return phrases.phrase(event, self._value)

    def _value(self, value: object) -> str:
        if isinstance(value, Symbol):
            return self.names.label(value)
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, tuple | list):
            return ",".join(str(item.value if isinstance(item, Enum) else item) for item in value)
        return value.name.lower() if isinstance(value, Enum) else str(value)

    def _kinds(self) -> Iterator[Iterable[Event]]:
        if self.has_secrets and not self.actor:  # with no actor, everything would be in reach
            return
        if self.place:
            yield from ([Leave(self.place, way.dir)] for way in self.world.places[self.place].ways)
        yield from (self._candidates(kind) for kind in self.rules.events if kind.chosen and kind is not Leave)
        if self.actor or not self.whole.find("person"):
            yield from (self._offered(offer, self.actor) for offer in self.rules.hooks.offers)

    def _candidates(self, kind: type[Event]) -> Iterator[Event]:
        """Those of one kind, from rules cut down to it, so that a kind with millions holds up no other."""
        answering = (rule for rule in self.rules if issubclass(kind, rule.event))
        cut_down = Rules(
            sorted(answering, key=lambda rule: rule.event is not kind), self.rules.hooks._replace(offers=())
        )
        events = dropwhile(lambda event: type(event) is Leave, cut_down.candidates(self.whole, self.actor))
        yield from takewhile(lambda event: type(event) is kind, events)

    def _offered(self, offer: Offer, actor: Symbol | None) -> Iterator[Event]:
        try:
            if self.has_secrets:  # `candidates` puts stand-ins in an offer's events
                yield from Rules((), self.rules.hooks._replace(offers=(offer,))).candidates(self.whole, actor)
            else:
                yield from offer(self.whole, actor)
        except Exception as error:
            detail = "" if self.has_secrets else f": {error}"
            raise RuleError(f"an offer of events failed: {type(error).__name__}{detail}") from error

    def _sample(self, events: Iterator[Event], found: Actions) -> None:
        allowed = (
            e for e in islice(events, self.max_tries) if e not in found.events and self._allows(e, found)
        )
        found.events += islice(allowed, MAX_OF_A_KIND)
        found.is_sample |= next(events, None) is not None

    def _allows(self, event: Event, found: Actions) -> bool:
        """A rule that fails on one thing must not hide what can be done with the others."""
        try:
            return self.refusal(event) is None
        except GameStateError as error:
            if len(found.faults) < _MAX_FAULTS:
                found.faults.append(str(error))
            return False
