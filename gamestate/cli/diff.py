"""`gamestate diff`."""

from typing import Annotated

import typer

import gamestate
from gamestate.cli.arguments import DEFAULT_SLOT, JsonOption, RulesOption, SlotOption, game_for, world_for
from gamestate.cli.terminal import say_all, say_json
from gamestate.cli.values import change_line


def diff(
    a: Annotated[str, typer.Argument(metavar="A", help="The older save or database.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The newer one.")],
    as_json: JsonOption = False,
    exit_code: Annotated[bool, typer.Option("--exit-code", help="Exit with 1 if they differ.")] = False,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
    slot_b: Annotated[
        str | None, typer.Option("--game-b", metavar="NAME", help="Which game in B, if not the same.")
    ] = None,
) -> None:
    """List the changes from one save to another, by address."""
    game = game_for(rules)
    changes = gamestate.diff(world_for(a, game, slot), world_for(b, game, slot_b or slot))
    if as_json:
        say_json([change.to_json() for change in changes])
    else:
        say_all(map(change_line, changes) if changes else ["No differences."])
    if changes and exit_code:
        raise typer.Exit(1)
