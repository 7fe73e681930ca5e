"""What people carry, written as the old game's one backpack."""

from gamestate import Carried, Instance, Symbol, World, thaw
from gamestate.dressup.legacy import Json
from gamestate.dressup.legacy.things import RENAMED
from gamestate.dressup.templates import CARRIABLE
from migrations.dressup.mapping import Faults
from migrations.dressup.mapping.things import ThingWriter

LEFT_BEHIND = ("x", "z", "uid", "seed")


def carried_things(world: World) -> list[Instance]:
    """The friend's first."""
    people = sorted(world.find("person"), key=lambda person: person != world.friend.id)
    held = (world.instances[id] for person in people for id in world.contents(person))
    return [
        thing for thing in held if isinstance(thing.where, Carried) and not world.is_a(thing.id, "person")
    ]


def write_entries(world: World, things: list[Instance], writer: ThingWriter, faults: Faults) -> list[Json]:
    """An entry for each. A world has no time of day, so a new one has the time of the latest that was imported."""
    kept = [_pack_entry(world, thing.id) for thing in things]
    got = max((entry["got"] for entry in kept if type(entry.get("got")) is int), default=0)
    entries = []
    for thing, members, entry in zip(things, writer.write(things), kept, strict=True):
        kind = members["kind"]
        if kind not in CARRIABLE:
            faults.append((thing.id, "is carried, and the old game's backpack takes no such thing"))
        name = members.get("id", "gold") if kind == "item" else entry.get("id", kind)
        if entry:
            looks = entry.get("t", {}) | _own_looks(world, thing.id, members)
        else:
            looks = {key: value for key, value in members.items() if key not in LEFT_BEHIND}
        usual = {"id": name} if "id" in entry else {"id": name, "got": got, "from": "floor"}
        entries.append(usual | entry | {"id": name} | ({"t": looks} if looks or "t" in entry else {}))
    return entries


def left_behind(world: World, id: Symbol) -> Json:
    own = world.own_settings(id)
    return {name: own[name] for name in LEFT_BEHIND if isinstance(own.get(name), str | int | float)}


def _pack_entry(world: World, id: Symbol) -> Json:
    entry = thaw(world.setting(id, "pack_entry", None))
    return entry if isinstance(entry, dict) and isinstance(entry.get("t", {}), dict) else {}


def _own_looks(world: World, id: Symbol, members: Json) -> Json:
    """What never lay on a floor here is written without the defaults of its kind."""
    own = world.own_settings(id).keys() - {*LEFT_BEHIND, *RENAMED.get(members["kind"], {}).values()}
    return {key: value for key, value in members.items() if key in own}
