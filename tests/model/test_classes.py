"""A template is a class like any other, and so are the dataclasses in its fields."""

import abc
import copy
import enum
import inspect
import itertools
import sys
from dataclasses import InitVar, dataclass, field
from types import ModuleType
from typing import Annotated, Any, Generic, NamedTuple, Protocol, TypeVar, runtime_checkable

import msgspec
import pytest

import gamestate as gs
from gamestate import MessageError, SettingError, Template
from gamestate.model.template import template_name
from gamestate.model.values import MAX_DEPTH
from tests.house import HALL, house
from tests.model.hoard import world_with
from tests.model.test_declaring import with_field
from tests.model.test_field_types import assert_it_travels, reloaded
from tests.model.test_templates import declared


def every_read(record, count=20):
    """Records made from this object, by each way in which objects are built."""
    g, kind = gs.Globals(house()), type(record)
    made = [g.make(copy.copy(record), at=HALL) for _ in range(count)]
    for world in reloaded(g.world):
        for source in (world, gs.Globals(world)):
            made += [source.get(made[0].id, kind), *source.all(kind), *source.all(kind, at=HALL)]
    return made


class Monster(Template):
    hp: int = 10


class Troll(Monster):
    club: bool = True


def test_a_record_is_exactly_of_its_class():
    for troll in every_read(Troll(hp=3)):
        assert type(troll) is troll.__class__ is Troll and isinstance(troll, Monster)
        match troll:
            case Troll(hp=3, club=True):
                continue
        pytest.fail("no pattern matched")


def test_a_signature_shows_no_slots():
    assert list(inspect.signature(Troll).parameters) == ["positional", "values"]


def test_a_record_is_a_key_whatever_is_written_to_it():
    g = gs.Globals(house())
    one, other = g.make(Troll(), at=HALL), g.make(Troll(), at=HALL)
    scores = {one: 1, other: 2}
    one.hp = 1
    assert (scores[one], scores[other], scores[g.world.get(one.id, Troll)]) == (1, 2, 1)


@runtime_checkable
class Noisy(Protocol):
    def noise(self) -> str: ...

    def echo(self):
        return self.noise() * 2


class Named:
    name: str = "Rex"

    def __init__(self, **values):
        super().__init__(**values)

    @property
    def title(self):
        return self.name.upper()


class Fed(abc.ABC):
    __slots__ = ()

    @property
    @abc.abstractmethod
    def appetite(self): ...


T = TypeVar("T")


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (1, 0, 3, 2), (2, 1, 3, 0)])
def test_mixins_protocols_and_abstract_bases_may_come_in_any_order(order):
    bases = [(Monster, Named, Noisy, Fed)[at] for at in order]

    class Pet(*bases):
        @classmethod
        def puppy(cls):
            return cls(hp=1, name="Bo")

        def noise(self):
            return f"{self.title}!"

    class Dog(Pet):
        @property
        def appetite(self):
            return self.hp * 2

        def noise(self):
            return super().noise().lower()

    for dog in every_read(Dog.puppy(), 8):
        assert type(dog) is Dog and all(isinstance(dog, base) for base in bases)
        assert (dog.echo(), dog.appetite, dog.name) == ("bo!bo!", 2, "Bo")
    assert not isinstance(Troll(), Noisy) and not isinstance(Troll(), Fed)
    with pytest.raises(TypeError, match=r"abstract.*appetite"):
        Pet()


def test_a_template_may_be_generic_and_may_watch_its_subclasses():
    found = []

    class Holder(Template, Generic[T]):
        def __init_subclass__(cls, **options):
            super().__init_subclass__(**options)
            found.append((cls, template_name(cls)))

    class Purse(Holder[int], template="purse"):
        coins: int = 1

    assert found == [(Purse, "purse")] and {type(purse) for purse in every_read(Purse(), 1)} == {Purse}


def test_a_template_may_take_keywords_for_its_base():
    class Ranked(Template):
        def __init_subclass__(cls, rank=0, **options):
            super().__init_subclass__(**options)
            cls.rank = rank

    class Knight(Ranked, rank=2): ...

    assert Knight().rank == 2


