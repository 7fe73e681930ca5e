"""Events, commands and settings as plain data: the form that JSON, traces and waiting commands share."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from enum import Enum
from functools import lru_cache
from os.path import commonpath
from typing import Any, TypeVar

from gamestate.model.annotations import alternatives, is_subclass, values_of
from gamestate.model.commands import COMMANDS, Cmd
from gamestate.model.errors import MessageError, SettingError, UnknownType
from gamestate.model.events import BUILT_IN_EVENTS, Event, Notice, from_player
from gamestate.model.field_types import TAG, FieldType, all_types, choices_of, family_of, has_any, options_of
from gamestate.model.frozen import FrozenList, FrozenSet
from gamestate.model.json_codec import setting_from_json, setting_to_json
from gamestate.model.message import Message, fields_of, is_unset
from gamestate.model.records import Carried, Door, Open, Placed, SetAside, Shut, Way
from gamestate.model.values import (
    MAX_DEPTH,
    MAX_METADATA_DEPTH,
    all_plain,
    freeze_setting,
    sorted_map,
    thaw,
)
from symbols import Symbol, SymbolError

M = TypeVar("M", bound=Message)
_OUTER_LEVELS = {"settings": 1, "fields": 1, "event": 2}  # the maps around the values in these fields
_BUILT_IN: tuple[type[Message], ...] = (
    *COMMANDS,
    *BUILT_IN_EVENTS,
    Notice,
    Placed,
    SetAside,
    Carried,
    Open,
    Door,
    Shut,
    Way,
)


def message_to_json(message: Message) -> dict[str, Any]:
    """An event or a command as JSON data.

    >>> from gamestate import Leave
    >>> message_to_json(Leave("house(hall)", "N"))
    {'type': 'Leave', 'place': 'house(hall)', 'dir': 'N'}
    """
    data, fields = to_data(message), {_key(field.name): field for field in fields_of(type(message))}
    as_json = {"type": data["type"]}
    for key, field in fields.items():
        value = getattr(message, field.name)
        if key not in data:
            continue
        if isinstance(value, Message):
            as_json[key] = message_to_json(value)
        elif _needs_marks(field.kind) and not (
            isinstance(value, Symbol) and "Symbol" in options_of(field.kind)
        ):
            as_json[key] = setting_to_json(data[key])
        else:
            as_json[key] = _typed_to_json(data[key])
    return as_json


def event_from_json(data: object, events: Iterable[type[Event]] = ()) -> Event:
    """The event that `message_to_json` wrote. `events` lists a game's own classes: pass `rules.events`.

    >>> event_from_json({"type": "Tick", "ms": 16})
    Tick(ms=16)
    """
    return from_player(from_data(data, Event, events, setting_from_json))


def event_among(data: object, events: tuple[type[Event], ...]) -> Event:
    """As `event_from_json`, but with no class besides these."""
    return from_player(_read(data, (Event,), events, setting_from_json, "$"))  # type: ignore[no-any-return]


def command_from_json(data: object, events: Iterable[type[Event]] = ()) -> Cmd:
    """The command that `message_to_json` wrote. `events` lists the game's own events, for `Emit`."""
    return from_data(data, Cmd, events, setting_from_json)


def to_data(message: Message) -> dict[str, Any]:
    """A message as a frozen map of its "type" and its fields. Raises `SettingError` if no file could hold it."""
    if not isinstance(message, Message) or (isinstance(message, Cmd) and type(message) not in COMMANDS):
        raise MessageError(f"{message!r:.200} is neither an event nor one of gamestate's commands")
    data: dict[str, Any] = {"type": type(message).__name__}
    for field in fields_of(type(message)):
        value = getattr(message, field.name)
        if field.name in message._optional and is_unset(value):
            continue
        if all_plain((value,)):
            data[_key(field.name)] = value
            continue
        # A command's value is checked against its field when it is run, where an enum or a dataclass is restored.
        if message._checks_any or not has_any(field.kind, "Any"):
            value = field.check(value)
            if not _holds_messages(field.kind):
                data[_key(field.name)] = value
                continue
        value = as_data(value)
        depth = MAX_DEPTH + _OUTER_LEVELS.get(field.name, 0)
        data[_key(field.name)] = freeze_setting(message, field.name, value, depth)
    return sorted_map(data)


