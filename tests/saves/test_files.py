"""What a save must not destroy, and the faults of file systems."""

import ctypes
import errno
import os
import signal
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing, nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

import gamestate as gs
from gamestate import FileError, GameStateError, Rules, Store, Tick, load, peek, save
from gamestate.saves import files
from gamestate.tools import load_game
from migrations.dressup import import_save
from tests.saves.test_io import NEW, OLD, path, posix, spy  # noqa: F401

# ruff: noqa: F811


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def save_trace(path):
    Store(OLD, Rules()).trace().save(path)


@pytest.mark.skipif(not os.path.exists("/proc/locks"), reason="needs Linux's list of locks")
@pytest.mark.parametrize(
    "call", [peek, load, gs.Trace.load, import_save, load_game, save_trace, lambda path: save(OLD, path)]
)
def test_no_reader_or_writer_cancels_the_locks_of_an_open_database(call, tmp_path):
    def locks():
        # The list repeats or skips a line if another process takes a lock while it is read.
        lines = [line for _ in range(5) for line in Path("/proc/locks").read_text().splitlines()]
        return {tuple(line.split()[1:]) for line in lines if f" {os.getpid()} " in line}

    with Store.open(tmp_path / "games.db", Rules(), start=OLD) as store:
        store.dispatch(Tick(1))
        (tmp_path / "link").symlink_to(tmp_path / "games.db")
        held, names = locks(), sorted(tmp_path.iterdir())
        for name in names:
            with pytest.raises(GameStateError):
                call(name)
        assert held and locks() == held and sorted(tmp_path.iterdir()) == names


def test_any_database_is_refused_and_a_save_of_a_pages_size_is_not(tmp_path):
    with closing(sqlite3.connect(tmp_path / "theirs")) as connection:
        connection.execute("CREATE TABLE t (x)")
    with pytest.raises(FileError, match="SQLite database"):
        save(OLD, tmp_path / "theirs")
    (tmp_path / "a.json").write_text(gs.to_json(OLD).ljust(2**14))
    assert load(tmp_path / "a.json") == OLD and sorted(contents(tmp_path)) == ["a.json", "theirs"]


@pytest.mark.parametrize("suffix", ["", ".bak"])
@pytest.mark.parametrize(
    "spoil", [lambda data: data + b",", lambda data: data[:-9], lambda data: b"my notes"]
)
def test_what_cannot_be_read_is_kept_through_later_saves(path, spoil, suffix):
    spoiled = [spoil(path.read_bytes()), b"something else"]
    for data in spoiled:
        path.with_name(path.name + suffix).write_bytes(data)
        for world in (NEW, OLD, NEW, OLD):
            save(world, path)
    kept = [data for name, data in contents(path.parent).items() if "unreadable" in name]
    assert sorted(kept) == sorted(spoiled) and load(path) == OLD


def test_a_trace_keeps_a_save_that_it_replaces(path):
    save_trace(path)
    save_trace(path)
    assert load(f"{path}.replaced.bak") == OLD and len(contents(path.parent)) == 2


def test_saving_an_unchanged_world_leaves_the_backup(path):
    for day in range(3):
        save(NEW, path, summary={"day": day})
    assert (load(f"{path}.bak"), peek(path).summary) == (OLD, {"day": 2})


def test_the_last_save_of_each_version_is_kept_for_good(path):
    second = gs.upgrade(OLD, {1: lambda world: world})
    for score in range(3):
        save(second.apply(gs.Set(gs.GAME, "score", score)), path)
    save(NEW, path)
    assert load(f"{path}.version-1.bak") == OLD and len(contents(path.parent)) == 4
    assert load(f"{path}.version-2.bak").setting(gs.GAME, "score") == 2


@posix
def test_a_read_only_file_is_left_alone(path):
    save(NEW, path)
    os.chmod(f"{path}.bak", 0o444)
    save(OLD, path)
    assert load(f"{path}.bak") == OLD == load(path)
    path.chmod(0o444)
    before = contents(path.parent)
    for write in (lambda: save(NEW, path), lambda: save_trace(path)):
        with pytest.raises(FileError, match="read-only"):
            write()
    assert contents(path.parent) == before


@posix
def test_the_backup_takes_the_next_name_while_the_usual_one_is_read_only(path):
    save(NEW, path)
    os.chmod(f"{path}.bak", 0o444)
    save(OLD, path)
    assert (load(f"{path}.bak"), load(f"{path}.bak.bak")) == (OLD, NEW)


