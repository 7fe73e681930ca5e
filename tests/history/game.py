"""A game for the tests of history. Between them, its events change every kind of thing that a world holds."""

from typing import Any

from gamestate import (
    GAME,
    Carried,
    Define,
    Door,
    Emit,
    Event,
    Flip,
    Go,
    Make,
    MakePlace,
    Move,
    Placed,
    PlayAs,
    Pull,
    Refused,
    Remove,
    Retemplate,
    Rules,
    Say,
    Set,
    SetAside,
    SetWay,
    Tick,
    Unset,
    Wait,
    thaw,
)
from tests.house import ADA, BO, CELLAR, CHEST, DOOR, HALL, KEY, LAMP, YARD, house

rules = Rules()
VALUES = [None, 1, 1.0, True, "é", HALL, [1, [LAMP]], {"a": {"b": None}}, 0.0, -0.0]


class Count(Event):
    """Adds one to the score, and to the tally of whoever is named."""

    by: str = "n"


class Note(Event):
    value: Any


class Stir(Event):
    """Does one of many things, chosen by its number."""

    n: int


class Drip(Event):
    """Adds one to the drips, though no player chose it."""

    chosen = False


class Run(Event):
    """Runs the commands in a list that the test holds."""


def new_world():
    return house().apply(Set(GAME, "score", 0), Define("coin"))


@rules.on(Count)
def count(world, g, e):
    return [Set(GAME, name, world.setting(GAME, name, 0) + 1) for name in ("score", e.by)]


@rules.on(Drip)
def drip(world, g, e):
    return [Set(GAME, "drips", world.setting(GAME, "drips", 0) + 1)]


@rules.on(Pull, "lamp")
def switch(world, g, e):
    return [Flip(e.thing), Say("Click.")]


@rules.on(Note)
def note(world, g, e):
    if e.value == "no":
        raise Refused("No.")
    return [Set(GAME, "note", repr(type(thaw(e.value))))]


@rules.on(Stir)
def stir(world, g, e):
    n, coins, sheds = e.n // 14, world.find("coin"), world.find("room(shed)")
    shed = g.new_id(YARD, "shed")

    def one(*options):
        return options[n % len(options)]

    return [
        [Go(one(HALL, YARD, CELLAR))],
        [Set(one(LAMP, HALL, ADA), "ab"[n % 2], one(*VALUES))],
        [Unset(one(LAMP, HALL, ADA), "ab"[n % 2])],
        [Make("coin", one(HALL, CHEST, SetAside()), {"worth": g.roll(6), "none": None})],
        [Remove(coin) for coin in coins[:1]],
        [Move(KEY, one(Placed(HALL), Carried(ADA), SetAside(), Placed(CHEST), Placed(ADA)))],
        [SetWay(YARD, one("E", "up"), one(HALL, None, CELLAR), *one((), (Door(DOOR),), (), (), ()))],
        [Retemplate(LAMP, one("lamp(red)", "lamp"))],
        [Define("lamp", {"on": bool(n % 2), "a": n})],
        [Say("Wait."), Wait(n % 3), Flip(LAMP), Emit(Count())],
        [Emit(Tick(1))],
        [Remove(sheds[0])]
        if sheds
        else [Define("room(shed)"), MakePlace(shed, "room(shed)"), SetWay(shed, "out", YARD)],
        [PlayAs(one(BO, ADA)), Flip(LAMP)],
        [Move(one(LAMP, CHEST, DOOR), Placed(HALL))],
    ][e.n % 14]


def running(*lists):
    """Rules whose `Run` events give these lists of commands in turn."""
    queue, extended = list(lists), Rules(rules)
    extended.on(Run, name="run")(lambda world, g, e: queue.pop(0))
    return extended


def score(world):
    return world.setting(GAME, "score")


def sql(store, statement, *values):
    """Run a statement on a store's own connection."""
    database = store._backend.database
    return database.transaction(lambda: database.run(statement, values), writes=True)


def play(store, moves, event=None):
    """The worlds after each of so many moves."""
    return [store.dispatch(event or Stir(store.revision * 5)).after for _ in range(moves)]
