"""A world as a search sees it: how it was reached, and the numbers that tell it from other worlds."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import groupby
from typing import TypeAlias

import msgspec

from gamestate.model.events import Event
from gamestate.model.msgpack_codec import pack
from gamestate.state.fingerprint import digest, entry_hash
from gamestate.state.rows import DRAWS, FRIEND, METADATA, SEED, TEMPLATE, WAITING, Row
from gamestate.state.schema import Schema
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
    state: Hashable  # equal for positions with the same future, if the order of arrival plays no part
    after_friend: int  # how many things arrived after the friend, where the friend is
    # Each of these is the difference from the start.
    key: int = 0  # as `world.key()`, but with the dice, and without the ids that the symmetry makes alike
    order: int = 0  # a hash of the order of arrival at each holder
    growth: int = 0  # the steps that made the world bigger, less those that made it smaller

    def weight(self) -> int:
        """What it takes of a budget. Where a game can grow for ever, each position is slower than the last."""
        return 1 + self.growth // 10 if self.growth > 0 else 1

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
    """Makes the positions of one search.

    `with_clock` makes the clock count. `with_writes` tells a setting that was written from an equal default, which
    matters once `has_changed_defaults`.
    """

    def __init__(self, start: World, symmetry: Symmetry, with_clock: bool, with_writes: bool) -> None:
        self.with_clock, self._with_writes = with_clock, with_writes
        self.has_rolled, self.has_changed_defaults = False, with_writes
        self._symmetry, self._group_of = symmetry, symmetry.group_of
        self._hashes: dict[Hashable, tuple[int, int]] = {}
        self._schema = start._table.schema  # the one that `_hashes` are for
        waiting = tuple(WAITING + key for key in start._table.metadata(WAITING))
        state = self._timed(0, start, waiting) if waiting or with_clock else 0
        self.first = Position(start, None, waiting, state, _after_friend(start._table))

    def after(self, position: Position, event: Event, world: World) -> Position:
        """The position that a step leads to. It costs what changed."""
        before, table = position.world._table, world._table
        schema, friend = table.schema, table.get(FRIEND)
        key, order, waiting, growth = position.key, position.order, position.waiting, position.growth
        if schema is not self._schema:
            self._schema, self._hashes = schema, {}
        after_friend, grown, holders = position.after_friend, 0, []
        for id, old, new in before.changed_entries(table):
            if id < METADATA:
                if group := self._group_of.get(id):
                    self._symmetry.used.add(group)
                old_hash, old_size = self._hash_and_size(group or id, old)
                new_hash, new_size = self._hash_and_size(group or id, new)
                key += new_hash - old_hash
                grown += new_size - old_size
                if old and new and old.shape.template != new.shape.template:
                    self.has_changed_defaults = True
                if old and new and old.sequence == new.sequence:
                    continue
                if id == friend:
                    after_friend = 0
                else:
                    holders += [row.holder for row in (old, new) if row and row.holder]
            elif id.startswith(WAITING):
                waiting = tuple(sorted({*waiting, id} if new else {*waiting} - {id}))
            elif id in (SEED, DRAWS):
                key, self.has_rolled = key + digest((id, new)) - digest((id, old)), True
            else:
                key += entry_hash(schema, id, new) - entry_hash(schema, id, old)
                if id == FRIEND:
                    holders += [row.holder for row in map(table.get, filter(None, (old, new))) if row]
                elif id.startswith(TEMPLATE) and any(before.of_template(id.removeprefix(TEMPLATE))):
                    self.has_changed_defaults = True
        if schema is not before.schema:
            key = self._whole_key(table) - self._whole_key(self.first.world._table)
        if holders:
            after_friend = _after_friend(table)
            for holder in set(holders):
                order += self._order_at(table, holder) - self._order_at(before, holder)
        if grown:
            growth += 1 if grown > 0 else -1
        state = self._timed(key, world, waiting) if waiting or self.with_clock else key
        order += after_friend - position.after_friend
        return Position(world, (position.path, event), waiting, state, after_friend, key, order, growth)

    def _timed(self, key: int, world: World, waiting: tuple[str, ...]) -> Hashable:
        lists = [((due_of(id) or 0) - world.clock, pack(world._table.get(id))) for id in waiting]
        return key, self.with_clock and world.clock, *lists

    def _hash_and_size(self, name: str, row: Row | None) -> tuple[int, int]:
        """A search meets the same few states of each record again and again, so their hashes are kept."""
        if row is None:
            return 0, 0
        settings = pack(row.own) if row.own else b"-"
        state = name, row.shape, row.targets, row.holder, settings
        if (found := self._hashes.get(state)) is None:
            found = self._row_hash(self._schema, name, row), len(settings)
            if len(self._hashes) >= _MAX_HASHES:
                self._hashes.clear()
            if len(settings) <= _MAX_HASHED_BYTES:
                self._hashes[state] = found
        return found

    def _row_hash(self, schema: Schema, name: str, row: Row) -> int:
        value = entry_hash(schema, name, row)
        return digest((str(value), sorted(row.own))) if self._with_writes else value

    def _whole_key(self, table: Table) -> int:
        """New defaults change the hashes of rows that were not written."""
        self._symmetry.used.update(self._symmetry.members)
        return sum(digest((id, table.get(id))) for id in (SEED, DRAWS)) + sum(
            self._row_hash(table.schema, self._group_of.get(id, id), entry)
            if type(entry) is Row
            else entry_hash(table.schema, id, entry)
            for id, entry in table.whole().items()
        )

    def _order_at(self, table: Table, holder: str) -> int:
        """It leaves out the friend, who mostly comes last, so that a plain move need not call it."""
        ids, friend = table.contents(holder), table.get(FRIEND)
        if len(ids) - (friend in ids) < 2:
            return 0
        names = [self._group_of.get(id, id) for id in ids]
        self._symmetry.used.update(self._symmetry.members.keys() & names)
        # Where unlike members lie on both sides of something else, it matters which of them leaves.
        runs = [name for name, _ in groupby(names)]
        if len(runs) > len(set(runs)):
            self._symmetry.split(*self._symmetry.unlike(table.rows(ids)))
        return hash((holder, *(name for name in names if name != friend)))


def _after_friend(table: Table) -> int:
    if (friend := table.friend()) is None:
        return 0
    ids = table.contents(table.get(friend).holder)
    return len(ids) - 1 - ids.index(friend)


def _state(row: Row, friend: str | None) -> Hashable:
    return row.shape, pack(sorted(row.own.items())), row.targets, row.id == friend or row.holder
