"""Finds the records that have certain values. What speeds that up hangs on the chunks."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import compress, islice, repeat
from operator import eq
from typing import Any

import msgspec

from gamestate.model.absent import ABSENT
from gamestate.model.records import HIDDEN
from gamestate.model.values import has_collection, symbols_in
from gamestate.state.storage.cells import Cells, differing_cells
from gamestate.state.storage.chunks import MEAN_SIZE, Chunk, Chunks, Version
from gamestate.state.storage.rows import in_order

_MAX_SCANNED = 24  # chunks; more are found through an index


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
    """The ids that have each value, in one version. A lookup in another moves it on to that one."""

    version: Chunks
    ids: dict[Any, tuple[str] | set[str]]  # a set for each unique value would take four times the memory


class _Memory(msgspec.Struct):
    """What a lookup knows of the last version that it was used in."""

    mark: object
    scanned: list[_Values]  # of the templates with few chunks
    indexed: list[tuple[str, Key]]  # the other templates


class Lookup:
    """By some settings, among the records of several templates."""

    def __init__(self, keys: list[tuple[str, Key]]) -> None:
        self._keys = keys
        self._last = _Memory(None, [], [])

    def having(self, version: Version, value: Hashable) -> list[str]:
        """The ids that have a value, in order."""
        last = self._last
        if last.mark is not version.mark:
            last = self._last = self._memory(version)
        found, near = [], last.scanned
        for template, key in last.indexed:
            chunks = version[template]
            if (indexed := _indexed(chunks, key, value)) is chunks:
                found += _listed(chunks, key, value)
            else:
                holding = set(map(chunks.chunk_of, _listed(indexed, key, value)))
                near = near + [_values(chunk, key) for chunk in holding]
        for values in near:
            if value in values.distinct:
                found += values.found.get(value) or _having(values, value)
        return found and in_order(found)

    def is_narrow(self, version: Version, value: Hashable) -> bool:
        """Whether it is quick to find all that have a value."""
        found = ((version[template], key) for template, key in self._keys if template in version)
        return all(
            len(chunks.items) <= _MAX_SCANNED
            or len(_listed(_indexed(chunks, key, value), key, value, MEAN_SIZE)) < MEAN_SIZE
            for chunks, key in found
        )

    def _memory(self, version: Version) -> _Memory:
        memory = _Memory(version.mark, [], [])
        for template, key in self._keys:
            if template in version and len(items := version[template].items) <= _MAX_SCANNED:
                memory.scanned += [_values(chunk, key) for chunk in items]
            elif template in version:
                memory.indexed.append((template, key))
        return memory


def _listed(chunks: Chunks, key: Key, value: Hashable, limit: int | None = None) -> list[str]:
    """The ids that have a value. The first call reads all chunks, and later ones those that have changed."""
    # It is taken out while it changes, so that no other thread and no interrupt leaves it half done.
    index = chunks.indexes.pop(key, None) or _Index(Chunks([], [], 0), {})
    if index.version.items is not chunks.items:
        _move_on(index.ids, key, *differing_cells(index.version, chunks, key.names))
        index.version = Chunks(chunks.firsts, chunks.items, chunks.size)  # which makes no cycle
    found = list(islice(index.ids.get(value, ()), limit))
    chunks.indexes[key] = index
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


def _move_on(ids: dict[Any, tuple[str] | set[str]], key: Key, lost: Cells, added: Cells) -> None:
    for id, value in _read(lost, key):
        if isinstance(having := ids[value], set) and len(having) > 1:
            having.remove(id)
        else:
            del ids[value]
    for id, value in _read(added, key):
        if isinstance(others := ids.get(value), set):
            others.add(id)
        else:
            ids[value] = {*others, id} if others else (id,)


def _read(cells: Cells, key: Key) -> Iterable[tuple[str, Any]]:
    """Each id, with what its record reads for a key."""
    columns = [
        [default if cell[at] is ABSENT else cell[at] for cell in cells]
        for at, default in enumerate(key.defaults, 1)
    ]
    values = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
    return zip([cell[0] for cell in cells], values, strict=True)


def _indexed(chunks: Chunks, key: Key, value: Any) -> Chunks:
    """A view can use its source's index, since it changes only references: to `hidden`, or by leaving them out."""
    if chunks.source is None or has_collection(value):
        return chunks
    is_hidden = any(symbol.printed == HIDDEN for symbol in symbols_in((value, key.defaults)))
    return chunks if is_hidden else chunks.source
