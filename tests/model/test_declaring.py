"""A game's own events, declared in all the ways that Python allows."""

from __future__ import annotations

import enum
import json
import typing
from typing import TYPE_CHECKING, Annotated, Any, Final, NewType, TypedDict

import pytest

import gamestate as gs
from gamestate import Emit, Event, MessageError, Refused, Rules, Symbol, Tick, Wait
from tests.house import BO, LAMP, house

if TYPE_CHECKING:
    from gamestate import Address

WORLD = house()
Thing = NewType("Thing", Symbol)


class Aim(TypedDict):
    at: Symbol


class Heading(enum.Enum):
    N = (0, -1)


def with_field(annotation):
    return type(Event)("Odd", (Event,), {"__annotations__": {"field": annotation}})


def answering(kind):
    rules = Rules()
    rules.on(kind)(lambda world, g, e: [gs.Say(repr(e))])
    return rules


def assert_survives_json_and_waiting(event, rules):
    data = json.loads(json.dumps(gs.message_to_json(event)))
    assert repr(gs.event_from_json(data, rules.events)) == repr(event)
    world = gs.loads(gs.dumps(gs.from_json(gs.to_json(WORLD.apply(Wait(1), Emit(event))))))
    assert rules.step(world, Tick(1)).said == [repr(event)]


def test_annotations_may_name_what_is_local_or_imported_only_for_type_checking():
    class Hand(enum.Enum):
        LEFT = 1

    class Take(Event):
        thing: Address
        hand: Hand

    assert Take(str(LAMP), 1) == Take(LAMP, Hand.LEFT)
    assert_survives_json_and_waiting(Take(LAMP, Hand.LEFT), answering(Take))


@pytest.mark.parametrize(
    "annotation",
    [
        Thing,
        Thing | None,
        Annotated[Symbol, "a thing"],
        Final[Symbol],
        *([typing.TypeAliasType("Alias", Symbol)] if hasattr(typing, "TypeAliasType") else []),
    ],
    ids=str,
)
def test_an_address_by_any_other_name_is_held_to_reach(annotation):
    kind = with_field(annotation)
    assert kind(LAMP) in answering(kind).available(WORLD)
    with pytest.raises(Refused, match="out of reach"):
        answering(kind).step(WORLD, kind(str(BO)))


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        *[(loose, [LAMP, str(LAMP)]) for loose in (Any, object, list, list[Any], Any | None)],
        *[(loose, {"$b": "b", "a": LAMP}) for loose in (dict, dict[str, Any])],
        (tuple[Any, ...], (LAMP, 1.0)),
        (Symbol | list[Symbol], [LAMP]),
        (Symbol | int, 3),
        (gs.Call, LAMP),
        (Heading, Heading.N),
        (Aim, {"at": LAMP}),
        (list[int], WORLD.apply(gs.Set(LAMP, "list", [1])).setting(LAMP, "list")),
    ],
    ids=str,
)
def test_a_field_keeps_its_types(annotation, value):
    kind = with_field(annotation)
    assert kind(value).field == value
    assert_survives_json_and_waiting(kind(value), answering(kind))


def test_a_subclass_that_its_parents_rule_answers_can_wait():
    parent = with_field(Symbol)

    class Grab(parent):
        hard: bool = True

    assert_survives_json_and_waiting(Grab(LAMP), answering(parent))


def test_an_events_own_check_runs_after_ours():
    class Take(Event):
        thing: Symbol

        def __post_init__(self):
            if self.thing.kind != "lamp":
                raise ValueError("only lamps")

    assert Take(str(LAMP)).thing == LAMP
    with pytest.raises(MessageError, match="only lamps"):
        answering(Take).read_event({"type": "Take", "thing": str(BO)})


def test_an_option_that_a_type_has_made_a_field_is_not_ignored():
    class Shout(Event):
        reach: bool = False

    with pytest.raises(MessageError, match="`reach = False`"):
        Shout()


def test_a_command_of_a_games_own_cannot_wait():
    class Sing(gs.Say):
        pass

    with pytest.raises(MessageError, match="Sing"):
        WORLD.apply(Wait(1), Sing("la"))
