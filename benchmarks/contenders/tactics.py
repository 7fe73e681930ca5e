"""The enemies' turn of a tactics game, on gamestate and on dataclasses with a pickle for undo.

Each enemy of one squad looks up the heroes, picks the nearest, and walks to a free square or attacks. A hero strikes
back, and an enemy that dies is removed.
"""

import pickle
from collections import deque
from dataclasses import dataclass, field
from random import Random
from typing import Any

from gamestate import (
    Cmd,
    Emit,
    Event,
    Globals,
    Remove,
    Rules,
    Store,
    Symbol,
    Template,
    World,
    WorldBuilder,
)

Pos = tuple[int, int]
SIDE, SQUADS, UNDO_DEPTH = 48, 5, 200
ROWS: dict[str, dict[str, Any]] = {
    "knight": {"team": "heroes", "hp": 100_000, "power": 2},
    "archer": {"team": "heroes", "hp": 100_000, "power": 1},
    "goblin": {"hp": 6, "power": 1},
    "orc": {"hp": 12, "power": 3},
    "imp": {"hp": 4, "power": 2, "has_fire": True},
    "ogre": {"hp": 30, "power": 6},
}


def roster(units: int) -> list[tuple[str, Pos, int]]:
    """The kind, square and squad of each unit. The first four are the heroes."""
    dice = Random(1)
    squares = dice.sample([(x, y) for x in range(SIDE) for y in range(SIDE)], units)
    kinds = ["knight", "archer"] * 2 + dice.choices(list(ROWS)[2:], k=units - 4)
    return [(kind, squares[n], n % SQUADS if n >= 4 else -1) for n, kind in enumerate(kinds)]


def distance(a: Pos, b: Pos) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def towards(a: Pos, b: Pos) -> Pos:
    if abs(a[0] - b[0]) > abs(a[1] - b[1]):
        return a[0] + (1 if b[0] > a[0] else -1), a[1]
    return a[0], a[1] + (1 if b[1] > a[1] else -1)


@dataclass
class Burning:
    turns: int


class Unit(Template):
    pos: Pos
    squad: int
    team: str = "foes"
    hp: int = 10
    power: int = 1
    has_fire: bool = False
    actions: int = 0
    effects: list[str] = []
    burning: Burning | None = None


class EnemyTurn(Event):
    squad: int


class Walk(Event):
    unit: Symbol
    to: Pos


class Attack(Event):
    unit: Symbol
    victim: Symbol


rules = Rules()


@rules.on(EnemyTurn)
def enemy_turn(world: World, g: Globals, e: EnemyTurn) -> list[Cmd]:
    for unit in g.all(Unit, squad=e.squad):
        if unit.burning:
            unit.burning.turns -= 1
            if not unit.burning.turns:
                unit.burning = None
        if "dazed" in unit.effects:
            unit.effects.remove("dazed")
        hero = min(g.all(Unit, team="heroes"), key=lambda hero: distance(hero.pos, unit.pos))
        unit.actions += 1
        if distance(hero.pos, unit.pos) == 1:
            g.do(Emit(Attack(unit.id, hero.id)))
        else:
            g.do(Emit(Walk(unit.id, towards(unit.pos, hero.pos))))
    return []


@rules.on(Walk)
def walk(world: World, g: Globals, e: Walk) -> list[Cmd]:
    if not g.all(Unit, pos=e.to):
        g.get(e.unit, Unit).pos = e.to
    return []


@rules.on(Attack)
def attack(world: World, g: Globals, e: Attack) -> list[Cmd]:
    unit, victim = g.get(e.unit, Unit), g.get(e.victim, Unit)
    victim.hp -= unit.power
    if unit.has_fire:
        victim.burning = Burning(3)
    unit.hp -= victim.power
    unit.effects.append("dazed")
    unit.burning = Burning(2)
    return [Remove(unit.id)] if unit.hp <= 0 else []


def state_of(units: list[Any]) -> list[object]:
    return [
        (unit.pos, unit.hp, unit.actions, list(unit.effects), unit.burning and unit.burning.turns)
        for unit in units
    ]


class Dispatches:
    def __init__(self, units: int) -> None:
        builder = WorldBuilder(seed=1)
        level = builder.place("level", "level")
        builder.template(Unit)
        for kind, row in ROWS.items():
            builder.template(f"unit({kind})", settings=row)
        for kind, pos, squad in roster(units):
            builder.make(f"unit({kind})", at=level, settings={"pos": pos, "squad": squad})
        self.store = Store(builder.build(), rules)

    def turn(self, squad: int) -> None:
        self.store.dispatch(EnemyTurn(squad))

    def state(self) -> list[object]:
        return state_of(self.store.world.all(Unit))


@dataclass
class PlainBurning:
    turns: int


@dataclass(eq=False)
class PlainUnit:
    """Without slots, since those make pickling slower."""

    kind: str
    pos: Pos
    squad: int
    team: str = "foes"
    hp: int = 10
    power: int = 1
    has_fire: bool = False
    actions: int = 0
    effects: list[str] = field(default_factory=list)
    burning: PlainBurning | None = None


class Pickles:
    def __init__(self, units: int) -> None:
        self.units = [PlainUnit(kind, pos, squad, **ROWS[kind]) for kind, pos, squad in roster(units)]
        self.past: deque[bytes] = deque(maxlen=UNDO_DEPTH)

    def turn(self, squad: int) -> None:
        self.past.append(pickle.dumps(self.units, pickle.HIGHEST_PROTOCOL))
        for unit in [unit for unit in self.units if unit.squad == squad]:
            if unit.burning:
                unit.burning.turns -= 1
                if not unit.burning.turns:
                    unit.burning = None
            if "dazed" in unit.effects:
                unit.effects.remove("dazed")
            heroes = [hero for hero in self.units if hero.team == "heroes"]
            hero = min(heroes, key=lambda hero: distance(hero.pos, unit.pos))
            unit.actions += 1
            if distance(hero.pos, unit.pos) == 1:
                self._attack(unit, hero)
            else:
                self._walk(unit, towards(unit.pos, hero.pos))

    def state(self) -> list[object]:
        return state_of(self.units)

    def _walk(self, unit: PlainUnit, to: Pos) -> None:
        if not [other for other in self.units if other.pos == to]:
            unit.pos = to

    def _attack(self, unit: PlainUnit, victim: PlainUnit) -> None:
        victim.hp -= unit.power
        if unit.has_fire:
            victim.burning = PlainBurning(3)
        unit.hp -= victim.power
        unit.effects.append("dazed")
        unit.burning = PlainBurning(2)
        if unit.hp <= 0:
            self.units.remove(unit)
