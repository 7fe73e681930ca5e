"""Many stores on a bounded set of connections."""

import os
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from gamestate import Conflict, MissingGame, Pool, Store, StoreError
from tests.history.game import Count, new_world, play, rules, score, sql
from tests.history.servers import PROXY_PORT, wait_until
from tests.history.test_interrupts import interrupted
from tests.history.test_postgres import WAITING
from tests.history.test_waits import SESSIONS, TIMEOUT, waiting


def run_script(script, *arguments):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script, *arguments]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=2 * TIMEOUT)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


def test_a_pool_goes_wherever_a_path_or_a_url_does(database, pooled, opened, tmp_path):
    pool = pooled(database, 1)
    with pytest.raises(MissingGame):
        Store.open(pool, rules)
    one, other = opened(pool), opened(pool)
    play(one, 3, Count())
    with pytest.raises(Conflict):
        other.dispatch(Count())
    assert other.refresh() == opened(database).world and score(other.undo()) == 2
    assert (Store.games(pool), Store.backup(pool, tmp_path / "copy.db")) == (["default"], 1)
    Store.delete(pool, "default")
    assert Store.games(database) == []


def test_a_game_is_copied_within_a_pool_of_one_connection(database, pooled, opened):
    store = opened(pool := pooled(database, 1))
    play(store, 3, Count())
    store.copy_to(pool, "copy")
    assert score(opened(pool, game="copy").undo()) == 2


def test_each_store_of_a_pool_has_its_own_durability(database, pooled, opened):
    pool = pooled(database, 1)
    hasty, careful = opened(pool), opened(pool, synchronous=True)
    query, off, on = (
        ("SHOW synchronous_commit", "off", "on") if "://" in database else ("PRAGMA synchronous", 1, 2)
    )
    assert [sql(store, query) for store in (hasty, careful) * 2] == [[(off,)], [(on,)]] * 2


def crowd(pool, opened):
    """60 stores that have each moved, all at once, and now wait."""
    with ThreadPoolExecutor(12) as threads:
        stores = list(threads.map(lambda n: opened(pool, game=f"game {n}"), range(60)))
        assert all(threads.map(lambda store: score(play(store, 2, Count())[-1]) == 2, stores))
    return [waiting(store) for store in stores]


def test_stores_that_move_and_wait_take_the_pools_size_and_one_connection_more(server, name, pooled, opened):
    with pooled(server.url(name), 3) as pool:
        crowd(pool, opened)
        assert 1 <= len(server.run(f"SELECT 1 {SESSIONS.format(name)}")) <= 3 + 1
    wait_until(lambda: not server.run(f"SELECT 1 {SESSIONS.format(name)}"))


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="needs Linux")
def test_a_pool_bounds_how_often_a_sqlite_file_is_open(sqlite, pooled, opened):
    def files():
        return [os.path.realpath(fd) for fd in Path("/proc/self/fd").iterdir()].count(f"{sqlite}-wal")

    with pooled(sqlite, 3) as pool:
        crowd(pool, opened)
        assert 1 <= files() <= 3 + 1
    assert files() == 0


def test_a_pool_with_no_connection_free_says_so_and_plays_on(database, pooled, opened, monkeypatch):
    pool = pooled(database, 1)
    holder, store = opened(pool), opened(pool)
    with (
        monkeypatch.context() as patched,
        pytest.raises(StoreError, match="of size 1, had no connection free"),
    ):
        patched.setattr("gamestate.history.connection.TIMEOUT", 0.01)
        patched.setattr("gamestate.history.postgres.TIMEOUT", 1)
        holder._backend.database.transaction(store.refresh)
    assert score(store.dispatch(Count()).after) == 1


def test_calls_get_a_connection_in_turn_even_if_its_last_user_asks_again_at_once(database, pooled, opened):
    pool, served = pooled(database, 1), []
    first, *others = (opened(pool)._backend.database for _ in range(4))

    def borrow(link):
        link.transaction(lambda: served.append(link))

    def let_the_others_queue():
        for count, link in enumerate(others, 2):
            threads.submit(borrow, link)
            wait_until(lambda count=count: len(first.pool._queue) == count)

    with ThreadPoolExecutor(3) as threads:
        first.transaction(let_the_others_queue)
        borrow(first)
    assert served == [*others, first]


def test_errors_and_interrupts_use_up_no_connection(database, pooled, opened):
    store = opened(pooled(database, 1))
    points, _ = interrupted(store.refresh, None)
    for point in range(0, points, 1 if database.endswith(".db") else 5):
        with pytest.raises(StoreError):
            sql(store, "SELECT * FROM nowhere")
        interrupted(store.refresh, point)
        store.dispatch(Count())
    assert store.world == opened(database).world


