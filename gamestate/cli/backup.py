"""`gamestate backup`."""

from typing import Annotated

import typer

from gamestate.cli.arguments import CommandError, Database, ForceOption, name_of, require_database
from gamestate.cli.terminal import counted, say
from gamestate.history import Store, is_database


def backup(
    database: Database,
    copy: Annotated[str | None, typer.Argument(metavar="COPY", help="The SQLite file to write.")] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="COPY", help="The same.")] = None,
    force: ForceOption = False,
) -> None:
    """Copy every game of a database, with its history, to one file. It is safe while games are being played."""
    if (copy is None) == (output is None):
        raise CommandError("name one file to write, as in: gamestate backup games.db copy.db")
    target = copy or output or ""
    require_database(database)
    if not force and is_database(target) and "://" not in target and Store.games(target):
        raise CommandError(f"{target} exists already: choose another name, or replace its games with --force")
    count = Store.backup(database, target, replace=force)
    say(f"Copied {counted(count, 'game')} of {name_of(database)} to {target}.")
