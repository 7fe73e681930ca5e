"""Undo in a loop that plays one Tick a frame."""

import pytest

from gamestate import GAME, Pull, Rules, Set, Store, StoreError, Tick, Wait
from gamestate.history import Idle
from tests.history.game import Count, Drip, Run, new_world, play, rules, running, score
from tests.house import LAMP


def frames(store, count=70):
    return play(store, count, Tick(16))[-1]


def test_undo_takes_back_a_move_with_its_frames_and_redo_gives_them_back(store):
    worlds = [frames(store)]
    for event in (Count(), Pull(LAMP)):
        store.dispatch(event)
        store.dispatch(Drip())
        worlds.append(frames(store))
    for move, expected in ((store.undo, 1), (store.undo, 0), (store.redo, 1), (store.redo, 2)):
        assert move() == worlds[expected]
        assert frames(store, 3).clock == worlds[expected].clock + 48
        assert (store.can_redo, len(store.lines())) == (expected < 2, 1)


def test_goto_and_entries_still_count_single_ticks(store):
    for ms in range(100):
        store.dispatch(Tick(ms))
    assert [store.entry(n).event for n in (1, 64, 65, 100)] == [Tick(0), Tick(63), Tick(64), Tick(99)]
    assert (store.goto(4).clock, store.undo().clock, store.redo().clock, store.length) == (6, 3, 6, 100)


def test_the_frames_between_an_undo_and_a_move_become_one_step(store):
    store.dispatch(Count())
    store.undo()
    frames(store, 10)
    store.dispatch(Count())
    assert [store.entry(n).event for n in (1, 2)] == [Idle(160), Count()]
    assert (store.undo().clock, score(store.world), len(store.lines())) == (160, 0, 2)


def test_the_frames_after_an_undo_survive_reopening(opened, database):
    store, watcher = opened(database), opened(database)
    store.dispatch(Count())
    store.undo()
    world = frames(store, 3)
    assert watcher.refresh() == opened(database).world == world and watcher.can_redo


def test_a_frame_in_which_a_timer_fires_ends_redo(store):
    store.rules = running([Wait(40), Set(GAME, "rang", True)])
    store.dispatch(Run())
    store.dispatch(Count())
    store.undo()
    frames(store, 2)
    assert store.can_redo
    assert frames(store, 1).setting(GAME, "rang") and not store.can_redo
    assert store.undo().setting(GAME, "rang", None) is None and store.position == 0


def test_a_rule_for_ticks_that_does_nothing_leaves_them_idle(store):
    store.rules = Rules(rules)
    store.rules.on(Tick, name="watch")(lambda world, g, e: [])
    store.dispatch(Count())
    frames(store, 2)
    store.undo()
    frames(store, 2)
    assert store.can_redo and store.entry(3).rule == "watch"


def test_clear_undo_makes_the_past_final_and_leaves_it_readable(store):
    play(store, 2, Count())
    store.undo()
    store.dispatch(Count())
    store.clear_undo()
    assert not store.can_undo
    for back in (store.undo, lambda: store.goto(1), lambda: store.switch("main")):
        with pytest.raises(StoreError, match="final"):
            back()
    assert (score(store.at(1)), store.why(GAME, "score").step, len(store.trace())) == (1, 2, 2)
    store.dispatch(Count())
    assert (score(store.undo()), store.can_undo) == (2, False)


def test_idle_frames_after_clear_undo_offer_no_undo():
    store = Store(new_world(), rules)
    store.dispatch(Count())
    store.clear_undo()
    for event in [Tick(16)] * 70:
        store.dispatch(event)
        assert not store.can_undo
    store.dispatch(Count())
    store.undo()
    store.dispatch(Tick(5))
    assert store.goto(store.position).clock == 70 * 16 + 5 and not store.can_undo


def test_an_interrupted_prune_frees_its_memory(monkeypatch):
    def interrupt(*arguments):
        monkeypatch.undo()
        raise KeyboardInterrupt

    store = Store(new_world(), rules, memory=100_000)
    while not store.first:
        store.dispatch(Count())
    monkeypatch.setattr("gamestate.history.memory.MemoryBackend._sweep", interrupt)
    with pytest.raises(KeyboardInterrupt):
        store.prune(0)
    first = store.first
    for _ in range(200):
        store.dispatch(Count())
    assert store.first == first


def test_goto_drops_idle_time_unless_it_is_final():
    store = Store(new_world(), rules)
    play(store, 2, Count())
    store.goto(0)
    store.dispatch(Tick(5))
    assert store.goto(0).clock == 0
    store.goto(1)
    store.dispatch(Tick(5))
    store.clear_undo()
    store.dispatch(Count())
    assert store.undo().clock == 5 and not store.can_undo


def test_can_undo_does_not_raise_on_a_store_that_is_stale_or_closed(tmp_path):
    with Store.open(tmp_path / "a.db", rules, start=new_world()) as store:
        store.dispatch(Count())
        store.undo()
        store.dispatch(Tick(5))
        with Store.open(tmp_path / "a.db", rules) as other:
            play(other, 3, Count())
            other.prune(0)
        assert not store.can_undo
    assert not store.can_undo
