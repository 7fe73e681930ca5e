"""A save copies the unchanged pages of the one before, and still gives the bytes that a first save would."""

import gc
import random
import tracemalloc
import weakref
from contextlib import suppress
from itertools import permutations
from zlib import crc32

import msgpack
import pytest

import gamestate as gs
from gamestate import dumps, loads
from gamestate.saves import writer
from gamestate.saves.page_reader import PageReader
from gamestate.state.storage import chunks
from tests.house import ADA, HALL, LAMP, YARD, house
from tests.saves.forging import COLUMNS, RANKS, forged
from tests.saves.sample import rebuilt, typed_sample


def crowded(count=2000):
    return rebuilt(house().apply(*[gs.Make("lamp", YARD, {"n": 0})] * count))


def noting(pack, ids_in, firsts):
    return lambda given, *rest: firsts.add(ids_in(given)[0]) or pack(given, *rest)


def random_command(world, dice):
    thing, other = (dice.choice(list(world.instances)) for _ in range(2))
    place, to = (dice.choice(list(world.places)) for _ in range(2))
    either = f"either({dice.randrange(3)})"  # a place on one branch, and a thing on another
    value = dice.choice([1, 1.0, True, "a", (1, 2), [thing], {"b": 1, "a": 2}, gs.Grid([[1, 2]])])
    return dice.choice(
        [
            gs.Set(dice.choice([thing, place, gs.GAME]), dice.choice("abc"), value),
            gs.Set(thing, "a", dice.random()),
            gs.Unset(thing, dice.choice("abc")),
            gs.Make("lamp", dice.choice([place, thing]), {"a": value}),
            gs.Make("key", place),
            gs.Make("key", place, id=either),
            gs.MakePlace(either, "room"),
            gs.MakePlace(f"{dice.choice('agz')}({dice.randrange(99)})", "room"),
            gs.Remove(dice.choice([thing, place])),
            gs.Move(thing, dice.choice([gs.Placed(place), gs.Placed(other), gs.Carried(ADA), gs.SetAside()])),
            gs.SetWay(place, dice.choice("NS"), dice.choice([to, None, "z(5)"])),
            gs.Retemplate(thing, "key"),
            gs.Define("lamp", {"b": value}),
        ]
    )


@pytest.mark.parametrize("mean_page", [1, 3, 11, 256])
@pytest.mark.parametrize("seed", range(4))
def test_any_history_of_saves_loads_and_branches_gives_the_bytes_of_a_first_save(
    seed, mean_page, monkeypatch
):
    monkeypatch.setattr(chunks, "MEAN_SIZE", mean_page)
    dice, worlds = random.Random(seed), [typed_sample()]
    for _ in range(80):
        world = worlds[-1] if dice.random() < 0.8 else dice.choice(worlds)
        for _ in range(dice.choice([0, 1, 1, 2, 8])):
            with suppress(gs.GameStateError):
                world = world.apply(random_command(world, dice))
        if dice.random() < 0.3:
            world._table.flush()
        data = dumps(world)
        assert data == dumps(rebuilt(world)) and loads(data) == world
        worlds.append(loads(data) if dice.random() < 0.15 else world)


@pytest.mark.parametrize("start", [house, lambda: loads(dumps(house()))])
def test_an_id_may_be_any_kind_of_record_in_one_save_and_any_other_in_the_next(start):
    world, wheres = start(), [HALL, gs.Carried(ADA), gs.SetAside()]
    makers = [gs.MakePlace("tent", "room"), *(gs.Make("room", at, id="tent") for at in wheres)]
    for first, second in permutations(makers, 2):
        dumps(world.apply(first))
        assert dumps(branch := world.apply(second)) == dumps(rebuilt(branch))


def test_a_save_is_right_if_another_thread_gives_the_table_a_new_base_meanwhile(monkeypatch):
    world = loads(dumps(house())).apply(*[gs.Make("key", YARD)] * 60)
    table, next_pages = world._table, writer._next_pages
    base = table.layer.base
    monkeypatch.setattr(writer, "_next_pages", lambda *given: table.flush() or next_pages(*given))
    data = dumps(world)
    assert table.layer.base is not base and data == dumps(rebuilt(world))


