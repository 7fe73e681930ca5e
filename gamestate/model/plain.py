"""Events, commands and settings as plain data: the form that JSON, traces and waiting commands share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from typing import Any, TypeVar, get_args

from gamestate.model.annotations import alternatives, is_subclass
from gamestate.model.commands import COMMANDS, Cmd
from gamestate.model.errors import MessageError, UnknownType
from gamestate.model.events import BUILT_IN_EVENTS, Event
from gamestate.model.message import Message, fields_of
from gamestate.model.records import Carried, Door, Open, Placed, SetAside, Shut, Way
from gamestate.model.values import MAX_DEPTH, MAX_FACT_DEPTH, FrozenList, freeze_setting
from symbols import Symbol, SymbolError, parse_sym

M = TypeVar("M", bound=Message)
_BUILT_IN: tuple[type[Message], ...] = (
    *COMMANDS,
    *BUILT_IN_EVENTS,
    Placed,
    SetAside,
    Carried,
    Open,
    Door,
    Shut,
    Way,
)


def setting_to_json(value: Any) -> Any:
    """A frozen setting as JSON data. A symbol is `{"$symbol": text}`; a map's own `$` keys gain a `$`."""
    if isinstance(value, Symbol):
        return {"$symbol": value.printed}
    if isinstance(value, dict):
        return {"$" * key.startswith("$") + key: setting_to_json(item) for key, item in value.items()}
    return [setting_to_json(item) for item in value] if type(value) is FrozenList else value


def setting_from_json(data: Any, depth: int = 0) -> Any:
    """The value that `setting_to_json` wrote. Whether it can be a setting is checked when it is written."""
    if depth > MAX_FACT_DEPTH:
        return data
    if isinstance(data, list):
        return [setting_from_json(item, depth + 1) for item in data]
    if not isinstance(data, dict):
        return data
    if data.keys() == {"$symbol"}:
        return parse_sym(data["$symbol"])
    return {
        key[1:] if str(key).startswith("$$") else key: setting_from_json(item, depth + 1)
        for key, item in data.items()
    }


def message_to_json(message: Message) -> dict[str, Any]:
    """An event or a command as JSON data.

    >>> from gamestate import Leave
    >>> message_to_json(Leave("house(hall)", "N"))
    {'type': 'Leave', 'place': 'house(hall)', 'dir': 'N'}
    """
    return to_data(message, str, setting_to_json)


def event_from_json(data: object, events: Iterable[type[Event]] = ()) -> Event:
    """The event that `message_to_json` wrote. `events` lists a game's own classes: pass `rules.events`.

    >>> event_from_json({"type": "Tick", "ms": 16})
    Tick(ms=16)
    """
    return from_data(data, Event, events, setting_from_json)


def event_among(data: object, events: tuple[type[Event], ...]) -> Event:
    """As `event_from_json`, but with no class besides these."""
    return _read(data, (Event,), events, setting_from_json, "$")  # type: ignore[no-any-return]


def command_from_json(data: object, events: Iterable[type[Event]] = ()) -> Cmd:
    """The command that `message_to_json` wrote. `events` lists the game's own events, for `Emit`."""
    return from_data(data, Cmd, events, setting_from_json)


def to_data(
    message: Message, symbol: Callable[[Symbol], Any], setting: Callable[[Any], Any]
) -> dict[str, Any]:
    """A message as a map. `symbol` writes its addresses, and `setting` its untyped fields."""

    def typed(value: Any) -> Any:
        if isinstance(value, Symbol):
            return symbol(value)
        if isinstance(value, Message):
            return to_data(value, symbol, setting)
        if isinstance(value, list | tuple):
            return [typed(item) for item in value]
        if isinstance(value, dict):
            return {key: typed(item) for key, item in value.items()}
        return value.value if isinstance(value, Enum) else value

    if not isinstance(message, Message) or (isinstance(message, Cmd) and type(message) not in COMMANDS):
        raise MessageError(f"{message!r:.200} is neither an event nor one of gamestate's commands")
    data: dict[str, Any] = {"type": type(message).__name__}
    for field in fields_of(type(message)):
        value = getattr(message, field.name)
        if value is field.default and message.__struct_config__.omit_defaults:
            continue
        if _is_untyped(field.type):
            data[_key(field.name)] = setting(freeze_setting(message, field.name, value))
        else:
            data[_key(field.name)] = typed(value)
            freeze_setting(message, field.name, data[_key(field.name)])  # refuses what no file could hold
    return data


def from_data(data: object, base: type[M], events: Iterable[type[Event]], setting: Callable[[Any], Any]) -> M:
    """The message that `to_data` wrote. Only built-in classes, `events` and their subclasses are ever made."""
    given = tuple(events)
    known = (*given, *_BUILT_IN, *_subclasses(given))
    return _read(data, (base,), known, setting, "$")  # type: ignore[no-any-return]


def check_command(data: object) -> None:
    """Refuse data that is no command. A game's own event, in an `Emit`, can be checked only by its rules."""
    if isinstance(data, dict) and data.get("type") == "Emit" and isinstance(data.get("event"), dict):
        data = data | {"event": {"type": "Tick", "ms": 0}}
    from_data(data, Cmd, (), lambda value: value)


def _subclasses(events: Iterable[type[Event]]) -> Iterator[type[Event]]:
    """Rules answer these too. Of two with one name, the one declared last comes first."""
    for event in events:
        for subclass in reversed(event.__subclasses__()):
            yield subclass
            yield from _subclasses((subclass,))


def _is_untyped(annotation: Any) -> bool:
    """Whether a field's type cannot tell a symbol from its text, so that its value must."""
    return annotation in (Any, object, list, tuple, dict) or any(map(_is_untyped, get_args(annotation)))


def _key(field: str) -> str:
    return "type_" if field == "type" else field


def _read(
    data: object,
    bases: tuple[type, ...],
    known: tuple[type[Message], ...],
    setting: Callable[[Any], Any],
    path: str,
) -> Any:
    kinds = {kind.__name__: kind for kind in reversed(known) if issubclass(kind, bases)}
    if not isinstance(data, Mapping) or not isinstance(data.get("type"), str):
        raise MessageError(f'{path}: expected an object with a "type", one of {", ".join(sorted(kinds))}')
    if data["type"] not in kinds:
        raise UnknownType(
            f"{path}: unknown type {data['type'][:80]!r}; expected one of {', '.join(sorted(kinds))}"
        )
    if path.count(".") > MAX_DEPTH:
        raise MessageError(f"{path}: messages nest at most {MAX_DEPTH} deep")
    kind = kinds[data["type"]]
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
            value = _read(value, inner, (*known, *inner), setting, f"{path}.{key}")
        try:
            values[field.name] = setting(value) if _is_untyped(field.type) else value
        except SymbolError as error:
            raise MessageError(f"{path}.{key}: {error}") from None
    try:
        return kind(**values)
    except (ValueError, TypeError) as error:  # ours, or those of a game's own __post_init__
        raise MessageError(f"{path}: {kind.__name__} is malformed: {error}") from None
