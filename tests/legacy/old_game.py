"""The old game around its rules: what its interface offers, and how it carries out each event."""

import math
import random

from .doors import castle_place, doors, take_passage
from .events import Door, FallPit, Passage, Pull, PullBoulder, PullHatch, PullThing, Way, WayOut
from .loading import clone, load
from .places import (
    DIRECTIONS,
    OPPOSITE,
    background_wins,
    home_square,
    show,
    show_square,
    shown_things,
    stand,
    switch_world,
    ways,
    worlds,
)
from .rules import PITS, commands, covered, covers, draw, lever_key, lever_up, pit_name, pit_on, pit_sides
from .settings import (
    ROCK_TONES,
    castle_rooms,
    change,
    hatch_key,
    house_number,
    read,
    room_number,
    room_suffix,
)

SEEDS = range(1, 1_000_000)
ARRIVALS = {
    "N": (0, -70),
    "NE": (210, -55),
    "E": (270, 30),
    "SE": (230, 70),
    "S": (0, 75),
    "SW": (-230, 70),
    "W": (-270, 30),
    "NW": (-210, -55),
    "castleroom": (0, 40),
    "castle": (-210, 30),
}


def play(state, event, rng=None):
    """The state after `event`, or None if it isn't offered or changes no more than where the player stands.

    `state` is not changed. `rng` is a `random.Random`, for the seeds that the game draws; without one,
    they follow from the state.
    """
    before = load(state)
    if event not in offered(before):
        return None
    after = clone(before)
    carry_out(after, event, rng or random.Random(repr(before)))
    stood = {"figX": None, "figY": None}
    same = all(after[key] == before[key] for key in after if key != "background")
    return None if same and after["background"] | stood == before["background"] | stood else after


def visit(state, kind, number=None, square=None):
    """The state after the game shows a kind of place, as a doorway or its place picker would."""
    after = load(state)
    show(after, kind, number, square)
    return after


def offered(state):
    """The events that the interface offers in a loaded state. Some may still lead nowhere."""
    found = []
    if square := home_square(state):
        cell = state["world"]["cells"][square]
        found += [Way(d) for d in DIRECTIONS if d in ways(cell) or _link(state, d)]
    if read(state, "kind") in ("treeroom", "treetop"):
        found.append(PullHatch(house_number(state)))
    if _room_kind(state) not in (None, "hallway"):
        found.append(WayOut(room_number(state)))
    if _room_kind(state) == "trap":
        found += [lever(side) for lever in (Pull, PullBoulder) for side in "LR"]
        found += [FallPit(pit) for pit in PITS if _can_fall(state, pit)]
    usable = {"lever": PullThing, "passage": Passage}
    found += [usable[t["kind"]](i) for i, t in enumerate(shown_things(state)) if t["kind"] in usable]
    return found + list(doors(state))


def carry_out(state, event, rng):
    """Carry out an offered event on a loaded state, in place."""
    match event:
        case Door():
            _go_through(state, doors(state)[event], rng)
        case Passage(index):
            take_passage(state, shown_things(state)[index])
        case Way(direction) if link := _link(state, direction):
            switch_world(state, link["world"])
            show_square(state, link["key"])
            stand(state, *ARRIVALS[OPPOSITE[direction]])
        case _:
            _run_rule(state, event, rng)


def boulder(state, pit, seed):
    """The rock that lands in a pit of the shown trap room, less its place in the order of falling."""
    tone = read(state, f"castleBoulderTone{room_suffix(state)}")
    if tone == "surprise":
        tone = ROCK_TONES[math.floor(draw(seed, pit + 50) * 7)]
    x = 162 if pit else -162
    look = {"kind": "rock", "x": x, "z": 332, "seed": seed * 7 + pit, "size": 220, "mirror": False}
    return look | {"tone": tone, "pit": pit_name(state, pit), "px": x, "pz": 332, "prad": 76}


def _room_kind(state):
    return castle_rooms(state)[room_number(state) - 1] if read(state, "kind") == "castleroom" else None


def _can_fall(state, pit):
    is_open = lever_up(state, pit_sides(state)[pit])
    return pit_on(state, pit) and is_open and not covered(state, pit) and commands(state, FallPit(pit))


def _link(state, direction):
    link = state["world"]["cells"][home_square(state)].get("links", {}).get(direction)
    return link if link and link["key"] in worlds(state).get(link["world"], {}).get("cells", ()) else None


def _fresh(rng, old):
    """A seed other than `old`, so that `mask` can always tell that one was drawn."""
    while (seed := rng.choice(SEEDS)) == old:
        pass
    return seed


def _draw_setting(state, key, rng):
    change(state, key, _fresh(rng, read(state, key)))
    return read(state, key)


def _go_through(state, place, rng):
    show(state, *place)
    if place[0] in ARRIVALS:
        stand(state, *ARRIVALS[place[0]])
    if _room_kind(state) == "trap" and read(state, f"castleLeverWire{room_suffix(state)}") == "random":
        _draw_setting(state, f"castleLeverSeed{room_suffix(state)}", rng)


def _run_rule(state, event, rng):
    answer = commands(state, event)
    things = shown_things(state)
    for command in answer:
        match command:
            case "Flip", side:
                change(state, lever_key(state, side), lever_up(state, side))
            case "SetHatch", house, shut:
                change(state, hatch_key(house), shut)
            case "OpenDoor", at, is_open:
                things[at]["open"] = is_open
            case "DropRock", at, False:
                things[at]["boulder"] = False
            case "DropRock", at, True:
                tone = things[event.index].get("rock") or ROCK_TONES[0]
                things[at].update(boulder=True, rock=tone, rockSeed=_fresh(rng, things[at].get("rockSeed")))
            case "LiftBoulder", pit:
                things[:] = [thing for thing in things if not covers(thing, pit_name(state, pit))]
            case "DropBoulder", pit:
                seed = _draw_setting(state, f"castleBoulderSeed{pit}_{room_suffix(state)}", rng)
                order = 1 + max((thing.get("fallen", 0) for thing in things), default=0)
                things.append(boulder(state, pit, seed) | {"fallen": order})
                state["background"]["things"] = things
            case "GoRoom", room if room >= 0:
                _go_through(state, castle_place(room), rng)
            case "GoSquare", col, row, side:
                show_square(state, f"{col},{row}")
                stand(state, *ARRIVALS[side])
    match event:
        case PullThing(index):
            things[index]["on"] = not things[index].get("on")
        case PullBoulder(side):
            lifted = any(name == "LiftBoulder" for name, _ in answer)
            change(state, f"castleBoulder{side}_{room_suffix(state)}", not lifted)
    background_wins(state)
