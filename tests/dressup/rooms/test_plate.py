import pytest

from gamestate import Go, Leave, Pull, Refused, Remove, Set
from gamestate.dressup import OpenChest, PickUp, PutOn, StepOn, rules
from migrations.dressup import export_save, import_save
from tests.legacy.saves import cell, in_castle, plate, save
from tests.legacy.saves import world as old_world

from ..dungeons import imported_dungeon, room
from ..walking import play, square

WORLD = imported_dungeon()
TOGGLE, HOLD, GEMS, LAST = (room(name).child("plate", 1) for name in ("B1", "C1", "D1", "E1"))
ROCK = room("C1").child("rock", 1)


def at(name):
    return WORLD.apply(Go(room(name)))


def test_a_plates_wires_are_addresses():
    assert WORLD.setting(TOGGLE, "opens") == room("C1")
    assert list(WORLD.setting(LAST, "shows")) == [
        square("C1").child("passage", 1),
        room("E1").child("passage", 1),
    ]


def test_a_toggle_opens_its_gate_on_both_squares_and_the_next_step_shuts_it():
    opened = play(at("B1"), StepOn(TOGGLE))
    assert (opened.leads(room("B1"), "E"), opened.leads(room("C1"), "W")) == (room("C1"), room("B1"))
    assert play(opened, StepOn(TOGGLE)).key() == at("B1").key()


def test_nobody_walks_through_a_gate_that_only_they_hold_open():
    standing = play(at("B1"), StepOn(TOGGLE), "E", StepOn(HOLD))
    assert standing.setting(HOLD, "lit") and standing.has_way(room("C1"), "E")
    assert Leave(room("C1"), "E") not in rules.available(standing)
    left = play(standing, "W")
    assert not left.setting(HOLD, "lit") and not left.has_way(room("D1"), "W")


def test_standing_on_a_plate_survives_export_and_import():
    again = import_save(export_save(play(at("B1"), StepOn(TOGGLE), "E", StepOn(HOLD)))).world
    assert again.setting(HOLD, "lit") and not play(again, "W").setting(HOLD, "lit")


def test_a_plate_that_is_removed_under_the_friend_holds_nobody_back():
    standing = play(at("B1"), StepOn(TOGGLE), "E", StepOn(HOLD))
    assert play(standing.apply(Remove(HOLD)), "W").friend.at == room("B1")


def test_a_thing_holds_a_plate_down_until_it_is_picked_up():
    held = play(at("C1"), PickUp(ROCK), PutOn(HOLD, ROCK))
    assert play(held, "E").friend.at == room("D1")
    assert not play(held, PickUp(ROCK)).has_way(room("C1"), "E")


def test_a_plate_that_wants_gems_takes_nothing_else():
    world = play(at("C1"), PickUp(ROCK)).apply(Go(room("D1")))
    assert not any(isinstance(event, PutOn | StepOn) for event in rules.available(world))
    world = play(world, OpenChest(room("D1").child("chest", 1)))
    [put] = [event for event in rules.available(world) if isinstance(event, PutOn)]
    assert world.setting(put.thing, "what") == "gems"
    assert play(world, put, "E").friend.at == room("E1")


def test_a_hidden_passage_is_no_way_until_a_plate_shows_it_for_good():
    castle = WORLD.apply(Go(square("C1")))
    assert castle.leads(square("C1"), "passage 1") is None
    with pytest.raises(Refused, match="no way"):
        play(castle, "passage 1")
    shown = play(at("E1"), StepOn(LAST), StepOn(LAST))
    assert play(shown, "passage 1", "passage 1").friend.at == room("E1")


def test_setting_hidden_takes_effect_either_way():
    shown = WORLD.apply(Go(square("C1")), Set(square("C1").child("passage", 1), "hidden", False))
    assert play(shown, "passage 1").friend.at == room("E1")
    assert rules.available(WORLD.apply(Set(square("A1").child("passage", 1), "hidden", True))) == []


@pytest.mark.parametrize(
    ("name", "before", "words"),
    [
        ("D1", [], r"Standing on it does nothing\. It shows: gems\."),
        ("C1", [StepOn(HOLD)], r"That plate is down already\."),
    ],
)
def test_a_step_that_changes_no_plate_says_why(name, before, words):
    with pytest.raises(Refused, match=f"^{words}$"):
        play(at(name), *before, StepOn(room(name).child("plate", 1)))


def puzzles(settings=(), **own):
    """Two squares, each with a toggle."""
    cells = {
        "0,0": cell("forest", ["E"], [plate("toggle")], **own),
        "1,0": cell("sea", ["W"], [plate("toggle")]),
    }
    return import_save(save(old_world(cells), settings=settings)).world


@pytest.mark.parametrize(
    ("settings", "own", "won"),
    [
        ({}, {}, []),
        ({"plateReward": True}, {}, ["A1"]),
        ({"plateReward": True, "plateSolved": True}, {}, []),
        ({"plateReward": True, "instEdit": "instance"}, {}, ["A1", "B1"]),
        ({"plateReward": True}, {"plateReward": False}, ["B1"]),
        ({"plateSolved": True}, {"plateReward": True, "plateSolved": False}, ["A1"]),
    ],
)
@pytest.mark.parametrize(
    "between", [lambda world: world, lambda world: import_save(export_save(world)).world]
)
def test_each_puzzle_gives_one_prize_whether_or_not_it_goes_to_the_old_game(settings, own, won, between):
    world = puzzles(settings, own=own)
    for name, way in (("A1", "E"), ("B1", "W")) * 2:
        step = StepOn(square(name).child("plate", 1))
        world = between(play(world, step, step, step, way))
    assert [chest.owner.name for chest in world.find("chest")] == won


def test_a_boulder_holds_down_a_plate_that_it_lands_on_until_it_is_lifted():
    trap = import_save(in_castle(["trap"], 1, things=[plate(x=-162, z=332)])).world
    pull, under = Pull(trap.friend.at.child("boulder_lever", "L")), trap.friend.at.child("plate", 1)
    assert [play(trap, *[pull] * count).setting(under, "lit") for count in (1, 2)] == [True, False]
