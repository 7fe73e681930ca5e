import gc
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path
from zlib import crc32

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gamestate as gs
from gamestate import SaveError, dumps, loads
from gamestate.saves import envelope
from gamestate.saves.page_reader import PageReader
from tests.house import BO, HALL, YARD, house
from tests.saves.forging import document_of, forged
from tests.saves.sample import sample, typed_sample

HERE = Path(__file__).parent
WORLD = typed_sample()
DATA = dumps(WORLD)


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


def test_a_load_decodes_only_the_pages_that_are_used(decoded_pages):
    world = house().apply(*[gs.Make("lamp", YARD)] * 6000)
    loaded = loads(dumps(world))
    assert gs.Rules().step(loaded, gs.Leave(HALL, "N")).after.friend.at == YARD
    assert decoded_pages("lamp") <= 2 < len(document_of(dumps(world))[4]["pages"]) // 5
    assert loaded.contents(YARD) == world.contents(YARD) and loaded == world


@given(st.binary(max_size=60))
def test_any_bytes_with_a_right_checksum_give_our_error(body):
    starts = envelope.MAGIC + body, DATA[: envelope.read_heading(DATA)[1]] + body
    for data in (body, *(start + msgpack.packb(crc32(start).to_bytes(4)) for start in starts)):
        with pytest.raises(SaveError):
            loads(data)


def test_arrays_that_claim_to_be_huge_cost_no_memory():
    start = (
        DATA[: envelope.read_heading(DATA)[1]]
        + b"\x81\xa5facts\x81\xa4seed"
        + b"\xdd\x00\x0f\xff\xff" * 500
        + bytes(2**20)
    )
    tracemalloc.start()
    with pytest.raises(SaveError):
        loads(start + msgpack.packb(crc32(start).to_bytes(4)))
    assert tracemalloc.get_traced_memory()[1] < 2**23
    tracemalloc.stop()


def test_a_newer_format_is_named():
    with pytest.raises(SaveError, match=r"format 4.*newer"):
        loads(forged(lambda document: document.__setitem__(1, 4), DATA))


def decoded_rows():
    return sum(type(each) is PageReader and "_rows" in vars(each) for each in gc.get_objects())


def test_a_world_that_has_been_read_whole_keeps_no_pages_and_still_answers():
    built = house().apply(*[gs.Make("lamp", YARD, {"n": 1})] * 1000)
    gc.collect()
    before = decoded_rows()
    world = loads(dumps(built))
    assert world.check() == [] and "house(attic)" not in world and world.under(YARD) == built.under(YARD)
    assert decoded_rows() == before
    assert world.contents(YARD) == built.contents(YARD) and dumps(world) == dumps(built)
