"""A game's `visible` functions, and what they keep out of events, refusals and errors."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from msgspec.structs import astuple

from gamestate.model.errors import GameStateError, Refused, RuleError
from gamestate.model.events import Event, Leave
from gamestate.model.message_codec import as_data, from_data, to_data
from gamestate.model.msgpack_codec import pack
from gamestate.model.records import GAME
from gamestate.model.values import replace_symbols, symbols_in, unboxed
from gamestate.rules.dispatch import Dispatcher, name_of
from gamestate.state import browse
from gamestate.state.reach import OutOfReach
from gamestate.state.visibility import HIDDEN, STAND_IN, Verdict, Visibility
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import unchecked
from symbols.syntax import calls_in

Visible: TypeAlias = Callable[[World, Symbol, Symbol], bool | Collection[str]]


class Secrets:
    """The functions for each template. Those of a record's most specific templates decide, and all must allow."""

    def __init__(self, functions: Iterable[tuple[str, Visible]]) -> None:
        self._by_template: dict[str, list[Visible]] = {}
        for template, function in functions:
            self._by_template.setdefault(template, []).append(function)
        # So that the steps of `available` share their verdicts. Each keeps its world, and so that world's id.
        self._in_use: WeakValueDictionary[tuple[int, str], Visibility] = WeakValueDictionary()

    def visibility(self, world: World, viewer: str) -> Visibility:
        if known := self._in_use.get((id(world), viewer)):
            return known
        player, deciding = unchecked(viewer), dict[str, list[Visible]]()

        def judge(key: str, template: str) -> Verdict:
            verdict: Verdict = True
            if template not in deciding:
                deciding[template] = self._deciding(world, template)
            for function in deciding[template]:
                given = _verdict(function, world, player, key)
                if given is False:
                    return False
                verdict = (
                    given if isinstance(verdict, bool) else verdict if given is True else verdict & given
                )
            return verdict

        return Visibility(world, self._by_template, judge)

    def shared_visibility(self, world: World, viewer: str) -> Visibility:
        """One that `visibility` also gives, for as long as the caller holds it."""
        return self._in_use.setdefault((id(world), viewer), self.visibility(world, viewer))

    def _deciding(self, world: World, template: str) -> list[Visible]:
        """A template's functions replace those of what it extends. Those of unrelated bases all count."""
        judged = [name for name in browse.lineage(world, template) if name in self._by_template]
        replaced = {base for name in judged for base in browse.lineage(world, name)[1:]} - {*judged[:1]}
        return [function for name in judged if name not in replaced for function in self._by_template[name]]


def may_name_secrets(dispatcher: Dispatcher, event: Event) -> bool:
    """False for most of a game's own events: those for which the check of reach is enough."""
    if not event.chosen:
        return False
    if event._is_from_player or not event.reach or dispatcher.has_inner_addresses:
        return True
    for name in dispatcher.addresses:
        if isinstance(address := getattr(event, name), Symbol) and STAND_IN in address.printed:
            return True
    return False


def resolved(visibility: Visibility, dispatcher: Dispatcher, event: Event, actor: str) -> Event:
    """The event with each stand-in replaced by what it stands for. Refuses one that names what it may not."""
    is_trusted = not event._is_from_player
    real = {key: visibility.real_id(key, actor, event.reach, is_trusted) for key in _named(dispatcher, event)}
    # Reach does not cover an address inside a `Where` or a field of any type, but a player must see it too.
    for key in _addresses(event):
        if key not in real and key != GAME.printed:
            real[key] = visibility.behind(key) if is_trusted else visibility.real_id(key, actor, False, False)
    if (
        not is_trusted
        and isinstance(event, Leave)
        and visibility.hides_way(real[event.place.printed], event.dir)
    ):
        raise Refused(f"There is no way {event.dir} from here.")
    return _renamed(event, real)


def subject_template(dispatcher: Dispatcher, event: Event, real: Event) -> str | None:
    """`hidden` if the subject was named by its stand-in. Its own template would show in the choice of rule."""
    subject = next((name for name in dispatcher.addresses if isinstance(getattr(event, name), Symbol)), None)
    return HIDDEN if subject and getattr(event, subject) != getattr(real, subject) else None


def as_seen(visibility: Visibility, events: Iterable[Event]) -> Iterator[Event]:
    """The events with stand-ins for hidden things. Those come last and sorted, since their order could tell ids."""
    renamed = []
    for event in events:
        seen = {key: visibility.seen_id(key) for key in _addresses(event) if visibility.hides(key)}
        if not seen:
            yield event
        elif None not in seen.values():
            renamed.append(_renamed(event, seen))
    yield from sorted(renamed, key=lambda event: pack(to_data(event)))


