"""A diff of two saves skips the pages that are the same in both, and still finds every change."""

from functools import cache
from random import Random

import pytest

import gamestate as gs
from gamestate.saves.page_reader import PageReader


@cache
def crowded():
    builder = gs.WorldBuilder(seed=1)
    rooms = [builder.place(f"room({n})", "room") for n in range(1, 301)]
    for n in range(3000):
        builder.make("rock", at=rooms[n // 10], settings={"size": n})
    return builder.build()


def edited(world, dice, times):
    for _ in range(times):
        rock, room = dice.choice(world.find("rock")), f"room({dice.randint(1, 300)})"
        size = dice.randint(-9, -1)
        choices = (
            gs.Set(rock, "size", size),
            gs.Remove(rock),
            gs.Move(rock, gs.Placed(room)),
            gs.Make("rock", room),
        )
        world = world.apply(dice.choice(choices))
    return world


@pytest.mark.parametrize("seed", range(6))
def test_it_is_the_same_as_when_every_record_is_read(seed):
    dice, start = Random(seed), crowded()
    saves = [gs.dumps(edited(start, dice, 2)) for _ in range(2)]
    times = (0, 2, 120)[seed % 3]  # after the load; many writes move below the latest ones

    def pair(load):
        return [edited(load(data), Random(f"{seed} {n}"), times) for n, data in enumerate(saves)]

    a, b = pair(gs.loads)
    whole_a, whole_b = pair(lambda data: gs.from_json(gs.to_json(gs.loads(data))))
    changes = gs.diff(a, b)
    assert changes and gs.patch(whole_a, changes) == whole_b and a != b
    settings = [change for change in gs.diff(whole_a, whole_b) if change.part in ("setting", "record")]
    assert sorted(map(str, settings)) == sorted(str(c) for c in changes if c.part in ("setting", "record"))


def test_it_decodes_only_the_pages_that_differ(monkeypatch):
    world = crowded()
    a, b = (gs.loads(gs.dumps(each)) for each in (world, world.apply(gs.Set("room(7)(rock(1))", "size", -1))))
    values, read = PageReader._values, []
    monkeypatch.setattr(PageReader, "_values", lambda page, *rest: read.append(page) or values(page, *rest))
    assert list(map(str, gs.diff(a, b))) == ["room(7)(rock(1)): size 60 → -1"]
    assert len(read) == 2
