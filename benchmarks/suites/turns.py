"""A turn in which 300 monsters each read three fields and write two"""

from collections.abc import Iterator
from functools import partial

from benchmarks.contenders import monsters
from benchmarks.timing import Result, Scale, best, repeat, require_equal

SAVEPOINTS = "SQLite savepoints"


def run(scale: Scale) -> Iterator[Result]:
    work = "300 monsters write two fields"
    peers: dict[str, monsters.Game] = {
        SAVEPOINTS: monsters.Savepoints(),
        "SQLite undo trigger": monsters.UndoTrigger(),
        "one `UPDATE`": monsters.OneStatement(),
        "dataclasses, pickled": monsters.Pickles(),
        "tcod-ecs": monsters.Tcod(),
        "dataclasses, no undo": monsters.Dataclasses(),
    }
    games: dict[str, monsters.Game] = {work: monsters.Dispatches(), **peers}
    turns = min(monsters.UNDO_DEPTH, scale.moves // 50)
    works = {name: partial(repeat, game.turn, turns) for name, game in games.items()}
    best(works, 1)  # fills the undo, so that the timed rounds also pay for dropping old turns
    times = {name: seconds / turns for name, seconds in best(works, 2 * scale.rounds).items()}
    require_equal("the contenders' monsters", *(game.state() for game in games.values()))

    for name in peers:
        yield Result(work, times[work], name, times[name], 0.5 if name == SAVEPOINTS else None)
