"""`g.get`, `g.all`, `g.make`, `g.do` and `g.random`."""

import heapq
import random

import pytest

import gamestate as gs
from gamestate import Emit, Event, Person, Refused, RuleError, Rules, Set, SettingError, Symbol, Template


class Fish(Template):
    pos: tuple[int, int] = (0, 0)
    size: int = 10
    meals: list[str] = []


class Pike(Fish):
    size: int = 30


class Angler(Person):
    luck: float = 0.5


class Net(Template):
    holes: int


class Cast(Event):
    depth: int = 0


POND = Symbol("lake(pond)")
FISH, PIKE = POND.child("fish", 1), POND.child("fish", 2)


def lake():
    builder = gs.WorldBuilder(seed=1)
    builder.place(POND, "water")
    builder.make(Fish(), at=POND)
    builder.make(Pike(pos=(1, 1)), at=POND)
    builder.play_as(builder.make(Angler(), at=POND))
    return builder.build()


WORLD = lake()


def step(on_event, world=WORLD, event=None):
    rules = Rules()
    rules.on(Cast, name="cast")(on_event)
    return rules.step(world, event or Cast())


def test_a_record_is_read_as_its_most_specific_class():
    assert [(type(fish), fish.id, fish.size) for fish in WORLD.all(Fish)] == [
        (Fish, FISH, 10),
        (Pike, PIKE, 30),
    ]
    assert type(WORLD.get(PIKE, Fish)) is Pike and WORLD.find(Pike) == [PIKE] and WORLD.is_a(PIKE, Fish)
    with pytest.raises(gs.WorldError, match="is a fish, which is not a Pike"):
        WORLD.get(FISH, Pike)


def test_a_builder_takes_an_object_for_the_games_own_settings():
    class Season(Template, template="game"):
        year: int
        is_open: bool = True

    builder = gs.WorldBuilder()
    builder.place(gs.GAME, Season(year=3))
    world = builder.build()
    assert world.get(gs.GAME, Season) == Season(year=3) and list(world) == [] == world.check()


def test_a_rule_reads_its_own_writes_but_its_first_argument_stays():
    def cast(world, g, e):
        fish = g.get(FISH, Fish)
        fish.size = 11
        assert g.get(str(FISH), Fish) is fish is g.all(Fish, size=11)[0]
        assert (g.world.setting(FISH, "size"), world.setting(FISH, "size")) == (11, 10)
        so_far = g.world
        g.do(Set(FISH, "size", fish.size + 1))
        fish.size += 1
        assert so_far.setting(FISH, "size") == 11
        return [Set(PIKE, "size", fish.size)]

    done = step(cast)
    assert done.commands == [*(Set(FISH, "size", size) for size in (11, 12, 13)), Set(PIKE, "size", 13)]
    assert done.after == WORLD.apply(*done.commands) and lake() == WORLD


def test_what_a_rule_returns_runs_after_its_edits():
    def cast(world, g, e):
        commands = [Set(FISH, "size", 1)]
        g.get(FISH, Fish).size = 2
        return commands

    assert step(cast).after.setting(FISH, "size") == 1


WRITES = [
    lambda fish: setattr(fish, "size", 3),
    lambda fish: setattr(fish, "pos", (3, 3)),
    lambda fish: fish.meals.append("fly"),
]


