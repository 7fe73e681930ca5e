"""The threads and tasks that wait for one store's game to move."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from threading import TIMEOUT_MAX, Event
from typing import Any
from weakref import WeakValueDictionary

from gamestate.history.arguments import require_type
from gamestate.history.timeline import Backend
from gamestate.model.errors import StoreError

Wake = Callable[[], None]
CatchUp = Callable[[int], None]


class Waits:
    """A wait is registered before it first checks, so no move falls between the two.

    `catch_up` reads the database. It is called when a wait is woken, and when its time is up.
    """

    def __init__(self, backend: Backend) -> None:
        self._backend, self._is_closed = backend, False
        self._wakes: set[Wake] = set()
        self._reading: WeakValueDictionary[object, Any] = WeakValueDictionary()  # a lock for each event loop

    def close(self) -> None:
        self._is_closed = True
        self.wake()

    def wake(self) -> None:
        for wake in self._wakes.copy():
            wake()

    def until(self, revision: int, timeout: float | None, catch_up: CatchUp) -> bool:
        deadline, woken = _deadline(timeout), Event()
        with self._registered(woken.set, revision, deadline):
            while not self._has_passed(revision):
                woken.wait(_left(deadline))
                woken.clear()
                catch_up(revision)
                if not _left(deadline):
                    break
        return self._has_passed(revision)

    async def until_async(self, revision: int, timeout: float | None, catch_up: CatchUp) -> bool:
        import asyncio  # slow to import

        deadline, woken, loop = _deadline(timeout), asyncio.Event(), asyncio.get_running_loop()
        reading = self._reading.setdefault(loop, asyncio.Lock())

        def wake() -> None:
            with suppress(RuntimeError):  # the loop has been closed
                loop.call_soon_threadsafe(woken.set)

        with self._registered(wake, revision, deadline):
            while not self._has_passed(revision):
                with suppress(TimeoutError):
                    async with asyncio.timeout(_left(deadline)):
                        await woken.wait()
                woken.clear()
                async with reading:  # one task's read usually serves the others
                    if not self._has_passed(revision):
                        await asyncio.to_thread(catch_up, revision)
                if not _left(deadline):
                    break
        return self._has_passed(revision)

    def _has_passed(self, revision: int) -> bool:
        if self._is_closed:
            raise StoreError("this store is closed")
        return self._backend.timeline.revision > revision

    @contextmanager
    def _registered(self, wake: Wake, revision: int, deadline: float) -> Iterator[None]:
        """Watching takes a thread and a connection, so it is left out for a wait that will not block."""
        require_type("a revision", revision, int)
        try:
            self._wakes.add(wake)
            will_block = _left(deadline) and not self._has_passed(revision)
            with self._backend.watch(wake) if will_block else nullcontext():
                yield
        finally:
            self._wakes.discard(wake)


def _left(deadline: float) -> float:
    return min(max(0, deadline - time.monotonic()), TIMEOUT_MAX)


def _deadline(timeout: float | None) -> float:
    if timeout is None:
        return math.inf
    if not isinstance(timeout, int | float) or isinstance(timeout, bool) or math.isnan(timeout):
        raise StoreError(f"a timeout is a number of seconds or None, not {timeout!r:.100}")
    return time.monotonic() + timeout
