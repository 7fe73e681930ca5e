"""esper and tcod-ecs, with no undo."""

from dataclasses import dataclass
from itertools import count

import esper
import tcod.ecs

from benchmarks.board import OPPOSITE, Blocked, middle, squares


@dataclass
class Square:
    name: str
    template: str
    ways: dict[str, int]


@dataclass
class At:
    square: int


class Esper:
    _worlds = count()

    def __init__(self, side: int) -> None:
        self.name = f"world {next(self._worlds)}"
        esper.switch_world(self.name)
        board = dict(squares(side))
        ids = {name: esper.create_entity() for name in board}
        for name, ways in board.items():
            esper.add_component(ids[name], Square(name, "forest", {dir: ids[to] for dir, to in ways.items()}))
        self.player = esper.create_entity(At(ids[middle(side)]))

    def move(self, dir: str) -> None:
        at = esper.component_for_entity(self.player, At)
        target = esper.component_for_entity(at.square, Square).ways.get(dir)
        if target is None or OPPOSITE[dir] not in esper.component_for_entity(target, Square).ways:
            raise Blocked
        at.square = target

    def at(self) -> str:
        esper.switch_world(self.name)  # esper's world is global; a round starts by asking where the player is
        return esper.component_for_entity(esper.component_for_entity(self.player, At).square, Square).name


@dataclass
class Exits:
    template: str
    ways: dict[str, tcod.ecs.Entity]


@dataclass
class Standing:
    square: tcod.ecs.Entity


class Tcod:
    """Ways and the player's place are components, changed in place. The library's relations are slower."""

    def __init__(self, side: int) -> None:
        self.registry = registry = tcod.ecs.Registry()
        board = dict(squares(side))
        entities = {name: registry[name] for name in board}
        for name, ways in board.items():
            entities[name].components[Exits] = Exits(
                "forest", {dir: entities[to] for dir, to in ways.items()}
            )
        self.player = registry["player"]
        self.player.components[Standing] = Standing(entities[middle(side)])

    def move(self, dir: str) -> None:
        at = self.player.components[Standing]
        target = at.square.components[Exits].ways.get(dir)
        if target is None or OPPOSITE[dir] not in target.components[Exits].ways:
            raise Blocked
        at.square = target

    def at(self) -> str:
        return str(self.player.components[Standing].square.uid)
