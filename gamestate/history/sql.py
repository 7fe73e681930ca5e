"""One game's history in a database, which other writers may share."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from gamestate.history import format1, tables
from gamestate.history.databases import Database, T
from gamestate.history.memory import MemoryBackend
from gamestate.history.records import damaged
from gamestate.history.steps import all_rows, world_at
from gamestate.history.tables import FORMAT, checksummed, verified
from gamestate.history.timeline import Branch, Count, Head, Point, Timeline, Write, branches_of
from gamestate.model.errors import Conflict, MissingGame, SaveError, StoreError, UpgradeError
from gamestate.model.packing import decode, decoder, pack
from gamestate.saves import snapshots
from gamestate.state.replay import clock_delta, replayed
from gamestate.state.world import World

SNAPSHOT_EVERY = 256  # steps; a large one counts as several
MAX_SAVED_IN_PLAY = 3000  # records; a bigger world's save would hold a move up for longer than a frame
_MAX_WRITERS = 8
_PUT_PAGE = """INSERT INTO gamestate_pages VALUES (?, ?, ?, ?)
    ON CONFLICT (game, kind, number) DO UPDATE SET data = excluded.data"""
_ADVANCE = f"""UPDATE gamestate_games SET format = {FORMAT}, revision = ?, writer = ?, head = ?
    WHERE id = ? AND revision = ? AND writer = ?"""
_ROWS = """SELECT position, data FROM gamestate_steps WHERE game = ? AND line = ? AND position BETWEEN ? AND ?
    ORDER BY position LIMIT ?"""


class _Stored(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The `head` column."""

    head: Head
    writers: dict[
        int, int
    ]  # the last revision of each recent writer, which tells whose states led to this one
    lines_revision: Count  # when a line last changed
    snapshot: tuple[Count, Count]  # the point whose world the save and the layers give
    distance: Count  # no less than that from the snapshot to the head


class _State(NamedTuple):
    timeline: Timeline
    stored: _Stored
    writer: int  # who made this revision
    snapshot: World | None = None  # the world at `stored.snapshot`, if it is at hand
    old_format: MemoryBackend | None = None  # a history of format 1, converted; the first write stores it


_stored_decoder, _branch_decoder = decoder(_Stored), decoder(Branch)


