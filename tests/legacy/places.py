"""The place shown: where its home is, how its two copies are kept equal, and how another is shown."""

from copy import deepcopy

from .settings import (
    apply_own,
    castle_id,
    house_count,
    house_number,
    read,
    read_whole,
    room_number,
    tent_count,
)

STEPS = {
    "N": (0, -1),
    "NE": (1, -1),
    "E": (1, 0),
    "SE": (1, 1),
    "S": (0, 1),
    "SW": (-1, 1),
    "W": (-1, 0),
    "NW": (-1, -1),
}
DIRECTIONS = tuple(STEPS)
OPPOSITE = dict(zip(DIRECTIONS, DIRECTIONS[4:] + DIRECTIONS[:4], strict=True))
CROSSINGS = ("crossing", "cavecross", "dungeon")
CUT_KEYS = ("cut", "cutWhen", "cutThings")
NUMBERED_BY = {"treeroom": "inside", "tent": "tent", "castleroom": "castleRoom"}
INSIDES = {
    "house": ("livingroom", "diningroom", "kitchen", "stairhall", "bedroom", "laundry", "furnace"),
    "treehouse": ("treeroom", "treetop"),
    "witch": ("witchroom",),
    "clearing": ("healerroom",),
    "campsite": ("tent",),
    "waterfall": ("cave", "caveroom"),
    "castle": ("castleroom",),
    "lake": ("underwater",),
    "hut": ("hutroom", "hutbed", "hutpotion", "hutcenter"),
}
SPOTS = {
    **dict.fromkeys(("hutroom", "bubbleroom", "castleroom"), (0, 40)),
    **dict.fromkeys(("crossing", "cavecross"), (0, -20)),
    **dict.fromkeys(("imagination", "emptyroom", "bubblespace"), (0, 70)),
    "hut": (-120, 50),
    "hutbed": (130, 40),
    "hutpotion": (-60, 50),
    "hutcenter": (-260, 60),
    "witchroom": (-170, 0),
    "dungeon": (0, -40),
    "healerroom": (60, 40),
    "fairyforest": (50, 40),
    "campsite": (110, -10),
    "waterfall": (-130, 40),
    "tent": (-95, 25),
    "cave": (-150, 25),
    "caveroom": (-120, 40),
    "farmyard": (0, 30),
    "desert": (-40, 30),
    "castle": (-210, 30),
}


def position(square):
    col, row = square.split(",")
    return int(col), int(row)


def beside(square, direction):
    (col, row), (across, down) = position(square), STEPS[direction]
    return f"{col + across},{row + down}"


def ways(cell):
    """The directions in which a cell is open. A waterfall's N is a cliff, whatever its list says."""
    if cell["kind"] in CROSSINGS:
        return [d for d in DIRECTIONS if cell.get(f"cross{d}")]
    return [d for d in cell.get("ways", ()) if (cell["kind"], d) != ("waterfall", "N")]


def worlds(state):
    """Every world by id, the current one first."""
    return {state["world"].get("id"): state["world"], **state.get("worldsAway", {})}


def place_key(state):
    """The shown place's key in `off`."""
    match read(state, "kind"):
        case "castleroom":
            return f"castleroom:{castle_id(state)}:{room_number(state)}"
        case "treeroom":
            return f"treeroom:{house_number(state)}"
        case "tent":
            return f"tent:{read_whole(state, 'tent', 1, tent_count(state))}"
        case kind:
            return kind


def home_square(state):
    """The square that is the shown place's home, or None if its home is in `off`."""
    cells, at, kind = state["world"]["cells"], state["world"].get("at"), read(state, "kind")
    number = NUMBERED_BY.get(kind)
    matching = [
        square
        for square, cell in cells.items()
        if cell["kind"] == kind and (number is None or cell.get(number, 1) == read(state, number))
    ]
    near = [at, *(beside(at, d) for d in DIRECTIONS)] if at else []
    first = min(matching, key=lambda square: position(square)[::-1], default=None)
    return next((square for square in near if square in matching), first)


def shown_things(state):
    return state["background"].get("things", [])


def visible_things(state):
    """Each (index, thing) of the shown place that is not hidden."""
    return [(i, thing) for i, thing in enumerate(shown_things(state)) if not thing.get("hidden")]


def thing_lists(world):
    return [*(cell.get("things", []) for cell in world["cells"].values()), *world.get("off", {}).values()]


def _copy_things(things, holder):
    if things or "things" in holder:
        holder["things"] = deepcopy(things)


def _cross_keys(cell):
    return [key for key in cell if key.startswith("cross")] if cell["kind"] in CROSSINGS else []


def background_wins(state):
    world, background, things = state["world"], state["background"], shown_things(state)
    if square := home_square(state):
        cell = world["cells"][square]
        _copy_things(things, cell)
        cell.update({key: background[key] for key in _cross_keys(cell) if key in background})
    elif things:
        world.setdefault("off", {})[place_key(state)] = deepcopy(things)
    else:
        world.get("off", {}).pop(place_key(state), None)


def home_wins(state):
    world, background = state["world"], state["background"]
    if square := home_square(state):
        cell = world["cells"][square]
        _copy_things(cell.get("things", []), background)
        background.update({key: cell[key] for key in _cross_keys(cell)})
    else:
        _copy_things(world.get("off", {}).get(place_key(state), []), background)


def show(state, kind, number=None, square=None):
    """Show a kind of place, in place. `number` picks a numbered inside; `square` is where to look from."""
    world, background = state["world"], state["background"]
    background["kind"] = kind
    if number is not None:
        background[NUMBERED_BY[kind]] = number
    if square is not None:
        world["at"] = square
    if home := home_square(state):
        world["at"] = home
        if kind in CROSSINGS:
            background["crossLive"] = ",".join(ways(world["cells"][home]))
        for key in CUT_KEYS:
            if key in background or key in world["cells"][home]:
                background[key] = deepcopy(world["cells"][home].get(key, {}))
    at = world.get("at")
    inside_it = kind in INSIDES.get(world["cells"].get(at, {}).get("kind"), ())
    apply_own(state, at if home or inside_it else None)
    home_wins(state)


def show_square(state, square):
    cell = state["world"]["cells"][square]
    number = NUMBERED_BY.get(cell["kind"])
    show(state, cell["kind"], number and cell.get(number, 1), square)


def switch_world(state, world_id):
    """Make another world the current one, in place. The caller then shows a place in it."""
    left = state["world"]
    if world_id == left.get("id"):
        return
    apply_own(state, None)
    away = state["worldsAway"]
    left.setdefault("id", f"w{max(int(other[1:]) for other in away) + 1}")
    away[left["id"]] = left | {"tpl": {}, "applied": None}
    state["world"] = away.pop(world_id)


def stand(state, x, y):
    state["background"].update(figX=x, figY=y)


def arrive(state):
    """Stand the player where the shown kind of place puts those who come in by a doorway."""
    if read(state, "kind") == "treetop":
        stand(state, 170 if house_count(state) == 1 else -170, 50)
    else:
        stand(state, *SPOTS.get(read(state, "kind"), (0, 0)))
