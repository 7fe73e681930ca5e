"""Connections to a PostgreSQL server."""

from __future__ import annotations

import atexit
import re
import time
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from threading import Lock
from typing import Any
from urllib.parse import unquote
from weakref import WeakSet

from gamestate.history import forks
from gamestate.history.connection import (
    TIMEOUT,
    ConnectionPool,
    Database,
    Listener,
    StateId,
    Updates,
    pool_busy,
    pool_closed,
)
from gamestate.model.errors import StoreError

_PASSWORD_OPTION = re.compile(r"(?i)password=([^&]*)")
_CHANNEL = "gamestate"
_NOTICE = re.compile(r"([0-9]{1,19})(?: ([0-9]{1,19}) ([0-9]{1,19}))?")
_POLL = 0.05  # seconds
_inherited: list[object] = []  # a parent's pools, whose finalizers could wait for locks that its threads held


class Postgres(Database):
    """It keeps no state in its session and prepares no statement, so that it works behind a pooler."""

    blob = "BYTEA"
    for_update = " FOR UPDATE"
    lock_tables = "SELECT pg_advisory_xact_lock(0)"
    has_table = "SELECT 1 WHERE to_regclass(?) IS NOT NULL"
    _notice = ""  # what this transaction announces
    _was_dropped = False  # whether the last statement found its connection closed

    def __init__(self, url: str) -> None:
        self._url, self._errors = url, (_driver("psycopg").Error, UnicodeError)
        login, _, place = _PASSWORD_OPTION.sub("", url).removeprefix("postgresql://").rpartition("@")
        self.label = f"postgresql://{place.partition('?')[0]}"
        # A password with a stray @ or / in it is split by the driver, which then quotes the pieces.
        passwords = [login.partition(":")[2], *_PASSWORD_OPTION.findall(url)]
        pieces = {piece for word in passwords for piece in (word, *re.split(r"[@/:?&=,%\s]", word))}
        self._secrets = sorted(filter(None, pieces | set(map(unquote, pieces))), key=len, reverse=True)

    def announce(self, game: int, state_id: StateId | None) -> None:
        self._notice = " ".join(map(str, (game, *(state_id or ()))))

    def new_pool(self, size: int) -> ConnectionPool:
        return _Pool(self, size)

    def new_listener(self) -> Listener:
        return _Listener(self._url)

    def _timeout(self) -> int:
        """The seconds to wait for a connection or an answer, or 0 for no limit."""
        from psycopg.conninfo import conninfo_to_dict

        given = conninfo_to_dict(self._url).get("connect_timeout", TIMEOUT)
        try:
            return max(0, int(float(str(given))))
        except (ValueError, OverflowError):
            raise StoreError(f"{self.label}: its connect_timeout is not a number of seconds") from None

    def _connect(self) -> Any:
        timeout = self._timeout()
        connection = _connection_class().connect(
            self._url,
            autocommit=True,
            prepare_threshold=None,
            client_encoding="UTF8",
            connect_timeout=timeout,
        )
        connection.answer_timeout = timeout or None
        return connection

    def _begin(self, writes: bool) -> None:
        self._notice, self._was_dropped = "", False
        begin = self._begin_write() if writes else "BEGIN ISOLATION LEVEL REPEATABLE READ"
        try:
            self.run(begin, connects=True)
        except StoreError:
            # A pool's connection, or that of a store which waits, may have been dropped long ago.
            if not self._was_dropped or (writes and not self.pool):
                raise
            self.run(begin, connects=True)

    def _begin_write(self) -> str:
        # Any setting but `off` already waits for the disk, and a stricter one is the server's to choose.
        durability = (
            "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
            if self.synchronous
            else "SET LOCAL synchronous_commit = off"
        )
        # The timeout frees the game for others if this process stops in mid-write.
        return (
            f"BEGIN ISOLATION LEVEL READ COMMITTED; {durability}; "
            f"SET LOCAL idle_in_transaction_session_timeout = '{2 * TIMEOUT}s'"
        )

    def _commit(self) -> None:
        """A transaction that notifies holds a lock of the whole server while its commit waits for the disk.

        So NOTIFY follows the COMMIT. Both are in one message, which the server finishes even if this process dies.
        """
        self.run(f"COMMIT; NOTIFY {_CHANNEL}, '{self._notice}'" if self._notice else "COMMIT")

    def _execute(self, sql: str, values: Sequence[object]) -> Any:
        try:
            return self._cursor.execute(sql.replace("?", "%s"), values or None, binary=bool(values))
        except self._errors:
            self._was_dropped = self._connection.broken
            if self._was_dropped and isinstance(self.pool, _Pool):
                self.pool.drain()  # the others have probably been dropped too
            raise

    def _reason(self, error: Exception) -> str:
        text = super()._reason(error)
        for secret in self._secrets:
            text = text.replace(secret, "…")
        return text


