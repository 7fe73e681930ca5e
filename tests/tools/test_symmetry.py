"""`solve` merges positions that differ by swapped crates, and only where nothing can tell the crates apart."""

import re
from collections import deque
from contextlib import suppress
from operator import methodcaller
from random import Random

import pytest
from msgspec.structs import force_setattr

import gamestate as gs
from benchmarks.contenders import sokoban
from examples.sokoban import game
from gamestate import GAME, Door, Emit, Event, Move, Placed, Pull, Refused, Set, Symbol, Template, Wait
from gamestate.tools import OutOfBudget, compare, solve
from tests.tools.games import corridor, is_in, on_pull, played, room, things

HALL, CELLS = Symbol("hall"), 5
FIRST = Symbol("store(crate(1))")


class Crate(Template):
    cell: int = 0
    colour: int = 0
    open: bool = False


class Shove(Event):
    """Moves the crate in one cell of a ring to the next cell that is free."""

    cell: int


def tile(cell):
    return Symbol("store").child("tile", cell)


class InPlaces:
    """An untyped game, whose crates lie in places."""

    def make(self, builder, id, cell, colour):
        builder.make("crate", at=tile(cell), id=id, settings={"colour": colour})

    def at(self, world, cell):
        return next((id for id in world.contents(tile(cell)) if world.is_a(id, "crate")), None)

    def cell_of(self, world, id):
        return world.place_of(id).name

    def move(self, g, id, cell):
        return [Move(id, Placed(tile(cell)))]


class InFields:
    """A typed game, whose crates hold their positions."""

    def make(self, builder, id, cell, colour):
        builder.make(Crate(cell=cell, colour=colour), at=tile(0), id=id)

    def at(self, world, cell):
        return next((crate.id for crate in world.all(Crate, cell=cell)), None)

    def cell_of(self, world, id):
        return world.get(id, Crate).cell

    def move(self, g, id, cell):
        g.get(id, Crate).cell = cell
        return []


FORMS = pytest.mark.parametrize("form", [InPlaces(), InFields()], ids=["in places", "in fields"])


def ring(form, cells=(0, 1, 2), colours=(0, 0, 0), size=CELLS, friend="person"):
    builder = gs.WorldBuilder(seed=1)
    builder.play_as(builder.make(friend, at=builder.place(HALL, "room")))
    for cell in range(size):
        builder.place(tile(cell), "tile")
    for number, (cell, colour) in enumerate(zip(cells, colours, strict=True), 1):
        form.make(builder, Symbol("store").child("crate", number), cell, colour)
    return builder.build()


def shoving(form, may_move=lambda world, g, id, cell: True, size=CELLS):
    rules = gs.Rules()
    rules.offer(lambda world, actor: map(Shove, range(size)))

    @rules.on(Shove)
    def shove(world, g, e):
        id = form.at(world, e.cell)
        if id is None or not may_move(world, g, id, e.cell):
            raise Refused("Nothing moves.")
        ahead = [(e.cell + step) % size for step in range(1, size)]
        return form.move(g, id, next(cell for cell in ahead if form.at(world, cell) is None))

    return rules


def shortest(world, rules, goal):
    """The length of a shortest solution, by a search that merges only equal worlds."""
    seen, queue = {world}, deque([(world, 0)])
    while queue:
        world, length = queue.popleft()
        if goal(world):
            return length
        for step in rules.steps(world):
            if step.after not in seen:
                seen.add(step.after)
                queue.append((step.after, length + 1))
    return None


def check(world, rules, goal):
    events = solve(world, rules, goal)
    assert (events if events is None else len(events)) == shortest(world, rules, goal)
    assert events is None or goal(played(world, rules, events))
    return events


def positions(world, rules, goal=lambda world: False):
    """The least budget that shows that there is no solution."""
    for budget in range(1, 200):
        try:
            assert solve(world, rules, goal, budget=budget) is None
            return budget
        except OutOfBudget:
            continue
    raise AssertionError("too many positions")


