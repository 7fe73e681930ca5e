"""`all`, by values and by functions of them, against a scan."""

import enum
from dataclasses import dataclass
from typing import Any

import pytest

import gamestate as gs
from gamestate import SettingError, Template


class Side(enum.Enum):
    RED, BLUE = 1, 2


@dataclass
class Burning:
    turns: int


class Pawn(Template):
    hp: int = 3
    side: Side = Side.RED
    burning: Burning | None = None
    bag: list[str] = []
    notes: dict[str, Any] = {}


class Rook(Pawn):
    hp: int = 9


def army(size):
    builder = gs.WorldBuilder(seed=1)
    camps = [builder.place(f"field(camp({n}))", "camp") for n in range(2)] + [builder.place("town", "camp")]
    for n in range(size):
        values = {"hp": n % 7, "side": Side(1 + n % 2), "burning": Burning(n % 3), "bag": ["axe"] * (n % 3)}
        given = {name: value for at, (name, value) in enumerate(values.items()) if n >> at & 1}
        builder.make((Pawn if n % 5 else Rook)(**given), at=camps[n % 3])
    return builder.build()


FILTERS = [
    {"hp": lambda hp: hp < 5},
    {"hp": lambda hp: hp == 9},
    {"side": lambda side: side is Side.BLUE},
    {"burning": bool},
    {"burning": lambda burning: burning and burning.turns > 1},
    {"bag": lambda bag: "axe" in bag},
    {"hp": 3, "bag": len},
    {"hp": lambda hp: hp > 1, "burning": lambda burning: burning is None, "side": Side.RED},
    {"burning": Burning(1)},
    {"bag": ["axe"]},
]


def fits(value, wanted):
    return wanted(value) if callable(wanted) else value == wanted


def assert_as_a_scan(source):
    for where in ({}, {"at": "town"}, {"within": "field"}):
        everyone = source.all(Pawn, **where)
        for fields in FILTERS:
            scanned = [pawn for pawn in everyone if all(fits(getattr(pawn, n), fields[n]) for n in fields)]
            assert source.all(Pawn, **where, **fields) == scanned


@pytest.mark.parametrize("size", [16, 700])
def test_a_filter_gives_what_a_scan_gives_also_after_writes(size):
    world = gs.loads(gs.dumps(army(size)))
    assert_as_a_scan(world)
    g = gs.Globals(world)
    first, second, *others = g.all(Pawn)
    first.bag.append("axe")
    for pawn in others[::3]:
        pawn.hp, pawn.burning = 6, Burning(2)
    assert g.all(Pawn, bag=len)[0] is first
    g.do(gs.Remove(second.id), gs.Unset(others[0].id, "hp"))
    g.make(Rook(side=Side.BLUE), at="town")
    assert_as_a_scan(g)
    assert_as_a_scan(g.world)


def test_a_filter_cannot_change_what_it_is_given():
    with pytest.raises(SettingError, match="read-only"):
        gs.Globals(army(3)).all(Pawn, bag=lambda bag: bag.clear())


def test_a_filter_may_read_other_records():
    g = gs.Globals(army(40))
    found = g.all(Pawn, hp=lambda hp: g.all(Rook, hp=hp))
    assert found == [pawn for pawn in g.all(Pawn) if pawn.hp in {rook.hp for rook in g.all(Rook)}]


def test_a_filter_of_an_unknown_field_is_refused():
    with pytest.raises(SettingError, match="no field 'hpp'; did you mean hp"):
        army(3).all(Pawn, hpp=bool)


def test_a_filter_is_not_given_a_hidden_field():
    class Spy(gs.Person):
        rank: int

    builder, rules = gs.WorldBuilder(), gs.Rules()
    ann, _ = (builder.make(Spy(rank=5), at=builder.place(name, "room")) for name in ("a", "b"))
    rules.visible(Spy)(lambda world, viewer, spy: viewer == spy or [])
    assert [spy.id for spy in rules.seen_by(builder.build(), ann).all(Spy, rank=lambda rank: rank > 0)] == [
        ann
    ]


EQUAL = [{"a": 1, "b": [2]}, {"b": [2], "a": 1}, {"a": 1.0, "b": [2.0]}, {"a": True, "b": [2]}]


@pytest.mark.parametrize("wanted", EQUAL)
def test_a_lookup_finds_every_value_that_is_equal(wanted):
    g = gs.Globals(army(3))
    made = [g.make(Pawn(notes=notes), at="town") for notes in EQUAL]
    for source in (g, g.world, gs.loads(gs.dumps(g.world))):
        assert source.all(Pawn, notes=wanted) == source.all(Pawn, at="town", notes=wanted) == made
