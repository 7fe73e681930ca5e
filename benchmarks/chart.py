"""Draws the table of turns as bars."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.report import shown
from benchmarks.suites import turns
from benchmarks.timing import Table


def draw(path: Path, tables: Sequence[Table]) -> None:
    title = str(turns.__doc__)
    results = next(table.results for table in tables if table.title == title)
    ours = {result.work.replace("A turn", "gamestate").replace("`", ""): result.ours for result in results}
    times = ours | {result.against.replace("`", ""): result.theirs for result in results}
    names = sorted(times, key=times.__getitem__, reverse=True)
    figure = Figure(figsize=(8, 3.6), dpi=110, layout="constrained")
    axes = figure.subplots()
    colors = ["tab:blue" if name in ours else "silver" for name in names]
    bars = axes.barh(names, [times[name] * 1e6 for name in names], color=colors)
    axes.bar_label(bars, [shown(times[name]) for name in names], padding=3)
    axes.set(xlabel="CPU time of a turn, in µs")
    axes.margins(x=0.12)
    axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(title)
    figure.savefig(path)
