"""A game's templates, declared in all the ways that Python allows."""

import abc
import copy
import enum
import pickle
import sys
from dataclasses import dataclass, field
from functools import cached_property
from types import ModuleType
from typing import Annotated, ClassVar, Final, NamedTuple, NewType, Optional

import pytest

import gamestate as gs
from gamestate import GAME, SettingError, Symbol, Template
from tests.house import HALL, LAMP
from tests.model.hoard import CHANGED, HOARD, Colour, Hoard, Point, Poison, world_with

GAME_CODE = """
import enum
from dataclasses import dataclass
from typing import ClassVar, NamedTuple
from gamestate import Template

def declare():
    class Size(enum.Enum):
        BIG = 1

    class Spot(NamedTuple):
        size: Size

    @dataclass(frozen=True)
    class Bite:
        at: Spot

    class Sized:
        size: Size = Size.BIG

    class CaveNPC(Sized, Template):
        legs: ClassVar[int] = 4
        bite: Bite = Bite(Spot(Size.BIG))
        mood: "Mood | None" = None
        names: list[str] = ["a"]

    return CaveNPC

Beast = declare()

class Mood(enum.Enum):
    GLAD = 1
"""


def made(record):
    """The record, as a save gives it back."""
    world = gs.loads(gs.dumps(world_with(record)))
    (found,) = world.all(type(record))
    return world, found


@pytest.mark.parametrize("start", ["", "from __future__ import annotations"])
def test_types_may_be_local_postponed_or_declared_later(start, monkeypatch):
    monkeypatch.setitem(sys.modules, "beasts", game := ModuleType("beasts"))
    exec(start + GAME_CODE, vars(game))
    world, beast = made(game.Beast(mood=game.Mood.GLAD))
    assert (beast.mood, beast.legs, beast.names) == (game.Mood.GLAD, 4, ["a"])
    assert beast.bite.at.size is beast.size and world[beast.id].template == "cave_npc"
    assert list(world[beast.id].settings) == ["bite", "mood", "names", "size"]


def test_methods_properties_and_subclasses_work():
    class Animal(Template, abc.ABC):
        hp: int = 10
        most: ClassVar[int] = 20

        @abc.abstractmethod
        def noise(self): ...

        @property
        def wounds(self):
            return self.most - self.hp

        @wounds.setter
        def wounds(self, wounds):
            self.hp = self.most - wounds

    class Flier(Template):
        height: int = 1

    class Bat(Animal, Flier):
        hp = 3

        def noise(self):
            return f"{self.hp} {self.height} {super().wounds}"

    world, _ = made(Bat())
    g = gs.Globals(world)
    (bat,) = g.all(Animal)
    bat.wounds = 15
    assert type(bat) is Bat and g.world.get(bat.id, Animal).noise() == "5 1 15"
    assert world[bat.id].template == "animal(bat)" and world.setting(bat.id, "hp") == 3
    with pytest.raises(TypeError, match="abstract"):
        Animal()


def test_aliases_and_field_specifiers_are_seen_through():
    class Aliased(Template):
        a: NewType("Id", Symbol) = LAMP
        b: Annotated[int, "hit points"] = field(default=1)
        c: Final[float] = 2
        d: Optional[list[int]] = field(default_factory=lambda: [3])  # noqa: UP045
        e: gs.Address = HALL

    _, found = made(Aliased())
    assert gs.same((found.a, found.b, found.c, gs.thaw(found.d), found.e), (LAMP, 1, 2.0, [3], HALL))


def test_a_template_may_be_named_outright_and_the_game_has_one():
    class Totals(Template, template="game"):
        score: int = 0

    class RedLamp(Template, template="light.red"):
        on: bool = False

    builder = gs.WorldBuilder(seed=1)
    builder.template(Totals)
    lamp = builder.make(RedLamp(), at=builder.place(HALL, "room"))
    g = gs.Globals(builder.build())
    g.get(GAME, Totals).score += 5
    for world in (gs.loads(gs.dumps(g.world)), gs.from_json(gs.to_json(g.world))):
        assert world.get(GAME, Totals).score == 5 and world[lamp].template == "light(red)"
        with pytest.raises(SettingError, match="no field 'scor'; did you mean score"):
            world.apply(gs.Set(GAME, "scor", 1))


def test_a_class_may_have_its_own_constructor():
    class Coin(Template):
        worth: int

        def __init__(self, pounds):
            self.worth = 100 * pounds

    assert made(Coin(2))[1].worth == 200


def test_a_record_equals_its_copies_which_are_in_no_world():
    hoard = world_with(Hoard(**CHANGED)).get(HOARD, Hoard)
    for other in (copy.copy(hoard), copy.deepcopy(hoard), pickle.loads(pickle.dumps(hoard))):
        assert other == hoard and not hasattr(other, "id")
        other.rows[0].append(5)
        assert other != hoard


def test_a_default_that_is_assigned_to_itself_sticks():
    g = gs.Globals(world_with(Hoard()))
    hoard = g.get(HOARD, Hoard)
    hoard.log, hoard.count = hoard.log, hoard.count
    assert g.world.own_settings(HOARD) == {"count": 0, "log": []}


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda: Hoard(cont=1), "no field 'cont'; did you mean count"),
        (lambda: setattr(Hoard(), "wieght", 1), "no field 'wieght'; did you mean weight"),
        (lambda: world_with(Hoard()).all(Hoard, color=Colour.RED), "did you mean colour"),
        (lambda: world_with(Hoard()).setting(HOARD, "tag"), "did you mean tags"),
        (lambda: world_with(Hoard()).apply(gs.Set(HOARD, "colour", "blu")), "values are .red., .blue."),
        (lambda: Hoard(1), "by name"),
        (lambda: delattr(Hoard(), "count"), "Unset"),
        (lambda: declared({"hp": int})(), "needs the field 'hp'"),
        (lambda: declared({"hp": int}, hp="3")(), "'hp' takes int, not str"),
        (lambda: declared({"id": int}), "not called `id`"),
        (lambda: declared({}, far=cached_property(len)), "plain property"),
        (lambda: dataclass(declared({"hp": int}))(hp=1), "needs no @dataclass"),
    ],
)
def test_a_mistake_is_named_with_what_is_near(use, words):
    with pytest.raises(SettingError, match=words):
        use()


def declared(annotations, **members):
    return type("Odd", (Template,), {"__annotations__": annotations, **members})


class Lost(NamedTuple):
    part: "Missing"  # noqa: F821


@pytest.mark.parametrize(
    ("annotation", "words"),
    [
        (complex, "cannot hold a complex"),
        (list[Hoard], "use its id"),
        ("Missing", "cannot be found.*Missing"),
        (Lost, "cannot be found.*Missing"),
        (Colour | str, "look the same"),
        (Point | tuple[int, int], "look the same"),
        (set[Poison], "Poison as a key.*NamedTuple"),
        (dict[tuple[list[int]], int], "as a key"),
        (enum.Enum("Odd", {"A": [1]}), "enum with the value"),
    ],
)
def test_a_type_that_cannot_be_stored_is_refused_by_its_field(annotation, words):
    with pytest.raises(SettingError, match=f"Odd.*thing.*{words}"):
        declared({"thing": annotation})()
