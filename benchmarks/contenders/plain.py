"""Plain dicts as the floor, dataclasses under pickle, and pyrsistent's PMap."""

import pickle
from collections import deque
from dataclasses import dataclass
from typing import Any

from pyrsistent import pmap

from benchmarks.board import OPPOSITE, UNDO_DEPTH, Blocked, middle, squares


class Dicts:
    """No rule and no undo."""

    def __init__(self, side: int) -> None:
        self.ways, self.player = dict(squares(side)), middle(side)

    def move(self, dir: str) -> None:
        target = self.ways[self.player].get(dir)
        if target is None or OPPOSITE[dir] not in self.ways[target]:
            raise Blocked
        self.player = target

    def at(self) -> str:
        return self.player


class PMaps:
    """The whole game in one persistent map, with old versions kept for undo. It has no rule."""

    def __init__(self, side: int) -> None:
        self.world: Any = pmap({**dict(squares(side)), "player": middle(side)})
        self.past: deque[Any] = deque(maxlen=UNDO_DEPTH)

    def move(self, dir: str) -> None:
        world = self.world
        target = world[world["player"]].get(dir)
        if target is None or OPPOSITE[dir] not in world[target]:
            raise Blocked
        self.past.append(world)
        self.world = world.set("player", target)

    def at(self) -> str:
        return str(self.world["player"])


# Without slots, since those make pickling slower.
@dataclass
class Place:
    id: str
    template: str
    ways: dict[str, str]


@dataclass
class Thing:
    id: str
    template: str
    at: str
    settings: dict[str, Any]


@dataclass
class Objects:
    places: dict[str, Place]
    things: dict[str, Thing]
    player: str

    def move(self, dir: str) -> None:
        target = self.places[self.player].ways.get(dir)
        if target is None or OPPOSITE[dir] not in self.places[target].ways:
            raise Blocked
        self.player = target


class Pickles:
    """Undo by a pickle of the game before each move."""

    def __init__(self, side: int) -> None:
        self.game = Objects(
            {name: Place(name, "forest", ways) for name, ways in squares(side)}, {}, middle(side)
        )
        self.past: deque[bytes] = deque(maxlen=UNDO_DEPTH)

    def move(self, dir: str) -> None:
        self.past.append(pickle.dumps(self.game, pickle.HIGHEST_PROTOCOL))
        self.game.move(dir)

    def at(self) -> str:
        return self.game.player
