"""The type of a declared field, as data that a world can hold.

A type is one of SCALARS' names, or a tuple that starts with its kind. docs/formats.md lists them.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from operator import ge, gt, le, lt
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

OPTIONAL = ""  # in place of the default of a record's field that may be left out

# What `msgspec.Meta` can ask of a value: how each is tested, and how an error says it.
LIMITS: Final[dict[str, tuple[Callable[[Any, Any], object], str]]] = {
    "gt": (gt, "be over"),
    "ge": (ge, "be at least"),
    "lt": (lt, "be under"),
    "le": (le, "be at most"),
    "multiple_of": (lambda value, step: value % step == 0, "be a multiple of"),
    "pattern": (lambda value, pattern: re.search(pattern, value), "match"),
    "min_length": (lambda value, size: len(value) >= size, "have a length of at least"),
    "max_length": (lambda value, size: len(value) <= size, "have a length of at most"),
}
RECORDS = ("namedtuple", "dataclass", "typeddict")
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
        case ("constrained", inner, *limits):
            return is_valid(inner, depth - 1) and all(map(_is_valid_limit, limits))
        case ("ref", str(), bool()):
            return True
        case ("recursive", str()):
            return depth < MAX_NESTING
        case ("recursive", str(), ("recursive", *_)):
            return False
        case ("recursive", str(), inner):
            return is_valid(inner, depth - 1) and all(each[0] != "recursive" for each in options_of(inner))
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


def _is_valid_limit(limit: Any) -> bool:
    match limit:
        case tuple(("pattern", str() as pattern)):
            with suppress(re.error):
                return bool(re.compile(pattern))
        case tuple((name, int() | float() as number)):
            return name in LIMITS and name != "pattern" and (name != "multiple_of" or number > 0)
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
        case ("enum" | "flag" | "namedtuple" | "dataclass" | "typeddict" | "recursive", name, *_):
            return str(name)
        case ("constrained", inner, *limits):
            return f"Annotated[{name_of(inner)}, Meta({', '.join(f'{a}={b!r}' for a, b in limits)})]"
        case ("ref", template, cascades):
            return ("Cascade" if cascades else "Ref") + (template and f"[{template}]")
        case ("message", cls):
            return str(cls.__name__)
    return f"{kind[0]}[{', '.join(map(name_of, kind[1:]))}]"


def choices_of(kind: Any) -> Iterator[Any]:
    return iter(kind[1:]) if kind[0] == "literal" else (value for _, value in kind[2:])


class OfClass(tuple[Any, ...]):
    """A type that knows the class which its values read as. A world stores it as a plain tuple."""

    cls: Any

    def __new__(cls, kind: tuple[Any, ...], of: Any = None) -> OfClass:
        typed = super().__new__(cls, kind)
        typed.cls = of
        return typed


def identity_of(kind: FieldType) -> Hashable:
    """Equal only for the same type with the same classes. Its text tells Literal[1] from Literal[True]."""
    return repr(kind), *(getattr(inner, "cls", None) for inner in all_types(kind))


def inner_types(kind: FieldType) -> list[FieldType]:
    match kind:
        case ("list" | "set" | "sequence" | "dict" | "tuple" | "union", *inner) | ("recursive", _, *inner):
            return inner
        case ("namedtuple" | "dataclass" | "typeddict", _, *parts):
            return [inner for _, inner, _ in parts]
        case ("constrained", inner, *_):
            return [inner]
        case ("ref", *_):
            return ["Symbol"]
    return []


def family_of(kind: FieldType) -> str:
    """A scalar's name, or the first member of any other type."""
    return kind if isinstance(kind, str) else kind[0]


def all_types(kind: FieldType) -> Iterator[Any]:
    """A type, and all that it is made of."""
    yield kind
    for inner in inner_types(kind):
        yield from all_types(inner)


def has_any(kind: FieldType, *families: str) -> bool:
    return any(family_of(inner) in families for inner in all_types(kind))


def needs_class(kind: FieldType) -> bool:
    """Whether its values read as something other than plain data."""
    return has_any(kind, "enum", "flag", "namedtuple", "dataclass", "recursive")


def unfolded(kind: Any) -> FieldType:
    """What ("recursive", name, inner) stands for: `inner`, with the whole in place of each ("recursive", name)."""

    def replaced(part: Any) -> Any:
        if not isinstance(part, tuple) or part[:1] in (("literal",), ("enum",), ("flag",)):
            return part
        if part[:2] == kind[:2] and len(part) in (2, 3) and (len(part) == 2 or isinstance(part[2], tuple)):
            return kind if len(part) == 2 else part
        items = tuple(map(replaced, part))
        return OfClass(items, part.cls) if isinstance(part, OfClass) else items

    return replaced(kind[2])  # type: ignore[no-any-return]


def options_of(kind: FieldType) -> list[Any]:
    """As `variants_of`, with "Symbol" for any references."""
    options = ["Symbol" if each[0] == "ref" else each for each in variants_of(kind)]
    return [each for at, each in enumerate(options) if each != "Symbol" or each not in options[:at]]


def variants_of(kind: FieldType) -> list[Any]:
    """The members of a union, or the one type given, without their limits, and unfolded."""
    match kind:
        case ("union", *members):
            return [option for member in members for option in variants_of(member)]
        case ("constrained", inner, *_):
            return variants_of(inner)
        case ("recursive", _, _):
            return variants_of(unfolded(kind))
    return [kind]


def is_enum_value(value: Any) -> bool:
    return all(map(is_enum_value, value)) if isinstance(value, tuple) else type(value) in _ENUM_VALUES
