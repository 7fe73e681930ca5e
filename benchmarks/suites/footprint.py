"""Memory and start-up"""

import compileall
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice
from time import perf_counter

import gamestate
import symbols
from benchmarks.board import walk
from benchmarks.contenders import ours
from benchmarks.racing import play
from benchmarks.stocked import KINDS, settings, stocked_world
from benchmarks.timing import Result, Scale, best, retained
from gamestate import dumps, loads

DEPENDENCIES = "msgpack, msgspec, pyrsistent, rpds"


def run(scale: Scale) -> Iterator[Result]:
    side = scale.medium * 2
    things = len(KINDS) * side * side
    looks = (value for look in islice(settings(side), things) for value in look.values())
    values = sum(sys.getsizeof(value) for value in looks if not -5 <= value <= 256)  # smaller ints are shared
    data = dumps(stocked_world(side))
    for how, make in (
        ("built", lambda: stocked_world(side)),
        ("loaded and all read", lambda: _all_read(data)),
    ):
        each = (retained(make) - values) / (things + side * side)
        yield Result(f"A record, {how}, beyond its values", each, "the limit", 400, 1, "B")

    game, dirs = ours.Dispatches(scale.medium), walk(scale.medium, scale.moves)
    yield Result("A live step", retained(lambda: play(game, dirs[:100])) / 100, "the limit", 4000, 1, "B")

    for package in (gamestate, symbols):  # as pip does when it installs a wheel
        compileall.compile_dir(package.__path__[0], quiet=1)
    imports = {names: partial(_import, names) for names in ("gamestate", DEPENDENCIES)}
    whole, theirs = best(imports, scale.rounds, perf_counter).values()
    yield Result("`import gamestate`, in a new process (wall clock)", whole, "its dependencies", theirs, 2)


def _all_read(data: bytes) -> object:
    world = loads(data)
    world.check()
    return world


def _import(names: str) -> None:
    subprocess.run([sys.executable, "-c", f"import {names}"], check=True)
