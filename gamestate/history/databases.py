"""Connections to SQLite and PostgreSQL. All that differs between the two is here."""

from __future__ import annotations

import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from gamestate.model.errors import MissingGame, StoreError
from gamestate.saves.files import StrPath
from gamestate.saves.sqlite_files import is_sqlite_database

PATIENCE = 30  # seconds to wait for another writer, or for a server
_URL = re.compile(r"\s*([A-Za-z][A-Za-z0-9+]+):[/\\]")
_PASSWORD_OPTION = re.compile(r"(?i)password=([^&]*)")


def is_database(path_or_url: StrPath) -> bool:
    """Whether this is a URL, or a file that SQLite wrote."""
    if _scheme(path_or_url):
        return True
    with suppress(OSError, ValueError):
        return is_sqlite_database(path_or_url)
    return False


def database_at(path_or_url: StrPath, *, create: bool = False, synchronous: bool = True) -> Database:
    scheme = _scheme(path_or_url)
    if scheme is None:
        return Sqlite(path_or_url, create, synchronous)
    if scheme not in ("postgresql", "postgres"):
        raise StoreError(f"a database is the path of a SQLite file or a postgresql:// URL, not {scheme}://")
    rest = os.fspath(path_or_url).strip().partition(":")[2]
    if not rest.startswith("//"):
        raise StoreError("a URL starts with postgresql://, and is passed as text: a Path drops a slash")
    return Postgres(f"postgresql:{rest}", synchronous)


class Database(ABC):
    """A connection that is made when first needed, and again after it is lost. Its errors are `StoreError`s."""

    label: str  # names it in messages, without any password
    blob: str
    begin_read: str
    begin_write: str  # waits for, then shuts out, other writers of the game whose id fills the braces
    after_writers = ""  # ends a SELECT that must wait for a write still in flight
    has_tables: str
    _errors: Any
    connection: Any = None

    def run(self, sql: str, values: Sequence[object] = ()) -> Any:
        """Run a statement, with `?` for each value. Gives its rows, or how many it changed."""
        try:
            if self.connection is None:
                self.connection = self._connect()
            cursor = self._execute(sql, values)
            return cursor.fetchall() if cursor.description else cursor.rowcount
        except self._errors as error:
            reason = self._scrubbed(" ".join(str(error).split()))
        # Outside the handler, so that no traceback shows the driver's error, which may quote a password.
        self.close()  # which also abandons any transaction
        raise StoreError(f"{self.label}: {reason}")

    def roll_back(self) -> None:
        if self.connection is not None:
            with suppress(StoreError):
                self.run("ROLLBACK")

    def prepare(self) -> None:  # noqa: B027 - only SQLite needs it
        """Make ready for tables to be created."""

    def close(self) -> None:
        connection, self.connection = self.connection, None
        if connection is not None:
            with suppress(self._errors):
                connection.close()

    @abstractmethod
    def _connect(self) -> Any: ...

    def _execute(self, sql: str, values: Sequence[object]) -> Any:
        return self.connection.execute(sql, values)

    def _scrubbed(self, text: str) -> str:
        return text


class Sqlite(Database):
    blob = "BLOB"
    begin_read = "BEGIN"
    begin_write = "BEGIN IMMEDIATE"
    has_tables = "SELECT 1 FROM sqlite_master WHERE name = 'gamestate_pages'"

    def __init__(self, path: StrPath, create: bool, synchronous: bool) -> None:
        import sqlite3

        self.label = os.fspath(path)
        try:
            self._path = Path(path).absolute()
        except OSError as error:  # the current folder is gone
            raise StoreError(f"{self.label}: {error.strerror}") from None
        self._create, self._synchronous = create, synchronous
        self._errors = sqlite3.Error, OSError, UnicodeError  # a message may quote bytes of a damaged file
        if self.label in ("", ":memory:") or "\0" in self.label:
            raise StoreError(f"{self.label!r} is not the path of a file; Store(world, rules) plays in memory")

    def prepare(self) -> None:
        # Changing the journal mode does not wait for other connections, as other statements do.
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                self.run("PRAGMA journal_mode = WAL")
                return
            except StoreError as error:
                if not str(error).endswith("is locked") or time.monotonic() > deadline:
                    raise
            time.sleep(0.01)

    def _connect(self) -> Any:
        import sqlite3

        if not (self._path.parent if self._create else self._path).exists():
            if self._create:
                raise StoreError(f"{self.label}: its folder does not exist")
            raise MissingGame(f"{self.label}: there is no such database")
        self.connection = connection = sqlite3.connect(
            f"{self._path.as_uri()}?mode={'rwc' if self._create else 'rw'}",
            timeout=PATIENCE,
            isolation_level=None,
            check_same_thread=False,  # the store's lock keeps threads apart
            uri=True,
        )
        connection.execute(f"PRAGMA synchronous = {'FULL' if self._synchronous else 'NORMAL'}")
        connection.execute("PRAGMA fullfsync = ON")  # on macOS, fsync stops at the drive's cache
        return connection


class Postgres(Database):
    blob = "BYTEA"
    begin_read = "BEGIN ISOLATION LEVEL REPEATABLE READ"
    begin_write = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({})"
    after_writers = " FOR SHARE"
    has_tables = "SELECT 1 WHERE to_regclass('gamestate_pages') IS NOT NULL"

    def __init__(self, url: str, synchronous: bool) -> None:
        try:
            import psycopg
        except ImportError:
            raise StoreError("PostgreSQL needs a driver: pip install 'gamestate-store[postgres]'") from None
        self._url, self._synchronous, self._errors = url, synchronous, (psycopg.Error, UnicodeError)
        login, _, place = _PASSWORD_OPTION.sub("", url).removeprefix("postgresql://").rpartition("@")
        self.label = f"postgresql://{place.partition('?')[0]}"
        # A password with a stray @ or / in it is split by the driver, which then quotes the pieces.
        passwords = [login.partition(":")[2], *_PASSWORD_OPTION.findall(url)]
        pieces = {piece for word in passwords for piece in (word, *re.split(r"[@/:?&=,%\s]", word))}
        self._secrets = sorted(filter(None, pieces | set(map(unquote, pieces))), key=len, reverse=True)

    def _connect(self) -> Any:
        import psycopg

        patience: dict[str, Any] = {} if "connect_timeout=" in self._url else {"connect_timeout": PATIENCE}
        self.connection = connection = psycopg.connect(self._url, autocommit=True, **patience)
        connection.execute(f"SET lock_timeout = '{PATIENCE}s'")
        # Any setting but `off` already waits for the disk, and a stricter one is the server's to choose.
        if not self._synchronous:
            connection.execute("SET synchronous_commit = off")
        elif connection.execute("SHOW synchronous_commit").fetchone() == ("off",):
            connection.execute("SET synchronous_commit = on")
        return connection

    def _execute(self, sql: str, values: Sequence[object]) -> Any:
        return self.connection.execute(
            sql.replace("?", "%s"), values or None, prepare=None if values else False
        )

    def _scrubbed(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "…")
        return text


def _scheme(path_or_url: StrPath) -> str | None:
    if not isinstance(path_or_url, str | os.PathLike):
        raise StoreError(f"a database is a path or a URL, not a {type(path_or_url).__name__}")
    found = _URL.match(os.fspath(path_or_url))
    return found[1].lower() if found else None
