"""A whole turn of the five-floor roguelike, with undo"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from random import Random
from typing import Any

import numpy
from tcod.path import path2d

from benchmarks.contenders import roguelike as peer
from benchmarks.contenders.floor_undo import FloorSession
from benchmarks.timing import QUICK, Result, Scale, once, require_equal
from examples.roguelike import dungeon, game
from gamestate import Event, Globals, Set, Store, World, WorldBuilder

# One of the peer's actions, then its arguments.
Move = tuple[Callable[..., None], *tuple[Any, ...]]
SEED = 1
HP = 100_000  # so that the hero outlives a crowd


def run(scale: Scale) -> Iterator[Result]:
    turns, rounds = (10, 1) if scale == QUICK else (1000, 5)
    for monsters, target in ((30, 0.6), (300, 0.35)):
        ours, whole, by_floor = race(SEED, monsters, turns, rounds)
        work = f"A roguelike turn, {monsters} monsters a floor"
        yield Result(work, ours, "dataclasses, pickled", whole, target)
        yield Result(work, ours, "one floor pickled", by_floor)


def race(seed: int, monsters: int, turns: int, rounds: int) -> list[float]:
    """Seconds a turn, for us and for each peer: the mean in the best round. Rounds alternate, so noise falls on all."""
    moves, events = script(seed, monsters, turns)
    times = []
    for _ in range(rounds):
        store, session = start(seed, monsters)
        sessions = session, FloorSession(start(seed, monsters)[1].game)
        works = partial(_dispatch, store, events), *(partial(_play, each, moves) for each in sessions)
        times.append(list(map(once, works)))
        for _ in range(2):
            states = (state_of_peer(each.game) for each in sessions)
            require_equal("the games", state_of_world(store.world), *states)
            for contender in (store, *sessions):
                contender.undo()
    return [min(column) / len(moves) for column in zip(*times, strict=True)]


def start(seed: int, monsters: int) -> tuple[Store, peer.Session]:
    world, theirs = game.new_world(seed, monsters), peer.new_game(seed, monsters)
    theirs.dice, theirs.hp, theirs.max_hp = WorldDice(seed), HP, HP
    world = world.apply(Set(world.friend.id, "hp", HP), Set(world.friend.id, "max_hp", HP))
    return Store(world, game.rules), peer.Session(theirs)


def script(seed: int, monsters: int, turns: int) -> tuple[list[Move], list[Event]]:
    """A bot's game, until it wins or the turns run out: as the peer's moves, and as our events."""
    store, session = start(seed, monsters)
    moves: list[Move] = []
    events = []
    while len(moves) < turns and not peer.won(session.game):
        moves.append(_next_move(session.game))
        events.append(as_event(moves[-1], session.game, store.world))
        session.play(*moves[-1])
        store.dispatch(events[-1])
    return moves, events


class WorldDice(Random):
    """Gives the peer the rolls of a world with this seed. It pickles as two ints, where a `Random` has 625."""

    def __init__(self, seed: int, drawn: int = 0) -> None:
        self.world_seed, self.drawn = seed, drawn

    def randint(self, a: int, b: int) -> int:
        self.drawn += 1
        return a + int(_numbers(self.world_seed)[self.drawn - 1] * (b - a + 1))

    def __reduce__(self) -> tuple[Any, ...]:
        return WorldDice, (self.world_seed, self.drawn)


def state_of_world(world: World) -> list[object]:
    """The peer keeps only its last 50 messages, since more would slow every pickle."""
    hero, depth = world.get(world.friend.id, game.Hero), world.get(world.friend.at, game.Floor).depth
    pack = [world.get(id, game.Item) for id in world.contents(hero.id)]
    floors = [
        _floor_state(floor, world.all(game.Monster, at=floor.id), world.all(game.Item, at=floor.id))
        for floor in world.all(game.Floor)
    ]
    return [depth, hero.pos, hero.hp, hero.turns, hero.log[-50:], _item_states(pack), floors]


def state_of_peer(state: peer.Game) -> list[object]:
    floors = [_floor_state(floor, floor.monsters, floor.items) for floor in state.floors]
    return [state.depth, state.pos, state.hp, state.turns, [*state.log], _item_states(state.pack), floors]


def _floor_state(floor: game.Floor | peer.Floor, monsters: list[Any], items: list[Any]) -> list[object]:
    grids = [numpy.asarray(grid).tobytes() for grid in (floor.walls, floor.seen)]
    foes = [(game.name(m), m.pos, m.heading, m.hp, m.power) for m in monsters]
    return [grids, floor.up, floor.down, foes, sorted(_item_states(items))]


def _item_states(items: list[Any]) -> list[tuple[Any, ...]]:
    return [(game.name(item), item.pos, item.strength, item.worn) for item in items]


def _next_move(state: peer.Game) -> Move:
    """Use what was found, fetch the items that it has seen, and otherwise make for the stairs."""
    floor, (x, y) = state.floor, state.pos
    for index, item in enumerate(state.pack):
        if item.strength == state.depth and not item.worn:
            return peer.use, index
    for index, item in enumerate(floor.items):
        if item.pos == state.pos:
            return peer.take, index
    if state.pos == floor.down:
        return (peer.descend,)
    found = [item.pos for item in floor.items if floor.seen[item.pos]]
    goal = found[0] if found else floor.down
    path = path2d(
        (~floor.walls).astype(int), start_points=[(x, y)], end_points=[goal], cardinal=2, diagonal=3
    )
    return peer.walk, next(d for d in dungeon.STEPS if dungeon.ahead((x, y), d) == tuple(path[1]))


def as_event(move: Move, state: peer.Game, world: World) -> Event:
    action, *arguments = move
    if action is peer.take:
        return game.Take(world.all(game.Item, at=world.friend.at, pos=state.pos)[0].id)
    if action is peer.use:
        return game.Use(world.contents(world.friend.id)[arguments[0]])
    if action is peer.walk:
        return game.Walk(*arguments)
    return game.Descend() if action is peer.descend else game.Rest()


def _dispatch(store: Store, events: list[Event]) -> None:
    for event in events:
        store.dispatch(event)


def _play(session: peer.Session, moves: list[Move]) -> None:
    for move in moves:
        session.play(*move)


@cache
def _numbers(seed: int) -> list[float]:
    """Drawn ahead, so that the peer does not pay for our generator."""
    return Globals(WorldBuilder(seed).build()).random_numbers[:20_000]
