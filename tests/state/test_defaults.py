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
