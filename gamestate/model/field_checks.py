"""Checks a value against the type of its field, and gives its stored form. Records, events and saves all use it."""

from __future__ import annotations

import dataclasses
import json
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from enum import Enum
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeAlias

from pyrsistent import PVector

from gamestate.model.absent import ABSENT
from gamestate.model.field_types import (
    LIMITS,
    MAX_NESTING,
    OPTIONAL,
    RECORDS,
    SCALARS,
    TAG,
    UNDECLARED,
    FieldType,
    choices_of,
    family_of,
    has_any,
    name_of,
    unfolded,
)
from gamestate.model.frozen import FrozenList, FrozenMap, FrozenSet
from gamestate.model.json_codec import setting_from_json
from gamestate.model.quick_tests import compiled, quick_test
from gamestate.model.suggest import suggestion
from gamestate.model.values import (
    MAX_DEPTH,
    MAX_ITEMS,
    Invalid,
    JsonArray,
    each,
    each_entry,
    freeze,
    same,
    too_deep,
    too_long,
    unboxed,
)
from symbols import SymbolError
from symbols.symbol import as_symbol

Check: TypeAlias = Callable[[Any], Any]
"""Gives the stored form of a value, or raises `Invalid`."""

Accepts: TypeAlias = Literal["objects", "data", "json"]
"""Each takes more than the one before. With "data", an enum or a dataclass may be in its stored form, as in a command
or a file. With "json", text may also stand for an address, and a list, a tuple and a set for each other."""

_ACCEPTED: dict[str, Any] = {
    "list": (list, FrozenList, PVector),
    "set": (set, JsonArray, Set),
    "sequence": (tuple, JsonArray),
    "dict": (dict, Mapping),
}
_ARRAYS = (list, tuple, FrozenList, Set, PVector)
_ALL_USUAL = """
def all_usual(items):
    for item in items:
        if not ({}):
            return False
    return True
"""

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80


def checker(kind: FieldType, accepts: Accepts, depth: int = MAX_DEPTH) -> Check:
    """`depth` is how many levels its values may have."""
    return _cached_checker(repr(kind), kind, accepts, depth)  # the text tells Literal[1] from Literal[True]


@lru_cache(maxsize=4096)
def _cached_checker(text: str, kind: FieldType, accepts: Accepts, depth: int) -> Check:
    check = _full_checker(kind, accepts, depth)
    if depth > MAX_NESTING and (test := quick_test(kind, "value")):
        return compiled(f"def check(value): return value if {test} else full(value)", "check", full=check)
    return check


def _full_checker(kind: FieldType, accepts: Accepts, depth: int) -> Check:
    family = family_of(kind)
    if family in ("Any", UNDECLARED):
        return lambda value: freeze(value, depth, [MAX_ITEMS])
    if family in SCALARS or family == "ref":  # only a world can tell what a reference names
        return _scalar_checker("Symbol" if family == "ref" else family, accepts, depth)
    make = _CHECKERS[family]
    return (
        _too_deep if depth <= 0 and family in (*_ACCEPTED, "tuple", *RECORDS) else make(kind, accepts, depth)
    )


def _all_usual(kind: FieldType, depth: int) -> Callable[[Iterable[Any]], bool]:
    """It tells that some items are all stored as they are, without a call for each."""
    test = (depth > MAX_NESTING and quick_test(kind, "item")) or False
    return compiled(_ALL_USUAL.format(test), "all_usual")


def _too_deep(value: Any) -> Any:
    raise too_deep()


def _wrong(kind: FieldType, value: Any, hint: str = "") -> Invalid:
    tag = value.get(TAG) if isinstance(value, Mapping) and has_any(kind, "dataclass") else None
    given = f"{tag:.80}" if type(tag) is str else type(value).__name__
    return Invalid(f"takes {name_of(kind)}, not {given} {_brief.repr(value)}{hint}")


