"""Files that release 0.2.0 wrote open whole. They are never regenerated.

`format-2.expected.xz` has what that release read from them. The database has two lines, an upgrade, an edit, item diffs
and a snapshot layer. The saves hold its current world, and the trace its steps since the upgrade.
"""

import json
import lzma
import shutil
from pathlib import Path

import pytest

import gamestate as gs
from tests.formats.game import HALL, YARD, Change, Harden, Spark, described, played_on, rules

SAMPLES = Path(__file__).with_name("samples")
EXPECTED = json.loads(lzma.decompress((SAMPLES / "format-2.expected.xz").read_bytes()))
LINE, POSITION, LENGTH, EARLIEST = EXPECTED["now"]
WORLDS = EXPECTED["lines"][LINE]["worlds"]


@pytest.fixture
def database(tmp_path):
    return shutil.copy(SAMPLES / "format-2.sqlite", tmp_path)


@pytest.mark.parametrize("name", ["format-2.gsave", "format-2.json"])
def test_a_save_opens_whole_and_plays_on(name):
    world, info = gs.load(SAMPLES / name), gs.peek(SAMPLES / name)
    assert (info.format, info.version, info.summary["at"]) == (2, 2, (HALL, 1))
    for copy in (world, gs.loads(gs.dumps(world)), gs.from_json(gs.to_json(world))):
        assert copy == world and copy.check() == []
        assert described(copy) == EXPECTED["world"]
        assert played_on(copy) == EXPECTED["played on"]


@pytest.mark.parametrize("name", ["format-2.gsave", "format-2.json"])
@pytest.mark.parametrize("removed", [3, "last of 1"])
def test_a_removed_id_stays_retired(name, removed):
    with pytest.raises(gs.WorldError, match="no id is used twice"):
        gs.load(SAMPLES / name).apply(gs.Make(Spark, YARD, id=YARD.child("spark", removed)))


@pytest.mark.parametrize("is_rewritten", [False, True])
def test_a_database_has_every_world_and_step_of_every_line(database, is_rewritten):
    if is_rewritten:
        with gs.Store.open(database, rules) as store:
            store.name_line(store.line)
    with gs.Store.open(database, rules) as store:
        assert [store.line, store.position, store.length, store.earliest] == EXPECTED["now"]
        assert described(store.world) == EXPECTED["world"]
        assert [line.name for line in store.lines()] == list(EXPECTED["lines"])
        for name, line in EXPECTED["lines"].items():
            twin = store.copy()
            twin.switch(name)
            assert [described(twin.at(n)) for n in range(twin.length + 1)] == line["worlds"]
            for n, step in enumerate(line["steps"], 1):
                entry = twin.entry(n)
                commands = [
                    type(command).__name__ for command in entry.commands if type(command) is not gs.Set
                ]
                assert [type(entry.event).__name__, entry.rule, entry.said, commands] == step
                assert gs.patch(twin.at(n - 1), entry.changes) == twin.at(n)


def test_undo_and_redo_reach_every_move_since_the_upgrade(database):
    with gs.Store.open(database, rules, synchronous=False) as store:
        while store.can_undo:
            assert described(store.undo()) == WORLDS[store.position]
        assert store.position == EARLIEST < POSITION
    with gs.Store.open(database, rules, synchronous=False) as store:
        while store.can_redo:
            assert described(store.redo()) == WORLDS[store.position]
        assert (store.position, store.world.check()) == (LENGTH, [])


def test_play_goes_on_in_a_database(database):
    with gs.Store.open(database, rules) as store:
        assert played_on(store.world) == EXPECTED["played on"]
        after = store.dispatch(Change(11)).after
    with gs.Store.open(database, rules) as store:
        assert store.world == after
        assert described(store.undo()) == EXPECTED["world"]
        assert gs.replay(store.trace(), rules) is None


def test_a_trace_replays_and_still_finds_a_difference(tmp_path):
    gs.Trace.load(SAMPLES / "format-2.trace").save(tmp_path / "again.trace")
    for trace in map(gs.Trace.load, (SAMPLES / "format-2.trace", tmp_path / "again.trace")):
        assert (len(trace), described(trace.start)) == (EXPECTED["traced"], WORLDS[EARLIEST])
        assert gs.replay(trace, rules) is None
        assert gs.replay(trace, rules.replace("harden", lambda world, g, e: [])).event == Harden(50)
        assert gs.replay(trace, rules.replace("change", lambda world, g, e: [])).event == Change(2)


def test_a_default_from_play_in_a_database_is_kept_by_a_load(database):
    with gs.Store.open(database, rules) as store:
        played = store.world.templates["ghost"]
    assert played
    with gs.Store.open(database, rules, templates=[gs.Define("ghost")]) as store:
        assert (store.world.templates["ghost"], store.position, store.can_undo) == (played, POSITION, True)
