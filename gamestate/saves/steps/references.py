"""Reads and rewrites all that can hold a symbol: rows, template defaults and waiting commands."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from gamestate.model.errors import UpgradeError
from gamestate.model.frozen import FrozenMap
from gamestate.model.values import Invalid, freeze_metadata, replace_symbols, sorted_map
from gamestate.state.editing.draft import Draft
from gamestate.state.metadata import ids
from gamestate.state.metadata.timers import due_of
from gamestate.state.storage.rows import METADATA, SOURCES, TEMPLATE, WAITING, Row
from gamestate.state.storage.table import Table
from symbols.parser import normalize
from symbols.symbol import unchecked
from symbols.syntax import heads

Rename: TypeAlias = Callable[[str, str], str]
"""Takes a printed symbol and a label for errors, and gives the text to put in its place."""

Command: TypeAlias = dict[str, Any]
"""A waiting command, as the world holds it: its "type" and its fields."""

# The fields of commands that hold a game's own values. A symbol in any other field is an address.
_OPEN_FIELDS = ("value", "settings", "event")


def rows(table: Table) -> list[Row]:
    """Every record, in a fixed order, so that a refusal always names the same one."""
    entries = table.whole()
    return [entries[key] for key in sorted(entries) if key < METADATA and entries[key] is not None]


def metadata(table: Table, family: str) -> dict[str, Any]:
    return {name: table.get(family + name) for name in list(table.metadata(family))}


def waiting_commands(table: Table) -> Iterator[Command]:
    return (command for held in metadata(table, WAITING).values() for command in held["commands"])


def waiting_templates(table: Table) -> set[str]:
    """Those that waiting commands will define."""
    return {
        normalize(command["template"]) for command in waiting_commands(table) if command["type"] == "Define"
    }


def template_names(table: Table) -> set[str]:
    """The symbols that, in a setting, mean a template: those defined and their heads, except for ids.

    An id counts if a record has it, had it, or will get it from a waiting command.
    """
    names = {*table.metadata(TEMPLATE), *waiting_templates(table)}
    to_come = {
        str(command["id"]) for command in waiting_commands(table) if command["type"] in ("Make", "MakePlace")
    }
    return {head for name in names for head in heads(name) if not ids.is_spent(table, head)} - to_come


def rewrite_commands(draft: Draft, rewrite: Callable[[Command, str], Command | None]) -> None:
    """Replace each waiting command, or drop it for None. A list that becomes empty is kept."""
    for name, held in metadata(draft, WAITING).items():
        label = _waiting_label(name)
        commands = filter(None, (rewrite(dict(command), label) for command in held["commands"]))
        draft.put(
            WAITING + name, freeze_metadata("waiting", {**held, "commands": list(map(sorted_map, commands))})
        )


def rewrite_symbols(draft: Draft, *, addresses: Rename, values: Rename) -> None:
    """Replace each symbol in settings, defaults and waiting commands.

    `addresses` takes those that can only be addresses, such as an actor, and `values` takes the rest.
    """
    for row in rows(draft):
        for name, value in draft.own(row).items():
            if value is None or isinstance(value, int | float | str):
                continue
            if (new := _renamed(value, values, f"the setting {name!r} of {row.id}")) is not value:
                draft.set(draft.row(row.id), name, new)
    for family in (TEMPLATE, SOURCES):
        for template, defaults in metadata(draft, family).items():
            if (new := _renamed(defaults, values, f"a default of {template}")) is not defaults:
                draft.put(family + template, new)
    timer_names = set()
    for name, held in metadata(draft, WAITING).items():
        renamed = {
            key: _renamed(held[key], addresses, _waiting_label(name))
            for key in held.keys() & {"actor", "name", "place"}
        }
        if "name" in renamed:
            if renamed["name"] in timer_names:
                raise UpgradeError(f"two waiting lists would be named {renamed['name']!r}: Cancel one first")
            timer_names.add(renamed["name"])
        draft.put(WAITING + name, FrozenMap(held | renamed))
    rewrite_commands(
        draft,
        lambda command, label: {
            field: _renamed(value, values if field in _OPEN_FIELDS else addresses, label)
            for field, value in command.items()
        },
    )


def _waiting_label(name: str) -> str:
    return f"a command that waits until {due_of(WAITING + name)} ms"


def _renamed(value: Any, rename: Rename, label: str) -> Any:
    try:
        return replace_symbols(value, lambda symbol: unchecked(rename(symbol.printed, label)))
    except Invalid:
        raise UpgradeError(f"two keys of {label} would become one, and a value would be lost") from None
