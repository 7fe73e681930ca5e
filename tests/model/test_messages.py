import enum
import json
from contextlib import suppress
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gamestate as gs
from gamestate import Event, MessageError, Symbol, command_from_json, event_from_json, message_to_json
from gamestate.model.commands import COMMANDS
from tests.house import ADA, HALL, LAMP


class Mood(enum.Enum):
    GLAD = 1


class Give(Event):
    thing: Symbol
    others: tuple[Symbol, ...] = ()
    to: Symbol | None = None
    mood: Mood = Mood.GLAD
    type: str = "gift"


SAMPLES = [
    gs.Say("hi"),
    gs.Flip(LAMP),
    gs.Swing(LAMP, True),
    gs.Set(LAMP, "x", {"$symbol": [HALL, 1.0]}),
    gs.Unset(LAMP, "x"),
    gs.Move(LAMP, gs.Carried(ADA)),
    gs.Go(HALL),
    gs.Make("lamp", gs.SetAside(), {"at": HALL}, LAMP),
    gs.Make("lamp", HALL),
    gs.Remove(LAMP),
    gs.MakePlace(HALL, "room"),
    gs.SetWay(HALL, "N", None, gs.Door(LAMP)),
    gs.Define("lamp", {"on": True}),
    gs.Retemplate(LAMP, "lamp(red)"),
    gs.PlayAs(ADA),
    gs.Emit(Give(LAMP, (HALL,), ADA), ADA),
    gs.Wait(5),
    gs.Wait(5, name="fuse"),
    gs.Cancel("fuse"),
    gs.Reseed(7),
    gs.Set(LAMP, "x", {(1, 2): {b"a"}, 3: gs.Grid([[1]])}),
]


def test_every_command_survives_json():
    assert set(map(type, SAMPLES)) == set(COMMANDS)
    for command in SAMPLES:
        assert command_from_json(json.loads(json.dumps(message_to_json(command))), [Give]) == command


def test_addresses_may_be_text_and_are_held_as_symbols():
    assert Give("house(hall).lamp(1)", ["house(hall)"], str(ADA)) == Give(LAMP, (HALL,), ADA)
    assert gs.Make("lamp", str(HALL), id=str(LAMP)) == gs.Make(Symbol("lamp"), HALL, id=LAMP)
    assert gs.Placed(str(HALL)).at == HALL


@pytest.mark.parametrize(
    "make",
    [lambda: gs.Tick(1.5), lambda: gs.Wait(True), lambda: gs.Swing(LAMP, "yes"), lambda: gs.Move(LAMP, HALL)],
)
def test_a_field_of_the_wrong_type_is_refused_by_name(make):
    with pytest.raises(MessageError, match=r"\.(ms|open|where)"):
        make()


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ([], 'a "type"'),
        ({"type": "Give", "thing": "a"}, "unknown type 'Give'"),
        ({"type": "Say", "text": "a"}, "unknown type 'Say'"),
        ({"type": "Pull"}, "needs the field 'thing'"),
        ({"type": "Pull", "thing": "a", "x": 1}, "no field 'x'"),
        ({"type": "Pull", "thing": "a("}, "column 3"),
        ({"type": "Tick", "ms": True}, "Tick.ms"),
    ],
)
def test_an_unknown_or_malformed_event_is_explained(data, words):
    with pytest.raises(MessageError, match=words):
        event_from_json(data)


junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "at", "$symbol"]), inner)
    ),
    max_leaves=4,
)


@given(st.sampled_from(SAMPLES), st.integers(0, 9), junk)
def test_a_damaged_command_raises_only_our_error(command, index, value):
    data = message_to_json(command)
    data[list(data)[index % len(data)]] = value
    with suppress(MessageError):
        assert isinstance(command_from_json(data, [Give]), gs.Cmd)


@pytest.mark.parametrize("base", [gs.Event, gs.Notice, gs.Pull])
@pytest.mark.parametrize("options", [{}, {"frozen": True}, {"slots": True}])
def test_an_event_needs_no_dataclass(base, options):
    class Borrow(base):
        amount: int = 1

    with pytest.raises(gs.MessageError, match="Borrow is an event, which needs no @dataclass"):
        dataclass(**options)(Borrow)
