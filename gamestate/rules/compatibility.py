"""Whether a game's rules can read the events that wait in a world."""

from collections.abc import Sequence
from typing import Any

from gamestate.model.commands import Cmd
from gamestate.model.errors import MessageError, UpgradeError
from gamestate.model.events import Event
from gamestate.model.message_codec import from_data
from gamestate.model.values import loosened
from gamestate.state import browse
from gamestate.state.world import World


def check_waiting_events(world: World, events: Sequence[type[Event]]) -> None:
    """Refuse a world whose timers would fail when they fall due. Rules with no events only read, so they pass."""
    for held in browse.waiting(world) if events else ():
        for data in () if held._is_unanswered else held.commands:
            try:
                waiting_command(data, events)
            except MessageError as error:
                raise unreadable(held.due, error) from None


def unreadable(due: int | None, error: MessageError) -> UpgradeError:
    return UpgradeError(
        f"an event that waits until {due} ms does not fit these rules: {error}. "
        "If they are this game's and its class has changed, add an upgrade with rename_event or reshape_event"
    )


def waiting_command(data: Any, events: Sequence[type[Event]]) -> Cmd:
    return from_data(data, Cmd, events, loosened)
