"""Floor plates: what holds them down, and the ways, hidden things and trap doors that they work."""

import math
from statistics import mean

from .places import CROSSINGS, DIRECTIONS, OPPOSITE, beside, shown_things, thing_lists, worlds
from .settings import change, read

CARRIABLE = ("potion", "toadstool", "cavemushroom", "chocolate", "bottle", "net", "item", "rock")
GROUND_Z = 320
REACH = 55


def carried_id(thing):
    """What a carriable thing is called in the backpack and in a plate's `wants`."""
    return thing.get("id") or "gold" if thing["kind"] == "item" else thing["kind"]


def wanted(plate):
    return plate.get("wants") or "crown"


def is_toggle(plate):
    return plate.get("switch") == "toggle"


def plates(state):
    return [thing for thing in shown_things(state) if thing["kind"] == "plate"]


def feet(state):
    return {"x": read(state, "figX"), "z": GROUND_Z + read(state, "figY")}


def is_on(thing, plate):
    across, deep = (thing.get(axis, 0) - plate.get(axis, 0) for axis in "xz")
    return math.hypot(across, deep / 0.6) < REACH


def check_plates(state, stepped=False):
    """Raise or lower the shown plates, in place. `stepped` says that the player has just stepped onto one."""
    for plate in plates(state):
        underfoot = stepped and is_on(feet(state), plate)
        if is_toggle(plate):
            down = bool(plate.get("lit")) != underfoot
        else:
            load = [carried_id(t) for t in shown_things(state) if t["kind"] in CARRIABLE and is_on(t, plate)]
            held = wanted(plate) == "any" and bool(load)
            _switch(plate, "held", held)
            down = (held or underfoot) if wanted(plate) == "any" else wanted(plate) in load
        if _switch(plate, "lit", down):
            _work(state, plate)
    shown, all_down = state["background"], plates(state) and all(plate.get("lit") for plate in plates(state))
    if all_down and shown.get("plateReward") and not shown.get("plateSolved"):
        change(state, "plateSolved", True)
        shown["things"].append(_prize(plates(state)))


def _prize(down):
    x, z = mean(plate["x"] for plate in down), min(plate["z"] for plate in down) - 70
    chest = {"kind": "chest", "x": math.floor(x + 0.5), "z": math.floor(z + 0.5), "seed": 7, "open": False}
    return chest | {"treasure": "crown", "gives": "egg", "flourish": "chestroyal", "rec": ""}


def _switch(thing, key, value):
    """Write a flag unless it already reads so, and say whether it changed."""
    if changed := bool(thing.get(key)) != value:
        thing[key] = value
    return changed


def _work(state, plate):
    world, down = state["world"], plate["lit"]
    here, direction = world.get("at"), plate.get("opens")
    if direction in DIRECTIONS and here in world["cells"] and beside(here, direction) in world["cells"]:
        _set_way(state, here, direction, down)
        _set_way(state, beside(here, direction), OPPOSITE[direction], down)
    if down and plate.get("shows"):
        lists = [shown_things(state), *(each for w in worlds(state).values() for each in thing_lists(w))]
        named = [t for things in lists for t in things if t.get("uid") in plate["shows"]]
        for thing in (thing for thing in named if thing.get("hidden")):
            thing["hidden"], plate["shows"] = False, []
    for door in shown_things(state):
        if door["kind"] == "trapdoor" and door.get("uid") in (plate.get("works") or ()):
            _switch(door, "open", down)


def _set_way(state, square, direction, is_open):
    cell = state["world"]["cells"][square]
    if cell["kind"] in CROSSINGS:
        cell[f"cross{direction}"] = is_open
        if square == state["world"]["at"] and cell["kind"] == read(state, "kind"):
            state["background"][f"cross{direction}"] = is_open
    elif not is_open:
        cell["ways"] = [d for d in cell.get("ways", ()) if d != direction]
    elif direction not in cell.get("ways", ()):
        cell["ways"] = [d for d in DIRECTIONS if d == direction or d in cell.get("ways", ())]
