"""`wait` and `wait_async`. A wait that misses its move fails by TIMEOUT, so no test depends on speed."""

import asyncio
import sys
import threading
import time
import traceback
from concurrent.futures import Future

import pytest

from gamestate import MissingGame, Store, StoreError
from gamestate.history import tables, watcher
from gamestate.history.postgres import Postgres
from tests.history.game import Count, play, score
from tests.history.servers import POOLER_PORT, wait_until
from tests.history.test_failures import player

TIMEOUT = 30
SESSIONS = "FROM pg_stat_activity WHERE datname = '{}' AND pid <> pg_backend_pid()"


@pytest.fixture
def no_checks(monkeypatch):
    """Only a notification then wakes a wait."""
    monkeypatch.setattr(watcher, "CHECK_EVERY", 10 * TIMEOUT)


@pytest.fixture
def checks(monkeypatch):
    """The games of each check that a watcher has finished."""
    done, state_ids = [], tables.state_ids
    monkeypatch.setattr(
        tables, "state_ids", lambda database, ids: (state_ids(database, ids), done.append(ids))[0]
    )
    return done


def waiting(store, revision=None):
    """The future of a wait with no timeout, once that has looked and gone to sleep."""
    future = Future()

    def run(revision):
        try:
            future.set_result(store.wait(revision))
        except StoreError as error:
            future.set_exception(error)

    def is_asleep():
        assert not future.done()
        stack = traceback.extract_stack(sys._current_frames()[thread.ident])
        return [frame.name for frame in stack[-3:]] == ["until", "wait", "wait"]

    thread = threading.Thread(
        target=run, args=[store.revision if revision is None else revision], daemon=True
    )
    thread.start()
    wait_until(is_asleep)
    return future


def test_a_wait_ends_at_once_if_the_game_is_past_the_revision_and_otherwise_at_its_timeout(store):
    store.dispatch(Count())
    assert [store.wait(0), store.wait(1, 0), store.wait(1, 0.01), store.wait(1, -1)] == [True, *[False] * 3]
    assert [asyncio.run(store.wait_async(revision, 0.01)) for revision in (0, 1)] == [True, False]


def test_a_wait_that_does_not_block_starts_no_thread(opened, sqlite):
    store, before = opened(sqlite), set(threading.enumerate())
    assert [store.wait(-1), store.wait(0, 0), store.wait(0, -1)] == [True, False, False]
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize("move", [lambda s: s.dispatch(Count()), Store.undo, Store.clear_undo])
def test_another_threads_move_on_the_same_store_ends_every_wait(store, no_checks, move):
    store.dispatch(Count())
    waits, later = [waiting(store) for _ in range(3)], waiting(store, 2)
    move(store)
    assert [wait.result(TIMEOUT) for wait in waits] == [True] * 3 and not later.done()
    store.dispatch(Count())
    assert later.result(TIMEOUT)


def test_a_wait_gives_another_processs_move_and_tells_subscribers(opened, database, no_checks):
    store, heard = opened(database), []
    store.subscribe(None, heard.extend)
    wait = waiting(store)
    with player(database, "n", 1) as process:
        process.communicate(b"\n")
    assert wait.result(TIMEOUT) and score(store.world) == 1 and heard


