"""A stored step, read back for a person: `store.entry` and `store.why`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import msgspec

from gamestate.history.step_rows import IDLE, body_of, damaged, delta_of, kind_of, logged, record_of, run_of
from gamestate.history.steps import Span, later, reading
from gamestate.model import commands as c
from gamestate.model.absent import ABSENT
from gamestate.model.changes import Change
from gamestate.model.errors import GameStateError
from gamestate.model.events import Event, Notice, Tick
from gamestate.model.message_codec import from_data
from gamestate.model.msgpack_codec import pack
from gamestate.model.values import same, thaw
from gamestate.rules.step import Step, lines_for, notices_in
from gamestate.state import browse
from gamestate.state.patch import diff
from gamestate.state.replay import edit_commands, sources_of
from gamestate.state.world import World
from symbols import Symbol, parse_sym

At = Callable[[int], World]


class Upgraded(Event):
    """The step that `Store.open` logs when it brings a game to another version, or up to its classes."""

    chosen = False
    old: int
    new: int


class Idle(Tick):
    """The idle ticks between an undo and the next move, as one step. No rule is run for it."""


class SettingEdited(Event):
    """The step that `Store.edit` logs. No rule is run for it."""

    id: Symbol
    name: str
    value: Any


class UnknownEvent(Event):
    """Stands for a logged event that these rules have no class for. It prints as the event did."""

    name: str
    fields: Any

    def __str__(self) -> str:
        return _shown({"type": self.name} | self.fields)


class Heading(msgspec.Struct, frozen=True):
    """What one step of the current line was. `step` counts from 1."""

    step: int
    event: Event
    actor: Symbol | None
    rule: str | None

    def __str__(self) -> str:
        return f"step {self.step}: {self.event}" + (f", by the rule {self.rule}" if self.rule else "")


class Entry(Heading, frozen=True):
    """A step's heading, and what it did."""

    commands: list[c.Cmd]
    changes: list[Change]
    said: list[str]
    dropped: tuple[str, ...]

    @property
    def notices(self) -> list[Notice]:
        """In the order that they were raised. One whose class is gone or has changed is left out."""
        return notices_in(self.event, self.commands)

    def said_to(self, player: Symbol | str) -> list[str]:
        """The lines for everyone, and those for this player."""
        return lines_for(player, self.commands)


def idle_step(before: World, ms: int) -> Step:
    return Step(before, later(before, ms), Idle(ms), None, None, (), ())


def edit_step(before: World, id: Symbol | str, name: str, value: object) -> Step:
    after = before.apply(c.Set(id, name, value))
    event = SettingEdited(Symbol(str(id)), name, after.setting(id, name))
    return Step(before, after, event, None, None, (("", c.Set(event.id, name, event.value)),), ())


def summary_of(span: Span, step: int) -> tuple[dict[str, Any], str | None, str | None]:
    """The event, as data, and the actor and rule of one of a row's steps."""
    if kind_of(span.row) == IDLE:
        run = run_of(span.row)
        return {"type": "Tick", "ms": span.clock_at(step) - span.clock_at(step - 1)}, run.actor, run.rule
    record = record_of(span.row)
    return _message(logged(record.event)), record.actor, record.rule


@reading()
def heading_of(span: Span, events: Iterable[type[Event]]) -> Heading:
    event, actor, rule = summary_of(span, span.high)
    return Heading(
        span.high, _event(event, known_events(events)), None if actor is None else parse_sym(actor), rule
    )


@reading()
def entry_of(span: Span, at: At, events: Iterable[type[Event]]) -> Entry:
    heading, before, after = heading_of(span, events), at(span.low), at(span.high)
    commands = [command for _, command in _commands(span, before, after, events)]
    said = [command.text for command in commands if type(command) is c.Say]
    dropped = () if kind_of(span.row) == IDLE else record_of(span.row).dropped
    return Entry(*msgspec.structs.astuple(heading), commands, diff(before, after), said, dropped)  # type: ignore[call-arg]


