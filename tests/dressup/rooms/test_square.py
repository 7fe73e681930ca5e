import pytest

from gamestate import Carried, Make, Move, Placed, Pull, Refused, Remove, Set

from ..walking import play, square, standing_in

HERE = square("D4")
LEVER, ONE, TWO, THREE = HERE.child("lever", 1), *(HERE.child("trapdoor", n) for n in (1, 2, 3))


def wired():
    doors = [Make("trapdoor", HERE, {"open": is_open}) for is_open in (False, True, False)]
    return standing_in(HERE, *doors, Make("lever", HERE, {"works": [ONE, TWO]}))


def each(world, name):
    return [world.setting(door, name) for door in (ONE, TWO, THREE)]


def test_a_lever_flips_and_each_door_that_it_works_toggles():
    after = play(wired(), Pull(LEVER))
    assert (after.setting(LEVER, "on"), each(after, "open")) == (True, [True, False, False])


def test_a_boulder_lever_drops_its_rock_and_takes_it_back():
    dropped = play(wired().apply(Set(LEVER, "does", "boulder"), Set(LEVER, "rock", "#a8634a")), Pull(LEVER))
    assert each(dropped, "boulder") == [True, True, False]
    assert each(dropped, "rock") == ["#a8634a", "#a8634a", None]
    assert each(play(dropped, Pull(LEVER)), "boulder") == [False] * 3


def test_a_door_that_is_gone_or_in_another_place_is_not_worked():
    after = play(wired().apply(Remove(ONE), Move(TWO, Placed(square("A1")))), Pull(LEVER))
    assert (after.setting(LEVER, "on"), after.setting(TWO, "open"), after.setting(THREE, "open")) == (
        True,
        True,
        False,
    )


def test_a_carried_lever_is_refused():
    world = wired()
    with pytest.raises(Refused, match="put down"):
        play(world.apply(Move(LEVER, Carried(world.friend.id))), Pull(LEVER))
