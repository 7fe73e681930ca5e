import copy
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamestate import GameStateError, Go, Make, Move, Placed, Remove, Set, Symbol
from gamestate.dressup import PickUp, default_world
from migrations.dressup import export_save, import_save
from tests.dressup.walking import play
from tests.legacy import edits, old_game
from tests.legacy import events as old
from tests.legacy.later import later_state
from tests.legacy.plates import CARRIABLE
from tests.legacy.saves import cell, passage, save, thing, world

from .trips import assert_same, exported, square, without_ids

A6 = square("A6")
ROCKS = [A6.child("rock", n + 1) for n in range(9)]


def things(world):
    return [id for id, each in world.instances.items() if "seed" in each.settings]


def is_spent(world, id):
    try:
        world.apply(Make("rock", world.friend.at, id=id))
    except GameStateError:
        return id not in world
    return False


@pytest.mark.parametrize("removed", [ROCKS[:1], ROCKS[-1:], ROCKS])
def test_a_removed_id_stays_removed_and_the_others_keep_their_things(removed):
    before = default_world().apply(*map(Remove, removed))
    after = import_save(exported(before)).world
    assert all(is_spent(after, id) for id in removed)
    assert {id: after[id].settings for id in things(after)} == {
        id: before[id].settings for id in things(before)
    }
    assert A6.child("rock", 10) in after.apply(Make("rock", A6))


def test_an_export_is_marked_unless_the_bare_form_is_asked_for():
    marked, bare = export_save(default_world()), export_save(default_world(), ids=False)
    assert "gamestateId" not in str(bare) and marked != bare
    assert_same(bare, without_ids(marked))
    assert_same(marked, exported(import_save(marked).world))
    assert_same(bare, exported(import_save(marked).world, ids=False))


def test_a_pick_up_in_the_old_game_gives_no_id_to_another_thing():
    state = old_game.play(edits.go_to(export_save(default_world()), "0,5"), old.PickUp(0))
    after = import_save(state).world
    assert after.contents(after.friend.id) == ROCKS[:1]
    assert all(after[id] == default_world()[id] for id in ROCKS[1:])


@pytest.mark.parametrize(
    "command",
    [
        Move(ROCKS[0], Placed(A6)),
        Move(ROCKS[8], Placed(square("B6"))),
        Move(ROCKS[8], Placed(square("D6").child("underwater"))),
        Make("rock", A6, id=A6.child("rock", "big")),
        Set("world(start)", "name", "home"),
    ],
    ids=str,
)
def test_a_thing_keeps_an_id_that_its_position_would_not_give(command):
    before = default_world().apply(command)
    after = import_save(exported(before)).world
    assert all(after[id].settings == before[id].settings for id in things(before))


def test_a_name_that_was_removed_here_or_there_stays_removed():
    big, small = A6.child("rock", "big"), A6.child("rock", "small")
    state = exported(default_world().apply(Make("rock", A6, id=big), Make("rock", A6, id=small), Remove(big)))
    after = import_save(edits.delete(edits.go_to(state, "0,5"), 9)).world
    assert is_spent(after, big) and is_spent(after, small)


def test_a_carried_thing_keeps_its_id_when_it_is_put_down_in_the_old_game():
    carrying = play(default_world().apply(Go(A6)), PickUp(ROCKS[3]))
    assert import_save(exported(carrying)).world.contents(carrying.friend.id) == [ROCKS[3]]
    moved = edits.carry(edits.go_to(export_save(default_world()), "0,5"), 3, "3,3")
    assert import_save(moved).world.place_of(ROCKS[3]) == square("D4")


def test_the_original_keeps_its_id_even_if_its_copy_comes_first():
    state = edits.duplicate(edits.go_to(export_save(default_world()), "0,5"), 2)
    imported = import_save(edits.reorder(state, 9, 0))
    assert imported.world.setting(ROCKS[2], "x") == default_world().setting(ROCKS[2], "x")
    assert [note.addresses for note in imported.report.renamed] == [(str(A6.child("rock", 10)),)]


def test_each_place_that_shows_a_shared_list_keeps_its_own_things_and_spent_ids():
    one, other = (square(name).child("underwater") for name in ("C4", "D6"))
    made = Make("rock", other), Remove(other.child("rock", 1)), Make("kelp", one), Make("kelp", other)
    document = export_save(default_world().apply(*made, Move(ROCKS[0], Placed(one))))
    again = import_save(document).world
    assert_same(document, exported(again))
    assert again.contents(one) == [one.child("kelp", 1), ROCKS[0]]
    assert again.contents(other) == [other.child("kelp", 1)] and is_spent(again, other.child("rock", 1))


