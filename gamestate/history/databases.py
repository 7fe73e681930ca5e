"""Connections to SQLite and PostgreSQL. All that differs between the two is here."""

from __future__ import annotations

import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

from gamestate.model.errors import MissingGame, StoreError
from gamestate.saves.files import StrPath
from gamestate.saves.sqlite_files import is_sqlite_database, sqlite_uri

TIMEOUT = 30  # seconds to wait for another writer, or for a server
_MAX_WAL = 2**21  # bytes
_URL = re.compile(r"\s*([A-Za-z][A-Za-z0-9+]+):[/\\]")
_KEYWORDS = re.compile(
    r"(?is)^\s*(?:\w+\s*=.*\s)?(?:host|hostaddr|port|dbname|user|password|passfile|service|sslmode)\s*="
)
_PASSWORD_OPTION = re.compile(r"(?i)password=([^&]*)")

T = TypeVar("T")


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
    if scheme == "keywords":  # not quoted, since it may hold a password
        raise StoreError(
            "this looks like a libpq string of keywords: write it as postgresql://user@host/dbname"
        )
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
    clustered = ""  # ends the definition of a table that is stored in the order of its key
    for_update = ""  # ends a SELECT that must wait for a write still in flight
    lock_tables = "SELECT 1"  # keeps others from creating the tables at the same time
    has_table: str
    _errors: Any
    _cursor: Any = None  # only one, so that no other can keep a closed connection's locks alive
    _is_connected = False  # an interrupt can leave a cursor that is only half closed
    in_transaction = False

    def transaction(self, work: Callable[[], T], *, writes: bool = False) -> T:
        """Run `work` in a transaction, or in the one that is under way. All statements are run in one."""
        if self.in_transaction:
            return work()
        try:
            self.in_transaction = True
            self._begin(writes)
            result = work()
            self.run("COMMIT")
            self.in_transaction = False
        except BaseException as error:
            self.abandon(is_interrupted=not isinstance(error, Exception))
            raise
        return result

    def abandon(self, is_interrupted: bool = True) -> None:
        """End a transaction that is under way. After an interrupt, the connection's own state is not trusted."""
        if self.in_transaction:
            if is_interrupted:
                self.close()
            else:
                with suppress(StoreError):
                    self.run("ROLLBACK")
            self.in_transaction = False

    def run(self, sql: str, values: Sequence[object] = (), *, connects: bool = False) -> Any:
        """Run a statement, with `?` for each value. Gives its rows, or how many it changed.

        Only the start of a transaction `connects`. The rest of one that was lost must not run by itself.
        """
        try:
            if not self._is_connected:
                if not connects:
                    raise StoreError(f"{self.label}: the connection was closed during a transaction")
                self.close()
                self._cursor, self._is_connected = self._connect().cursor(), True
            cursor = self._execute(sql, values)
            return cursor.fetchall() if cursor.description else cursor.rowcount
        except self._errors as error:
            reason = self._scrubbed(" ".join(str(error).split()))
        # Outside the handler, so that no traceback shows the driver's error, which may quote a password.
        self.close()  # which also abandons any transaction
        raise StoreError(f"{self.label}: {reason}")

    def close(self) -> None:
        self._is_connected = False
        if self._cursor is not None:
            for part in (self._cursor, self._cursor.connection):
                with suppress(*self._errors):
                    part.close()
            self._cursor = None

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _begin(self, writes: bool) -> None: ...

    def _execute(self, sql: str, values: Sequence[object]) -> Any:
        return self._cursor.execute(sql, values)

    def _scrubbed(self, text: str) -> str:
        return text


