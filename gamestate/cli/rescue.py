"""Keeps unsaved play when a command ends and nobody is left to ask."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count


@contextmanager
def rescuing(rescue: Callable[[], None]) -> Iterator[None]:
    """Call `rescue` if the terminal closes, the process is told to stop, or any other exception ends the block."""
    stops = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM") if hasattr(signal, name)]
    with ExitStack() as restoring:
        for stop in (*stops, signal.SIGINT):
            restoring.callback(signal.signal, stop, signal.getsignal(stop))
        for stop in stops:
            if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
                signal.signal(stop, lambda number, _: sys.exit(128 + number))
        try:
            yield
        except BaseException:
            for stop in (*stops, signal.SIGINT):
                signal.signal(stop, signal.SIG_IGN)  # a closing terminal sends more than one
            rescue()
            raise


def rescue_name(played: str | None, ending: str) -> str:
    """A path that is free, beside the file that was played or else in the current folder."""
    stem = f"{os.path.splitext(played)[0]}-" if played else ""
    names = (f"{stem}unsaved-{number}{ending}" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))
