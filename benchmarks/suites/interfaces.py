"""Commands and inspector requests, on a large grid and on the default world (wall clock)"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.parse import urlencode

from benchmarks.timing import Call, Result, Scale, best
from gamestate import Leave, Store, World, message_to_json, save
from gamestate.dressup import default_world, grid_world, rules

GAMESTATE = (sys.executable, "-m", "gamestate")


def run(scale: Scale) -> Iterator[Result]:
    side = scale.large
    with _calls(default_world()) as small, _calls(grid_world(side, side)) as large:
        for work in large:
            times = best({"large": large[work], "small": small[work]}, min(scale.rounds, 2), perf_counter)
            yield Result(f"{work} at {side}×{side}", times["large"], "the default world", times["small"])


@contextmanager
def _calls(world: World) -> Iterator[dict[str, Call]]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        save(world, folder / "a.gsave")
        with Store.open(folder / "a.db", rules, start=world) as store:
            for dir in "EW" * 10 + "E":
                store.dispatch(Leave(store.world.friend.at, dir))
            save(store.world, folder / "b.gsave")
        with _requests(folder, world) as requests:
            yield _commands(folder, world) | requests


def _commands(folder: Path, world: World) -> dict[str, Call]:
    def call(arguments: str, lines: str = "") -> None:
        command = [*GAMESTATE, *arguments.split()]
        subprocess.run(command, cwd=folder, input=lines.encode(), stdout=subprocess.DEVNULL, check=True)

    return {
        "`play`, 20 moves": partial(call, "play a.gsave", "e\nw\n" * 10),
        "`play` in a database, 20 moves": partial(call, "play a.db", "w\ne\n" * 10),
        "`show` one record": partial(call, f"show a.gsave {world.friend.at}"),
        "`map`": partial(call, "map a.gsave"),
        "`log`": partial(call, "log a.db"),
        "`replay`": partial(call, "replay a.db"),
        "`show`, which lists 20,000 records": partial(call, "show a.gsave"),
        "`diff` of two files, which reads both": partial(call, "diff a.gsave b.gsave"),
        "`check --quick`, which reads all": partial(call, "check --quick a.gsave"),
    }


@contextmanager
def _requests(folder: Path, world: World) -> Iterator[dict[str, Call]]:
    command = [*GAMESTATE, "inspect", "a.gsave", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            found = server.stdout and re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())
            if not found:
                raise RuntimeError("the inspector did not start")
            ask = partial(_ask, int(found[1]))
            here, event = (
                {"id": str(world.friend.at)},
                {"event": message_to_json(Leave(world.friend.at, "E"))},
            )
            yield {
                "GET `state`": partial(ask, "state"),
                "GET `record`": partial(ask, "record", here),
                "GET `contents`": partial(ask, "contents", here),
                "GET `why`": partial(ask, "why", here),
                "GET `events`": partial(ask, "events"),
                "GET `map`, a window": partial(ask, "map"),
                "GET `tree`, a page": partial(ask, "tree", {"under": "world(start)"}),
                "GET `search`, a page": partial(ask, "search", {"q": "e4"}),
                "POST `preview`": partial(ask, "preview", body=event),
                "POST `dispatch` and `undo`": lambda: (ask("dispatch", body=event), ask("undo", body={})),
                "GET `steps`": partial(ask, "steps"),
            }
        finally:
            server.terminate()


def _ask(port: int, route: str, query: dict[str, str] | None = None, body: object = None) -> None:
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(
            method, f"/api/{route}?{urlencode(query or {})}", data, {"Content-Type": "application/json"}
        )
        response = connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise RuntimeError(f"{route} answered {response.status}: {answer!r}")
