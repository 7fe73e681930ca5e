import shutil
from pathlib import Path

import pytest

from gamestate import Leave, Pull
from gamestate.dressup import default_world
from tests.house import DOOR, LAMP, house
from tests.inspector.client import RULES
from tests.inspector.games import SPIN, loop_in


def line_of(path, text):
    return (
        f"{path}, line {next(n for n, line in enumerate(path.read_text().splitlines(), 1) if text in line)})"
    )


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ('Say("Click.")', "g.world.setting('nothing', 'on')", "nothing"),
        ('Say("Click.")', "__import__('json').loads('{')", "json"),
        ('Say("Click.")', "__import__('sys').exit()", "exit"),
        ("Lamp(e.thing,", "Lamp(e.nothing,", "nothing"),
        ("Flip(lamp.id)", "Flip('nothing')", "@rules.on(Pull"),
        ("[Flip(lamp.id), ", "[Say('x')] * 100_001 + [", "@rules.on(Pull"),
    ],
)
def test_a_fault_is_named_at_the_games_own_line(api_on, rules_file, old, new, line):
    rules_file.write_text(RULES.replace(old, new))
    assert line_of(rules_file, line) in api_on(house()).post("dispatch", 422, event=Pull(LAMP))["message"]


@pytest.mark.parametrize(("verdict", "won", "faults"), [("1", True, 0), ("[]", False, 0), ("1 / 0", None, 1)])
def test_won_is_reported_and_its_failure_stops_nothing(api_on, rules_file, verdict, won, faults):
    rules_file.write_text(f"{RULES}\ndef won(world): return {verdict}")
    state = api_on(house()).play(Pull(LAMP))["state"]
    assert (state["won"], [line_of(rules_file, "def won") in fault for fault in state["faults"]]) == (
        won,
        [True] * faults,
    )


@pytest.mark.parametrize(
    ("hook", "path", "query"),
    [
        ("rules.guard(spin)", "events", {}),
        ("rules.visible('lamp')(spin)", "state", {"player": "house(hall)(person(ada))"}),
    ],
)
def test_a_loop_in_a_guard_or_a_visible_function_is_stopped_too(api_on, rules_file, hook, path, query):
    api = api_on(house(), time_limit=0.3)
    rules_file.write_text(RULES + SPIN + hook)
    api.get("state")
    assert loop_in(rules_file) in str(api.get(path, **query))
    assert not api.post("save")["unsaved"]


def test_an_offer_that_yields_for_ever_is_stopped(api_on, rules_file):
    rules_file.write_text(RULES + "@rules.offer\ndef again(world, actor):\n    while True: yield Pull(actor)")
    api = api_on(house(), time_limit=0.3)
    assert "was stopped" in api.get("events", 422)["message"]
    assert str(DOOR) in str(api.get("events", offers="false"))


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_a_loop_in_javascript_is_named_with_its_file_and_line(api_on, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[2] / "examples" / "javascript", tmp_path / "js")
    (room := folder / "rooms" / "world.js").write_text("exports.world = () => {\n  for (;;);\n};")
    api, start = api_on(default_world(), folder / "rules.js"), default_world().friend.at
    assert f"stopped at {room}, line " in api.post("dispatch", 422, event=Leave(start, "E"))["message"]
    assert str(room) in api.post("save")["rule_sets"][0]["stops"][0]
