"""A history that moves between stores, a file that goes while it is open, and edits."""

import os
from pathlib import Path

import pytest

from gamestate import GAME, Grid, MissingGame, SettingError, Store, StoreError, Symbol, Tick, replay
from gamestate.history import Pool, SettingEdited
from tests.history.game import Count, new_world, rules


def branch(store):
    for event in (Count(), Tick(1), Tick(1), Count()):
        store.dispatch(event)
    store.goto(1)
    store.dispatch(Count())
    store.goto(1)


def test_a_copy_in_a_database_has_every_line_and_stands_where_play_does(store, tmp_path):
    branch(store)
    store.copy_to(tmp_path / "kept.db", "kept")
    with Store.open(tmp_path / "kept.db", rules, game="kept") as kept:
        assert (kept.world, kept.position, kept.lines()) == (store.world, 1, store.lines())
        assert kept.switch("main") == store.switch("main")
        assert kept.at(0) == store.at(0)
        kept.dispatch(Count())


def test_a_copy_never_replaces_a_game(opened, database):
    theirs, ours = opened(database), opened(None)
    branch(ours)
    with pytest.raises(StoreError, match="'default' already"):
        ours.copy_to(database)
    ours.copy_to(database, "ours")
    assert (Store.games(database), theirs.refresh(), theirs.length) == (["default", "ours"], new_world(), 0)


@pytest.mark.skipif(os.name == "nt", reason="Windows deletes no open file")
@pytest.mark.parametrize("is_pooled", [False, True])
@pytest.mark.parametrize("is_made_anew", [False, True])
def test_no_move_is_confirmed_in_a_file_that_has_gone(opened, sqlite, is_pooled, is_made_anew):
    with Pool(sqlite) as pool:
        store = opened(pool if is_pooled else sqlite)
        store.dispatch(Count())
        for file in Path(sqlite).parent.iterdir():
            file.unlink()
        other = is_made_anew and opened(sqlite)
        for _ in range(2):
            with pytest.raises(MissingGame):
                store.dispatch(Count())
        store.close()
    assert os.path.exists(sqlite) == is_made_anew
    assert not other or other.refresh() == new_world()


@pytest.mark.parametrize("written_back", [0, 1])
def test_a_copy_is_not_written_back_to_a_file_that_was_made_anew(opened, sqlite, written_back):
    twin = opened(sqlite).copy()
    twin.dispatch(Count())
    for _ in range(written_back):
        twin.write_back()
    os.remove(sqlite)
    other = opened(sqlite)
    other.dispatch(Tick(7))
    with pytest.raises(MissingGame):
        twin.write_back()
    assert opened(sqlite).world == other.world


@pytest.mark.parametrize("value", [7, None, (1, Symbol("a")), [{"$k": {1}}], Grid([[1, 2]])], ids=repr)
def test_an_edit_is_a_step_that_is_undone_and_replayed(store, value):
    store.dispatch(Count())
    before = store.world
    store.edit(GAME, "note", value)
    store.dispatch(Count())
    entry = store.why(GAME, "note")
    assert (entry.step, entry.rule, entry.event) == (2, None, SettingEdited(GAME, "note", value))
    assert store.world.setting(GAME, "note") == value
    assert replay(store.trace(), rules) is None
    store.undo()
    assert store.undo() == before


def test_a_bad_edit_leaves_no_step(opened):
    store = opened(None)
    with pytest.raises(SettingError):
        store.edit(GAME, "note", object())
    assert store.length == 0


def test_the_earliest_position_is_where_undo_stops(opened):
    store = opened(None)
    store.dispatch(Count())
    assert store.earliest == 0
    store.clear_undo()
    assert (store.first, store.earliest) == (0, 1)
