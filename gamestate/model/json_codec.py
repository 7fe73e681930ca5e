"""Settings as JSON data. What JSON lacks is an object with one key that starts with `$`."""

import binascii
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from typing import Any

from gamestate.model.errors import SettingError
from gamestate.model.frozen import FrozenList, FrozenSet
from gamestate.model.grid import Grid
from gamestate.model.values import MAX_METADATA_DEPTH, JsonArray
from symbols import Symbol, parse_sym


def setting_to_json(value: Any, convert: Callable[[Any], Any] | None = None) -> Any:
    """A frozen setting as JSON data. A map's own `$` keys gain a `$`. `convert` writes the parts of a value.

    >>> setting_to_json({"at": (1, Symbol("hall")), "$": {1: b"a"}})
    {'at': {'$tuple': [1, {'$symbol': 'hall'}]}, '$$': {'$map': [[1, {'$bytes': 'YQ=='}]]}}
    """
    convert = convert or setting_to_json
    match value:
        case None | str() | int() | float():
            return value
        case Symbol():
            return {"$symbol": value.printed}
        case FrozenList():
            return list(map(convert, value))
        case tuple() | FrozenSet():
            return {"$tuple" if isinstance(value, tuple) else "$set": list(map(convert, value))}
        case Mapping() if all(type(key) is str for key in value):
            return {("$" if key.startswith("$") else "") + key: convert(item) for key, item in value.items()}
        case Mapping():
            return {"$map": [[convert(key), convert(item)] for key, item in value.items()]}
        case bytes():
            return {"$bytes": b64encode(value).decode()}
        case Grid():
            cells = value.tolist()
            return {"$grid": cells if all(value.shape) else {"kind": value.kind, "shape": list(value.shape)}}
    return value


def setting_from_json(data: Any, depth: int = 0) -> Any:
    """The value that `setting_to_json` wrote. Whether it can be a setting is checked when it is written."""
    if depth > MAX_METADATA_DEPTH or not isinstance(data, list | dict):
        return data
    if isinstance(data, list):
        return JsonArray([setting_from_json(item, depth + 1) for item in data])
    if len(data) == 1 and (tag := next(iter(data))) in _TAGS:
        try:
            return _tagged(tag, data[tag], depth + 1)
        except (TypeError, KeyError, binascii.Error):
            raise SettingError(f"{tag!r} takes {_TAGS[tag]}, not {data[tag]!r:.200}") from None
    return {
        key[1:] if str(key).startswith("$$") else key: setting_from_json(item, depth + 1)
        for key, item in data.items()
    }


_TAGS = {
    "$symbol": "a text",
    "$tuple": "a list",
    "$set": "a list of scalars, symbols or tuples",
    "$map": "a list of [key, value] pairs, each key once",
    "$bytes": "a text in base 64",
    "$grid": "a list of lists",
}


def _tagged(tag: str, data: Any, depth: int) -> Any:
    match tag, data:
        case "$symbol", _:
            return parse_sym(data)
        case "$tuple", list():
            return tuple([setting_from_json(item, depth) for item in data])
        case "$set", list():
            return frozenset([_key(item, depth) for item in data])
        case "$map", list() if all(type(pair) is list and len(pair) == 2 for pair in data):
            entries = {_key(key, depth): setting_from_json(item, depth) for key, item in data}
            if len(entries) == len(data):
                return entries
        case "$bytes", str() if data.isascii():
            return b64decode(data, validate=True)
        case "$grid", list():
            return Grid(data)
        case "$grid", dict():
            return Grid.from_bytes(data["kind"], data["shape"], b"")
    raise TypeError


def _key(data: Any, depth: int) -> Any:
    """An array can only be a tuple here."""
    is_array = isinstance(data, list) and depth <= MAX_METADATA_DEPTH
    return tuple([_key(item, depth + 1) for item in data]) if is_array else setting_from_json(data, depth)
