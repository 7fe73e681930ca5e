"""A persistent map of the rows and metadata that have changed since the base, and of what each holder holds."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, filterfalse
from typing import Any

import msgspec
from rpds import HashTrieMap, HashTrieSet

from gamestate.state.storage.base import Base, BuiltBase
from gamestate.state.storage.change_log import ChangeLog
from gamestate.state.storage.rows import METADATA, Row, group_of
from gamestate.state.storage.sorted_keys import SortedKeys

_CACHED = 600
_EMPTY: HashTrieMap[Any, Any] = HashTrieMap()


class _Group(msgspec.Struct, frozen=True, gc=False):
    """How the members of a group differ from those that the base lists."""

    added: HashTrieSet[str]
    left: HashTrieSet[str] | None  # None if `added` has all, and the base's list is unused


_AS_IN_BASE = _Group(HashTrieSet(), HashTrieSet())


class Layer(msgspec.Struct, eq=False, weakref=True):
    base: Base
    changed: HashTrieMap[str, Any]  # None marks an entry of the base that is gone
    entries: _Entries
    metadata: SortedKeys
    groups: HashTrieMap[
        tuple[Hashable], _Group
    ]  # each key in a tuple, since rpds crashes on keys of two types
    places: int
    instances: int
    change_log: ChangeLog

    @staticmethod
    def on(base: Base) -> Layer:
        entries, keys = _Entries(base, _EMPTY), SortedKeys.on(base)
        return Layer(base, _EMPTY, entries, keys, _EMPTY, base.places, base.instances, ChangeLog())

    def get(self, key: str) -> Any:
        """An entry or None. Unlike `entries`, it caches nothing."""
        return look_up(self.base, self.changed, key)

    def merged(self, writes: dict[str, Any]) -> Layer:
        """This layer with `writes` laid over it. Costs what is written."""
        base, changed = self.base, self.changed
        self.entries.clear()  # frees the read cache, so that old versions stay small
        if len(writes) > base.places + base.instances + len(base.metadata) + len(changed):
            # Writes that outnumber what is there make a new base, which is cheaper to build and to hold.
            entries = self.whole() | writes
            return Layer.on(BuiltBase({key: entry for key, entry in entries.items() if entry is not None}))
        changes = [(key, self.get(key), new) for key, new in writes.items()]
        for key, _, new in changes:
            changed = changed.discard(key) if new is base.get(key) else changed.insert(key, new)
        toggled = (key for key, old, new in changes if (old is None) != (new is None) and key >= METADATA)
        return Layer(
            base,
            changed,
            _Entries(base, changed),
            self.metadata.toggled(toggled),
            self._regrouped(changes),
            *self._counts(changes),
            ChangeLog(tuple(writes), self.change_log),
        )

    def counts(self, writes: dict[str, Any]) -> tuple[int, int]:
        """How many places and instances there are, once `writes` are laid over this layer."""
        return self._counts([(key, self.get(key), new) for key, new in writes.items()])

    def whole(self) -> dict[str, Any]:
        """Every entry, with None for some that are gone. The caller must not change it."""
        return self.base.whole() | dict(self.changed.items()) if self.changed else self.base.whole()

    def members(self, name: Hashable) -> Iterable[str]:
        """The keys for which `group_of` gives this, in no fixed order."""
        group = self.groups.get((name,))
        return self.base.members(name)[1] if group is None else self._members(name, group)

    def _counts(self, changes: list[tuple[str, Any, Any]]) -> tuple[int, int]:
        places, instances = self.places, self.instances
        for _, old, new in changes:
            for entry, sign in ((old, -1), (new, 1)):
                if type(entry) is Row and entry.holder:
                    instances += sign
                elif type(entry) is Row:
                    places += sign
        return places, instances

    def _members(self, name: Hashable, group: _Group) -> Iterator[str]:
        listed = () if group.left is None else self.base.members(name)[1]
        return chain(filterfalse(group.left.__contains__, listed) if group.left else listed, group.added)

    def _regrouped(self, changes: list[tuple[str, Any, Any]]) -> HashTrieMap[tuple[Hashable], _Group]:
        base, groups, touched = self.base, self.groups, dict[Hashable, _Group]()
        for key, old, new in changes:
            if (was := group_of(key, old)) != (now := group_of(key, new)):
                listed = group_of(key, base.get(key))
                for name in filter(None, (was, now)):
                    group = touched.get(name) or groups.get((name,), _AS_IN_BASE)
                    added, left = group.added, group.left
                    if left is not None and name == listed:
                        left = left.discard(key) if name == now else left.insert(key)
                    else:
                        added = added.insert(key) if name == now else added.discard(key)
                    touched[name] = _Group(added, left)
        for name, group in touched.items():
            # Once half have left, reading the base's list would cost more than what it gives.
            if (gone := len(group.left or ())) > 16 and 2 * gone > base.members(name)[0]:
                group = _Group(HashTrieSet(self._members(name, group)), None)
            is_as_in_base = group.left is not None and not group.left and not group.added
            groups = groups.discard((name,)) if is_as_in_base else groups.insert((name,), group)
        return groups


class _Entries(dict[str, Any]):
    """A layer's entries by key, or None. It caches the latest, since play reads the same rows many times."""

    __slots__ = ("_base", "_changed")

    def __init__(self, base: Base, changed: HashTrieMap[str, Any]) -> None:
        self._base, self._changed = base, changed

    def __missing__(self, key: str) -> Any:
        if len(self) >= _CACHED:
            self.clear()
        entry = self[key] = look_up(self._base, self._changed, key)
        return entry


def look_up(base: Base, changed: HashTrieMap[str, Any], key: str) -> Any:
    entry = changed.get(key, base)
    if entry is base and (entry := base.entries.get(key)) is None:
        return base.fetch(key)
    return entry
