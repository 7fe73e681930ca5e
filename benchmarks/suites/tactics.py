"""A tactics turn: a fifth of the units each look up by value, write, and emit a walk or an attack"""

from collections.abc import Iterator
from functools import partial

from benchmarks.contenders import tactics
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
        yield Result(f"`Store.dispatch`, {units} units", ours, "dataclasses, all pickled", theirs, target)


def _play(game: tactics.Dispatches | tactics.Pickles, turns: int) -> None:
    for turn in range(turns):
        game.turn(turn % tactics.SQUADS)
