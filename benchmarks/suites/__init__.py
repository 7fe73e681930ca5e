"""Each module has `run(scale)`, which yields rows of figures. Its docstring is their title."""

from importlib import import_module

from benchmarks.timing import Scale, Table

PUBLISHED = (
    "roguelike",
    "turns",
    "tactics",
    "moves",
    "history",
    "saving",
    "cards",
    "search",
    "scaling",
    "footprint",
)
"""The suites of docs/performance.md. The others have no peer and no target."""

SUITES = (*PUBLISHED, "interfaces", "browser", "load")


def measure(name: str, scale: Scale) -> Table:
    suite = import_module(f"benchmarks.suites.{name}")
    return Table(str(suite.__doc__), list(suite.run(scale)))
