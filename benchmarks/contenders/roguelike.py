"""The example roguelike on dataclasses, with a pickle each turn for undo."""

import pickle
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, ClassVar

import numpy

from examples.roguelike import dungeon
from examples.roguelike.dungeon import FLOORS, TURNED, Direction, Pos, ahead, dig, field_of_view, towards


class Refused(Exception): ...


# No slots, and constants on the class: both make the pickle quicker.
@dataclass(eq=False)
class Monster:
    pos: Pos
    heading: Direction = "N"
    hp: int = 3
    power: ClassVar[int] = 2


class Rat(Monster): ...


@dataclass(eq=False)
class Orc(Monster):
    hp: int = 8
    power = 4


@dataclass(eq=False)
class Troll(Monster):
    hp: int = 16
    power = 8


@dataclass(eq=False)
class Wraith(Monster):
    hp: int = 12
    power = 6


@dataclass(eq=False)
class Item:
    pos: Pos
    strength: int = 0
    worn: bool = False


class Potion(Item): ...


class Sword(Item): ...


class Shield(Item): ...


class Amulet(Item): ...


@dataclass
class Floor:
    walls: dungeon.Cells
    up: Pos
    down: Pos
    monsters: list[Monster]
    items: list[Item]
    seen: dungeon.Cells = field(default_factory=lambda: numpy.zeros((80, 43), bool))


@dataclass
class Game:
    floors: list[Floor]
    dice: Random
    pos: Pos
    log: deque[str]
    pack: list[Item] = field(default_factory=list)
    depth: int = 1
    hp: int = 40
    max_hp: int = 40
    turns: int = 0

    @property
    def floor(self) -> Floor:
        return self.floors[self.depth - 1]


def new_game(seed: int | None = None, monsters: int = 12) -> Game:
    floors, rng = [], Random(seed)
    for depth in range(1, FLOORS + 1):
        walls, up, down, spots = dig(rng)
        kinds = rng.choices([Rat, Orc, Troll], [6 - depth, depth, depth - 1], k=monsters)
        foes = [monster(spots.pop()) for monster in kinds]
        items: list[Item] = [item(spots.pop(), depth) for item in (Potion, Potion, Potion, Sword, Shield)]
        floors.append(Floor(walls, up, down, foes, items))
    items.append(Amulet(down))
    return Game(floors, rng, floors[0].up, deque(["The amulet lies five floors down."], maxlen=50))


def won(game: Game) -> bool:
    return any(isinstance(item, Amulet) for item in game.pack)


def name(thing: Monster | Item) -> str:
    return type(thing).__name__.lower()


def bonus(game: Game, gear: type[Item]) -> int:
    return sum(item.strength for item in game.pack if item.worn and isinstance(item, gear))


def end_turn(game: Game, floor: Floor) -> None:
    """Monsters in view chase the hero, and the rest patrol."""
    game.turns += 1
    if game.turns % 150 == 0 and game.pos != floor.up and all(m.pos != floor.up for m in floor.monsters):
        floor.monsters.append(Wraith(floor.up))
        game.log.append("A wraith drifts down the stairs.")
    walls, target = floor.walls, game.pos
    view, taken = field_of_view(walls, target), {monster.pos for monster in floor.monsters}
    floor.seen |= view
    for monster in floor.monsters:
        if view[pos := monster.pos]:
            monster.heading = towards(walls, pos, target)
        if (to := ahead(pos, monster.heading)) == target:
            game.hp -= (damage := max(0, game.dice.randint(1, monster.power) - bonus(game, Shield)))
            game.log.append(f"The {name(monster)} " + (f"hits you for {damage}." if damage else "misses."))
        elif to in taken or walls[to]:
            monster.heading = TURNED[monster.heading]
        else:
            taken.remove(pos)
            taken.add(to)
            monster.pos = to


def walk(game: Game, direction: Direction) -> None:
    if game.floor.walls[to := ahead(game.pos, direction)]:
        raise Refused("A wall is in the way.")
    if foe := next((monster for monster in game.floor.monsters if monster.pos == to), None):
        foe.hp -= (damage := game.dice.randint(1, 4) + bonus(game, Sword))
        game.log.append(f"You {'hit' if foe.hp > 0 else 'kill'} the {name(foe)} with a blow of {damage}.")
        if foe.hp <= 0:
            game.floor.monsters.remove(foe)
    else:
        game.pos = to


def rest(game: Game) -> None: ...


def descend(game: Game) -> None:
    if game.pos != game.floor.down or game.depth == FLOORS:
        raise Refused("No stairs lead down from here.")
    game.depth += 1
    game.pos = game.floor.up


def take(game: Game, index: int) -> None:
    if game.floor.items[index].pos != game.pos:
        raise Refused("That is not at your feet.")
    game.pack.append(item := game.floor.items.pop(index))
    game.log.append(f"You take the {name(item)}.")


def use(game: Game, index: int) -> None:
    if index >= len(game.pack):
        raise Refused("You do not have that.")
    if isinstance(item := game.pack[index], Potion):
        game.hp = min(game.max_hp, game.hp + 8 + 2 * item.strength)
        game.pack.remove(item)
    else:
        for other in game.pack:
            if type(other) is type(item):
                other.worn = other is item
    game.log.append(f"You {'drink' if isinstance(item, Potion) else 'ready'} the {name(item)}.")


@dataclass
class Session:
    game: Game
    past: deque[bytes] = field(default_factory=lambda: deque(maxlen=1000))

    def play(self, action: Callable[..., None], *arguments: object) -> None:
        if self.game.hp <= 0 or won(self.game):
            raise Refused("The game is over.")
        before = pickle.dumps(self.game, pickle.HIGHEST_PROTOCOL)
        action(self.game, *arguments)
        end_turn(self.game, self.game.floor)
        self.past.append(before)

    def undo(self) -> None:
        self.game = pickle.loads(self.past.pop())


def save_slot(game: Game, path: Path) -> None:
    summary = {"depth": game.depth, "hp": game.hp, "turns": game.turns}
    path.write_bytes(pickle.dumps(summary) + pickle.dumps(game, pickle.HIGHEST_PROTOCOL))


def peek_slot(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


def load_slot(path: Path) -> Any:
    with path.open("rb") as file:
        pickle.load(file)
        return pickle.load(file)
