"""Import, event and export, held against the old game. For every case:

python -m tests.migrations.dressup.equivalence
"""

import random
import sys

from gamestate import Fall, Leave, Pull, Refused
from gamestate.dressup import default_world, rules
from migrations.dressup import export_save, import_save
from tests.legacy import events as old
from tests.legacy.cases import FAMILIES
from tests.legacy.comparing import UNMODELLED, differences, mask
from tests.legacy.old_game import play, visit
from tests.legacy.places import DIRECTIONS, NUMBERED_BY, shown_things
from tests.legacy.saves import save
from tests.legacy.settings import read, room_suffix


def default_squares():
    """Every square of the default world, and every direction."""
    world = export_save(default_world())["state"]["world"]
    for key in world["cells"]:
        yield save(world, key), [old.Way(direction) for direction in DIRECTIONS]


ALL_FAMILIES = FAMILIES | {"default_squares": default_squares}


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
    things = [id for id in world.contents(at) if not world.is_a(id, "person")]
    thing = things[len(things) - len(shown_things(state)) + event.index]
    return Pull(thing) if isinstance(event, old.PullThing) else Leave(at, f"passage {thing.name}")


def _door(world, name, number):
    if name == "up":
        return f"ladder {number}" if world.is_a(world.friend.at, "place(treehouse)") else "up"
    name = {"gate": "in", "side": "door"}.get(name, name)
    return name if number is None else f"{name} {number}"


def disagreements(world, state, event):
    """How import, event and export differ from the old game's result."""
    expected = play(state, event)
    try:
        after = rules.step(world, new_event(world, state, event)).after
    except Refused as refusal:
        return [] if expected is None else [f"{event} was refused: {refusal}"]
    if expected is None:
        return [f"{event} changes nothing in the old game, but was not refused"]
    actual = export_save(after)
    if isinstance(event, old.Passage) and not expected["world"].get("applied"):
        expected = _from_its_square(expected, actual["world"].get("applied"))
    if isinstance(event, old.PullBoulder):
        _drop_unneeded(expected, actual, f"castleBoulder{event.side}_{room_suffix(state)}")
    # Where the player stands is worked out from the two places, which cannot tell two ways between them apart.
    ways = [way for way in world.places[world.friend.at].ways if way.to == after.friend.at]
    ignore = (*UNMODELLED, "figX", "figY") if len(ways) > 1 else UNMODELLED
    found = differences(mask(expected, state, ignore), mask(actual, state, ignore))
    return [f"{event}: {line}" for line in found]


def _drop_unneeded(expected, actual, key):
    """A lift writes false for a blue lever, which is what the key's absence means. Export leaves it absent."""
    if key not in actual["background"] and expected["background"].get(key) is False:
        del expected["background"][key]


def _from_its_square(state, square):
    """An unlinked passage shows an inside from wherever the player is. Here every inside has its square."""
    kind = read(state, "kind")
    number = read(state, NUMBERED_BY[kind]) if kind in NUMBERED_BY else None
    return visit(state, kind, number, square) if square else state


def run(family, most_states=None):
    """The number of cases tried, and what disagreed."""
    groups = list(ALL_FAMILIES[family]())
    if most_states is not None and len(groups) > most_states:
        groups = random.Random(family).sample(groups, most_states)
    found = []
    for state, events in groups:
        world = import_save(state).world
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
