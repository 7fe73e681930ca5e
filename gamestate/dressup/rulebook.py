"""Which rule answers which event."""

from typing import TypeAlias

from gamestate import Fall, Leave, Pull, Rules
from gamestate.dressup.events import OpenChest, PickUp, PutDown, PutOn, StepOff, StepOn
from gamestate.dressup.rooms.backpack import pick_up, put_down, put_on
from gamestate.dressup.rooms.castle import CastleState, castle, castle_state
from gamestate.dressup.rooms.chest import open_chest
from gamestate.dressup.rooms.doorway import doorway, refitted_ways
from gamestate.dressup.rooms.plate import step_off, step_on
from gamestate.dressup.rooms.square import SquareState, square, square_state
from gamestate.dressup.rooms.trap_room import TrapRoomState, trap_room, trap_room_state
from gamestate.dressup.rooms.tree_room import TreeRoomState, tree_room, tree_room_state
from gamestate.dressup.rooms.world import WorldState, world, world_state
from gamestate.dressup.templates import CARRIABLE, Plate

RuleState: TypeAlias = TrapRoomState | TreeRoomState | SquareState | WorldState | CastleState

rules = Rules()
rules.on(Pull, "red_lever", view=trap_room_state)(trap_room)
rules.on(Pull, "blue_lever", view=trap_room_state)(trap_room)
rules.on(Pull, "hatch", view=tree_room_state)(tree_room)
rules.on(Pull, "lever", view=square_state)(square)

rules.on(Leave, "place", view=world_state)(world)
rules.on(Leave, "place")(doorway)
for event, template in ((Leave, "place(castle)"), (Leave, "place(castleroom)"), (Fall, "pit")):
    rules.on(event, template)(doorway)
    rules.on(event, template, view=castle_state)(castle)
rules.offer(refitted_ways)

rules.on(StepOn, Plate)(step_on)
rules.on(StepOff)(step_off)
rules.on(PutOn, Plate)(put_on)
rules.on(OpenChest, "chest")(open_chest)
for template in CARRIABLE:
    rules.on(PickUp, template)(pick_up)
    rules.on(PutDown, template)(put_down)
