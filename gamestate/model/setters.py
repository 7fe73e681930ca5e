"""Writes the `__setattr__` of a template's class, as `dataclasses` writes an `__init__`.

Most of a large turn is spent there. So the usual values of the usual types are tested in line, with no call.
"""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import force_setattr

from gamestate.model.field_types import FieldType, identity_of, inner_types, needs_class
from gamestate.model.fields import Field
from gamestate.model.quick_tests import compiled, quick_test

Setter = Callable[[Any, str, Any], None]

# A read-only object raises KeyError, and a tuple of the wrong length ValueError. `assign` then gives the reason.
_SOURCE = """
def __setattr__(record, name, value):
    try:{}
    except (KeyError, ValueError):
        pass
    return assign(record, name, value)
"""
_CASE = """
        if name {which}{guard}:
            {unpacking}
            if {test}:
                record._writes[name][record._key] = {stored}
                return force_setattr(record, name, value)"""


def setter(fields: Iterable[Field], assign: Setter) -> Setter:
    """`assign` takes every other write, and checks it in full."""
    names: dict[str, Any] = {"assign": assign, "force_setattr": force_setattr}
    by_type: dict[object, list[Field]] = {}
    for field in fields:
        if not field.is_lazy:
            by_type.setdefault(identity_of(field.typed), []).append(field)
    cases = [_case(alike, names) for alike in by_type.values()]
    return compiled(_SOURCE.format("".join(cases) or " pass"), "__setattr__", **names)


def _case(fields: list[Field], names: dict[str, Any]) -> str:
    """For the fields of one type. It adds to `names` those that it uses."""
    kind: Any = fields[0].typed
    listed = ", ".join(repr(field.name) for field in fields)
    which = f"in {{{listed}}}" if len(fields) > 1 else f"== {listed}"
    own = f"of_{len(names)}"
    guard, unpacking, stored = "", "", "value"
    if kind[0] == "enum":
        names[own] = {id(kind.cls[name]): value for name, value in kind[2:]}
        tests, stored = [f"id(value) in {own}"], f"{own}[id(value)]"
    elif kind[0] in ("tuple", "namedtuple") and (parts := inner_types(kind)):
        items = "".join(f"item_{number}, " for number in range(len(parts)))
        tests = [_test(part, f"item_{number}") for number, part in enumerate(parts)]
        names[own], guard, unpacking = (
            getattr(kind, "cls", tuple),
            f" and type(value) is {own}",
            f"{items}= value",
        )
        stored = items if kind[0] == "namedtuple" else stored
    else:
        tests = [_test(kind, "value")]
    source = _CASE.format(
        which=which, guard=guard, unpacking=unpacking, test=" and ".join(tests), stored=stored
    )
    return source if all(tests) else ""


def _test(kind: FieldType, value: str) -> str:
    """Empty unless the value would also read back as it is."""
    return "" if needs_class(kind) else quick_test(kind, value) or ""
