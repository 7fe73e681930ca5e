"""The type of a declared field, as data that a world can hold, and the check of a value against it.

A type is one of SCALARS' names, or a tuple that starts with its kind. docs/save-format.md lists them.
"""

from __future__ import annotations

import dataclasses
import json
import reprlib
from collections.abc import Callable, Iterator, Mapping, Set
from enum import Enum, Flag
from functools import lru_cache
from types import NoneType
from typing import Any, Final, Literal, TypeAlias, get_args, get_origin

from pyrsistent import PVector

from gamestate.model.absent import ABSENT
from gamestate.model.annotations import default_of, is_subclass, members_of, parts_of, values_of
from gamestate.model.grid import Grid
from gamestate.model.json_codec import setting_from_json, setting_to_json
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
from symbols import Symbol

FieldType: TypeAlias = str | tuple[Any, ...]
Check: TypeAlias = Callable[[Any], Any]
"""Gives the stored form of a value, or raises `Invalid`."""

SCALARS: Final[dict[str, Any]] = {
    "None": NoneType,
    "bool": bool,
    "int": int,
    "float": float,
    "str": str,
    "bytes": bytes,
    "Symbol": Symbol,
    "Grid": Grid,
    "Any": object,
    "undeclared": object,
}
# Between an upgrade step and the classes, a field may hold anything, or be absent.
UNDECLARED: Final = "undeclared"
MAX_NESTING = 16
TAG = "type"  # the key that names a dataclass, where a field may hold one of several

_ACCEPTED: dict[str, Any] = {
    "list": list | PVector,
    "set": Set | JsonArray,
    "sequence": tuple | JsonArray,
    "dict": Mapping,
}
_ENUM_VALUES = (str, int, float, bool, NoneType)
_STORED_AS = {"dataclass": "dict", "namedtuple": "tuple", "sequence": "tuple", "None": "NoneType"}

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80


def type_of(annotation: Any, depth: int = MAX_NESTING, is_tagged: bool = False) -> FieldType:
    """Raises `Invalid` for what cannot be a field's type."""
    if not depth:
        raise Invalid(f"nests over {MAX_NESTING} deep, or contains itself")
    members = members_of(annotation)
    if len(members) > 1:
        is_tagged = sum(map(dataclasses.is_dataclass, members)) > 1
        return _union([type_of(member, depth - 1, is_tagged) for member in members])
    annotation = members[0]
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin is Literal:
        if any(isinstance(value, Enum | bytes) for value in arguments):
            raise Invalid("is a Literal of something other than texts, whole numbers, bools and None")
        return "literal", *arguments
    if is_subclass(origin, Enum):
        values = ((name, _enum_value(member.value)) for name, member in origin.__members__.items())
        return "flag" if issubclass(origin, Flag) else "enum", origin.__name__, *values
    if origin in (list, set, frozenset, dict, tuple):
        inner = [type_of(argument, depth - 1) for argument in arguments if argument is not ...]
        if origin is tuple:
            return (
                ("tuple", *inner) if arguments and ... not in arguments else ("sequence", *(inner or ["Any"]))
            )
        if origin is not list and inner and not _is_hashable(inner[0]):
            raise Invalid(
                f"has {name_of(inner[0])} as a key or in a set: use a scalar, a Symbol, an enum, a tuple or a "
                "NamedTuple"
            )
        return "set" if origin is frozenset else origin.__name__, *(inner or ["Any"] * (1 + (origin is dict)))
    if is_subclass(origin, tuple) and hasattr(origin, "_fields"):
        return "namedtuple", origin.__name__, *_parts(origin, depth)
    if dataclasses.is_dataclass(origin) and isinstance(origin, type):
        if not origin.__dataclass_params__.frozen:  # type: ignore[attr-defined]
            raise Invalid(f"holds the dataclass {origin.__name__}, which needs frozen=True")
        tag = [(TAG, ("literal", origin.__name__), None)] if is_tagged else []
        if is_tagged and TAG in parts_of(origin):
            raise Invalid(
                f"may hold one of several dataclasses, so {origin.__name__} cannot have a field {TAG!r}"
            )
        return "dataclass", origin.__name__, *tag, *_parts(origin, depth)
    for name, kind in SCALARS.items():
        if origin is kind or (name == "Symbol" and is_subclass(origin, Symbol)):
            return name
    if origin is Any:
        return "Any"
    hint = "; to refer to another record, use its id, a Symbol" if hasattr(origin, "_template") else ""
    raise Invalid(f"cannot hold a {getattr(origin, '__name__', origin)}{hint}")


def is_valid(kind: Any, depth: int = MAX_NESTING) -> bool:
    """Whether data from a file is a type."""
    if type(kind) is not tuple or not depth:
        return type(kind) is str and kind in SCALARS
    match kind:
        case ("list" | "set" | "sequence", _) | ("dict", _, _) | ("tuple" | "union", *_):
            return all(is_valid(inner, depth - 1) for inner in kind[1:])
        case ("literal", *values):
            return all(type(value) in (str, int, bool, NoneType) for value in values)
        case ("enum", str(), *members):
            return all(map(_is_valid_member, members))
        case ("flag", str(), *members):
            return all(_is_valid_member(member) and type(member[1]) is int for member in members)
        case ("namedtuple" | "dataclass", str(), *parts):
            return all(_is_valid_part(part, depth - 1) for part in parts)
    return False


def _is_valid_member(member: Any) -> bool:
    match member:
        case tuple((str(), value)):
            return _is_enum_value(value)
    return False


