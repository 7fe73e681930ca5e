"""The web side. Whatever it tells a player comes from `rules.seen_by` or `said_to`."""

import asyncio
import json
import logging
import mimetypes
import os
import secrets
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from uvicorn.config import STARTUP_FAILURE

import gamestate as gs
from examples.server.game import (
    PILE,
    STOCK,
    Card,
    Player,
    Round,
    Sit,
    last_mover,
    new_world,
    plays,
    rules,
    seats,
)
from examples.server.tables import Tables
from gamestate import GAME, Conflict, Event, Store, Symbol

HEARTBEAT = 15  # seconds after which a stream sends a comment, so that both ends notice a dead connection
POOL_SIZE = 4
# Python takes these from Windows' registry, where they may be wrong. A browser would then refuse the file.
CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class NewGame(msgspec.Struct, forbid_unknown_fields=True):
    people: Annotated[int, msgspec.Meta(ge=1)]
    bots: Annotated[int, msgspec.Meta(ge=0)] = 0


class NewMove(msgspec.Struct, forbid_unknown_fields=True):
    revision: Annotated[int, msgspec.Meta(ge=0)]  # the one that the player was looking at
    event: dict[str, Any]


def view(store: Store, me: Symbol) -> dict[str, Any]:
    revision, world = store.revision, store.world  # in this order, so that the world is never the older
    seen = rules.seen_by(world, me)
    round, players = seen.get(GAME, Round), [seen.get(seat, Player) for seat in seats(seen)]

    def cards(holder: Symbol) -> list[dict[str, str]]:
        held = (seen.get(id, Card) for id in seen.contents(holder))
        return [{"id": str(card.id), "rank": card.rank, "suit": card.suit} for card in held]

    return {
        "revision": revision,
        "you": me.name,
        "turn": round.turn and round.turn.name,
        "winner": round.winner and round.winner.name,
        "mover": (mover := last_mover(seen)) and mover.name,
        "seats": [
            {"name": p.id.name, "kind": p.kind, "last": p.last, "cards": len(seen.contents(p.id))}
            for p in players
        ],
        "stock": len(seen.contents(STOCK)),
        "pile": cards(PILE)[-3:],
        "suit": round.turn and round.suit,
        "hand": cards(me),
        "plays": [gs.message_to_json(play) for play in plays(seen, me)] if round.turn == me else [],
    }


def digest(token: str) -> str:
    """A world keeps only this of a seat's token, so a copy of the database lets nobody play."""
    return sha256(token.encode()).hexdigest()


def key_of(request: Request) -> str:
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    if len(token) < 16:
        raise HTTPException(401, "Send a secret of 16 or more characters, as 'Authorization: Bearer TOKEN'.")
    return digest(token)


def sit(store: Store, key: str) -> None:
    while True:
        revision = store.revision
        if store.refresh().all(Player, key=key):
            return
        with suppress(Conflict):
            store.dispatch(Sit(key), expect=revision)


def play(store: Store, me: Symbol, revision: int, event: Event) -> list[str]:
    """Make a move, unless this is a retry of one that was made. Either way, give what it said to the player."""
    store.wait(revision - 1, timeout=0)  # another process may have shown them that revision
    try:
        return store.dispatch(event, me, expect=revision).said_to(me)
    except Conflict:
        if store.wait(revision, timeout=0):
            made = store.entry(revision + 1)  # nothing is ever undone, so revision n is step n
            if (made.actor, made.event) == (me, event):
                return made.said_to(me)
        raise


async def store_of(request: Request) -> Store:
    tables: Tables = request.app.state.tables
    return await tables.store(request.path_params["name"])


async def seated(request: Request) -> tuple[Store, Symbol]:
    key, store = key_of(request), await store_of(request)
    found = store.world.all(Player, key=key)
    if not found:  # another process may have seated them
        found = (await asyncio.to_thread(store.refresh)).all(Player, key=key)
    if not found:
        raise HTTPException(403, "You have no seat at this table.")
    return store, found[0].id


async def start(request: Request) -> Response:
    key, wanted = key_of(request), msgspec.json.decode(await request.body(), type=NewGame)
    if not 2 <= wanted.people + wanted.bots <= 4:
        raise HTTPException(400, "A table has two to four seats.")
    name, world = secrets.token_hex(8), new_world(wanted.people, wanted.bots)
    await request.app.state.tables.store(name, rules.step(world, Sit(key)).after)
    return JSONResponse({"game": name}, 201)


