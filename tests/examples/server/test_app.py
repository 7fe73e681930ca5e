import json
import re
import shlex
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from examples.server import tables
from examples.server.app import create_app
from examples.server.game import DECK, STOCK
from gamestate import Move, Placed, Store
from tests.examples.server.client import TOKENS, Client, add_game, card, clients, dealt, play, steps
from tests.history.servers import wait_until

DRAW = {"type": "Draw"}


def test_people_take_the_free_seats_once_each_and_then_the_cards_are_dealt(site):
    name = Client(site.port, "a" * 16).send("/games", {"people": 3, "bots": 1}).json["game"]
    first, second, third, late = (Client(site.port, letter * 16, name) for letter in "abcd")
    assert second.send("/seats").json == {"you": None, "free": 2, "over": False}
    assert (second.send().status, first.move(DRAW).json) == (403, {"error": "The game has not started."})
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(lambda _: second.send("/seats", {}).json["you"], range(4))) == {"West"}
    assert first.view()["hand"] == [] and len(third.send("/seats", {}).json["hand"]) == 5
    assert [seat["kind"] for seat in first.view()["seats"]] == ["human", "human", "human", "bot"]
    assert late.send("/seats", {}).json == {"error": "Every seat is taken."}
    stored = b"".join(path.read_bytes() for path in Path(site.database).parent.iterdir())
    assert name.encode() in stored and first.token.encode() not in stored


def test_each_move_is_pushed_to_both_players_through_different_servers(serve, database):
    add_game(database, dealt("H5 H9", "H6 D4"))
    south, west = clients(serve(database), serve(database))
    with south.views() as his, west.views() as hers:
        assert [card["rank"] for views in (his, hers) for card in next(views)["hand"]] == ["5", "9", "6", "4"]
        for revision, (player, name) in enumerate([(south, "H5"), (west, "H6"), (south, "H9")]):
            assert player.move(play(name), revision).status == 200
            views = next(his), next(hers)
            assert {(v["revision"], v["pile"][-1]["id"]) for v in views} == {(revision + 1, str(card(name)))}
    assert [view["winner"] for view in views] == ["South"] * 2


def test_south_receives_the_same_bytes_whatever_is_hidden_from_south(serve, tmp_path):
    """The two games differ in West's hand, the card that West draws, the order of the stock, and the dice."""

    def received(west_hand, west_draws, seed):
        world = dealt(west=west_hand, seed=seed)
        add_game(
            path := tmp_path / f"{seed}.db",
            world.apply(*(Move(card(n), Placed(STOCK)) for n in (west_draws, "CK"))),
        )
        south, west = clients(serve(path))
        names = [*map(str, DECK), "stock(hidden(1))", "table(person(West))(hidden(1))", "table(card(H66))"]
        hidden = [name for name in names if name not in json.dumps(south.view()["hand"])]
        got = []
        with south.views() as views:
            for revision, (player, event) in enumerate(
                [(south, DRAW), (south, play("H5")), (west, DRAW), (west, play("H6")), (south, play("H9"))]
            ):
                got += next(views), south.send(), south.send("/seats"), south.send("/seats", {})
                probes = [{"type": "Play", "card": name} for name in hidden if "CK" not in name]
                probes = probes if revision in (0, 2) else probes[-3:]
                refusals = [south.move(probe, revision) for probe in probes]
                refusals += [
                    south.move(probe, old) for probe in (play("H6"), play("D4")) for old in range(revision)
                ]
                assert {reply.status for reply in refusals} <= {409, 422}
                reply = player.move(event, revision)
                assert reply.status == 200
                got += refusals + [reply, south.move(event, revision)] * (player is south)
            return [*got, next(views)], west.view()

    (one, hers), (other, her_other) = received("H6 D4 S9", "SK", 1), received("C2 H6 H8", "DJ", 2)
    assert one == other and hers["hand"] != her_other["hand"]
    assert {"said": ["You drew K♣."]} in [reply.json for reply in one if not isinstance(reply, dict)]


def test_a_move_that_is_sent_again_to_any_server_is_made_once_and_answered_alike(serve, database):
    add_game(database, dealt())
    souths = [clients(serve(database))[0] for _ in range(2)]
    with ThreadPoolExecutor(6) as threads:
        replies = list(threads.map(lambda south: south.move(DRAW, 0), souths * 3))
    assert souths[0].move(play("H5"), 1).status == 200
    assert replies == [souths[1].move(DRAW, 0)] * 6 and replies[0].json["said"][0].startswith("You drew")
    assert len(steps(database)) == 2


def test_another_move_for_a_revision_that_has_passed_or_not_come_is_a_conflict(site):
    add_game(site.database, dealt())
    south, west = clients(site)
    south.move(DRAW)
    replies = south.move(play("H5"), 0), west.move(DRAW, 0), south.move(DRAW, 2), south.move(DRAW, 10**18)
    assert [reply.status for reply in replies] == [409] * 4 and steps(site.database) == ["Draw()"]


