"""A chest gives one thing, which goes into the backpack."""

from gamestate import Carried, Cmd, Globals, Make, Refused, Set, Swing, World
from gamestate.dressup.events import OpenChest
from gamestate.dressup.legacy import kept_by
from gamestate.dressup.rooms.plate import get_off
from gamestate.dressup.templates import CARRIABLE, Item
from gamestate.dressup.things import require_on_floor


def open_chest(world: World, g: Globals, e: OpenChest) -> list[Cmd]:
    require_on_floor(g, e.chest)
    # The old game opens only a chest that its save says is shut.
    if world.setting(e.chest, "open") is not False or "open" in kept_by(world, e.chest).get("absent", ()):
        raise Refused("That chest is open already.")
    get_off(g)
    gift, entry = str(world.setting(e.chest, "gives", None) or "gold"), {"from": "chest"}
    if gift in CARRIABLE and gift != "item":
        g.do(Make(gift, Carried(g.actor), {"pack_entry": entry}))
    else:
        g.make(Item(what=gift, pack_entry=entry), Carried(g.actor))
    return [Swing(e.chest, True), Set(e.chest, "treasure", "empty")]
