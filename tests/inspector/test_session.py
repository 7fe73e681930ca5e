import pytest

from gamestate import Pull, Rules, Store
from gamestate.inspector.rule_sets import RuleSet
from gamestate.inspector.session import Session
from gamestate.inspector.sources import new_source
from tests.house import LAMP, house
from tests.inspector.client import RULES, Client
from tests.inspector.games import CAVE

STRIDE = {"type": "Stride", "dx": 1, "dy": 0}


def test_rules_are_listed_with_their_source(api, rules_file):
    assert api.get("rules")["rules"][1] == {
        "name": "door",
        "on": [{"event": "Pull", "template": "door", "at": None}],
    }
    source = api.get("source", rule="door")["source"]
    assert source["text"].startswith(RULES.splitlines()[source["line"] - 1])
    assert "def door" in source["text"]
    assert "no rule is named" in api.get("source", 422, rule=str(rules_file))["message"]


def test_switching_rule_sets_goes_on_in_the_same_world(api_on, rules_file, tmp_path):
    (tmp_path / "loud.py").write_text(RULES.replace("Click.", "CLACK!"))
    api = api_on(house(), rules_file, tmp_path / "loud.py")
    assert api.play(Pull(LAMP))["said"] == ["Click."]
    assert api.post("rules", rule_set=1)["rule_set"] == 1
    played = api.play(Pull(LAMP))
    assert (played["said"], played["changes"][0]["old"]) == (["CLACK!"], True)
    assert "CLACK!" in api.get("source", rule="switch")["source"]["text"]
    api.post("rules", 422, rule_set=2)


def test_a_saved_file_is_reloaded(api, rules_file):
    api.play(Pull(LAMP))
    rules_file.write_text(RULES.replace("Click.", "A new click."))
    played = api.play(Pull(LAMP))
    assert (played["said"], played["step"]) == (["A new click."], 2)
    assert played["state"]["rule_sets"][0]["reloads"] == 1
    assert "A new click." in api.get("source", rule="switch")["source"]["text"]


def test_a_broken_file_is_reported_with_its_line_and_the_last_good_rules_stay(api, rules_file):
    rules_file.write_text("\n\ndef (:\n" + RULES.replace("Click.", "Never."))
    (status,) = api.get("state")["rule_sets"]
    assert status["failed"]
    assert "line 3" in status["notice"]
    assert api.play(Pull(LAMP))["said"] == ["Click."]
    assert "Click." in api.get("source", rule="switch")["source"]["text"]
    rules_file.write_text(RULES)
    assert not api.get("state")["rule_sets"][0]["failed"]


@pytest.mark.parametrize(
    ("old", "new", "depth"),
    [
        ("depth: int = 1", "depth: int = 1\n    damp: bool = True", 1),
        ("depth: int = 1", "depth: int = 2", 2),
        ("rules = Rules()", "rules = Rules()\nupgrades = {1: lambda w: w.apply(Set('cave', 'depth', 3))}", 3),
    ],
)
def test_a_reload_that_changes_the_classes_upgrades_the_world_with_the_next_move(
    api_on, game, tmp_path, old, new, depth
):
    world, path = game(CAVE)
    Store.open(tmp_path / "g.db", Rules(), start=world).close()
    api = api_on(tmp_path / "g.db", path)
    api.play(STRIDE, STRIDE)
    path.write_text(CAVE.replace(old, new))
    assert api.post("undo")["needs_upgrade"]
    assert api.get("record", id="cave", brief=1)["record"]["settings"]["depth"] == depth
    assert {trial["outcome"] for trial in api.get("events")["events"]} == {"available"}
    api.get("why", id="cave")
    api.post("dispatch", 422, event={"type": "Leave", "place": "cave", "dir": "N"})
    api.post("dispatch", 409, event=STRIDE, expect=0)
    api.post("edit", 400, id="cave", name="depth", text="[]")
    state = api.get("state")
    assert (state["position"], state["line"]) == (1, "main")
    assert not api.post("dispatch", event=STRIDE, expect=state["revision"])["state"]["needs_upgrade"]
    assert [step["event"]["type"] for step in api.get("steps")["steps"]] == ["Stride", "Upgraded", "Stride"]
    api.post("switch", line="main")
    api.play(STRIDE)
    api.post("save")
    with Store.open(tmp_path / "g.db", Rules()) as store:
        assert (store.world.setting("cave", "depth"), store.world) == (depth, api.session.world)


def test_a_reload_that_would_lose_a_stored_value_names_the_field_and_changes_nothing(api_on, game):
    world, path = game(CAVE)
    api = api_on(world, path)
    path.write_text(CAVE.replace("notes", "jottings"))
    assert "notes" in api.get("state")["faults"][0]
    path.write_text(CAVE)
    assert (api.play(STRIDE)["step"], api.get("state")["faults"]) == (1, [])


def test_a_reload_that_changes_no_class_needs_no_upgrade_even_of_a_new_world(game):
    text = CAVE + "class Bat(Template): ...\n"  # which the new world does not declare
    world, path = game(text)
    rule_set = RuleSet(str(path))
    api = Client(Session(new_source(world, rule_set.game), [rule_set]))
    path.write_text(text + "# a comment")
    state = api.get("state")
    assert (state["rule_sets"][0]["reloads"], state["needs_upgrade"], state["upgraded"]) == (1, False, None)
