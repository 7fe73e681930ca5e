"""The steps of the current line, with an index that crosses any distance in a few reads.

The newest steps are the tail. Each time it fills, it becomes a chunk, and its deltas are merged into a span.
Every four spans are merged into a longer one, while that stays small. Undo, `at`, `why` and reopening all
read these spans.
"""

from __future__ import annotations

from collections.abc import Iterator, Set

import msgspec
from msgspec.structs import replace

from gamestate.history.log import Log
from gamestate.history.parts import Parts, Values, merged, values_after, values_before
from gamestate.history.records import compressed, expanded, page_of, parts_of, records_in
from gamestate.model.errors import StoreError
from gamestate.model.packing import pack, unpack
from gamestate.state.rows import VERSION

CHUNK = 64
FAN = 4
MOST_MERGED = 2**17  # bytes; it bounds the work that one move can set off
_SIZES = tuple(CHUNK * FAN**level for level in range(12))
KINDS = ("chunk", "shelf", "shelved", *(f"span{size}" for size in _SIZES))


class Head(msgspec.Struct, array_like=True, gc=False):
    """Where a game stands."""

    position: int = 0
    length: int = 0
    first: int = 0  # the oldest position kept
    floor: int = 0  # the position after the last upgrade, where undo stops
    line: int = 1
    name: str = "main"
    parent: int = 0
    forks_at: int = 0
    lines: int = 1  # how many have been started
    oldest_shelf: int = 0
    next_shelf: int = 0


