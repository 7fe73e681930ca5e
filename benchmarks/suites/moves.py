"""A world move, beside the peers"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.board import Game, walk
from benchmarks.contenders import ecs, ours, plain, sqlite, zodb
from benchmarks.racing import race
from benchmarks.timing import Result, Scale, best


def run(scale: Scale) -> Iterator[Result]:
    side = scale.medium
    size, step, savepoints = f"{side}×{side}", "`rules.step`", "SQLite in memory, savepoints"
    peers: dict[str, tuple[Game, float | None]] = {
        savepoints: (sqlite.Savepoints(side), 0.5),
        "tcod-ecs, no undo": (ecs.Tcod(side), 0.5),
        "esper, no undo": (ecs.Esper(side), None),
        "`PMap`, no rule": (plain.PMaps(side), None),
        "plain dicts, no rule, no undo": (plain.Dicts(side), None),
    }
    games = {name: game for name, (game, _) in peers.items()}
    moves = scale.moves // 5
    games |= {
        step: ours.Steps(side),
        "alone": ours.ReadySteps(side, walk(side, moves)),
        "store": ours.Dispatches(side),
    }
    times = race(games, side, moves, rounds=9)
    for name, (_, target) in peers.items():
        yield Result(f"A move at {size}, {step}", times[step], name, times[name], target)
    for name in list(peers)[:2]:
        yield Result("The same, with its event made ahead", times["alone"], name, times[name], 0.5)
    yield Result(f"A move at {size}, `Store.dispatch`", times["store"], savepoints, times[savepoints], 0.75)

    snapshots: dict[str, Game] = {
        "tcod-ecs, pickled for undo": ecs.TcodSnapshots(side),
        "esper, pickled for undo": ecs.EsperSnapshots(side),
        "dataclasses, pickled for undo": plain.Pickles(side),
    }
    slow = race({step: ours.Steps(side), **snapshots}, side, 6, rounds=2)
    for name in snapshots:
        yield Result(f"A move at {size}, {step}", times[step], name, slow[name])

    # Beside the project rather than in the system's temporary folder, which may be held in memory.
    with TemporaryDirectory(dir=".", ignore_cleanup_errors=True) as folder:
        durable: dict[str, Game] = {
            "store": ours.Dispatches(side, Path(folder, "ours.db")),
            "ZODB file storage": zodb.Zodb(side, Path(folder, "zodb.fs")),
            "a bare SQLite commit": sqlite.Commits(side, Path(folder, "bare.db")),
        }
        times = race(durable, side, scale.moves // 50)
    for name, target in (("ZODB file storage", 0.5), ("a bare SQLite commit", 2)):
        yield Result("A durable move", times["store"], name, times[name], target)

    built = best(lambda: ours.Steps(side), 5)
    yield Result(f"Building {size}", built, "tcod-ecs", best(lambda: ecs.Tcod(side), 5), 0.5)
    yield Result(f"Building {size}", built, "esper", best(lambda: ecs.Esper(side), 5))
