"""Timing, and the rows that it gives."""

import gc
import tracemalloc
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from time import process_time
from typing import TypeVar

Call = Callable[[], object]
Clock = Callable[[], float]
Name = TypeVar("Name", bound=Hashable)


@dataclass(frozen=True)
class Scale:
    """Sides of grids, and counts of work. The quick scale only shows that everything runs."""

    medium: int = 64
    large: int = 512
    items: int = 100_000
    moves: int = 100_000
    rounds: int = 7
    baseline: Path | None = field(default=None, compare=False)  # a checkout of the last release


QUICK = Scale(medium=8, large=12, items=400, moves=200, rounds=1)


@dataclass(frozen=True)
class Result:
    work: str
    ours: float
    against: str
    theirs: float
    target: float | None = None
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def is_missed(self) -> bool:
        return self.target is not None and self.ratio > self.target


@dataclass(frozen=True)
class Table:
    title: str
    results: list[Result]


def once(work: Call, clock: Clock = process_time) -> float:
    """The seconds that one call takes, not counting the freeing of its result.

    They are CPU seconds by default, so that time given to other programs is not counted.
    """
    start = clock()
    result = work()
    elapsed = clock() - start
    del result
    return elapsed


def best(works: Mapping[Name, Call], rounds: int, clock: Clock = process_time) -> dict[Name, float]:
    """Each call's least time. The calls alternate, so that noise falls on all alike."""
    times = [{name: once(work, clock) for name, work in works.items()} for _ in range(rounds)]
    return {name: min(round[name] for round in times) for name in works}


def repeat(work: Call, times: int) -> None:
    for _ in range(times):
        work()


def retained(make: Call) -> int:
    """The bytes that a call leaves allocated, with its result. Only Python's allocator is counted."""
    gc.collect()
    tracemalloc.start()
    kept = make()
    gc.collect()
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    del kept
    return size


def require_equal(what: str, first: object, *others: object) -> None:
    """A time counts only if the work was done. Unlike `assert`, this also runs under `python -O`."""
    if any(other != first for other in others):
        raise AssertionError(f"{what} differ: {[first, *others]!r:.400}")
