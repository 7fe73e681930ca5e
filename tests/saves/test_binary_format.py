import os
import subprocess
import sys
import tracemalloc
from contextlib import suppress
from functools import cache
from pathlib import Path
from zlib import crc32

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamestate as gs
from gamestate import SaveError, dumps, loads
from gamestate.model.field_checks import checker
from gamestate.model.values import Invalid
from gamestate.saves import envelope
from tests.house import BO, CHEST, HALL, KEY, YARD, house
from tests.model.hoard import Hoard
from tests.saves.sample import rebuilt, sample, typed_sample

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
    """A save with a right checksum, after `change` has edited its document."""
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
    world = house().apply(*[gs.Make("lamp", YARD)] * 6000)
    loaded = loads(dumps(world))
    assert gs.Rules().step(loaded, gs.Leave(HALL, "N")).after.friend.at == YARD
    assert len(loaded._table.overlay.base._pages) <= 2 < len(document_of(dumps(world))[4]["pages"]) // 5
    assert loaded.contents(YARD) == world.contents(YARD) and loaded == world


def number_of(address):
    return sorted(map(str, [*house(), gs.GAME])).index(str(address))


IDS, OTHERS, LAYOUTS, LAYOUT, HOLDER, TARGETS, VALUES = range(7)


def setting(*path):
    """A change that puts the last argument at this path in the body."""
    return lambda body: replace_at(body, path[:-1], path[-1], False)


def on_page(*path):
    return setting("pages", 0, *path)


def with_ids(change):
    def edit(body):
        ids = body["pages"][0][IDS].split("\t")  # the page has no prefix
        change(ids)
        body["pages"][0][IDS] = "\t".join(ids)

    return edit


def as_value(value):
    def edit(body):
        next(records for records in body["pages"][0][VALUES] if records[0])[0][0] = value

    return edit


def with_game_as_room(body):
    body["pages"][0][LAYOUTS][0][1] = "room"
    templates = body["headers"][0][3]
    templates["room"] += templates.pop("game")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (with_ids(lambda ids: ids.__setitem__(-1, ids[-2])), "twice"),
        (with_ids(lambda ids: ids.__setitem__(-1, "zebra(")), "not an address"),
        (on_page(HOLDER, number_of(CHEST), number_of(KEY)), "inside itself"),
        (on_page(HOLDER, number_of(CHEST), number_of(gs.GAME)), "not a place"),
        (on_page(HOLDER, number_of(HALL), number_of(YARD)), "does not suit"),
        (on_page(HOLDER, 0, 999), "an address that is missing"),
        (on_page(TARGETS, []), "wrong length"),
        (on_page(LAYOUT, 0, 1), "a layout that is missing"),
        (setting("ranks", 0, number_of(KEY), 0), "a rank"),
        (setting("arrivals", 1), "a rank"),
        (setting("headers", 0, 2, 1), "does not match its header"),
        (setting("headers", 0, 3, "key", 10**9), "wrong number of records"),
        (lambda body: body["facts"].pop("defaults:key"), "not defined"),
        (lambda body: body["facts"].pop("clock"), "clock is missing"),
        (setting("facts", "friend", str(KEY)), "must be a person"),
        (with_game_as_room, "game has the template"),
        (setting("facts", WAITING, {"actor": None, "commands": [mark("l"), 3]}), "waits until 5 ms"),
        (setting("facts", "counter:house(hall)(lamp())", [mark("l"), 1, 2]), "counter.* is not valid"),
        (setting("facts", "fields:lamp", {"on": "int"}), "'on' takes int"),
        (setting("facts", "fields:lamp", {"on": ["list"]}), "fields:lamp is not valid"),
        (setting("facts", "fields:key", {"teeth": "int"}), "needs the field 'teeth'"),
        (as_value(float("nan")), "finite"),
        (as_value(2**63), "64 bits"),
        (as_value(mark("-")), "cannot be saved"),
        (as_value([mark("d"), "list", []]), "only history"),
        (as_value([mark("g"), "bool", 1, 1, b"\2"]), "0 and 1"),
        (as_value([mark("g"), "int", 2**20, 2**20, b""]), "cells"),
        (as_value([mark("s"), {}]), "as a key or in a set"),
    ],
)
@pytest.mark.parametrize("act", [gs.to_json, dumps])
def test_a_forged_save_is_refused_by_a_whole_read_and_by_the_next_save(change, words, act):
    with pytest.raises(SaveError, match=words):
        act(loads(forged(lambda document: change(document[4]), dumps(house()))))


