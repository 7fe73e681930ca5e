"""The game that wrote the samples. It stores every kind of value, and must keep playing as it does."""

import enum
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Literal, NamedTuple

import gamestate as gs
from gamestate import GAME, Event, Grid, Symbol, Template
from gamestate.upgrades import compose, rename_setting

HALL, YARD, ADA, GATE, BOX = map(Symbol, ("house(hall)", "house(yard)", "ada", "gate", "box"))


class Element(enum.Enum):
    FIRE = 1
    ICE = 2


class Facing(enum.Enum):
    N = (0, -1)
    S = (0, 1)


class Status(enum.Flag):
    WET = 1
    HOT = 2


class Spot(NamedTuple):
    x: int
    y: int = 0


@dataclass(frozen=True)
class Heal:
    amount: int
    element: Element = Element.ICE


@dataclass(frozen=True)
class Burn:
    turns: int
    at: tuple[Spot, ...] = ()


class Box(Template):
    nothing: int | None = 0
    yes: bool = False
    count: int = 0
    ratio: float = 0.0
    text: str = ""
    data: bytes = b""
    owner: Symbol = ADA
    size: Literal["small", "big"] = "small"
    element: Element = Element.FIRE
    facing: Facing = Facing.N
    status: Status = Status.WET
    pair: tuple[int, str] = (0, "")
    path: tuple[int, ...] = ()
    spot: Spot = Spot(0)
    log: list[str] = []
    piles: dict[str, list[int]] = {}
    seen: set[tuple[int, int]] = set()
    friends: frozenset[Symbol] = frozenset()
    cells: dict[tuple[int, int], Element] = {}
    debts: dict[Symbol, float] = {}
    walls: Grid = Grid.full((0, 0), False)
    heights: Grid = Grid.full((1, 1), 0)
    light: Grid = Grid.full((1, 1), 0.0)
    heal: Heal | None = None
    effects: list[Heal | Burn] = []
    anything: Any = None


class Unit(Template):
    hp: int = 10
    speed: int = 1


class Secret(Template):
    code: int = 0


class Spy(Unit, Secret):
    speed: int = 2


class Spark(Template):
    """Declared in play."""

    heat: int = 1


class Totals(Template, template="game"):
    points: int = 0


class Fill(Event): ...


class Change(Event):
    n: int


class Spawn(Event): ...


class Harden(Event):
    hp: int


class Plan(Event): ...


class Cast(Event):
    element: Element
    spot: Spot
    effect: Heal | Burn


CLASSES = [Box, Unit, Spy, Totals]
UPGRADES = {1: compose(rename_setting("lit", "on"))}
rules = gs.Rules()


def new_world(version=2):
    b = gs.WorldBuilder(seed=7, version=version)
    for kind in CLASSES:
        b.template(kind)
    b.template(Unit, settings={"speed": 3})
    b.template("unit(goblin)", settings={"hp": 4})
    b.template("lamp", settings={"on" if version > 1 else "lit": False, "watts": 40})
    b.place(HALL, "room", settings={"echo": (1, [2.5, None], {"a": {3}})})
    b.place(YARD, "room(open)")
    b.make("door", at=HALL, id=GATE, settings={"open": True})
    b.way(HALL, "N", YARD, back="S", via=gs.Door(GATE))
    b.way(YARD, "down", "well", via=gs.Shut(b.make("lid", at=YARD)))
    b.play_as(b.make("person", at=HALL, id=ADA))
    b.make(Box(), at=HALL, id=BOX)
    b.make("lamp(red)", at=gs.Carried(ADA), name="old lamp")
    b.make("lamp", at=gs.SetAside())
    b.make("unit(goblin)", at=YARD)
    b.make(Spy(code=42), at=BOX)
    return b.build()


@rules.on(Fill)
def fill(world, g, e):
    box = g.get(BOX, Box)
    box.nothing, box.yes, box.count, box.ratio = None, True, -(2**63), -0.0
    box.text, box.data, box.owner, box.size = "é\n🙂$", b"\0\xff", Symbol('a("b c")(3)'), "big"
    box.element, box.facing, box.status = Element.ICE, Facing.S, Status.WET | Status.HOT
    box.pair, box.path, box.spot = (1, "a"), (3, 2, 1), Spot(4, 5)
    box.log, box.piles = [f"line {n}" for n in range(150)], {"red": [1], "$blue": []}
    box.seen, box.friends = {(n, -n) for n in range(40)}, frozenset({ADA, GATE})
    box.cells, box.debts = {(n % 9, n): Element.FIRE for n in range(140, 0, -1)}, {GATE: 1.5, ADA: 1e300}
    box.walls, box.heights = Grid.full((40, 30), False), Grid([[1, 2**40], [-3, 4]])
    box.light, box.heal = Grid.full((3, 2), 0.5), Heal(3)
    box.effects = [Burn(2, (Spot(1),)), Heal(1, Element.FIRE)]
    box.anything = {"z": (1, [True, 1.0, b"x"]), 2: {HALL, (1, "a")}, (0, ADA): None}
    return [gs.Say("Filled."), gs.Say("For you.", to=ADA)]


