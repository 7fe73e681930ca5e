"""Saves of the roguelike, by monsters a floor, and of a map with two things a square"""

# A world keeps what it has encoded, so each kind of save has its own row, and none saves one world twice:
#
# - first save: of a world that was built, and never saved or loaded;
# - autosave: one turn after the save before it.
#
# The least time counts, so a load is one that finds the same templates checked by an earlier load. Times are CPU
# time, so the rows for files leave out the wait for the disk. `save` flushes and keeps a backup; pickle does neither.

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.contenders import roguelike as peer
from benchmarks.contenders.plain import Objects, Thing
from benchmarks.stocked import stocked_objects, stocked_world
from benchmarks.suites import roguelike
from benchmarks.timing import QUICK, Call, Result, Scale, best, once, require_equal
from examples.roguelike import game
from gamestate import Leave, Make, Remove, Template, World, dumps, loads, save
from gamestate.dressup import rules


@dataclass
class Contest:
    """One game, written twice."""

    name: str
    new_world: Callable[[], World]
    turn: Callable[[World], World]
    templates: list[type[Template]]
    objects: Any
    their_turn: Callable[[Any], None]
    check_equal: Callable[[World, Any], None]


def run(scale: Scale) -> Iterator[Result]:
    turns, rounds = 10 if scale == QUICK else 100, 3 * scale.rounds
    yield from _compare(_roguelike(12, turns), rounds, first=0.5, load=2)
    yield from _compare(_roguelike(300, turns), rounds, first=0.3, load=0.5)
    yield from _compare(_grid(scale.large // 2), min(scale.rounds, 3), first=0.3, load=0.1, autosave=0.1)


def _compare(
    contest: Contest, rounds: int, first: float, load: float, autosave: float | None = None
) -> Iterator[Result]:
    """The last three arguments are targets."""
    name, turn = contest.name, contest.turn
    world, pickling = contest.new_world(), partial(pickle.dumps, contest.objects, 5)
    data, pickled = dumps(world), pickling()

    def played() -> World:
        return turn(loads(data, templates=contest.templates))

    def unpickled() -> Any:
        contest.their_turn(objects := pickle.loads(pickled))
        return objects

    def next_turn() -> World:
        nonlocal world
        world = turn(world)
        return world

    def saves(work: str, make: Callable[[], World], target: float | None) -> Result:
        ours, theirs = _least(make, dumps, pickling, rounds)
        return Result(f"{name}: {work}", ours, "pickle", theirs, target)

    contest.check_equal(played(), unpickled())
    yield saves("first save", contest.new_world, first)
    yield saves("autosave", next_turn, autosave)
    require_equal("autosaves and worlds", loads(dumps(world)), world)
    loading, unpickling = best({"ours": played, "pickle": unpickled}, rounds).values()
    yield Result(f"{name}: load and play a turn", loading, "pickle", unpickling, load)

    with TemporaryDirectory() as folder:
        slot, their_slot = Path(folder, "slot.gsave"), Path(folder, "slot.pickle")
        save(next_turn(), slot)
        save(next_turn(), slot)  # so that there is a backup to replace
        ours, theirs = _least(
            next_turn, partial(save, path=slot), lambda: their_slot.write_bytes(pickling()), rounds
        )
        yield Result(f"{name}: autosave to a file", ours, "pickle", theirs)


def _least(
    make: Callable[[], World], write: Callable[[World], object], theirs: Call, rounds: int
) -> tuple[float, float]:
    """The least time to write a world, with a new one from `make` in each round, and the peer's least time."""
    times = [(once(partial(write, make())), once(theirs)) for _ in range(rounds)]
    return min(ours for ours, _ in times), min(theirs for _, theirs in times)


def _roguelike(monsters: int, turns: int) -> Contest:
    moves, events = roguelike.script(roguelike.SEED, monsters, turns)
    session = roguelike.start(roguelike.SEED, monsters)[1]
    for move in moves:
        session.play(*move)

    def new_world() -> World:
        store = roguelike.start(roguelike.SEED, monsters)[0]
        for event in events:
            store.dispatch(event)
        return store.world

    return Contest(
        f"Roguelike of {monsters}",
        new_world,
        lambda world: game.rules.step(world, game.Rest()).after,
        game.TEMPLATES,
        session.game,
        lambda state: peer.end_turn(state, state.floor),
        lambda world, state: require_equal(
            "the games", roguelike.state_of_world(world), roguelike.state_of_peer(state)
        ),
    )


def _grid(side: int) -> Contest:
    """Two things lie on each square. A turn replaces one of them, and moves east or, at the edge, west."""

    def turn(world: World) -> World:
        here = world.friend.at
        world = world.apply(Remove(world.contents(here)[0]), Make("rock", here))
        return rules.step(world, Leave(here, "E" if world.has_way(here, "E") else "W")).after

    def their_turn(objects: Objects) -> None:
        here = objects.player
        del objects.things[f"{here}(rock(1))"]
        objects.things[f"{here}(rock(2))"] = Thing(f"{here}(rock(2))", "rock", here, {})
        objects.move("E")

    world = partial(stocked_world, side)
    return Contest(f"{side}×{side} places", world, turn, [], stocked_objects(side), their_turn, _check_equal)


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