# Each tells the first crate from the others in its own way.
TELLS = {
    "a constant": lambda world, id: id == FIRST,
    "a constant on the left": lambda world, id: FIRST == id,  # noqa: SIM300
    "a set": lambda world, id: id in {FIRST},
    "its name": lambda world, id: id.name == 1,
    "its text": lambda world, id: bool(re.search("1", str(id))),
    "a match": lambda world, id: isinstance(id, gs.Call) and id.arg.arg == gs.Num(1),
    "the order of find": lambda world, id: world.find("crate")[0] == id,
    "the order of instances": lambda world, id: list(world.instances)[-3] == id,
    "the order of the world": lambda world, id: next(i for i in world if i.kind == "crate") == id,
    "under": lambda world, id: id in world.under(FIRST),
    "less than": lambda world, id: id < Symbol("store(crate(2))"),
    "a record": lambda world, id: world[id].id.name == 1,
    "a record by a constant": lambda world, id: world.instances[FIRST] == world.instances[id],
    "a record by a text": lambda world, id: world["store.crate(1)"].id == id,
    "another world": lambda world, id: id in ONLY_THE_FIRST,
    "same": lambda world, id: gs.same(id, FIRST),
    "an event": lambda world, id: Pull(id) == Pull(FIRST),
    "within": lambda world, id: world.find("crate", within=FIRST) == [id],
    "a later world": lambda world, id: FIRST not in world.apply(gs.Remove(id)),
}
TYPED_TELLS = {
    "an object's id": lambda world, id: world.get(id, Crate).id == FIRST,
    "an object's repr": lambda world, id: "crate(1)" in repr(world.get(id, Crate)),
    "an object's hash": lambda world, id: hash(world.get(id, Crate)) == hash(FIRST),
    "an object from before": lambda world, id: any(world.get(id, Crate) == old for old in FIRST_IN_EACH_CELL),
    "the order of all": lambda world, id: world.all(Crate)[0].cell == world.get(id, Crate).cell,
    "the order of arrival": lambda world, id: world.contents(tile(0))[0] == id,
    "what a place owns": lambda world, id: world.places[tile(0)].owns[0] == id,
}
ONLY_THE_FIRST = ring(InPlaces(), [0], [0])
FIRST_IN_EACH_CELL = [ring(InFields(), [cell], [0]).get(FIRST, Crate) for cell in range(CELLS)]
EVERY_TELL = pytest.mark.parametrize(
    ("form", "is_first"),
    [
        pytest.param(form, tell, id=f"{type(form).__name__}: {name}")
        for form, tells in ((InPlaces(), TELLS), (InFields(), TELLS | TYPED_TELLS))
        for name, tell in tells.items()
    ],
)


@FORMS
def test_swapped_crates_are_one_position(form):
    assert positions(ring(form), shoving(form)) == 10  # 3 cells of 5


@FORMS
def test_crates_with_other_settings_are_not_swapped(form):
    assert positions(ring(form, colours=(0, 0, 1)), shoving(form)) == 30


@FORMS
def test_a_crate_that_a_setting_names_is_not_swapped_but_the_others_are(form):
    world = ring(form).apply(Set(GAME, "cursed", [FIRST]))
    assert positions(world, shoving(form), lambda world: world.setting(FIRST, "colour")) == 30


@FORMS
@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_goal_may_read_every_crate_if_their_order_makes_no_difference(form, count):
    def goal(world):
        return {form.cell_of(world, id) for id in world.find("crate")} == {9}

    assert positions(ring(form, range(count), [0] * count), shoving(form), goal) == (5 if count == 4 else 10)


@pytest.mark.parametrize("level", game.LEVELS[1:], ids=["second", "third"])
@pytest.mark.parametrize("in_fields", [False, True])
def test_sokoban_takes_as_many_positions_as_a_search_on_sorted_tuples(level, in_fields):
    world, rules, won = (
        sokoban.in_fields(level) if in_fields else (game.new_world(level), game.rules, game.won)
    )
    tested = []
    events = solve(world, rules, lambda world: tested.append(1) or won(world))
    assert (len(events), len(tested) - 1) == sokoban.on_tuples(level)  # the start is tested twice


