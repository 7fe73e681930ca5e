"""Tells those who hold connections or threads that the process forks."""

import os
from threading import RLock
from weakref import WeakSet


class Aware:
    def before_fork(self) -> None:
        pass

    after_fork_in_parent = after_fork_in_child = before_fork


_registered: WeakSet[Aware] = WeakSet()
_lock = RLock()  # held through a fork


def register(aware: Aware) -> None:
    with _lock:
        _registered.add(aware)


def _before() -> None:
    _lock.acquire()
    for aware in _registered:
        aware.before_fork()


def _in_parent() -> None:
    for aware in _registered:
        aware.after_fork_in_parent()
    _lock.release()


def _in_child() -> None:
    for aware in _registered:
        aware.after_fork_in_child()
    _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
