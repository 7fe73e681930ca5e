import os
import subprocess
import sys
import tracemalloc
import zlib

import msgspec
import pytest

from gamestate import (
    GAME,
    Emit,
    MessageError,
    Pull,
    Refused,
    Rules,
    SaveError,
    Say,
    Set,
    Store,
    StoreError,
    Tick,
    Trace,
    Wait,
    dumps,
    replay,
)
from gamestate.history import trace as trace_module
from gamestate.model.msgpack_codec import pack
from gamestate.saves.envelope import seal
from tests.history.game import Count, Run, new_world, play, rules, running
from tests.house import LAMP


@pytest.fixture
def trace():
    store = Store(new_world(), rules)
    for event in (Count(), Count(), Pull(LAMP), Count()):
        store.dispatch(event)
    return store.trace()


def test_a_saved_trace_replays(store, tmp_path):
    play(store, 300)
    store.undo()
    store.trace().save(tmp_path / "bug.trace")
    loaded = Trace.load(tmp_path / "bug.trace")
    assert (len(loaded), loaded.start) == (299, new_world())
    assert replay(loaded, rules) is None
    assert (tmp_path / "bug.trace").stat().st_size < 299 * 60


def test_idle_ticks_replay_while_one_of_the_games_events_waits():
    def waiting():
        return running([Wait(1000), Emit(Count())])

    store = Store(new_world(), waiting())
    for event in (Run(), Tick(1), Tick(2), Count()):
        store.dispatch(event)
    store.undo()
    for event in (Tick(3), Tick(4), Count(), Tick(1000)):
        store.dispatch(event)
    assert (len(store.trace()), replay(store.trace(), waiting())) == (6, None)


def refuse(world, g, e):
    raise Refused("Stuck.")


@pytest.mark.parametrize(
    ("rule", "address", "words"),
    [
        (lambda world, g, e: [Say("Click.")], LAMP, "recorded setting on false → true; now no change"),
        (lambda world, g, e: [Set(LAMP, "on", 1), Say("Click.")], LAMP, "now setting on false → 1"),
        (lambda world, g, e: [Set(LAMP, "on", g.roll(1))], LAMP, "now setting on false → 1"),
        (lambda world, g, e: [Set(LAMP, "on", True), Set(GAME, "x", 1)], GAME, "recorded no change"),
        (lambda world, g, e: [Set(LAMP, "on", True)], None, "saying ['Click.']; now saying []"),
        (refuse, LAMP, "refused: Stuck."),
        (lambda world, g, e: 1 / 0, LAMP, "ZeroDivisionError"),
    ],
)
def test_replay_names_the_first_step_and_address_that_differ(trace, rule, address, words):
    difference = replay(trace, rules.replace("switch", rule))
    assert (difference.step, difference.event, difference.address) == (3, Pull(LAMP), address)
    assert words in str(difference)


def test_a_trace_may_start_later_and_keeps_the_stores_numbers():
    store = Store(new_world(), rules)
    play(store, 5, Count())
    trace = store.trace(start=3)
    assert (len(trace), trace.start) == (2, store.at(3))
    assert replay(trace, rules.replace("count", refuse)).step == 4


def test_an_event_that_cannot_be_rebuilt_is_named(trace):
    with pytest.raises(MessageError, match=r"step 1.*unknown type 'Count'"):
        replay(trace, Rules())
    event = {"type": "Note", "$unrecorded": "it cannot be saved"}  # as earlier releases wrote
    old = Trace(new_world(), (msgspec.Raw(pack((event, None, (), ()))),), format=2)
    with pytest.raises(MessageError, match=r"step 1.*cannot be saved"):
        replay(old, rules)


def test_replay_takes_a_trace_and_rules(trace):
    for arguments in (("bug.trace", rules), (trace, None), (rules, trace)):
        with pytest.raises(StoreError, match="a Trace and Rules"):
            replay(*arguments)


def test_traces_agree_across_processes_and_hash_seeds(tmp_path):
    script = (
        "import sys; from gamestate import *; from tests.history.game import *;"
        "store = Store(new_world(), rules); play(store, 150); store.trace().save(sys.argv[1])"
    )
    for seed in "12":
        subprocess.run(
            [sys.executable, "-c", script, tmp_path / seed],
            env=os.environ | {"PYTHONHASHSEED": seed},
            check=True,
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert replay(Trace.load(tmp_path / "1"), rules) is None


def test_a_damaged_trace_is_refused_or_reads_the_same(trace, tmp_path):
    path = tmp_path / "bug.trace"
    trace.save(path)
    data = path.read_bytes()
    for at in range(len(data)):
        path.write_bytes(data[:at])
        with pytest.raises(SaveError, match=r"bug\.trace"):
            Trace.load(path)
        path.write_bytes(data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :])
        try:
            loaded = Trace.load(path)
        except SaveError:
            continue
        assert loaded == trace  # zlib has a few bits of padding


@pytest.mark.parametrize(
    ("format_", "body", "words"),
    [
        (4, b"", "format 4"),
        (1, 7, "damaged"),
        (1, zlib.compress(pack([1])), "damaged"),
        (1, zlib.compress(bytes(999)), "over"),
    ],
)
def test_a_forged_newer_or_oversized_trace_is_refused(tmp_path, monkeypatch, format_, body, words):
    monkeypatch.setattr(trace_module, "MAX_SIZE", 100)
    (tmp_path / "t").write_bytes(pack(("gamestate trace", format_, body)))
    with pytest.raises(SaveError, match=words):
        Trace.load(tmp_path / "t")


def test_an_event_that_only_its_base_class_has_a_rule_for_is_read_back_and_replayed():
    class CountAloud(Count):
        pass

    store = Store(new_world(), rules)
    store.dispatch(CountAloud())
    assert store.entry(1).event == CountAloud()
    assert replay(store.trace(), rules) is None


MANY = b"\xdd" + (2**24).to_bytes(4) + b"\x80" * 2**24
START = pack(dumps(new_world()))


@pytest.mark.parametrize(
    "body",
    [
        lambda: MANY,
        lambda: b"\x93" + START + MANY + b"\0",
        lambda: b"\x93" + START + b"\x91\x94" + MANY + b"\xc0\x90\x90\0",
        lambda: b"\x93" + START + b"\x91\x94\x80\xc0" + MANY + b"\x90\0",
        lambda: b"\x93" + START + b"\x91\x94\x80\xc0\x90" + MANY + b"\0",
        lambda: pack((seal(1, None, {"facts": msgspec.Raw(MANY)}), [], 0)),
    ],
)
def test_a_small_trace_cannot_expand_to_many_objects(tmp_path, body):
    (tmp_path / "t").write_bytes(pack(("gamestate trace", 1, zlib.compress(body()))))
    tracemalloc.start()
    try:
        with pytest.raises(SaveError):
            Trace.load(tmp_path / "t")
        assert tracemalloc.get_traced_memory()[1] < 4 * len(MANY)
    finally:
        tracemalloc.stop()
