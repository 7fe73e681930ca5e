import os
import traceback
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
    Set,
    Store,
    StoreError,
    Tick,
    Unset,
    dumps,
    save,
)
from gamestate.history import is_database
from gamestate.history.connection import Database
from gamestate.history.databases import database_at
from gamestate.saves import snapshots
from tests.history.game import Count, Run, Stir, new_world, play, rules, running, score, sql
from tests.house import HALL, LAMP, YARD, house

LAYERS = "SELECT count(*) FROM gamestate_pages WHERE kind = 'layer'"


@pytest.fixture
def big(monkeypatch):
    """Any world counts as too big to save during play."""
    monkeypatch.setattr("gamestate.history.snapshot.MAX_SAVED_IN_PLAY", 0)


@pytest.fixture
def saves(monkeypatch):
    """The worlds that have been saved whole."""
    saved, whole_save = [], snapshots.whole_save
    monkeypatch.setattr(snapshots, "whole_save", lambda world: saved.append(world) or whole_save(world))
    return saved


@pytest.fixture
def traffic(monkeypatch):
    """For each statement, how many bytes of data it sent or fetched."""
    sizes, run = [], Database.run

    def measured(database, statement, values=(), **options):
        result = run(database, statement, values, **options)
        rows = [values, *(result if isinstance(result, list) else ())]
        sizes.append(sum(len(value) for row in rows for value in row if isinstance(value, bytes)))
        return result

    monkeypatch.setattr(Database, "run", measured)
    return sizes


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


@pytest.mark.parametrize("moves", [1, 256])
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
    play(one, 130, Count("other"))
    with pytest.raises(Conflict):
        other.at(5)


def test_closing_after_many_changes_writes_a_save_that_other_writers_can_branch_behind(opened, database, big):
    one = opened(database)
    worlds = play(one, 300, Stir(3))
    stale = opened(database)
    stale.undo()
    one.refresh()
    one.redo()
    other = opened(database)
    assert sql(other, LAYERS) == [(1,)]
    one.close()
    assert sql(other, LAYERS) == [(0,)]
    with pytest.raises(Conflict):
        stale.dispatch(Count())
    other.goto(5)
    other.dispatch(Count())
    assert opened(database).world == other.world
    assert opened(database).switch("main") == worlds[-1]


def test_opening_reads_little_of_a_long_history_and_a_move_writes_little(opened, sqlite, traffic):
    store = opened(sqlite)
    play(store, 2000, Count())
    assert len(traffic) < 2000 * 4.1 and sum(traffic) < 2000 * 250
    traffic.clear()
    assert score(opened(sqlite).world) == 2000
    assert len(traffic) < 30 and sum(traffic) < 256 * 200


def test_a_server_that_opens_moves_once_and_closes_does_no_more_as_the_game_goes_on(
    opened, sqlite, traffic, saves, monkeypatch
):
    monkeypatch.setattr("gamestate.history.snapshot.EVERY", 16)
    costs = []
    for _ in range(3):
        traffic.clear()
        for _ in range(51):
            with opened(sqlite) as store:
                store.dispatch(Count())
        costs.append(sum(traffic))
    assert costs[2] < 1.1 * costs[0] and len(saves) == 1 and score(store.world) == 153


def coining(keep):
    """Rules whose every `Run` makes a coin, and removes the last one unless they keep it."""
    extended = Rules(rules)
    extended.on(Run, name="coin")(
        lambda world, g, e: [Make("coin", HALL), *map(Remove, () if keep else world.find("coin"))]
    )
    return extended


@pytest.mark.parametrize("keep", [True, False])
def test_without_a_close_opening_reads_no_more_than_the_world_is_worth(opened, database, keep, traffic):
    store = opened(database, rules=coining(keep))
    worlds = play(store, 1050, Run())
    traffic.clear()
    fresh = opened(database)
    assert sum(traffic) < 20_000 + 2 * len(dumps(store.world))
    assert (fresh.world, fresh.revision, fresh.goto(7)) == (worlds[-1], 1050, worlds[6])
    assert fresh.dispatch(Count()).after == opened(database).world


def test_moves_among_the_same_few_records_never_write_a_save(opened, sqlite, saves):
    with opened(sqlite) as store:
        play(store, 2100, Count())
    assert saves == [new_world()]


def test_no_move_that_adds_to_a_big_world_writes_a_save(opened, sqlite, big, saves):
    store = opened(sqlite, rules=coining(keep=True))
    play(store, 1100, Run())
    assert saves == [new_world()] and opened(sqlite).world == store.world


