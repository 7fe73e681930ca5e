"""What `play` shows, and its undo, why, reloading and databases."""

from pathlib import Path
from unittest.mock import patch

import pytest

from examples.sokoban import game as sokoban
from gamestate import Go, Leave, Make, Rules, Store, WorldBuilder, load, save
from gamestate.cli.keyboard import Keyboard
from gamestate.dressup import default_world, grid_world, rules
from tests.cli import workshop
from tests.cli.running import D4, E4, ROOM, TO_TRAP, TRAP, play, run
from tests.dressup.dungeons import imported_dungeon, room

pytestmark = pytest.mark.usefixtures("folder")
WORKSHOP = ("--rules", "tests.cli.workshop")


def play_around(steps, *args):
    """Play the lines among `steps`, and call the functions among them as their turn comes."""
    rest = iter(steps)

    def next_line(keyboard):
        for step in rest:
            if isinstance(step, str):
                return step
            step()

    with patch.object(Keyboard, "_piped", next_line):
        return run("play", *args)


def test_a_walk_to_the_dungeon_shows_each_change_and_is_saved():
    result = play(["look", *TO_TRAP, "pull lever(L)", "fall pit 1", "save out.gsave"], "start.gsave")
    assert (result.code, result.err) == (0, "")
    assert f"  {TRAP}(lever(L)): on false → true\n  {TRAP}(pit(1)): open false → true\n" in result.out
    assert str(load("out.gsave").friend.at) == ROOM(4)
    assert load("start.gsave") == default_world()


def test_the_list_is_shown_again_only_when_it_changes():
    assert ". fall pit(1)" not in play(TO_TRAP).out
    assert ". fall pit(1)" in play([*TO_TRAP, "pull lever l"]).last_turn
    assert "You can:" not in play(["shout hi"], *WORKSHOP).last_turn


def test_looking_shows_things_what_is_carried_and_what_is_shut():
    turn = play(["pick up brass key", "look"], *WORKSHOP).last_turn
    assert "door(1)  shut" in turn
    assert "Carrying:\n  brass" in turn
    assert "Not passable now: north, west" in turn


def test_undo_and_redo_show_their_changes():
    assert f"where {E4} → {D4}" in play(["e", "undo"]).last_turn
    assert f"where {D4} → {TRAP}" in play([*TO_TRAP, "undo 99", "redo 3"]).last_turn
    assert 'Undid "wait 500"' in play(["e", "wait 500", "undo"]).last_turn
    assert "Undid the waiting" in play(["e", "w", "undo", "wait", "undo"]).last_turn
    assert "nothing to undo" in play(["undo"]).last_turn
    assert "nothing to redo" in play(["e", "undo", "n", "redo"]).last_turn


@pytest.mark.parametrize(
    "question", ["why pit 1 open", "WHY pit(1) OPEN", "why pit 1", f"why {TRAP}(pit(1)) open"]
)
def test_why_names_the_step_the_event_and_the_rule(question):
    turn = play([*TO_TRAP, "pull lever l", "pull lever r", question]).last_turn
    assert f"step 4: Pull({TRAP}(lever(L))) by person(p1), rule trap_room" in turn


def test_why_answers_for_the_games_settings_and_for_what_never_changed():
    assert "rule pick_up" in play(["pick up iron key", "why score"], *WORKSHOP).last_turn
    assert "No step" in play(["why door open"], *WORKSHOP).last_turn
    assert 'no setting "colour": it has open' in play(["why door colour"], *WORKSHOP).last_turn


def test_help_lists_the_games_own_verbs():
    turn = play(["help"], *WORKSHOP).last_turn
    assert "pick up THING" in turn
    assert "secret" not in turn


def test_a_failing_rule_fails_only_its_move_and_a_piped_run():
    result = play(["smash door", "shout hi"], *WORKSHOP)
    assert result.fails_with("the rule smash failed", "ZeroDivisionError")
    assert "heard Shout('hi')" in result.out


