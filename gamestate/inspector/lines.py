"""The lines of a history: how they fork, and which of their steps a save of the world alone leaves out."""

from collections.abc import Mapping
from typing import Any

from gamestate.history import Line, Store

PAGE = 100


def listing(store: Store) -> dict[str, Any]:
    """The newest lines, and always the current one."""
    every = store.lines()
    by_name = {line.name: line for line in every}
    older = [line for line in every[:-PAGE] if line.name == store.line]
    listed = [
        {
            "name": line.name,
            "length": line.length,
            "forks_at": line.forks_at,
            "parent": line.parent,
            "forks_from": _forks_from(line, by_name),
        }
        for line in (*older, *every[-PAGE:])
    ]
    return {"lines": listed, "count": len(every)}


def lengths(store: Store) -> dict[str, int]:
    """Lines only grow, so these tell one state of a history from another."""
    return {line.name: line.length for line in store.lines()}


def left_out(store: Store, kept: Mapping[str, int]) -> dict[str, int]:
    """The steps that neither lead to the world now, nor lie within the lengths that are `kept`.

    Gives how many are `later` on the current line, how many lie `elsewhere`, and on how many other `lines`.
    """
    by_name = {line.name: line for line in store.lines()}
    now, whole = (_ancestry(by_name, store.line, end) for end in (store.position, store.length))
    later = elsewhere = lines = 0
    for name, line in by_name.items():
        start = max(line.forks_at, store.first, kept.get(name, 0), now.get(name, 0))
        shared = max(start, whole.get(name, 0))
        later += shared - start
        elsewhere += max(line.length - shared, 0)
        lines += line.length > shared
    return {"later": later, "elsewhere": elsewhere, "lines": lines}


def _ancestry(by_name: Mapping[str, Line], name: str | None, end: int) -> dict[str, int]:
    """For a line and each of its ancestors, the last position that lies on the way to `end`."""
    limits = {}
    while name is not None:
        limits[name], line = end, by_name[name]
        name, end = line.parent, min(end, line.forks_at)
    return limits


def _forks_from(line: Line, by_name: Mapping[str, Line]) -> str | None:
    """The line that holds the step at the fork. Play may have gone back past its parent's own fork."""
    name = line.parent
    while name and by_name[name].parent and by_name[name].forks_at >= line.forks_at:
        name = by_name[name].parent
    return name
