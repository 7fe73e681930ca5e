import pytest

from gamestate import GAME, Emit, Event, Leave, Refused, RuleError, Rules, Set, Tick, WorldBuilder
from gamestate.tools import Inconclusive, Profiler, solve


class Pass(Event): ...


class Clap(Event): ...


def game():
    b = WorldBuilder(seed=1)
    b.way(b.place("table", "room"), "out", b.place("hall", "room"))
    ann, _ = (b.make("person", at="table", id=name) for name in ("ann", "bob"))
    b.set(GAME, "turn", "ann")
    b.play_as(ann)
    rules, asked = Rules(), []
    rules.on(Pass, name="pass")(lambda world, g, e: [Set(GAME, "turn", "bob"), Emit(Clap())])
    rules.on(Clap)(lambda world, g, e: [])

    @rules.guard
    def my_turn(world, g, e):
        asked.append(e)
        if world.setting(GAME, "turn") != str(g.actor):
            raise Refused("Not your turn.")

    return b.build(), rules, asked


def test_a_guard_runs_for_chosen_events_only():
    world, rules, asked = game()
    step = rules.step(world, Pass())
    rules.step(step.after, Tick(5))
    assert (asked, step.rule) == ([Pass()], "pass")


def test_a_guard_refuses_every_event_the_built_in_ones_too():
    world, rules, _ = game()
    assert (rules.available(world, "bob"), len(rules.available(world, "ann"))) == ([], 3)
    with pytest.raises(Refused, match="Not your turn"):
        rules.step(world, Leave("table", "out"), "bob")


def test_rules_made_from_others_keep_their_guards():
    world, rules, _ = game()
    for copy in (Rules(rules), rules.replace("pass", lambda world, g, e: []), Profiler(rules).rules):
        assert copy.available(world, "bob") == []
    waiting = world.apply(Set(GAME, "turn", "bob"))
    with pytest.raises(Inconclusive, match="when the friend may play nothing"):
        solve(waiting, rules, lambda world: str(world.friend.at) == "hall")


@pytest.mark.parametrize(
    "guard",
    [lambda world, g, e: False, lambda world, g, e: [], lambda world, g, e: g.do(Set(GAME, "turn", "x"))],
)
def test_a_guard_that_answers_or_writes_is_an_error(guard):
    world, rules, _ = game()
    rules.guard(guard)
    with pytest.raises(RuleError, match="is a guard"):
        rules.step(world, Pass())
