"""`gamestate map`."""

from typing import Annotated

import typer

from gamestate import Symbol, World
from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    CommandError,
    OptionalSource,
    RulesOption,
    SlotOption,
    game_for,
    world_for,
)
from gamestate.cli.drawing import map_lines
from gamestate.cli.terminal import say_all


def map(
    source: OptionalSource = None,
    at: Annotated[
        str | None, typer.Option("--at", metavar="ADDRESS", help="What to draw around. Default: the friend.")
    ] = None,
    size: Annotated[
        int | None, typer.Option("--size", min=1, max=200, help="Places across and down. Default: what fits.")
    ] = None,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Draw the grid, or the places that compass ways join."""
    world = world_for(source, game_for(rules), slot)
    you = world.friend.at if world.has_friend else None
    say_all(map_lines(world, _centre(world, at) if at else you or _first_with_ways(world), you, size))


def _centre(world: World, address: str) -> Symbol:
    place = world.place_of(address)
    if place is None:
        raise CommandError(f"{address} is in no place, so there is nothing to draw around it")
    return place


def _first_with_ways(world: World) -> Symbol:
    place = next((place.id for place in world.places.values() if place.ways), next(iter(world.places), None))
    if place is None:
        raise CommandError("this world has no places to draw")
    return place
