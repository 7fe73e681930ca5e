"""No play is lost."""

import signal
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gamestate import Pull, Set, Store, Tick, load, save
from gamestate.tools import load_game
from tests.house import DOOR, LAMP, YARD, house
from tests.inspector.client import RULES, running
from tests.inspector.games import UPGRADES
from tests.inspector.page.parts import at_step, button, choose


@pytest.fixture
def opened(rules_file):
    return lambda database, **options: Store.open(database, load_game(rules_file).rules, **options)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGHUP"])
def test_ctrl_c_or_a_closed_terminal_keeps_the_world_and_the_history(
    page, tmp_path, rules_file, opened, stop
):
    save(house(), tmp_path / "slot.gsave")
    with running(tmp_path, "slot.gsave", "--rules", rules_file) as (process, url):
        page.goto(url)
        at_step(page, 0)
        page.keyboard.type("1ws")
        at_step(page, 3)
        expect(page.locator("header")).to_contain_text("Unsaved", use_inner_text=True)
        process.send_signal(getattr(signal, stop))
        expect(page.get_by_role("alert")).to_contain_text("The inspector has stopped")
        assert "slot-unsaved-1.db" in process.communicate(timeout=60)[0]
    with opened(tmp_path / "slot-unsaved-1.db") as store:
        assert (store.length, store.at(0), store.world.setting(LAMP, "on")) == (3, house(), True)


@pytest.mark.parametrize("fate", ["deleted", "made anew", "played in PostgreSQL"])
def test_a_database_that_cannot_take_the_play_is_left_alone_for_a_new_one(
    visit, opened, tmp_path, request, fate
):
    database = request.getfixturevalue("postgres") if "PostgreSQL" in fate else tmp_path / "g.db"
    opened(database, start=house()).close()
    page, questions = visit(database, played=[Pull(LAMP)]), []
    page.keyboard.press("Control+s")
    expect(page.locator("#said")).to_contain_text("Saved to the game 'default'")
    page.keyboard.press("w")
    at_step(page, 2)
    if "PostgreSQL" not in fate:
        database.unlink()
    if fate != "deleted":
        with opened(database, start=house()) as theirs:
            theirs.dispatch(Tick(9))
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    page.keyboard.press("Control+s")
    expect(page.locator("#said")).to_contain_text("inspected.db")
    assert ("Someone else has played" if "PostgreSQL" in fate else "Nothing was saved") in questions[0]
    page.keyboard.press("s")
    page.keyboard.press("Control+s")
    at_step(page, 3)
    expect(page.locator("#unsaved")).to_be_hidden()
    assert (len(questions), [path.name for path in tmp_path.glob("inspected*.db")]) == (1, ["inspected.db"])
    with opened("inspected.db") as ours:
        assert ours.length == 3
    if fate != "deleted":
        with opened(database) as theirs:
            assert (theirs.world.clock, theirs.world.friend.at) == (9, house().friend.at)


def test_a_save_to_a_file_says_what_it_leaves_out_and_offers_a_database(visit, opened):
    def branch(store):
        store.goto(1)
        store.dispatch(Pull(DOOR))
        store.goto(1)

    page = visit(house(), played=[Pull(LAMP)] * 3, prepare=branch)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#remarks")).to_contain_text("leaves out 1 later step and 2 steps on 1 other line")
    expect(page.locator("#unsaved")).to_be_visible()
    page.get_by_role("button", name="Save all to a database").dblclick()
    expect(page.locator("#unsaved")).to_be_hidden()
    expect(page.locator("#remarks")).to_be_empty()
    with opened("inspected.db") as store:
        assert ([line.length for line in store.lines()], store.world) == ([3, 2], load("game.gsave"))
    file = load("game.gsave")
    page.keyboard.press("w")
    page.keyboard.press("Control+s")
    expect(page.locator("#said")).to_have_text(f"Saved to {Path('inspected.db').absolute()}")
    expect(page.locator("#source")).to_have_text("inspected.db")
    with opened("inspected.db") as store:
        assert (store.world.friend.at, len(store.lines()), load("game.gsave")) == (YARD, 3, file)


def test_stepping_back_and_forth_leaves_a_saved_game_saved(visit):
    page = visit(house(), played=[Pull(LAMP)])
    for key, step in (("Control+s", 1), ("[", 0), ("]", 1), ("[", 0)):
        page.keyboard.press(key)
        at_step(page, step, 1)
        expect(page.locator("#unsaved")).to_be_hidden()
        expect(page.locator("#remarks")).to_be_empty()
    page.get_by_role("button", name="Send").click()  # time passes, which is no step yet
    expect(page.locator("#unsaved")).to_be_visible()


def test_an_upgrade_is_announced_and_the_steps_before_it_can_be_read(visit, opened, rules_file, tmp_path):
    with opened(tmp_path / "old.db", start=house()) as store:
        store.dispatch(Pull(LAMP))
        store.dispatch(Pull(LAMP))
    rules_file.write_text(RULES + UPGRADES)
    page = visit(tmp_path / "old.db")
    expect(page.locator("#remarks")).to_contain_text("upgraded from version 1 to 2")
    expect(page.locator("#steps [aria-current]")).to_have_text("3Upgraded from version 1 to 2")
    page.locator("#steps").get_by_role("button", name="1 Pull").click()
    at_step(page, 1, 3)
    expect(page.locator("#step")).to_contain_text("on false → true")
    expect(page.locator("#events")).to_contain_text("Step 3 upgraded the game")
    choose(page, LAMP)
    expect(page.locator("#record .row")).to_contain_text("true")
    page.keyboard.type("]]")
    button(page, "Pull lamp").click()
    at_step(page, 4)


@pytest.mark.parametrize(
    ("answers", "clocks"), [([True], [1]), ([False, True], [0, 1]), ([False, False], [0])]
)
def test_play_that_cannot_be_saved_in_place_is_offered_a_new_file(visit, tmp_path, answers, clocks):
    page, left = visit(house(), played=[Tick(1)]), iter(answers)
    save(house().apply(Set(LAMP, "on", True)), "game.gsave")
    page.on("dialog", lambda dialog: dialog.accept() if next(left) else dialog.dismiss())
    page.keyboard.press("Control+s")
    expect(page.locator("#said")).to_contain_text("Saved to" if answers[-1] else "Something else")
    if answers[-1]:  # it asks no more
        page.keyboard.press("w")
        page.keyboard.press("Control+s")
        at_step(page, 2)
        expect(page.locator("#unsaved")).to_be_hidden()
    assert [load(file).clock for file in sorted(tmp_path.glob("*.gsave"))] == clocks
