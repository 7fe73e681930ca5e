"""Playing, with the mouse and the keyboard."""

import re

from playwright.sync_api import expect

from examples.adventure import game as adventure
from examples.server import game as eights
from examples.sokoban import game as sokoban
from gamestate import Go, Leave, Make, MakePlace, Pull, Set, SetWay, Symbol, Tick, WorldBuilder, load
from gamestate.dressup import default_world, grid_world
from tests.house import CELLAR, HALL, LAMP, YARD, house
from tests.inspector.client import DRESSUP, RULES
from tests.inspector.games import CARDS
from tests.inspector.page.parts import all_in_sight, at_step, button, choose, chosen, idle


def test_a_lever_is_found_pulled_and_traced_with_the_mouse(visit):
    page = visit(default_world(), DRESSUP)
    expect(page.locator("#map .with-friend")).to_contain_text("D4")
    for name, place in (("Leave E", "D4"), ("Leave in", "E4"), ("Leave door 3", "room(1)")):
        expect(page.locator("#events-title")).to_contain_text(place)  # the square before has a way in too
        page.locator("#events").get_by_role("button", name=name).click()
    page.get_by_role("button", name="Pull lever(L)").click()
    expect(page.locator("#map .with-friend")).to_contain_text("room(3)")
    expect(page.locator("#view")).to_contain_text("TrapRoomState")
    expect(page.locator("#rules .runs[open]")).to_contain_text("def trap_room(")
    expect(page.locator("#rules .runs[open] .time")).to_contain_text("s")
    expect(page.locator("#step")).to_contain_text("lever(L) on false → true")
    page.locator("#step").get_by_role("link", name="pit(1)").first.click()
    expect(chosen(page)).to_have_text("pit(1)")
    expect(page.locator("#record .row", has_text="open")).to_contain_text("step 4")
    expect(page.locator("#tree [aria-selected=true]")).to_contain_text("pit(1)")
    page.get_by_role("button", name="Grid").click()
    expect(page.locator("#map .with-friend")).to_contain_text("E4")
    page.go_back()
    expect(chosen(page)).to_have_text("room(3)")


def test_it_plays_searches_and_saves_from_the_keyboard_alone(visit, tmp_path):
    page = visit(house())
    page.keyboard.type("1ws[")
    expect(page.locator("#position")).to_have_text("step 2 of 3")
    expect(chosen(page)).to_have_text(str(YARD))
    page.keyboard.press("m")
    page.keyboard.press("ArrowDown")
    expect(chosen(page)).to_have_text(str(HALL))
    expect(page.locator("#events-title")).to_contain_text("if the friend were here")
    page.keyboard.type("/key\n")
    expect(chosen(page)).to_have_text("key(1)")
    assert load(tmp_path / "game.gsave") == house()
    page.keyboard.press("Control+s")
    expect(page.locator("#said")).to_contain_text("Saved to")
    assert load(tmp_path / "game.gsave").friend.at == YARD
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()