def test_two_passages_of_one_number_in_one_place_are_both_ways():
    cells = {
        "0,0": cell("forest", things=[passage(to="sea")]),
        "1,0": cell("sea", things=[passage(to="lake")]),
    }
    marked = export_save(import_save(save(world(cells))).world)
    moved = edits.move(edits.go_to(marked, "1,0"), 0, "0,0")
    after = import_save(moved).world
    assert [way.dir for way in after.places[square("A1")].ways] == ["passage 1", "passage 2"]
    assert_same(without_ids(moved), without_ids(exported(after)))


def test_a_bare_world_stays_bare_and_keeps_its_counters():
    bare = import_save(world({"0,0": cell("forest", things=[thing("rock")])})).world
    again = exported(bare.apply(Remove(square("A1").child("rock", 1))))
    assert "cells" in again and is_spent(import_save(again).world, square("A1").child("rock", 1))


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_through_any_editing_each_surviving_thing_keeps_its_id_and_no_other_takes_one(seed):
    rng, world = random.Random(seed), import_save(later_state(seed)).world
    used = set(things(world))
    for turn in range(3):
        world = world.apply(*(Set(id, "size", 1000 + n) for n, id in enumerate(things(world))))
        world = world.apply(Remove(rng.choice([id for id in things(world) if id.kind != "passage"])))
        tags = {world.setting(id, "size"): id for id in things(world)}
        state = edits.edited(exported(world), seed + turn, count=5)
        if lying := [i for i, t in enumerate(state["background"]["things"]) if t["kind"] in CARRIABLE]:
            state = edits.carry(state, lying[0], "0,0", "w1")

        world = import_save(state).world
        now = {id: world.setting(id, "size") for id in things(world)}
        assert world.check() == []
        assert all(now.get(tags[tag]) == tag for tag in now.values())
        assert len(now.keys() - used) == sum(Counter(now.values()).values()) - len(set(now.values()))
        assert all(is_spent(world, id) for id in used - now.keys())
        used |= now.keys()


MARKED = export_save(default_world().apply(Remove(ROCKS[0])))
HOSTILE = [
    *(None, 7, True, "", "(", "x" * 10**5, [], {}, {"a": None}, ["world(start)"], "\ud800"),
    *("game", "person(p1)", "world(start)", str(A6), "world(start)(square(E4))(castle(N))(room(3))(pit(1))"),
    *(
        "world(start)(square(E2))(house(5))",
        f"{A6}(rock({10**17}))",
        f" {ROCKS[1]}",
        "a" + "(b" * 500 + ")" * 500,
    ),
]


@pytest.mark.parametrize("has_register", [True, False])
@pytest.mark.parametrize("mark", [*HOSTILE, str(ROCKS[2])], ids=lambda mark: ascii(mark)[:30])
def test_a_damaged_mark_costs_only_that_thing_its_id_and_is_reported(mark, has_register):
    document = copy.deepcopy(MARKED)
    document["state"]["world"]["cells"]["0,5"]["things"][-1]["gamestateId"] = mark
    if not has_register:
        del document["state"]["background"]["gamestateIds"]
    imported = import_save(document)
    [[first], [last]] = imported.ids["0,5", 0], imported.ids["0,5", 7]
    assert (first, last.owner, last.kind) == (ROCKS[1], A6, "rock")
    assert str(last) in str(imported.report)
    assert_same(without_ids(MARKED), without_ids(exported(imported.world)))


def test_a_mark_cannot_bring_back_an_id_that_was_removed():
    document = copy.deepcopy(MARKED)
    document["state"]["world"]["cells"]["0,5"]["things"][-1]["gamestateId"] = str(ROCKS[0])
    assert is_spent(import_save(document).world, ROCKS[0])


@pytest.mark.parametrize("part", [None, "things", "counters", "retired"])
@pytest.mark.parametrize("damage", HOSTILE, ids=lambda damage: ascii(damage)[:30])
def test_a_damaged_register_loses_no_thing(part, damage):
    document = copy.deepcopy(MARKED)
    background = document["state"]["background"]
    register = background["gamestateIds"]
    if part is None:
        background["gamestateIds"] = damage
    elif part == "retired":
        register[part].append(damage)
    else:
        register[part][damage if isinstance(damage, str) else f"{A6}(rock())"] = damage
    world = import_save(document).world
    assert world.check() == [] and Symbol(ROCKS[8]) in world
    assert_same(without_ids(MARKED), without_ids(export_save(world)))
