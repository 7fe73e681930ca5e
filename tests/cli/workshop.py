"""A small game whose events have every kind of field."""

from enum import Enum
from typing import Literal

from gamestate import (
    GAME,
    Carried,
    Door,
    Event,
    Move,
    Refused,
    Rules,
    Say,
    Set,
    Swing,
    Symbol,
    Wait,
    WorldBuilder,
)


class Colour(Enum):
    RED = 1
    SKY_BLUE = 2


class PickUp(Event):
    thing: Symbol


class UseOn(Event):
    tool: Symbol
    target: Symbol


class Paint(Event):
    thing: Symbol
    colour: Colour


class Switch(Event):
    thing: Symbol
    lit: bool


class Bet(Event):
    coins: int
    side: Literal["heads", "tails"] = "heads"


class Shout(Event):
    text: str


class Ask(Event):
    thing: Symbol
    topic: str


class Dial(Event):
    digits: list[int]


class Look(Event):
    thing: Symbol


class Brew(Event):
    pass


class Smash(Event):
    thing: Symbol


class Secret(Event):
    chosen = False


def new_world():
    b = WorldBuilder(seed=1)
    b.set(GAME, "score", 0)
    shop, yard = b.place("house(shop)", "room"), b.place("house(yard)", "room")
    door = b.make("door", at=shop, settings={"open": False})
    b.way(shop, "north", yard, back="south", via=Door(door))
    b.way(shop, "west", "house(void)")
    b.place("house(attic)", "room")
    b.make("key(brass)", at=shop)
    b.make("key(iron)", at=shop)
    b.make("lamp", at=shop, settings={"name": "Old Glory"})
    b.play_as(b.make("person", at=shop, name="ada"))
    b.make("person", at=yard, name="bo")
    return b.build()


rules = Rules()


@rules.on(PickUp, "key")
def pick_up(world, g, e):
    if world[e.thing].where == Carried(g.actor):
        raise Refused("You have it.")
    return [Move(e.thing, Carried(g.actor)), Set(GAME, "score", world.setting(GAME, "score") + 1)]


@rules.on(UseOn, "key(brass)")
def unlock(world, g, e):
    if not world.is_a(e.target, "door"):
        raise Refused("It has no lock.")
    return [Swing(e.target, open=True)]


@rules.on(Paint, "lamp")
@rules.on(Switch, "lamp")
@rules.on(Look, "lamp")
@rules.on(Ask, "lamp")
@rules.on(Dial)
@rules.on(Bet)
@rules.on(Shout)
@rules.on(Secret)
def echo(world, g, e):
    return [Say(f"heard {e}")]


@rules.on(Brew)
def brew(world, g, e):
    return [Wait(1500), Say("The tea is ready.")]


@rules.on(Smash, "door")
def smash(world, g, e):
    return [Say(str(1 // 0))]
