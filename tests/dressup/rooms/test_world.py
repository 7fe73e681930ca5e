import pytest

from gamestate import Go, Leave, MakePlace, Refused, SetWay, Symbol
from gamestate.dressup import Dir, default_world, rules
from gamestate.dressup.rooms.world import world_state

from ..walking import TRAP, play, square, standing_in


def test_138_of_the_default_worlds_140_ways_can_be_walked():
    world = default_world()
    squares = world_state(world, Leave(square("D4"), "N")).squares
    ways = {(id, way.dir) for id, place in squares.items() for way in place.ways if way.dir in list(Dir)}
    events = (event for id in squares for event in rules.available(world.apply(Go(id))))
    walked = {(event.place, event.dir) for event in events if isinstance(event, Leave)}
    assert (len(squares), len(ways)) == (31, 140)
    assert ways - walked == {(square("B4"), "NW"), (square("B6"), "S")}
    assert TRAP not in squares


@pytest.mark.parametrize("cut", [SetWay(square("D4"), "E", None), SetWay(square("E4"), "W", None)])
def test_a_move_needs_a_way_and_a_way_back(cut):
    with pytest.raises(Refused, match="no way"):
        play(default_world().apply(cut), "E")


@pytest.mark.parametrize(("start", "dir"), [("A4", "S"), ("A5", "N")])
def test_the_waterfalls_north_side_is_closed_whatever_its_ways_say(start, dir):
    ways = SetWay(square("A4"), "S", square("A5")), SetWay(square("A5"), "N", square("A4"))
    with pytest.raises(Refused):
        play(standing_in(square(start), *ways), dir)


def test_a_link_to_another_world_needs_no_way_back():
    moon = Symbol("world(moon)(square(A1))")
    world = standing_in(square("F5"), MakePlace(moon, "place(desert)"), SetWay(square("F5"), "E", moon))
    assert play(world, Dir.E).friend.at == moon
