"""A keeper whose log is a database, which other writers may share."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import msgspec

from gamestate.history import anchor
from gamestate.history.keeper import Keeper, T, Upgrade, changed
from gamestate.history.records import parts_of
from gamestate.history.sql import SqlLog
from gamestate.history.timeline import CHUNK, Head, Timeline
from gamestate.model.errors import Conflict, SaveError, StoreError, UpgradeError
from gamestate.model.packing import pack, unpack
from gamestate.saves.upgrading import require_current
from gamestate.state.world import World

MOST_SAVED_IN_PLAY = 3000  # records; a bigger world's save would hold a move up for longer than a frame
_MOST_HEAD = 1900  # bytes; PostgreSQL moves a longer value out of its row
_read_head = msgspec.msgpack.Decoder(tuple[Head, list[bytes]]).decode


class DurableKeeper(Keeper):
    def __init__(self, log: SqlLog, upgrader: Upgrade) -> None:
        with log.reading() as head:
            timeline = _read_timeline(log, head)
            super().__init__(timeline, anchor.read_world(timeline), upgrader)
        self.log, self.revision, self._wrote = log, log.revision, False

    @staticmethod
    def opened(log: SqlLog, start: World | None, version: int | None, upgrader: Upgrade) -> Keeper:
        if not log.exists():
            if start is None:
                raise log.missing()
            require_current(start, version)
            log.create(pack((Head(), ())), anchor.save_pages(upgrader(start), 0))
        while True:
            with suppress(Conflict):  # another process moved, or upgraded, first
                return DurableKeeper(log, upgrader).upgraded()

    def require_latest(self) -> None:
        self.require_open()
        self.log.require_latest()

    def refresh(self) -> None:
        self.require_open()
        log, position = self.log, self.timeline.head.position
        epoch = log.epoch if log.revision == self.revision else None
        with log.reading() as head:
            if log.revision == self.revision:
                return
            timeline = _read_timeline(log, head)
            if log.epoch == epoch:  # our position is still on the line
                world = changed(self.world, timeline.values(position, timeline.head.position))
            else:
                world = anchor.read_world(timeline)
            if world.version != self.world.version:
                raise UpgradeError(
                    f"another process has taken this game from version {self.world.version} to {world.version}: "
                    "open it again, with that version's rules"
                )
        self._drop_worlds()
        self._publish(timeline, world, log.revision)

    def close(self) -> None:
        try:
            if self._wrote:
                self._save_if_behind(256 + _size(self.world) // 256)
        finally:
            super().close()
            self.log.database.close()

    def _write(self, change: Callable[[Timeline, T], World | None], argument: T) -> None:
        if self.log.revision != self.revision:
            raise Conflict("the last write was interrupted after it was kept: refresh() and retry")
        length = self.timeline.head.length
        super()._write(change, argument)
        now = self.timeline.head.length
        if now != length and not now % (4 * CHUNK) and (size := _size(self.world)) <= MOST_SAVED_IN_PLAY:
            self._save_if_behind(1024 + size // 2)

    def _commit(self, timeline: Timeline, world: World) -> None:
        log, head = self.log, timeline.head
        if timeline.replaced or head.floor != self.timeline.head.floor:
            anchor.write_save(timeline, world)
        # The newest steps ride along with the head, so that most moves are one statement and one page of disk.
        newest = timeline.tail[timeline.stored :]
        if len(data := pack((head, newest))) > _MOST_HEAD:
            log.put("tail", timeline.stored, pack(newest))
            timeline.stored, data = len(timeline.tail), pack((head, ()))
        log.commit(data, timeline.rewritten)
        self._wrote = True

    def _save_if_behind(self, parts: int) -> None:
        """It may fail: every move is in the log already, and only the next opening's speed is at stake."""
        if not self.closed and self.log.revision == self.revision:
            with suppress(StoreError, SaveError), self.log.alone():
                if anchor.backlog(self.timeline) > parts:
                    anchor.write_save(self.timeline, self.world)


def _size(world: World) -> int:
    return len(world.places) + len(world.instances)


def _read_timeline(log: SqlLog, data: bytes) -> Timeline:
    head, newest = _read_head(data)
    timeline = Timeline(log, head, [], [], head.length % CHUNK - len(newest))
    while len(timeline.tail) < timeline.stored:
        timeline.tail += unpack(timeline.page("tail", len(timeline.tail)))
    timeline.tail += newest
    timeline.tail_parts += map(parts_of, timeline.tail)
    return timeline
