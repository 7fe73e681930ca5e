"""Tiles, rooms and the grid."""

import pytest
from playwright.sync_api import expect

from examples.sokoban import game as sokoban
from gamestate import Go, MakePlace, Set, SetWay
from gamestate.dressup import default_world
from tests.house import CELLAR, YARD, house
from tests.inspector.client import DRESSUP
from tests.inspector.games import CAVE, STONES
from tests.inspector.page.parts import at_step, button, chosen


def click_beside(page, across, down):
    """Clicks so many cells from the walker."""
    box = page.locator(".walker circle").bounding_box()
    cell = box["width"] / 0.88
    page.mouse.click(box["x"] + box["width"] / 2 + across * cell, box["y"] + box["height"] / 2 + down * cell)


def test_sokoban_is_drawn_as_a_board_and_won_by_keys_and_clicks(visit):
    page = visit(sokoban.new_world("#######\n#@$ . #\n#     #\n#######"), "examples.sokoban.game")
    counts = [page.locator(f"#map .{kind}").count() for kind in ("walker", "box", "goal", "home")]
    assert counts == [1, 1, 1, 0]
    expect(chosen(page)).to_have_text("tile(x1y1)")
    for step, key in enumerate(("ArrowDown", "w", "d"), 1):
        page.keyboard.press(key)
        at_step(page, step)
    expect(page.locator("#won")).to_be_hidden()
    click_beside(page, 1, 0)
    expect(page.locator("#won")).to_be_visible()
    expect(page.locator("#map .box.home")).to_have_count(1)
    page.keyboard.press("[")
    expect(page.locator("#won")).to_be_hidden()
    page.get_by_role("button", name="Rooms").click()
    expect(page.locator("#map .place")).to_have_count(10)


def test_the_roguelike_is_drawn_with_its_monsters_and_played_by_keys_and_clicks(visit):
    roguelike = pytest.importorskip("examples.roguelike.game")
    world = roguelike.new_world(3)
    (x, y), rat = world.setting(world.friend.id, "pos"), world.all(roguelike.Rat)[0].id
    page = visit(world.apply(Set(rat, "pos", (x - 2, y + 3))), "examples.roguelike.game")
    page.locator(".thing", has_text=str(rat)).click()
    expect(chosen(page)).to_have_text(rat.printed.removeprefix("floor(1)(")[:-1])
    expect(page.locator(".thing.chosen text")).to_have_text("r")
    page.keyboard.press("e")
    at_step(page, 1)
    click_beside(page, 0, -3)
    at_step(page, 2)
    expect(page.locator(".walker")).to_contain_text(f"at {x + 1}, {y - 2}")
    expect(page.locator("#steps [aria-current]")).to_contain_text("Walk N")


def test_a_large_grid_follows_a_walk_by_dx_and_dy_and_a_step_lists_only_the_cells_that_changed(visit, game):
    page = visit(*game(CAVE))
    page.keyboard.type("w" * 14)
    at_step(page, 14)
    expect(page.locator(".walker")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#step")).to_contain_text("walls [250, 137] false → true")
    expect(page.locator("#step")).to_contain_text('notes [1013] none → "a step"')


def test_a_click_on_any_cell_plays_the_event_that_names_it(visit, game):
    page = visit(*game(STONES))
    box = page.locator("#map .floor").bounding_box()
    for step, cell in enumerate((0, 14), 1):
        along = (cell + 0.5) / 15
        page.mouse.click(box["x"] + box["width"] * along, box["y"] + box["height"] * along)
        at_step(page, step)
        expect(page.locator("#step")).to_contain_text(f"stones [{cell}, {cell}] 0 → 1")


def test_the_map_follows_the_friend_off_the_grid_and_has_a_way_back(visit):
    world, attic = default_world(), "world(start)(elsewhere(attic))"
    page = visit(
        world.apply(MakePlace(attic, "place(hut)"), SetWay(attic, "out", world.friend.at), Go(attic)), DRESSUP
    )
    expect(page.locator("#map .with-friend")).to_contain_text("attic")
    expect(page.locator("#map .place", has_text="square(")).to_have_count(1)
    page.get_by_role("button", name="Grid").click()
    expect(page.locator("#map .place", has_text="square(A1)")).to_be_visible()
    for name, shown in (
        ("Leave out", "Grid"),
        ("Leave E", "Grid"),
        ("Leave in", "Inside"),
        ("Leave out", "Grid"),
    ):
        length = int(page.locator("#position").inner_text().split()[-1])
        button(page, name).click()
        at_step(page, length + 1)
        expect(page.locator("#detail [aria-pressed=true]")).to_have_text(shown)


def test_only_a_way_with_no_way_back_has_an_arrow(visit):
    page = visit(house().apply(SetWay(YARD, "chute", CELLAR)))
    expect(page.locator("#map .one-way")).to_have_text(["One way: chute"])
