"""The hatch in a tree house, or in the round room at the top."""

import msgspec

from gamestate import Cmd, Globals, Pull, Refused, Swing, Symbol, World


class Hatch(msgspec.Struct, frozen=True):
    """While it is shut, nobody climbs the ladder under it."""

    id: Symbol
    shut: bool


class TreeRoomState(msgspec.Struct, frozen=True):
    """A tree room and its hatch."""

    here: Symbol
    hatch: Hatch


def tree_room_state(world: World, e: Pull) -> TreeRoomState:
    return TreeRoomState(e.thing.owner or e.thing, Hatch(e.thing, shut=not world.setting(e.thing, "open")))


def tree_room(s: TreeRoomState, g: Globals, e: Pull) -> list[Cmd]:
    # As the door of a ladder, a hatch is within reach from below too.
    if g.world.place_of(g.actor) != s.here:
        raise Refused("That hatch's lever is in the room above.")
    return [Swing(s.hatch.id, open=s.hatch.shut)]
