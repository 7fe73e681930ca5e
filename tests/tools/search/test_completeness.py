"""None and `complete` mean that everything was tried. Where it was not, the search says what to supply."""

import enum
import pickle
import re
from collections import deque
from contextlib import suppress
from itertools import product
from random import Random
from typing import Literal

import pytest

import gamestate as gs
from gamestate import GAME, Emit, Event, Pull, Refused, Rules, Set, Swing, Symbol, Tick, Wait
from gamestate.history import SettingEdited
from gamestate.rules.rulebook import every_candidate
from gamestate.tools import Inconclusive, compare, solve, survey
from gamestate.tools.search.unlisted import unlisted_classes
from tests import noughts
from tests.tools.games import corridor, flipping, is_in, on_pull, played, room, things

LEVER, DOOR = room(1).child("lever", 1), room(1).child("door", 1)
BARRED = corridor(2, things("lever", 1, on=False), door=1)


class Keys(enum.Flag):
    RED = 1
    BLUE = 2


class Dial(Event):
    n: int


class Whisper(Event):
    word: str


class Nudge(Event):
    n: int = 0


class Chord(Event):
    keys: Keys


class Bundle(Event):
    things: list[Symbol]


class Call(Event):
    reach = False
    place: Symbol


class Knock(Event):
    loud: bool = False


class Choose(Event):
    side: Literal["left", "right"] | None


class Put(Event):
    thing: Symbol
    on: Symbol


class Wave(Event):
    at: Symbol | None = None


def opened_by(winner):
    rules = Rules()
    rules.on(type(winner))(lambda world, g, e: [Swing(DOOR, True)] if e == winner else [])
    return rules


def refuse():
    raise Refused("Not now.")


def assert_inconclusive(world, rules, advice):
    with pytest.raises(Inconclusive, match=advice):
        solve(world, rules, is_in(2), budget=300)
    for found in (compare(rules, rules, world, budget=300), survey(world, rules, budget=300)):
        assert not found.complete and advice in found.untried[0]


@pytest.mark.parametrize(
    "winner",
    [Dial(1), Whisper("open"), Nudge(3), Chord(Keys.RED | Keys.BLUE), Bundle([LEVER]), Call(room(2))],
    ids=str,
)
def test_an_event_that_cannot_be_listed_must_be_offered(winner):
    rules = opened_by(winner)
    rules.offer(lambda world, actor: [Pull(LEVER)])
    assert_inconclusive(BARRED, rules, f"list each {type(winner).__name__} that matters with rules.offer")
    rules.offer(lambda world, actor: [winner])
    assert solve(BARRED, rules, is_in(2))[0] == winner
    assert solve(BARRED, rules, lambda world: False) is None
    assert compare(rules, rules, BARRED).complete


@pytest.mark.parametrize("winner", [Knock(True), Choose(None), Put(LEVER, room(1)), Wave(LEVER)], ids=str)
def test_values_that_available_leaves_out_are_tried(winner):
    assert winner not in opened_by(winner).available(BARRED)
    assert solve(BARRED, opened_by(winner), is_in(2))[0] == winner


def test_a_rule_need_not_expect_what_available_leaves_out():
    rules = Rules()
    rules.on(Put, "lever")(lambda world, g, e: [gs.Say(world.instances[e.on].template)])
    assert solve(BARRED, rules, is_in(2)) is None


def test_an_event_that_nobody_can_choose_leaves_no_doubt():
    class Inner(Dial):
        chosen = False

    class Crack(Event):
        safe: Symbol
        n: int

    rules = opened_by(Inner(1))
    rules.on(Crack, "safe")(lambda world, g, e: [Swing(DOOR, True)])
    assert solve(corridor(2, things("safe", 2), door=1), rules, is_in(2)) is None
    assert_inconclusive(corridor(2, things("safe", 1), door=1), rules, "Crack.n")


def test_an_event_that_only_its_bases_rule_answers_must_be_offered():
    class Spell(Event):
        chosen = False

    class Unlock(Spell):
        chosen = True

    rules = Rules()
    rules.on(Spell)(lambda world, g, e: [Swing(DOOR, isinstance(e, Unlock))])
    assert_inconclusive(BARRED, rules, "list each Unlock that matters with rules.offer")
    rules.offer(lambda world, actor: [Unlock()])
    assert solve(BARRED, rules, is_in(2))[0] == Unlock()
    assert solve(BARRED, rules, lambda world: False) is None


