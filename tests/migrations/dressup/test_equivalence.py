import random

import pytest

from gamestate import Flip
from gamestate.dressup import rules
from migrations.dressup import export_save, import_save
from tests.legacy import events as old
from tests.legacy.later import later_state
from tests.legacy.old_game import offered, play
from tests.legacy.played import FEATURES, played_state
from tests.legacy.saves import in_castle

from . import equivalence
from .equivalence import ALL_FAMILIES, disagreements, imported, new_event, run
from .trips import without_ids


@pytest.mark.parametrize("family", ALL_FAMILIES)
def test_a_share_of_each_family_agrees_with_the_old_game(family):
    cases, found = run(family, most_states=40)
    assert cases > 0
    assert found == []


@pytest.mark.parametrize("seed", range(30))
def test_all_that_a_played_save_offers_agrees_with_the_old_game(seed):
    state = played_state(seed, [name for name in FEATURES if name != "full background"])
    assert all_disagreements(state) == []


@pytest.mark.parametrize("seed", range(25))
def test_all_that_a_later_save_offers_agrees_with_the_old_game(seed):
    assert all_disagreements(later_state(seed, walk=2 * seed)) == []


@pytest.mark.parametrize("seed", range(10))
def test_a_whole_walk_on_one_import_agrees_with_the_old_game_at_each_move(seed):
    rng, state = random.Random(seed), later_state(seed, walk=1)
    world = imported(state)
    for _ in range(12):
        event = rng.choice(offered(state))
        if (expected := play(state, event)) is not None:
            world = rules.step(world, new_event(world, state, event)).after
            state = without_ids(export_save(world))
            for part in ("at", "id"):
                assert state["world"].get(part) == expected["world"].get(part)
            assert state["background"]["kind"] == expected["background"]["kind"]


def all_disagreements(state):
    world = imported(state)
    return [line for event in offered(state) for line in disagreements(world, state, event)]


def test_a_wrong_rule_is_caught(monkeypatch):
    monkeypatch.setattr(
        equivalence, "rules", rules.replace("trap_room", lambda s, g, e: [Flip(s.levers[0].id)])
    )
    state = in_castle(["trap"], 1)
    assert disagreements(import_save(state).world, state, old.Pull("R"))
