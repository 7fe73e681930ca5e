"""Runs the suites, each in a process of its own, and prints their tables as Markdown."""

import argparse
import platform
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from benchmarks.suites import SUITES, table
from benchmarks.timing import QUICK, Scale


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, only to see that everything runs")
    parser.add_argument("--chart", type=Path, metavar="PNG", help="also draw move time against world size")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"there is no suite {min(unknown)}; choose from {', '.join(SUITES)}")
    scale = QUICK if options.quick else Scale()
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}\n")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name in options.suites or SUITES:
            print(pool.submit(table, name, scale).result(), flush=True)
    if options.chart:
        import_module("benchmarks.chart").draw(options.chart, scale)


if __name__ == "__main__":
    main()
