"""Runs a game's code under a time limit, and names the line at which it had to be stopped."""

import ctypes
import signal
import sys
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import copy_context
from itertools import takewhile
from threading import Event, Thread, current_thread, main_thread
from time import monotonic
from traceback import walk_stack
from types import CodeType, FrameType
from typing import TypeVar

from gamestate.tools.errors import TimedOut
from gamestate.tools.loading.frames import Frame, file_and_line, game_frames, is_library

T = TypeVar("T")

_INTERVAL = 0.02  # seconds between looks at the stack
_SAMPLES = 8
_KNOWN_LOOP = 0.1  # seconds
# A signal that a game has no use for.
if sys.platform == "win32":
    _SIGNAL = signal.SIGBREAK
else:
    _SIGNAL = signal.SIGURG


class _Stop(BaseException):
    """Raised in the thread that runs the code. It is no `Exception`, which the code might catch."""


class Watchdog:
    """`names` says what to call a function in a message, such as "the rule push"."""

    def __init__(self, seconds: float, names: Mapping[CodeType, str] | None = None) -> None:
        self._seconds, self._names = seconds, names or {}
        self._loops: dict[CodeType, str] = {}  # where it has stopped code before, and the message then

    def run(self, work: Callable[[], T], *, is_patient: bool = True) -> T:
        """What `work` gives or raises, or else `TimedOut`. Unless it is patient, a known loop is stopped early.

        It runs in a thread, so that the caller goes on even if the code blocks or will not be stopped.

        >>> Watchdog(0.1).run(lambda: all(iter(lambda: True, False)))
        Traceback (most recent call last):
        gamestate.tools.errors.TimedOut: the game's code was stopped after 0.1 s. Is it an endless loop?
        """
        results: list[T] = []
        errors: list[BaseException] = []
        done = Event()

        def attempt() -> None:
            with suppress(_Stop):
                try:
                    results.append(work())
                except BaseException as error:
                    errors.append(error)
                done.set()

        thread = Thread(target=copy_context().run, args=[attempt], daemon=True)
        thread.start()
        try:
            self._wait(thread, done, is_patient)
        finally:
            if not done.is_set():
                _stop(thread)
        if errors:
            raise errors.pop()
        return results[0]

    def run_on_main_thread(self, work: Callable[[], T]) -> T:
        """As `run`, but if this is the main thread the work stays on it, as `signal.signal` and some windows need."""
        if current_thread() is not main_thread():
            return self.run(work)
        timeouts: list[TimedOut] = []
        done, is_working, caller = Event(), True, sys._getframe()

        def watch() -> None:
            try:
                self._wait(main_thread(), done, True, caller)
            except TimedOut as timeout:
                timeouts.append(timeout)
                while not done.wait(_INTERVAL):  # a bare `except` in the loop may catch one
                    _signal_main_thread()

        def stop(*_: object) -> None:
            if timeouts and is_working:
                raise _Stop

        watcher, previous = Thread(target=watch, daemon=True), signal.signal(_SIGNAL, stop)
        try:
            try:
                watcher.start()
                return work()
            finally:
                is_working = False
        except _Stop:
            raise timeouts[0] from None
        finally:
            done.set()
            watcher.join()
            signal.signal(_SIGNAL, previous)

    def _wait(self, thread: Thread, done: Event, is_patient: bool, caller: FrameType | None = None) -> None:
        """Raise `TimedOut` unless the work is `done` in time. The work is what runs within `caller`."""
        samples: deque[list[Frame]] = deque(maxlen=_SAMPLES)
        spent, since = 0.0, monotonic()
        while not done.wait(_INTERVAL):
            stack = _stack(thread, caller)
            if frames := game_frames(stack):
                samples.append(frames)
            # A suspended process spends no time, and a library may be slow to import.
            is_importing = any(is_library(frame) and frame.f_code.co_name == "<module>" for frame, _ in stack)
            spent, since = spent + min(monotonic() - since, 0.25) / (10 if is_importing else 1), monotonic()
            lasting = _lasting(samples)
            known = [self._loops[frame.f_code] for frame, _ in lasting if frame.f_code in self._loops]
            if known and not is_patient and spent > _KNOWN_LOOP:
                raise TimedOut(known[-1])
            if spent > self._seconds:
                raise self._timed_out(lasting)

    def _timed_out(self, frames: list[Frame]) -> TimedOut:
        stopped = f"was stopped after {self._seconds:.3g} s"
        if not frames:
            return TimedOut(f"the game's code {stopped}. Is it an endless loop?")
        codes = [frame.f_code for frame, _ in frames]
        outermost = "the import" if codes[0].co_name == "<module>" else f"the function {codes[0].co_name}"
        name = next((self._names[code] for code in reversed(codes) if code in self._names), outermost)
        self._loops[codes[-1]] = f"{name} {stopped}, at {file_and_line(frames[-1])}. Is it an endless loop?"
        return TimedOut(self._loops[codes[-1]])


def _stack(thread: Thread, caller: FrameType | None) -> list[Frame]:
    """Outermost first."""
    innermost = sys._current_frames().get(thread.ident or 0)
    frames = walk_stack(innermost) if innermost else ()
    return list(takewhile(lambda frame: frame[0] is not caller, frames))[::-1]


def _lasting(samples: deque[list[Frame]]) -> list[Frame]:
    """The calls that were under way in every sample. The last of them holds the loop."""
    lines = [dict(sample) for sample in samples]
    return [
        (frame, min(filter(None, (seen[frame] for seen in lines)), default=0))
        for frame in (lines[-1] if lines else ())
        if all(frame in seen for seen in lines)
    ] or (samples[-1] if samples else [])


def _signal_main_thread() -> None:
    if sys.platform == "win32":
        signal.raise_signal(_SIGNAL)
    else:  # sent to that thread, it also ends a sleep or a wait there
        signal.pthread_kill(main_thread().ident or 0, _SIGNAL)


def _stop(thread: Thread) -> None:
    """Several tries, since a bare `except` in the loop may catch one."""
    for _ in range(10):
        if not thread.is_alive():
            return
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_Stop))
        thread.join(_INTERVAL)
