"""Whatever a view gives, as JSON data of bounded size."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from itertools import islice
from math import isfinite
from typing import Any

import msgspec

from gamestate import Grid, Symbol, World
from gamestate.model.frozen import FrozenList, FrozenSet
from gamestate.model.json_codec import setting_to_json
from gamestate.model.template import Template
from gamestate.model.values import MAX_INT, MIN_INT
from gamestate.tools.attributes import attributes_of

MAX_ITEMS = 50
MAX_VALUES = 2_000
MAX_DEPTH = 12
MAX_TEXT = 2_000
_EAGER: tuple[type[Any], ...] = (dict, list, tuple, set, frozenset, FrozenList, FrozenSet)


def outline(value: object) -> Any:
    """A value in the JSON form of settings, with `$type` on records and `$more` for what is left out.

    Lazy collections are named and never read, because reading one may cost the whole world.

    >>> from gamestate import Pull
    >>> outline([Pull("lamp(1)"), range(10**9)])
    [{'$type': 'Pull', 'thing': {'$symbol': 'lamp(1)'}}, {'$opaque': 'lazy range'}]
    """
    return _Outliner().outline(value, MAX_DEPTH)


def addresses_in(value: object, limit: int | None = None) -> Iterator[str]:
    """Every symbol in an event, a command or a change: in JSON, they cannot be told from other texts.

    With a `limit`, it reads only that many items of each collection.
    """
    if isinstance(value, Symbol):
        yield value.printed
    elif isinstance(value, msgspec.Struct):
        yield from addresses_in(msgspec.structs.astuple(value), limit)
    elif isinstance(value, _EAGER):
        for item in islice(value.items() if isinstance(value, Mapping) else value, limit):
            yield from addresses_in(item, limit)


class _Outliner:
    def __init__(self) -> None:
        self._values_left = MAX_VALUES

    def outline(self, value: Any, depth: int) -> Any:
        self._values_left -= 1
        if (name := _opaque(value)) is not None:
            return {"$opaque": name}
        if isinstance(value, str):
            return value[:MAX_TEXT] + ("…" if len(value) > MAX_TEXT else "")
        if isinstance(value, int | float | Symbol | None):
            return setting_to_json(value)
        if depth == 0:
            return {"$opaque": type(value).__name__}
        if (fields := _fields(value)) is not None:
            return {"$type": type(value).__name__} | self._entries(fields, depth)
        if not isinstance(value, _EAGER):
            return {"$opaque": ("lazy " if isinstance(value, Iterable) else "") + type(value).__name__}
        if isinstance(value, Mapping):
            return self._entries(value, depth)
        items = [self.outline(item, depth - 1) for item in self._first(value)]
        return [*items, {"$more": len(value) - len(items)}] if len(items) < len(value) else items

    def _entries(self, entries: Mapping[Any, Any], depth: int) -> dict[str, Any]:
        shown = {str(key): self.outline(item, depth - 1) for key, item in self._first(entries.items())}
        more = {"$more": len(entries) - len(shown)} if len(shown) < len(entries) else {}
        return setting_to_json(shown, lambda item: item) | more  # type: ignore[no-any-return]

    def _first(self, items: Iterable[Any]) -> Iterator[Any]:
        return (item for item in islice(items, MAX_ITEMS) if self._values_left > 0)


def _opaque(value: object) -> str | None:
    """What to call a value that is not sent as data."""
    match value:
        case Enum():
            return f"{type(value).__name__}.{value.name}"
        case World():
            return "the whole world"
        case Grid() | bytes():
            return repr(value)[:MAX_TEXT]
        case int() if not MIN_INT <= value <= MAX_INT:
            return f"a number of {value.bit_length()} bits"
        case float() if not isfinite(value):
            return repr(value)
    return None


def _fields(value: Any) -> dict[str, Any] | None:
    if isinstance(value, Template):
        return {name: getattr(value, name, None) for name in ("id", *value._fields)}
    if (attributes := attributes_of(value)) is not None:
        return attributes
    if isinstance(value, Iterable) or callable(value) or not hasattr(value, "__dict__"):
        return None
    return {name: item for name, item in vars(value).items() if not name.startswith("_")}