def _scalar_checker(kind: str, accepts: Accepts, depth: int) -> Check:
    wanted = SCALARS[kind]

    def check(value: Any) -> Any:
        plain = unboxed(value)
        if kind == "float" and type(plain) is int and abs(plain) <= 2**53:
            return float(plain)
        if kind == "Symbol" and accepts == "json" and isinstance(value, str):
            try:
                return as_symbol(value)
            except SymbolError as error:
                raise Invalid(f"is no address: {error}") from None
        if not isinstance(plain, wanted) or (kind == "int" and isinstance(plain, bool)):
            raise _wrong(
                kind, value, ": wrap it in Grid" if kind == "Grid" and hasattr(value, "dtype") else ""
            )
        return freeze(plain, depth, [MAX_ITEMS])

    return check


def _key_checker(kind: FieldType, accepts: Accepts, depth: int) -> Check:
    check = checker(kind, accepts, depth)
    return (
        (lambda key: freeze(check(key), depth, [MAX_ITEMS], is_key=True)) if has_any(kind, "Any") else check
    )


def _collection_checker(kind: tuple[Any, ...], accepts: Accepts, depth: int) -> Check:
    family = kind[0]
    accepted: Any = _ARRAYS if accepts == "json" and family != "dict" else _ACCEPTED[family]
    check_key = _key_checker(kind[1], accepts, depth - 1)
    check_item = check_key if family == "set" else checker(kind[-1], accepts, depth - 1)
    keys_fit, items_fit = (_all_usual(inner, depth) for inner in (kind[1], kind[-1]))
    make: Any = {"list": FrozenList, "set": FrozenSet, "sequence": tuple, "dict": FrozenMap}[family]
    empty = make()

    def check(value: Any) -> Any:
        if type(value) is list and make is FrozenList and 0 < len(value) <= MAX_ITEMS and items_fit(value):
            return FrozenList(value)
        if not isinstance(value, accepted):
            raise _wrong(kind, value)
        if not value:
            return empty
        if len(value) > MAX_ITEMS:
            raise too_long()
        if family == "dict":
            fits = keys_fit(value) and items_fit(value.values())
            return FrozenMap(value) if fits else each_entry(check_key, check_item, value)
        if family == "set" and type(value) not in (JsonArray, list) and isinstance(value, Set):
            items = value.members if type(value) is FrozenSet else frozenset(value)  # which spares a sort
            if items_fit(items):
                return FrozenSet(items)
        elif isinstance(value, set | frozenset):
            value = FrozenSet(value)  # so that its order is the same in every run
        if (fits := items_fit(value)) and type(value) is make:
            return value
        stored = make(value if fits else each(check_item, value))
        if len(stored) < len(value) and accepts != "json":
            raise Invalid(f"takes {name_of(kind)}, and has an item twice")
        return stored

    return check


def _tuple_checker(kind: tuple[Any, ...], accepts: Accepts, depth: int) -> Check:
    inner = kind[1:] if kind[0] == "tuple" else tuple(part for _, part, _ in kind[2:])
    checks = [checker(part, accepts, depth - 1) for part in inner]
    accepted = (tuple, list, FrozenList) if accepts == "json" else (tuple, JsonArray)
    all_fit = _all_usual(("tuple", *inner), depth)

    def check(value: Any) -> Any:
        if not isinstance(value, accepted) or len(value) != len(checks):
            raise _wrong(kind, value)
        if all_fit([plain := tuple(value)]):
            return plain
        return tuple(each(lambda pair: pair[0](pair[1]), zip(checks, value, strict=True)))

    return check


