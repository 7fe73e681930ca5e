"""Which rule answers which event."""

from typing import TypeAlias

from gamestate import Fall, Leave, Pull, Rules
from gamestate.dressup.events import GoBack, OpenChest, PickUp, PutDown, PutOn, StepOff, StepOn, Visit, Weigh
from gamestate.dressup.rooms.backpack import backpack_state, pick_up, put_down, put_on
from gamestate.dressup.rooms.castle import CastleState, castle, castle_state
from gamestate.dressup.rooms.chest import chest_state, open_chest
from gamestate.dressup.rooms.doorway import doorway, doorway_state, refitted, refitted_ways
from gamestate.dressup.rooms.first_visit import first_visit, first_visit_state
from gamestate.dressup.rooms.plate import plate_state, step_off, step_off_state, step_on, weigh
from gamestate.dressup.rooms.square import SquareState, square, square_state
from gamestate.dressup.rooms.trap_room import TrapRoomState, trap_room, trap_room_state
from gamestate.dressup.rooms.tree_room import TreeRoomState, tree_room, tree_room_state
from gamestate.dressup.rooms.trips import go_back, trip_state
from gamestate.dressup.rooms.world import WorldState, world, world_state
from gamestate.dressup.templates import CARRIABLE, Plate
from gamestate.state.world import LAYOUTS

RuleState: TypeAlias = TrapRoomState | TreeRoomState | SquareState | WorldState | CastleState

rules = Rules()
rules.on(Pull, "red_lever", view=trap_room_state)(trap_room)
rules.on(Pull, "blue_lever", view=trap_room_state)(trap_room)
rules.on(Pull, "hatch", view=tree_room_state)(tree_room)
rules.on(Pull, "lever", view=square_state)(square)

rules.on(Leave, "place", view=world_state)(world)
rules.on(Leave, "place", view=doorway_state)(doorway)
for event, template in ((Leave, "place(castle)"), (Leave, "place(castleroom)"), (Fall, "pit")):
    rules.on(event, template, view=doorway_state)(doorway)
    rules.on(event, template, view=castle_state)(castle)
rules.offer(refitted_ways)
LAYOUTS["place(castleroom)"] = refitted
rules.on(GoBack, "place", view=trip_state)(go_back)
rules.on(Visit, view=first_visit_state)(first_visit)

rules.on(StepOn, Plate, view=plate_state)(step_on)
rules.on(StepOff, view=step_off_state)(step_off)
rules.on(Weigh, view=plate_state)(weigh)
rules.on(OpenChest, "chest", view=chest_state)(open_chest)
rules.on(PutOn, Plate, view=backpack_state)(put_on)
for template in CARRIABLE:
    rules.on(PickUp, template, view=backpack_state)(pick_up)
    rules.on(PutDown, template, view=backpack_state)(put_down)