def test_another_person_can_be_played():
    assert play([], *WORKSHOP, "--as", "house(yard).person(bo)").out.startswith("house(yard)")
    assert play([], *WORKSHOP, "--as", "house(yard).person(b)").fails_with("did you mean")


def test_a_world_with_nobody_in_it_answers_every_verb():
    save(WorldBuilder().build(), "empty.gsave")
    result = play(["look", "n", "map", "i", "pick up key", "wait 5"], "empty.gsave", *WORKSHOP)
    assert (result.code, result.err) == (0, "")
    assert "clock 0 → 5" in result.last_turn


def test_another_games_save_without_its_rules_says_so():
    save(workshop.new_world(), "shop.gsave")
    assert "--rules" in play([], "shop.gsave").out
    assert "--rules" not in play([], "start.gsave").out


def test_a_crowd_is_sampled_and_any_of_it_can_be_named():
    world = grid_world(3, 3)
    save(world.apply(*[Make("lever", at=world.friend.at)] * 3000), "crowd.gsave")
    with patch.object(Rules, "step", autospec=True, side_effect=Rules.step) as step:
        result = play(["pull lever", "pull lever 2999"], "crowd.gsave")
    assert step.call_count < 100
    assert len(result.out.splitlines()) < 150
    assert "and 2,976 more" in result.out
    assert "(lever(2999)): on false → true" in result.out


def test_saved_rules_take_over_and_broken_ones_do_not():
    file, source = Path("shop.py"), Path(workshop.__file__).read_text()
    file.write_text(source)
    result = play_around(
        [
            "pick up iron key",
            lambda: file.write_text(source.replace("heard", "noted")),
            "shout one",
            "1",
            lambda: file.write_text("x = 1\nrules = (\n"),
            "shout two",
            "save shop.gsave",
        ],
        *("--rules", "shop.py"),
    )
    assert "noted Shout('one')" in result.out
    assert "noted Shout('two')" in result.out
    assert "shop.py, line 2" in result.err
    assert (result.code, load("shop.gsave").setting("game", "score")) == (0, 2)


def test_play_goes_on_after_a_class_is_changed():
    file, source = Path("crates.py"), Path(sokoban.__file__).read_text()
    file.write_text(source)
    changed = source.replace("class Crate(Template): ...", "class Crate(Template):\n    weight: int = 2")
    result = play_around([lambda: file.write_text(changed), "e", "save crates.gsave"], "--rules", "crates.py")
    world = load("crates.gsave")
    assert (result.err, world.setting(world.find("crate")[0], "weight")) == ("", 2)


def test_a_database_keeps_every_move_and_its_undo():
    assert "Started" in play(TO_TRAP, "games.db").out
    result = play(["undo", "save"], "games.db")
    assert f"where {TRAP} → {ROOM(1)}" in result.out
    assert "in the database already" in result.out
    assert "not saved" not in result.out


def test_a_game_in_a_database_starts_from_a_save_only_once():
    save(grid_world(3, 3), "small.gsave")
    assert "square(B2)" in play([], "games.db", "--game", "small", "--from", "small.gsave").out
    assert play([], "games.db", "--game", "small", "--from", "start.gsave").fails_with("already")
    assert play([], "start.gsave", "--from", "small.gsave").fails_with("database")


def test_a_move_that_another_writer_got_ahead_of_is_not_made_blindly():
    def other_player():
        with Store.open("games.db", rules) as store:
            store.dispatch(Leave(D4, "E"))

    result = play_around([other_player, "go s", "go w"], "games.db")
    assert "Another player has moved" in result.out
    with Store.open("games.db", rules) as store:
        assert [store.entry(n).event.dir for n in range(1, store.length + 1)] == ["E", "W"]


def test_treasures_are_listed_by_what_they_are_and_hidden_things_as_hidden():
    save(imported_dungeon().apply(Go(room("E1"))), "dungeon.gsave")
    out = play(["open chest", "i", "drop crown", "help"], "dungeon.gsave").out
    assert "passage(1)  hidden\n" in out and "Carrying:\n  crown\n" in out and ". put down crown\n" in out
    assert "did you mean put down" in out and "put THING on PLATE" in out
