import pytest

from gamestate import Move, Placed, Remove, SetAside
from migrations.dressup import export_save, import_save
from tests.dressup.walking import play
from tests.legacy import edits
from tests.legacy.saves import cell, save, thing, world

from .trips import assert_same, exported, square, without_ids

TREE, ROOM = square("A1").child("tree", 1), square("A1").child("livingroom")
MOSS = ROOM.child("moss", 1)


def garden():
    cells = {
        "0,0": cell("house", ["E"], [thing("tree", seed=1), thing("tree", seed=2)]),
        "1,0": cell("sea", ["W"]),
    }
    return import_save(save(world(cells, off={"livingroom": [thing("moss")]}))).world


def test_a_cut_plant_is_set_aside_and_grows_back_with_its_id():
    cut = import_save(edits.cut(exported(garden()), 0))
    assert (cut.world.instances[TREE].where, cut.ids["0,0/cut", 0]) == (SetAside(), [TREE])
    grown = import_save(edits.regrow(exported(play(cut.world, "E", "W"))))
    assert (grown.world.place_of(TREE), grown.world.setting(TREE, "seed")) == (square("A1"), 1)
    assert grown.report.renamed == []


def test_a_plant_that_was_cut_before_the_first_import_is_numbered_after_those_that_stand():
    state = edits.cut(export_save(garden(), ids=False), 0)
    imported = import_save(state).world
    assert imported.set_aside == [square("A1").child("tree", 2)]
    assert_same(state, without_ids(exported(imported)))


def test_the_shown_copy_is_that_of_the_square_that_the_friend_has_come_to():
    cut = import_save(edits.cut(exported(garden()), 0)).world
    away, inside = exported(play(cut, "E")), exported(play(cut, "in"))
    assert away["background"]["cutThings"] == {}
    assert [import_save(state).world.set_aside for state in (away, inside)] == [[TREE], [TREE]]


def test_a_plant_that_was_cut_in_an_inside_keeps_its_id_too():
    cut = import_save(edits.cut(exported(play(garden(), "in")), 0)).world
    assert cut.set_aside == import_save(exported(play(cut, "out", "E"))).world.set_aside == [MOSS]
    assert import_save(edits.regrow(exported(cut))).world.place_of(MOSS) == ROOM


@pytest.mark.parametrize(("command", "standing"), [(Move(TREE, Placed(square("A1"))), 2), (Remove(TREE), 1)])
def test_a_cut_plant_that_a_program_puts_back_or_removes_no_longer_waits(command, standing):
    state = exported(import_save(edits.cut(exported(garden()), 0)).world.apply(command))
    for holder in (state["background"], state["world"]["cells"]["0,0"]):
        assert (holder["cutThings"], len(holder["things"])) == ({}, standing)


@pytest.mark.parametrize(
    "odd", [7, None, {"a": 7}, {"a": []}, {"a": [7, {}, {"thing": 7}, {"thing": {"kind": "lever"}}]}]
)
def test_entries_that_hold_no_plant_come_back_as_they_were(odd):
    state = save(world({"0,0": cell("forest", cutThings=odd)}), settings={"cutThings": odd})
    assert_same(state, without_ids(exported(import_save(state).world)))