@pytest.mark.parametrize("base", [Pull, gs.Fall, gs.Leave])
@pytest.mark.parametrize(
    ("fields", "wins"),
    [
        ({}, lambda e: type(e).__name__ == "Sneak"),
        ({"softly": bool}, lambda e: getattr(e, "softly", None) is True),
        ({"steps": int}, lambda e: getattr(e, "steps", 0) == 7),
        ({"steps": int}, lambda e: getattr(e, "steps", 0) > 7),
        ({"route": list[str]}, lambda e: "up" in getattr(e, "route", ())),
    ],
)
def test_so_must_a_subclass_of_a_built_in_event_that_a_rule_can_tell_from_it(base, fields, wins):
    sneak = type(base)("Sneak", (base,), {"__annotations__": fields})
    rules, other_game = Rules(), Rules()
    rules.on(base)(lambda world, g, e: [Swing(DOOR, True)] if type(e) is sneak and wins(e) else None)
    assert_inconclusive(BARRED, rules, "list each Sneak that matters with rules.offer")
    other_game.on(base)(lambda world, g, e: None if base is gs.Leave else [gs.Flip(LEVER)])
    assert solve(BARRED, other_game, is_in(2)) is None


SPELLS = {"plugh": 1, "xyzzy": 2}
Word = enum.Enum("Word", {"XYZZY": "xyzzy"})


def by_pattern(world, e):
    match e:
        case gs.Leave(dir=str("xyzzy")):
            return True


def by_address(world, e):
    if (place := f"{e.dir}(1)") not in world:
        raise Refused(f"There is no {place}.")
    return True


@pytest.mark.parametrize(
    "is_secret",
    [
        lambda world, e: e.dir == "xyzzy",
        lambda world, e: e.dir == world.setting(GAME, "word"),
        lambda world, e: e.dir in ("plugh", "xyzzy"),
        lambda world, e: e.dir in {"plugh", "xyzzy"},
        lambda world, e: SPELLS.get(e.dir) == 2,
        lambda world, e: e.dir not in BACK and SPELLS[e.dir] == 2,
        lambda world, e: (e.place, e.dir) in {(room(1), "xyzzy")},
        lambda world, e: e in {gs.Leave(room(1), "xyzzy")},
        lambda world, e: e.dir not in BACK and Word(e.dir),
        lambda world, e: world.setting(GAME, e.dir, None),
        lambda world, e: e.dir.upper() == "XYZZY",
        lambda world, e: e.dir[::-1] == "yzzyx",
        lambda world, e: f"{e.dir}!" == "xyzzy!",
        lambda world, e: "say " + e.dir == "say xyzzy",
        lambda world, e: len(e.dir) == 5,
        lambda world, e: re.match("x.z", e.dir),
        lambda world, e: "xyzzy".startswith(e.dir),
        lambda world, e: not world.has_way(e.place, e.dir),
        eval("lambda world, e: e.dir in {'plugh', 'xyzzy'}"),  # which has no source
        by_pattern,
        by_address,
    ],
)
@pytest.mark.parametrize("has_secrets", [False, True])
def test_a_word_of_leave_that_is_no_way_must_be_offered(is_secret, has_secrets):
    world = BARRED.apply(
        Set(GAME, "word", "xyzzy"), Set(GAME, "xyzzy", True), gs.MakePlace("xyzzy(1)", "room")
    )
    rules, winner = flipping(), gs.Leave(room(1), "xyzzy")
    if has_secrets:
        rules.visible("door")(lambda world, viewer, id: False)

    @rules.on(gs.Leave)
    def speak(world, g, e):
        return [gs.Go(room(2))] if world.setting(LEVER, "on") and is_secret(world, e) else None

    assert_inconclusive(world, rules, "list each Leave that matters with rules.offer")
    rules.offer(lambda world, actor: [winner])
    assert solve(world, rules, is_in(2)) == [Pull(LEVER), winner]
    assert solve(world, rules, lambda world: False) is None


@pytest.mark.parametrize("use", [int, float, len, list, lambda word: word[0], lambda word: word > "1"])
def test_a_word_counts_as_read_though_the_rule_catches_the_error(use):
    def ride(world, g, e):
        with suppress(Exception):
            return [gs.Go(room(2))] if use(e.dir) and not world.has_way(e.place, e.dir) else None

    (rules := Rules()).on(gs.Leave)(ride)
    assert rules.step(BARRED, gs.Leave(room(1), "2")).after.friend.at == room(2)
    assert_inconclusive(BARRED, rules, "list each Leave that matters")


