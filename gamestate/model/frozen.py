"""The stored forms of a list, a dict and a set. None of them ever changes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from enum import Enum
from functools import total_ordering
from typing import Any, NoReturn

from gamestate.model.errors import ReadOnlyError
from symbols import Symbol
from symbols.order import sort_key


def refuse_change(*arguments: object, **options: object) -> NoReturn:
    raise ReadOnlyError("this value is read-only: change it through a record from g.get, or copy it")


@total_ordering
class FrozenList(Sequence[Any]):
    """It is no subclass of `list`, since msgspec would then encode it as it does a tuple."""

    __slots__ = ("_extends", "_items", "_mark")

    def __init__(self, items: Iterable[Any] = ()) -> None:
        self._items = list(items)
        self._mark: object = None  # stands for this list in those that extend it, which so need not keep it
        self._extends: tuple[object, ...] = ()  # the marks of the last lists that it extends

    def tolist(self) -> list[Any]:
        return self._items.copy()

    copy = tolist

    def extends(self, other: FrozenList) -> bool:
        """Whether it is known to be the other with items added at the end."""
        return other._mark in self._extends

    def with_added(self, items: list[Any], added: Iterable[Any]) -> FrozenList | None:
        """This list and `added`, if that is equal to `items`. It costs one copy and one comparison."""
        new = FrozenList(self._items)  # its own items, since `items` may have a 1.0 for a 1
        new._items += added
        if new._items != items:
            return None
        self._mark = self._mark or object()
        new._extends = (*self._extends[-63:], self._mark)
        return new

    append = extend = insert = pop = remove = clear = sort = reverse = refuse_change
    __setitem__ = __delitem__ = refuse_change

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, at: Any) -> Any:
        return FrozenList(self._items[at]) if type(at) is slice else self._items[at]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __contains__(self, item: object) -> bool:
        return item in self._items

    def __add__(self, other: Iterable[Any]) -> list[Any]:
        return [*self._items, *other]

    def __radd__(self, other: list[Any]) -> list[Any]:
        return other + self._items

    def __mul__(self, times: int) -> list[Any]:
        return self._items * times

    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        return self._items == (other._items if type(other) is FrozenList else other)

    def __lt__(self, other: Iterable[Any]) -> bool:
        return self._items < list(other)

    def __hash__(self) -> int:
        return hash(tuple(self._items))

    def __repr__(self) -> str:
        return repr(self._items)

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenList, (self.tolist(),)


class FrozenMap(dict[Any, Any]):
    __slots__ = ()

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = refuse_change

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenMap, (dict(self),)


NO_SETTINGS = FrozenMap()


class FrozenSet(Set[Any]):
    """It iterates in sorted order, whatever the hash seed."""

    __slots__ = ("_sorted", "members")

    def __init__(self, items: Iterable[Any] = ()) -> None:
        self.members = frozenset(items)
        self._sorted: list[Any] | None = None

    def union(self, *others: Iterable[Any]) -> FrozenSet:
        return FrozenSet(self.members.union(*others))

    def intersection(self, *others: Iterable[Any]) -> FrozenSet:
        return FrozenSet(self.members.intersection(*others))

    def difference(self, *others: Iterable[Any]) -> FrozenSet:
        return FrozenSet(self.members.difference(*others))

    def symmetric_difference(self, other: Iterable[Any]) -> FrozenSet:
        return FrozenSet(self.members.symmetric_difference(other))

    def issubset(self, other: Iterable[Any]) -> bool:
        return self.members.issubset(other)

    def issuperset(self, other: Iterable[Any]) -> bool:
        return self.members.issuperset(other)

    def copy(self) -> FrozenSet:
        return self

    add = discard = remove = pop = clear = update = refuse_change

    def __contains__(self, item: object) -> bool:
        return item in self.members

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Iterator[Any]:
        if self._sorted is None:
            self._sorted = in_order(list(self.members))
        return iter(self._sorted)

    def __hash__(self) -> int:
        return hash(self.members)

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self))}}}" if self else "set()"

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenSet, (list(self),)


def in_order(items: list[Any]) -> list[Any]:
    is_uniform = set(map(type, items)) in ({int}, {str})
    return sorted(items) if is_uniform else sorted(items, key=order_key)


def order_key(key: Any) -> tuple[int, Any]:
    """Orders whatever can be in a set: None, numbers, texts, bytes, symbols, tuples, then sets."""
    if isinstance(key, Enum):
        return order_key(key.value)
    if isinstance(key, int | float):
        return 1, key
    if isinstance(key, str | bytes):
        return 2 + isinstance(key, bytes), key
    if isinstance(key, Symbol):
        return 4, sort_key(key.printed)
    if isinstance(key, tuple):
        return 5, list(map(order_key, key))
    if isinstance(key, Set):
        return 6, sorted(map(order_key, key))
    return 0, key is None  # ABSENT comes first
