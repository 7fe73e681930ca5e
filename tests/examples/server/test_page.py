"""The page, in real headless Chromium."""

import mimetypes
import re

import pytest
from playwright.sync_api import expect

from examples.server.game import STOCK
from gamestate import Carried, Move, Store
from tests.examples.server.client import TOKENS, WEST, add_game, clients, dealt, play, steps
from tests.history.servers import wait_until

LARGE_HAND = " ".join(suit + rank for suit in "SCD" for rank in "A234567")


@pytest.fixture
def visit(browser):
    """Opens a page in a browser of its own, maybe with a seat's token. Every test also checks for script errors."""
    contexts, faults = [], []

    def visit(url, token=None, width=1280, height=667):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}))
        contexts[-1].on("weberror", lambda error: faults.append(error.error))
        page = contexts[-1].new_page()
        if token:
            page.add_init_script(f"localStorage.setItem('seat table', '{token}')")
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def south(site, visit):
    add_game(site.database, dealt())
    page = visit(f"{site.url}#table", TOKENS[0])
    expect(page.locator("#turn")).to_have_text("Your turn.")
    return page


def button(page, name):
    return page.get_by_role("button", name=name)


def new_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def hand(page):
    return [card.get_attribute("aria-label") for card in page.locator("#hand button").all()]


def set_hidden(page, is_hidden):
    """Headless Chromium has every tab in sight."""
    page.evaluate(
        "value => Object.defineProperty(document, 'hidden', {value, configurable: true})", is_hidden
    )
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def start(page, *seats):
    for label, seat in zip(("Second", "Third", "Fourth"), seats, strict=False):
        page.get_by_label(f"{label} seat").select_option(label=seat)
    button(page, "Start the game").click()
    expect(page.locator("#you")).to_have_text("You are South")
    return page


def test_not_your_turn_goes_away_when_it_is(south, site, monkeypatch):
    monkeypatch.setattr("examples.server.app.HEARTBEAT", 0.02)  # a heartbeat must disturb nothing
    button(south, "5 of hearts").click()
    expect(south.locator("#turn")).to_have_text("West is playing…")
    button(south, "9 of hearts").click(force=True)
    expect(south.get_by_role("alert")).to_have_text("It is not your turn.")
    clients(site)[1].move(play("H6"))
    expect(south.locator("#turn")).to_have_text("Your turn.")
    assert south.locator("#notice").text_content() == ""


@pytest.mark.parametrize("delay", [0, 150], ids=["before the answer", "after the answer"])
def test_a_double_click_draws_two_cards_but_plays_one_and_shows_no_error(south, site, delay):
    sent = []
    south.on("request", lambda request: sent.append(request.url))
    button(south, "Draw a card").dblclick(delay=delay)
    expect(south.locator("#hand button")).to_have_count(6)
    button(south, "5 of hearts").dblclick(delay=delay, position={"x": 10, "y": 30})
    expect(south.locator("#turn")).to_have_text("West is playing…")
    assert (len(sent), len(steps(site.database)), south.locator("#notice").text_content()) == (3, 3, "")


def test_taps_made_before_an_answer_all_count_but_a_draw_never_becomes_a_pass(site, visit):
    world = dealt()
    add_game(site.database, world.apply(*(Move(id, Carried(WEST)) for id in world.contents(STOCK)[4:])))
    page, held = visit(f"{site.url}#table", TOKENS[0]), []
    page.route("**/moves", lambda route: held.append(route), times=1)
    button(page, "Draw a card").click(click_count=6)
    button(page, "5 of hearts").click(position={"x": 10, "y": 30})
    wait_until(lambda: page.title() and held)  # Playwright calls a route's handler only during a call
    held[0].continue_()
    expect(page.locator("#turn")).to_have_text("West is playing…")
    assert [step[:4] for step in steps(site.database)] == ["Draw"] * 4 + ["Play"]


def test_the_news_is_the_latest_move_however_many_the_page_has_missed(south, site):
    players = clients(site)
    for moves, news in [
        ([(0, play("H5")), (1, {"type": "Draw"})], "West drew a card"),
        ([(1, play("H6"))], "West played 6♥"),
        ([(0, play("H9")), (1, play("S9"))], "West played 9♠"),
        ([(0, {"type": "Draw"})] * 2, "^$"),
    ]:
        set_hidden(south, True)
        for player, event in moves:
            players[player].move(event)
        set_hidden(south, False)
        expect(south.locator("#news")).to_have_text(re.compile(news))


