import random

import pytest

from gamestate import Fall, Go, Leave, Pull, Refused, Remove, Set
from gamestate.dressup import GoBack, PickUp, StepOn, refit, rules
from gamestate.tools import survey
from migrations.dressup import export_save, import_save
from tests.legacy.saves import cell, passage, plate, save, thing, world

from ..walking import TRAP, play, square, standing_in

KINDS = ("forest", "desert", "sea")
RING = import_save(
    save(
        world(
            {
                f"{2 * n},0": cell(kind, things=[passage(to=KINDS[n - 2]), thing("rock"), plate()])
                for n, kind in enumerate(KINDS)
            }
        )
    )
).world
FOREST, DESERT, SEA = map(square, ("A1", "C1", "E1"))


def back(world):
    return play(world, GoBack(world.friend.at))


def test_going_back_follows_each_trip_in_turn_and_keeps_what_was_done():
    rock = SEA.child("rock", 1)
    far = play(RING, "passage 1", "passage 1", PickUp(rock))
    assert [each.friend.at for each in (far, back(far), back(back(far)))] == [SEA, DESERT, FOREST]
    assert back(back(far)).contents(far.friend.id) == [rock]
    with pytest.raises(Refused, match="no trip"):
        back(back(back(far)))


def test_a_trip_and_the_way_back_leave_no_trace_even_from_a_plate():
    assert (
        back(play(RING, "passage 1", StepOn(DESERT.child("plate", 1)))).setting(
            DESERT.child("plate", 1), "lit"
        )
        is False
    )
    assert back(play(RING, "passage 1")).key() == RING.key()


def test_a_ring_of_trips_has_an_end_of_positions():
    once, twice = (play(RING, *["passage 1"] * count) for count in (3, 6))
    assert once.key() == twice.key() and back(twice).friend.at == SEA
    assert survey(RING.apply(*map(Remove, RING.find("rock"))), rules).complete


def test_a_move_that_has_a_way_back_is_no_trip():
    walked = play(standing_in(square("D4")), "E", "in", "door 3")
    assert not any(isinstance(event, GoBack) for event in rules.available(walked))


def test_a_fall_into_a_dungeon_that_has_no_ladder_is_a_trip():
    trapped = standing_in(TRAP, Set(TRAP.owner.child("room", 4), "out", 99))
    fallen = play(trapped.apply(*refit(trapped)), Pull(TRAP.child("lever", "L")), Fall(TRAP.child("pit", 1)))
    assert rules.available(fallen) == [GoBack(fallen.friend.at)] and back(fallen).friend.at == TRAP


def test_a_hole_with_no_stairs_is_a_trip_that_lasts_while_one_walks_about_below():
    below = world({"0,0": cell("dungeon", ["E"]), "1,0": cell("dungeon", ["W"])}, id="w2", name="cellar")
    above = world({"0,0": cell("dungeon", crossHole="middle")}, below="w2")
    assert back(play(import_save(save(above, away=[below])).world, "down", "E", "W")).friend.at == square(
        "A1"
    )


def test_a_trip_from_a_place_that_is_gone_is_not_offered():
    left = play(RING, "passage 1").apply(*map(Remove, RING.contents(FOREST)[:3]), Remove(FOREST))
    assert GoBack(DESERT) not in rules.available(left)


def test_trips_come_back_from_the_old_game_unless_the_player_has_moved_there():
    far = play(RING, "passage 1", "passage 1")
    document = export_save(far)
    assert back(back(import_save(document).world)).friend.at == FOREST
    document["world"]["at"], document["background"]["kind"] = "2,0", "desert"
    assert GoBack(DESERT) not in rules.available(import_save(document).world)


@pytest.mark.parametrize("seed", range(5))
def test_after_any_move_one_move_leads_back(seed):
    rng = random.Random(seed)
    walked = standing_in(square("E2")).apply(Go(rng.choice([square("E2"), TRAP])))
    for _ in range(25):
        moves = [step for step in rules.steps(walked) if isinstance(step.event, Leave | Fall | Pull)]
        start, walked = walked.friend.at, rng.choice(moves).after
        assert start in {walked.friend.at, *(step.after.friend.at for step in rules.steps(walked))}
