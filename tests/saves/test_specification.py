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


def read_save(data):
    body = msgpack.unpackb(data, use_list=False, strict_map_key=False)[4]
    for header, page, ranks in zip(body["headers"], body["pages"], body["ranks"], strict=True):
        ids, others, layouts, layout, holder, targets, values = page
        addresses = (ids + header[4] + others).replace("\t", "\n" + header[1]).split("\n")[1:]
        targets, values = iter(targets), [iter(records) for records in values]
        for at, number in enumerate(layout):
            _, template, names, directions, _ = layouts[number]
            yield {
                "id": addresses[at],
                "template": template,
                "settings": dict(zip(names, next(values[number]), strict=True)),
                "ways": {direction: addresses[next(targets)] for direction in directions},
                "holder": addresses[holder[at]] if holder[at] >= 0 else None,
                "rank": ranks[at],
            }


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
    records = {record["id"]: record for record in read_save(data)}
    assert list(records) == sorted(["game", *map(str, world)])
    starts = [id for at, id in enumerate(records) if at == 0 or zlib.adler32(id.encode()) % 127 == 0]
    assert [header[0] for header in body["headers"]] == starts
    held = defaultdict(list)
    for id in sorted(records, key=lambda id: records[id]["rank"]):
        held[records[id]["holder"]].append(id)
    assert held["~aside"] == list(map(str, world.set_aside))
    for id, record in records.items():
        assert record["template"] == world[id].template
        assert gs.same(gs.thaw(value_of(record["settings"])), gs.thaw(world.own_settings(id)))
        assert record["ways"] == {way.dir: str(way.to) for way in getattr(world[id], "ways", ())}
        assert held[id] == list(map(str, world.contents(id)))