def test_a_forged_record_that_play_never_read_is_found_and_is_not_saved_again(tmp_path):
    good = house().apply(*[gs.Make("lamp", YARD, {"n": 1})] * 1000)
    change = setting("pages", -1, VALUES, 0, 0, 0, mark("l"))
    world = loads(forged(lambda document: change(document[4]), dumps(good))).apply(gs.Set(CHEST, "n", 2))
    gs.save(good, tmp_path / "slot")
    with pytest.raises(SaveError, match="cannot be saved"):
        gs.save(world, tmp_path / "slot")
    assert gs.load(tmp_path / "slot") == good and "cannot be saved" in world.check()[0]


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (kind, value)
        for kind in ("bool", "int", "float", "str", "Any", ["tuple", "int", "str"], ["literal", "a", "b"])
        for value in (
            None,
            True,
            1,
            2**53 + 1,
            2**63,
            1e300,
            1.5,
            float("inf"),
            "a",
            "é",
            b"a",
            [1, "a"],
            [True, "a"],
            [1],
        )
    ],
)
def test_a_stored_value_is_read_as_a_write_of_it_would_be(kind, value):
    """Simple types are checked by msgspec as a page is decoded, which must agree with the fields' own checks."""
    start = gs.WorldBuilder(1).build().apply(gs.Set(gs.GAME, "x", 0))

    def change(document):
        document[4]["facts"].update({"defaults:game": {}, "fields:game": {"x": kind}})
        as_value(value)(document[4])

    data = forged(change, dumps(start))
    written = tuple(value) if type(value) is list else value
    try:
        expected = checker(tuple(kind) if type(kind) is list else kind, True)(written)
    except Invalid:
        with pytest.raises(SaveError):
            loads(data)[gs.GAME]
    else:
        assert gs.same(loads(data).setting(gs.GAME, "x"), expected)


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


@pytest.mark.parametrize("data", [DATA, (HERE / "frozen" / "format-1.gsave").read_bytes()], ids=["2", "1"])
@settings(max_examples=400)
@given(st.data(), junk, st.sampled_from([False] * 5 + [True]))
def test_any_forgery_gives_our_error_or_a_valid_world_with_its_usual_bytes(data, draws, value, drop):
    path = draws.draw(st.sampled_from(paths_in(data)))
    data = forged(lambda document: replace_at(document, path, value, drop), data)
    try:
        saved = dumps(loads(data))
    except SaveError:
        with pytest.raises(SaveError):
            use(loads(data))
        return
    use(world := loads(data))
    assert all("counter" in fault for fault in world.check())  # a low counter is refused when it would mint
    assert saved == dumps(rebuilt(world)) and loads(saved) == world


@cache
def paths_in(data):
    return paths(document_of(data))[1:]


def test_a_small_save_of_format_1_cannot_expand_to_a_huge_one():
    def change(document):
        body = document[4]
        body["ids"][0][1][-1] += "(" + "a" * 16_000 + ")"
        shape = next(shape for shape in body["shapes"] if shape[3])
        shape[3] += ["x"] * 20_000
        body["rows"][0][1] += (
            [len(body["shape"]) - 1] * 20_000 * body["shape"].count(body["shapes"].index(shape))
        )

    with pytest.raises(SaveError, match="expand"):
        loads(forged(change, (HERE / "frozen" / "format-1.gsave").read_bytes()))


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
        loads(forged(lambda document: document.__setitem__(1, 4)))


def test_a_world_that_has_been_read_whole_keeps_no_pages_and_still_answers():
    built = house().apply(*[gs.Make("lamp", YARD, {"n": 1})] * 1000)
    world = loads(dumps(built))
    assert world.check() == [] and "house(attic)" not in world and world.under(YARD) == built.under(YARD)
    assert not world._table.overlay.base._pages
    assert world.contents(YARD) == built.contents(YARD) and dumps(world) == dumps(built)
