"""`play` loses no unsaved moves at a terminal, and replaces no file that is not its own."""

import os
import shlex
import signal
import sys
from pathlib import Path

import pytest

from gamestate import load, peek, save
from gamestate.dressup import default_world, grid_world
from tests.cli.running import D4, E4, play, start
from tests.cli.textgame.test_session import play_around

pytestmark = pytest.mark.usefixtures("folder")


def at(path):
    return str(load(path).friend.at)


def test_save_alone_writes_the_file_being_played_and_keeps_its_summary():
    save(default_world(), "mine.gsave", summary={"title": "Mine"})
    assert play(["e", "save", "w", "e", "SAVE ./mine.gsave"], "mine.gsave").code == 0
    assert (at("mine.gsave"), peek("mine.gsave").summary) == (E4, {"title": "Mine"})


@pytest.mark.parametrize("typed", ["My Game.gsave", "as My Game.gsave", '"My Game.gsave"', "'My Game.gsave'"])
def test_a_name_keeps_its_case_and_spaces(typed):
    play(["e", f"save {typed}"])
    assert "My Game.gsave" in os.listdir()


@pytest.mark.parametrize("verb", ["save", "trace"])
@pytest.mark.parametrize("name", ["notes.txt", "start.gsave"])
def test_another_file_is_replaced_only_when_told_to(verb, name):
    Path("notes.txt").write_text("my notes")
    before = Path(name).read_bytes()
    assert play(["e", f"{verb} {name}", "y"]).fails_with(name, f"{verb}! {name}")
    play(["e", f"{verb} {name}", "n", "quit", "no"], terminal=True)
    assert Path(name).read_bytes() == before
    assert play(["e", f"{verb}! {name}"]).code == 0
    assert Path(name).read_bytes() != before


def test_at_a_terminal_a_yes_replaces_it():
    play(["e", "save start.gsave", "YES"], terminal=True)
    assert at("start.gsave") == E4


def test_a_trace_does_not_replace_the_save_being_played():
    assert play(["trace start.gsave"], "start.gsave").fails_with("left alone")


def test_a_save_that_changed_meanwhile_is_left_alone():
    result = play_around(["e", lambda: save(grid_world(3, 3), "start.gsave"), "save"], "start.gsave")
    assert result.fails_with("left alone")
    assert load("start.gsave") == grid_world(3, 3)


def test_a_database_is_never_replaced():
    assert play(["e", "save! games.db"], "games.db").fails_with("database")
    assert E4 in play([], "games.db").out


@pytest.mark.parametrize("line", ["save", "save nowhere/x.gsave", "save .", "trace"])
def test_a_save_that_fails_fails_a_piped_run_but_play_goes_on(line):
    result = play([line, "e"])
    assert result.fails_with("gamestate: ")
    assert E4 in result.last_turn


def test_a_pipe_writes_nothing_unasked_and_says_so():
    assert "not saved" in play(["e"], "start.gsave").out
    assert "not saved" not in play(["e", "undo"], "start.gsave").out
    assert os.listdir() == ["start.gsave"]


@pytest.mark.parametrize(
    ("lines", "files"),
    [
        (["quit"], {"start.gsave": D4}),
        (["e", "quit", "no"], {"start.gsave": D4}),
        (["e", "quit", "y"], {"start.gsave": E4}),
        (["e", "quit", "", "quit", "cancel", "save b.gsave", "quit"], {"start.gsave": D4, "b.gsave": E4}),
        (["e"], {"start.gsave": D4, "start-unsaved-1.gsave": E4}),
    ],
)
def test_at_a_terminal_only_a_plain_no_throws_moves_away(lines, files):
    assert play(lines, "start.gsave", terminal=True).code == 0
    assert {str(path): at(path) for path in Path().glob("*.gsave")} == files


def test_a_rescue_gives_the_command_that_goes_on_and_later_ones_use_the_same_file():
    options = ["--rules", "gamestate.dressup", "--as", str(default_world().friend.id)]
    command = ["play", "start.gsave", *options]
    for line, square in (("e", E4), ("w", D4), ("e", E4)):
        command = shlex.split(play([line], *command[1:], terminal=True).out.splitlines()[-1])[1:]
        assert command == ["play", os.path.abspath("start-unsaved-1.gsave"), *options]
        assert at("start-unsaved-1.gsave") == square


def test_a_rescue_leaves_an_earlier_one_alone_unless_it_went_on_from_it():
    for line in "es":
        play([line], "start.gsave", terminal=True)
    assert at("start-unsaved-1.gsave") == E4 != at("start-unsaved-2.gsave")


def test_a_failed_save_on_the_way_out_returns_to_the_game():
    result = play(["e", "quit", "y", "nowhere/x.gsave", "quit", "y", "x.gsave"], terminal=True)
    assert "cannot write" in result.err
    assert at("x.gsave") == E4


def test_a_closed_terminal_ends_the_game_even_where_nothing_can_be_written(monkeypatch):
    monkeypatch.setattr(os, "replace", lambda *paths: os.rename("absent", "too"))
    if sys.platform != "win32":
        assert play(["e"], terminal=True).fails_with("cannot write")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")
@pytest.mark.parametrize("stop", ["SIGHUP", "SIGTERM"])
def test_unsaved_moves_survive_a_closing_terminal(stop):
    keyboard, terminal = os.openpty()
    with start("play", stdin=terminal) as process:
        os.write(keyboard, b"e\n")
        next(line for line in process.stdout if b"where" in line)
        process.send_signal(getattr(signal, stop))
        assert process.communicate(timeout=60)[1] == b""
    os.close(keyboard), os.close(terminal)
    assert at("unsaved-1.gsave") == E4


def test_save_game_names_no_file():
    play(["e", "save game"], "start.gsave")
    assert at("start.gsave") == E4 and not os.path.exists("game")