def said_in(span: Span) -> tuple[str, ...]:
    log = () if kind_of(span.row) == IDLE else record_of(span.row).log
    commands = (data for _, raw in log if isinstance(data := logged(raw), Mapping))
    return tuple(data["text"] for data in commands if data.get("type") == "Say" and "text" in data)


def last_change(
    earlier: Iterable[Span], now: World, at: At, events: Iterable[type[Event]], key: str, setting: str
) -> Entry | None:
    """The latest step after which a setting read differently, be it the record's own or a default."""
    name = None if setting == "where" and _value(now, key, setting) is ABSENT else setting
    after, sources = now, sources_of(now, key, name)
    packed = _packed(sources)
    for span in earlier:
        if kind_of(span.row) == IDLE or not _mentions(span.row, sources, packed):
            continue
        before = at(span.low)
        if not same(_value(before, key, name), _value(after, key, name)):
            entry = entry_of(span, at, events)
            log = reversed(list(_commands(span, before, at(span.high), ())))
            writers = (rule for rule, command in log if _writes(command, key, setting))
            return msgspec.structs.replace(entry, rule=next(writers, entry.rule) or None)
        after, sources = before, sources_of(before, key, name)
        packed = _packed(sources)
    if key not in after and key not in now:
        raise browse.unknown(now, key)
    return None


def known_events(events: Iterable[type[Event]]) -> tuple[type[Event], ...]:
    return (*events, Upgraded, Idle, SettingEdited)


def _packed(sources: list[tuple[str, str]]) -> list[tuple[bytes, bytes]]:
    return [(pack(key), pack(field)) for key, field in sources]


@reading()
def _mentions(row: bytes, sources: list[tuple[str, str]], packed: list[tuple[bytes, bytes]]) -> bool:
    """Searching the bytes rules out most steps without decoding them."""
    body = body_of(row)
    if not any(field in body and key in body for key, field in packed):
        return False
    return any(
        field in fields and key in keys for keys, fields in delta_of(record_of(row)) for key, field in sources
    )


def _commands(
    span: Span, before: World, after: World, known: Iterable[type[Event]]
) -> Iterator[tuple[str, c.Cmd]]:
    if kind_of(span.row) == IDLE:
        return
    record, delta = record_of(span.row), None
    for rule, raw in record.log:
        if type(data := logged(raw)) is tuple:
            delta = delta_of(record) if delta is None else delta
            yield from ((rule, command) for command in edit_commands(data, before, after, delta))
        elif (data := _message(data))["type"] == "Emit":
            yield rule, c.Emit(_event(_message(data.get("event", data)), known), data.get("actor"))
        elif "$unrecorded" not in data:
            yield rule, from_data(data, c.Cmd, known)


def _message(data: Any) -> dict[str, Any]:
    if not (isinstance(data, dict) and type(data.get("type")) is str):
        raise damaged("an event or a command has no type")
    return data


def _event(data: dict[str, Any], known: Iterable[type[Event]]) -> Event:
    try:
        return from_data(data, Event, known)
    except GameStateError:
        return UnknownEvent(data["type"], {key: thaw(value) for key, value in data.items() if key != "type"})


def _shown(value: Any) -> str:
    if isinstance(value, dict) and "type" in value:
        return f"{value['type']}({', '.join(_shown(item) for key, item in value.items() if key != 'type')})"
    return (str(value) if isinstance(value, Symbol) else repr(value))[:400]


def _value(world: World, key: str, setting: str | None) -> Any:
    """A setting or, for None, where a record is."""
    if key not in world:
        return ABSENT
    return getattr(world[key], "where", None) if setting is None else world.setting(key, setting, ABSENT)


_WRITTEN: dict[type, str] = {c.Flip: "on", c.Swing: "open", c.Move: "where"}


def _writes(command: Any, key: str, setting: str) -> bool:
    kind = type(command)
    if kind in (c.Go, c.Define):
        return setting == "where" if kind is c.Go else setting in (command.settings or ())
    return (
        str(getattr(command, "id", "")) == key
        and getattr(command, "name", _WRITTEN.get(kind, setting)) == setting
    )
