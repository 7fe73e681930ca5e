"""A registered rule, and the order in which rules are tried."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from typing import Any, Literal, get_args, get_origin

import msgspec

from gamestate.model.annotations import alternatives, is_subclass
from gamestate.model.commands import Cmd, Go
from gamestate.model.errors import MessageError, Refused, RuleError
from gamestate.model.events import Arrive, Event, Leave, Notice, Tick
from gamestate.model.field_types import has_any, options_of
from gamestate.model.message import fields_of
from gamestate.model.records import Door, Open
from gamestate.model.references import (
    Targets,
    fits,
    has_references,
    references_in,
    targets_of,
    templates_in,
    wanted,
)
from gamestate.model.values import symbols_in
from gamestate.state.editing.draft import Draft
from gamestate.state.queries.reach import mentioned, named
from gamestate.state.world import World
from symbols import Symbol

View = Callable[[World, Any], Any]


class Rule(msgspec.Struct, frozen=True):
    """One registration of a function. Several may share a name, and are then replaced together."""

    name: str
    event: type[Event]
    template: str | None
    at: str | None
    view: View | None
    on_event: Callable[..., Sequence[Cmd] | None]
    is_listener: bool = False


def name_of(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def wrong_kind(address: Symbol, targets: Targets) -> Refused:
    return Refused(f"{address} is not a {wanted(targets)}.")


def follow_way(world: World, g: object, e: Leave) -> list[Cmd]:
    """The last rule for `Leave`: take the way, if it is passable."""
    if to := world.leads(e.place, e.dir):
        return [Go(to)]
    way = world.way(e.place, e.dir)
    if way is None:
        raise Refused(f"There is no way {e.dir} from here.")
    # What lies behind a shut way is not the actor's to know.
    if isinstance(way.via, Open) or (
        isinstance(way.via, Door) and way.via.id in world and world.setting(way.via.id, "open", None) is True
    ):
        raise Refused(f"The way {e.dir} leads nowhere.")
    raise Refused(f"The way {e.dir} is shut by {way.via.id}.")


_FOLLOW_WAY = Rule("follow_way", Leave, None, None, None, follow_way)


class RuleList(msgspec.Struct, frozen=True):
    """The rules for one type of event and one template of subject, each with its rank: lower goes first."""

    anywhere: tuple[Rule, ...]
    ranks: tuple[tuple[int, int], ...]
    located: dict[str, list[tuple[tuple[int, int], Rule]]]

    def at(self, location: tuple[str, ...] | None) -> Sequence[Rule]:
        """The rules to try in a place: those for its `location`, in that order, and then the rest."""
        if location is None:
            return self.anywhere
        ranked = [pair for key in dict.fromkeys(location) for pair in self.located.get(key, ())]
        ranked += zip(self.ranks, self.anywhere, strict=True)
        return [rule for _, rule in sorted(ranked, key=lambda pair: pair[0])]


class Dispatcher:
    """Finds the rules for one type of event, and remembers them by the lineage of the subject's template."""

    def __init__(self, event: type[Event], rules: Sequence[Rule], guards: Sequence[Rule]) -> None:
        self._event, self.guards = event, tuple(guards) if event.chosen else ()
        rules = [rule for rule in rules if issubclass(event, rule.event)]
        self.rules = [rule for rule in rules if not rule.is_listener]
        self.listeners = [_listener(rule) for rule in rules if rule.is_listener]
        self.templates = {rule.template for rule in self.rules}
        self.addresses = tuple(field.name for field in fields_of(event) if Symbol in alternatives(field.type))
        self.collections = tuple(
            field.name
            for field in fields_of(event)
            if field.name not in self.addresses
            and _holds_symbols(field.type)
            and has_any(field.kind, "Symbol", "ref", "Any", "message")
        )
        self._referring = [field for field in fields_of(event) if has_references(field.kind)]
        self.targets = {field.name: targets_of(field.kind) for field in self._referring}
        self.named = sorted({name for field in self._referring for name in templates_in(field.kind)} - {""})
        limited = {name: frozenset(each) for name, each in self.targets.items() if "" not in each}
        self.targeted = [
            (name, limited.get(name)) for name in self.addresses
        ]  # with the templates that each takes
        has_inner_references = any({*options_of(each.kind)} - {"Symbol", "None"} for each in self._referring)
        self.has_inner_checks = bool(self.collections or has_inner_references)
        self.has_inner_addresses = any(
            _may_hold_symbols(field.type) for field in fields_of(event) if field.name not in self.addresses
        )
        self.is_tick, self.is_notice = issubclass(event, Tick), issubclass(event, Notice)
        self.find = mentioned if self.is_notice else named
        self.by_lineage: dict[tuple[str, ...], RuleList] = {}

    def references(self, event: Event) -> Iterator[tuple[Symbol, Targets]]:
        for field in self._referring:
            value = getattr(event, field.name)
            yield from references_in(field.kind, value if isinstance(value, Symbol) else field.check(value))

    def check_inner_addresses(self, draft: Draft, event: Event, actor: str | None, needs_reach: bool) -> None:
        """Those inside collections must also be there, in reach, and of the kinds that their `Ref`s name."""
        for name in self.collections:
            for address in symbols_in(getattr(event, name)):
                self.find(draft, address, actor, needs_reach)
        for address, targets in self.references(event):
            found = self.find(draft, address, None, False)
            if found and not fits(targets, draft.schema[found].lineage):
                raise wrong_kind(address, targets)

    def learn(self, lineage: tuple[str, ...]) -> RuleList:
        templates = [*lineage, None]
        ranked = [
            ((self._event.__mro__.index(rule.event), templates.index(rule.template)), rule)
            for rule in self.rules
            if rule.template in templates
        ]
        ranked.sort(key=lambda pair: pair[0])
        if issubclass(self._event, Leave):
            ranked.append(((len(self._event.__mro__), 0), _FOLLOW_WAY))
        anywhere = [pair for pair in ranked if pair[1].at is None]
        rule_list = RuleList(tuple(rule for _, rule in anywhere), tuple(rank for rank, _ in anywhere), {})
        for rank, rule in ranked:
            if rule.at is not None:
                rule_list.located.setdefault(rule.at, []).append((rank, rule))
        self.by_lineage[lineage] = rule_list
        return rule_list


