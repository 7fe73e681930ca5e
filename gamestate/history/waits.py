"""The threads and tasks that wait for one store's game to move."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from threading import TIMEOUT_MAX, Event

from gamestate.model.errors import StoreError

Wake = Callable[[], None]


class Waits:
    """A wait is registered before it first looks, so no move falls between the two."""

    def __init__(self, watch: Callable[[Wake], AbstractContextManager[object]]) -> None:
        self._watch = watch  # asks to be woken for other writers' moves
        self._wakes: set[Wake] = set()

    def wake(self) -> None:
        for wake in self._wakes.copy():
            wake()

    def until(self, look: Callable[[], bool], timeout: float | None) -> bool:
        deadline, woken = _deadline(timeout), Event()
        if timeout == 0:
            return look()
        with self._registered(woken.set):
            while not look():
                if (left := deadline - time.monotonic()) <= 0:
                    return False
                woken.wait(min(left, TIMEOUT_MAX))
                woken.clear()
        return True

    async def until_async(self, look: Callable[[], bool], timeout: float | None) -> bool:
        import asyncio  # slow to import

        deadline, woken, loop = _deadline(timeout), asyncio.Event(), asyncio.get_running_loop()

        def wake() -> None:
            with suppress(RuntimeError):  # the loop has been closed
                loop.call_soon_threadsafe(woken.set)

        with self._registered(wake):
            while not await asyncio.to_thread(look):
                if (left := deadline - time.monotonic()) <= 0:
                    return False
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(left, TIMEOUT_MAX)):
                        await woken.wait()
                woken.clear()
        return True

    @contextmanager
    def _registered(self, wake: Wake) -> Iterator[None]:
        try:
            self._wakes.add(wake)
            with self._watch(wake):
                yield
        finally:
            self._wakes.discard(wake)


def _deadline(timeout: float | None) -> float:
    if timeout is None:
        return math.inf
    if not isinstance(timeout, int | float) or isinstance(timeout, bool) or math.isnan(timeout):
        raise StoreError(f"a timeout is a number of seconds or None, not {timeout!r:.100}")
    return time.monotonic() + timeout
