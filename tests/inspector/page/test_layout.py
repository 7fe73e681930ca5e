"""What stays in sight on a phone, a narrow window and a laptop."""

import pytest
from playwright.sync_api import expect

from gamestate import Go
from gamestate.dressup import default_world
from tests.inspector.client import DRESSUP
from tests.inspector.page.parts import all_in_sight, at_step, button

TRAP = "world(start)(square(E4))(castle(N))(room(3))"


@pytest.mark.parametrize("size", [(375, 667), (960, 800)])
def test_on_a_narrow_screen_a_move_leaves_the_map_where_it_is_and_messages_are_in_sight(visit, size):
    page = visit(default_world(), DRESSUP, size=size)
    frame = page.locator("#map-frame").bounding_box()
    page.keyboard.type("dd")
    at_step(page, 1)
    assert page.locator("#map-frame").bounding_box() == frame
    assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, size[0]]
    page.locator("#rules").scroll_into_view_if_needed()
    page.keyboard.press("d")
    expect(page.locator("#said")).to_contain_text("E")
    all_in_sight(page.locator("#said"))


def test_on_a_phone_every_button_has_its_whole_label(visit):
    page = visit(default_world(), DRESSUP, size=(375, 667))
    for step, name in enumerate(("Leave E", "Leave in", "Leave door 3"), 1):
        button(page, name).click()
        at_step(page, step)
        labels = page.locator(".choices .event > span")
        assert labels.evaluate_all(
            "(all) => all.every((e) => e.clientWidth > 40 && e.scrollWidth <= e.clientWidth)"
        )
        assert labels.count()


def test_on_a_laptop_every_event_and_change_is_in_sight(visit):
    page = visit(default_world().apply(Go(TRAP)), DRESSUP, size=(1280, 800))
    button(page, "Pull lever(L)").hover()
    expect(page.locator("#view-title")).to_contain_text("lever(L)")
    all_in_sight(page.locator("#events .event"))
    all_in_sight(page.locator("#view .change"))