def may_tell_secrets(error: GameStateError) -> bool:
    """False for a rule's refusal that has no address in it."""
    return type(error) is not Refused or "(" in str(error)


def redact(error: GameStateError, visibility: Visibility, event: Event, actor: str) -> None:
    """Take what the actor may not see out of an error's message. A rule's failure keeps its full text as a note."""
    text = told = str(error)
    if isinstance(error, OutOfReach) and (key := str(error.address)) in _addresses(event):
        told = str(visibility.refusal(key, actor, event.reach))
    elif isinstance(error, RuleError) and event._is_from_player:
        told = f"a rule failed on {event}"
    else:
        told = _masked(text, visibility, event)
    if told != text:
        error.args = (told,)
        if isinstance(error, RuleError):
            error.add_note(text)


def _masked(text: str, visibility: Visibility, event: Event) -> str:
    """The text with `hidden` for each hidden id. A bare id is also a word, so it counts only if the event means it."""
    meant = {real for key in _addresses(event) if (real := visibility.behind(key)) != key}
    # A message may repeat a player's values. If they could spell a hidden id, masking would tell that they do.
    values = list(_values(as_data(astuple(event)))) if event._is_from_player else []
    typed, refusal = "".join(value for value in values if isinstance(value, str)), f"{event} is refused."
    if ("(" in typed and "(" in text) or (typed and not all(key.endswith(")") for key in meant)):
        return refusal
    guesses = [str(value).casefold() for value in values if value != ""]
    names = dict.fromkeys(meant, HIDDEN)
    for key in calls_in(text):
        if visibility.shows(key):
            names[key] = key  # a part of it may spell a hidden id
        elif visibility.hides(key) or _may_be_guessed(key, guesses, event):
            names[key] = HIDDEN
    if not names:
        return text
    ids = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    masked = re.sub(rf"(?<!\w)({ids})(?![\w(])", lambda found: names[found[1]], text)
    return refusal if guesses and masked != text else masked


def _may_be_guessed(key: str, guesses: list[str], event: Event) -> bool:
    """Whether a rule may have made this address from a player's value, as in `card({n})`."""
    return not key.startswith(f"{type(event).__name__}(") and any(
        guess in key.casefold() for guess in guesses
    )


def _values(value: Any) -> Iterator[str | int | float]:
    """The texts and numbers in a value."""
    if isinstance(value, bytes):
        yield value.decode("latin-1")
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield value
    elif isinstance(value, Collection):
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from _values(item)


def _verdict(function: Visible, world: World, viewer: Symbol, key: str) -> Verdict:
    try:
        given = function(world, viewer, unchecked(key))
    except Exception as error:
        raise _failure(function, f"raised {type(error).__name__}", key, error) from error
    if type(given) is bool or type(given := unboxed(given)) is bool:
        return given
    names = (given,) if isinstance(given, str) else given
    if not (isinstance(names, Collection) and all(isinstance(name, str) for name in names)):
        problem = f"gave a {type(given).__name__}, not True, False or the names of the settings to show"
        raise _failure(function, problem, key, given)
    if unknown := browse.unknown_fields(world, key, names):
        raise _failure(function, f"would show {unknown[0]!r}, which is no field of the record", key, given)
    return frozenset(names)


def _failure(function: Visible, problem: str, key: str, detail: object) -> RuleError:
    """The message may reach a player, so the record is named only in a note."""
    error = RuleError(f"the rule {name_of(function)} {problem}")
    error.add_note(f"It was judging {key}: {detail!r:.200}")
    return error


def _addresses(event: Event) -> list[str]:
    """Those in all of its fields, at any depth."""
    return [address.printed for address in symbols_in(as_data(astuple(event)))]


def _named(dispatcher: Dispatcher, event: Event) -> list[str]:
    """The addresses that must be in reach."""
    fields = (getattr(event, name) for name in (*dispatcher.addresses, *dispatcher.collections))
    return [address.printed for value in fields for address in symbols_in(value)]


def _renamed(event: Event, names: dict[str, Any]) -> Event:
    if all(key == name for key, name in names.items()):
        return event
    data = replace_symbols(
        to_data(event), lambda symbol: unchecked(names.get(symbol.printed, symbol.printed))
    )
    return from_data(data, Event, (type(event),))
