from concurrent.futures import ThreadPoolExecutor

import pytest

from gamestate import Store

create_app = pytest.importorskip("examples.server.app", reason="the server needs Flask").create_app


class Match:
    """Each request goes to a new server, as it might among several processes."""

    def __init__(self, database):
        self.database = database
        started = self.client().post("/games").json
        self.url, self.seats = f"/games/{started['game']}", started["seats"]

    def client(self):
        return create_app(self.database).test_client()

    def look(self):
        return self.client().get(self.url).json

    def send(self, token, revision=None, **body):
        url = f"{self.url}/{self.look()['revision'] if revision is None else revision}"
        return self.client().post(url, headers={"Authorization": f"Bearer {token}"}, **body)

    def mark(self, player, cell, revision=None):
        return self.send(self.seats[player], revision, json={"type": "Mark", "cell": f"board(cell({cell}))"})

    def board(self):
        return "".join(cell["mark"] or "." for cell in self.look()["cells"])


@pytest.fixture
def match(tmp_path):
    return Match(tmp_path / "games.db")


@pytest.mark.parametrize(("cells", "outcome"), [("14253", "X"), ("132547", "O"), ("123546879", "draw")])
def test_two_players_play_to_the_end(match, cells, outcome):
    replies = [match.mark("XO"[turn % 2], cell).json for turn, cell in enumerate(cells)]
    assert [reply["outcome"] for reply in replies] == [None] * (len(cells) - 1) + [outcome]
    assert match.mark("XO"[len(cells) % 2], 9).json == {"error": "The game is over."}


def test_games_share_a_database_but_neither_boards_nor_seats(match):
    other = Match(match.database)
    match.mark("X", 1), other.mark("X", 9)
    assert (match.board(), other.board()) == ("X........", "........X")
    for token in (other.seats["O"], "", "é"):
        assert match.send(token, json={"type": "Mark", "cell": "board(cell(2))"}).status_code == 403


@pytest.mark.parametrize(
    ("player", "cell", "why"), [("X", 2, "not your turn"), ("O", 1, "taken"), ("O", 10, "cell(10)")]
)
def test_a_move_against_the_rules_is_refused(match, player, cell, why):
    match.mark("X", 1)
    reply = match.mark(player, cell)
    assert (reply.status_code, match.board()) == (422, "X........") and why in reply.json["error"]


def test_a_stale_player_gets_a_conflict_with_the_position_now(match):
    seen = match.look()["revision"]
    match.mark("X", 1)
    reply = match.mark("O", 2, seen)
    assert (reply.status_code, reply.json["cells"]) == (409, match.look()["cells"])
    assert match.mark("O", 2, reply.json["revision"]).status_code == 200


def test_a_move_made_while_a_request_is_running_is_a_conflict(match, monkeypatch):
    dispatch = Store.dispatch

    def overtaken(*args, **options):
        monkeypatch.undo()
        match.mark("X", 5)
        return dispatch(*args, **options)

    monkeypatch.setattr(Store, "dispatch", overtaken)
    reply = match.mark("X", 1)
    assert (reply.status_code, reply.json["turn"], match.board()) == (409, "O", "....X....")


def test_one_of_many_racing_moves_is_taken(match):
    seen = match.look()["revision"]
    with ThreadPoolExecutor(6) as pool:
        codes = sorted(pool.map(lambda cell: match.mark("X", cell, seen).status_code, range(1, 7)))
    assert (codes, match.board().count("X")) == ([200] + [409] * 5, 1)


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ('{"type": "Cheat"}', "unknown type 'Cheat'"),
        ('{"type": "Tick", "ms": 5}', "unknown type 'Tick'"),
        ('{"type": "Set", "id": "game", "name": "turn", "value": "O"}', "unknown type 'Set'"),
        ('{"type": "Mark"}', "needs the field 'cell'"),
        ('{"type": "Mark", "cell": "board(cell"}', "column"),
        ('{"type": "Mark", "cell": 5}', "Mark"),
        ("[]", "expected an object"),
        ("{", "expected an object"),
        ("[" * 500, "expected an object"),
    ],
    ids=lambda value: value[:30],
)
def test_an_unknown_or_malformed_event_gets_a_clear_error(match, body, why):
    reply = match.send(match.seats["X"], data=body, content_type="application/json")
    assert reply.status_code == 400 and why in reply.json["error"]


def test_an_unknown_game_is_not_found_and_no_other_is_named(match):
    reply = match.client().get(match.url[:-1])
    assert (reply.status_code, reply.json) == (404, {"error": "There is no such game."})
    assert len(Store.games(match.database)) == 1


@pytest.mark.parametrize("name", ["first", "%00", "x" * 300], ids=["plain", "control", "long"])
def test_no_game_is_found_before_the_first_is_started(tmp_path, name):
    assert create_app(tmp_path / "games.db").test_client().get(f"/games/{name}").status_code == 404


def test_the_database_holds_no_token(match):
    stored = b"".join(path.read_bytes() for path in match.database.parent.iterdir())
    assert match.url[-16:].encode() in stored and match.seats["X"].encode() not in stored


def test_the_page_is_served(match):
    with match.client().get("/") as reply:
        assert "Noughts and crosses" in reply.text


def test_a_body_too_long_for_an_event_is_refused_unread(match):
    assert match.send(match.seats["X"], data="[" * 5000, content_type="application/json").status_code == 413
