"""Finds the records that have certain values. What speeds that up hangs on the chunks."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import compress, repeat
from operator import eq
from typing import Any

import msgspec

from gamestate.model.records import HIDDEN
from gamestate.model.values import has_collection, symbols_in
from gamestate.state.storage.chunks import Chunk, Chunks, Version
from gamestate.state.storage.rows import in_order

_MAX_SCANNED = 24  # chunks; more are found through an index
_MAX_REMEMBERED = 64  # results


class Key(msgspec.Struct, frozen=True, cache_hash=True, gc=False):
    """What is looked up: one setting's value, or a tuple of those of several."""

    names: tuple[str, ...]
    defaults: tuple[Any, ...]


class _Values(msgspec.Struct, gc=False):
    """Those that one chunk has for a key."""

    ids: Sequence[str]
    column: Sequence[Any]
    distinct: frozenset[Any]
    found: dict[Any, list[str]]  # the ids that have each value that has been asked for


class _Index(msgspec.Struct):
    """The first id of each chunk that has a value, in one version. A lookup in another moves it on to that one."""

    version: Chunks
    firsts: dict[Any, list[str]]


class _Memory(msgspec.Struct):
    """What a lookup knows of the last version that it was used in."""

    mark: object
    scanned: list[_Values]  # of the templates with few chunks
    indexed: list[tuple[str, Key]]  # the other templates
    found: dict[Any, list[str]]


class Lookup:
    """By some settings, among the records of several templates."""

    def __init__(self, keys: list[tuple[str, Key]]) -> None:
        self._keys = keys
        self._last = _Memory(None, [], [], {})

    def having(self, version: Version, value: Hashable) -> list[str]:
        """The ids that have a value, in order. The caller must not change the list."""
        last = self._last
        if last.mark is not version.mark:
            last = self._last = self._memory(version)
        if (found := last.found.get(value)) is None:
            found, near = [], last.scanned
            for template, key in last.indexed:
                near = near + [_values(chunk, key) for chunk in _candidates(version[template], key, value)]
            for values in near:
                if value in values.distinct:
                    found += values.found.get(value) or _having(values, value)
            if found:
                if len(last.found) >= _MAX_REMEMBERED:
                    last.found.clear()
                found = last.found[value] = in_order(found)
        return found

    def is_narrow(self, version: Version, value: Hashable) -> bool:
        """Whether few chunks can have a value."""
        found = ((version[template], key) for template, key in self._keys if template in version)
        return all(len(_candidates(chunks, key, value)) <= _MAX_SCANNED for chunks, key in found)

    def _memory(self, version: Version) -> _Memory:
        memory = _Memory(version.mark, [], [], {})
        for template, key in self._keys:
            if template in version and len(items := version[template].items) <= _MAX_SCANNED:
                memory.scanned += [_values(chunk, key) for chunk in items]
            elif template in version:
                memory.indexed.append((template, key))
        return memory


def _candidates(chunks: Chunks, key: Key, value: Hashable) -> Collection[Chunk]:
    """The chunks that may have a value. The first call reads all, and later ones those that have changed."""
    if len(chunks.items) <= _MAX_SCANNED:
        return chunks.items
    indexed = chunks.source if chunks.source and _reads_as_in_source(key, value) else chunks
    # It is taken out while it changes, so that no other thread and no interrupt leaves it half done.
    index = indexed.indexes.pop(key, None) or _Index(Chunks([], [], 0), {})
    if index.version is not indexed:
        _move_on(index, key, *index.version.differing(indexed))
        index.version = Chunks(indexed.firsts, indexed.items, indexed.size)  # which makes no cycle
    found = [chunks.items[chunks.number(first)] for first in index.firsts.get(value, ())]
    indexed.indexes[key] = index
    return found


def _values(chunk: Chunk, key: Key) -> _Values:
    if (values := chunk.cache.get(key)) is None:
        columns = list(map(chunk.values, key.names, key.defaults))
        column = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
        values = chunk.cache[key] = _Values(chunk.ids, column, frozenset(column), {})
    return values


def _having(values: _Values, value: Hashable) -> list[str]:
    if len(values.distinct) == len(values.column):
        return [values.ids[values.column.index(value)]]
    found = values.found[value] = list(compress(values.ids, map(eq, values.column, repeat(value))))
    return found


def _move_on(index: _Index, key: Key, olds: Iterable[Chunk], news: Iterable[Chunk]) -> None:
    was, now = ({chunk.ids[0]: _values(chunk, key).distinct for chunk in side} for side in (olds, news))
    for first in was | now:
        old, new = was.get(first, frozenset()), now.get(first, frozenset())
        for value in () if old is new else old - new:
            index.firsts[value].remove(first)
            if not index.firsts[value]:
                del index.firsts[value]
        for value in () if old is new else new - old:
            index.firsts.setdefault(value, []).append(first)


def _reads_as_in_source(key: Key, value: Any) -> bool:
    """A view changes only references: to `hidden`, or by leaving them out of a collection."""
    symbols = symbols_in((value, key.defaults))
    return not (has_collection(value) or any(symbol.printed == HIDDEN for symbol in symbols))
