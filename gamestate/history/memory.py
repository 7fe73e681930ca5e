"""A history in memory, which forgets its oldest steps once it is over its limit."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext

from msgspec.structs import replace

from gamestate.history import writes
from gamestate.history.steps import all_rows, spans
from gamestate.history.timeline import Backend, Timeline, Write

_ROW_OVERHEAD = 150  # bytes: its object's header, its position, and its slot in a dict that has just grown
_LINE_OVERHEAD = 700


class MemoryBackend:
    """A row that the timeline does not reach is never read. So rows are added before it changes, and removed after."""

    def __init__(
        self, timeline: Timeline, limit: int = sys.maxsize, rows: Iterable[tuple[int, int, bytes]] = ()
    ) -> None:
        self.timeline, self._limit = timeline, limit
        self._lines: dict[int, dict[int, bytes]] = {}
        self.size = 0  # in bytes
        self._is_sweeping = False
        self._put(rows)

    @staticmethod
    def copy_of(source: Backend, timeline: Timeline, limit: int = sys.maxsize) -> "MemoryBackend":
        return MemoryBackend(replace(timeline, run=None), limit, all_rows(source, timeline))

    def rows(self, line: int, low: int, high: int, limit: int) -> Sequence[tuple[int, bytes]]:
        rows, found = self._lines.get(line, {}), []
        for position in range(low, high + 1):
            if position in rows:
                found.append((position, rows[position]))
                if len(found) == limit:
                    break
        return found

    def commit(self, write: Write) -> None:
        if write.source is not None:
            other = MemoryBackend.copy_of(write.source, write.timeline, self._limit)
            vars(self).update(vars(other))  # one call, which no interrupt can divide
        else:
            self._store(write)
        if self.size > self._limit:
            self._forget()

    def recover(self) -> None:
        """Finish a sweep that was interrupted, and count again."""
        if self._is_sweeping:
            self._sweep(0)
            self.size = sum(_cost(rows.values()) + _LINE_OVERHEAD for rows in self._lines.values())
            self._is_sweeping = False

    def refresh(self) -> None: ...
    def require_latest(self) -> None: ...
    def disconnect(self) -> None: ...
    def close(self) -> None: ...

    def watch(self, wake: Callable[[], None]) -> AbstractContextManager[object]:
        return nullcontext()

    def _store(self, write: Write) -> None:
        first, timeline = self.timeline.head.first, write.timeline
        self._put(write.steps)
        self._is_sweeping = timeline.head.first != first or (
            bool(write.lines) and not all(line in timeline.branches for line in write.lines)
        )
        self.timeline = timeline
        if write.replaces:
            self.size -= _cost([self._lines[write.replaces[0]].pop(write.replaces[1])])
        if self._is_sweeping:
            self._sweep(first)
            self._is_sweeping = False

    def _put(self, steps: Iterable[tuple[int, int, bytes]]) -> None:
        for line, position, row in steps:
            if line not in self._lines:
                self._lines[line] = {}
                self.size += _LINE_OVERHEAD
            if position in self._lines[line]:  # left by a write that was interrupted
                self.size -= _cost([self._lines[line][position]])
            self._lines[line][position] = row
            self.size += len(row) + _ROW_OVERHEAD

    def _sweep(self, old_first: int) -> None:
        """Remove the lines that are gone, and the steps up to the first position."""
        timeline = self.timeline
        for line in [line for line in self._lines if line not in timeline.branches]:
            self.size -= _cost(self._lines.pop(line).values()) + _LINE_OVERHEAD
        for line, low, high in timeline.segments(timeline.head.line, old_first, timeline.head.first):
            rows = self._lines.get(line, {})
            positions = (
                range(low + 1, high + 1) if high - low < len(rows) else [at for at in rows if at <= high]
            )
            self.size -= _cost([rows.pop(position) for position in positions if position in rows])

    def _forget(self) -> None:
        """Free a little more than is needed, so that this is seldom done. The last step always stays."""
        while (excess := self.size - self._limit + min(self._limit // 8, 2**19)) > 0:
            timeline = self.timeline
            head, own = timeline.head, dict(timeline.ancestry(timeline.head.line))
            others = {
                line: _cost(rows.values()) + _LINE_OVERHEAD
                for line, rows in self._lines.items()
                if line not in own
            }
            # Other lines go first if they take most of the room, or if no old step is left.
            if 2 * sum(others.values()) > self.size or head.first >= head.position - 1:
                first, gone = head.first, self._lines_to_forget(others, excess)
            else:
                first, gone = self._first_to_keep(own, excess), set()
            if first == head.first and not gone:
                return
            write = writes.prune(timeline, first, gone)
            self._store(replace(write, timeline=replace(write.timeline, revision=timeline.revision)))

    def _lines_to_forget(self, costs: dict[int, int], excess: int) -> set[int]:
        """The oldest lines that free enough, and those that fork from them."""
        branches, gone = self.timeline.branches, set[int]()
        for line in sorted(costs.keys() & set(branches)):
            if excess > 0 or branches[line].base in gone:
                gone.add(line)
                excess -= costs[line]
        return gone

    def _first_to_keep(self, ancestry: dict[int, int], excess: int) -> int:
        """The position that frees enough. A line that is left behind goes too, with the steps undone on it."""
        head = self.timeline.head
        first, left = head.first, {limit + 1: line for line, limit in ancestry.items()}
        for span in spans(self, self.timeline, head.line, first, head.position - 1):
            undone = self._lines.get(left.get(span.low + 1, 0), {})
            first = span.high
            excess -= _cost([span.row, *(row for position, row in undone.items() if position > span.low)])
            if excess <= 0:
                break
        return first


def _cost(rows: Iterable[bytes]) -> int:
    return sum(len(row) + _ROW_OVERHEAD for row in rows)
