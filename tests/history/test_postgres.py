"""What only a real server can do wrong: crash, lose a connection, fall silent, or be set up in another way."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from gamestate import GAME, Conflict, Store, StoreError
from tests.history.game import Count, play, score, sql
from tests.history.servers import POOLER_PORT, PROXY_PORT, wait_until

WAITING = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"


def reconnected(store):
    with pytest.raises(StoreError):
        store.dispatch(Count("lost"))
    return store


def test_a_lone_writer_whose_moves_a_crash_took_back_is_told_and_plays_on(server, name, opened):
    store, heard = opened(server.url(name)), []
    play(store, 2, Count())
    with server.crashing():
        play(store, 3, Count())
    store.subscribe(GAME, heard.extend)
    reconnected(store)
    for call in (lambda: store.dispatch(Count()), store.undo, lambda: store.at(3), lambda: store.entry(5)):
        with pytest.raises(Conflict):
            call()
    assert (score(store.refresh()), heard[-1].new) == (2, 2)
    assert store.dispatch(Count()).after == opened(server.url(name)).world


@pytest.mark.parametrize("moves", [3, 5])
def test_after_a_crash_no_writer_builds_on_another_world_of_the_same_revision(server, name, opened, moves):
    one, other, watcher = (opened(server.url(name)) for _ in range(3))
    with server.crashing():
        play(one, 3, Count("gone"))
        watcher.refresh()
    play(reconnected(other), moves, Count("kept"))
    for store in (one, watcher):
        with pytest.raises(Conflict):
            reconnected(store).dispatch(Count())
        assert store.refresh() == other.world
    one.dispatch(Count("kept"))
    assert watcher.refresh()[GAME].settings == {"score": moves + 1, "kept": moves + 1}
    assert [score(watcher.at(n)) for n in range(moves + 2)] == list(range(moves + 2))


def test_a_crash_takes_back_no_synchronous_move_even_where_the_servers_default_is_off(server, name, opened):
    server.run(f"ALTER DATABASE {name} SET synchronous_commit = off")
    store = opened(server.url(name), synchronous=True)
    with server.crashing():
        play(store, 3, Count())
    assert score(reconnected(store).dispatch(Count()).after) == 4


@pytest.mark.parametrize("how", ["lost", "delivered", "late"])
@pytest.mark.parametrize("statement", [b"BEGIN", b"UPDATE", b"INSERT", b"COMMIT;"])
def test_a_move_whose_connection_drops_is_reported_as_it_ends_up(server, name, proxy, opened, statement, how):
    store = opened(server.url(name, PROXY_PORT))
    proxy.fail(statement, how)
    with ThreadPoolExecutor(1) as pool:
        move = pool.submit(store.dispatch, Count())
        wait_until(lambda: move.done() or server.run(WAITING))
        proxy.release.set()
        error = move.exception()
    is_kept = statement == b"COMMIT;" and how != "lost"
    assert error is None if is_kept else type(error) is StoreError and "may have" not in str(error)
    assert score(store.dispatch(Count()).after) == score(opened(server.url(name)).world) == 1 + is_kept


def test_a_server_that_stops_answering_is_an_error_after_which_play_goes_on(server, name, proxy, opened):
    store = opened(server.url(name, PROXY_PORT) + "&connect_timeout=1")
    proxy.fail(b"UPDATE", "silence")
    with pytest.raises(StoreError, match="no answer in 1 second"):
        store.dispatch(Count())
    with pytest.raises(StoreError, match="timeout"):
        store.dispatch(Count())
    proxy.is_silent = False
    assert score(store.dispatch(Count()).after) == 1


def test_behind_pgbouncer_stores_share_a_connection_and_leave_nothing_on_it(server, name, opened):
    state = (
        "SELECT name, setting FROM pg_settings UNION ALL SELECT name, statement FROM pg_prepared_statements"
    )
    with server.pooler(), server.connect(name, POOLER_PORT) as bystander:
        before = bystander.execute(state).fetchall()
        url = server.url(name, POOLER_PORT)
        with opened(url) as hasty, opened(url, synchronous=True) as careful:
            for store in (hasty, careful) * 8:
                store.refresh()
                store.dispatch(Count())
            assert (score(careful.undo()), sql(careful, "SHOW synchronous_commit")) == (15, [("on",)])
            hasty.refresh()
            hasty.redo()
            assert bystander.execute(state).fetchall() == before


@pytest.mark.parametrize("isolation", ["repeatable read", "serializable"])
def test_a_race_is_a_conflict_whatever_the_servers_isolation(server, name, opened, isolation):
    server.run(f"ALTER DATABASE {name} SET default_transaction_isolation = '{isolation}'")
    first, second = opened(server.url(name)), opened(server.url(name))
    database = first._backend.database
    with ThreadPoolExecutor(1) as pool:

        def hold_the_row():
            database.run("UPDATE gamestate_games SET revision = revision + 1")
            move = pool.submit(second.dispatch, Count())
            wait_until(lambda: server.run(WAITING))
            return move

        assert type(database.transaction(hold_the_row, writes=True).exception()) is Conflict


def test_names_come_back_as_text_from_a_sql_ascii_database(server, opened):
    server.run("CREATE DATABASE ascii ENCODING 'SQL_ASCII' TEMPLATE template0")
    url = server.url("ascii")
    for game in ("default", "Zoë"):
        opened(url, game=game).dispatch(Count())
    assert Store.games(url) == ["Zoë", "default"]
    assert score(opened(url, game="Zoë").world) == 1
