"""A logged step, read back for a person: `store.entry` and `store.why`."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from gamestate.history.parts import SETTING_PART, TEMPLATE_PART
from gamestate.history.records import read_record
from gamestate.history.timeline import Timeline
from gamestate.model import commands as c
from gamestate.model.changes import ABSENT, Change
from gamestate.model.errors import GameStateError
from gamestate.model.events import Event
from gamestate.model.packing import unpack
from gamestate.model.plain import from_data
from gamestate.model.values import same
from gamestate.state.patching import diff
from gamestate.state.rows import TEMPLATE
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import trusted
from symbols.syntax import cached_heads

At = Callable[[int], World]


class Upgraded(Event):
    """The step that `Store.open` logs when it brings a game from one version to another."""

    old: int
    new: int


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


def heading_at(timeline: Timeline, events: Iterable[type[Event]], step: int) -> Heading:
    record = read_record(timeline.record(step))
    actor = None if record.actor is None else trusted(record.actor)
    return Heading(step, _event(logged(record.event), known_events(events)), actor, record.rule)


def entry_at(timeline: Timeline, at: At, events: Iterable[type[Event]], step: int) -> Entry:
    record, known = read_record(timeline.record(step)), known_events(events)
    commands = [command for _, data in record.log if (command := _command(logged(data), known))]
    said = [command.text for command in commands if type(command) is c.Say]
    heading = heading_at(timeline, events, step)
    changes = diff(at(step - 1), at(step))
    return Entry(step, heading.event, heading.actor, heading.rule, commands, changes, said, record.dropped)


def last_change(
    timeline: Timeline, at: At, events: Iterable[type[Event]], key: str, setting: str
) -> Entry | None:
    """The latest step after which a setting read differently, be it the record's own or a default."""
    until = timeline.head.position
    after = at(until)
    moves = setting == "where" and _reading(after, key, setting) is ABSENT
    while step := timeline.last_touching({key} if moves else _sources(after, key, setting), until):
        before, until = at(step - 1), step - 1
        if not same(*(_where(w, key) if moves else _reading(w, key, setting) for w in (before, after))):
            entry = entry_at(timeline, at, events, step)
            log = [(rule, logged(data)) for rule, data in read_record(timeline.record(step)).log]
            writers = (rule for rule, data in reversed(log) if _writes(data, key, setting))
            return msgspec.structs.replace(entry, rule=next(writers, entry.rule))
        after = before
    if key not in after and key not in at(timeline.head.position):
        raise after.table.unknown(key)
    return None


def known_events(events: Iterable[type[Event]]) -> tuple[type[Event], ...]:
    return (*events, Upgraded)


def logged(data: msgspec.Raw) -> dict[str, Any]:
    """An event or a command in its data form."""
    try:
        return _listed(unpack(memoryview(data)))  # type: ignore[no-any-return]
    except GameStateError as error:
        name = msgspec.msgpack.decode(data, type=dict[str, msgspec.Raw])["type"]
        return {"type": msgspec.msgpack.decode(name), "$unrecorded": str(error)}


def event_of(data: object, known: Iterable[type[Event]]) -> Event:
    return from_data(data, Event, known, _listed)


def _event(data: dict[str, Any], known: Iterable[type[Event]]) -> Event:
    try:
        return event_of(data, known)
    except GameStateError:
        return UnknownEvent(data["type"], {key: value for key, value in data.items() if key != "type"})


def _command(data: dict[str, Any], known: Iterable[type[Event]]) -> c.Cmd | None:
    if data["type"] == "Emit":
        return c.Emit(_event(data.get("event", data), known), data.get("actor"))
    return None if "$unrecorded" in data else from_data(data, c.Cmd, known, _listed)


def _listed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _listed(item) for key, item in value.items()}
    return list(map(_listed, value)) if isinstance(value, tuple | list) else value


def _shown(value: Any) -> str:
    if isinstance(value, dict) and "type" in value:
        return f"{value['type']}({', '.join(_shown(item) for key, item in value.items() if key != 'type')})"
    return (str(value) if isinstance(value, Symbol) else repr(value))[:400]


def _reading(world: World, key: str, setting: str) -> Any:
    return world.setting(key, setting, ABSENT) if key in world else ABSENT


def _where(world: World, key: str) -> Any:
    row = world.table.get(key)
    return row and (row.shape.kind, row.holder)


def _sources(world: World, key: str, setting: str) -> set[str]:
    """The parts that a setting's value depends on."""
    row = world.table.get(key)
    templates = cached_heads(row.shape.template) if row else ()
    return {key + SETTING_PART + setting, key + TEMPLATE_PART, *(TEMPLATE + head for head in templates)}


_WRITTEN = {"Flip": "on", "Swing": "open", "Move": "where"}


def _writes(command: dict[str, Any], key: str, setting: str) -> bool:
    kind = command["type"]
    if kind in ("Go", "Define"):
        return setting == "where" if kind == "Go" else setting in (command.get("settings") or ())
    return str(command.get("id")) == key and command.get("name", _WRITTEN.get(kind, setting)) == setting
