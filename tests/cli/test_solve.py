import json

import pytest

from tests.cli.running import ROOT, TRAP, run

ADVENTURE = ROOT / "examples/adventure/game.py"
pytestmark = pytest.mark.usefixtures("folder")


def test_it_lists_the_events_that_win():
    result = run("solve", "--rules", ADVENTURE)
    assert result.code == 0
    assert result.out.startswith("Solved in 7 events:\n   1. Leave(")


def test_it_finds_the_way_to_a_place_in_a_save():
    events = json.loads(run("solve", "start.gsave", "--reach", TRAP, "--json").out)
    assert [event["dir"] for event in events] == ["E", "in", "door 3"]


def test_each_ending_has_its_own_status(folder):
    (folder / "goals.py").write_text("always = lambda world: True\nnever = lambda world: False")
    sokoban = ("solve", "--rules", ROOT / "examples/sokoban/game.py", "--goal")
    assert run(*sokoban, "goals.py:always") == (0, "The goal holds already.\n", "")
    cut_off = run(*sokoban, "goals.py:never", "--budget", 10)
    assert cut_off.code == 3 and cut_off.fails_with("budget of 10 positions")
    (folder / "empty.py").write_text("from gamestate import Rules\nrules = Rules()")
    hopeless = ("solve", "start.gsave", "--rules", "empty.py", "--goal", "goals.py:never")
    assert run(*hopeless) == (1, "There is no solution.\n", "")
    assert run(*hopeless, "--json") == (1, "null\n", "")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ((), "--goal or --reach"),
        (("--rules", ADVENTURE, "--goal", "wonn"), "did you mean won"),
        (("--goal", "square_name"), "the function square_name failed"),
        (("--reach", "world(start)(square(d4))"), "did you mean"),
        (("--reach", "world("), "column"),
        (("--budget", "0"), "--budget"),
    ],
)
def test_bad_input_gets_one_line(args, cause):
    assert run("solve", *args).fails_with(cause)
