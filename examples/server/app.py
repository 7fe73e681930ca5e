"""The web side. It holds no state: each request opens its game, so any number of processes can serve."""

import secrets
from hashlib import sha256
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from examples.server import game
from gamestate import GAME, Conflict, MessageError, MissingGame, Refused, Set, Store, Symbol, World

Json = dict[str, Any]


def digest(token: str) -> str:
    """A world keeps only this of a seat's token, so a copy of the database lets nobody play."""
    return sha256(token.encode()).hexdigest()


def seated(world: World) -> Symbol:
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    for player in game.PLAYERS.values():
        if secrets.compare_digest(world.setting(player, "seat"), digest(token)):
            return player
    abort(403, "Send your seat's token, as 'Authorization: Bearer TOKEN'.")


def position(store: Store) -> Json:
    world = store.world
    cells = [{"id": str(cell), "mark": world.setting(cell, "mark")} for cell in game.CELLS]
    turn, outcome = world.setting(GAME, "turn"), game.outcome(world)
    return {"revision": store.revision, "cells": cells, "turn": turn, "outcome": outcome}


def create_app(database: str | Path) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 500  # an event is about 50 bytes

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.post("/games")
    def start() -> tuple[Json, int]:
        name, seats = secrets.token_hex(8), {mark: secrets.token_hex(16) for mark in game.PLAYERS}
        seating = (Set(game.PLAYERS[mark], "seat", digest(token)) for mark, token in seats.items())
        Store.open(database, game.rules, game=name, start=game.new_world().apply(*seating)).close()
        return {"game": name, "seats": seats}, 201

    @app.get("/games/<name>")
    def show(name: str) -> Json:
        with Store.open(database, game.rules, game=name) as store:
            return position(store)

    @app.post("/games/<name>/<int:revision>")
    def play(name: str, revision: int) -> tuple[Json, int]:
        """Take an event from a player who last saw `revision`."""
        with Store.open(database, game.rules, game=name) as store:
            actor = seated(store.world)
            try:
                store.dispatch(
                    game.rules.read_event(request.get_json(silent=True)), actor=actor, expect=revision
                )
            except Conflict:
                store.refresh()
                return {"error": "The game has moved on. Look again.", **position(store)}, 409
            except MessageError as error:
                abort(400, str(error))
            except Refused as error:
                abort(422, str(error))
            return position(store), 200

    @app.errorhandler(MissingGame)
    def not_found(error: MissingGame) -> tuple[Json, int]:
        return {"error": "There is no such game."}, 404  # the error's own text would name other games

    @app.errorhandler(HTTPException)
    def as_json(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    return app
