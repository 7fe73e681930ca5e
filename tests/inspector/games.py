"""Small games for the inspector's tests. Each is the text of a rules file."""

from tests.inspector.client import RULES

UPGRADES = """
from gamestate import GAME, Set
upgrades = {1: lambda world: world.apply(Set(GAME, "upgraded", True))}
"""

SPIN = """

def spin(*arguments):
    while True: pass  # the loop
"""
# What to make of the house's rules so that they loop, and what the loop is then called.
LOOPS = {
    "rule": (RULES.replace('Say("Click.")', "spin()") + SPIN, "the rule switch"),
    "view": (RULES.replace("Lamp(e.thing,", "Lamp(spin(),") + SPIN, "the view of the rule switch"),
    "offer": (RULES + SPIN + "rules.offer(spin)", "the function spin"),
    "won": (RULES + SPIN + "def won(world): return spin()", "the function won"),
    "import": (RULES + SPIN + "spin()", "the import"),
}

CARDS = """
from gamestate import *

class Card(Template):
    rank: str

class Draw(Event): ...

class Reveal(Event):
    chosen = False

class Peek(Event):
    card: Symbol

def new_world():
    b = WorldBuilder(seed=1)
    table = b.place("table", "room")
    b.way(table, "N", b.place("safe", "vault"))
    b.make("person", at="safe", id="SECRET_spy")
    b.way(table, "E", b.place("bar", "room"), back="W")
    for name in ("ann", "bob"):
        b.make("person", at=table, id=name)
    deck = b.make("deck", at=table, id="deck")
    b.make(Card(rank="SECRET-facedown"), at=table, name="SECRET_facedown")
    for rank in ("SECRET-ace", "SECRET-two"):
        b.make(Card(rank=rank), at=deck, name=rank.replace("-", "_"))
    return b.build()

rules = Rules()
rules.visible(Card)(lambda world, viewer, card: world[card].where == Carried(viewer))
rules.visible("vault")(lambda world, viewer, place: False)

@rules.on(Draw)
def draw(world, g, e):
    card = g.all(Card, at="deck")[0]
    return [Move(card.id, Carried(g.actor)), Say(f"{g.actor} draws."), Say(f"It is {card.rank}.", to=g.actor)]

@rules.on(Reveal)
def reveal(world, g, e):
    return [Say(card.rank) for card in world.all(Card)]

@rules.on(Peek)
def peek(world, g, e):
    return [Say(g.get(e.card, Card).rank, to=g.actor)]

def won(world):
    return any("other" in card.rank for card in world.all(Card))
"""

# It offers more events than the page reads at once.
STONES = """
from gamestate import *

class Lay(Event):
    x: int
    y: int

def new_world():
    b = WorldBuilder(seed=1)
    b.make("person", at=b.place("board", "room", {"stones": Grid.full((15, 15), 0)}), name="black")
    return b.build()

rules = Rules()
rules.offer(lambda world, actor: [Lay(x, y) for x in range(15) for y in range(15)])

@rules.on(Lay)
def lay(world, g, e):
    stones = world.setting("board", "stones").copy()
    stones[e.x, e.y] = 1
    return [Set("board", "stones", stones)]
"""

CAVE = """
from enum import Enum
from typing import Literal
from gamestate import *

class Mood(Enum):
    CALM = 1
    CROSS = 2

class Cave(Template):
    walls: Grid
    notes: list[str]
    title: str = "Damp"
    mood: Mood = Mood.CALM
    size: Literal["small", "large"] = "small"
    exit: tuple[int, int] = (3, 1)
    owner: Symbol | None = None
    depth: int = 1
    lit: bool = False

class Caver(Person):
    pos: tuple[int, int]

class Stride(Event):
    dx: int
    dy: int

def new_world():
    b = WorldBuilder(seed=1)
    cave = b.place("cave", Cave(walls=Grid.full((500, 300), False), notes=[f"note {n}" for n in range(1000)]))
    b.play_as(b.make(Caver(pos=(250, 150)), at=cave, name="me"))
    return b.build()

rules = Rules()

@rules.on(Stride)
def stride(world, g, e):
    me, cave = g.get(g.actor, Caver), g.get("cave", Cave)
    cave.walls[me.pos] = True
    cave.notes.append("a step")
    me.pos = me.pos[0] + e.dx, me.pos[1] + e.dy
    return []
"""


def loop_in(path):
    """Where the loop of one of LOOPS is, as a message names it."""
    lines = path.read_text().splitlines()
    return f"{path}, line {next(n for n, line in enumerate(lines, 1) if line.endswith('# the loop'))}"


CAMP = """
from gamestate import *

class Guard(Template):
    hp: int = 1
    partner: "Ref[Guard] | None" = None

class Watch(Template):
    guard: Cascade[Guard]

class Dismiss(Event):
    guard: Ref[Guard]

class Left(Notice):
    guard: Ref[Guard]

def new_world():
    b = WorldBuilder(seed=1)
    camp = b.place("camp", "room")
    b.play_as(b.make("person", at=camp, id="me"))
    b.template(Guard)
    b.template("guard(veteran)", {"hp": 5})
    ann = b.make(Guard(), at=camp, id="ann", template="guard(veteran)")
    b.make(Watch(guard=b.make(Guard(partner=ann), at=camp, id="bob")), at=camp, id="watch")
    return b.build()

def won(world):
    return "watch" not in world

rules = Rules()

@rules.on(Dismiss)
def dismiss(world, g, e):
    return [Say(f"It had {g.get(e.guard).hp} hp."), Remove(e.guard), Emit(Left(e.guard))]

@rules.after(Left, Guard)
def farewell(world, g, e):
    return [Say("Farewell.")]
"""
