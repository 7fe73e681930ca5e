"""The first game: the places and rules of Messed Up Dress Up, by Matthew Hammer and family.

>>> from gamestate import Leave
>>> world = default_world()
>>> print(rules.step(world, Leave(world.friend.at, Dir.E)).after.friend.at)
world(start)(square(E4))
"""

from gamestate.dressup.events import GoBack, OpenChest, PickUp, PutDown, PutOn, StepOff, StepOn, Visit, Weigh
from gamestate.dressup.layout.insides import HOUSE_ROOMS, INSIDES, Inside, InsidesError
from gamestate.dressup.layout.refit import refit
from gamestate.dressup.rooms.backpack import BackpackState
from gamestate.dressup.rooms.castle import CastleState
from gamestate.dressup.rooms.chest import ChestState
from gamestate.dressup.rooms.doorway import DoorwayState, Route
from gamestate.dressup.rooms.first_visit import FirstVisitState
from gamestate.dressup.rooms.plate import FloorPlate, PlateState, PlateWay, StepOffState
from gamestate.dressup.rooms.square import SquareState
from gamestate.dressup.rooms.trap_room import Lever, Pit, TrapRoomState
from gamestate.dressup.rooms.tree_room import Hatch, TreeRoomState
from gamestate.dressup.rooms.trips import TripState
from gamestate.dressup.rooms.world import WorldState
from gamestate.dressup.rulebook import RuleState, rules
from gamestate.dressup.templates import Item, Plate
from gamestate.dressup.version2 import to_version_2
from gamestate.dressup.vocabulary import (
    Auto,
    Dir,
    Exit,
    Nowhere,
    Out,
    OutOfCastle,
    Place,
    Room,
    Side,
    ToRoom,
    Wiring,
)
from gamestate.dressup.worlds import default_world, grid_world
from gamestate.model.squares import square_name, square_position

# The names by which the command line finds any game's start and its upgrades.
new_world = default_world
upgrades = {1: to_version_2}

__all__ = [
    "HOUSE_ROOMS",
    "INSIDES",
    "Auto",
    "BackpackState",
    "CastleState",
    "ChestState",
    "Dir",
    "DoorwayState",
    "Exit",
    "FirstVisitState",
    "FloorPlate",
    "GoBack",
    "Hatch",
    "Inside",
    "InsidesError",
    "Item",
    "Lever",
    "Nowhere",
    "OpenChest",
    "Out",
    "OutOfCastle",
    "PickUp",
    "Pit",
    "Place",
    "Plate",
    "PlateState",
    "PlateWay",
    "PutDown",
    "PutOn",
    "Room",
    "Route",
    "RuleState",
    "Side",
    "SquareState",
    "StepOff",
    "StepOffState",
    "StepOn",
    "ToRoom",
    "TrapRoomState",
    "TreeRoomState",
    "TripState",
    "Visit",
    "Weigh",
    "Wiring",
    "WorldState",
    "default_world",
    "grid_world",
    "new_world",
    "refit",
    "rules",
    "square_name",
    "square_position",
    "upgrades",
]