class Counted:
    calls = 0

    def __call__(self, *key):
        self.calls += 1
        return BACK

    __getitem__ = __or__ = __call__
    table = property(__call__)


@pytest.mark.parametrize(
    "look_up",
    [
        lambda it, word: it().get(word),
        lambda it, word: word in it.table,
        lambda it, word: word in it[0],
        lambda it, word: word in it | it,
        lambda it, word: word in {it()["E"]},
    ],
)
def test_finding_a_rules_table_runs_none_of_the_games_code(look_up):
    it, runs, rules = Counted(), [], Rules()
    rules.on(gs.Leave)(lambda world, g, e: runs.append(look_up(it, e.dir)))
    assert_inconclusive(BARRED, rules, "list each Leave that matters")
    assert it.calls == len(runs)


def test_the_entries_of_a_history_are_no_events_to_try():
    rules = Rules()
    rules.on(Event)(lambda world, g, e: None)
    found = unlisted_classes([rules], ())
    assert Pull in found and SettingEdited not in found


def test_leaving_a_thing_must_be_offered():
    rules = Rules()
    rules.on(gs.Leave, "lever")(lambda world, g, e: [gs.Go(room(2))] if e.dir == "E" else None)
    assert_inconclusive(BARRED, rules, "list each Leave that matters")


def test_rules_that_differ_only_on_a_word_do_not_agree_completely():
    rules = Rules()
    rules.on(gs.Leave)(lambda world, g, e: [gs.Say("Hollow.")] if e.dir == "xyzzy" else None)
    assert compare(rules, rules, BARRED).complete
    assert "'xyzzy'" in compare(Rules(), rules, BARRED).untried[0]


BACK = {"E": "W", "W": "E"}


def with_words(world, g, e):
    if not world.has_way(e.place, e.dir):
        raise Refused(
            f"You cannot go {e.dir}, {e.dir!r} or {e.dir.lower()}. " + e.dir + (e.dir + "?"),
        )


def with_a_table(world, g, e):
    back, to = BACK[e.dir], world.leads(e.place, e.dir)
    return [gs.Go(to), gs.Say(f"You came {e.dir} from {back}.")] if to else None


class Gatehouse(gs.Template):
    barred: set[str] = {"W"}


def with_a_field(world, g, e):
    gatehouse, west = g.get("gatehouse", Gatehouse), "W"
    if e.dir in gatehouse.barred or e.dir in {west, "up"}:
        raise Refused("It is barred.")


def with_the_word_unknown(world, g, e):
    if all(way.dir != e.dir for way in world.places[e.place].ways):
        raise Refused("Unknown direction.")


@pytest.mark.parametrize(
    "walk",
    [
        with_a_field,
        with_the_word_unknown,
        with_words,
        with_a_table,
        lambda world, g, e: refuse() if e.dir in BACK and e.dir == "W" else None,
        lambda world, g, e: None if world.leads(e.place, e.dir) else [gs.Say("Bump.")],
        lambda world, g, e: [gs.Go(world.way(e.place, e.dir).to)] if e.dir != "E" else None,
    ],
)
@pytest.mark.parametrize("has_secrets", [False, True])
def test_an_ordinary_rule_for_leave_leaves_no_doubt(walk, has_secrets):
    def furnish(builder):
        builder.make("lever", at=room(1))
        builder.place("gatehouse", Gatehouse())

    world, rules = corridor(3, furnish, door=1), Rules()
    rules.on(gs.Leave)(walk)
    if has_secrets:
        rules.visible("lever")(lambda world, viewer, id: False)
    assert solve(world, rules, is_in(3)) is None
    assert compare(rules, rules, world).complete and survey(world, rules).complete


@pytest.mark.parametrize("read", ["Globals", "a step ahead", "equality"])
def test_dice_that_are_read_outside_a_rules_rolls_may_yet_give_a_solution(read):
    rules = on_pull(lambda world, g, e: [gs.Say(str(g.roll(2)))])
    rules.on(Tick)(lambda world, g, e: refuse())
    ahead = on_pull(lambda world, g, e: [gs.Say(str(g.roll(2**40)))])
    target = played(BARRED, rules, [Pull(LEVER)] * 600)
    seen = {
        "Globals": lambda world: gs.Globals(world).roll(2**40),
        "a step ahead": lambda world: ahead.step(world, Pull(LEVER)).said,
        "equality": lambda world: world,
    }[read]
    wanted = seen(target)
    assert len(solve(BARRED, rules, lambda world: seen(world) == wanted, tick=1)) == 600


