"""What holds for every command: one sentence for an error, and text that stays text."""

import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from gamestate import Set, WorldBuilder, save
from gamestate.cli.app import OWN_COMMANDS
from gamestate.cli.terminal import say
from gamestate.dressup import default_world, grid_world
from tests.cli import workshop
from tests.cli.running import D4, ENVIRONMENT, ROOT, play, run, start

pytestmark = pytest.mark.usefixtures("folder")
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals and devices")

READERS = [["play"], ["show"], ["map"], ["check"], ["diff", "start.gsave"], ["replay"], ["log"], ["games"]]
READERS += [["prune", "--keep", "1"], ["delete", "--game", "a"], ["trace", "-o", "out.gtrace"]]
NASTY = "\x1b[2J\x1b]0;title\x07\x9b31m\r\u202e[bold]"


def test_help_lists_every_command_and_the_manual_has_each():
    listed, manual = run("--help").out, (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")
    for name in (*OWN_COMMANDS, "migrate", "export"):
        assert f"\n  {name} " in listed
        assert f"`{name}" in manual
        assert run(name, "--help").out.startswith(f"Usage: gamestate {name}")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["shwo"], "Did you mean 'show'"),
        (["show"], "SAVE"),
        (["map", "--size", "0"], "--size"),
        (["play", "--rules", "no.py"], "no.py"),
    ],
)
def test_a_wrong_command_line_gets_one_sentence(args, cause):
    assert run(*args).fails_with(cause)


@pytest.mark.parametrize("start", ["", "new_world = lambda: 1 / 0", "new_world = lambda: None"])
def test_a_game_that_cannot_start_gets_one_sentence(start):
    Path("broken.py").write_text(f"from gamestate.dressup import rules\n{start}\n")
    assert run("play", "--rules", "broken.py").fails_with("new_world")


@pytest.mark.parametrize("command", READERS, ids=lambda command: command[0])
def test_what_is_not_a_save_gets_one_sentence_and_is_left_alone(command):
    good = Path("start.gsave").read_bytes()
    files = {"empty": b"", "text": b"hello\n", "cut": good[:-9], "other.json": b'{"a": 1}'}
    for name, data in files.items():
        Path(name).write_bytes(data)
    Path("folder").mkdir()
    for name in (*files, "folder", "absent"):
        assert run(*command, name).fails_with(name)
    assert {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()} == files | {
        "start.gsave": good
    }


@pytest.mark.parametrize(
    "command", [["play"], ["show"], ["map"], ["check", "--quick", "--json"], ["diff", "start.gsave"]]
)
def test_the_json_form_and_a_database_read_as_the_save_does(command):
    save(default_world(), "start.json")
    Path("windows.json").write_bytes(
        b"\xef\xbb\xbf" + Path("start.json").read_bytes().replace(b"\n", b"\r\n")
    )
    play([], "games.db", "--from", "start.gsave")
    expected = run(*command, "start.gsave").out
    for source in ("start.json", "windows.json", "games.db"):
        assert run(*command, source).out.endswith(expected)


def test_a_saves_text_never_reaches_the_terminal_as_an_escape():
    b = WorldBuilder()
    room = b.place("house(hall)", "room", {"text": NASTY, NASTY: NASTY})
    b.way(room, NASTY, b.place(room.child("nook", NASTY), "room"))
    b.make("lamp", at=room, name=NASTY, settings={"name": NASTY})
    b.play_as(b.make("person", at=room))
    save(b.build(), "nasty.gsave")
    commands = [["show"], ["show", "--json"], ["map"], ["check"], ["diff", "start.gsave"]]
    results = [run(*command, "nasty.gsave") for command in commands]
    results += [
        run("show", "nasty.gsave", room),
        run("show", NASTY),
        play(["1", "map", "undo", "x lamp"], "nasty.gsave"),
    ]
    for result in results:
        assert (result.out + result.err).replace("\n", "").isprintable()
    assert "[bold]" in results[0].out
    assert json.loads(results[1].out)["places"][0]["settings"]["text"] == NASTY


def test_an_ascii_terminal_gets_ascii_and_exact_json():
    save(default_world().apply(Set(D4, "name", "Zoë → 🐈")), "zoe.gsave")
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    out, err = start("play", "zoe.gsave", env=ascii_only).communicate(b"go \xff\ne\n")
    assert (f"{D4} -> ".encode() in out, err) == (True, b"")
    out, _ = start("show", "zoe.gsave", "--json", env=ascii_only).communicate()
    assert {"name": "Zoë → 🐈"} in [place.get("settings") for place in json.loads(out)["places"]]


def test_a_closed_pipe_ends_the_command_quietly():
    save(grid_world(64, 64), "wide.gsave")
    with start("show", "wide.gsave") as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@posix
def test_ctrl_c_ends_a_piped_game_quietly():
    with start("play", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full to stand for a full disk")
def test_output_to_a_full_disk_gets_one_sentence():
    with open("/dev/full", "w") as full, start("map", stdout=full) as process:
        assert process.stderr.read().decode().splitlines() == ["gamestate: No space left on device"]
        assert process.wait() == 1


def test_a_command_imports_no_other_commands_libraries():
    script = "import sys, gamestate.cli as c; c.main(['show', 'start.gsave', 'game']); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script], env=ENVIRONMENT, text=True).split())
    assert "gamestate.cli.commands.saves" in modules
    assert not modules & {"rich", "flask", "psycopg", "migrations", "gamestate.cli.commands.play"}


@pytest.mark.parametrize("args", [["solve", "--reach", "house(yard)"], ["profile", "--fps", "60"]])
def test_no_verdict_is_given_on_another_games_save_without_its_rules(folder, args):
    save(workshop.new_world(), "shop.gsave")
    assert run(*args, "shop.gsave").fails_with("--rules")


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_it_is_turned_off_and_text_is_no_markup(monkeypatch, no_color):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setattr(
        sys, "stdout", screen := type("Screen", (io.StringIO,), {"isatty": lambda self: True})()
    )
    say(text := "[bold]a :smile: " * 20, "warning")
    assert screen.getvalue() == (f"{text}\n" if no_color else f"\x1b[33m{text}\x1b[0m\n")
