"""A value of every declared type, by every path into a world or an event."""

import json
from dataclasses import dataclass
from typing import Any

import pytest

import gamestate as gs
from gamestate import Emit, Event, Grid, Rules, Set, SettingError, Symbol, Tick, Wait, thaw
from gamestate.model.values import MAX_DEPTH
from tests.house import HALL, LAMP, house
from tests.model.hoard import (
    CHANGED,
    HOARD,
    Blade,
    Burn,
    Colour,
    Heading,
    Hoard,
    Point,
    Poison,
    editing,
    world_with,
)
from tests.model.test_declaring import with_field

START = world_with(Hoard())


def reloaded(world):
    return world, gs.loads(gs.dumps(world)), gs.from_json(gs.to_json(world))


def through_json(message):
    return json.loads(json.dumps(gs.message_to_json(message)))


def test_every_field_has_a_sample():
    assert list(CHANGED) == list(Hoard.__annotations__)


@pytest.mark.parametrize(("name", "value"), CHANGED.items(), ids=list(CHANGED))
def test_a_value_comes_back_as_it_went_in_by_every_path(name, value, tmp_path):
    rules = editing(lambda hoard: setattr(hoard, name, value))
    step, command = rules.step(START, Tick(0)), Set(HOARD, name, value)
    worlds = [
        *reloaded(step.after),
        world_with(Hoard(**{name: value})),
        START.apply(command),
        START.apply(*step.commands),
        START.apply(gs.command_from_json(through_json(command))),
        START.apply(Set(HOARD, name, step.after.setting(HOARD, name))),
        START.apply(Set(HOARD, name, getattr(step.after.get(HOARD, Hoard), name))),
        gs.patch(START, gs.diff(START, step.after)),
        *(Rules().step(world, Tick(0)).after for world in reloaded(START.apply(Wait(0), command))),
    ]
    with gs.Store.open(tmp_path / "games.db", rules, start=START) as store:
        store.dispatch(Tick(0))
    with gs.Store.open(tmp_path / "games.db", rules) as store:
        worlds += [store.world, START.apply(*store.entry(1).commands)]
        assert store.goto(0) == START == gs.patch(step.after, gs.diff(step.after, START))
        worlds.append(store.goto(1))
    for world in worlds:
        read = getattr(world.get(HOARD, Hoard), name)
        assert read == value and type(thaw(read)) is type(thaw(value))
        assert world == step.after and [found.id for found in world.all(Hoard, **{name: value})] == [HOARD]


def test_commands_with_a_value_of_each_type_are_logged_as_they_ran():
    commands = [gs.Make(Hoard, HALL, CHANGED), *(Set(HOARD, name, value) for name, value in CHANGED.items())]
    rules = Rules()
    rules.on(Tick)(lambda world, g, e: commands)
    store = gs.Store(START, rules)
    store.dispatch(Tick(0))
    assert START.apply(*store.entry(1).commands) == store.world == START.apply(*commands)


@pytest.mark.parametrize("wrap", [lambda inner: [inner], lambda inner: {1: inner}])
def test_history_holds_a_change_at_the_greatest_depth(wrap, tmp_path):
    old, new, rules = 1, 2, Rules()
    for _ in range(MAX_DEPTH):
        old, new = wrap(old), wrap(new)
    rules.on(Tick)(lambda world, g, e: [Set(LAMP, "x", new)])
    with gs.Store.open(
        tmp_path / "games.db", rules, start=(start := house().apply(Set(LAMP, "x", old)))
    ) as store:
        store.dispatch(Tick(0))
    with gs.Store.open(tmp_path / "games.db", rules) as store:
        assert store.world.setting(LAMP, "x") == new and store.goto(0) == start


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("flag", 1),
        ("count", True),
        ("count", 1.0),
        ("count", 2**63),
        ("weight", float("nan")),
        ("name", None),
        ("data", "a"),
        ("owner", "house(hall)"),
        ("mode", True),
        ("pos", [1, 2]),
        ("pos", (1, 2, 3)),
        ("colour", Heading.N),
        ("traits", 4),
        ("point", Point("a")),
        ("blade", Poison(1)),
        ("effect", {"turns": 1}),
        ("log", ("a",)),
        ("log", "ab"),
        ("stock", {1: 1}),
        ("tags", ["a"]),
        ("walls", [[True]]),
        ("anything", Colour.RED),
    ],
)
def test_a_wrong_value_is_refused_by_the_name_of_its_field(name, value):
    for write in (
        lambda: Hoard(**{name: value}),
        lambda: setattr(gs.Globals(START).get(HOARD, Hoard), name, value),
        lambda: START.apply(Set(HOARD, name, value)),
    ):
        with pytest.raises(SettingError, match=f"'{name}'"):
            write()


