"""The page never shows an earlier game, or another player's hand."""

import shlex
import signal
import sys

import pytest
from playwright.sync_api import expect

from gamestate import save
from gamestate.tools import load_game
from tests.house import house
from tests.inspector.client import running
from tests.inspector.games import CARDS
from tests.inspector.page.parts import at_step, button, choose, chosen, idle

PANELS = {"tree": "tree", "why": "record", "map": "map", "steps": "timeline", "rules": "rules"}


def shown(page):
    idle(page)
    return page.locator("main").inner_text()


def play_as(page, player):
    page.locator("#player").select_option(player)
    idle(page)


@pytest.fixture
def table(visit, game):
    """The page as Ann, who holds the ace."""
    world, path = game(CARDS)
    page = visit(world, path, prepare=lambda store: store.dispatch(load_game(path).names["Draw"](), "ann"))
    play_as(page, "ann")
    choose(page, "ann")
    assert "SECRET_ace" in shown(page)
    return page


def fail(page, route):
    error = {"error": {"type": "InternalServerError", "message": "Broken."}}
    page.route(f"**/api/{route}?*", lambda asked: asked.fulfill(status=500, json=error))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
def test_after_ctrl_c_the_printed_command_goes_on_in_the_old_tab(page, tmp_path, game):
    _, path = game(CARDS)
    arguments = ["--rules", str(path), "--time-limit", "60"]
    for run in (1, 2):
        with running(tmp_path, *arguments) as (process, url):
            if run == 1:
                page.goto(f"{url}?player=ann#ann")
                at_step(page, 0)
                path.write_text(CARDS + "# saved again")
            expect(page.locator("#said")).to_contain_text("Reloaded" if run == 1 else "started again")
            expect(page.get_by_role("alert")).to_be_hidden()
            button(page, "Draw").click()
            at_step(page, run)
            assert "SECRET_ace" in shown(page)
            if run == 2:
                play_as(page, "bob")
                assert "SECRET" not in shown(page)
            process.send_signal(signal.SIGINT)
            _, _, *arguments = shlex.split(process.communicate(timeout=60)[0].splitlines()[-1])
        assert arguments[0] == str(tmp_path / "inspected-unsaved-1.db")  # the second run goes on in that file


def test_the_page_says_when_a_game_has_got_the_wrong_rules(page, tmp_path):
    save(house(), tmp_path / "slot.gsave")
    with running(tmp_path, "slot.gsave") as (_, url):
        page.goto(url)
        expect(page.get_by_role("alert")).to_contain_text("name its game with --rules")


def test_a_panel_that_fails_says_so_and_the_others_are_drawn(table):
    for route, name in PANELS.items():
        fail(table, route)
        play_as(table, "bob")
        expect(table.locator("[data-stale]")).to_have_id(f"{name}-panel")
        expect(table.locator("[data-stale]")).to_have_attribute(
            "data-stale", "This panel could not be drawn. Broken."
        )
        assert "as bob" in shown(table) and "SECRET" not in shown(table)
        table.unroute_all()
        play_as(table, "ann")
        assert "SECRET-ace" in shown(table)


@pytest.mark.parametrize("route", ["state", "people"])
def test_if_nothing_can_be_drawn_the_last_players_hand_is_not_left_showing(table, route):
    fail(table, route)
    play_as(table, "bob")
    expect(table.get_by_role("alert")).to_have_text("The page may be out of date. Broken.")
    assert "SECRET" not in shown(table)
    table.unroute_all()
    expect(table.locator("#events-title")).to_have_text("table as bob", use_inner_text=True)


def test_back_chooses_the_last_record_and_keeps_the_player(table):
    choose(table, "deck")
    play_as(table, "bob")
    table.reload()
    table.go_back()
    expect(chosen(table)).to_have_text("ann")
    expect(table.locator("#player")).to_have_value("bob")
    assert "SECRET" not in shown(table) and "player=bob" in table.url
