"""`heapq` and `eval` change a read-only list or dict without calling its methods. No log shows that."""

import heapq
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

import pytest

import gamestate as gs
from gamestate import Emit, Event, Notice, Rules, Say, Store


@dataclass
class Box:
    jobs: list[int]


class Pair(NamedTuple):
    jobs: list[int]


class Form(TypedDict):
    jobs: list[int]


class Inner(Event):
    jobs: list[int]


class Start(Event): ...


SHAPES = {
    "list": (list[int], [1, 2, 3], lambda value: value),
    "optional": (list[int] | None, [1, 2, 3], lambda value: value),
    "any": (Any, {"a": [1, 2, 3]}, lambda value: value["a"]),
    "nested": (list[list[int]], [[1, 2, 3]], lambda value: value[0]),
    "tuple": (tuple[list[int], ...], ([1, 2, 3],), lambda value: value[0]),
    "dataclass": (Box, Box([1, 2, 3]), lambda value: value.jobs),
    "named tuple": (Pair, Pair([1, 2, 3]), lambda value: value.jobs),
    "typed dict": (Form, {"jobs": [1, 2, 3]}, lambda value: value["jobs"]),
    "event": (Inner, Inner([1, 2, 3]), lambda value: value.jobs),
    "events": (list[Inner], [Inner([1, 2, 3])], lambda value: value[0].jobs),
    "dict": (dict[str, int], {"a": 1}, lambda value: value),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("route", ["dispatched", "returned", "done", "notice"])
def test_an_event_is_logged_and_heard_as_it_was_given(shape, route):
    annotation, value, part = SHAPES[shape]
    kind = type(Event)(
        "Work", (Notice if route == "notice" else Event,), {"__annotations__": {"x": annotation}}
    )
    event, heard, rules = kind(value), [], Rules()
    given = repr(event)

    def spoil(e):
        if type(e) is kind:
            heard.append(repr(e))
            heapq.heappop(part(e.x)) if isinstance(part(e.x), list) else eval("a", part(e.x))
            assert repr(e) != given

    @rules.on(Start)
    def start(world, g, e):
        commands = [Emit(own := kind(value))]
        if route == "done":
            g.do(commands.pop())
        spoil(own)
        return commands

    rules.guard(lambda world, g, e: spoil(e))
    rules.on(kind, view=lambda world, e: spoil(e), name="viewer")(lambda state, g, e: None)
    rules.on(kind, name="answer")(lambda world, g, e: spoil(e) or [Say(repr(e))])
    for _ in range(2):
        rules.after(kind)(lambda world, g, e: spoil(e))
    store = Store(gs.WorldBuilder().build(), rules)
    step = store.dispatch(event if route == "dispatched" else Start())
    assert heard == [given] * 5 and repr(event) == given
    for report in (step, store.entry(1)):
        assert repr(report.event if route == "dispatched" else report.commands[0].event) == given
    assert gs.replay(store.trace(), rules) is None


def test_a_rules_copy_keeps_what_the_event_knows_and_reruns_none_of_its_code():
    made, heard, rules = [], [], Rules()

    class Counted(Inner):
        def __post_init__(self):
            made.append(self)

    rules.on(Counted)(lambda world, g, e: heard.append(e) or [])
    event = rules.read_event({"type": "Counted", "jobs": [1]})
    rules.step(gs.WorldBuilder().build(), event)
    assert made == heard == [event] and heard[0]._is_from_player


def test_an_event_with_no_list_or_dict_is_not_copied():
    class Walk(Event):
        path: tuple[tuple[int, int], ...]

    event, heard, rules = Walk(((1, 2),)), [], Rules()
    rules.on(Walk)(lambda world, g, e: heard.append(e) or [])
    rules.step(gs.WorldBuilder().build(), event)
    assert heard[0] is Emit(event).event is event
