"""The five rules, each from a legacy state and an event to commands such as ("SetPit", 0, True)."""

import math

from .events import FallPit, Pull, PullBoulder, PullHatch, PullThing, Way, WayOut
from .places import OPPOSITE, beside, home_square, position, shown_things, ways
from .settings import EXITS, castle_id, castle_rooms, hatch_key, read, room_number, room_suffix

PITS = (0, 1)


def draw(seed, i):
    value = math.sin(seed * 71.3 + i * 13.7) * 43758.5453
    return value - math.floor(value)


def wire(wiring, seed):
    """The side whose levers work pit 0, and the side for pit 1."""
    if wiring == "random":
        return tuple("L" if draw(seed, pit) < 0.5 else "R" for pit in PITS)
    return ("R", "L") if wiring == "reversed" else ("L", "R")


def pit_sides(state):
    room = room_suffix(state)
    return wire(read(state, f"castleLeverWire{room}"), read(state, f"castleLeverSeed{room}", 1))


def lever_key(state, side):
    return f"castleLever{side}_{room_suffix(state)}"


def lever_up(state, side):
    return not read(state, lever_key(state, side), True)


def pit_on(state, pit):
    return read(state, f"castlePitOn{pit + 1}_{room_suffix(state)}")


def pit_name(state, pit):
    return f"{castle_id(state)}:{room_number(state)}:{pit}"


def covers(thing, name):
    if thing.get("pit") != name:
        return False
    distance = math.hypot(thing["x"] - thing["px"], (thing["z"] - thing["pz"]) / 0.6)
    return distance < 0.4 * (thing.get("prad") or 80)


def covered(state, pit):
    name = pit_name(state, pit)
    has_boulders = read(state, f"castleBoulders{room_suffix(state)}")
    return has_boulders and any(covers(thing, name) for thing in shown_things(state))


def first_room(rooms, kind):
    return rooms.index(kind) + 1 if kind in rooms else 0


def room_target(setting, rooms):
    """Where a door's setting leads: 0 outside, a room's number, or -1 nowhere."""
    if setting == "out":
        return 0
    return int(setting) if str(setting).isdecimal() and 1 <= int(setting) <= len(rooms) else -1


def way_out(state):
    rooms, n = castle_rooms(state), room_number(state)
    exits, setting = EXITS[rooms[n - 1]], read(state, f"castleOut{room_suffix(state)}")
    if setting == "none" and exits in ("side", "long", "spiral"):
        return -1
    if setting not in ("auto", "none"):
        return room_target(setting, rooms)
    if exits == "ladder" and "trap" in rooms:
        return first_room(rooms, "trap")
    return 0 if n == 1 else 1


def commands(state, event):
    """What the rule answers, whether or not the interface would have offered the event."""
    match event:
        case Pull(side):
            wired = [pit for pit in PITS if pit_sides(state)[pit] == side]
            return [("Flip", side), *(("SetPit", pit, not lever_up(state, side)) for pit in wired)]
        case PullBoulder(side):
            mine = [pit for pit in PITS if pit_sides(state)[pit] == side and pit_on(state, pit)]
            lift = any(covered(state, pit) for pit in mine)
            return [("LiftBoulder" if lift else "DropBoulder", pit) for pit in mine]
        case PullHatch(house):
            return [("SetHatch", house, not read(state, hatch_key(house)))]
        case PullThing(index):
            return list(_placed_lever(shown_things(state), index))
        case Way(direction):
            return _step(state["world"], home_square(state), direction)
        case FallPit(pit):
            upper, lower = (first_room(castle_rooms(state), kind) for kind in ("dungeon1", "dungeon2"))
            room = (upper or lower) if pit == 0 else (lower or upper)
            return [("GoRoom", room)] if room else []
        case WayOut():
            return [("GoRoom", way_out(state))]
    raise TypeError(f"no rule takes {event!r}")


def _placed_lever(things, index):
    lever = things[index]
    drop = not lever.get("on")
    for at, door in enumerate(things):
        if door["kind"] != "trapdoor" or door.get("uid") not in lever.get("works", ()):
            continue
        if lever.get("does") != "boulder":
            yield "OpenDoor", at, not door.get("open")
        elif bool(door.get("boulder")) != drop:
            yield "DropRock", at, drop


def _step(world, square, direction):
    target, back = beside(square, direction), OPPOSITE[direction]
    col, row = position(target)
    on_map = 0 <= col < world["cols"] and 0 <= row < world["rows"] and target in world["cells"]
    return [("GoSquare", col, row, back)] if on_map and back in ways(world["cells"][target]) else []
