"""A lookup by value gives what a scan would, whatever has happened since the same lookup was last made."""

from contextlib import suppress
from random import Random
from weakref import WeakSet

import pytest

import gamestate as gs
from gamestate import Emit, Event, Refused, Rules, Store, Template


class Unit(Template):
    team: int = 0
    hp: int = 0
    tags: list[int] | None = None


class Scout(Unit):
    team: int = 1


class Act(Event):
    seed: int
    depth: int


rules = Rules()


@rules.on(Act)
def act(world, g, e):
    random = Random(e.seed)
    for _ in range(12):
        unit, number = random.choice(g.all(Unit)), random.randrange(3)
        match random.randrange(10):
            case 0:
                unit.team = number
            case 1:
                unit.hp, unit.tags = number, [] if number else None
            case 2:
                g.do(gs.Set(unit.id, "team", number))
            case 3:
                g.do(gs.Unset(unit.id, "team"))
            case 4:
                g.do(gs.Remove(unit.id))
                g.make(Unit(team=number), at="room")
            case 5:
                g.do(gs.Define("unit", {"team": number}))
            case 6:
                g.do(gs.Retemplate(unit.id, random.choice([Unit, Scout])))
            case 7 | 8 if e.depth:
                with suppress(Refused):
                    g.do(Emit(Act(random.randrange(10**6), e.depth - 1)))
        for kind, name, value in (
            (Unit, "team", 1),
            (Scout, "team", 0),
            (Unit, "hp", 1),
            (Unit, "tags", None),
        ):
            scanned = [each.id for each in g.all(kind) if getattr(each, name) == value]
            assert [each.id for each in g.all(kind, **{name: value})] == scanned
    if e.depth < 2 and random.randrange(2):
        raise Refused("No.")
    return [Emit(Act(random.randrange(10**6), 2))] if e.depth > 2 else []


@pytest.mark.parametrize("seed", range(4))
def test_a_repeated_lookup_follows_every_kind_of_write(seed):
    builder = gs.WorldBuilder(seed)
    room = builder.place("room", "room")
    for number in range(8):
        builder.make(Scout() if number % 2 else Unit(), at=room)
    store = Store(builder.build(), rules)
    for turn in range(5):
        before = store.world
        after = store.dispatch(Act(10 * seed + turn, 3)).after
        assert store.undo() == before and store.redo() == after


@pytest.mark.parametrize("where", ["at", "within"])
def test_a_repeated_lookup_in_a_location_follows_a_move(where):
    builder = gs.WorldBuilder()
    room, hall = builder.place("room", "room"), builder.place("hall", "room")
    id = builder.make(Unit(), at=room)
    g = gs.Globals(builder.build())
    for place in (hall, room, hall):
        g.do(gs.Move(id, gs.Placed(place)))
        assert len(g.all(Unit, team=0, **{where: room})) == (place == room)


def test_a_lookup_follows_a_record_that_changes_its_value_and_its_template():
    builder = gs.WorldBuilder()
    id = builder.make(Unit(hp=1), at=builder.place("room", "room"))
    builder.template(Scout)
    world = builder.build()
    assert world.all(Unit, at="room", hp=1)
    world = world.apply(gs.Set(id, "hp", 2), gs.Retemplate(id, Scout))
    assert world.all(Unit) == world.all(Unit, at="room", hp=2) != []


class Count(Event): ...


@pytest.mark.parametrize("is_read", [False, True])
def test_a_record_that_is_held_weakly_cannot_be_changed_between_steps(is_read):
    counting, held = Rules(), WeakSet()

    @counting.on(Count)
    def count(world, g, e):
        held.update(units := g.all(Unit))
        units[0].tags.append(units[0].hp)
        return []

    builder = gs.WorldBuilder()
    id = builder.make(Unit(tags=[]), at=builder.place("room", "room"))
    store = Store(builder.build(), counting)
    store.dispatch(Count())
    (unit,) = held
    with pytest.raises(gs.SettingError, match="has ended"):
        unit.hp = 99
    if is_read:
        with pytest.raises(gs.SettingError, match="read-only"):
            unit.tags.append(99)
    del unit
    assert store.dispatch(Count()).after.get(id).tags == [0, 0]
