import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamestate import Go, Leave, Make, Refused, Set, SetWay
from gamestate.dressup import default_world, refit, rules
from migrations.dressup import export_save, import_save
from tests.legacy.saves import cell, save, thing, world

from ..walking import CASTLE, TREE, play, square, standing_in

ROOM = CASTLE.child("room", 1)


def test_a_rooms_door_leads_where_its_setting_says():
    assert play(standing_in(ROOM, Set(ROOM, "door_2", 4)), "door 2").friend.at == CASTLE.child("room", 4)


def test_more_houses_are_listed_and_entered_and_fewer_are_not():
    more, fewer = (standing_in(TREE, Set(TREE, "houses", count)) for count in (6, 2))
    assert Leave(TREE, "house 6") in rules.available(more)
    assert play(more, "house 6").friend.at == TREE.child("house", 6)
    with pytest.raises(Refused):
        play(fewer, "house 3")


def test_a_house_that_is_no_longer_led_to_keeps_its_things_and_lets_the_friend_out():
    third = TREE.child("house", 3)
    left = play(standing_in(third, Make("pine", third), Set(TREE, "houses", 2)), "out")
    assert len(export_save(left)["state"]["world"]["off"]["treeroom:3"]) == 1
    assert play(left.apply(Set(TREE, "houses", 3)), "house 3").contents(third) == [
        third.child("hatch"),
        third.child("pine", 1),
        left.friend.id,
    ]


def test_a_new_house_does_not_empty_the_list_that_it_shows():
    old = import_save(save(world({"0,0": cell("treehouse")}, off={"treeroom:5": [thing("kelp")]}))).world
    grown = play(old.apply(Set(square("A1"), "houses", 5)), "house 5")
    kept = export_save(grown.apply(Make("pine", grown.friend.at)))["world"]["off"]["treeroom:5"]
    assert sorted(each["kind"] for each in kept) == ["kelp", "pine"]


def test_a_way_that_a_program_set_stays():
    world = standing_in(ROOM, SetWay(ROOM, "door 3", square("A1")), Set(ROOM, "door_2", 4))
    assert play(world, "door 2").leads(ROOM, "door 3") == square("A1")


@pytest.mark.parametrize("value", [None, "many", -3, 99, 2.6, [1], True])
@pytest.mark.parametrize(
    ("place", "name"), [(TREE, "houses"), (ROOM, "door_2"), (ROOM, "doors"), (CASTLE, "rooms")]
)
def test_a_value_that_makes_no_sense_breaks_no_move(place, name, value):
    world = default_world().apply(Set(place, name, value), Go(ROOM if place == CASTLE else place))
    assert rules.available(world)
    assert refit(world.apply(*refit(world))) == []


SMALL = import_save(
    save(
        world(
            {
                f"{n},0": cell(kind)
                for n, kind in enumerate(["treehouse", "castle", "campsite", "hut", "house"])
            }
        )
    )
).world
TARGETS = st.sampled_from(["out", "none", 1, 2, 5, 7])
KINDS = st.sampled_from(["lake", "castleroom", "hut", "tent", "house"])
CHANGES = st.one_of(
    *(
        st.builds(Set, st.just(f"world(start)(square{place})"), st.just(name), values)
        for place, name, values in [
            ("(A1)", "houses", st.integers(1, 6)),
            ("(A1)", "bridges", st.integers(0, 5)),
            ("(A1)", "ladders", st.integers(0, 6)),
            ("(C1)", "tents", st.integers(1, 3)),
            ("(D1)", "center", st.booleans()),
            ("(A1))(house(1)", "back", KINDS),
            ("(B1))(castle(N)", "rooms", st.integers(2, 8)),
            ("(B1))(castle(N))(room(1)", "doors", st.integers(0, 8)),
            ("(B1))(castle(N))(room(1)", "door_2", TARGETS),
            ("(B1))(castle(N))(room(1)", "out", TARGETS),
            ("(B1))(castle(N))(room(2)", "back", TARGETS),
            ("(E1))(livingroom", "pic2", KINDS),
        ]
    )
)


@settings(max_examples=30)
@given(st.lists(CHANGES, min_size=1, max_size=4))
def test_after_any_changes_the_ways_are_those_of_an_import_with_the_same_settings(changes):
    world = SMALL
    for change in changes:
        world = world.apply(change)
        world = world.apply(*refit(world))
    again = import_save(export_save(world)).world
    assert world.check() == []
    for id, place in again.places.items():
        ways = [
            [way for way in each.ways if not way.dir.startswith("map ")] for each in (place, world.places[id])
        ]
        assert ways[0] == ways[1]


@settings(max_examples=15)
@given(st.lists(CHANGES, min_size=1, max_size=3))
def test_leads_agrees_with_the_move_straight_after_a_change(changes):
    world, place = SMALL.apply(*changes), changes[-1].id
    place = place if place in world.places else place.child("room", 1)
    world = world.apply(Go(place))
    for dir in {way.dir for each in (world, world.apply(*refit(world))) for way in each.places[place].ways}:
        if to := world.leads(place, dir):
            assert rules.step(world, Leave(place, dir)).after.friend.at == to
        else:
            with pytest.raises(Refused):
                rules.step(world, Leave(place, dir))
