import os
import subprocess
import sys
import tracemalloc
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamestate as gs
from gamestate import SaveError, dumps, loads
from gamestate.saves import envelope
from gamestate.state.base import PAGE
from tests.house import BO, CHEST, HALL, KEY, YARD, house
from tests.model.hoard import Hoard
from tests.saves.sample import sample, typed_sample

HERE = Path(__file__).parent
WORLD = typed_sample()
DATA = dumps(WORLD)
WAITING = f"waiting:{5:019}:{0:09}"


def mark(letter):
    return msgpack.ExtType(2, letter.encode())


def document_of(data):
    """Bare msgpack cannot read an array as a key, so such a key becomes a tuple."""

    def hashable(key):
        return tuple(map(hashable, key)) if type(key) is list else key

    return msgpack.unpackb(
        data, strict_map_key=False, object_pairs_hook=lambda pairs: {hashable(k): item for k, item in pairs}
    )


def forged(change, data=DATA):
    """A save with a right checksum, after `change` has had its way with the document."""
    document = document_of(data)
    change(document)
    document[3] = crc32(b"\x96" + b"".join(map(msgpack.packb, document[:3])))
    start = msgpack.packb([*document[:5], bytes(4)])[:-6]
    return start + msgpack.packb(crc32(start).to_bytes(4))


def use(world):
    for id in world:
        world[id], world.contents(id), world.place_of(id)
    world.set_aside, world.find("lamp"), world.key(), world.dangling(), gs.to_json(world)
    with suppress(gs.UpgradeError, gs.WorldError):  # its fields or its templates may no longer be the class's
        repr(world.all(Hoard))
    gs.Rules().available(world)
    with suppress(gs.RuleError, gs.UpgradeError):  # a forged waiting list is reported when it is due
        gs.Rules().step(world, gs.Tick(1000))


@pytest.mark.parametrize("suffix", [".gsave", ".json"])
def test_a_frozen_save_of_each_format_loads(suffix):
    assert gs.load(HERE / "frozen" / f"format-1{suffix}") == sample()
    assert gs.load(HERE / "frozen" / f"format-2{suffix}") == WORLD


@pytest.mark.parametrize("suffix", [".gsave", ".json"])
def test_dice_and_counters_go_on_from_format_1(suffix):
    """The numbers are those that the release which wrote these files gives."""
    g = gs.Globals(gs.load(HERE / "frozen" / f"format-1{suffix}"))
    assert [g.roll(1000) for _ in range(3)] == [373, 439, 955]
    assert g.new_id(YARD, "lamp") == YARD.child("lamp", 7)
    for removed in (YARD.child("lamp", 2), BO):
        with pytest.raises(gs.WorldError, match="no id is used twice"):
            g.do(gs.Make("lamp", YARD, id=removed))