def test_a_property_with_no_setter_cannot_be_written():
    class Fighter(Monster):
        @property
        def is_dead(self):
            return self.hp <= 0

    for use in (lambda: setattr(Fighter(), "is_dead", True), lambda: Fighter(is_dead=True)):
        with pytest.raises(SettingError, match="is_dead"):
            use()


class Level(enum.Enum):
    LOW, HIGH = enum.auto(), enum.auto()


@pytest.mark.parametrize("size", [11, 12, 13, 40])
def test_a_template_may_have_any_number_of_fields(size):
    samples = [
        (int, 0, 1),
        (list[int], [], [1]),
        (Level, Level.LOW, Level.HIGH),
        (str, "", "a"),
        (Any, 0, {1}),
    ]
    fields = {f"field{n}": samples[n % len(samples)] for n in range(size)}
    kind = declared({name: s[0] for name, s in fields.items()}, **{name: s[1] for name, s in fields.items()})
    olds, news = ({name: sample[at] for name, sample in fields.items()} for at in (1, 2))
    for record in every_read(kind(**news), 8):
        assert {name: getattr(record, name) for name in fields} == news
    g = gs.Globals(world_with(kind()))
    (record,) = g.all(kind)
    for name in fields:
        setattr(record, name, news[name])
        assert g.all(kind, **{name: news[name]}) == [record] == g.world.all(kind)
        with pytest.raises(gs.GameStateError, match="nowhere"):
            g.do(gs.Unset(record.id, name), gs.Remove("nowhere"))
        with pytest.raises(SettingError, match=name):
            setattr(record, name, object())
        with pytest.raises(SettingError, match="read from a world"):
            setattr(g.world.all(kind)[0], name, news[name])
    assert record == kind(**news)
    g.do(*[gs.Unset(record.id, name) for name in fields])
    assert {name: getattr(record, name) for name in fields} == olds


def test_the_fields_of_two_bases_keep_their_values():
    class Flier(Template):
        height: int = 1
        perches: list[str] = []

    class Gargoyle(Troll, Flier): ...

    g = gs.Globals(house())
    for number in range(20):
        g.make(Gargoyle(hp=number, height=-number, perches=["a"]), at=HALL)
        g.make(Troll(hp=number), at=HALL), g.make(Flier(height=-number), at=HALL)
    for source in (g.world, gs.Globals(g.world)):
        assert sorted(monster.hp for monster in source.all(Monster)) == sorted([*range(20)] * 2)
        assert sorted(-flier.height for flier in source.all(Flier)) == sorted([*range(20)] * 2)
        assert all(each.perches == ["a"] and each.club for each in source.all(Gargoyle))


serials = itertools.count(1)


@dataclass(frozen=True)
class Ticket:
    serial: int = field(init=False, default_factory=lambda: next(serials))


@dataclass
class Price:
    coins: int

    def __post_init__(self):
        self.coins += 1


@dataclass(frozen=True, slots=True)
class Dice:
    text: InitVar[str]
    count: int = field(init=False)

    def __post_init__(self, text):
        object.__setattr__(self, "count", int(text[0]))


@dataclass(init=False)
class Span:
    length: int

    def __init__(self, start, end):
        self.length = end - start


@dataclass(kw_only=True)
class Spell:
    cost: int


@dataclass(kw_only=True)
class Fire(Spell):
    heat: int


@dataclass(kw_only=True)
class Chain(Spell):
    links: list[Spell]


class Effect(abc.ABC):
    @abc.abstractmethod
    def damage(self): ...


@dataclass
class Sting(Effect):
    def damage(self):
        return 1


@dataclass
class Goal:
    steps: "dict[str, Goal | None]"


class Tree(NamedTuple):
    left: "Tree | None"


@dataclass
class Slot(Generic[T]):
    item: T


