"""A player that sees only its own view. It guesses the hidden cards, and plays each move out for a few turns."""

from collections.abc import Sequence
from random import Random

from examples.server.game import DECK, Card, Draw, Play, Round, plays, rules, seats
from gamestate import GAME, Cmd, Make, Remove, Reseed, Symbol, World


def choose(seen: World, me: Symbol, dice: Random, guesses: int = 16) -> Play | Draw:
    """`seen` is `rules.seen_by(world, me)`. Every move is tried on the same guesses."""
    moves = sensible(seen, me)
    if len(moves) == 1:
        return moves[0]
    worlds = [guess(seen, dice) for _ in range(guesses)]
    return max(moves, key=lambda move: sum(outcome(world, me, move) for world in worlds))


def sensible(world: World, player: Symbol) -> Sequence[Play | Draw]:
    """An eight is played only when no other card can be, and a card is drawn only when none can."""
    legal = list(plays(world, player))
    return [play for play in legal if play.suit is None] or legal or [Draw()]


def guess(seen: World, dice: Random) -> World:
    """A whole world that fits the view: the unseen cards lie at random where the stand-ins do, and the dice are new."""
    unseen = [id for id in DECK if id not in seen]
    dice.shuffle(unseen)
    commands: list[Cmd] = [Reseed(dice.getrandbits(63))]
    for stand_in, id in zip(seen.find("hidden"), unseen, strict=True):
        commands += Remove(stand_in), Make(DECK[id], seen.instances[stand_in].where, id=id)
    return seen.apply(*commands)


def outcome(world: World, me: Symbol, move: Play | Draw, turns: int = 2) -> int:
    """How far ahead `me` is after this move and some more turns."""
    world = rules.step(world, move, me).after
    while turns and (player := world.get(GAME, Round).turn):
        world = rules.step(world, sensible(world, player)[0], player).after
        if world.get(GAME, Round).turn != player:  # a draw does not end a turn
            turns -= 1
    return worth(world, me) - max(worth(world, other) for other in seats(world) if other != me)


def worth(world: World, player: Symbol) -> int:
    """Few cards are good. So are eights and a choice of suits, since they save draws."""
    hand = world.all(Card, at=player)
    suits = [card.suit for card in hand if card.rank != "8"]
    return 2 * (len(hand) - len(suits)) + len(set(suits)) - len(suits) if hand else 20
