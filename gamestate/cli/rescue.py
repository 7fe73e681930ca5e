"""Keeps unsaved play when a command ends and nobody is left to ask."""

import os
import re
import shlex
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from subprocess import list2cmdline
from tempfile import gettempdir

from gamestate import GameStateError
from gamestate.cli.arguments import CommandError
from gamestate.cli.terminal import say
from gamestate.tools.play.saves import free_name

_STOPS = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM") if hasattr(signal, name)]


@contextmanager
def keeping_signal_handlers() -> Iterator[None]:
    """Put back the handlers of the signals that end a command, which the block or a game's code may replace."""
    with ExitStack() as restoring:
        for stop in (*_STOPS, signal.SIGINT):
            restoring.callback(signal.signal, stop, signal.getsignal(stop))
        yield


@contextmanager
def rescuing(rescue: Callable[[], None]) -> Iterator[None]:
    """Call `rescue` if the terminal closes, the process is told to stop, or any other exception ends the block."""
    with keeping_signal_handlers():
        for stop in _STOPS:
            if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
                signal.signal(stop, lambda number, _: sys.exit(128 + number))
        try:
            yield
        except BaseException:
            for stop in (*_STOPS, signal.SIGINT):
                signal.signal(stop, signal.SIG_IGN)  # a closing terminal sends more than one
            rescue()
            raise


def rescue(played: str | None, ending: str, write: Callable[[str], None], command: Sequence[str]) -> None:
    """Write a new file beside the one that was played, or else in the current or the temporary folder.

    If such a file was being played, it is tried first. `command` is the subcommand and the options that go on.
    """
    failures = []
    for path in _paths(played or "", ending):
        try:
            write(path)
        except GameStateError as error:
            failures.append(str(error))
        else:
            join = list2cmdline if sys.platform == "win32" else shlex.join
            line = join(["gamestate", command[0], path, *command[1:]])
            with suppress(OSError):  # the terminal may be gone
                say(f"\nUnsaved play is in {path}. To go on:\n  {line}", "warning")
            return
    raise CommandError(f"unsaved play could not be written anywhere: {'; '.join(failures)}")


def _paths(played: str, ending: str) -> Iterator[str]:
    folder, name = os.path.split(played)
    stem, was_rescued = re.subn(r"(^|-)unsaved-\d+$", "", os.path.splitext(name)[0])
    if was_rescued and name.endswith(ending):
        yield os.path.abspath(played)
    folders = [folder, ""]
    with suppress(FileNotFoundError):  # where no temporary folder can be written to
        folders.append(gettempdir())
    for place in dict.fromkeys(map(os.path.abspath, folders)):
        yield free_name(
            os.path.join(place, f"{stem}-unsaved" if stem else "unsaved"), ending, is_numbered=True
        )
