import json

import pytest

from gamestate import save
from gamestate.tools import load_game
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


def test_a_search_says_that_it_played_no_other_person(folder):
    (folder / "two.py").write_text(
        "from tests.tools.games import corridor, flipping, is_in, things\n"
        "rules, won, new_world = flipping(), is_in(2), lambda: corridor(2, things('person', 2), door=1)"
    )
    save(load_game("two.py").start(), "two.gsave")
    for command in (("solve", "--rules"), ("check", "two.gsave", "--rules"), ("compare", "two.py")):
        assert "Only the friend's events were tried" in run(*command, "two.py").out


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


LAMPS = """
from gamestate import *
class Lamp(Template):
    on: bool = False
def new_world():
    b = WorldBuilder(seed=1)
    b.play_as(b.make("person", at=(hall := b.place("hall", "room"))))
    b.place("attic", "room")
    b.way("attic", "down", hall)
    for _ in range(6):
        b.make(Lamp(), at=hall)
    return b.build()
rules = Rules()
rules.on(Pull, Lamp)(lambda world, g, e: [Set(e.thing, "on", True)])
won = lambda world: False
"""


def test_the_games_list_of_interchangeable_templates_shortens_each_search(folder):
    (folder / "lamps.py").write_text(LAMPS)
    (folder / "alike.py").write_text(LAMPS + "interchangeable = [Lamp]")
    (folder / "wrong.py").write_text(LAMPS + "interchangeable = Lamp")

    def cases(game):
        return json.loads(run("compare", game, game, "--json").out)["cases"]

    assert run("solve", "--rules", "lamps.py", "--budget", 20).code == 3
    assert run("solve", "--rules", "alike.py", "--budget", 20).code == 1
    assert cases("alike.py") < cases("lamps.py")
    save(load_game("lamps.py").start(), "lamps.gsave")
    for command in (["solve", "--rules"], ["check", "lamps.gsave", "--rules"], ["compare", "alike.py"]):
        assert "interchangeable must be a list" in run(*command, "wrong.py").err


def test_an_event_that_could_not_be_tried_is_named(folder):
    dial = "class Dial(Event):\n    n: int\nrules.on(Dial)(lambda world, g, e: [])"
    (folder / "dial.py").write_text(LAMPS + dial)
    result = run("solve", "--rules", "dial.py")
    assert result.code == 3 and result.fails_with("Dial.n")
    assert "Dial.n" in run("compare", "dial.py", "dial.py").out
    save(load_game("dial.py").start(), "dial.gsave")
    assert "Dial.n" in run("check", "dial.gsave", "--rules", "dial.py").out
