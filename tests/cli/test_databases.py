"""log, trace, replay, games, prune, backup and delete."""

import json
from pathlib import Path

import pytest

import gamestate
from gamestate import Store, save
from gamestate.dressup import rules
from tests.cli import workshop
from tests.cli.running import D4, TO_TRAP, TRAP, play, run

WORKSHOP = ("--rules", "tests.cli.workshop")


@pytest.fixture(autouse=True)
def played(folder):
    play([*TO_TRAP, "pull lever l"], "games.db")


def steps(*args):
    return [entry["step"] for entry in json.loads(run("log", "games.db", "--json", *args).out)]


def test_the_log_has_each_step_with_its_rule_and_changes():
    out = run("log", "games.db").out
    assert out.startswith(f"step 1: Leave({D4}, 'E') by person(p1), rule world\n  person(p1): where")
    assert out.endswith(f"  {TRAP}(pit(1)): open false → true\n")
    assert (steps(), steps("-n", 2), steps("-n", 9)) == ([1, 2, 3, 4], [3, 4], [1, 2, 3, 4])


def test_the_log_leaves_out_undone_steps_and_says_so():
    play(["undo"], "games.db")
    assert steps() == [1, 2, 3]
    assert "1 undone step" in run("log", "games.db").out


def test_the_log_reads_the_same_without_the_games_rules():
    play(["use brass key on door", "shout hi"], "shop.db", *WORKSHOP)
    for options in ([], ["--json"]):
        assert run("log", "shop.db", *options) == run("log", "shop.db", *options, *WORKSHOP)


def test_a_trace_from_a_database_or_from_play_replays():
    assert "Wrote 4 steps" in run("trace", "games.db", "-o", "a.gtrace").out
    assert "Wrote 1 step" in run("trace", "games.db", "-o", "last.gtrace", "-n", 1).out
    play([*TO_TRAP, "pull lever l", "trace b.gtrace"])
    for source in ("a.gtrace", "b.gtrace", "games.db"):
        assert run("replay", source) == (0, "Replayed 4 steps, with no difference.\n", "")


def test_a_replay_names_the_first_step_and_address_that_differ():
    Path("stuck.py").write_text(
        "from gamestate import Flip, dressup\n"
        "rules = dressup.rules.replace('trap_room', lambda s, g, e: [Flip(e.thing)])\n"
    )
    assert run("replay", "games.db", "--rules", "stuck.py").fails_with("step 4", f"{TRAP}(pit(1))")


def test_a_trace_replaces_a_file_only_when_forced_and_a_database_never():
    assert run("trace", "games.db", "-o", "start.gsave").fails_with("--force")
    assert run("trace", "games.db", "-o", "games.db", "--force").fails_with("database")
    assert run("trace", "games.db", "-o", "start.gsave", "--force").code == 0


def test_games_are_listed_and_deleted():
    play([], "games.db", "--game", "slot 2")
    assert run("games", "games.db").out == "default\nslot 2\n"
    assert run("delete", "games.db", "--game", "slot2").fails_with("did you mean slot 2")
    assert run("delete", "games.db", "--game", "default").code == 0
    assert json.loads(run("games", "games.db", "--json").out) == ["slot 2"]


def test_a_backup_has_every_game_and_replaces_games_only_when_forced():
    play([], "games.db", "--game", "slot 2")
    assert run("backup", "games.db", "copy.db").out == "Copied 2 games of games.db to copy.db.\n"
    assert run("log", "copy.db") == run("log", "games.db")
    run("delete", "games.db", "--game", "slot 2")
    assert run("backup", "games.db", "-o", "copy.db").fails_with("--force")
    assert Store.games("copy.db") == ["default", "slot 2"]
    assert run("backup", "games.db", "-o", "copy.db", "--force").code == 0
    assert Store.games("copy.db") == ["default"]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["games.db"], "name one file"),
        (["games.db", "games.db", "--force"], "being copied"),
        (["games.db", "start.gsave", "--force"], "not a database"),
        (["start.gsave", "copy.db"], "not a database"),
        (["typo.db", "copy.db"], "no such database"),
        (["games.db", "no/copy.db"], "folder"),
    ],
)
def test_a_backup_that_cannot_be_made_changes_no_file(args, words):
    files = {path: path.read_bytes() for path in Path().iterdir()}
    assert run("backup", *args).fails_with(words)
    assert {path: path.read_bytes() for path in Path().iterdir()} == files


