"""Each module has `run(scale)`, which yields the rows of one table. Its docstring is the table's title."""

from importlib import import_module

from benchmarks.timing import Scale, Table

SUITES = (
    "roguelike",
    "turns",
    "tactics",
    "cards",
    "search",
    "moves",
    "sizes",
    "scaling",
    "history",
    "saving",
    "importing",
    "footprint",
    "calls",
    "interfaces",
    "browser",
    "load",
)

_GROWTH = ("sizes", "scaling", "calls", "interfaces")


def measure(name: str, scale: Scale) -> Table:
    suite = import_module(f"benchmarks.suites.{name}")
    return Table(str(suite.__doc__), list(suite.run(scale)), name in _GROWTH)
