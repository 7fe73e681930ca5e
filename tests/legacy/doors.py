"""Movement outside the rules: doorways, pictures, ladders, bridges and passages."""

from .events import Door, MapPicture
from .places import INSIDES, NUMBERED_BY, home_square, show, show_square, stand, switch_world, ways, worlds
from .rules import first_room, room_target, way_out
from .settings import (
    EXITS,
    castle_id,
    castle_rooms,
    hatch_key,
    house_count,
    house_number,
    read,
    read_whole,
    room_number,
    room_suffix,
    tent_count,
)

BRIDGES = ((3, 4), (1, 2), (5, 6), (1, 4), (3, 2))
BELOW = {1: 5, 2: 6, 3: 1, 4: 2}
GROUND = ("treehouse", None)
ENTRANCES = {kind: INSIDES[kind][0] for kind in ("house", "witch", "clearing", "waterfall", "lake")}
OUTSIDES = {inside: kind for kind, inside in ENTRANCES.items()} | {"tent": "campsite"}
HOUSE = {
    "livingroom": {"left": "diningroom", "right": "stairhall"},
    "diningroom": {"left": "kitchen", "right": "livingroom"},
    "kitchen": {"right": "diningroom"},
    "stairhall": {"left": "livingroom", "up": "bedroom", "down": "laundry"},
    "bedroom": {"down": "stairhall"},
    "laundry": {"up": "stairhall", "right": "furnace"},
    "furnace": {"left": "laundry"},
}
MAP_KINDS = (
    *("forest", "deepsea", "beach", "sea", "cemetery", "farmyard", "fairyforest", "mountains", "woodpath"),
    *("pasture", "desert", "crossing", "cavecross", "dungeon", *INSIDES),
    *(inside for insides in INSIDES.values() for inside in insides),
)


def doors(state):
    """Each door that can be taken from the shown place, with the (kind, number) that it leads to."""
    kind = read(state, "kind")
    found = _built_doors(state) | {Door(name): (to, None) for name, to in HOUSE.get(kind, {}).items()}
    if kind != "castleroom" and has_south_way(state):
        found.pop(Door("back" if kind.startswith("tree") else "out"), None)
    return {door: place for door, place in (found | _pictures(state)).items() if place[0] != "none"}


def has_south_way(state):
    """Whether the shown place is a square whose compass way replaces its way out toward the viewer."""
    square = home_square(state)
    return square is not None and "S" in ways(state["world"]["cells"][square])


def _pictures(state):
    match read(state, "kind"):
        case "livingroom":
            return _wall(state, "pic", 6) | {Door("window"): (read(state, "view"), None)}
        case "treeroom":
            return _wall(state, f"r{house_number(state)}pic", 2)
        case "imagination":
            return {MapPicture(kind): (kind, None) for kind in MAP_KINDS}
    return {}


def _wall(state, prefix, most):
    numbers = range(1, read_whole(state, "pictures", 0, most) + 1)
    return {Door("picture", n): (read(state, f"{prefix}{n}"), None) for n in numbers}


def _built_doors(state):
    match read(state, "kind"):
        case "castle":
            return {Door("gate"): castle_place(1)}
        case "castleroom":
            return {door: castle_place(room) for door, room in _room_doors(state).items() if room >= 0}
        case "treehouse":
            houses = {Door("house", h): _tree_place(h) for h in range(1, house_count(state) + 1)}
            return houses | {Door("top"): _tree_place(0)} | _ladders_from(state, GROUND)
        case "treeroom" | "treetop":
            return _tree_room_doors(state)
        case "campsite":
            return {Door("tent", n): ("tent", n) for n in range(1, tent_count(state) + 1)}
        case "livingroom":
            return {Door("out"): (read(state, "livingOut"), None)}
        case "hutroom":
            return {Door("out"): ("hutcenter" if read(state, "hutCenter") else "hut", None)}
        case "hutcenter":
            return {Door("out"): ("hut", None)}
        case kind if kind in ENTRANCES:
            return {Door("in"): (ENTRANCES[kind], None)}
        case kind if kind in OUTSIDES:
            return {Door("out"): (OUTSIDES[kind], None)}
    return {}


