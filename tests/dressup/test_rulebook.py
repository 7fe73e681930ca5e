import json
import random
from typing import get_args, get_type_hints

import pytest

import gamestate.dressup
import migrations.dressup
from gamestate import Go, Leave, Pull, Say
from gamestate.dressup import Exit, Place, Room, RuleState, Side, rules
from gamestate.dressup.vocabulary import EXITS
from gamestate.tools.rpc.answers import view_to_json
from migrations.dressup import import_save
from tests.legacy.saves import cell, plate, thing
from tests.legacy.saves import world as old_world

from .dungeons import small_dungeon
from .walking import TRAP, standing_in


def test_a_world_with_no_person_is_offered_no_move():
    (builder := gamestate.WorldBuilder()).place("board", "board")
    assert rules.available(builder.build()) == []


def test_five_rules_each_have_their_own_state():
    assert {state.__name__: state.__struct_fields__ for state in get_args(RuleState)} == {
        "TrapRoomState": ("here", "levers", "wiring", "pits"),
        "TreeRoomState": ("here", "hatch"),
        "SquareState": ("here", "levers", "doors"),
        "WorldState": ("here", "squares"),
        "CastleState": ("here", "rooms", "out"),
    }


def test_swapping_a_rule_by_name_swaps_it_for_all_its_events():
    swapped = rules.replace("trap_room", lambda s, g, e: [Say(s.wiring.value)])
    for lever in (TRAP.child("lever", "L"), TRAP.child("boulder_lever", "R")):
        assert list(swapped.step(standing_in(TRAP), Pull(lever)).said) == ["normal"]


def test_the_sums_have_the_constructors_of_the_old_games_rules(shared):
    [seed] = (shared / "seeds").glob("000*")
    lines = seed.read_text(encoding="utf-8").splitlines()
    for kind in (Side, Room, Place, Exit):
        line = next(line for line in lines if line.startswith(f"type {kind.__name__} = + "))
        assert [member.name for member in kind] == line.removesuffix(" in").split(" + ")[1:]


def test_each_style_of_room_has_a_class_of_exits():
    assert (list(EXITS), set(EXITS.values())) == (list(Room), set(Exit))


@pytest.mark.parametrize("package", [gamestate.dressup, migrations.dressup])
def test_the_types_of_the_fields_of_public_records_are_public(package):
    records = [kind for kind in vars(package).values() if hasattr(kind, "__struct_fields__")]
    hints = [hint for record in records for hint in get_type_hints(record).values()]
    named = {kind for hint in hints for kind in (hint, *get_args(hint)) if isinstance(kind, type)}
    ours = {kind.__name__ for kind in named if kind.__module__.startswith(package.__name__)}
    assert ours and ours <= set(package.__all__)


def test_every_rule_has_a_view_that_can_be_sent_to_another_language_and_is_as_small_in_a_larger_world():
    def sent(document):
        sizes, rng, world = {}, random.Random(3), import_save(document).world

        def watched(rule):
            def on_event(state, g, e):
                sizes.setdefault(rule.name, []).append(len(json.dumps(view_to_json(state))))
                return rule.on_event(state, g, e)

            return on_event

        watching = rules
        for rule in {rule.name: rule for rule in rules}.values():
            watching = watching.replace(rule.name, watched(rule))
        for place in [id for id in world.find("place") if not id.is_within("world(far)")]:
            for _ in range(3):
                steps = list(watching.steps(world if world.friend.at == place else world.apply(Go(place))))
                world = rng.choice([s for s in steps if type(s.event) is not Leave] or steps).after
        return sizes

    small = small_dungeon() | {"dungeon": {"made": True}}
    small["world"]["cells"]["1,0"] = cell("treehouse")
    far = old_world(
        {f"{n},0": cell("forest", things=[plate(), thing("rock")]) for n in range(12)}, id="w9", name="far"
    )
    sizes = sent(small)
    assert all(rule.view for rule in rules) and sizes.keys() == {rule.name for rule in rules} - {"square"}
    assert all(max(each) > len("null") for each in sizes.values())
    assert sizes == sent(small | {"worldsAway": small["worldsAway"] | {"w9": far}})