@pytest.mark.parametrize("write", WRITES)
def test_no_write_is_lost_silently(write):
    kept = []

    def keep(world, g, e):
        write(fish := g.get(FISH, Fish))
        kept.append(fish)
        return []

    def write_to_what_is_gone(world, g, e):
        write(fish := g.get(FISH, Fish))
        g.do(gs.Remove(FISH))
        write(fish)

    after = step(keep).after
    saved = gs.dumps(after)
    with pytest.raises(SettingError, match=r"has ended|read-only"):
        write(kept[0])
    with pytest.raises(SettingError, match=r"g\.get"):
        write(after.get(FISH, Fish))
    with pytest.raises(RuleError, match="returned None"):
        step(lambda world, g, e: write(g.get(FISH, Fish)))
    with pytest.raises(RuleError, match=r"has been removed|read-only"):
        step(write_to_what_is_gone)
    assert gs.dumps(after) == saved


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("size", "big", "'size'.*int"),
        ("size", True, "'size'.*int"),
        ("size", 2**63, "'size'"),
        ("pos", (1, 2, 3), "'pos'"),
        ("meals", [1], "'meals'"),
        ("sise", 1, "no field 'sise'.*size"),
    ],
)
def test_a_bad_value_raises_at_the_assignment_and_by_every_other_path(name, value, words):
    def cast(world, g, e):
        with pytest.raises(SettingError, match=words):
            setattr(g.get(FISH, Fish), name, value)
        return []

    assert step(cast).after == WORLD
    for write in (
        lambda: WORLD.apply(Set(FISH, name, value)),
        lambda: WORLD.apply(gs.Make("fish", POND, {name: value})),
        lambda: WORLD.apply(gs.Wait(1), Set(FISH, name, value)),
        lambda: WORLD.apply(gs.Wait(1), gs.Wait(1), gs.Make("fish", POND, {name: value})),
        lambda: Fish(**{name: value}),
        lambda: WORLD.all(Fish, **{name: value}),
    ):
        with pytest.raises(SettingError, match=words):
            write()


def test_an_unknown_field_is_read_only_with_a_default():
    assert WORLD.setting(FISH, "sise", default=1) == 1
    with pytest.raises(SettingError, match=r"no field 'sise'.*size"):
        WORLD.setting(FISH, "sise")


@pytest.mark.parametrize("size", [9, 10, 11])
def test_an_edit_sticks_through_a_change_of_template(size):
    def cast(world, g, e):
        fish = g.get(FISH, Fish)
        fish.size = size
        g.do(gs.Retemplate(FISH, Pike))
        assert (type(fish), fish.size) == (Pike, size)
        return []

    assert step(cast).after.get(FISH, Pike).size == size
    assert WORLD.apply(gs.Retemplate(FISH, Pike)).get(FISH, Pike).size == 30


def test_make_gives_a_record_to_edit_and_declares_its_class():
    def cast(world, g, e):
        net = g.make(Net(holes=1), at=gs.Carried(g.actor), name="old")
        net.holes += 1
        assert g.all(Net, at=g.actor, holes=2) == [net]
        return []

    done = step(cast)
    assert [(net.id.name, net.holes) for net in done.after.all(Net)] == [("old", 2)]
    assert WORLD.apply(*done.commands) == done.after


def test_a_do_that_fails_leaves_no_trace_and_the_rule_goes_on():
    def cast(world, g, e):
        fish = g.get(FISH, Fish)
        fish.meals.append(str(g.roll(1000)))
        if e.depth:
            g.make(Net(holes=1), at=POND)
            raise Refused("Too deep.")
        if tries:
            with pytest.raises(Refused):
                g.do(gs.Say("lost"), Emit(Cast(1)))
        fish.meals.append(str(g.roll(1000)))
        return []

    steps = []
    for tries in (False, True):  # noqa: B007
        steps.append(step(cast))
    assert steps[0].after == steps[1].after and steps[1].said == []


def test_a_record_fits_its_new_template_as_soon_as_a_rule_can_read_it():
    world = WORLD.apply(gs.Define("egg"), gs.Make("egg", POND, {"pos": [1, 2]}))
    egg = POND.child("egg", 1)

    def cast(world, g, e):
        if not e.depth:
            return [gs.Retemplate(egg, Fish), Emit(Cast(1))]
        assert [fish.id for fish in g.all(Fish, pos=(1, 2))] == [egg]
        g.make(Net(holes=1), at=POND)
        with pytest.raises(RuleError, match="needs the field 'holes'"):
            g.do(gs.Retemplate(FISH, Net))
        g.do(gs.Retemplate(FISH, Net), Set(FISH, "holes", 2))
        return [gs.Say(str(g.get(FISH, Net).holes))]

    assert step(cast, world).said == ["2"]
    g = gs.Globals(world)
    g.make(Net(holes=1), at=POND)
    with pytest.raises(SettingError, match="needs the field 'holes'"):
        g.do(gs.Retemplate(FISH, Net))
    assert g.world.check() == []