@pytest.mark.parametrize("suffix", [".gsave", ".json"])
def test_a_save_of_format_1_is_kept_for_good(tmp_path, suffix):
    old, path = (Path(__file__).parent / "frozen" / f"format-1{suffix}").read_bytes(), tmp_path / f"a{suffix}"
    path.write_bytes(old)
    for world in (load(path), NEW, OLD):
        save(world, path)
    kept = contents(tmp_path)
    assert kept[f"{path.name}.format-1.bak"] == old and len(kept) == 3 and peek(path).format == 3


@posix
@pytest.mark.parametrize("kind", ["LOCK_EX", "LOCK_SH"])
def test_another_programs_lock_on_the_folder_does_not_block_a_save(path, kind):
    script = (
        "import fcntl, os, sys;"
        f"fcntl.flock(os.open(sys.argv[1], os.O_RDONLY), fcntl.{kind}); print(flush=True); sys.stdin.read()"
    )
    command = [sys.executable, "-c", script, path.parent]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        (saving := threading.Thread(target=save, args=(NEW, path))).start()
        saving.join(60)  # only so that a failure does not hang
        assert not saving.is_alive() and load(path) == NEW


@posix
def test_the_next_save_in_a_folder_removes_what_a_killed_one_left(path):
    script = (
        "import os, sys, gamestate as gs; os.replace = lambda *_: os.kill(os.getpid(), 9);"
        "gs.save(gs.WorldBuilder().build(), sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -signal.SIGKILL
    assert len(list(path.parent.glob("*.tmp"))) == 2
    (theirs := path.with_name(".notes.0123456789ab.tmp")).touch()
    save(NEW, path.with_name("other"))
    assert list(path.parent.glob("*.tmp")) == [theirs] and load(path) == OLD


def test_a_save_leaves_the_temporary_file_of_one_under_way(tmp_path, monkeypatch):
    def save_another(name, *arguments):
        if name == "replace" and threading.current_thread() is threading.main_thread():
            (other := threading.Thread(target=save, args=(OLD, tmp_path / "b"))).start()
            other.join()

    spy(monkeypatch, save_another)
    save(NEW, tmp_path / "a")
    assert (load(tmp_path / "a"), load(tmp_path / "b")) == (NEW, OLD)


def failing(number):
    def fail(*arguments):
        raise OSError(number, os.strerror(number))

    return fail


@posix
def test_a_macos_volume_without_a_full_flush_still_saves(path, monkeypatch):
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr("fcntl.F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr("fcntl.fcntl", failing(errno.ENOTSUP))
    save(NEW, path)
    monkeypatch.setattr("fcntl.fcntl", failing(errno.EIO))
    with pytest.raises(FileError, match="cannot write"):
        save(OLD, path)
    assert load(path) == NEW


@posix
@pytest.mark.parametrize("number", [errno.EINVAL, errno.EIO])
def test_a_failed_folder_flush_does_not_say_that_nothing_was_written(path, monkeypatch, number):
    def on_folder(name, target, *rest):
        if name == "fsync" and stat.S_ISDIR(os.fstat(target).st_mode):
            failing(number)()

    spy(monkeypatch, on_folder)
    with pytest.raises(FileError, match="was written") if number == errno.EIO else nullcontext():
        save(NEW, path)
    assert load(path) == NEW


@pytest.mark.parametrize(
    ("failures", "code", "saved"), [(3, 32, NEW), (3, 5, NEW), (99, 32, OLD), (1, 112, OLD)]
)
def test_on_windows_a_rename_is_retried_while_the_file_is_in_use(path, monkeypatch, failures, code, saved):
    attempts = iter(range(999))
    kernel = SimpleNamespace(MoveFileExW=lambda a, b, _: next(attempts) >= failures and not os.replace(a, b))
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
    monkeypatch.setattr(ctypes, "WinDLL", lambda name, use_last_error: kernel, raising=False)
    monkeypatch.setattr(ctypes, "get_last_error", lambda: code, raising=False)
    monkeypatch.setattr(ctypes, "WinError", lambda code: OSError(f"error {code}"), raising=False)
    with nullcontext() if saved is NEW else pytest.raises(FileError, match=f"error {code}"):
        save(NEW, path)
    assert load(path) == saved and not list(path.parent.glob("*.tmp"))


@pytest.mark.parametrize("name", ["a" * 300, "a" * 300 + "/games.db", "file/games.db", "."])
def test_a_path_that_the_system_refuses_gives_a_store_error(tmp_path, name):
    (tmp_path / "file").touch()
    for call in (
        Store.games,
        lambda path: Store.open(path, Rules()),
        lambda path: Store.open(path, Rules(), start=OLD),
        lambda path: Store.delete(path, "default"),
    ):
        with pytest.raises(gs.StoreError):
            call(tmp_path / name)
