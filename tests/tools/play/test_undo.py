from gamestate import GAME, Rules, Store, Tick, WorldBuilder
from gamestate.tools.play.undo import move_by


def edited(times):
    store = Store(WorldBuilder(seed=1).build(), Rules())
    for number in range(times):
        store.edit(GAME, "number", number)
    return store


def test_it_goes_as_far_as_play_can():
    store = edited(3)
    moves = [(move_by(store, steps), store.position) for steps in (1, -2, -9, -1, 9)]
    assert moves == [(False, 3), (True, 1), (True, 0), (False, 0), (True, 3)]


def test_the_ticks_after_an_undo_take_one_undo_and_leave_redo():
    store = edited(2)
    move_by(store, -1)
    store.dispatch(Tick(5))
    assert move_by(store, -1)
    assert (store.position, store.world.clock, store.can_redo) == (1, 0, True)


def test_what_is_final_stays():
    store = edited(2)
    store.clear_undo()
    assert not move_by(store, -1)