def test_no_move_is_missed_whenever_it_comes(opened, database, pooled, no_checks):
    pool = pooled(database, 2)
    one, other = opened(pool), opened(pool)

    def take_turns(store, turn):
        for revision in range(turn, 40, 2):
            store.wait(revision - 1)
            store.dispatch(Count(), expect=revision)

    threads = [threading.Thread(target=take_turns, args=a, daemon=True) for a in ((one, 0), (other, 1))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(TIMEOUT)
    assert score(other.world) == 40


def test_a_wait_with_no_time_still_sees_a_move_that_was_made(opened, database):
    store = opened(database)
    opened(database).dispatch(Count())
    assert store.wait(0, 0) and score(store.world) == 1


def test_a_refresh_by_another_thread_ends_a_wait(opened, sqlite, monkeypatch):
    monkeypatch.setattr(watcher.Watcher, "_notify", lambda *_: None)
    wait = waiting(store := opened(sqlite))
    opened(sqlite).dispatch(Count())
    store.refresh()
    assert wait.result(TIMEOUT)


def test_deleting_the_game_ends_a_wait_even_if_another_takes_its_name(opened, database, no_checks, checks):
    wait = waiting(opened(database))
    wait_until(lambda: checks)
    Store.delete(database, "default")
    play(opened(database), 2)
    assert type(wait.exception(TIMEOUT)) is MissingGame


def test_closing_a_store_ends_its_waits_and_its_thread(store, no_checks):
    before = set(threading.enumerate())
    wait = waiting(store)
    store.close()
    assert "closed" in str(wait.exception(TIMEOUT))
    wait_until(lambda: set(threading.enumerate()) <= before)


def test_closing_one_store_of_a_pool_leaves_the_others_waiting_until_the_pool_closes(
    opened, database, pooled, no_checks
):
    pool = pooled(database)
    stores = [opened(pool, game=game) for game in "abc"]
    closed, moved, last = map(waiting, stores)
    stores[0].close()
    opened(database, game="b").dispatch(Count())
    assert "store is closed" in str(closed.exception(TIMEOUT)) and moved.result(TIMEOUT)
    pool.close()
    assert "pool is closed" in str(last.exception(TIMEOUT))


def test_the_thread_ends_when_nobody_waits_and_starts_again(opened, database, monkeypatch):
    monkeypatch.setattr(watcher, "LINGER", 0)
    store, other, before = opened(database), opened(database), set(threading.enumerate())
    for _ in range(2):
        wait = waiting(store)
        other.dispatch(Count())
        assert wait.result(TIMEOUT)
        wait_until(lambda: set(threading.enumerate()) <= before)


def test_a_subscriber_that_waits_is_refused_since_nobody_could_move(store, caplog):
    store.subscribe(None, lambda changes: store.wait(store.revision, 1))
    store.dispatch(Count())
    assert "a subscriber cannot wait" in caplog.text


@pytest.mark.parametrize("arguments", [("1", 0), (None, 0), (True, 0), (0, "1"), (0, float("nan"))])
def test_a_revision_or_a_timeout_of_the_wrong_kind_is_refused(opened, arguments):
    with pytest.raises(StoreError, match=r"revision|timeout"):
        opened(None).wait(*arguments)


def test_many_tasks_wait_on_few_threads_and_only_those_whose_game_moved_read_again(
    opened, database, pooled, no_checks, monkeypatch
):
    pool, looks, look = pooled(database, 2), [], Store.refresh
    stores = [opened(pool, game=f"game {n % 3}") for n in range(120)]
    monkeypatch.setattr(Store, "refresh", lambda *call: (look(*call), looks.append(call))[0])

    async def main():
        threads, tasks = threading.active_count(), [asyncio.create_task(s.wait_async(0)) for s in stores]
        await asyncio.sleep(0)
        opened(database, game="game 0").dispatch(Count())
        assert all(await asyncio.wait_for(asyncio.gather(*tasks[::3]), TIMEOUT))
        assert threading.active_count() < threads + 40
        opened(database, game="game 1").dispatch(Count())
        assert all(await asyncio.wait_for(asyncio.gather(*tasks[1::3]), TIMEOUT))
        assert not any(task.done() for task in tasks[2::3])
        assert max(looks.count((store,)) for store in stores[2::3]) <= 1

    asyncio.run(main())  # which cancels the rest
    assert pool._watcher._games() == []


def test_tasks_that_wait_on_one_store_share_a_read(opened, database, monkeypatch):
    store, looks, look = opened(database), [], Store.refresh
    opened(database).dispatch(Count())
    monkeypatch.setattr(Store, "refresh", lambda *call: (looks.append(call), time.sleep(0.01), look(*call)))

    async def main():
        return await asyncio.gather(*(store.wait_async(0, TIMEOUT) for _ in range(5)))

    assert (asyncio.run(main()), len(looks)) == ([True] * 5, 1)


def test_a_store_that_waits_again_reads_only_if_there_is_news_that_it_has_missed(
    opened, postgres, no_checks, checks, monkeypatch
):
    store, other, looks, look = opened(postgres), opened(postgres), [], Store.refresh
    wait = waiting(store)
    wait_until(lambda: checks)
    other.dispatch(Count())
    assert wait.result(TIMEOUT)
    monkeypatch.setattr(Store, "refresh", lambda *call: (looks.append(call), look(*call)))
    wait = waiting(store)
    assert looks == []
    other.dispatch(Count())
    assert wait.result(TIMEOUT)
    other.dispatch(Count())  # while nobody waits
    wait_until(lambda: [revision for revision, _ in store._backend._watcher._known.values()] == [3])
    assert store.wait(2) and len(looks) == 2


def test_a_move_whose_notification_is_lost_is_found(opened, postgres, checks, monkeypatch):
    monkeypatch.setattr(Postgres, "announce", lambda *_: None)
    monkeypatch.setattr(watcher, "CHECK_EVERY", 0.05)
    wait = waiting(opened(postgres))
    wait_until(lambda: checks)
    opened(postgres).dispatch(Count())
    assert wait.result(TIMEOUT)


@pytest.mark.parametrize("has_pool", [False, True])
def test_a_wait_outlives_its_connections_and_listens_again(
    server, name, opened, pooled, no_checks, checks, has_pool
):
    url = server.url(name)
    wait = waiting(opened(pooled(url) if has_pool else url))
    wait_until(lambda: checks)
    server.run(f"SELECT pg_terminate_backend(pid, 5000) {SESSIONS.format(name)}")
    wait_until(lambda: len(checks) > 1)
    with server.connect(name) as stranger:
        stranger.execute("NOTIFY gamestate, 'not one of ours'")
    opened(url).dispatch(Count())
    assert wait.result(TIMEOUT)


def test_a_wait_reports_a_database_that_cannot_be_reached(server, name, opened):
    wait = waiting(opened(server.url(name)))
    server.run(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    server.run(f"SELECT pg_terminate_backend(pid, 5000) {SESSIONS.format(name)}")
    assert "not currently accepting" in str(wait.exception(TIMEOUT))


def test_behind_pgbouncer_a_wait_polls_and_leaves_no_listen_on_the_shared_connection(
    server, name, opened, pooled, no_checks, checks
):
    with server.pooler(), server.connect(name, POOLER_PORT) as bystander:
        with pooled(server.url(name, POOLER_PORT)) as pool:
            wait = waiting(opened(pool))
            wait_until(lambda: checks)
            opened(pool).dispatch(Count())
            assert wait.result(TIMEOUT)
        assert bystander.execute("SELECT pg_listening_channels()").fetchall() == []
