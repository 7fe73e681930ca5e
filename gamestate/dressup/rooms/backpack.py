"""The backpack: picking a thing up, and putting it on the floor or on a plate."""

from collections.abc import Sequence
from typing import Any

import msgspec

from gamestate import Carried, Cmd, Emit, Globals, Instance, Move, Placed, Refused, Set, Symbol, Unset, World
from gamestate.dressup.events import PickUp, PutDown, PutOn, Weigh
from gamestate.dressup.rooms.plate import FloorPlate, floor_plates, get_off, lies_on
from gamestate.dressup.templates import ANY_THING, CARRIABLE, PLAIN_LOOKS
from gamestate.dressup.things import floor_under, name_in_backpack, require_version

_SPOTS = [(x, z) for z in (350, 300, 250) for x in (0, -120, 120, -240, 240, -360, 360)]


class BackpackState(msgspec.Struct, frozen=True):
    """A thing that can be carried, and the plates of its place.

    `name` is what a plate may want it as, and `looks` has the settings that it lacks until it is put down.
    """

    here: Symbol
    thing: Instance
    name: str
    looks: dict[str, Any]
    plates: Sequence[FloorPlate]


def backpack_state(world: World, e: PickUp | PutDown | PutOn) -> BackpackState:
    require_version(world)
    if isinstance(e, PutDown):
        here = world.place_of(e.thing)
    else:
        here = floor_under(world, e.plate if isinstance(e, PutOn) else e.thing)
    if here is None or not any(world.is_a(e.thing, kind) for kind in CARRIABLE):
        raise Refused("That is not in the backpack.")
    thing, own = world.instances[e.thing], world.own_settings(e.thing)
    # The old game rolls a new seed for a thing that is put down. That would give a search endless positions.
    plain = {"seed": 1, **PLAIN_LOOKS.get(thing.template, {})}
    looks = {name: value for name, value in plain.items() if name not in own}
    return BackpackState(here, thing, name_in_backpack(world, e.thing), looks, floor_plates(world, here))


def pick_up(s: BackpackState, g: Globals, e: PickUp) -> list[Cmd]:
    return [*get_off(g), Move(e.thing, Carried(g.actor)), *_weigh(s)]


def put_down(s: BackpackState, g: Globals, e: PutDown) -> list[Cmd]:
    """It keeps the spot that it had, unless a plate is there."""
    _require_carried(s, g)
    x, z = (s.thing.settings.get(axis, ANY_THING[axis]) for axis in "xz")
    clear = (spot for spot in ((x, z), *_SPOTS) if not any(lies_on(plate, *spot) for plate in s.plates))
    return _put(s, g, *next(clear, (x, z)))


def put_on(s: BackpackState, g: Globals, e: PutOn) -> list[Cmd]:
    _require_carried(s, g)
    [plate] = (plate for plate in s.plates if plate.id == e.plate)
    if plate.toggles:
        raise Refused("That plate is worked by stepping on it.")
    is_taken = plate.held if plate.wants == "any" else plate.lit
    if is_taken:
        raise Refused("Something is on that plate already.")
    if plate.wants not in ("any", s.name):
        raise Refused(f"That plate shows: {plate.wants}.")
    return _put(s, g, plate.x, plate.z + 2)


def _require_carried(s: BackpackState, g: Globals) -> None:
    if s.thing.where != Carried(g.actor):
        raise Refused("That is not in the backpack.")


def _put(s: BackpackState, g: Globals, x: object, z: object) -> list[Cmd]:
    id = s.thing.id
    written = [Set(id, name, value) for name, value in (s.looks | {"x": x, "z": z}).items()]
    return [*written, Unset(id, "pack_entry"), Move(id, Placed(s.here)), *get_off(g), *_weigh(s)]


def _weigh(s: BackpackState) -> list[Cmd]:
    return [Emit(Weigh(s.here))] if s.plates else []
