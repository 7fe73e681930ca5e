from random import Random

import pytest

from examples.server import bot
from examples.server.game import (
    DECK,
    PILE,
    SEATS,
    STOCK,
    Deal,
    Draw,
    Play,
    Round,
    new_world,
    plays,
    rules,
    seats,
)
from gamestate import GAME, Carried, Move, Placed, Refused, Say
from gamestate.tools import find_leak
from tests.examples.server.client import SOUTH, WEST, card, dealt


def started(players, seed):
    return rules.step(new_world(0, players, seed), Deal()).after


def at_random(world, player, dice):
    """It draws only when it must, which is far stronger than a choice among all legal moves."""
    return dice.choice(list(plays(world, player)) or [Draw()])


def played_out(world, choose):
    for _ in range(2000):
        if (player := world.get(GAME, Round).turn) is None:
            return world
        world = rules.step(world, choose(world, player), player).after
    pytest.fail("the game did not end")


@pytest.mark.parametrize(("players", "hand"), [(2, 7), (3, 5), (4, 5)])
def test_a_shuffled_deal_is_played_in_turn_until_a_hand_is_empty(players, hand):
    world, dice, turns = started(players, players), Random(1), []
    assert [len(world.contents(seat)) for seat in seats(world)] == [hand] * players
    assert world.contents(STOCK) != started(players, 0).contents(STOCK)

    def choose(world, player):
        assert set(map(str, rules.available(world, player))) == {*map(str, plays(world, player)), "Draw()"}
        move = at_random(world, player, dice)
        if isinstance(move, Play):
            turns.append(player)
        return move

    end = played_out(world, choose)
    assert turns == (SEATS[:players] * len(turns))[: len(turns)]
    assert (end.get(GAME, Round).winner, end.contents(turns[-1])) == (turns[-1], [])
    assert rules.available(end, SOUTH) == []


@pytest.mark.parametrize(
    ("player", "move", "why"),
    [
        (WEST, Draw(), "not your turn"),
        (SOUTH, Play(card("S2")), "2♠ matches neither the 3 nor ♥"),
        (SOUTH, Play(card("C8")), "calls for a suit"),
        (SOUTH, Play(card("H5"), "♠"), "calls for a suit"),
        (SOUTH, Play(card("H6")), "out of reach"),
        (SOUTH, Play(card("H3")), "out of reach"),
    ],
)
def test_a_move_against_the_rules_is_refused(player, move, why):
    with pytest.raises(Refused, match=why):
        rules.step(dealt(), move, player)


def test_an_eight_changes_the_suit():
    assert list(plays(rules.step(dealt(), Play(card("C8"), "♦"), SOUTH).after, WEST)) == [Play(card("D4"))]


def test_an_empty_stock_is_refilled_from_the_pile_and_with_nothing_there_the_player_passes():
    world = dealt()
    played, *rest = world.contents(STOCK)
    world = world.apply(
        *(Move(id, Carried(WEST)) for id in rest), *(Move(id, Placed(PILE)) for id in (played, card("H3")))
    )
    drawn = rules.step(world, Draw(), SOUTH).after
    assert (drawn.contents(SOUTH)[-1], drawn.contents(PILE)) == (played, [card("H3")])
    assert [after.get(GAME, Round).turn for after in (drawn, rules.step(drawn, Draw(), SOUTH).after)] == [
        SOUTH,
        WEST,
    ]


def test_the_game_leaks_nothing_and_would_be_caught_if_it_did():
    def loud_draw(world, g, e):
        return [Say(str(world.setting(world.contents(STOCK)[-1], "rank")))]

    assert find_leak(started(3, 1), rules, games=2, moves=12) is None
    assert "words of Draw" in str(find_leak(started(3, 1), rules.replace("draw", loud_draw)))


def test_a_guess_fits_the_view_with_new_hands_and_dice_and_owes_nothing_to_the_hidden_cards():
    seen = rules.seen_by(dealt(), SOUTH)
    one, other = (bot.guess(seen, Random(seed)) for seed in (1, 2))
    assert sorted(one.find("card")) == sorted(DECK) and one.contents(SOUTH) == seen.contents(SOUTH)
    assert (
        len(one.contents(WEST)) == 3 and one.contents(WEST) != other.contents(WEST) and one.seed != other.seed
    )
    assert bot.guess(rules.seen_by(dealt(west="DA DK C2", seed=2), SOUTH), Random(1)) == one


def bot_wins(games, **options):
    def wins(seed):
        dice, seat = Random(seed), SEATS[seed % 2]

        def choose(world, player):
            if player == seat:
                return bot.choose(rules.seen_by(world, seat), seat, dice, **options)
            return at_random(world, player, dice)

        return played_out(started(2, seed), choose).get(GAME, Round).winner == seat

    return sum(map(wins, range(games)))


def test_even_with_two_guesses_the_bot_beats_a_random_player_in_most_of_200_games():
    assert bot_wins(200, guesses=2) >= 115  # chance alone gives that one time in fifty
