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
        """It first hears what is known already. So a store that waits again after each move need not read twice."""
        try:
            with self._lock:
                self._hearers.setdefault(game, set()).add(hearer)
                hearer(None if self._is_closed else self._known.get(game))
                if not (self._is_closed or (self._thread and self._thread.is_alive())):
                    self._thread = Thread(target=self._run, name="gamestate watcher", daemon=True)
                    self._thread.start()
            yield
        finally:
            with self._lock:
                self._last_wait = time.monotonic()
                self._hearers.get(game, set()).discard(hearer)

    def close(self) -> None:
        self._is_closed = True
        self._wake_all()
        if (thread := self._thread) and thread.is_alive() and thread is not current_thread():
            thread.join(2 * CHECK_EVERY)  # longer only if the server is silent, and then it ends by itself

    def after_fork_in_child(self) -> None:
        self._lock, self._last_wait = Lock(), 0.0
        self._hearers: dict[int, set[Hearer]] = {}  # a game stays until a check finds no hearer
        self._known: dict[int, Mark | None] = {}  # the last news of each of those games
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
            if time.monotonic() - self._last_wait > LINGER and not any(self._hearers.values()):
                self._hearers, self._known = {}, {}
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
        """Those that are waited for. It forgets the others."""
        with self._lock:
            for game in [game for game, hearers in self._hearers.items() if not hearers]:
                del self._hearers[game]
                self._known.pop(game, None)
            return list(self._hearers)

    def _tell(self, news: News) -> None:
        with self._lock:
            for game, mark in news:
                if game in self._hearers:
                    self._known[game] = mark
                    for hearer in self._hearers[game]:
                        hearer(mark)
