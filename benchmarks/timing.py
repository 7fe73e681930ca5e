"""Timing, and the rows that it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter


@dataclass(frozen=True)
class Scale:
    """Sides of grids, and counts of work. The quick scale only shows that everything runs."""

    medium: int = 64
    large: int = 512
    huge: int = 1024
    crowd: int = 10_000
    moves: int = 100_000
    seconds: float = 0.05


QUICK = Scale(medium=8, large=12, huge=16, crowd=40, moves=200, seconds=0.0)


@dataclass(frozen=True)
class Result:
    work: str
    ours: float
    against: str
    theirs: float
    target: float | None = None
    unit: str = "s"

    def row(self) -> str:
        ratio = self.ours / self.theirs
        verdict = (
            ""
            if self.target is None
            else f"≤ {self.target:g}×: {'met' if ratio <= self.target else '**missed**'}"
        )
        cells = (
            self.work,
            self._shown(self.ours),
            self.against,
            self._shown(self.theirs),
            f"{_digits(ratio)}×",
            verdict,
        )
        return f"| {' | '.join(cells)} |"

    def _shown(self, value: float) -> str:
        units = {"s": ((1, "s"), (1e-3, "ms"), (1e-6, "µs")), "B": ((1e6, "MB"), (1e3, "KB"), (1, "B"))}[
            self.unit
        ]
        size, name = next((unit for unit in units if value >= unit[0]), units[-1])
        return f"{_digits(value / size)} {name}"


def _digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2g}" if value < 1 else f"{value:.3g}"


def once(work: Callable[[], object]) -> float:
    """The seconds that one call takes, not counting the freeing of its result."""
    start = perf_counter()
    result = work()
    elapsed = perf_counter() - start
    del result
    return elapsed


def best(work: Callable[[], object], rounds: int = 3) -> float:
    return min(once(work) for _ in range(rounds))


def per_call(work: Callable[[], object], scale: Scale) -> float:
    """The seconds that a short call takes once warm: the mean in the best of three batches."""
    work()
    times = max(1, int(scale.seconds / once(work)))

    def batch() -> None:
        for _ in range(times):
            work()

    return best(batch) / times
