import pytest

from gamestate import StoreError
from gamestate.history import Line
from tests.history.game import Count, play, score


def test_playing_on_after_an_undo_keeps_the_old_line(store):
    old = play(store, 3)[-1]
    store.goto(1)
    new = store.dispatch(Count()).after
    assert store.lines() == [Line("main", 3, 0, None), Line("line 2", 2, 1, "main")]
    assert not store.can_redo
    assert (store.switch("main"), store.position) == (old, 3)
    assert store.switch("line 2") == new


def test_a_line_can_be_named_and_its_branches_follow(store):
    play(store, 2)
    store.undo()
    store.dispatch(Count())
    store.name_line("Zoë's try")
    store.switch("main")
    store.name_line("first")
    assert store.lines() == [Line("first", 2, 0, None), Line("Zoë's try", 2, 1, "first")]


@pytest.mark.parametrize("name", ["main", "line 3", "", "a\0b", "\ud800", "x" * 201, 3])
def test_a_name_that_is_taken_or_unfit_is_refused(store, name):
    play(store, 1)
    store.undo()
    store.dispatch(Count())
    with pytest.raises(StoreError):
        store.name_line(name)
    assert (store.line, store.revision) == ("line 2", 3)


def test_an_unknown_line_suggests_a_near_one(store):
    with pytest.raises(StoreError, match=r"no line is named 'mian'.*main"):
        store.switch("mian")


def test_pruning_keeps_the_last_steps_and_the_lines_that_fork_from_them(store):
    for length in (10, 190, 200):
        play(store, length + 1 - store.position, Count())
        store.undo()
    store.prune(keep=20)
    assert (store.first, [line.name for line in store.lines()]) == (180, ["line 2", "line 3"])
    assert score(store.switch("line 2")) == 191
    assert score(store.goto(180)) == 180 and not store.can_undo
    with pytest.raises(StoreError, match="from 180 to 191"):
        store.at(179)
    with pytest.raises(StoreError, match="from 0 up"):
        store.prune(keep=-1)
