"""Lists of commands that wait for the clock. Each is a metadata entry, whose key sorts by when it is due.

Its value has "actor" and "commands", and may have "name", the "place" where its actor was, the "meanings" in its
events, and "unanswered" if it emits an event that had no rule when it began to wait.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from gamestate.model.values import loosened
from gamestate.state.storage.rows import CLOCK, WAITING
from gamestate.state.storage.schema import Spec
from gamestate.state.storage.table import Table
from symbols.parser import normalize

_KEY = re.compile(rf"{WAITING}([0-9]{{19}}):[0-9]{{9}}")


def waiting_key(due: int, turn: int) -> str:
    return f"{WAITING}{due:019}:{turn:09}"


def due_of(key: str) -> int | None:
    found = _KEY.fullmatch(key)
    return int(found[1]) if found else None


def turn_of(key: str) -> int:
    return int(key[-9:])


def next_key(table: Table, due: int) -> str:
    """The key for a list that joins the end of the line for one moment."""
    last = next(table.keys(waiting_key(due, 0), waiting_key(due + 1, 0), 1, reverse=True), None)
    return waiting_key(due, turn_of(last) + 1 if last else 0)


def checked_settings(
    table: Table,
    command: Mapping[str, Any],
    label: str,
    templates: dict[object, str],
    read: Callable[[Spec, str, Mapping[str, Any]], dict[str, Any]] = lambda spec, label, given: loosened(
        given
    ),
) -> tuple[Spec, Mapping[str, Any]] | None:
    """The template that a waiting command writes to, and what it writes. One that does not fit would stop the clock.

    `templates` gathers those of the records that earlier commands make or change. `read` gives the settings as data.
    """
    kind, target = command["type"], command.get("id")
    if kind in ("Make", "MakePlace", "Retemplate", "Define"):
        templates[target] = normalize(command["template"])
    row = target and table.get(target.printed)
    if not (template := templates.get(target) or (row.shape.template if row else "")):
        return None
    spec, settings = table.schema[template], dict[str, Any]()
    if kind in ("Make", "MakePlace"):
        spec.own_settings(label, settings := read(spec, label, command.get("settings") or {}))
    elif kind == "Define" and "fields" not in command:
        spec.stored_settings(label, settings := read(spec, label, command.get("settings") or {}))
    elif kind == "Set":
        spec.stored_settings(label, settings := read(spec, label, {command["name"]: command["value"]}))
    elif kind in ("Swing", "Flip"):
        spec.stored(label, "open" if kind == "Swing" else "on", command.get("open", True))
    return spec, settings


def first_due(table: Table, until: int) -> list[str]:
    """The keys of the lists for the earliest moment, in order, if that is no later than `until`."""
    for first in table.keys(waiting_key(table.get(CLOCK), 0), waiting_key(until + 1, 0), 1):
        return list(table.keys(first, waiting_key((due_of(first) or 0) + 1, 0)))
    return []
