"""Turns a Python type hint into the type of a field."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterator
from enum import Enum, Flag
from typing import Any, Literal, get_args, get_origin

from gamestate.model.absent import ABSENT
from gamestate.model.annotations import default_of, is_subclass, members_of, parts_of
from gamestate.model.field_checks import item_checker
from gamestate.model.field_types import (
    MAX_NESTING,
    SCALARS,
    TAG,
    FieldType,
    choices_of,
    is_enum_value,
    name_of,
    needs_class,
)
from gamestate.model.json_codec import setting_to_json
from gamestate.model.values import (
    MAX_DEPTH,
    MAX_ITEMS,
    Invalid,
    freeze,
)
from symbols import Symbol

_STORED_AS = {"dataclass": "dict", "namedtuple": "tuple", "sequence": "tuple", "None": "NoneType"}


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


def _enum_value(value: Any) -> Any:
    if not is_enum_value(value):
        raise Invalid(f"holds an enum with the value {value!r:.80}: use texts, numbers or tuples of those")
    return freeze(value, MAX_DEPTH, [MAX_ITEMS])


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
