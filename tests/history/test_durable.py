import os
import sqlite3
import traceback
from contextlib import closing
from pathlib import Path

import pytest

from gamestate import (
    Conflict,
    Make,
    MissingGame,
    Pull,
    Remove,
    Rules,
    SaveError,
    Store,
    StoreError,
    Tick,
    save,
)
from gamestate.history import anchor, is_database
from gamestate.history.databases import Database, database_at
from gamestate.history.sql import SqlLog
from tests.history.game import Count, Run, Stir, new_world, play, rules, score
from tests.house import HALL, LAMP, YARD, house


def test_a_reopened_game_has_its_world_its_history_and_its_revision(opened, database):
    with opened(database) as store:
        worlds = [store.world, *play(store, 150)]
        store.undo()
    store = opened(database, rules=Rules())
    assert (store.world, store.revision) == (worlds[149], 151)
    assert [store.undo(), store.goto(150), store.at(0)] == [worlds[148], worlds[150], worlds[0]]


def test_start_never_overwrites_a_game(opened, database):
    opened(database)
    assert opened(database, start=house(seed=9)).world == new_world()


def test_games_are_apart_and_can_be_listed_and_deleted(opened, database):
    names = ["b", "a'; DROP TABLE gamestate_games; --", "Zoë 100%?"]
    stores = [opened(database, game=name) for name in names]
    stores[0].dispatch(Count())
    assert Store.games(database) == sorted(names)
    Store.delete(database, names[1])
    assert [score(opened(database, game=name).world) for name in Store.games(database)] == [0, 1]
    with pytest.raises(MissingGame, match="no game named"):
        Store.delete(database, names[1])
    with pytest.raises(MissingGame, match=r"no game named 'c'.*'b'"):
        Store.open(database, rules, game="c")


@pytest.mark.parametrize("name", ["", "a\0b", "\ud800", "x" * 201])
def test_a_name_that_no_game_can_have_is_missing_and_cannot_be_started(opened, database, name):
    with pytest.raises(MissingGame):
        Store.open(database, rules, game=name)
    with pytest.raises(StoreError, match="1 to 200 characters"):
        opened(database, game=name)


def test_a_writer_never_takes_a_new_game_for_its_deleted_one(opened, database):
    store = opened(database)
    Store.delete(database, "default")
    fresh = opened(database)
    for call in (lambda: store.dispatch(Count()), store.refresh):
        with pytest.raises(MissingGame, match="deleted"):
            call()
    assert score(fresh.refresh()) == 0


@pytest.mark.parametrize("moves", [1, 62, 63])
def test_a_stale_writer_gets_a_conflict_and_can_refresh_and_retry(opened, database, moves):
    one = opened(database)
    play(one, moves, Count())
    other = opened(database)
    one.dispatch(Count())
    for write in (lambda: other.dispatch(Count()), other.undo, other.redo, lambda: other.prune(0)):
        with pytest.raises(Conflict):
            write()
    assert (score(other.world), other.revision, other.first) == (moves, moves, 0)
    other.refresh()
    assert score(other.dispatch(Count()).after) == score(one.refresh()) == moves + 2


def test_a_refusal_on_a_stale_world_is_a_conflict(opened, database):
    one = opened(database)
    one.dispatch(Stir(14))
    other = opened(database)
    assert other.world.friend.at == YARD
    one.undo()
    with pytest.raises(Conflict):
        other.dispatch(Pull(LAMP))


def test_a_stale_reader_is_never_given_another_lines_steps(opened, database):
    one = opened(database)
    play(one, 130, Count())
    other = opened(database)
    one.goto(0)
    play(one, 130, Tick(1))
    with pytest.raises(Conflict):
        other.at(5)


def test_closing_after_many_changes_writes_a_save_that_other_writers_can_branch_behind(opened, database):
    one = opened(database)
    worlds = play(one, 100, Stir(3))
    stale = opened(database)
    stale.undo()
    one.refresh()
    one.redo()
    other = opened(database)
    save_before = other._keeper.log.get("save", 0)
    one.close()
    assert other._keeper.log.get("save", 0) != save_before
    with pytest.raises(Conflict):
        stale.dispatch(Count())
    other.goto(5)
    other.dispatch(Count())
    assert opened(database).world == other.world
    assert opened(database).switch("main") == worlds[-1]