def test_the_layers_of_a_big_world_that_keeps_changing_do_not_grow_for_ever(
    opened, sqlite, big, frequent_snapshots
):
    start = new_world().apply(*[Make("coin", HALL)] * 20)
    turns = [[Set(coin, "worth", n) for coin in start.find("coin")] for n in range(200)]
    store = opened(sqlite, start, running(*turns))
    play(store, 200, Run())
    assert sql(store, LAYERS)[0][0] < 12 and opened(sqlite).world == store.world


def test_a_save_that_cannot_be_written_costs_no_move(opened, database, monkeypatch):
    store, tried = opened(database, rules=coining(keep=True)), []

    def failing(world):
        tried.append(world)
        raise SaveError("it is too large")

    monkeypatch.setattr(snapshots, "whole_save", failing)
    play(store, 300, Run())
    assert tried and opened(database).world == store.world


def test_a_far_switch_and_steady_pruning_write_no_save(opened, sqlite, saves):
    store = opened(sqlite)
    for _ in range(200):
        play(store, 2, Count())
        store.undo()
    assert store.switch("main") == opened(sqlite).world
    for _ in range(100):
        store.dispatch(Count())
        store.prune(keep=20)
    assert len(saves) == 1 and opened(sqlite).world == store.world


def test_pruning_and_deleting_free_their_rows(opened, database):
    store = opened(database)
    for _ in range(3):
        play(store, 100, Count())
        store.undo()
    store.prune(keep=5)
    assert score(opened(database).goto(292)) == 292
    assert sql(store, "SELECT count(*) FROM gamestate_steps") == [(6,)]
    assert sql(store, "SELECT kind FROM gamestate_pages ORDER BY 1") == [("layer",), ("line",), ("save",)]
    Store.delete(database, "default")
    assert sql(store, "SELECT game FROM gamestate_pages UNION SELECT game FROM gamestate_steps") == []


def test_pruning_keeps_a_big_world_level_while_things_come_and_go(opened, sqlite, big):
    store, sizes = opened(sqlite, rules=coining(keep=False)), []
    for _ in range(200):
        play(store, 5, Run())
        store.prune(keep=10)
        sizes += sql(store, "SELECT sum(length(data)) FROM gamestate_pages")[0]
    assert max(sizes) < 4096 + 2 * len(dumps(store.world))


def test_a_move_waits_for_the_disk_by_default(database):
    with Store.open(database, rules, start=new_world()) as store:
        ask = "SHOW synchronous_commit" if "://" in database else "PRAGMA synchronous"
        assert sql(store, ask) in ([("on",)], [(2,)])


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
        "dbname=games password=hunter2",
        "password = hunter2",
        None,
        b"games.db",
        *["\ud800.db"] * (os.name == "posix"),
    ],
)
def test_what_is_neither_a_file_nor_postgresql_is_refused(place, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StoreError) as caught:
        Store.open(place, rules, start=new_world())
    assert "hunter2" not in str(caught.value) and list(tmp_path.iterdir()) == []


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
    assert "ter2" not in database._reason(OSError(f"cannot resolve {password[4:]}@db, from {password}"))


def test_closing_after_a_prune_drops_a_save_that_is_out_of_date(tmp_path):
    start = new_world().apply(Set(HALL, "map", "." * 500_000))
    with Store.open(tmp_path / "a.db", running([Unset(HALL, "map")]), start=start) as store:
        store.dispatch(Run())
        store.prune(0)
    with Store.open(tmp_path / "a.db", rules) as store:
        assert sql(store, "SELECT sum(length(data)) FROM gamestate_pages")[0][0] < 5000


def test_a_move_that_landed_is_not_called_lost_after_a_write_back(tmp_path, monkeypatch):
    store, run = Store.open(tmp_path / "a.db", rules, start=new_world()), Database.run

    def lose_the_answer(database, statement, *values, **options):
        rows = run(database, statement, *values, **options)
        if statement == "COMMIT":
            monkeypatch.undo()
            with Store.open(tmp_path / "a.db", rules) as other:
                other.copy().write_back()
            raise StoreError("connection lost")
        return rows

    monkeypatch.setattr(Database, "run", lose_the_answer)
    with store, pytest.raises(StoreError, match="may have been kept"):
        store.dispatch(Count())


def test_the_largest_clock_is_stored_in_a_folder_with_an_equals_sign(tmp_path):
    (folder := tmp_path / "saves user=ann").mkdir()
    with Store.open(folder / "a.db", rules, start=new_world()) as store:
        store.dispatch(Tick(2**63 - 2))
    with Store.open(folder / "a.db", rules) as store:
        assert store.world.clock == 2**63 - 2