VALUES = [
    (Ticket, Ticket()),
    (Price, Price(10)),
    (Dice, Dice("3d6")),
    (Span, Span(2, 5)),
    (Spell, Spell(cost=1)),
    (Spell, Fire(cost=1, heat=2)),
    (list[Spell], [Chain(cost=0, links=[Fire(cost=1, heat=2), Chain(cost=1, links=[])])]),
    (Effect | None, Sting()),
    (Goal, Goal({"a": Goal({"b": None})})),
    (Tree, Tree(Tree(None))),
    (Slot[Level], Slot(Level.HIGH)),
    (list[Level], [Level.HIGH]),
    (dict[Level, set[Level]], {Level.LOW: {Level.HIGH}}),
    (Annotated[int, msgspec.Meta(ge=0)], 0),
]


@pytest.mark.parametrize(("annotation", "value"), VALUES, ids=range(len(VALUES)))
def test_a_value_comes_out_of_a_record_and_an_event_as_it_went_in(annotation, value, tmp_path):
    for record in every_read(declared({"thing": annotation})(thing=value), 1):
        assert record.thing == value and repr(record.thing) == repr(value)
    event = with_field(annotation)(value)
    assert event.field == value
    assert_it_travels(event, tmp_path)


Rank = enum.Enum("Rank", "SWORD SHIELD")
Natural = Annotated[int, msgspec.Meta(ge=0)]


@dataclass
class Dose:
    drops: Natural


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (int, 2**70),
        (int, True),
        (float, float("nan")),
        (str, "\ud83d"),
        (Any, [object()]),
        (list[float], [float("inf")]),
        (Rank, enum.Enum("Rank", "TROLL ORC").ORC),
        (list[Rank], [enum.Enum("Rank", "SHIELD SWORD").SWORD]),
        (Spell, Fire(cost=1, heat="hot")),
        (Fire, Spell(cost=1)),
        (Natural, -1),
        (list[Natural], [1, -1]),
        (Natural | None, -1),
        (Dose, Dose(-1)),
        (Annotated[str, msgspec.Meta(pattern="^a")], "b"),
        (Annotated[list[int], msgspec.Meta(max_length=1)], [1, 2]),
    ],
    ids=range(16),
)
def test_records_events_and_commands_refuse_the_same_values(annotation, value):
    kind = declared({"thing": annotation})
    builder = gs.WorldBuilder()
    builder.template(kind)
    builder.place(HALL, "room")
    for use in (
        lambda: kind(thing=value),
        lambda: builder.build().apply(gs.Make(kind, HALL, {"thing": value})),
    ):
        with pytest.raises(SettingError, match="'thing'"):
            use()
    with pytest.raises(MessageError, match=r"Odd\.field"):
        with_field(annotation)(value)


def test_a_limit_holds_for_an_edit_in_place_and_for_a_file():
    kind = declared({"hp": Natural, "bag": Annotated[list[str], msgspec.Meta(max_length=1)]})
    g = gs.Globals(world := world_with(kind(hp=77, bag=["a"])))
    (record,) = g.all(kind)
    with pytest.raises(SettingError, match="'hp' must be at least 0"):
        record.hp -= 78
    record.bag.append("b")
    with pytest.raises(SettingError, match="'bag' must have a length of at most 1"):
        _ = g.world
    with pytest.raises(gs.SaveError, match="'hp' must be at least 0"):
        gs.from_json(gs.to_json(world).replace("77", "-1"))


