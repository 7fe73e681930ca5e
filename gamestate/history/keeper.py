"""A game's timeline together with its worlds. Every write commits to the log, then publishes, then notifies."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from gamestate.history import durable, lines
from gamestate.history.entries import Upgraded
from gamestate.history.log import MemoryLog
from gamestate.history.parts import Values, parts_between, with_values
from gamestate.history.records import record_of
from gamestate.history.sql import SqlLog
from gamestate.history.subscribers import Subscribers
from gamestate.history.timeline import CHUNK, Head, Timeline
from gamestate.model.errors import Conflict, StoreError, UpgradeError
from gamestate.rules.step import Step
from gamestate.saves.upgrading import upgrade
from gamestate.state.world import World

LIVE = 256
Upgrade = Callable[[World], World]


class Keeper:
    """The working parts of a `Store`, which checks arguments and holds the lock."""

    def __init__(self, timeline: Timeline, world: World, upgrader: Upgrade = upgrade, limit: int = 0) -> None:
        self.timeline, self.world = timeline, world
        self.sql = timeline.log if isinstance(timeline.log, SqlLog) else None
        self.revision = self.sql.revision if self.sql else 0
        self.subscribers = Subscribers()
        self.closed = False
        self._upgrader, self._limit, self._wrote = upgrader, limit, False
        self._rebuilt: tuple[int, World] | None = None
        self._start_afresh()

    @staticmethod
    def in_memory(world: World, limit: int) -> Keeper:
        return Keeper(Timeline(MemoryLog(), Head(), [], []), world, limit=limit)

    @staticmethod
    def opened(log: SqlLog, upgrader: Upgrade) -> Keeper:
        while True:
            with log.reading() as head:
                timeline = durable.read_timeline(log, head)
                keeper = Keeper(timeline, durable.read_world(timeline), upgrader)
            with suppress(Conflict):  # another process moved, or upgraded, first
                return keeper._upgraded()

    def at(self, position: int) -> World:
        """A live world, or else one rebuilt from the nearer of the present and the world rebuilt last."""
        head = self.timeline.head
        if position == head.position:
            return self.world
        if head.length - position < len(self._live):
            return self._live[position - head.length - 1]
        self.require_open()
        start, world = head.position, self.world
        if (
            self._rebuilt
            and self._rebuilt[0] >= head.first
            and abs(self._rebuilt[0] - position) < abs(start - position)
        ):
            start, world = self._rebuilt
        self._rebuilt = position, _changed(world, self.timeline.values(start, position))
        return self._rebuilt[1]

    def add(self, step: Step) -> None:
        timeline = self.timeline
        head = timeline.head
        if self.sql or self.closed or head.position != head.length or head.length % CHUNK == CHUNK - 1:
            self.write(partial(_log_step, step), grows=True)
            return
        # No page is written, so nothing can fail halfway.
        parts = parts_between(step.before.table, step.after.table)
        timeline.push(record_of(step, parts), parts)
        self._live.append(step.after)
        self.world = step.after
        self.revision += 1
        if self.subscribers:
            self.subscribers.tell(step.before, step.after)

    def goto(self, position: int, world: World) -> None:
        def stand(timeline: Timeline) -> World:
            timeline.head.position = position
            return world

        self.write(stand)

    def switch(self, name: str) -> None:
        def switch(timeline: Timeline) -> World:
            world = _changed(self.world, lines.switch(timeline, name))
            if world.version == self.world.version:
                return world
            upgraded = self._upgrader(world)
            if upgraded.version != self.world.version:
                raise UpgradeError(
                    f"the line {name!r} is from version {world.version} of the game: open it with upgrades="
                )
            return _log_upgrade(world, upgraded, timeline)

        self.write(switch)

    def copy(self, upgrader: Upgrade | None) -> Keeper:
        """A keeper in memory with the same history. It forgets nothing, so that it can be written back."""
        twin = Keeper(
            Timeline(MemoryLog(), Head(), [], []), self.world, upgrader or self._upgrader, sys.maxsize
        )
        twin.timeline.become(self.timeline)
        twin.revision = self.revision
        return twin._upgraded()

    def become(self, other: Keeper) -> None:
        def become(timeline: Timeline) -> World:
            timeline.become(other.timeline)
            if self.sql:
                durable.write_save(timeline, other.world)
            return other.world

        self.write(become)

    def write(self, change: Callable[[Timeline], World | None], grows: bool = False) -> None:
        """Make one revision. `change` edits a copy of the timeline, and gives the world if that is new."""
        self.require_open()
        if self.sql and self.sql.revision != self.revision:
            raise Conflict("the last write was interrupted after it was kept: refresh() and retry")
        old, timeline = self.timeline.head, self.timeline.copy()
        log = timeline.log
        with log.writing():
            world = change(timeline) or self.world
            if self.sql:
                durable.write_timeline(self.sql, timeline)
            while isinstance(log, MemoryLog) and log.size > self._limit and lines.forget_oldest(timeline):
                pass
        self.timeline, self._wrote = timeline, True
        if grows:
            if old.position != old.length:
                self._rebuilt = None
                for _ in range(min(old.length - old.position, len(self._live))):
                    self._live.pop()
            self._live.append(world)
        elif timeline.rewritten or timeline.head.length != old.length:
            self._start_afresh(world)
        self._publish(world, self.revision + 1)

    def refresh(self) -> None:
        self.require_open()
        if (log := self.sql) is None:
            return
        epoch, position = log.epoch if log.revision == self.revision else None, self.timeline.head.position
        with log.reading() as head:
            if log.revision == self.revision:
                return
            timeline = durable.read_timeline(log, head)
            if log.epoch == epoch:  # our position is still on the line
                world = _changed(self.world, timeline.values(position, timeline.head.position))
            else:
                world = durable.read_world(timeline)
            if world.version != self.world.version:
                raise UpgradeError(
                    f"another process has taken this game from version {self.world.version} to {world.version}: "
                    "open it again, with that version's rules"
                )
        self.timeline = timeline
        self._start_afresh(world)
        self._publish(world, log.revision)

    def close(self) -> None:
        was_closed, self.closed = self.closed, True
        if self.sql and not was_closed:
            try:
                # Only the next opening's speed is at stake: every move is in the log already.
                with suppress(StoreError), self.sql.writing():
                    if self._wrote and durable.save_is_stale(self.timeline, self.world):
                        durable.write_save(self.timeline, self.world)
            finally:
                self.sql.database.close()

    def require_open(self) -> None:
        if self.closed:
            raise StoreError("this store is closed")

    def _upgraded(self) -> Keeper:
        world = self._upgrader(self.world)
        if world.version != self.world.version:
            self.write(partial(_log_upgrade, self.world, world))
        return self

    def _start_afresh(self, world: World | None = None) -> None:
        head = self.timeline.head
        # The worlds up to the end of the line.
        self._live = deque([world or self.world] * (head.position == head.length), LIVE)
        self._rebuilt = None

    def _publish(self, world: World, revision: int) -> None:
        before, self.world, self.revision = self.world, world, revision
        if self.subscribers:
            self.subscribers.tell(before, world)


def _changed(world: World, values: Values) -> World:
    return World(with_values(world.table, values)) if values else world


def _log_step(step: Step, timeline: Timeline) -> World:
    if timeline.head.position != timeline.head.length:
        lines.branch(timeline)
    parts = parts_between(step.before.table, step.after.table)
    timeline.push(record_of(step, parts), parts)
    return step.after


def _log_upgrade(old: World, new: World, timeline: Timeline) -> World:
    _log_step(Step(old, new, Upgraded(old.version, new.version), None, None, [], ()), timeline)
    if isinstance(timeline.log, SqlLog):
        durable.write_save(timeline, new)
    return new
