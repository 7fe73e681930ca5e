"""Keeps unsaved play when a command ends and nobody is left to ask."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import gettempdir

from gamestate import GameStateError
from gamestate.cli.terminal import say
from gamestate.tools.play.saves import free_name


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


def rescue(played: str | None, ending: str, write: Callable[[str], None]) -> None:
    """Write a new file beside the one that was played, or else in the current or the temporary folder."""
    folder, name = os.path.split(played or "")
    stem = f"{os.path.splitext(name)[0]}-unsaved".lstrip("-")
    for place in (folder, "", gettempdir()):
        try:
            write(path := os.path.abspath(free_name(os.path.join(place, stem), ending, is_numbered=True)))
        except GameStateError as error:
            failure = error
        else:
            with suppress(OSError):  # the terminal may be gone
                say(f"\nUnsaved play is in {path}. Open that to go on.", "warning")
            return
    raise failure
