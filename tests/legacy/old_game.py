"""The old game around its rules: what its interface offers, and how it carries out each event."""

import math
import random

from .backpack import backpack_events, use_backpack
from .doors import castle_place, doors, has_south_way, take_linked_passage, twin_of, unlinked_kind
from .events import (
    Ascend,
    Descend,
    Door,
    FallPit,
    MapPicture,
    Open,
    Passage,
    PickUp,
    Pull,
    PullBoulder,
    PullHatch,
    PullThing,
    PutDown,
    PutOn,
    Step,
    Way,
    WayOut,
)
from .first_visits import furnish
from .floors import floor_moves
from .loading import clone, load
from .places import (
    DIRECTIONS,
    OPPOSITE,
    arrive,
    background_wins,
    home_square,
    place_key,
    show,
    show_square,
    shown_things,
    stand,
    switch_world,
    visible_things,
    ways,
    worlds,
)
from .plates import GROUND_Z, check_plates, feet, is_on, plates
from .rules import PITS, commands, covered, covers, draw, lever_key, lever_up, pit_name, pit_on, pit_sides
from .settings import (
    EXITS,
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
    # Stepping off a plate doesn't make a move of an event that leads nowhere.
    return None if _same(after, before) or _same(after, _off_plates(before)) else after


def moves(state):
    """The moves that the old game offers: those events of `offered` that change the state."""
    return [event for event in offered(load(state)) if play(state, event) is not None]


def visit(state, kind, number=None, square=None):
    """The state after the game shows a kind of place, as a doorway or its place picker would."""
    after = load(state)
    show(after, kind, number, square)
    return after


def offered(state):
    """The events that the interface offers in a loaded state. Some may still lead nowhere."""
    state, found = _off_plates(state), []
    if square := home_square(state):
        cell = state["world"]["cells"][square]
        found += [Way(d) for d in DIRECTIONS if d in ways(cell) or _link(state, d)]
    if read(state, "kind") in ("treeroom", "treetop"):
        found.append(PullHatch(house_number(state)))
    exits = EXITS.get(_room_kind(state))
    if exits == "ladder" or (exits not in (None, "hall") and not has_south_way(state)):
        found.append(WayOut(room_number(state)))
    if _room_kind(state) == "trap":
        found += [lever(side) for lever in (Pull, PullBoulder) for side in "LR"]
        found += [FallPit(pit) for pit in PITS if _can_fall(state, pit)]
    usable = {"lever": PullThing, "passage": Passage, "plate": Step}
    found += [usable[t["kind"]](i) for i, t in visible_things(state) if t["kind"] in usable]
    return [*found, *doors(state), *floor_moves(state), *backpack_events(state)]


def carry_out(state, event, rng):
    """Carry out an offered event on a loaded state, in place."""
    _step_off(state)
    left = _home(state)
    match event:
        case Door() | MapPicture():
            _go_through(state, doors(state)[event], rng)
        case Passage(index) if twin_of(state, shown_things(state)[index]):
            take_linked_passage(state, shown_things(state)[index])
        case Passage(index):
            _go_through(state, (unlinked_kind(state, shown_things(state)[index]), None), rng)
        case Way(direction) if link := _link(state, direction):
            switch_world(state, link["world"])
            show_square(state, link["key"])
            stand(state, *ARRIVALS[OPPOSITE[direction]])
        case Descend() | Ascend():
            square = home_square(state)
            switch_world(state, floor_moves(state)[event])
            show_square(state, square)
            arrive(state)
        case Step(index):
            plate = shown_things(state)[index]
            stand(state, plate["x"], plate["z"] - GROUND_Z)
        case Open() | PickUp() | PutDown() | PutOn():
            use_backpack(state, event, rng)
        case _:
            _run_rule(state, event, rng)
    if _home(state) != left:
        furnish(state)
    check_plates(state, stepped=isinstance(event, Step))
    background_wins(state)


def boulder(state, pit, seed):
    """The rock that lands in a pit of the shown trap room, less its place in the order of falling."""
    tone = read(state, f"castleBoulderTone{room_suffix(state)}")
    if tone == "surprise":
        tone = ROCK_TONES[math.floor(draw(seed, pit + 50) * 7)]
    x = 162 if pit else -162
    look = {"kind": "rock", "x": x, "z": 332, "seed": seed * 7 + pit, "size": 220, "mirror": False}
    return look | {"tone": tone, "pit": pit_name(state, pit), "px": x, "pz": 332, "prad": 76}


def _home(state):
    return state["world"].get("id"), home_square(state) or place_key(state)


def _same(one, other):
    stood = {"figX": None, "figY": None}
    left, right = (state | {"background": state["background"] | stood} for state in (one, other))
    return left == right


def _step_off(state):
    if not plates(state):
        return
    if any(is_on(feet(state), plate) for plate in plates(state)):
        arrive(state)
    check_plates(state)
    background_wins(state)


def _off_plates(state):
    """The state once the player has stepped off any plate, as happens before every move."""
    if plates(state):
        state = clone(state)
        _step_off(state)
    return state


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
    arrive(state)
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
