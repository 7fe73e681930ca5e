"""One game's pages in a database. The same statements run on SQLite and on PostgreSQL."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from zlib import crc32

from gamestate.history.databases import Database
from gamestate.model.errors import Conflict, MissingGame, StoreError
from gamestate.state.suggest import suggestion

FORMAT = 1
_TABLES = (
    """CREATE TABLE IF NOT EXISTS gamestate_games (
        id BIGINT PRIMARY KEY, name TEXT NOT NULL UNIQUE, format INTEGER NOT NULL,
        revision BIGINT NOT NULL, epoch BIGINT NOT NULL, writer BIGINT NOT NULL, head {0} NOT NULL)""",
    """CREATE TABLE IF NOT EXISTS gamestate_pages (
        game BIGINT NOT NULL, kind TEXT NOT NULL, number BIGINT NOT NULL, data {0} NOT NULL,
        PRIMARY KEY (game, kind, number))""",
)
_PUT = """INSERT INTO gamestate_pages VALUES (?, ?, ?, ?)
    ON CONFLICT (game, kind, number) DO UPDATE SET data = excluded.data"""
_REMOVE = "DELETE FROM gamestate_pages WHERE game = ? AND kind = ? AND number = ?"
_ADVANCE = """UPDATE gamestate_games SET revision = ?, epoch = ?, writer = ?, head = ?
    WHERE id = ? AND revision = ?"""
# A read gives no row at all once another writer has removed pages, since they may be the ones wanted.
_READ = """SELECT number, data FROM gamestate_games LEFT JOIN gamestate_pages ON game = id AND kind = ? {}
    WHERE id = ? AND epoch = ?"""
_GET, _SCAN = _READ.format("AND number = ?"), _READ.format("")


def games(database: Database) -> list[str]:
    if not database.run(database.has_tables):
        return []
    return sorted(str(name) for (name,) in database.run("SELECT name FROM gamestate_games"))


class SqlLog:
    """A `Log`, with the game's row: its head, and the revision that a writer must have seen."""

    def __init__(self, database: Database, name: str) -> None:
        self.database, self.name = database, name
        self.id = self.revision = self.epoch = 0
        self._writer = _random_id()  # counts up, so that it marks one write of ours
        self._unbegun = False  # in a write that has needed no transaction so far
        self._begun = False

    def exists(self) -> bool:
        run = self.database.run
        return bool(
            run(self.database.has_tables)
            and run("SELECT 1 FROM gamestate_games WHERE name = ?", (self.name,))
        )

    def missing(self) -> StoreError:
        known = games(self.database)
        hint = suggestion(self.name, known) or (f"; it has {known[:20]}" if known else "")
        return MissingGame(f"{self.database.label} has no game named {self.name!r}{hint}")

    def create(self, head: bytes, pages: dict[str, bytes]) -> None:
        """Add the game, unless another process just has."""
        database = self.database
        database.prepare()
        with self._transaction(database.begin_write.format(0)):
            if not database.run(database.has_tables):
                for table in _TABLES:
                    database.run(table.format(database.blob))
            row = (game := _random_id(), self.name, FORMAT, _checked(head))
            if database.run(
                "INSERT INTO gamestate_games VALUES (?, ?, ?, 0, 0, 0, ?) ON CONFLICT DO NOTHING", row
            ):
                for kind, data in pages.items():
                    database.run(_PUT, (game, kind, 0, _checked(data)))

    def delete(self) -> None:
        run = self.database.run
        if not self.exists():
            raise self.missing()
        for (game,) in run("SELECT id FROM gamestate_games WHERE name = ?", (self.name,)):
            with self._transaction(self.database.begin_write.format(game)):
                run("DELETE FROM gamestate_games WHERE id = ?", (game,))
                run("DELETE FROM gamestate_pages WHERE game = ?", (game,))

    @contextmanager
    def reading(self) -> Iterator[bytes]:
        """Catch up with the game's row and give its head. Reads within this see one moment."""
        seen = self.id, self.revision, self.epoch
        try:
            with self._transaction(self.database.begin_read):
                sql = "SELECT id, format, revision, epoch, head FROM gamestate_games WHERE name = ?"
                rows = self.database.run(sql, (self.name,))
                if not rows or self.id not in (0, rows[0][0]):
                    raise self._deleted()
                self.id, format_, self.revision, self.epoch, head = rows[0]
                if format_ != FORMAT:
                    raise StoreError(
                        f"{self._label} has format {format_!r}, and this gamestate reads format {FORMAT}: is it newer?"
                    )
                if not all(type(count) is int and 0 <= count < 2**62 for count in rows[0][2:4]):
                    raise StoreError(f"{self._label} is damaged: its revision is not a count")
                yield self._unchecked(head)
        except BaseException:
            self.id, self.revision, self.epoch = seen
            raise

    def require_latest(self) -> None:
        rows = self.database.run("SELECT revision FROM gamestate_games WHERE id = ?", (self.id,))
        if rows != [(self.revision,)]:
            raise self._stale()

    def get(self, kind: str, number: int) -> bytes | None:
        return self._pages(_GET, kind, number).get(number)

    def scan(self, kind: str) -> dict[int, bytes]:
        return self._pages(_SCAN, kind)

    def put(self, kind: str, number: int, data: bytes | None) -> None:
        if data is None:
            self._run(_REMOVE, (self.id, kind, number))
        else:
            self._run(_PUT, (self.id, kind, number, _checked(data)))

    def begin(self) -> None:
        if self.database.connection is None:
            self.database.run("SELECT 1")  # a failure to connect leaves no doubt about the move
        self._unbegun = True

    def commit(self, head: bytes, rewritten: bool) -> None:
        """End a write: the next revision, if nobody else has made it."""
        self._writer += 1
        revision, epoch, self._unbegun = self.revision + 1, self.epoch + rewritten, False
        values = revision, epoch, self._writer, _checked(head), self.id, self.revision
        try:
            moved = self.database.run(_ADVANCE, values)
            if moved and self._begun:
                self.database.run("COMMIT")
        except StoreError as error:
            self.roll_back()
            if not (moved := self._landed(error)):
                raise
        if not moved:
            raise self._stale()
        self.revision, self.epoch, self._begun = revision, epoch, False

    def roll_back(self) -> None:
        begun, self._begun, self._unbegun = self._begun, False, False
        if begun:
            self.database.roll_back()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """A write that makes no revision, since it changes no world."""
        with self._transaction(self.database.begin_write.format(self.id)):
            self.require_latest()
            yield

    def _run(self, sql: str, values: tuple[object, ...]) -> Any:
        if self._unbegun:
            self._unbegun, self._begun = False, True
            self.database.run(self.database.begin_write.format(self.id))
            self.require_latest()
        return self.database.run(sql, values)

    def _landed(self, error: StoreError) -> bool:
        """Whether a write that failed took effect all the same, as when only its answer was lost."""
        with suppress(StoreError):
            sql = "SELECT revision, writer FROM gamestate_games WHERE id = ?" + self.database.after_writers
            rows = self.database.run(sql, (self.id,))
            if not rows or rows[0][0] <= self.revision + 1:
                return bool(rows == [(self.revision + 1, self._writer)])
        raise StoreError(f"{error}. The move may have been kept: call refresh() to see") from None

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        try:
            self.database.run(begin)
            yield
            self.database.run("COMMIT")
        except BaseException:
            self.database.roll_back()
            raise

    def _pages(self, sql: str, *wanted: object) -> dict[int, bytes]:
        rows = self._run(sql, (*wanted, self.id, self.epoch))
        if not rows:
            raise self._stale()
        return {number: self._unchecked(data) for number, data in rows if number is not None}

    def _unchecked(self, data: object) -> bytes:
        if type(data) is not bytes or data[:4] != crc32(body := data[4:]).to_bytes(4):
            raise StoreError(f"{self._label} is damaged: a checksum is wrong")
        return body

    def _stale(self) -> StoreError:
        if not self.database.run("SELECT 1 FROM gamestate_games WHERE id = ?", (self.id,)):
            return self._deleted()
        return Conflict(
            f"another writer has moved {self._label} past revision {self.revision}: refresh() and retry"
        )

    def _deleted(self) -> StoreError:
        return MissingGame(f"{self._label} has been deleted")

    @property
    def _label(self) -> str:
        return f"the game {self.name!r} in {self.database.label}"


def _checked(data: bytes) -> bytes:
    return crc32(data).to_bytes(4) + data


def _random_id() -> int:
    """Random, so that a game made after a deletion is never taken for the old one."""
    return int.from_bytes(os.urandom(8)) % 2**62 + 1
