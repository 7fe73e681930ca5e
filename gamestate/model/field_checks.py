"""Checks a value against the type of its field, and gives its stored form."""

from __future__ import annotations

import dataclasses
import json
import reprlib
from collections.abc import Callable, Iterator, Mapping, Set
from enum import Enum
from functools import lru_cache
from typing import Any, TypeAlias

from pyrsistent import PVector

from gamestate.model.annotations import values_of
from gamestate.model.field_types import MAX_NESTING, SCALARS, TAG, UNDECLARED, FieldType, choices_of, name_of
from gamestate.model.json_codec import setting_from_json
from gamestate.model.lists import FrozenList
from gamestate.model.maps import FrozenSet
from gamestate.model.suggest import suggestion
from gamestate.model.values import (
    MAX_DEPTH,
    MAX_ITEMS,
    Invalid,
    JsonArray,
    View,
    all_plain,
    each,
    each_entry,
    freeze,
    same,
    unboxed,
)

Check: TypeAlias = Callable[[Any], Any]
"""Gives the stored form of a value, or raises `Invalid`."""

_ACCEPTED: dict[str, Any] = {
    "list": list | PVector,
    "set": Set | JsonArray,
    "sequence": tuple | JsonArray,
    "dict": Mapping,
}

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80


def checker(kind: FieldType, takes_data: bool) -> Check:
    """With `takes_data`, an enum or a record may also be given in its stored form, as a command or a file does."""
    return _cached_checker(repr(kind), kind, takes_data)  # the text tells Literal[1] from Literal[True]


def item_checker(kind: FieldType, takes_data: bool, is_key: bool = False) -> Check:
    """For a part of a value. Where that may be anything, it leaves room for the levels above it."""
    check = _checker(kind, takes_data)
    return (lambda value: freeze(check(value), MAX_NESTING, [MAX_ITEMS], is_key=True)) if is_key else check


def _frozen(value: Any, depth: int = MAX_DEPTH) -> Any:
    return freeze(value, depth, [MAX_ITEMS])


def _wrong(kind: FieldType, value: Any, hint: str = "") -> Invalid:
    return Invalid(f"takes {name_of(kind)}, not {type(value).__name__} {_brief.repr(value)}{hint}")


@lru_cache(maxsize=4096)
def _cached_checker(text: str, kind: FieldType, takes_data: bool) -> Check:
    return _frozen if kind in ("Any", UNDECLARED) else _checker(kind, takes_data)


def _checker(kind: FieldType, takes_data: bool) -> Check:
    if isinstance(kind, str):
        return _scalar_checker(kind)
    family, *inner = kind
    if family in _ACCEPTED:
        return _collection_checker(kind, takes_data)
    if family == "tuple":
        return _tuple_checker(kind, inner, takes_data)
    if family == "union":
        return _union_checker(kind, takes_data)
    if family in ("namedtuple", "dataclass"):
        return _record_checker(kind, takes_data)
    return _choice_checker(kind, takes_data)


def _scalar_checker(kind: str) -> Check:
    wanted = SCALARS[kind]

    def check(value: Any) -> Any:
        if type(value) is wanted and (wanted is bool or all_plain((value,))):
            return value
        plain = unboxed(value)
        if kind == "float" and type(plain) is int and abs(plain) <= 2**53:
            return float(plain)
        if not isinstance(plain, wanted) or (kind == "int" and isinstance(plain, bool)):
            raise _wrong(
                kind, value, ": wrap it in Grid" if kind == "Grid" and hasattr(value, "dtype") else ""
            )
        return _frozen(plain, MAX_DEPTH - MAX_NESTING)

    return check


def _collection_checker(kind: tuple[Any, ...], takes_data: bool) -> Check:
    family = kind[0]
    convert = [
        item_checker(inner, takes_data, is_key=family == "set" or (family, number) == ("dict", 0))
        for number, inner in enumerate(kind[1:])
    ]

    def check(value: Any) -> Any:
        is_view = isinstance(value, View)
        items = value._value if is_view else value
        if not isinstance(items, _ACCEPTED[family]):
            raise _wrong(kind, value)
        if len(items) > MAX_ITEMS:
            raise Invalid(f"has over {MAX_ITEMS:,} items")
        if is_view:
            if same(value._items.kind, kind):
                return items
            items = value  # another field's items are checked as they read
        if family == "dict":
            return each_entry(convert[0], convert[1], items)
        if type(items) is FrozenList:
            return items.checked(lambda start, run: each(convert[0], run, start), FrozenList())
        stored = each(convert[0], items)
        if family != "set":
            return FrozenList(stored, is_checked=True) if family == "list" else tuple(stored)
        if len(members := FrozenSet(stored)) < len(stored):
            raise Invalid(f"takes {name_of(kind)}, and has an item twice")
        return members

    return check