def test_an_only_game_is_read_without_its_name_but_never_pruned():
    play(["e"], "one.db", "--game", "mine")
    assert "step 1" in run("log", "one.db").out
    assert run("prune", "one.db", "--keep", 0).fails_with("mine")


def test_pruning_keeps_the_world_and_the_latest_steps():
    before = run("show", "games.db", "--json")
    assert run("prune", "games.db", "--keep", 1).out == "Forgot 3 steps, and kept 1.\n"
    assert (steps(), run("show", "games.db", "--json")) == ([4], before)
    assert run("replay", "games.db").code == 0


@pytest.mark.parametrize("args", [["delete", "--game", "default"], ["prune", "--keep", "0"]])
def test_a_terminal_is_asked_before_history_goes(args):
    assert run(*args, "games.db", input=b"n\n", terminal=True).fails_with("nothing was")
    assert steps() == [1, 2, 3, 4]
    assert run(*args, "games.db", input=b"y\n", terminal=True).code == 0


def test_only_play_upgrades_a_database_and_no_command_upgrades_a_file():
    Path("two.py").write_text(
        "from gamestate import Set\nfrom tests.cli.workshop import rules\n"
        "upgrades = {1: lambda world: world.apply(Set('game', 'lives', 3))}\n"
    )
    save(workshop.new_world(), "shop.gsave")
    play(["shout hi"], "shop.db", *WORKSHOP)
    for source in ("shop.gsave", "shop.db"):
        assert "lives" in run("show", source, "game", "--rules", "two.py").out
        assert "lives" not in run("show", source, "game").out
    assert "nothing to undo" in play(["undo"], "shop.db", "--rules", "two.py").out
    with Store.open("shop.db", rules) as store:
        assert store.world.version == 2


def test_every_command_gives_the_same_on_postgresql_and_hides_the_password(postgres):
    url = f"{postgres}&password=hunter2"
    said = [play([*TO_TRAP, "pull lever l"], url).out]
    for command, *options in [
        *(["log"], ["log", "--json"], ["show"], ["map"], ["replay"], ["games"], ["diff", "start.gsave"]),
        *(["trace", "-o", "a.gtrace", "--force"], ["solve", "--reach", D4], ["prune", "--keep", 1], ["log"]),
    ]:
        result = run(command, url, *options)
        assert (result, result.code) == (run(command, "games.db", *options), 0)
    for args in (["check", url, "--quick"], ["backup", url, "copy.db"], ["delete", url, "--game", "default"]):
        said.append(run(*args).out)
    said += [
        run("log", url).err,
        run("backup", "games.db", url).err,
        run("trace", "games.db", "-o", url).err,
        play([f"save {url}"]).err,
    ]
    assert all("postgresql://" in text and "hunter2" not in text for text in said)


def test_the_log_says_when_there_are_other_lines():
    assert "other" not in run("log", "games.db").out
    play(["undo", "pull lever r", "name right"], "games.db")
    assert 'the line "right". `lines`, in play, lists 1 other.' in run("log", "games.db").out


@pytest.mark.parametrize("source", ["slot.gsave", "slot.db"])
@pytest.mark.parametrize(("saved", "code"), [(1, 2), (2, 1)])
def test_play_refuses_a_game_of_another_version(tmp_path, monkeypatch, source, saved, code):
    monkeypatch.chdir(tmp_path)
    world = gamestate.WorldBuilder(version=saved).build()
    gamestate.save(world, "slot.gsave")
    gamestate.Store.open("slot.db", gamestate.Rules(), start=world).close()
    (tmp_path / "game.py").write_text(
        f"from gamestate import *\nrules = Rules()\nnew_world = WorldBuilder(version={code}).build\n"
    )
    assert run("play", source, "--rules", "game.py").fails_with(f"from version {saved}")
