"""A child process that is spoken to a line at a time, and can neither block its parent nor outlive it."""

import logging
import os
import signal
import subprocess
import sys
import weakref
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedReader
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import IO

from gamestate.tools.errors import ProcessError

MAX_LINE = 16 * 2**20
_LAST_WORDS = 4000  # bytes of standard error that are kept for a message
_GRACE = 0.5  # seconds for a child that is ending to finish writing

_log = logging.getLogger("gamestate.tools")


class Hung(ProcessError):
    """The child did not answer in time. `output` is what it wrote when it was interrupted, often a stack trace."""

    output = ""


class Child:
    """Threads do the reading and writing, because a pipe has no portable timeout."""

    def __init__(self, command: Sequence[str], folder: str) -> None:
        pipe = subprocess.PIPE
        try:
            # In a session of its own, so that whatever it starts is stopped with it.
            process = subprocess.Popen(
                command, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise ProcessError(f"cannot be started: {error.strerror}: {command[0]}") from None
        self._process = process
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._replies: SimpleQueue[bytes] = SimpleQueue()
        self._errors: deque[int] = deque(maxlen=_LAST_WORDS)
        self.stop = weakref.finalize(self, _stop, process, self._requests, os.getpid())
        relayed = (process.stdin, process.stdout, self._requests, self._replies)
        Thread(target=_relay, args=relayed, daemon=True).start()
        self._drain = Thread(target=_drain, args=(process.stderr, self._errors), daemon=True)
        self._drain.start()

    def exchange(self, request: bytes, deadline: float) -> bytes:
        """Write the request, and read one line, by a time on the `monotonic` clock."""
        if monotonic() >= deadline:
            raise self._interrupted()
        self._requests.put(request)
        try:
            line = self._replies.get(timeout=max(0, deadline - monotonic()))
        except Empty:
            raise self._interrupted() from None
        if line.endswith(b"\n"):
            return line
        if len(line) >= MAX_LINE:
            raise ProcessError(f"wrote a line of over {MAX_LINE >> 20} MiB")
        self._drain.join(_GRACE)
        self.stop()
        words = self._last_words()
        raise ProcessError(f"ended with status {self._process.returncode}" + (f":\n{words}" if words else ""))

    def _interrupted(self) -> Hung:
        hung = Hung()
        if sys.platform != "win32":
            self._errors.clear()
            self._process.send_signal(signal.SIGINT)
            self._drain.join(_GRACE)
            hung.output = self._last_words()
        return hung

    def _last_words(self) -> str:
        return bytes(self._errors.copy()).decode(errors="replace").strip()


def _relay(
    stdin: IO[bytes], stdout: IO[bytes], requests: SimpleQueue[bytes | None], replies: SimpleQueue[bytes]
) -> None:
    with suppress(OSError), stdin, stdout:
        for request in iter(requests.get, None):
            with suppress(OSError):  # the child has gone, as the read will show
                stdin.write(request)
                stdin.flush()
            replies.put(stdout.readline(MAX_LINE))


def _drain(stderr: BufferedReader, kept: deque[int]) -> None:
    with stderr:
        while chunk := stderr.read1():
            kept.extend(chunk[-_LAST_WORDS:])
            _log.info("%s", chunk.decode(errors="replace").rstrip())


def _stop(process: subprocess.Popen[bytes], requests: SimpleQueue[bytes | None], parent: int) -> None:
    if os.getpid() != parent:  # a fork is exiting, and the child is not its to stop
        return
    requests.put(None)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
