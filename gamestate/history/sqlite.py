"""Connections to a SQLite file."""

from __future__ import annotations

import os
import time
from functools import cache
from pathlib import Path
from typing import Any

from gamestate.history.connection import TIMEOUT, ConnectionPool, Database, Listener, Updates
from gamestate.model.errors import MissingGame, StoreError
from gamestate.saves.files import StrPath
from gamestate.saves.sqlite_files import sqlite_uri

_MAX_WAL = 2**21  # bytes
_POLL = 0.02  # seconds


class Sqlite(Database):
    blob = "BLOB"
    clustered = " WITHOUT ROWID"
    has_table = "SELECT 1 FROM sqlite_master WHERE name = ?"
    _guard: Any = None  # holds the write lock during a checkpoint

    def __init__(self, path: StrPath) -> None:
        import sqlite3

        self.label = os.fspath(path)
        try:
            self._path = Path(os.path.realpath(path))
        except (OSError, ValueError) as error:  # as when the current folder is gone
            raise StoreError(f"{self.label!r}: {getattr(error, 'strerror', error)}") from None
        self._wal, self._is_in_wal_mode, self._is_immutable = f"{self._path}-wal", False, False
        self._errors = sqlite3.Error, OSError, UnicodeError  # a message may quote bytes of a damaged file
        if self.label in ("", ":memory:") or "\0" in self.label:
            raise StoreError(f"{self.label!r} is not the path of a file; Store(world, rules) plays in memory")

    def new_listener(self) -> Listener:
        return _Listener(Sqlite(self._path))

    def _connect(self) -> Any:
        if not (self._path.parent if self.create else self._path).exists():
            if self.create:
                raise StoreError(f"{self.label}: its folder does not exist")
            raise MissingGame(f"{self.label}: there is no such database")
        # SQLite cannot make its -shm file in a read-only folder. With no -wal there, the database is whole without it.
        self._is_immutable = not (os.access(self._path.parent, os.W_OK) or os.path.exists(self._wal))
        self._is_in_wal_mode = False
        connection = self._open(
            "immutable=1&mode=ro" if self._is_immutable else "mode=rwc" if self.create else "mode=rw"
        )
        connection.file = self._file()
        return connection

    def _file(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self._path)
        except OSError:
            return None
        return status.st_dev, status.st_ino

    def _open(self, options: str) -> Any:
        import sqlite3

        connection = sqlite3.connect(
            sqlite_uri(self._path, options),
            timeout=TIMEOUT,
            isolation_level=None,
            check_same_thread=False,  # the store's lock keeps threads apart
            uri=True,
            factory=_connection_class(),
        )
        try:
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA fullfsync = ON")  # on macOS, fsync stops at the drive's cache
            connection.execute("PRAGMA wal_autocheckpoint = 0")
            connection.execute(f"PRAGMA journal_size_limit = {_MAX_WAL}")
        except BaseException:
            connection.close()
            raise
        return connection

    def close(self) -> None:
        self._close_guard()
        super().close()

    def _release_if_idle(self) -> None:
        if self._is_immutable and not self.in_transaction:
            self.close()  # someone who may write there could change it before the next read
        super()._release_if_idle()

    def _begin(self, writes: bool) -> None:
        if writes:
            if not (self._is_connected and self._is_in_wal_mode):
                self._enter_wal_mode()
            if self._connection.file != self._file():  # SQLite would write on, to a file that has no name
                self.close()
                self.create = False
                raise MissingGame(f"{self.label} has been deleted or replaced since it was opened")
            try:
                if os.stat(self._wal).st_size > _MAX_WAL:
                    self._checkpoint()
            except self._errors:  # the moves are safe in the -wal file, and the next one tries again
                self._close_guard()
        self.run("BEGIN IMMEDIATE" if writes else "BEGIN", connects=True)

    def _enter_wal_mode(self) -> None:
        """A copy made by VACUUM INTO has lost the mode. Changing it does not wait for others, as statements do."""
        deadline = time.monotonic() + TIMEOUT
        while True:
            try:
                is_wal = self.run("PRAGMA journal_mode = WAL", connects=True) == [("wal",)]
                durable = "FULL" if is_wal else "EXTRA"  # which a rollback journal needs
                self.run(f"PRAGMA synchronous = {durable if self.synchronous else 'NORMAL'}")
                self._is_in_wal_mode = True
                return
            except StoreError as error:
                if not str(error).endswith("is locked") or time.monotonic() > deadline:
                    raise
            time.sleep(0.01)

    def _checkpoint(self) -> None:
        """Up to SQLite 3.51.2, a checkpoint that starts while another connection commits can corrupt the file.

        So automatic checkpoints are off, and this one runs while a second connection holds the write lock.
        """
        self._guard = self._open("mode=rw")
        self._guard.execute("BEGIN IMMEDIATE")
        self._execute("PRAGMA wal_checkpoint(PASSIVE)", ()).fetchall()
        self._close_guard()

    def _close_guard(self) -> None:
        if self._guard is not None:
            self._guard.close()
            self._guard = None


@cache
def _connection_class() -> Any:
    import sqlite3

    class Connection(sqlite3.Connection):
        file: tuple[int, int] | None  # the device and the inode that it has open

    return Connection


class _Listener:
    """SQLite sends no notifications, but `data_version` tells whether anyone has written, and reads no table."""

    def __init__(self, database: Sqlite) -> None:
        self.database, self._version = database, None
        self._pool = database.pool = ConnectionPool(1)  # which closes the connection for a fork

    def poll(self) -> Updates | None:
        time.sleep(_POLL)
        before = self._version
        self._version = self.database.transaction(lambda: self.database.run("PRAGMA data_version"))
        return [] if self._version == before else None

    def close(self) -> None:
        self._pool.close()
