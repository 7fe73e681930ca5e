"""The reader in docs/save-format.md, which uses bare msgpack, sees what the library sees."""

import json

import pytest

import gamestate as gs
from gamestate.dressup import default_world
from tests.saves.sample import typed_sample
from tests.test_docs import ROOT, run_page


@pytest.mark.parametrize(
    "make",
    [typed_sample, default_world, lambda: typed_sample().apply(*[gs.Make("key", "house(yard)")] * 300)],
)
def test_the_documented_reader_agrees_with_the_json_form(make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    read_save, world = run_page(ROOT / "docs" / "save-format.md", monkeypatch).read_save, make()
    facts, records = read_save(gs.dumps(world))
    document = json.loads(gs.to_json(world))
    assert (facts["friend"], facts["seed"], facts["clock"]) == (document["friend"], world.seed, world.clock)
    assert set(records) == {"game", *map(str, world)}
    for id, record in records.items():
        assert record["template"] == world[id].template
        assert gs.same(gs.thaw(record["settings"]), gs.thaw(world.own_settings(id)))
        assert record["ways"] == {way.dir: str(way.to) for way in getattr(world[id], "ways", ())}
        held = sorted(
            (other["rank"], other_id) for other_id, other in records.items() if other["holder"] == id
        )
        assert [other_id for _, other_id in held] == list(map(str, world.contents(id)))