class Listener(msgspec.Struct, frozen=True):
    """`dispatcher` has its function as the only rule, so that it runs as a rule does."""

    template: str | None
    dispatcher: Dispatcher


def _listener(rule: Rule) -> Listener:
    def on_event(*arguments: Any) -> Sequence[Cmd]:
        commands = rule.on_event(*arguments)
        return [] if commands is None else commands  # it has nobody to pass the event to

    return Listener(
        rule.template, Dispatcher(Event, [Rule(rule.name, Event, None, None, rule.view, on_event)], ())
    )


def _holds_symbols(annotation: Any) -> bool:
    if dataclasses.is_dataclass(annotation) or hasattr(annotation, "_fields"):
        return True  # its values tell
    return Symbol in alternatives(annotation) or any(map(_holds_symbols, get_args(annotation)))


def _may_hold_symbols(annotation: Any) -> bool:
    """Unlike `_holds_symbols`, true of `Any` and `Where`."""
    if get_origin(annotation) is Literal or is_subclass(annotation, Enum):
        return False
    if arguments := get_args(annotation):
        return any(map(_may_hold_symbols, arguments))
    return annotation not in (str, int, float, bool, bytes, type(None), ...)


class Dispatchers(dict[type[Event], Dispatcher]):
    """A dispatcher for each type of event, made when first needed."""

    __slots__ = ("_guards", "_rules", "events", "has_arrivals")

    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        self._rules: list[Rule] = []
        self._guards: list[Rule] = []
        self.events: tuple[type[Event], ...] = ()  # the classes that have rules or listeners
        self.has_arrivals = False  # whether `Arrive` has any
        for rule in rules:
            self.add(rule)

    def add(self, rule: Rule) -> None:
        if rule.event not in self.events:
            if any(known.__name__ == rule.event.__name__ for known in self.events):
                raise RuleError(
                    f"two classes of event are named {rule.event.__name__}, and saves know them by name"
                )
            self.events += (rule.event,)
        self._rules.append(rule)
        self.has_arrivals |= issubclass(Arrive, rule.event)
        self.clear()

    def guard_with(self, guards: Iterable[Callable[..., None]]) -> None:
        self._guards = [Rule(name_of(guard), Event, None, None, None, guard) for guard in guards]
        self.clear()

    def __missing__(self, event: type[Event]) -> Dispatcher:
        if not issubclass(event, Event):
            given = "a class: call it" if issubclass(event, type) else f"a {event.__name__}"
            raise MessageError(f"a step takes an Event, not {given}")
        self[event] = Dispatcher(event, self._rules, self._guards)
        return self[event]