def _union_checker(kind: tuple[Any, ...], accepts: Accepts, depth: int) -> Check:
    # A list first, since a tuple or a set would also take one from JSON. A float last, since it takes an int.
    members = sorted(kind[1:], key=lambda member: (member[0] != "list", member in ("float", "None")))
    # A member that takes the value as it is comes before one that would convert it.
    levels: list[Accepts] = ["data", "json"] if accepts == "json" else [accepts]
    checks = [checker(member, level, depth) for level in levels for member in members]
    by_name = {member[1]: checker(member, accepts, depth) for member in members if member[0] == "dataclass"}
    is_optional = "None" in members

    def check(value: Any) -> Any:
        if value is None and is_optional:
            return None
        # So that a recursive value is read once.
        name = value.get(TAG) if isinstance(value, dict) and len(by_name) > 1 else type(value).__name__
        if type(name) is str and name in by_name:
            return by_name[name](value)
        inner_error = None
        for member in checks:
            try:
                return member(value)
            except Invalid as error:
                is_within = error.path or not str(error).startswith("takes ")
                inner_error = error if is_within else inner_error
                if str(error) == str(too_deep()) and error.path:
                    break
        raise inner_error or _wrong(kind, value)

    return check


def _record_checker(kind: tuple[Any, ...], accepts: Accepts, depth: int) -> Check:
    """A part that data lacks takes its default, so that equal records are always stored alike."""
    family, name, *parts = kind
    checks = {part: checker(inner, accepts, depth - 1) for part, inner, _ in parts}
    defaults = {part: text for part, _, text in parts}
    is_tagged = parts[:1] and parts[0][:2] == (TAG, ("literal", name))
    check_tuple = _tuple_checker(kind, accepts, depth)

    def default(part: str) -> Any:
        try:
            return setting_from_json(json.loads(defaults[part] or ""))
        except (ValueError, RecursionError):
            raise Invalid(f"takes {name}, which needs the field {part!r}") from None

    def fields_of(value: Any) -> Mapping[str, Any]:
        if type(value).__name__ == name and dataclasses.is_dataclass(value):
            for part in getattr(value, "__dict__", {}).keys() - checks.keys():
                if not (
                    part.startswith("__") or isinstance(getattr(type(value), part, None), cached_property)
                ):
                    raise Invalid(f"holds a {name} whose {part!r} would be lost: declare it as a field")
            found = {part: getattr(value, part, ABSENT) for part in checks}
            return found | {TAG: name} if is_tagged else found
        if accepts == "objects" or not isinstance(value, Mapping):
            raise _wrong(kind, value, _subclass_hint(value, name))
        if (is_tagged or TAG not in checks) and value.get(TAG, name) != name:
            raise _wrong(kind, value)
        for part in value:
            if part not in checks and part != TAG:  # a command's data is always tagged
                raise Invalid(f"takes {name}, which has no field {part!r:.80}{suggestion(str(part), checks)}")
        wanted = (part for part in checks if part in value or defaults[part] != OPTIONAL)
        return {part: value[part] if part in value else default(part) for part in wanted}

    def check(value: Any) -> Any:
        if family == "namedtuple":
            if accepts == "objects" and type(value).__name__ != name:
                raise _wrong(kind, value)
            if isinstance(value, (tuple, list)) and len(value) < len(checks):
                value = (*value, *map(default, list(checks)[len(value) :]))
            return check_tuple(value)
        stored = {}
        for part, item in fields_of(value).items():
            try:
                stored[part] = checks[part](item)
            except Invalid as error:
                error.path.append(part)
                raise
        return FrozenMap(stored)

    # After an error it checks again, for the place. Records within records would multiply that.
    if (
        family != "dataclass"
        or is_tagged
        or not parts
        or any(has_any(p[1], "dataclass", "recursive") for p in parts)
    ):
        return check
    names = frozenset(checks)

    def check_quickly(value: Any) -> Any:
        if (cls := type(value)).__name__ == name and hasattr(cls, "__dataclass_fields__"):
            try:
                if names.issuperset(getattr(value, "__dict__", ())):
                    return FrozenMap({part: checks[part](getattr(value, part)) for part in checks})
            except (Invalid, AttributeError):
                pass
        return check(value)

    return check_quickly


def _subclass_hint(value: object, name: str) -> str:
    is_subclass = any(base.__name__ == name for base in type(value).__mro__[1:])
    return ": a subclass needs @dataclass, and must be declared before the field's first use" * is_subclass


