from collections import Counter
from typing import Literal

import pytest

import gamestate as gs
from gamestate import (
    GAME,
    Emit,
    Event,
    Flip,
    Leave,
    Pull,
    Refused,
    RuleError,
    Rules,
    Say,
    Set,
    Symbol,
    Tick,
    Wait,
)
from gamestate.rules.executor import MAX_COMMANDS
from tests.house import ADA, BO, CELLAR, CHEST, DOOR, HALL, KEY, LAMP, YARD, house

WORLD = house()


class Use(Event):
    thing: Symbol
    on: Symbol


class Shout(Event):
    reach = False
    at: Symbol


class Ping(Event):
    pass


def answering(event, answer, **options):
    rules = Rules()
    rules.on(event, name="mine", **options)(answer if callable(answer) else lambda world, g, e: answer)
    return rules


def test_a_step_reports_what_happened():
    rules = answering(
        Pull, lambda on, g, e: [Flip(e.thing), Say(f"was {on}")], view=lambda w, e: w.setting(e.thing, "on")
    )
    step = rules.step(WORLD, Pull(LAMP))
    assert (step.before, step.event, step.actor, step.rule) == (WORLD, Pull(LAMP), ADA, "mine")
    assert step.commands == [Flip(LAMP), Say("was False")] and step.said == ["was False"]
    assert [str(change) for change in step.changes] == [f"{LAMP}: on false → true"]


def test_rules_are_tried_by_template_then_place_then_registration():
    rules, tried = Rules(), []
    order = [
        ("lamp(red)", None),
        ("lamp", HALL),
        ("lamp", "room"),
        ("lamp", None),
        (None, HALL),
        (None, None),
    ]
    for template, at in [("key", None), ("lamp", YARD), ("lamp", "house"), *reversed(order)]:
        rules.on(Pull, template, at=at)(lambda w, g, e, mark=(template, at): tried.append(mark))
    rules.on(Pull)(lambda w, g, e: tried.append("last"))
    with pytest.raises(Refused, match="no rule"):
        rules.step(WORLD.apply(gs.Retemplate(LAMP, "lamp(red)")), Pull(LAMP))
    assert tried == [*order, "last"]


def test_leave_follows_a_passable_way_and_raises_arrive():
    rules = answering(gs.Arrive, lambda world, g, e: [Say(f"{g.actor} in {world.place_of(g.actor)}")])
    assert rules.step(WORLD, Leave(HALL, "N")).said == [f"{ADA} in {YARD}"]
    step = rules.step(WORLD, Leave(YARD, "S"), actor=BO)
    assert step.said == [f"{BO} in {HALL}"] and step.after.contents(HALL)[-1] == BO
    assert rules.step(WORLD.apply(gs.Swing(DOOR, True)), Leave(HALL, "down")).after.friend.at == CELLAR


@pytest.mark.parametrize(
    ("event", "actor", "words"),
    [
        (Leave(HALL, "down"), None, "shut by"),
        (Leave(HALL, "W"), None, "no way W"),
        (Leave(YARD, "N"), BO, "leads nowhere"),
        (Leave(YARD, "S"), None, "out of reach"),
        (Pull("house(hall)(lamp(2))"), None, "did you mean"),
    ],
)
def test_what_cannot_be_done_is_refused(event, actor, words):
    with pytest.raises(Refused, match=words):
        Rules().step(WORLD, event, actor=actor)


@pytest.mark.parametrize(
    ("commands", "reached"),
    [
        ([], {HALL, ADA, LAMP, CHEST, DOOR}),
        ([gs.Swing(CHEST, True)], {HALL, ADA, LAMP, CHEST, DOOR, KEY}),
        ([gs.Move(CHEST, gs.Carried(ADA)), gs.Go(CELLAR)], {CELLAR, ADA, CHEST, DOOR}),
        ([gs.Move(LAMP, gs.Carried(BO)), gs.Go(YARD), gs.Move(KEY, gs.SetAside())], {YARD, ADA, BO}),
        ([gs.Move(ADA, gs.Placed(CHEST))], {HALL, ADA, LAMP, CHEST, DOOR, KEY}),
    ],
)
def test_reach_and_available_agree(commands, reached):
    world, rules, accepted = WORLD.apply(*commands), answering(Pull, []), set()
    for id in world:
        try:
            accepted.add(rules.step(world, Pull(id)).event.thing)
        except Refused as refusal:
            assert "out of reach" in str(refusal)
    assert accepted == reached == {event.thing for event in rules.available(world) if type(event) is Pull}


