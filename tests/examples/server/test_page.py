"""The page, in real headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from gamestate import Store
from tests.examples.server.client import TOKENS, add_game, clients, dealt, play, steps


@pytest.fixture
def visit(browser):
    """Opens a page in a browser of its own, maybe with a seat's token. Every test also checks for script errors."""
    contexts, faults = [], []

    def visit(url, token=None, width=1280):
        contexts.append(browser.new_context(viewport={"width": width, "height": 667}))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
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
def test_a_double_click_makes_one_move_and_shows_no_error(south, site, delay):
    sent = []
    south.on("request", lambda request: sent.append(request.url))
    button(south, "Draw a card").dblclick(delay=delay)
    expect(south.locator("#news")).to_contain_text("You drew")
    button(south, "5 of hearts").dblclick(delay=delay, position={"x": 10, "y": 30})
    expect(south.locator("#turn")).to_have_text("West is playing…")
    assert (len(sent), len(steps(site.database)), south.locator("#notice").text_content()) == (2, 2, "")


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
    button(guest := visit(host.url), "Take a seat").click()
    expect(guest.locator("#you")).to_have_text("You are West")
    expect(host.locator("#hand button")).to_have_count(7)
    button(late := visit(host.url), "Take a seat").click()
    expect(late.get_by_role("alert")).to_have_text("Every seat is taken.")
    again = guest.context.new_page()
    again.goto(host.url)
    expect(again.locator("#you")).to_have_text("You are West")


def test_a_second_tab_can_take_the_next_seat_and_the_first_keeps_its_own(site, visit):
    first = start(visit(site.url), "Friend")
    second = first.context.new_page()
    second.goto(first.url)
    button(second, "Take the next seat").click()
    expect(second.locator("#you")).to_have_text("You are West")
    first.reload()
    expect(first.locator("#you")).to_have_text("You are South")


def test_cards_have_labels_and_the_keyboard_keeps_its_place_through_every_move(south, site):
    west, focus = clients(site)[1], south.locator(":focus")
    expect(south.get_by_role("img", name="Top card: 3 of hearts")).to_be_visible()
    labels = [card.get_attribute("aria-label") for card in south.locator("#hand button").all()]
    assert labels == ["2 of spades", "5 of hearts", "9 of hearts", "8 of clubs"]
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
    hand = " ".join(suit + rank for suit in "SCD" for rank in "A234567")
    add_game(site.database, dealt(hand, "H6 H7", "H3", bots=1))
    page = visit(f"{site.url}#table", TOKENS[0], width=375)
    expect(page.locator("#hand button")).to_have_count(21)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    add_game(site.database, dealt("H5 H9", "H6 H7", bots=1), "short")
    page.evaluate(f"localStorage.setItem('seat short', '{TOKENS[0]}'); location.hash = 'short'")
    for name in ("5 of hearts", "9 of hearts"):
        button(page, name).click()
    expect(page.locator("#turn")).to_have_text("You win!")


def test_a_link_to_no_game_says_so(site, visit):
    expect(visit(f"{site.url}#<b>gone</b>").get_by_role("alert")).to_have_text("There is no such game.")
