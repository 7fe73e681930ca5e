"""A game's `visible` functions, and what they keep out of events, refusals and errors."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from msgspec.structs import astuple

from gamestate.model.errors import GameStateError, Refused, RuleError, rule_error
from gamestate.model.events import Event, Leave
from gamestate.model.message_codec import as_data, from_data, to_data
from gamestate.model.msgpack_codec import pack
from gamestate.model.records import GAME, HIDDEN
from gamestate.model.references import fits
from gamestate.model.values import replace_symbols, symbols_in, unboxed
from gamestate.rules.dispatch import Dispatcher, name_of, wrong_kind
from gamestate.state import browse
from gamestate.state.queries.reach import OutOfReach
from gamestate.state.views.redaction import redacted
from gamestate.state.views.visibility import STAND_IN, Verdict, Visibility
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
        deciding: dict[str, list[Visible]] = {}
        player = unchecked(viewer)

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
    for address, targets in dispatcher.references(event):
        # Whatever a stand-in stands for, since the answer would tell its kind.
        if real.get(address.printed, address.printed) != address.printed and not fits(targets, (HIDDEN,)):
            raise wrong_kind(address, targets)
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


def told(
    error: Refused | RuleError,
    event: Event,
    actor: str,
    visibility: Visibility,
    step: Callable[[World, Event, str], object],
) -> Refused | RuleError:
    """What the actor is told in place of an error.

    If a refusal could tell a secret, the step is taken again in the actor's view, and they are told how it is refused
    there. That answer depends only on what they see, so no words have to be judged.
    """
    if isinstance(error, OutOfReach) and (key := str(error.address)) in _addresses(event):
        return visibility.refusal(key, actor, event.reach)
    # A rule can make any id from a player's number or text. Its words, and whether it fails, then tell if that exists.
    has_values = event._is_from_player and _has_values(as_data(astuple(event)))
    names_hidden = _names_hidden(str(error), visibility, _meant(visibility, event))
    seen = next(as_seen(visibility, [event]), None)
    name = str(seen or type(event).__name__)
    if isinstance(error, RuleError):
        if not has_values:
            if event._is_from_player or names_hidden:
                error.add_note(str(error))
                error.args = (f"a rule failed on {name}",)
            return error
        _log_failure(name, error)
    elif not (has_values or names_hidden):
        return error
    try:
        if seen:
            step(redacted(visibility), seen, actor)
    except Refused as in_view:
        # A rule may have a hidden id as a constant. One that a player may have spelt must stay, or that would tell.
        if has_values or not _names_hidden(str(in_view), visibility):
            return in_view
    except GameStateError:
        pass  # the rule needs what the view lacks
    return Refused(f"{name} is refused.")


def _log_failure(event: str, error: RuleError) -> None:
    import logging  # slow to import, and rarely needed

    logging.getLogger("gamestate.secrets").error("%s was refused, because %s", event, error)


def _names_hidden(text: str, visibility: Visibility, meant: Iterable[str] = ()) -> bool:
    """A bare id is also a word, so it counts only if it is `meant`."""
    if any(key in text for key in meant):
        return True
    for key in sorted(calls_in(text), key=len, reverse=True):
        if key in text and visibility.hides(key):
            return True
        if visibility.shows(key):
            text = text.replace(key, " ")  # a part of it may spell a hidden id
    return False


def _meant(visibility: Visibility, event: Event) -> Iterator[str]:
    """The hidden ids that an event names by stand-ins."""
    return (real for key in _addresses(event) if (real := visibility.behind(key)) != key)


def _has_values(data: Any) -> bool:
    """Whether it holds anything but addresses."""
    if isinstance(data, Collection) and not isinstance(data, str | bytes):
        return any(map(_has_values, data.items() if isinstance(data, Mapping) else data))
    return not isinstance(data, Symbol | None)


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
    error = rule_error(name_of(function), problem)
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
