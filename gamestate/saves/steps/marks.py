"""Follows enums and `NamedTuple`s through a step's function, which sees only plain data.

Each is given as a subclass of its plain type. One that comes back keeps its meaning, wherever the function has put it.
"""

from typing import Any

from gamestate.model.meanings import Meaning, Meanings, Path, paired, rebuilt
from gamestate.model.values import thaw

_MARKED = {base: type(base.__name__, (base,), {"meanings": ()}) for base in (int, float, str, tuple)}


def marked(stored: Any, meanings: Meanings, path: Path = ()) -> Any:
    """As `thaw`."""

    def mark(part: Any, at: Path) -> Any:
        known = [meaning for meaning in meanings.of(at, part) if meaning.family != "dataclass"]
        found = rebuilt(part, at, mark)
        if known and type(found) in _MARKED:
            found = _MARKED[type(found)](found)
            found.meanings = known
        return found

    return mark(thaw(stored), path) if meanings else thaw(stored)


def kept_meanings(stored: Any, result: Any, is_unchanged: bool, path: Path = ()) -> list[Meaning]:
    """Those of the marked parts of a function's result, which has been stored as `stored`.

    A function that leaves a value unchanged accepts new names for its members and fields.
    """
    return [
        meaning._replace(path=at, may_be_renamed=meaning.may_be_renamed or is_unchanged)
        for at, _, part in paired(stored, result, path)
        if type(part) in _MARKED.values()
        for meaning in part.meanings
    ]
