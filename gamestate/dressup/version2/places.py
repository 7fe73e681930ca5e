"""The upgrade of places: the house's rooms, pictures, floors, and doorways to what is on the map."""

from gamestate import GAME, Cmd, Set, SetWay, World
from gamestate.dressup.layout.doorways import ON_MAP
from gamestate.dressup.layout.homes import nearest
from gamestate.dressup.layout.insides import HOUSE_ROOMS, SETTING, Insides, knows_house_rooms
from gamestate.dressup.layout.lands import lands_of
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.layout.refit import new_parts, set_ways
from gamestate.dressup.layout.settings import LAID_OUT
from gamestate.dressup.legacy import kept_by
from gamestate.dressup.legacy.spellings import spellings
from gamestate.dressup.roles import place_kind
from gamestate.model.squares import square_of
from gamestate.upgrades import rename_address


def add_house_rooms(world: World) -> World:
    """Version 1 kept such a room elsewhere. It moves into the nearest house."""
    kept = kept_by(world, GAME)
    kinds = {place_kind(template) for template in world.templates}
    if not knows_house_rooms(kept.get("state", {}), kept.get("wrapper", {}), kinds):
        return world
    world = world.apply(Set(GAME, SETTING, Insides(HOUSE_ROOMS).setting()))
    for land in lands_of(world).values():
        at = land.data.get("at") if land.data.get("at") in land.cells else None
        for kind in HOUSE_ROOMS:
            rooms = {key: room for key, room in land.showing.get(kind, {}).items() if key}
            old = land.address.child("elsewhere", kind)
            if old in world and (room := nearest(rooms, at)):
                world = rename_address(old, room.id)(world).apply(SetWay(room.id, "out", None))
        rooms_left = (room for kind in HOUSE_ROOMS for key, room in land.showing.get(kind, {}).items() if key)
        world = world.apply(*new_parts(world, rooms_left))
    return world


def add_ways(world: World) -> World:
    """Ways that a program set stay as they are, unless they are doorways."""
    lands = lands_of(world).values()
    parts = [part for land in lands for part in land.parts()]
    world = world.apply(*new_parts(world, (part for part in parts if square_of(part.id) is None)))
    commands: list[Cmd] = []
    for part in parts:
        if part.id in world.places:
            missing = (
                dir for dir, (to, _) in part.ways.items() if to in world and not world.has_way(part.id, dir)
            )
            commands += set_ways(world, part, sorted(part.doorways.union(missing)))
            commands += _new_settings(world, part)
    return world.apply(*commands)


def _new_settings(world: World, part: Part) -> list[Cmd]:
    own = world.own_settings(part.id)
    names = (LAID_OUT, ON_MAP, *(name for name in ("pictures", "view") if name in spellings(part.role)))
    return [
        Set(part.id, name, part.settings[name]) for name in names if name in part.settings and name not in own
    ]
