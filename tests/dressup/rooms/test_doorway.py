import pytest

from gamestate import Go, Leave, Set, Unset
from gamestate.dressup import HOUSE_ROOMS, default_world, rules
from migrations.dressup import export_save, import_save
from tests.legacy.saves import cell, passage, save, world

from ..walking import TREE, places_reached, play, square, standing_in


def shown(world):
    state = export_save(world)
    state = state.get("state", state)
    return state["background"]["kind"], state["world"]["at"]


def test_a_picture_leads_to_the_nearest_place_of_its_kind():
    living_room = standing_in(square("D5").child("livingroom"))
    assert [play(living_room, way).friend.at for way in ("picture 1", "picture 2")] == [
        square("D6"),
        square("C2"),
    ]


def test_a_door_to_another_squares_inside_keeps_the_square_and_later_doors_are_found_from_it():
    cells = {"0,0": cell("house"), "1,0": cell("lake"), "5,0": cell("lake")}
    cells["6,0"] = cell("forest", things=[passage(to="livingroom")])
    inside = play(import_save(save(world(cells), "6,0")).world, "passage 1")
    assert (inside.friend.at, shown(inside)) == (square("A1").child("livingroom"), ("livingroom", "6,0"))
    for each in (inside, import_save(export_save(inside)).world):
        assert play(each, "picture 1").friend.at == square("F1")
        assert shown(play(each, "out", "in")) == ("livingroom", "0,0")


def test_a_walk_through_a_picture_and_out_leaves_no_trace_but_its_trip():
    house = standing_in(TREE.child("house", 2))
    assert (
        play(house, "picture 2", "out").apply(Unset(house.friend.id, "trips")).key()
        == standing_in(square("D5")).key()
    )


def test_the_imaginations_map_shows_every_kind_of_place_that_the_world_has():
    world = standing_in("world(start)(elsewhere(imagination))")
    kinds = {world[step.after.friend.at].template.split(")")[0] for step in rules.steps(world)}
    assert kinds | {"place(imagination"} == {world[id].template.split(")")[0] for id in world.find("place")}


def test_the_six_rooms_of_the_house_are_reached_once_they_are_added():
    added = places_reached(default_world(insides=HOUSE_ROOMS)) - places_reached(default_world())
    assert added == {square("D5").child(kind) for kind in HOUSE_ROOMS}


@pytest.mark.parametrize(
    ("file", "ways", "expected"),
    [
        ("tent-on-map", ["tent 1"], ("tent", "0,6")),
        ("tent-on-map", ["tent 1", "out"], ("campsite", "1,4")),
        ("door-to-kind", ["passage 1"], ("cave", "5,4")),
        ("door-to-kind", ["passage 1", "in", "out"], ("cave", "5,4")),
        ("door-to-kind", ["passage 1", "out"], ("waterfall", "0,4")),
        ("kitchen", ["right", "right", "right", "down", "right"], ("furnace", "3,4")),
    ],
)
def test_real_saves_go_through_doorways_as_the_old_game_does(shared, file, ways, expected):
    assert shown(play(import_save(shared / f"faults/{file}.json").world, *ways)) == expected


def test_the_whole_deep_ocean_of_a_real_save_is_within_reach(shared):
    world = import_save(shared / "faults/backpack.json").world
    deep = set(world.find("place(deepsea)"))
    assert len(deep) == 8 and deep <= places_reached(world)
    dived = play(world.apply(Go(square("A4"))), "down")
    assert (dived.friend.at in deep, play(dived, "up").friend.at) == (True, square("A4"))


def test_a_changed_picture_leads_to_its_new_kind_even_if_no_square_has_it():
    room = square("D5").child("livingroom")
    world = standing_in(room, Set(room, "pic1", "desert"), Set(room, "pictures", 4))
    assert Leave(room, "picture 4") in rules.available(world)
    assert shown(play(world, "picture 1")) == ("desert", "3,4")
