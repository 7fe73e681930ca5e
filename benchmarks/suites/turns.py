"""A turn in which 300 monsters each read three fields and write two"""

from collections.abc import Iterator
from functools import partial

from benchmarks.contenders import monsters
from benchmarks.timing import Result, Scale, best, repeat, require_equal

SAVEPOINTS = "SQLite, savepoints"


def run(scale: Scale) -> Iterator[Result]:
    step, dispatch = "`rules.step`", "`Store.dispatch`"
    peers: dict[str, monsters.Game] = {
        SAVEPOINTS: monsters.Savepoints(),
        "SQLite, undo trigger": monsters.UndoTrigger(),
        "SQLite, savepoints, the rule as one `UPDATE`": monsters.OneStatement(),
        "dataclasses, pickled for undo": monsters.Pickles(),
        "tcod-ecs, no undo": monsters.Tcod(),
        "dataclasses, no undo": monsters.Dataclasses(),
    }
    games: dict[str, monsters.Game] = {step: monsters.Steps(), dispatch: monsters.Dispatches(), **peers}
    turns = min(monsters.UNDO_DEPTH, scale.moves // 50)
    works = {name: partial(repeat, game.turn, turns) for name, game in games.items()}
    best(works, 1)  # fills the undo, so that the timed rounds also pay for dropping old turns
    times = {name: seconds / turns for name, seconds in best(works, 2 * scale.rounds).items()}
    require_equal("the contenders' monsters", *(game.state() for game in games.values()))

    yield Result(f"A turn, {step}", times[step], SAVEPOINTS, times[SAVEPOINTS])
    for name in peers:
        yield Result(
            f"A turn, {dispatch}", times[dispatch], name, times[name], 0.5 if name == SAVEPOINTS else None
        )
