"""The type of a declared field, as data that a world can hold.

A type is one of SCALARS' names, or a tuple that starts with its kind. docs/formats.md lists them.
"""

from __future__ import annotations

from collections.abc import Iterator
from types import NoneType
from typing import Any, Final, TypeAlias

from gamestate.model.grid import Grid
from symbols import Symbol

FieldType: TypeAlias = str | tuple[Any, ...]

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
# A world may store it as (UNDECLARED, *meanings), which meanings.py explains.
UNDECLARED: Final = "undeclared"
MAX_NESTING = 16
TAG = "type"  # the key that names a dataclass, where a field may hold one of several

_ENUM_VALUES = (str, int, float, bool, NoneType)


def is_valid(kind: Any, depth: int = MAX_NESTING) -> bool:
    """Whether data from a file is a type."""
    if type(kind) is not tuple or not depth:
        return type(kind) is str and kind in SCALARS
    match kind:
        case ("list" | "set" | "sequence", _) | ("dict", _, _) | ("tuple" | "union", *_):
            return all(is_valid(inner, depth - 1) for inner in kind[1:])
        case ("literal", *values):
            return all(type(value) in (str, int, bool, NoneType) for value in values)
        case ("undeclared", *meanings):
            return depth == MAX_NESTING and all(map(is_valid_meaning, meanings))
        case ("enum", str(), *members):
            return all(map(_is_valid_member, members))
        case ("flag", str(), *members):
            return all(_is_valid_member(member) and type(member[1]) is int for member in members)
        case ("namedtuple" | "dataclass", str(), *parts):
            return all(_is_valid_part(part, depth - 1) for part in parts)
    return False


def is_valid_meaning(meaning: Any) -> bool:
    match meaning:
        case tuple((tuple(), str(), str(), _, tuple(names), tuple(others), bool())):
            return is_enum_value(meaning) and all(type(name) is str for name in names + others)
    return False


def _is_valid_member(member: Any) -> bool:
    match member:
        case tuple((str(), value)):
            return is_enum_value(value)
    return False


def _is_valid_part(part: Any, depth: int) -> bool:
    match part:
        case tuple((str(), kind, str() | None)):
            return is_valid(kind, depth)
    return False


def name_of(kind: FieldType) -> str:
    """A type as it is written in Python.

    >>> name_of(("dict", "str", ("union", ("tuple", "int", "int"), "None")))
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


def choices_of(kind: Any) -> Iterator[Any]:
    return iter(kind[1:]) if kind[0] == "literal" else (value for _, value in kind[2:])


def needs_class(kind: FieldType) -> bool:
    """Whether its values read as something other than what is stored."""
    if isinstance(kind, str) or kind[0] == "literal":
        return False
    return kind[0] in ("enum", "flag", "namedtuple", "dataclass") or any(map(needs_class, kind[1:]))


def is_enum_value(value: Any) -> bool:
    return all(map(is_enum_value, value)) if isinstance(value, tuple) else type(value) in _ENUM_VALUES
