"""Ctrl-C at each call and each line of history's code, in every public call.

By default an even sample of those points is tried. GAMESTATE_TEST_INTERRUPTS=all tries every one.
"""

import os
import random
import signal
import sys
from contextlib import nullcontext, suppress
from functools import reduce
from itertools import count
from pathlib import Path

import pytest

import gamestate.history
from gamestate import GAME, Store, Tick, patch
from tests.history.game import Count, Stir, new_world, rules, score

FOLDER = str(Path(gamestate.history.__file__).parent)
START = new_world()
# An interrupt that lands while a generator is being collected is reported and ignored.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


def written_back(store):
    twin = store.copy()
    twin.dispatch(Count())
    return twin.write_back


def after_undo(store, event):
    store.undo()
    store.dispatch(Tick(5))
    return lambda: store.dispatch(event)


CALLS = {  # each prepares a store, and gives the call to interrupt
    "dispatch": lambda store: lambda: store.dispatch(Stir(3)),
    "idle tick": lambda store: lambda: store.dispatch(Tick(1)),
    "idle tick after undo": lambda store: after_undo(store, Tick(1)),
    "branch": lambda store: after_undo(store, Count()),
    "undo": lambda store: store.undo,
    "redo": lambda store: store.undo() and store.redo,
    "goto": lambda store: lambda: store.goto(0),
    "switch": lambda store: lambda: store.switch("main"),
    "prune": lambda store: lambda: store.prune(keep=1),
    "clear_undo": lambda store: store.clear_undo,
    "name_line": lambda store: lambda: store.name_line("mine"),
    "write_back": written_back,
    "refresh": lambda store: store.refresh,
    "at": lambda store: lambda: store.at(1),
    "entry": lambda store: lambda: (store.entry(2), store.heading(3), store.lines()),
    "why": lambda store: lambda: store.why(GAME, "score"),
    "trace": lambda store: store.trace,
    "copy": lambda store: store.copy,
    "subscribe": lambda store: lambda: store.subscribe(GAME, len)(),
    "close": lambda store: store.close,
}


def interrupted(call, point):
    """How many points the call passed, and the interrupt, whose traceback keeps every frame alive as a REPL would."""
    points, tracer = count(), sys.gettrace()

    def trace(frame, event, _):
        if frame.f_code.co_filename.startswith(FOLDER):
            if event in ("call", "line") and next(points) == point:
                raise KeyboardInterrupt
            return trace

    sys.settrace(trace)
    try:
        call()
    except KeyboardInterrupt as interrupt:
        return point, interrupt
    finally:
        sys.settrace(tracer)
    return next(points), None


