from gamestate import Go, load
from gamestate.dressup import PickUp, default_world
from migrations.dressup import export_save, import_save
from tests.legacy.saves import cell, save, thing, world

from ..test_version2 import SAMPLES
from ..walking import play, square

LATER = {"dungeon": {"made": True}}
TREES = {"0,0": cell("treehouse", ["E"]), "1,0": cell("treehouse", ["W"])}
NET = square("A1").child("house", 1).child("net", 1)


def test_a_shared_room_gets_its_things_once_here_and_in_the_old_game():
    taken = play(import_save(save(world(TREES)) | LATER).world, "house 1", PickUp(NET), "down")
    assert export_save(taken)["world"]["carrySeeded"] == {"off:w1:treeroom:1": True}
    for each in (taken, import_save(export_save(taken, ids=False)).world):
        assert len(play(each, "house 1", "down", "E", "house 1").find("net")) == 1
    assert len(play(taken, "house 2").find("net")) == 2


def test_a_room_that_has_its_things_but_no_mark_gets_no_more():
    lacking = save(world(TREES, off={"treeroom:1": [thing("net", seed=301)]})) | LATER
    assert play(import_save(lacking).world, "E", "house 1").find("net") == [NET]


def test_a_mark_that_was_copied_from_another_world_does_not_count():
    copied = save(world(TREES, carrySeeded={"off:w7:treeroom:1": True}))
    assert play(import_save(copied).world, "house 1").find("net") == [NET]


def test_a_world_from_before_this_rule_gains_nothing():
    for each in (default_world().apply(Go(square("E2"))), import_save(save(world(TREES))).world):
        assert list(play(each, "house 1", "down")) == list(each)


def test_a_stored_world_goes_by_the_marks_that_it_kept():
    stored = load(SAMPLES / "version-2.gsave")
    assert list(play(stored.apply(Go(square("F1"))), "in")) == list(stored)
    visited = play(stored, "E", "house 3")
    assert len(visited.find("net")) == len(stored.find("net")) + 1
    assert len(export_save(visited)["world"]["carrySeeded"]) == 4
