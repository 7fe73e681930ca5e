"""Saves, with two things on each square"""

import pickle
from collections.abc import Iterator
from functools import partial

from benchmarks.contenders.plain import Objects
from benchmarks.stocked import stocked_objects, stocked_world
from benchmarks.timing import Result, Scale, best, once
from gamestate import Leave, World, dumps, loads
from gamestate.dressup import rules


def run(scale: Scale) -> Iterator[Result]:
    for side, rounds in ((scale.medium, scale.rounds), (scale.large // 2, min(scale.rounds, 3))):
        yield from _compare(side, rounds)


def _compare(side: int, rounds: int) -> Iterator[Result]:
    size = f"{side}×{side}"
    world, objects = stocked_world(side), stocked_objects(side)
    data, pickled = dumps(world), pickle.dumps(objects, pickle.HIGHEST_PROTOCOL)
    saving, pickling = best(
        {"ours": partial(dumps, world), "pickle": partial(pickle.dumps, objects, pickle.HIGHEST_PROTOCOL)},
        rounds,
    ).values()
    del world, objects  # or the collections during a load would also visit these

    loading, unpickling = best(
        {"ours": lambda: _load_and_move(data), "pickle": lambda: _unpickle_and_move(pickled)}, rounds
    ).values()
    checking = once(lambda: loads(data).check())
    played = _load_and_move(data)
    saving_again = once(lambda: dumps(played))
    _check_equal(played, _unpickle_and_move(pickled))

    yield Result(f"Save at {size}", saving, "pickle", pickling, 0.5)
    yield Result(f"Load through to the first move at {size}", loading, "pickle", unpickling, 0.5)
    yield Result(f"File size at {size}", len(data), "pickle", len(pickled), 0.5, "B")
    yield Result(f"Load and `check` every record at {size}", checking, "pickle", unpickling)
    yield Result(f"The first save after a load at {size}", saving_again, "pickle", pickling)


def _load_and_move(data: bytes) -> World:
    world = loads(data)
    return rules.step(world, Leave(world.friend.at, "E")).after


def _unpickle_and_move(data: bytes) -> Objects:
    game: Objects = pickle.loads(data)
    game.move("E")
    return game


def _check_equal(world: World, game: Objects) -> None:
    sample = [*game.things.values()][::97]
    alike = (
        (str(world.friend.at), len(world.places), len(world.instances) - 1)
        == (game.player, len(game.places), len(game.things))
        and all(
            (world[thing.id].settings, str(world.place_of(thing.id))) == (thing.settings, thing.at)
            for thing in sample
        )
        and all(
            {way.dir: str(way.to) for way in world.places[thing.at].ways} == game.places[thing.at].ways
            for thing in sample
        )
    )
    if not alike:
        raise AssertionError("the save and the pickle hold different games")
