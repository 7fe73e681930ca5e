import enum

import pytest
from hypothesis import given

from gamestate import (
    Define,
    Globals,
    Grid,
    Make,
    Set,
    SettingError,
    diff,
    dumps,
    from_json,
    loads,
    same,
    thaw,
    to_json,
)
from gamestate.model.values import MAX_DEPTH
from tests.house import HALL, LAMP, house, values
from tests.model.hoard import HOARD, Hoard, world_with

WORLD = house()


def nested(depth):
    value = 1
    for _ in range(depth):
        value = [value]
    return value


def looped():
    value = []
    value += [value, value]
    return value


def doubled():
    value = [0] * 1000
    for _ in range(40):
        value = [value, value]
    return value


@given(values)
def test_whatever_is_accepted_loads_again_with_its_types(value):
    world = WORLD.apply(Set(LAMP, "x", value))
    for loaded in (world, loads(dumps(world)), from_json(to_json(world))):
        assert same(thaw(loaded[LAMP].settings["x"]), value)
        assert same(loaded.setting(LAMP, "x"), world.setting(LAMP, "x"))


def test_the_deepest_setting_loads_again():
    world = WORLD.apply(Set(LAMP, "x", nested(MAX_DEPTH)), Define("lamp", {"y": nested(MAX_DEPTH)}))
    assert loads(dumps(world)) == from_json(to_json(world)) == world


@pytest.mark.parametrize(
    "make",
    [object, lambda: {object()}, lambda: {object(): 1}, looped, doubled, lambda: nested(MAX_DEPTH + 1)]
    + [
        lambda bad=bad: bad for bad in (2**63, float("nan"), [float("inf")], "\ud83d", {2**63}, {"\ud83d": 1})
    ],
)
def test_what_could_not_be_saved_is_refused_when_written(make):
    for command in (
        Set(LAMP, "odd", make()),
        Make("lamp", HALL, {"odd": make()}),
        Define("lamp", {"odd": make()}),
    ):
        with pytest.raises(SettingError, match=r"lamp.*'odd'"):
            WORLD.apply(command)
        assert len(str(command)) < 2000


def test_a_setting_is_frozen_deeply_when_written():
    mine = {"b": [1, {"c": 2}], "a": 0}
    world = WORLD.apply(Set(LAMP, "x", mine))
    mine["b"][1]["c"] = 3
    held = world[LAMP].settings["x"]
    assert held == {"a": 0, "b": [1, {"c": 2}]} and list(held) == ["b", "a"]
    for target, key in ((world[LAMP].settings, "x"), (held, "a"), (held["b"], 0), (held["b"][1], "c")):
        with pytest.raises(TypeError):
            target[key] = 9


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: [x], lambda x: {"k": [x]}])
def test_one_and_true_and_one_point_zero_stay_distinct(wrap):
    worlds = [WORLD.apply(Set(LAMP, "x", wrap(value))) for value in (1, 1.0, True)]
    for a, b in zip(worlds, worlds[1:] + worlds[:1], strict=True):
        assert a != b and a[LAMP] != b[LAMP] and a.key() != b.key() and dumps(a) != dumps(b)
        assert len(diff(a, b)) == 1 and diff(WORLD, a) != diff(WORLD, b)


@pytest.mark.parametrize(
    "wrap", [lambda x: [x], lambda x: {"k": x}, lambda x: {x}, lambda x: {frozenset({x})}]
)
def test_same_compares_the_items_of_collections_wherever_they_were_read(wrap):
    def forms(number):
        world = world_with(Hoard(anything=wrap(number)))
        read = world.get(HOARD, Hoard).anything
        return wrap(number), read, thaw(read), Globals(world).get(HOARD, Hoard).anything

    assert all(same(a, b) for a in forms(1) for b in forms(1))
    assert not any(same(a, b) for a in forms(1) for b in forms(1.0))


def test_what_is_added_to_a_stored_set_or_list_is_checked_too():
    world = WORLD.apply(Set(LAMP, "tags", {1}), Set(LAMP, "log", [1]))
    tags, log = world.setting(LAMP, "tags"), world.setting(LAMP, "log")
    for odd in (tags | {2**63}, tags.union([object()]), tags ^ {float("inf")}, [*log, object()]):
        with pytest.raises(SettingError, match="'odd'"):
            WORLD.apply(Set(LAMP, "odd", odd))


def test_a_stored_grid_is_read_only_however_it_was_loaded():
    world = WORLD.apply(Set(LAMP, "x", [Grid([[1]])]))
    for loaded in (world, loads(dumps(world)), from_json(to_json(world))):
        with pytest.raises(SettingError, match="read-only"):
            loaded.setting(LAMP, "x")[0][0, 0] = 2


def test_numpy_scalars_become_plain_numbers():
    numpy = pytest.importorskip("numpy")
    given = {numpy.int8(1): [numpy.float32(0.5), numpy.float64(2), numpy.True_, (numpy.uint64(3),)]}
    assert same(thaw(WORLD.apply(Set(LAMP, "x", given)).setting(LAMP, "x")), {1: [0.5, 2.0, True, (3,)]})


def test_an_enum_is_stored_as_the_plain_value_that_a_save_would_give():
    colour, size = enum.StrEnum("Colour", "red").red, enum.IntEnum("Size", "small").small
    assert same(thaw(WORLD.apply(Set(LAMP, "x", [colour, size])).setting(LAMP, "x")), ["red", 1])