@rules.on(Change)
def change(world, g, e):
    box = g.get(BOX, Box)
    box.log.append(f"change {e.n}")
    box.log[70 + e.n] = "rewritten"
    del box.log[e.n]
    box.piles["red"].append(g.roll(6))
    box.seen.add((e.n, 99))
    box.seen.discard((e.n, -e.n))
    box.cells[99, e.n] = Element.ICE
    del box.cells[e.n % 9, e.n]
    box.walls[e.n, 20] = True
    box.effects.append(Burn(e.n))
    for unit in g.all(Unit):
        unit.hp -= 1
    g.get(GAME, Totals).points += e.n
    return [gs.Unset(BOX, "yes"), gs.Swing(GATE, e.n % 2 == 1)]


@rules.on(Spawn)
def spawn(world, g, e):
    sparks = [g.make(Spark(heat=n), at=YARD).id for n in range(7)]
    shed = g.new_id("house", "shed")
    return [
        *map(gs.Remove, sparks[1:4]),
        gs.Remove(g.make(Spark(), at=YARD, name=f"last of {shed.name}").id),
        gs.Move(sparks[0], gs.Carried(ADA)),
        gs.MakePlace(shed, "room"),
        gs.SetWay(YARD, "E", shed),
        gs.Retemplate(shed, "room(open)"),
    ]


@rules.on(Harden)
def harden(world, g, e):
    return [
        gs.Define(Unit, {"hp": e.hp}),
        gs.Define("unit(goblin)", {"speed": e.hp}),
        gs.Define("lamp", {"on": True}),
        gs.Define("ghost", {"chains": [e.hp]}),
    ]


@rules.on(Plan)
def plan(world, g, e):
    g.do(gs.Wait(500), gs.Set(BOX, "element", Element.FIRE), gs.Make("unit(goblin)", YARD, {"hp": 1}))
    cast = Cast(Element.ICE, Spot(1, 2), Burn(3))
    return [gs.Wait(100, name="spell"), gs.Emit(cast), gs.Wait(1000), gs.Emit(cast)]


@rules.on(Cast)
def cast(world, g, e):
    return [gs.Say(f"{e.element.name} at {e.spot.y} for {e.effect.turns}")]


def plain(value):
    """A value as JSON data that tells its types apart, whichever classes the library gives it out as."""
    if isinstance(value, Grid):
        return {"grid": repr(value.tolist())}
    if isinstance(value, Template):
        names = [
            name for kind in (*CLASSES, Secret) if isinstance(value, kind) for name in kind.__annotations__
        ]
        return {name: plain(getattr(value, name)) for name in names}
    if is_dataclass(value) and not isinstance(value, Symbol):
        return {type(value).__name__: [plain(getattr(value, field.name)) for field in fields(value)]}
    if isinstance(value, Mapping):
        return {"map": [[plain(key), plain(item)] for key, item in value.items()]}
    if isinstance(value, Set):
        return {"set": sorted(map(plain, value), key=repr)}
    if isinstance(value, tuple):
        return {type(value).__name__: list(map(plain, value))}
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return list(map(plain, value))
    return f"symbol {value}" if isinstance(value, Symbol) else repr(value)


def described(world):
    """All that a world tells through its public reads, its next roll and its next ids included."""
    records = {
        str(id): [
            world[id].template,
            [str(way) for way in world[id].ways] if id in world.places else str(world[id].where),
            list(map(str, world.contents(id))),
            {name: plain(value) for name, value in world[id].settings.items()},
            sorted(world.own_settings(id)),
        ]
        for id in world
    }
    g = gs.Globals(world)
    return {
        "records": records,
        "objects": [plain(record) for kind in (Box, Unit) for record in world.all(kind)],
        "game": plain(world.get(GAME, Totals)),
        "world": [world.version, world.seed, world.clock, str(world.friend.id), plain(world.set_aside)],
        "waiting": [[held.due, held.name, str(held.actor), len(held.commands)] for held in world.waiting],
        "next": [g.roll(10**9), str(g.new_id(YARD, "spark")), str(g.new_id("house", "shed"))],
    }


def played_on(world):
    """What is said, and the world that results, when play goes on until nothing waits."""
    said = []
    for event in (Fill(), Change(9), Spawn(), gs.Tick(5000)):
        step = rules.step(world, event)
        world, said = step.after, said + step.said
    return [said, described(world)]
