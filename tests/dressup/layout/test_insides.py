import pytest

from gamestate import GameStateError, dumps, loads
from gamestate.dressup import HOUSE_ROOMS, INSIDES, Inside, default_world
from migrations.dressup import export_save, import_save
from tests.legacy.saves import cell, save, thing, world

from ..walking import play, square

STATION = {"lab": Inside("station"), "garden": Inside("lab", "left", "right")}


def test_a_users_rows_give_places_ways_and_things_and_go_with_the_world():
    state = save(world({"0,0": cell("station")}, off={"garden": [thing("pine")]}))
    imported = import_save(state, insides=STATION)
    walked = loads(dumps(play(imported.world, "in", "left")))
    assert walked.place_of(imported.ids["garden", 0][0]) == walked.friend.at == square("A1").child("garden")
    assert export_save(walked)["background"]["kind"] == "garden"
    assert export_save(imported.world, ids=False) == state
    assert "lab" not in INSIDES and square("A1").child("lab") not in import_save(state).world


@pytest.mark.parametrize(
    "rows",
    [
        {"cave": Inside("forest")},
        {"a": Inside("b"), "b": Inside("a")},
        {"cellar": Inside("house")},
        {"cellar": Inside("livingroom", "out")},
        {"cellar": Inside("forest", "N")},
        {"cellar": Inside("tent", "down")},
        {"cellar": ()},
        {"cellar": Inside("")},
        {7: Inside("forest")},
    ],
    ids=str,
)
def test_a_row_that_makes_no_sense_is_refused_by_name(rows):
    with pytest.raises(GameStateError, match=f"the inside {next(iter(rows))!r}"):
        default_world(insides=rows)


@pytest.mark.parametrize(
    ("sign", "has_rooms"),
    [
        ({}, False),
        ({"background": {"room2": "kitchen"}}, False),
        ({"background": {"north_laundry": 16}}, True),
        ({"background": {"kind": "kitchen"}}, True),
        ({"deepOcean": {"made": True}}, True),
    ],
)
def test_a_house_has_its_rooms_if_the_save_is_from_a_game_that_has_them(sign, has_rooms):
    imported = import_save({"world": world({"0,0": cell("house")})} | sign).world
    assert {square("A1").child(kind) in imported for kind in HOUSE_ROOMS} == {has_rooms}
