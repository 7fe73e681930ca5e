import sqlite3
from contextlib import closing
from enum import Enum
from functools import reduce
from types import MappingProxyType

import msgpack
import pytest

from gamestate import (
    GAME,
    Cancel,
    Carried,
    Define,
    Emit,
    Event,
    Make,
    MessageError,
    Move,
    Placed,
    Pull,
    Refused,
    Remove,
    Rules,
    Set,
    SettingError,
    Symbol,
    Tick,
    UnknownAddress,
    Wait,
)
from gamestate.history import UnknownEvent
from gamestate.history.game_rows import checksummed
from tests.history.game import Count, Note, Run, Stir, play, rules, running, score, sql
from tests.house import ADA, HALL, KEY, LAMP


class Mood(Enum):
    GLAD = "glad"


class Rich(Event):
    type: str
    mood: Mood
    things: list[Symbol]
    inner: Count | None = None


class CountTwice(Count):
    pass


def test_an_entry_gives_back_the_step(store):
    for n in range(70):
        step = store.dispatch(Stir(n * 15))
        entry = store.entry(n + 1)
        for field in ("event", "actor", "rule", "commands", "changes", "said"):
            assert getattr(entry, field) == getattr(step, field)
    assert str(store.entry(2)) == str(store.heading(2)) == "step 2: Stir(15), by the rule stir"


@pytest.mark.parametrize(
    "event", [Rich("t", Mood.GLAD, [LAMP], Count("me")), CountTwice(), Note({"a": [1, 1.0, LAMP]}), Tick(3)]
)
def test_a_games_own_events_come_back_as_they_were(store, event):
    store.rules = Rules(rules)
    store.rules.on(Rich)(lambda world, g, e: [])
    store.dispatch(event)
    assert store.entry(1).event == event


@pytest.mark.parametrize("value", [{1: 2}, {(1, 2): 3}, b"\xff", {1, 2}, (1, [2]), 2**63 - 1])
def test_an_event_with_any_value_that_can_be_stored_is_read_back(store, value):
    world = store.dispatch(Note(value)).after
    play(store, 300, Tick(1))
    assert store.at(1) == world
    assert store.entry(1).event == Note(value)


def test_a_command_may_hold_any_mapping(store):
    store.rules = running([Make("coin", HALL, MappingProxyType({"worth": 2}))])
    store.dispatch(Run())
    assert store.entry(1).commands == [Make("coin", HALL, {"worth": 2})]


def test_events_that_the_rules_do_not_know_are_listed_and_never_rerun(opened, database):
    store = opened(database, rules=running([Emit(Count("me"))]))
    store.dispatch(Run())
    stranger = opened(database, rules=Rules())
    entry = stranger.entry(1)
    assert score(stranger.world) == 1
    assert entry.event == UnknownEvent("Run", {})
    assert str(entry.commands[0]) == "Emit(Count('me'), None)"


def test_why_names_the_last_change_before_now(store):
    for _ in range(2):
        store.dispatch(Pull(LAMP))
        play(store, 100, Count())
    entry = store.why(LAMP, "on")
    assert (entry.step, entry.event, entry.rule) == (102, Pull(LAMP), "switch")
    store.goto(101)
    assert store.why(str(LAMP), "on").step == 1
    assert store.why(LAMP, "colour") is None


def test_why_names_the_rule_of_an_emitted_event_or_a_waiting_list(store):
    store.rules = running([Emit(Pull(LAMP)), Set(LAMP, "seen", True), Wait(5), Set(GAME, "score", 9)])
    store.dispatch(Run())
    store.dispatch(Tick(5))
    assert [store.why(LAMP, name).rule for name in ("on", "seen")] == ["switch", "run"]
    assert (store.why(GAME, "score").event, store.why(GAME, "score").rule) == (Tick(5), "waiting")


def test_why_follows_defaults_making_removal_and_moves(store):
    coin = HALL.child("coin", 1)
    store.rules = running(
        [Define("coin", {"worth": 1})],
        [Make("coin", HALL)],
        [Set(coin, "worth", 1), Define("lamp", {"on": True})],
        [Move(KEY, Carried(ADA))],
        [Remove(coin)],
    )
    play(store, 4, Run())
    asked = [(coin, "worth"), (LAMP, "on"), (KEY, "where")]
    assert [store.why(*question).step for question in asked] == [2, 3, 4]
    store.dispatch(Run())
    assert store.why(coin, "worth").step == 5


def test_why_of_an_unknown_address_suggests_a_near_one(store):
    with pytest.raises(UnknownAddress, match=r"lamp\(1\)"):
        store.why("house(hall)(lamp(2))", "on")


@pytest.mark.parametrize("value", [object(), 2**70, float("nan"), "\ud800", {1j}, Tick(1), Placed(HALL)])
def test_an_event_that_could_not_be_read_back_is_never_made(value):
    for held in (value, [value], {"a": (value,)}):
        with pytest.raises(MessageError, match=r"Note\.value"):
            Note(held)


@pytest.mark.parametrize("name", ["\ud800", ("a", 2**70)])
def test_a_timers_name_that_could_not_be_logged_is_refused(name):
    with pytest.raises(MessageError, match=r"Cancel\.name"):
        Cancel(name)


def test_events_that_nest_too_deep_together_make_no_step(store):
    class Wrap(Event):
        inner: Event

    store.rules = Rules(rules)
    store.rules.on(Wrap)(lambda world, g, e: [Set(GAME, "score", 1)])
    with pytest.raises(SettingError, match="nests over"):
        store.dispatch(Wrap(Note(reduce(lambda inner, _: [inner], range(64), 1))))
    assert (store.position, score(store.world)) == (0, 0)


def test_a_refusal_in_any_text_is_logged_for_a_list_that_it_drops(store):
    def refuse(world, g, e):
        raise Refused("\ud800")

    store.rules = running([Wait(1), Emit(Count())]).replace("count", refuse)
    for event in (Run(), Tick(1)):
        store.dispatch(event)
    assert "\\ud800" in store.entry(2).dropped[0]


@pytest.mark.parametrize("fields", [{"$unrecorded": "it cannot be saved"}, {"value": float("nan")}])
def test_an_event_that_an_earlier_release_could_not_store_is_listed(opened, sqlite, fields):
    with opened(sqlite) as store:
        store.dispatch(Count())
        [(row,)] = sql(store, "SELECT data FROM gamestate_steps")
    _, actor, rule, log, *rest = msgpack.unpackb(row[5:])
    event = {"type": "Note", **fields}
    log += [
        [rule, {"type": "Emit", "event": event}],
        [rule, {"type": "Set", "$unrecorded": "it cannot be saved"}],
    ]
    old = checksummed(b"c" + msgpack.packb([event, actor, rule, log, *rest]))
    with closing(sqlite3.connect(sqlite)) as connection, connection:
        connection.execute("UPDATE gamestate_steps SET data = ?", (old,))
    store = opened(sqlite)
    entry = store.entry(1)
    assert (entry.event.name, [type(command) for command in entry.commands]) == ("Note", [Set, Set, Emit])
    assert (score(store.world), score(store.undo())) == (1, 0)
