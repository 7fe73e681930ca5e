"""The bottom layer of a table: entries that were made all at once, and never change."""

import gc
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from gamestate.state.indexes import Index
from gamestate.state.rows import END, METADATA, TEMPLATE, WAITING, Row
from gamestate.state.schema import Schema, is_schema_key
from symbols.syntax import extends

PAGE = 128
_MAX_UNCOLLECTED = 50_000
_HOLDER = attrgetter("holder")
_TEMPLATE = attrgetter("shape.template")

Members: TypeAlias = tuple[int, Iterable[str]]
"""How many keys there are, and the keys, which may be found only as they are read."""


class Base(ABC):
    """A built world holds all its entries in `entries`; a loaded one decodes them on first use."""

    entries: dict[str, Any]
    metadata: Sequence[str]  # their keys, in order
    firsts: Sequence[str]  # for each page of keys, one that is no later than its first
    size: int
    places: int
    instances: int

    def __init__(self) -> None:
        self._groups: dict[Index, dict[Hashable, list[str]]] = {}
        self.latest: WeakValueDictionary[Index, Any] = WeakValueDictionary()  # a layer that has each index
        self.last_save: Any = None  # of a world on this base; the next save copies its unchanged pages

    @cached_property
    def schema(self) -> Schema:
        return Schema({key: self.get(key) for key in filter(is_schema_key, self.metadata)})

    @abstractmethod
    def fetch(self, key: str) -> Any:
        """The entry for a key that `entries` lacks, or None."""

    @abstractmethod
    def page(self, number: int) -> Sequence[str]:
        """A run of keys, in order."""

    @abstractmethod
    def whole(self) -> dict[str, Any]:
        """Every entry. The caller must not change it."""

    @abstractmethod
    def held_by(self, holder: str) -> Members: ...

    @abstractmethod
    def of_template(self, template: str) -> Members:
        """The records with exactly this template."""

    def get(self, key: str) -> Any:
        entry = self.entries.get(key)
        return self.fetch(key) if entry is None else entry

    def members(self, index: Index, value: Any) -> Members:
        """The keys that an index lists under a value. The first call reads all that the index covers."""
        if index.by in ("holder", "template"):
            return self.held_by(value) if index.by == "holder" else self.of_template(value)
        if (groups := self._groups.get(index)) is None:
            groups = {}
            for key in self._covered(index):
                for listed in index.values_of(key, self.get(key), self.get):
                    groups.setdefault(listed, []).append(key)
            self._groups[index] = groups
        keys = groups.get(value, ())
        return len(keys), keys

    def _covered(self, index: Index) -> Iterable[str]:
        if index.by == "timer":
            return between(self.metadata, WAITING, WAITING + END)
        start = TEMPLATE + index.template
        defined = [key for key in between(self.metadata, start, start + ")") if extends(key, start)]
        defined += index.others
        return [key for template in defined for key in self.of_template(template.removeprefix(TEMPLATE))[1]]


class BuiltBase(Base):
    def __init__(self, entries: dict[str, Any]) -> None:
        super().__init__()
        self.entries = entries
        self.size = len(entries)
        # Tuples rather than lists, because the collector stops visiting them.
        self._keys = tuple(sorted(entries))
        self.firsts, self.metadata = self._keys[::PAGE], self._keys[bisect_left(self._keys, METADATA) :]
        self._by_holder = tuple(sorted(filter(_HOLDER, self._rows()), key=_HOLDER))
        self.instances = len(self._by_holder)
        self.places = max(0, self.size - len(self.metadata) - self.instances - 1)  # GAME is neither
        if self.size > _MAX_UNCOLLECTED and gc.isenabled():
            gc.collect(1)  # the collector's first visit to these is slow, and would fall in an early move

    def fetch(self, key: str) -> Any:
        return None

    def page(self, number: int) -> Sequence[str]:
        return self._keys[number * PAGE : number * PAGE + PAGE]

    def whole(self) -> dict[str, Any]:
        return self.entries

    def held_by(self, holder: str) -> Members:
        span = matching(self._by_holder, _HOLDER, holder)
        return len(span), (self._by_holder[at].id for at in span)

    def of_template(self, template: str) -> Members:
        span = matching(self._by_template, _TEMPLATE, template)
        return len(span), (self._by_template[at].id for at in span)

    @cached_property
    def _by_template(self) -> tuple[Row, ...]:
        return tuple(sorted(self._rows(), key=_TEMPLATE))

    def _rows(self) -> Iterable[Row]:
        return map(self.entries.__getitem__, self._keys[: self.size - len(self.metadata)])


def between(keys: Sequence[str], low: str, high: str, reverse: bool = False) -> Iterable[str]:
    """The sorted keys from `low` up to `high`."""
    span = range(bisect_left(keys, low), bisect_left(keys, high))
    return map(keys.__getitem__, reversed(span) if reverse else span)


def matching(items: Sequence[Any], key: Callable[[Any], Any], value: Any) -> range:
    """Where the items whose key is `value` lie, among items sorted by `key`."""
    start = bisect_left(items, value, key=key)
    return range(start, bisect_right(items, value, start, key=key))
