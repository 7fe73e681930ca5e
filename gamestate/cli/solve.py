"""`gamestate solve`."""

from typing import Annotated

import typer

from gamestate import message_to_json
from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    CommandError,
    JsonOption,
    OptionalSource,
    RulesOption,
    SlotOption,
    game_for,
    require_its_rules,
    world_for,
)
from gamestate.cli.compare import BudgetOption, TickOption
from gamestate.cli.terminal import complain, counted, say, say_all, say_json, working
from gamestate.tools.errors import Inconclusive
from gamestate.tools.loading.loader import load_function
from gamestate.tools.search import solver

INCONCLUSIVE = 3
_SEARCHING = "Searching for the shortest way. In a large world, --any is much quicker."


def solve(
    source: OptionalSource = None,
    rules: RulesOption = None,
    goal: Annotated[
        str,
        typer.Option(metavar="FUNCTION", help="A function of a world: a name in the game, or module:name."),
    ] = "won",
    reach: Annotated[
        str | None, typer.Option(metavar="PLACE", help="Find the way to a place, rather than to a --goal.")
    ] = None,
    any_way: Annotated[
        bool,
        typer.Option("--any", help="Find any way, not the shortest. In a large world that is much quicker."),
    ] = False,
    budget: BudgetOption = solver.BUDGET,
    tick: TickOption = None,
    as_json: JsonOption = False,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Find the shortest way to a goal. Exits with 1 if there is none, and with 3 if it cannot tell."""
    game = game_for(rules)
    world = world_for(source, game, slot)
    require_its_rules(world, rules)
    if reach is None and goal == "won" and goal not in game.names:
        raise CommandError("this game has no won(world): name a goal with --goal or --reach")
    place = None if reach is None else world.places[reach].id
    holds = load_function(goal, game) if place is None else lambda world: world.friend.at == place
    try:
        with working("Searching." if any_way else _SEARCHING):
            events = solver.solve(
                world,
                game.rules,
                holds,
                budget=budget,
                tick=tick,
                shortest=not any_way,
                interchangeable=game.interchangeable,
            )
    except Inconclusive as error:
        complain(f"gamestate: {error}")
        raise typer.Exit(INCONCLUSIVE) from None
    if as_json:
        say_json(events and list(map(message_to_json, events)))
    elif events:
        say(f"Solved in {counted(len(events), 'event')}:", "title")
        say_all(f"{number:>4}. {event}" for number, event in enumerate(events, 1))
    else:
        say("There is no solution." if events is None else "The goal holds already.")
    raise typer.Exit(1 if events is None else 0)