class SqlBackend:
    def __init__(self, database: Database, name: str, unchosen: Collection[str]) -> None:
        self.database, self._name, self._unchosen = database, name, unchosen
        self._id, self._writer, self._has_written = 0, _random_id(), False
        self._unconfirmed: _State | None = None  # a write whose COMMIT may or may not have taken effect
        self._state: _State = self._read(self._load)

    @staticmethod
    def create(database: Database, name: str, world: World) -> None:
        """Add a game, unless another process just has."""
        game, writer, save = _random_id(), _random_id(), snapshots.whole_save(world)
        head = checksummed(pack(_Stored(Head(), {writer: 0}, 0, (1, 0), 0)))

        def work() -> None:
            tables.create_tables(database)
            sql = f"INSERT INTO gamestate_games VALUES (?, ?, {FORMAT}, 0, 0, ?, ?) ON CONFLICT DO NOTHING"
            if database.run(sql, (game, name, writer, head)):
                database.run(_PUT_PAGE, (game, "save", 0, checksummed(save)))
                database.run(_PUT_PAGE, (game, "line", 1, checksummed(pack(Branch()))))

        database.transaction(work, writes=True)

    @property
    def timeline(self) -> Timeline:
        return self._state.timeline

    def rows(self, line: int, low: int, high: int, limit: int) -> Sequence[tuple[int, bytes]]:
        if self.database.in_transaction:
            found = self.database.run(_ROWS, (self._id, line, low, high, limit))
            return [(position, verified(data)) for position, data in found]
        if self._state.old_format:
            return self._state.old_format.rows(line, low, high, limit)

        def read() -> Sequence[tuple[int, bytes]]:
            self._require_ancestor()
            return self.rows(line, low, high, limit)

        return self._read(read)

    def commit(self, write: Write) -> None:
        if write.source is not None:  # no state that this writer made before leads to this one
            self._writer = _random_id()
        try:
            self.database.transaction(lambda: self._write(write), writes=True)
        except StoreError as error:
            if self._unconfirmed is None or not self._confirm(error):
                raise
        except BaseException:
            with suppress(StoreError):
                self.recover()
            raise
        else:
            self._state, self._unconfirmed = self._unconfirmed or self._state, None
        self._has_written = True

    def recover(self) -> None:
        self.database.abandon()
        if self._unconfirmed is not None:
            self._confirm(StoreError("a move was interrupted"))

    def refresh(self) -> None:
        state = self._read(self._catch_up)
        if (was := self.timeline.world.version) != (now := state.timeline.world.version):
            raise UpgradeError(
                f"another process has taken this game from version {was} to {now}: "
                "open it again, with that version's rules"
            )
        self._state = state

    def require_latest(self) -> None:
        if self._read(self._row)[1:3] != (self.timeline.revision, self._state.writer):
            raise self._stale()

    def close(self) -> None:
        """A fresh save may fail: every move is stored already, and only the next opening's speed is at stake."""
        try:
            if self._has_written:
                with suppress(StoreError, SaveError):
                    self.recover()
                    self.database.transaction(self._compact, writes=True)
        finally:
            self.database.close()

    def _read(self, work: Callable[[], T]) -> T:
        try:
            return self.database.transaction(work)
        except SaveError as error:
            raise StoreError(f"{self._label} is damaged: {error}") from None

    def _row(self, suffix: str = "") -> tuple[Any, ...]:
        """The game's format, revision, writer and head."""
        sql = "SELECT id, format, revision, writer, head FROM gamestate_games WHERE name = ?" + suffix
        rows = self.database.run(sql, (self._name,))
        if not rows or self._id not in (0, rows[0][0]):
            raise MissingGame(f"{self._label} has been deleted")
        self._id, format_, revision, writer, head = rows[0]
        if format_ not in (1, FORMAT):
            raise StoreError(
                f"{self._label} has format {format_!r}, and this gamestate reads up to format {FORMAT}: is it newer?"
            )
        if type(revision) is not int or type(writer) is not int or not 0 <= revision < 2**62:
            raise StoreError(f"{self._label} is damaged: its revision is not a count")
        return format_, revision, writer, verified(head)

    def _pages(self, kind: str, low: int = 0, high: int = 2**62) -> dict[int, bytes]:
        sql = (
            "SELECT number, data FROM gamestate_pages WHERE game = ? AND kind = ? AND number BETWEEN ? AND ?"
        )
        return {
            number: verified(data)
            for number, data in sorted(self.database.run(sql, (self._id, kind, low, high)))
        }

    def _load(self) -> _State:
        format_, revision, writer, data = self._row()
        self._writer = (
            _random_id()
        )  # a crash of the server may have taken back revisions that the old one made
        if format_ == 1:
            old = format1.read_history(data, revision, self._pages, self._unchosen)
            return _State(
                old.timeline, _Stored(old.timeline.head, {}, 0, old.timeline.point, 0), writer, None, old
            )
        stored, saves, layers = decode(data, _stored_decoder), self._pages("save"), self._pages("layer")
        if 0 not in saves or list(layers) != list(range(len(layers))):
            raise damaged("its save, or a layer of it, is missing")
        snapshot = snapshots.world_of(saves[0], list(layers.values()))
        timeline = self._timeline_at(stored, revision, self._branches(), stored.snapshot, snapshot)
        return _State(timeline, stored, writer, snapshot)

    def _catch_up(self) -> _State:
        state, (format_, revision, writer, data) = self._state, self._row()
        old = state.timeline
        if (revision, writer) == (old.revision, state.writer):
            return state
        if format_ == FORMAT and self._leads_to(stored := decode(data, _stored_decoder)):
            branches = (
                old.branches if stored.lines_revision == state.stored.lines_revision else self._branches()
            )
            if old.head.line in branches and stored.head.first <= old.head.position:
                timeline = self._timeline_at(stored, revision, branches, old.point, old.recorded)
                return _State(
                    timeline,
                    stored,
                    writer,
                    state.snapshot if stored.snapshot == state.stored.snapshot else None,
                )
        return self._load()

    def _branches(self) -> Any:
        branches = {line: decode(data, _branch_decoder) for line, data in self._pages("line").items()}
        if any(branch.base >= line for line, branch in branches.items()):
            raise damaged("a line forks from a later one")
        return branches_of(branches)

    def _timeline_at(
        self, stored: _Stored, revision: int, branches: Any, start: Point, world: World
    ) -> Timeline:
        head = stored.head
        if not (
            head.line in branches and start[0] in branches and head.first <= head.position <= head.length
        ):
            raise damaged("it stands outside its lines")
        timeline = Timeline(head, branches, world, world, revision)
        world = world_at(self, timeline, timeline.point, start, world)
        now = replayed(world, [(clock_delta(world.clock + head.idle), True)]) if head.idle else world
        return replace(timeline, recorded=world, world=now)

    def _leads_to(self, stored: _Stored) -> bool:
        """Whether our state is among those that led to the stored one."""
        return stored.writers.get(self._state.writer, -1) >= self.timeline.revision

    def _require_ancestor(self) -> None:
        stored, ours = decode(self._row()[3], _stored_decoder), self.timeline.head
        if not self._leads_to(stored) or (stored.head.first, stored.head.lines) != (ours.first, ours.lines):
            raise self._stale()

    def _write(self, write: Write) -> None:
        state, new, run = self._state, write.timeline, self.database.run
        source, snapshot = write.source or state.old_format, state.snapshot
        writers = {} if write.source else dict(state.stored.writers)
        writers.pop(self._writer, None)
        writers[self._writer] = new.revision
        if len(writers) > _MAX_WRITERS:
            del writers[next(iter(writers))]
        distance = state.stored.distance + write.distance + sum([len(row) >> 8 for _, _, row in write.steps])
        is_pruned = new.head.first != state.timeline.head.first
        is_due = (
            source is not None
            or is_pruned
            or distance > SNAPSHOT_EVERY
            or bool(write.lines and not write.distance)
        )
        lines_revision = new.revision if write.lines or source else state.stored.lines_revision
        stored = _Stored(
            new.head,
            writers,
            lines_revision,
            *((new.point, 0) if is_due else (state.stored.snapshot, distance)),
        )
        values = (
            new.revision,
            self._writer,
            checksummed(pack(stored)),
            self._id,
            state.timeline.revision,
            state.writer,
        )
        if not run(_ADVANCE, values):
            self._row()  # which tells if it has been deleted
            raise self._stale()
        if source is not None:
            self._replace_all(source, write)
        elif is_due:
            self._add_layer(new.recorded, may_pause=is_pruned)
        self._put_steps(write.steps)
        if write.replaces:
            run(
                "DELETE FROM gamestate_steps WHERE game = ? AND line = ? AND position = ?",
                (self._id, *write.replaces),
            )
        for line in new.branches if source else write.lines:
            self._put_line(line, new.branches.get(line))
        for line in set(write.lines).difference(new.branches) if write.lines else ():
            run("DELETE FROM gamestate_steps WHERE game = ? AND line = ?", (self._id, line))
        for line, _, high in new.segments(new.head.line, 0, new.head.first) if is_pruned else ():
            run(
                "DELETE FROM gamestate_steps WHERE game = ? AND line = ? AND position <= ?",
                (self._id, line, high),
            )
        self._unconfirmed = _State(new, stored, self._writer, new.recorded if is_due else snapshot)

    def _put_steps(self, steps: Iterable[tuple[int, int, bytes]]) -> None:
        for line, position, row in steps:
            self.database.run(
                "INSERT INTO gamestate_steps VALUES (?, ?, ?, ?)",
                (self._id, line, position, checksummed(row)),
            )

    def _put_line(self, line: int, branch: Branch | None) -> None:
        if branch is None:
            self._delete_pages("kind = 'line' AND number = ?", line)
        else:
            self.database.run(_PUT_PAGE, (self._id, "line", line, checksummed(pack(branch))))

    def _delete_pages(self, condition: str, *values: object) -> None:
        self.database.run(f"DELETE FROM gamestate_pages WHERE game = ? AND {condition}", (self._id, *values))

    def _replace_all(self, source: Any, write: Write) -> None:
        tables.create_tables(self.database)
        self._delete_pages("TRUE")
        self.database.run("DELETE FROM gamestate_steps WHERE game = ?", (self._id,))
        self._put_steps(all_rows(source, source.timeline))
        self._put_save(write.timeline.recorded)

    def _add_layer(self, world: World, may_pause: bool) -> None:
        """Bring the snapshot up to a world."""
        sizes = self._layer_sizes()
        is_small = len(world.places) + len(world.instances) <= MAX_SAVED_IN_PLAY
        if (may_pause or is_small) and self._is_worth_saving(sizes):
            return self._put_save(world)
        last = len(sizes) - 1
        layer, is_merged = snapshots.next_layer(
            self._snapshot(), world, self._pages("layer", last, last).get(last)
        )
        self.database.run(_PUT_PAGE, (self._id, "layer", last + (not is_merged), checksummed(layer)))
        return self._put_save(world) if may_pause and self._is_worth_saving(self._layer_sizes()) else None

    def _compact(self) -> None:
        is_latest = self._row(self.database.for_update)[1:3] == (self.timeline.revision, self._state.writer)
        if is_latest and self._is_worth_saving(self._layer_sizes()):
            self._put_save(self._snapshot())

    def _snapshot(self) -> World:
        state = self._state
        old = state.timeline
        return state.snapshot or world_at(self, old, state.stored.snapshot, old.point, old.recorded)

    def _layer_sizes(self) -> list[int]:
        sql = "SELECT length(data) FROM gamestate_pages WHERE game = ? AND kind = 'layer'"
        return [size for (size,) in self.database.run(sql, (self._id,))]

    def _is_worth_saving(self, layer_sizes: list[int]) -> bool:
        sql = "SELECT length(data) FROM gamestate_pages WHERE game = ? AND kind = 'save'"
        return sum(layer_sizes) > 4096 + sum(size for (size,) in self.database.run(sql, (self._id,))) // 2

    def _put_save(self, world: World) -> None:
        self.database.run(_PUT_PAGE, (self._id, "save", 0, checksummed(snapshots.whole_save(world))))
        self._delete_pages("kind = 'layer'")

    def _confirm(self, error: StoreError) -> bool:
        """Whether a write took effect although its COMMIT gave no answer. The lock waits for one still in flight."""
        state, row = self._unconfirmed, None
        assert state is not None
        with suppress(StoreError):
            row = self.database.transaction(lambda: self._row(self.database.for_update), writes=True)
        writers = decode(row[3], _stored_decoder).writers if row and row[0] == FORMAT else {}
        is_kept: bool = writers.get(state.writer, -1) >= state.timeline.revision
        is_known = row is not None and (
            is_kept
            or state.writer in writers
            or len(writers) < _MAX_WRITERS
            or row[1] <= state.timeline.revision
        )
        if not is_known:
            self._writer = _random_id()  # so that the next write is never taken for this one
        self._state, self._unconfirmed = state if is_kept else self._state, None
        if not is_known:
            raise StoreError(f"{error}. The move may have been kept: call refresh() to see") from None
        return is_kept

    def _stale(self) -> Conflict:
        return Conflict(
            f"another writer has moved {self._label} from revision {self.timeline.revision}: refresh() and retry"
        )

    @property
    def _label(self) -> str:
        return f"the game {self._name!r} in {self.database.label}"


def _random_id() -> int:
    """Random, so that a game made after a deletion is never taken for the old one, nor one writer for another."""
    return int.from_bytes(os.urandom(8)) % 2**62 + 1
