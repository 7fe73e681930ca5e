"""The stored forms of a dict and a set. Changing one item of a large one shares the rest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain, pairwise
from typing import Any, NoReturn, TypeAlias

import msgspec
from rpds import HashTrieMap

from gamestate.model.absent import ABSENT
from gamestate.model.change_log import ChangeLog
from symbols import Symbol
from symbols.order import sort_key

SMALL_MAP = 32  # a map of fewer items is copied at each change
_NO_CHANGES: HashTrieMap[Any, Any] = HashTrieMap()


class MapEdits(msgspec.Struct, frozen=True, eq=False, gc=False):
    """A persistent map with no order: a dict that never changes, and the changes to it."""

    base: Mapping[Any, Any]
    size: int
    changes: HashTrieMap[tuple[Any], Any]  # each key in a tuple, since rpds crashes on keys of two types
    change_log: ChangeLog

    @staticmethod
    def on(base: Mapping[Any, Any]) -> MapEdits:
        return MapEdits(base, len(base), _NO_CHANGES, ChangeLog())

    def get(self, key: Any) -> Any:
        value = self.changes.get((key,), self) if self.changes else self
        return self.base.get(key, ABSENT) if value is self else value

    def set(self, key: Any, value: Any) -> MapEdits:
        """ABSENT removes the key."""
        size = self.size + (self.get(key) is ABSENT) - (value is ABSENT)
        gone = value is ABSENT and key not in self.base
        changes = self.changes.discard((key,)) if gone else self.changes.insert((key,), value)
        return MapEdits(self.base, size, changes, ChangeLog((key,), self.change_log))

    def flattened(self) -> dict[Any, Any]:
        merged = dict(self.base)
        for (key,), value in self.changes.items():
            if value is ABSENT:
                del merged[key]
            else:
                merged[key] = value
        return merged

    def keys_to(self, other: MapEdits) -> Iterable[Any]:
        """The keys whose values may differ in the other."""
        if self.base is not other.base:
            return self.flattened() | other.flattened()
        keys = self.change_log.keys_to(other.change_log)
        return {key for (key,) in chain(self.changes, other.changes)} if keys is None else keys


class FrozenMap(dict[Any, Any]):
    """A read-only dict."""

    __slots__ = ("_linked",)
    _linked: LinkedMap

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("settings are read-only: copy them with dict(), and write with the Set command")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __eq__(self, other: object) -> bool:
        if type(other) is not FrozenMap:
            return super().__eq__(other)
        return super().__eq__(other) and all(_same_types(value, other[key]) for key, value in self.items())

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenMap, (dict(self),)


class LinkedMap(Mapping[Any, Any]):
    """A large map that has been changed in place. Its order is a ring of links through ABSENT."""

    __slots__ = ("following", "held", "preceding")

    def __init__(self, held: MapEdits, following: MapEdits, preceding: MapEdits) -> None:
        # A link is stored in a tuple, since a bare ABSENT would remove it.
        self.held, self.following, self.preceding = held, following, preceding

    def relinked(self, values: Iterable[tuple[Any, Any]], links: Iterable[tuple[Any, Any]]) -> LinkedMap:
        """The map with these values, ABSENT for none, and with each first key of `links` followed by the second."""
        held, following, preceding = self.held, self.following, self.preceding
        for key, value in values:
            held = held.set(key, value)
            if value is ABSENT:
                following, preceding = following.set(key, ABSENT), preceding.set(key, ABSENT)
        for key, after in links:
            following, preceding = following.set(key, (after,)), preceding.set(after, (key,))
        return LinkedMap(held, following, preceding)

    def __getitem__(self, key: Any) -> Any:
        if (value := self.held.get(key)) is ABSENT:
            raise KeyError(key)
        return value

    def __contains__(self, key: object) -> bool:
        return self.held.get(key) is not ABSENT

    def __len__(self) -> int:
        return self.held.size

    def __iter__(self) -> Iterator[Any]:
        return self._walk(self.following)

    def __reversed__(self) -> Iterator[Any]:
        return self._walk(self.preceding)

    def _walk(self, links: MapEdits) -> Iterator[Any]:
        key = ABSENT
        for _ in range(len(self)):
            (key,) = links.get(key)
            yield key

    def copy(self) -> dict[Any, Any]:
        return dict(self)

    def __or__(self, other: Mapping[Any, Any]) -> dict[Any, Any]:
        return {**self, **other}

    def __ror__(self, other: Mapping[Any, Any]) -> dict[Any, Any]:
        return {**other, **self}

    def __hash__(self) -> int:
        return hash(frozenset(self.items()))

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenMap, (dict(self),)


AnyMap: TypeAlias = FrozenMap | LinkedMap
NO_SETTINGS = FrozenMap()


def linked(stored: AnyMap) -> LinkedMap:
    """A map in the form that changes cheaply. It reads a `FrozenMap` once, and remembers the result."""
    if isinstance(stored, LinkedMap):
        return stored
    if not hasattr(stored, "_linked"):
        ring = list(pairwise(chain([ABSENT], stored, [ABSENT])))
        following, preceding = {a: (b,) for a, b in ring}, {b: (a,) for a, b in ring}
        stored._linked = LinkedMap(MapEdits.on(dict(stored)), MapEdits.on(following), MapEdits.on(preceding))
    return stored._linked


def with_item(stored: AnyMap, key: Any, value: Any) -> AnyMap:
    """The map with one key set, or removed by ABSENT. A new key goes last."""
    if isinstance(stored, FrozenMap) and len(stored) < SMALL_MAP:
        items = {**stored, key: value}
        if value is ABSENT:
            del items[key]
        return FrozenMap(items)
    large = linked(stored)
    links = []
    if value is ABSENT:
        links = [large.preceding.get(key) + large.following.get(key)]
    elif key not in large:
        links = [(*large.preceding.get(ABSENT), key), (key, ABSENT)]
    return large.relinked([(key, value)], links)


class FrozenSet(Set[Any]):
    """A read-only set. It iterates in sorted order, whatever the hash seed."""

    __slots__ = ("_sorted", "is_checked", "members")

    def __init__(self, items: Iterable[Any] | MapEdits = (), is_checked: bool = True) -> None:
        self.members = (
            items if isinstance(items, MapEdits) else MapEdits.on({item: item for item in set(items)})
        )
        self.is_checked = is_checked  # whether its items are known to be frozen
        self._sorted: tuple[Any, ...] | None = None

    @classmethod
    def _from_iterable(cls, items: Iterable[Any]) -> FrozenSet:
        return FrozenSet(items, is_checked=False)

    def with_item(self, item: Any, is_in: bool) -> FrozenSet:
        return FrozenSet(self.members.set(item, item if is_in else ABSENT), self.is_checked)

    def union(self, *others: Iterable[Any]) -> FrozenSet:
        return self._from_iterable(set(self).union(*others))

    def intersection(self, *others: Iterable[Any]) -> FrozenSet:
        return self._from_iterable(set(self).intersection(*others))

    def difference(self, *others: Iterable[Any]) -> FrozenSet:
        return self._from_iterable(set(self).difference(*others))

    def symmetric_difference(self, other: Iterable[Any]) -> FrozenSet:
        return self._from_iterable(set(self).symmetric_difference(other))

    def issubset(self, other: Iterable[Any]) -> bool:
        return set(self).issubset(other)

    def issuperset(self, other: Iterable[Any]) -> bool:
        return all(item in self for item in other)

    def copy(self) -> FrozenSet:
        return self

    def __contains__(self, item: object) -> bool:
        return self.members.get(item) is not ABSENT

    def __len__(self) -> int:
        return self.members.size

    def __iter__(self) -> Iterator[Any]:
        if self._sorted is None:
            items = self.members.flattened().values()
            is_uniform = set(map(type, items)) in ({int}, {str})
            self._sorted = tuple(sorted(items) if is_uniform else sorted(items, key=order_key))
        return iter(self._sorted)

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self))}}}" if self else "set()"

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenSet, (list(self), self.is_checked)


def order_key(key: Any) -> tuple[int, Any]:
    """Orders whatever can be in a set: None, numbers, texts, bytes, symbols, tuples, then sets."""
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
    return 0, key is None  # ABSENT, which closes a map's ring of links, comes first


def _same_types(a: Any, b: Any) -> bool:
    """For two values that are equal: whether no 1 in one is a 1.0 or a True in the other."""
    if a is b or isinstance(a, FrozenMap | str | bytes | Symbol):
        return True
    if isinstance(a, Mapping):
        return all(_same_types(value, b[key]) for key, value in a.items())
    return all(map(_same_types, a, b)) if isinstance(a, Iterable) else type(a) is type(b)