class Sqlite(Database):
    blob = "BLOB"
    clustered = " WITHOUT ROWID"
    has_table = "SELECT 1 FROM sqlite_master WHERE name = ?"
    _guard: Any = None  # holds the write lock during a checkpoint

    def __init__(self, path: StrPath, create: bool, synchronous: bool) -> None:
        import sqlite3

        self.label = os.fspath(path)
        try:
            self._path = Path(os.path.realpath(path))
        except (OSError, ValueError) as error:  # as when the current folder is gone
            raise StoreError(f"{self.label!r}: {getattr(error, 'strerror', error)}") from None
        self._wal, self._is_in_wal_mode, self._is_immutable = f"{self._path}-wal", False, False
        self._create, self._synchronous = create, synchronous
        self._errors = sqlite3.Error, OSError, UnicodeError  # a message may quote bytes of a damaged file
        if self.label in ("", ":memory:") or "\0" in self.label:
            raise StoreError(f"{self.label!r} is not the path of a file; Store(world, rules) plays in memory")

    def _connect(self) -> Any:
        if not (self._path.parent if self._create else self._path).exists():
            if self._create:
                raise StoreError(f"{self.label}: its folder does not exist")
            raise MissingGame(f"{self.label}: there is no such database")
        # SQLite cannot make its -shm file in a read-only folder. With no -wal there, the database is whole without it.
        self._is_immutable = not (os.access(self._path.parent, os.W_OK) or os.path.exists(self._wal))
        self._is_in_wal_mode = False
        return self._open(
            "immutable=1&mode=ro" if self._is_immutable else "mode=rwc" if self._create else "mode=rw"
        )

    def _open(self, options: str) -> Any:
        import sqlite3

        connection = sqlite3.connect(
            sqlite_uri(self._path, options),
            timeout=TIMEOUT,
            isolation_level=None,
            check_same_thread=False,  # the store's lock keeps threads apart
            uri=True,
        )
        try:
            connection.execute(f"PRAGMA synchronous = {'FULL' if self._synchronous else 'NORMAL'}")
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

    def _begin(self, writes: bool) -> None:
        if self._is_immutable:
            self.close()  # someone who may write there could have changed it since the last read
        if writes:
            if not (self._is_connected and self._is_in_wal_mode):
                self._enter_wal_mode()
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
                if self.run("PRAGMA journal_mode = WAL", connects=True) != [("wal",)] and self._synchronous:
                    self.run("PRAGMA synchronous = EXTRA")  # which makes a rollback journal durable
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


class Postgres(Database):
    """It keeps no state in its session and prepares no statement, so that it works behind a pooler."""

    blob = "BYTEA"
    for_update = " FOR UPDATE"
    lock_tables = "SELECT pg_advisory_xact_lock(0)"
    has_table = "SELECT 1 WHERE to_regclass(?) IS NOT NULL"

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
        from psycopg.conninfo import conninfo_to_dict

        timeout = str(conninfo_to_dict(self._url).get("connect_timeout", TIMEOUT))
        connection = _impatient_connection().connect(
            self._url,
            autocommit=True,
            prepare_threshold=None,
            client_encoding="UTF8",
            connect_timeout=timeout,
        )
        connection.answer_timeout = max(0, int(float(timeout))) or None
        return connection

    def _begin(self, writes: bool) -> None:
        if not writes:
            self.run("BEGIN ISOLATION LEVEL REPEATABLE READ", connects=True)
            return
        # Any setting but `off` already waits for the disk, and a stricter one is the server's to choose.
        durability = (
            "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
            if self._synchronous
            else "SET LOCAL synchronous_commit = off"
        )
        # The timeout frees the game for others if this process stops in mid-write.
        self.run(
            f"BEGIN ISOLATION LEVEL READ COMMITTED; {durability}; "
            f"SET LOCAL idle_in_transaction_session_timeout = '{2 * TIMEOUT}s'",
            connects=True,
        )

    def _execute(self, sql: str, values: Sequence[object]) -> Any:
        return self._cursor.execute(sql.replace("?", "%s"), values or None, binary=bool(values))

    def _scrubbed(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "…")
        return text


@cache
def _impatient_connection() -> Any:
    """A class of connection that gives up on a server which has stopped answering."""
    import psycopg

    class Connection(psycopg.Connection[Any]):
        answer_timeout: int | None = None

        def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
            started = time.monotonic()
            try:
                return super().wait(gen, interval, timeout or self.answer_timeout)
            except Exception:
                if self.answer_timeout and time.monotonic() - started >= self.answer_timeout:
                    raise psycopg.OperationalError(f"no answer in {self.answer_timeout} seconds") from None
                raise

    return Connection


def _scheme(path_or_url: StrPath) -> str | None:
    if not isinstance(path_or_url, str | os.PathLike):
        raise StoreError(f"a database is a path or a URL, not a {type(path_or_url).__name__}")
    found = _URL.match(os.fspath(path_or_url))
    if found is None and _KEYWORDS.search(os.fspath(path_or_url)) and not os.path.exists(path_or_url):
        return "keywords"
    return found[1].lower() if found else None
