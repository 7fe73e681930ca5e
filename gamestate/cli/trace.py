"""`gamestate trace`."""

import os
from typing import Annotated

import typer

from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    CommandError,
    Database,
    ForceOption,
    RulesOption,
    SlotOption,
    game_for,
    require_file,
    store_for,
)
from gamestate.cli.entries import trace_start
from gamestate.cli.terminal import counted, say


def trace(
    database: Database,
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")],
    last: Annotated[
        int | None, typer.Option("--last", "-n", min=1, help="Only so many of the latest steps.")
    ] = None,
    force: ForceOption = False,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Write a game's start and its events as one small file, to replay or to attach to a bug report."""
    require_file(output)
    if os.path.exists(output) and not force:
        raise CommandError(f"{output} exists already: choose another with -o, or replace it with --force")
    with store_for(database, game_for(rules), slot) as store:
        made = store.trace(store.position - last if last and last < store.position - store.first else None)
    made.save(output)
    say(f"Wrote {counted(len(made), 'step')} to {output}.")
    if made.first and len(made) != last:
        say(trace_start(made.first))
