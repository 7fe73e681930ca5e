"""The steps of a history, and what each one did, a page at a time."""

from typing import Any

from gamestate import Cmd, Event, GameStateError, Step, message_to_json
from gamestate.history import Entry, Heading, Store, UnknownEvent
from gamestate.inspector.outline import addresses_in

PAGE = 100


def message_json(message: Event | Cmd) -> dict[str, Any]:
    """The JSON form of an event or a command. A step still counts if one has none, so that is only noted."""
    try:
        data = message_to_json(message)
    except GameStateError as error:
        return {"type": type(message).__name__, "$unrecorded": str(error)}
    return {"type": message.name, **data["fields"]} if isinstance(message, UnknownEvent) else data


def heading(entry: Heading) -> dict[str, Any]:
    return {
        "step": entry.step,
        "event": message_json(entry.event),
        "actor": entry.actor and str(entry.actor),
        "rule": entry.rule,
        "addresses": list(addresses_in(entry.event)),
    }


def effects(step: Step | Entry, start: int = 0) -> dict[str, Any]:
    """One page of a step's commands, and the same page of its changes."""
    all_commands, all_changes = step.commands, step.changes
    commands, changes = all_commands[start : start + PAGE], all_changes[start : start + PAGE]
    return {
        "commands": [message_json(command) for command in commands],
        "changes": [change.to_json() for change in changes],
        "said": step.said,
        "addresses": list(dict.fromkeys(addresses_in([step.event, commands, changes]))),
        "counts": {"commands": len(all_commands), "changes": len(all_changes)},
        "next": following(start, PAGE, max(len(all_commands), len(all_changes))),
    }


def window(store: Store, start: int, count: int) -> dict[str, Any]:
    """The headings of the current line's steps from `start` on."""
    start = max(start, store.first + 1)
    numbers = range(start, min(start + count, store.length + 1))
    return {
        "steps": [heading(store.heading(n)) for n in numbers],
        "next": following(start, count, store.length + 1),
    }


def lines(store: Store) -> dict[str, Any]:
    """The newest lines, and always the current one."""
    every = store.lines()
    older = [line for line in every[:-PAGE] if line.name == store.line]
    listed = [
        {"name": line.name, "length": line.length, "forks_at": line.forks_at, "parent": line.parent}
        for line in (*older, *every[-PAGE:])
    ]
    return {"lines": listed, "count": len(every)}


def following(start: int, size: int, end: int) -> int | None:
    """Where the next page starts, if there is one."""
    return start + size if start + size < end else None
