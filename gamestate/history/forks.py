"""Fork handlers for objects that hold connections or threads."""

import os
from threading import RLock
from weakref import WeakSet


class Handler:
    """A registered one is called around each fork. Unlike `os.register_at_fork`, that does not keep it alive."""

    def before_fork(self) -> None:
        pass

    def after_fork_in_parent(self) -> None:
        pass

    def after_fork_in_child(self) -> None:
        pass


_handlers: WeakSet[Handler] = WeakSet()
_lock = RLock()  # held through a fork


def register(handler: Handler) -> None:
    with _lock:
        _handlers.add(handler)


def _before() -> None:
    _lock.acquire()
    for handler in _handlers:
        handler.before_fork()


def _in_parent() -> None:
    for handler in _handlers:
        handler.after_fork_in_parent()
    _lock.release()


def _in_child() -> None:
    for handler in _handlers:
        handler.after_fork_in_child()
    _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
