"""A legacy world's own members, and the `world(…)` place that stands for it."""

from gamestate import Call, Symbol, Text, World, same
from gamestate.dressup.layout.land import APART, Land
from gamestate.dressup.legacy import KEPT, Json, is_name, kept_by
from gamestate.dressup.legacy.cells import position, square_key
from gamestate.dressup.legacy.progress import MARKS, read_visits, visit_mark
from gamestate.dressup.vocabulary import VISITED
from migrations.dressup.legacy.escapes import MARK
from migrations.dressup.mapping import Faults, as_members

MAX_SIDE = 12


def name_worlds(worlds: dict[str, Json]) -> dict[str, Symbol]:
    """Each world's address: its name, or its id where the name is missing or taken. Older worlds go first."""
    names: dict[str, str] = {}
    for id in sorted(worlds, key=lambda id: (len(id), id)):
        name = worlds[id].get("name", "start" if id == "w1" and not worlds[id].get("id") else "")
        usable = is_name(name) and name and not name.startswith(MARK) and name not in worlds
        names[name if usable and name not in names else id] = id
    return {id: Call(Text("world"), Text(name)) for name, id in names.items()}


def world_settings(land: Land, state: Json) -> Json:
    data = land.data
    members = {key: value for key, value in data.items() if key != "cells"}
    if "off" in data:
        members["off"] = {key: [] for key, things in data["off"].items() if not things}
    if "unreachable" in data:
        members["unreachable"] = []
    settings = {"cols": land.cols, "rows": land.rows} | ({"name": data["name"]} if "name" in data else {})
    if land.start:
        settings["start"] = land.square_at(*position(land.start))
    kept = {"id": land.id, "members": members, "was": settings}
    if (visited := read_visits(land.id, data, state)) is not None:
        settings = settings | {VISITED: visited}
    return settings | {KEPT: kept | ({APART: land.apart} if land.apart else {})}


def world_members(world: World, address: Symbol, id: str, faults: Faults) -> Json:
    """A legacy world as yet without cells: its kept members, with live settings laid over them."""
    kept, settings = kept_by(world, address), world.own_settings(address)
    data: Json = kept.get("members", {"id": id, "name": str(address.name)})
    was = kept.get("was", {})
    for name, value in as_members(address, settings, faults, skip=["start", VISITED]).items():
        if name not in ("cols", "rows", "name"):
            faults.append((address, f"has the setting {name!r}"))
        elif name not in was or not same(value, was[name]):
            if name != "name" and not (type(value) is int and 1 <= value <= MAX_SIDE):
                faults.append((address, f"has {value!r} {name}, where the old game allows 1 to {MAX_SIDE}"))
            else:
                data[name] = value
    for name in settings.get(VISITED, ()):
        marks = data[MARKS] if isinstance(data.get(MARKS), dict) else {}
        data[MARKS] = marks | {visit_mark(id, name): marks.get(visit_mark(id, name)) or True}
    if not kept and not ("cols" in settings and "rows" in settings):
        faults.append((address, "needs the settings cols and rows"))
    if settings.get("start") != was.get("start"):
        data["start"] = square_key(settings.get("start"), address)
        if data["start"] is None:
            faults.append((address, "has a start that is not one of its squares"))
    return data