def _tuple_checker(kind: FieldType, inner: list[FieldType], takes_data: bool) -> Check:
    checks = [item_checker(part, takes_data) for part in inner]
    is_position = inner == ["int", "int"]

    def check(value: Any) -> Any:
        if is_position and type(value) is tuple and len(value) == 2:
            x, y = value
            if type(x) is int is type(y) and -999_999 < x < 999_999 and -999_999 < y < 999_999:
                return value
        if not isinstance(value, tuple | JsonArray) or len(value) != len(checks):
            raise _wrong(kind, value)
        return tuple(each(lambda pair: pair[0](pair[1]), zip(checks, value, strict=True)))

    return check


def _union_checker(kind: tuple[Any, ...], takes_data: bool) -> Check:
    # A list first, since a tuple or a set would also take one from JSON. A float last, since it takes an int.
    members = sorted(kind[1:], key=lambda member: (member[0] != "list", member == "float"))
    checks = [item_checker(member, takes_data) for member in members]

    def check(value: Any) -> Any:
        inner_error = None
        for member in checks:
            try:
                return member(value)
            except Invalid as error:
                inner_error = error if error.path else inner_error
        raise inner_error or _wrong(kind, value)

    return check


def _record_checker(kind: tuple[Any, ...], takes_data: bool) -> Check:
    """A part that data lacks takes its default, so that equal records are always stored alike."""
    family, name, *parts = kind
    checks = {part: item_checker(inner, takes_data) for part, inner, _ in parts}
    defaults = {part: text for part, _, text in parts}
    check_tuple = _tuple_checker(kind, [inner for _, inner, _ in parts], takes_data)

    def default(part: str) -> Any:
        try:
            return setting_from_json(json.loads(defaults[part] or ""))
        except (ValueError, RecursionError):
            raise Invalid(f"takes {name}, which needs the field {part!r}") from None

    def check(value: Any) -> Any:
        is_instance = type(value).__name__ == name
        if not (is_instance or takes_data):
            raise _wrong(kind, value)
        if family == "namedtuple":
            if isinstance(value, tuple | JsonArray) and len(value) < len(checks):
                value = (*value, *map(default, list(checks)[len(value) :]))
            return check_tuple(value)
        if is_instance and dataclasses.is_dataclass(value):
            value = {TAG: name} | values_of(value)
        if not isinstance(value, Mapping):
            raise _wrong(kind, value)
        for part in value:
            if part not in checks and (part, value[part]) != (TAG, name):  # a command's data is always tagged
                raise Invalid(f"takes {name}, which has no field {part!r:.80}{suggestion(str(part), checks)}")
        pairs = {part: (checks[part], value[part] if part in value else default(part)) for part in checks}
        return each_entry(str, lambda pair: pair[0](pair[1]), pairs)

    return check


def _choice_checker(kind: tuple[Any, ...], takes_data: bool) -> Check:
    family, values = kind[0], list(choices_of(kind))
    texts = {value for value in values if type(value) is str and family == "literal"}

    def check(value: Any) -> Any:
        if type(value) is str and value in texts:
            return value
        is_member = family != "literal" and isinstance(value, Enum) and type(value).__name__ == kind[1]
        if is_member or family == "literal" or (takes_data and not isinstance(value, Enum)):
            plain = value.value if is_member else tuple(value) if type(value) is JsonArray else unboxed(value)
            if family == "flag" and type(plain) is int and plain >= 0:
                if not plain & ~sum({bit for known in values for bit in _bits(known)}):
                    return plain
            elif found := [known for known in values if same(known, plain)]:
                return found[0]
        options = list(map(repr, values))
        if family != "literal" and not takes_data:
            options = [f"{kind[1]}.{name}" for name, _ in kind[2:]]
        hint = suggestion(value, map(str, texts)) if type(value) is str else ""
        raise _wrong(
            kind,
            value,
            hint or f"; its values are {', '.join(options[:12])}" + (", …" if len(options) > 12 else ""),
        )

    return check


def _bits(number: int) -> Iterator[int]:
    return (1 << bit for bit in range(number.bit_length()) if number >> bit & 1)
