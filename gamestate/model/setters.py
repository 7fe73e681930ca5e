"""Writes the `__setattr__` of a template's class, as `dataclasses` writes an `__init__`.

Most of a large turn is spent there. So the usual values of the usual types are tested in line, with no call.
"""

from collections.abc import Callable, Iterable
from math import isfinite
from typing import Any

from msgspec.structs import force_setattr

from gamestate.model.field_types import FieldType
from gamestate.model.fields import Field
from symbols import Call

Setter = Callable[[Any, str, Any], None]

# Python compares numbers below 2**30 fastest.
_TESTS = {
    "None": "{0} is None",
    "bool": "type({0}) is bool",
    "int": "type({0}) is int and {0} < 999_999_999 and {0} > -999_999_999",
    "float": "type({0}) is float and isfinite({0})",
    "str": "type({0}) is str and {0}.isascii()",
    "Symbol": "type({0}) is Call",
}
# A read-only object raises KeyError, and a tuple of the wrong length ValueError. `assign` then gives the reason.
_SOURCE = """
def __setattr__(record, name, value):
    try:{}
    except (KeyError, ValueError):
        pass
    return assign(record, name, value)
"""
_CASE = """
        if name == {name!r}{guard}:
            {unpacking}
            if {test}:
                record._writes[name][record._key] = value
                return force_setattr(record, name, value)"""
# Python finds a global sooner than a builtin.
_SCOPE = {each.__name__: each for each in (type, bool, int, float, str, tuple, force_setattr, isfinite, Call)}


def setter(fields: Iterable[Field], assign: Setter) -> Setter:
    """`assign` takes every other write, and checks it in full."""
    cases = [_case(field.name, field.kind) for field in fields if not (field.read or field.is_lazy)]
    scope: dict[str, Any] = {**_SCOPE, "assign": assign}
    exec(_SOURCE.format("".join(cases) or " pass"), scope)
    return scope["__setattr__"]  # type: ignore[no-any-return]


def _case(name: str, kind: FieldType) -> str:
    match kind:
        case ("tuple", *parts) if parts:
            items = {f"item_{number}": part for number, part in enumerate(parts)}
            guard, unpacking = " and type(value) is tuple", f"{', '.join(items)}, = value"
        case _:
            items, guard, unpacking = {"value": kind}, "", ""
    tests = [_test(part, item) or "" for item, part in items.items()]
    test = " and ".join(tests)
    return _CASE.format(name=name, guard=guard, unpacking=unpacking, test=test) if all(tests) else ""


def _test(kind: FieldType, value: str, first: str = "") -> str | None:
    """An expression that is true only of values which the field's checker would give back as they are.

    `first` is what to write for the first use of the value, if that gives it its name.
    """
    match kind:
        case str() if kind in _TESTS:
            return _TESTS[kind].replace("{0}", first or value, 1).format(value)
        case ("ref", *_):
            return _test("Symbol", value, first)
        case ("literal", *choices) if choices and all(type(choice) is str for choice in choices):
            return f"type({first or value}) is str and {value} in {{{', '.join(map(repr, choices))}}}"
        case ("union", *members) if tests := [
            test for each in members if (test := _test(each, value, first))
        ]:
            return f"({' or '.join(tests)})"
        case ("tuple", *parts):
            tests = [
                _test(each, f"{value}_{n}", f"({value}_{n} := {value}[{n}])") or ""
                for n, each in enumerate(parts)
            ]
            whole = f"type({first or value}) is tuple and len({value}) == {len(parts)}"
            return " and ".join([whole, *tests]) if all(tests) else None
    return None
