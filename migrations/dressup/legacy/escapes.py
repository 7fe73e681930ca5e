"""JSON that a setting cannot hold is kept as marked text: half an emoji, a huge number, deep nesting."""

import json
from contextlib import suppress
from math import isfinite
from typing import Any

from gamestate.model.values import MAX_INT, MIN_INT, all_plain
from migrations.dressup.errors import fault_at

MARK = "\N{SYMBOL FOR ESCAPE}json:"
MAX_DEPTH = 200
_HELD_DEPTH = 48  # leaves room, within a setting's limit, for the maps that kept data goes into


class _NotJson(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = reason
        self.path: list[str | int] = []


def escaped(document: object) -> Any:
    """A copy of parsed JSON that settings can hold.

    >>> escaped({"n": 2**64})
    {'n': '␛json:18446744073709551616'}
    """
    try:
        return _escaped(document, 0)
    except _NotJson as fault:
        raise fault_at(tuple(reversed(fault.path)), fault.reason) from None


def unescaped(value: Any) -> Any:
    """The JSON that `escaped` was given, in fresh lists and dicts."""
    if isinstance(value, dict):
        return {unescaped(key): unescaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [unescaped(item) for item in value]
    if isinstance(value, str) and value.startswith(MARK):
        with suppress(ValueError, RecursionError):
            return json.loads(value.removeprefix(MARK))
    return value


def _escaped(value: Any, depth: int) -> Any:
    if isinstance(value, (dict, list)):  # a tuple, as a union is built at each call
        if depth >= MAX_DEPTH:
            raise _NotJson(f"nests over {MAX_DEPTH} deep")
        copy = _escaped_members(value, depth + 1)
        return MARK + json.dumps(value) if depth == _HELD_DEPTH else copy
    if isinstance(value, str):
        fits = value.isascii() or not (
            value.startswith(MARK) or any("\ud800" <= c <= "\udfff" for c in value)
        )
    elif isinstance(value, int):
        fits = MIN_INT <= value <= MAX_INT
        if value.bit_length() > 14_000:
            raise _NotJson("is a number of over 4,000 digits")
    elif isinstance(value, float):
        fits = isfinite(value)
    elif not (fits := value is None):
        raise _NotJson(f"is a {type(value).__name__}, which is not JSON")
    return value if fits else MARK + json.dumps(value)


def _escaped_members(value: Any, depth: int) -> Any:
    key: Any = None
    try:
        if isinstance(value, list):
            if all_plain(value):
                return list(value)
            items = []
            for key, item in enumerate(value):  # noqa: B007 - the handler reads it
                items.append(_escaped(item, depth))
            return items
        if _are_ascii(value):
            members = dict(value)
            if not all_plain(value.values()):
                for key, item in value.items():
                    if type(item) is not bool and not (type(item) is str and item.isascii()):
                        members[key] = _escaped(item, depth)
            return members
        members = {}
        for key, item in value.items():
            if not isinstance(key, str):
                key = repr(key)
                raise _NotJson("is a key that is not text")
            members[_escaped(key, depth)] = _escaped(item, depth)
        return members
    except _NotJson as fault:
        fault.path.append(key)
        raise


def _are_ascii(keys: Any) -> bool:
    try:
        return "".join(keys).isascii()
    except TypeError:
        return False