def test_reach_covers_every_address_unless_the_event_opts_out_or_is_emitted():
    rules = answering(Use, [])
    rules.on(Shout)(lambda world, g, e: [Emit(Use(KEY, BO)), Say("heard")])
    with pytest.raises(Refused, match="out of reach"):
        rules.step(WORLD, Use(LAMP, KEY))
    assert rules.step(WORLD, Shout(BO)).said == ["heard"]


@pytest.mark.parametrize(
    ("kind", "wrap"),
    [
        (tuple[Symbol, ...], lambda id: [LAMP, id]),
        (frozenset[Symbol] | None, lambda id: frozenset([id])),
        (dict[str, list[Symbol]], lambda id: {"a": [id]}),
        (dict[Symbol, int], lambda id: {id: 1}),
    ],
)
def test_reach_covers_addresses_in_collections(kind, wrap):
    class Mix(Event):
        things: kind

    rules = answering(Mix, [Say("mixed")])
    assert rules.step(WORLD, Mix(wrap(CHEST))).said == ["mixed"]
    for id in (KEY, Symbol("nowhere")):
        with pytest.raises(Refused, match="out of reach"):
            rules.step(WORLD, Mix(wrap(id)))


def test_available_fills_fields_and_tries_what_is_offered():
    class Turn(Event):
        thing: Symbol
        way: Literal["left", "right"]

    rules = answering(Turn, lambda world, g, e: [] if e.way == "left" else None, template="lamp")
    rules.on(Shout, "person")(lambda world, g, e: [] if e.at != g.actor else None)
    rules.offer(lambda world, actor: [Shout(BO), Shout(BO), Turn(LAMP, "left")])
    assert rules.available(WORLD) == [Leave(HALL, "N"), Turn(LAMP, "left"), Shout(BO)]


def test_an_event_that_only_the_game_raises_is_neither_offered_nor_read_from_a_player():
    class EndTurn(Event):
        chosen = False

    rules = answering(EndTurn, [])
    rules.on(Ping)(lambda world, g, e: [Emit(EndTurn())])
    assert rules.available(WORLD) == [Leave(HALL, "N"), rules.read_event({"type": "Ping"})]
    for data in ({"type": "EndTurn"}, {"type": "Arrive", "place": str(HALL)}):
        with pytest.raises(gs.MessageError, match="expected one of Leave, Ping"):
            rules.read_event(data)


def test_an_emitted_event_sees_the_world_as_it_is_by_then():
    rules = answering(Pull, [Flip(LAMP), Emit(Ping(), actor=BO), Flip(LAMP), Say("done")])
    rules.on(Ping)(lambda world, g, e: [Say(f"{g.actor.name} {world.setting(LAMP, 'on')}")])
    assert rules.step(WORLD, Pull(LAMP)).said == ["bo True", "done"]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda world, g, e: 1 / 0, "ZeroDivisionError"),
        ([Flip(LAMP), Flip("house(attic)")], r"Flip\(house\(attic\)\).*nothing has the address"),
        ([Set(LAMP, "x", object())], "cannot be saved"),
        (Flip(LAMP), "not a list"),
        ([None], "not a command"),
        ([Emit(Ping())], "is it a loop"),
        ([Say("")] * (MAX_COMMANDS + 1), "100,000 commands"),
    ],
)
def test_a_failing_rule_is_named_and_changes_nothing(answer, words):
    with pytest.raises(RuleError, match=f"rule mine.*{words}"):
        answering(Ping, answer).step(WORLD, Ping())
    assert house() == WORLD


def test_replacing_a_rule_gives_new_rules():
    old = answering(Ping, [Say("old")])
    new = old.replace("mine", lambda world, g, e: [Say("new")])
    assert (old.step(WORLD, Ping()).said, new.step(WORLD, Ping()).said) == (["old"], ["new"])
    with pytest.raises(RuleError, match="did you mean mine"):
        old.replace("mines", print)