@pytest.mark.parametrize("start", [house, lambda: loads(dumps(house()))])
def test_a_save_is_right_when_the_writes_since_the_last_one_are_forgotten(start):
    dumps(world := start().apply(gs.Set(HALL, "undone", 1)))
    world = world.apply(gs.Unset(HALL, "undone"))
    for n in range(700):
        world = world.apply(gs.Set(LAMP, "n", n))
        world._table.flush()
    assert dumps(world) == dumps(rebuilt(world))


@pytest.mark.parametrize("reopen", [rebuilt, lambda world: loads(dumps(world))])
@pytest.mark.parametrize(
    "command",
    [
        gs.Set(YARD.child("lamp", 500), "n", 1),
        gs.Set(YARD.child("lamp", 500), "new", 1),
        gs.Remove(YARD.child("lamp", 1)),
        gs.Make("key", HALL),
        gs.Move(LAMP, gs.Placed(YARD)),
    ],
)
def test_a_later_save_reads_only_the_rows_near_a_change(command, reopen, monkeypatch):
    dumps(world := reopen(crowded(5000)))
    packed = set()
    for name, ids_in in (("packed_rows", lambda ids: ids), ("packed_columns", lambda chunk: chunk.ids)):
        monkeypatch.setattr(writer, name, noting(getattr(writer, name), ids_in, packed))
    data = dumps(world := world.apply(command))
    assert len(packed) <= 2
    assert data == dumps(rebuilt(world)) and len(packed) > 20


def test_the_first_save_after_a_load_reads_only_the_pages_near_a_change(decoded_pages):
    world = loads(dumps(crowded(5000))).apply(gs.Set(YARD.child("lamp", 500), "n", 1), gs.Make("key", HALL))
    data = dumps(world)
    assert decoded_pages("lamp") <= 3 and data == dumps(rebuilt(world))


def test_a_file_that_another_writer_spelled_differently_is_saved_as_ours():
    world = typed_sample()

    def change(document):
        body = document[4]
        body["facts"] = dict(reversed(body["facts"].items()))
        body["arrivals"] = 999
        for page in body["pages"]:
            page[RANKS] = [3 * rank for rank in page[RANKS]]
            page[COLUMNS] = dict(reversed(page[COLUMNS].items()))

    data = forged(change, dumps(world))
    assert data != dumps(world) == dumps(loads(data))


def test_a_number_in_a_longer_encoding_is_saved_in_the_shortest():
    data = dumps(house().apply(gs.Set(LAMP, "n", 0.5)))
    short = msgpack.packb(0.5, use_single_float=True)
    start = data[:-6].replace(msgpack.packb(0.5), short)
    assert short in start and dumps(loads(start + msgpack.packb(crc32(start).to_bytes(4)))) == data


def test_the_last_save_keeps_no_world_alive():
    start = crowded()
    world = start.apply(gs.Set(LAMP, "n", 1), gs.Make("key", HALL))
    world._table.flush()
    dumps(world)
    layer, base = weakref.ref(world._table.layer), weakref.ref(start._table.layer.base)
    del world
    assert layer() is None
    del start
    assert base() is None


def test_many_saves_take_no_more_memory_than_one():
    def memory_after(world, saves):
        for n in range(saves):
            dumps(world := world.apply(gs.Set(YARD.child("lamp", 1 + n % 5 * 300), "n", n)))
        gc.collect()
        return world, tracemalloc.get_traced_memory()[0]

    world = loads(dumps(crowded()))
    tracemalloc.start()
    try:
        world, early = memory_after(world, 20)
        world, late = memory_after(world, 200)
    finally:
        tracemalloc.stop()
    assert late - early < len(dumps(world))


def test_ids_that_start_no_page_share_one_that_is_not_scanned_for_each_holder(monkeypatch):
    monkeypatch.setattr(chunks, "MEAN_SIZE", 2**32)
    world = house().apply(*(gs.Make("lamp", YARD, {f"n{n}": [n]}, id=f"lamp({n})") for n in range(300)))
    scans, grouping = [], PageReader._strays.func
    monkeypatch.setattr(PageReader._strays, "func", lambda page: scans.append(page) or grouping(page))
    loaded = loads(data := dumps(world))
    assert [loaded.contents(id) for id in world] == [world.contents(id) for id in world]
    assert dumps(loaded) == data and len(scans) == len(set(scans)) > 0
