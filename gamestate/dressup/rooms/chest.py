"""A chest gives one thing, which goes into the backpack."""

import msgspec

from gamestate import Carried, Cmd, Globals, Make, Refused, Set, Swing, Symbol, World
from gamestate.dressup.events import OpenChest
from gamestate.dressup.legacy import kept_by
from gamestate.dressup.rooms.plate import get_off
from gamestate.dressup.templates import CARRIABLE, Item
from gamestate.dressup.things import floor_under


class ChestState(msgspec.Struct, frozen=True):
    """A chest on the floor, and what it gives."""

    here: Symbol
    shut: bool
    gives: str


def chest_state(world: World, e: OpenChest) -> ChestState:
    here = floor_under(world, e.chest)
    # The old game opens only a chest that its save says is shut.
    shut = world.setting(e.chest, "open") is False and "open" not in kept_by(world, e.chest).get("absent", ())
    return ChestState(here, shut, str(world.setting(e.chest, "gives", None) or "gold"))


def open_chest(s: ChestState, g: Globals, e: OpenChest) -> list[Cmd]:
    if not s.shut:
        raise Refused("That chest is open already.")
    entry = {"from": "chest"}
    if s.gives in CARRIABLE and s.gives != "item":
        g.do(Make(s.gives, Carried(g.actor), {"pack_entry": entry}))
    else:
        g.make(Item(what=s.gives, pack_entry=entry), Carried(g.actor))
    return [*get_off(g), Swing(e.chest, True), Set(e.chest, "treasure", "empty")]
