"""gamestate, with the dress-up game's own world and rules."""

from collections import deque
from pathlib import Path

from benchmarks.board import UNDO_DEPTH, middle, squares, walk
from gamestate import Leave, Make, Store, Symbol, World
from gamestate.dressup import grid_world, rules


class Steps:
    def __init__(self, side: int) -> None:
        self.world = grid_world(side, side)
        self.past: deque[World] = deque(maxlen=UNDO_DEPTH)

    def move(self, dir: str) -> None:
        world = self.world
        self.past.append(world)
        self.world = rules.step(world, Leave(world.friend.at, dir)).after

    def at(self) -> str:
        return str(self.world.friend.at)


class Actors:
    """People who take turns, each on a walk of their own. The events are made ahead."""

    def __init__(self, side: int, count: int, moves: int) -> None:
        self.world = grid_world(side, side).apply(*[Make("person(friend)", middle(side))] * (count - 1))
        self.past: deque[World] = deque(maxlen=UNDO_DEPTH)
        self.people = self.world.find("person")
        ways, at = dict(squares(side)), [middle(side)] * count
        self.moves: list[tuple[Leave, Symbol]] = []
        for dirs in zip(*(walk(side, moves // count, seed) for seed in range(count)), strict=True):
            if len(self.moves) == moves // 2:
                self.halfway = at.copy()
            for n, dir in enumerate(dirs):
                self.moves.append((Leave(at[n], dir), self.people[n]))
                at[n] = ways[at[n]][dir]

    def play(self, moves: list[tuple[Leave, Symbol]] | None = None) -> None:
        for event, actor in moves or self.moves:
            self.past.append(self.world)
            self.world = rules.step(self.world, event, actor).after

    def places(self) -> list[str]:
        return [str(self.world.place_of(person)) for person in self.people]


class Dispatches:
    def __init__(self, side: int, path: Path | None = None) -> None:
        start = grid_world(side, side)
        self.store = Store(start, rules) if path is None else Store.open(path, rules, start=start)

    def move(self, dir: str) -> None:
        self.store.dispatch(Leave(self.store.world.friend.at, dir))

    def at(self) -> str:
        return str(self.store.world.friend.at)