def _is_valid_part(part: Any, depth: int) -> bool:
    match part:
        case tuple((str(), kind, str() | None)):
            return is_valid(kind, depth)
    return False


def name_of(kind: FieldType) -> str:
    """A type as it is written in Python.

    >>> name_of(type_of(dict[str, tuple[int, int] | None]))
    'dict[str, tuple[int, int] | None]'
    """
    match kind:
        case str():
            return kind
        case ("union", *members):
            return " | ".join(map(name_of, members))
        case ("literal", *values):
            return f"Literal[{', '.join(map(repr, values))}]"
        case ("sequence", inner):
            return f"tuple[{name_of(inner)}, ...]"
        case ("enum" | "flag" | "namedtuple" | "dataclass", name, *_):
            return str(name)
    return f"{kind[0]}[{', '.join(map(name_of, kind[1:]))}]"


def checker(kind: FieldType, takes_data: bool) -> Check:
    """With `takes_data`, an enum or a record may also be given in its stored form, as a command or a file does."""
    return _cached_checker(repr(kind), kind, takes_data)  # the text tells Literal[1] from Literal[True]


def _is_enum_value(value: Any) -> bool:
    return all(map(_is_enum_value, value)) if isinstance(value, tuple) else type(value) in _ENUM_VALUES


def _enum_value(value: Any) -> Any:
    if not _is_enum_value(value):
        raise Invalid(
            f"holds an enum with the value {_brief.repr(value)}: use texts, numbers or tuples of those"
        )
    return _frozen(value)


def _parts(record: Any, depth: int) -> Iterator[tuple[str, FieldType, str | None]]:
    """Each field's name, type and default. A default is JSON text, since a type holds only plain data."""
    for name, annotation in parts_of(record).items():
        kind = type_of(annotation, depth - 1)
        if dataclasses.is_dataclass(record):
            default = default_of(record.__dataclass_fields__[name])
        else:
            default = record._field_defaults.get(name, ABSENT)
        try:
            text = json.dumps(setting_to_json(item_checker(kind, False)(default)))
        except Invalid:  # it has none, or one that its own type does not allow
            text = None
        yield name, kind, text


def _is_hashable(kind: FieldType) -> bool:
    """Whether its stored form can be a key."""
    match kind:
        case "Grid" | ("list" | "dict" | "dataclass", *_):
            return False
        case ("namedtuple", _, *parts):
            return all(_is_hashable(inner) for _, inner, _ in parts)
        case ("tuple" | "sequence" | "union", *inner):
            return all(map(_is_hashable, inner))
    return True


def _stored_as(kind: FieldType) -> set[str]:
    """The kinds of plain value that stand for a type's values."""
    match kind:
        case ("enum" | "flag", _, *members):
            return {type(value).__name__ for _, value in members}
        case ("literal", *values):
            return {type(value).__name__ for value in values}
        case ("dataclass", name, (first, ("literal", tag), _), *_) if (first, tag) == (TAG, name):
            return {f"dict {name}"}
    family = kind if isinstance(kind, str) else kind[0]
    return {_STORED_AS.get(family, family)}


def _union(members: list[FieldType]) -> FieldType:
    for number, one in enumerate(members):
        for other in members[:number]:
            stored = [_stored_as(one), _stored_as(other)]
            is_tagged = [
                "dict" in a and any(k.startswith("dict ") for k in b) for a, b in (stored, stored[::-1])
            ]
            overlap = stored[0] & stored[1] or any(is_tagged) or "Any" in stored[0] | stored[1]
            if {one[0], other[0]} <= {"enum", "literal"}:
                overlap = bool({*choices_of(one)} & {*choices_of(other)})
            if overlap and (needs_class(one) or needs_class(other)):
                raise Invalid(
                    f"may be a {name_of(other)} or a {name_of(one)}, which would look the same once stored"
                )
    return "union", *members


def choices_of(kind: Any) -> Iterator[Any]:
    return iter(kind[1:]) if kind[0] == "literal" else (value for _, value in kind[2:])


def needs_class(kind: FieldType) -> bool:
    """Whether its values read as something other than what is stored."""
    if isinstance(kind, str) or kind[0] == "literal":
        return False
    return kind[0] in ("enum", "flag", "namedtuple", "dataclass") or any(map(needs_class, kind[1:]))


def _frozen(value: Any, depth: int = MAX_DEPTH) -> Any:
    return freeze(value, depth, [MAX_ITEMS])


def _wrong(kind: FieldType, value: Any, hint: str = "") -> Invalid:
    return Invalid(f"takes {name_of(kind)}, not {type(value).__name__} {_brief.repr(value)}{hint}")


@lru_cache(maxsize=4096)
def _cached_checker(text: str, kind: FieldType, takes_data: bool) -> Check:
    return _frozen if kind in ("Any", UNDECLARED) else _checker(kind, takes_data)


def item_checker(kind: FieldType, takes_data: bool, is_key: bool = False) -> Check:
    """For a part of a value. Where that may be anything, it leaves room for the levels above it."""
    check = _checker(kind, takes_data)
    return (lambda value: freeze(check(value), MAX_NESTING, [MAX_ITEMS], is_key=True)) if is_key else check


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
            kind, value, hint or f"; its values are {', '.join(options[:12])}" + ", …" * (len(options) > 12)
        )

    return check


def _bits(number: int) -> Iterator[int]:
    return (1 << bit for bit in range(number.bit_length()) if number >> bit & 1)
