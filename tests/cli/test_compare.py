import json

import pytest

from gamestate import save
from gamestate.dressup import grid_world
from tests.cli.running import run

STUCK = """
from gamestate import Say
from gamestate.dressup import rules
rules = rules.replace("trap_room", lambda s, g, e: [Say("\\x1b[2JStuck.")])
"""


@pytest.fixture(autouse=True)
def stuck(folder):
    (folder / "stuck.py").write_text(STUCK)


def test_rules_that_agree_give_the_number_of_cases_and_what_was_not_reached():
    save(grid_world(2, 2), "grid.gsave")
    code, out, _ = run("compare", "gamestate.dressup", "stuck.py", "grid.gsave")
    assert code == 0
    assert "agree in all 16 cases" in out and "no case reached: castle, doorway, first_visit," in out


def test_a_search_that_was_cut_off_says_so():
    args = ("compare", "gamestate.dressup", "gamestate.dressup", "--budget", 20)
    assert "the budget of 20 positions ran out" in run(*args).out
    assert json.loads(run(*args, "--json").out)["complete"] is False


def test_rules_that_differ_give_the_trace_and_both_outcomes():
    code, out, _ = run("compare", "stuck.py", "gamestate.dressup")
    assert code == 1
    assert out.startswith("The rules differ after 4 events:")
    assert "stuck.py:\n  says: \\u001b[2JStuck.\n" in out and "on false → true" in out


def test_a_difference_as_json_holds_the_events():
    found = json.loads(run("compare", "gamestate.dressup", "stuck.py", "--json").out)
    assert [event["type"] for event in found["trace"]] == ["Leave", "Leave", "Leave", "Pull"]


def test_rules_that_do_not_load_are_reported_with_their_line(folder):
    (folder / "broken.py").write_text("\n\ndef (")
    assert run("compare", "gamestate.dressup", "broken.py").fails_with("broken.py, line 3")


@pytest.mark.parametrize("more", ["", "rules.on(Brew)(lambda world, g, e: 1 // 0)"])
def test_rules_that_were_never_seen_to_work_are_not_said_to_agree(folder, more):
    (folder / "idle.py").write_text(
        "from gamestate import Rules, WorldBuilder\nfrom tests.cli.workshop import Brew\n"
        f"rules, new_world = Rules(), WorldBuilder().build\n{more}"
    )
    assert run("compare", "idle.py", "idle.py").fails_with("nothing was compared")