def test_things_that_events_name_are_swapped_and_the_solution_has_plain_ids():
    builder, rules = gs.WorldBuilder(), gs.Rules()
    builder.play_as(builder.make("person", at=builder.place(HALL, "room")))
    lamps = [builder.make("lamp", at=HALL, settings={"on": False}) for _ in range(12)]
    rules.on(Pull, "lamp")(
        lambda world, g, e: [gs.Flip(e.thing), Set(GAME, "last", world.setting(e.thing, "on"))]
    )
    assert positions(builder.build(), rules) == 25
    events = solve(builder.build(), rules, lambda world: world.setting(GAME, "last"))
    assert events == [Pull(lamps[0])] * 2 and type(events[0].thing) is gs.Call


def test_a_rule_sees_each_object_as_its_own_class():
    form = InFields()
    rules = shoving(form, lambda world, g, id, cell: type(g.get(id, Crate)) is Crate)
    assert positions(ring(form), rules) == 10


@EVERY_TELL
def test_a_goal_that_tells_crates_apart_gets_its_shortest_solution(form, is_first):
    def goal(world):
        ids = [form.at(world, cell) for cell in (0, 1, 2)]
        return None not in ids and is_first(world, ids[2])

    assert len(check(ring(form), shoving(form), goal)) > 1


@EVERY_TELL
def test_a_rule_that_tells_crates_apart_gets_its_shortest_solution(form, is_first):
    rules = shoving(form)

    @rules.on(Pull, "person")
    def ring_the_bell(world, g, e):
        ids = [form.at(world, cell) for cell in (0, 1, 2)]
        return [Set(GAME, "won", None not in ids and is_first(g.world, ids[2]))]

    assert len(check(ring(form), rules, lambda world: world.setting(GAME, "won"))) > 2


@FORMS
@pytest.mark.parametrize(
    "holds",
    [
        lambda form, world: world.key() == ring(form, (1, 2, 0)).key(),
        lambda form, world: (
            form.cell_of(world.apply(), FIRST) == 1 and form.at(world, 0) and form.at(world, 2)
        ),
    ],
    ids=["key", "apply"],
)
def test_a_read_of_the_whole_world_may_tell_crates_apart(form, holds):
    assert check(ring(form), shoving(form), lambda world: holds(form, world))


@FORMS
def test_a_goal_may_depend_on_the_order_of_more_crates_than_are_tried_in_every_order(form):
    def goal(world):
        return [form.cell_of(world, id) for id in world.find("crate")] == [4, 0, 1, 2, 3]

    assert check(ring(form, range(5), [0] * 5, 6), shoving(form, size=6), goal)


@FORMS
def test_starting_again_takes_no_more_of_the_budget(form):
    def goal(world):
        return all(form.at(world, cell) for cell in (2, 3, 4)) and form.at(world, 2).name == 9

    assert positions(ring(form), shoving(form), goal) == positions(
        ring(form), shoving(form), lambda w: not list(w)
    )


@FORMS
@pytest.mark.parametrize(
    "command", [gs.Make("coin", at=FIRST), gs.MakePlace(FIRST.child("inside"), "room")], ids=str
)
def test_a_crate_that_holds_something_or_owns_a_place_is_not_swapped(form, command):
    assert positions(ring(form).apply(gs.Define("coin"), command), shoving(form)) == 30


def test_the_friend_is_not_swapped_with_another_person():
    def change_places(world, g, e):
        return [Move(world.contents(room(2))[0], Placed(room(1))), gs.Go(room(2))]

    world = corridor(2, things("person", 2), door=1).apply(Move(room(1).child("door", 1), gs.SetAside()))
    assert len(check(world, on_pull(change_places, "person"), is_in(2))) == 1


class Kick(Event):
    crate: Symbol
    is_first: bool = False

    def __post_init__(self):
        force_setattr(
            self, "is_first", self.is_first or (type(self.crate) is gs.Call and self.crate.name == 1)
        )


