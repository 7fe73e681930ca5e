"""Kills, races, full disks and lost connections. GAMESTATE_TEST_KILLS sets how many kills (200 for a release)."""

import os
import random
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import count

import pytest

from gamestate import GAME, Store, StoreError
from gamestate.history.connection import Database
from gamestate.history.game_rows import GameRows
from gamestate.history.postgres import Postgres
from gamestate.history.sqlite import Sqlite
from tests.history.game import Count, play, rules, score, sql


def player(database, name, moves):
    command = [sys.executable, "-m", "tests.history.player", database, name, str(moves)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def test_no_acknowledged_move_is_lost_to_a_kill(database):
    dice = random.Random(1)
    for _ in range(int(os.environ.get("GAMESTATE_TEST_KILLS", 5))):
        with player(database, "n", 10**9) as process:
            process.stdin.write(b"\n")
            printed = process.stdout.readline() + process.stdout.readline()
            time.sleep(dice.random() * 0.05)
            process.kill()
            acknowledged = int((printed + process.stdout.read()).rpartition(b"\n")[0].split()[-1])
        with Store.open(database, rules) as store:
            assert acknowledged <= score(store.world) <= acknowledged + 1
            assert store.length == score(store.world) and store.world.check() == []
            assert score(store.at(earlier := dice.randrange(store.length))) == earlier


def test_four_processes_make_a_thousand_moves_and_each_is_there_once(database):
    with ExitStack() as running:
        players = [running.enter_context(player(database, name, 250)) for name in "abcd"]
        for process in players:
            assert process.stdout.readline().strip() == b"0"
        for process in players:
            process.stdin.write(b"\n")
        scores = {name: process.stdout.read().split() for name, process in zip("abcd", players, strict=True)}
    assert [process.returncode for process in players] == [0] * 4
    movers = {int(n): name for name, told in scores.items() for n in told}
    with Store.open(database, rules) as store:
        assert store.world[GAME].settings == {"score": 1000} | dict.fromkeys("abcd", 250)
        assert {n: store.entry(n).event.by for n in range(1, store.length + 1)} == movers


def test_a_full_disk_is_an_error_after_which_play_goes_on(opened, sqlite):
    store = opened(sqlite)
    sql(store, "PRAGMA max_page_count = 1")  # as small as it can now be
    with pytest.raises(StoreError, match="full"):
        play(store, 5000)
    assert (store.world, store.revision) == (opened(sqlite).world, opened(sqlite).revision)
    assert play(store, 100)[-1] == opened(sqlite).world


def test_a_limit_on_the_size_of_files_loses_no_move(opened, sqlite):
    resource, store = pytest.importorskip("resource"), opened(sqlite)
    script = (
        "import sys, resource; from tests.history.player import main;"
        f"resource.setrlimit({resource.RLIMIT_FSIZE}, (200_000, 200_000)); main(sys.argv[1], 'n', 10**6)"
    )
    ran = subprocess.run([sys.executable, "-c", script, sqlite], input="\n", capture_output=True, text=True)
    assert "StoreError" in ran.stderr.splitlines()[-1]
    assert score(store.refresh()) == int(ran.stdout.split()[-1]) > 0


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("back", [0, 1, 4])
def test_a_failure_at_any_statement_leaves_memory_agreeing_with_the_database(
    opened, database, monkeypatch, frequent_snapshots, when, back
):
    """`back` chooses a plain move, one that branches and moves the snapshot, or one that only branches."""
    store, kind = opened(database), Postgres if "://" in database else Sqlite
    play(store, 6, Count())
    store.goto(store.position - back)
    execute, driver = kind._execute, store._backend.database._errors

    for failing in count():
        calls, before = count(), score(store.world)

        def flaky(*statement, calls=calls, failing=failing):
            if next(calls) != failing:
                return execute(*statement)
            if when == "after":
                execute(*statement)
            raise driver[0]("the connection was lost")

        with monkeypatch.context() as patched:
            patched.setattr(kind, "_execute", flaky)
            try:
                moved = bool(store.dispatch(Count()))
            except StoreError:
                moved = False
        with opened(database) as fresh:
            assert score(store.world) == score(fresh.world) == before + moved
            assert (store.revision, store.lines()) == (fresh.revision, fresh.lines())
        if moved:
            break
    assert failing or when == "after"
    assert score(store.at(1)) == 1


def lose_the_answer_to_a_commit(monkeypatch):
    """The database is out of reach from then on."""
    run, down = Database.run, []

    def last_words(database, statement, *values, **options):
        if not down:
            result = run(database, statement, *values, **options)
            if not statement.startswith("COMMIT"):
                return result
            down.append(True)
        raise StoreError("the server is gone")

    monkeypatch.setattr(Database, "run", last_words)


def test_when_the_outcome_cannot_be_learned_the_error_says_so_and_no_move_is_made_twice(
    opened, database, monkeypatch
):
    store = opened(database)
    with monkeypatch.context() as patched:
        lose_the_answer_to_a_commit(patched)
        with pytest.raises(StoreError, match="may have been kept"):
            store.dispatch(Count())
    with pytest.raises(StoreError, match="refresh"):
        store.dispatch(Count())
    assert score(store.refresh()) == 1


def test_a_move_that_never_reached_the_database_is_not_in_doubt(opened, database, monkeypatch):
    store = opened(database)
    link = store._backend.database
    link.close()

    def unreachable():
        raise link._errors[0]("nobody answers")

    with monkeypatch.context() as patched, pytest.raises(StoreError, match=r"nobody answers$"):
        patched.setattr(link, "_connect", unreachable)
        store.dispatch(Count())
    assert score(store.dispatch(Count()).after) == 1


def test_a_connection_that_the_server_dropped_is_an_error_and_is_then_made_again(
    opened, postgres, postgres_server
):
    store = opened(postgres)
    store.dispatch(Count())
    postgres_server[1].execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = %s",
        (postgres.rpartition("=")[2],),
    )
    with pytest.raises(StoreError):
        store.dispatch(Count())
    assert score(store.world) == 1
    assert score(store.dispatch(Count()).after) == score(opened(postgres).world) == 2


def test_a_move_in_doubt_is_not_mistaken_for_a_later_one_that_failed(opened, sqlite, monkeypatch):
    store = opened(sqlite)
    with monkeypatch.context() as patched:
        lose_the_answer_to_a_commit(patched)
        for name in "ab":
            with pytest.raises(StoreError):
                store.dispatch(Count(name))
    assert store.refresh()[GAME].settings == {"a": 1, "score": 1}


def test_a_write_whose_connection_is_closed_under_it_stores_nothing(opened, database, monkeypatch):
    """As when a signal's handler uses the store."""
    store, put = opened(database), GameRows.put_steps
    with monkeypatch.context() as patched, pytest.raises(StoreError):
        patched.setattr(GameRows, "put_steps", lambda *call: store.lines() and put(*call))
        store.dispatch(Count("lost"))
    assert store.dispatch(Count()).after == opened(database).world
    assert store.world[GAME].settings == {"n": 1, "score": 1}
