"""Format 2 files open whole though they lack limits, subclasses and dataclass fields with init=False.

Release 0.2.0 wrote them. The default game has two lines, item diffs, a snapshot layer and a class declared in play.
"""

import json
import lzma
import shutil
from pathlib import Path

import pytest

import gamestate as gs
from gamestate.upgrades import change_setting
from tests.formats.armoury import Curse, Hurt, Knight, Squire, Train, described, new_world, rules

SAMPLES = Path(__file__).with_name("samples")
EXPECTED = json.loads(lzma.decompress((SAMPLES / "format-2-armoury.expected.xz").read_bytes()))
WORLDS = EXPECTED["worlds"]
WITH_OR_WITHOUT_CLASSES = pytest.mark.parametrize("classes", [None, [Knight, Squire]])


@pytest.fixture
def database(tmp_path):
    return shutil.copy(SAMPLES / "format-2-armoury.sqlite", tmp_path)


def assert_has_full_types(world):
    cursed = gs.loads(gs.dumps(world.apply(gs.Set("kay", "charm", Curse(3)))))
    assert cursed.get("kay", Knight).charm == Curse(3) and cursed.check() == []
    with pytest.raises(gs.SettingError, match="at least 0"):
        world.apply(gs.Set("kay", "hp", -1))


@WITH_OR_WITHOUT_CLASSES
@pytest.mark.parametrize("suffix", ["gsave", "json"])
def test_a_save_opens_and_plays_on(suffix, classes):
    world = gs.load(SAMPLES / f"format-2-armoury.{suffix}", templates=classes)
    assert (described(world), world.check()) == (WORLDS[-1], [])
    assert described(rules.step(world, gs.Tick(100)).after) == EXPECTED["later"]
    assert_has_full_types(world)


@pytest.mark.parametrize("options", [{}, {"start": new_world()}, {"templates": [Knight]}])
def test_a_database_needs_no_upgrade_so_undo_reaches_its_start(database, options):
    with gs.Store.open(database, rules, synchronous=False, **options) as store:
        assert [described(store.at(n)) for n in range(store.length + 1)] == WORLDS
        assert all(store.entry(n).commands for n in range(1, store.length + 1))
        while store.can_undo:
            assert described(store.undo()) == WORLDS[store.position]
        assert store.position == 0
    with gs.Store.open(database, rules, synchronous=False, **options) as store:
        while store.can_redo:
            assert described(store.redo()) == WORLDS[store.position]
            assert_has_full_types(store.world)
        assert store.position == len(WORLDS) - 1
        assert described(store.switch("main")) == EXPECTED["main"]
        assert store.dispatch(Train(9)).said == ["Worth -90."]


@WITH_OR_WITHOUT_CLASSES
def test_a_trace_replays_and_still_finds_a_difference(classes, database, tmp_path):
    gs.Trace.load(SAMPLES / "format-2-armoury.trace").save(tmp_path / "again.trace")
    for trace in map(gs.Trace.load, (SAMPLES / "format-2-armoury.trace", tmp_path / "again.trace")):
        assert gs.replay(trace, rules, classes) is None
        assert gs.replay(trace, rules.replace("bless", lambda world, g, e: []), classes).event == gs.Tick(100)


def test_a_history_that_once_broke_a_limit_is_upgraded_so_that_undo_stops_short_of_that(database):
    with gs.Store.open(database, rules, "was hurt", new_world()) as store:
        assert (store.world.get("kay", Knight).hp, store.can_undo) == (10, False)
        assert store.entry(1).event == Hurt(15)
        assert gs.loads(gs.dumps(store.at(1))).setting("kay", "hp") == -5
        assert_has_full_types(store.world)


def test_a_value_that_breaks_a_limit_names_the_step_that_it_needs(database):
    with pytest.raises(gs.UpgradeError, match=r"'hp' must be at least 0.*change_setting"):
        gs.Store.open(database, rules, "is hurt", new_world())
    steps = {1: change_setting(Knight, "hp", lambda hp: max(0, hp))}
    with gs.Store.open(database, rules, "is hurt", upgrades=steps, templates=[Knight]) as store:
        assert store.world.get("kay", Knight).hp == 0
