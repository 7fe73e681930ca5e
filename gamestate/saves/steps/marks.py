"""Follows enums, `NamedTuple`s and dataclasses through a step's function, which sees only plain data.

Each is given as a subclass of its plain type. One that comes back keeps its meaning, wherever the function has put it.
A bool and None have no subclass, so each that comes back counts as the one that was given.
"""

from collections.abc import Iterator
from typing import Any

from gamestate.model.meanings import Meaning, Meanings, Path, paired, rebuilt
from gamestate.model.values import thaw

_MARKED = {base: type(base.__name__, (base,), {"meanings": ()}) for base in (int, float, str, tuple, dict)}


class Marks:
    """Those of one call of a step's function."""

    def __init__(self, meanings: Meanings) -> None:
        self._meanings = meanings
        self._unmarked: list[Meaning] = []

    def marked(self, stored: Any) -> Any:
        """As `thaw`."""
        return self._mark(thaw(stored), ()) if self._meanings else thaw(stored)

    def kept(self, stored: Any, result: Any, is_unchanged: bool) -> Iterator[Meaning]:
        """The meanings in the function's result, which has been stored as `stored`.

        A function that leaves a value unchanged accepts new names for its members and fields.
        """
        for at, _, part in paired(stored, result):
            is_marked = type(part) in _MARKED.values()
            for meaning in part.meanings if is_marked else (m for m in self._unmarked if m.value is part):
                yield meaning._replace(path=at, may_be_renamed=meaning.may_be_renamed or is_unchanged)

    def _mark(self, part: Any, path: Path) -> Any:
        known = self._meanings.of(path, part)
        found = rebuilt(part, path, self._mark)
        if known and type(found) in _MARKED:
            found = _MARKED[type(found)](found)
            found.meanings = known
        else:
            self._unmarked += known
        return found