def castle_place(room):
    return ("castleroom", room) if room else ("castle", None)


def _room_doors(state):
    rooms, n, room = castle_rooms(state), room_number(state), room_suffix(state)
    exits, out = EXITS[rooms[n - 1]], way_out(state)
    found = {}
    if most := {"side": 4, "spiral": 4, "long": 6, "hall": 8}.get(exits):
        for j in range(1, read_whole(state, f"castleHallDoors{room}", 0, most) + 1):
            target = room_target(read(state, f"castleHallDoor{n}_{j}{castle_id(state)}"), rooms)
            if exits == "hall" or target != out:
                found[Door("side", j)] = target
    if exits in ("trap", "all", "hall"):
        found[Door("back")] = room_target(read(state, f"castleBack{room}"), rooms)
    if exits == "long":
        found[Door("far")] = room_target(read(state, f"castleFar{room}"), rooms)
    if exits == "hall":
        end = read(state, f"castleHallEnd{room}")
        found[Door("stairs")] = room_target(first_room(rooms, "spiral") if end == "auto" else end, rooms)
    if exits == "all":
        for other, kind in enumerate(rooms, 1):
            if other not in (n, out) and EXITS[kind] != "ladder":
                found[Door("arch", other)] = other
    return found


def _tree_place(house):
    return ("treeroom", house) if house else ("treetop", None)


def _ladders_from(state, place):
    houses = house_count(state)
    feet = {0: _tree_place(4 if houses >= 4 else 2 if houses >= 2 else 1)}
    for house in range(1, read_whole(state, "ladders", 0, houses) + 1):
        feet[house] = _tree_place(BELOW[house]) if house in BELOW and BELOW[house] <= houses else GROUND
    found = {}
    for house, foot in feet.items():
        if read(state, hatch_key(house)):
            continue
        if place == foot:
            found[Door("up", house)] = _tree_place(house)
        if place == _tree_place(house):
            found[Door("down")] = foot
    return found


def _tree_room_doors(state):
    house = house_number(state)
    found = _ladders_from(state, _tree_place(house))
    standing = [pair for pair in BRIDGES if max(pair) <= house_count(state)]
    for pair in standing[: read_whole(state, "bridges", 0, len(BRIDGES))]:
        if house in pair:
            other = sum(pair) - house
            found[Door("bridge", other)] = _tree_place(other)
    found[Door("back")] = (read(state, f"treeBack{house}" if house else "treetopBack"), None)
    return found


def far_end(state, dest):
    """The things where a passage's `dest` points, or None if that world or square is gone."""
    world = worlds(state).get(dest.get("world") or state["world"].get("id"))
    if world is None:
        return None
    if "off" in dest:
        return world.get("off", {}).get(dest["off"], [])
    cell = world["cells"].get(dest.get("key"))
    return cell and cell.get("things", [])


def twin_of(state, passage):
    """The passage at the other end, or None if this one is not linked."""
    there = far_end(state, passage["dest"]) if passage.get("dest") and "twin" in passage else None
    return next((t for t in there or () if t["kind"] == "passage" and t.get("uid") == passage["twin"]), None)


def unlinked_kind(state, passage):
    """The kind of place to which a passage without a twin is a doorway."""
    dest = passage.get("dest")
    return dest["kind"] if dest and far_end(state, dest) is not None else passage.get("to", "cave")


def take_linked_passage(state, passage):
    dest, twin, left = passage["dest"], twin_of(state, passage), state["world"]
    switch_world(state, dest["world"] or left.get("id"))
    world = state["world"]
    if "off" in dest:
        squares = [dest.get("from"), *(() if world is left else (world.get("at"), world["start"]))]
        square = next((square for square in squares if square in world["cells"]), None)
        show(state, dest["kind"], dest.get(NUMBERED_BY.get(dest["kind"])), square)
    else:
        show_square(state, dest["key"])
    stand(state, twin["x"], twin["z"] - 290)
