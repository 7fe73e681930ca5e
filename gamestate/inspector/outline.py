"""Whatever a view gives, as JSON data of bounded size."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from itertools import islice
from math import isfinite
from typing import Any

import msgspec

from gamestate import Grid, Symbol, World
from gamestate.model.json_codec import setting_to_json
from gamestate.model.lists import FrozenList
from gamestate.model.maps import FrozenSet, LinkedMap
from gamestate.model.template import Template
from gamestate.model.values import MAX_INT, MIN_INT, View

MAX_ITEMS = 50
MAX_VALUES = 2_000
MAX_DEPTH = 12
MAX_TEXT = 2_000
_EAGER = (dict, list, tuple, set, frozenset, FrozenList, FrozenSet, LinkedMap, View)


def outline(value: object) -> Any:
    """A value in the JSON form of settings, with `$type` on records and `$more` for what is left out.

    Lazy collections are named and never read, because reading one may cost the whole world.

    >>> from gamestate import Pull
    >>> outline([Pull("lamp(1)"), range(10**9)])
    [{'$type': 'Pull', 'thing': {'$symbol': 'lamp(1)'}}, {'$opaque': 'lazy range'}]
    """
    return _outline(value, MAX_DEPTH, [MAX_VALUES])


def addresses_in(value: object, limit: int | None = None) -> Iterator[str]:
    """Every symbol in an event, a command or a change: in JSON, they cannot be told from other texts.

    With a `limit`, it reads only that many items of each list.
    """
    if isinstance(value, Symbol):
        yield value.printed
    elif isinstance(value, msgspec.Struct):
        yield from addresses_in(msgspec.structs.astuple(value), limit)
    elif isinstance(value, list | tuple | FrozenList):
        for item in islice(value, limit):
            yield from addresses_in(item, limit)


def _outline(value: Any, depth: int, room: list[int]) -> Any:
    room[0] -= 1
    if isinstance(value, Enum):
        return {"$opaque": f"{type(value).__name__}.{value.name}"}
    if isinstance(value, str):
        return value[:MAX_TEXT] + ("…" if len(value) > MAX_TEXT else "")
    if isinstance(value, int) and not MIN_INT <= value <= MAX_INT:
        return {"$opaque": f"a number of {value.bit_length()} bits"}
    if value is None or isinstance(value, int | Symbol) or (isinstance(value, float) and isfinite(value)):
        return setting_to_json(value)
    if isinstance(value, World | float):
        return {"$opaque": "the whole world" if isinstance(value, World) else repr(value)}
    if isinstance(value, Grid | bytes):
        return {"$opaque": repr(value)[:MAX_TEXT]}
    fields = _fields(value)
    if depth == 0 or (fields is None and not isinstance(value, _EAGER)):
        is_lazy = depth > 0 and isinstance(value, Iterable)
        return {"$opaque": ("lazy " if is_lazy else "") + type(value).__name__}
    if fields is not None:
        return {"$type": type(value).__name__} | _entries(fields, depth, room)
    if isinstance(value, Mapping):
        return _entries(value, depth, room)
    items = [_outline(item, depth - 1, room) for item in _first(value, room)]
    return items + [{"$more": len(value) - len(items)}] * (len(items) < len(value))


def _fields(value: Any) -> dict[str, Any] | None:
    if isinstance(value, Template):
        return {name: getattr(value, name, None) for name in ("id", *value._fields)}
    if isinstance(value, msgspec.Struct):
        return msgspec.structs.asdict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return value._asdict()  # type: ignore[no-any-return]
    if isinstance(value, Iterable) or callable(value) or not hasattr(value, "__dict__"):
        return None
    return {name: item for name, item in vars(value).items() if not name.startswith("_")}


def _entries(entries: Mapping[Any, Any], depth: int, room: list[int]) -> dict[str, Any]:
    shown = {
        ("$" if str(key).startswith("$") else "") + str(key): _outline(item, depth - 1, room)
        for key, item in _first(entries.items(), room)
    }
    return shown | ({"$more": len(entries) - len(shown)} if len(shown) < len(entries) else {})


def _first(items: Iterable[Any], room: list[int]) -> Iterator[Any]:
    return (item for item in islice(items, MAX_ITEMS) if room[0] > 0)
