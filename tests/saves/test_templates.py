"""`templates=` brings a save up to a game's classes, or says which field stands in the way."""

import enum
from collections import namedtuple
from dataclasses import make_dataclass
from typing import Literal, NamedTuple

import pytest

import gamestate as gs
from gamestate import ABSENT, Make, Rules, Set, Template, Tick, UpgradeError, Wait
from gamestate.upgrades import add_default, change_setting, rename_setting
from tests.house import HALL, house
from tests.model.hoard import CHANGED, Hoard, world_with
from tests.upgrades.test_steps import sound

IMP = HALL.child("imp", 1)


def imp(**fields):
    """One version of a class. Each field is a type, or a type and its default."""
    types = {name: given[0] if type(given) is tuple else given for name, given in fields.items()}
    defaults = {name: given[1] for name, given in fields.items() if type(given) is tuple}
    return type("Imp", (Template,), {"__annotations__": types, **defaults})


def record(name, *fields):
    return make_dataclass(name, fields, frozen=True)


def by_file(world, **options):
    gs.save(world, "slot.gsave")
    return gs.load("slot.gsave", **options)


@pytest.fixture(params=["load", "loads", "from_json", "upgrade"])
def load(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return {
        "load": by_file,
        "loads": lambda world, **options: gs.loads(gs.dumps(world), **options),
        "from_json": lambda world, **options: gs.from_json(gs.to_json(world), **options),
        "upgrade": gs.upgrade,
    }[request.param]


AB, ABC, BA, AC, A = (enum.Enum("Kind", names) for names in ("A B", "A B C", "B A", "A C", "A"))
FLAGS, MORE_FLAGS, OTHER_FLAGS = (enum.Flag("Kind", names) for names in ("A B", "A B C", "B A"))


class XY(NamedTuple):
    x: int
    y: int


class YX(NamedTuple):
    y: int
    x: int


XYZ = namedtuple("Spot", "x y z", defaults=[0])
ONE, TWO = record("Gear", ("a", int)), record("Gear", ("a", int), ("b", int, 2))
OTHER = record("Trap", ("a", int))
WITH_AB, WITH_BA = record("Gear", ("kind", AB)), record("Gear", ("kind", BA))


def holding(old, value):
    """A world with the value in a record, and one with it in each kind of waiting command."""
    kind = imp(x=(old | None, None))
    empty = world_with(kind())
    waits = empty.apply(gs.Remove(IMP), Wait(1), Make(kind(x=value), HALL))
    return world_with(kind(x=value)), empty.apply(Wait(1), Set(IMP, "x", value)), waits


@pytest.mark.parametrize(
    ("old", "value", "new", "expected"),
    [
        (int, 1, float, 1.0),
        (int, 1, int | str, 1),
        (int | str, 1, int, 1),
        (str, "a", Literal["a", "b"], "a"),
        (list[int], [1, 2], tuple[int, int], (1, 2)),
        (list[int], [1, 2], set[int], {1, 2}),
        (dict[int, list[int]], {1: [1, 2]}, dict[int, XY], {1: XY(1, 2)}),
        (int, 2, AB, AB.B),
        (AB, AB.B, ABC, ABC.B),
        (AB, AB.A, A, A.A),
        (AB, AB.A, AC, AC.A),
        (dict[int, AB], {2: AB.A}, dict[int, AC], {2: AC.A}),
        (FLAGS, FLAGS(3), MORE_FLAGS, MORE_FLAGS(3)),
        (ONE, ONE(1), TWO, TWO(1, 2)),
        (dict[XY, int], {XY(1, 2): 3}, dict[XYZ, int], {XYZ(1, 2, 0): 3}),
        (ONE | OTHER, ONE(1), ONE, ONE(1)),
    ],
)
def test_a_change_of_type_that_keeps_each_value_needs_no_step(load, old, value, new, expected):
    kind = imp(x=(new | None, None))
    for world in holding(old, value):
        (found,) = sound(Rules().step(sound(load(world, templates=[kind])), Tick(1)).after).all(
            kind, x=expected
        )
        assert found.x == expected and type(gs.thaw(found.x)) is type(gs.thaw(expected))


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        (float, 1.5, int),
        (int, 1, bool),
        (int, 2**53 + 1, float),
        (str, "house(hall)", gs.Symbol),
        (str, "c", Literal["a", "b"]),
        (list[int], [1, 1], set[int]),
        (list[int], [1, 2, 3], tuple[int, int]),
        (AB, AB.B, A),
        (AB, AB.B, BA),
        (AB, AB.B, AC),
        (list[AB], [AB.A], set[BA]),
        (dict[AB, int], {AB.A: 1}, dict[BA, int]),
        (FLAGS, FLAGS.A, OTHER_FLAGS),
        (XY, XY(1, 2), YX),
        (TWO, TWO(1, 3), ONE),
        (ONE | OTHER, OTHER(1), ONE),
        (WITH_AB, WITH_AB(AB.A), WITH_BA),
    ],
)
def test_a_change_that_would_lose_or_misread_a_value_names_the_field(load, old, value, new):
    for world in holding(old, value):
        with pytest.raises(UpgradeError, match=r"'x'.*upgrade step"):
            load(world, templates=[imp(x=(new | None, None))])