def sample(points, database):
    size = 25 if database is None else 2 if "://" in database else 5
    is_all = os.environ.get("GAMESTATE_TEST_INTERRUPTS") == "all"
    return range(points) if is_all else range(points - 1, 0, -max(1, points // size))


def history(store):
    return (
        store.lines(),
        store.world,
        store.position,
        [store.at(n) for n in range(store.first, store.length + 1)],
    )


@pytest.fixture
def impatient(monkeypatch):
    """A lock that an interrupt left held then fails the test at once. Every write checkpoints."""
    monkeypatch.setattr("gamestate.history.sqlite.TIMEOUT", 2)
    monkeypatch.setattr("gamestate.history.postgres.TIMEOUT", 2)
    monkeypatch.setattr("gamestate.history.sqlite._MAX_WAL", 0)


def playing(database, name, **options):
    if database is None:
        return Store(START, rules, **options)
    return Store.open(database, rules, name, START, synchronous=False)


@pytest.mark.parametrize("name", CALLS)
def test_an_interrupted_call_is_whole_or_unmade_and_the_store_plays_on(
    anywhere, frequent_snapshots, impatient, name
):
    def prepared(game):
        store, heard = playing(anywhere, game), []
        store.subscribe(None, heard.append)
        for event in (Count(), Stir(3), None, Count("b"), Tick(1)):
            store.dispatch(event) if event else store.undo()
        return store, heard, CALLS[name](store)

    store, _, call = prepared("whole")
    with store:
        before = history(store.copy())
        points, _ = interrupted(call, None)
        outcomes = before, before if name == "close" else history(store)
    assert points > 3
    for point in sample(points, anywhere):
        store, heard, call = prepared(f"at {point}")
        with store:
            _, _interrupt = interrupted(call, point)
            if store._is_closed:
                continue
            assert history(store) in outcomes, point
            store.dispatch(Count(), expect=store.revision)
            assert reduce(patch, heard, START) == store.world, point
            with playing(anywhere, f"at {point}") if anywhere else nullcontext(store.copy()) as fresh:
                assert history(fresh) == history(store), point


@pytest.mark.parametrize("name", ["undo", "redo", "goto", "entry"])
def test_an_interrupt_is_never_ignored(name):
    def prepared():
        store = playing(None, "")
        for event in (Count(), Count(), None, Count("b"), Tick(1), Count(), Tick(1)):
            store.dispatch(event) if event else store.undo()
        return CALLS[name](store)

    points, _ = interrupted(prepared(), None)
    assert [point for point in range(points) if interrupted(prepared(), point)[1] is None] == []


def test_an_interrupt_while_memory_is_freed_loses_only_old_steps():
    def prepared():
        store = playing(None, "", memory=3000)
        while store._backend.size < 2800:
            store.dispatch(Count())
        return store

    store = prepared()
    points, _ = interrupted(lambda: store.dispatch(Count()), None)
    assert store.first > 0
    for point in sample(points, None):
        store = prepared()
        interrupted(lambda store=store: store.dispatch(Count()), point)
        for _ in range(2):
            assert all(score(store.at(n)) == n for n in range(store.first, store.length + 1))
            store.dispatch(Count())


@pytest.mark.parametrize("name", ["open", "create", "games", "delete", "backup"])
def test_an_interrupted_call_on_a_database_leaves_no_lock_and_no_half_game(
    database, impatient, tmp_path, name
):
    copies = (tmp_path / f"{n}.db" for n in count())
    call = {
        "open": lambda: playing(database, "spare"),
        "create": lambda: playing(database, "spare"),
        "games": lambda: Store.games(database),
        "delete": lambda: Store.delete(database, "spare"),
        "backup": lambda: Store.backup(database, next(copies)),
    }[name]

    def attempt(point):
        playing(database, "spare").close()
        if name == "create":
            Store.delete(database, "spare")
        results = []
        points, _interrupt = interrupted(lambda: results.append(call()), point)
        store.dispatch(Count())
        with playing(database, "spare") as spare:
            assert spare.world == START
        for result in results:
            if isinstance(result, Store):
                result.close()
        return points

    with playing(database, "kept") as store:
        for point in sample(attempt(None), database):
            attempt(point)
        assert score(store.refresh()) == store.length > 2


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX")
def test_real_signals_which_also_land_in_the_driver_lose_no_acknowledged_move(database, impatient):
    def interrupt(*_):
        fired.append(True)  # which ends the loop even if the interrupt lands where it is ignored
        raise KeyboardInterrupt

    dice, fired, handler = random.Random(1), [], signal.signal(signal.SIGALRM, interrupt)
    try:
        with playing(database, "default") as store:
            for _ in range(1500 if os.environ.get("GAMESTATE_TEST_INTERRUPTS") == "all" else 40):
                acknowledged = score(store.dispatch(Count()).after)
                fired.clear()
                with suppress(KeyboardInterrupt):
                    signal.setitimer(signal.ITIMER_REAL, dice.uniform(1e-5, 3e-3))
                    while not fired:
                        acknowledged = score(store.dispatch(Count()).after)
                        store.refresh()
                assert acknowledged <= score(store.world) <= acknowledged + 1
            last = store.dispatch(Count()).after
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
    with playing(database, "default") as store:
        assert (store.world, store.length) == (last, score(last))


def test_a_subscriber_that_is_interrupted_keeps_no_other_from_hearing(store):
    heard, calls = [], count()

    def fragile(changes):
        if next(calls) == 0:
            raise KeyboardInterrupt

    for subscriber in (heard.append, fragile, heard.append):
        store.subscribe(GAME, subscriber)
    with pytest.raises(KeyboardInterrupt):
        store.dispatch(Count())
    store.dispatch(Count())
    assert [changes[-1].new for changes in heard] == [1, 1, 2, 2]


def test_a_connection_that_an_interrupt_left_half_closed_is_made_again(opened, database):
    store = opened(database)
    close = store._backend.database.close
    for point in range(interrupted(close, None)[0]):
        store.dispatch(Count())
        interrupted(close, point)
    assert store.dispatch(Count()).after == opened(database).world