def test_a_new_invitation_opened_in_an_old_tab_shows_the_new_game(south, site, visit):
    south.goto(start(visit(site.url), "Friend", "Bot").url)
    button(south, "Take a seat").click()
    expect(south.locator("#you")).to_have_text("You are West")
    expect(south.locator("#hand button")).to_have_count(5)
    south.go_back()
    expect(south.locator("#you")).to_have_text("You are South")
    expect(south.locator("#hand button")).to_have_count(4)


def test_a_move_made_while_the_server_is_down_says_so_and_is_made_when_it_is_back(south, site, serve):
    site.stop()
    expect(south.get_by_role("alert")).to_contain_text("cannot be reached")
    button(south, "5 of hearts").click()
    expect(south.get_by_role("alert")).to_contain_text("Your move will be sent")
    serve(site.database, port=site.port)
    expect(south.locator("#turn")).to_have_text("West is playing…")
    expect(south.locator("#notice")).to_be_empty()
    assert len(steps(site.database)) == 1


def test_a_move_whose_answer_is_lost_is_sent_again_and_made_once(south, site):
    south.route("**/moves", lambda route: (route.fetch(), route.abort()), times=1)
    button(south, "Draw a card").click()
    expect(south.locator("#news")).to_contain_text("You drew")
    assert (steps(site.database), south.locator("#notice").text_content()) == (["Draw()"], "")


def test_the_address_holds_no_token_and_whoever_gets_it_has_a_seat_of_their_own(site, visit):
    host = start(visit(site.url), "Friend")
    [name] = Store.games(site.database)
    assert host.url == host.get_by_label("Send this link").input_value() == f"{site.url}#{name}"
    expect(button(slow := visit(host.url), "Take a seat")).to_be_visible()
    button(guest := visit(host.url), "Take a seat").click()
    expect(guest.locator("#you")).to_have_text("You are West")
    expect(host.locator("#hand button")).to_have_count(7)
    button(slow, "Take a seat").click()
    for page in (slow, visit(host.url)):
        expect(page.locator("#invitation")).to_have_text("Every seat is taken.")
        expect(page.get_by_role("button")).to_have_count(0)
    expect(new_tab(guest).locator("#you")).to_have_text("You are West")


def test_a_browser_remembers_every_seat_that_it_took_and_asks_which_before_showing_cards(site, visit):
    first = start(visit(site.url), "Friend")
    expect(first.get_by_role("button")).to_have_text(["Copy the link"])
    button(second := new_tab(first), "Take another seat").click()
    expect(second.locator("#you")).to_have_text("You are West")
    wests = hand(second)
    second.close()

    third = new_tab(first)
    expect(third.get_by_role("button")).to_have_text(["Play as South", "Play as West"])
    assert hand(third) == []
    button(third, "Play as West").click()
    for page, seat in ((third, "West"), (first, "South")):
        page.reload()
        expect(page.locator("#you")).to_have_text(f"You are {seat}")
    assert hand(third) == wests != hand(first)
    button(first, "Change seat").click()
    button(first, "Play as West").click()
    expect(first.locator("#you")).to_have_text("You are West")


