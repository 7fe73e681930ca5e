"""Runs the suites, each in a process of its own, and prints their tables as Markdown."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from benchmarks import report
from benchmarks.suites import PUBLISHED, SUITES, measure
from benchmarks.timing import QUICK, Scale

DOCS = Path(__file__).parents[1] / "docs"


def main() -> None:
    options = _options()
    scale = replace(QUICK if options.quick else Scale(), baseline=options.baseline)
    print(report.environment())
    tables = []
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name in options.suites or (PUBLISHED if options.write else SUITES):
            tables.append(table := pool.submit(measure, name, scale).result())
            print(f"### {table.title}\n\n{report.markdown(table.results)}", flush=True)
    print(report.tally(tables), end="")
    if options.write:
        report.write(DOCS / "performance.md", tables)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, only to see that everything runs")
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="FOLDER",
        help="a checkout of the last release, for the targets against it",
    )
    parser.add_argument(
        "--write", action="store_true", help="run the suites of docs/performance.md, and replace its figures"
    )
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"there is no suite {min(unknown)}; choose from {', '.join(SUITES)}")
    if options.write and (options.quick or options.suites):
        parser.error("--write needs a full run: leave out --quick and the names of suites")
    if options.write and not options.baseline:
        parser.error("--write needs --baseline, since some targets are against the last release")
    if options.baseline and not (options.baseline / "gamestate" / "__init__.py").is_file():
        parser.error(f"{options.baseline} is not a checkout: it has no gamestate package")
    return options


if __name__ == "__main__":
    main()
