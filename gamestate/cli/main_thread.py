"""Lends the main thread to a server's threads, since a game may need it to be imported."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING

from gamestate.cli.rescue import keeping_signal_handlers

if TYPE_CHECKING:
    from socketserver import BaseServer

_WAKE = 0.1  # seconds. A signal does not always end a wait.


class MainThread:
    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Callable[[], None], Future[None]]] = SimpleQueue()

    def call(self, work: Callable[[], None]) -> None:
        """From another thread: have `serve` do the work, and wait for it."""
        done: Future[None] = Future()
        self._calls.put((work, done))
        done.result()

    def serve(self, server: "BaseServer") -> None:
        """Run a server on another thread, and answer calls until Ctrl-C is pressed. The server then stops."""
        thread = Thread(target=server.serve_forever, daemon=True)
        thread.start()
        try:
            with suppress(KeyboardInterrupt):
                while thread.is_alive():
                    with suppress(Empty):
                        _answer(*self._calls.get(timeout=_WAKE))
        finally:
            if thread.is_alive():
                server.shutdown()
                thread.join()


def _answer(work: Callable[[], None], done: Future[None]) -> None:
    try:
        with keeping_signal_handlers():
            work()
    except Exception as error:
        done.set_exception(error)
    finally:
        if not done.done():  # also after Ctrl-C, since serving may start again
            done.set_result(None)
