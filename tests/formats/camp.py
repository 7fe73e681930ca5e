"""The game that wrote the format 3 samples. It extends game.py, and must keep playing as it does."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from msgspec import Meta

import gamestate as gs
from gamestate import Cascade, Event, Notice, Ref, Template
from tests.formats import game
from tests.formats.game import HALL, YARD, Element, Secret, Unit


@dataclass
class Duty:
    giver: Ref[Unit] | None
    days: int = field(init=False, default=1)


@dataclass
class Watch(Duty):
    reliefs: list[Duty]


class Tent(Template):
    cloth: Annotated[int, Meta(ge=0, le=99, multiple_of=3)] = 9
    tension: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    sign: Annotated[str, Meta(pattern="^[a-z]+$", min_length=1, max_length=8)] = "tent"


class Barracks(Tent, Secret, template="barracks"):
    site: Ref[Any]
    captain: Ref[Unit] | None = None
    sleepers: list[Ref[Unit]] = []
    guests: set[Ref[Unit]] = set()
    wages: dict[Ref[Unit], int] = {}
    shifts: dict[str, list[Ref[Unit]]] = {}
    duty: Duty | None = None


class Bunk(Template):
    owner: Cascade[Unit]


class Relic(Template):
    """An upgrade step left its field undeclared."""

    element: Element = Element.FIRE


class Pitch(Event): ...


class Dismiss(Event):
    reach = False
    unit: Ref[Unit]


class Left(Notice):
    unit: Ref[Unit]
    element: Element


rules = gs.Rules(game.rules)


@rules.on(Pitch)
def pitch(world, g, e):
    g.do(gs.Define("barracks(large)", {"cloth": 30}))
    a, b, c = (g.make(Unit(), at=YARD, template="unit(goblin)").id for _ in range(3))
    barracks = g.make(Barracks(site=YARD, captain=a, code=7), at=YARD, template="barracks(large)")
    barracks.sleepers, barracks.guests, barracks.wages = [a, b, c, a], {a, c}, {c: 3, a: 1}
    barracks.shifts, barracks.duty = {"night": [a, b]}, Watch(a, [Duty(b), Watch(c, [])])
    barracks.duty.days = 4
    for unit in (a, b, c):
        g.do(gs.Make("lamp", g.make(Bunk(owner=unit), at=barracks.id).id))
    g.do(gs.Wait(900, name=a), gs.Say("Too late."))
    return [gs.Wait(2000, name=("leave", c)), gs.Emit(Dismiss(c)), gs.Emit(Left(c, Element.FIRE))]


@rules.on(Dismiss)
def dismiss(world, g, e):
    return [gs.Cancel(e.unit), gs.Remove(e.unit, contents=True), gs.Emit(Left(e.unit, Element.ICE))]


@rules.after(Left)
def bid_farewell(world, g, e):
    g.get(HALL.child("tent", 1), Tent).cloth += 3
    return [gs.Say(f"{e.unit} left in {e.element.name}")]


def described(world):
    barracks = [
        {name: game.plain(getattr(each, name)) for name in (*Barracks.__annotations__, "cloth", "code")}
        for each in world.all(Barracks)
    ]
    return game.described(world) | {
        "waiting": [[held.due, game.plain(held.name), len(held.commands)] for held in world.waiting],
        "barracks": barracks,
        "secrets": game.plain(world.find(Secret)),
    }


def played_on(world):
    """What is said, and the world that results, when play goes on until nothing waits."""
    said = []
    for event in (game.Fill(), game.Change(9), Dismiss(world.all(Bunk)[0].owner), gs.Tick(5000)):
        step = rules.step(world, event)
        world, said = step.after, said + step.said
    return [said, described(world)]
