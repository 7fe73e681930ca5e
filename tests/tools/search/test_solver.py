from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gamestate as gs
from gamestate import (
    GAME,
    Arrive,
    Emit,
    GameStateError,
    Leave,
    Make,
    MakePlace,
    Move,
    Placed,
    Pull,
    Refused,
    RuleError,
    Rules,
    Say,
    Set,
    SetAside,
    SetWay,
    Swing,
    Tick,
    Wait,
    WorldBuilder,
)
from gamestate.rules.rulebook import Hooks
from gamestate.tools import OutOfBudget, load_game, solve
from tests.tools.games import corridor, counting, flipping, is_in, on_pull, played, room, things, with_keys

LEVER, DOOR = room(1).child("lever", 1), room(1).child("door", 1)
BARRED = corridor(2, things("lever", 1, on=False), door=1)


def test_a_goal_that_holds_needs_no_events():
    assert solve(BARRED, Rules(), is_in(1)) == []


def test_the_solution_is_a_plain_list_of_events():
    events = solve(corridor(3), Rules(), is_in(3))
    assert type(events) is list
    assert events == [Leave(room(1), "E"), Leave(room(2), "E")]


def test_no_solution_is_none():
    assert solve(BARRED, flipping(), is_in(2)) is None


def test_running_out_of_budget_is_a_distinct_error():
    with pytest.raises(OutOfBudget, match="budget of 50 positions") as raised:
        solve(BARRED, counting(), is_in(2), budget=50)
    assert isinstance(raised.value, GameStateError)


def test_a_budget_that_just_covers_every_position_gives_none():
    assert solve(BARRED, flipping(), is_in(2), budget=2) is None
    with pytest.raises(OutOfBudget):
        solve(BARRED, flipping(), is_in(2), budget=1)


def test_a_solution_may_be_thousands_of_events_long():
    assert len(solve(BARRED, counting(), lambda world: world.setting(GAME, "count") == 3000)) == 3000


@given(st.lists(st.tuples(st.integers(1, 7), st.integers(1, 7)), max_size=14))
def test_the_solution_is_as_long_as_the_shortest_path_in_any_graph(edges):
    builder = WorldBuilder(seed=1)
    for number in range(1, 8):
        builder.place(room(number), "room")
    for start, end in set(edges):
        builder.way(room(start), f"to {end}", room(end))
    builder.play_as(builder.make("person", at=room(1)))
    layers = [{1}]
    for _ in range(7):
        layers.append({end for start, end in edges if start in layers[-1]})
    events = solve(builder.build(), Rules(), is_in(7))
    assert (events and len(events)) == next((n for n, layer in enumerate(layers) if 7 in layer), None)


@pytest.mark.parametrize(("name", "length"), [("adventure", 7), ("sokoban", 16)])
def test_it_solves_the_examples(name, length):
    game = load_game(f"examples.{name}.game")
    events = solve(game.start(), game.rules, game.names["won"], interchangeable=game.interchangeable)
    assert len(events) == length
    assert game.names["won"](played(game.start(), game.rules, events))


def test_a_failing_rule_is_raised_with_the_way_to_it():
    with pytest.raises(RuleError, match="ZeroDivisionError") as raised:
        solve(BARRED, on_pull(lambda world, g, e: 1 / 0), is_in(2))
    assert str(LEVER) in raised.value.__notes__[0]


def test_a_failing_offer_is_a_rule_error():
    with pytest.raises(RuleError, match="listing the available events"):
        solve(BARRED, Rules(hooks=Hooks(offers=(lambda world, actor: 1 / 0,))), is_in(2))


def test_a_roll_that_changes_nothing_is_rolled_again():
    rules = on_pull(lambda world, g, e: [Swing(DOOR, True)] if g.roll(20) == 20 else [Say("Stuck.")])
    world, pulls = BARRED, 0
    while not world.setting(DOOR, "open"):
        world, pulls = played(world, rules, [Pull(LEVER)]), pulls + 1
    assert pulls > 1
    assert solve(BARRED, rules, is_in(2)) == [*[Pull(LEVER)] * pulls, Leave(room(1), "E")]


def test_a_goal_that_no_fall_of_the_dice_reaches_is_none():
    rules = on_pull(
        lambda world, g, e: [Set(GAME, "sum", total := g.roll(6) + g.roll(6)), Swing(DOOR, total > 12)]
    )
    assert solve(BARRED, rules, is_in(2), budget=100) is None


def _refuse_if(condition):
    if condition:
        raise Refused("No.")


def test_the_rolls_of_a_guard_are_tried_too():
    rules = on_pull(lambda world, g, e: [Swing(DOOR, True)])
    rules.on(Pull, "door")(lambda world, g, e: [Say(str(g.roll(2)))])
    rules.guard(lambda world, g, e: _refuse_if(e == Pull(LEVER) and g.roll(500) < 500))
    with pytest.raises(OutOfBudget):
        solve(BARRED, rules, is_in(2), budget=5)


