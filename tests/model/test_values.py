import enum

import pytest
from hypothesis import given

from gamestate import Define, Make, Set, SettingError, diff, dumps, from_json, loads, same, thaw, to_json
from gamestate.model.values import MAX_DEPTH
from tests.house import HALL, LAMP, house, values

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


def test_the_deepest_setting_loads_again():
    world = WORLD.apply(Set(LAMP, "x", nested(MAX_DEPTH)), Define("lamp", {"y": nested(MAX_DEPTH)}))
    assert loads(dumps(world)) == from_json(to_json(world)) == world


@pytest.mark.parametrize(
    "make",
    [object, set, bytes, looped, doubled, lambda: nested(MAX_DEPTH + 1)]
    + [lambda bad=bad: bad for bad in (2**63, float("nan"), [float("inf")], "\ud83d", {1: 2}, {"\ud83d": 1})],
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
    assert held == {"a": 0, "b": [1, {"c": 2}]} and list(held) == ["a", "b"]
    for target, key in ((world[LAMP].settings, "x"), (held, "a"), (held["b"], 0), (held["b"][1], "c")):
        with pytest.raises(TypeError):
            target[key] = 9


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: [x], lambda x: {"k": [x]}])
def test_one_and_true_and_one_point_zero_stay_distinct(wrap):
    worlds = [WORLD.apply(Set(LAMP, "x", wrap(value))) for value in (1, 1.0, True)]
    for a, b in zip(worlds, worlds[1:] + worlds[:1], strict=True):
        assert a != b and a[LAMP] != b[LAMP] and a.key() != b.key() and dumps(a) != dumps(b)
        assert len(diff(a, b)) == 1 and diff(WORLD, a) != diff(WORLD, b)


def test_an_enum_is_stored_as_the_plain_value_that_a_save_would_give():
    colour, size = enum.StrEnum("Colour", "red").red, enum.IntEnum("Size", "small").small
    assert same(thaw(WORLD.apply(Set(LAMP, "x", [colour, size])).setting(LAMP, "x")), ["red", 1])
