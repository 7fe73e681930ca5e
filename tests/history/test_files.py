"""SQLite's files, and backups."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import unquote, urlsplit

import pytest

from gamestate import Conflict, MissingGame, Store, StoreError
from gamestate.history import administration, databases
from gamestate.history.sqlite import _MAX_WAL, Sqlite
from gamestate.saves.sqlite_files import sqlite_uri
from tests.history.game import Count, play, score, sql


def journal_mode(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA journal_mode").fetchone()[0]


def test_a_copy_made_by_vacuum_into_goes_back_to_wal_mode_when_it_is_played(opened, sqlite, tmp_path):
    opened(sqlite).dispatch(Count())
    with closing(sqlite3.connect(sqlite)) as connection:
        connection.execute("VACUUM INTO ?", (copy := str(tmp_path / "copy.db"),))
    store = opened(copy, synchronous=True)
    assert journal_mode(copy) == "delete"
    assert (score(store.dispatch(Count()).after), journal_mode(copy)) == (2, "wal")


def test_no_other_connection_can_commit_during_a_checkpoint(opened, sqlite, monkeypatch):
    """That race can corrupt the file, up to SQLite 3.51.2."""
    store, execute, checkpoints = opened(sqlite), Sqlite._execute, []

    def watched(database, statement, values):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(sqlite, timeout=0)) as other:
                with pytest.raises(sqlite3.OperationalError, match="locked"):
                    other.execute("BEGIN IMMEDIATE")
                checkpoints.append(statement)
        return execute(database, statement, values)

    monkeypatch.setattr(Sqlite, "_execute", watched)
    play(store, 1000, Count())
    assert sql(store, "PRAGMA wal_autocheckpoint") == [(0,)]
    assert 1 < len(checkpoints) < 10 and os.path.getsize(f"{sqlite}-wal") < 1.1 * _MAX_WAL


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (PureWindowsPath(r"\\server\share\Zoë #1.db"), "//server/share/Zoë #1.db"),
        (PureWindowsPath(r"C:\saves\100%.db"), "/C:/saves/100%.db"),
        (PurePosixPath("/saves/what?.db"), "/saves/what?.db"),
    ],
)
def test_a_path_goes_to_sqlite_with_no_host_since_it_refuses_one(path, expected):
    uri = urlsplit(sqlite_uri(path, "mode=rw"))
    assert (uri.netloc, unquote(uri.path), uri.query) == ("", expected, "mode=rw")
    assert databases._scheme(str(path)) is None


READER = """
import os, sqlite3, sys
from gamestate import GAME, Rules, Store, StoreError, Tick
from gamestate.history import is_database

if os.geteuid() == 0:  # root may write anywhere
    os.setuid(65534)
path = sys.argv[1]
with Store.open(path, Rules()) as store:
    print(is_database(path), Store.games(path), store.world.setting(GAME, "score"), store.entry(1).rule)
    try:
        store.dispatch(Tick(1))
    except StoreError as error:
        print("readonly" in str(error), store.refresh().clock)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
@pytest.mark.parametrize("is_open", [False, True])
def test_a_database_in_a_read_only_folder_can_be_read(opened, is_open):
    with tempfile.TemporaryDirectory() as folder, opened(path := f"{folder}/games.db") as store:
        play(store, 3, Count())
        if not is_open:
            store.close()
        for file in Path(folder).iterdir():
            file.chmod(0o444)
        os.chmod(folder, 0o555)
        ran = subprocess.run([sys.executable, "-c", READER, path], capture_output=True, text=True)
        os.chmod(folder, 0o755)
    assert ran.stdout == "True ['default'] 3 count\nTrue 0\n", ran.stderr


def test_a_backup_is_one_file_with_every_game_as_it_was_at_one_moment(
    opened, database, tmp_path, monkeypatch
):
    store, all_rows = opened(database), administration._all_rows
    opened(database, game="other")
    worlds = play(store, 300)
    store.undo()
    lines = store.lines()

    def while_playing(*table):
        store.dispatch(Count())
        store.prune(keep=0)
        return all_rows(*table)

    monkeypatch.setattr(administration, "_all_rows", while_playing)
    (folder := tmp_path / "backups").mkdir()
    assert Store.backup(database, folder / "copy.db") == 2
    assert os.listdir(folder) == ["copy.db"] and store.first > 299
    copy = opened(shutil.copy(folder / "copy.db", tmp_path))
    assert (copy.world, copy.lines(), copy.at(1), copy.redo()) == (worlds[-2], lines, worlds[0], worlds[-1])


def test_a_backup_has_the_moves_that_a_crash_left_in_the_wal_file(opened, sqlite, tmp_path):
    script = (
        "import os, sys; from gamestate import *;"
        "store = Store.open(sys.argv[1], Rules()); store.dispatch(Tick(7)); os._exit(0)"
    )
    opened(sqlite).close()
    subprocess.run([sys.executable, "-c", script, sqlite], check=True)
    assert os.path.getsize(f"{sqlite}-wal") > 0
    Store.backup(sqlite, tmp_path / "copy.db")
    assert opened(tmp_path / "copy.db").world.clock == 7


def test_a_backup_restored_under_a_writer_is_a_conflict(opened, sqlite, tmp_path):
    store, copy = opened(sqlite), tmp_path / "copy.db"
    Store.backup(sqlite, copy)
    play(store, 2, Count())
    play(opened(copy), 2, Count("copy"))
    with pytest.raises(StoreError, match="has games already"):
        Store.backup(copy, sqlite)
    Store.backup(copy, sqlite, replace=True)
    with pytest.raises(Conflict):
        store.dispatch(Count())
    assert store.refresh() == opened(copy).world


def test_a_backup_of_no_games_replaces_nothing(opened, sqlite, tmp_path):
    opened(sqlite)
    Store.backup(sqlite, tmp_path / "copy.db")
    Store.delete(sqlite, "default")
    with pytest.raises(MissingGame, match="no games"):
        Store.backup(sqlite, tmp_path / "copy.db", replace=True)
    assert Store.games(tmp_path / "copy.db") == ["default"]


def test_a_backup_of_format_1_opens(opened, tmp_path):
    old = shutil.copy(Path(__file__).with_name("samples") / "format-1.sqlite", tmp_path)
    Store.backup(old, tmp_path / "copy.db")
    assert score(opened(tmp_path / "copy.db").dispatch(Count()).after) == 321