def test_opening_reads_little_of_a_long_history_and_a_move_writes_little(opened, sqlite, monkeypatch):
    store = opened(sqlite)
    statements, run = [], Database.run
    monkeypatch.setattr(Database, "run", lambda *call: statements.append(call) or run(*call))
    play(store, 5000, Tick(1))
    assert len(statements) < 5000 * 1.5
    statements.clear()
    assert opened(sqlite).world.clock == 5000
    assert len(statements) < 30


def coining(keep):
    """Rules whose every `Run` makes a coin, and removes the last one unless they keep it."""
    extended = Rules(rules)
    extended.on(Run, name="coin")(
        lambda world, g, e: [Make("coin", HALL), *map(Remove, () if keep else world.find("coin"))]
    )
    return extended


@pytest.mark.parametrize("keep", [True, False])
def test_without_a_close_opening_reads_no_more_than_the_world_is_worth(opened, database, keep):
    store = opened(database, rules=coining(keep))
    worlds = play(store, 2100, Run())
    fresh = opened(database)
    assert anchor.backlog(fresh._keeper.timeline) < 2000 + len(store.world.instances) // 2
    assert (fresh.world, fresh.revision, fresh.goto(7)) == (worlds[-1], 2100, worlds[6])
    assert fresh.dispatch(Count()).after == opened(database).world


def test_moves_among_the_same_few_records_never_write_a_save(opened, sqlite, monkeypatch):
    store = opened(sqlite)
    monkeypatch.setattr(anchor, "checkpoint", lambda world: pytest.fail("a save was written"))
    play(store, 2100, Count())
    store.close()


def test_no_move_in_a_big_world_writes_a_save(opened, sqlite, monkeypatch):
    store = opened(sqlite, rules=coining(keep=True))
    monkeypatch.setattr("gamestate.history.durable.MOST_SAVED_IN_PLAY", 100)
    with monkeypatch.context() as patched:
        patched.setattr(anchor, "checkpoint", lambda world: pytest.fail("a save was written"))
        play(store, 1100, Run())
    assert opened(sqlite).world == store.world


@pytest.mark.parametrize("error", [SaveError, StoreError])
def test_a_save_that_cannot_be_written_costs_no_move(opened, database, monkeypatch, error):
    store, tried = opened(database, rules=coining(keep=True)), []

    def failing(world):
        tried.append(world)
        raise error("no room")

    with monkeypatch.context() as patched:
        patched.setattr(anchor, "checkpoint", failing)
        play(store, 800, Run())
    assert tried and opened(database).world == store.world


def test_the_anchor_moves_once_for_a_far_switch_and_seldom_for_steady_pruning(opened, sqlite, monkeypatch):
    store, puts, put = opened(sqlite, rules=coining(keep=True)), [], SqlLog.put
    for _ in range(200):
        play(store, 2, Run())
        store.undo()
    store.close()
    store = opened(sqlite)
    monkeypatch.setattr(SqlLog, "put", lambda log, kind, *page: puts.append(kind) or put(log, kind, *page))
    assert store.switch("main") == opened(sqlite).world
    assert puts.count("anchor") == 1
    for _ in range(100):
        store.dispatch(Count())
        store.prune(keep=20)
    assert puts.count("anchor") < 8 and opened(sqlite).world == store.world


def test_pruning_and_deleting_free_their_pages(opened, sqlite):
    store = opened(sqlite)
    play(store, 1100, Tick(1))
    store.prune(keep=5)
    assert opened(sqlite).goto(1095).clock == 1095
    with closing(sqlite3.connect(sqlite)) as connection:
        kinds = connection.execute("SELECT DISTINCT kind FROM gamestate_pages ORDER BY 1").fetchall()
        assert kinds == [("anchor",), ("save",), ("tail",)]
        Store.delete(sqlite, "default")
        assert connection.execute("SELECT * FROM gamestate_pages").fetchall() == []


def test_a_move_waits_for_the_disk_by_default(database):
    with Store.open(database, rules, start=new_world()) as store:
        ask = "SHOW synchronous_commit" if "://" in database else "PRAGMA synchronous"
        assert store._keeper.log.database.run(ask) in ([("on",)], [(2,)])


