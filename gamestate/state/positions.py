"""A world as a search sees it: how it was reached, and a key that tells it from every other world."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from typing import Any, TypeAlias

import msgspec

from gamestate.model.events import Event
from gamestate.model.msgpack_codec import pack
from gamestate.model.values import symbols_in
from gamestate.state.metadata.timers import due_of
from gamestate.state.queries.fingerprint import digest
from gamestate.state.storage.rows import CLOCK, FRIEND, METADATA, WAITING, Row
from gamestate.state.storage.table import Table
from gamestate.state.storage.versions import changed_entries
from gamestate.state.world import World
from symbols.syntax import heads

_MAX_HASHES = 50_000
_MAX_HASHED_BYTES = 256  # the hash of a row with larger settings is not kept

Path: TypeAlias = "tuple[Path, Event] | None"  # a linked list, so that a position keeps no earlier world


class Position(msgspec.Struct, frozen=True, eq=False):
    world: World
    path: Path
    waiting: tuple[str, ...]  # the keys of the waiting lists, soonest first
    key: Hashable  # equal only for positions with the same future
    # Each of these is the difference from the start.
    total: int = 0  # of the hashes of all entries but the clock and waiting lists, and of each holder's order
    growth: int = 0  # the steps that made the world bigger, less those that made it smaller

    def weight(self) -> int:
        """What it takes of a budget. Where a game can grow for ever, each position is slower than the last."""
        return 1 + self.growth // 10 if self.growth > 0 else 1

    def clock(self) -> int:
        return self.world._table.get(CLOCK)  # type: ignore[no-any-return]

    def time_to(self, waiting: str) -> int:
        return (due_of(waiting) or 0) - self.clock()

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
        before, table = start._table, self.world._table
        friend = table.friend()
        for key, old, new in changed_entries(before, table):
            if key < METADATA and new is None:
                yield old.shape.template, key, None
            elif key < METADATA and (
                old is None or _state(before, old, friend) != _state(table, new, friend)
            ):
                yield new.shape.template, key, _state(table, new, friend)

    def trace(self) -> list[Event]:
        """The events that lead here from the start."""
        events, path = [], self.path
        while path is not None:
            path, event = path
            events.append(event)
        return events[::-1]


class Positions:
    """Makes the positions of one search. Two have one key if their worlds are equal, with two exceptions:

    - Until `count_clock`, the clock is left out, and a waiting list counts by the time that it has left.
    - An instance of an `interchangeable` template counts by its template in place of its id, until something in
      a world names it.

    When an exception ends, the keys so far are `outdated`, and the search must begin again with `first`.
    """

    def __init__(self, start: World, interchangeable: Collection[str]) -> None:
        self.outdated = self.counts_clock = self.has_rolled = False
        self._start, self._interchangeable = start, interchangeable
        self._named: set[str] = set()  # the ids that some entry has held
        self._unnamed: set[str] = set()  # those that some key has left out
        self._hashes: dict[Hashable, int] = {}  # a search meets the same few states again and again
        if interchangeable:
            for id, entry in start._table.whole().items():
                self._note_names(start._table, id, entry)

    def count_clock(self) -> None:
        if not self.counts_clock:
            self.outdated = self.counts_clock = True

    def count_dice(self) -> None:
        self.has_rolled = True

    def first(self) -> Position:
        self.outdated, table = False, self._start._table
        self._hashes.clear()
        self._unnamed.clear()
        waiting = tuple(WAITING + key for key in table.metadata(WAITING))
        return Position(self._start, None, waiting, self._key(0, table, waiting))

    def after(self, position: Position, event: Event, world: World) -> Position:
        """The position that a step leads to. It costs what changed, and the contents of the holders concerned."""
        before, table = position.world._table, world._table
        holders: set[str | None] = set()
        total, waiting, grown = position.total, position.waiting, 0
        for id, old, new in changed_entries(before, table):
            if id < METADATA:
                for sign, side, row in ((-1, before, old), (1, table, new)):
                    if row:
                        settings = pack(sorted(own.items())) if (own := side.own(row)) else b"-"
                        total += sign * self._row_hash(side, row, settings)
                        grown += sign * len(settings)
                if not (old and new and old.sequence == new.sequence and old.shape is new.shape):
                    holders.update((old and old.holder, new and new.holder))
            elif id != CLOCK:
                self._note_names(table, id, new)
                if id.startswith(WAITING):
                    waiting = tuple(sorted({*waiting, id} if new else {*waiting} - {id}))
                else:
                    total += digest((id, new)) - digest((id, old))
        for holder in filter(None, holders):
            total += self._order_hash(table, holder) - self._order_hash(before, holder)
        growth = position.growth + (grown > 0) - (grown < 0)
        return Position(
            world, (position.path, event), waiting, self._key(total, table, waiting), total, growth
        )

    def _key(self, total: int, table: Table, waiting: tuple[str, ...]) -> Hashable:
        if not (waiting or self.counts_clock):
            return total
        clock = table.get(CLOCK)
        lists = [((due_of(id) or 0) - clock, pack(table.get(id))) for id in waiting]
        return total, self.counts_clock and clock, *lists

    def _row_hash(self, table: Table, row: Row, settings: bytes) -> int:
        state = row.id, row.shape, row.targets, row.holder, settings
        if (found := self._hashes.get(state)) is None:
            self._note_names(table, row.id, row)
            found = digest((self._name(table, row), *state[1:]))
            if len(settings) <= _MAX_HASHED_BYTES:
                self._remember(state, found)
        return found

    def _order_hash(self, table: Table, holder: str) -> int:
        if len(ids := table.contents(holder)) < 2:
            return 0
        order = (
            holder,
            *([self._name(table, row) for row in table.rows(ids)] if self._interchangeable else ids),
        )
        return self._hashes.get(order) or self._remember(order, digest(order))

    def _remember(self, state: Hashable, value: int) -> int:
        if len(self._hashes) >= _MAX_HASHES:
            self._hashes.clear()
        self._hashes[state] = value
        return value

    def _name(self, table: Table, row: Row) -> str:
        """What a record counts by: its id, or its template if it can be exchanged for another."""
        template = row.shape.template
        if row.holder and row.id not in self._named:
            for alike in self._interchangeable:
                if table.schema.is_a(template, alike):
                    self._unnamed.add(row.id)
                    return METADATA + template
        return row.id

    def _note_names(self, table: Table, id: str, entry: Any) -> None:
        """Exchanging a record that an entry names would change what the entry means."""
        if self._interchangeable and entry:
            self._named.update(names := set(_named_by(table, id, entry)))
            self.outdated |= not names.isdisjoint(self._unnamed)


def _named_by(table: Table, id: str, entry: Any) -> Iterator[str]:
    if type(entry) is Row:
        yield from [entry.holder] if entry.holder else heads(id)[1:]
        yield from (barrier[1] for barrier in entry.shape.barriers if barrier)
        entry = list(table.own(entry).values())
    yield from [entry] if id == FRIEND else (symbol.printed for symbol in symbols_in(entry))


def _state(table: Table, row: Row, friend: str | None) -> Hashable:
    return row.shape, pack(sorted(table.own(row).items())), row.targets, row.id == friend or row.holder
