from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from gamestate import Leave, Make, Pull, message_to_json
from gamestate.dressup import default_world, grid_world, rules
from gamestate.inspector import outline, preview
from tests.house import CELLAR, DOOR, HALL, LAMP, house
from tests.inspector.client import DRESSUP, RULES, flat

TRAP = "world(start)(square(E4))(castle(N))(room(3))"


def test_the_available_events_are_those_of_the_rules(api_on):
    listed = api_on(default_world(), DRESSUP).get("events")["events"]
    assert [trial["event"] for trial in listed if trial["outcome"] == "available"] == [
        message_to_json(event) for event in rules.available(default_world())
    ]


def test_a_refused_event_is_listed_with_its_reason(api):
    (refused,) = (trial for trial in api.get("events")["events"] if trial["outcome"] == "refused")
    assert refused["event"]["dir"] == "down"
    assert "shut" in refused["reason"]


def test_any_room_can_be_tried_without_going_there(api_on):
    api = api_on(default_world(), DRESSUP)
    page = api.get("events", at=TRAP)
    assert page["imagined"]
    assert page["times"]["trap_room"]["calls"] == 4
    assert page["times"]["trap_room"]["total"]["median"] > 0
    (call,) = api.post("preview", at=TRAP, event=Pull(f"{TRAP}(lever(L))"))["calls"]
    assert call["view"]["$type"] == "TrapRoomState"
    assert api.session.store.world == default_world()


def test_a_preview_gives_the_view_and_the_effects_and_plays_nothing(api):
    tried = api.post("preview", event=Pull(LAMP))
    view = {"$type": "Lamp", "id": {"$symbol": str(LAMP)}, "lit": False}
    assert tried["calls"] == [{"rule": "switch", "outcome": "answered", "view": view}]
    assert tried["effects"]["changes"] == [
        {"address": str(LAMP), "part": "setting", "name": "on", "old": False, "new": True}
    ]
    assert api.get("state")["length"] == 0


def test_a_broken_rule_fails_its_own_event_and_no_other(api_on, rules_file):
    rules_file.write_text(RULES.replace('Say("Click.")', "1 / 0"))
    api = api_on(house())
    outcomes = {trial["event"].get("thing"): trial["outcome"] for trial in api.get("events")["events"]}
    assert (outcomes[str(LAMP)], outcomes[str(DOOR)]) == ("failed", "available")
    assert api.post("preview", event=Pull(LAMP))["calls"][0]["view"]["lit"] is False
    assert "ZeroDivisionError" in api.post("dispatch", 422, event=Pull(LAMP))["message"]


def test_a_broken_offer_is_an_error_that_names_it(api_on, rules_file):
    rules_file.write_text(RULES + "rules.offer(lambda world, actor: [1 / 0])")
    assert "ZeroDivisionError" in api_on(house()).get("events", 422)["message"]


@pytest.mark.parametrize(("patience", "most"), [(60, preview.PAGE), (-1, 1)])
def test_events_come_in_pages_bounded_by_count_and_by_time(api_on, monkeypatch, patience, most):
    monkeypatch.setattr(preview, "TIMEOUT", patience)
    pages = api_on(house().apply(*[Make("lamp", HALL)] * 70)).pages("events", "events")
    assert max(map(len, pages)) == most
    assert len({str(trial["event"]) for trial in flat(pages)}) == len(flat(pages)) == 74


def test_the_events_of_one_thing_are_found_in_a_crowd(api_on):
    api, lamp = api_on(house().apply(*[Make("lamp", CELLAR)] * 200)), CELLAR.child("lamp", 150)
    listed = api.get("events", at=str(CELLAR), about=str(lamp))["events"]
    assert [trial["event"] for trial in listed] == [message_to_json(Pull(lamp))]


def test_a_lazy_view_is_not_read(api_on):
    world = grid_world(5, 5)
    (call,) = api_on(world, DRESSUP).post("preview", event=Leave(world.friend.at, "N"))["calls"]
    assert call["view"]["squares"] == {"$opaque": "lazy Squares"}


def test_any_object_has_an_outline_of_bounded_size():
    @dataclass
    class Room:
        things: list

    cycle = []
    cycle += [cycle] * 1000
    assert len(str(outline.outline(cycle))) < 100 * outline.MAX_VALUES
    assert outline.outline(Room([0] * 60))["things"][-1] == {"$more": 10}
    assert outline.outline(SimpleNamespace(a={"$type": float("nan"), 2: 10**5000})) == {
        "$type": "SimpleNamespace",
        "a": {"$$type": {"$opaque": "nan"}, "2": {"$opaque": "a number of 16610 bits"}},
    }
