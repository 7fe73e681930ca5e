"""`gamestate replay`."""

from typing import Annotated

import typer

from gamestate import history
from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    CommandError,
    RulesOption,
    SlotOption,
    game_for,
    lacks_its_rules,
    store_for,
)
from gamestate.cli.entries import trace_start
from gamestate.cli.terminal import counted, say


def replay(
    source: Annotated[str, typer.Argument(metavar="TRACE", help="A trace, or a database.")],
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Run a game's events through the rules again. Fails at the first step and address that differ."""
    game = game_for(rules)
    if history.is_database(source):
        with store_for(source, game, slot) as store:
            trace = store.trace()
    else:
        trace = history.Trace.load(source)
    if difference := history.replay(trace, game.rules, game.templates()):
        hint = (
            "; this is not a dress-up world, so name its game with --rules"
            if lacks_its_rules(trace.start, rules)
            else ""
        )
        raise CommandError(f"{difference}{hint}")
    say(f"Replayed {counted(len(trace), 'step')}, with no difference.")
    if trace.first:
        say(trace_start(trace.first))
