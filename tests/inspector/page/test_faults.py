"""Rules that loop, fail, or do not load."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gamestate import load
from gamestate.dressup import default_world
from tests.house import DOOR, house
from tests.inspector.client import RULES
from tests.inspector.games import CAVE, LOOPS, loop_in
from tests.inspector.page.parts import at_step, button

JAVASCRIPT = Path(__file__).parents[3] / "examples" / "javascript"


@pytest.mark.parametrize("where", LOOPS)
def test_an_endless_loop_is_stopped_and_named_and_play_and_saving_go_on(visit, rules_file, where):
    page, (text, name) = visit(house(), time_limit=0.5), LOOPS[where]
    rules_file.write_text(text)
    button(page, "Pull door").click()
    expect(page.get_by_role("alert")).to_contain_text(f"{name} was stopped")
    expect(page.get_by_role("alert")).to_contain_text(loop_in(rules_file))
    button(page, "Pull door").click()
    at_step(page, 2)
    page.keyboard.press("Control+s")
    expect(page.locator("#said")).to_contain_text("Saved to")
    assert load("game.gsave").setting(DOOR, "open")
    rules_file.write_text(RULES)
    button(page, "Pull lamp").click()
    at_step(page, 3)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_rule_that_fails_is_given_with_its_file_and_line(visit, rules_file):
    rules_file.write_text(RULES.replace('Say("Click.")', "1 / 0"))
    page = visit(house())
    button(page, "Pull lamp").click()
    for place in ("#said", "#view"):
        expect(page.locator(place)).to_contain_text(f"division by zero (at {rules_file}, line 15)")


def test_play_goes_on_after_a_field_is_added_to_a_class(visit, game):
    world, path = game(CAVE)
    page = visit(world, path)
    path.write_text(CAVE.replace("lit: bool", "damp: bool = True\n    lit: bool"))
    expect(page.locator("#remarks")).to_contain_text("the next move upgrades the world")
    expect(page.locator("#record")).to_contain_text("damp")
    page.keyboard.press("w")
    at_step(page, 2)
    expect(page.locator("#remarks")).to_be_empty()
    expect(page.locator("#steps")).to_contain_text("Upgraded to fit the classes")


def test_every_broken_or_deleted_rule_set_is_reported(visit, rules_file, tmp_path):
    (other := tmp_path / "other.py").write_text(RULES)
    page = visit(house(), rules_file, other)
    rules_file.write_text("\ndef (:")
    other.unlink()
    expect(page.get_by_role("alert")).to_contain_text(f"{rules_file}, line 2")
    expect(page.get_by_role("alert")).to_contain_text(f"{other}: there is no such file")


@pytest.mark.skipif(not shutil.which("node"), reason="there is no node on PATH")
def test_rules_in_javascript_reload_and_play_goes_on_in_the_same_world(visit, tmp_path):
    folder = shutil.copytree(JAVASCRIPT, tmp_path / "js")
    page, room = visit(default_world(), folder / "rules.js"), folder / "rooms" / "world.js"
    page.keyboard.press("d")
    at_step(page, 1)
    room.write_text("\nconst = ;")
    expect(page.get_by_role("alert")).to_contain_text("world.js, line 2")
    page.keyboard.press("a")
    at_step(page, 2)
    room.write_text('exports.world = function world() { return [{ type: "Say", text: "Reloaded rule." }]; };')
    expect(page.locator("#rules")).to_contain_text("Reloaded rule.")
    page.keyboard.press("d")
    expect(page.locator("#said")).to_have_text("Reloaded rule.")
    at_step(page, 3)
    expect(page.get_by_role("alert")).to_be_hidden()
