import json
import re
import socket
import subprocess
import sys
from http.client import HTTPConnection

import pytest
from werkzeug.serving import BaseWSGIServer

from gamestate import Rules, Store, save
from gamestate.cli import main
from gamestate.inspector.server import listen
from tests.house import house


def test_the_command_serves_a_save_with_each_rule_set(tmp_path, rules_file):
    save(house(), tmp_path / "slot.gsave")
    program = "from gamestate.cli import main; main()"
    arguments = [
        "inspect",
        tmp_path / "slot.gsave",
        "--port",
        "0",
        "--rules",
        rules_file,
        "--rules",
        "gamestate.dressup",
    ]
    with subprocess.Popen(
        [sys.executable, "-c", program, *arguments], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            port = re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())[1]
            connection = HTTPConnection("127.0.0.1", int(port), timeout=30)
            connection.request("GET", "/api/state")
            state = json.load(connection.getresponse())
            connection.close()
        finally:
            process.terminate()
    assert (state["source"], state["places"], len(state["rule_sets"])) == ("slot.gsave", 3, 2)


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


def test_an_only_game_needs_no_name_and_missing_rules_are_pointed_out(capsys, tmp_path, monkeypatch):
    Store.open(tmp_path / "games.db", Rules(), game="mine", start=house()).close()
    monkeypatch.setattr(BaseWSGIServer, "serve_forever", BaseWSGIServer.server_close)
    assert main(["inspect", str(tmp_path / "games.db"), "--port", "0"]) == 0
    out = capsys.readouterr().out
    assert "Inspecting mine in games.db" in out
    assert "--rules" in out
