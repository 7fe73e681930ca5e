"""A window on a board of tiles, for the map to draw."""

from typing import Any

from gamestate import World
from gamestate.inspector.maps import square_around
from gamestate.state import browse
from gamestate.tools.display.tiles import Cell, Tiles, board_of, grids_of, tiles

MAX_THINGS = 2_000


def board(
    world: World, address: str | None, size: Cell, around: Cell | None, grid: str | None
) -> dict[str, Any] | None:
    """The board that a record has, or stands on. By default the window is centred on that record."""
    if not address:
        return None
    holder, focus = board_of(world, address, world.friend.id if world.has_friend else None)
    grids = grids_of(world, holder)
    if not grids and square_around(world, holder.printed):  # squares have a map of their own
        return None
    found = tiles(world, holder, size, around or focus, grid)
    if found is None:
        return None
    shape = grids[found.grid].shape if found.grid else None
    tint = next((name for name, other in grids.items() if name != found.grid and _tints(other, shape)), None)
    things = [(cell, thing.printed) for cell, held in found.things.items() for thing in held]
    return {
        "of": holder.printed if grids else None,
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
