"""The rules of examples/tactics on dataclasses, with a pickle before each move for undo."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from examples.tactics import board, data
from examples.tactics.board import Pos, Terrain

Team = Literal["heroes", "foes"]


class Refused(Exception): ...


@dataclass(eq=False, kw_only=True)
class Stats:
    """A unit's own, or what an item or an effect adds to those of the unit that has it."""

    row: str
    colour: str = "#ffffff"
    power: int = 0
    armour: int = 0
    speed: int = 0
    healing: int = 0  # at the start of each of its turns


@dataclass(eq=False, kw_only=True)
class Item(Stats):
    pos: Pos | None  # None once it is carried


@dataclass(eq=False, kw_only=True)
class Effect(Stats):
    turns: int = 1


@dataclass(eq=False, kw_only=True)
class Unit(Stats):
    id: int  # a move names units by these, since undo replaces the objects
    pos: Pos
    team: Team = "foes"
    health: int = 5
    wounds: int = 0
    speed: int = 4
    range: int = 1
    inflicts: str = ""
    summons: str = ""
    has_walked: bool = False
    has_attacked: bool = False
    grudge: "Unit | None" = None  # who struck it last
    master: "Unit | None" = None  # who summoned it
    items: list[Item] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)


@dataclass
class Walked:
    unit: int
    path: tuple[Pos, ...]


@dataclass
class Struck:
    unit: int
    victim: int


@dataclass
class Hurt:
    unit: int
    damage: int  # below 0 for healing


@dataclass
class Died:
    unit: int


Notices = Iterator[Walked | Struck | Hurt | Died]


@dataclass
class Battle:
    terrain: Terrain
    units: dict[int, Unit] = field(default_factory=dict)
    items: list[Item] = field(default_factory=list)
    team: Team = "heroes"  # whose turn it is
    clock: int = 0
    made: int = 0
    draws: int = 0


class Game:
    """`numbers` are its dice, so that it can play as the example does."""

    def __init__(self, level: Path, mods: Iterable[Path], numbers: list[float]) -> None:
        self.rows, self.numbers, self.past = data.read_rows(mods), numbers, list[bytes]()
        terrain, pieces = data.read_level(level, self.rows)
        self.battle = Battle(terrain)
        for row, pos in pieces:
            if row.startswith("unit"):
                self.make_unit(row, pos=pos)
            else:
                self.battle.items.append(Item(row=row, pos=pos, **self.rows[row]))

    def play(self, move: Callable[..., Notices], *arguments: Any) -> list[object]:
        """A move refuses before it changes anything."""
        before, notices = pickle.dumps(self.battle, pickle.HIGHEST_PROTOCOL), list[object](move(*arguments))
        self.past.append(before)
        return notices

    def undo(self) -> None:
        self.battle = pickle.loads(self.past.pop())

    def load(self, save: bytes) -> None:
        """Bring a saved battle up to today's rows, which a mod may have changed."""
        self.battle = pickle.loads(save)
        bonuses = [each for unit in self.battle.units.values() for each in with_bonuses(unit)]
        for piece in (piece for piece in (*bonuses, *self.battle.items) if piece.row in self.rows):
            for name in (
                "colour",
                "power",
                "armour",
                "speed",
                "healing",
                "health",
                "range",
                "inflicts",
                "summons",
            ):
                if hasattr(piece, name):
                    setattr(piece, name, self.rows[piece.row].get(name, getattr(type(piece), name)))

    def winner(self) -> Team | None:
        teams = {unit.team for unit in self.battle.units.values()}
        return teams.pop() if len(teams) == 1 else None

    def roll(self, sides: int) -> int:
        self.battle.draws += 1
        return 1 + int(self.numbers[self.battle.draws - 1] * sides)

    def make_unit(self, row: str, **fields: Any) -> None:
        self.battle.made += 1
        self.battle.units[self.battle.made] = Unit(id=self.battle.made, row=row, **self.rows[row] | fields)

    def remove(self, unit: Unit) -> None:
        del self.battle.units[unit.id]
        for other in list(self.battle.units.values()):
            if other.grudge is unit:
                other.grudge = None
            if other.master is unit:
                self.remove(other)

    def routes(self, unit: Unit) -> dict[Pos, tuple[Pos, ...]]:
        speed = 0 if unit.has_walked else sum(each.speed for each in with_bonuses(unit))
        return board.routes(self.battle.terrain, unit.pos, speed, {u.pos for u in self.battle.units.values()})

    def in_turn(self, id: int) -> Unit:
        if (unit := self.battle.units[id]).has_attacked or unit.team != self.battle.team:
            raise Refused("It is not that unit's turn.")
        return unit

    def walk(self, id: int, to: Pos) -> Notices:
        unit = self.in_turn(id)
        if to == unit.pos or not (path := self.routes(unit).get(to)):
            raise Refused("It cannot walk there.")
        unit.pos, unit.has_walked = to, True
        for item in [item for item in self.battle.items if item.pos == to]:
            item.pos = None
            self.battle.items.remove(item)
            unit.items.append(item)
        yield Walked(unit.id, path)

    def attack(self, id: int, victim_id: int) -> Notices:
        unit, victim = self.in_turn(id), self.battle.units[victim_id]
        if unit.team == victim.team or board.distance(unit.pos, victim.pos) > unit.range:
            raise Refused("It cannot attack that.")
        power = sum(each.power for each in with_bonuses(unit)) + self.roll(3) - 2
        armour = sum(each.armour for each in with_bonuses(victim))
        damage = max(1, power - armour - board.cover(self.battle.terrain, victim.pos))
        unit.has_walked = unit.has_attacked = True
        victim.grudge = unit
        yield Struck(unit.id, victim.id)
        if row := unit.inflicts:
            victim.effects = [
                *(each for each in victim.effects if each.row != row),
                Effect(row=row, **self.rows[row]),
            ]
        yield from self.hurt(victim, damage)

    def hurt(self, unit: Unit, damage: int) -> Notices:
        unit.wounds += damage
        yield Hurt(unit.id, damage)
        if unit.wounds >= unit.health:
            yield Died(unit.id)
            self.remove(unit)

    def end_turn(self) -> Notices:
        battle = self.battle
        for unit in battle.units.values():
            unit.has_walked = unit.has_attacked = False
        battle.team, battle.clock = "foes" if battle.team == "heroes" else "heroes", battle.clock + 1
        # The summoned before their masters.
        for unit in reversed([unit for unit in battle.units.values() if unit.team == battle.team]):
            healing = min(unit.wounds, sum(each.healing for each in with_bonuses(unit)))
            for effect in unit.effects:
                effect.turns -= 1
            unit.effects = [effect for effect in unit.effects if effect.turns > 0]
            if healing:
                yield from self.hurt(unit, -healing)
        for unit in [unit for unit in battle.units.values() if unit.team == battle.team and unit.summons]:
            if battle.clock % 6 < 2 and all(other.master is not unit for other in battle.units.values()):
                taken = {other.pos for other in battle.units.values()}
                if free := next(board.neighbours(battle.terrain, unit.pos, taken), None):
                    self.make_unit(unit.summons, pos=free, team=unit.team, master=unit)


def with_bonuses(unit: Unit) -> list[Stats]:
    return [unit, *unit.items, *unit.effects]