@pytest.mark.parametrize("defaults", [{"holes": 3}, {"is_torn": True}])
def test_a_class_is_not_declared_over_other_defaults_by_its_first_use(defaults):
    world = gs.upgrade(WORLD, templates=[gs.Define("net", defaults)])
    with pytest.raises(RuleError, match="would replace"):
        step(lambda world, g, e: [g.make(Net(holes=1), at=POND)][:0], world)
    builder = gs.WorldBuilder()
    builder.template("net", defaults)
    with pytest.raises(gs.UpgradeError, match="would replace"):
        builder.place("shed", Net(holes=1))


def test_a_field_named_like_a_location_is_not_taken_for_one():
    class Float(Template):
        at: Symbol

    with pytest.raises(gs.WorldError, match="has such a field"):
        WORLD.all(Float, at=POND)


def test_an_error_deep_in_nested_rules_is_wrapped_once():
    def cast(world, g, e):
        return g.do(Emit(Cast(e.depth - 1))) if e.depth else 1 / 0

    with pytest.raises(RuleError, match="ZeroDivisionError") as caught:
        step(cast, event=Cast(300))
    assert type(caught.value.__cause__) is ZeroDivisionError


def test_g_cannot_write_once_its_rule_has_ended():
    kept = []
    step(lambda world, g, e: kept.append((g, g.random)) or [])
    g, dice = kept[0]
    for use in (lambda: g.get(FISH, Fish), lambda: g.do(gs.Say("late")), lambda: g.roll(6), dice.random):
        with pytest.raises(RuleError, match="ended"):
            use()


@pytest.mark.parametrize("nested", [False, True])
def test_a_long_finite_cascade_ends_and_an_endless_one_is_a_limit(nested):
    def cast(world, g, e):
        more = [Emit(Cast(e.depth - 1))] if e.depth else []
        return g.do(*more) or [] if nested else more

    assert len(step(cast, event=Cast(3000)).commands) == 3000
    with pytest.raises(gs.LimitError, match="is it a loop"):
        step(cast, event=Cast(-1))


def test_a_waiting_list_may_define_what_a_later_command_needs():
    world = WORLD.apply(gs.Define("net", fields={"holes": "int"}))
    world = world.apply(gs.Wait(1), gs.Define("net(old)", {"holes": 9}), gs.Make("net(old)", POND))
    assert [net.holes for net in Rules().step(world, gs.Tick(1)).after.all(Net)] == [9]


def test_a_trace_replays_the_step_that_declared_a_class():
    rules = Rules()
    rules.on(Cast)(lambda world, g, e: [g.make(Net(holes=1), at=POND)][:0])
    store = gs.Store(WORLD, rules)
    store.dispatch(Cast())
    assert gs.replay(store.trace(), rules, templates=[Fish, Net]) is None


def test_a_change_to_a_grid_names_a_cell():
    world = WORLD.apply(Set(POND, "depth", gs.Grid.full((9, 9), 0)))
    depth = world.setting(POND, "depth").copy()
    depth[2, 3] = depth[8, 8] = 5
    assert (
        str(*gs.diff(world, world.apply(Set(POND, "depth", depth))))
        == f"{POND}: depth[2, 3] 0 → 5, and 1 more"
    )


def test_random_is_a_random_on_the_worlds_dice():
    def cast(world, g, e):
        assert isinstance(g.random, random.Random)
        cards = list(range(20))
        g.random.shuffle(cards)
        return [gs.Say(str([cards, g.random.choice(cards), g.random.getrandbits(70), g.random.gauss()]))]

    first = step(cast)
    assert first.said == step(cast, gs.loads(gs.dumps(WORLD))).said != step(cast, first.after).said
    assert step(cast, first.after.apply(gs.Reseed(1))).said == first.said
    assert step(cast, WORLD.apply(gs.Reseed(2))).said != first.said


@pytest.mark.parametrize("seed", [-1, 2**63, 2**200 + 5])
def test_any_whole_number_is_a_seed(seed):
    assert WORLD.apply(gs.Reseed(seed)).seed == seed % 2**63


