"""What can go wrong on the way in, and on the way out."""

import json
from collections.abc import Iterable, Sequence

from gamestate import GameStateError, Symbol
from migrations.dressup.report import first_of

Path = tuple[str | int, ...]
_MAX_SHOWN = 20


class LegacyError(GameStateError, ValueError):
    """A document is not a save of the old game. The message starts with the JSON path at fault."""


class ExportError(GameStateError, ValueError):
    """The old format cannot hold a world. `faults` has each address at fault, with the reason."""

    def __init__(self, faults: Iterable[tuple[Symbol, str]]) -> None:
        self.faults: Sequence[tuple[Symbol, str]] = sorted(set(faults))
        super().__init__(self.faults)

    def __str__(self) -> str:
        lines = first_of([f"{address} {reason}" for address, reason in self.faults], _MAX_SHOWN)
        return "\n  ".join(["the old format cannot hold this world:", *lines])


def json_path(path: Path) -> str:
    """
    >>> print(json_path(("world", "cells", "3,3", "things", 0)))
    $.world.cells["3,3"].things[0]
    """
    steps = (step[:60] if isinstance(step, str) else step for step in path[:24])
    return "$" + "".join(
        f".{s}" if isinstance(s, str) and s.isidentifier() else f"[{json.dumps(s)}]" for s in steps
    )


def fault_at(path: Path, reason: str) -> LegacyError:
    return LegacyError(f"{json_path(path)}: {reason}")
