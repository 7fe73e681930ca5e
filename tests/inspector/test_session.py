from gamestate import Pull
from tests.house import LAMP, house
from tests.inspector.client import RULES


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
