"""`gamestate log`."""

from typing import Annotated

import typer

from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    Database,
    JsonOption,
    RulesOption,
    SlotOption,
    game_for,
    store_for,
)
from gamestate.cli.entries import entry_data, entry_lines
from gamestate.cli.terminal import counted, say, say_all, say_json


def log(
    database: Database,
    last: Annotated[
        int | None, typer.Option("--last", "-n", min=1, help="Only so many of the latest steps.")
    ] = None,
    as_json: JsonOption = False,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """List the steps that led to a game's present, each with its event, its rule and its changes."""
    with store_for(database, game_for(rules), slot) as store:
        steps = range(store.first + 1, store.position + 1)[-(last or 0) :]
        entries = map(store.entry, steps)
        if as_json:
            say_json(list(map(entry_data, entries)))
            return
        if store.first and store.first + 1 in steps:
            say(f"The first {counted(store.first, 'step')} are no longer kept.", "faint")
        say_all(line for entry in entries for line in entry_lines(entry))
        if not steps:
            say("No steps.")
        if undone := store.length - store.position:
            say(f"{counted(undone, 'undone step')} can be redone.", "faint")
        if others := len(store.lines()) - 1:
            say(
                f'This is the line "{store.line}". `lines`, in play, lists {counted(others, "other")}.',
                "faint",
            )
