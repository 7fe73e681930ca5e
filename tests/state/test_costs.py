"""Costs that must not grow with the world. They are counted in lines run and bytes allocated, not timed."""

import sys
import tracemalloc
from itertools import count

import pytest

import gamestate as gs
from gamestate import Event, Grid, Rules, Symbol, Template, Tick, Wait

MINE, SHED = Symbol("hill(mine)"), Symbol("hill(shed)")


class Ore(Template):
    grade: int = 0


class Ledger(Template):
    entries: list[int]
    prices: dict[int, int]
    seen: set[int]
    survey: Grid


class Dig(Event):
    n: int


def lines(work):
    total = 0

    def trace(frame, event, argument):
        nonlocal total
        total += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return total


def peak_bytes(work):
    """Unlike `lines`, it sees what is copied in C."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def mine(size):
    builder = gs.WorldBuilder(seed=1)
    builder.place(SHED, "room")
    builder.place(MINE, "room")
    builder.make(Ore(), at=SHED)
    for n in range(size):
        builder.make(Ore(grade=n), at=MINE)
    return builder.build()


def played(world, on_event):
    rules, worlds = Rules(), [world]
    rules.on(Dig)(on_event)

    def play():
        for n in range(20):
            worlds.append(rules.step(worlds[-1], Dig(n)).after)

    return play


def lookup(size):
    def dig(world, g, e):
        for ore in g.all(Ore, grade=e.n + 1):
            ore.grade = e.n + 2
            return []
        return []

    return played(mine(size), dig)


def find_within(size):
    def dig(world, g, e):
        assert len(world.find(Ore, within=SHED)) == 1
        return [gs.Make("room", SHED)]

    return played(mine(size), dig)


def value_within(size):
    world = mine(0).apply(*(gs.Make(Ore, MINE) for _ in range(size)))
    return played(world, lambda world, g, e: [gs.Say(str(g.all(Ore, within=SHED, grade=0)))])


def find_in_a_crowd(size):
    world = mine(size).apply(
        gs.Define("coin"), gs.Make("room", SHED, id="safe"), gs.Make("coin", MINE, id="lost")
    )
    world = world.apply(*(gs.Make("coin", "safe") for _ in range(size)))

    def dig(world, g, e):
        assert len(world.find("coin", within=MINE)) == 1
        return [gs.Move("lost", gs.Placed(MINE))]

    return played(world, dig)


def lookup_in_a_view(size):
    world, rules = mine(size).apply(gs.Define("person"), gs.Make("person", SHED, id="ann")), Rules()
    world = world.apply(gs.Define("card"), gs.Make("card", SHED))
    rules.visible("card")(lambda world, viewer, card: False)
    worlds = (world.apply(gs.Set(MINE.child("ore", 1), "grade", -n)) for n in count())
    return lambda: [rules.seen_by(next(worlds), "ann").all(Ore, grade=3) for _ in range(20)]


def emptied_room(size):
    world = mine(size)
    world = world.apply(*map(gs.Remove, world.contents(MINE)))
    return played(world, lambda world, g, e: [gs.Say(str(world.contents(MINE))), gs.Make(Ore, SHED)])


def one_item(size):
    builder, numbers = gs.WorldBuilder(seed=1), range(size)
    survey = Grid.full((size // 20, 20), 0)
    builder.place(
        SHED, Ledger(entries=list(numbers), prices={n: n for n in numbers}, seen=set(numbers), survey=survey)
    )

    def dig(world, g, e):
        ledger = g.get(SHED, Ledger)
        ledger.entries[e.n] += 1
        ledger.entries.append(1)
        ledger.prices[e.n] += 1
        ledger.seen ^= {e.n}
        ledger.survey[3, e.n] += 1
        return []

    rules = Rules()
    rules.on(Dig)(dig)
    store = gs.Store(builder.build(), rules)
    return lambda: [(store.dispatch(Dig(n)), n % 2 and store.undo()) for n in range(20)]


def shared_start(size):
    world, rules = mine(size), Rules()
    games = [
        world.apply(*(gs.Make(Ore, SHED) for _ in range(size))).apply(Wait(n), gs.Say("x")) for n in (99, 98)
    ]

    def play():
        for n in range(20):
            games[n % 2] = rules.step(games[n % 2], Tick(1)).after

    return play


def named_timers(size):
    world = mine(0)
    for n in range(size):
        world = world.apply(Wait(10, name=f"fuse {n}"), gs.Say("x"))
    return played(world, lambda world, g, e: [Wait(10, name=f"fuse {e.n}"), gs.Say("y")])


@pytest.mark.parametrize(
    "work",
    [
        lookup,
        lookup_in_a_view,
        find_within,
        find_in_a_crowd,
        value_within,
        emptied_room,
        one_item,
        shared_start,
        named_timers,
    ],
)
def test_work_in_a_large_world_costs_what_it_does_in_a_small_one(work):
    costs = []
    for size in (200, 6000):
        play = work(size)
        play()  # the first use of an index reads the world
        costs.append(min(lines(play) for _ in range(3)))
    assert costs[1] < 2 * costs[0]


@pytest.mark.parametrize("cost", [lines, peak_bytes])
@pytest.mark.parametrize("is_loaded", [False, True])
@pytest.mark.parametrize(
    "command",
    [
        gs.Set(MINE.child("ore", 7), "grade", -1),
        gs.Move(MINE.child("ore", 7), gs.Placed(SHED)),
        gs.Make(Ore, MINE),
        gs.Remove(MINE.child("ore", 7)),
    ],
    ids=lambda command: type(command).__name__,
)
def test_the_first_write_to_a_large_world_costs_what_it_does_in_a_smaller_one(command, is_loaded, cost):
    def first_write(world):
        world = gs.loads(gs.dumps(world)) if is_loaded else world
        return cost(lambda: gs.diff(world, world.apply(command)))

    first_write(mine(10))  # so that what Python itself caches is counted in neither
    small, large = (first_write(mine(size)) for size in (1000, 10_000))
    assert large < 3 * small


def test_worlds_that_differ_only_in_their_clock_or_dice_have_other_hashes():
    world = mine(1)
    worlds = [Rules().step(world, Tick(ms)).after for ms in range(50)]
    worlds += [world.apply(gs.Reseed(seed)) for seed in range(2, 52)]
    assert len(set(map(hash, worlds))) == 100


class Dust(Template): ...


def test_a_lookup_does_not_pay_for_new_records_of_another_template():
    def cost(made):
        builder = gs.WorldBuilder()
        builder.make(Ore(), at=builder.place(MINE, "room"))
        shed = builder.place(SHED, "room")
        g = gs.Globals(builder.build())
        for _ in range(made):
            g.make(Dust(), at=shed)
        g.all(Ore, at=MINE)
        return lines(lambda: g.all(Ore, at=MINE, grade=lambda grade: grade))

    assert cost(400) < 1.5 * cost(4)


def test_kept_worlds_do_not_each_keep_the_values_that_a_lookup_read():
    builder = gs.WorldBuilder()
    builder.place(MINE, "room")
    ids = [builder.make(Ore(grade=1), at=MINE) for _ in range(1000)]
    start = builder.build()

    def branches(count):
        kept = [start.apply(gs.Set(ids[0], "grade", 2), gs.Remove(id)) for id in ids[1:count]]
        for world in kept:
            assert not world.all(Ore, within=MINE, grade=lambda grade: grade > 2)

    branches(5)
    assert peak_bytes(lambda: branches(25)) - peak_bytes(lambda: branches(5)) < 20 * 20_000
