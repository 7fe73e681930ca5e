"""A stored dataclass is read as the class of its name, or `UpgradeError` names it."""

import enum
from dataclasses import make_dataclass

import pytest

import gamestate as gs
from gamestate import UpgradeError
from gamestate.upgrades import change_setting, rename_dataclass, reshape_event
from tests.upgrades.test_field_types import READS
from tests.upgrades.test_meanings import (
    in_a_waiting_event,
    mage,
    read_event,
    read_field,
    through_files,
    waiting,
    world_of,
)

Heal, Cure, Mend, Burn, Calm = (
    make_dataclass(n, [("n", int)]) for n in ["Heal", "Cure", "Mend", "Burn", "Calm"]
)


def boxed(kind):
    box = make_dataclass("Box", [("inner", kind), ("type", str)])
    return box, box(kind(1), "Heal")


SHAPES = [
    lambda kind: (kind, kind(1)),
    lambda kind: (dict[str, list[kind]], {"a": [kind(1), kind(2)]}),
    lambda kind: (list[Burn | kind], [Burn(1), kind(2)]),
    lambda kind: (list[Burn | Calm | kind], [kind(2)]),
    boxed,
]


@pytest.mark.parametrize("read", READS)
@pytest.mark.parametrize("shape", SHAPES)
def test_another_class_with_the_same_fields_is_refused(read, shape):
    with pytest.raises(UpgradeError, match=r"(Heal would|not Heal).*rename_dataclass"):
        read(*shape(Heal), shape(Cure)[0])


@pytest.mark.parametrize("read", READS)
@pytest.mark.parametrize("new", [Heal, Heal | Calm, Heal | None])
def test_a_class_that_was_dropped_is_named(read, new):
    for old in (Heal | Burn, Burn):
        with pytest.raises(UpgradeError, match=r"Burn would be read|not Burn"):
            read(list[old], [Burn(1)], list[new])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("names", [[Heal, Cure], [Heal, Cure, Mend]])
def test_one_step_renames_it_wherever_it_is_stored(shape, names):
    (old, value), (new, expected) = shape(Heal), shape(names[-1])
    steps = {n: rename_dataclass(names[n - 1].__name__, names[n].__name__) for n in range(1, len(names))}
    empty = world_of(kind := mage(old))
    for world in (
        world_of(kind, x=value),
        empty.apply(gs.Define("mage", {"x": value})),
        empty.apply(gs.Wait(1), gs.Set("it", "x", value)),
        empty.apply(gs.Remove("it"), gs.Wait(1), gs.Make(kind(x=value), "tower")),
    ):
        assert repr(read_field(world, new, upgrades=steps)) == repr(expected)
    assert repr(read_event(waiting(old, value), new, upgrades=steps)) == repr(expected)


def test_a_step_that_makes_a_new_dict_says_what_it_becomes():
    for change in (dict, lambda heal: heal.update(type="Burn") or heal):
        step = change_setting("mage", "x", lambda x, change=change: x and change(x))
        assert read_field(world_of(mage(Heal), x=Heal(1)), Burn, upgrades={1: step}) == Burn(1)


def test_an_event_takes_it_as_a_plain_dict_only_after_a_step():
    with pytest.raises(UpgradeError, match=r"Heal would be read as plain data.*dict\(value\)"):
        in_a_waiting_event(Heal, Heal(1), dict[str, int | str])
    step = reshape_event("Cast", lambda fields: {"x": dict(fields["x"])})
    assert read_event(waiting(Heal, Heal(1)), dict[str, int | str], upgrades={1: step}) == {"n": 1}


@pytest.mark.parametrize("read", READS)
def test_two_classes_may_each_have_a_field_of_one_name(read):
    red, big = enum.Enum("Hue", "RED"), enum.Enum("Size", "BIG")
    inner = [(Heal, Heal(1)), (Burn, Burn(1)), (dict[str, int], {"n": 1}), (red, red.RED), (big, big.BIG)]
    values = [make_dataclass(f"Case{n}", [("x", kind)])(value) for n, (kind, value) in enumerate(inner)]
    old = type(values[0]) | type(values[1]) | type(values[2]) | type(values[3]) | type(values[4])
    assert read(list[old], values, list[old | Calm]) == values


def test_a_subclass_of_a_template_may_hold_another_class_in_its_field():
    base = mage(Heal)
    sub = mage(Burn, "Warlock", base)
    world = gs.upgrade(world_of(base, x=Heal(1)), templates=[sub]).apply(gs.Make(sub(x=Burn(2)), "tower"))
    world = through_files(world, upgrades={1: change_setting(base, "x", lambda x: x)}, templates=[sub])
    assert [found.x for found in world.all(base)] == [Heal(1), Burn(2)]
