"""A world as a search meets it: how it was reached, and what `world.key()` leaves out."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping

import msgspec

from gamestate.model.events import Event
from gamestate.model.msgpack_codec import pack
from gamestate.state.rows import DRAWS, FACTS, SEED, WAITING, Row
from gamestate.state.table import Table
from gamestate.state.timers import due_of
from gamestate.state.world import World


class Position(msgspec.Struct, frozen=True, eq=False):
    world: World
    parent: Position | None
    event: Event | None
    waiting: tuple[str, ...]  # the keys of the waiting lists, soonest first
    piles: Mapping[str, tuple[str, ...]]  # the order of arrival, wherever things have come or left
    growth: int = 0  # the steps to here that made the world bigger, less those that made it smaller

    @staticmethod
    def first(world: World) -> Position:
        return Position(world, None, None, tuple(WAITING + key for key in world._table.facts(WAITING)), {})

    def after(self, event: Event, world: World) -> Position:
        """The position that a step leads to. It costs what changed."""
        table, waiting, piles = world._table, self.waiting, self.piles
        grown = 0
        for key, old, new in self.world._table.changed_entries(table):
            if key < FACTS:
                if not (old and new and old.own is new.own):
                    grown += _size(new) - _size(old)
                if not (old and new and old.stamp == new.stamp) and key != table.friend():
                    holders = {row.holder for row in (old, new) if row and row.holder}
                    piles = {**piles, **{holder: _pile(table, holder) for holder in holders}}
            elif key.startswith(WAITING):
                waiting = tuple(sorted({*waiting, key} if new else {*waiting} - {key}))
        return Position(world, self, event, waiting, piles, self.growth + (grown > 0) - (grown < 0))

    def weight(self) -> int:
        """What it takes of a budget. Where a game can grow for ever, each position is slower than the last."""
        return 1 + max(0, self.growth) // 10

    def mark(self, with_clock: bool) -> Hashable:
        """Equal for positions with the same future, if the order of arrival plays no part."""
        world, table = self.world, self.world._table
        waiting = tuple([(self.time_to(key), pack(table.get(key))) for key in self.waiting])
        return world.key(), table.get(SEED), table.get(DRAWS), waiting, with_clock and world.clock

    def order(self, start: World) -> Hashable:
        """Equal for positions with the same mark whose things also arrived in the same order."""
        piles = self.piles.items()
        return frozenset(
            [pile for holder, pile in piles if len(pile) > 1 and pile != _pile(start._table, holder)]
        )

    def time_to(self, waiting: str) -> int:
        return (due_of(waiting) or 0) - self.world.clock

    def place(self) -> str | None:
        """Where the friend is."""
        return self.world.friend.at.printed if self.world.has_friend else None

    def news(self, start: World) -> Iterator[tuple[str, str, Hashable]]:
        """The template, id and state of each record that is not as it was at the start. The friend may move."""
        friend = self.world._table.friend()
        for key, old, new in start._table.changed_entries(self.world._table):
            if key < FACTS and new is None:
                yield old.shape.template, key, None
            elif key < FACTS and (old is None or _state(old, friend) != _state(new, friend)):
                yield new.shape.template, key, _state(new, friend)

    def trace(self) -> list[Event]:
        """The events that lead here from the start."""
        events, position = [], self
        while position.parent is not None and position.event is not None:
            events.append(position.event)
            position = position.parent
        return events[::-1]


def _pile(table: Table, holder: str) -> tuple[str, ...]:
    friend = table.friend()
    return tuple([row.id for row in table.held(holder) if row.id != friend])


def _size(row: Row | None) -> int:
    return len(pack(list(row.own.values()))) if row else 0


def _state(row: Row, friend: str | None) -> Hashable:
    return row.shape, pack(sorted(row.own.items())), row.tos, row.id == friend or row.holder