def test_bytes_queries_json_and_history_agree_across_hash_seeds():
    program = (
        "import gamestate as gs; from tests.saves.sample import typed_sample; w = typed_sample(); "
        "print(gs.dumps(w).hex(), ascii(gs.to_json(w)), "
        "ascii([w.find('lamp'), w.key(), w.all(gs.Person), gs.diff(w, gs.WorldBuilder(1).build())])); "
        "from tests.model.hoard import printed_history; print(ascii(printed_history()))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], cwd=HERE.parents[1], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1 and outputs.pop().startswith(DATA.hex().encode())


def test_every_bit_flip_and_truncation_is_refused():
    good = dumps(sample())
    flips = (
        good[:at] + bytes([good[at] ^ 1 << bit]) + good[at + 1 :]
        for at in range(len(good))
        for bit in range(8)
    )
    for data in (*flips, *(good[:end] for end in range(len(good))), bytes(len(good)), good + b"\0"):
        with pytest.raises(SaveError, match="damaged"):
            loads(data)


def test_a_load_decodes_only_the_pages_that_are_used():
    world = house().apply(*[gs.Make("lamp", YARD)] * PAGE * 20)
    loaded = loads(dumps(world))
    assert gs.Rules().step(loaded, gs.Leave(HALL, "N")).after.friend.at == YARD
    assert len(loaded._table.settled.base.entries) < 2 * PAGE
    assert loaded.contents(YARD) == world.contents(YARD) and loaded == world


def number_of(address):
    return sorted(map(str, [*house(), gs.GAME])).index(str(address))


def with_duplicate_id(body):
    rests = body["ids"][0][1]
    rests[number_of(KEY) + 1] = rests[number_of(KEY)]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (with_duplicate_id, "twice"),
        (lambda body: body["holder"].__setitem__(number_of(CHEST), number_of(KEY)), "inside itself"),
        (lambda body: body["holder"].__setitem__(number_of(CHEST), number_of(gs.GAME)), "not a place"),
        (lambda body: body["holder"].__setitem__(number_of(HALL), number_of(YARD)), "does not suit"),
        (lambda body: body["holder"].__setitem__(0, 999), "lacks"),
        (lambda body: body["facts"].pop("defaults:key"), "not defined"),
        (lambda body: body["facts"].pop("clock"), "clock is missing"),
        (lambda body: body["facts"].update(friend=str(KEY)), "must be a person"),
        (lambda body: body["rows"][0][0].__setitem__(0, float("nan")), "finite"),
        (lambda body: body["ids"][0][1].__setitem__(-1, "zebra("), "not an address"),
        (lambda body: body["shapes"][0].__setitem__(1, "room"), "game has the template"),
        (
            lambda body: body["facts"].update({WAITING: {"actor": None, "commands": [mark("l"), 3]}}),
            "waits until 5 ms",
        ),
        (lambda body: body["facts"].update({"fields:lamp": {"on": "int"}}), "'on' takes int"),
        (lambda body: body["facts"].update({"fields:lamp": {"on": ["list"]}}), "fields:lamp is not valid"),
        (lambda body: body["rows"][0][0].__setitem__(0, mark("-")), "cannot be saved"),
        (lambda body: body["rows"][0][0].__setitem__(0, [mark("d"), "list", []]), "only history"),
        (lambda body: body["rows"][0][0].__setitem__(0, [mark("g"), "bool", 1, 1, b"\2"]), "0 and 1"),
        (lambda body: body["rows"][0][0].__setitem__(0, [mark("g"), "int", 2**20, 2**20, b""]), "cells"),
        (lambda body: body["rows"][0][0].__setitem__(0, [mark("s"), {}]), "as a key or in a set"),
    ],
)
def test_a_forged_save_is_refused_by_first_use(change, words):
    with pytest.raises(SaveError, match=words):
        loads(forged(lambda document: change(document[4]), dumps(house())))[CHEST]


def test_check_finds_a_forged_record_that_no_read_has_touched():
    data = dumps(house().apply(*[gs.Make("lamp", YARD, {"n": 1})] * PAGE * 3))
    world = loads(forged(lambda document: document[4]["rows"][2][0].__setitem__(5, mark("l")), data))
    assert "cannot be saved" in world.check()[0]


junk = st.one_of(
    st.integers(-2, 30),
    st.sampled_from(
        [
            None,
            True,
            2**64 - 1,
            1.5,
            b"x",
            [],
            {},
            [[]],
            "",
            "~",
            "game",
            "place",
            "carried",
            "aside",
            "a(",
            str(HALL),
        ]
    ),
    st.builds(msgpack.ExtType, st.integers(0, 2), st.binary(max_size=2)),
    st.sampled_from([*map(mark, "lsgd-"), *([mark(letter)] for letter in "lsgd"), "int", "union", {(1,): 1}]),
)


def paths(node, path=()):
    inner = enumerate(node) if isinstance(node, list) else node.items() if isinstance(node, dict) else ()
    return [path, *(found for key, item in inner for found in paths(item, (*path, key)))]


def replace_at(node, path, value, drop):
    for key in path[:-1]:
        node = node[key]
    node.pop(path[-1]) if drop and len(path) > 1 else node.__setitem__(path[-1], value)


@settings(max_examples=600)
@given(st.sampled_from(paths(document_of(DATA))[1:]), junk, st.sampled_from([False] * 5 + [True]))
def test_any_forgery_gives_our_error_or_a_sound_world(path, value, drop):
    try:
        world = loads(forged(lambda document: replace_at(document, path, value, drop)))
        use(world)
    except SaveError:
        return
    assert all("counter" in fault for fault in world.check())  # a low counter is refused when it would mint


@given(st.binary(max_size=60))
def test_any_bytes_with_a_right_checksum_give_our_error(body):
    start = envelope.MAGIC + body
    for data in (body, start + msgpack.packb(crc32(start).to_bytes(4))):
        with pytest.raises(SaveError):
            loads(data)


def test_arrays_that_claim_to_be_huge_cost_no_memory():
    start = (
        DATA[: envelope.read_heading(DATA)[1]]
        + b"\x81\xa5shape"
        + b"\xdd\x00\x0f\xff\xff" * 500
        + bytes(2**20)
    )
    tracemalloc.start()
    with pytest.raises(SaveError):
        loads(start + msgpack.packb(crc32(start).to_bytes(4)))
    assert tracemalloc.get_traced_memory()[1] < 2**23
    tracemalloc.stop()


def test_a_newer_format_is_named():
    with pytest.raises(SaveError, match=r"format 3.*newer"):
        loads(forged(lambda document: document.__setitem__(1, 3)))
