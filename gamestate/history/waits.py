"""The threads and tasks that wait for one store's game to move."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from threading import TIMEOUT_MAX, Event
from typing import Any
from weakref import WeakValueDictionary

from gamestate.model.errors import StoreError

Wake = Callable[[], None]


class Waits:
    """A wait is registered before it first checks, so no move falls between the two.

    `has_passed` looks only at memory. `catch_up` reads the database, when woken and when time is up.
    """

    def __init__(self, watch: Callable[[Wake], AbstractContextManager[object]]) -> None:
        self._watch = watch  # asks to be woken for other writers' moves
        self._wakes: set[Wake] = set()
        self._reading: WeakValueDictionary[object, Any] = WeakValueDictionary()  # a lock for each event loop

    def wake(self) -> None:
        for wake in self._wakes.copy():
            wake()

    def until(
        self, has_passed: Callable[[], bool], catch_up: Callable[[], None], timeout: float | None
    ) -> bool:
        deadline, woken = _deadline(timeout), Event()
        with self._registered(woken.set, has_passed, deadline):
            while not has_passed():
                woken.wait(_left(deadline))
                woken.clear()
                catch_up()
                if not _left(deadline):
                    break
        return has_passed()

    async def until_async(
        self, has_passed: Callable[[], bool], catch_up: Callable[[], None], timeout: float | None
    ) -> bool:
        import asyncio  # slow to import

        deadline, woken, loop = _deadline(timeout), asyncio.Event(), asyncio.get_running_loop()
        reading = self._reading.setdefault(loop, asyncio.Lock())

        def wake() -> None:
            with suppress(RuntimeError):  # the loop has been closed
                loop.call_soon_threadsafe(woken.set)

        with self._registered(wake, has_passed, deadline):
            while not has_passed():
                with suppress(TimeoutError):
                    async with asyncio.timeout(_left(deadline)):
                        await woken.wait()
                woken.clear()
                async with reading:  # one task's read usually serves the others
                    if not has_passed():
                        await asyncio.to_thread(catch_up)
                if not _left(deadline):
                    break
        return has_passed()

    @contextmanager
    def _registered(self, wake: Wake, has_passed: Callable[[], bool], deadline: float) -> Iterator[None]:
        """Watching takes a thread and a connection, so it is left out for a wait that will not block."""
        try:
            self._wakes.add(wake)
            with self._watch(wake) if _left(deadline) and not has_passed() else nullcontext():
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
