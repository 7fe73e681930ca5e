"""The first game: the places and rules of Messed Up Dress Up, by Matthew Hammer and family.

>>> from gamestate import Leave
>>> world = default_world()
>>> print(rules.step(world, Leave(world.friend.at, Dir.E)).after.friend.at)
world(start)(square(E4))
"""

from gamestate.dressup.grid import square_name, square_position
from gamestate.dressup.rooms.castle import CastleState
from gamestate.dressup.rooms.square import SquareState
from gamestate.dressup.rooms.trap_room import TrapRoomState
from gamestate.dressup.rooms.tree_room import TreeRoomState
from gamestate.dressup.rooms.world import WorldState
from gamestate.dressup.rulebook import RuleState, rules
from gamestate.dressup.vocabulary import Auto, Dir, Nowhere, Out, OutOfCastle, ToRoom, Wiring
from gamestate.dressup.worlds import default_world, grid_world

new_world = default_world  # the name by which the command line finds any game's start

__all__ = [
    "Auto",
    "CastleState",
    "Dir",
    "Nowhere",
    "Out",
    "OutOfCastle",
    "RuleState",
    "SquareState",
    "ToRoom",
    "TrapRoomState",
    "TreeRoomState",
    "Wiring",
    "WorldState",
    "default_world",
    "grid_world",
    "new_world",
    "rules",
    "square_name",
    "square_position",
]