async def vacancies(request: Request) -> Response:
    """All that a visitor is told, with no cards. `you` is their seat, if they have one."""
    key, store = key_of(request), await store_of(request)
    world = await asyncio.to_thread(store.refresh)
    return JSONResponse(
        {
            "you": next((player.id.name for player in world.all(Player, key=key)), None),
            "free": len(world.all(Player, kind="open")),
            "over": world.get(GAME, Round).winner is not None,
        }
    )


async def join(request: Request) -> Response:
    key = key_of(request)
    await asyncio.to_thread(sit, await store_of(request), key)
    return await show(request)


async def show(request: Request) -> Response:
    store, me = await seated(request)
    await asyncio.to_thread(store.refresh)
    return JSONResponse(view(store, me))


async def move(request: Request) -> Response:
    store, me = await seated(request)
    sent = msgspec.json.decode(await request.body(), type=NewMove)
    said = await asyncio.to_thread(play, store, me, sent.revision, rules.read_event(sent.event))
    return JSONResponse({"said": said})


async def stream(request: Request) -> Response:
    store, me = await seated(request)
    # This fails if the database does, though this process has a view in memory.
    await asyncio.to_thread(store.refresh)

    async def views() -> AsyncIterator[str]:
        revision = -1
        with suppress(gs.StoreError):  # the browser connects again, and is then told what is wrong
            while await store_of(request) is store:
                if await store.wait_async(revision, HEARTBEAT):
                    shown = view(store, me)
                    revision = shown["revision"]
                    yield f"data: {json.dumps(shown)}\n\n"
                else:
                    yield ":\n\n"

    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}  # the second is for nginx
    return StreamingResponse(views(), media_type="text/event-stream", headers=headers)


async def failure(request: Request, error: Exception) -> Response:
    """A store's own messages name the database and its other games, so none is passed on."""
    match error:
        case HTTPException():
            status, text = error.status_code, error.detail
        case gs.Refused():
            status, text = 422, str(error)
        case gs.MissingGame():
            status, text = 404, "There is no such game."
        case Conflict():
            status, text = 409, "The game has moved on."
        case gs.StoreError():
            logging.getLogger(__name__).warning("%s", error)
            status, text = 503, "The database cannot be reached. Try again."
        case _:
            status, text = 400, str(error)
    return JSONResponse({"error": text}, status)


def require_writable(pool: gs.Pool) -> None:
    """Store a game and delete it. Only a write shows that a folder is missing or that a permission is."""
    name = f"check {secrets.token_hex(8)}"
    Store.open(pool, rules, name, new_world()).close()
    Store.delete(pool, name)


def create_app(database: str | Path | None = None, pause: float = 0.8) -> Starlette:
    """The database is by default $GAMES_DATABASE, or else games.db. A bot waits `pause` seconds before a move."""
    try:
        pool = gs.Pool(database or os.environ.get("GAMES_DATABASE", "games.db"), POOL_SIZE)
        require_writable(pool)
    except gs.StoreError as error:
        print(f"The server did not start: {error}", file=sys.stderr)
        sys.exit(STARTUP_FAILURE)  # after any other status, uvicorn would start its worker again
    tables = Tables(pool, pause)
    for suffix, content_type in CONTENT_TYPES.items():
        mimetypes.add_type(content_type, suffix)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        tables.close()

    routes = [
        Route("/games", start, methods=["POST"]),
        Route("/games/{name}", show),
        Route("/games/{name}/views", stream),
        Route("/games/{name}/seats", vacancies),
        Route("/games/{name}/seats", join, methods=["POST"]),
        Route("/games/{name}/moves", move, methods=["POST"]),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    errors = (
        HTTPException,
        gs.Refused,
        gs.StoreError,
        gs.MessageError,
        msgspec.DecodeError,
        UnicodeDecodeError,
    )
    app = Starlette(
        routes=routes, exception_handlers=dict.fromkeys(errors, failure), lifespan=lifespan, max_body_size=500
    )
    app.state.pool, app.state.tables = pool, tables
    return app