def test_a_lookup_finds_values_of_different_types_in_one_field():
    given = [None, HALL, *range(40), *"abcdefghijklmnopqrstuvwxyz", (1, 2), 0.5]
    g = gs.Globals(START.apply(gs.Remove(HOARD)))
    made = [g.make(Hoard(anything=value), at=HALL).id for value in given]
    world = gs.loads(gs.dumps(g.world))
    assert [found.id for value in given for found in world.all(Hoard, anything=value)] == made


def test_numbers_take_the_type_of_their_field():
    numpy = pytest.importorskip("numpy")
    hoard = Hoard(weight=1, count=numpy.int8(1), flag=numpy.True_, pos=tuple(numpy.array([1, 2])))
    assert gs.same((hoard.weight, hoard.count, hoard.flag, hoard.pos), (1.0, 1, True, (1, 2)))


def test_json_that_is_written_by_hand_may_use_lists_for_tuples_and_sets():
    document = json.loads(gs.to_json(START))
    (record,) = (record for record in document["instances"] if record["template"] == "hoard")
    record["settings"] = {"pos": [1, 2], "seen": [[3, 4]], "heading": [0, 1]}
    expected = Hoard(pos=(1, 2), seen={Point(3, 4)}, heading=Heading.S)
    assert gs.from_json(json.dumps(document)).get(HOARD, Hoard) == expected
    record["settings"] = {"poss": [1, 2]}
    with pytest.raises(gs.SaveError, match=r"no field 'poss'; did you mean pos.*instances\["):
        gs.from_json(json.dumps(document))


@dataclass(frozen=True)
class Note:
    about: list[Any]


EVENT_FIELDS = [
    *((Hoard.__annotations__[name], value) for name, value in CHANGED.items() if name != "either"),
    (Poison | Burn, Poison(1)),
    (list[Heading], [Heading.S]),
    (list[Symbol | str], [HALL, str(HALL)]),
    (dict[tuple[int, int], bytes], {(1, 2): b"a"}),
    (dict[str, Blade], {"a": Blade(LAMP)}),
    (Note, Note([HALL, (1, 2)])),
    (dict, {1: (HALL,)}),
    (gs.Pull, gs.Pull(LAMP)),
    (Event | None, Tick(1)),
    (list[gs.Pull], [gs.Pull(LAMP)]),
    (gs.Cmd, Set(LAMP, "x", (HALL,))),
]


def assert_it_travels(event, tmp_path):
    kind, heard, rules = type(event), [], Rules()
    kind.reach = False
    rules.on(kind)(lambda world, g, e: heard.append(e) or [Set(LAMP, "on", True)])
    for world in reloaded(house().apply(Wait(1), Emit(event))):
        rules.step(world, Tick(1))
    with gs.Store.open(tmp_path / "games.db", rules, start=house()) as store:
        store.dispatch(event)
    with gs.Store.open(tmp_path / "games.db", rules) as store:
        store.trace().save(tmp_path / "trace")
        heard.append(store.entry(1).event)
    gs.replay(gs.Trace.load(tmp_path / "trace"), rules)
    heard.append(gs.event_from_json(through_json(event), [kind]))
    assert heard == [event] * 7 and {type(thaw(e.field)) for e in heard} == {type(thaw(event.field))}


@pytest.mark.parametrize(("annotation", "value"), EVENT_FIELDS, ids=range(len(EVENT_FIELDS)))
def test_an_event_waits_logs_replays_and_goes_to_json(annotation, value, tmp_path):
    event = with_field(annotation)(value)
    assert event.field == value
    assert_it_travels(event, tmp_path)


@pytest.mark.parametrize("annotation", [int, float, tuple[int, int], dict[int, int], set[int], Point, Any])
def test_an_event_takes_numpy_scalars(annotation, tmp_path):
    numpy = pytest.importorskip("numpy")
    n = numpy.int32(3)
    given = {float: numpy.float64(3), tuple[int, int]: (n, n), dict[int, int]: {n: n}, set[int]: {n}}
    assert_it_travels(with_field(annotation)((given | {Point: Point(n)}).get(annotation, n)), tmp_path)


def test_an_event_keeps_a_grid_as_it_was():
    event = with_field(Grid)(grid := Grid([[1]]))
    grid[0, 0] = 2
    assert event.field == Grid([[1]])


def test_an_event_cannot_have_a_dataclass_in_a_set():
    with pytest.raises(gs.MessageError, match="Poison as a key or in a set"):
        with_field(frozenset[Poison])(frozenset([Poison(1)]))
