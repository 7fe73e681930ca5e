"""The steps of a history, and what each one did, a page at a time."""

from typing import Any

from msgspec.structs import replace

from gamestate import ABSENT, Change, Cmd, Event, Set, Step, message_to_json
from gamestate.history import Entry, Heading, SettingEdited, Store, UnknownEvent, Upgraded
from gamestate.inspector.outline import addresses_in
from gamestate.inspector.pages import next_start
from gamestate.inspector.values import brief, changed_items, is_large
from gamestate.inspector.viewpoint import Viewpoint
from gamestate.tools.play.view import HiddenMove

PAGE = 100


def message_json(message: Event | Cmd, is_brief: bool = False) -> dict[str, Any]:
    """The JSON form of an event or a command."""
    if is_brief and isinstance(message, Set | SettingEdited) and is_large(message.value):
        return message_json(replace(message, value=None)) | {"value": brief(message.value)}
    data = message_to_json(message)
    return {"type": message.name, **data["fields"]} if isinstance(message, UnknownEvent) else data


def heading(view: Viewpoint, entry: Heading) -> dict[str, Any]:
    addresses = list(addresses_in(entry.event, limit=PAGE))
    return {
        "step": entry.step,
        "event": None if isinstance(entry.event, HiddenMove) else message_json(entry.event, is_brief=True),
        "summary": _summary(entry.event),
        "actor": entry.actor and entry.actor.printed,
        "rule": entry.rule,
        "addresses": addresses,
        "templates": view.templates(addresses),
    }


def effects(step: Step | Entry, start: int, is_brief: bool) -> dict[str, Any]:
    """One page of a step's commands, and the same page of its changes."""
    all_commands, all_changes = step.commands, step.changes
    commands, changes = all_commands[start : start + PAGE], all_changes[start : start + PAGE]
    named = addresses_in([step.event, commands, changes], limit=PAGE)
    return {
        "commands": [message_json(command, is_brief) for command in commands],
        "changes": [_brief_change(change) if is_brief else change.to_json() for change in changes],
        "said": step.said,
        "dropped": step.dropped,
        "addresses": list(dict.fromkeys(named)),
        "counts": {"commands": len(all_commands), "changes": len(all_changes)},
        "next": next_start(start, PAGE, max(len(all_commands), len(all_changes))),
    }


def window(view: Viewpoint, store: Store, start: int, count: int) -> dict[str, Any]:
    """The headings of the current line's steps from `start` on."""
    start = max(start, store.first + 1)
    numbers = range(start, min(start + count, store.length + 1))
    return {
        "steps": [heading(view, view.heading(store, n)) for n in numbers],
        "next": next_start(start, count, store.length + 1),
    }


def _summary(event: Event) -> str | None:
    """Words for a step that no rule made."""
    if isinstance(event, SettingEdited):
        return f"Edited {event.name} of {event.id}"
    if isinstance(event, Upgraded):
        is_same = event.old == event.new
        return (
            "Upgraded to fit the classes" if is_same else f"Upgraded from version {event.old} to {event.new}"
        )
    return None


def _brief_change(change: Change) -> dict[str, Any]:
    sides = {side: value for side in ("old", "new") if (value := getattr(change, side)) is not ABSENT}
    bare = replace(change, old=ABSENT, new=ABSENT).to_json()
    if change.part == "record":
        return bare | {side: {"template": record.template} for side, record in sides.items()}
    if change.part == "setting" and (items := changed_items(change.old, change.new)):
        return bare | items
    if any(map(is_large, sides.values())):
        return bare | {side: brief(value) for side, value in sides.items()}
    return change.to_json()
