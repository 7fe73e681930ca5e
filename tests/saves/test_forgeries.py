"""A save of any format that has a right checksum and wrong content gives our error, or a sound world."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamestate as gs
from gamestate import SaveError, dumps, loads
from gamestate.model.field_checks import checker
from gamestate.model.values import Invalid
from tests.house import CHEST, HALL, KEY, YARD, house
from tests.model.hoard import Hoard
from tests.saves.forging import COLUMNS, HEADER, RANKS, ROWS, document_of, forged, mark, page_of, replace_at
from tests.saves.sample import rebuilt, typed_sample

FROZEN = Path(__file__).with_name("frozen")
SAMPLES = {
    1: (FROZEN / "format-1.gsave").read_bytes(),
    2: (FROZEN / "format-2.gsave").read_bytes(),
    3: dumps(typed_sample()),
}
HOUSES = {1: SAMPLES[1], 2: (FROZEN / "format-2-house.gsave").read_bytes(), 3: dumps(house())}
WAITING = f"waiting:{5:019}:{0:09}"

TEMPLATE, FIRST, PREFIX, SIZE, PLACES, OUTER = ((HEADER, at) for at in range(6))
IDS, SHAPES, SHAPE, HOLDER, ENDS, TARGETS = ((ROWS, at) for at in range(6))


def setting(*path):
    """A change that puts the last argument at this path in the body."""
    return lambda body: replace_at(body, path[:-1], path[-1])


def both(*changes):
    return lambda body: [change(body) for change in changes]


def on_page(template, part, *path):
    return lambda body: setting(*part, *path)(page_of(body, template))


def held_by(template, holder):
    """Its one record gets a holder that is named in the header."""
    return both(on_page(template, HOLDER, [-1]), on_page(template, OUTER, f"\n{holder}"))


def in_order(body):
    body["pages"].sort(key=lambda page: page[HEADER][:2])


def as_value(value, template="chest"):
    return on_page(template, (COLUMNS,), {"open": [None, [value]]})


def with_key_as_lamp(body):
    page_of(body, "key")[HEADER][1:3] = page_of(body, "lamp")[HEADER][1:3]
    page_of(body, "key")[ROWS] = page_of(body, "lamp")[ROWS]


FORMAT_3 = [
    (on_page("person", IDS, "\thall)(person(ada))" * 2), "twice"),
    (with_key_as_lamp, "twice"),
    (on_page("person", IDS, "\thall)(person(ada))\nzebra("), "not an address"),
    (on_page("person", IDS, "hall)(person(ada))"), "lacks its separator"),
    (on_page("room", ENDS, "\tyard)\tcellar)\tvoid\thall)"), "not an address"),
    (held_by("chest", KEY), "inside itself"),
    (held_by("chest", gs.GAME), "not a place"),
    (held_by("chest", "nowhere"), "does not exist"),
    (held_by("chest", "~clock"), "not an address"),
    (held_by("room(dark)", YARD), "does not suit"),
    (on_page("key", HOLDER, 0, 999), "does not suit"),
    (on_page("key", HOLDER, 0, 3), "does not suit"),
    (on_page("key", HOLDER, 0, 0), "does not suit"),
    (held_by("chest", "~aside"), "does not suit"),
    (on_page("key", SHAPES, 0, 0, "aside"), "does not suit"),
    (on_page("game", SHAPES, 0, 0, "place"), "game's own settings"),
    (on_page("key", HOLDER, 0, -1), "does not match its header"),
    (on_page("key", SHAPES, 0, 0, "carried"), "not a person"),
    (on_page("room", TARGETS, []), "wrong number of ways"),
    (on_page("room", TARGETS, 0, 999), "lacks an address"),
    (on_page("key", TARGETS, [0]), "wrong number of ways"),
    (on_page("room", SHAPES, 0, 1, ["down", "N"]), "out of order"),
    (on_page("key", SHAPE, 0, 1), "lacks a shape"),
    (on_page("key", SHAPE, []), "wrong length"),
    (on_page("key", (RANKS,), 0, 0), "a rank"),
    (on_page("room", (RANKS,), 0, 1), "a rank"),
    (setting("arrivals", 1), "a rank"),
    (on_page("room", PLACES, 1), "does not match its header"),
    (on_page("key", FIRST, "a"), "does not match its header"),
    (on_page("key", SIZE, 10**9), "wrong number of records"),
    (lambda body: body["pages"].reverse(), "out of order"),
    (lambda body: body["pages"].remove(page_of(body, "game")), "game is missing"),
    (both(on_page("game", TEMPLATE, "lamp(red)"), in_order), "game has the template"),
    (on_page("person", (COLUMNS,), {"a": [b"\1", [1]]}), "wrong length"),
    (on_page("person", (COLUMNS,), {"a": [b"\0\0", []]}), "empty"),
    (on_page("person", (COLUMNS,), {"a": [None, [1]]}), "wrong number of values"),
    (on_page("person", (COLUMNS,), {"a": [None, [[1]] * 3]}), "wrong number of values"),
]


def on_old_page(part, *path):
    return setting(
        "pages", 0, ["ids", "others", "layouts", "layout", "holder", "targets", "values"].index(part), *path
    )


def number_of(address):
    return sorted(map(str, [*house(), gs.GAME])).index(str(address))


def with_last_id(change):
    def edit(body):
        *ids, _ = body["pages"][0][0].split("\t")  # the page has no prefix
        body["pages"][0][0] = "\t".join([*ids, change(ids[-1])])

    return edit


def as_value_of_format_2(value):
    return lambda body: replace_at(next(each for each in body["pages"][0][-1] if each[0]), (0, 0), value)


FORMAT_2 = [
    (with_last_id(lambda previous: previous), "twice"),
    (with_last_id(lambda previous: "zebra("), "not an address"),
    (on_old_page("holder", number_of(CHEST), number_of(KEY)), "inside itself"),
    (on_old_page("holder", number_of(CHEST), number_of(gs.GAME)), "not a place"),
    (on_old_page("holder", number_of(HALL), number_of(YARD)), "does not suit"),
    (on_old_page("holder", 0, 999), "an address or a layout that it lacks"),
    (on_old_page("targets", []), "differ in length"),
    (on_old_page("layout", 0, 999), "an address or a layout that it lacks"),
    (setting("ranks", 0, number_of(KEY), 0), "a rank"),
    (setting("arrivals", 1), "a rank"),
    (setting("headers", 0, 2, 1), "does not match its header"),
    (setting("headers", 0, 3, "key", 10**9), "does not match its header"),
    (on_old_page("layouts", 0, 1, "room"), "game has the template"),
]
FORMAT_1 = [
    (lambda body: body["ids"][-1][1].__setitem__(-1, "zebra("), "not an address"),
    (setting("holder", 2, 999), "that it lacks"),
    (setting("holder", 1, 2), "does not suit"),
    (setting("shape", 0, 999), "that it lacks"),
    (setting("rank", []), "differ in length"),
    (lambda body: body["rows"][0][0].append(1), "more values"),
    (setting("rows", 0, 0, 0, float("nan")), "finite"),
    (setting("rows", 0, 0, 0, {1: 2}), "not text"),
    (setting("shapes", 0, 1, "room"), "game has the template"),
]
METADATA = [
    (lambda body: body["facts"].pop("defaults:key"), "not defined"),
    (lambda body: body["facts"].pop("clock"), "clock is missing"),
    (setting("facts", "friend", str(KEY)), "must be a person"),
]
LATER_METADATA = [
    (setting("facts", WAITING, {"actor": None, "commands": [mark("l"), 3]}), "waits until 5 ms"),
    (setting("facts", "counter:house(hall)(lamp())", [mark("l"), 1, 2]), "counter.* is not valid"),
    (setting("facts", "fields:lamp", {"on": "int"}), "'on' takes int"),
    (setting("facts", "fields:lamp", {"on": ["list"]}), "fields:lamp is not valid"),
    (setting("facts", "fields:key", {"teeth": "int"}), "needs the field 'teeth'"),
    (setting("facts", "fields:chest", {}), "open"),
]
REFERENCES = [
    (
        both(
            setting("facts", "fields:chest", {"open": ["ref", "lamp", False]}),
            setting("facts", "defaults:chest", {}),
            as_value(msgpack.ExtType(1, str(target).encode())),
        ),
        "must name a lamp",
    )
    for target in ("nowhere", KEY)
]
VALUES = [
    (float("nan"), "finite"),
    (2**63, "64 bits"),
    (mark("-"), "cannot be saved"),
    ([mark("d"), "list", []], "only history"),
    ([mark("g"), "bool", 1, 1, b"\2"], "0 and 1"),
    ([mark("g"), "int", 2**20, 2**20, b""], "cells"),
    ([mark("s"), {}], "as a key or in a set"),
]
FORGERIES = {
    1: [*FORMAT_1, *METADATA],
    2: [*FORMAT_2, *METADATA, *LATER_METADATA, *((as_value_of_format_2(v), words) for v, words in VALUES)],
    3: [*FORMAT_3, *REFERENCES, *METADATA, *LATER_METADATA, *((as_value(v), words) for v, words in VALUES)],
}


def with_body(change, data):
    return forged(lambda document: change(document[4]), data)


def use(world):
    for id in world:
        world[id], world.contents(id), world.place_of(id)
    world.set_aside, world.find("lamp"), world.key(), world.dangling(), gs.to_json(world)
    with suppress(gs.UpgradeError, gs.WorldError):  # its fields or its templates may no longer be the class's
        repr(world.all(Hoard))
    gs.Rules().available(world)
    with suppress(gs.RuleError, gs.UpgradeError):  # a forged waiting list is reported when it is due
        gs.Rules().step(world, gs.Tick(1000))


def test_the_house_of_format_2_opens_as_it_is():
    assert loads(with_body(lambda body: None, HOUSES[2])) == house()


@pytest.mark.parametrize(
    ("format_", "change", "words"),
    [(format_, *case) for format_, cases in FORGERIES.items() for case in cases],
)
@pytest.mark.parametrize("act", [gs.to_json, dumps])
def test_a_forged_save_is_refused_by_a_whole_read_and_by_the_next_save(format_, change, words, act):
    data = with_body(change, HOUSES[format_])
    with pytest.raises(SaveError, match=words):
        act(loads(data))


def test_records_of_equal_rank_keep_their_order_in_the_next_save():
    data = dumps(house().apply(gs.Make("key", HALL, id="zebra")))
    world = loads(with_body(on_page("key", (RANKS,), 1, 4), data))  # as Ada's, whose page is later
    assert (
        loads(dumps(world)).contents(HALL)
        == gs.from_json(gs.to_json(world)).contents(HALL)
        == world.contents(HALL)
    )


def test_a_forged_record_that_play_never_read_is_found_and_is_not_saved_again(tmp_path):
    good = house().apply(*[gs.Make("lamp", YARD, {"n": 1})] * 1000)
    change = on_page("lamp", (COLUMNS,), "n", 1, 0, mark("l"))
    world = loads(with_body(change, dumps(good))).apply(gs.Set(CHEST, "n", 2))
    gs.save(good, tmp_path / "slot")
    with pytest.raises(SaveError, match="cannot be saved"):
        gs.save(world, tmp_path / "slot")
    assert gs.load(tmp_path / "slot") == good and "cannot be saved" in world.check()[0]


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (kind, value)
        for simple in ("bool", "int", "float", "str", "Any", ("tuple", "int", "str"), ("literal", "a", "b"))
        for kind in (simple, ("union", simple, "None"))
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
        on_page("game", (COLUMNS,), "x", 1, [value])(document[4])

    data = forged(change, dumps(start))
    written = tuple(value) if type(value) is list else value
    try:
        expected = checker(kind, "data")(written)
    except Invalid:
        with pytest.raises(SaveError):
            loads(data)[gs.GAME]
    else:
        assert gs.same(loads(data).setting(gs.GAME, "x"), expected)


def test_values_that_are_equal_but_of_other_types_stay_apart_in_one_column():
    values = [[1], [1.0], [True], (1,), {1}, [0.0], [-0.0], {"a": 1, "b": 2}, {"b": 2, "a": 1}] * 2
    world = loads(dumps(house().apply(*(gs.Make("key", YARD, {"n": value}) for value in values))))
    assert gs.same([gs.thaw(world.setting(id, "n")) for id in world.contents(YARD)[-18:]], values)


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


@pytest.mark.parametrize("format_", SAMPLES)
@settings(max_examples=400)
@given(st.data(), junk, st.sampled_from([False] * 5 + [True]))
def test_any_forgery_gives_our_error_or_a_valid_world_with_its_usual_bytes(format_, draws, value, drop):
    data = SAMPLES[format_]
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
        shape[3] += [f"x{n:05}" for n in range(20_000)]
        shape[4] += [None] * 20_000
        body["rows"][0][1] += (
            [len(body["shape"]) - 1] * 20_000 * body["shape"].count(body["shapes"].index(shape))
        )

    with pytest.raises(SaveError, match="expand"):
        loads(forged(change, SAMPLES[1]))
