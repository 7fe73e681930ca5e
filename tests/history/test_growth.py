"""A step stores what changed, once, and `memory=` bounds what is really held."""

import gc
import os
import tracemalloc

import pytest

from gamestate import GAME, Event, Grid, Rules, Set, Store, Tick
from gamestate.model.msgpack_codec import _packed_symbol
from symbols.symbol import unchecked
from tests.history.game import Count, Stir, new_world, play, rules, sql
from tests.history.test_interrupts import interrupted


class Change(Event):
    n: int


def changing(change):
    extended = Rules(rules)
    extended.on(Change, name="change")(
        lambda world, g, e: [Set(GAME, "big", change(world.setting(GAME, "big"), e.n))]
    )
    return extended


def with_cell(grid, n, value):
    grid = grid.copy()
    grid[n, n] = value
    return grid


def with_item(items, at, item):
    return [*items[:at], item, *items[at + 1 :]]


BIG = {
    "log": (lambda: [f"Line {n}" for n in range(5000)], lambda log, n: [*log, f"Turn {n}: you are hit."]),
    "list": (lambda: [0] * 20_000, lambda cells, n: with_item(cells, n * 7, 9)),
    "nested": (lambda: [[0] * 128] * 128, lambda rows, n: with_item(rows, n, with_item(rows[n], n, 9))),
    "map": (lambda: dict.fromkeys(range(5000), 0), lambda cells, n: cells | {n * 7: 9}),
    "grid": (lambda: Grid.full((512, 512), 0), lambda grid, n: with_cell(grid, n, 9)),
}


@pytest.mark.parametrize("kind", BIG)
def test_a_step_that_changes_one_item_stores_one_item(opened, sqlite, kind):
    make, change = BIG[kind]
    store = opened(sqlite, start := new_world().apply(Set(GAME, "big", make())), changing(change))
    steps = [store.dispatch(Change(n)) for n in range(20)]
    assert sql(store, "SELECT max(length(data)) FROM gamestate_steps")[0][0] < 300
    fresh = opened(sqlite)
    assert (fresh.world, fresh.at(0), fresh.entry(7).commands) == (store.world, start, steps[6].commands)


def test_idle_ticks_take_under_10_megabytes_an_hour(opened, sqlite):
    with opened(sqlite) as store:
        empty = sql(store, "PRAGMA page_count")[0][0] * 4096
        play(store, 3600, Tick(16))
    assert (os.path.getsize(sqlite) - empty) * 60 < 5_000_000


def test_an_undo_runs_no_more_code_after_many_undos():
    def lines_run(undos):
        store = Store(new_world(), rules)
        for n in range(undos):
            branch(store, n)
        play(store, 2, Count())
        return interrupted(store.undo, None)[0]

    assert lines_run(200) == lines_run(5)


def branch(store, n):
    play(store, 2, Count())
    store.undo()


def churn(store, n):
    store.dispatch(Stir(3 + n % 2))


PLAYS = {
    "moves": lambda store, n: store.dispatch(Count()),
    "things that come and go": churn,
    "lines that go on": branch,
    "lines that are left": lambda store, n: store.dispatch(Count()) and store.undo(),
    "cells of a map": lambda store, n: store.dispatch(Change(n % 512)),
}


@pytest.mark.parametrize("kind", PLAYS)
def test_memory_is_bounded_and_most_of_the_bound_is_used(kind):
    limit, start = 30_000, new_world().apply(Set(GAME, "big", Grid.full((512, 512), 0)))
    game = changing(lambda grid, n: with_cell(grid, n, grid[n, n] + 1))
    tracemalloc.start()
    try:
        store = Store(start, game, memory=limit)
        for n in range(250):
            PLAYS[kind](store, n)
        assert store.first > 0 or len(store.lines()) < 100
        store.switch(store.lines()[0].name)
        _world = store.world  # the game's own, which is not history
        gc.collect()
        held = tracemalloc.get_traced_memory()[0]
        del store
        gc.collect()
        held -= tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert limit / 4 < held < limit * 1.1


def test_nothing_else_grows_as_a_game_goes_on():
    store, sizes = Store(new_world(), rules, memory=10_000), []
    tracemalloc.start()
    try:
        for _ in range(3):
            for event in (Count(), Tick(1), Tick(1), Stir(0), Stir(14)) * 100:
                store.dispatch(event)
            for cache in (unchecked, _packed_symbol):  # each has a bound, which these few steps do not reach
                cache.cache_clear()
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert sizes[2] - sizes[1] < 5_000


def test_the_last_step_can_be_undone_however_small_the_bound():
    store = Store(new_world(), rules, memory=0)
    worlds = play(store, 3, Count())
    assert (store.undo(), store.can_undo) == (worlds[1], False)
