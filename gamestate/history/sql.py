"""One game's history in a database, which other writers may share.

A state is known by its revision and by the writer that made it. A crash of the server can take revisions back, so a
writer takes a new id whenever it may have lost one. No two states then have the same pair.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

import msgspec
from pyrsistent import pmap

from gamestate.history import format1, format2, snapshot, tables
from gamestate.history.connection import Database, StateId
from gamestate.history.game_rows import GameRows, checksummed, verified
from gamestate.history.memory import MemoryBackend
from gamestate.history.step_rows import damaged
from gamestate.history.steps import all_rows, reading, timeline_at, world_at
from gamestate.history.tables import FORMAT
from gamestate.history.timeline import Backend, Branch, Branches, Count, Head, Point, Timeline, Write
from gamestate.history.watcher import Watcher
from gamestate.model.errors import Conflict, MissingGame, StoreError, UpgradeError
from gamestate.model.msgpack_codec import decode, decoder, pack
from gamestate.model.values import same
from gamestate.saves.templates import Definition, declared_in
from gamestate.state.world import World

_MAX_WRITERS = 8
_ADVANCE = f"""UPDATE gamestate_games SET format = {FORMAT}, revision = ?, writer = ?, head = ?
    WHERE id = ? AND revision = ? AND writer = ?"""


class _Stored(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The `head` column."""

    head: Head
    writers: dict[int, int]  # each recent writer's last revision, which tells whose states led to this one
    lines_revision: Count  # when a line last changed
    snapshot: tuple[Count, Count]  # the point whose world the snapshot gives
    distance: Count  # no less than that from the snapshot to the head


class _Row(NamedTuple):
    """The game's row."""

    format: int
    revision: int
    writer: int
    head: bytes

    def stored(self) -> _Stored:
        with reading():
            return decode(self.head, _stored_decoder)  # type: ignore[no-any-return]

    def is_at(self, state: _State) -> bool:
        return (self.revision, self.writer) == (state.timeline.revision, state.writer)

    def follows(self, state: _State) -> bool:
        """Whether a state is this one, or is known to have led to it."""
        writers = self.stored().writers if self.format == FORMAT else {}
        return writers.get(state.writer, -1) >= state.timeline.revision

    def lacks(self, state: _State) -> bool:
        """For a state that this does not follow: whether its writer would still be listed if it had been stored."""
        stored = self.stored()
        # Later writers push earlier ones out, and `write_back`, which counts as a change of lines, clears them.
        is_complete = len(stored.writers) < _MAX_WRITERS and stored.lines_revision <= state.timeline.revision
        return state.writer in stored.writers or is_complete


class _State(NamedTuple):
    timeline: Timeline
    stored: _Stored
    writer: int  # who made this revision
    snapshot: World | None = None  # the world at `stored.snapshot`, if it is at hand
    old_format: MemoryBackend | None = (
        None  # a history of an older format, converted; the first write stores it
    )


_stored_decoder, _branch_decoder = decoder(_Stored), decoder(Branch)


def create_game(database: Database, name: str, source: Backend, revision: int) -> bool:
    """Add a game that has another's whole history, unless there is one of that name. Gives whether it has."""
    game, writer, timeline = GameRows(database, _random_id()), _random_id(), source.timeline
    head = checksummed(pack(_Stored(timeline.head, {writer: revision}, revision, timeline.point, 0)))

    def work() -> bool:
        tables.create_tables(database)
        sql = f"INSERT INTO gamestate_games VALUES (?, ?, {FORMAT}, ?, 0, ?, ?) ON CONFLICT DO NOTHING"
        if is_new := bool(database.run(sql, (game.id, name, revision, writer, head))):
            _put_history(game, source, timeline)
        return is_new

    is_new = database.transaction(work, writes=True)
    # SQLite checkpoints as a write begins. A large save's checkpoint would otherwise delay the first move.
    database.transaction(lambda: None, writes=True)
    return is_new


def _put_history(game: GameRows, source: Backend, timeline: Timeline) -> None:
    """The steps of `source`, and the world and the lines of `timeline`."""
    game.put_steps(all_rows(source, source.timeline))
    snapshot.write(game, timeline.point, timeline.recorded)
    for line, branch in timeline.branches.items():
        game.put_page("line", line, pack(branch))


