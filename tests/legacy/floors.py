"""Worlds that lie square for square under another: a dungeon's floors, and the deep ocean."""

from .events import Ascend, Descend
from .places import home_square, worlds
from .settings import read


def floor_moves(state):
    """Each way up or down from the shown square, with the id of the world that it leads to."""
    world, square, kind = state["world"], home_square(state), read(state, "kind")
    others = sorted(list(worlds(state).items())[1:], key=lambda pair: int(pair[0][1:]))
    found = {}
    for name, below in others:
        hole = kind == "dungeon" and read(state, "crossHole")
        dive = kind == "sea" and below.get("ocean")
        if name == world.get("below") and square in below["cells"] and (hole or dive):
            found[Descend()] = name
    for name, above in [pair for pair in others if pair[1].get("below") == world.get("id", "w1")][:1]:
        stairs = kind == "dungeon" and read(state, "crossStairs")
        if square in above["cells"] and (
            stairs or (world.get("ocean") and above["cells"][square]["kind"] == "sea")
        ):
            found[Ascend()] = name
    return found
