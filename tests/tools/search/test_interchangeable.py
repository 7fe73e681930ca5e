"""A search merges positions that differ by swapped things only where the author says that they are alike."""

from collections import deque
from itertools import permutations

import pytest

import gamestate as gs
from benchmarks.contenders import sokoban
from examples.sokoban import game
from gamestate import GAME, Door, Event, Move, Placed, Refused, Set, Symbol, Template
from gamestate.tools import ArgumentError, OutOfBudget, compare, solve, survey
from tests.tools.games import corridor, is_in, on_pull, played, room, things, with_keys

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


def check(world, rules, goal, alike=(Crate,)):
    events = solve(world, rules, goal, interchangeable=alike)
    assert (events if events is None else len(events)) == shortest(world, rules, goal)
    assert events is None or goal(played(world, rules, events))
    return events


def positions(world, rules, alike=(Crate,)):
    """The least budget that shows that there is no solution."""
    for budget in range(1, 100):
        try:
            assert solve(world, rules, lambda world: False, budget=budget, interchangeable=alike) is None
            return budget
        except OutOfBudget:
            continue
    raise AssertionError("too many positions")


@FORMS
def test_swapped_crates_are_one_position_only_if_declared(form):
    assert positions(ring(form), shoving(form)) == 10  # 3 cells of 5
    assert positions(ring(form), shoving(form), alike=()) == 60


@FORMS
def test_undeclared_crates_can_be_told_apart(form):
    def goal(world):
        return [form.cell_of(world, id) for id in world.find("crate")] == [2, 1, 0]

    assert check(ring(form), shoving(form), goal, alike=())


@FORMS
def test_crates_with_other_settings_are_not_swapped(form):
    assert positions(ring(form, colours=(0, 0, 1)), shoving(form)) == 30


NAMERS = {
    "a setting": Set(GAME, "cursed", [FIRST]),
    "a key": Set(GAME, "cursed", {FIRST: 1}),
    "a default": gs.Define("curse", {"on": FIRST}),
    "its contents": gs.Make("tile", at=FIRST),
    "a place of its own": gs.MakePlace(FIRST.child("inside", 1), "tile"),
    "a way": gs.SetWay(tile(0), "in", tile(1), Door(FIRST)),
}


@FORMS
@pytest.mark.parametrize("namer", NAMERS)
def test_a_crate_that_the_world_names_is_not_swapped_but_the_others_are(form, namer):
    assert positions(ring(form).apply(NAMERS[namer]), shoving(form)) == 30


@FORMS
@pytest.mark.parametrize("cells", list(permutations(range(3), 2)))
def test_a_crate_that_a_rule_comes_to_name_is_not_swapped(form, cells):
    def mark(world, g, id, cell):
        if cell == cells[0] and not world.setting(GAME, "marked"):
            g.do(Set(GAME, "marked", id))
        return True

    def goal(world):
        marked = world.setting(GAME, "marked")
        return marked and form.cell_of(world, marked) == cells[1] and form.at(world, 4) and form.at(world, 3)

    assert check(ring(form), shoving(form, mark), goal)


def test_the_friend_is_not_swapped_with_another_person():
    world = corridor(2, things("person", 2))
    other = room(2).child("person", 1)
    rules = on_pull(lambda world, g, e: [Move(other, Placed(room(1)))], "person")

    def goal(world):
        return is_in(2)(world) and len(world.contents(room(1))) == 1

    assert len(check(world, rules, goal, alike=["person"])) == 2


def test_the_order_in_which_alike_things_arrive_does_not_multiply_positions():
    world = corridor(2, things("key", *[1] * 7), door=1)
    assert len(solve(world, with_keys(7), is_in(2), budget=9, interchangeable=["key"])) == 9
    assert solve(world, with_keys(8), is_in(2), budget=8, interchangeable=["key"]) is None
    assert survey(world, with_keys(8), budget=9, interchangeable=["key"]).complete
    assert compare(with_keys(8), with_keys(8), world, budget=8, interchangeable=["key"]).complete


@pytest.mark.parametrize("level", game.LEVELS[1:], ids=["second", "third"])
@pytest.mark.parametrize("in_fields", [False, True])
def test_sokoban_takes_as_many_positions_as_a_search_on_sorted_tuples(level, in_fields):
    world, rules, won = (
        sokoban.in_fields(level) if in_fields else (game.new_world(level), game.rules, game.won)
    )
    tested, alike = [], [game.Crate, sokoban.Box]
    events = solve(world, rules, lambda world: tested.append(1) or won(world), interchangeable=alike)
    assert (len(events), len(tested)) == sokoban.on_tuples(level)


@pytest.mark.parametrize(
    ("alike", "cause"),
    [(Crate, "a list of"), ("crate", "a list of"), ([int], "is not one"), (["crates"], "did you mean crate")],
)
def test_a_wrong_declaration_is_named(alike, cause):
    with pytest.raises(ArgumentError, match=cause):
        solve(ring(InPlaces()), gs.Rules(), bool, interchangeable=alike)
