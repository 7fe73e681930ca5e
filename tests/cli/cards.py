"""A small game with secrets: face-down cards, a purse, a sealed bid and a hidden door."""

from gamestate import (
    Carried,
    Door,
    Event,
    Move,
    Person,
    Placed,
    Refused,
    Rules,
    Say,
    Set,
    Symbol,
    Template,
    Wait,
    WorldBuilder,
)


class Card(Template):
    rank: int


class Player(Person):
    purse: int
    bid: int = 0


class Take(Event):
    card: Symbol


class Bid(Event):
    coins: int


class Deal(Event):
    cards: list[Symbol]


class Tear(Event):
    card: Symbol


def new_world(names=("ace", "king", "queen"), ranks=(1, 2, 3), purse=5, has_door=False, seed=0):
    """The arguments are what Ann may not see."""
    b = WorldBuilder(seed=seed)
    table, cellar = b.place("table", "room"), b.place("cellar", "room")
    b.play_as(ann := b.make(Player(purse=9), at=table, id="ann"))
    bob = b.make(Player(purse=purse), at=table, id="bob")
    b.make(Card(rank=7), at=Carried(ann), id="deck(card(seven))")
    for name, rank, at in zip(names, ranks, (Placed(table), Placed(table), Carried(bob)), strict=True):
        b.make(Card(rank=rank), at=at, id=f"deck(card({name}))")
    door = b.make("trapdoor", at=cellar, settings={"open": False})
    if has_door:
        b.way(table, "down", cellar, via=Door(door))
    return b.build()


rules = Rules()
rules.visible("trapdoor")(lambda world, viewer, door: False)
rules.visible(Card)(lambda world, viewer, card: world[card].where == Carried(viewer))
rules.visible(Player)(lambda world, viewer, player: viewer == player or [])
rules.offer(lambda world, actor: [Deal(world.contents("table")[2:3])])


@rules.on(Take, Card)
@rules.on(Take, "hidden")
def take(world, g, e):
    if world[e.card].where != Placed("table"):
        raise Refused(f"{e.card} is not on the table.")
    return [Move(e.card, Carried(g.actor)), Say("A card is taken."), Say(f"It is {e.card}.", to=g.actor)]


@rules.on(Bid)
def bid(world, g, e):
    whisper = Say(f"Your purse holds {world.setting('bob', 'purse')}.", to="bob")
    return [Set(g.actor, "bid", e.coins), whisper, Wait(5), Move(world.contents("bob")[0], Placed("gone"))]


@rules.on(Deal)
def deal(world, g, e):
    return [Set(card, "rank", g.roll(9)) for card in e.cards]


@rules.on(Tear, Card)
@rules.on(Tear, "hidden")
def tear(world, g, e):
    raise ValueError(world.setting(e.card, "rank"))
