from gamestate import Leave, Pull, Tick
from gamestate.history import Store
from gamestate.inspector import steps
from gamestate.tools.loading.loader import load_game
from tests.house import BO, DOOR, HALL, LAMP, YARD, house
from tests.inspector.client import RULES, flat

OWN_EVENTS = """
from typing import Any
from gamestate import Emit, Event, Make

class Wave(Event):
    at: Symbol

class Carry(Event):
    load: Any = None

class Wrap(Event):
    inner: Event

deep = 1
for _ in range(64):
    deep = [deep]

rules.on(Wrap)(lambda world, g, e: [])
rules.on(Wave, name="wave")(lambda world, g, e: [Make("lamp", e.at)] * 150)
rules.on(Carry, name="carry")(lambda world, g, e: [Emit(Wrap(Wrap(Carry(deep))))])
"""


def test_a_step_gives_its_event_commands_and_changes(api):
    played = api.play(Pull(LAMP))
    entry = api.get("steps/1")
    assert (entry["event"], entry["rule"]) == ({"type": "Pull", "thing": str(LAMP)}, "switch")
    assert entry["commands"] == [{"type": "Flip", "id": str(LAMP)}, {"type": "Say", "text": "Click."}]
    assert entry["changes"] == played["changes"] != []
    assert (played["said"], played["state"]["position"]) == (["Click."], 1)


def test_a_refused_event_leaves_no_step(api):
    assert api.post("dispatch", 422, event=Leave(HALL, "down"))["type"] == "Refused"
    assert api.get("state")["length"] == 0


def test_a_stale_client_gets_a_conflict(api):
    revision = api.get("state")["revision"]
    api.post("dispatch", event=Pull(LAMP), expect=revision)
    assert api.post("dispatch", 409, event=Pull(LAMP), expect=revision)["type"] == "Conflict"


def test_another_person_can_act(api):
    api.post("dispatch", event=Leave(YARD, "S"), actor=str(BO))
    assert api.get("record", id=str(BO))["place"] == str(HALL)


def test_playing_after_an_undo_starts_a_line_and_the_old_one_can_be_resumed(api):
    api.play(Pull(LAMP), Pull(DOOR), Tick(1))
    api.post("goto", step=0)
    assert api.post("redo")["position"] == 1
    api.play(Leave(HALL, "N"))
    old, new = api.get("lines")["lines"]
    assert (old["length"], new["length"], new["forks_at"], new["parent"]) == (3, 2, 1, old["name"])
    assert api.post("switch", line=old["name"])["friend"]["at"] == str(HALL)
    assert api.post("undo")["position"] == 2


def test_steps_come_in_windows(api):
    api.play(*map(Tick, range(1, 8)))
    pages = api.pages("steps", "steps", count=3)
    assert [[entry["event"]["ms"] for entry in page] for page in pages] == [[1, 2, 3], [4, 5, 6], [7]]


def test_a_large_step_comes_in_pages(api_on, rules_file):
    rules_file.write_text(RULES + OWN_EVENTS)
    api = api_on(house())
    api.play({"type": "Wave", "at": str(HALL)})
    pages = api.pages("steps/1", "commands")
    assert (len(pages[0]), len(flat(pages))) == (steps.PAGE, 150)


def test_a_step_that_could_not_be_logged_is_an_error_and_is_not_played(api_on, rules_file):
    rules_file.write_text(RULES + OWN_EVENTS)
    api = api_on(house())
    answer = api.http.post("/api/dispatch", json={"event": {"type": "Carry"}})
    assert 400 <= answer.status_code < 500 and "nests over" in answer.json["error"]["message"]
    api.play({"type": "Wave", "at": str(HALL)})
    assert api.get("steps/1")["rule"] == "wave"


def test_a_logged_event_that_these_rules_lack_keeps_its_name(api_on, rules_file, tmp_path):
    rules_file.write_text(RULES + OWN_EVENTS)
    game = load_game(rules_file)
    with Store.open(tmp_path / "games.db", game.rules, start=house()) as store:
        store.dispatch(game.names["Wave"](HALL))
    rules_file.write_text(RULES)
    assert api_on(tmp_path / "games.db").get("steps")["steps"][0]["event"]["type"] == "Wave"
