"""The events that a search tries in a position, and the kinds of event that it cannot list."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from itertools import product

from gamestate.model.annotations import alternatives
from gamestate.model.errors import RuleError
from gamestate.model.events import Event, Leave, Tick
from gamestate.model.message import fields_of
from gamestate.rules.rulebook import Offer, Rules, every_candidate
from gamestate.state.positions import Position
from gamestate.state.world import World
from gamestate.tools.event_compat import as_known
from gamestate.tools.search.unlisted import accepted
from symbols import Symbol

_MAX_PLACES = 10_000  # whose events are kept
_MAX_WIDE_HALTS = 16  # after so many, only the persons in the friend's place are tried


class Moves:
    """The friend's events under `rules` and `other`, as classes of `rules`."""

    def __init__(self, start: World, rules: Rules, other: Rules | None = None) -> None:
        self.offers_ticks = False
        self._classes = rules.events
        self._unnoted = [Rules(each) for each in (rules, other) if each]  # for the offers to other persons
        self._rulebooks = [
            Rules(each, each.hooks._replace(offers=tuple(map(self._noting, each.hooks.offers))))
            for each in self._unnoted
        ]
        self._unlisted: dict[str, str] = {}  # for an event's name, a field with values that were left out
        self.offered: set[str] = set()  # the names of events
        self._halts = 0
        self._unplayed = ""  # a sentence, if other persons than the friend play
        if not start.has_friend and start.find("person"):
            self._unplayed = "No person's events were tried: choose a friend with play_as or PlayAs."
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
        sentences = [
            advice(f"Not every value of {name}.{field} was tried", name)
            for name, field in self._unlisted.items()
            if name not in self.offered
        ]
        return [*sentences, self._unplayed] if self._unplayed else sentences

    def note_halt(self, world: World, refused: list[Event]) -> None:
        """The friend is refused every event. If another person is not, it is that person's turn.

        A person in another place is given only the friend's events, since rules let anyone walk about.
        """
        if self._unplayed or not world.has_friend:
            return
        self._halts += 1
        area = world.friend.at if self._halts > _MAX_WIDE_HALTS else None
        others = [person for person in world.find("person", within=area) if person != world.friend.id]
        for person, rules in product(others, self._unnoted):
            is_near = world.place_of(person) == world.friend.at
            with suppress(Exception):  # an offer need not expect a person who is no player
                for event in rules.candidates(world, person) if is_near else refused:
                    if type(event) is not Tick and accepted(rules, world, event, person):
                        self._unplayed = (
                            f"Only the friend's events were tried, and {person} may play {event} when the "
                            "friend may play nothing: pass the turn with PlayAs, or refuse in a guard each "
                            "person who is not a player."
                        )
                        return

    def _listed(self, world: World) -> list[Event]:
        try:
            events, *others = (list(every_candidate(each, world, self._unlisted)) for each in self._rulebooks)
        except Exception as error:
            raise RuleError(
                f"listing the available events failed: {type(error).__name__}: {error}"
            ) from error
        for other in others:
            events += [known for event in other if (known := as_known(event, self._classes)) not in events]
        return events

    def _noting(self, offer: Offer) -> Offer:
        def noted(world: World, actor: Symbol) -> Iterator[Event]:
            for event in offer(world, actor):
                self.offered.add(type(event).__name__)
                self.offers_ticks |= isinstance(event, Tick)
                yield as_known(event, self._classes)

        return noted


def advice(cause: str, event: str) -> str:
    unchosen = "" if event == "Leave" else ", or give its class chosen = False if no player chooses it"
    return f"{cause}: list each {event} that matters with rules.offer{unchosen}."


def _lists_events_by_place(rules: Rules) -> bool:
    """Whether the candidates depend only on the friend's place and its directions."""
    chosen = [event for event in rules.events if event.chosen and event is not Leave]
    names_things = any(Symbol in alternatives(field.type) for event in chosen for field in fields_of(event))
    return not (names_things or rules.hooks.offers or rules.hooks.visible)
