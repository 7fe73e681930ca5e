"""Who is told of changes, and in what order."""

import inspect
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Generator
from itertools import count
from threading import RLock
from typing import Any

from gamestate.model.changes import Change
from gamestate.model.errors import StoreError
from gamestate.state.patch import diff
from gamestate.state.world import World
from symbols.syntax import heads

Subscriber = Callable[[list[Change]], object]
MAX_MOVES = 10_000  # that one subscriber may make in answer to one move
_DEFERRED = inspect.iscoroutinefunction, inspect.isasyncgenfunction, inspect.isgeneratorfunction


class Subscribers:
    """Telling costs the changes and those who hear them, however many others listen elsewhere."""

    def __init__(self, world: World) -> None:
        self._by_prefix: dict[str, dict[int, Subscriber]] = {}  # the empty prefix hears everything
        self._numbers = count()
        self._lock = RLock()  # not the store's, so that unsubscribing never waits for a move
        # The last world that all have heard of, then later ones, each with those who have heard of it.
        self._queue: deque[tuple[World, Any]] = deque([(world, ())])
        self._telling: Generator[None, None, None] | None = None

    def add(self, prefix: str, subscriber: Subscriber) -> Callable[[], None]:
        """Gives the function that removes it."""
        if not callable(subscriber):
            raise StoreError(f"a subscriber is a function, not a {type(subscriber).__name__}")
        if any(test(subscriber) or test(type(subscriber).__call__) for test in _DEFERRED):
            raise StoreError(
                f"the subscriber {subscriber!r} is async or a generator, so calling it would run nothing: "
                "subscribe a plain function, which may start a task"
            )
        with self._lock:
            self._by_prefix.setdefault(prefix, {})[number := next(self._numbers)] = subscriber

        def unsubscribe() -> None:
            with self._lock:
                self._by_prefix.get(prefix, {}).pop(number, None)
                if not self._by_prefix.get(prefix):
                    self._by_prefix.pop(prefix, None)

        return unsubscribe

    def tell(self, world: World) -> None:
        """Tell of all since the last world that was heard of, which covers a move that an interrupt kept back.

        A subscriber may itself move. Everyone then hears of this move first, and of that one after.
        """
        queue = self._queue
        if not self._by_prefix and len(queue) == 1:
            queue[0] = world, ()
            return
        if queue[-1][0] is not world:
            queue.append((world, set()))
        if not self.is_telling:
            self._telling = self._tell_all()
            next(self._telling, None)

    @property
    def is_telling(self) -> bool:
        # A generator knows whether it is running, where a flag could be left set by an interrupt.
        return self._telling is not None and self._telling.gi_running  # type: ignore[attr-defined]

    def _tell_all(self) -> Generator[None, None, None]:
        moves: Counter[int] = Counter()
        while len(self._queue) > 1:
            (before, _), (after, told) = self._queue[0], self._queue[1]
            self._deliver(diff(before, after), told, moves)
            self._queue.popleft()
        yield from ()

    def _deliver(self, changes: list[Change], told: set[int], moves: Counter[int]) -> None:
        wanted: dict[tuple[int, str], list[Change]] = defaultdict(list)
        for change in changes:
            for prefix in ("", *heads(change.address.printed)):
                for number in list(self._by_prefix.get(prefix, ())):
                    wanted[number, prefix].append(change)
        for number, prefix in sorted(wanted):
            subscriber = self._by_prefix.get(prefix, {}).get(number)
            if subscriber is None or number in told or moves[number] >= MAX_MOVES:
                continue
            waiting = len(self._queue)
            try:
                # Marked first, so that one which raises KeyboardInterrupt itself is not called again and again.
                _, result = told.add(number), subscriber(wanted[number, prefix])  # type: ignore[func-returns-value]
                if inspect.iscoroutine(result):
                    result.close()
                    _report(f"the subscriber {subscriber!r} returned a coroutine, which nothing awaits")
            except Exception as error:
                _report(f"the subscriber {subscriber!r} failed", error)
            moves[number] += len(self._queue) - waiting
            if moves[number] >= MAX_MOVES:
                _report(f"the subscriber {subscriber!r} answered one move with {MAX_MOVES:,}: is it a loop?")


def _report(message: str, error: Exception | None = None) -> None:
    import logging  # slow to import, and rarely needed

    logging.getLogger("gamestate").error(message, exc_info=error)
