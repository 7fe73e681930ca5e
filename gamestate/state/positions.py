"""A world as a search sees it: how it was reached, and the numbers that tell it from other worlds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import groupby
from typing import TypeAlias

import msgspec

from gamestate.model.events import Event
from gamestate.model.msgpack_codec import pack
from gamestate.state.fingerprint import digest, entry_hash, fingerprint
from gamestate.state.rows import DRAWS, FRIEND, METADATA, SEED, WAITING, Row
from gamestate.state.symmetry import Symmetry
from gamestate.state.table import Table
from gamestate.state.timers import due_of
from gamestate.state.world import World

_MAX_HASHES = 50_000
_MAX_HASHED_BYTES = 256  # the hash of a row with larger settings is not kept

Path: TypeAlias = "tuple[Path, Event] | None"  # a linked list, so that a position keeps no earlier world


class Position(msgspec.Struct, frozen=True, eq=False):
    world: World
    path: Path
    waiting: tuple[str, ...]  # the keys of the waiting lists, soonest first
    # Each of these is the difference from the start.
    key: int = 0  # as `world.key()`, but with the dice, and without the ids that the symmetry makes alike
    order: int = 0  # a hash of the order of arrival at each holder, apart from the friend's
    growth: int = 0  # the steps that made the world bigger, less those that made it smaller

    def weight(self) -> int:
        """What it takes of a budget. Where a game can grow for ever, each position is slower than the last."""
        return 1 + self.growth // 10 if self.growth > 0 else 1

    def state(self, with_clock: bool) -> Hashable:
        """Equal for positions with the same future, if the order of arrival plays no part."""
        if not (self.waiting or with_clock):
            return self.key
        waiting = [(self.time_to(key), pack(self.world._table.get(key))) for key in self.waiting]
        return self.key, with_clock and self.world.clock, *waiting

    def time_to(self, waiting: str) -> int:
        return (due_of(waiting) or 0) - self.world.clock

    def place(self) -> str | None:
        """Where the friend is."""
        return self.world.friend.at.printed if self.world.has_friend else None

    def exits(self) -> Hashable:
        """Equal where the friend is in the same place, and it has the same directions."""
        table = self.world._table
        place = (friend := table.friend()) and table.place_of(table.get(friend))
        return place and (place.id, place.shape.dirs)

    def changes(self, start: World) -> Iterator[tuple[str, str, Hashable]]:
        """The template, id and state of each record that is not as it was at the start. The friend may move."""
        friend = self.world._table.friend()
        for key, old, new in start._table.changed_entries(self.world._table):
            if key < METADATA and new is None:
                yield old.shape.template, key, None
            elif key < METADATA and (old is None or _state(old, friend) != _state(new, friend)):
                yield new.shape.template, key, _state(new, friend)

    def trace(self) -> list[Event]:
        """The events that lead here from the start."""
        events, path = [], self.path
        while path is not None:
            path, event = path
            events.append(event)
        return events[::-1]


class Positions:
    """Makes the positions of one search."""

    def __init__(self, start: World, symmetry: Symmetry) -> None:
        self.first = Position(start, None, tuple(WAITING + key for key in start._table.metadata(WAITING)))
        self.has_rolled = False
        self._symmetry, self._group_of = symmetry, symmetry.group_of
        self._hashes: dict[Hashable, tuple[int, int]] = {}
        self._schema = start._table.schema  # the one that `_hashes` are for

    def after(self, position: Position, event: Event, world: World) -> Position:
        """The position that a step leads to. It costs what changed."""
        before, table = position.world._table, world._table
        schema, friend = table.schema, table.friend()
        key, order, waiting, growth = position.key, position.order, position.waiting, position.growth
        if schema is not self._schema:
            self._schema, self._hashes = schema, {}
        grown, holders = 0, []
        for id, old, new in before.changed_entries(table):
            if id < METADATA:
                if group := self._group_of.get(id):
                    self._symmetry.used.add(group)
                old_hash, old_size = self._hash_and_size(group or id, old)
                new_hash, new_size = self._hash_and_size(group or id, new)
                key += new_hash - old_hash
                grown += new_size - old_size
                if id != friend and not (old and new and old.sequence == new.sequence):
                    holders += [row.holder for row in (old, new) if row and row.holder]
            elif id.startswith(WAITING):
                waiting = tuple(sorted({*waiting, id} if new else {*waiting} - {id}))
            elif id in (SEED, DRAWS):
                key, self.has_rolled = key + digest((id, new)) - digest((id, old)), True
            else:
                key += entry_hash(schema, id, new) - entry_hash(schema, id, old)
                if id == FRIEND:
                    holders += [row.holder for row in map(table.get, filter(None, (old, new))) if row]
        if schema is not before.schema:
            key = self._whole_key(table) - self._whole_key(self.first.world._table)
        for holder in holders and set(holders):
            order += self._order_at(table, holder) - self._order_at(before, holder)
        if grown:
            growth += 1 if grown > 0 else -1
        return Position(world, (position.path, event), waiting, key, order, growth)

    def _hash_and_size(self, name: str, row: Row | None) -> tuple[int, int]:
        """A search meets the same few states of each record again and again, so their hashes are kept."""
        if row is None:
            return 0, 0
        settings = pack(row.own) if row.own else b"-"
        state = name, row.shape, row.targets, row.holder, settings
        if (found := self._hashes.get(state)) is None:
            found = entry_hash(self._schema, name, row), len(settings)
            if len(self._hashes) >= _MAX_HASHES:
                self._hashes.clear()
            if len(settings) <= _MAX_HASHED_BYTES:
                self._hashes[state] = found
        return found

    def _whole_key(self, table: Table) -> int:
        """New defaults change the hashes of rows that were not written."""
        key = fingerprint(table) + sum(digest((id, table.get(id))) for id in (SEED, DRAWS))
        self._symmetry.used.update(self._symmetry.members)
        for id, group in self._group_of.items():
            key += entry_hash(table.schema, group, row := table.get(id)) - entry_hash(table.schema, id, row)
        return key

    def _order_at(self, table: Table, holder: str) -> int:
        friend = table.friend()
        ids = [id for id in table.contents(holder) if id != friend]
        if len(ids) < 2:
            return 0
        names = [self._group_of.get(id, id) for id in ids]
        self._symmetry.used.update(self._symmetry.members.keys() & names)
        # Where unlike members lie on both sides of something else, it matters which of them leaves.
        runs = Counter(name for name, _ in groupby(names))
        self._symmetry.split(*[group for group in self._symmetry.unlike(table.rows(ids)) if runs[group] > 1])
        return hash((holder, *names))


def _state(row: Row, friend: str | None) -> Hashable:
    return row.shape, pack(sorted(row.own.items())), row.targets, row.id == friend or row.holder
