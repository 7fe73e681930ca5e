"""A shedding game for three, played at random to its end: on plain lists, and with each card as a record.

A player lays a card of the top card's rank or suit, or else draws. The game ends when a hand or the deck is empty.
"""

from collections.abc import Callable
from random import Random

import gamestate as gs
from gamestate import GAME, Carried, Cmd, Globals, Move, Placed, Refused, Symbol, World

PLAYERS, HAND = 3, 7
Face = tuple[int, int]
Outcome = tuple[int, list[int]]
"""The number of moves, and the size of each hand at the end."""


def shuffled(seed: int) -> list[Face]:
    return Random(seed).sample([(rank, suit) for rank in range(13) for suit in range(4)], 52)


def on_lists(faces: list[Face]) -> Callable[[Random], Outcome]:
    def rollout(random: Random) -> Outcome:
        hands = [faces[HAND * seat : HAND * seat + HAND] for seat in range(PLAYERS)]
        deck = faces[HAND * PLAYERS :]
        (rank, suit), moves = deck.pop(), 0
        while deck:
            hand = hands[moves % PLAYERS]
            moves += 1
            if playable := [card for card in hand if card[0] == rank or card[1] == suit]:
                rank, suit = card = random.choice(playable)
                hand.remove(card)
                if not hand:
                    break
            else:
                hand.append(deck.pop())
        return moves, [len(hand) for hand in hands]

    return rollout


class Card(gs.Template):
    rank: int
    suit: int


class Round(gs.Template, template="game"):
    rank: int
    suit: int
    turn: int = 0
    is_over: bool = False


class Play(gs.Event):
    card: Symbol


class Draw(gs.Event): ...


SEATS = [Symbol(f"seat({seat})") for seat in range(PLAYERS)]
DECK, PILE = Symbol("deck"), Symbol("pile")
rules = gs.Rules()


@rules.visible(Card)
def own_cards(world: World, viewer: Symbol, card: Symbol) -> bool:
    return world.instances[card].where in (Carried(viewer), Placed(PILE))


@rules.guard
def my_turn(world: World, g: Globals, e: gs.Event) -> None:
    if SEATS[world.setting(GAME, "turn")] != g.actor:
        raise Refused("It is not your turn.")


@rules.on(Play, Card)
def play(world: World, g: Globals, e: Play) -> list[Cmd]:
    card, game = g.get(e.card, Card), g.get(GAME, Round)
    if card.rank != game.rank and card.suit != game.suit:
        raise Refused("That card does not match.")
    game.rank, game.suit, game.turn = card.rank, card.suit, (game.turn + 1) % PLAYERS
    game.is_over = len(world.contents(g.actor)) == 1
    return [Move(e.card, Placed(PILE))]


@rules.on(Draw)
def draw(world: World, g: Globals, e: Draw) -> list[Cmd]:
    game, deck = g.get(GAME, Round), world.contents(DECK)
    game.turn, game.is_over = (game.turn + 1) % PLAYERS, len(deck) == 1
    return [Move(deck[-1], Carried(g.actor))]


def dealt(faces: list[Face]) -> World:
    builder = gs.WorldBuilder(seed=0)
    table = builder.place("table", "room")
    for id, template in (*((seat, "person") for seat in SEATS), (DECK, "pile"), (PILE, "pile")):
        builder.make(template, at=table, id=id)
    for number, (rank, suit) in enumerate(faces[:-1]):
        at = Carried(SEATS[number // HAND]) if number < HAND * PLAYERS else DECK
        builder.make(Card(rank=rank, suit=suit), at=at, id=f"card({number + 1})")
    builder.place(GAME, Round(rank=faces[-1][0], suit=faces[-1][1]))
    return builder.build()


def by_hand(world: World, actor: Symbol, game: Round) -> list[gs.Event]:
    rank, suit, setting = game.rank, game.suit, world.setting
    return [
        Play(c) for c in world.contents(actor) if setting(c, "rank") == rank or setting(c, "suit") == suit
    ]


def by_available(world: World, actor: Symbol, game: Round) -> list[gs.Event]:
    return [event for event in rules.available(world, actor) if isinstance(event, Play)]


def on_records(
    faces: list[Face], playable: Callable[[World, Symbol, Round], list[gs.Event]]
) -> Callable[[Random], Outcome]:
    start = dealt(faces)

    def rollout(random: Random) -> Outcome:
        world, moves = start, 0
        while not (game := world.get(GAME, Round)).is_over:
            actor = SEATS[game.turn]
            plays = playable(world, actor, game)
            world = rules.step(world, random.choice(plays) if plays else Draw(), actor).after
            moves += 1
        return moves, [len(world.contents(seat)) for seat in SEATS]

    return rollout
