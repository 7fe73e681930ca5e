"""Results as Markdown, and their place in docs/performance.md."""

import os
import platform
import re
import shutil
import sqlite3
import subprocess
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from benchmarks.timing import Result, Table

MARKER = "<!-- `python -m benchmarks --write` replaces everything below this line. -->\n"
FLAT = 1.5  # a cost that grows less than this with the world has no row on the page
_PEERS = ("ZODB", "esper", "tcod-ecs", "pyrsistent")
_UNITS = {"s": ((1, "s"), (1e-3, "ms"), (1e-6, "µs")), "B": ((1e6, "MB"), (1e3, "KB"), (1, "B"))}


def environment() -> str:
    peers = ", ".join(f"{name} {version(name)}" for name in _PEERS)
    return (
        f"{platform.python_implementation()} {platform.python_version()} on {platform.system()} "
        f"with {os.cpu_count()} cores ({_processor()}); SQLite {sqlite3.sqlite_version}, {peers}.\n"
    )


def markdown(title: str, results: list[Result]) -> str:
    head = f"### {title}\n\n| Work | gamestate | Against | Ratio |\n|---|---|---|---|\n"
    return head + "".join(map(_row, results, [None, *results]))


def tally(tables: Sequence[Table]) -> str:
    targets = [result for table in tables for result in table.results if result.target is not None]
    return f"This run met {sum(not result.is_missed for result in targets)} of {len(targets)} targets.\n"


def write(page: Path, tables: Sequence[Table]) -> None:
    text, marker, _ = page.read_text(encoding="utf-8").partition(MARKER)
    if not marker:
        raise ValueError(f"{page} needs this line where its figures start: {MARKER}")
    parts = [markdown(table.title, table.results) for table in tables if not table.is_growth]
    growth = [result for table in tables if table.is_growth for result in table.results]
    grown = [result for result in growth if result.is_missed or result.ratio >= FLAT]
    flat = f"Other calls that cost under {FLAT}× as much in a large world: {len(growth) - len(grown)}.\n"
    parts += [markdown("What costs more in a large world", grown), flat]
    page.write_text("\n".join([text + marker, environment(), tally(tables), *parts]), encoding="utf-8")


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


def _row(result: Result, above: Result | None) -> str:
    ours, theirs = shown(result.ours, result.unit), shown(result.theirs, result.unit)
    ratio = f"{_digits(result.ratio)}×"
    if result.target is not None:
        ratio += f", **misses {result.target:g}×**" if result.is_missed else f", meets {result.target:g}×"
    is_repeated = above and (above.work, above.ours) == (result.work, result.ours)
    start = "| | |" if is_repeated else f"| {result.work} | {ours} |"
    return f"{start} {result.against}: {theirs} | {ratio} |\n"


def _digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2g}" if value < 0.1 else f"{value:.3g}"
