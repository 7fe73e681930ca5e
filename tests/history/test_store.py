import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from gamestate import (
    GAME,
    Conflict,
    Pull,
    Refused,
    RuleError,
    Rules,
    Set,
    SetWay,
    Store,
    StoreError,
)
from gamestate.history.memory import MemoryBackend
from gamestate.history.steps import all_rows
from tests.history.game import Count, Note, Run, Stir, new_world, play, rules, running, score
from tests.house import ADA, BO, HALL, LAMP, YARD


def test_undo_and_redo_move_along_the_line_and_raise_the_revision(store):
    worlds = [store.world, *play(store, 3)]
    assert [store.undo(), store.undo(), store.redo()] == [worlds[2], worlds[1], worlds[2]]
    assert (store.position, store.length, store.revision) == (2, 3, 6)
    assert store.can_undo and store.can_redo


def test_there_is_nothing_to_undo_or_redo_at_the_start(store):
    assert not store.can_undo and not store.can_redo
    for move in (store.undo, store.redo):
        with pytest.raises(StoreError, match="nothing to"):
            move()
    assert store.revision == 0


def test_a_refused_or_failed_event_leaves_no_step_and_starts_no_line(store):
    play(store, 2)
    world = store.undo()
    store.rules = running([Set(GAME, "score", 5), Set("no(where)", "a", 1)])
    for event, error in ((Note("no"), Refused), (Run(), RuleError)):
        with pytest.raises(error):
            store.dispatch(event)
    assert (store.world, store.revision, store.length, len(store.lines())) == (world, 3, 2, 1)


def test_a_move_meant_for_another_revision_is_a_conflict(store):
    store.dispatch(Count(), expect=0)
    store.undo()
    with pytest.raises(Conflict, match=r"revision 0.*at 2"):
        store.dispatch(Count(), expect=0)
    assert score(store.world) == 0


def test_every_world_of_a_long_game_is_rebuilt(store):
    worlds = [store.world, *play(store, 600)]
    for n in (0, 599, 1, 512, 64, 63, 65, 300, 511, 600):
        assert store.at(n) == worlds[n]
    assert store.goto(3) == worlds[3]
    assert store.redo() == worlds[4]


def test_undo_gives_the_same_roll_and_branches_share_no_dice(store):
    rolled = store.dispatch(Stir(3)).after
    store.undo()
    play(store, 5, Stir(3))
    store.goto(0)
    assert store.dispatch(Stir(3)).after == rolled


@pytest.mark.parametrize("n", [-1, 2, 1.0, "1", None, True])
def test_a_position_that_is_not_on_the_line_is_refused(store, n):
    play(store, 1)
    for read in (store.at, store.goto, store.entry):
        with pytest.raises(StoreError):
            read(n)


@pytest.mark.parametrize("arguments", [(None, rules), (new_world(), None), (rules, new_world())])
def test_a_store_takes_a_world_and_rules(arguments):
    with pytest.raises(StoreError, match="must be of type"):
        Store(*arguments)


def test_a_closed_store_still_has_its_world_but_takes_no_move(store):
    with store:
        world = store.dispatch(Count()).after
    store.close()
    for call in (lambda: store.dispatch(Count()), store.undo, store.refresh, store.lines):
        with pytest.raises(StoreError, match="closed"):
            call()
    assert store.world == world


def test_a_rule_may_not_write_to_its_own_store(store):
    store.rules = Rules(rules)
    store.rules.on(Run)(lambda world, g, e: [store.dispatch(Count())][:0])
    with pytest.raises(StoreError, match="Emit"):
        store.dispatch(Run())
    assert store.at(store.length) == store.world and score(store.world) == 1


def test_threads_share_a_store(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: store.dispatch(Count()), range(300)))
    assert score(store.world) == store.length == 300
    assert score(store.at(7)) == 7


def test_an_actor_is_logged(store):
    store.dispatch(Pull(LAMP))
    store.dispatch(Count(), actor=BO)
    assert [store.entry(n).actor for n in (1, 2)] == [ADA, BO]


def test_dropped_worlds_are_collected():
    store = Store(new_world(), rules)
    early = [weakref.ref(world) for world in (store.world, *play(store, 10))]
    play(store, 400, Count())
    gc.collect()
    assert [ref() for ref in early] == [None] * 11


def test_an_old_step_holds_only_the_parts_of_a_record_that_changed():
    ballast = {f"setting {n}": n * 7919 for n in range(2000)}
    world = new_world().apply(*(Set(at, name, n) for name, n in ballast.items() for at in (ADA, HALL)))
    turns = [[Set(HALL, "setting 5", n), SetWay(HALL, "up", YARD if n % 2 else None)] for n in range(64)]
    store = Store(world, running(*turns))
    play(store, 64, Run())
    for n in range(64):
        store.dispatch(Stir(14 * n))
    assert sum(len(row) for _, _, row in all_rows(store._backend, store._backend.timeline)) < 128 * 250
    assert store.at(0) == world


def test_reading_a_world_costs_the_steps_from_now_or_from_the_last_one_read(monkeypatch):
    store, read, rows = Store(new_world(), rules), [], MemoryBackend.rows
    play(store, 1000, Count())
    monkeypatch.setattr(MemoryBackend, "rows", lambda *call: read.extend(found := rows(*call)) or found)
    assert [score(store.at(n)) for n in (990, 10, 11, 9, 999)] == [990, 10, 11, 9, 999]
    assert len(read) == 10 + 980 + 1 + 2 + 1


def test_a_copy_is_played_apart_and_can_be_written_back(store):
    worlds = [store.world, *play(store, 70)]
    twin = store.copy()
    twin.goto(10)
    branched = twin.dispatch(Count()).after
    assert (store.world, len(store.lines())) == (worlds[70], 1)
    twin.write_back()
    assert (store.world, store.lines()) == (branched, twin.lines())
    assert store.switch("main") == worlds[70]
    with pytest.raises(Conflict):
        twin.write_back()
    with pytest.raises(StoreError, match="not a copy"):
        store.write_back()
