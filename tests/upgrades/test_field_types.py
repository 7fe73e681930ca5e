"""Limits, recursion, subclasses and fields with init=False keep a value's meaning as other types do."""

import dataclasses
import enum
import typing
from dataclasses import field, make_dataclass
from typing import Annotated

import pytest
from msgspec import Meta

from gamestate import UpgradeError
from gamestate.saves import type_changes
from tests.upgrades.test_meanings import (
    IN_FIELDS,
    after_steps_that_move_it,
    in_a_record,
    in_a_waiting_event,
    in_an_event_that_steps_move,
    meaning,
)

READS = [*IN_FIELDS, after_steps_that_move_it, in_a_waiting_event, in_an_event_that_steps_move]
AB, ABC, BA = (enum.Enum("Kind", names) for names in ("A B", "A B C", "B A"))


def limited(kind):
    return Annotated[list[kind], Meta(max_length=2)], [kind.A]


def family(kind, **subclasses):
    base = make_dataclass("Effect", [("kind", kind)])
    return base, *(make_dataclass(name, fields, bases=(base,)) for name, fields in subclasses.items())


def subclassed(kind):
    base, burn, _ = classes = family(int, Burn=[("how", kind)], Calm=[])
    KEPT.append(classes)
    return list[base], [base(1), burn(2, kind.A)]


def tree(kind, depth=3):
    node = make_dataclass("Node", [("kind", kind), ("next", typing.Any)])
    node.__annotations__["next"] = node.__dataclass_fields__["next"].type = node | None
    value = node(kind.A, None)
    for _ in range(depth):
        value = node(kind.B, value)
    return node, value


def tree_of_subclasses(kind, depth=3):
    base = make_dataclass("Node", [])
    one, two, three = (
        make_dataclass(name, [("next", base)], bases=(base,)) for name in ("One", "Two", "Three")
    )
    KEPT.append((one, two, three, leaf := make_dataclass("Leaf", [("kind", kind)], bases=(base,))))
    value = leaf(kind.A)
    for _ in range(depth):
        value = two(value)
    return base, value


def derived(kind):
    gear = make_dataclass("Gear", [("n", int), ("kind", kind, field(init=False, default=kind.B))])
    value = gear(1)
    value.kind = kind.A
    return gear, value


KEPT = []  # a class knows its subclasses only while something else holds them


@pytest.mark.parametrize("read", READS)
@pytest.mark.parametrize("make", [limited, subclassed, tree, tree_of_subclasses, derived])
def test_a_member_within_keeps_its_meaning_or_names_a_step(read, make):
    old, value = make(AB)
    assert meaning(read(old, value, make(ABC)[0])) == meaning(value)
    with pytest.raises(UpgradeError, match=r"Kind\.[AB] would be read as Kind\.[BA]"):
        read(old, value, make(BA)[0])


@pytest.mark.parametrize("read", READS)
def test_a_new_limit_takes_the_values_within_it(read):
    assert read(list[AB], [AB.A], limited(AB)[0]) == read(limited(AB)[0], [AB.A], list[AB]) == [AB.A]
    with pytest.raises(UpgradeError, match="at least 0"):
        read(int, -1, Annotated[int, Meta(ge=0)])


@pytest.mark.parametrize("read", READS)
def test_a_class_may_gain_its_first_subclass_or_lose_its_last(read):
    (alone,), (base, burn) = family(AB), family(AB, Burn=[])
    assert read(alone, alone(AB.B), base) == base(AB.B)
    assert read(base, base(AB.B), alone) == alone(AB.B)
    with pytest.raises(UpgradeError, match=r"change_setting|reshape_event"):
        read(base, burn(AB.B), alone)


def test_a_subclass_is_never_read_as_its_base_when_its_field_widens():
    base, burn = family(AB, Burn=[])
    mixed = [base(AB.A), burn(AB.B)]
    for read in READS:
        assert read(burn, burn(AB.A), base) == read(burn | base, burn(AB.A), base) == burn(AB.A)
        assert read(list[base], mixed, list[burn | base]) == mixed


@pytest.mark.parametrize("read", READS)
def test_a_new_field_with_init_false_is_left_to_the_class_beside_those_that_were_stored(read):
    old, value = derived(AB)
    fields = [("n", int), ("kind", AB, field(init=False, default=AB.B)), ("twice", int, field(init=False))]
    new = make_dataclass(
        "Gear", fields, namespace={"__post_init__": lambda self: setattr(self, "twice", 2 * self.n)}
    )
    assert dataclasses.astuple(read(old, value, new)) == (1, AB.A, 2)


@pytest.mark.parametrize("read", [in_a_record, after_steps_that_move_it])
def test_each_part_of_a_recursive_value_is_converted_once(read, monkeypatch):
    def visits(depth):
        calls.clear()
        read(*tree_of_subclasses(AB, depth), tree_of_subclasses(ABC)[0])
        return len(calls)

    calls, each_part = [], type_changes._each_part
    monkeypatch.setattr(type_changes, "_each_part", lambda *given: calls.append(1) or each_part(*given))
    assert 0 < visits(8) <= 2 * visits(4)
