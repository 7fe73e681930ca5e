"""Results as Markdown, and their place in docs/performance.md."""

import os
import platform
import re
import shutil
import sqlite3
import subprocess
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from benchmarks.timing import Result

MARKER = "<!-- `python -m benchmarks --write` replaces everything below this line. -->\n"
_PEERS = ("ZODB", "esper", "tcod-ecs", "pyrsistent")
_UNITS = {"s": ((1, "s"), (1e-3, "ms"), (1e-6, "µs")), "B": ((1e6, "MB"), (1e3, "KB"), (1, "B"))}


def environment() -> str:
    peers = ", ".join(f"{name} {version(name)}" for name in _PEERS)
    return (
        f"{platform.python_implementation()} {platform.python_version()} on {platform.system()} "
        f"with {os.cpu_count()} cores ({_processor()}); SQLite {sqlite3.sqlite_version}, {peers}.\n"
    )


def table(title: str, results: list[Result]) -> str:
    head = f"### {title}\n\n| Work | gamestate | Against | Its figure | Ratio | Target |\n{'|---' * 6}|\n"
    return head + "".join(map(_row, results))


def misses(tables: Mapping[str, list[Result]]) -> str:
    targets = [result for results in tables.values() for result in results if result.target is not None]
    missed = [f"- {result.work}, against {result.against}\n" for result in targets if result.is_missed]
    count = f"This run met {len(targets) - len(missed)} of {len(targets)} targets."
    return f"{count} **It missed:**\n\n{''.join(missed)}" if missed else f"{count}\n"


def write(page: Path, tables: Mapping[str, list[Result]]) -> None:
    text, marker, _ = page.read_text(encoding="utf-8").partition(MARKER)
    if not marker:
        raise ValueError(f"{page} needs this line where its figures start: {MARKER}")
    parts = [text + marker, environment(), misses(tables), *map(table, tables, tables.values())]
    page.write_text("\n".join(parts), encoding="utf-8")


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


def _row(result: Result) -> str:
    verdict = "**missed**" if result.is_missed else "met"
    cells = (
        result.work,
        shown(result.ours, result.unit),
        result.against,
        shown(result.theirs, result.unit),
        f"{_digits(result.ratio)}×",
        "" if result.target is None else f"≤ {result.target:g}×: {verdict}",
    )
    return f"| {' | '.join(cells)} |\n"


def _digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2g}" if value < 0.1 else f"{value:.3g}"
