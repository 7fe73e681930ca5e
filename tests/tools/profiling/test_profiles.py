"""The stopwatch reads a clock that the rules move by hand, so nothing here is timed."""

import gc

import pytest

from gamestate import Arrive, Emit, Flip, Go, Leave, Pull, Refused, RuleError, Rules, Tick, dressup
from gamestate.rules import executor
from gamestate.tools import Profiler, Spread, profile, sources
from tests.tools.games import Take, corridor, flipping, on_pull, room, things

WORLD = corridor(2, things("lever", 1, on=False))
PULL = Pull(room(1).child("lever", 1))


@pytest.fixture
def spend(monkeypatch):
    now = [0]
    monkeypatch.setattr("gamestate.tools.profiling.profiler.perf_counter_ns", lambda: now[0])
    monkeypatch.setattr("gamestate.tools.profiling.profiles._preemptions", lambda: 0)

    def spend(ms, result=None):
        now[0] += ms * 1_000_000
        return result

    return spend


def test_time_is_shared_out_to_view_rule_and_apply_of_each_rule(spend, monkeypatch):
    perform = executor.perform
    monkeypatch.setattr(executor, "perform", lambda *args: spend(4, perform(*args)))
    rules = Rules()
    rules.on(Pull, name="passes")(lambda world, g, e: spend(7))
    rules.on(Pull, name="outer", view=lambda world, e: spend(1))(
        lambda state, g, e: spend(2, [Go(room(2)), Flip(e.thing)])
    )
    rules.on(Arrive, name="inner")(lambda world, g, e: spend(30, [Flip(PULL.thing)]))
    worst = {
        name: (times.view.worst, times.rule.worst, times.apply.worst, times.total.worst)
        for name, times in profile(WORLD, rules, [PULL]).items()
    }
    assert worst == {"passes": (0, 7, 0, 7), "outer": (1, 2, 8, 11), "inner": (0, 30, 4, 34)}


def test_a_rule_is_charged_for_what_it_does_after_g_do_and_not_for_the_rules_inside(spend):
    rules = Rules()
    rules.on(Pull, name="outer")(lambda world, g, e: spend(1, g.do(Emit(Arrive(room(1))))) or spend(2, []))
    rules.on(Arrive, name="inner")(lambda world, g, e: spend(30, []))
    times = profile(WORLD, rules, [PULL])
    assert (times["outer"].rule.worst, times["outer"].total.worst, times["inner"].total.worst) == (3, 3, 30)


def test_it_gives_calls_median_99th_percentile_and_worst(spend):
    costs = iter(range(200, 0, -1))
    times = profile(WORLD, on_pull(lambda world, g, e: spend(next(costs), [])), [PULL] * 200)["lever"]
    assert (times.calls, times.rule) == (200, Spread(100, 198, 200))


def test_one_slow_call_misses_the_frame(spend):
    costs = iter([1] * 150 + [17])
    times = profile(WORLD, on_pull(lambda world, g, e: spend(next(costs), [])), [PULL] * 151)
    assert (times.misses(60), times.misses(30)) == (["lever"], [])


def test_a_step_that_the_system_paused_is_timed_again(spend, monkeypatch):
    costs, pauses = iter([50, 2]), iter([0, 1, 1, 1])
    monkeypatch.setattr("gamestate.tools.profiling.profiles._preemptions", lambda: next(pauses))
    times = profile(WORLD, on_pull(lambda world, g, e: spend(next(costs), [])), [PULL])["lever"]
    assert (times.calls, times.total.worst) == (1, 2)


def test_refusals_and_the_built_in_rules_are_counted():
    def refuse(world, g, e):
        raise Refused("No.")

    times = profile(WORLD, on_pull(refuse), [PULL, Tick(1), Leave(room(1), "E")])
    assert {name: rule.calls for name, rule in times.items()} == {"lever": 1, "waiting": 1, "follow_way": 1}


@pytest.mark.parametrize("events", [None, [PULL]])
def test_a_failing_rule_is_raised_and_the_collector_is_left_on(events):
    with pytest.raises(RuleError):
        profile(WORLD, on_pull(lambda world, g, e: 1 / 0), events)
    assert gc.isenabled()


def test_its_own_play_reaches_every_room_of_the_default_world():
    times = profile(dressup.default_world(), dressup.rules, steps=400)
    assert {"castle", "trap_room", "tree_room", "world"} <= times.keys()
    assert times.unreached == ["put_on", "square", "step_off", "step_on", "weigh"]  # it has no lever or plate


def test_its_own_play_stops_on_time():
    assert profile(dressup.grid_world(9, 9), dressup.rules, seconds=0)["world"].calls == 1


def test_live_rules_play_the_same_and_gather_times():
    profiler = Profiler(flipping())
    assert profiler.report() == {}
    assert profiler.rules.step(WORLD, PULL) == flipping().step(WORLD, PULL)
    with pytest.raises(Refused):
        profiler.rules.step(WORLD, Take(PULL.thing))
    assert profiler.report()["lever"].calls == 1


def test_live_rules_forget_old_times_but_not_the_count_or_the_worst(spend, monkeypatch):
    monkeypatch.setattr("gamestate.tools.profiling.profiler.MAX_SAMPLES", 5)
    costs = iter([9] * 10 + [1] * 5)
    profiler = Profiler(on_pull(lambda world, g, e: spend(next(costs), [])))
    for _ in range(15):
        profiler.rules.step(WORLD, PULL)
    times = profiler.report()["lever"]
    assert (times.calls, times.rule) == (15, Spread(1, 1, 9))


def test_a_rule_of_live_rules_can_be_replaced():
    rules = Profiler(flipping()).rules.replace("lever", lambda world, g, e: [Go(world.leads(room(1), "E"))])
    assert rules.step(WORLD, PULL).after.friend.at == room(2)


def test_sources_see_through_the_profiler_and_skip_what_has_none():
    source = sources(Profiler(dressup.rules).rules)["castle"]
    assert source.file.endswith("castle.py") and source.text.startswith("def castle(") and source.line > 1
    assert sources(on_pull(eval("lambda world, g, e: []"))) == {}
