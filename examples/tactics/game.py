"""Defeat every foe. In its team's turn, each unit may walk and then attack."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

import gamestate as gs
from examples.tactics import board, data
from examples.tactics.board import Pos, Terrain
from gamestate import Cascade, Cmd, Emit, Event, Globals, Notice, Ref, Refused, Remove, Template, Tick, World

Team = Literal["heroes", "foes"]
FIELD = gs.Symbol("field")


class Field(Template):
    terrain: Terrain
    team: Team = "heroes"  # whose turn it is


class Stats(Template):
    """A unit's own, or what an item or an effect adds to those of the unit that it lies in."""

    colour: Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")] = "#ffffff"
    power: int = 0
    armour: int = 0
    speed: int = 0
    healing: int = 0  # at the start of each of its turns


class Item(Stats, template="item"):
    pos: Pos | None  # None once it is carried


class Effect(Stats, template="effect"):
    turns: int = 1


class Unit(Stats, template="unit"):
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
    grudge: "Ref[Unit] | None" = None  # who struck it last
    master: "Cascade[Unit] | None" = None  # who summoned it


class Walk(Event):
    unit: Ref[Unit]
    to: Pos


class Attack(Event):
    unit: Ref[Unit]
    victim: Ref[Unit]


class EndTurn(Event): ...


class Walked(Notice):
    unit: Ref[Unit]
    path: tuple[Pos, ...]


class Struck(Notice):
    unit: Ref[Unit]
    victim: Ref[Unit]


class Hurt(Notice):
    unit: Ref[Unit]
    damage: int  # below 0 for healing


class Died(Notice):
    unit: Ref[Unit]


def new_world(level: Path = data.LEVEL, mods: Iterable[Path] = (), seed: int | None = None) -> World:
    b, rows = gs.WorldBuilder(seed), data.read_rows(mods)
    for kind in (Unit, Item, Effect):
        b.template(kind)
    for template, row in rows.items():
        b.template(template, row)
    terrain, pieces = data.read_level(level, rows)
    b.place(FIELD, Field(terrain=terrain))
    for template, pos in pieces:
        b.make(template, at=FIELD, settings={"pos": pos})
    return b.build()


def winner(world: World) -> Team | None:
    teams = {unit.team for unit in world.all(Unit)}
    return teams.pop() if len(teams) == 1 else None


def with_bonuses(world: World | Globals, unit: Unit) -> list[Stats]:
    return [unit, *world.all(Stats, at=unit.id)]


def routes(world: World | Globals, unit: Unit) -> dict[Pos, tuple[Pos, ...]]:
    speed = 0 if unit.has_walked else sum(each.speed for each in with_bonuses(world, unit))
    return board.routes(world.get(FIELD, Field).terrain, unit.pos, speed, {u.pos for u in world.all(Unit)})


def in_turn(g: Globals, id: Ref[Unit]) -> Unit:
    if (unit := g.get(id)).has_attacked or unit.team != g.get(FIELD, Field).team:
        raise Refused("It is not that unit's turn.")
    return unit


rules = gs.Rules()


@rules.on(Walk)
def walk(world: World, g: Globals, e: Walk) -> list[Cmd]:
    unit = in_turn(g, e.unit)
    if e.to == unit.pos or not (path := routes(g, unit).get(e.to)):
        raise Refused("It cannot walk there.")
    unit.pos, unit.has_walked = e.to, True
    for item in g.all(Item, pos=e.to):
        item.pos = None
        g.do(gs.Move(item.id, gs.Placed(unit.id)))
    return [Emit(Walked(unit.id, path))]


@rules.on(Attack)
def attack(world: World, g: Globals, e: Attack) -> list[Cmd]:
    unit, victim = in_turn(g, e.unit), g.get(e.victim)
    if unit.team == victim.team or board.distance(unit.pos, victim.pos) > unit.range:
        raise Refused("It cannot attack that.")
    power = sum(each.power for each in with_bonuses(g, unit)) + g.roll(3) - 2
    armour = sum(each.armour for each in with_bonuses(g, victim))
    damage = max(1, power - armour - board.cover(g.get(FIELD, Field).terrain, victim.pos))
    unit.has_walked = unit.has_attacked = True
    victim.wounds, victim.grudge = victim.wounds + damage, unit.id
    return [Emit(Struck(unit.id, victim.id)), Emit(Hurt(victim.id, damage))]


@rules.after(Struck)
def inflict(world: World, g: Globals, e: Struck) -> None:
    if effect := g.get(e.unit).inflicts:
        g.do(*map(Remove, world.find(effect, within=e.victim)), gs.Make(effect, at=e.victim))


@rules.after(Hurt)
def die(world: World, g: Globals, e: Hurt) -> list[Cmd]:
    unit = g.get(e.unit)
    return [Emit(Died(unit.id)), Remove(unit.id, contents=True)] if unit.wounds >= unit.health else []


@rules.on(EndTurn)
def end_turn(world: World, g: Globals, e: EndTurn) -> list[Cmd]:
    field = g.get(FIELD, Field)
    for unit in g.all(Unit, has_walked=True):
        unit.has_walked = unit.has_attacked = False
    field.team = "foes" if field.team == "heroes" else "heroes"
    return [Emit(Tick(1))]


@rules.after(Tick)
def heal_and_burn(world: World, g: Globals, e: Tick) -> None:
    for unit in reversed(g.all(Unit, team=g.get(FIELD, Field).team)):  # the summoned before their masters
        healing = min(unit.wounds, sum(each.healing for each in with_bonuses(g, unit)))
        for effect in g.all(Effect, at=unit.id):
            effect.turns -= 1
            if effect.turns <= 0:
                g.do(Remove(effect.id))
        if healing:
            unit.wounds -= healing
            g.do(Emit(Hurt(unit.id, -healing)))


@rules.after(Tick)
def summon(world: World, g: Globals, e: Tick) -> None:
    field = g.get(FIELD, Field)
    for unit in g.all(Unit, team=field.team, summons=bool):
        if world.clock % 6 < 2 and not g.all(Unit, master=unit.id):
            taken = {other.pos for other in g.all(Unit)}
            if free := next(board.neighbours(field.terrain, unit.pos, taken), None):
                g.make(Unit(pos=free, team=unit.team, master=unit.id), at=FIELD, template=unit.summons)
