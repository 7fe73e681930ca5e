"""One thread and one connection, which wake the stores that wait when their games change.

A notification only says when to read. It can be lost, so every game that is waited for is also checked at intervals.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from threading import Lock, Thread, current_thread

from gamestate.history import forks, tables
from gamestate.history.connection import Listener, StateId, Updates
from gamestate.model.errors import StoreError

CHECK_EVERY = 1.0  # seconds
LINGER = 10.0  # seconds that the thread outlasts the last wait

Callback = Callable[[StateId | None], None]  # it gets the game's state, or None if that is gone or unknown


class Watcher(forks.Handler):
    _thread: Thread | None

    def __init__(self, new_listener: Callable[[], Listener]) -> None:
        self._new_listener, self._is_closed = new_listener, False
        self._reset()
        forks.register(self)

    @contextmanager
    def watch(self, game: int, callback: Callback) -> Iterator[None]:
        """The callback first gets the last known state, so that a store which is up to date need not read."""
        try:
            with self._lock:
                self._callbacks.setdefault(game, set()).add(callback)
                callback(None if self._is_closed else self._known.get(game))
                if not (self._is_closed or (self._thread and self._thread.is_alive())):
                    self._thread = Thread(target=self._run, name="gamestate watcher", daemon=True)
                    self._thread.start()
            yield
        finally:
            with self._lock:
                self._last_wait = time.monotonic()
                self._callbacks.get(game, set()).discard(callback)

    def close(self) -> None:
        self._is_closed = True
        self._wake_all()
        if (thread := self._thread) and thread.is_alive() and thread is not current_thread():
            thread.join(2 * CHECK_EVERY)  # longer only if the server is silent, and then it ends by itself

    def after_fork_in_child(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self._lock, self._last_wait = Lock(), 0.0
        self._callbacks: dict[int, set[Callback]] = {}  # a game stays until a check finds no callback
        self._known: dict[int, StateId | None] = {}  # the last known state of each of those games
        self._thread = None

    def _run(self) -> None:
        checked, failures = 0.0, 0
        with closing(self._new_listener()) as listener:
            while self._is_needed():
                try:
                    updates = listener.poll()
                    self._notify(updates or [])
                    if updates is None or time.monotonic() - checked > CHECK_EVERY:
                        started = time.thread_time()
                        self._check(listener)
                        checked = time.monotonic()
                        if updates is None:  # polling many games takes at most a fifth of a core
                            time.sleep(4 * (time.thread_time() - started))
                    failures = 0
                except StoreError:
                    checked, failures = 0.0, failures + 1
                    if failures > 1:  # each store then reads for itself, and reports what stops it
                        self._wake_all()
                        time.sleep(CHECK_EVERY)

    def _is_needed(self) -> bool:
        with self._lock:
            if time.monotonic() - self._last_wait > LINGER and not any(self._callbacks.values()):
                self._callbacks, self._known = {}, {}
                self._thread = None  # so that the next wait starts another
                return False
            return not self._is_closed

    def _check(self, listener: Listener) -> None:
        if games := self._games():
            state_ids = tables.state_ids(listener.database, games)
            self._notify([(game, state_ids.get(game)) for game in games])

    def _wake_all(self) -> None:
        self._notify([(game, None) for game in self._games()])

    def _games(self) -> list[int]:
        """Those that are waited for. It forgets the others."""
        with self._lock:
            for game in [game for game, callbacks in self._callbacks.items() if not callbacks]:
                del self._callbacks[game]
                self._known.pop(game, None)
            return list(self._callbacks)

    def _notify(self, updates: Updates) -> None:
        with self._lock:
            for game, state_id in updates:
                if game in self._callbacks:
                    self._known[game] = state_id
                    for callback in self._callbacks[game]:
                        callback(state_id)
