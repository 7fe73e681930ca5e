import re

import pytest

from gamestate import Go, WorldBuilder, save
from gamestate.dressup import default_world, grid_world
from tests.cli import workshop
from tests.cli.running import TRAP, run

pytestmark = pytest.mark.usefixtures("folder")


def cells(*args):
    return [row for line in run("map", *args).out.splitlines() if (row := re.findall(r"\[ *(\S+) *\]", line))]


def test_every_square_is_drawn_in_its_row_and_the_friend_is_marked():
    rows = cells("start.gsave")
    assert rows[3] == ["A4", "B4", "C4", "@D4", "E4"]
    squares = {place.name for place in default_world().places if place.kind == "square"}
    assert {name.lstrip("@") for row in rows for name in row} == squares


def test_a_friend_indoors_is_marked_on_the_square_outside():
    save(default_world().apply(Go(TRAP)), "inside.gsave")
    assert "@E4" in cells("inside.gsave")[3]
    assert f"@ you, at {TRAP}" in run("map", "inside.gsave").out


def test_a_large_grid_is_drawn_around_the_friend_or_an_address():
    save(grid_world(40, 40), "wide.gsave")
    assert cells("wide.gsave", "--size", 3) == [
        ["T20", "U20", "V20"],
        ["T21", "@U21", "V21"],
        ["T22", "U22", "V22"],
    ]
    assert cells("wide.gsave", "--size", 2, "--at", "world(start).square(AN40)") == [
        ["AM39", "AN39"],
        ["AM40", "AN40"],
    ]
    assert "goes on" in run("map", "wide.gsave").out
    assert "goes on" not in run("map", "wide.gsave", "--size", 40).out


def test_a_game_with_no_grid_is_laid_out_by_its_ways():
    b = WorldBuilder()
    a, east, south = (b.place(f"house({name})", "room") for name in ("a", "east", "south"))
    b.way(a, "east", east)
    b.way(a, "South", south, back="north")
    b.way(south, "NE", east, back="SW")
    b.way(a, "up", south)
    save(b.build(), "house.gsave")
    assert run("map", "house.gsave").out.splitlines()[:5] == [
        "[   a    ]-->[  east  ]",
        "   room         room",
        "    |      /",
        "[ south  ]",
        "   room",
    ]
    assert "up  house(south)" in run("map", "house.gsave").out


def test_a_shut_door_is_marked():
    save(workshop.new_world(), "shop.gsave")
    assert run("map", "shop.gsave").out.splitlines()[2].strip() == "#"


def test_a_world_with_no_places_gets_a_sentence():
    save(WorldBuilder().build(), "empty.gsave")
    assert run("map", "empty.gsave").fails_with("no places")


def test_a_way_is_drawn_only_in_the_direction_that_it_points():
    b = WorldBuilder()
    a, east = b.place("house(a)", "room"), b.place("house(b)", "room")
    b.way(a, "E", east)
    b.way(east, "N", a)
    save(b.build(), "house.gsave")
    assert run("map", "house.gsave").out.splitlines()[0] == "[   a    ]-->[   b    ]"