def test_a_reseed_inside_a_rule_moves_its_dice_at_once():
    def cast(world, g, e):
        rolls = []
        for _ in range(2):
            g.do(gs.Reseed(5))
            rolls.append([g.roll(10**6), g.random.random()])
        assert rolls[0] == rolls[1]
        return []

    assert step(cast).after.seed == 5


def test_a_test_can_build_globals_and_read_the_world_afterwards():
    g = gs.Globals(WORLD)
    g.get(FISH, Fish).size = 1
    g.make(Fish(size=1), at=POND)
    assert len(g.world.all(Fish, size=1)) == 2 and WORLD.all(Fish, size=1) == []


def test_another_games_class_of_the_same_name_is_never_taken_for_this_ones():
    def declare(**fields):
        return type("Squire", (gs.Person,), {"__annotations__": fields})

    ours, other = declare(pos=int, turns=int), declare(pos=int)
    builder, rules = gs.WorldBuilder(), gs.Rules()
    builder.play_as(builder.make(ours(pos=1, turns=0), at=builder.place("yard", "room")))

    @rules.on(gs.Tick)
    def walk(world, g, e):
        squire = g.get(g.actor, ours)
        g.do(gs.Go("yard"))
        squire.turns += 1
        return []

    world = rules.step(builder.build(), gs.Tick(1)).after
    assert type(world.get(world.friend.id, gs.Person)) is ours is not other
    assert world.setting(world.friend.id, "turns") == 1


def test_rules_get_objects_of_their_own_classes_after_a_step_of_other_rules():
    def version(growth):
        class Carp(Template):
            size: int = 0

            def grow(self):
                self.size += growth

        def feed(world, g, e):
            for carp in g.all(Carp):
                carp.grow()
            return []

        return Carp, feed

    (old, feed_old), (_, feed_new) = version(1), version(100)
    builder = gs.WorldBuilder()
    carp = builder.make(old(), at=builder.place(POND, "water"))
    assert step(feed_new, step(feed_old, builder.build()).after).after.setting(carp, "size") == 101


def test_a_template_may_be_called_editor():
    class Editor(Template):
        edits: int = 0

    builder, rules = gs.WorldBuilder(), Rules()
    builder.make(Editor(), at=builder.place(POND, "water"))
    world = builder.build()

    @rules.on(Cast)
    def edit(world, g, e):
        g.all(Editor)[0].edits += 1
        return []

    for edits in (1, 2):
        world = rules.step(world, Cast()).after
        assert world.all(Editor)[0].edits == edits


def test_a_query_at_a_removed_holder_is_an_error_whatever_was_asked_before():
    assert WORLD.all(Fish, at=PIKE) == []
    with pytest.raises(gs.UnknownAddress):
        WORLD.apply(gs.Remove(PIKE)).all(Fish, at=PIKE)


def test_heapq_cannot_change_a_world():
    world = WORLD.apply(Set(FISH, "meals", ["fly", "worm"]))
    heapq.heappop(world.get(FISH, Fish).meals)
    heapq.heappush(world.get(PIKE, Fish).meals, "fish")
    assert [fish.meals for fish in world.all(Fish)] == [["fly", "worm"], []]


def test_every_way_to_draw_reads_one_stream():
    world, order = gs.WorldBuilder(seed=5).build(), random.Random(1)
    numbers, g = gs.Globals(world).random_numbers[:600], gs.Globals(world, random_numbers=[0.25] * 3)
    numbers[:3], at = [0.25] * 3, 0
    while at < 500:
        match order.randrange(5):
            case 0:
                assert g.roll(20) == 1 + int(numbers[at] * 20)
            case 1:
                assert g.random.random() == numbers[at]
            case 2:
                assert g.random.getrandbits(7) == int(numbers[at] * 128)
            case 3:
                at += order.choice([0, 1, 40])
                assert g.random_numbers[at] == numbers[at]
            case 4:
                earlier = order.randrange(at + 1)
                assert g.random_numbers[earlier] == numbers[earlier]
                at -= earlier < at
        at += 1
