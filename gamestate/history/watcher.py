"""One thread and one connection, which wake the stores that wait when their games change.

News only says when to look. It can be lost, so every game that is waited for is also checked at intervals.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from threading import Lock, Thread, current_thread

from gamestate.history import forks, tables
from gamestate.history.connection import Listener, Mark, News
from gamestate.model.errors import StoreError

CHECK_EVERY = 1.0  # seconds
LINGER = 10.0  # seconds that the thread outlasts the last wait

Hearer = Callable[[Mark | None], None]  # it gets the game's state, or None if that is gone or unknown


class Watcher(forks.Aware):
    _thread: Thread | None

    def __init__(self, new_listener: Callable[[], Listener]) -> None:
        self._new_listener, self._is_closed = new_listener, False
        self.after_fork_in_child()
        forks.register(self)

    @contextmanager
    def watch(self, game: int, hearer: Hearer) -> Iterator[None]:
        try:
            with self._lock:
                self._hearers.setdefault(game, set()).add(hearer)
                if not (self._is_closed or (self._thread and self._thread.is_alive())):
                    self._thread = Thread(target=self._run, name="gamestate watcher", daemon=True)
                    self._thread.start()
            yield
        finally:
            with self._lock:
                self._last_wait = time.monotonic()
                self._hearers.get(game, set()).discard(hearer)
                if not self._hearers.get(game):
                    self._hearers.pop(game, None)

    def close(self) -> None:
        self._is_closed = True
        self._wake_all()
        if (thread := self._thread) and thread.is_alive() and thread is not current_thread():
            thread.join(2 * CHECK_EVERY)  # longer only if the server is silent, and then it ends by itself

    def after_fork_in_child(self) -> None:
        self._lock, self._last_wait = Lock(), 0.0
        self._hearers: dict[int, set[Hearer]] = {}
        self._thread = None

    def _run(self) -> None:
        checked, failures = 0.0, 0
        with closing(self._new_listener()) as listener:
            while self._is_needed():
                try:
                    news = listener.news()
                    self._tell(news or [])
                    if news is None or time.monotonic() - checked > CHECK_EVERY:
                        started = time.thread_time()
                        self._check(listener)
                        checked = time.monotonic()
                        if news is None:  # polling many games takes at most a fifth of a core
                            time.sleep(4 * (time.thread_time() - started))
                    failures = 0
                except StoreError:
                    checked, failures = 0.0, failures + 1
                    if failures > 1:  # each store then looks for itself, and reports what stops it
                        self._wake_all()
                        time.sleep(CHECK_EVERY)

    def _is_needed(self) -> bool:
        with self._lock:
            if not self._hearers and time.monotonic() - self._last_wait > LINGER:
                self._thread = None  # so that the next wait starts another
                return False
            return not self._is_closed

    def _check(self, listener: Listener) -> None:
        if games := self._games():
            marks = tables.marks(listener.database, games)
            self._tell([(game, marks.get(game)) for game in games])

    def _wake_all(self) -> None:
        self._tell([(game, None) for game in self._games()])

    def _games(self) -> list[int]:
        with self._lock:
            return list(self._hearers)

    def _tell(self, news: News) -> None:
        with self._lock:
            told = [(hearer, mark) for game, mark in news for hearer in self._hearers.get(game, ())]
        for hearer, mark in told:
            hearer(mark)
