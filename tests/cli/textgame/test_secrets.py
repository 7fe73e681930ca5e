"""`play` shows only what the actor may see."""

import logging
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from gamestate import Store, load, save
from tests.cli import cards
from tests.cli.running import play

pytestmark = pytest.mark.usefixtures("folder")
CARDS = ("--rules", "tests.cli.cards")
LINES = ["look", "i", "map", "log", "undo", "redo", "lines", "switch main", "wait", "down", "bid 3"]
LINES += ["take ace", "take deck(card(ace))", "take deck(card(jack))", "tear hidden 1", "tear"]
LINES += ["x bob", "x hidden 1", "x deck(card(ace))", "x deck(card(kin))", "x cellar(trapdoor(1))"]
LINES += ["why bob", "why bob purse", "why bob bid", "why hidden 1", "why deck(card(ace)) rank"]
LINES += ['{"type": "Take", "card": "deck(card(ace))"}', '{"type": "Deal", "cards": ["table(hidden(1))"]}']


def told(lines, bid, **secrets):
    """All that Ann is told, after a sealed bid and a move of Bob's."""
    Path("cards.db").unlink(missing_ok=True)
    with Store.open("cards.db", cards.rules, start=cards.new_world(**secrets)) as store:
        store.dispatch(cards.Bid(bid), actor="bob")
        store.dispatch(cards.Take(store.world.contents("table")[-1]), actor="bob")
    return play(lines, "cards.db", *CARDS)


@settings(max_examples=15, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(LINES), max_size=12))
@example(LINES)
def test_games_that_differ_only_in_secrets_read_the_same(lines):
    secrets = {"names": ("ten", "jack", "two"), "ranks": (8, 5, 4), "purse": 77, "has_door": True, "seed": 5}
    assert told(lines, 1) == told(lines, 4, **secrets)


def test_a_face_down_card_is_taken_by_its_stand_in_and_then_seen():
    result = play(["take hidden 2", "why king where", "log", "save mine.gsave"], *CARDS)
    start, taken, why, log, _ = result.out.split("\n> ")
    assert "take hidden(2)" in start and "king" not in start
    assert "It is deck(card(king))." in taken
    assert "step 1: Take(table(hidden(2))) by ann" in why and '"It is deck(card(king))."' in log
    assert "deck(card(queen))" in load("mine.gsave")


def test_a_verb_alone_offers_stand_ins_and_a_hidden_setting_is_not_given_as_its_default():
    assert "1. take hidden(1)\n   2. take hidden(2)" in play(["take"], *CARDS).last_turn
    assert "bid: int  (hidden)" in play(["x bob"], *CARDS).last_turn


def test_each_actor_hears_their_own_words_and_sees_their_own_cards():
    ann, bob = (play(["bid 2", "i"], *CARDS, "--as", name).out for name in ("ann", "bob"))
    assert ("purse holds" in ann, "seven" in ann, "queen" in ann) == (False, True, False)
    assert ("purse holds" in bob, "seven" in bob, "queen" in bob) == (True, False, True)


def test_a_failure_on_a_players_number_does_not_reach_their_terminal(monkeypatch):
    monkeypatch.setattr(logging.getLogger("gamestate"), "propagate", False)  # to pytest's handlers
    lookup = "\nclass Pick(Event):\n    n: int\nrules.on(Pick)(lambda world, g, e: world[f'deck(card(ace{e.n}))'])\n"
    Path("picking.py").write_text(Path(cards.__file__).read_text() + lookup)
    result = play(["pick 1"], "--rules", "picking.py")
    assert "Pick(1) is refused." in result.out and result.err == ""


def test_a_visible_rule_that_fails_does_not_stop_a_save():
    source = Path(cards.__file__).read_text()
    Path("failing.py").write_text(
        f"{source}\nrules.visible(Card)(lambda world, *_: 1 // (1 - world.clock) > 0)\n"
    )
    save(cards.new_world(), "cards.gsave")
    assert "ZeroDivisionError" in play(["wait 1", "save"], "cards.gsave", "--rules", "failing.py").err
    assert load("cards.gsave").clock == 1
