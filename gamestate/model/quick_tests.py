"""Source text that tests for the usual values of a type, so that checking one of those takes no further call."""

from collections.abc import Callable
from functools import lru_cache
from math import isfinite
from typing import Any

from gamestate.model.field_types import FieldType
from gamestate.model.values import MAX_INT, MIN_INT
from symbols import Call, Text

# Python compares numbers below 2**30 fastest.
_TESTS = {
    "None": "{0} is None",
    "bool": "type({0}) is bool",
    "int": "type({0}) is int and ({0} < 999_999_999 and {0} > -999_999_999 or MIN_INT <= {0} <= MAX_INT)",
    "float": "type({0}) is float and isfinite({0})",
    "str": "type({0}) is str and {0}.isascii()",
    "Symbol": "(type({0}) is Call or type({0}) is Text)",
}
# Python finds a global sooner than a builtin.
_SCOPE = {each.__name__: each for each in (type, bool, int, float, str, tuple, len, isfinite, Call, Text)}
_compile = lru_cache(maxsize=1024)(compile)


def quick_test(kind: FieldType, value: str, first: str = "") -> str | None:
    """An expression that is true only of values which the type's checker would give back as they are.

    `first` is what to write for the first use of the value, if that gives it its name.
    """
    match kind:
        case str() if kind in _TESTS:
            return _TESTS[kind].replace("{0}", first or value, 1).format(value)
        case ("ref", *_):
            return quick_test("Symbol", value, first)
        case ("literal", *choices) if choices and all(type(choice) is str for choice in choices):
            return f"type({first or value}) is str and {value} in {{{', '.join(map(repr, choices))}}}"
        case ("union", *members) if tests := [
            test for each in members if (test := quick_test(each, value, first))
        ]:
            return f"({' or '.join(tests)})"
        case ("tuple", *parts):
            tests = [
                quick_test(each, f"{value}_{n}", f"({value}_{n} := {value}[{n}])") or ""
                for n, each in enumerate(parts)
            ]
            whole = f"type({first or value}) is tuple and len({value}) == {len(parts)}"
            return " and ".join([whole, *tests]) if all(tests) else None
    return None


def compiled(source: str, name: str, **names: Any) -> Callable[..., Any]:
    """The function that some source defines. It may use quick tests, and these names."""
    scope: dict[str, Any] = {**_SCOPE, "MIN_INT": MIN_INT, "MAX_INT": MAX_INT, **names}
    exec(_compile(source, "<gamestate>", "exec"), scope)
    # Python tunes a piece of code to the one class and scope that it meets, so each function needs its own.
    scope[name].__code__ = scope[name].__code__.replace()
    return scope[name]  # type: ignore[no-any-return]
