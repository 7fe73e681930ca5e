import pytest
from hypothesis import given

import gamestate as gs
from tests.house import HALL, LAMP, house, values


@pytest.mark.parametrize("settings", [None, {"on": False}, {"on": True}])
def test_flipping_twice_gives_an_equal_world_and_equal_bytes(settings):
    world, lamp = house().apply(gs.Make("lamp(red)", HALL, settings)), HALL.child("lamp", 2)
    back = world.apply(gs.Flip(lamp), gs.Flip(lamp))
    assert back == world and gs.dumps(back) == gs.dumps(world)


@given(values, values)
def test_writing_what_a_setting_reads_as_changes_nothing(default, other):
    world = house().apply(gs.Define("lamp", {"x": default}))
    assert gs.diff(world, world.apply(gs.Set(LAMP, "x", other), gs.Set(LAMP, "x", default))) == []
    assert world.apply(gs.Make("lamp", HALL, {"x": default})) == world.apply(gs.Make("lamp", HALL))


def test_a_setting_that_a_new_default_has_caught_up_with_survives_saves_and_patches():
    world = house().apply(gs.Flip(LAMP), gs.Define("lamp", {"on": True}))
    for copy in (gs.from_json(gs.to_json(world)), gs.patch(house(), gs.diff(house(), world))):
        assert copy == world and copy.apply(gs.Define("lamp", {"on": False})).setting(LAMP, "on") is True


@pytest.mark.parametrize("default", [False, True])
def test_a_builder_gives_the_same_world_whenever_the_defaults_are_given(default):
    worlds = []
    for late in (False, True):
        builder = gs.WorldBuilder(seed=1)
        builder.template("lamp", {"on": default != late})
        builder.make("lamp", builder.place(HALL, "room"), settings={"on": False})
        builder.template("lamp", {"on": default})
        worlds.append(builder.build())
    assert worlds[0] == worlds[1] == worlds[1].apply(gs.Flip(LAMP), gs.Flip(LAMP))
    assert worlds[1].setting(LAMP, "on") is False
