"""Whether a game's rules can read the events that wait in a world."""

from collections.abc import Sequence
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.commands import Cmd, Emit
from gamestate.model.errors import MessageError, UnknownType, UpgradeError
from gamestate.model.events import Event
from gamestate.model.field_types import has_any
from gamestate.model.meanings import Meanings, event_parts, kind_of, misreading
from gamestate.model.message import fields_of
from gamestate.model.message_codec import from_data
from gamestate.model.values import loosened
from gamestate.state import browse
from gamestate.state.world import World
from symbols import Symbol


def check_waiting_events(world: World, events: Sequence[type[Event]]) -> None:
    """Refuse a world whose timers would fail when they fall due. Rules with no events only read, so they pass."""
    for held in browse.waiting(world) if events else ():
        meanings = Meanings(held._meanings)
        for data in held.commands:
            try:
                _require_same_meaning(data, waiting_command(data, events), meanings)
            except MessageError as error:
                if not (held._is_unanswered and isinstance(error, UnknownType)):
                    raise unreadable(held.due, error) from None


def _require_same_meaning(data: Any, command: Cmd, meanings: Meanings) -> None:
    for path, part, value in event_parts(data, command) if type(command) is Emit else ():
        field = ".".join(step for step in path if isinstance(step, str))
        if value is ABSENT:
            raise MessageError(f"{field}, which is {part!r:.80}, would be lost")
        if isinstance(part, Symbol) != isinstance(value, Symbol):
            raise MessageError(f"in {field}, {part!r:.80} would be read as {value!r:.80}")
        for meaning in meanings.of(path, part):
            if (kind := kind_of(value)) and (reason := misreading(meaning, kind)):
                raise MessageError(f"in {field}, {reason}")
            if not (kind or meaning.may_be_renamed) and _takes_any(command, path[1]):
                raise MessageError(f"in {field}, {meaning.name} would be read as plain data")
            if meaning.family == "dataclass" and _extends(meaning.name, base := type(value)):
                raise MessageError(f"in {field}, a {meaning.name} would be read as its base, {base.__name__}")


def _takes_any(emit: Any, name: object) -> bool:
    return any(field.name == name and has_any(field.kind, "Any") for field in fields_of(type(emit.event)))


def _extends(name: str, base: type) -> bool:
    subclasses: list[type] = [] if base.__name__ == name else type.__subclasses__(base)
    return any(each.__name__ == name or _extends(name, each) for each in subclasses)


def unreadable(due: int | None, error: MessageError) -> UpgradeError:
    return UpgradeError(
        f"an event that waits until {due} ms does not fit these rules: {error}. "
        "If they are this game's and its class has changed, add an upgrade with rename_event or reshape_event"
    )


def waiting_command(data: Any, events: Sequence[type[Event]]) -> Cmd:
    return from_data(data, Cmd, events, loosened)