class SqlBackend:
    def __init__(
        self, database: Database, name: str, shared_watcher: Watcher | None, code: Sequence[Definition] = ()
    ) -> None:
        """`code` tells what a game of an older format did not store."""
        self._code = code
        self.database, self._name, self._pid = database, name, os.getpid()
        self._watcher = shared_watcher or Watcher(database.new_listener)
        self._owns_watcher = shared_watcher is None
        self._game, self._writer = GameRows(database, 0), 0
        self._has_written = self._has_pruned = False
        self._unconfirmed: _State | None = None  # a write whose COMMIT may or may not have taken effect
        self._state: _State = database.transaction(self._load)

    @property
    def timeline(self) -> Timeline:
        return self._state.timeline

    def rows(self, line: int, low: int, high: int, limit: int) -> Sequence[tuple[int, bytes]]:
        if self.database.in_transaction:
            return self._game.steps(line, low, high, limit)
        if self._state.old_format:
            return self._state.old_format.rows(line, low, high, limit)

        def read() -> Sequence[tuple[int, bytes]]:
            row, ours = self._row(), self.timeline.head
            if not row.is_at(self._state):
                theirs = row.stored().head if row.follows(self._state) else None
                if theirs is None or (theirs.first, theirs.lines) != (ours.first, ours.lines):
                    raise self._stale()
            return self._game.steps(line, low, high, limit)

        return self.database.transaction(read)

    def commit(self, write: Write) -> None:
        self._has_written = True
        # With a source, no state that this writer made before leads to this one. After a fork, there are two writers.
        if write.source is not None or self._pid != os.getpid():
            self._writer, self._pid = _random_id(), os.getpid()
        try:
            state = self.database.transaction(lambda: self._write(write), writes=True)
            self._state, self._unconfirmed = state, None
        except StoreError as error:
            if not self._confirm(str(error)):
                raise
        except BaseException:
            with suppress(StoreError):
                self.recover()
            raise

    def recover(self) -> None:
        if self.database.in_transaction or self._unconfirmed is not None:
            self.database.abandon()
            self._confirm("a move was interrupted")

    def refresh(self) -> None:
        state = self.database.transaction(self._catch_up)
        if state is not self._state:
            _require_same_code(self.timeline.world, state.timeline.world)
            self._state = state

    def require_latest(self) -> None:
        if not self.database.transaction(self._row).is_at(self._state):
            raise self._stale()

    def watch(self, wake: Callable[[], None]) -> AbstractContextManager[object]:
        def on_update(state_id: StateId | None) -> None:
            state = self._state
            if state_id != (state.timeline.revision, state.writer):
                wake()

        return self._watcher.watch(self._game.id, on_update)

    def disconnect(self) -> None:
        self.database.close()

    def close(self) -> None:
        """A fresh save may fail: every move is stored already, and only the next opening's speed is at stake."""

        def compact() -> None:
            if self._row(locks=True).is_at(self._state):
                # After a prune, the old save may be all that keeps something large.
                allowance = -sys.maxsize if self._has_pruned else 0
                snapshot.compact(self._game, self._state.stored.snapshot, self._snapshot, allowance)

        try:
            if self._has_written:
                with suppress(StoreError):
                    self.recover()
                    self.database.transaction(compact, writes=True)
        finally:
            if self._owns_watcher:
                self._watcher.close()
            self.database.close()

    def _row(self, locks: bool = False) -> _Row:
        sql = "SELECT id, format, revision, writer, head FROM gamestate_games WHERE name = ?"
        rows = self.database.run(sql + self.database.for_update if locks else sql, (self._name,))
        if not rows or self._game.id not in (0, rows[0][0]):
            raise MissingGame(f"{self._label} has been deleted")
        game, format_, revision, writer, head = rows[0]
        if format_ not in (1, 2, FORMAT):
            raise StoreError(
                f"{self._label} has format {format_!r}, and this gamestate reads up to format {FORMAT}: is it newer?"
            )
        if type(revision) is not int or type(writer) is not int or not 0 <= revision < 2**62:
            raise damaged("its revision is not a count")
        self._game = GameRows(self.database, game)
        return _Row(format_, revision, writer, verified(head))

    def _load(self) -> _State:
        row, self._writer = self._row(), _random_id()
        with reading():
            if row.format == 1:
                old = format1.read_history(row.head, row.revision, self._game)
            else:
                stored = row.stored()
                world = snapshot.read(self._game, stored.snapshot)
                timeline = self._timeline_at(row, self._branches(), stored.snapshot, world)
                if row.format == FORMAT:
                    return _State(timeline, stored, row.writer, world)
                old = MemoryBackend.copy_of(self, timeline)
            old = format2.converted(old, self._code)
            stored = _Stored(old.timeline.head, {}, 0, old.timeline.point, 0)
            return _State(old.timeline, stored, row.writer, None, old)

    def _catch_up(self) -> _State:
        state, row, old = self._state, self._row(), self.timeline
        if row.is_at(state):
            return state
        if row.follows(state):
            stored = row.stored()
            has_same_lines = stored.lines_revision == state.stored.lines_revision
            branches = old.branches if has_same_lines else self._branches()
            if old.head.line in branches and stored.head.first <= old.head.position:
                world = state.snapshot if stored.snapshot == state.stored.snapshot else None
                return _State(
                    self._timeline_at(row, branches, old.point, old.recorded), stored, row.writer, world
                )
        return self._load()

    def _branches(self) -> Branches:
        with reading():
            pages = self._game.pages("line")
            return pmap({line: decode(data, _branch_decoder) for line, data in pages.items()})

    def _timeline_at(self, row: _Row, branches: Branches, start: Point, world: World) -> Timeline:
        """The timeline that a row tells of, from the world at another point."""
        return timeline_at(self, Timeline(row.stored().head, branches, world, world, row.revision), start)

    def _write(self, write: Write) -> _State:
        state, new, game = self._state, write.timeline, self._game
        source, is_pruned = write.source or state.old_format, new.head.first != state.timeline.head.first
        writers = {} if write.source else dict(state.stored.writers)
        writers.pop(self._writer, None)
        writers[self._writer] = new.revision
        if len(writers) > _MAX_WRITERS:
            del writers[next(iter(writers))]
        lines_revision = new.revision if write.lines or source else state.stored.lines_revision
        distance = state.stored.distance + write.distance + sum([len(row) >> 9 for _, _, row in write.steps])
        is_due = source is not None or is_pruned or distance > snapshot.EVERY
        point, distance = (new.point, 0) if is_due else (state.stored.snapshot, distance)
        stored = _Stored(new.head, writers, lines_revision, point, distance)

        values = new.revision, self._writer, checksummed(pack(stored))
        if not self.database.run(_ADVANCE, (*values, game.id, state.timeline.revision, state.writer)):
            self._row()  # which tells if it has been deleted
            raise self._stale()
        if source is not None:
            tables.create_tables(self.database)
            game.clear()
            _put_history(game, source, new)
        elif is_due:  # before any step goes, since the old snapshot's world may have to be rebuilt
            with reading():
                snapshot.advance(game, point, self._snapshot(), new.recorded, may_pause=is_pruned)
        game.put_steps(write.steps)
        if write.replaces:
            game.delete_steps(*write.replaces, write.replaces[1])
        for line in write.lines:
            if line in new.branches:
                game.put_page("line", line, pack(new.branches[line]))
            else:
                game.delete_pages("line", line, line)
                game.delete_steps(line)
        if is_pruned:
            self._has_pruned = True
            for line, _, high in new.segments(new.head.line, 0, new.head.first):
                game.delete_steps(line, 0, high)
        self.database.announce(game.id, (new.revision, self._writer))
        self._unconfirmed = _State(new, stored, self._writer, new.recorded if is_due else state.snapshot)
        return self._unconfirmed

    def _snapshot(self) -> World:
        state, old = self._state, self.timeline
        return state.snapshot or world_at(self, old, state.stored.snapshot, old.point, old.recorded)

    def _confirm(self, failure: str) -> bool:
        """Whether a write took effect although its COMMIT gave no answer. The lock waits for one still in flight."""
        if (state := self._unconfirmed) is None:
            return False
        self._writer = _random_id()  # so that the next write is never taken for this one
        with suppress(StoreError):
            row = self.database.transaction(lambda: self._row(locks=True), writes=True)
            if row.follows(state):
                self._state, self._unconfirmed = state, None
                return True
            if row.format != FORMAT or row.is_at(self._state) or row.lacks(state):
                self._unconfirmed = None
                return False
        self._unconfirmed = None
        raise StoreError(f"{failure}. The move may have been kept: call refresh() to see") from None

    def _stale(self) -> Conflict:
        return Conflict(
            f"another writer has moved {self._label} from revision {self.timeline.revision}: refresh() and retry"
        )

    @property
    def _label(self) -> str:
        return f"the game {self._name!r} in {self.database.label}"


def _require_same_code(ours: World, theirs: World) -> None:
    """Another process may have upgraded the game, to a version or to classes that this one's rules would misread."""
    fields = {declared.template: declared.fields for declared in declared_in(ours)}
    changed = [
        d.template for d in declared_in(theirs) if not same(fields.get(d.template, d.fields), d.fields)
    ]
    if ours.version != theirs.version:
        change = f"taken this game from version {ours.version} to {theirs.version}"
    elif changed:
        change = f"changed the fields of the template {changed[0]}"
    else:
        return
    raise UpgradeError(f"another process has {change}: open it again, with that version's rules")


def _random_id() -> int:
    """Random, so that a game made after a deletion is never taken for the old one, nor one writer for another."""
    return int.from_bytes(os.urandom(8)) % 2**62 + 1
