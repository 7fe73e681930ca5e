"""An event comes back from history as it was given, whatever the type of its field."""

from dataclasses import dataclass
from enum import Enum, Flag, IntEnum, StrEnum
from typing import Any, NamedTuple

import pytest

from gamestate import Emit, Event, MessageError, Refused, Rules, Store, Symbol, WorldBuilder

Word = StrEnum("Word", "YES NO")
Rank = IntEnum("Rank", "LOW HIGH")
Heading = Enum("Heading", {"NORTH": (0, 1), "NONE": None})
Trait = Flag("Trait", "FLIES SWIMS")


class Loud(Enum):
    QUIET = "quiet"

    @property
    def value(self):
        return self._value_.upper()


class Spot(NamedTuple):
    x: int
    word: Word


class Aim(NamedTuple):
    at: Symbol


@dataclass(frozen=True)
class Heal:
    amount: int


@dataclass(frozen=True)
class Burn:
    amount: int


@dataclass
class Shot:
    word: Word
    at: Spot | None
    heal: Heal
    force: float = 1


@dataclass(frozen=True, slots=True)
class Private:
    _amount: int


CASES = [
    (Shot, Shot(Word.NO, Spot(1, Word.YES), Heal(2))),
    (Private | None, Private(1)),
    (Word, Word.NO),
    (Rank | None, Rank.HIGH),
    (Heading, Heading.NORTH),
    (Heading, Heading.NONE),
    (Trait, Trait.FLIES | Trait.SWIMS),
    (Loud, Loud.QUIET),
    (Spot, Spot(1, Word.YES)),
    (tuple[Spot, ...], (Spot(1, Word.YES), Spot(2, Word.NO))),
    (Aim, Aim(Symbol("room"))),
    (Heal, Heal(1)),
    (Heal | Burn, Burn(1)),
    (list[tuple[int, int]], [(1, 2)]),
    (dict[Word, set[int]], {Word.NO: {2, 1}}),
    (Any, (1, [2, (3,)])),
]


def game(kind):
    class Given(Event):
        value: kind

    class Emitted(Event):
        value: kind

    rules = Rules()
    rules.on(Given)(lambda world, g, e: [Emit(Emitted(e.value))])
    rules.on(Emitted, name="end")(lambda world, g, e: [])
    builder = WorldBuilder()
    builder.place("room", "room")
    return Given, rules, builder.build()


@pytest.mark.parametrize(("kind", "value"), CASES)
def test_an_event_and_one_that_it_emits_come_back(kind, value, tmp_path):
    given, rules, start = game(kind)
    with Store.open(tmp_path / "game.db", rules, start=start) as store:
        step = store.dispatch(given(value))
    with Store.open(tmp_path / "game.db", rules) as store:
        entry = store.entry(1)
        assert repr(entry.event) == repr(step.event)
        assert repr(list(entry.commands)) == repr(list(step.commands))


def test_an_address_in_a_named_tuple_must_be_there():
    given, rules, start = game(Aim)
    with pytest.raises(Refused):
        rules.step(start, given(Aim(Symbol("attic"))))


def test_a_value_that_is_no_listed_member_of_its_enum_is_refused():
    class Key(IntEnum):
        UP = 1

        @classmethod
        def _missing_(cls, value):
            member = int.__new__(cls, value)
            member._name_, member._value_ = "OTHER", value
            return member

    with pytest.raises(MessageError, match="takes Key"):
        game(Key)[0](Key(7))
