import json

import pytest
from msgspec.structs import replace

from gamestate import Set, Symbol, World, save
from gamestate.state.world import draft_of
from tests.cli import workshop
from tests.cli.running import run

pytestmark = pytest.mark.usefixtures("folder")
WORKSHOP = ("--rules", "tests.cli.workshop")


@pytest.fixture
def shop(folder):
    save(workshop.new_world().apply(Set("game", "boss", Symbol("house(ghost)"))), "shop.gsave")
    return "shop.gsave"


def test_lost_places_and_ways_are_listed_without_failing(shop):
    result = run("check", shop, *WORKSHOP)
    assert (result.code, result.err) == (0, "")
    assert "is sound: 3 places" in result.out
    assert "(1):\n  house(attic)\n" in result.out
    assert "(1):\n  house(shop): west → house(void)\n" in result.out
    assert "(1):\n  game: boss names house(ghost)" in result.out


def test_without_the_games_rules_no_door_opens_and_it_says_so(shop):
    assert "--rules" in run("check", shop).out
    assert json.loads(run("check", shop, "--json").out)["unreached"] == ["house(attic)", "house(yard)"]
    assert json.loads(run("check", shop, "--json", *WORKSHOP).out)["unreached"] == ["house(attic)"]


def test_quick_makes_no_walk(shop):
    assert run("check", shop, "--quick").out.count("\n") == 1


@pytest.mark.parametrize("options", [[], ["--quick"], ["--json"]])
def test_a_forged_save_with_a_right_checksum_fails(options):
    table = draft_of(workshop.new_world())
    brass, iron = (table.row(f"house(shop)(key({number}))") for number in (1, 2))
    table.put(brass.id, replace(brass, holder=iron.id))
    table.put(iron.id, replace(iron, holder=brass.id))
    save(World(table.commit()), "forged.gsave")
    assert run("check", "forged.gsave", *options).fails_with("forged.gsave", "key(")