def as_data(value: Any, depth: int = MAX_METADATA_DEPTH) -> Any:
    """Enums, dataclasses and messages as plain values. A field's type tells how to read them back.

    A dataclass gains its name, since its field may hold one of several.
    """
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, Message):
        return to_data(value)
    if not depth or type(value) is FrozenSet:
        return value
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {TAG: type(value).__name__} | values_of(value)
    if isinstance(value, dict):
        return {_as_key(key): as_data(item, depth - 1) for key, item in value.items()}
    if isinstance(value, Set):
        return _as_key(value)
    if isinstance(value, list | tuple | FrozenList) and not all_plain(value):
        items = [as_data(item, depth - 1) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    return value


def _as_key(key: Any) -> Any:
    """A dataclass stays, to be refused, since a map cannot be a key."""
    key = key.value if isinstance(key, Enum) else key
    if isinstance(key, tuple | Set) and not all_plain(key):
        return (tuple if isinstance(key, tuple) else frozenset)(map(_as_key, key))
    return key


def _typed_to_json(value: Any) -> Any:
    """A field's type says what is an address, a tuple or a set, so those need no marks."""
    if isinstance(value, Symbol):
        return value.printed
    if isinstance(value, tuple | FrozenList | FrozenSet):
        return list(map(_typed_to_json, value))
    return setting_to_json(value, _typed_to_json)


def from_data(
    data: object, base: type[M], events: Iterable[type[Event]], setting: Callable[[Any], Any] = thaw
) -> M:
    """The message that `to_data` wrote. Only built-in classes, `events` and their subclasses are ever made."""
    given = tuple(events)
    known = (*given, *_BUILT_IN, *event_subclasses(given))
    return _read(data, (base,), known, setting, "$")  # type: ignore[no-any-return]


def check_command(data: object) -> None:
    """Refuse data that is no command. A game's own event, in an `Emit`, can be checked only by its rules."""
    if isinstance(data, dict) and data.get("type") == "Emit" and isinstance(data.get("event"), Mapping):
        data = data | {"event": {"type": "Tick", "ms": 0}}
    from_data(data, Cmd, ())


def event_subclasses(events: Iterable[type[Event]]) -> Iterator[type[Event]]:
    """Rules answer these too. Of two with one name, the one declared last comes first."""
    for event in events:
        for subclass in reversed(event.__subclasses__()):
            yield subclass
            yield from event_subclasses((subclass,))


def _needs_marks(kind: FieldType) -> bool:
    """Whether a field's type cannot tell a symbol from its text, or a tuple from a list, so that its value must."""
    for inner in all_types(kind):
        forms = [form for option in options_of(inner) for form in _json_forms(option)]
        if inner == "Any" or len(set(forms)) < len(forms):
            return True
    return False


def _json_forms(kind: Any) -> set[str]:
    if kind[0] in ("enum", "literal"):
        return {
            "text" if type(value) is str else "array"
            for value in choices_of(kind)
            if type(value) in (str, tuple)
        }
    family = family_of(kind)
    if family in ("list", "set", "sequence", "tuple", "namedtuple"):
        return {"array"}
    return {"text"} if family in ("str", "Symbol") else {"object"} if family == "dataclass" else set()


@lru_cache(maxsize=1024)
def _holds_messages(kind: FieldType) -> bool:
    return has_any(kind, "message")


def _key(field: str) -> str:
    return "type_" if field == "type" else field


@lru_cache(maxsize=64)
def _by_name(known: tuple[type[Message], ...], bases: tuple[type, ...]) -> dict[str, type[Message]]:
    return {kind.__name__: kind for kind in reversed(known) if issubclass(kind, bases)}


def _notice(data: Mapping[str, Any], known: tuple[type[Message], ...]) -> type[Message] | None:
    """One with no listener is among no game's events. Of two with one name, it takes that declared nearest to them."""
    paths = {kind.__module__.replace(".", "/") for kind in known if kind not in _BUILT_IN}

    def nearness(kind: type) -> int:
        return max((len(commonpath([kind.__module__.replace(".", "/"), path])) for path in paths), default=0)

    named = (kind for kind in event_subclasses((Notice,)) if kind.__name__ == data["type"])
    return max(named, key=nearness, default=None)


def _read(
    data: object,
    bases: tuple[type, ...],
    known: tuple[type[Message], ...],
    setting: Callable[[Any], Any],
    path: str,
) -> Any:
    kinds = _by_name(known, bases)
    if not isinstance(data, Mapping) or not isinstance(data.get("type"), str):
        raise MessageError(f'{path}: expected an object with a "type", one of {", ".join(sorted(kinds))}')
    kind = kinds.get(data["type"]) or (_notice(data, known) if Notice in kinds.values() else None)
    if kind is None:
        names = ", ".join(sorted(kinds.keys() - {"Notice"}))
        raise UnknownType(f"{path}: unknown type {data['type'][:80]!r}; expected one of {names}")
    if path.count(".") > MAX_DEPTH:
        raise MessageError(f"{path}: messages nest at most {MAX_DEPTH} deep")
    fields = {_key(field.name): field for field in fields_of(kind)}
    if unknown := [key for key in data if key != "type" and key not in fields]:
        raise MessageError(f"{path}: {kind.__name__} has no field {unknown[0]!r}; it has {list(fields)}")
    values = {}
    for key, field in fields.items():
        if key not in data:
            if field.required:
                raise MessageError(f"{path}: {kind.__name__} needs the field {key!r}")
            continue
        value, options = data[key], alternatives(field.type)
        inner = tuple(option for option in options if is_subclass(option, Message))
        if inner and (isinstance(value, Mapping) or inner == options):
            values[field.name] = _read(value, inner, (*known, *inner), setting, f"{path}.{key}")
            continue
        try:
            values[field.name] = setting(value)
        except (SymbolError, SettingError) as error:
            raise MessageError(f"{path}.{key}: {error}") from None
    try:
        return kind(**values)
    except (ValueError, TypeError) as error:  # ours, or those of a game's own __post_init__
        raise MessageError(f"{path}: {kind.__name__} is malformed: {error}") from None