def test_the_tree_opens_and_chooses_by_arrow_keys(visit):
    page = visit(house())
    page.locator("#tree [aria-selected=true]").focus()
    for key in ("ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.get_by_role("treeitem", name="key(1)")).to_be_visible()
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(chosen(page)).to_have_text("key(1)")


def test_the_timeline_scrubs_branches_and_switches_lines(visit):
    page = visit(house(), played=[Pull(LAMP), *[Tick(1)] * 99])
    expect(page.locator("#steps li")).to_have_count(16)
    page.keyboard.press("t")
    page.keyboard.press("Home")
    expect(page.locator("#position")).to_have_text("step 0 of 100")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#step")).to_contain_text('Say("Click.")')
    page.get_by_role("button", name="Leave N").click()
    expect(page.locator("#position")).to_have_text("step 2 of 2")
    page.locator("#lines").get_by_role("button", name="main").click()
    expect(page.locator("#position")).to_have_text("step 100 of 100")


def test_rules_switch_reload_and_report_their_faults(visit, rules_file, tmp_path):
    loud = tmp_path / "loud.py"
    loud.write_text(RULES.replace("Click.", "CLACK!"))
    page = visit(house(), rules_file, loud)
    expect(page.locator("#rules")).to_contain_text("Click.")
    page.locator("#rule-set").select_option(index=1)
    expect(page.locator("#rules")).to_contain_text("CLACK!")
    loud.write_text("\ndef (:")
    expect(page.get_by_role("alert")).to_contain_text("line 2")
    loud.write_text(RULES.replace("Click.", "Hush."))
    expect(page.locator("#view")).to_contain_text("Hush.")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_saves_text_stays_text_and_its_numbers_stay_exact(visit):
    markup = "<img src=x onerror=alert(1)>"
    odd = Symbol("house(hall)").child("nook", markup + '")(#%')
    settings = {
        markup: markup,
        "to": odd,
        "big": 2**63 - 1,
        "one": 1.0,
        "map": {"$more": 1, "rawJSON": markup},
    }
    page = visit(
        house().apply(
            MakePlace(odd, "room"),
            SetWay(HALL, markup, odd),
            *(Set(HALL, name, value) for name, value in settings.items()),
        )
    )
    for shown in (f'"{markup}"', "9223372036854775807", "1.0", "$more 1"):
        expect(page.locator("#record")).to_contain_text(shown)
    page.get_by_role("button", name=f"Leave {markup}").click()
    expect(chosen(page)).to_contain_text(markup)
    expect(page.locator("#steps")).to_contain_text(markup)
    expect(page.locator("img")).to_have_count(1)  # the logo


def test_a_large_grid_draws_only_what_is_in_sight(visit):
    page = visit(grid_world(100, 100), DRESSUP)
    expect(page.locator("#map .with-friend")).to_contain_text("AY51")
    assert page.locator("#map .place").count() < 300
    assert page.locator("#tree a").count() < 110
    page.locator("#overview").click(position={"x": 2, "y": 2})
    page.locator("#map .place", has_text="square(B2)").click()
    expect(chosen(page)).to_have_text("square(B2)")
    page.mouse.move(750, 300)
    page.mouse.down()
    page.mouse.move(300, 300, steps=3)
    page.mouse.up()
    expect(page.locator("#map .place", has_text="square(N2)")).to_be_visible()
    expect(chosen(page)).to_have_text("square(B2)")
    page.keyboard.press("f")
    expect(page.locator("#map .chosen.with-friend")).to_be_in_viewport()


def test_a_crowded_room_is_paged_and_any_thing_in_it_can_be_played(visit):
    page = visit(house().apply(*[Make("lamp", HALL)] * 1000, Make("lamp", CELLAR)))
    assert page.locator("#record .row").count() < 60
    page.keyboard.type("/lamp(900)\n")
    page.get_by_role("button", name="Pull lamp(900)").click()
    expect(page.locator("#record .row")).to_contain_text("step 1")


def test_an_empty_world_and_a_wrong_address_are_explained(visit):
    page = visit(WorldBuilder(seed=1).build())
    expect(page.locator("#map-title")).to_contain_text("no places")
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#counts")).to_contain_text("clock 1000 ms")
    for address, reason in (("nothing(1)", "nothing has the address"), ("%", "column 1"), ("((", "expected")):
        page.goto(page.url.partition("#")[0] + "#" + address)
        expect(page.locator("#record")).to_contain_text(reason)


def test_in_a_world_with_no_friend_the_keys_walk_the_first_person_or_the_one_who_was_chosen(visit, game):
    page = visit(*game(CARDS.replace("SECRET_spy", "spy")))
    expect(page.locator("#events-title")).to_have_text("table as ann")
    expect(button(page, "Draw")).to_have_class(re.compile("available"))
    choose(page, "bob")
    page.keyboard.press("d")
    expect(page.locator("#events-title")).to_have_text("bar as bob")
    choose(page, "deck")
    page.keyboard.press("a")
    expect(page.locator("#events-title")).to_have_text("table as bob")
    button(page, "Draw").hover()
    expect(page.locator("#view")).to_contain_text("Carried(bob)")


def test_keys_work_with_caps_lock_and_while_a_menu_has_the_focus(visit):
    page = visit(house())
    page.keyboard.press("W")
    expect(chosen(page)).to_have_text(str(YARD))
    page.locator("#rule-set").focus()
    page.keyboard.press("s")
    at_step(page, 2)


def test_a_double_click_plays_no_button_that_comes_under_the_pointer(visit):
    page = visit(default_world().apply(Go("world(start)(square(E4))(castle(N))(room(1))")), DRESSUP)
    button(page, "Leave door 3").click()
    at_step(page, 1)
    button(page, "Pull lever(L)").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    at_step(page, 1)
    button(page, "Leave out").dblclick()  # both clicks may come before the room is drawn again
    at_step(page, 2)
    expect(page.locator("#said")).to_be_empty()


def test_a_double_click_plays_once_but_undoes_twice(visit):
    page = visit(house())
    for step, name in enumerate(("Pull lamp", "Send", "Leave N"), 1):
        page.get_by_role("button", name=name).dblclick()
        idle(page)
        at_step(page, step)
    page.locator("#undo").dblclick()
    at_step(page, 1, 3)


def test_the_arrows_walk_on_tiles_after_a_click_on_any_button(visit):
    page = visit(sokoban.new_world(), "examples.sokoban.game")
    for control, step in (("#save", 1), ("#undo", 1), ("#steps [aria-current]", 2)):
        page.locator(control).click()
        idle(page)
        page.keyboard.press("ArrowRight" if step == 1 else "ArrowLeft")
        at_step(page, step)


def test_the_owner_starts_the_card_game_with_events_that_no_player_chooses(visit):
    page = visit(eights.new_world(seed=1), "examples.server.game")
    button(page, "Sit…").click()
    page.keyboard.type("mine\n")
    expect(page.locator("#step")).to_contain_text('key "" → "mine"')
    button(page, "Deal").click()
    at_step(page, 2)
    expect(button(page, "Draw")).to_have_class(re.compile("available"))
    page.locator("#player").select_option(label="person(West)")
    expect(page.locator("#events-title")).to_contain_text("West")
    expect(page.locator(".unchosen")).to_have_count(0)


def test_enter_on_a_compass_point_never_moves_the_focus_to_another(visit):
    page = visit(default_world(), DRESSUP)
    button(page, "Leave E").press("Enter")
    at_step(page, 1)
    expect(page.locator(":focus")).to_have_text("E")
    page.keyboard.press("Enter")
    expect(page.locator("#said")).to_contain_text("E")
    at_step(page, 1)


def test_a_button_says_what_kind_of_thing_it_names(visit):
    opening = [Leave("house(hall)", "down"), adventure.Unlatch(Symbol("house(cellar)(chest(old))"))]
    page = visit(adventure.new_world(1), "examples.adventure.game", played=opening)
    expect(button(page, "item(key)")).to_have_text("Take chest(old).item(key)3")
    button(page, "Take chest(old).item(1) coin").click()
    expect(page.locator("#steps [aria-current]")).to_contain_text("coin")


def test_the_current_line_is_in_sight_and_each_fork_starts_on_its_parent(visit):
    def branch(store):
        for back, steps in ((0, 6), (4, 3), (5, 1), (2, 4), (3, 1), (1, 2), (0, 1)):
            store.goto(back)
            for _ in range(steps):
                store.dispatch(Pull(LAMP))

    page = visit(house(), prepare=branch)
    all_in_sight(page.locator("#lines [aria-pressed=true]"))
    rails = {
        line.locator(".clipped").inner_text(): line.locator(".rail > span").bounding_box()
        for line in page.locator("#lines .line").all()
    }
    for name, parent in {"line 2": "main", "line 3": "line 2", "line 4": "main", "line 5": "line 4"}.items():
        fork, rail = rails[name], rails[parent]
        assert abs(fork["y"] - rail["y"] - rail["height"]) < 3
        assert rail["x"] <= fork["x"] <= rail["x"] + rail["width"]
