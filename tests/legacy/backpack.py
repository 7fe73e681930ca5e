"""Chests, and the things that the player picks up, carries and puts down."""

import math

from .events import Open, PickUp, PutDown, PutOn
from .places import shown_things, visible_things
from .plates import CARRIABLE, GROUND_Z, carried_id, feet, is_toggle, wanted
from .settings import ROCK_TONES, read

NOW = 1_800_000_000_000
THING_SEEDS = range(1, 100_000)
LOOKS = {
    "rock": {"tone": ROCK_TONES[0]},
    "potion": {"shape": "flask", "color": "#1e88e5"},
    "toadstool": {"cap": "#d62828", "glow": False},
    "cavemushroom": {"style": "glowcap", "color": "#7dd3fc", "glow": True},
}
IN_FRONT = {"left": (-70, 6), "right": (70, 6), "back": (0, -45), "away": (0, -45)}


def entries(state):
    return state.get("backpack", [])


def backpack_events(state):
    found = [PutDown(k) for k in range(len(entries(state))) if read(state, "kind") != "none"]
    for i, thing in visible_things(state):
        if thing["kind"] in CARRIABLE:
            found.append(PickUp(i))
        elif thing["kind"] == "chest" and thing.get("open") is False:
            found.append(Open(i))
        elif thing["kind"] == "plate" and not is_toggle(thing):
            want = wanted(thing)
            if not thing.get("held" if want == "any" else "lit"):
                found += [
                    PutOn(i, k) for k, entry in enumerate(entries(state)) if want in ("any", entry["id"])
                ]
    return found


def use_backpack(state, event, rng):
    """Carry out one of `backpack_events` on the shown copy of the place's things."""
    things = shown_things(state)
    match event:
        case Open(index):
            things[index].update(open=True, treasure="empty")
            _add(state, things[index].get("gives") or "gold", "chest")
        case PickUp(index):
            thing = things.pop(index)
            looks = {key: value for key, value in thing.items() if key not in ("x", "z", "uid", "seed")}
            _add(state, carried_id(thing), "floor", t=looks)
        case PutDown(entry):
            _put(state, entry, *_in_front(state), rng)
        case PutOn(index, entry):
            _put(state, entry, things[index].get("x", 0), things[index].get("z", GROUND_Z) + 2, rng)


def _add(state, name, source, **more):
    state["backpack"] = [*entries(state), {"id": name, "got": NOW, "from": source} | more]


def _in_front(state):
    across, deep = IN_FRONT.get(state.get("body", {}).get("facing"), (0, 34))
    x = max(-375.9, min(375.9, feet(state)["x"] + across))
    z = max(-165, min(360, feet(state)["z"] + deep))
    return math.floor(x + 0.5), math.floor(z + 0.5)


def _put(state, index, x, z, rng):
    entry = state["backpack"].pop(index)
    name, looks = entry["id"], entry.get("t") or {}
    kind = next(kind for kind in (looks.get("kind"), name, "item") if kind in CARRIABLE)
    thing = LOOKS.get(kind, {}) | looks | {"kind": kind, "x": x, "z": z, "seed": rng.choice(THING_SEEDS)}
    state["background"].setdefault("things", []).append(thing | ({"id": name} if kind == "item" else {}))
    if state.get("pack", {}).get("tool") == name and all(other["id"] != name for other in entries(state)):
        state["pack"]["tool"] = ""
