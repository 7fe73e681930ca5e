import pytest

from gamestate import Go, Pull, Refused

from ..walking import TREE, play, standing_in

HOUSE = TREE.child("house", 3)
HATCH = HOUSE.child("hatch")


def test_a_pull_shuts_an_open_hatch_and_opens_a_shut_one():
    world = standing_in(HOUSE)
    assert play(world, Pull(HATCH)).setting(HATCH, "open") is False
    assert play(world, Pull(HATCH), Pull(HATCH)) == world


def test_a_shut_hatch_blocks_its_ladder_both_ways():
    assert play(standing_in(HOUSE), "down", "up").friend.at == HOUSE
    shut = play(standing_in(HOUSE), Pull(HATCH))
    below = shut.apply(Go(TREE.child("house", 1)))
    for world, dir in ((shut, "down"), (below, "up")):
        with pytest.raises(Refused, match="shut"):
            play(world, dir)


def test_a_hatch_cannot_be_pulled_from_below():
    with pytest.raises(Refused, match="room above"):
        play(standing_in(TREE.child("house", 1)), Pull(HATCH))
