"""The settings of one template's records: sorted by id, in chunks, with a tuple for each field.

Which ids start a chunk depends on those ids alone. So equal worlds have equal chunks, however they were reached.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, count, repeat
from operator import is_, is_not, mod
from typing import Any, TypeAlias
from zlib import crc32

from gamestate.model.absent import ABSENT

MEAN_SIZE = 256
_MAX_KNOWN = 2048  # values of one field
_MAX_RECENT = 4  # versions
_MAX_READ = 256

Columns: TypeAlias = dict[str, tuple[Any, ...]]
Block: TypeAlias = tuple[Sequence[str], dict[str, tuple[Sequence[Any], Sequence[Any]]]]
"""Some ids and, for each of some fields, their old values and their new ones."""


def starts_chunk(key: str) -> bool:
    return not crc32(key.encode()) % MEAN_SIZE


def any_starts_chunk(keys: Iterable[str]) -> bool:
    return not all(map(mod, map(crc32, map(str.encode, keys)), repeat(MEAN_SIZE)))


class Chunk:
    """A column has ABSENT for each record with no value of its own, and is left out if that is all of them."""

    __slots__ = ("cache", "columns", "ids")

    def __init__(self, ids: tuple[str, ...], columns: Columns) -> None:
        self.ids, self.columns = ids, columns
        # What has been worked out from some columns. Each key has `names`, which lists those.
        self.cache: dict[Any, Any] = {}

    def own(self, key: str) -> dict[str, Any]:
        at = bisect_left(self.ids, key)
        return {name: value for name, column in self.columns.items() if (value := column[at]) is not ABSENT}

    def cell(self, key: str, name: str) -> Any:
        column = self.columns.get(name)
        return ABSENT if column is None else column[bisect_left(self.ids, key)]

    def column(self, name: str) -> tuple[Any, ...]:
        """Each record's own value of a setting, or ABSENT."""
        return self.columns.get(name) or (ABSENT,) * len(self.ids)

    def values(self, name: str, default: Any) -> Sequence[Any]:
        """What each record reads for a setting."""
        column = self.columns.get(name)
        if column is None:
            return (default,) * len(self.ids)
        return [default if value is ABSENT else value for value in column]

    def with_cells(self, name: str, cells: dict[str, Any]) -> tuple[Any, ...]:
        """A column with new values. It takes those that are for its ids out of `cells`."""
        ids, old = self.ids, self.column(name)
        if 4 * len(cells) > len(ids):
            return tuple(map(cells.pop, ids, old))
        column, first, last = list(old), ids[0], ids[-1]
        for key in [key for key in cells if first <= key <= last]:
            if ids[at := bisect_left(ids, key)] == key:
                column[at] = cells.pop(key)
        return tuple(column)

    def with_columns(self, written: Mapping[str, Sequence[Any]], may_unset: bool) -> Chunk:
        columns = self.columns.copy()
        for name, column in written.items():
            columns[name] = tuple(column)
            if may_unset and not any(map(is_not, column, repeat(ABSENT))):
                del columns[name]
        new = Chunk(self.ids, columns)
        if self.cache:
            new.cache = {
                key: kept for key, kept in self.cache.copy().items() if written.keys().isdisjoint(key.names)
            }
        return new


class LazyChunk(Chunk):
    """One of a loaded save or of a view. `load` is called with "ids" or "columns" when that is first read."""

    __slots__ = ("_load",)

    def __init__(self, load: Callable[[str], Any]) -> None:
        self._load, self.cache = load, {}

    def __getattr__(self, part: str) -> Any:
        setattr(self, part, value := self._load(part))
        return value


