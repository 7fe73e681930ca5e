"""The middle layer of a table: a persistent map of all that has changed since the base, with its indexes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from threading import Lock
from typing import Any

import msgspec
from rpds import HashTrieMap, HashTrieSet
from sortedcontainers import SortedSet

from gamestate.state.base import Base, BuiltBase
from gamestate.state.rows import TEMPLATE, Row
from gamestate.state.trail import Trail

_REMEMBERED = 600
_UNCHANGED: HashTrieMap[str, Any] = HashTrieMap()
_NO_MEMBERS: HashTrieSet[str] = HashTrieSet()


class Settled(msgspec.Struct, eq=False):
    base: Base
    changed: HashTrieMap[str, Any]  # None marks an entry of the base that is gone
    entries: _Entries
    # By holder and by template: the members that the base does not list.
    groups: HashTrieMap[str, HashTrieSet[str]]
    places: int
    instances: int
    trail: Trail
    order: _Order
    fingerprint: int | None = None  # worked out when first asked for, then kept up

    @staticmethod
    def on(base: Base) -> Settled:
        trail, entries = Trail(), _Entries(base, _UNCHANGED)
        return Settled(
            base, _UNCHANGED, entries, HashTrieMap(), base.places, base.instances, trail, _Order(trail)
        )

    def get(self, key: str) -> Any:
        """An entry or None, for a sweep that would only flush `entries`."""
        return _look_up(self.base, self.changed, key)

    def merged(self, writes: dict[str, Any]) -> Settled:
        """This layer with `writes` laid over it. Costs what is written."""
        self.entries.clear()  # play has moved on, and old versions should be small
        if len(writes) > self.base.size + len(self.changed):
            # Writes that outnumber what is there make a new base, which is cheaper to build and to hold.
            entries = self.whole() | writes
            return Settled.on(BuiltBase({key: entry for key, entry in entries.items() if entry is not None}))
        changed, groups = self.changed, self.groups
        for key, new in writes.items():
            first, old = self._in_base(key), self.get(key)
            changed = changed.discard(key) if new is first else changed.insert(key, new)
            was, now = _groups(old), _groups(new)
            if was != now:
                listed = _groups(first)
                for group in was:
                    if group not in now and group not in listed:
                        members = groups[group].remove(key)
                        groups = groups.insert(group, members) if members else groups.remove(group)
                for group in now:
                    if group not in was and group not in listed:
                        groups = groups.insert(group, groups.get(group, _NO_MEMBERS).insert(key))
        places, instances = self.counts(writes)
        trail = Trail(tuple(writes), self.trail)
        return Settled(
            self.base, changed, _Entries(self.base, changed), groups, places, instances, trail, self.order
        )

    def counts(self, writes: dict[str, Any]) -> tuple[int, int]:
        """How many places and instances there are, once `writes` are laid over this layer."""
        counts = [self.places, self.instances]
        for key, new in writes.items():
            for entry, sign in ((self.get(key), -1), (new, 1)):
                if type(entry) is Row:
                    counts[bool(entry.holder)] += sign
        return counts[0], counts[1]

    def whole(self) -> dict[str, Any]:
        """Every entry, with None for some that are gone. The caller must not change it."""
        return self.base.whole() | dict(self.changed.items()) if self.changed else self.base.whole()

    def members(self, group: str) -> Iterator[str]:
        """The ids with this holder or (after TEMPLATE) this template, once each, and perhaps some that have left."""
        if group.startswith(TEMPLATE):
            listed = self.base.of_template(group.removeprefix(TEMPLATE))
        else:
            listed = self.base.held_by(group)
        return chain(listed, self.groups.get(group, ()))

    def added_keys(self, low: str, high: str, most: int | None) -> list[str]:
        """The first keys of `changed` that the base lacks, from `low` up to `high`, in order."""
        return self.order.between(self, low, high, most) if self.changed else []

    def keys_to(self, other: Settled) -> Iterable[str] | None:
        """The keys whose entries may differ in the other layer, or None if any may."""
        if self.base is not other.base:
            return None
        keys = self.trail.keys_to(other.trail)
        return {*self.changed, *other.changed} if keys is None else keys

    def is_added(self, key: str) -> bool:
        return key in self.changed and self._in_base(key) is None

    def _in_base(self, key: str) -> Any:
        return _look_up(self.base, _UNCHANGED, key)


class _Entries(dict[str, Any]):
    """A layer's entries by key, or None. It remembers the latest, since play reads the same rows many times."""

    __slots__ = ("_base", "_changed")

    def __init__(self, base: Base, changed: HashTrieMap[str, Any]) -> None:
        self._base, self._changed = base, changed

    def __missing__(self, key: str) -> Any:
        if len(self) >= _REMEMBERED:
            self.clear()
        entry = self[key] = _look_up(self._base, self._changed, key)
        return entry


def _look_up(base: Base, changed: HashTrieMap[str, Any], key: str) -> Any:
    entry = changed.get(key, base)
    if entry is base and (entry := base.entries.get(key)) is None:
        return base.fetch(key)
    return entry


def _groups(entry: Any) -> tuple[str, ...]:
    if type(entry) is not Row:
        return ()
    return (
        (TEMPLATE + entry.shape.template, entry.holder)
        if entry.holder
        else (TEMPLATE + entry.shape.template,)
    )


class _Order:
    """The keys added since the base, sorted. All versions share it, and it follows the one that asks."""

    def __init__(self, trail: Trail) -> None:
        self._lock = Lock()
        self._keys: SortedSet[str] = SortedSet()
        self._trail: Trail | None = trail

    def between(self, layer: Settled, low: str, high: str, most: int | None) -> list[str]:
        with self._lock:
            if self._trail is not layer.trail:
                stale, self._trail = self._trail and layer.trail.keys_to(self._trail), None
                if stale is None:
                    self._keys = SortedSet(filter(layer.is_added, layer.changed))
                for key in stale or ():
                    (self._keys.add if layer.is_added(key) else self._keys.discard)(key)
                self._trail = layer.trail
            return list(islice(self._keys.irange(low, high, inclusive=(True, False)), most))
