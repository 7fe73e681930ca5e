"""A card server on a thread, its players, and games with chosen cards."""

import json
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from threading import Thread
from typing import NamedTuple

import uvicorn

from examples.server.app import create_app, digest
from examples.server.game import PILE, SEATS, STOCK, TABLE, Card, Sit, new_world, rules
from gamestate import GAME, Carried, Move, Placed, Set, Store
from tests.history.servers import wait_until

SOUTH, WEST = SEATS[:2]
TOKENS = ["south" * 4, "west" * 4]


def card(name):
    """Its id, from a name such as H10."""
    return TABLE.child("card", name)


def play(name, suit=None):
    return {"type": "Play", "card": str(card(name)), "suit": suit}


def dealt(south="H5 H9 C8 S2", west="H6 D4 S9", top="H3", bots=0, seed=1):
    """A game for two with South to play. The seed decides only the order of the stock, and the dice."""
    world = new_world(2 - bots, bots, seed)
    for token in TOKENS[: 2 - bots]:
        world = rules.step(world, Sit(digest(token))).after
    cleared = [*world.contents(SOUTH), *world.contents(WEST), *world.contents(PILE)]
    hands = [(name, seat) for names, seat in ((south, SOUTH), (west, WEST)) for name in names.split()]
    face = world.get(card(top), Card)
    return world.apply(
        *(Move(id, Placed(STOCK)) for id in cleared),
        *(Move(card(name), Carried(seat)) for name, seat in hands),
        Move(face.id, Placed(PILE)),
        Set(GAME, "rank", face.rank),
        Set(GAME, "suit", face.suit),
    )


def add_game(database, world, name="table"):
    Store.open(database, rules, name, world).close()


def steps(database, name="table"):
    with Store.open(database, rules, name) as store:
        return [str(store.heading(n + 1).event) for n in range(store.length)]


class Site:
    def __init__(self, database, port=0, pause=0):
        self.database, self._app = database, create_app(database, pause)
        self._server = uvicorn.Server(uvicorn.Config(self._app, port=port, log_config=None, access_log=False))
        self._thread = Thread(target=self._server.run, daemon=True)
        self._thread.start()
        wait_until(lambda: self._server.started)
        self.port = self._server.servers[0].sockets[0].getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/"

    def stop(self):
        self._server.should_exit = True
        self._app.state.pool.close()
        self._thread.join()


class Reply(NamedTuple):
    status: int
    headers: list
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Client(NamedTuple):
    port: int
    token: str
    game: str = "table"

    @contextmanager
    def _response(self, path, body):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request(
                "GET" if body is None else "POST", path, data, {"Authorization": f"Bearer {self.token}"}
            )
            with connection.getresponse() as response:
                yield response

    def send(self, path="", body=None):
        """A path that does not start with /games is under the game's own."""
        with self._response(path if path.startswith("/games") else f"/games/{self.game}{path}", body) as got:
            return Reply(got.status, [pair for pair in got.getheaders() if pair[0] != "date"], got.read())

    def view(self):
        return self.send().json

    def move(self, event, revision=None):
        return self.send(
            "/moves", {"revision": self.view()["revision"] if revision is None else revision, "event": event}
        )

    @contextmanager
    def views(self):
        with self._response(f"/games/{self.game}/views", None) as response:
            assert response.getheader("content-type").startswith("text/event-stream")
            yield (
                json.loads(line.removeprefix(b"data: ")) for line in response if line.startswith(b"data: ")
            )


def clients(*sites):
    """South and West: both at one server, or one at each."""
    return Client(sites[0].port, TOKENS[0]), Client(sites[-1].port, TOKENS[1])
