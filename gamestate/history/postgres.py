"""Connections to a PostgreSQL server."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from functools import cache
from typing import Any
from urllib.parse import unquote

from gamestate.history.connection import TIMEOUT, Database, Listener, StateId, Updates
from gamestate.model.errors import StoreError

_PASSWORD_OPTION = re.compile(r"(?i)password=([^&]*)")
_CHANNEL = "gamestate"
_NOTICE = re.compile(r"([0-9]{1,19})(?: ([0-9]{1,19}) ([0-9]{1,19}))?")
_POLL = 0.05  # seconds


class Postgres(Database):
    """It keeps no state in its session and prepares no statement, so that it works behind a pooler."""

    blob = "BYTEA"
    for_update = " FOR UPDATE"
    lock_tables = "SELECT pg_advisory_xact_lock(0)"
    has_table = "SELECT 1 WHERE to_regclass(?) IS NOT NULL"
    _notice = ""  # what this transaction announces
    _was_dropped = False  # whether the last statement found its connection closed

    def __init__(self, url: str) -> None:
        try:
            import psycopg
        except ImportError:
            raise StoreError("PostgreSQL needs psycopg: pip install 'gamestate-store[postgres]'") from None
        self._url, self._errors = url, (psycopg.Error, UnicodeError)
        login, _, place = _PASSWORD_OPTION.sub("", url).removeprefix("postgresql://").rpartition("@")
        self.label = f"postgresql://{place.partition('?')[0]}"
        # A password with a stray @ or / in it is split by the driver, which then quotes the pieces.
        passwords = [login.partition(":")[2], *_PASSWORD_OPTION.findall(url)]
        pieces = {piece for word in passwords for piece in (word, *re.split(r"[@/:?&=,%\s]", word))}
        self._secrets = sorted(filter(None, pieces | set(map(unquote, pieces))), key=len, reverse=True)

    def announce(self, game: int, state_id: StateId | None) -> None:
        self._notice = " ".join(map(str, (game, *(state_id or ()))))

    def new_listener(self) -> Listener:
        return _Listener(self._url)

    def _timeout(self) -> int:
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
            if self._was_dropped and self.pool:
                self.pool.close_idle()  # the others have probably been dropped too
            raise

    def _reason(self, error: Exception) -> str:
        text = super()._reason(error)
        for secret in self._secrets:
            text = text.replace(secret, "…")
        return text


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