def test_persons_of_whom_none_is_played_leave_doubt():
    builder = gs.WorldBuilder()
    builder.make("person", at=builder.place(room(1), "room"))
    with pytest.raises(Inconclusive, match="play_as"):
        solve(builder.build(), Rules(), lambda world: False)


BOB = room(1).child("person", 2)


class Press(Event): ...


def bobs_turn(winner, where, *more):
    """Only Bob may act, until his event opens the door."""
    world, rules = BARRED.apply(gs.Make("person", room(where), id=BOB), *more), opened_by(winner)
    rules.guard(lambda world, g, e: None if g.actor == BOB or world.setting(DOOR, "open") else refuse())
    return world, rules


@pytest.mark.parametrize(
    ("winner", "where", "more"),
    [
        (Press(), 1, []),
        (Press(), 2, []),
        (Pull(LEVER), 1, [gs.Move(LEVER, gs.Carried(BOB))]),
        (Press(), 1, [Wait(5), gs.Flip(LEVER)]),
    ],
    ids=["near", "far", "with what he holds", "during a wait"],
)
def test_another_persons_turn_leaves_doubt_until_the_game_passes_it(winner, where, more):
    world, rules = bobs_turn(winner, where, *more)
    assert_inconclusive(world, rules, "pass the turn with PlayAs")
    rules.after(type(winner))(lambda world, g, e: [gs.PlayAs(BARRED.friend.id)] if e == winner else [])
    assert solve(world.apply(gs.PlayAs(BOB)), rules, lambda world: world.setting(DOOR, "open")) == [winner]


def test_a_guard_says_that_a_person_is_no_player():
    world, rules = bobs_turn(Press(), 1)
    rules.guard(lambda world, g, e: None if g.actor == g.friend.id else refuse())
    assert solve(world, rules, is_in(2)) is None


def test_a_turn_that_comes_later_leaves_doubt():
    world = noughts.new_world().apply(gs.PlayAs(noughts.PLAYERS["X"]))
    with pytest.raises(Inconclusive, match=r"person\(O\)\) may play Mark"):
        solve(world, noughts.rules, noughts.outcome)


@pytest.mark.parametrize("where", [1, 2])
@pytest.mark.parametrize("has_lever", [False, True])
def test_a_person_who_only_could_act_is_not_taken_for_a_player(where, has_lever):
    """The friend is locked in, with something to do or with nothing."""
    world = corridor(3, things("lever", *[1] * has_lever, 2, on=False), door=1)
    world, rules = world.apply(gs.Make("person", room(where))), flipping()
    rules.offer(lambda world, actor: {world.friend.id: []}[actor])
    assert solve(world, rules, is_in(2)) is None
    assert compare(rules, rules, world).complete and survey(world, rules).complete


class Unit(gs.Template): ...


@pytest.mark.parametrize("has_friend", [False, True])
@pytest.mark.parametrize("crowd", [0, 70])
@pytest.mark.parametrize("template", [None, "game", "room", "box"])
@pytest.mark.parametrize("second", [None, Symbol, Symbol | None, gs.Ref[Unit]], ids=str)
def test_every_address_that_a_step_accepts_is_tried(has_friend, crowd, template, second):
    builder, rules, heard = gs.WorldBuilder(), Rules(), set()
    hall, yard, inner = (builder.place(id, "room") for id in ("hall", "yard", "hall(inner)"))
    boxes = [builder.make("box", hall, settings={"open": is_open}) for is_open in (True, False, False)]
    holders = [hall, yard, inner, gs.SetAside(), *boxes]
    builder.way(hall, "N", yard, via=gs.Door(builder.make("box", yard, settings={"open": False})))
    if has_friend:
        builder.play_as(friend := builder.make("person", boxes[2]))
        holders.append(gs.Carried(friend))
    for holder in holders:
        builder.make(Unit(), builder.make("box", holder, settings={"open": True}))
    builder.template("rock")
    world = builder.build()
    ids = [GAME, *world.places, *world.instances]
    world = world.apply(*[gs.Make("rock", hall)] * crowd)
    fields = {"one": Symbol} | ({"two": second} if second else {})
    kind = type(Event)("Name", (Event,), {"__annotations__": fields})
    rules.on(kind, template)(lambda world, g, e: heard.add(e) or [])
    for values in product(ids, repeat=len(fields)):
        with suppress(Refused):
            rules.step(world, kind(*values))
    assert heard <= set(every_candidate(rules, world, {}))


