"""Draws the time of a move against the size of the world."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.suites.sizes import CURVES, move_time
from benchmarks.timing import Scale


def draw(path: Path, scale: Scale) -> None:
    sides = (3, scale.medium // 4 + 2, scale.medium, scale.large // 2, scale.large)
    figure = Figure(figsize=(8, 3.8), dpi=110, layout="constrained")
    axes = figure.subplots()
    for name, contender in CURVES.items():
        reach = (*sides, scale.huge) if name == "gamestate" else sides
        times = [move_time(contender, side, scale) * 1e6 for side in reach]
        axes.loglog(
            [side**2 for side in reach],
            times,
            marker="o",
            label=name,
            linewidth=3 if name == "gamestate" else 1.2,
        )
    axes.set(xlabel="squares", ylabel="µs a move", title="A world move, against the size of the world")
    axes.grid(alpha=0.25)
    axes.set_yticks((0.3, 1, 3, 10), labels=("0.3", "1", "3", "10"))
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path)
