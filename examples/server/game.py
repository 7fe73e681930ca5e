"""Crazy Eights for two to four. The rules know nothing of the web."""

from collections.abc import Iterator
from itertools import product
from typing import Literal, get_args

import gamestate as gs
from gamestate import (
    GAME,
    Carried,
    Cmd,
    Event,
    Globals,
    Move,
    Person,
    Placed,
    Refused,
    Symbol,
    Template,
    World,
)

Rank = Literal["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
Suit = Literal["♠", "♥", "♣", "♦"]
SUITS: tuple[Suit, ...] = get_args(Suit)
TABLE, STOCK, PILE = Symbol("table"), Symbol("stock"), Symbol("pile")
SEATS = [TABLE.child("person", name) for name in ("South", "West", "North", "East")]
DREW = "drew a card"


class Card(Template):
    rank: Rank
    suit: Suit

    def __str__(self) -> str:
        return self.rank + self.suit


class Player(Person):
    kind: Literal["open", "human", "bot"]
    last: str = ""  # their latest move, in words
    key: str = ""  # proves who sits here


class Round(Template, template="game"):
    rank: Rank = "A"  # the next card must have this rank or this suit, or be an eight
    suit: Suit = "♠"
    turn: Symbol | None = None  # nobody's before the deal, or after the win
    winner: Symbol | None = None


DECK = {
    TABLE.child("card", letter + rank): Card(rank=rank, suit=suit)
    for (suit, letter), rank in product(zip(SUITS, "SHCD", strict=True), get_args(Rank))
}


class Play(Event):
    card: Symbol
    suit: Suit | None = None  # the one that an eight calls for


class Draw(Event): ...


class Sit(Event):
    chosen = False  # only the server raises it
    key: str


class Deal(Event):
    chosen = False


def new_world(people: int = 2, bots: int = 0, seed: int | None = None) -> World:
    b = gs.WorldBuilder(seed)
    b.place(GAME, Round())
    for place in (TABLE, STOCK, PILE):
        b.place(place, str(place))
    for number, seat in enumerate(SEATS[: people + bots]):
        b.make(Player(kind="open" if number < people else "bot"), at=TABLE, id=seat)
    for id, card in DECK.items():
        b.make(card, at=STOCK, id=id)
    return b.build()


rules = gs.Rules()


@rules.visible(Card)
def own_or_played(world: World, viewer: Symbol, card: Symbol) -> bool:
    return world.instances[card].where in (Carried(viewer), Placed(PILE))


@rules.visible(Player)
def all_but_the_key(world: World, viewer: Symbol, player: Symbol) -> list[str]:
    return ["kind", "last"]


@rules.guard
def in_turn(world: World, g: Globals, e: Event) -> None:
    round = world.get(GAME, Round)
    if round.turn is None:
        raise Refused("The game is over." if round.winner else "The game has not started.")
    if round.turn != g.actor:
        raise Refused("It is not your turn.")


def plays(world: World, player: Symbol) -> Iterator[Play]:
    round = world.get(GAME, Round)
    for card in world.all(Card, at=player):
        if card.rank == "8":
            yield from (Play(card.id, suit) for suit in SUITS)
        elif card.rank == round.rank or card.suit == round.suit:
            yield Play(card.id)


rules.offer(plays)  # `available` would not think of an eight's suit


@rules.on(Sit)
def sit(world: World, g: Globals, e: Sit) -> list[Cmd]:
    free = [seat for seat in seats(world) if world.get(seat, Player).kind == "open"]
    if not free:
        raise Refused("Every seat is taken.")
    player = g.get(free[0], Player)
    player.kind, player.key = "human", e.key
    return [gs.Emit(Deal())] if len(free) == 1 else []


@rules.on(Deal)
def deal(world: World, g: Globals, e: Deal) -> list[Cmd]:
    cards, players, round = world.all(Card), seats(world), g.get(GAME, Round)
    g.random.shuffle(cards)
    top = next(card for card in cards if card.rank != "8")
    cards.remove(top)
    round.rank, round.suit, round.turn = top.rank, top.suit, players[0]
    hands = [Move(cards.pop().id, Carried(player)) for player in players * (7 if len(players) == 2 else 5)]
    return [*hands, *(Move(card.id, Placed(STOCK)) for card in cards), Move(top.id, Placed(PILE))]


@rules.on(Play, Card)
def play(world: World, g: Globals, e: Play) -> list[Cmd]:
    card, round, player = world.get(e.card, Card), g.get(GAME, Round), g.get(g.actor, Player)
    if (card.rank == "8") != (e.suit is not None):
        raise Refused("An eight calls for a suit, and no other card does.")
    if card.rank not in ("8", round.rank) and card.suit != round.suit:
        raise Refused(f"{card} matches neither the {round.rank} nor {round.suit}.")
    round.rank, round.suit = card.rank, e.suit or card.suit
    player.last = f"played {card}" + (f" for {e.suit}" if e.suit else "")
    if len(world.contents(player.id)) == 1:
        round.turn, round.winner = None, player.id
    else:
        round.turn = after(world, player.id)
    return [Move(e.card, Placed(PILE))]


@rules.on(Draw)
def draw(world: World, g: Globals, e: Draw) -> list[Cmd]:
    """The turn goes on. An empty stock is refilled from the pile, and with nothing left there the player passes."""
    player = g.get(g.actor, Player)
    if not world.contents(STOCK):
        played = world.contents(PILE)[:-1]
        g.do(*(Move(id, Placed(STOCK)) for id in g.random.sample(played, len(played))))
    if stock := g.world.contents(STOCK):
        card, player.last = world.get(stock[-1], Card), DREW
        return [Move(card.id, Carried(player.id)), gs.Say(f"You drew {card}.", to=player.id)]
    player.last, g.get(GAME, Round).turn = "passed", after(world, player.id)
    return []


def seats(world: World) -> list[Symbol]:
    return [seat for seat in SEATS if seat in world]


def after(world: World, player: Symbol) -> Symbol:
    order = seats(world)
    return order[(order.index(player) + 1) % len(order)]


def last_mover(world: World) -> Symbol | None:
    """Only a draw keeps the turn."""
    round, order = world.get(GAME, Round), seats(world)
    if round.turn is None:
        return round.winner
    return round.turn if world.get(round.turn, Player).last == DREW else order[order.index(round.turn) - 1]
