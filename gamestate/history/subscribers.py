"""Who is told of changes, and in what order."""

import inspect
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Generator
from itertools import count
from threading import RLock

from gamestate.model.changes import Change
from gamestate.state.patch import diff
from gamestate.state.world import World
from symbols.syntax import heads

Subscriber = Callable[[list[Change]], object]
MAX_MOVES = 10_000  # that one subscriber may make in answer to one move


class Subscribers:
    """Telling costs the changes and those who hear them, however many others listen elsewhere."""

    def __init__(self) -> None:
        self.by_prefix: dict[str, dict[int, Subscriber]] = {}  # the empty prefix hears everything
        self._numbers = count()
        self._lock = RLock()  # not the store's, so that unsubscribing never waits for a move
        self._queue: deque[tuple[World, World]] = deque()
        self._telling: Generator[None, None, None] | None = None

    def add(self, prefix: str, subscriber: Subscriber) -> Callable[[], None]:
        """Gives the function that removes it."""
        with self._lock:
            self.by_prefix.setdefault(prefix, {})[number := next(self._numbers)] = subscriber

        def unsubscribe() -> None:
            with self._lock:
                self.by_prefix.get(prefix, {}).pop(number, None)
                if not self.by_prefix.get(prefix):
                    self.by_prefix.pop(prefix, None)

        return unsubscribe

    def tell(self, before: World, after: World) -> None:
        """A subscriber may itself move. Everyone then hears of this move first, and of that one after."""
        self._queue.append((before, after))
        # A generator knows whether it is running, where a flag could be left set by an interrupt.
        if self._telling is None or not self._telling.gi_running:  # type: ignore[attr-defined]
            self._telling = self._tell_all()
            next(self._telling, None)

    def _tell_all(self) -> Generator[None, None, None]:
        moves: Counter[int] = Counter()
        while self._queue:
            self._deliver(diff(*self._queue.popleft()), moves)
        yield from ()

    def _deliver(self, changes: list[Change], moves: Counter[int]) -> None:
        wanted: dict[tuple[int, str], list[Change]] = defaultdict(list)
        for change in changes:
            for prefix in ("", *heads(change.address.printed)):
                for number in list(self.by_prefix.get(prefix, ())):
                    wanted[number, prefix].append(change)
        for number, prefix in sorted(wanted):
            subscriber = self.by_prefix.get(prefix, {}).get(number)
            if subscriber is None or moves[number] >= MAX_MOVES:
                continue
            waiting = len(self._queue)
            try:
                if inspect.iscoroutine(result := subscriber(wanted[number, prefix])):
                    result.close()
                    _report(f"the subscriber {subscriber!r} returned a coroutine, which nothing awaits")
            except Exception as error:
                _report(f"the subscriber {subscriber!r} failed", error)
            moves[number] += len(self._queue) - waiting
            if moves[number] >= MAX_MOVES:
                _report(f"the subscriber {subscriber!r} answered one move with {MAX_MOVES:,}: is it a loop?")


def is_deferred(function: Subscriber) -> bool:
    """Whether calling it only makes a coroutine or a generator."""
    tests = inspect.iscoroutinefunction, inspect.isasyncgenfunction, inspect.isgeneratorfunction
    return any(test(function) or test(type(function).__call__) for test in tests)


def _report(message: str, error: Exception | None = None) -> None:
    import logging  # slow to import, and rarely needed

    logging.getLogger("gamestate").error(message, exc_info=error)
