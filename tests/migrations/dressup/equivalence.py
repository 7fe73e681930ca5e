"""Import, event and export, held against the old game. For every case:

python -m tests.migrations.dressup.equivalence
"""

import random
import sys

from gamestate import Fall, Leave, Pull, Refused, Symbol
from gamestate.dressup import HOUSE_ROOMS, OpenChest, PickUp, PutDown, PutOn, StepOn, default_world, rules
from migrations.dressup import export_save, import_save
from tests.legacy import events as old
from tests.legacy.cases import FAMILIES
from tests.legacy.comparing import UNMODELLED, differences, mask
from tests.legacy.old_game import play
from tests.legacy.places import DIRECTIONS, NUMBERED_BY, home_square, place_key, shown_things
from tests.legacy.saves import save
from tests.legacy.settings import read, room_suffix
from tests.migrations.dressup.trips import without_ids

_MOVES = (old.Way, old.WayOut, old.FallPit, old.Door, old.Passage, old.MapPicture, old.Descend, old.Ascend)


def default_squares():
    """Every square of the default world, and every direction."""
    world = export_save(default_world(), ids=False)["state"]["world"]
    for key in world["cells"]:
        yield save(world, key), [old.Way(direction) for direction in DIRECTIONS]


ALL_FAMILIES = FAMILIES | {"default_squares": default_squares}


def imported(state):
    """The old game here is today's, whose houses all have their rooms."""
    return import_save(state, insides=HOUSE_ROOMS).world


def new_event(world, state, event):
    """The event here for one of the old game's, on a world just imported from `state`."""
    at = world.friend.at
    match event:
        case old.Pull(side):
            return Pull(at.child("lever", side))
        case old.PullBoulder(side):
            return Pull(at.child("boulder_lever", side))
        case old.PullHatch():
            return Pull(at.child("hatch"))
        case old.FallPit(pit):
            return Fall(at.child("pit", pit + 1))
        case old.WayOut():
            return Leave(at, "out")
        case old.Way(direction):
            return Leave(at, direction)
        case old.Door(name, number):
            return Leave(at, _door(world, name, number))
        case old.MapPicture(kind):
            return Leave(at, f"map {kind}")
        case old.Descend() | old.Ascend():
            return Leave(at, "down" if isinstance(event, old.Descend) else "up")
        case old.PutDown(entry):
            return PutDown(_nth(world.contents(world.friend.id), entry))
    things = [id for id in world.contents(at) if not world.is_a(id, "person")]
    thing = _nth(things, len(things) - len(shown_things(state)) + event.index)
    match event:
        case old.Passage():
            return Leave(at, f"passage {thing.name}")
        case old.PutOn(_, entry):
            return PutOn(thing, _nth(world.contents(world.friend.id), entry))
    return {old.PullThing: Pull, old.Step: StepOn, old.Open: OpenChest, old.PickUp: PickUp}[type(event)](
        thing
    )


def _nth(ids, index):
    return ids[index] if index < len(ids) else Symbol("nothing")


def _door(world, name, number):
    if name == "up" and number is not None:
        return f"ladder {number}" if world.is_a(world.friend.at, "place(treehouse)") else "up"
    name = {"gate": "in", "side": "door"}.get(name, name)
    return name if number is None else f"{name} {number}"


def disagreements(world, state, event):
    """How import, event and export differ from the old game's result."""
    expected = play(state, event)
    try:
        after = rules.step(world, new_event(world, state, event)).after
    except Refused as refusal:
        return (
            []
            if expected is None or _is_left_off_the_map(world, event)
            else [f"{event} was refused: {refusal}"]
        )
    if expected is None and after == world:  # a passage whose twin is in the same place
        return []
    if expected is None:
        return [f"{event} changes nothing in the old game, but was not refused"]
    actual = without_ids(export_save(after))
    for key in NUMBERED_BY.values():  # export writes the number that its absence means too
        if key not in expected["background"] and actual["background"].get(key) == 1:
            del actual["background"][key]
    if isinstance(event, old.PutDown | old.PutOn):
        _align_put(expected, actual, event, len(shown_things(state)))
    if isinstance(event, old.PullBoulder):
        _drop_unneeded(expected, actual, f"castleBoulder{event.side}_{room_suffix(state)}")
    # Where the player stands is worked out from the two places, which cannot tell two ways between them apart.
    ways = [way for way in world.places[world.friend.at].ways if way.to == after.friend.at]
    is_unplaced = len(ways) > 1 or not (
        isinstance(event, _MOVES) or after.setting(after.friend.id, "on_plate")
    )
    ignore = (*UNMODELLED, "figX", "figY") if is_unplaced else UNMODELLED
    if read(expected, "kind") == "treetop":  # which side its hatch is on is not known
        ignore += ("figX",)
    found = differences(mask(expected, state, ignore), mask(actual, state, ignore))
    return [f"{event}: {line}" for line in found]


def _drop_unneeded(expected, actual, key):
    """A lift writes false for a blue lever, which is what the key's absence means. Export leaves it absent."""
    if key not in actual["background"] and expected["background"].get(key) is False:
        del expected["background"][key]


def _is_left_off_the_map(world, event):
    """The imagination's map shows only the kinds of place that a world has."""
    template = f"place({event.kind})" if isinstance(event, old.MapPicture) else None
    return template and not any(
        id.kind == "square" or "(square(" in str(id) for id in find_all(world, template)
    )


def find_all(world, template):
    return world.find(template) if template in world.templates else []


def _align_put(expected, actual, event, index):
    """Here a thing that is put down keeps its seed and its spot, and has its kind's defaults. No tool is held."""
    for state in (expected, actual):
        state.get("pack", {}).pop("tool", None)
        for things in {id(each): each for each in (shown_things(state), _home_things(state))}.values():
            things[index] = {"size": 100, "mirror": False} | things[index] | {"seed": 0}
            things[index] |= {"x": 0, "z": 0} if isinstance(event, old.PutDown) else {}


def _home_things(state):
    square = home_square(state)
    return state["world"]["cells"][square]["things"] if square else state["world"]["off"][place_key(state)]


def run(family, most_states=None):
    """The number of cases tried, and what disagreed."""
    groups = list(ALL_FAMILIES[family]())
    if most_states is not None and len(groups) > most_states:
        groups = random.Random(family).sample(groups, most_states)
    found = []
    for state, events in groups:
        world = imported(state)
        found += [line for event in events for line in disagreements(world, state, event)]
    return sum(len(events) for _, events in groups), found


def main():
    total = wrong = 0
    for family in ALL_FAMILIES:
        cases, found = run(family)
        print(f"{family}: {cases:,} cases", *found[:5], sep="\n  ", flush=True)
        total, wrong = total + cases, wrong + len(found)
    print(f"{total:,} cases, {wrong:,} disagreements")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
