"""What SQLite and PostgreSQL have in common: transactions, pools, and listening for other writers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Condition, RLock
from typing import Any, Protocol, TypeVar

from gamestate.history import forks
from gamestate.model.errors import StoreError

TIMEOUT = 30  # seconds to wait for another writer, for a server, or for a pool's connection

T = TypeVar("T")
StateId = tuple[int, int]  # a revision and its writer, which no two states of a game share
Updates = list[tuple[int, StateId | None]]  # by the game's id; None where it has been deleted


class ConnectionPool(forks.Handler):
    """A bounded set of connections, lent in the order that they were asked for.

    It records who has each, so that an interrupted borrower can still release it. It has none open during a fork,
    since the child would share a socket, or believe that it held a file's locks.
    """

    def __init__(self, size: int) -> None:
        self._size, self._is_closed = size, False
        self._reset()
        forks.register(self)

    def acquire(self, borrower: Database) -> Any:
        try:
            while not self._lend(borrower):
                try:  # not on a Condition, whose lock Ctrl-C can leave released
                    self._queue[borrower].get(timeout=(seconds := borrower._timeout()) or None)
                except Empty:
                    busy = f"its pool, of size {self._size}, had no connection free in {seconds} seconds"
                    raise StoreError(f"{borrower.label}: {busy}") from None
            if not self._lent[borrower]:  # others need not wait for this
                self._lent[borrower] = borrower._connect()
            return self._lent[borrower]
        except BaseException:
            self.release(borrower, is_open=False)
            raise

    def release(self, borrower: Database, is_open: bool) -> None:
        """Take back the borrower's connection, or its place in the queue, if it has either."""
        if borrower not in self._queue:
            return
        with self._lock:
            self._returned.notify()
            self._wake(self._size, self._size + 1)
            if is_open and not self._is_closed:
                self._idle.append(self._lent.pop(borrower))
            elif connection := self._lent.pop(borrower, None):
                connection.close()
            del self._queue[borrower]

    def close_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def close(self) -> None:
        self._is_closed = True
        self._wake()
        self.close_idle()

    def before_fork(self) -> None:
        with self._lock:
            self._is_forking = True
            self._returned.wait_for(lambda: not self._lent, TIMEOUT)
            self.close_idle()

    def after_fork_in_parent(self) -> None:
        self._is_forking = False
        self._wake()

    def after_fork_in_child(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self._lock, self._is_forking = RLock(), False
        self._returned = Condition(self._lock)
        # The first `size` may have a connection, and the rest wait.
        self._queue: dict[Database, SimpleQueue[None]] = {}
        self._idle: list[Any] = []
        self._lent: dict[Database, Any] = {}

    def _lend(self, borrower: Database) -> bool:
        """Queue the borrower. If it is its turn, give it an idle connection, or None to make its own."""
        with self._lock:
            if self._is_closed:
                raise StoreError(f"{borrower.label}: its pool is closed")
            self._queue.setdefault(borrower, SimpleQueue())
            if may_go := not self._is_forking and borrower in islice(self._queue, self._size):
                self._lent[borrower] = self._idle.pop() if self._idle else None
            return may_go

    def _wake(self, start: int = 0, stop: int | None = None) -> None:
        with self._lock:
            for turn in islice(self._queue.values(), start, stop):
                turn.put(None)


class Listener(Protocol):
    """A connection that learns of others' writes."""

    @property
    def database(self) -> Database: ...

    def poll(self) -> Updates | None:
        """Wait a moment for writes. None means that any game may have changed."""

    def close(self) -> None: ...


class Database(ABC):
    """A connection that is made when first needed, and again after it is lost. Its errors are `StoreError`s."""

    label: str  # names it in messages, without any password
    blob: str
    clustered = ""  # ends the definition of a table that is stored in the order of its key
    for_update = ""  # ends a SELECT that must wait for a write still in flight
    lock_tables = "SELECT 1"  # keeps others from creating the tables at the same time
    has_table: str
    create = False  # whether it may make a SQLite file
    synchronous = True
    pool: ConnectionPool | None = None  # with one, it has a connection only during a transaction
    _errors: Any
    _connection: Any = None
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
            self._commit()
            self.in_transaction = False
        except BaseException as error:
            self.abandon(is_interrupted=not isinstance(error, Exception))
            raise
        finally:
            self._release_if_idle()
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
                self._connection = self.pool.acquire(self) if self.pool else self._connect()
                self._cursor, self._is_connected = self._connection.cursor(), True
            cursor = self._execute(sql, values)
            return cursor.fetchall() if cursor.description else cursor.rowcount
        except self._errors as error:
            reason = self._reason(error)
        # Outside the handler, so that no traceback shows the driver's error, which may quote a password.
        self.close()  # which also abandons any transaction
        raise StoreError(f"{self.label}: {reason}")

    def close(self) -> None:
        self._is_connected = False
        for part in filter(None, (self._cursor, self._connection)):
            with suppress(*self._errors):
                part.close()
        self._release(is_open=False)

    def announce(self, game: int, state_id: StateId | None) -> None:  # noqa: B027 - only PostgreSQL has a way to
        """Tell listeners of a game's new state, or of its deletion, if this transaction commits."""

    @abstractmethod
    def new_listener(self) -> Listener: ...

    def _release_if_idle(self) -> None:
        if self.pool and self._is_connected and not self.in_transaction:
            self._is_connected = False
            self._release(is_open=True)

    def _release(self, is_open: bool) -> None:
        self._cursor = self._connection = None
        if self.pool:
            self.pool.release(self, is_open)

    def _commit(self) -> None:
        self.run("COMMIT")

    def _timeout(self) -> float:
        """The seconds to wait for a connection or an answer, or 0 for no limit."""
        return TIMEOUT

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _begin(self, writes: bool) -> None: ...

    def _execute(self, sql: str, values: Sequence[object]) -> Any:
        return self._cursor.execute(sql, values)

    def _reason(self, error: Exception) -> str:
        return " ".join(str(error).split())