def rolls(world, count, reload=False):
    rules, found = answering(Ping, lambda world, g, e: [Say(str(g.roll(6)))]), []
    for _ in range(count):
        step = rules.step(world, Ping())
        world = gs.loads(gs.dumps(step.after)) if reload else step.after
        found += map(int, step.said)
    return found


def test_dice_belong_to_the_world():
    assert rolls(WORLD, 20) == rolls(house(), 20, reload=True) != rolls(house(seed=2), 20)
    counts = Counter(rolls(WORLD, 3000))
    assert sorted(counts) == [1, 2, 3, 4, 5, 6] and min(counts.values()) > 420


def test_the_random_stream_never_changes():
    assert rolls(WORLD, 10) == [5, 3, 3, 6, 2, 4, 3, 2, 2, 6]


def test_random_numbers_are_lazy_and_the_stream_moves_past_those_read():
    numbers = gs.Globals(WORLD).random_numbers
    after = answering(Ping, lambda world, g, e: [Say(str(g.random_numbers[999]))]).step(WORLD, Ping()).after
    assert gs.Globals(after).random_numbers[:2] == numbers[1000:1002]
    assert next(iter(numbers)) == numbers[0]


def test_new_id_names_things_ahead_of_making_them():
    def make(world, g, e):
        first, second = g.new_id(HALL, "lamp"), g.new_id(HALL, "lamp")
        return [gs.Make("lamp", HALL), gs.Make("lamp", YARD, id=second), gs.Make("lamp", second, id=first)]

    after = answering(Ping, make).step(WORLD, Ping()).after
    assert [id.name for id in after.find("lamp")] == [1, 2, 3, 4] and after.check() == []


def test_waiting_commands_run_in_order_when_ticks_pass_them_even_across_a_save():
    rules = answering(
        Pull, [Say("a"), Wait(100), Say("b"), Wait(100), Emit(Shout(BO)), Set(LAMP, "x", [HALL])]
    )
    rules.on(Shout)(lambda world, g, e: [Say(f"c at {world.clock}")])
    step = rules.step(WORLD, Pull(LAMP))
    world = gs.from_json(gs.to_json(step.after.apply(Wait(100), Say("b2")).apply(Wait(150), Say("b3"))))
    assert [(held.due, held.actor) for held in world.waiting] == [(100, ADA), (100, ADA), (150, ADA)]
    early = rules.step(world, Tick(99))
    late = rules.step(gs.loads(gs.dumps(early.after)), Tick(500))
    assert (step.said, early.said, late.said) == (["a"], [], ["b", "b2", "b3", "c at 200"])
    assert late.after.clock == 599 and late.after.setting(LAMP, "x") == [HALL]


def test_the_deepest_setting_can_wait():
    value = 1
    for _ in range(gs.model.values.MAX_DEPTH):
        value = [value]
    world = gs.from_json(gs.to_json(gs.loads(gs.dumps(WORLD.apply(Wait(1), Set(LAMP, "x", value))))))
    assert gs.thaw(Rules().step(world, Tick(1)).after.setting(LAMP, "x")) == value


def test_many_lists_for_one_moment_keep_their_order():
    world = WORLD
    for turn in range(100):
        world = world.apply(Wait(5), Say(str(turn)))
    assert Rules().step(world, Tick(5)).said == list(map(str, range(100)))


def test_time_does_not_run_backwards():
    with pytest.raises(gs.MessageError):
        Rules().step(WORLD, Tick(-1))


def test_with_no_actor_nothing_is_out_of_reach_of_available():
    builder = gs.WorldBuilder()
    lamps = [builder.make("lamp", at=builder.place(place, "room")) for place in (HALL, YARD)]
    builder.way(HALL, "N", YARD)
    assert answering(Pull, [], template="lamp").available(builder.build()) == list(map(Pull, lamps))


def test_a_step_cannot_be_changed_and_has_a_hash():
    rules = answering(Ping, [Set(GAME, "x", [1]), Say("a")])
    step, twin = rules.step(WORLD, Ping()), rules.step(WORLD, Ping())
    for name in ("commands", "said", "changes", "log", "dropped"):
        getattr(getattr(step, name), "clear", tuple)()
        with pytest.raises(AttributeError):
            setattr(step, name, [])
    assert {step} == {twin} and step.said == ["a"]
