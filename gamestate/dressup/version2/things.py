"""The upgrade of things, of the backpack and of the player."""

from gamestate import (
    GAME,
    Carried,
    Cmd,
    Define,
    Make,
    Set,
    SetWay,
    Shut,
    Symbol,
    Unset,
    World,
    thaw,
    upgrade,
)
from gamestate.dressup.legacy import KEPT, Json, kept_by
from gamestate.dressup.legacy.backpack import UNREAD, carried_settings, kind_of, take_entries
from gamestate.dressup.legacy.cells import SQUARE_KEY, position
from gamestate.dressup.legacy.older import has_old_fumes, upgrade_settings
from gamestate.dressup.legacy.things import by_uid, is_stood_on, thing_settings, wires
from gamestate.dressup.passages import way_through
from gamestate.dressup.roles import place_kind
from gamestate.dressup.templates import CARRIABLE, DECLARED, Item
from gamestate.dressup.things import things_in
from gamestate.dressup.vocabulary import FROM_SQUARE, ON_PLATE
from gamestate.model.squares import square_at, square_of


def upgrade_kept(world: World) -> World:
    """Make the old game's own upgrades that version 1 left to it."""
    kept = kept_by(world, GAME)
    commands: list[Cmd] = [Set(GAME, KEPT, kept)] if list(upgrade_settings(kept.get("state", {}))) else []
    for id in world.find("cauldron"):
        if has_old_fumes(_as_old(world, id, "cauldron")):
            commands.append(Set(id, "fumes", "simple"))
    return world.apply(*commands)


def type_things(world: World) -> World:
    """Plates and items get their fields, and a plate's wires become addresses."""
    defined = world.templates
    commands: list[Cmd] = [Define(kind) for kind in CARRIABLE if kind not in (*defined, *DECLARED)]
    things = {id: _as_old(world, id, kind) for kind in DECLARED for id in world.find(kind)}
    anywhere = by_uid((thing.settings, id) for id, thing in world.instances.items()) if things else {}
    for id, thing in things.items():
        settings = thing_settings(thing)
        if thing["kind"] == "plate" and (place := world.place_of(id)):
            doors = by_uid((door.settings, door.id) for door in things_in(world, place, "trapdoor"))
            settings |= wires(thing, place, doors, anywhere)
        commands += [Unset(id, name) for name in world.own_settings(id)]
        commands += [Set(id, name, value) for name, value in settings.items()]
    world = world.apply(*commands)
    return upgrade(world, templates=[DECLARED[kind] for kind in DECLARED if kind in defined])


def hide_passages(world: World) -> World:
    commands = []
    for id in world.find("passage"):
        place = world.place_of(id)
        if place and world.setting(id, "hidden", False) and (way := way_through(world, place, id)):
            commands.append(SetWay(place, way.dir, way.to, Shut(id)))
    return world.apply(*commands)


def fill_backpack(world: World) -> World:
    kept = kept_by(world, GAME)
    entries, unread = take_entries(kept.get("state", {}))
    if not (world.has_friend and (entries or unread)):
        return world
    if any(kind_of(entry) == "item" for _, entry in entries):
        world = upgrade(world, templates=[Item])
    made = (Make(kind_of(entry), Carried(world.friend.id), carried_settings(entry)) for _, entry in entries)
    return world.apply(*made, Set(GAME, KEPT, kept | ({UNREAD: unread} if unread else {})))


def note_player(world: World) -> World:
    """A friend who is still where the save had them may stand on a plate, or have come from another square."""
    kept = kept_by(world, GAME)
    if not (world.has_friend and kept.get("world", GAME) in world.places):
        return world
    friend, here, root = world.friend.id, world.friend.at, kept["world"]
    commands: list[Cmd] = []
    for plate in things_in(world, here, "plate"):
        if is_stood_on(plate.settings):
            commands = [Set(friend, ON_PLATE, plate.id), Set(GAME, KEPT, kept | {ON_PLATE: plate.id})]
            break
    at, shown = kept_by(world, root)["members"].get("at"), kept["state"].get("background", {}).get("kind")
    if isinstance(at, str) and SQUARE_KEY.fullmatch(at) and place_kind(world[here].template) == shown:
        square = square_at(root, *position(at))
        if here.kind != "square" and here.is_within(root) and square in world and square != square_of(here):
            commands.append(Set(friend, FROM_SQUARE, square))
    return world.apply(*commands)


def _as_old(world: World, id: Symbol, kind: str) -> Json:
    settings = {name: thaw(value) for name, value in world.own_settings(id).items() if name != KEPT}
    return {**kept_by(world, id).get("rest", {}), **settings, "kind": kind}
