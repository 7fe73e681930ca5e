"""The declared types of a record's settings, and turning what was typed for one into its new value."""

import ast
import json
import reprlib
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

from gamestate import ABSENT, Grid, SettingError, Symbol, SymbolError, World, same, thaw
from gamestate.inspector.values import Column, is_large, item_at, items
from gamestate.model.field_types import UNDECLARED, FieldType, name_of, options_of
from gamestate.model.json_codec import setting_from_json, setting_to_json
from gamestate.state import browse

MAX_TYPED = 200_000  # characters, which still fit in one request


def types_of(world: World, address: str) -> dict[str, FieldType]:
    """The fields that a record's template declares or inherits."""
    types = browse.field_types(world, world[address].template)
    return {name: kind for name, kind in types.items() if kind != UNDECLARED}


def _type_at(world: World, address: str, name: str, path: Sequence[int]) -> FieldType | None:
    """A field's declared type. An item within it has none, and is edited by its value."""
    return None if path else types_of(world, address).get(name)


def setting(world: World, address: str, name: str) -> Any:
    value = world.setting(address, name, ABSENT)
    if value is ABSENT:
        raise SettingError(f"{address} has no setting {name!r:.200}")
    return value


def member_name(value: Any, kind: FieldType) -> str | None:
    """What a stored value is called in the field's enum, if it has one."""
    enums = (member for member in options_of(kind) if member[0] == "enum")
    return next((f"{enum[1]}.{name}" for enum in enums for name, own in enum[2:] if same(own, value)), None)


def form(world: World, address: str, name: str, path: Sequence[int]) -> dict[str, Any]:
    """The `text` to start editing a value from, and the `choices` (label, text) where there are only a few."""
    value = item_at(setting(world, address, name), path)
    if isinstance(value, Grid | Column) or len(text := _text(value)) > MAX_TYPED:
        raise SettingError("This is too large to edit as a whole. Open it, and edit one item.")
    return {"text": text, "choices": _choices(_type_at(world, address, name, path) or _kind_of(value))}


def edited(world: World, address: str, name: str, path: Sequence[int], text: str) -> Any:
    """A setting, with the item at `path` as it was typed."""
    value = setting(world, address, name)
    return _replaced(value, path, _parsed(text, _type_at(world, address, name, path), item_at(value, path)))


def _text(value: Any) -> str:
    if isinstance(value, Symbol):
        return value.printed
    if isinstance(value, tuple) and all(type(item) in (int, float) for item in value):
        return repr(value)
    return json.dumps(setting_to_json(value), ensure_ascii=False)


def _kind_of(value: Any) -> FieldType:
    return "Symbol" if isinstance(value, Symbol) else type(value).__name__


def _choices(kind: FieldType) -> list[tuple[str, str]] | None:
    choices: list[tuple[str, str]] = []
    for member in options_of(kind):
        match member:
            case "bool":
                choices += [("true", "true"), ("false", "false")]
            case "None":
                choices.append(("null", "null"))
            case ("literal", *values):
                choices += [(_text(value), _text(value)) for value in values]
            case ("enum", _, *members):
                choices += [(label, _text(value)) for label, value in members]
            case _:
                return None
    return choices


def _parsed(text: str, kind: FieldType | None, old: Any) -> Any:
    """JSON as in a save, or a Python literal. Anything else is an address or a text, where one fits."""
    value, text = _literal(text.strip()), text.strip()
    takes = options_of(kind or _kind_of(old))
    if kind == "str" and not isinstance(value, str):
        return text
    if value is not ABSENT:
        is_address = isinstance(value, str) and "Symbol" in takes and "str" not in takes and kind is not None
        return Symbol(value) if is_address else value
    if "Symbol" in takes:
        try:
            return Symbol(text)
        except SymbolError as error:
            raise SettingError(f"{text!r:.200} is not an address: {error}") from None
    if "str" in takes or any(member[0] in ("literal", "enum") for member in takes):
        return text
    wanted = f"a value of type {name_of(kind)}" if kind else "a value"
    example = "JSON or a Python literal" if is_large(old) else f"one such as {_text(old)}"
    raise SettingError(f"{reprlib.repr(text)} is not {wanted}: write {example}")


def _literal(text: str) -> Any:
    with suppress(json.JSONDecodeError, RecursionError):
        return setting_from_json(json.loads(text, parse_int=_whole))
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(text)
    return ABSENT


def _whole(digits: str) -> int:
    if len(digits) > 20:
        raise SettingError("a whole number must fit in 64 bits")
    return int(digits)


def _replaced(value: Any, path: Sequence[int], new: Any) -> Any:
    if not path:
        return new
    if isinstance(value, Grid):
        if len(path) != 2:
            raise SettingError("a grid is edited one cell at a time")
        grid = value.copy()
        grid[path[0], path[1]] = new
        return grid
    key, item = next(items(value, path[0]))
    new = _replaced(item, path[1:], new)
    if isinstance(value, Set):
        return _set_with(value, item, new)
    copy = thaw(value) if isinstance(value, Mapping) else list(value)
    copy[key] = new
    return tuple(copy) if isinstance(value, tuple) else copy


def _set_with(members: Set[Any], old: Any, new: Any) -> set[Any]:
    try:
        return {*(member for member in members if member != old), new}
    except TypeError:
        raise SettingError("a set holds only scalars, symbols and tuples of those") from None
