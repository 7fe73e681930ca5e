"""One person's move, beside the peers"""

from collections.abc import Iterator
from functools import partial

from benchmarks import baseline
from benchmarks.board import Game
from benchmarks.contenders import ecs, ours, plain, sqlite
from benchmarks.racing import race
from benchmarks.timing import Result, Scale, best

STEP, DISPATCH = "One person's move, `rules.step`", "One person's move, `dispatch`"


def run(scale: Scale) -> Iterator[Result]:
    side = scale.medium
    bare: dict[str, Game] = {
        "tcod-ecs": ecs.Tcod(side),
        "`PMap`": plain.PMaps(side),
        "esper": ecs.Esper(side),
        "dicts": plain.Dicts(side),
    }
    with_undo: dict[str, Game] = {
        "SQLite savepoints": sqlite.Savepoints(side),
        "SQLite undo trigger": sqlite.UndoTrigger(side),
    }
    games = {**bare, **with_undo, STEP: ours.Steps(side), DISPATCH: ours.Dispatches(side)}
    times = race(games, side, scale.moves // 10, 2 * scale.rounds)
    times["dataclasses, pickled"] = race({"": plain.Pickles(side)}, side, 6, scale.rounds)[""]
    yield from (Result(STEP, times[STEP], name, times[name]) for name in bare)
    yield from baseline.compare(STEP, step, scale, 1)
    for name in (*with_undo, "dataclasses, pickled"):
        yield Result(DISPATCH, times[DISPATCH], name, times[name])
    yield from baseline.compare(DISPATCH, dispatch, scale, 1)

    builds = {"ours": ours.Steps, "tcod-ecs": ecs.Tcod, "esper": ecs.Esper}
    times = best({name: partial(build, side) for name, build in builds.items()}, scale.rounds)
    for name in ("tcod-ecs", "esper"):
        yield Result(f"Building {side}×{side} places", times["ours"], name, times[name])


def step(scale: Scale) -> float:
    return _seconds(ours.Steps(scale.medium), scale)


def dispatch(scale: Scale) -> float:
    return _seconds(ours.Dispatches(scale.medium), scale)


def _seconds(game: Game, scale: Scale) -> float:
    games: dict[str, Game] = {"ours": game, "check": plain.Dicts(scale.medium)}
    return race(games, scale.medium, scale.moves // 20, scale.rounds)["ours"]