def _choice_checker(kind: tuple[Any, ...], accepts: Accepts, depth: int) -> Check:
    family, values = kind[0], list(choices_of(kind))
    texts = {
        value for value in values if type(value) is str and (family == "literal" or accepts != "objects")
    }
    taken: dict[int, tuple[Any, Enum]] = {}  # by the id of each member met: its stored form, and itself
    members = {} if family == "literal" else dict(kind[2:])
    bits = sum({bit for known in values for bit in _bits(known)}) if family == "flag" else 0

    def is_member(value: Any) -> bool:
        """Another enum may have the same name."""
        return type(value).__name__ == kind[1] and all(
            same(members.get(each._name_, ABSENT), each.value)
            for each in (value if family == "flag" else (value,))
        )

    def check(value: Any) -> Any:
        if id(value) in taken:
            return taken[id(value)][0]
        if type(value) is str and value in texts:
            return value
        is_enum = isinstance(value, Enum) and family != "literal"
        if is_member(value) if is_enum else family == "literal" or accepts != "objects":
            plain = value._value_ if is_enum else tuple(value) if isinstance(value, list) else unboxed(value)
            if family == "flag":
                if type(plain) is int and plain >= 0 and not plain & ~bits:
                    return plain
            elif is_enum:
                return taken.setdefault(id(value), (members[value._name_], value))[0]
            elif found := [known for known in values if same(known, plain)]:
                return found[0]
        options = list(map(repr, values))
        if family != "literal" and (accepts == "objects" or is_enum):
            options = [f"{kind[1]}.{name}" for name in members]
        hint = suggestion(value, map(str, texts)) if type(value) is str and family == "literal" else ""
        listing = f"; its values are {', '.join(options[:12])}" + (", …" if len(options) > 12 else "")
        raise _wrong(kind, value, hint or listing)

    return check


def _bits(number: int) -> Iterator[int]:
    return (1 << bit for bit in range(number.bit_length()) if number >> bit & 1)


def _constrained_checker(kind: tuple[Any, ...], accepts: Accepts, depth: int) -> Check:
    check_type, limits = (
        checker(kind[1], accepts, depth),
        [(*LIMITS[name], bound) for name, bound in kind[2:]],
    )

    def check(value: Any) -> Any:
        stored = check_type(value)
        for holds, words, bound in limits:
            try:
                fits = holds(stored, bound)
            except TypeError:  # a limit that does not suit the type, from a damaged file
                fits = False
            if not fits:
                raise Invalid(f"must {words} {bound!r}, and is {_brief.repr(stored)}")
        return stored

    return check


def _recursive_checker(kind: tuple[Any, ...], accepts: Accepts, depth: int) -> Check:
    made: list[Check] = []  # when a value first reaches this depth

    def check(value: Any) -> Any:
        if len(kind) < 3:
            raise Invalid(f"takes {kind[1]}, which is not defined there")
        if not made:
            made.append(checker(unfolded(kind), accepts, depth))
        return made[0](value)

    return check


def _message_checker(kind: tuple[Any, ...], accepts: Accepts, depth: int) -> Check:
    """Only the field of an event or a command has this type. A message is checked already."""
    cls = kind[1]

    def check(value: Any) -> Any:
        if isinstance(value, Mapping) and value.get(TAG) == cls.__name__:
            try:
                return cls(**{key: item for key, item in value.items() if key != TAG})
            except (TypeError, ValueError) as error:
                raise Invalid(f"is malformed: {error}") from None
        if not isinstance(value, cls):
            raise _wrong(kind, value)
        return value._unshared() if value._may_hold_lists else value

    return check


_CHECKERS: dict[str, Callable[[Any, Accepts, int], Check]] = {
    **dict.fromkeys(_ACCEPTED, _collection_checker),
    **dict.fromkeys(RECORDS, _record_checker),
    **dict.fromkeys(("literal", "enum", "flag"), _choice_checker),
    "tuple": _tuple_checker,
    "union": _union_checker,
    "constrained": _constrained_checker,
    "recursive": _recursive_checker,
    "message": _message_checker,
}
