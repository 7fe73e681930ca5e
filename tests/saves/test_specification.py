"""A reader written from docs/formats.md, with bare msgpack, sees what the library sees."""

import struct
import zlib
from collections import defaultdict

import msgpack
import pytest

import gamestate as gs
from gamestate.dressup import default_world
from tests.saves.sample import typed_sample

LIST, SET, GRID = (msgpack.ExtType(2, letter) for letter in (b"l", b"s", b"g"))


def addresses(text, prefix):
    return text.replace("\t", "\n" + prefix).split("\n")[1:]


def read_page(page):
    (template, first, prefix, size, places, outer), rows, ranks, columns = page
    ids, shapes, shape, holders, ends, targets = rows
    ids, outer, ends = (addresses(text, prefix) for text in (ids, outer, ends))
    assert (first, size, places) == (ids[0], len(ids), sum(shapes[n][0] == "place" for n in shape))
    targets, values = iter(targets), {name: iter(column[1]) for name, column in columns.items()}
    for at, (id, number, holder, rank) in enumerate(zip(ids, shape, holders, ranks, strict=True)):
        kind, directions, barriers = shapes[number]
        names = [name for name, (present, _) in columns.items() if present is None or present[at]]
        yield {
            "id": id,
            "kind": kind,
            "template": template,
            "settings": {name: next(values[name]) for name in names},
            "ways": [
                (way, ends[next(targets)], barrier) for way, barrier in zip(directions, barriers, strict=True)
            ],
            "holder": outer[-1 - holder] if holder < 0 else id[:holder],
            "rank": rank,
        }


def barrier_of(via):
    return None if via == gs.Open() else (type(via).__name__.lower(), str(via.id))


def value_of(data):
    """A setting, by the page's table of values."""
    if isinstance(data, msgpack.ExtType):
        return gs.Symbol(data.data.decode()) if data.code == 1 else data
    if isinstance(data, dict):
        return {value_of(key): value_of(item) for key, item in data.items()}
    if not isinstance(data, tuple):
        return data
    if data[:1] == (GRID,):
        _, kind, width, height, cells = data
        code = {"bool": "?", "float": "d", "int": "B" if len(cells) == width * height else "q"}[kind]
        cells = struct.unpack(f"<{width * height}{code}", cells)
        return gs.Grid([cells[x * height : (x + 1) * height] for x in range(width)])
    if data[:1] in ((LIST,), (SET,)):
        return (list if data[0] == LIST else frozenset)(map(value_of, data[1:]))
    return tuple(map(value_of, data))


@pytest.mark.parametrize(
    "make",
    [typed_sample, default_world, lambda: typed_sample().apply(*[gs.Make("key", "house(yard)")] * 900)],
)
def test_a_reader_of_the_specification_agrees_with_the_library(make):
    data = gs.dumps(world := make())
    body = msgpack.unpackb(data, use_list=False, strict_map_key=False)[4]
    assert zlib.crc32(data[:-6]).to_bytes(4) == data[-4:]
    metadata = [body["facts"][name] for name in ("friend", "seed", "clock")]
    assert metadata == [str(world.friend.id), world.seed, world.clock]
    listed = [record for page in body["pages"] for record in read_page(page)]
    order = [(record["template"], record["id"]) for record in listed]
    assert order == sorted((world[id].template, id) for id in ["game", *map(str, world)])
    starts = [
        (template, id)
        for at, (template, id) in enumerate(order)
        if at == 0 or template != order[at - 1][0] or zlib.crc32(id.encode()) % 256 == 0
    ]
    assert [page[0][:2] for page in body["pages"]] == starts
    records = {record["id"]: record for record in listed}
    held = defaultdict(list)
    for id in sorted(records, key=lambda id: records[id]["rank"]):
        held[records[id]["holder"]].append(id)
    assert held["~aside"] == list(map(str, world.set_aside))
    for id, record in records.items():
        assert gs.same(gs.thaw(value_of(record["settings"])), gs.thaw(world.own_settings(id)))
        assert record["ways"] == [
            (way.dir, str(way.to), barrier_of(way.via)) for way in getattr(world[id], "ways", ())
        ]
        assert (record["kind"] == "carried") == isinstance(getattr(world[id], "where", None), gs.Carried)
        assert held[id] == list(map(str, world.contents(id)))
