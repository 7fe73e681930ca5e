"""Finds the records that have certain values. What speeds that up hangs on the chunks."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import compress, islice, repeat
from operator import eq
from typing import Any, TypeAlias

import msgspec

from gamestate.model.absent import ABSENT
from gamestate.model.records import HIDDEN
from gamestate.model.values import has_collection, symbols_in
from gamestate.state.storage.chunks import MEAN_SIZE, Chunk, Chunks, Version
from gamestate.state.storage.indexes import Cells, read_index
from gamestate.state.storage.rows import in_order

_MAX_SCANNED = 24  # chunks; more are found through an index
_MAX_SCANS = 5  # of one chunk's column, after which its values are grouped

_Index: TypeAlias = dict[Any, tuple[str] | set[str]]
"""The ids that have each value. A set for each unique value would take four times the memory."""


class Key(msgspec.Struct, frozen=True, cache_hash=True, gc=False):
    """What is looked up: one setting's value, or a tuple of those of several."""

    names: tuple[str, ...]
    defaults: tuple[Any, ...]

    def new_index(self) -> _Index:
        return {}

    def move_on(self, index: _Index, lost: Cells, added: Cells) -> None:
        for id, value in self._read(lost):
            if isinstance(having := index[value], set) and len(having) > 1:
                having.remove(id)
            else:
                del index[value]
        for id, value in self._read(added):
            if isinstance(others := index.get(value), set):
                others.add(id)
            else:
                index[value] = {*others, id} if others else (id,)

    def _read(self, cells: Cells) -> Iterable[tuple[str, Any]]:
        """Each id, with what its record reads."""
        columns = [
            [default if cell[at] is ABSENT else cell[at] for cell in cells]
            for at, default in enumerate(self.defaults, 1)
        ]
        values = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
        return zip([cell[0] for cell in cells], values, strict=True)


class _Values(msgspec.Struct, gc=False):
    """Those that one chunk has for a key."""

    ids: Sequence[str]
    column: Sequence[Any]
    distinct: frozenset[Any]
    found: dict[Any, list[str]]  # the ids that have each value that has been asked for


class _Memory(msgspec.Struct):
    """What a lookup knows of the last version that it was used in."""

    mark: object
    scanned: list[_Values]  # of the templates with few chunks
    indexed: list[tuple[str, Key]]  # the other templates
    found: dict[Any, list[str]]  # the answers that took sorting


class Lookup:
    """By some settings, among the records of several templates."""

    def __init__(self, keys: list[tuple[str, Key]]) -> None:
        self._keys = keys
        self._last = _Memory(None, [], [], {})

    def having(self, version: Version, value: Hashable) -> list[str]:
        """The ids that have a value, in order. The caller must not change them."""
        last = self._last
        if last.mark is not version.mark:
            last = self._last = self._memory(version)
        if last.found and value in last.found:
            return last.found[value]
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
        if len(found) > 1:
            found = last.found[value] = in_order(found)
        return found

    def is_narrow(self, version: Version, value: Hashable) -> bool:
        """Whether it is quick to find all that have a value."""
        if (last := self._last).mark is version.mark and not last.indexed:
            return True
        found = ((version[template], key) for template, key in self._keys if template in version)
        return all(
            len(chunks.items) <= _MAX_SCANNED
            or len(_listed(_indexed(chunks, key, value), key, value, MEAN_SIZE)) < MEAN_SIZE
            for chunks, key in found
        )

    def _memory(self, version: Version) -> _Memory:
        memory = _Memory(version.mark, [], [], {})
        for template, key in self._keys:
            if template in version and len(items := version[template].items) <= _MAX_SCANNED:
                memory.scanned += [_values(chunk, key) for chunk in items]
            elif template in version:
                memory.indexed.append((template, key))
        return memory


def _listed(chunks: Chunks, key: Key, value: Hashable, limit: int | None = None) -> list[str]:
    return read_index(chunks, key, lambda ids: list(islice(ids.get(value, ()), limit)))


def _values(chunk: Chunk, key: Key) -> _Values:
    if (values := chunk.cache.get(key)) is None:
        columns = list(map(chunk.values, key.names, key.defaults))
        column = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
        values = chunk.cache[key] = _Values(chunk.ids, column, frozenset(column), {})
    return values


def _having(values: _Values, value: Hashable) -> list[str]:
    """After a few scans of a chunk, one pass answers for all its values."""
    if len(values.found) >= _MAX_SCANS:
        found: dict[Any, list[str]] = {}
        for key, each in zip(values.ids, values.column, strict=True):
            found.setdefault(each, []).append(key)
        values.found = found
    elif len(values.distinct) == len(values.column):
        values.found[value] = [values.ids[values.column.index(value)]]
    else:
        values.found[value] = list(compress(values.ids, map(eq, values.column, repeat(value))))
    return values.found[value]


def _indexed(chunks: Chunks, key: Key, value: Any) -> Chunks:
    """A view can use its source's index, since it changes only references: to `hidden`, or by leaving them out."""
    if chunks.source is None or has_collection(value):
        return chunks
    is_hidden = any(symbol.printed == HIDDEN for symbol in symbols_in((value, key.defaults)))
    return chunks if is_hidden else chunks.source
