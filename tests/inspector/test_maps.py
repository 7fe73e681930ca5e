from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from gamestate import Pull, WorldBuilder
from gamestate.dressup import default_world, grid_world
from gamestate.inspector import maps
from gamestate.tools.display.layout import lay_out
from tests.house import CELLAR, DOOR, HALL, YARD
from tests.inspector.client import DRESSUP

CASTLE = "world(start)(square(E4))"
TRAP = f"{CASTLE}(castle(N))(room(3))"


def by_id(drawn):
    return {place["id"]: place for place in drawn["places"]}


def test_a_grid_is_drawn_in_a_window_around_the_friend(api_on):
    drawn = api_on(grid_world(30, 20), DRESSUP).get("map", cols=3, rows=1)
    assert (drawn["kind"], drawn["size"]) == ("grid", [30, 20])
    assert [(place["col"], place["row"], place["people"]) for place in drawn["places"]] == [
        (14, 10, 0),
        (15, 10, 1),
        (16, 10, 0),
    ]


def test_a_window_may_hang_over_the_edge_or_miss_the_grid(api_on):
    api = api_on(grid_world(3, 3), DRESSUP)
    assert list(by_id(api.get("map", col=-1, row=-1, cols=3, rows=3))) == ["world(start)(square(A1))"]
    assert api.get("map", col=2**53, row=-(2**53))["places"] == []


def test_a_room_is_shown_by_its_square_or_from_inside(api_on):
    api = api_on(default_world(), DRESSUP)
    assert list(by_id(api.get("map", at=f"{TRAP}(lever(L))", cols=1, rows=1))) == [CASTLE]
    inside = by_id(api.get("map", at=TRAP, inside="true"))
    assert TRAP in inside
    assert all(id.startswith(CASTLE) for id in inside)
    assert api.get("map", at="world(start)")["kind"] == "grid"


def test_a_game_with_no_grid_is_a_graph_that_shows_the_state_of_its_ways(api):
    drawn = api.get("map")
    hall, yard, cellar = (by_id(drawn)[str(place)] for place in (HALL, YARD, CELLAR))
    assert (drawn["kind"], drawn["partial"]) == ("graph", False)
    assert yard["row"] < hall["row"] < cellar["row"]
    assert hall["ways"] == [["N", str(YARD), "open"], ["down", str(CELLAR), "shut"]]
    assert yard["ways"][0] == ["N", "house(void)", "nowhere"]
    api.play(Pull(DOOR))
    assert by_id(api.get("map"))[str(HALL)]["ways"][1][2] == "door"


def test_a_large_graph_is_cut_to_the_nearest_places(api_on):
    builder = WorldBuilder(seed=1)
    rooms = [builder.place(f"room({number})", "room") for number in range(600)]
    for room, following in pairwise(rooms):
        builder.way(room, "on", following, back="back")
    drawn = api_on(builder.build()).get("map", at="room(300)")
    assert drawn["partial"]
    assert len(drawn["places"]) == maps.MAX_PLACES
    assert {"room(201)", "room(399)"} <= by_id(drawn).keys()


def test_an_empty_world_has_an_empty_map(api_on):
    assert api_on(WorldBuilder(seed=1).build()).get("map")["places"] == []


NAMES = st.sampled_from("abcdefgh")


@settings(max_examples=50)
@given(st.dictionaries(NAMES, st.lists(st.tuples(st.sampled_from(["N", "east", "up", "in"]), NAMES))))
def test_every_place_gets_a_cell_of_its_own_whatever_the_order(ways):
    cells = lay_out(ways)
    assert cells.keys() == ways.keys()
    assert len(set(cells.values())) == len(ways)
    assert lay_out(dict(reversed(ways.items()))) == cells
