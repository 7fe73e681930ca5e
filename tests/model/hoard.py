"""A template with a field of every type. The frozen saves of format 2 hold it, so add another class to go further."""

import enum
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import gamestate as gs
from gamestate import Grid, Symbol
from tests.house import HALL, LAMP, house


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Heading(enum.Enum):
    N = (0, -1)
    S = (0, 1)


class Trait(enum.Flag):
    FLIES = 1
    SWIMS = 2


class Point(NamedTuple):
    x: int
    y: int = 0


@dataclass(frozen=True)
class Poison:
    turns: int


@dataclass(frozen=True)
class Burn:
    turns: int


@dataclass(frozen=True)
class Blade:
    owner: Symbol
    colour: Colour = Colour.RED
    runes: tuple[str, ...] = ()


class Hoard(gs.Template):
    flag: bool = False
    count: int = 0
    weight: float = 0.0
    name: str = ""
    data: bytes = b""
    owner: Symbol | None = None
    mode: Literal["a", "b", 1] = "a"
    number: int | float = 0
    pos: tuple[int, int] = (0, 0)
    path: tuple[tuple[int, int], ...] = ()
    either: tuple[int, ...] | list[int] = ()
    colour: Colour = Colour.RED
    heading: Heading = Heading.N
    traits: Trait = Trait(0)
    point: Point = Point(0)
    blade: Blade | None = None
    effect: Poison | Burn | None = None
    effects: list[Poison | Burn] = []
    log: list[str] = []
    rows: list[list[int]] = []
    maybe: list[int] | None = None
    stock: dict[str, int] = {}
    bags: dict[int, list[int]] = {}
    marks: dict[Point, Colour] = {}
    known: dict[Symbol, set[Heading]] = {}
    tags: set[str] = set()
    seen: set[Point] = set()
    fixed: frozenset[Colour] = frozenset()
    walls: Grid = Grid([[False]])
    layers: list[Grid] = []
    anything: Any = None


CHANGED = {
    "flag": True,
    "count": -(2**63),
    "weight": 1.5,
    "name": "Zoë",
    "data": b"\0\xff",
    "owner": LAMP,
    "mode": 1,
    "number": 1.0,
    "pos": (3, 4),
    "path": ((1, 2), (3, 4)),
    "either": [1],
    "colour": Colour.BLUE,
    "heading": Heading.S,
    "traits": Trait.FLIES | Trait.SWIMS,
    "point": Point(1, 2),
    "blade": Blade(HALL, Colour.BLUE, ("a",)),
    "effect": Burn(2),
    "effects": [Burn(1), Poison(1)],
    "log": ["b", "a"],
    "rows": [[1], []],
    "maybe": [1],
    "stock": {"z": 1, "$a": 2},
    "bags": {2: [1], 1: []},
    "marks": {Point(1, 2): Colour.BLUE},
    "known": {HALL: {Heading.N, Heading.S}},
    "tags": {"x", "y", "z"},
    "seen": {Point(2, 1), Point(1, 2)},
    "fixed": frozenset(Colour),
    "walls": Grid([[True, False]]),
    "layers": [Grid([[0.5]]), Grid([[255]])],
    "anything": {None: [(1, {2}), b""], "a": Grid([[1]])},
}
HOARD = HALL.child("hoard", 1)


def world_with(record):
    g = gs.Globals(house())
    g.make(record, at=HALL)
    return g.world


def editing(change):
    """Rules whose `Tick` calls `change` with the hoard."""
    rules = gs.Rules()

    @rules.on(gs.Tick)
    def tick(world, g, e):
        change(g.get(HOARD, Hoard))
        return []

    return rules


def printed_history():
    """Texts and bytes that would show any order that came from the hash seed."""
    from gamestate.model.item_diff import shrunk
    from gamestate.model.msgpack_codec import pack

    words = [f"word {number}" for number in range(50)]

    def change(hoard):
        hoard.tags ^= set(words)
        hoard.anything.update(dict.fromkeys([*words, None, frozenset(words)]))
        hoard.anything[None] = hoard.anything.pop(None)

    start = world_with(Hoard(**CHANGED))
    step = editing(change).step(start, gs.Tick(1))
    diffs = [shrunk(*(w.setting(HOARD, name) for w in (start, step.after))) for name in ("tags", "anything")]
    return step.commands, step.after.get(HOARD, Hoard).tags, pack(diffs), gs.dumps(step.after)
