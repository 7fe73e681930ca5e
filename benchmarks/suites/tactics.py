"""A tactics turn: a fifth of the units each look up by value, write, and emit a walk or an attack"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.contenders import tactics, tactics_example
from benchmarks.timing import QUICK, Result, Scale, once, require_equal


def run(scale: Scale) -> Iterator[Result]:
    turns, rounds = (5, 1) if scale == QUICK else (100, scale.rounds)
    for units, target in ((30, None), (300, 1.0)):
        times = []
        for _ in range(rounds):
            games = tactics.Dispatches(units), tactics.Pickles(units)
            times.append([once(partial(_play, game, turns)) / turns for game in games])
            require_equal("the contenders' units", *(game.state() for game in games))
        ours, theirs = map(min, zip(*times, strict=True))
        yield Result(f"A tactics turn, {units} units", ours, "dataclasses, pickled", theirs, target)
    for copies in (1, 2 if scale == QUICK else 30):
        with TemporaryDirectory() as folder:
            level = tactics_example.repeated_level(Path(folder), copies)
            events, times = tactics_example.battle(level, 2 if scale == QUICK else 6), []
            for _ in range(rounds):
                twins = tactics_example.Dispatches(level, events), tactics_example.Pickles(level, events)
                times.append([once(twin.play) / len(events) for twin in twins])
                require_equal("the twins' units", *(twin.state() for twin in twins))
        ours, theirs = map(min, zip(*times, strict=True))
        yield Result(
            f"A move of `examples/tactics`, {10 * copies} units", ours, "dataclasses, pickled", theirs
        )


def _play(game: tactics.Dispatches | tactics.Pickles, turns: int) -> None:
    for turn in range(turns):
        game.turn(turn % tactics.SQUADS)