class Chunks:
    """All the chunks of one template. Versions share `firsts` for as long as they have the same records."""

    __slots__ = ("firsts", "indexes", "items", "size", "source")

    def __init__(
        self, firsts: list[str], items: list[Chunk], size: int, indexes: dict[Any, Any] | None = None
    ):
        self.firsts, self.items, self.size = firsts, items, size
        self.indexes = {} if indexes is None else indexes  # which all later versions share
        self.source: Chunks | None = None  # in a view: the same chunks before references were hidden

    def number(self, key: str) -> int:
        """That of the chunk which has an id, or would have it."""
        return bisect_right(self.firsts, key, 1) - 1

    def chunk_of(self, key: str) -> Chunk:
        return self.items[bisect_right(self.firsts, key, 1) - 1]

    def ids(self) -> Iterator[str]:
        return chain.from_iterable(chunk.ids for chunk in self.items)

    def between(self, low: str, high: str, reverse: bool = False) -> Iterator[str]:
        numbers = range(self.number(low), bisect_left(self.firsts, high))
        chunks = map(self.items.__getitem__, reversed(numbers) if reverse else numbers)
        return chain.from_iterable(between(chunk.ids, low, high, reverse) for chunk in chunks)

    def with_columns(self, written: Mapping[int, Mapping[str, Sequence[Any]]], may_unset: bool) -> Chunks:
        items = self.items.copy()
        for number, columns in written.items():
            items[number] = items[number].with_columns(columns, may_unset)
        return Chunks(self.firsts, items, self.size, self.indexes)

    def with_records(self, records: Mapping[str, Mapping[str, Any] | None]) -> Chunks:
        """With these records added or replaced, or removed for None."""
        firsts, items, size, keys = self.firsts.copy(), self.items.copy(), self.size, sorted(records)
        end = len(keys)
        while end:  # from the last chunk back, so that the numbers of the others stay
            number = self.number(keys[end - 1])
            start = bisect_left(keys, self.firsts[number], 0, end) if number else 0
            old = items[number] if items else Chunk((), {})
            parts = list(_edited(old, keys[start:end], records))
            size += sum(len(part.ids) for part in parts) - len(old.ids)
            if number and parts and not starts_chunk(parts[0].ids[0]):
                items[number - 1] = joined([items[number - 1], parts.pop(0)])
            firsts[number : number + 1], items[number : number + 1] = [part.ids[0] for part in parts], parts
            end = start
        return Chunks(firsts, items, size, self.indexes)

    def differing(self, other: Chunks) -> tuple[list[Chunk], list[Chunk]]:
        """The chunks of each that the other lacks."""
        mine, theirs = self.items, other.items
        if self.firsts is other.firsts:
            changed = list(differences(mine, theirs))
            return [mine[at] for at in changed], [theirs[at] for at in changed]
        for _ in range(2):  # the shared start, and then the shared end
            shared = next(differences(mine, theirs), min(len(mine), len(theirs)))
            mine, theirs = mine[shared:][::-1], theirs[shared:][::-1]
        both = set(mine).intersection(theirs)
        return [chunk for chunk in mine if chunk not in both], [
            chunk for chunk in theirs if chunk not in both
        ]

    def changes(self, other: Chunks, twins: Mapping[Chunk, Chunk]) -> Iterator[Block]:
        """The values that are not the very same in the other, of the records that both have. Twins are not read."""
        olds, news = self.differing(other)
        if twins:
            alike = set(map(twins.get, olds)).intersection(news)
            olds = [chunk for chunk in olds if twins.get(chunk) not in alike]
            news = [chunk for chunk in news if chunk not in alike]
        if len(olds) == len(news) and all(old.ids == new.ids for old, new in zip(olds, news, strict=True)):
            pairs: Iterable[tuple[Chunk, Chunk]] = zip(olds, news, strict=True)
        else:
            old, new = joined(olds), joined(news)
            pairs = [(_among(old, set(new.ids)), _among(new, set(old.ids)))]
        return chain.from_iterable(_changes(old, new) for old, new in pairs)


class Version(dict[str, Chunks]):
    """The chunks of each template. `mark` stands for it in caches, which so need not keep it."""

    __slots__ = ("known", "mark", "read", "recent")

    def __init__(self, chunks: Mapping[str, Chunks], recent: deque[dict[str, Any]]) -> None:
        self.update(chunks)
        self.mark = object()
        self.read: dict[str, dict[str, Any]] = {}  # the settings of the records that were read lately
        self.known: dict[str, dict[str, Any]] = {}  # by field and id: own values that were used lately
        self.recent = recent  # the `known` of the few versions of this world that have any

    def remember(self, name: str, values: dict[str, Any]) -> None:
        if not self.known:
            self.recent.append(self.known)
            if len(self.recent) > _MAX_RECENT:
                self.recent.popleft().clear()
        self.known[name] = values if len(values) <= _MAX_KNOWN else {}

    def keep_known(self, old: Version, cells: Mapping[str, dict[str, Any]]) -> None:
        """`old` must differ only by these cells, and by records that have been removed since."""
        known = old.known.copy()
        for name, column in cells.items():
            known[name] = known.get(name, {}) | column if len(column) <= _MAX_KNOWN else {}
        for name, values in known.items():
            self.remember(name, values)

    def own(self, template: str, key: str) -> dict[str, Any]:
        """The caller must not change them."""
        if (own := self.read.get(key)) is None:
            if len(self.read) >= _MAX_READ:
                self.read.clear()
            own = self.read[key] = self[template].chunk_of(key).own(key)
        return own


