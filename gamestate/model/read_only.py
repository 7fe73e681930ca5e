"""The values that a world or an event gives. They are of the usual types, and refuse a change that would be lost."""

from collections.abc import Callable
from sys import getrefcount
from typing import Any

from gamestate.model.frozen import FrozenList, FrozenMap, FrozenSet, refuse_change
from gamestate.model.grid import Grid
from gamestate.model.sets import SortedSet

_MIN_SWEPT = 256


class ReadOnlyList(list[Any]):
    """Always a copy of the stored items, since `heapq` changes a list without calling its methods."""

    __slots__ = ()

    append = clear = extend = insert = pop = remove = reverse = sort = refuse_change
    __setitem__ = __delitem__ = __iadd__ = __imul__ = refuse_change

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


class ReadOnlyDict(FrozenMap):
    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class ReadOnlySet(SortedSet):
    __slots__ = ()

    add = clear = discard = pop = remove = update = refuse_change
    difference_update = intersection_update = symmetric_difference_update = refuse_change
    __iand__ = __ior__ = __isub__ = __ixor__ = refuse_change

    def __reduce__(self) -> tuple[Any, ...]:
        return SortedSet, (list(self),)


_READ_ONLY = frozenset({ReadOnlyList, ReadOnlyDict, ReadOnlySet, FrozenList, FrozenMap, FrozenSet})


class _Sealed(dict[int, object]):
    """The read-only objects of games' own dataclasses, by `id`.

    A subclass would not do, since `type(value)` must be the game's class. Nor would weak references, which a class
    with slots lacks. So it keeps the objects, and now and then drops those that nothing else has.
    """

    limit = _MIN_SWEPT

    def add(self, value: object) -> None:
        if len(self) > self.limit:
            self[0] = object()  # which has as many references as one that nothing else has
            counts = {key: getrefcount(self.get(key)) for key in list(self)}
            for key, count in counts.items():
                if count <= counts.get(0, 0):
                    self.pop(key, None)
            self.limit = max(_MIN_SWEPT, 2 * len(self))
        self[id(value)] = value


_sealed = _Sealed()
seal = _sealed.add


def guard(kind: type) -> None:
    """Make a dataclass that is not frozen refuse changes to those of its objects that are sealed."""
    for name in ("__setattr__", "__delattr__"):
        if not hasattr(method := getattr(kind, name), "is_guard"):
            setattr(kind, name, _guarded(method))


def is_read_only(value: object) -> bool:
    return type(value) in _READ_ONLY or id(value) in _sealed or (type(value) is Grid and value._is_stored)


def _guarded(method: Callable[..., None]) -> Callable[..., None]:
    def change(self: object, *arguments: object) -> None:
        if id(self) in _sealed:
            refuse_change()
        method(self, *arguments)

    change.is_guard = True  # type: ignore[attr-defined]
    return change
