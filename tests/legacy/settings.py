"""The old game's `background`: its defaults, and how a square's `own` is laid over it."""

import math
from copy import deepcopy

ROCK_TONES = ("#8f8a80", "#b4afa4", "#6f8a94", "#c2a67a", "#a8634a", "#7f8a6a", "#4f4b48")
CASTLES = {
    "N": ("king", "greenhouse", "trap", "dungeon1", "dungeon2"),
    "M": ("greenhouse", "king"),
    "D": ("king", "trap", "dungeon1"),
}
EXITS = {
    **dict.fromkeys(("king", "catroom", "stable", "kitchen", "smithy"), "side"),
    **dict.fromkeys(("dungeon1", "dungeon2"), "ladder"),
    "dining": "long",
    "spiral": "spiral",
    "trap": "trap",
    "greenhouse": "all",
    "hallway": "hall",
}
ROOM_NUMBERS = range(1, 14)
PICTURES = {
    "pic": ("lake", "beach", "livingroom", "forest", "treehouse", "underwater"),
    "r1pic": ("lake", "forest"),
    "r2pic": ("beach", "livingroom"),
    "r3pic": ("forest", "underwater"),
    "r4pic": ("treehouse", "lake"),
    "r5pic": ("house", "witch"),
    "r6pic": ("cemetery", "beach"),
}


def _room_defaults(castle, n):
    room = f"{n}{castle}"
    kinds = CASTLES[castle]
    targets = ["out"] * (n == 1) + [str(other) for other in ROOM_NUMBERS if other != n]
    return {
        f"castleRoom{room}": kinds[n - 1] if n <= len(kinds) else "king",
        **{f"castlePitOn{pit}_{room}": True for pit in (1, 2)},
        **{f"castlePit{pit}_{room}": "circle" for pit in (1, 2)},
        f"castlePitSpikes{room}": False,
        f"castleLeverWire{room}": "normal",
        f"castleBoulders{room}": True,
        f"castleBoulderTone{room}": ROCK_TONES[0],
        **{f"castle{part}Speed{room}": 100 for part in ("Lever", "Boulder", "Lid")},
        f"castleOut{room}": "auto",
        f"castleBack{room}": "none",
        f"castleFar{room}": "none",
        f"castleHallEnd{room}": "auto",
        f"castleHallDoors{room}": 3,
        **{f"castleHallDoor{n}_{door}{castle}": targets[door - 1] for door in range(1, 9)},
        f"castleRoomTheme{room}": "A" if n % 2 else "B",
        f"castlePlaces{room}": 10,
        f"castleHens{room}": 2,
        **{f"castleBones{room}dungeon{depth}": 0 for depth in (1, 2)},
    }


def _defaults():
    found = {"kind": "none", "figX": 0, "figY": 0, "instEdit": "template", "castle": "N", "castleRoom": 1}
    found |= {"houses": 4, "bridges": 2, "ladders": 3, "inside": 1, "tents": 2, "tent": 1}
    found |= {"hatchShutTop": False, "hatchShapeTop": "square", "treetopBack": "none", "topFurnish": "none"}
    found |= {"livingOut": "house", "hutRooms": 1, "hutCenter": False}
    found |= {"pictures": 3, "view": "lake"}
    for prefix, kinds in PICTURES.items():
        found |= {f"{prefix}{n}": kind for n, kind in enumerate(kinds, 1)}
    animals = ("fox", "owl", "frog", "bunny", "bear", "cat")
    furnishings = ("bunks", "kitchen", "books", "lookout", "art", "music")
    for h, (animal, furnishing) in enumerate(zip(animals, furnishings, strict=True), 1):
        found |= {f"hatchShut{h}": False, f"hatchShape{h}": "square", f"treeBack{h}": "none"}
        found |= {f"house{h}": animal, f"room{h}": furnishing}
    for castle, kinds in CASTLES.items():
        found[f"castleRooms{castle}"] = len(kinds)
        for n in ROOM_NUMBERS:
            found |= _room_defaults(castle, n)
    return found


DEFAULTS = _defaults()


def read(state, key, absent=None):
    """A setting as the player meets it. `absent` is for play state, which has no default."""
    value = state["background"].get(key)
    return DEFAULTS.get(key, absent) if value is None else value


def read_whole(state, key, low, high):
    """A setting rounded as JavaScript rounds, halves upward, and clamped."""
    return max(low, min(high, math.floor(read(state, key) + 0.5)))


def change(state, key, value):
    """Change a setting, for the current square alone or for all, as `instEdit` says."""
    world, background = state["world"], state["background"]
    if key in background and background[key] == value:
        return
    cell = world["cells"].get(world.get("applied"))
    if cell is not None and read(state, "instEdit") == "instance":
        own = cell.setdefault("own", {})
        if key not in own and key in background:
            world.setdefault("tpl", {})[key] = background[key]
        own[key] = value
    elif cell is not None:
        cell.get("own", {}).pop(key, None)
        world.get("tpl", {}).pop(key, None)
    background[key] = value


def apply_own(state, square):
    """Put back what the applied square displaced, then lay on the `own` of `square`, unless it is None."""
    world, background = state["world"], state["background"]
    if world.get("applied") == square:
        return
    for key in world["cells"].get(world.get("applied"), {}).get("own", {}):
        background.pop(key, None)
    background.update(world.get("tpl", {}))
    own = world["cells"].get(square, {}).get("own", {})
    world["tpl"] = {key: background.pop(key) for key in own if key in background}
    world["applied"] = square
    background.update({key: deepcopy(value) for key, value in own.items() if value is not None})


def castle_id(state):
    castle = read(state, "castle")
    return castle if castle in tuple(CASTLES) else "N"


def castle_rooms(state):
    """The kinds of the current castle's rooms, from room 1."""
    castle = castle_id(state)
    count = read_whole(state, f"castleRooms{castle}", 1, 13)
    kinds = (read(state, f"castleRoom{n}{castle}") for n in range(1, count + 1))
    return [kind if kind in tuple(EXITS) else "king" for kind in kinds]


def room_number(state):
    return read_whole(state, "castleRoom", 1, len(castle_rooms(state)))


def room_suffix(state):
    """What ends the keys of the current castle room, such as "3N"."""
    return f"{room_number(state)}{castle_id(state)}"


def house_count(state):
    return read_whole(state, "houses", 1, 6)


def house_number(state):
    """The tree house that the player is in, or 0 in the top room."""
    return 0 if read(state, "kind") == "treetop" else read_whole(state, "inside", 1, house_count(state))


def hatch_key(house):
    return f"hatchShut{house or 'Top'}"


def tent_count(state):
    return read_whole(state, "tents", 0, 3)
