"""Fetch the amulet from the fifth floor. Undo, replay and saves need no code in the rules."""

from pathlib import Path
from random import Random

import numpy

import gamestate as gs
from examples.roguelike.dungeon import FLOORS, TURNED, Direction, Pos, ahead, dig, field_of_view, towards
from gamestate import Cmd, Event, Globals, Grid, Person, Refused, Symbol, Template, World


class Floor(Template):
    depth: int
    walls: Grid
    up: Pos
    down: Pos
    seen: Grid = Grid.full((80, 43), False)


class Hero(Person):
    pos: Pos
    hp: int = 40
    max_hp: int = 40
    turns: int = 0
    log: list[str]


class Monster(Template):
    pos: Pos
    heading: Direction = "N"
    hp: int = 3
    power: int = 2


class Rat(Monster): ...


class Orc(Monster):
    hp: int = 8
    power: int = 4


class Troll(Monster):
    hp: int = 16
    power: int = 8  # 6 in version 1; trolls in old saves follow, since nothing ever wrote it


class Wraith(Monster):  # new in version 2
    hp: int = 12
    power: int = 6


class Item(Template):
    pos: Pos
    strength: int = 0
    worn: bool = False


class Potion(Item): ...


class Sword(Item): ...


class Shield(Item): ...


class Amulet(Item): ...


TEMPLATES = [Floor, Hero, Rat, Orc, Troll, Wraith, Potion, Sword, Shield, Amulet]


class Walk(Event):
    direction: Direction


class Rest(Event): ...


class Descend(Event): ...


class Take(Event):
    item: Symbol


class Use(Event):
    item: Symbol


def new_world(seed: int | None = None, monsters: int = 12) -> World:
    b, rng = gs.WorldBuilder(seed), Random(seed)
    for template in TEMPLATES:
        b.template(template)
    for depth in range(1, FLOORS + 1):
        walls, up, down, spots = dig(rng)
        floor = b.place(f"floor({depth})", Floor(depth=depth, walls=Grid(walls), up=up, down=down))
        for monster in rng.choices([Rat, Orc, Troll], [6 - depth, depth, depth - 1], k=monsters):
            b.make(monster(pos=spots.pop()), at=floor)
        for item in (Potion, Potion, Potion, Sword, Shield):
            b.make(item(pos=spots.pop(), strength=depth), at=floor)
        if depth == 1:
            b.play_as(b.make(Hero(pos=up, log=["The amulet lies five floors down."]), at=floor, name="hero"))
    b.make(Amulet(pos=down), at=floor, name="amulet")
    return b.build()


def won(world: World) -> bool:
    return bool(world.all(Amulet, at=world.friend.id))


def name(thing: Monster | Item) -> str:
    return type(thing).__name__.lower()


def bonus(g: Globals, gear: type[Item]) -> int:
    return sum(item.strength for item in g.all(gear, at=g.actor) if item.worn)


def start_turn(world: World, g: Globals) -> tuple[Hero, Floor]:
    if (hero := g.get(g.actor, Hero)).hp <= 0 or won(world):
        raise Refused("The game is over.")
    return hero, g.get(world.friend.at, Floor)


def end_turn(world: World, g: Globals, hero: Hero, floor: Floor) -> list[Cmd]:
    """Monsters in view chase the hero, and the rest patrol. Says what this turn added to the log."""
    hero.turns += 1
    if hero.turns % 150 == 0 and hero.pos != floor.up and not g.all(Monster, at=floor.id, pos=floor.up):
        g.make(Wraith(pos=floor.up), at=floor.id)
        hero.log.append("A wraith drifts down the stairs.")
    walls, target, monsters = numpy.asarray(floor.walls), hero.pos, g.all(Monster, at=floor.id)
    view, taken = field_of_view(walls, target), {monster.pos for monster in monsters}
    floor.seen = Grid(view | floor.seen)
    for monster in monsters:
        if view[pos := monster.pos]:
            monster.heading = towards(walls, pos, target)
        if (to := ahead(pos, monster.heading)) == target:
            hero.hp -= (damage := max(0, g.roll(monster.power) - bonus(g, Shield)))
            hero.log.append(f"The {name(monster)} " + (f"hits you for {damage}." if damage else "misses."))
        elif to in taken or walls[to]:
            monster.heading = TURNED[monster.heading]
        else:
            taken.remove(pos)
            taken.add(to)
            monster.pos = to
    return [gs.Say(line) for line in hero.log[len(world.get(hero.id, Hero).log) :]]


rules = gs.Rules()


@rules.on(Walk)
def walk(world: World, g: Globals, e: Walk) -> list[Cmd]:
    hero, floor = start_turn(world, g)
    if floor.walls[to := ahead(hero.pos, e.direction)]:
        raise Refused("A wall is in the way.")
    if foe := next((monster for monster in g.all(Monster, at=floor.id) if monster.pos == to), None):
        foe.hp -= (damage := g.roll(4) + bonus(g, Sword))
        hero.log.append(f"You {'hit' if foe.hp > 0 else 'kill'} the {name(foe)} with a blow of {damage}.")
        if foe.hp <= 0:
            g.do(gs.Remove(foe.id))
    else:
        hero.pos = to
    return end_turn(world, g, hero, floor)


@rules.on(Rest)
def rest(world: World, g: Globals, e: Rest) -> list[Cmd]:
    return end_turn(world, g, *start_turn(world, g))


@rules.on(Descend)
def descend(world: World, g: Globals, e: Descend) -> list[Cmd]:
    hero, floor = start_turn(world, g)
    if hero.pos != floor.down or floor.depth == FLOORS:
        raise Refused("No stairs lead down from here.")
    below = g.get(f"floor({floor.depth + 1})", Floor)
    hero.pos = below.up
    g.do(gs.Go(below.id))
    return end_turn(world, g, hero, below)


@rules.on(Take, Item)
def take(world: World, g: Globals, e: Take) -> list[Cmd]:
    hero, floor = start_turn(world, g)
    if (item := g.get(e.item, Item)) not in g.all(Item, at=floor.id, pos=hero.pos):
        raise Refused("That is not at your feet.")
    g.do(gs.Move(item.id, gs.Carried(hero.id)))
    hero.log.append(f"You take the {name(item)}.")
    return end_turn(world, g, hero, floor)


@rules.on(Use, Item)
def use(world: World, g: Globals, e: Use) -> list[Cmd]:
    hero, floor = start_turn(world, g)
    if (item := g.get(e.item, Item)) not in g.all(Item, at=hero.id):
        raise Refused("You do not have that.")
    if isinstance(item, Potion):
        hero.hp = min(hero.max_hp, hero.hp + 8 + 2 * item.strength)
        g.do(gs.Remove(item.id))
    else:
        for other in g.all(type(item), at=hero.id):
            other.worn = other is item
    hero.log.append(f"You {'drink' if isinstance(item, Potion) else 'ready'} the {name(item)}.")
    return end_turn(world, g, hero, floor)


def save_slot(world: World, path: Path) -> None:
    hero, floor = world.get(world.friend.id, Hero), world.get(world.friend.at, Floor)
    gs.save(world, path, summary={"depth": floor.depth, "hp": hero.hp, "turns": hero.turns})


def load_slot(path: Path) -> World:
    return gs.load(path, templates=TEMPLATES)
