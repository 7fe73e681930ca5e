"""The bottom layer of a table: entries that were made all at once, and never change."""

import gc
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, Protocol

from gamestate.state.rows import FACTS, Row

_BIG = 50_000
_HOLDER = attrgetter("holder")
_TEMPLATE = attrgetter("shape.template")


class Base(Protocol):
    """A built world holds all its entries in `entries`; a loaded one decodes them on first use."""

    entries: dict[str, Any]
    size: int
    places: int
    instances: int

    def fetch(self, key: str) -> Any:
        """The entry for a key that `entries` lacks, or None."""

    def keys(self, low: str, high: str) -> Iterator[str]:
        """The keys from `low` up to, but not including, `high`, in order."""

    def whole(self) -> dict[str, Any]:
        """Every entry. The caller must not change it."""

    def held_by(self, holder: str) -> Iterator[str]:
        """The instances with this holder."""

    def of_template(self, template: str) -> Iterator[str]:
        """The records with exactly this template."""


class BuiltBase:
    def __init__(self, entries: dict[str, Any]) -> None:
        self.entries = entries
        self.size = len(entries)
        # Tuples rather than lists, because the collector stops visiting them.
        self._keys = tuple(sorted(entries))
        self._by_holder = tuple(sorted(filter(_HOLDER, self._rows()), key=_HOLDER))
        self.instances = len(self._by_holder)
        self.places = max(0, bisect_left(self._keys, FACTS) - self.instances - 1)  # GAME is neither
        if self.size > _BIG and gc.isenabled():
            gc.collect(1)  # the collector's first visit to these is slow, and would fall in an early move

    def fetch(self, key: str) -> Any:
        return None

    def keys(self, low: str, high: str) -> Iterator[str]:
        return between(self._keys, low, high)

    def whole(self) -> dict[str, Any]:
        return self.entries

    def held_by(self, holder: str) -> Iterator[str]:
        return (row.id for row in matching(self._by_holder, _HOLDER, holder))

    def of_template(self, template: str) -> Iterator[str]:
        return (row.id for row in matching(self._by_template, _TEMPLATE, template))

    @cached_property
    def _by_template(self) -> tuple[Row, ...]:
        return tuple(sorted(self._rows(), key=_TEMPLATE))

    def _rows(self) -> Iterator[Row]:
        return map(self.entries.__getitem__, self._keys[: bisect_left(self._keys, FACTS)])


def between(keys: Sequence[str], low: str, high: str) -> Iterator[str]:
    """The sorted keys from `low` up to `high`."""
    return map(keys.__getitem__, range(bisect_left(keys, low), bisect_left(keys, high)))


def matching(items: Sequence[Any], key: Callable[[Any], Any], value: object) -> Iterator[Any]:
    """The items, sorted by `key`, whose key is `value`."""
    start = bisect_left(items, value, key=key)  # type: ignore[call-overload]
    return map(items.__getitem__, range(start, bisect_right(items, value, start, key=key)))  # type: ignore[call-overload]
