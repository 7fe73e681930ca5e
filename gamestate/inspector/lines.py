"""The lines of a history, and how they fork."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import asdict

from gamestate.history import Line, Store

PAGE = 100


def listing(store: Store) -> dict[str, Any]:
    """The newest lines, and always the current one."""
    every = store.lines()
    by_name = {line.name: line for line in every}
    older = [line for line in every[:-PAGE] if line.name == store.line]
    listed = [asdict(line) | {"forks_from": _forks_from(line, by_name)} for line in (*older, *every[-PAGE:])]
    return {"lines": listed, "count": len(every)}


def _forks_from(line: Line, by_name: Mapping[str, Line]) -> str | None:
    """The line that holds the step at the fork. Play may have gone back past its parent's own fork."""
    name = line.parent
    while name and by_name[name].parent and by_name[name].forks_at >= line.forks_at:
        name = by_name[name].parent
    return name
