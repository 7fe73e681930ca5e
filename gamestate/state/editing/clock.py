"""Moves the clock, and keeps the lists of commands that wait for it."""

from collections.abc import Hashable
from typing import Any

from gamestate.model.errors import WorldError
from gamestate.model.values import MAX_INT, freeze_metadata, sorted_map
from gamestate.state.editing.draft import Draft
from gamestate.state.metadata import timers
from gamestate.state.storage.rows import CLOCK


def now(draft: Draft) -> int:
    return draft.get(CLOCK)  # type: ignore[no-any-return]


def set_clock(draft: Draft, ms: int) -> None:
    draft.put(CLOCK, ms)


def hold(draft: Draft, ms: int, held: dict[str, Any]) -> None:
    """Keep a waiting list until the clock has moved on by `ms`. It replaces any other of its name."""
    due = now(draft) + ms
    if not 0 <= ms <= due < MAX_INT:
        raise WorldError(f"a wait is a number of milliseconds from 0 up, within 64 bits, not {ms}")
    if "name" in held:
        cancel(draft, held["name"])
    templates: dict[object, str] = {}
    for command in held["commands"] if draft.schema.declared else ():
        if command["type"] in ("Emit", "Go", "Define"):  # each may change what a later command needs
            break
        timers.checked_settings(draft, command, f"a waiting {command['type']}", templates)
    if held["commands"]:
        draft.put(timers.next_key(draft, due), freeze_metadata("waiting", sorted_map(held)))


def cancel(draft: Draft, name: Hashable) -> None:
    for key in list(draft.members((name,))):
        draft.put(key, None)


def lists_due(draft: Draft, until: int) -> list[tuple[str, int, Any]]:
    """The key, time and value of each list of the earliest moment, if that is no later than `until`."""
    return [(key, timers.due_of(key) or 0, draft.get(key)) for key in timers.first_due(draft, until)]
