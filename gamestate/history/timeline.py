"""Where a game stands in its tree of steps. All of it is immutable, so a write takes effect in one assignment.

A step is known by its line and its position. A line holds only the steps after its fork.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Annotated, Protocol, TypeAlias

import msgspec
from pyrsistent import PMap, pmap

from gamestate.state.world import World

Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
Milliseconds = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
Point: TypeAlias = tuple[int, int]
"""A line's number, and a position on it."""


class Line(msgspec.Struct, frozen=True):
    """A line of play. It shares its first `forks_at` steps with `parent`, the line that it branched from."""

    name: str
    length: int
    forks_at: int
    parent: str | None


class Branch(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A line, as it is stored. For the current one, the head has the length and the floor."""

    name: str = "main"
    parent: Count = 0
    base: Count = 0  # the line that holds the step at `forks_at`; always an earlier one
    forks_at: Count = 0
    length: Count = 0
    floor: Count = 0  # the position after its last upgrade, where undo stops


Branches: TypeAlias = "PMap[int, Branch]"


class Head(msgspec.Struct, frozen=True, array_like=True, gc=False):
    line: Count = 1
    position: Count = 0
    length: Count = 0
    floor: Count = 0
    first: Count = 0  # the oldest position kept
    final: Count = 0  # the position at which `clear_undo` was last called
    idle: Milliseconds = 0  # of idle ticks since an undo, which are no step yet
    lines: Count = 1  # how many have been started


class IdleRun(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Ticks in a row that moved only the clock. They are steps like any other, but share one row."""

    actor: str | None
    rule: str | None
    clocks: tuple[Milliseconds, ...]  # before the first, and after each


class Timeline(msgspec.Struct, frozen=True, gc=False):
    head: Head
    branches: Branches
    recorded: World  # at the head's position
    world: World  # the same, after `head.idle`
    revision: int = 0
    run: IdleRun | None = None  # that ends the current line, and can be made longer

    @staticmethod
    def start(world: World) -> Timeline:
        return Timeline(Head(), pmap({1: Branch()}), world, world)

    @property
    def point(self) -> Point:
        return self.head.line, self.head.position

    def is_valid(self) -> bool:
        """Whether a stored one can be walked. Each line must fork from an earlier one, or a walk would never end."""
        head = self.head
        last = head.length - 1 if head.idle else head.length  # idle time builds up only after an undo
        return (
            head.line in self.branches
            and max(head.first, head.floor, head.final) <= head.position <= last
            and all(branch.base < line <= head.lines for line, branch in self.branches.items())
        )

    def keeps(self, point: Point) -> bool:
        """Whether a point that it once had has not been pruned."""
        return point[0] in self.branches and point[1] >= self.head.first

    def branch(self, line: int) -> Branch:
        branch, head = self.branches[line], self.head
        return (
            msgspec.structs.replace(branch, length=head.length, floor=head.floor)
            if line == head.line
            else branch
        )

    def lines(self) -> list[Line]:
        found = {line: self.branch(line) for line in sorted(self.branches)}
        names = {line: branch.name for line, branch in found.items()}
        return [Line(b.name, b.length, b.forks_at, names.get(b.parent)) for b in found.values()]

    def ancestry(self, line: int) -> Iterator[Point]:
        """A line and each that holds steps of it, with the last position that it shares with each."""
        limit = self.branch(line).length
        while branch := self.branches.get(line):
            yield line, limit
            line, limit = branch.base, branch.forks_at

    def owner(self, line: int, position: int) -> int:
        """The line that holds a step of this one, or 0 for the start."""
        while (branch := self.branches.get(line)) and position <= branch.forks_at:
            line = branch.base
        return line

    def segment(self, line: int, low: int, high: int) -> Point:
        """The line that holds step `high` of this one, and the position from which it does so, or else `low`."""
        line = self.owner(line, high)
        return line, max(low, self.branches[line].forks_at) if line in self.branches else low

    def segments(self, line: int, low: int, high: int) -> Iterator[tuple[int, int, int]]:
        """The steps of a line between two positions, as (the line that holds them, low, high), latest first."""
        while high > low:
            line, start = self.segment(line, low, high)
            yield line, start, high
            high = start

    def shared(self, one: int, other: int) -> int:
        """How many steps two lines have in common. It costs the lines between them."""
        count = min(self.branch(one).length, self.branch(other).length)
        while one != other:
            # A line forks from an earlier one, so the later of the two is not what they have in common.
            later, other = max(one, other), min(one, other)
            if (branch := self.branches.get(later)) is None:
                return 0
            one, count = branch.base, min(count, branch.forks_at)
        return count if one in self.branches else 0

    def forking_before(self, first: int) -> list[int]:
        """The lines that share fewer steps than this with the current one."""
        shared = {0: 0, **dict(self.ancestry(self.head.line))}
        for line, branch in sorted(self.branches.items()):
            shared.setdefault(line, min(branch.forks_at, shared.get(branch.base, 0)))
        return [line for line in self.branches if shared[line] < first]


class Write(msgspec.Struct, gc=False):
    """One revision. All of it is stored, or none."""

    timeline: Timeline
    steps: Sequence[tuple[int, int, bytes]] = ()  # by line and position
    replaces: Point | None = None  # an idle run that one of those makes longer
    lines: Sequence[int] = ()  # those whose branches have changed, or are gone with their steps
    distance: int = 0  # how far it moves, in steps
    source: Backend | None = None  # another history, all of whose steps take the place of these


class Backend(Protocol):
    """Where a history is kept: in memory or in a database."""

    @property
    def timeline(self) -> Timeline: ...

    def rows(self, line: int, low: int, high: int, limit: int) -> Sequence[tuple[int, bytes]]:
        """The first rows of a line from one position to another, inclusive. An idle run is under its last step."""

    def commit(self, write: Write) -> None:
        """Store a write, and make its timeline the current one. The steps up to `head.first` go."""

    def recover(self) -> None:
        """Finish or abandon whatever an interrupt cut short. Every call on a store starts with this."""

    def refresh(self) -> None:
        """Catch up with other writers."""

    def require_latest(self) -> None:
        """Raise `Conflict` if another writer has moved."""

    def watch(self, wake: Callable[[], None]) -> AbstractContextManager[object]:
        """Within this, `wake` is called from another thread whenever another writer may have moved."""

    def disconnect(self) -> None:
        """Hold no connection or file until the next call needs one."""

    def close(self) -> None: ...