def test_an_event_that_names_the_game_is_tried_and_is_not_available():
    world, rules = gs.WorldBuilder().build(), Rules()
    rules.on(Pull)(lambda world, g, e: [Set(e.thing, "won", True)])
    assert solve(world, rules, lambda world: world.setting(GAME, "won", False)) == [Pull(GAME)]
    assert rules.available(world) == []


def test_a_subclass_that_names_the_game_must_be_offered():
    class Plea(Event):
        chosen = False
        to: Symbol

    class Ask(Plea):
        chosen = True
        reach = False

    rules = Rules()
    rules.on(Plea, "game")(lambda world, g, e: [Swing(DOOR, True)] if type(e) is Ask else None)
    assert_inconclusive(BARRED, rules, "list each Ask that matters")


def test_a_number_in_place_of_an_address_must_be_offered_though_no_address_fits():
    class Aim(Event):
        at: gs.Ref[Unit] | int

    assert_inconclusive(BARRED, opened_by(Aim(3)), "list each Aim that matters")


@pytest.mark.parametrize("hidden", ["lever", "door"])
def test_a_hidden_thing_or_way_that_a_rule_accepts_leaves_doubt(hidden):
    world = BARRED.apply(Swing(DOOR, hidden == "door"))
    rules = on_pull(lambda world, g, e: [Swing(DOOR, True)])
    assert solve(world, rules, is_in(2))
    rules.visible(hidden)(lambda world, viewer, id: False)
    assert_inconclusive(world, rules, "names what the friend cannot see")
    rules.guard(lambda world, g, e: refuse())
    assert solve(world, rules, is_in(2)) is None


def test_a_hidden_thing_with_a_number_must_be_offered():
    class Turn(Event):
        thing: Symbol
        n: int

    rules = Rules()
    rules.on(Turn, "lever")(lambda world, g, e: [Swing(DOOR, e.n == 3)])
    rules.visible("lever")(lambda world, viewer, id: False)
    assert_inconclusive(BARRED, rules, "Turn.n")


def test_an_offer_to_another_person_is_none_to_the_friend():
    rules = Rules()
    rules.on(Dial)(lambda world, g, e: refuse())
    rules.offer(lambda world, actor: [Dial(1)] * (actor == BOB))
    assert_inconclusive(BARRED.apply(gs.Make("person", room(1))), rules, "Dial.n")


def test_a_hidden_thing_that_its_stand_in_can_name_leaves_no_doubt():
    def loaded():
        rules, tug = Rules(), type(Event)("Tug", (Event,), {"__annotations__": {"thing": Symbol}})
        rules.on(tug)(lambda world, g, e: [gs.Flip(LEVER)] if e.thing == LEVER else refuse())
        rules.visible("lever")(lambda world, viewer, id: False)
        return rules

    assert solve(BARRED, loaded(), is_in(2)) is None
    assert compare(loaded(), loaded(), BARRED).complete


def test_a_rule_for_ticks_needs_the_games_step_of_time():
    rules = Rules()
    rules.on(Tick)(lambda world, g, e: [Swing(DOOR, e.ms == 16)])
    assert_inconclusive(BARRED, rules, "tick=")
    assert solve(BARRED, rules, is_in(2), tick=16)[0] == Tick(16)
    assert solve(BARRED, rules, is_in(2), tick=20) is None
    assert survey(BARRED, rules, tick=20).complete


def test_waits_that_overlap_need_the_games_step_of_time():
    def pull(world, g, e):
        if world.setting(e.thing, "used"):
            raise Refused("It is spent.")
        delay = 30 if e.thing == LEVER else 10
        return [Set(e.thing, "used", True), Wait(delay), gs.Flip(e.thing), Wait(2), gs.Flip(e.thing)]

    def both_on(world):
        return all(world.setting(lever, "on") for lever in world.find("lever"))

    world = corridor(1, things("lever", 1, 1, on=False))
    with pytest.raises(Inconclusive, match="tick="):
        solve(world, on_pull(pull), both_on)
    assert both_on(played(world, on_pull(pull), solve(world, on_pull(pull), both_on, tick=10)))


def test_an_event_that_passes_time_during_a_wait_needs_the_games_step_of_time():
    world = BARRED.apply(Wait(50), Set(GAME, "rung", True))
    assert_inconclusive(world, on_pull(lambda world, g, e: [Emit(Tick(25))]), "tick=")


class EndTurn(Event): ...


class Prepare(Event): ...


