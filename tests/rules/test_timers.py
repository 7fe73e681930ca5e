import logging

import pytest

import gamestate as gs
from gamestate import GAME, Cancel, Emit, Event, Pull, Refused, RuleError, Rules, Say, Set, Store, Tick, Wait
from gamestate.upgrades import compose, rename_event, reshape_event
from tests.house import ADA, BO, HALL, KEY, LAMP, YARD, house
from tests.rules.test_rules import Ping, answering

WORLD = house()


def said(world, ms, rules=None):
    return (rules or Rules()).step(world, Tick(ms)).said


def reloaded(world):
    assert gs.from_json(gs.to_json(world)) == world == gs.patch(WORLD, gs.diff(WORLD, world))
    return gs.loads(gs.dumps(world))


def refuse(world, g, e):
    raise Refused("No.")


def test_a_named_wait_replaces_its_namesake_and_cancel_drops_it():
    world = WORLD.apply(Wait(5, name="fuse"), Say("old")).apply(Wait(5), Say("other"))
    world = reloaded(world.apply(Wait(5, name="fuse"), Say("new")))
    assert [held.name for held in world.waiting] == [None, "fuse"]
    assert said(world, 5) == ["other", "new"]
    assert said(reloaded(world.apply(Cancel("fuse"), Cancel("none"))), 5) == ["other"]
    assert said(world.apply(Wait(1, name="fuse")), 5) == ["other"]


def test_lists_keep_their_order_when_one_between_them_is_cancelled():
    world = WORLD
    for name in "abcde":
        world = world.apply(Wait(5, name=name), Say(name))
    world = reloaded(world.apply(Cancel("a"), Cancel("c"))).apply(Wait(5), Say("f"))
    assert said(world, 5) == list("bdef")


def test_a_list_can_cancel_one_that_is_due_at_the_same_moment():
    world = WORLD.apply(Wait(5), Cancel("b")).apply(Wait(5, name="b"), Say("b"))
    assert said(world, 5) == []


def test_a_list_keeps_its_name_through_later_waits():
    world = WORLD.apply(Wait(1, name="poison"), Say("one"), Wait(1), Say("two"))
    halfway = Rules().step(world, Tick(1)).after
    assert (said(halfway, 1), said(halfway.apply(Cancel("poison")), 1)) == (["two"], [])


@pytest.mark.parametrize(
    ("commands", "on_ping", "survives"),
    [
        ([gs.Flip(LAMP)], None, True),
        ([Emit(Ping())], lambda world, g, e: [Set(GAME, "by", g.actor)], True),
        ([gs.Go(HALL)], None, False),
        ([Emit(Ping(), actor=BO)], lambda world, g, e: [], False),
        ([Emit(Ping())], lambda world, g, e: [Say(world[g.actor].template)], False),
        ([Emit(Ping())], lambda world, g, e: [Set(g.actor, "kills", 1)], False),
    ],
)
def test_a_list_outlives_its_starter_unless_it_needs_them(commands, on_ping, survives):
    rules = answering(Pull, [Wait(1), Say("a"), Wait(1), *commands, Say("b")])
    rules.on(Ping)(on_ping or refuse)
    world = rules.step(WORLD, Pull(YARD), actor=BO).after.apply(gs.Remove(BO))
    step = rules.step(reloaded(world), Tick(2))
    assert (step.said, len(step.dropped)) == ((["a", "b"], 0) if survives else (["a"], 1))
    assert step.after.place_of(ADA) == HALL and step.after.setting(GAME, "by") in (BO, None)


@pytest.mark.parametrize(
    "failing", [Emit(Ping()), gs.Remove("gone"), gs.Make("lamp", "gone"), Emit(Pull("house(hall)(lamp(2))"))]
)
def test_a_list_that_is_refused_or_names_what_is_gone_is_dropped_whole_and_recorded(failing, caplog):
    world = WORLD.apply(Wait(1), Say("no"), Set(GAME, "x", 1), failing).apply(Wait(2), Say("yes"))
    store = Store(world, answering(Ping, refuse))
    with caplog.at_level(logging.WARNING, "gamestate"):
        step = store.dispatch(Tick(2))
    assert step.said == ["yes"] and step.after[GAME].settings == {} and not step.after.waiting
    assert [*step.dropped] == [*store.entry(1).dropped] == caplog.messages and len(step.dropped) == 1


@pytest.mark.parametrize(
    "bug",
    [
        lambda world, g, e: 1 / 0,
        lambda world, g, e: [Say(world["house(typo)"].template)],
        lambda world, g, e: [gs.Flip("house(typo)")],
        lambda world, g, e: [gs.Flip(KEY)],
        lambda world, g, e: "no list",
        lambda world, g, e: [Wait(0), Emit(e)],
    ],
)
def test_a_bug_under_a_waiting_list_is_raised_and_the_list_waits_on(bug, monkeypatch):
    monkeypatch.setattr("gamestate.rules.executor.MAX_COMMANDS", 200)
    store = Store(WORLD.apply(Wait(1), Say("boom"), Emit(Ping())), answering(Ping, bug))
    with pytest.raises(RuleError):
        store.dispatch(Tick(1))
    store.rules = answering(Ping, [])
    assert store.dispatch(Tick(1)).said == ["boom"]


