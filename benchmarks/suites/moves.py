"""One person's move, beside the peers"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import baseline
from benchmarks.board import Game
from benchmarks.contenders import ecs, ours, plain, sqlite
from benchmarks.racing import race
from benchmarks.timing import Result, Scale, best, require_equal

STEP, DISPATCH, SAVEPOINTS = "`rules.step`", "`Store.dispatch`", "SQLite, savepoints"
TRIGGER = "SQLite, undo trigger"
ACTORS = 100


def run(scale: Scale) -> Iterator[Result]:
    if scale.baseline:
        yield from _against_baseline(scale.baseline, scale)
    yield _actors(scale)
    yield from _against_peers(scale)

    side = scale.medium
    builds = {"ours": ours.Steps, "tcod-ecs": ecs.Tcod, "esper": ecs.Esper}
    times = best({name: partial(build, side) for name, build in builds.items()}, scale.rounds)
    yield Result(f"Building {side}×{side}", times["ours"], "tcod-ecs", times["tcod-ecs"], 0.5)
    yield Result(f"Building {side}×{side}", times["ours"], "esper", times["esper"])


def _against_baseline(checkout: Path, scale: Scale) -> Iterator[Result]:
    rounds = [
        [baseline.move_times(folder, scale.medium, scale.moves // 20) for folder in (baseline.ROOT, checkout)]
        for _ in range(scale.rounds)
    ]
    for column, (work, target) in enumerate(((STEP, 1), (DISPATCH, None))):
        now, before = (min(round[version][column] for round in rounds) for version in (0, 1))
        yield Result(f"A move, {work}", now, "the last release", before, target)


def _actors(scale: Scale) -> Result:
    side, moves = scale.medium, max(scale.moves // 10, 2 * ACTORS)
    games = {count: ours.Actors(side, count, moves) for count in (ACTORS, 1)}
    times = best({count: game.play for count, game in games.items()}, scale.rounds)
    for game in games.values():
        game.play(game.moves[: moves // 2])  # a whole walk ends where it began, which would prove nothing
        require_equal("the actors' places", game.places(), game.halfway)
    return Result(
        f"A move by {ACTORS} actors in turn, {STEP}", times[ACTORS] / moves, "by one", times[1] / moves, 1.5
    )


def _against_peers(scale: Scale) -> Iterator[Result]:
    side = scale.medium
    peers: dict[str, tuple[Game, float | None]] = {
        SAVEPOINTS: (sqlite.Savepoints(side), 0.5),
        TRIGGER: (sqlite.UndoTrigger(side), 1),
        "tcod-ecs, no undo": (ecs.Tcod(side), 0.5),
        "esper, no undo": (ecs.Esper(side), None),
        "`PMap`, no rule": (plain.PMaps(side), None),
        "plain dicts, no rule, no undo": (plain.Dicts(side), None),
    }
    games = {name: game for name, (game, _) in peers.items()}
    games |= {STEP: ours.Steps(side), DISPATCH: ours.Dispatches(side)}
    times = race(games, side, scale.moves // 10, 2 * scale.rounds)
    for name, (_, target) in peers.items():
        yield Result(f"A move, {STEP}", times[STEP], name, times[name], target)
    for name, target in ((SAVEPOINTS, 0.75), (TRIGGER, 1.5)):
        yield Result(f"A move, {DISPATCH}", times[DISPATCH], name, times[name], target)

    snapshots: dict[str, Game] = {
        "tcod-ecs, pickled for undo": ecs.TcodSnapshots(side),
        "esper, pickled for undo": ecs.EsperSnapshots(side),
        "dataclasses, pickled for undo": plain.Pickles(side),
    }
    slow = race({STEP: ours.Steps(side), **snapshots}, side, 6, scale.rounds)
    for name in snapshots:
        yield Result(f"A move, {DISPATCH}", times[DISPATCH], name, slow[name])
