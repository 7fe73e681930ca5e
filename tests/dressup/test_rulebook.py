from typing import get_args

from gamestate import Pull, Say
from gamestate.dressup import RuleState, rules

from .walking import TRAP, standing_in


def test_there_are_five_rules_each_with_its_own_state():
    assert {rule.name for rule in rules} == {"trap_room", "tree_room", "square", "world", "castle"}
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
