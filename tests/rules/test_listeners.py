"""Notices say what happened, and every listener of an event runs after its rule's commands."""

import sys
from types import ModuleType

import pytest

import gamestate as gs
from gamestate import Emit, Event, Notice, Remove, Rules, Say, Symbol, Template, Tick, Wait
from gamestate.tools import Profiler, solve


class Beast(Template):
    hp: int = 3


class Wolf(Beast): ...


class Poke(Event):
    beast: Symbol


class Jab(Poke): ...


class Hurt(Notice):
    beast: Symbol


class Howl(Notice):
    pitch: int = 0


class Upgraded(Notice):
    """History has an event of this name."""


def new_world():
    b = gs.WorldBuilder(seed=1)
    b.way(b.place("den", "room"), "N", b.place("wood", "room"))
    b.make(Wolf(), at="den", id="wolf")
    b.make(Beast(), at="den", id="hare")
    b.play_as(b.make(gs.Person(), at="den", id="me"))
    return b.build()


def answering(*commands):
    rules = Rules()
    rules.on(Poke)(lambda world, g, e: list(commands))
    return rules


def saying(text, *more):
    return lambda world, g, e: [Say(text), *more]


def test_listeners_run_as_registered_after_the_rule_and_all_that_it_raises():
    rules = answering(Say("rule"), Emit(Howl()), Say("rest"))
    rules.after(Poke)(saying("first", Emit(Howl())))
    rules.after(Jab, Wolf)(saying("second"))
    rules.after(Poke, "person")(saying("never"))
    rules.after(Event, Beast)(saying("third"))
    rules.after(Howl)(saying("howl"))
    step = rules.step(new_world(), Jab("wolf"))
    assert step.said == ["rule", "howl", "rest", "first", "howl", "second", "third"]
    assert "second" not in rules.step(new_world(), Jab("hare")).said


def test_a_listener_sees_the_world_so_far_and_may_write_and_return_none():
    rules = answering(gs.Set("wolf", "hp", 10))

    def double(world, g, e):
        g.get("wolf", Wolf).hp = 2 * world.get("wolf", Wolf).hp

    rules.after(Poke)(double)
    rules.after(Poke)(double)
    assert rules.step(new_world(), Poke("wolf")).after.setting("wolf", "hp") == 40


def test_a_listener_is_no_answer_and_its_refusal_undoes_the_step():
    rules = Rules()
    rules.after(Poke)(saying("heard"))
    assert rules.available(new_world()) == [gs.Leave("den", "N")]
    with pytest.raises(gs.Refused, match="no rule"):
        rules.step(new_world(), Poke("wolf"))

    def refuse(world, g, e):
        raise gs.Refused("No.")

    rules.on(Poke)(saying("rule"))
    rules.after(Poke)(refuse)
    with pytest.raises(gs.Refused, match="No"):
        rules.step(new_world(), Poke("wolf"))


def test_built_in_events_have_listeners_with_no_rule():
    rules = Rules()
    for event in (gs.Leave, gs.Arrive, Tick):
        rules.after(event)(saying(event.__name__))
    assert rules.step(new_world(), gs.Leave("den", "N")).said == ["Arrive", "Leave"]
    assert rules.step(new_world(), Tick(1)).said == ["Tick"]


def test_a_wait_holds_back_neither_listeners_nor_a_notice_that_has_none():
    rules = answering(Wait(1), Emit(Howl(2)))
    rules.after(Poke)(saying("now"))
    step = rules.step(new_world(), Poke("wolf"))
    assert (step.said, step.notices) == (["now"], [])
    assert rules.step(gs.loads(gs.dumps(step.after)), Tick(1)).notices == [Howl(2)]


def test_a_notice_may_name_what_was_removed():
    rules = answering(Remove("wolf"), Emit(Hurt("wolf")), Remove("hare"), Emit(Hurt("hare")))
    rules.after(Hurt, Wolf)(lambda world, g, e: [Say(str(e.beast))])
    step = rules.step(new_world(), Poke("wolf"))
    assert (step.said, step.notices) == (["wolf"], [Hurt("wolf"), Hurt("hare")])


def test_a_notice_of_commands_that_failed_is_not_listed():
    rules = Rules()

    @rules.on(Poke)
    def poke(world, g, e):
        g.do(Emit(Howl(1)))
        with pytest.raises(gs.RuleError):
            g.do(Emit(Howl(2)), Remove("nothing"))
        return [Emit(Howl(3))]

    assert rules.step(new_world(), Poke("wolf")).notices == [Howl(1), Howl(3)]


def test_no_player_chooses_a_notice():
    rules = answering()
    rules.on(Howl)(saying("rule"))
    assert not any(isinstance(event, Notice) for event in rules.available(new_world()))
    with pytest.raises(gs.MessageError):
        rules.read_event({"type": "Howl"})


def test_history_lists_notices_and_a_trace_replays_them(tmp_path):
    rules = answering(Emit(Hurt("wolf")), Emit(Upgraded()))
    rules.after(Hurt)(lambda world, g, e: [Emit(Howl(g.roll(6)))])
    with gs.Store.open(tmp_path / "game.db", rules, start=new_world()) as store:
        steps = [store.dispatch(Poke("wolf")), store.dispatch(Howl(9))]
    assert [len(step.notices) for step in steps] == [3, 1]
    with gs.Store.open(tmp_path / "game.db", rules) as store:
        assert [store.entry(n).notices for n in (1, 2)] == [step.notices for step in steps]
        assert gs.replay(store.trace(), rules) is None


def test_history_does_not_take_a_notice_of_another_game_for_its_own(monkeypatch):
    monkeypatch.setitem(sys.modules, "other", other := ModuleType("other"))
    exec("import gamestate\nclass Howl(gamestate.Notice):\n    pitch: int", vars(other))
    store = gs.Store(new_world(), answering(Emit(Howl(1))))
    store.dispatch(Poke("wolf"))
    assert store.entry(1).notices == [Howl(1)]


@pytest.mark.parametrize("raising", [lambda g, e: [Emit(e)], lambda g, e: g.do(Emit(e))])
def test_listeners_that_raise_each_other_for_ever_end_in_a_limit_error(raising):
    rules = answering(Emit(Howl()))
    rules.after(Howl)(lambda world, g, e: raising(g, Hurt("wolf")))
    rules.after(Hurt)(lambda world, g, e: raising(g, Howl()))
    with pytest.raises(gs.LimitError):
        rules.step(new_world(), Poke("wolf"))


def test_tools_treat_a_listener_as_a_rule():
    rules = answering()

    @rules.after(Poke, Wolf)
    def bleed(world, g, e):
        g.get(e.beast, Wolf).hp = g.roll(3)

    profiler = Profiler(rules)
    profiler.rules.step(new_world(), Poke("wolf"))
    assert profiler.report()["bleed"].calls == 1
    assert rules.replace("bleed", saying("other")).step(new_world(), Poke("wolf")).said == ["other"]
    assert solve(new_world(), rules, lambda world: world.setting("wolf", "hp") == 1)


def test_a_test_gives_its_globals_rules_to_emit_with():
    rules = answering(gs.Set("wolf", "hp", 1), Emit(Howl()))
    rules.after(Howl)(lambda world, g, e: [gs.Set(g.actor, "heard", True)])
    g = gs.Globals(new_world(), rules=rules)
    wolf = g.get("wolf", Wolf)
    g.do(Emit(Poke("wolf")))
    assert (wolf.hp, g.world.setting("me", "heard")) == (1, True)
    with pytest.raises(gs.Refused, match="no rule"):
        gs.Globals(new_world()).do(Emit(Poke("wolf")))
