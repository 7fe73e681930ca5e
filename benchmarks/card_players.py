"""Players of the card server, who do what its page does: follow a stream of views, and repeat a move until answered.

They speak HTTP over asyncio's streams, so that they take little of the machine from the servers.
"""

import asyncio
import json
import secrets
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from random import Random
from time import perf_counter
from typing import Any

Json = dict[str, Any]


@dataclass
class Player:
    port: int
    token: str = field(default_factory=lambda: secrets.token_hex(16))
    views: asyncio.Queue[tuple[float, Json]] = field(default_factory=asyncio.Queue)  # with when each came
    following: asyncio.Task[None] | None = None

    async def view(self, revision: int) -> tuple[float, Json]:
        while (arrival := await self.views.get())[1]["revision"] < revision:
            pass
        return arrival


@dataclass
class Game:
    name: str
    players: list[Player]
    dice: Random
    views: list[Json]
    moves: list[tuple[str, Json]] = field(default_factory=list)  # the seat and event of each acknowledged one
    delays: list[float] = field(default_factory=list)


class Crowd:
    """The two players of a game start on different processes. One whose process fails goes to the other."""

    def __init__(self, ports: list[int], moves: int, thinking: float) -> None:
        self._ports, self._moves, self._thinking = ports, moves, thinking
        self.before_move: dict[int, Callable[[], None]] = {}  # what to do before the nth move of all games
        self.sent = self.retries = 0

    async def seat(self, number: int) -> Game:
        players = [Player(self._ports[(number + seat) % 2]) for seat in range(2)]
        name = (await self._post(players[0], "/games", {"people": 2}))["game"]
        await self._post(players[1], f"/games/{name}/seats", {})
        for player in players:
            player.following = asyncio.create_task(self._follow(player, f"/games/{name}/views"))
        return Game(name, players, Random(number), [(await player.view(1))[1] for player in players])

    async def play(self, game: Game) -> None:
        while len(game.moves) < self._moves and game.views[0]["turn"]:
            await asyncio.sleep(game.dice.uniform(0, 2 * self._thinking))
            mover, view = next((n, view) for n, view in enumerate(game.views) if view["turn"] == view["you"])
            move = {
                "revision": view["revision"],
                "event": game.dice.choice(view["plays"] or [{"type": "Draw"}]),
            }
            self.sent += 1
            if action := self.before_move.get(self.sent):
                action()
            sent = perf_counter()
            await self._post(game.players[mover], f"/games/{game.name}/moves", move)
            game.moves.append((view["you"], move["event"]))
            arrivals = [await player.view(view["revision"] + 1) for player in game.players]
            game.delays.append(arrivals[1 - mover][0] - sent)
            game.views = [view for _, view in arrivals]

    async def _follow(self, player: Player, path: str) -> None:
        while True:
            port = player.port
            try:
                async with aclosing(_request(player, "GET", path)) as lines:
                    async for line in lines:
                        if line.startswith(b"data: "):
                            player.views.put_nowait((perf_counter(), json.loads(line[6:])))
            except OSError:
                pass
            await self._fail_over(player, port)

    async def _post(self, player: Player, path: str, body: Json) -> Json:
        while True:
            port = player.port
            try:
                lines = [line async for line in _request(player, "POST", path, json.dumps(body))]
                reply: Json = json.loads(lines[-1] if lines else b"")
            except (OSError, ValueError):  # no answer, or part of one
                await self._fail_over(player, port)
                continue
            if "error" in reply:
                raise RuntimeError(f"{path} refused {body}: {reply['error']}")
            return reply

    async def _fail_over(self, player: Player, failed: int) -> None:
        self.retries += 1
        player.port = next(port for port in self._ports if port != failed)
        await asyncio.sleep(0.01)


async def _request(player: Player, method: str, path: str, body: str = "") -> AsyncGenerator[bytes, None]:
    """The lines of a reply, headers included. Each view is one chunk, so the lines that frame chunks can be skipped."""
    reader, writer = await asyncio.open_connection("127.0.0.1", player.port)
    try:
        head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
        head += f"Authorization: Bearer {player.token}\r\nContent-Length: {len(body)}\r\n"
        writer.write(f"{head}\r\n{body}".encode())
        async for line in reader:
            yield line
    finally:
        writer.close()
