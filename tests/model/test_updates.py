"""The quick ways to store a value give what the checker gives, errors included, whatever the field held before."""

import enum
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any, Literal, NamedTuple

import numpy
import pytest

from gamestate import Event, Globals, Grid, MessageError, SettingError, Symbol, Template, WorldBuilder
from gamestate.model import msgpack_codec, readers, updates
from gamestate.model.field_checks import checker
from gamestate.model.field_hints import type_of
from gamestate.model.field_types import unfolded
from gamestate.model.parts import parts_of
from gamestate.model.readers import reader
from gamestate.model.updates import updater
from gamestate.model.values import MAX_DEPTH, Invalid, freeze_setting, same
from gamestate.state.changes.delta import packed_if_small


class Side(enum.Enum):
    LEFT = "left"
    RIGHT = 2


class Point(NamedTuple):
    x: int
    y: float


@dataclass
class Effect:
    turns: int
    side: Side = Side.LEFT
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Shield:
    turns: int
    size: float = 1.0


class Loose(Shield):
    """It has a `__dict__` besides its slots."""


@dataclass
class Curse:
    turns: int
    size: float = 1.0


@dataclass
class Bag:
    size: int
    bags: "list[Bag]"


@dataclass(frozen=True)
class Label:
    words: list[str]


def with_extra(value):
    value.extra = 1
    return value


SCALARS = [0, 1, 2**40, 2**63, True, 1.0, -0.0, 0.0, float("nan"), "left", "é", "\ud800", None, b"x"]
ITEMS = [
    *SCALARS,
    *(Symbol("a"), Symbol("a(1)"), Symbol("7"), Side.LEFT, Side.RIGHT),
    *((1, 2), (1, True), (1, 2, 3), (1, 2.0), Point(1, 2.0), Point(1, 2), Point("1", 2.0)),
]
MAKERS = [
    *(
        lambda: Bag(1, []),
        lambda: Bag(1, [Bag(2, [Bag(3, [])])]),
        lambda: Bag(1, [Bag(None, [])]),
        lambda: Label(["a"]),
    ),
    *(
        lambda: Effect(1),
        lambda: Effect(2, Side.RIGHT, ["a"]),
        lambda: Effect(1.0),
        lambda: Effect(1, "left"),
    ),
    *(
        lambda: with_extra(Effect(1)),
        lambda: Shield(1),
        lambda: Shield(1, 2),
        lambda: Loose(1),
        lambda: Curse(1),
    ),
    *(lambda: [1], lambda: ["a"], lambda: {1: 1}, lambda: {"a"}, lambda: Grid.full((1, 1), 0)),
]
PLAIN = [
    *(int, float, str, bool, Symbol, Side, Point, tuple[int, int], Literal["left", "up"]),
    *(int | float, str | None, Side | None, Symbol | str),
]
COMPOUND = [
    Bag,
    Label,
    Effect,
    Shield,
    Shield | Curse | None,
    list[int],
    list[int] | None,
    dict[int, int],
    Grid,
    Any,
]
HINTS = [
    *COMPOUND,
    *(list[item] for item in PLAIN + COMPOUND),
    *(dict[key, item] for key in (int, Side) for item in PLAIN[:2] + COMPOUND),
    *(set[item] for item in PLAIN),
]


def outcome(convert, *arguments):
    try:
        return convert(*arguments)
    except Invalid as error:
        return ("invalid", str(error), error.place())


def fitting(check, value):
    try:
        check(value)
    except Invalid:
        return False
    return True


