"""Values and changes in a few words."""

from collections.abc import Collection, Mapping, Set
from typing import Any

from gamestate import ABSENT, Change, Grid, same
from gamestate.model.changes import describe
from gamestate.model.frozen import FrozenList

MAX_LENGTH = 400


def brief(value: Any, room: int = MAX_LENGTH) -> str:
    """As `describe`, in about `room` characters.

    >>> brief(tuple(range(5000)), 12), brief("x" * 5000, 5)
    ('(0, 1, 2, 3, … 5,000 items)', '"xxxxx"… 5,000 characters')
    """
    if isinstance(value, str | bytes):
        unit = "characters" if isinstance(value, str) else "bytes"
        return describe(value) if len(value) <= room else f"{describe(value[:room])}… {len(value):,} {unit}"
    if isinstance(value, Grid) or not isinstance(value, Collection):
        return describe(value)
    parts = []
    for item in value:
        if room <= 0:
            parts.append(f"… {len(value):,} items")
            break
        text = brief(item, room)
        if isinstance(value, Mapping):
            text += f": {brief(value[item], max(0, room - len(text)))}"
        parts.append(text)
        room -= len(text) + 2
    left, right = "()" if isinstance(value, tuple) else "{}" if isinstance(value, Mapping | Set) else "[]"
    return f"{left}{', '.join(parts)}{right}"


def change_line(change: Change) -> str:
    """As `str`, with a long setting cut short, and only the new end of a list that has grown."""
    old, new = change.old, change.new
    if change.part != "setting" or isinstance(new, Grid):
        return str(change)
    start = f"{change.address}: {change.name}"
    if type(old) is FrozenList is type(new) and 0 < len(old) < len(new) and all(map(same, old, new)):
        return f"{start} gains {brief(new[len(old) :])}"
    was, now = brief(old), brief(new)
    if isinstance(old, Mapping) and isinstance(new, Mapping) and max(len(was), len(now)) > MAX_LENGTH:
        start, was, now = f"{start}, in part,", brief(_not_in(new, old)), brief(_not_in(old, new))
    return f"{start} {was} → {now}" if was != now else f"{start} changes, but is too long to show"


def _not_in(other: Any, value: Any) -> Any:
    """Of a map, only the entries that another lacks or has otherwise, at any depth."""
    if not (isinstance(other, Mapping) and isinstance(value, Mapping)):
        return value
    return {
        key: _not_in(other.get(key), item)
        for key, item in value.items()
        if not same(item, other.get(key, ABSENT))
    }
