import random

import pytest

from gamestate import Flip
from gamestate.dressup import GoBack, rules
from migrations.dressup import export_save, import_save
from tests.legacy import events as old
from tests.legacy.later import later_state
from tests.legacy.old_game import offered, play
from tests.legacy.places import thing_lists, worlds
from tests.legacy.played import FEATURES, played_state
from tests.legacy.saves import in_castle
from tests.legacy.trips import go_back, trip_from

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


@pytest.mark.parametrize("family", ["doorways", "floors", "first_visits"])
def test_going_back_shows_what_the_old_games_back_control_does(family):
    trips = 0
    for state, events in ALL_FAMILIES[family]():
        world = imported(state)
        for event in (event for event in events if play(state, event)):
            there = rules.step(world, new_event(world, state, event)).after
            if GoBack(there.friend.at) in rules.available(there):
                expected = go_back(play(state, event), trip_from(state))
                actual = export_save(rules.step(there, GoBack(there.friend.at)).after, ids=False)
                assert trip_from(actual)[:4] == trip_from(expected)[:4]
                assert list(map(thing_lists, worlds(actual).values())) == list(
                    map(thing_lists, worlds(expected).values())
                )
                trips += 1
    assert trips


def all_disagreements(state):
    world = imported(state)
    return [line for event in offered(state) for line in disagreements(world, state, event)]


def test_a_wrong_rule_is_caught(monkeypatch):
    monkeypatch.setattr(
        equivalence, "rules", rules.replace("trap_room", lambda s, g, e: [Flip(s.levers[0].id)])
    )
    state = in_castle(["trap"], 1)
    assert disagreements(import_save(state).world, state, old.Pull("R"))
