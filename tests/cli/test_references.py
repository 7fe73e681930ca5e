"""The commands, on a game with references, rows and a listener."""

from pathlib import Path

import pytest

from gamestate import load
from tests.cli.running import play, run
from tests.inspector.games import CAMP

RULES = "--rules", "camp.py"


@pytest.fixture(autouse=True)
def camp(folder):
    Path("camp.py").write_text(CAMP)


def test_play_offers_only_what_fits_and_clears_references():
    out = play(["dismiss watch", "dismiss ann", "save after.gsave"], *RULES).out
    assert "is not a guard" in out and "Farewell." in out
    assert "dismiss bob" in out.lower() and out.lower().count("dismiss watch") == 1
    assert load("after.gsave").setting("bob", "partner") is None
    assert "Cascade[guard]" in run("show", "after.gsave", "watch").out
    assert run("check", "after.gsave", *RULES).code == 0


def test_solve_follows_a_cascade():
    result = run("solve", *RULES)
    assert result.code == 0 and "bob" in result.out and "ann" not in result.out


def test_a_changed_row_reaches_an_old_save_and_a_bad_one_is_named():
    play(["save old.gsave"], *RULES)
    Path("camp.py").write_text(CAMP.replace('"hp": 5', '"hp": 7'))
    assert "It had 7 hp." in play(["dismiss ann"], "old.gsave", *RULES).out
    Path("camp.py").write_text(CAMP.replace('"hp": 5', '"partner": "nobody"'))
    assert play([], "old.gsave", *RULES).fails_with("the row guard(veteran)", "'partner'")