def test_a_seat_is_found_again_if_its_tab_closed_before_the_answer_came(site, visit):
    guest = visit(start(visit(site.url), "Friend").url)
    expect(button(guest, "Take a seat")).to_be_visible()
    guest.route("**/seats", lambda route: (route.fetch(), route.abort()))
    button(guest, "Take a seat").click()
    expect(guest.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(new_tab(guest).locator("#you")).to_have_text("You are West")


def test_cards_have_labels_and_the_keyboard_keeps_its_place_through_every_move(south, site):
    west, focus = clients(site)[1], south.locator(":focus")
    expect(south.get_by_role("img", name="Top card: 3 of hearts")).to_be_visible()
    assert hand(south) == ["2 of spades", "5 of hearts", "9 of hearts", "8 of clubs"]
    button(south, "5 of hearts").press("Enter")
    expect(focus).to_have_accessible_name("9 of hearts")
    west.move(play("H6"))
    expect(south.locator("#turn")).to_have_text("Your turn.")
    expect(focus).to_have_accessible_name("9 of hearts")
    for key in ("Tab", "Enter", "Enter"):  # the eight, then spades
        south.keyboard.press(key)
    expect(south.locator("#follow")).to_contain_text("spades")
    expect(focus).to_have_accessible_name("9 of hearts")
    west.move(play("S9"))
    expect(south.locator("#turn")).to_have_text("Your turn.")
    button(south, "Draw a card").press("Space")
    expect(south.locator("#hand button")).to_have_count(3)
    expect(focus).to_have_accessible_name(re.compile("Draw a card"))


def test_a_large_hand_fits_a_phone_and_a_game_against_a_bot_can_be_won(site, visit):
    add_game(site.database, dealt(LARGE_HAND, "H6 H7", "H3", bots=1))
    page = visit(f"{site.url}#table", TOKENS[0], width=375)
    expect(page.locator("#hand button")).to_have_count(21)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    add_game(site.database, dealt("H5 H9", "H6 H7", bots=1), "short")
    page.evaluate(f"localStorage.setItem('seat short', '{TOKENS[0]}'); location.hash = 'short'")
    for name in ("5 of hearts", "9 of hearts"):
        button(page, name).click()
    expect(page.locator("#turn")).to_have_text("You win!")
    visitor = visit(page.url)
    expect(visitor.locator("#invitation")).to_have_text("This game is over.")
    expect(visitor.get_by_role("button")).to_have_count(0)


def test_a_phone_on_its_side_shows_the_whole_hand_and_draw_stays_in_place_as_it_grows(site, visit):
    add_game(site.database, dealt(LARGE_HAND, "H6 H7"))
    page = visit(f"{site.url}#table", TOKENS[0], width=667, height=320)
    draw = button(page, "Draw a card")
    for size in ({"width": 667, "height": 320}, {"width": 844, "height": 390}):
        page.set_viewport_size(size)
        for part in (draw, page.locator("#turn"), page.locator("#hand")):
            expect(part).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 375, "height": 812})
    before = draw.bounding_box()["y"]
    draw.click(click_count=8)
    expect(page.locator("#hand button")).to_have_count(29)
    assert draw.bounding_box()["y"] == before


def test_the_page_works_where_the_system_calls_every_file_plain_text(serve, sqlite, visit):
    for suffix in (".html", ".css", ".js"):
        mimetypes.add_type("text/plain", suffix)  # as Windows' registry may; the server puts them right
    page = start(visit(serve(sqlite).url))
    expect(page.locator("#table")).to_have_css("display", "flex")


def test_blocked_storage_is_said(site, visit):
    page = visit("about:blank")
    page.add_init_script(
        "Object.defineProperty(window, 'sessionStorage', {get() { throw new DOMException() }})"
    )
    page.goto(site.url)
    expect(page.get_by_role("alert")).to_contain_text("storage, which is blocked")


def test_a_game_is_played_to_its_end_through_two_processes_on_postgresql_though_one_is_killed(
    postgres, visit
):
    from benchmarks.suites.load import server

    def put(page, name):
        expect(page.locator("#turn")).to_have_text("Your turn.")
        button(page, name).click(position={"x": 10, "y": 30})

    add_game(postgres, dealt("H5 H9 S7", "H6 H7 D4"))
    with server(postgres) as (process, port), server(postgres) as (_, other_port):
        south = start(visit(f"http://127.0.0.1:{port}/", TOKENS[0]), "Friend")
        west = visit(south.url.replace(f":{port}/", f":{other_port}/"), TOKENS[1])
        button(west, "Take a seat").click()
        for page in (south, west):
            expect(page.locator("#hand button")).to_have_count(7)
            page.evaluate("location.hash = 'table'")  # whose cards are known
            expect(page.locator("#hand button")).to_have_count(3)
        put(south, "5 of hearts")
        put(west, "6 of hearts")
        expect(south.locator("#news")).to_contain_text("West played 6♥")
        process.kill()
        process.wait()
        put(south, "9 of hearts")
        expect(south.get_by_role("alert")).to_contain_text("Your move will be sent")
        with server(postgres, port):
            put(west, "7 of hearts")
            expect(south.locator("#news")).to_contain_text("West played 7♥")
            assert (hand(south), hand(west)) == (["7 of spades"], ["4 of diamonds"])
            put(south, "7 of spades")
            expect(south.locator("#turn")).to_have_text("You win!")
            expect(west.locator("#turn")).to_have_text("South wins.")
    assert len(steps(postgres)) == 5


def test_a_link_to_no_game_says_so(site, visit):
    expect(visit(f"{site.url}#<b>gone</b>").get_by_role("alert")).to_have_text("There is no such game.")
