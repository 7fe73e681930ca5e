"""Wraps a game's rules and `Globals`, so that a search sees what they read and what they name."""

from collections.abc import Callable, Iterable
from functools import wraps
from inspect import unwrap
from random import Random
from typing import Any, TypeVar

from msgspec.structs import astuple, replace

from gamestate.model.commands import Cmd, Emit, Flip, Move, Remove, Retemplate, Set, Swing, Unset, Wait
from gamestate.model.events import Event
from gamestate.model.message import Message
from gamestate.model.values import symbols_in
from gamestate.rules.dice import RandomNumbers
from gamestate.rules.dispatch import OnEvent, Rule
from gamestate.rules.globals import Globals
from gamestate.rules.rulebook import Hooks, Offer, Rules
from gamestate.rules.secrets import Visible
from gamestate.state.records import T
from gamestate.state.watched_world import watched
from gamestate.state.watcher import Watcher
from gamestate.state.world import World
from gamestate.tools.event_compat import as_known
from gamestate.tools.rpc.protocol import ForeignRule
from symbols import Symbol

Result = TypeVar("Result")
_ON_ONE_RECORD = frozenset({Flip, Move, Remove, Retemplate, Set, Swing, Unset})
_SCALARS = frozenset({bool, int, float, str, type(None)})


class GlobalsProxy(Globals):
    """Passes each call on to the `Globals` of the step, which reads the rule's writes from there."""

    __slots__ = ("_g",)
    _g: Globals

    @property
    def world(self) -> World:
        return self._g.world

    @property
    def actor(self) -> Symbol:
        return self._g.actor

    def get(self, id: Symbol | str, kind: type[T], /) -> T:
        return self._g.get(id, kind)

    def all(self, kind: type[T], /, **filters: Any) -> list[T]:
        return self._g.all(kind, **filters)

    def make(self, record: T, at: Any, **options: Any) -> T:
        return self._g.make(record, at, **options)

    def do(self, *commands: Cmd) -> None:
        self._g.do(*commands)

    @property
    def random(self) -> Random:
        return self._g.random

    @property
    def random_numbers(self) -> RandomNumbers:
        return self._g.random_numbers

    def roll(self, sides: int) -> int:
        return self._g.roll(sides)

    def new_id(self, owner: Symbol | str, kind: str) -> Symbol:
        return self._g.new_id(owner, kind)


def watched_rules(rules: Rules, watcher: Watcher, called: set[str]) -> Rules:
    """Rules whose views, functions and hooks get what `watcher` gives. A rule adds its name to `called`."""

    def watched_function(function: OnEvent, rule: Rule | None = None) -> OnEvent:
        name, view = (rule.name, rule.view) if rule else (None, None)

        @wraps(function)
        def on_event(world: World, g: Globals, event: Event) -> Any:
            if name is not None:
                called.add(name)
            if watcher.group_of:
                event = _converted(event, watcher.alias, watcher)
            state, watcher.in_game = watched(world, watcher), True
            try:
                commands = function(
                    state if view is None else view(state, event), _WatchedGlobals(g, watcher), event
                )
            finally:
                watcher.in_game = False
            return _real_commands(commands, watcher) if commands and watcher.group_of else commands

        return on_event

    def watched_offer(offer: Offer) -> Offer:
        def offered(world: World, actor: Symbol) -> Iterable[Event]:
            watcher.in_game = True
            try:
                events = list(offer(watched(world, watcher), actor))
            finally:
                watcher.in_game = False
            return [_converted(as_known(event, rules.events), watcher.real, watcher) for event in events]

        return offered

    def watched_visible(visible: Visible) -> Visible:
        return wraps(visible)(lambda world, viewer, id: visible(watched(world, watcher), viewer, id))

    hooks = Hooks(
        tuple(map(watched_offer, rules.hooks.offers)),
        tuple(map(watched_function, rules.hooks.guards)),  # type: ignore[arg-type]
        tuple((template, watched_visible(visible)) for template, visible in rules.hooks.visible),
    )
    return Rules(
        (replace(rule, view=None, on_event=watched_function(rule.on_event, rule)) for rule in rules), hooks
    )


def has_foreign_rule(rules: Rules) -> bool:
    """Whether any rule runs in another process."""
    return any(isinstance(unwrap(rule.on_event), ForeignRule) for rule in rules)


class _WatchedGlobals(GlobalsProxy):
    __slots__ = ("_watcher",)

    def __init__(self, g: Globals, watcher: Watcher) -> None:
        self._g, self._watcher = g, watcher

    @property
    def world(self) -> World:
        return watched(self._unwatched(lambda: self._g.world), self._watcher)

    def get(self, id: Symbol | str, kind: type[T], /) -> T:
        return self._watcher.records([self._g.get(self._watcher.real(id), kind)])[0]

    def all(self, kind: type[T], /, *, at: Any = None, within: Any = None, **fields: Any) -> list[T]:
        watcher = self._watcher
        at, within = at and watcher.real(at), within and watcher.real(within)
        found = self._unwatched(lambda: self._g.all(kind, at=at, within=within, **fields))
        return found and watcher.records(found)

    def make(self, record: T, at: Any, **options: Any) -> T:
        _note_ids(self._watcher.real(at), self._watcher)
        return self._unwatched(lambda: self._g.make(record, at, **options))

    def do(self, *commands: Cmd) -> None:
        real = _real_commands(commands, self._watcher)
        self._unwatched(lambda: self._g.do(*real))

    def new_id(self, owner: Symbol | str, kind: str) -> Symbol:
        _note_ids(self._watcher.real(owner), self._watcher)
        return self._g.new_id(owner, kind)

    def _unwatched(self, call: Callable[[], Result]) -> Result:
        """For a call that writes the rule's edits, which the library looks up by id."""
        self._watcher.in_game = False
        try:
            return call()
        finally:
            self._watcher.in_game = True


def _real_commands(commands: Any, watcher: Watcher) -> Any:
    """The commands without aliases. They may act on a member of a group, but not make the world name one."""
    if not isinstance(commands, list | tuple):
        return commands
    real, is_waiting = [], False
    for command in commands:
        kind = type(command)
        is_waiting |= kind is Wait
        if kind is Emit and not is_waiting:
            _note_ids(command.actor, watcher)
            command = Emit(_converted(command.event, watcher.real, watcher), command.actor)
        elif kind in _ON_ONE_RECORD and not is_waiting:
            id, *others = astuple(command)
            for value in others:
                _note_ids(value, watcher)
            if (target := watcher.real(id)) is not id:
                command = kind(target, *others)
        else:
            _note_ids(command, watcher)
        real.append(command)
    return real


def _converted(event: Event, convert: Callable[[Symbol], Symbol], watcher: Watcher) -> Event:
    """The event with its addresses converted. An id that lies deeper in a field is noted."""
    changed = {}
    for name in event.__struct_fields__:
        if isinstance(value := getattr(event, name), Symbol):
            if (new := convert(value)) is not value:
                changed[name] = new
        elif type(value) not in _SCALARS:
            _note_ids(value, watcher)
    return replace(event, **changed) if changed else event


def _note_ids(value: object, watcher: Watcher) -> None:
    if isinstance(value, Symbol):
        watcher.note(value.printed)
    elif isinstance(value, Message):
        for field in astuple(value):
            _note_ids(field, watcher)
    elif type(value) not in _SCALARS:
        for symbol in symbols_in(value):
            watcher.note(symbol.printed)
