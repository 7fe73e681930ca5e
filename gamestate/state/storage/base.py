"""The bottom of a table: rows and metadata that were made all at once, and never change."""

import gc
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Container, Hashable, Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeAlias

from gamestate.state.storage.chunks import Chunk, between
from gamestate.state.storage.rows import END, METADATA, WAITING, group_of
from gamestate.state.storage.schema import Schema, is_schema_key

PAGE = 128
_MAX_UNCOLLECTED = 50_000
_HOLDER = attrgetter("holder")

Members: TypeAlias = tuple[int, Iterable[str]]
"""About how many keys there are, and the keys, which may be found only as they are read."""


class Base(ABC):
    """A built world holds all its entries in `entries`; a loaded one decodes them on first use."""

    entries: dict[str, Any]
    metadata: Sequence[str]  # their keys, in order
    places: int
    instances: int

    def __init__(self) -> None:
        self.kept: dict[
            Hashable, Any
        ] = {}  # what the worlds on it share: their last save, and their area indexes

    @cached_property
    def schema(self) -> Schema:
        return Schema({key: self.get(key) for key in filter(is_schema_key, self.metadata)})

    @cached_property
    def firsts(self) -> Sequence[str]:
        """For each page of metadata keys, one that is no later than its first."""
        return self.metadata[::PAGE] or (METADATA,)

    def page(self, number: int) -> Sequence[str]:
        return self.metadata[number * PAGE : number * PAGE + PAGE]

    @abstractmethod
    def fetch(self, key: str) -> Any:
        """The entry for a key that `entries` lacks, or None."""

    @abstractmethod
    def whole(self) -> dict[str, Any]:
        """Every entry. The caller must not change it."""

    @abstractmethod
    def held_by(self, holder: str) -> Members: ...

    def twins(self, other: "Base") -> dict[Chunk, Chunk]:
        """Its chunks that are known, unread, to have the same rows and settings as one of the other's."""
        return {}

    def keys_outside(self, chunks: Container[Chunk]) -> Iterable[str]:
        """Every key, except perhaps those of these chunks."""
        return self.whole()

    def get(self, key: str) -> Any:
        entry = self.entries.get(key)
        return self.fetch(key) if entry is None else entry

    def members(self, group: Hashable) -> Members:
        """The keys for which `group_of` gives this."""
        if isinstance(group, str):
            return self.held_by(group)
        return (1, [self._timers[group]]) if group in self._timers else (0, ())

    @cached_property
    def _timers(self) -> dict[Hashable, str]:
        return {group_of(key, self.get(key)): key for key in between(self.metadata, WAITING, WAITING + END)}


class BuiltBase(Base):
    def __init__(self, entries: dict[str, Any]) -> None:
        super().__init__()
        self.entries = entries
        # Tuples rather than lists, because the collector stops visiting them.
        self.metadata = tuple(sorted([key for key in entries if key >= METADATA]))
        rows = [entry for key, entry in entries.items() if key < METADATA]
        self._by_holder = tuple(sorted(filter(_HOLDER, rows), key=_HOLDER))
        self.instances = len(self._by_holder)
        self.places = max(0, len(rows) - self.instances - 1)  # GAME is neither
        if len(entries) > _MAX_UNCOLLECTED and gc.isenabled():
            gc.collect(1)  # the collector's first visit to these is slow, and would fall in an early move

    def fetch(self, key: str) -> Any:
        return None

    def whole(self) -> dict[str, Any]:
        return self.entries

    def held_by(self, holder: str) -> Members:
        start = bisect_left(self._by_holder, holder, key=_HOLDER)
        span = range(start, bisect_right(self._by_holder, holder, start, key=_HOLDER))
        return len(span), (self._by_holder[at].id for at in span)
