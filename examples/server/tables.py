"""The games that this process has open. All that matters is in the database, so any process can serve any game."""

import asyncio
import logging
from random import Random
from time import monotonic

from examples.server import bot
from examples.server.game import Player, Round, rules
from gamestate import GAME, Conflict, MissingGame, Pool, Store, StoreError, World

IDLE = 60  # seconds for which a game stays open after the last request for it


class Tables:
    """Each process that has a game open plays its bots. If two move at once, one gets `Conflict`."""

    def __init__(self, pool: Pool, pause: float) -> None:
        self._pool, self._pause = pool, pause
        self._open: dict[str, tuple[Store, asyncio.Task[None]]] = {}
        self._used: dict[str, float] = {}

    async def store(self, name: str, start: World | None = None) -> Store:
        if name not in self._open:
            store = await asyncio.to_thread(Store.open, self._pool, rules, name, start)
            if name not in self._open:  # another request may have opened it meanwhile
                self._open[name] = store, asyncio.create_task(self._run(name, store))
        self._used[name] = monotonic()
        return self._open[name][0]

    def close(self) -> None:
        """This ends every stream too."""
        for _, task in self._open.values():
            task.cancel()
        self._pool.close()

    async def _run(self, name: str, store: Store) -> None:
        """Keep a game up to date and play its bots, until it is idle or deleted."""
        try:
            while monotonic() < self._used[name] + IDLE:
                try:
                    await self._follow(store)
                except Conflict:
                    continue
                except MissingGame:
                    return
                except StoreError as error:
                    logging.getLogger(__name__).warning("%s", error)
                    await asyncio.sleep(1)
        finally:
            del self._open[name], self._used[name]

    async def _follow(self, store: Store) -> None:
        """Wait for the next move or, after a pause that lets people follow, make it for a bot."""
        revision, world = store.revision, store.world
        player = world.get(GAME, Round).turn
        if player is None or world.get(player, Player).kind != "bot":
            await store.wait_async(revision, IDLE)
            return
        # It thinks during the pause, or the delay would tell whether it had a choice of cards.
        thinking = asyncio.to_thread(bot.choose, rules.seen_by(world, player), player, Random())
        move, has_moved = await asyncio.gather(thinking, store.wait_async(revision, self._pause))
        if not has_moved:
            await asyncio.to_thread(store.dispatch, move, player, expect=revision)
