"""The samples were made by the first release: each `.gsave` is its import of the JSON file beside it.

The database started from `version-1.gsave`. In it the lever was pulled, and the friend went down to the dungeon.
"""

import shutil
from pathlib import Path

import pytest

from gamestate import (
    Go,
    Leave,
    Pull,
    Refused,
    Remove,
    Set,
    SetWay,
    Store,
    UpgradeError,
    WorldBuilder,
    load,
    upgrade,
)
from gamestate.cli import main
from gamestate.dressup import StepOn, default_world, rules, upgrades
from gamestate.dressup.legacy import kept_by
from gamestate.tools import solve
from migrations.dressup import export_save, import_save
from tests.migrations.dressup.trips import assert_same

from .dungeons import room
from .walking import play, square

SAMPLES = Path(__file__).with_name("samples")
OLD = SAMPLES / "version-1.gsave"


@pytest.mark.parametrize(("save", "source"), [("version-1", "old"), ("early-version-1", "early")])
def test_an_upgraded_world_plays_and_exports_as_a_fresh_import_does(save, source):
    fresh = import_save(SAMPLES / f"{source}.json").world
    upgraded = load(SAMPLES / f"{save}.gsave", upgrades=upgrades)
    copies = set(upgraded) - set(fresh)
    assert (upgraded.version, upgraded.check(), set(fresh) - set(upgraded)) == (fresh.version, [], set())
    assert_same(export_save(fresh, ids=False), export_save(upgraded, ids=False))
    assert all(kept_by(upgraded, upgraded.place_of(id))["shared"] for id in copies)
    for place in set(fresh.find("place")) - set(map(upgraded.place_of, copies)):
        steps = [
            [(step.event, step.after.friend.at) for step in rules.steps(world.apply(Go(place)))]
            for world in (fresh, upgraded)
        ]
        assert steps[0] == steps[1]
        assert fresh.places[place].ways == upgraded.places[place].ways


def test_a_released_database_opens_with_its_moves_and_its_dungeon_can_be_finished(tmp_path):
    fresh = import_save(SAMPLES / "old.json").world
    fresh = play(fresh, Pull(square("A1").child("lever", 1)), "passage 1")
    with Store.open(shutil.copy(SAMPLES / "version-1.sqlite", tmp_path), rules, upgrades=upgrades) as store:
        assert_same(export_save(fresh, ids=False), export_save(store.world, ids=False))
        for goal in ("C1", "D1", "E1"):
            for event in solve(store.world, rules, lambda world, goal=goal: world.friend.at == room(goal)):
                store.dispatch(event)
        store.dispatch(StepOn(room("E1").child("plate", 1)))
        store.dispatch(Leave(room("E1"), "passage 1"))
        assert store.world.friend.at == square("C1")


def test_what_a_program_changed_in_version_1_stays_and_its_settings_take_effect():
    site, rock = square("B2"), room("C1").child("rock", 1)
    old = load(OLD).apply(Set(site, "tents", 3), SetWay(site, "swing", square("A1")), Remove(rock), Go(site))
    world = upgrade(old, upgrades)
    assert rock not in world and world.leads(site, "swing") == square("A1")
    assert play(world, "tent 3").friend.at == site.child("tent", 3)


def test_a_world_that_was_not_upgraded_still_walks_and_exports():
    old = play(load(OLD), "passage 1", "E")
    with pytest.raises(Refused, match=r"gamestate\.dressup\.upgrades"):
        play(old, StepOn(room("B1").child("plate", 1)))
    assert_same(export_save(upgrade(old, upgrades)), export_save(old))


def test_a_new_world_needs_no_upgrade():
    assert upgrade(default_world(), upgrades) == default_world()


def test_the_command_line_upgrades_a_released_save_by_itself(capsys):
    assert main(["solve", str(OLD), "--reach", str(room("C1"))]) == 0
    assert "StepOn" in capsys.readouterr().out


def test_another_games_world_is_not_taken_for_one_of_version_1():
    with pytest.raises(UpgradeError, match="not a dress-up world"):
        upgrade(WorldBuilder().build(), upgrades)
