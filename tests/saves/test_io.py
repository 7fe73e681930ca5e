import ctypes
import errno
import os
import stat
import sys
from types import SimpleNamespace

import pytest

import gamestate as gs
from gamestate import SaveError, UpgradeError, load, peek, save
from gamestate.saves import envelope, files
from tests.house import LAMP, house

OLD = house()
NEW = OLD.apply(gs.Flip(LAMP))
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and links")


@pytest.fixture(params=["slot.gsave", "slot.json"])
def path(tmp_path, request):
    save(OLD, tmp_path / request.param, summary={"where": OLD.friend.at})
    return tmp_path / request.param


def spy(monkeypatch, before):
    for name in ("open", "fsync", "replace"):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda *args, name=name, real=real: before(name, *args) or real(*args))


@posix
def test_a_save_is_written_flushed_and_replaced_and_then_the_folder_is_flushed(tmp_path, monkeypatch):
    calls = []

    def note(name, target, *rest):
        if name == "fsync":
            status = os.fstat(target)
            calls.append("folder" if stat.S_ISDIR(status.st_mode) else status.st_size)
        elif name == "replace":
            calls.append(name)

    spy(monkeypatch, note)
    save(NEW, tmp_path / "slot.gsave")
    assert calls == [len(gs.dumps(NEW)), "replace", "folder"]


@posix
@pytest.mark.parametrize("failing", range(6))
def test_a_full_disk_at_any_step_leaves_the_old_bytes_and_no_stray_file(path, monkeypatch, failing):
    old, calls = path.read_bytes(), iter(range(99))

    def fail(*args):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    spy(monkeypatch, fail)
    with pytest.raises(gs.FileError, match=f"{path.name}: No space") as raised:
        save(NEW, path)
    assert raised.value.errno == errno.ENOSPC and path.read_bytes() == old
    assert {file.name for file in path.parent.iterdir()} <= {path.name, path.name + ".bak"}


def test_a_failure_to_encode_leaves_the_file_alone(path):
    for summary in ({"x": object()}, {"x": "long" * envelope.MAX_SUMMARY}):
        with pytest.raises(gs.SettingError):
            save(NEW, path, summary=summary)
    assert load(path) == OLD and list(path.parent.iterdir()) == [path]


def test_the_previous_good_save_is_kept_and_named_but_never_loaded_silently(path):
    save(NEW, path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(SaveError, match=f"previous good save is .*{path.name}.bak"):
        load(path)
    save(NEW, path)
    assert load(f"{path}.bak") == OLD and load(path) == NEW


@posix
def test_saving_follows_a_link_and_keeps_the_permissions(path):
    link = path.with_name("link" + path.suffix)
    link.symlink_to(path)
    path.chmod(0o640)
    save(NEW, link)
    assert link.is_symlink() and load(path) == NEW
    assert {stat.S_IMODE(os.stat(name).st_mode) for name in (path, f"{path}.bak")} == {0o640}


def test_on_windows_the_replacement_is_written_through_and_no_folder_is_opened(path, monkeypatch):
    flags = []
    kernel = SimpleNamespace(MoveFileExW=lambda old, new, how: flags.append(how) or os.rename(old, new) or 1)
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(ctypes, "WinDLL", lambda name, use_last_error: kernel, raising=False)
    spy(
        monkeypatch,
        lambda name, target, *rest: name == "open" and os.path.isdir(target) and pytest.fail(name),
    )
    save(NEW, path)
    assert flags == [0x9, 0x9] and load(path) == NEW


def test_a_load_menu_reads_the_version_and_summary(path):
    assert (peek(path).version, peek(path).summary) == (1, {"where": OLD.friend.at})


def test_peek_needs_only_the_start_and_checks_it(tmp_path):
    data = gs.dumps(OLD, summary={"day": 3})
    start, path = data[: envelope.read_heading(data)[1]], tmp_path / "slot.gsave"
    path.write_bytes(start)
    assert peek(path).summary == {"day": 3}
    for at in range(len(start) * 8):
        path.write_bytes(start[: at // 8] + bytes([start[at // 8] ^ 1 << at % 8]) + data[at // 8 + 1 :])
        with pytest.raises(SaveError):
            peek(path)


def test_what_is_no_readable_file_gets_a_typed_error(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match="absent") as raised:
        load(tmp_path / "absent")
    assert isinstance(raised.value, SaveError)
    for act in (load, lambda path: save(OLD, path)):
        with pytest.raises(gs.FileError, match="not an ordinary file"):
            act(tmp_path)
    save(OLD, tmp_path / "big")
    monkeypatch.setattr(envelope, "MAX_SIZE", 100)
    for act in (load, lambda path: save(OLD, path)):
        with pytest.raises(SaveError, match="at most 100 bytes"):
            act(tmp_path / "big")


def test_upgrades_run_in_order_and_leave_the_file_alone(path):
    old = path.read_bytes()
    steps = {
        n: lambda world: world.apply(gs.Set(LAMP, "seen", [*world.setting(LAMP, "seen", []), world.version]))
        for n in (2, 1)
    }
    world = load(path, upgrades=steps)
    assert (world.version, world.setting(LAMP, "seen"), path.read_bytes()) == (3, [1, 2], old)
    assert gs.loads(gs.dumps(world), upgrades=steps) == gs.from_json(gs.to_json(OLD), upgrades=steps) == world


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"upgrades": {2: print}}, "from version 1 to 2 is missing"),
        ({"version": 2}, "from version 1 to 2 is missing"),
        ({"version": 0}, "newer"),
        ({"upgrades": {1: lambda world: 1 / 0}}, "ZeroDivisionError"),
        ({"upgrades": {1: lambda world: None}}, "not a World"),
    ],
)
def test_an_upgrade_that_cannot_run_is_explained(path, options, words):
    with pytest.raises(UpgradeError, match=words):
        load(path, **options)


@pytest.mark.parametrize(
    "call",
    [
        lambda path: save(path, OLD),
        lambda path: save(None, path),
        lambda path: save(OLD, f"{path}\0"),
        lambda path: load(None),
        lambda path: peek(f"{path}\0"),
        lambda path: load(path, upgrades=[lambda world: world]),
        lambda path: load(path, version="2"),
    ],
)
def test_a_mistaken_argument_gets_our_error_and_harms_no_file(call, path):
    with pytest.raises(SaveError):
        call(path)
    assert load(path) == OLD


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n{", b"PK\x03\x04{", b"\x93\xa5trace{", b"hello"])
def test_a_file_of_another_kind_is_called_no_save(data, path):
    path.write_bytes(data)
    with pytest.raises(SaveError, match="not a gamestate save"):
        load(path)