@pytest.mark.parametrize("teller", ["the event's class", "visible", "a wait"])
def test_ids_that_pass_outside_a_rule_are_not_swapped(teller):
    """Only the second crate will do, and the search meets the first one first."""
    world, rules = corridor(1, things("crate", 1, 1, on=False, hot=False)), gs.Rules()
    rules.on(Pull, "crate")(lambda world, g, e: [gs.Flip(e.thing)])
    if teller == "visible":
        rules.visible("crate")(lambda world, viewer, id: id.name == 2 or not world.setting(id, "on"))

    @rules.on(Kick if teller == "the event's class" else gs.Fall, "crate")
    def kick(world, g, e):
        if isinstance(e, Kick):
            return [Set(GAME, "won", world.setting(e.crate, "on") and not e.is_first)]
        if teller == "visible":
            return [Set(GAME, "won", world.setting(e.pit, "on"))]
        return [] if world.waiting else [Wait(5), Set(e.pit, "hot", True)]

    if teller == "a wait":
        rules.offer(lambda world, actor: [gs.Tick(5)] if world.waiting else [])
        assert positions(world, rules) == 4 * 4 * 3
    else:
        assert len(check(world, rules, lambda world: world.setting(GAME, "won"))) == 2


class Paint(Event):
    reach = chosen = False
    crate: Symbol


class PaintFirst(Event):
    reach = False
    crate: Symbol = FIRST


class Spray(Event):
    reach = False
    crate: Symbol
    force: int


def paint(world, g, e):
    return [Set(e.crate, "colour", 1)]


@FORMS
@pytest.mark.parametrize(
    "painter",
    [
        "command",
        "do",
        "emit",
        "wait",
        "waiting already",
        "offer",
        "default",
        "guard",
        "view",
        "setting",
        "door",
    ],
)
def test_a_crate_that_the_game_acts_on_by_its_id_is_not_swapped(form, painter):
    """The first crate must be painted in the third cell, with the other two before it, and then no crate moves."""

    def is_in_line(world):
        return all(form.at(world, cell) for cell in (0, 1, 2))

    def is_painted(world, cell):
        return (id := form.at(world, cell)) is not None and world.setting(id, "colour") == 1

    def goal(world):
        if painter == "door":
            return is_in_line(world) and world.leads(HALL, "N") and is_painted(world, 2)
        return is_in_line(world) and is_painted(world, 2)

    def is_dry(world, g, id, cell):
        return not any(is_painted(world, cell) for cell in range(CELLS))

    def only_the_first(world, g, e):
        if isinstance(e, Pull) and form.at(world, 2) != FIRST:
            raise Refused("Not that one.")

    def paint_the_third(world, g, e):
        id = form.at(world, 2)
        return [Set(id, "colour", 1)] if id else []

    world, rules, command = ring(form), shoving(form, is_dry), Set(FIRST, "colour", 1)
    rules.on(Paint)(paint)
    on_pull = rules.on(Pull, "person")
    match painter:
        case "command":
            on_pull(lambda world, g, e: [command])
        case "do":
            on_pull(lambda world, g, e: g.do(command) or [])
        case "emit":
            on_pull(lambda world, g, e: [Emit(Paint(FIRST))])
        case "wait":
            on_pull(lambda world, g, e: [] if world.waiting else [Wait(5), command])
            rules.offer(lambda world, actor: [gs.Tick(5)] if world.waiting else [])
        case "waiting already":
            world = world.apply(Wait(5), command)
            rules.offer(lambda world, actor: [gs.Tick(5)] if world.waiting else [])
        case "offer":
            rules.on(Spray)(paint)
            rules.offer(lambda world, actor: [Spray(FIRST, 0)])
        case "default":
            rules.on(PaintFirst)(paint)
        case "guard":
            on_pull(paint_the_third)
            rules.guard(only_the_first)
        case "view":
            view = lambda world, e: world.instances[FIRST].id  # noqa: E731
            rules.on(Pull, "person", view=view)(lambda id, g, e: [Set(id, "colour", 1)])
        case "setting":
            world = world.apply(Set(GAME, "next", FIRST))
            on_pull(lambda world, g, e: [Set(world.setting(GAME, "next"), "colour", 1)])
        case "door":
            world = world.apply(gs.SetWay(HALL, "N", HALL, Door(FIRST)))
            on_pull(
                lambda world, g, e: (
                    [Set(id, "colour", 1), gs.Swing(id, True)] if (id := form.at(world, 2)) else []
                )
            )
    assert len(check(world, rules, goal)) > 2


