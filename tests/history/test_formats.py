"""What users have stored must keep opening. The files in samples/ are never regenerated."""

import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import msgpack
import pytest

from gamestate import Pull, Store, Trace, replay
from gamestate.history import Line
from tests.history.game import Count, rules, score
from tests.house import ADA, HALL, LAMP, YARD

SAMPLES = Path(__file__).with_name("samples")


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


def test_a_trace_of_format_1_replays():
    trace = Trace.load(SAMPLES / "format-1.trace")
    assert (len(trace), replay(trace, rules)) == (323, None)
    assert replay(trace, rules.replace("switch", lambda world, g, e: [])).event == Pull(LAMP)


def test_a_step_can_be_read_as_the_manual_says(sample):
    with closing(sqlite3.connect(sample)) as connection:
        [(page,)] = connection.execute("SELECT data FROM gamestate_pages WHERE kind = 'chunk' AND number = 0")
    assert page[:4] == zlib.crc32(page[4:]).to_bytes(4)
    event, actor, rule, log, parts = msgpack.unpackb(zlib.decompress(page[4:]))[0]
    assert event == {"type": "Pull", "thing": msgpack.ExtType(1, str(LAMP).encode())}
    assert (actor, rule, log[1]) == (str(ADA), "switch", ["switch", {"type": "Say", "text": "Click."}])
    assert parts == {f"{LAMP}\t=on": [None, [True]]}
