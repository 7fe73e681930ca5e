"""Stopping the real command where unsaved play cannot go beside what was opened."""

import os
import signal
import subprocess
import sys

import pytest

from gamestate import Rules, Store, load, save
from tests.house import LAMP, house
from tests.inspector.client import ask, running

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's namespaces and prlimit")

PULL = {"event": {"type": "Pull", "thing": str(LAMP)}}
# Each mounts over the folder `saves`, for one process alone. Unlike permissions, these also hold for root.
READ_ONLY = "mount --bind -o ro saves saves"
FULL = "mount -t tmpfs -o size=16k none saves && cp slot.gsave saves"


@pytest.fixture
def saves(tmp_path):
    for name in ("saves", "temporary"):
        (tmp_path / name).mkdir()
    for folder in (tmp_path, tmp_path / "saves"):
        save(house(), folder / "slot.gsave")
    return tmp_path / "saves"


@pytest.mark.parametrize("mount", [READ_ONLY, FULL], ids=["read-only", "full"])
@pytest.mark.parametrize(("folder", "rescued_in"), [(".", "."), ("saves", "temporary")])
def test_play_goes_to_the_next_folder_that_takes_it(tmp_path, saves, rules_file, mount, folder, rescued_in):
    shell = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*shell, mount], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("this machine allows no mounts of a process's own")
    within = [*shell, f'{mount} && cd {folder} && exec "$@"', "sh"]
    env = os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    with running(tmp_path, saves / "slot.gsave", "--rules", rules_file, within=within, env=env) as (
        process,
        url,
    ):
        ask(url, "dispatch", PULL)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    path = tmp_path / rescued_in / "slot-unsaved-1.db"
    assert (process.returncode, err) == (0, "")
    assert f"gamestate inspect {path} --rules {rules_file}" in out
    with Store.open(path, Rules()) as store:
        assert (store.length, store.world.setting(LAMP, "on")) == (1, True)


@pytest.mark.parametrize("then", ["make room", "give up"])
def test_with_no_room_anywhere_ctrl_c_leaves_it_running_and_leaves_no_files(
    tmp_path, saves, rules_file, then
):
    env = os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    with running(tmp_path, saves / "slot.gsave", "--rules", rules_file, env=env) as (process, url):
        ask(url, "dispatch", PULL)
        limits = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
        process.send_signal(signal.SIGINT)
        assert "could not be written anywhere" in process.stderr.readline()
        assert "still running" in process.stderr.readline()
        assert "error" in ask(url, "save-aside", {"history": True})
        assert ask(url, "state")["unsaved"]
        if then == "make room":
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, limits)
            ask(url, "save", {"overwrite": False})
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read().count("\n")) == (
            (0, 0) if then == "make room" else (1, 1)
        )
    assert load(saves / "slot.gsave").setting(LAMP, "on") is (then == "make room")
    assert not list(tmp_path.rglob("*.db*"))
