"""Which of the five rules answers which event."""

from typing import TypeAlias

from gamestate import Fall, Leave, Pull, Rules
from gamestate.dressup.rooms.castle import CastleState, castle, castle_state
from gamestate.dressup.rooms.square import SquareState, square, square_state
from gamestate.dressup.rooms.trap_room import TrapRoomState, trap_room, trap_room_state
from gamestate.dressup.rooms.tree_room import TreeRoomState, tree_room, tree_room_state
from gamestate.dressup.rooms.world import WorldState, world, world_state

RuleState: TypeAlias = TrapRoomState | TreeRoomState | SquareState | WorldState | CastleState

rules = Rules()
rules.on(Pull, "red_lever", view=trap_room_state)(trap_room)
rules.on(Pull, "blue_lever", view=trap_room_state)(trap_room)
rules.on(Pull, "hatch", view=tree_room_state)(tree_room)
rules.on(Pull, "lever", view=square_state)(square)
rules.on(Leave, "place", view=world_state)(world)
rules.on(Leave, "place(castle)", view=castle_state)(castle)
rules.on(Leave, "place(castleroom)", view=castle_state)(castle)
rules.on(Fall, "pit", view=castle_state)(castle)
