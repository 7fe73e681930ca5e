"""Tells a search when the game's code reads the clock or the dice. Until it has, they make no difference."""

from contextvars import Context, ContextVar, copy_context
from typing import Protocol


class Listener(Protocol):
    def count_clock(self) -> None: ...
    def count_dice(self) -> None: ...


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def note_clock_read() -> None:
    """Every public read of a world whose result depends on the clock calls this."""
    if listener := _listener.get():
        listener.count_clock()


def note_dice_read() -> None:
    if listener := _listener.get():
        listener.count_dice()


def listening(listener: Listener) -> Context:
    """A context in which `listener` is told of each read."""
    context = copy_context()
    context.run(_listener.set, listener)
    return context
