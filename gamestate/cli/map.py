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
from gamestate.cli.boards import board_at, board_lines, fitting_size
from gamestate.cli.map_lines import map_lines
from gamestate.cli.terminal import say_all
from gamestate.tools.display.tiles import grids_of


def map(
    source: OptionalSource = None,
    at: Annotated[
        str | None, typer.Option("--at", metavar="ADDRESS", help="What to draw around. Default: the friend.")
    ] = None,
    size: Annotated[
        int | None,
        typer.Option("--size", min=1, max=200, help="Places or tiles across and down. Default: what fits."),
    ] = None,
    grid: Annotated[
        str | None, typer.Option("--grid", metavar="FIELD", help="Which grid to draw. Default: the terrain.")
    ] = None,
    places: Annotated[bool, typer.Option("--places", help="Draw places and ways, even on a board.")] = False,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Draw a board as tiles, or the places that compass ways join."""
    world = world_for(source, game_for(rules), slot)
    friend, you = (world.friend.id, world.friend.at) if world.has_friend else (None, None)
    address = world[at].id if at else you or _first_with_ways(world)
    if grid is not None and grid not in (grids := _grids_at(world, address)):
        raise CommandError(f"there is no grid {grid!r} at {address}: it has {', '.join(grids) or 'none'}")
    board = (
        None if places else board_at(world, address, friend, (size, size) if size else fitting_size(), grid)
    )
    say_all(
        board_lines(world, board, friend) if board else map_lines(world, _centre(world, address), you, size)
    )


def _grids_at(world: World, address: Symbol) -> list[str]:
    return list(grids_of(world, address) or grids_of(world, world.place_of(address) or address))


def _centre(world: World, address: Symbol) -> Symbol:
    place = world.place_of(address)
    if place is None:
        raise CommandError(f"{address} is in no place, so there is nothing to draw around it")
    return place


def _first_with_ways(world: World) -> Symbol:
    place = next((place.id for place in world.places.values() if place.ways), next(iter(world.places), None))
    if place is None:
        raise CommandError("this world has no places to draw")
    return place
