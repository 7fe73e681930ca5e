"""Each module has `run(scale)`, which yields the rows of one table."""

from importlib import import_module

from benchmarks.timing import Scale

SUITES = ("moves", "sizes", "saving", "opening", "footprint", "calls", "interfaces")


def table(name: str, scale: Scale) -> str:
    suite = import_module(f"benchmarks.suites.{name}")
    head = f"### {suite.__doc__}\n\n| Work | gamestate | Against | Its figure | Ratio | Target |\n{'|---' * 6}|\n"
    return head + "".join(f"{result.row()}\n" for result in suite.run(scale))