def between(keys: Sequence[str], low: str, high: str, reverse: bool = False) -> Iterable[str]:
    """The sorted keys from `low` up to `high`."""
    span = range(bisect_left(keys, low), bisect_left(keys, high))
    return map(keys.__getitem__, reversed(span) if reverse else span)


def differences(a: Iterable[Any], b: Iterable[Any]) -> Iterator[int]:
    """The positions at which two sequences do not have the very same item."""
    return compress(count(), map(is_not, a, b))


def joined(chunks: Sequence[Chunk]) -> Chunk:
    if len(chunks) == 1:
        return chunks[0]
    names = dict.fromkeys(name for chunk in chunks for name in chunk.columns)
    columns = {name: tuple(chain.from_iterable(c.column(name) for c in chunks)) for name in names}
    return Chunk(tuple(chain.from_iterable(chunk.ids for chunk in chunks)), columns)


def _in_use(columns: Mapping[str, Sequence[Any]]) -> Columns:
    return {
        name: tuple(column) for name, column in columns.items() if any(map(is_not, column, repeat(ABSENT)))
    }


def _edited(
    chunk: Chunk, keys: list[str], records: Mapping[str, Mapping[str, Any] | None]
) -> Iterator[Chunk]:
    """What a chunk becomes, with the sorted keys that lie in it."""
    if chunk.ids and keys[0] < (first := chunk.ids[0]) and first not in records:  # it may now start a chunk
        keys, records = sorted([*keys, first]), {**records, first: chunk.own(first)}
    ids, columns = list(chunk.ids), {name: list(column) for name, column in chunk.columns.items()}
    for key in keys:
        at, own = bisect_left(ids, key), records[key]
        if at < len(ids) and ids[at] == key:
            for column in (ids, *columns.values()):
                del column[at]
        if own is None:
            continue
        if at and starts_chunk(key):
            yield Chunk(tuple(ids[:at]), _in_use({name: column[:at] for name, column in columns.items()}))
            rest = _in_use({name: column[at:] for name, column in columns.items()})
            ids, columns, at = ids[at:], {name: list(column) for name, column in rest.items()}, 0
        for name in own:
            if name not in columns:
                columns[name] = [ABSENT] * len(ids)
        ids.insert(at, key)
        for name, column in columns.items():
            column.insert(at, own.get(name, ABSENT))
    if ids:
        yield Chunk(tuple(ids), _in_use(columns))


def _among(chunk: Chunk, keys: set[str]) -> Chunk:
    if keys.issuperset(chunk.ids):
        return chunk
    kept = list(map(keys.__contains__, chunk.ids))
    columns = {name: tuple(compress(column, kept)) for name, column in chunk.columns.items()}
    return Chunk(tuple(compress(chunk.ids, kept)), columns)


def _changes(old: Chunk, new: Chunk) -> Iterator[Block]:
    """Fields in which the same records changed share a block."""
    blocks: dict[Sequence[str] | None, Any] = {}  # None is all the ids
    was, now, ids = old.columns, new.columns, new.ids
    for name in was | now:
        if was.get(name) is now.get(name):
            continue
        olds, news = old.column(name), new.column(name)
        if not any(map(is_, olds, news)):
            blocks.setdefault(None, {})[name] = olds, news
        elif changed := list(differences(olds, news)):
            sides = [olds[at] for at in changed], [news[at] for at in changed]
            blocks.setdefault(tuple([ids[at] for at in changed]), {})[name] = sides
    return ((keys or ids, fields) for keys, fields in blocks.items() if ids)