def test_a_way_that_a_rule_adds_is_tried():
    rules = Rules()
    rules.on(Arrive)(lambda world, g, e: [SetWay(room(1), "up", room(3))])
    world = corridor(2).apply(MakePlace(room(3), "room"))
    assert solve(world, rules, is_in(3))[-1] == Leave(room(1), "up")


def _rolls_until_six(g):
    while g.roll(6) < 6:
        pass


@pytest.mark.parametrize(
    "is_lucky",
    [
        lambda g: (g.roll(30), g.roll(30)) == (30, 7),
        lambda g: g.roll(2) == 2 and g.roll(20) == 1 and g.roll(20) == 20,
        lambda g: g.roll(10**9) == 10**9,
        lambda g: g.random_numbers[0] < 1e-9,
        lambda g: bool(_rolls_until_six(g)),
    ],
    ids=["two dice", "dice that depend on dice", "a huge die", "a fraction", "endless rolls"],
)
def test_luck_that_cannot_be_ruled_out_never_gives_none(is_lucky):
    with pytest.raises(OutOfBudget):
        solve(BARRED, on_pull(lambda world, g, e: [Swing(DOOR, is_lucky(g))]), is_in(2), budget=20)


def test_a_long_run_of_bad_luck_is_played_through(monkeypatch):
    monkeypatch.setattr("gamestate.tools.search.solver._DICE_CHECK_AFTER", 10)
    rules = on_pull(lambda world, g, e: [Swing(DOOR, [g.roll(10) for _ in range(3)] == [10, 10, 10])])
    events = solve(BARRED, rules, is_in(2))
    assert len(events) > 10 and is_in(2)(played(BARRED, rules, events))


def test_one_tick_passes_a_chain_of_waits():
    rules = on_pull(lambda world, g, e: [Wait(300), Say("Click."), Wait(400), Swing(DOOR, True)])
    assert solve(BARRED, rules, is_in(2)) == [Pull(LEVER), Tick(700), Leave(room(1), "E")]


def test_a_tick_stops_while_a_timed_door_is_open():
    rules = on_pull(lambda world, g, e: [Wait(30), Swing(DOOR, True), Wait(5), Swing(DOOR, False)])
    assert solve(BARRED, rules, is_in(2))[1] == Tick(30)


def test_commands_that_wait_at_the_start_are_waited_for():
    assert solve(BARRED.apply(Wait(50), Swing(DOOR, True)), Rules(), is_in(2))[0] == Tick(50)


def _timer(world, g, e):
    if world.setting(e.thing, "on"):
        raise Refused("It is running.")
    return [Set(e.thing, "on", True), Wait(100), Set(e.thing, "on", False), Set(e.thing, "rang", True)]


def test_a_timer_that_repeats_does_not_make_positions_endless():
    assert solve(BARRED, on_pull(_timer), is_in(2), budget=100) is None


def test_two_timers_can_be_staggered():
    def won(world):
        return world.setting(GAME, "both") and world.setting(LEVER, "rang") and world.setting(other, "on")

    def once(world, g, e):
        if world.setting(e.thing, "rang") or (e.thing == other and not world.setting(LEVER, "on")):
            raise Refused("Not now.")
        return [Set(GAME, "both", e.thing == other), *_timer(world, g, e)]

    other, world = room(1).child("lever", 2), corridor(1, things("lever", 1, 1, on=False))
    assert solve(world, on_pull(once), won) == [Pull(LEVER), Tick(99), Pull(other), Tick(1)]


