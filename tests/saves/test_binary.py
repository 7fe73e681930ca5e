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
from tests.house import CHEST, HALL, KEY, YARD, house
from tests.saves.sample import sample

HERE = Path(__file__).parent
WORLD = sample()
DATA = dumps(WORLD)


def forged(change, data=DATA):
    """A save with a right checksum, after `change` has had its way with the document."""
    document = msgpack.unpackb(data)
    change(document)
    document[3] = crc32(b"\x96" + b"".join(map(msgpack.packb, document[:3])))
    start = msgpack.packb([*document[:5], bytes(4)])[:-6]
    return start + msgpack.packb(crc32(start).to_bytes(4))


def use(world):
    for id in world:
        world[id], world.contents(id), world.place_of(id)
    world.set_aside, world.find("lamp"), world.key(), world.dangling(), gs.to_json(world)
    gs.Rules().available(world)
    with suppress(gs.RuleError, gs.UpgradeError):  # a forged waiting list is reported when it is due
        gs.Rules().step(world, gs.Tick(1000))


@pytest.mark.parametrize("name", ["format-1.gsave", "format-1.json"])
def test_a_frozen_save_of_each_format_loads(name):
    assert gs.load(HERE / "frozen" / name) == WORLD


def test_bytes_queries_and_json_agree_across_hash_seeds():
    program = (
        "import gamestate as gs; from tests.saves.sample import sample; w = sample(); "
        "print(gs.dumps(w).hex(), ascii(gs.to_json(w)), "
        "ascii([w.find('lamp'), w.key(), gs.diff(w, gs.WorldBuilder(1).build())]))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], cwd=HERE.parents[1], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(outputs) == 1 and outputs.pop().startswith(DATA.hex().encode())


def test_every_bit_flip_and_truncation_is_refused():
    flips = (
        DATA[:at] + bytes([DATA[at] ^ 1 << bit]) + DATA[at + 1 :]
        for at in range(len(DATA))
        for bit in range(8)
    )
    for data in (*flips, *(DATA[:end] for end in range(len(DATA))), bytes(len(DATA)), DATA + b"\0"):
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
            lambda body: body["facts"].update({f"waiting:{5:019}:{0:09}": {"actor": None, "commands": [3]}}),
            "waits until 5 ms",
        ),
    ],
)
def test_a_forged_save_is_refused_by_first_use(change, words):
    with pytest.raises(SaveError, match=words):
        loads(forged(lambda document: change(document[4]), dumps(house())))[CHEST]


def test_check_finds_a_forged_record_that_no_read_has_touched():
    data = dumps(house().apply(*[gs.Make("lamp", YARD, {"n": 1})] * PAGE * 3))
    world = loads(forged(lambda document: document[4]["rows"][2][0].__setitem__(5, b"bytes"), data))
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
)


def paths(node, path=()):
    inner = enumerate(node) if isinstance(node, list) else node.items() if isinstance(node, dict) else ()
    return [path, *(found for key, item in inner for found in paths(item, (*path, key)))]


def replace_at(node, path, value, drop):
    for key in path[:-1]:
        node = node[key]
    node.pop(path[-1]) if drop and len(path) > 1 else node.__setitem__(path[-1], value)


@settings(max_examples=1500)
@given(st.sampled_from(paths(msgpack.unpackb(DATA))[1:]), junk, st.sampled_from([False] * 5 + [True]))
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
    with pytest.raises(SaveError, match=r"format 2.*newer"):
        loads(forged(lambda document: document.__setitem__(1, 2)))