def test_a_tick_that_passes_too_many_repeats_is_refused(monkeypatch):
    monkeypatch.setattr("gamestate.rules.executor.MAX_COMMANDS", 200)
    rules = answering(Ping, [Wait(1), Emit(Ping())])
    beating = rules.step(WORLD, Ping()).after
    with pytest.raises(gs.LimitError, match="smaller steps"):
        rules.step(beating, Tick(10**9))
    assert not rules.step(beating, Tick(50)).dropped


def heal(name="Heal", **fields):
    """A class of event, and rules that say its fields."""
    event = type(Event)(name, (Event,), {"__annotations__": fields})
    return event, answering(event, lambda world, g, e: [Say(str(e))])


OLD, OLD_RULES = heal(who=gs.Symbol)
WAITING = WORLD.apply(Wait(9), Emit(OLD(ADA)))
CHANGES = [
    (heal(who=gs.Symbol, type=int), reshape_event("Heal", lambda old: old | {"type": 3}), f"Heal({ADA}, 3)"),
    (heal(), reshape_event("Heal", lambda old: {}), "Heal()"),
    (heal(who=int), reshape_event("Heal", lambda old: {"who": 1}), "Heal(1)"),
    (heal("Mend", who=gs.Symbol), rename_event("Heal", "Mend"), f"Mend({ADA})"),
    (heal("Mend"), reshape_event("Heal", lambda old: None), None),
]


@pytest.mark.parametrize(("new", "step", "words"), CHANGES)
def test_rules_refuse_a_waiting_event_that_they_cannot_read_until_it_is_upgraded(new, step, words, tmp_path):
    path, rules = tmp_path / "games.db", new[1]
    Store.open(path, OLD_RULES, start=WAITING).close()
    played = OLD_RULES.step(WAITING, Tick(1)).after
    for meet in (
        lambda: Store.open(path, rules, upgrades={1: compose()}),
        lambda: Store.open(path, rules),
        lambda: Store(played, rules),
        lambda: rules.step(played, gs.Leave(HALL, "N")),
        lambda: rules.step(reloaded(WAITING), Tick(1)),
    ):
        with pytest.raises(gs.UpgradeError, match=r"9 ms.*Heal.*reshape_event"):
            meet()
    with Store.open(path, rules, upgrades={1: step}) as store:
        assert store.dispatch(Tick(9)).said == ([words] if words else [])


def test_a_rule_for_a_place_still_answers_a_list_whose_starter_is_gone():
    rules = Rules()
    rules.on(Pull, name="starts")(lambda world, g, e: [Wait(5), Emit(Ping())])
    rules.on(Ping, at=YARD, name="in_the_yard")(lambda world, g, e: [Say("boom")])
    world = rules.step(WORLD, Pull(BO), actor=BO).after.apply(gs.Remove(BO))
    assert said(reloaded(world), 5, rules) == ["boom"]


def test_an_event_with_no_rule_can_wait_and_is_dropped_when_it_is_due():
    rules = Rules()
    rules.on(Pull)(lambda world, g, e: [Wait(5), Emit(Ping())])
    step = rules.step(reloaded(rules.step(WORLD, Pull(LAMP)).after), Tick(5))
    assert len(step.dropped) == 1 and step.after.waiting == []


@pytest.mark.parametrize("ending", [[Cancel("fuse")], [Wait(9, name="fuse"), Say("new")]])
def test_a_running_list_can_be_cancelled_or_replaced_by_an_event_that_it_raises(ending):
    rules = Rules()
    rules.on(Ping)(lambda world, g, e: ending)
    world = WORLD.apply(Wait(1, name="fuse"), Emit(Ping()), Wait(1), Say("old"))
    assert said(world, 20, rules) == ["new"] * (len(ending) - 1)


def test_a_cancel_that_is_taken_back_leaves_a_running_list_alone():
    def try_to_cancel(world, g, e):
        with pytest.raises(Refused):
            g.do(Cancel("fuse"), Emit(Pull(LAMP)))
        return []

    world = WORLD.apply(Wait(1, name="fuse"), Emit(Ping()), Wait(1), Say("boom"))
    assert said(world, 2, answering(Ping, try_to_cancel)) == ["boom"]


def test_a_rule_named_waiting_is_not_taken_for_a_waiting_list():
    def waiting(world, g, e):
        return [Set("nowhere", "n", 1)]

    rules = Rules()
    rules.on(Ping)(waiting)
    for world, event in ((WORLD, Ping()), (WORLD.apply(Wait(1), Emit(Ping())), Tick(1))):
        with pytest.raises(RuleError, match="the rule waiting gave"):
            rules.step(world, event)


def test_a_rules_own_error_names_the_rule_whatever_its_words():
    def judge(world, g, e):
        raise RuleError("the rule of three is broken")

    rules = Rules()
    rules.on(Ping)(judge)
    with pytest.raises(RuleError, match="the rule judge failed"):
        rules.step(WORLD, Ping())
