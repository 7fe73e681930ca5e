"""Each module has `run(scale)`, which yields the rows of one table. Its docstring is the table's title."""

from importlib import import_module

from benchmarks.timing import Result, Scale

SUITES = (
    "turns",
    "roguelike",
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
)


def measure(name: str, scale: Scale) -> tuple[str, list[Result]]:
    suite = import_module(f"benchmarks.suites.{name}")
    return str(suite.__doc__), list(suite.run(scale))
