import json
import shutil

import pytest

from gamestate import Move, SetAside, load, save
from gamestate.cli import main
from gamestate.dressup import default_world

from .test_importer import EXAMPLE
from .trips import assert_same


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLE, "old.json")
    return lambda *args: (main(args), *capsys.readouterr())


def test_migrate_then_export_gives_the_same_json(run, tmp_path):
    status, out, _ = run("migrate", "old.json", "-o", "new.gsave", "--ids")
    assert (status, "Minted 2 worlds" in out) == (0, True)
    assert "3,3[0]  world(start)(square(D4))(trapdoor(1))" in out
    assert run("export", "new.gsave", "--no-ids")[0] == 0
    assert_same(json.loads(EXAMPLE.read_bytes()), json.loads((tmp_path / "new.json").read_bytes()))


def test_the_json_report_has_the_counts_and_the_ids(run):
    report = json.loads(run("migrate", "old.json", "--json", "--ids")[1])
    assert report["things"] == sum(len(entry["ids"]) for entry in report["ids"])
    assert all(id in load(report["to"]) for entry in report["ids"] for id in entry["ids"])


@pytest.mark.parametrize("args", [("migrate", "old.json"), ("export", "game.gsave")])
def test_no_file_is_replaced_without_force_and_never_the_one_being_read(run, tmp_path, args):
    save(default_world(), "game.gsave")
    (tmp_path / "taken").write_text("precious")
    status, _, err = run(*args, "-o", "taken")
    assert (status, "--force" in err, (tmp_path / "taken").read_text()) == (1, True, "precious")
    assert run(*args, "-o", "taken", "--force")[0] == 0
    assert (tmp_path / "taken").read_bytes() != b"precious"
    assert run(*args, "-o", args[1], "--force")[0] == 1


def test_one_bad_file_in_a_folder_is_reported_and_stops_no_other(run, tmp_path):
    (tmp_path / "deeper").mkdir()
    shutil.copy(EXAMPLE, tmp_path / "deeper" / "other.JSON")
    (tmp_path / "bad.json").write_text('{"world": {"cells": 3}}')
    status, out, err = run("migrate", ".", "-o", "new")
    assert (status, "Migrated 2 of 3" in out, "bad.json: $.world.cells" in err) == (1, True, True)
    assert sorted(path.name for path in (tmp_path / "new").rglob("*.gsave")) == ["old.gsave", "other.gsave"]


def test_a_failure_is_a_sentence_and_writes_nothing(run, tmp_path):
    save(default_world().apply(Move("world(start)(square(A1))(shell(1))", SetAside())), "game.gsave")
    before = sorted(tmp_path.iterdir())
    for args in (("export", "game.gsave"), ("migrate", "game.gsave", "-o", "x"), ("migrate", "gone.json")):
        status, out, err = run(*args)
        assert (status, out, err.startswith("gamestate: ")) == (1, "", True)
    assert sorted(tmp_path.iterdir()) == before


def test_a_saves_text_cannot_drive_the_terminal(run, tmp_path):
    (tmp_path / "odd.json").write_text(json.dumps({"background": {}, "\x1b[2J": 1}))
    assert "\\u001b[2J" in run("migrate", "odd.json")[1]


@pytest.mark.parametrize("options", [(), ("-o", "back.json")])
def test_a_password_in_a_url_is_never_printed(run, tmp_path, options):
    status, out, err = run("export", f"postgresql://ada:secret@/games?host={tmp_path}", *options)
    assert status == 1 and "games" in err and "secret" not in out + err


@pytest.mark.parametrize("args", [("migrate", "old.json"), ("migrate", "."), ("export", "game.gsave")])
@pytest.mark.parametrize("output", ["games.db", "postgresql://ada:secret@/games"])
def test_nothing_is_written_under_a_databases_name(run, tmp_path, args, output):
    save(default_world(), "game.gsave")
    before = sorted(tmp_path.iterdir())
    status, _, err = run(*args, "-o", output, "--force")
    assert (status, "names a database" in err, "secret" in err) == (1, True, False)
    assert sorted(tmp_path.iterdir()) == before


def test_export_marks_things_with_their_ids(run, tmp_path):
    run("migrate", "old.json", "-o", "new.gsave")
    assert run("export", "new.gsave")[0] == 0
    assert '"gamestateId": "world(start)(square(D4))(trapdoor(1))"' in (tmp_path / "new.json").read_text()


def test_further_insides_are_read_from_a_file_and_go_with_the_world(run, tmp_path):
    (tmp_path / "more.json").write_text('{"cellar": ["clearing", "down", "up"]}', encoding="utf-8-sig")
    assert run("migrate", "old.json", "-o", "new.gsave", "--insides", "more.json")[0] == 0
    assert load("new.gsave").leads("world(start)(square(D4))", "down").kind == "cellar"
    assert run("export", "new.gsave")[0] == 0


@pytest.mark.parametrize(
    "text", ["", "[]", '{"cellar": 7}', '{"a": ["b"], "b": ["a"]}', "[" * 10**5], ids=len
)
def test_a_file_that_is_no_table_of_insides_is_named(run, tmp_path, text):
    (tmp_path / "more.json").write_text(text)
    status, _, err = run("migrate", "old.json", "--insides", "more.json")
    assert (status, "more.json is no table of insides" in err) == (1, True)
