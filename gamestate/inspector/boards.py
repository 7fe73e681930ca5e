"""A window on a board of tiles, for the map to draw."""

from typing import Any

from gamestate import Carried, Instance, Placed, SettingError, World
from gamestate.inspector.maps import square_around
from gamestate.state import browse
from gamestate.tools.display.tiles import Cell, Tiles, grids_of, position_of, tiles

MAX_THINGS = 2_000


def board(
    world: World, address: str | None, size: Cell, around: Cell | None, grid: str | None
) -> dict[str, Any] | None:
    """The board that a record has, or stands on. By default the window is centred on that record."""
    holder = address and _holder(world, address)
    if not address or not holder:
        return None
    grids = grids_of(world, holder)
    if grid is not None and grid not in grids:
        raise SettingError(f"{holder} has no grid named {grid!r:.200}")
    focus = _cell_of(world, address, holder, has_grid=bool(grids))
    found = tiles(world, holder, size, around or focus, grid)
    if found is None:
        return None
    shape = grids[found.grid].shape if found.grid else None
    tint = next((name for name, other in grids.items() if name != found.grid and _tints(other, shape)), None)
    things = [(cell, thing.printed) for cell, held in found.things.items() for thing in held]
    return {
        "of": holder if grids else None,
        "grid": found.grid,
        "grids": list(grids),
        "size": shape,
        "window": found.window,
        "whole": found.is_whole,
        "focus": focus,
        "walls": _rows(found, found.walls),
        "values": _values(found) if found.grid and grids[found.grid].kind != "bool" else None,
        "tint": tint and {"grid": tint, "cells": _true_cells(found, grids[tint])},
        "places": [_placed(world, place.printed, cell) for cell, place in found.places.items()],
        "things": [_placed(world, thing, cell) for cell, thing in things[:MAX_THINGS]],
        "marks": [
            {"name": name, "col": x, "row": y} for (x, y), names in found.marks.items() for name in names
        ],
    }


def _holder(world: World, address: str) -> str | None:
    """The nearest record around an address that has a grid, or else its place. Squares have a map of their own."""
    holders = _holders(world, address)
    with_grid = next((key for key in holders if grids_of(world, key)), None)
    is_tile = browse.kind(world, holders[-1]) == "place" and not square_around(world, holders[-1])
    return with_grid or (holders[-1] if is_tile else None)


def _holders(world: World, address: str) -> list[str]:
    """A record, what holds it, and so on up to a place."""
    chain = [world[address].id.printed]
    while True:
        match world[chain[-1]]:
            case Instance(where=Placed(holder) | Carried(holder)):
                chain.append(holder.printed)
            case _:
                return chain


def _cell_of(world: World, address: str, holder: str, has_grid: bool) -> Cell | None:
    """Where a record is on its board. For the record that has the grid, it is where the friend is."""
    if not has_grid:
        return position_of(world, holder)
    for start in (address, world.has_friend and world.friend.id.printed):
        chain = _holders(world, start) if start else []
        if holder in chain[1:] and (cell := position_of(world, chain[chain.index(holder) - 1])):
            return cell
    return None


def _tints(grid: Any, shape: Cell | None) -> bool:
    return bool(grid.kind == "bool" and grid.shape == shape)


def _rows(found: Tiles, cells: set[Cell]) -> list[str]:
    return ["".join("#" if (x, y) in cells else "." for x in found.window.xs) for y in found.window.ys]


def _true_cells(found: Tiles, grid: Any) -> list[str]:
    return _rows(found, {cell for cell in found.values if grid[cell]})


def _values(found: Tiles) -> list[list[Any]]:
    return [[found.values[x, y] for x in found.window.xs] for y in found.window.ys]


def _placed(world: World, key: str, cell: Cell) -> dict[str, Any]:
    return {"id": key, "template": browse.template(world, key), "col": cell[0], "row": cell[1]}
