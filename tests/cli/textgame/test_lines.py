import pytest

from tests.cli.running import D4, E4, play

pytestmark = pytest.mark.usefixtures("folder")
FORKED = ("e", "in", "undo 2", "n")


def test_lines_are_listed_with_the_current_one_marked():
    assert play([*FORKED, "name Far North", "lines"]).last_turn.splitlines()[1:3] == [
        "  main: 2 steps",
        "* Far North: 1 step, from main after step 0",
    ]


@pytest.mark.parametrize("line", ["switch main", "SWITCH Main", "switch to main", '/switch "main"'])
def test_switching_shows_the_changes_and_the_new_place(line):
    turn = play([*FORKED, line]).last_turn
    assert f"→ {E4}(castle(N))(room(1))" in turn
    assert "You can:" in turn


def test_an_unnamed_line_goes_by_its_number_and_outlives_a_restart():
    play([*FORKED, "switch main"], "games.db")
    name = play(["lines"], "games.db").last_turn.splitlines()[2].partition(":")[0]
    assert "square(D3))\n" in play([f"switch {name.split()[-1]}"], "games.db").last_turn


def test_names_that_differ_only_in_case_are_told_apart():
    assert 'Switched to "MAIN"' in play([*FORKED, "name MAIN", "switch main", "switch MAIN"]).last_turn
    assert "which line?" in play([*FORKED, "name MAIN", "switch Main"]).last_turn


@pytest.mark.parametrize("line", ["switch", "switch nowhere", "name", "name main", "/"])
def test_a_wrong_name_changes_nothing(line):
    result = play([*FORKED, line, "undo"])
    assert f"square(D3)) → {D4}" in result.last_turn
    assert "Switched" not in result.out and "is now" not in result.out


def test_a_slash_gets_past_a_games_own_verb():
    result = play(["switch lamp on", "undo", "brew", "/switch main"], "--rules", "tests.cli.workshop")
    assert "heard Switch(" in result.out
    assert 'Switched to "main"' in result.last_turn
