"""The middle layer of a table: a persistent map of all that has changed since the base, with its indexes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, filterfalse
from typing import Any, TypeAlias

import msgspec
from rpds import HashTrieMap, HashTrieSet

from gamestate.model.change_log import ChangeLog
from gamestate.state.base import Base, BuiltBase
from gamestate.state.indexes import BY_HOLDER, BY_TEMPLATE, Get, Index
from gamestate.state.rows import Row
from gamestate.state.sorted_keys import SortedKeys

_CACHED = 600
_EMPTY: HashTrieMap[Any, Any] = HashTrieMap()


class _Group(msgspec.Struct, frozen=True, gc=False):
    """How the keys under one value of an index differ from those that the base lists."""

    added: HashTrieSet[str]
    left: HashTrieSet[str] | None  # None if `added` has all, and the base's list is unused


_AS_IN_BASE = _Group(HashTrieSet(), HashTrieSet())
_Groups: TypeAlias = "HashTrieMap[Hashable, _Group]"


class Overlay(msgspec.Struct, eq=False, weakref=True):
    base: Base
    changed: HashTrieMap[str, Any]  # None marks an entry of the base that is gone
    entries: _Entries
    keys: SortedKeys
    indexes: dict[Index, _Groups]  # one is added when it is first used, and later layers keep it up
    places: int
    instances: int
    change_log: ChangeLog
    fingerprint: tuple[object, int] | None = None  # with the schema that it was worked out for

    @staticmethod
    def on(base: Base) -> Overlay:
        indexes: dict[Index, _Groups] = {BY_HOLDER: _EMPTY, BY_TEMPLATE: _EMPTY}
        entries, keys = _Entries(base, _EMPTY), SortedKeys.on(base)
        return Overlay(base, _EMPTY, entries, keys, indexes, base.places, base.instances, ChangeLog())

    def get(self, key: str) -> Any:
        """An entry or None. Unlike `entries`, it caches nothing."""
        return _look_up(self.base, self.changed, key)

    def merged(self, writes: dict[str, Any]) -> Overlay:
        """This layer with `writes` laid over it. Costs what is written."""
        base, changed = self.base, self.changed
        self.entries.clear()  # frees the read cache, so that old versions stay small
        if len(writes) > base.size + len(changed):
            # Writes that outnumber what is there make a new base, which is cheaper to build and to hold.
            entries = self.whole() | writes
            return Overlay.on(BuiltBase({key: entry for key, entry in entries.items() if entry is not None}))
        changes = [(key, self.get(key), new) for key, new in writes.items()]
        for key, _, new in changes:
            changed = changed.discard(key) if new is base.get(key) else changed.insert(key, new)
        keys = self.keys.toggled(key for key, old, new in changes if (old is None) != (new is None))
        counts, change_log = self._counts(changes), ChangeLog(tuple(writes), self.change_log)
        layer = Overlay(base, changed, _Entries(base, changed), keys, {}, *counts, change_log)
        for index, groups in list(self.indexes.items()):
            layer._reindex(index, groups, changes, self.get)
        return layer

    def counts(self, writes: dict[str, Any]) -> tuple[int, int]:
        """How many places and instances there are, once `writes` are laid over this layer."""
        return self._counts([(key, self.get(key), new) for key, new in writes.items()])

    def whole(self) -> dict[str, Any]:
        """Every entry, with None for some that are gone. The caller must not change it."""
        return self.base.whole() | dict(self.changed.items()) if self.changed else self.base.whole()

    def members(self, index: Index, value: Hashable) -> Iterable[str]:
        """The keys that an index lists under a value, in no fixed order."""
        groups = self.indexes.get(index)
        group = (self._add_index(index) if groups is None else groups).get(value)
        return self.base.members(index, value)[1] if group is None else self._members(index, value, group)

    def keys_to(self, other: Overlay) -> Iterable[str] | None:
        """The keys whose entries may differ in the other layer, or None if any may."""
        if self.base is not other.base:
            return None
        keys = self.change_log.keys_to(other.change_log)
        return {*self.changed, *other.changed} if keys is None else keys

    def _counts(self, changes: list[tuple[str, Any, Any]]) -> tuple[int, int]:
        places, instances = self.places, self.instances
        for _, old, new in changes:
            for entry, sign in ((old, -1), (new, 1)):
                if type(entry) is Row and entry.holder:
                    instances += sign
                elif type(entry) is Row:
                    places += sign
        return places, instances

    def _members(self, index: Index, value: Hashable, group: _Group) -> Iterator[str]:
        listed = () if group.left is None else self.base.members(index, value)[1]
        if group.left:
            listed = filterfalse(group.left.__contains__, listed)
        return chain(listed, group.added)

    def _add_index(self, index: Index) -> _Groups:
        """Start from a related layer that has the index, as after an undo, or else from the base."""
        other = self.base.latest.get(index)
        keys = None if other is None else self.change_log.keys_to(other.change_log)
        if keys is None:
            other, keys = None, set(self.changed)
        get = self.base.get if other is None else other.get
        changes = [(key, get(key), self.get(key)) for key in keys]
        return self._reindex(index, _EMPTY if other is None else other.indexes[index], changes, get)

    def _reindex(
        self, index: Index, groups: _Groups, changes: list[tuple[str, Any, Any]], before: Get
    ) -> _Groups:
        base, values_of, get = self.base, index.values_of, self.get
        touched: dict[Hashable, _Group] = {}
        for key, old, new in changes:
            was, now = values_of(key, old, before), values_of(key, new, get)
            if was != now:
                listed = values_of(key, base.get(key), base.get)
                for value in {*was} ^ {*now}:
                    group = touched.get(value) or groups.get(value, _AS_IN_BASE)
                    added, left = group.added, group.left
                    if left is not None and value in listed:
                        left = left.discard(key) if value in now else left.insert(key)
                    else:
                        added = added.insert(key) if value in now else added.discard(key)
                    touched[value] = _Group(added, left)
        for value, group in touched.items():
            # Once half have left, reading the base's list would cost more than what it gives.
            if (gone := len(group.left or ())) > 16 and 2 * gone > base.members(index, value)[0]:
                group = _Group(HashTrieSet(self._members(index, value, group)), None)
            is_as_in_base = group.left is not None and not group.left and not group.added
            groups = groups.discard(value) if is_as_in_base else groups.insert(value, group)
        self.indexes[index] = groups
        if index.template or index.by == "timer":
            base.latest[index] = self
        return groups


class _Entries(dict[str, Any]):
    """A layer's entries by key, or None. It caches the latest, since play reads the same rows many times."""

    __slots__ = ("_base", "_changed")

    def __init__(self, base: Base, changed: HashTrieMap[str, Any]) -> None:
        self._base, self._changed = base, changed

    def __missing__(self, key: str) -> Any:
        if len(self) >= _CACHED:
            self.clear()
        entry = self[key] = _look_up(self._base, self._changed, key)
        return entry


def _look_up(base: Base, changed: HashTrieMap[str, Any], key: str) -> Any:
    entry = changed.get(key, base)
    if entry is base and (entry := base.entries.get(key)) is None:
        return base.fetch(key)
    return entry
