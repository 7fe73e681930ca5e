"""A game's timeline together with its worlds. Every write commits to the log, then publishes, then notifies."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeVar

from gamestate.history import lines
from gamestate.history.entries import Upgraded
from gamestate.history.log import MemoryLog
from gamestate.history.parts import Values, parts_between, with_values
from gamestate.history.records import record_of
from gamestate.history.subscribers import Subscribers
from gamestate.history.timeline import Head, Timeline
from gamestate.model.errors import StoreError, UpgradeError
from gamestate.rules.step import Step
from gamestate.saves.upgrading import upgrade
from gamestate.state.world import World

LIVE = 256
Upgrade = Callable[[World], World]
T = TypeVar("T")


class Keeper(ABC):
    """The working parts of a `Store`, which checks arguments and holds the lock."""

    def __init__(self, timeline: Timeline, world: World, upgrader: Upgrade) -> None:
        self.subscribers = Subscribers()
        self.closed = False
        self._upgrader, self.world = upgrader, world
        self._rebuilt: tuple[int, World] | None = None
        # The worlds near the end of the line, each with its position, in a ring.
        self._live: dict[int, tuple[int, World]] = {}
        self._publish(timeline, world, 0)

    def at(self, position: int) -> World:
        """A live world, or else one rebuilt from the nearer of the present and the world rebuilt last."""
        start, world = self.timeline.head.position, self.world
        for known in (self._live.get(position % LIVE), self._rebuilt):
            if known and known[0] == position:
                return known[1]
        if position == start:
            return world
        self.require_open()
        if self._rebuilt and abs(self._rebuilt[0] - position) < abs(start - position):
            start, world = self._rebuilt
        self._rebuilt = position, changed(world, self.timeline.values(start, position))
        return self._rebuilt[1]

    def add(self, step: Step) -> None:
        self._write(_log_step, step)

    def goto(self, position: int) -> World:
        world = self.at(position)

        def stand(timeline: Timeline, position: int) -> World:
            timeline.head.position = position
            return world

        self._write(stand, position)
        return world

    def switch(self, name: str) -> None:
        def switch(timeline: Timeline, name: str) -> World:
            world = changed(self.world, lines.switch(timeline, name))
            if world.version == self.world.version:
                return world
            hint = f"the line {name!r} is from version {world.version} of the game: open it with upgrades="
            try:
                upgraded = self._upgrader(world)
            except UpgradeError as error:
                raise UpgradeError(f"{hint} that take it to this one ({error})") from error
            if upgraded.version != self.world.version:
                raise UpgradeError(hint)
            return _log_step(timeline, _upgrade_step(world, upgraded))

        self._drop_worlds()
        self._write(switch, name)

    def name_line(self, name: str) -> None:
        self._write(lines.rename, name)

    def prune(self, first: int) -> None:
        self._drop_worlds()
        self._write(lines.prune, first)

    def copy(self, upgrader: Upgrade | None) -> Keeper:
        """A keeper in memory with the same history. It forgets nothing, so that it can be written back."""
        twin = MemoryKeeper(self.world, sys.maxsize, upgrader or self._upgrader)
        twin.become(self)
        twin.revision = self.revision
        return twin.upgraded()

    def become(self, other: Keeper) -> None:
        def become(timeline: Timeline, other: Keeper) -> World:
            timeline.become(other.timeline)
            return other.world

        self._drop_worlds()
        self._write(become, other)

    def upgraded(self) -> Keeper:
        world = self._upgrader(self.world)
        if world.version != self.world.version:
            self._write(_log_step, _upgrade_step(self.world, world))
        return self

    def refresh(self) -> None:
        """Catch up with other writers, if there can be any."""
        self.require_open()

    def require_latest(self) -> None:
        """Raise `Conflict` if another writer has moved."""
        self.require_open()

    def require_open(self) -> None:
        if self.closed:
            raise StoreError("this store is closed")

    def close(self) -> None:
        self.closed = True

    @abstractmethod
    def _commit(self, timeline: Timeline, world: World) -> None: ...

    def _write(self, change: Callable[[Timeline, T], World | None], argument: T) -> None:
        """Make one revision. `change` edits a copy of the timeline, and gives the world if that is new."""
        if self.closed:
            self.require_open()
        old = self.timeline
        try:
            timeline = old.begin()
            world = change(timeline, argument) or self.world
            self._commit(timeline, world)
            self._publish(timeline, world, self.revision + 1)
        except BaseException:
            if self.timeline is old:
                old.roll_back()
            raise

    def _publish(self, timeline: Timeline, world: World, revision: int) -> None:
        # Nothing is called until all is set, so that Ctrl-C cannot fall between.
        before, head = self.world, timeline.head
        self.timeline, self.world, self.revision = timeline, world, revision
        if timeline.rewritten:
            self._rebuilt = None
        if head.length - head.position < LIVE:
            self._live[head.position % LIVE] = head.position, world
        if self.subscribers.by_prefix:
            self.subscribers.tell(before, world)

    def _drop_worlds(self) -> None:
        """For when the line changes other than by a move. A move's world takes the place of any stale one."""
        self._live, self._rebuilt = {}, None


class MemoryKeeper(Keeper):
    def __init__(self, world: World, limit: int, upgrader: Upgrade = upgrade) -> None:
        self.log, self._limit = MemoryLog(), limit
        super().__init__(Timeline(self.log, Head(), [], []), world, upgrader)

    def _commit(self, timeline: Timeline, world: World) -> None:
        while self.log.size > self._limit and lines.forget_oldest(timeline):
            pass


def changed(world: World, values: Values) -> World:
    return World(with_values(world.table, values)) if values else world


def _log_step(timeline: Timeline, step: Step) -> World:
    if timeline.head.position != timeline.head.length:
        lines.branch(timeline)
    parts = parts_between(step.before.table, step.after.table)
    timeline.push(record_of(step, parts), parts)
    return step.after


def _upgrade_step(old: World, new: World) -> Step:
    return Step(old, new, Upgraded(old.version, new.version), None, None, (), ())