@pytest.mark.parametrize("hint", HINTS, ids=str)
def test_an_edited_value_is_stored_as_the_checker_would_store_it(hint):
    kind, random = type_of(hint), Random(str(hint))
    check, update, read = checker(kind, "objects"), updater(kind), reader(kind, True)
    family = (unfolded(kind) if kind[0] == "recursive" else kind)[0]
    makers = [*MAKERS, *[lambda item=item: item for item in ITEMS]]
    keys = [Side.LEFT, Side.RIGHT] if "Side," in str(hint) else range(80)
    wrap = {"list": list, "dict": lambda items: dict(zip(keys, items, strict=False)), "set": set}
    wrap = wrap.get(family, lambda items: items[0])
    if family == "set":
        makers = makers[len(MAKERS) :]
    good = [make for make in makers if fitting(check, wrap([make()]))]
    for _ in range(25):
        old = check(wrap([random.choice(good)() for _ in range(random.choice([1, 2, 3, 70]))]))
        value = read(old)
        assert same(update(value, old, []), old)
        new = random.choice(random.choice([good, makers]))()
        if family == "list":
            at = random.choice([0, len(value) // 2, len(value)])
            if len(value) > 64 and value[at : at + 1] == [new]:
                continue  # a long list keeps its 1 where a rule puts True
            value[at : at + random.randrange(2)] = [new] * random.randrange(2)
        elif family == "dict":
            value.pop(random.choice(keys), None)
            value[random.choice([*keys, 99, "left"])] = new
        elif family == "set":
            value.pop()
            value.add(new)
        else:
            value = new
        parts = []
        assert same(outcome(update, value, old, parts), outcome(check, value)), value
        assert not fitting(check, value) or list(map(id, parts)) == list(map(id, parts_of(value)))


@pytest.mark.parametrize("hint", PLAIN, ids=str)
def test_a_field_and_an_event_take_what_the_full_check_takes(hint):
    kind = type_of(hint)
    record_class = type("Holder", (Template,), {"__annotations__": {"it": hint}})
    event_class = type(Event)("Given", (Event,), {"__annotations__": {"it": hint}})
    full, read = (
        checker(kind, "objects", depth=MAX_DEPTH // 8),
        reader(kind, False) or (lambda stored: stored),
    )
    builder = WorldBuilder()
    first = next(item for item in ITEMS if fitting(full, item))
    id = builder.make(record_class(it=first), at=builder.place("room", "room"))
    g = Globals(builder.build())
    record = g.get(id, record_class)
    for item in ITEMS:
        if not fitting(full, item):
            with pytest.raises(SettingError):
                record.it = item
            continue
        record.it = item
        assert same(g.world.setting(id, "it"), full(item)) and repr(record.it) == repr(read(full(item)))
        if not (isinstance(item, str) and "Symbol" in str(hint)):  # an event takes text for an address
            assert repr(event_class(item).it) == repr(record.it)
    for item in (2**63, float("nan"), b"x"):
        with pytest.raises(MessageError):
            event_class(item)


def test_what_a_rule_left_alone_is_shared_with_the_old_stored_value():
    kind = type_of(dict[str, list[Effect]])
    old = checker(kind, "objects")({"kept": [Effect(1)], "edited": [Effect(2), Effect(3, notes=["a"])]})
    value = reader(kind, True)(old)
    assert updater(kind)(value, old, []) is old
    value["edited"][1].turns += 1
    new = updater(kind)(value, old, [])
    assert new["kept"] is old["kept"] and new["edited"][0] is old["edited"][0]
    assert new["edited"][1]["turns"] == 4 and new["edited"][1]["notes"] is old["edited"][1]["notes"]


def test_a_recursive_type_is_compiled_once_for_each_depth_whatever_the_values_shapes(monkeypatch):
    @dataclass
    class Fork:
        left: "Fork | None"
        right: "Fork | None"

    class Tree(Template):
        root: Fork | None = None

    def tree(depth):
        return Fork(tree(depth - 1), tree(depth - 1)) if depth else None

    made = []
    for module, name in ((updates, "compiled"), (readers, "_record_reader")):
        monkeypatch.setattr(module, name, partial(counted, made, getattr(module, name)))
    assert copy(Tree(root=tree(7))).root == tree(7)
    assert 7 <= len(made) < 30


def counted(calls, function, *arguments, **options):
    calls.append(function)
    return function(*arguments, **options)


@pytest.mark.parametrize("added", [[], [1]])
def test_an_item_that_cannot_be_compared_is_named_in_a_long_list(added):
    kind = type_of(list[int])
    old = checker(kind, "objects")([*range(100)])
    assert outcome(updater(kind), [numpy.arange(2), *range(1, 100), *added], old, [])[::2] == (
        "invalid",
        "[0]",
    )


def test_an_events_field_may_be_named_by_a_keyword():
    kind = type(Event)("Route", (Event,), {"__annotations__": {"from": Symbol}})
    assert getattr(kind("here"), "from") == Symbol("here")


@pytest.mark.parametrize(
    "inner", [[Symbol("a")] * 1000, set(range(1000)), [[[1]]] * 1000, Grid.full((9, 9), 0)]
)
def test_a_small_collection_with_a_large_one_inside_is_not_packed_whole(inner, monkeypatch):
    calls = []
    monkeypatch.setattr(msgpack_codec, "_encode_other", partial(counted, calls, msgpack_codec._encode_other))
    assert packed_if_small([freeze_setting("it", "it", {"inner": inner})]) is None and len(calls) < 2
