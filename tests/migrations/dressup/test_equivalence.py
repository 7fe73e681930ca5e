import pytest

from gamestate import Flip
from gamestate.dressup import rules
from migrations.dressup import import_save
from tests.legacy import events as old
from tests.legacy.old_game import offered
from tests.legacy.played import FEATURES, played_state
from tests.legacy.saves import in_castle

from . import equivalence
from .equivalence import ALL_FAMILIES, disagreements, run


@pytest.mark.parametrize("family", ALL_FAMILIES)
def test_a_share_of_each_family_agrees_with_the_old_game(family):
    cases, found = run(family, most_states=40)
    assert cases > 0
    assert found == []


@pytest.mark.parametrize("seed", range(30))
def test_all_that_a_played_save_offers_agrees_with_the_old_game(seed):
    # An inside that is also a square is entered differently: see docs/migrating.md.
    state = played_state(
        seed, [name for name in FEATURES if name not in ("placed insides", "full background")]
    )
    world = import_save(state).world
    assert [line for event in offered(state) for line in disagreements(world, state, event)] == []


def test_a_wrong_rule_is_caught(monkeypatch):
    monkeypatch.setattr(
        equivalence, "rules", rules.replace("trap_room", lambda s, g, e: [Flip(s.levers[0].id)])
    )
    state = in_castle(["trap"], 1)
    assert disagreements(import_save(state).world, state, old.Pull("R"))