def test_an_interrupt_on_any_line_of_the_wait_for_a_connection_is_raised_as_it_is(
    sqlite, pooled, opened, monkeypatch
):
    pool = pooled(sqlite, 1)
    holder, waiter = (opened(pool)._backend.database for _ in range(2))
    monkeypatch.setattr("gamestate.history.connection.TIMEOUT", 0.001)
    monkeypatch.setattr("tests.history.test_interrupts.FOLDER", "")  # also the standard library's lines

    def wait():
        with suppress(StoreError):
            waiter.pool.acquire(waiter)

    def interrupt_each_line():
        for point in range(interrupted(wait, None)[0]):
            assert interrupted(wait, point)[1]
            waiter.close()
            assert list(holder.pool._queue) == [holder]

    holder.transaction(interrupt_each_line)


def test_connections_that_were_dropped_while_idle_cost_no_move(server, name, pooled, opened):
    pool = pooled(server.url(name), 4)
    with ThreadPoolExecutor(8) as threads:
        stores = list(threads.map(lambda n: opened(pool, game=str(n)), range(8)))
    server.run(f"SELECT pg_terminate_backend(pid, 5000) {SESSIONS.format(name)}")
    assert [score(store.dispatch(Count()).after) for store in stores] == [1] * 8


@pytest.mark.parametrize("how", ["lost", "delivered", "late"])
def test_a_commit_with_no_answer_is_reported_as_it_ends_up(server, name, proxy, pooled, opened, how):
    store, wait = opened(pooled(server.url(name, PROXY_PORT), 1)), waiting(opened(server.url(name)))
    proxy.fail(b"COMMIT;", how)
    with ThreadPoolExecutor(1) as threads:
        move = threads.submit(store.dispatch, Count())
        wait_until(lambda: move.done() or server.run(WAITING))
        proxy.release.set()
        error = move.exception()
    assert error is None if how != "lost" else type(error) is StoreError and "may have" not in str(error)
    assert (
        score(store.dispatch(Count()).after) == score(opened(server.url(name)).world) == 1 + (how != "lost")
    )
    assert wait.result(TIMEOUT)


def test_a_pool_says_why_it_cannot_connect_and_connects_once_it_can(server, name, pooled, opened):
    pool = pooled(server.url(f"{name}_later"))
    with pytest.raises(StoreError, match=f'"{name}_later" does not exist'):
        opened(pool)
    server.run(f"CREATE DATABASE {name}_later")
    assert opened(pool).revision == 0


@pytest.mark.parametrize("password", ["hunter2", "hunter2%zz"])
def test_neither_a_pools_errors_nor_its_log_show_a_password(server, pooled, caplog, password):
    caplog.set_level("DEBUG", "psycopg")
    pool = pooled(
        server.url("hunter2").replace("gamestate@", f"gamestate:{password}@").replace("/hunter2", "/no")
    )
    with pytest.raises(StoreError) as caught:
        Store.games(pool)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value)) + caplog.text + repr(pool)


@pytest.mark.parametrize("size", [0, -1, 1.5, "3", True])
def test_a_size_that_is_no_count_is_refused(sqlite, size):
    with pytest.raises(StoreError, match="size"):
        Pool(sqlite, size)


FORKS = """
import os, sys
from gamestate import Pool, Store
from tests.history.game import Count, rules, score

pool = Pool(sys.argv[1], 2)
store = Store.open(pool, rules)
store.dispatch(Count())
store.wait(1, 0.1)
parent_has_closed, tell = os.pipe()
if os.fork() == 0:
    os.close(tell)
    own = Store.open(pool, rules)
    own.dispatch(Count())
    own.wait(2)
    os.read(parent_has_closed, 1)
    store.refresh()
    store.dispatch(Count())
    os._exit(0)
store.wait(1)
store.dispatch(Count())
pool.close()
os.close(tell)
assert os.wait()[1] == 0
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs POSIX")
def test_a_pool_serves_both_sides_of_a_fork_and_the_child_outlives_the_parents_closing(database):
    Store.open(database, rules, start=new_world()).close()
    run_script(FORKS, database)
    with Store.open(database, rules) as store:
        assert score(store.world) == 4


def test_a_program_that_never_closes_its_pool_ends_quietly(database):
    script = (
        "import sys; from gamestate import *; pool = Pool(sys.argv[1]);"
        "print(Store.open(pool, Rules(), start=WorldBuilder().build()).wait(0, 0.1))"
    )
    assert run_script(script, database) == "False\n"
