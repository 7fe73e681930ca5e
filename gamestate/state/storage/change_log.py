"""Which keys were written between two versions, so that a diff costs what changed."""

from __future__ import annotations

from typing import Any

_KEPT = 512
_FORGOTTEN = 64  # batches at a time, so that one write never frees very many keys


class ChangeLog:
    """The keys of one batch of writes, and the batches before it.

    It holds keys only, so it keeps no old version alive, and it forgets its far end.
    """

    __slots__ = ("depth", "keys", "parent")

    def __init__(self, keys: tuple[Any, ...] = (), parent: ChangeLog | None = None) -> None:
        self.keys = keys
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        if parent and self.depth % _FORGOTTEN == 0:
            far = parent
            for _ in range(_KEPT):
                far = far.parent or far
            far.parent = None

    def keys_to(self, other: ChangeLog) -> set[Any] | None:
        """Every key written on the way from this version to the other, or None if that way is forgotten."""
        keys: set[Any] = set()
        a, b = self, other
        while a is not b:
            if a.depth < b.depth:
                a, b = b, a
            keys.update(a.keys)
            parent = a.parent
            if parent is None:
                return None
            a = parent
        return keys
