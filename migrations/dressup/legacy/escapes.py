"""JSON that a setting cannot hold is kept as marked text: half an emoji, a huge number, deep nesting."""

import json
import re
from contextlib import suppress
from math import isfinite
from typing import Any

from gamestate.model.values import MAX_INT, MIN_INT, all_plain
from migrations.dressup.errors import Path, fault_at

MARK = "\N{SYMBOL FOR ESCAPE}json:"
MAX_DEPTH = 200
_HELD_DEPTH = 48  # leaves room, within a setting's limit, for the maps that kept data goes into
_UNFIT = re.compile(f"^{MARK}|[\ud800-\udfff]")


def escaped(value: Any, path: Path = ()) -> Any:
    """A copy of parsed JSON that settings can hold.

    >>> escaped({"n": 2**64})
    {'n': '␛json:18446744073709551616'}
    """
    if isinstance(value, dict | list):
        copy = _escaped_members(value, path)
        return MARK + json.dumps(value) if len(path) == _HELD_DEPTH else copy
    if isinstance(value, str):
        fits = not _UNFIT.search(value)
    elif isinstance(value, int):
        fits = MIN_INT <= value <= MAX_INT
        if value.bit_length() > 14_000:
            raise fault_at(path, "is a number of over 4,000 digits")
    elif isinstance(value, float):
        fits = isfinite(value)
    elif not (fits := value is None):
        raise fault_at(path, f"is a {type(value).__name__}, which is not JSON")
    return value if fits else MARK + json.dumps(value)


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


def _escaped_members(value: dict[Any, Any] | list[Any], path: Path) -> Any:
    if len(path) >= MAX_DEPTH:
        raise fault_at(path, f"nests over {MAX_DEPTH} deep")
    if isinstance(value, list):
        return [escaped(item, (*path, index)) for index, item in enumerate(value)]
    for key in value:
        if not isinstance(key, str):
            raise fault_at((*path, repr(key)), "is a key that is not text")
    if all_plain(value) and all_plain(value.values()):  # as most things are
        return dict(value)
    return {escaped(key): escaped(item, (*path, key)) for key, item in value.items()}
