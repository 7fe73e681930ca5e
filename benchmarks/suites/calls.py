"""Other calls, on a large world of each shape and on a small one"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count, cycle

import gamestate as gs
from benchmarks.timing import Call, Result, Scale, per_call, require_equal
from gamestate import Symbol, World
from gamestate.dressup import default_world, rules

Calls = Callable[[int], dict[str, Call]]

START = Symbol("world(start)")
D4, E4 = START.child("square", "D4"), START.child("square", "E4")
TRAP, TREE = E4.child("castle", "N").child("room", 3), START.child("square", "E2").child("house", 1)
TARGETS = {
    **dict.fromkeys((f"The {room}'s rule" for room in ("trap room", "tree room", "square", "castle")), 2),
    "`available`": 2,
    "Undo and redo": 2,
    "Move a thing": 5,
    "Add a square": 5,
}


def run(scale: Scale) -> Iterator[Result]:
    shapes: list[tuple[str, Calls, int]] = [
        ("more squares", _wide, scale.large**2),
        ("things in the room", _crowded, scale.crowd),
        ("people", _peopled, scale.crowd),
        ("waiting lists", _waiting, scale.crowd),
        ("things made in play", _grown, scale.crowd * 5),
    ]
    for noun, calls, size in shapes:
        small, large = calls(2), calls(size)
        for work in large:
            # A short round can fall between two of the batches in which moved things are indexed.
            seconds = scale.seconds * (5 if work == "Move a thing" else 1)
            times = per_call({2: small[work], size: large[work]}, replace(scale, seconds=seconds))
            yield Result(f"{work}, with {size:,} {noun}", times[size], "with 2", times[2], TARGETS.get(work))
    del small, large

    alone, crowded = per_call({size: _available(size) for size in (3, scale.crowd)}, scale).values()
    work = f"`available` in a room of {scale.crowd:,} things, of which 3 have a rule"
    yield Result(work, crowded, "a room of 3", alone, 3)
    yield _diffing(scale)
    shallow, deep = per_call({depth: _nested(depth) for depth in (1, 200)}, scale).values()
    yield Result("Pull a lever whose address has 200 more steps", deep, "1 more", shallow)


def _available(size: int) -> Call:
    """Each call follows a move, so that it finds no result of the call before."""
    builder, lamps = gs.WorldBuilder(seed=1), gs.Rules()
    hall, yard = builder.place("hall", "room"), builder.place("yard", "room")
    builder.play_as(builder.make("person", at=hall))
    for number in range(size):
        builder.make("lamp" if number < 3 else "rock", at=hall, settings={"on": False})
    lamps.on(gs.Pull, "lamp")(lambda world, g, e: [gs.Flip(e.thing)])
    world = builder.build()
    return lambda: require_equal(
        "the counts of events", len(lamps.available(world.apply(gs.Go(yard), gs.Go(hall)))), 3
    )


def _diffing(scale: Scale) -> Result:
    size, edits = scale.large**2, {START.child("extra", n * 3 + 1): n for n in range(10)}
    world = _widened(size)
    changed = world.apply(*(gs.Set(id, "n", n) for id, n in edits.items()))
    old, new = ({f"{START}(extra({n + 1}))": ["place(forest)", None] for n in range(size)} for _ in range(2))
    new |= {str(id): ["place(forest)", str(n)] for id, n in edits.items()}

    def scan() -> list[str]:
        return [key for key, record in old.items() if new[key] != record]

    require_equal("the counts of changes", len(gs.diff(world, changed)), len(scan()))
    diffing, scanning = per_call({"diff": lambda: gs.diff(world, changed), "scan": scan}, scale).values()
    return Result(
        f"A diff of 10 changes in {size:,} records", diffing, "comparing two dicts", scanning, 0.001
    )


class _Play:
    """Keeps the latest world, so that repeated calls meet the costs that build up in real play."""

    def __init__(self, world: World) -> None:
        self.world = world

    def applying(self, commands: Iterator[gs.Cmd]) -> Call:
        def call() -> None:
            self.world = self.world.apply(next(commands))

        return call

    def stepping(self, rules: gs.Rules, *events: gs.Event) -> Call:
        turns = cycle(events)

        def call() -> None:
            self.world = rules.step(self.world, next(turns)).after

        return call


def _widened(size: int) -> World:
    return default_world().apply(
        *(gs.MakePlace(START.child("extra", n + 1), "place(forest)") for n in range(size))
    )


def _wide(size: int) -> dict[str, Call]:
    lever, door = D4.child("lever", 1), D4.child("trapdoor", 1)
    world = _widened(size).apply(gs.Make("trapdoor", D4), gs.Make("lever", D4, {"works": [door]}))
    trap, tree = world.apply(gs.Go(TRAP)), world.apply(gs.Go(TREE))
    pulled = rules.step(trap, gs.Pull(TRAP.child("lever", "L"))).after
    store = gs.Store(world, rules)
    store.dispatch(gs.Pull(lever))
    changes = gs.diff(trap, pulled)
    squares = (gs.MakePlace(START.child("added", n), "place(forest)") for n in count(1))
    return {
        "The trap room's rule": lambda: rules.step(trap, gs.Pull(TRAP.child("lever", "L"))),
        "The tree room's rule": lambda: rules.step(tree, gs.Pull(TREE.child("hatch"))),
        "The square's rule": lambda: rules.step(world, gs.Pull(lever)),
        "The castle's rule": lambda: rules.step(pulled, gs.Fall(TRAP.child("pit", 1))),
        "`available`": lambda: rules.available(trap),
        "Undo and redo": lambda: (store.undo(), store.redo()),
        "`why`": lambda: store.why(lever, "on"),
        "Add a square": _Play(world).applying(squares),
        "`patch`, `==` and `key`": lambda: (gs.patch(trap, changes) == pulled, pulled.key()),
        "A record, its `owns` and `contents`": lambda: (list(world.places[D4].owns), world.contents(D4)),
        "`under`, `find` and `len`": lambda: (world.under(E4), world.find("pit"), len(world.places)),
    }


def _crowded(size: int) -> dict[str, Call]:
    world = default_world().apply(*[gs.Make("rock", D4)] * size, gs.Make("lever", D4))
    # Each in turn, there and back, so that the indexes are rewritten and no row stays among the recent few.
    rocks = [*world.find("rock", within=D4), *world.find("shell")]
    moves = cycle([gs.Move(rock, gs.Placed(place)) for place in (E4, D4) for rock in rocks])
    return {
        "Move a thing": _Play(world).applying(moves),
        "Walk out and in": _Play(world).stepping(rules, gs.Leave(D4, "E"), gs.Leave(E4, "W")),
        "Read the place": lambda: world[D4],
        "The square's rule, which reads the room": lambda: rules.step(world, gs.Pull(D4.child("lever", 1))),
    }


def _peopled(size: int) -> dict[str, Call]:
    world = default_world().apply(*[gs.Make("person(friend)", E4)] * size)
    other = E4.child("person", 1)
    return {
        "A move of another person": lambda: rules.step(world, gs.Leave(E4, "W"), actor=other),
        "`contents` of another place": lambda: world.contents(D4),
    }


def _waiting(size: int) -> dict[str, Call]:
    world = default_world()
    for n in range(size):
        world = world.apply(gs.Wait(10**12 + n % 100), gs.Say("late"))
    waits = _Play(world)

    def wait_and_tick() -> None:
        waits.world = rules.step(waits.world.apply(gs.Wait(10), gs.Say("soon")), gs.Tick(16)).after

    return {
        "A tick": _Play(world).stepping(rules, gs.Tick(16)),
        "A wait, and the tick that ends it": wait_and_tick,
    }


def _grown(size: int) -> dict[str, Call]:
    spawning = gs.Rules()
    spawning.on(gs.Tick)(lambda world, g, e: [gs.Make("rock", E4, id=g.new_id(E4, "rock"))])
    play = _Play(default_world())
    make = play.stepping(spawning, gs.Tick(1))
    for _ in range(size):
        make()
    world = play.world

    def mistype() -> None:
        with suppress(gs.UnknownAddress):
            world[TRAP.child("levr", "L")]

    return {
        "A rule that makes a thing": make,
        "`under` elsewhere": lambda: world.under(TREE),
        "An unknown address": mistype,
    }


def _nested(depth: int) -> Call:
    place = START
    for n in range(depth):
        place = place.child("room", n + 1)
    world = default_world().apply(gs.MakePlace(place, "place(forest)"), gs.Make("lever", place), gs.Go(place))
    return lambda: rules.step(world, gs.Pull(place.child("lever", 1)))
