import json

import pytest

from gamestate import Make, Set, from_json, save
from gamestate.dressup import default_world, grid_world
from tests.cli.running import D4, E4, TRAP, run

pytestmark = pytest.mark.usefixtures("folder")


def test_the_tree_has_every_address_in_order_below_its_owner():
    lines = run("show", "start.gsave").out.splitlines()[1:]
    assert [line.split()[0] for line in lines] == list(map(str, default_world()))
    assert f"        {TRAP}(lever(L))  red_lever  on=false" in lines
    assert f"person(p1)  person(friend)  at {D4}" in lines


def test_a_tree_can_start_at_an_address():
    lines = run("show", "start.gsave", TRAP, "--tree").out.splitlines()
    assert [line.split()[0] for line in lines] == list(map(str, default_world().under(TRAP)))


def test_a_record_shows_its_ways_settings_and_contents():
    out = run("show", "start.gsave", "world(start).square(E4).castle(N).room(3)").out
    for part in (
        "place(castleroom)(style(trap))",
        f"out  {E4}(castle(N))(room(1))",
        '"normal"',
        f"{TRAP}(pit(2))",
    ):
        assert part in out


def test_json_gives_one_record_a_subtree_or_the_whole_world():
    lever = json.loads(run("show", "start.gsave", f"{TRAP}(lever(L))", "--json").out)
    assert (lever["template"], lever["at"], lever["settings"]) == ("red_lever", TRAP, {"on": False})
    assert len(json.loads(run("show", "start.gsave", TRAP, "--tree", "--json").out)) == 7
    assert from_json(run("show", "start.gsave", "--json").out) == default_world()


@pytest.mark.parametrize("options", [[], ["--json"], ["--tree"]])
def test_a_wrong_address_says_where_or_what_was_near(options):
    assert run("show", "start.gsave", "world(start)(square(e4))", *options).fails_with(f"did you mean {E4}")
    assert run("show", "start.gsave", "world(start", *options).fails_with("column 12")


def test_long_lists_and_values_are_cut_unless_all_is_asked_for(monkeypatch):
    monkeypatch.setattr("gamestate.cli.commands.saves._MAX_IN_A_PIPE", 100)
    world = grid_world(1, 1)
    here = world.friend.at
    save(world.apply(Set(here, "note", "x" * 5000), *[Make("rock", at=here)] * 200), "crowd.gsave")
    for args in ([], [here]):
        cut, whole = (run("show", "crowd.gsave", *args, *more).out for more in ([], ["--all"]))
        assert "more" in cut.splitlines()[-1]
        assert ("rock(200)" in cut, "rock(200)" in whole, "x" * 5000 in cut) == (False, True, False)
    assert "x" * 5000 in whole
