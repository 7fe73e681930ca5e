import json

import pytest

from gamestate import GameStateError, dumps, loads
from gamestate.dressup import Dir, default_world, grid_world, rules, square_position
from gamestate.dressup.templates import CONTAINERS, FIXTURES

from .walking import places_reached, play, square


def test_the_default_world_has_the_published_addresses_and_templates(shared):
    published = json.loads((shared / "data" / "published-world.json").read_text())
    addresses, world = published["addresses"], default_world()
    places = {str(id) for id, place in world.places.items() if place.template not in CONTAINERS}
    things = {str(id) for id, thing in world.instances.items() if thing.template not in FIXTURES}
    assert places == set(addresses["places"])
    assert things == {*addresses["things"], str(world.friend.id)}
    for each in (world, grid_world(1, 1)):
        templates = {name for name in each.templates if name.startswith(("place", "person"))}
        assert templates == {*addresses["place_templates"], *addresses["person_templates"]}
    for row in published["squares"]:
        place = world.places[square(row["square"])]
        assert place.template == f"place({row['kind']})"
        assert [way.dir for way in place.ways if way.dir in list(Dir)] == row["ways"]


def test_the_default_world_is_sound_and_the_same_every_time():
    world = default_world()
    assert world.check() == []
    assert (len(world.find("place")), len(world.instances)) == (64, 68 + 22 + 1)
    assert loads(dumps(world)) == default_world()
    assert default_world(seed=None).seed != default_world(seed=None).seed


def test_all_sixty_places_on_the_grid_are_reached_by_events_alone():
    world = default_world()
    on_the_grid = {id for id in world.find("place") if id.kind != "elsewhere"}
    assert len(on_the_grid) == 60
    assert places_reached(world) == on_the_grid


@pytest.mark.parametrize(("cols", "rows"), [(1, 1), (3, 3), (28, 2)])
def test_a_grid_has_a_way_to_every_neighbour_and_the_friend_in_the_middle(cols, rows):
    world = grid_world(cols, rows)
    assert world.check() == world.dangling() == []
    assert square_position(world.friend.at) == (cols // 2, rows // 2)
    assert [world.setting("world(start)", name) for name in ("cols", "rows")] == [cols, rows]
    assert len(places_reached(world)) == cols * rows


def test_the_middle_of_a_grid_has_eight_moves_and_a_corner_three():
    world = grid_world(3, 3)
    assert [event.dir for event in rules.available(world)] == list(Dir)
    assert [event.dir for event in rules.available(play(world, "NW"))] == ["E", "SE", "S"]


@pytest.mark.parametrize("size", [(0, 3), (3, -1), (2.0, 2), ("3", 3), (10**6, 10**6)])
def test_a_grid_of_no_sensible_size_is_refused(size):
    with pytest.raises(GameStateError, match="a grid is"):
        grid_world(*size)
