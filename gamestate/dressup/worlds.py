"""The worlds that the game ships with."""

from collections.abc import Mapping

from gamestate import GAME, Symbol, World, WorldBuilder
from gamestate.dressup import default_map
from gamestate.dressup.layout.doorways import add_doorways
from gamestate.dressup.layout.insides import SETTING, Inside, Insides
from gamestate.dressup.layout.land import Land
from gamestate.dressup.legacy import Json
from gamestate.dressup.legacy.maps import default_cells
from gamestate.dressup.templates import FRIEND, new_builder, place_template
from gamestate.dressup.vocabulary import ELSEWHERE
from gamestate.model.squares import STEPS, GridError, beside, square_at

START = Symbol("world(start)")
MAX_SQUARES = 4096 * 4096


def default_world(seed: int | None = 0, insides: Mapping[str, Inside] | None = None) -> World:
    """The world that a new game starts in, with the friend at D4. `seed=None` gives fresh dice.

    `insides` adds rows to the table of insides, such as `HOUSE_ROOMS`.

    >>> print(default_world().friend.at)
    world(start)(square(D4))
    """
    start = START.child("square", default_map.START)
    builder = _begin(seed, default_map.COLS, default_map.ROWS, start)
    land = default_land(START, {}, Insides(insides))
    for plan in land.plans:
        plan.build(builder)
    for plan in land.plans:
        plan.build_ways(builder)
    if insides:
        builder.set(GAME, SETTING, land.insides.setting())
    for name, kind, settings in default_map.things():
        builder.make(kind, at=START.child("square", name), settings=settings)
    return _finish(builder, start)


def default_land(address: Symbol, settings: Json, insides: Insides) -> Land:
    """The plans of the default map, without its things."""
    land = Land("w1", address, {"cells": default_cells()}, settings, insides)
    for square in land.squares.values():
        name = str(square.id.name)
        square.settings |= default_map.CROSSINGS.get(name, {})
        for dir in default_map.SQUARES[name][1].split():
            square.way(dir, beside(square.id, dir))
    for kind in ELSEWHERE:
        land.elsewhere(kind)
    add_doorways(land)
    return land


def grid_world(cols: int, rows: int, seed: int | None = 0) -> World:
    """Forest squares, each with a way to every neighbour, and the friend in the middle. Linear in its size.

    >>> print(grid_world(64, 64).friend.at)
    world(start)(square(AG33))
    """
    if not (type(cols) is type(rows) is int and cols > 0 and rows > 0 and cols * rows <= MAX_SQUARES):
        raise GridError(
            f"a grid is whole numbers from 1 by 1 up to {MAX_SQUARES:,} squares, not {cols!r} by {rows!r}"
        )
    ids = [[square_at(START, col, row) for col in range(cols)] for row in range(rows)]
    start = ids[rows // 2][cols // 2]
    builder = _begin(seed, cols, rows, start)
    forest = place_template("forest")
    for row, line in enumerate(ids):
        steps = [
            (dir, across, ids[row + down]) for dir, (across, down) in STEPS.items() if 0 <= row + down < rows
        ]
        for col, id in enumerate(line):
            builder.place(id, forest)
            for dir, across, other in steps:
                if 0 <= col + across < cols:
                    builder.way(id, dir, other[col + across])
    return _finish(builder, start)


def _begin(seed: int | None, cols: int, rows: int, start: Symbol) -> WorldBuilder:
    builder = new_builder(seed)
    builder.place(START, "world", settings={"cols": cols, "rows": rows, "start": start})
    return builder


def _finish(builder: WorldBuilder, start: Symbol) -> World:
    builder.play_as(builder.make(FRIEND, at=start, id="person(p1)"))
    return builder.build()