def two_crates():
    return corridor(2, things("crate", 1, 1, open=False))


SECOND = room(1).child("crate", 2)


def is_gone(read):
    def goal(world):
        with suppress(gs.UnknownAddress):
            read(world)
            return False
        return True

    return goal


@pytest.mark.parametrize(
    ("command", "goal"),
    [
        (lambda id: gs.Swing(id, True), lambda world: world.passable(gs.Way("E", room(2), Door(SECOND)))),
        *((gs.Remove, is_gone(methodcaller(name, SECOND, "N"))) for name in ("leads", "way", "has_way")),
    ],
)
def test_a_read_of_ways_may_tell_crates_apart(command, goal):
    assert check(two_crates(), on_pull(lambda world, g, e: [command(e.thing)], "crate"), goal) == [
        Pull(SECOND)
    ]


def test_an_events_default_may_tell_crates_apart_while_that_crate_is_out_of_reach():
    class Kick(Event):
        crate: Symbol = SECOND

    rules = on_pull(lambda world, g, e: [Move(e.thing, Placed(room(2)))], "crate")
    rules.on(Kick, "crate", at=room(2))(lambda world, g, e: [Set(GAME, "won", True)])
    assert len(check(two_crates(), rules, lambda world: world.setting(GAME, "won"))) == 3


@FORMS
def test_a_goal_may_keep_an_id_from_its_first_world(form):
    first = []

    def goal(world):
        first[:] = first or [form.at(world, 0)]
        return all(form.at(world, cell) for cell in (0, 1)) and form.at(world, 2) == first[0]

    assert check(ring(form), shoving(form), goal)


class Bag(gs.Person):
    one: Symbol | None = None
    many: list[Symbol] = []
    counts: dict[Symbol, int] = {}


@FORMS
@pytest.mark.parametrize(
    ("store", "stored"),
    [
        (lambda bag, id: setattr(bag, "one", id), lambda bag: bag.one and [bag.one]),
        (lambda bag, id: bag.many.append(id), lambda bag: bag.many),
        (lambda bag, id: bag.counts.update({id: 1}), lambda bag: list(bag.counts)),
    ],
    ids=["field", "list", "dict"],
)
def test_a_crate_whose_id_a_rule_stores_in_a_field_is_not_swapped(form, store, stored):
    rules = shoving(form, size=4)

    @rules.on(Pull, "person")
    def remember(world, g, e):
        if not stored(bag := g.get(g.actor, Bag)) and (id := form.at(world, 3)):
            store(bag, id)
        return []

    def goal(world):
        ids = stored(world.get(world.friend.id, Bag))
        return ids and form.at(world, 0) and form.at(world, 1) == ids[0]

    assert check(ring(form, (0, 1), (0, 0), 4, Bag()), rules, goal)


@pytest.mark.parametrize("between", ["lamp", "person"])
def test_unlike_crates_on_both_sides_of_another_thing_are_not_swapped(between):
    """Which of them leaves decides whether that thing is then on top."""
    builder, rules = gs.WorldBuilder(), gs.Rules()
    builder.place(HALL, "room")
    templates = ["person"] * (between == "lamp") + ["crate", between, "crate"]
    ids = {template: builder.make(template, at=HALL, settings={"on": False}) for template in templates}
    builder.play_as(ids["person"])
    rules.on(Pull, "crate")(
        lambda world, g, e: [gs.Remove(e.thing) if world.setting(e.thing, "on") else gs.Flip(e.thing)]
    )

    def goal(world):
        return len(world.instances) == len(templates) - 1 and world.contents(HALL)[-1] == ids[between]

    assert len(check(builder.build(), rules, goal)) == 2


