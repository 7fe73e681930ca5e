"""Results as Markdown, and their place in docs/performance.md."""

import os
import platform
import re
import shutil
import sqlite3
import subprocess
from collections.abc import Sequence
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

from benchmarks.timing import Result, Table

MARKER = "<!-- `python -m benchmarks --write` replaces everything below this line. -->\n"
_PEERS = ("ZODB", "esper", "tcod-ecs", "pyrsistent")
_UNITS = {"s": ((1, "s"), (1e-3, "ms"), (1e-6, "µs")), "B": ((1e6, "MB"), (1e3, "KB"), (1, "B"))}


def environment() -> str:
    peers = ", ".join(f"{name} {version(name)}" for name in _PEERS)
    return (
        f"{platform.python_implementation()} {platform.python_version()} on {platform.system()} "
        f"with {os.cpu_count()} cores ({_processor()}); SQLite {sqlite3.sqlite_version}, {peers}.\n"
    )


def markdown(results: list[Result]) -> str:
    """A line for each work, with all that it was compared with."""
    lines = ["| Work | gamestate | As a multiple of |", "|---|---|---|"]
    for work, (first, *others) in groupby(results, lambda result: result.work):
        ratios = "; ".join(map(_ratio, (first, *others)))
        lines.append(f"| {work} | {shown(first.ours, first.unit)} | {ratios} |")
    return "\n".join(lines) + "\n"


def tally(tables: Sequence[Table]) -> str:
    targets = [result for table in tables for result in table.results if result.target is not None]
    return f"This run met {sum(not result.is_missed for result in targets)} of {len(targets)} targets.\n"


def write(page: Path, tables: Sequence[Table]) -> None:
    text, marker, _ = page.read_text(encoding="utf-8").partition(MARKER)
    if not marker:
        raise ValueError(f"{page} needs this line where its figures start: {MARKER}")
    figures = markdown([result for table in tables for result in table.results])
    page.write_text("\n".join([text + marker, figures, tally(tables) + environment()]), encoding="utf-8")


def shown(value: float, unit: str = "s") -> str:
    size, name = next((step for step in _UNITS[unit] if value >= step[0]), _UNITS[unit][-1])
    return f"{_digits(value / size)} {name}"


def _processor() -> str:
    """`platform.processor()` is empty on most Linux systems."""
    listing = (
        subprocess.run(["lscpu"], capture_output=True, text=True).stdout if shutil.which("lscpu") else ""
    )
    model = re.search(r"^Model name: *(.+)", listing, re.MULTILINE)
    return f"{platform.machine()}, {model[1]}" if model else platform.machine()


def _ratio(result: Result) -> str:
    ratio = f"{_digits(result.ratio)}× {result.against}"
    if result.target is None:
        return ratio
    return f"**{ratio}** ({'misses' if result.is_missed else 'meets'} {result.target:g}×)"


def _digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2g}" if value < 1 else f"{value:.3g}"
