"""The backpack: picking a thing up, and putting it on the floor or on a plate."""

from gamestate import ABSENT, Carried, Cmd, Globals, Move, Placed, Refused, Set, Symbol, Unset, World
from gamestate.dressup.events import PickUp, PutDown, PutOn
from gamestate.dressup.rooms.plate import get_off, lies_on, weigh
from gamestate.dressup.templates import ANY_THING, CARRIABLE, PLAIN_LOOKS, Plate
from gamestate.dressup.things import actors_place, name_in_backpack, require_on_floor

_SPOTS = [(x, z) for z in (350, 300, 250) for x in (0, -120, 120, -240, 240, -360, 360)]


def pick_up(world: World, g: Globals, e: PickUp) -> list[Cmd]:
    here = require_on_floor(g, e.thing)
    get_off(g)
    g.do(Move(e.thing, Carried(g.actor)))
    weigh(g, here)
    return []


def put_down(world: World, g: Globals, e: PutDown) -> list[Cmd]:
    """It keeps the spot that it had, unless a plate is there."""
    here = actors_place(g)
    _require_carried(world, g, e.thing)
    x, z = (world.setting(e.thing, axis, ANY_THING[axis]) for axis in "xz")
    plates = g.all(Plate, at=here)
    clear = (spot for spot in ((x, z), *_SPOTS) if not any(lies_on(plate, *spot) for plate in plates))
    _put(g, e.thing, here, *next(clear, (x, z)))
    return []


def put_on(world: World, g: Globals, e: PutOn) -> list[Cmd]:
    here = require_on_floor(g, e.plate)
    _require_carried(world, g, e.thing)
    plate = g.get(e.plate, Plate)
    if plate.switch == "toggle":
        raise Refused("That plate is worked by stepping on it.")
    is_taken = plate.held if plate.wants == "any" else plate.lit
    if is_taken:
        raise Refused("Something is on that plate already.")
    if plate.wants not in ("any", name_in_backpack(world, e.thing)):
        raise Refused(f"That plate shows: {plate.wants}.")
    _put(g, e.thing, here, plate.x, plate.z + 2)
    return []


def _require_carried(world: World, g: Globals, thing: Symbol) -> None:
    is_carriable = any(world.is_a(thing, kind) for kind in CARRIABLE)
    if not is_carriable or world.instances[thing].where != Carried(g.actor):
        raise Refused("That is not in the backpack.")


def _put(g: Globals, thing: Symbol, here: Symbol, x: object, z: object) -> None:
    # The old game rolls a new seed here. That would give a search endless positions.
    own = g.world.own_settings(thing)
    settings = {"seed": 1, **PLAIN_LOOKS.get(g.world[thing].template, {}), **own, "x": x, "z": z}
    changed = [Set(thing, name, value) for name, value in settings.items() if own.get(name, ABSENT) != value]
    g.do(*changed, Unset(thing, "pack_entry"), Move(thing, Placed(here)))
    weigh(g, here)
    get_off(g)