def voyage(turns, preparations=0):
    """A world with no person, whose goal holds after three turns, and rules that allow only so many."""

    def count(name, limit):
        return lambda world, g, e: (
            [Set(GAME, name, n + 1)] if (n := world.setting(GAME, name, 0)) < limit else refuse()
        )

    rules = Rules()
    rules.on(Prepare)(count("prepared", preparations))
    rules.on(EndTurn)(count("turn", turns))
    rules.after(EndTurn)(
        lambda world, g, e: (
            [Emit(Tick(1))] if world.setting(GAME, "prepared", 0) == preparations else refuse()
        )
    )
    world = gs.WorldBuilder().build().apply(Wait(3), Set(GAME, "arrived", True))
    return world, rules, lambda world: world.setting(GAME, "arrived")


@pytest.mark.parametrize("preparations", [0, 4])
def test_a_game_that_counts_turns_is_solved_only_with_its_own_events(preparations):
    assert solve(*voyage(3, preparations)) == [Prepare()] * preparations + [EndTurn()] * 3
    with pytest.raises(Inconclusive, match=r"an event passes time.*tick="):
        solve(*voyage(2, preparations))
    assert solve(*voyage(2, preparations), tick=0) is None
    assert solve(*voyage(2, preparations), tick=1) == [Tick(3)]


@pytest.mark.parametrize("from_step", [0, 1])
def test_a_game_with_no_person_offers_its_ticks_too(from_step):
    world, rules, goal = voyage(0, 1)
    rules.offer(
        lambda world, actor: [Tick(0)] * (actor is None and world.setting(GAME, "prepared", 0) >= from_step)
    )
    assert solve(world, rules, goal) is None


LATER = played(BARRED, Rules(), [Tick(2000)])


@pytest.mark.parametrize(
    "goal",
    [
        lambda world: world == LATER,
        lambda world: world in {LATER},
        lambda world: pickle.loads(pickle.dumps(world)).clock == 2000,
        lambda world: world.apply(Wait(1), gs.Flip(LEVER)).waiting[0].due == 2001,
        lambda world: gs.dumps(world) == gs.dumps(LATER),
        lambda world: gs.to_json(world) == gs.to_json(LATER),
        lambda world: not gs.diff(world, LATER),
    ],
    ids=["equality", "a hash", "a copy", "a due time", "a save", "JSON", "a diff"],
)
def test_any_read_of_the_clock_makes_it_count(goal):
    assert solve(BARRED, Rules(), goal) == [Tick(1000)] * 2


def test_a_written_setting_differs_from_an_equal_default():
    world = corridor(1).apply(gs.Define("lever", {"on": False}), gs.Make("lever", at=room(1)))
    assert len(solve(world, flipping(), lambda world: world.own_settings(LEVER) == {"on": False})) == 2


def test_an_id_that_only_a_later_make_gives_is_reached():
    def remake(world, g, e):
        coins = world.find("coin")
        return [gs.Remove(coins[0])] if coins else [gs.Make("coin", at=room(1))]

    world = BARRED.apply(gs.Define("coin"))
    assert len(solve(world, on_pull(remake), lambda world: room(1).child("coin", 6) in world)) == 11


def test_a_rule_gets_plain_ids():
    rules = on_pull(lambda world, g, e: [Swing(DOOR, type(e.thing) is gs.Call)])
    assert solve(corridor(2, things("lever", 1, 1), door=1), rules, is_in(2), interchangeable=["lever"])


@pytest.mark.parametrize("seed", range(12))
def test_every_world_of_a_random_game_is_reached_by_a_shortest_way(seed):
    random, start = Random(seed), corridor(1, things("lever", 1, 1, 1))
    start = start.apply(gs.Define("lever", {"on": False}))
    levers = start.find("lever")
    commands = [
        command
        for lever in levers
        for command in (
            *(gs.Move(lever, where) for where in (gs.Placed(room(1)), gs.Carried(start.friend.id))),
            *(gs.Flip(lever), gs.Unset(lever, "on"), gs.Define("lever", {"on": lever == LEVER})),
        )
    ]
    effects = {lever: random.sample(commands, 2) for lever in levers}
    rules = on_pull(lambda world, g, e: effects[e.thing])
    depths, queue = {start: 0}, deque([start])
    while queue:
        for step in rules.steps(world := queue.popleft()):
            if step.after not in depths:
                depths[step.after] = depths[world] + 1
                queue.append(step.after)
    reached = []
    assert solve(start, rules, reached.append) is None
    assert reached == list(depths)
