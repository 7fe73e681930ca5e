import json

import pytest

import gamestate as gs
from tests.cli.running import D4, E4, play, run

pytestmark = pytest.mark.usefixtures("folder")


def test_changes_are_listed_by_address():
    play(["e", "save east.json"])
    assert run("diff", "start.gsave", "east.json") == (0, f"person(p1): where {D4} → {E4}\n", "")
    [change] = json.loads(run("diff", "start.gsave", "east.json", "--json").out)
    assert (change["address"], change["new"]["at"]) == ("person(p1)", E4)
    assert run("diff", "start.gsave", "east.json", "--exit-code").code == 1


def test_equal_saves_have_no_differences():
    assert run("diff", "start.gsave", "start.gsave", "--exit-code") == (0, "No differences.\n", "")


def test_two_games_in_one_database_can_be_compared():
    play([], "games.db", "--game", "a")
    play(["e"], "games.db", "--game", "b")
    assert f"{D4} → {E4}" in run("diff", "games.db", "games.db", "--game", "a", "--game-b", "b").out


def test_a_long_map_shows_only_the_entries_that_differ():
    rooms = {f"room {n}": {"lit": False, "size": n} for n in range(500)}
    world = gs.load("start.gsave")
    gs.save(world.apply(gs.Set(D4, "rooms", rooms)), "a.gsave")
    gs.save(
        world.apply(gs.Set(D4, "rooms", rooms | {"room 400": {"lit": True, "size": 400}, "new": 1})),
        "b.gsave",
    )
    changed = '{"room 400": {"lit": false}} → {"room 400": {"lit": true}, "new": 1}'
    assert run("diff", "a.gsave", "b.gsave").out == f"{D4}: rooms, in part, {changed}\n"
