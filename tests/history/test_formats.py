"""What users have stored must keep opening. The files in samples/ are never regenerated.

Beside each "lines" database is what the code that wrote it read from it: a save of every world of every line, and the
event, rule, words and commands of every step.
"""

import lzma
import shutil
import signal
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing
from pathlib import Path

import msgpack
import pytest

from gamestate import (
    GAME,
    Conflict,
    Emit,
    Event,
    Grid,
    Pull,
    Rules,
    Set,
    Store,
    Trace,
    Wait,
    diff,
    dumps,
    loads,
    replay,
)
from gamestate.history import Line, administration
from gamestate.history.databases import database_at
from tests.history.game import Count, new_world, rules, running, score
from tests.house import ADA, HALL, LAMP, YARD

SAMPLES = Path(__file__).with_name("samples")
UPGRADES = {1: lambda world: world.apply(Set(GAME, "score", score(world) * 100))}


@pytest.fixture
def sample(tmp_path):
    return shutil.copy(SAMPLES / "format-1.sqlite", tmp_path)


def test_a_database_of_format_1_opens_with_its_history(sample):
    with Store.open(sample, rules) as store:
        assert store.lines() == [Line("main", 304, 0, None), Line("line 2", 323, 303, "main")]
        assert (score(store.world), store.world.friend.at, store.revision) == (320, YARD, 325)
        assert store.world[HALL.child("coin", 1)].settings["none"] is None
        assert (store.why(LAMP, "on").step, store.entry(1).said) == (1, ["Click."])
        assert (score(store.at(103)), store.at(0).friend.at) == (100, HALL)
        assert store.switch("main").setting(LAMP, "on") is False
        assert store.dispatch(Count()).after.check() == []


def test_converting_without_the_games_rules_leaves_it_to_them_what_was_chosen(sample):
    class Count(Event):
        chosen = False

    with Store.open(sample, Rules()) as store:
        store.name_line("converted")
    unchosen = Rules()
    unchosen.on(Count)(lambda world, g, e: [])
    with Store.open(sample, rules) as store, Store.open(sample, unchosen) as other:
        twins = store.copy(), other.copy()
    for twin in twins:
        twin.goto(200)
        twin.undo()
    assert twins[0].position == 199 and twins[1].position < 10


def test_a_trace_of_format_1_may_have_a_world_that_compresses_well(tmp_path):
    start = dumps(new_world().apply(Set(GAME, "map", "." * 10_000_000)))
    body = zlib.compress(msgpack.packb([start, [], 0]))
    (tmp_path / "old.trace").write_bytes(msgpack.packb(["gamestate trace", 1, body]))
    assert len(Trace.load(tmp_path / "old.trace").start.setting(GAME, "map")) == 10_000_000


def test_a_trace_of_format_1_replays():
    trace = Trace.load(SAMPLES / "format-1.trace")
    assert (len(trace), replay(trace, rules)) == (323, None)
    assert replay(trace, rules.replace("switch", lambda world, g, e: [])).event == Pull(LAMP)


def recorded(format_):
    return msgpack.unpackb(lzma.decompress((SAMPLES / f"format-{format_}-lines.worlds.xz").read_bytes()))


def opened_game(database, game):
    return Store.open(
        database, rules, game, upgrades=UPGRADES if game == "upgraded" else None, synchronous=False
    )


def is_saved_as(world, save):
    """A database's history tells which defaults came from play, and an old save does not."""
    return {change.part for change in diff(loads(save), world)} <= {"sources"}


def assert_has_every_line(store, expected):
    assert [[getattr(line, field) for field in Line.__struct_fields__] for line in store.lines()] == [
        line[:4] for line in expected["lines"]
    ]
    for name, _, _, _, saves, steps in expected["lines"]:
        twin = store.copy()
        twin.switch(name)
        for n, save in enumerate(saves, store.first):
            assert is_saved_as(twin.at(n), save)
        for n, step in enumerate(steps, store.first + 1):
            entry = twin.entry(n)
            commands = [type(command).__name__ for command in entry.commands]
            assert [type(entry.event).__name__, entry.rule, entry.said, commands] == step
        assert twin.dispatch(Count()).after.check() == []


def formats_in(path):
    with closing(sqlite3.connect(path)) as connection:
        return dict(connection.execute("SELECT name, format FROM gamestate_games"))


@pytest.mark.parametrize("format_", [1, 2])
@pytest.mark.parametrize("game", ["lines", "upgraded", "coins", "new"])
def test_every_world_of_every_line_is_as_it_was_written(tmp_path, format_, game):
    path, expected = (
        shutil.copy(SAMPLES / f"format-{format_}-lines.sqlite", tmp_path),
        recorded(format_)[game],
    )
    with opened_game(path, game) as store:
        now = [store.line, store.position, store.first, store.revision, store.can_undo, store.can_redo]
        assert now == expected["now"] and is_saved_as(store.world, expected["world"])
        assert formats_in(path)[game] == format_
        store.name_line(store.line)  # the first write
    assert formats_in(path) == dict.fromkeys(recorded(format_), format_) | {game: 3}
    with opened_game(path, game) as store:
        assert is_saved_as(store.world, expected["world"])
        assert_has_every_line(store, expected)


