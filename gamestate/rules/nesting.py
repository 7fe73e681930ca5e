"""Room on Python's stack for rules that run other rules, through `g.do` or a `Tick`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

MAX_NESTING = 4000
DEEP = 20  # below this, Python's own limit leaves room enough
_FRAMES_A_LEVEL = 12

_lock = Lock()
_limits: list[int] = []  # one for each step that is deep now; the first is the program's own


@contextmanager
def deep_stack() -> Iterator[None]:
    """Raise the recursion limit, until no thread needs that any more."""
    with _lock:
        _limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(_limits[0] + MAX_NESTING * _FRAMES_A_LEVEL)
    try:
        yield
    finally:
        with _lock:
            own = _limits.pop()
            if not _limits:
                sys.setrecursionlimit(own)
