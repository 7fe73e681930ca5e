"""gamestate, with the dress-up game's own world and rules."""

from collections import deque
from pathlib import Path

from benchmarks.board import UNDO_DEPTH
from gamestate import Leave, Store, World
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


class Dispatches:
    def __init__(self, side: int, path: Path | None = None) -> None:
        start = grid_world(side, side)
        self.store = Store(start, rules) if path is None else Store.open(path, rules, start=start)

    def move(self, dir: str) -> None:
        self.store.dispatch(Leave(self.store.world.friend.at, dir))

    def at(self) -> str:
        return str(self.store.world.friend.at)
