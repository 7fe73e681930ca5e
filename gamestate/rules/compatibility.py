"""Whether a game's rules can read the events that wait in a world."""

from collections.abc import Sequence
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.commands import Cmd, Emit
from gamestate.model.errors import MessageError, UnknownType, UpgradeError
from gamestate.model.events import Event
from gamestate.model.field_types import has_any
from gamestate.model.meanings import Meanings, Misread, kind_of, paired, require_meaning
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
                _require_same_meaning(data, waiting_command(data, events, held._meanings), meanings)
            except (MessageError, Misread) as error:
                if not (held._is_unanswered and isinstance(error, UnknownType)):
                    raise unreadable(held.due, error) from None


def _require_same_meaning(data: Any, command: Cmd, meanings: Meanings) -> None:
    for path, part, value in paired(data["event"], command.event) if type(command) is Emit else ():
        field = ".".join(step for step in path if isinstance(step, str))
        if value is ABSENT:
            raise MessageError(f"{field}, which is {part!r:.80}, would be lost")
        if isinstance(part, Symbol) != isinstance(value, Symbol):
            raise MessageError(f"in {field}, {part!r:.80} would be read as {value!r:.80}")
        for meaning in meanings.of(path, part):
            if kind := kind_of(value):
                try:
                    require_meaning(meaning, kind)
                except Misread as reason:
                    raise Misread(f"in {field}, {reason}") from None
            elif meaning.family == "dataclass":  # which would keep its tag
                raise Misread(
                    f"in {field}, {meaning.name} would be read as plain data. Have a {{step}} step give dict(value)"
                )
            elif not meaning.may_be_renamed and _takes_any(command, path[1]):
                raise MessageError(f"in {field}, {meaning.name} would be read as plain data")


def _takes_any(emit: Any, name: object) -> bool:
    return any(field.name == name and has_any(field.kind, "Any") for field in fields_of(type(emit.event)))


def unreadable(due: int | None, error: MessageError | Misread) -> UpgradeError:
    steps = "rename_event, reshape_event or rename_dataclass"
    told = (
        str(error).replace("{step}", "reshape_event")
        if isinstance(error, Misread)
        else f"{error}. If they are this game's and its class has changed, add an upgrade with {steps}"
    )
    return UpgradeError(f"an event that waits until {due} ms does not fit these rules: {told}")


def waiting_command(data: Any, events: Sequence[type[Event]], meanings: Sequence[Any]) -> Cmd:
    if meanings and data["type"] == "Emit" and (classes := [m for m in meanings if m[1] == "dataclass"]):
        data = {**data, "event": Meanings(classes).tagged(loosened(data["event"]))}
    return from_data(data, Cmd, events, loosened)
