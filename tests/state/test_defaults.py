import pytest
from hypothesis import given

import gamestate as gs
from tests.house import HALL, LAMP, house, values


@pytest.mark.parametrize("settings", [None, {"on": False}, {"on": True}])
def test_flipping_twice_gives_the_same_position_and_an_equal_world_if_it_was_written(settings):
    world, lamp = house().apply(gs.Make("lamp(red)", HALL, settings)), HALL.child("lamp", 2)
    back = world.apply(gs.Flip(lamp), gs.Flip(lamp))
    assert back.key() == world.key()
    assert (back == world) == (gs.dumps(back) == gs.dumps(world)) == (settings is not None)


@given(values, values)
def test_a_write_sticks_even_if_it_equals_the_default(default, other):
    world = house().apply(gs.Define("lamp", {"x": default}), gs.Define("torch", {"x": other}))
    written = world.apply(gs.Set(LAMP, "x", default))
    assert written.key() == world.key()
    for copy in (written, gs.loads(gs.dumps(written)), gs.from_json(gs.to_json(written))):
        for change in (gs.Define("lamp", {"x": other}), gs.Retemplate(LAMP, "torch")):
            assert gs.same(gs.thaw(copy.apply(change).setting(LAMP, "x")), default)
            assert gs.same(gs.thaw(copy.apply(gs.Unset(LAMP, "x"), change).setting(LAMP, "x")), other)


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