@FORMS
def test_new_defaults_keep_swapped_crates_one_position(form):
    rules = shoving(form)
    rules.on(Pull, "person")(
        lambda world, g, e: [gs.Define("tile", {"lit": not world.setting(tile(0), "lit")})]
    )
    assert positions(ring(form).apply(gs.Define("tile", {"lit": False})), rules) == 20


@FORMS
def test_a_failure_is_raised_in_the_words_of_real_play(form):
    with pytest.raises(gs.RuleError, match=r"'Call' object has no attribute 'weight'"):
        solve(ring(form), shoving(form, lambda world, g, id, cell: id.weight), lambda world: False)
    with pytest.raises(AttributeError, match=r"'Call' object has no attribute 'weight'"):
        solve(ring(form), shoving(form), lambda world: form.at(world, 0).weight)


@FORMS
def test_compare_tries_every_order_of_the_crates(form):
    assert compare(shoving(form), shoving(form), ring(form)).cases == 60 * CELLS


@pytest.mark.parametrize("seed", range(60))
def test_random_games_have_solutions_as_short_as_without_merging(seed):
    random = Random(seed)
    form, count = random.choice([InPlaces(), InFields()]), random.randint(2, 4)
    size = random.randint(count + 1, 5)
    tells = [*(TELLS | TYPED_TELLS if isinstance(form, InFields) else TELLS).values()]
    by_colour = lambda world, id: world.setting(id, "colour") == 1  # noqa: E731
    is_stuck, is_wanted = (random.choice([by_colour, random.choice(tells)]) for _ in range(2))
    trap, wanted = random.randrange(size), random.sample(range(size), count)

    def goal(world):
        ids = [form.at(world, cell) for cell in wanted]
        return None not in ids and is_wanted(world, ids[0])

    world = ring(form, random.sample(range(size), count), random.choices([0, 0, 1], k=count), size)
    check(
        world, shoving(form, lambda world, g, id, cell: cell != trap or not is_stuck(world, id), size), goal
    )


@pytest.mark.parametrize("seed", range(40))
def test_random_games_with_piles_have_solutions_as_short_as_without_merging(seed):
    random, builder, rules = Random(seed), gs.WorldBuilder(seed=1), gs.Rules()
    builder.play_as(builder.make("person", at=builder.place(HALL, "room")))
    shelf = builder.make("shelf", at=HALL, settings={"open": True})
    templates = random.sample(["crate", "crate", "crate", "lamp"], 4)
    ids = [builder.make(template, at=HALL, settings={"on": random.random() < 0.3}) for template in templates]
    actions = [
        lambda world, id: [gs.Flip(id)],
        lambda world, id: [Move(id, Placed(shelf))],
        lambda world, id: [gs.Flip(id), Move(id, gs.SetAside())],
        lambda world, id: [gs.Flip(top) for top in world.contents(shelf)[-1:]],
        lambda world, id: [gs.Flip(id), Move(id, Placed(shelf)), Set(shelf, "last", id)],
        lambda world, id: [gs.Remove(id)],
    ]
    if_on, if_off = random.sample(actions, 2)
    rules.on(Pull, "shelf")(lambda world, g, e: [Move(id, Placed(shelf)) for id in world.set_aside[:1]])
    for template in ("crate", "lamp"):
        rules.on(Pull, template)(
            lambda world, g, e: (if_on if world.setting(e.thing, "on") else if_off)(world, e.thing)
        )
    describe = random.choice(
        [
            lambda world: [(world[id].template, world.setting(id, "on")) for id in world.contents(shelf)],
            lambda world: [world[id].template for id in world.contents(HALL)[2:]],
            lambda world: [(world[id].where, world.setting(id, "on")) for id in world.find("crate")],
            lambda world: (len(world.contents(shelf)), ids[0] in world, world.setting(shelf, "last")),
        ]
    )
    end = world = builder.build()
    for _ in range(7):
        end = random.choice(list(rules.steps(end))).after
    check(world, rules, lambda world: describe(world) == describe(end))
