"""Reading stored steps, and rebuilding the world at any point from the world at another."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from gamestate.history.step_rows import IDLE, MAX_IDLE_RUN, damaged, delta_of, kind_of, record_of, run_of
from gamestate.history.timeline import Backend, Point, Timeline
from gamestate.model.errors import GameStateError, StoreError
from gamestate.state.changes.delta import Delta
from gamestate.state.replay import clock_delta, replayed
from gamestate.state.world import World

_PAGE = 64  # steps that are read at once


class Span(NamedTuple):
    """The steps from `low` to `high` that one row holds. Only an idle run holds several, which end at `end`."""

    low: int
    high: int
    end: int
    row: bytes

    def clock_at(self, position: int) -> int:
        clocks = run_of(self.row).clocks
        if len(clocks) <= self.end - position:
            raise damaged(f"step {self.low + 1} is missing")
        return clocks[position - self.end - 1]


def spans(
    backend: Backend, timeline: Timeline, line: int, start: int, end: int
) -> Generator[Span, None, None]:
    """The rows on the way from one position of a line to another, in that direction. They are read lazily."""
    if start < end:
        for owner, low, high in reversed(list(timeline.segments(line, start, end))):
            for at in range(low, high, _PAGE):
                yield from _page(backend, owner, at, min(high, at + _PAGE))
    size = 1  # an undo needs few rows, and each may be large
    while start > end:
        line, low = timeline.segment(line, end, start)
        low = max(low, start - size)
        yield from reversed(_page(backend, line, low, start))
        start, size = low, min(_PAGE, 4 * size)


def world_at(backend: Backend, timeline: Timeline, target: Point, start: Point, world: World) -> World:
    """The world at `target`, from that at `start`. It costs the steps between them."""
    fork = min(timeline.shared(start[0], target[0]), start[1], target[1])
    back = ((_delta(span, span.low), False) for span in spans(backend, timeline, *start, fork))
    forth = ((_delta(span, span.high), True) for span in spans(backend, timeline, target[0], fork, target[1]))
    with reading():
        return replayed(world, chain(back, forth))


def timeline_at(backend: Backend, stored: Timeline, start: Point) -> Timeline:
    """A stored timeline with the worlds of its head, in place of the world at `start`."""
    if not (stored.is_valid() and start[0] in stored.branches):
        raise damaged("its lines do not fit together")
    world = world_at(backend, stored, stored.point, start, stored.recorded)
    with reading():
        return with_world(stored, world)


def with_world(timeline: Timeline, recorded: World) -> Timeline:
    idle = timeline.head.idle
    return replace(timeline, recorded=recorded, world=later(recorded, idle) if idle else recorded)


def later(world: World, ms: int) -> World:
    """The world with only its clock moved on."""
    return replayed(world, [(clock_delta(world.clock + ms), True)])


def world_after(span: Span, position: int, before: World) -> World:
    """The world after one of a row's steps, from the world before it."""
    return replayed(before, [(_delta(span, position), True)])


@contextmanager
def reading() -> Iterator[None]:
    """Stored data may have a right checksum and be anything at all. Whatever it makes fail, it is damaged."""
    try:
        yield
    except StoreError:
        raise
    except (GameStateError, TypeError, ValueError, LookupError, AttributeError, OverflowError) as error:
        raise damaged(f"{error!s:.400}") from None


def distance(timeline: Timeline, start: Point, target: Point) -> int:
    return start[1] + target[1] - 2 * min(timeline.shared(start[0], target[0]), start[1], target[1])


def all_rows(backend: Backend, timeline: Timeline) -> Iterator[tuple[int, int, bytes]]:
    """Every row of every line, with its line and its position."""
    for line in sorted(timeline.branches):
        branch = timeline.branch(line)
        at = max(branch.forks_at, timeline.head.first)
        while at < branch.length:
            for span in _page(backend, line, at, min(branch.length, at + _PAGE)):
                yield line, (at := span.end), span.row


def _page(backend: Backend, line: int, low: int, high: int) -> list[Span]:
    found, at = [], low
    for end, row in backend.rows(line, low + 1, high + MAX_IDLE_RUN - 1, high - low):
        if end != at + 1 and kind_of(row) != IDLE:
            break
        found.append(Span(at, min(end, high), end, row))
        if (at := end) >= high:
            return found
    raise damaged(f"step {at + 1} is missing")


def _delta(span: Span, position: int) -> Delta:
    if kind_of(span.row) == IDLE:
        span.clock_at(span.low)  # so that a missing row before it is noticed
        return clock_delta(span.clock_at(position))
    return delta_of(record_of(span.row))
