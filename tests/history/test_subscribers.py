from functools import partial

import pytest

from gamestate import GAME, Pull, Set, Store, StoreError
from gamestate.history import subscribers
from tests.history.game import Count, Run, new_world, rules, running, score
from tests.house import HALL, LAMP, YARD


def test_a_subscriber_hears_the_changes_under_its_address_on_undo_and_redo_too(store):
    hall, yard = [], []
    store.subscribe("house.hall", lambda changes: hall.extend(change.new for change in changes))
    store.subscribe(YARD, yard.append)
    store.dispatch(Pull(LAMP))
    store.dispatch(Count())
    store.goto(0)
    store.redo()
    assert (hall, yard) == ([True, False, True], [])


def test_unsubscribing_is_final_and_may_be_repeated(store):
    heard = []
    stop = store.subscribe(HALL, heard.append)
    store.subscribe(HALL, heard.append)
    stop()
    stop()
    store.dispatch(Pull(LAMP))
    assert len(heard) == 1


def test_subscribers_see_only_whole_steps(store):
    seen = []
    store.rules = running([Set(GAME, "score", 1), Set(GAME, "score", 2), Set(GAME, "lives", 3)])
    store.subscribe(GAME, lambda changes: seen.append((len(changes), score(store.world), store.revision)))
    store.dispatch(Run())
    assert seen == [(2, 2, 1)]


def test_a_subscriber_that_raises_harms_neither_the_store_nor_the_others(store, caplog):
    heard = []
    store.subscribe(None, lambda changes: 1 / 0)
    store.subscribe(None, heard.append)
    store.dispatch(Count())
    assert (len(heard), score(store.world)) == (1, 1)
    assert "ZeroDivisionError" in caplog.text


def test_moves_made_by_a_subscriber_are_heard_in_order(store):
    heard = []
    store.subscribe(GAME, lambda changes: score(store.world) < 3 and store.dispatch(Count()))
    store.subscribe(GAME, lambda changes: heard.append(changes[-1].new))
    store.dispatch(Count())
    assert heard == [1, 2, 3]


def test_a_subscriber_that_answers_its_own_moves_for_ever_is_stopped(store, caplog, monkeypatch):
    monkeypatch.setattr(subscribers, "MAX_MOVES", 5)
    heard = []
    store.subscribe(GAME, lambda changes: store.dispatch(Count()))
    store.subscribe(GAME, heard.append)
    for moves in (6, 12):
        store.dispatch(Count())
        assert score(store.world) == len(heard) == moves
    assert "is it a loop?" in caplog.text


def test_subscribers_are_told_in_the_order_that_they_came_unless_they_have_left(store):
    heard = []
    store.subscribe(LAMP, lambda changes: stops[2]())
    prefixes = [HALL, None, LAMP, "house", "hous", LAMP]
    stops = [
        store.subscribe(prefix, lambda changes, n=n: heard.append(n)) for n, prefix in enumerate(prefixes)
    ]
    store.dispatch(Pull(LAMP))
    assert heard == [0, 1, 3, 5]


def test_a_refresh_tells_of_what_other_writers_did(opened, database):
    writer, watcher, heard = opened(database), opened(database), []
    watcher.subscribe(LAMP, heard.extend)
    step = writer.dispatch(Pull(LAMP))
    watcher.refresh()
    assert heard == step.changes


def test_a_subscriber_that_would_never_run_is_refused_or_reported(caplog):
    async def coroutine(changes):
        pass

    def generator(changes):
        yield

    class Listener:
        async def __call__(self, changes):
            pass

    store = Store(new_world(), rules)
    for subscriber in (coroutine, partial(coroutine), generator, Listener(), Listener().__call__):
        with pytest.raises(StoreError, match="plain function"):
            store.subscribe(None, subscriber)
    store.subscribe(None, lambda changes: coroutine(changes))
    store.dispatch(Count())
    assert "nothing awaits" in caplog.text
