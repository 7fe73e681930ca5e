import random

import pytest

from gamestate.state.storage import chunks
from gamestate.state.storage.chunks import Chunks, starts_chunk


@pytest.mark.parametrize("mean_size", [1, 2, 5])
def test_chunks_depend_only_on_their_records_however_those_were_reached(mean_size, monkeypatch):
    monkeypatch.setattr(chunks, "MEAN_SIZE", mean_size)
    dice = random.Random(mean_size)
    for _ in range(100):
        found, model = Chunks([], [], 0), {}
        for _ in range(8):
            keys = dice.sample("abcdefghijkl", dice.randint(1, 4))
            given = {key: dice.choice([None, {}, {"x": key}, {"y": dice.random()}]) for key in keys}
            found = found.with_records(given)
            model = {key: own for key, own in sorted((model | given).items()) if own is not None}
            assert [(key, chunk.own(key)) for chunk in found.items for key in chunk.ids] == [*model.items()]
            starts = [key for at, key in enumerate(model) if not at or starts_chunk(key)]
            assert found.firsts == [chunk.ids[0] for chunk in found.items] == starts
            assert found.size == len(model)
