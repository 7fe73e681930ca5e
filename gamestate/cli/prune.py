"""`gamestate prune`."""

from typing import Annotated

import typer

from gamestate import Rules
from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    CommandError,
    Database,
    RulesOption,
    SlotOption,
    YesOption,
    require_database,
)
from gamestate.cli.keyboard import Keyboard
from gamestate.cli.terminal import counted, say
from gamestate.history import Store


def prune(
    database: Database,
    keep: Annotated[int, typer.Option("--keep", min=0, help="How many of the latest steps to keep.")],
    yes: YesOption = False,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Forget a game's older steps, and the branches that fork from them. Its world stays as it is."""
    require_database(database)
    with Store.open(database, Rules(), game=slot) as store:
        first = store.first
        doomed = counted(max(0, store.position - keep - first), "step")
        if not yes and Keyboard().objects(f"Forget {doomed} for good?"):
            raise CommandError("nothing was pruned")
        store.prune(keep=keep)
        say(f"Forgot {counted(store.first - first, 'step')}, and kept {store.position - store.first:,}.")