def test_new_templates_fields_and_defaults_need_no_step(load):
    old, new = (
        imp(hp=(int, 1), mp=(int, 1), unused=(int, 0)),
        imp(hp=(int, 2), mp=(int, 2), log=(list[str], [])),
    )
    boss = type("Boss", (new,), {"hp": 9})
    world = sound(load(world_with(old(mp=1)), templates=[boss]).apply(Make(boss(), HALL)))
    assert [(found.hp, found.mp, found.log) for found in world.all(new)] == [(2, 1, []), (9, 2, [])]
    assert world[IMP].settings == {"hp": 2, "mp": 1, "log": []}


@pytest.mark.parametrize(
    ("new", "words", "step", "settings"),
    [
        (imp(mp=(int, 1)), "no field 'hp'", change_setting("imp", "hp", lambda hp: ABSENT), {"mp": 1}),
        (imp(hps=int, mp=(int, 1)), "did you mean hps", rename_setting("hp", "hps"), {"hps": 2, "mp": 1}),
        (imp(hp=str, mp=(int, 1)), "'hp' takes str", change_setting("imp", "hp", str), {"hp": "2", "mp": 1}),
        (
            imp(hp=ONE | OTHER),
            "'hp' takes",
            change_setting("imp", "hp", OTHER),
            {"hp": {"type": "Trap", "a": 2}},
        ),
        (
            imp(hp=int, mp=int),
            "needs the field 'mp'",
            lambda world: world.apply(Set(IMP, "mp", 7)),
            {"hp": 2, "mp": 7},
        ),
    ],
)
def test_a_step_clears_the_way_for_the_classes(load, new, words, step, settings):
    world = world_with(imp(hp=int, mp=(int, 1))(hp=2))
    with pytest.raises(UpgradeError, match=words):
        load(world, templates=[new])
    assert sound(load(world, upgrades={1: step}, templates=[new]))[IMP].settings == settings


def test_a_dropped_field_leaves_nothing_waiting_for_it():
    world = world_with(imp(hp=(int, 1))(hp=2)).apply(Wait(1), Set(IMP, "hp", 3), gs.Unset(IMP, "hp"))
    world = gs.upgrade(world, {1: change_setting("imp", "hp", lambda hp: ABSENT)}, templates=[imp()])
    assert Rules().step(world, Tick(1)).after[IMP].settings == {}


def test_a_waiting_default_must_fit_too():
    world = world_with(imp(hp=(int, 1))()).apply(Wait(1), gs.Define("imp", {"hp": 2}))
    with pytest.raises(UpgradeError, match="waits until 1 ms: the setting 'hp' takes str"):
        gs.upgrade(world, templates=[imp(hp=(str, ""))])


def test_a_default_may_be_an_enum():
    kind = imp(hp=(int, 1), x=(AB, AB.B))
    assert add_default("imp", "x", AB.B)(world_with(imp(hp=(int, 1))())).setting(IMP, "x") == kind().x.value


def test_an_untyped_save_becomes_typed(load):
    world = gs.upgrade(house(), templates=[gs.Define("imp", {"hp": 1})])
    world = world.apply(Make("imp", HALL, {"pos": [1, 2]}), Set(gs.GAME, "n", 1))
    kind = imp(pos=tuple[int, int], hp=(int, 5))
    totals = type("Totals", (Template,), {"__annotations__": {"n": float}}, template="game")
    with pytest.raises(UpgradeError, match="does not declare the field 'pos'"):
        world.get(IMP, kind)
    world = sound(load(world, templates=[kind, totals]))
    assert world.get(IMP, kind) == kind(pos=(1, 2)) and gs.same(world.get(gs.GAME, totals).n, 1.0)


def test_the_games_own_settings_are_not_misread_either():
    old, new = (
        type("Totals", (Template,), {"__annotations__": {"x": k}, "x": k.A}, template="game")
        for k in (AB, BA)
    )
    with pytest.raises(UpgradeError, match="game: the setting 'x' would be misread"):
        gs.upgrade(gs.upgrade(house(), templates=[old]).apply(Set(gs.GAME, "x", AB.B)), templates=[new])


def test_without_templates_a_read_takes_the_worlds_defaults_and_refuses_other_fields():
    world = world_with(imp(hp=(int, 1))())
    assert world.get(IMP, imp(hp=(int, 2))).hp == 1
    with pytest.raises(UpgradeError, match="'hp' is int in the world, and str in the class"):
        world.get(IMP, imp(hp=(str, "")))


def test_a_world_that_agrees_stays_the_very_same():
    world = gs.from_json(gs.to_json(world_with(Hoard(**CHANGED))))
    assert gs.upgrade(world, templates=[Hoard, gs.Person]) is world


@pytest.mark.parametrize(
    "templates", [Hoard, "hoard", ["hoard"], [Hoard()], [imp(), imp(hp=int)]], ids=range(5)
)
def test_templates_are_classes_that_agree(templates):
    with pytest.raises(UpgradeError, match=r"subclasses of Template|two classes"):
        gs.upgrade(house(), templates=templates)