def test_bad_requests_get_clear_errors_that_name_no_other_game(site):
    south = clients(site)[0]
    assert south.send().json == {"error": "There is no such game."}
    add_game(site.database, dealt())

    def move(event):
        return "/moves", {"revision": 0, "event": event}

    for (path, body), status, why in [
        (("/games/tabl", None), 404, "^There is no such game.$"),
        (("/games/%00/views", None), 404, "no such game"),
        (("/games", {"people": 1}), 400, "two to four"),
        (("/games", {"people": 2, "bots": 3}), 400, "two to four"),
        (("/games", {"people": "2"}), 400, "people"),
        (("/moves", b"{"), 400, "truncated"),
        (("/moves", b'{"revision": 0, "event": {"type": "\xff"}}'), 400, "(?i)utf-8"),
        (("/moves", {"event": DRAW}), 400, "revision"),
        (("/moves", b" " * 5000), 413, "Large"),
        (move({"type": "Deal"}), 400, "unknown type 'Deal'"),
        (move({"type": "Sit", "key": "mine"}), 400, "unknown type 'Sit'"),
        (move({"type": "Play"}), 400, "needs the field 'card'"),
        (move({"type": "Play", "card": "table(card"}), 400, "column"),
        (move(play("C8", "stars")), 400, "suit"),
        (move(play("S2")), 422, "matches neither"),
    ]:
        reply = south.send(path, body)
        assert reply.status == status and re.search(
            why, reply.body.decode() if status == 413 else reply.json["error"]
        )
    assert [Client(site.port, token).move(DRAW, 0).status for token in ("", "short", "é" * 16)] == [
        401,
        401,
        403,
    ]
    assert steps(site.database) == []


def test_a_database_that_cannot_be_reached_is_not_named(site):
    site._app.state.pool.close()
    reply = clients(site)[0].send("/games", {"people": 2})
    assert (reply.status, reply.json) == (503, {"error": "The database cannot be reached. Try again."})


@pytest.mark.parametrize(
    ("name", "cause"),
    [("nowhere/games.db", "its folder does not exist"), ("notes.txt", "not a database"), (".", "")],
)
def test_a_database_that_cannot_hold_a_game_is_reported_at_the_start(tmp_path, capsys, name, cause):
    (tmp_path / "notes.txt").write_text("Buy cards.")
    with pytest.raises(SystemExit):
        create_app(tmp_path / name)
    said = capsys.readouterr().err
    assert said.startswith(f"The server did not start: {tmp_path / name}") and cause in said
    assert (tmp_path / "notes.txt").read_text() == "Buy cards."


def test_a_stream_is_refused_while_the_database_is_away_so_that_the_page_says_so_and_pauses(site):
    add_game(site.database, dealt())
    south = clients(site)[0]
    assert south.send().status == 200
    site._app.state.pool.close()
    assert south.send("/views").status == 503


def test_a_game_that_is_deleted_ends_its_streams(site):
    add_game(site.database, dealt())
    south = clients(site)[0]
    with south.views() as views:
        Store.delete(site.database, "table")
        assert len(list(views)) == 1
    assert south.send().status == 404


def test_a_game_that_nobody_asks_for_is_let_go_and_opened_again(site, monkeypatch):
    monkeypatch.setattr(tables, "IDLE", 0.05)
    add_game(site.database, dealt())
    south = clients(site)[0]
    south.move(DRAW)
    wait_until(lambda: not site._app.state.tables._open)
    assert south.move(play("H5")).status == 200


def test_two_servers_that_both_play_a_games_bot_make_each_move_once(serve, database):
    add_game(database, dealt("H5 H9 H2 S2", "H6 H7 D4 S9", bots=1))
    here, there = (clients(serve(database))[0] for _ in range(2))
    with here.views() as views, there.views():
        for name in ("H5", "H2"):
            assert here.move(play(name)).status == 200
            view = next(v for v in views if v["turn"] == "South" and str(card(name)) not in str(v["hand"]))
    assert view["revision"] == len(steps(database)) == 4


def test_a_bot_moves_on_after_the_process_that_served_its_game_is_killed(serve, database):
    load = pytest.importorskip("benchmarks.suites.load", reason="needs psycopg")
    add_game(database, dealt(bots=1))
    with load.server(database) as (process, port):
        assert Client(port, TOKENS[0]).move(play("H5")).status == 200
        process.kill()  # in the bot's pause
    with clients(serve(database))[0].views() as views:
        assert next(view for view in views if view["revision"] > 1)["seats"][1]["last"] == "played 6♥"


def test_the_readmes_command_serves_a_game_from_several_processes(postgres, monkeypatch):
    readme = Path(tables.__file__).with_name("README.md").read_text(encoding="utf-8")
    command = shlex.split(re.search(r"^uvicorn .*", readme, re.MULTILINE)[0])
    monkeypatch.setenv("GAMES_DATABASE", postgres)
    with subprocess.Popen(
        [sys.executable, "-m", *command, "--port", str(port := free_port()), "--workers", "2"],
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            for _ in range(2):
                next(line for line in process.stderr if "startup complete" in line)
            wait_until(lambda: is_listening(port))
            name = Client(port, TOKENS[0]).send("/games", {"people": 2}).json["game"]
            south, west = (Client(port, token, name) for token in TOKENS)
            west.send("/seats", {})
            with west.views() as views:
                assert south.move(DRAW).status == 200
                assert next(view for view in views if view["revision"] == 2)["seats"][0]["cards"] == 8
        finally:
            process.terminate()
    assert Store.games(postgres) == [name]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