def test_format_1_is_converted_on_postgresql_too(tmp_path, postgres):
    path = shutil.copy(SAMPLES / "format-1-lines.sqlite", tmp_path)
    with closing(database_at(path)) as source, closing(database_at(postgres)) as target:
        administration.copy_tables(source, target, replace=False)
        target.transaction(lambda: target.run("DROP TABLE gamestate_steps"), writes=True)
    with opened_game(postgres, "upgraded") as store, opened_game(postgres, "upgraded") as other:
        store.name_line(store.line)
        with pytest.raises(Conflict):
            other.dispatch(Count())
        other.refresh()
        assert_has_every_line(other, recorded(1)["upgraded"])


def test_undo_in_a_converted_game_takes_back_a_move_with_its_ticks(tmp_path):
    with opened_game(shutil.copy(SAMPLES / "format-1-lines.sqlite", tmp_path), "coins") as store:
        assert (store.position, store.world.clock) == (329, 7)
        assert (store.undo().clock, store.position) == (0, 327)


KILLED = """
import os, signal, sys
from gamestate import Rules, Store
from gamestate.history.connection import Database

store, run = Store.open(sys.argv[1], Rules(), "lines"), Database.run

def fatal(database, statement, *values, **options):
    run(database, "PRAGMA cache_size = 1", connects=True)  # so that pages reach the file before the commit
    result = run(database, statement, *values, **options)
    if statement.startswith(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)
    return result

Database.run = fatal
store.name_line(store.line)
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX")
@pytest.mark.parametrize("after", ["DELETE FROM gamestate_pages", "INSERT INTO gamestate_pages", "COMMIT"])
def test_a_kill_during_the_conversion_loses_nothing(tmp_path, after):
    path, expected = shutil.copy(SAMPLES / "format-1-lines.sqlite", tmp_path), recorded(1)["lines"]
    assert subprocess.run([sys.executable, "-c", KILLED, path, after]).returncode == -signal.SIGKILL
    assert formats_in(path)["lines"] == (3 if after == "COMMIT" else 1)
    with opened_game(path, "lines") as store:
        assert is_saved_as(store.world, expected["world"])
        for name, _, _, _, saves, _ in expected["lines"]:
            assert is_saved_as(store.switch(name), saves[-1]) and is_saved_as(store.at(store.first), saves[0])


def sample_rules(x=3):
    """Those that the "values" traces were played with."""
    grid = Grid([[7 * (column == row == 3) for column in range(9)] for row in range(9)])
    return running(
        [
            Set(LAMP, "pos", (1, 2)),
            Set(HALL, "map", {"z": (1, [2, 3]), "a": {"y": HALL, "b": None}}),
            Set(GAME, "log", list(range(50))),
        ],
        [Set(LAMP, "pos", (1, x)), Set(GAME, "log", list(range(51))), Set(LAMP, "on", False)],
        [Wait(10**6), Emit(Count("late")), Set(GAME, "later", (1, {"k": 2}))],
        [Set(GAME, "odd", ({1: b"\xff"}, {2, 3})), Set(HALL, "tiles", Grid.full((9, 9), 0))],
        [Set(HALL, "tiles", grid)],
    )


@pytest.mark.parametrize("format_", [1, 2])
def test_a_trace_of_tuples_maps_and_waiting_lists_replays_and_still_finds_a_difference(format_, tmp_path):
    Trace.load(SAMPLES / f"format-{format_}-values.trace").save(tmp_path / "again.trace")
    trace = Trace.load(tmp_path / "again.trace")
    assert replay(trace, sample_rules()) is None
    assert replay(trace, sample_rules(x=4)).address == LAMP


def test_a_step_can_be_read_as_the_manual_says_and_may_gain_members(sqlite):
    with Store.open(sqlite, rules, start=new_world()) as store:
        step = store.dispatch(Pull(LAMP))
    with closing(sqlite3.connect(sqlite)) as connection, connection:
        [(line, position, data)] = connection.execute("SELECT line, position, data FROM gamestate_steps")
        assert (line, position, data[:4], data[4:5]) == (1, 1, zlib.crc32(data[4:]).to_bytes(4), b"c")
        event, actor, rule, log, delta, dropped = members = msgpack.unpackb(data[5:])
        longer = b"c" + msgpack.packb([*members, "from a later release"])
        connection.execute("UPDATE gamestate_steps SET data = ?", (zlib.crc32(longer).to_bytes(4) + longer,))
    assert event == {"type": "Pull", "thing": msgpack.ExtType(1, str(LAMP).encode())}
    assert (actor, rule, log[1][0], log[1][1]["text"], dropped) == (
        str(ADA),
        "switch",
        "switch",
        "Click.",
        [],
    )
    assert delta == [[[str(LAMP)], {"=on": [[msgpack.ExtType(2, b"-")], [True]]}]]
    with Store.open(sqlite, rules) as store:
        assert (store.world, store.entry(1).commands) == (step.after, step.commands)