def test_opening_without_a_start_creates_nothing(tmp_path):
    for call in (lambda path: Store.open(path, rules), Store.games):
        with pytest.raises(MissingGame, match="no such database"):
            call(tmp_path / "typo.db")
    with pytest.raises(StoreError, match="folder"):
        Store.open(tmp_path / "no" / "games.db", rules, start=new_world())
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_is_no_database_is_left_alone(tmp_path, opened):
    path = tmp_path / "slot.gsave"
    save(new_world(), path)
    data = path.read_bytes()
    with pytest.raises(StoreError, match=r"slot\.gsave.*not a database"):
        opened(path)
    assert path.read_bytes() == data
    assert not any(map(is_database, (path, tmp_path, tmp_path / "none", "a\0b")))


def test_any_file_name_will_do(tmp_path, opened):
    path = tmp_path / "Zoë's 100% #1.db"
    opened(path)
    assert path.exists() and is_database(path) and is_database("postgresql:///games")


@pytest.mark.parametrize(
    "place",
    [
        ":memory:",
        "",
        "mysql://ada:hunter2@host/games",
        Path("postgresql://ada:hunter2@/games"),
        None,
        b"games.db",
        *["\ud800.db"] * (os.name == "posix"),
    ],
)
def test_what_is_neither_a_file_nor_postgresql_is_refused(place):
    with pytest.raises(StoreError) as caught:
        Store.open(place, rules, start=new_world())
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE gamestate_games SET head = substr(head, 1, 9)",
        "UPDATE gamestate_games SET format = 2",
        *(
            f"UPDATE gamestate_games SET {count}"
            for count in ("revision = -5", "revision = x'00'", "epoch = 'a'")
        ),
        "UPDATE gamestate_pages SET data = 'text'",
        *(
            f"DELETE FROM gamestate_pages WHERE kind = '{kind}'"
            for kind in ("save", "anchor", "tail", "chunk")
        ),
        *(
            f"UPDATE gamestate_pages SET data = zeroblob(length(data)) WHERE kind = '{kind}'"
            for kind in ("save", "span64")
        ),
    ],
)
def test_a_damaged_or_newer_database_gives_an_error_and_no_wrong_world(opened, sqlite, damage):
    with opened(sqlite) as store:
        play(store, 120, Count())
    with closing(sqlite3.connect(sqlite)) as connection, connection:
        connection.execute(damage)
    with pytest.raises(StoreError, match=r"damaged|newer"):
        opened(sqlite).at(1)


def test_a_damaged_schema_gives_an_error(opened, sqlite):
    opened(sqlite).close()
    data = Path(sqlite).read_bytes()
    Path(sqlite).write_bytes(data.replace(b"NOT NULL", b"NOT \xceULL"))
    for call in (opened, Store.games):
        with pytest.raises(StoreError, match=r"games\.db"):
            call(sqlite)


def test_a_truncated_database_gives_an_error(opened, sqlite):
    with opened(sqlite) as store:
        play(store, 120)
    data = Path(sqlite).read_bytes()
    for size in range(100, len(data) - 4096, 3001):
        Path(sqlite).write_bytes(data[:size])
        with pytest.raises(StoreError):
            opened(sqlite)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ada:hunter2@/games?host={}",
        "postgres://ada:hunter2%zz@/games?host={}",
        "postgresql://ada:hunter2%40x@/games?host={}&bad=1",
        "postgresql://ada:hunter2@[/games?host={}",
        "postgresql:///games?host={}&password=hunter2",
        "postgresql:///games?host={}&password=hunter2%zz",
        "postgresql:///games?host={}&password=x@hunter2=y",
    ],
)
def test_no_error_shows_a_password(url, tmp_path):
    pytest.importorskip("psycopg")
    with pytest.raises(StoreError) as caught:
        Store.games(url.format(tmp_path.as_posix()))  # a socket in an empty folder
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None


@pytest.mark.parametrize("password", ["hun@ter2", "hun/ter2", "hun?ter2", "hun%40ter2", "hun:ter2"])
def test_no_piece_of_a_badly_escaped_password_is_shown(password):
    pytest.importorskip("psycopg")
    database = database_at(f"postgresql://ada:{password}@db:5432/games")  # connects only when it is used
    assert database.label == "postgresql://db:5432/games"
    assert "ter2" not in database._scrubbed(f"cannot resolve {password[4:]}@db, from {password}")
