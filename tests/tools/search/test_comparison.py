import pickle

import pytest

from gamestate import (
    GAME,
    Flip,
    Leave,
    Pull,
    Refused,
    RuleError,
    Rules,
    Say,
    Set,
    Swing,
    Tick,
    Wait,
    WorldBuilder,
    dressup,
)
from gamestate.tools import Agreement, Difference, compare
from tests.tools.games import Take, corridor, counting, flipping, on_pull, played, room, things

WORLD = corridor(3, things("lever", 3, on=False))
LEVER = room(3).child("lever", 1)
TO_THE_LEVER = [Leave(room(1), "E"), Leave(room(2), "E"), Pull(LEVER)]


def refusing(words):
    def refuse(world, g, e):
        raise Refused(words)

    return on_pull(refuse)


def test_equal_rules_give_the_number_of_cases():
    found = compare(flipping(), flipping(), WORLD)
    assert isinstance(found, Agreement)
    assert found == found.cases == 2 * (1 + 2 + 2)
    assert (found.equal, found.complete, found.trace, found.unreached) == (True, True, None, [])
    assert pickle.loads(pickle.dumps(found)).complete


def test_other_commands_with_the_same_effect_are_equal():
    setting = on_pull(lambda world, g, e: [Set(e.thing, "on", not world.setting(e.thing, "on"))])
    assert compare(flipping(), setting, WORLD).equal


@pytest.mark.parametrize(
    "other",
    [
        on_pull(lambda world, g, e: []),
        on_pull(lambda world, g, e: [Flip(e.thing), Say("Clunk.")]),
        on_pull(lambda world, g, e: [Set(e.thing, "on", 1)]),
        on_pull(lambda world, g, e: [Flip(e.thing)] * (g.roll(1))),
        on_pull(lambda world, g, e: [Wait(1), Flip(e.thing)]),
        on_pull(lambda world, g, e: 1 / 0),
        refusing("No."),
        Rules(),
    ],
    ids=["nothing", "words", "type", "dice", "later", "error", "refusal", "no rule"],
)
def test_any_difference_gives_the_shortest_trace_from_either_side(other):
    for found in (compare(flipping(), other, WORLD), compare(other, flipping(), WORLD)):
        assert isinstance(found, Difference)
        assert found == found.trace == TO_THE_LEVER
        assert found.shortest and not found.equal


def test_a_difference_holds_both_outcomes():
    found = compare(flipping(), on_pull(lambda world, g, e: 1 / 0), WORLD)
    assert found.a.commands == [Flip(LEVER)]
    assert isinstance(found.b, RuleError)


def test_refusals_are_equal_only_in_the_same_words():
    assert compare(refusing("No."), refusing("No."), WORLD).equal
    assert compare(refusing("No."), refusing("Never."), WORLD) == TO_THE_LEVER


def test_cases_in_which_both_fail_are_counted():
    broken = on_pull(lambda world, g, e: 1 / 0)
    assert compare(broken, broken, WORLD).failed == 1


def test_a_rule_that_nothing_reaches_is_named():
    rules = flipping()
    rules.on(Take, "key", name="take")(lambda world, g, e: [])
    assert compare(rules, rules, WORLD).unreached == ["take"]


def test_a_search_that_was_cut_off_is_not_complete():
    found = compare(counting(), counting(), WORLD, budget=40)
    assert found.equal and not found.complete


def test_a_difference_after_a_wait_is_found():
    def ringing(answer):
        rules = on_pull(lambda world, g, e: [Wait(250), Set(GAME, "rung", True)])
        rules.on(Leave)(lambda world, g, e: [Say(answer)] if world.setting(GAME, "rung") else None)
        return rules

    assert compare(ringing("a"), ringing("b"), WORLD) == [*TO_THE_LEVER, Tick(250), Leave(room(3), "W")]


def test_a_difference_on_a_rare_roll_is_found():
    a, b = (on_pull(lambda world, g, e, top=top: [Say(str(g.roll(30) >= top))]) for top in (30, 31))
    assert len(compare(a, b, WORLD)) > len(TO_THE_LEVER)


def test_a_difference_that_only_the_second_sees_on_the_clock_is_found():
    late = on_pull(lambda world, g, e: [Flip(e.thing)] if world.clock < 1000 else [])
    assert Tick(1000) in compare(flipping(), late, WORLD)


def test_a_far_difference_is_found_past_the_levers_and_not_called_shortest():
    world = corridor(30, things("lever", *[1] * 12, 30, on=False))
    far = room(30).child("lever", 1)
    buggy = on_pull(lambda world, g, e: [] if e.thing == far else [Flip(e.thing)])
    found = compare(flipping(), buggy, world, budget=100)
    assert found[-1] == Pull(far) and not found.shortest
    assert played(world, flipping(), found) != played(world, buggy, found)


@pytest.mark.parametrize(
    ("name", "length"), [("world", 1), ("castle", 2), ("trap_room", 4), ("tree_room", 3)]
)
def test_a_bug_in_any_room_of_the_default_world_is_found(name, length):
    right = next(rule.on_event for rule in dressup.rules if rule.name == name)

    def wrong(state, g, e):
        commands = right(state, g, e)
        return commands and commands[:-1]

    found = compare(dressup.rules, dressup.rules.replace(name, wrong), dressup.default_world())
    assert (len(found), found.shortest, found.a.rule) == (length, True, name)


def test_a_bug_that_needs_a_hatch_pulled_twice_is_found():
    right = next(rule.on_event for rule in dressup.rules if rule.name == "tree_room")
    stuck = dressup.rules.replace("tree_room", lambda s, g, e: right(s, g, e) and [Swing(s.hatch.id, False)])
    *_, first, second = compare(dressup.rules, stuck, dressup.default_world())
    assert first == second


def test_a_world_with_nobody_in_it_is_searched_too():
    b, lit = WorldBuilder(), Rules()
    lamp = b.make("lamp", at=b.place("house(hall)", "room"), settings={"on": False})
    lit.on(Pull, "lamp", name="switch")(lambda world, g, e: [Flip(e.thing)])
    assert compare(lit, lit.replace("switch", lambda world, g, e: []), b.build()) == [Pull(lamp)]
