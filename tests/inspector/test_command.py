import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from werkzeug.serving import BaseWSGIServer

from gamestate import Rules, Store, Tick, save
from gamestate.cli import main
from gamestate.cli.main_thread import MainThread
from gamestate.inspector.server import listen
from tests.house import LAMP, house
from tests.inspector.client import DRESSUP, ask, running


def test_the_command_serves_a_save_with_each_rule_set_and_writes_nothing_unplayed(tmp_path, rules_file):
    save(house(), tmp_path / "slot.gsave")
    with running(tmp_path, "slot.gsave", "--rules", rules_file, "--rules", DRESSUP) as (process, url):
        state = ask(url, "state")
        process.terminate()
        process.wait(60)
    assert (state["source"], state["places"], len(state["rule_sets"])) == ("slot.gsave", 3, 2)
    assert not list(tmp_path.glob("*.db"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGHUP"])
def test_every_line_survives_a_stop_even_with_no_terminal_and_no_folder(tmp_path, rules_file, stop):
    (saves := tmp_path / "saves").mkdir()
    save(house(), saves / "slot.gsave")
    with running(tmp_path, saves / "slot.gsave", "--rules", rules_file) as (process, url):
        for ms in (1, 2):
            ask(url, "dispatch", {"event": {"type": "Pull", "thing": str(LAMP)}})
            ask(url, "dispatch", {"event": {"type": "Tick", "ms": ms}})
            ask(url, "goto", {"step": 0})
        if stop == "SIGHUP":
            process.stdout.close()
            shutil.rmtree(saves)
        process.send_signal(getattr(signal, stop))
        assert (process.wait(60), process.stderr.read()) == (128 + getattr(signal, stop), "")
    with Store.open((saves if saves.exists() else tmp_path) / "slot-unsaved-1.db", Rules()) as store:
        assert (store.world, store.switch("main").clock, store.switch("line 2").clock) == (house(), 1, 2)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 0), ("SIGTERM", 143)])
def test_a_game_that_handles_signals_reloads_and_its_unsaved_play_is_kept(tmp_path, rules_file, stop, status):
    save(house(), tmp_path / "slot.gsave")
    text = f"{rules_file.read_text()}import signal\nsignal.signal(signal.{stop}, signal.SIG_DFL)\n"
    rules_file.write_text(text)
    with running(tmp_path, "slot.gsave", "--rules", rules_file) as (process, url):
        ask(url, "dispatch", {"event": {"type": "Pull", "thing": str(LAMP)}})
        rules_file.write_text(text + "# saved")
        assert ask(url, "state")["rule_sets"][0]["notice"].startswith("Reloaded")
        process.send_signal(getattr(signal, stop))
        assert (process.wait(60), process.stderr.read()) == (status, "")
    assert (tmp_path / "slot-unsaved-1.db").exists()


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_the_manuals_client_plays_a_move(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "inspector.md").read_text(encoding="utf-8")
    client = re.search(r"```js\n(.*?)```", manual, re.DOTALL)[1]
    with running(tmp_path) as (_, url):
        script = client.replace("http://127.0.0.1:8642/", url)
        subprocess.run(["node", "--input-type=module", "-e", script], check=True, timeout=60)
        assert ask(url, "state")["friend"]["at"] == "world(start)(square(E4))"


def test_it_listens_on_loopback_only(session_on):
    with listen(session_on(house()), 0) as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"


def test_a_port_in_use_is_a_sentence(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["inspect", "--port", str(taken.getsockname()[1])]) == 1
    assert "try --port 0" in capsys.readouterr().err


def test_a_missing_extra_is_one_sentence(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    assert main(["inspect"]) == 1
    assert (
        capsys.readouterr().err
        == "gamestate: the inspector needs Flask: pip install 'gamestate-store[inspect]'\n"
    )


@pytest.mark.parametrize("contents", [None, b"", b"not a save"])
def test_a_file_that_is_no_save_is_named_and_left_alone(capsys, tmp_path, contents):
    path = tmp_path / "slot.gsave"
    if contents is not None:
        path.write_bytes(contents)
    assert main(["inspect", str(path), "--port", "0"]) == 1
    assert "slot.gsave" in capsys.readouterr().err
    assert (path.read_bytes() if path.exists() else None) == contents


@pytest.mark.parametrize("others_play", [False, True])
def test_play_that_goes_on_from_a_rescue_goes_back_to_it_unless_that_would_lose_moves(
    tmp_path, rules_file, monkeypatch, others_play
):
    Store.open(path := tmp_path / "slot-unsaved-1.db", Rules(), start=house()).close()

    def play_and_stop(server):
        server.server_close()
        server.app.test_client().post("/api/dispatch", json={"event": {"type": "Tick", "ms": 1}})
        with Store.open(path, Rules()) as theirs:
            others_play and theirs.dispatch(Tick(2))

    monkeypatch.setattr(BaseWSGIServer, "serve_forever", play_and_stop)
    monkeypatch.setattr(MainThread, "call", lambda self, work: work())
    assert main(["inspect", str(path), "--port", "0", "--rules", str(rules_file)]) == 0
    clocks = []
    for file in sorted(tmp_path.glob("*.db")):
        with Store.open(file, Rules()) as store:
            clocks.append(store.world.clock)
    assert clocks == ([2, 1] if others_play else [1])


def test_an_only_game_needs_no_name_and_missing_rules_are_pointed_out(capsys, tmp_path, monkeypatch):
    Store.open(tmp_path / "games.db", Rules(), game="mine", start=house()).close()
    monkeypatch.setattr(BaseWSGIServer, "serve_forever", BaseWSGIServer.server_close)
    assert main(["inspect", str(tmp_path / "games.db"), "--port", "0"]) == 0
    out = capsys.readouterr().out
    assert "Inspecting mine in games.db" in out
    assert "--rules" in out