class _Pool(forks.Handler):
    """psycopg's pool. It starts at the first use in each process, since neither threads nor sockets survive a fork."""

    def __init__(self, database: Postgres, size: int) -> None:
        self._database, self._size, self._is_closed = database, size, False
        self._module = _driver("psycopg_pool")
        self._failure: tuple[float, str] | None = None  # when and why a connection was last not made
        self._lock = Lock()
        self._pool: Any = None
        self._lent: dict[Database, Any] = {}
        forks.register(self)
        _pools.add(self)

    def acquire(self, borrower: Database) -> Any:
        """The pool connects in the background. This waits a second at a time, to report why it cannot."""
        pool, started, label = self._started(), time.monotonic(), self._database.label
        while True:
            try:
                self._lent[borrower] = pool.getconn(timeout=1)
                self._failure = None
                return self._lent[borrower]
            except self._module.PoolClosed:
                raise pool_closed(label) from None
            except self._module.PoolTimeout:
                if (failure := self._failure) and failure[0] >= started:
                    raise StoreError(f"{label}: {failure[1]}") from None
                if 0 < (timeout := self._database._timeout()) <= time.monotonic() - started:
                    raise pool_busy(label, self._size, timeout) from None

    def release(self, borrower: Database, is_open: bool) -> None:
        if borrower in self._lent:
            self._pool.putconn(self._lent.pop(borrower))

    def drain(self) -> None:
        self._pool.drain()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        if self._pool:
            self._pool.close()

    def after_fork_in_child(self) -> None:
        _inherited.append(self._pool)
        self._lock, self._pool, self._lent = Lock(), None, {}

    def connect(self, conninfo: str) -> Any:
        """The pool calls this, and logs what it raises, which must therefore quote no password."""
        try:
            return self._database._connect()
        except self._database._errors as error:
            reason = self._database._reason(error)
        self._failure = time.monotonic(), reason
        raise StoreError(reason)

    def _started(self) -> Any:
        with self._lock:
            if self._is_closed:
                raise pool_closed(self._database.label)
            if self._pool is None:
                self._database._timeout()  # which refuses a malformed URL at once
                # It does not retry by itself, since its pauses grow to minutes. Each `acquire` makes it try again.
                self._pool = self._module.ConnectionPool(
                    connection_class=self, min_size=1, max_size=self._size, reconnect_timeout=0, open=True
                )
            return self._pool


_pools: WeakSet[_Pool] = WeakSet()


@atexit.register
def _close_pools() -> None:
    """The finalizer of an open pool joins its threads, which is an error once Python has begun to shut down."""
    for pool in list(_pools):
        pool.close()


class _Listener(Postgres):
    """It listens where it has a session of its own. Behind a pooler, or on a standby, it asks for polling."""

    _is_listening = False

    @property
    def database(self) -> Database:
        return self

    def poll(self) -> Updates | None:
        if not self._is_connected:
            # A pooler gives its clients a process id that it made up.
            [(pid, is_standby)] = self.run("SELECT pg_backend_pid(), pg_is_in_recovery()", connects=True)
            self._is_listening = pid == self._connection.info.backend_pid and not is_standby
            if self._is_listening:
                self.run(f"LISTEN {_CHANNEL}")
            return None
        if not self._is_listening:
            time.sleep(_POLL)
            return None
        try:
            notices = list(self._connection.notifies(timeout=_POLL, stop_after=1))
        except self._errors:
            self.close()
            return self.poll()
        found = (match.groups() for notice in notices if (match := _NOTICE.fullmatch(notice.payload)))
        return [
            (int(game), (int(revision), int(writer)) if revision else None)
            for game, revision, writer in found
        ]

    def _begin(self, writes: bool) -> None:
        self.run("BEGIN")  # only `poll` connects, so that no connection is without its LISTEN


def _driver(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise StoreError(f"PostgreSQL needs {name}: pip install 'gamestate-store[postgres]'") from None


@cache
def _connection_class() -> Any:
    """A class of connection that gives up on a server which has stopped answering."""
    import psycopg

    class Connection(psycopg.Connection[Any]):
        answer_timeout: int | None = None

        def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
            started = time.monotonic()
            try:
                return super().wait(gen, interval, self.answer_timeout if timeout is None else timeout)
            except Exception:
                if self.answer_timeout and time.monotonic() - started >= self.answer_timeout:
                    raise psycopg.OperationalError(f"no answer in {self.answer_timeout} seconds") from None
                raise

    return Connection
