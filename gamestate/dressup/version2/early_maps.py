"""The upgrade of a world whose map is an untouched early default."""

from collections.abc import Iterable

from gamestate import (
    GAME,
    Cmd,
    Make,
    Move,
    Placed,
    Remove,
    Retemplate,
    Set,
    SetAside,
    SetWay,
    Unset,
    World,
    thaw,
)
from gamestate.dressup import default_map
from gamestate.dressup.layout.insides import Insides
from gamestate.dressup.layout.land import Land
from gamestate.dressup.layout.lands import lands_of
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.layout.refit import new_parts, set_ways
from gamestate.dressup.legacy import KEPT, Json, kept_by
from gamestate.dressup.legacy.maps import default_members, is_early_default
from gamestate.dressup.legacy.spellings import spellings
from gamestate.dressup.roles import Role
from gamestate.dressup.worlds import default_land


def replace_early_map(world: World) -> World:
    """Put the default map in its place, unless that would lose a thing. Changed settings carry over."""
    kept = kept_by(world, GAME)
    old = next((land for land in lands_of(world).values() if land.address == kept.get("world")), None)
    if old is None or not _is_untouched(world, old):
        return world
    new = default_land(old.address, old.settings, Insides())
    was = {part.id: part for part in old.parts() if part.id in world}
    parts = {part.id: part for part in new.parts()}
    played = _played_settings(world, was.values())
    people = {id: was[at] for id in world.find("person") if (at := world.place_of(id)) in was and at}

    world = world.apply(*new_parts(world, parts.values()))
    commands: list[Cmd] = []
    for id, part in parts.items():
        commands += [Retemplate(id, part.template), *(Unset(id, name) for name in world.own_settings(id))]
        commands += [Set(id, *setting) for setting in (part.settings | played.get(part.role, {})).items()]
        if part.at is None:
            commands += [SetWay(id, way.dir, None) for way in world.places[id].ways]
            commands += set_ways(world, part, part.ways)
    is_in_no_place = kept["state"].get("background", {}).get("kind", "none") == "none"
    for id, place in people.items():
        if id != world.friend.id:
            commands.append(Move(id, Placed(place.id) if place.id in parts else SetAside()))
        elif is_in_no_place and old.host(place) == old.start and old.is_square(place):
            commands.append(Move(id, Placed(new.squares[str(new.start)].id)))
        else:
            number = place.role.number if isinstance(place.role.number, int) else None
            commands.append(Move(id, Placed(new.find(place.role.part, None, number).id)))
    commands += [Remove(id) for id in sorted(was.keys() - parts.keys(), key=lambda id: -len(id.printed))]
    commands += [Make(kind, new.address.child("square", at), made) for at, kind, made in default_map.things()]
    size = {"cols": default_map.COLS, "rows": default_map.ROWS, "start": new.squares[str(new.start)].id}
    commands += [Unset(new.address, "name"), *(Set(new.address, *setting) for setting in size.items())]
    commands.append(Set(new.address, KEPT, {"id": old.id, "members": default_members(), "was": size}))
    return world.apply(*commands, Set(GAME, KEPT, kept | {"own": {}}))


def _is_untouched(world: World, land: Land) -> bool:
    names = {key: {"name": world.setting(square.id, "name", None)} for key, square in land.squares.items()}
    if not is_early_default({key: cell | names[key] for key, cell in land.cells.items()}):
        return False
    planned = {land.address, *(part.id for part in land.parts())}
    held = (id for place in planned if place in world for id in world.contents(place))
    return all(id in planned or world.is_a(id, "person") for id in (*world.under(land.address), *held))


def _played_settings(world: World, parts: Iterable[Part]) -> dict[Role, Json]:
    played: dict[Role, Json] = {}
    for part in parts:
        for name, value in world.own_settings(part.id).items():
            if name in (*spellings(part.role), "open") and value != part.settings.get(name):
                played.setdefault(part.role, {})[name] = thaw(value)
    return played