class Timeline(msgspec.Struct, gc=False):
    log: Log
    head: Head
    tail: list[bytes]
    tail_parts: list[Parts]
    stored: int = 0  # how much of the tail a database has in pages
    rewritten: bool = False  # whether pages have gone that other readers may still expect
    replaced: bool = False  # whether it has become another
    cached: tuple[int, list[bytes]] = (-1, [])  # the chunk read last

    def begin(self) -> Timeline:
        """A timeline to change in a write that may fail. It shares the tail, which is only ever added to."""
        self.log.begin()
        head = replace(self.head)
        return Timeline(self.log, head, self.tail, self.tail_parts, self.stored, False, False, self.cached)

    def roll_back(self) -> None:
        """Take back the write that this timeline began."""
        del self.tail[self.head.length % CHUNK :], self.tail_parts[self.head.length % CHUNK :]
        self.log.roll_back()

    def become(self, other: Timeline) -> None:
        """Take on the whole history of a timeline in another log."""
        for kind in KINDS:
            mine, theirs = self.log.scan(kind), other.log.scan(kind)
            for number in mine | theirs:
                if mine.get(number) != theirs.get(number):
                    self.log.put(kind, number, theirs.get(number))
        self.head, self.tail, self.tail_parts = (
            replace(other.head),
            other.tail.copy(),
            other.tail_parts.copy(),
        )
        self.stored, self.rewritten, self.replaced, self.cached = 0, True, True, (-1, [])

    @property
    def sealed(self) -> int:
        """How many steps come before the tail."""
        return self.head.length - len(self.tail)

    def record(self, step: int) -> bytes:
        return self._chunk((step - 1) // CHUNK * CHUNK)[(step - 1) % CHUNK]

    def values(self, start: int, end: int) -> Values:
        """What to set in the world at one position to get the world at another."""
        run = list(self.deltas(start, end))
        return values_after(run) if start <= end else values_before(run)

    def last_touching(self, parts: Set[str], until: int) -> int | None:
        """The latest kept step, up to `until`, that wrote any of these parts."""
        while until > self.head.first:
            for size in reversed(self._sizes(until, until - self.head.first, until)):
                span = self._span(until - size, size)
                if span is not None and not _mentions(span, parts):
                    until -= size
                    break
            else:
                if not parts.isdisjoint(self._parts(until)):
                    return until
                until -= 1
        return None

    def push(self, record: bytes, parts: Parts) -> None:
        """Add a step at the end, and stand after it."""
        head = self.head
        head.position = head.length = head.length + 1
        self.tail.append(record)
        self.tail_parts.append(parts)
        if VERSION in parts:
            head.floor = head.length
        if not head.length % CHUNK:
            self._seal()

    def cut(self, length: int) -> list[bytes]:
        """Take off the steps after a position, and give them as pages."""
        head, start = self.head, length // CHUNK * CHUNK
        records, sealed = self._chunk(start), self.sealed
        pages = [page_of(records[length - start :])]
        if start < sealed:
            pages += [self.page("chunk", later) for later in range(start + CHUNK, sealed, CHUNK)]
            pages.append(page_of(self.tail))
            self._drop_chunks(start, sealed)
            self.tail_parts, self.stored = list(map(parts_of, records)), 0
        self.tail, self.tail_parts = records[: length - start], self.tail_parts[: length - start]
        self.stored, self.rewritten = self.stored if self.stored <= len(self.tail) else 0, True
        head.position = head.length = length
        if head.floor > length:
            head.floor = self.last_touching({VERSION}, length) or 0
        return pages

    def forget(self, first: int) -> None:
        """Drop the steps up to a position."""
        self._drop_chunks(self.head.first // CHUNK * CHUNK, first // CHUNK * CHUNK)
        self.head.first, self.rewritten = first, True

    def page(self, kind: str, number: int) -> bytes:
        """A page that must be there."""
        data = self.log.get(kind, number)
        if data is None:
            raise StoreError(f"the history is damaged: its {kind} {number} is missing")
        return data

    def deltas(self, start: int, end: int) -> Iterator[Parts]:
        """The fewest deltas that cover the steps between two positions, oldest first."""
        start, end = sorted((start, end))
        while start < end:
            for size in reversed(self._sizes(start, end - start, start + CHUNK)):
                if (span := self._span(start, size)) is not None:
                    start += size
                    yield unpack(span)
                    break
            else:
                start += 1
                yield self._parts(start)

    def _sizes(self, edge: int, most: int, reach: int) -> list[int]:
        """The sizes of the spans that can start or end at an edge."""
        if edge % CHUNK or reach > self.sealed:
            return []
        return [size for size in _SIZES if size <= most and not edge % size]

    def _span(self, start: int, size: int) -> bytes | None:
        data = self.log.get(f"span{size}", start)
        return None if data is None else expanded(data)

    def _parts(self, step: int) -> Parts:
        sealed = self.sealed
        return self.tail_parts[step - sealed - 1] if step > sealed else parts_of(self.record(step))

    def _chunk(self, start: int) -> list[bytes]:
        if start == self.sealed:
            return self.tail
        if self.cached[0] != start:
            self.cached = start, records_in(self.page("chunk", start))
        return self.cached[1]

    def _seal(self) -> None:
        end, log = self.head.length, self.log
        log.put("chunk", end - CHUNK, page_of(self.tail))
        run: list[Parts] | None = self.tail_parts
        self.tail, self.tail_parts, self.stored = [], [], 0
        for size in _SIZES:
            if end % size:
                break
            if size > CHUNK:
                run = run and self._small_spans(end - size, size // FAN)
            log.put(f"span{size}", end - size, compressed(pack(merged(run))) if run else None)

    def _small_spans(self, start: int, size: int) -> list[Parts] | None:
        spans, room = [], MOST_MERGED
        for at in range(start, start + FAN * size, size):
            data = self._span(at, size)
            if data is None or (room := room - len(data)) < 0:
                return None
            spans.append(data)
        return list(map(unpack, spans))

    def _drop_chunks(self, start: int, end: int) -> None:
        """Remove the chunks between two edges, and every span that covers any of them."""
        if start < end:
            self.cached = (-1, [])
            for at in range(start, end, CHUNK):
                self.log.put("chunk", at, None)
            for size in _SIZES:
                for at in range(start // size * size, min(end, self.sealed - size + 1), size):
                    self.log.put(f"span{size}", at, None)


def _mentions(span: bytes, parts: Set[str]) -> bool:
    """Searching the bytes rules out most spans without decoding them."""
    return any(pack(part) in span for part in parts) and not parts.isdisjoint(unpack(span))
