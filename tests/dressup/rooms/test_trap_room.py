import pytest

from gamestate import Flip, Move, Pull, Refused, Set, SetAside, Swing
from gamestate.dressup import rules
from gamestate.dressup.layout.castles import wire
from gamestate.dressup.rooms.trap_room import trap_room_state

from ..walking import CASTLE, TRAP, play, square, standing_in

RED, BLUE = TRAP.child("lever", "L"), TRAP.child("boulder_lever", "L")
LEFT, RIGHT = TRAP.child("pit", 1), TRAP.child("pit", 2)


def covered(world):
    return [pit.covered for pit in trap_room_state(world, Pull(RED)).pits]


@pytest.mark.parametrize(("wiring", "pit"), [("normal", LEFT), ("reversed", RIGHT)])
def test_a_red_lever_flips_and_swings_the_pit_wired_to_it(wiring, pit):
    world = standing_in(TRAP, Set(TRAP, "wiring", wiring))
    assert list(rules.step(world, Pull(RED)).commands) == [Flip(RED), Swing(pit, True)]
    assert play(world, Pull(RED), Pull(RED)) == world


def test_a_lever_leaves_the_other_castle_alone():
    after = play(standing_in(TRAP), Pull(RED))
    assert not after.setting(square("E6").child("castle", "N").child("room", 3).child("lever", "L"), "on")


def test_random_wiring_gives_the_old_games_sides_for_its_seeds():
    known = {1: "RL", 2: "RR", 3: "LR", 7: "LL", 11: "RR", 42: "RR", 999: "LR"}
    assert {seed: "".join(wire("random", seed)) for seed in known} == known


def test_a_door_wires_a_random_room_anew_and_its_lids_follow():
    world = standing_in(TRAP, Set(TRAP, "wiring", "random"), Flip(RED))
    seen = set()
    for _ in range(30):
        world = play(world, "out", "door 3")
        sides = wire("random", world.setting(TRAP, "lever_seed"))
        assert [world.setting(pit, "open") for pit in (LEFT, RIGHT)] == [side == "L" for side in sides]
        seen.add(sides)
    assert len(seen) == 4


def test_a_blue_lever_drops_a_boulder_and_then_lifts_it():
    dropped = play(standing_in(TRAP), Pull(BLUE))
    assert (covered(dropped), dropped.setting(BLUE, "on")) == ([True, False], False)
    lifted = play(dropped, Pull(BLUE))
    assert (lifted.find("rock", within=CASTLE), lifted.setting(BLUE, "on")) == ([], True)


@pytest.mark.parametrize("shift", [lambda rock: Set(rock, "x", 0), lambda rock: Move(rock, SetAside())])
def test_a_boulder_that_is_moved_away_uncovers_its_pit_and_is_not_lifted(shift):
    rock = TRAP.child("rock", 1)
    world = play(standing_in(TRAP), Pull(BLUE)).apply(shift(rock))
    assert covered(world) == [False, False]
    assert rock in play(world, Pull(BLUE), Pull(BLUE))


def test_a_blue_lever_with_no_pit_goes_down_once_and_is_then_refused():
    down = play(standing_in(TRAP, Set(LEFT, "there", False)), Pull(BLUE))
    assert not down.setting(BLUE, "on")
    with pytest.raises(Refused):
        play(down, Pull(BLUE))
