"""The card server under load: two processes and PostgreSQL on one machine, one process killed midway (wall clock)"""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from time import perf_counter
from uuid import uuid4

import psycopg

from benchmarks.card_players import Crowd, Game
from benchmarks.timing import Result, Scale, require_equal
from examples.server.app import POOL_SIZE
from examples.server.game import rules
from gamestate import Pool, Store, message_to_json

MAX_CONNECTIONS = 2 * (POOL_SIZE + 1)
THINKING = 4.0  # mean seconds before a paced move, so that one process alone can keep up with 200 games


@dataclass(frozen=True)
class Run:
    moves: int
    seconds: float
    delays: list[float]  # from sending each move to the other player's having its view; sorted
    connections: int  # the most that the servers had at once
    retries: int  # requests and streams that failed because of the kill

    def percentile(self, n: int) -> float:
        return self.delays[(len(self.delays) - 1) * n // 100]


def run(scale: Scale) -> Iterator[Result]:
    games, moves, thinking = (200, 20, THINKING) if scale.rounds > 1 else (4, 6, 0.01)
    with _postgres() as url:
        if url is None:
            print(
                "Load was not measured: install PostgreSQL, or set GAMESTATE_TEST_POSTGRES.", file=sys.stderr
            )
            return
        alone = load(url, 1, 2 * moves, thinking / 80, kills=False)
        flat_out, paced = load(url, games, moves), load(url, games, moves // 2, thinking)
    most = max(flat_out.connections, paced.connections)
    yield Result(
        f"A move, with {games} games played flat out: {flat_out.moves / flat_out.seconds:.0f} moves a second, "
        f"none lost or doubled, on at most {most} connections",
        flat_out.seconds / flat_out.moves,
        "the median delay of one game alone",
        alone.percentile(50),
    )
    for pace, played in ((f"a move every {thinking:g} s in each game", paced), ("flat out", flat_out)):
        for n in (50, 99):
            work = f"From a move to the other player's update, {n}th percentile, {pace}"
            yield Result(work, played.percentile(n), "one game alone", alone.percentile(n))


def load(url: str, games: int, moves: int, thinking: float = 0, kills: bool = True) -> Run:
    """Play up to so many moves in each game, in a new schema. Raises unless the database has each just once."""
    schema = f"load_{uuid4().hex}"
    own = f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{schema}"
    with psycopg.connect(url, autocommit=True) as admin, ExitStack() as stack:
        admin.execute(f"CREATE SCHEMA {schema}")
        stack.callback(admin.execute, f"DROP SCHEMA {schema} CASCADE")
        servers = [stack.enter_context(server(f"{own}&application_name={schema}")) for _ in range(2)]
        crowd, counts = Crowd([port for _, port in servers], moves, thinking), []

        async def count_connections() -> None:
            sql = f"SELECT 1 FROM pg_stat_activity WHERE application_name = '{schema}'"
            while True:
                counts.append((await asyncio.to_thread(admin.execute, sql)).rowcount)
                await asyncio.sleep(0.1)

        async def play() -> tuple[list[Game], float]:
            counting = asyncio.create_task(count_connections())
            tables = await asyncio.gather(*map(crowd.seat, range(games)))
            if kills:
                crowd.before_move[games * moves // 2] = servers[0][0].kill
            started = perf_counter()
            await asyncio.wait_for(asyncio.gather(*map(crowd.play, tables)), 120 + 4 * moves * thinking)
            if counting.done():  # it failed, and its counts stop short
                counting.result()
            counting.cancel()
            return tables, perf_counter() - started

        tables, seconds = asyncio.run(play())
        require_equal("the killed processes", [p.poll() is not None for p, _ in servers], [kills, False])
        verify(own, tables)
    if max(counts) > MAX_CONNECTIONS:
        raise AssertionError(f"the servers had {max(counts)} connections, and may have {MAX_CONNECTIONS}")
    delays = sorted(delay for table in tables for delay in table.delays)
    return Run(sum(len(table.moves) for table in tables), seconds, delays, max(counts), crowd.retries)


def verify(url: str, tables: list[Game]) -> None:
    """Each game's steps, after the one that seated the second player, must be the moves that were acknowledged."""
    with Pool(url) as pool:
        for table in tables:
            with Store.open(pool, rules, table.name) as store:
                steps = map(store.heading, range(2, store.length + 1))
                stored = [(step.actor and step.actor.name, message_to_json(step.event)) for step in steps]
                require_equal(f"the stored and the acknowledged moves of {table.name}", stored, table.moves)


@contextmanager
def server(database: str, port: int = 0) -> Iterator[tuple["subprocess.Popen[str]", int]]:
    """A process of the card server, and its port. What it logs after starting goes to our stderr."""
    command = [sys.executable, "-m", "examples.server", database, "--port", str(port)]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            log = iter(process.stderr or ())
            found = next(filter(None, (re.search(r"127\.0\.0\.1:(\d+)", line) for line in log)), None)
            if found is None:
                raise RuntimeError("the card server did not start: try python -m examples.server")
            relay = Thread(target=sys.stderr.writelines, args=[log], daemon=True)
            relay.start()
            yield process, int(found[1])
            process.kill()
            relay.join()
        finally:
            process.kill()


@contextmanager
def _postgres() -> Iterator[str | None]:
    """The URL in GAMESTATE_TEST_POSTGRES, or that of a new server with default settings, or None."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    pg_ctl = shutil.which("pg_ctl", path=os.pathsep.join([*debian, os.environ.get("PATH", "")]))
    if (url := os.environ.get("GAMESTATE_TEST_POSTGRES")) or not pg_ctl or os.name != "posix":
        yield url or None
        return
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with TemporaryDirectory() as folder:

        def control(*arguments: str) -> None:
            subprocess.run(
                [pg_ctl, "-D", "db", *arguments], cwd=folder, user=user, stdout=subprocess.DEVNULL, check=True
            )

        if user:
            shutil.chown(folder, user)
        control("init", "-o", "-U gamestate --auth=trust -E UTF8 --locale=C --no-sync")
        control("start", "-l", "log", "-o", f"-c listen_addresses= -k {folder}")
        try:
            yield f"postgresql://gamestate@/postgres?host={folder}"
        finally:
            control("stop", "-m", "immediate")
