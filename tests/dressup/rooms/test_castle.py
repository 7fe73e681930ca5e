import pytest

from gamestate import Fall, Pull, Refused, Retemplate, Set

from ..walking import CASTLE, TRAP, play, square, standing_in

PULL_BOTH = Pull(TRAP.child("lever", "L")), Pull(TRAP.child("lever", "R"))
LEFT = TRAP.child("pit", 1)


def room(number):
    return CASTLE.child("room", number)


def test_the_gate_leads_to_room_1_and_its_way_out_back_outside():
    inside = play(standing_in(square("E4")), "in")
    assert (inside.friend.at, play(inside, "out").friend.at) == (room(1), square("E4"))


@pytest.mark.parametrize(("pit", "dungeon"), [(1, 4), (2, 5)])
def test_each_pit_drops_into_its_dungeon_whose_ladder_leads_back(pit, dungeon):
    below = play(standing_in(TRAP), *PULL_BOTH, Fall(TRAP.child("pit", pit)))
    assert (below.friend.at, play(below, "out").friend.at) == (room(dungeon), TRAP)


@pytest.mark.parametrize(
    ("commands", "events", "reason"),
    [
        ([], [], "shut"),
        ([Set(LEFT, "there", False)], PULL_BOTH, "no pit"),
        ([], [*PULL_BOTH, Pull(TRAP.child("boulder_lever", "L"))], "covers"),
        ([Retemplate(room(n), "place(castleroom)(style(king))") for n in (4, 5)], PULL_BOTH, "no dungeon"),
    ],
)
def test_a_fall_that_the_old_game_would_not_allow_is_refused(commands, events, reason):
    world = play(standing_in(TRAP, *commands), *events)
    with pytest.raises(Refused, match=reason):
        play(world, Fall(LEFT))


@pytest.mark.parametrize(
    ("out", "to"), [("auto", room(1)), ("none", room(1)), ("out", square("E4")), (5, room(5))]
)
def test_a_rooms_way_out_follows_its_setting(out, to):
    assert play(standing_in(TRAP, Set(TRAP, "out", out)), "out").friend.at == to


@pytest.mark.parametrize("out", ["none", 9, 1])
def test_a_way_out_to_nowhere_or_to_the_same_room_is_refused(out):
    with pytest.raises(Refused, match="no way out"):
        play(standing_in(room(1), Set(room(1), "out", out)), "out")