@pytest.mark.parametrize(
    ("annotation", "start", "deepen"),
    [
        (list[Any], [], lambda node: node.append([]) or node[0]),
        (Any, {}, lambda node: node.setdefault(1, {})),
        (Goal, Goal({}), lambda node: node.steps.setdefault("a", Goal({}))),
        (
            Spell,
            Chain(cost=0, links=[]),
            lambda node: node.links.append(Chain(cost=0, links=[])) or node.links[0],
        ),
    ],
    ids=range(4),
)
def test_the_deepest_edit_that_is_accepted_loads_again(annotation, start, deepen, tmp_path):
    kind, rules = declared({"thing": annotation}), gs.Rules()

    @rules.on(gs.Tick)
    def tick(world, g, e):
        node = g.all(kind)[0].thing = copy.deepcopy(start)
        for _ in range(e.ms):
            node = deepen(node)
        return []

    with gs.Store.open(tmp_path / "games.db", rules, start=world_with(kind(thing=start))) as store:
        with pytest.raises(gs.RuleError, match=f"'thing'.* nests over {MAX_DEPTH} deep"):
            for depth in range(MAX_DEPTH // 2 - 2, MAX_DEPTH + 2):
                store.dispatch(gs.Tick(depth))
        world, position = store.world, store.position
    assert position and all(loaded.all(kind) == world.all(kind) for loaded in reloaded(world))
    with gs.Store.open(tmp_path / "games.db", rules) as store:
        assert store.world == world != store.goto(0) and store.goto(position) == world
        assert store.entry(position).commands


GAME_CODE = """
import enum
from dataclasses import dataclass
from typing import Final, Optional
from gamestate import Event, Template

class Gate(Template):
    class State(enum.Enum):
        OPEN, SHUT = 1, 2

    state: State = State.SHUT
    width: Final[int] = 10
    mood: Optional["Mood"] = None

class Knock(Event):
    class Force(enum.Enum):
        HARD = 1

    force: Force
    times: Final[int]
    mood: Optional["Mood"]

class Mood(enum.Enum):
    CALM = 1

gate, knock = Gate(mood=Mood.CALM), Knock(Knock.Force.HARD, 1, Mood.CALM)
"""


def imported(code, monkeypatch):
    monkeypatch.setitem(sys.modules, "gates", game := ModuleType("gates"))
    exec(code, vars(game))
    return game


@pytest.mark.parametrize("start", ["", "from __future__ import annotations"])
def test_annotations_name_the_classes_of_their_own_module_also_after_a_reload(start, monkeypatch):
    for _ in range(2):
        game = imported(start + GAME_CODE, monkeypatch)
        (gate,) = world_with(game.gate).all(game.Gate)
        assert (gate.state, gate.width, gate.mood) == (game.Gate.State.SHUT, 10, game.Mood.CALM)
        assert (game.knock.force, game.knock.mood) == (game.Knock.Force.HARD, game.Mood.CALM)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="the `type` statement is new in Python 3.12")
def test_a_type_statement_may_be_generic_or_recursive(monkeypatch):
    code = "type Pair[T] = tuple[T, T]\ntype Nest = int | list[Nest]"
    game = imported(code, monkeypatch)
    kind = declared({"pair": game.Pair[Level], "nest": game.Nest})
    for record in every_read(kind(pair=(Level.LOW, Level.HIGH), nest=[1, [[2]]]), 1):
        assert (record.pair, record.nest) == ((Level.LOW, Level.HIGH), [1, [[2]]])
    with pytest.raises(SettingError, match=r"'nest'\[0\]\[0\]"):
        kind(pair=(Level.LOW, Level.LOW), nest=[["a"]])


LAZY_CODE = """
from dataclasses import dataclass
from typing import ClassVar
from gamestate import Event, Template

class Sized:
    size: Size | None = None

class Gate(Sized, Template):
    kinds: ClassVar[list[Gate]] = []
    locks: list[Lock] = []

class Fit(Event):
    lock: Lock

@dataclass
class Lock:
    inner: Lock | None = None

def local():
    class Stamp(Template):
        cut: Cut

    @dataclass
    class Cut:
        depth: int

    return Stamp(cut=Cut(1))

type Size = int
"""


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy from Python 3.14")
def test_a_lazy_annotation_may_name_what_is_declared_later(monkeypatch):
    game = imported(LAZY_CODE, monkeypatch)
    lock = game.Lock(game.Lock())
    assert all(
        gate.locks == [lock] and gate.size == 1 for gate in every_read(game.Gate(locks=[lock], size=1), 1)
    )
    assert game.Fit(lock).lock == lock and list(game.Gate.__annotations__) == ["kinds", "locks"]
    assert every_read(game.local(), 1)[-1].cut.depth == 1
