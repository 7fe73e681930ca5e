"""Tells a search whether the game's code has read the clock. Until it has, the time makes no difference."""

from collections.abc import Callable
from contextvars import Context, ContextVar, copy_context

_listener: ContextVar[Callable[[], None] | None] = ContextVar("clock_listener", default=None)


def note_clock_read() -> None:
    """Every public read of a world whose result depends on the clock calls this."""
    if listener := _listener.get():
        listener()


def listening(listener: Callable[[], None]) -> Context:
    """A context in which each read of a clock calls `listener`."""
    context = copy_context()
    context.run(_listener.set, listener)
    return context