def test_a_rule_for_ticks_is_given_ticks_and_can_still_be_exhausted():
    rules = Rules()
    rules.on(Tick)(
        lambda world, g, e: [Set(GAME, "heat", min(3, world.setting(GAME, "heat", 0) + e.ms // 500))]
    )
    assert solve(BARRED, rules, lambda world: world.setting(GAME, "heat") == 3, tick=500) == [Tick(500)] * 3
    assert solve(BARRED, rules, is_in(2), tick=500) is None


def test_a_game_that_offers_ticks_is_given_only_those():
    rules = Rules(hooks=Hooks(offers=(lambda world, actor: [Tick(20)],)))
    assert solve(BARRED.apply(Wait(50), Swing(DOOR, True)), rules, is_in(2))[:3] == [Tick(20)] * 3


@pytest.mark.parametrize("reader", ["rule", "globals", "view", "emitted", "guard", "goal"])
def test_time_passes_for_whatever_reads_the_clock(reader):
    def at_two(clock):
        return [Swing(DOOR, clock >= 2000)]

    rules, goal = Rules(), is_in(2)
    if reader == "goal":
        goal = lambda world: world.clock >= 2000  # noqa: E731
    elif reader == "view":
        rules.on(Pull, "lever", view=lambda world, e: world.clock)(lambda clock, g, e: at_two(clock))
    elif reader == "guard":
        rules = on_pull(lambda world, g, e: [Swing(DOOR, True)])
        rules.guard(lambda world, g, e: _refuse_if(world.clock < 2000))
    elif reader == "emitted":
        rules.on(Pull, "lever")(lambda world, g, e: [Emit(Pull(GAME))])
        rules.on(Pull)(lambda world, g, e: at_two(world.clock) if e.thing == GAME else None)
    else:
        rules = on_pull(lambda world, g, e: at_two((world if reader == "rule" else g.world).clock))
    events = solve(BARRED, rules, goal)
    assert events[:2] == [Tick(1000)] * 2
    assert goal(played(BARRED, rules, events))


@pytest.mark.parametrize("code", list(permutations((1, 2, 3))))
def test_the_order_of_arrival_counts_where_rules_read_it(code):
    def pile_up(world, g, e):
        return [Move(e.thing, SetAside())]

    def unlock(world, g, e):
        order = tuple(thing.name for thing in world.set_aside)
        return [Set(GAME, "top", order[-1] if order else None), Swing(DOOR, order == code)]

    rules = on_pull(pile_up)
    rules.on(Pull, "door")(unlock)
    events = solve(corridor(2, things("lever", 1, 1, 1), door=1), rules, is_in(2))
    assert tuple(event.thing.name for event in events[:3]) == code
    assert len(events) == 5


def test_a_stack_is_taken_from_the_top():
    def shift(world, g, e):
        pegs = world.find("peg")
        if not (top := world.contents(e.thing)[-1:]):
            raise Refused("It is empty.")
        return [Move(top[0], Placed(pegs[(pegs.index(e.thing) + 1) % 3]))]

    def furnish(builder):
        first, *_ = things("peg", 1, 1, 1)(builder)
        for name in "abc":
            builder.make("disc", at=first, name=name)

    def goal(world):
        return [disc.name for disc in world.contents(room(1).child("peg", 1))] == ["c", "b", "a"]

    world, rules = corridor(1, furnish), on_pull(shift, "peg")
    assert goal(played(world, rules, solve(world, rules, goal)))


@pytest.mark.parametrize("code", [(4, 3, 2, 1), (2, 4, 1, 3), (7, 6, 5, 4, 3, 2, 1)])
def test_the_order_of_arrival_counts_where_only_the_goal_reads_it(code):
    def goal(world):
        return tuple(key.name for key in world.contents(world.friend.id)) == code

    events = solve(corridor(1, things("key", *[1] * len(code))), with_keys(0), goal)
    assert tuple(event.thing.name for event in events) == code


@pytest.mark.parametrize(
    ("command", "most"),
    [
        (lambda world: Make("coin", at=world.friend.at), range(150, 250)),
        (lambda world: Set(GAME, "log", [*world.setting(GAME, "log", ()), 1]), range(150, 250)),
        (lambda world: Set(GAME, "count", world.setting(GAME, "count", 0) + 1), range(2000, 2002)),
    ],
)
def test_a_world_that_grows_for_ever_uses_up_the_budget_sooner(command, most):
    b, growing, calls = WorldBuilder(), Rules(), []
    b.template("coin")
    b.play_as(b.make("person", at=b.place("mint(hall)", "room")))
    growing.on(Pull, "person")(lambda world, g, e: calls.append(e) or [command(world)])
    with pytest.raises(OutOfBudget):
        solve(b.build(), growing, lambda world: False, budget=2000)
    assert len(calls) in most


def test_the_friends_place_in_the_order_of_arrival_counts():
    world = corridor(2)
    world = world.apply(gs.Define("rock"), gs.Make("rock", at=room(1)))
    events = solve(world, gs.Rules(), lambda world: world.contents(room(1))[-1] == world.friend.id)
    assert [event.dir for event in events] == ["E", "W"]


@pytest.mark.parametrize("change", ["Define", "Retemplate"])
def test_a_write_that_equals_its_default_counts_where_defaults_change(change):
    lamp = room(1).child("lamp", 1)
    world = corridor(1).apply(
        gs.Define("lamp", {"on": False}), gs.Define("torch", {"on": True}), gs.Make("lamp", at=room(1))
    )
    command = gs.Define("lamp", {"on": True}) if change == "Define" else gs.Retemplate(lamp, "torch")
    rules = on_pull(
        lambda world, g, e: [] if world.setting(GAME, "late") else [Set(lamp, "on", False)], "lamp"
    )
    rules.on(Pull, "person")(lambda world, g, e: [command, Set(GAME, "late", True)])
    events = solve(world, rules, lambda world: world.setting(GAME, "late") and not world.setting(lamp, "on"))
    assert events == [Pull(lamp), Pull(world.friend.id)]
