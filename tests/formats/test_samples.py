"""Files that releases 0.2.0 (format 2) and 0.3.0 (format 3) wrote open whole. They are never regenerated.

Each `.expected.xz` has what its release read from them. The database has two lines, an upgrade, an edit, item diffs
and a snapshot layer. The saves hold its current world, and the trace its steps since the upgrade.
"""

import json
import lzma
import shutil
from pathlib import Path

import pytest

import gamestate as gs
from tests.formats import camp, game
from tests.formats.game import HALL, YARD, Change, Element, Harden, Spark

SAMPLES = Path(__file__).with_name("samples")


@pytest.fixture(params=[2, 3])
def number(request):
    return request.param


@pytest.fixture
def played(number):
    return game if number == 2 else camp


@pytest.fixture
def expected(number):
    return json.loads(lzma.decompress((SAMPLES / f"format-{number}.expected.xz").read_bytes()))


@pytest.fixture(params=["gsave", "json"])
def save(number, request):
    return SAMPLES / f"format-{number}.{request.param}"


@pytest.fixture
def database(number, tmp_path):
    return shutil.copy(SAMPLES / f"format-{number}.sqlite", tmp_path)


def test_a_save_opens_whole_and_plays_on(save, number, played, expected):
    world, info = gs.load(save), gs.peek(save)
    assert (info.format, info.version, info.summary["at"]) == (number, 2, (HALL, 1))
    for copy in (world, gs.loads(gs.dumps(world)), gs.from_json(gs.to_json(world))):
        assert copy == world and copy.check() == []
        assert played.described(copy) == expected["world"]
        assert played.played_on(copy) == expected["played on"]


@pytest.mark.parametrize("removed", [3, "last of 1"])
def test_a_removed_id_stays_retired(save, removed):
    with pytest.raises(gs.WorldError, match="no id is used twice"):
        gs.load(save).apply(gs.Make(Spark, YARD, id=YARD.child("spark", removed)))


@pytest.mark.parametrize("is_rewritten", [False, True])
def test_a_database_has_every_world_and_step_of_every_line(database, is_rewritten, played, expected):
    if is_rewritten:
        with gs.Store.open(database, played.rules) as store:
            store.name_line(store.line)
    with gs.Store.open(database, played.rules) as store:
        assert [store.line, store.position, store.length, store.earliest] == expected["now"]
        assert played.described(store.world) == expected["world"]
        assert [line.name for line in store.lines()] == list(expected["lines"])
        for name, line in expected["lines"].items():
            twin = store.copy()
            twin.switch(name)
            assert [played.described(twin.at(n)) for n in range(twin.length + 1)] == line["worlds"]
            for n, step in enumerate(line["steps"], 1):
                entry = twin.entry(n)
                commands = [
                    type(command).__name__ for command in entry.commands if type(command) is not gs.Set
                ]
                assert [type(entry.event).__name__, entry.rule, entry.said, commands] == step
                assert gs.patch(twin.at(n - 1), entry.changes) == twin.at(n)


def test_undo_and_redo_reach_every_move_since_the_upgrade(database, played, expected):
    line, position, length, earliest = expected["now"]
    with gs.Store.open(database, played.rules, synchronous=False) as store:
        while store.can_undo:
            assert played.described(store.undo()) == expected["lines"][line]["worlds"][store.position]
        assert store.position == earliest < position
    with gs.Store.open(database, played.rules, synchronous=False) as store:
        while store.can_redo:
            assert played.described(store.redo()) == expected["lines"][line]["worlds"][store.position]
        assert (store.position, store.world.check()) == (length, [])


def test_play_goes_on_in_a_database(database, played, expected):
    with gs.Store.open(database, played.rules) as store:
        assert played.played_on(store.world) == expected["played on"]
        after = store.dispatch(Change(11)).after
    with gs.Store.open(database, played.rules) as store:
        assert store.world == after
        assert played.described(store.undo()) == expected["world"]
        assert gs.replay(store.trace(), played.rules) is None


def test_a_trace_replays_and_still_finds_a_difference(number, tmp_path, played, expected):
    line, _, _, earliest = expected["now"]
    path = SAMPLES / f"format-{number}.trace"
    gs.Trace.load(path).save(tmp_path / "again.trace")
    for trace in map(gs.Trace.load, (path, tmp_path / "again.trace")):
        assert (len(trace), played.described(trace.start)) == (
            expected["traced"],
            expected["lines"][line]["worlds"][earliest],
        )
        assert gs.replay(trace, played.rules) is None
        assert gs.replay(trace, played.rules.replace("harden", lambda world, g, e: [])).event == Harden(50)
        assert gs.replay(trace, played.rules.replace("change", lambda world, g, e: [])).event == Change(2)


def test_a_default_from_play_in_a_database_is_kept_by_a_load(database, played, expected):
    _, position, _, _ = expected["now"]
    with gs.Store.open(database, played.rules) as store:
        ghost = store.world.templates["ghost"]
    assert ghost
    with gs.Store.open(database, played.rules, templates=[gs.Define("ghost")]) as store:
        assert (store.world.templates["ghost"], store.position, store.can_undo) == (ghost, position, True)


@pytest.mark.parametrize("number", [3])
def test_stored_types_keep_their_references_limits_and_meanings(save):
    world = gs.load(save)
    barracks, bunk = world.all(camp.Barracks)[0], world.all(camp.Bunk)[0]
    after = world.apply(gs.Remove(bunk.owner))
    assert bunk.id not in after and after.get(barracks.id).sleepers == barracks.sleepers[1:]
    assert after.get(barracks.id).duty.reliefs[0].giver is None
    for name, value in (("captain", HALL), ("cloth", 4), ("tension", 1.0), ("sign", "A")):
        with pytest.raises(gs.SettingError, match=name):
            world.apply(gs.Set(barracks.id, name, value))
    assert gs.load(save, templates=[camp.Relic]).all(camp.Relic) == [camp.Relic(element=Element.ICE)]


@pytest.mark.parametrize("number", [3])
def test_a_database_has_its_notices(database):
    with gs.Store.open(database, camp.rules) as store:
        entry = store.entry(10)
        assert entry.notices == [camp.Left(entry.event.unit, Element.ICE)]
