"""`gamestate delete`."""

from typing import Annotated

import typer

from gamestate.cli.arguments import CommandError, Database, YesOption, name_of, require_database
from gamestate.cli.keyboard import Keyboard
from gamestate.cli.terminal import say
from gamestate.history import Store


def delete(
    database: Database,
    slot: Annotated[str, typer.Option("--game", metavar="NAME", help="The game to delete.")],
    yes: YesOption = False,
) -> None:
    """Remove one game, and all its history, from a database."""
    require_database(database)
    if (
        not yes
        and slot in Store.games(database)
        and Keyboard().objects(f"Delete the game {slot!r} for good?")
    ):
        raise CommandError("nothing was deleted")
    Store.delete(database, slot)
    say(f"Deleted the game {slot!r} from {name_of(database)}.")
