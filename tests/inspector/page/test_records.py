"""Finding records, reading and editing their settings, and seeing them as one player."""

from playwright.sync_api import expect

from gamestate import Set, Symbol
from gamestate.dressup import default_world, grid_world
from gamestate.tools import load_game
from tests.house import HALL, house
from tests.inspector.client import DRESSUP
from tests.inspector.games import CAMP, CARDS, CAVE
from tests.inspector.page.parts import all_in_sight, at_step, button, choose, chosen, idle


def row(page, name):
    return page.locator("#record > .row").filter(has=page.get_by_title(name, exact=True))


def edit(page, label, text):
    page.get_by_role("button", name=f"Edit {label}", exact=True).click()
    page.get_by_label(f"New value of {label}").fill(text)
    page.keyboard.press("Enter")


def test_fields_have_their_types_and_a_large_value_comes_in_pages(visit, game):
    page = visit(*game(CAVE))
    expect(row(page, "exit")).to_contain_text("tuple[int, int]")
    assert len({row(page, name).locator(".value").bounding_box()["x"] for name in ("size", "lit")}) == 1
    notes = row(page, "notes")
    expect(notes).to_contain_text("list[str]")
    notes.get_by_text("list of 1,000 items").click()
    expect(notes.locator(".row")).to_have_count(50)
    for name, first in (("Last page", "note 950"), ("Previous page", "note 900")):
        notes.get_by_role("button", name=name).click()
        expect(notes.locator(".row").first).to_contain_text(first)
    edit(page, "notes[901]", "mine")
    at_step(page, 1)
    expect(notes.locator(".row").nth(1)).to_contain_text('"mine"')


def test_a_setting_is_edited_as_a_step_that_can_be_undone(visit, game):
    page = visit(*game(CAVE))
    edit(page, "depth", '"deep"')
    expect(page.locator("#editor")).to_contain_text("takes int")
    page.get_by_label("New value of depth").fill("7")
    page.keyboard.press("Enter")
    expect(page.locator("#step")).to_contain_text("depth 1 → 7")
    at_step(page, 1)
    for part in ("#step", "#steps"):
        expect(page.locator(part)).to_contain_text("Edited depth of cave")
    page.get_by_role("button", name="Edit mood").click()
    page.get_by_label("New value of mood").select_option(label="CROSS")
    page.get_by_role("button", name="Set", exact=True).dblclick()
    at_step(page, 2)
    expect(row(page, "mood")).to_contain_text("Mood.CROSS")
    page.keyboard.type("[[")
    at_step(page, 0, 2)
    expect(row(page, "depth").locator(".value")).to_have_text("1")


def test_what_is_typed_and_why_it_is_refused_stay_in_sight_through_any_reload(visit, game):
    world, path = game(CAVE)
    page = visit(world, path, size=(1280, 600))
    field, reason = page.get_by_label("New value of depth"), page.locator("#editor .reason")
    page.locator("#custom-event").fill("{")
    edit(page, "depth", "abc")
    assert reason.evaluate("(e) => getComputedStyle(e, '::first-letter').textTransform") == "none"
    expect(reason).to_have_text("'abc' is not a value of type int: write one such as 1")
    all_in_sight(page.locator("#editor > *"))
    field.fill("4")
    path.write_text(CAVE + "# saved again")
    expect(page.locator("#said")).to_contain_text("Reloaded")
    idle(page)
    page.keyboard.type("2")
    page.reload()
    expect(field).to_have_value("42")
    expect(page.locator("#custom-event")).to_have_value("{")
    field.evaluate("(e) => (e.form.requestSubmit(), e.form.requestSubmit())")
    expect(page.locator("#step")).to_contain_text("depth 1 → 42")
    at_step(page, 1)


def test_a_large_list_map_or_text_can_be_added_to(visit):
    large = {"list": list(range(60)), "map": {f"k{n}": n for n in range(60)}, "text": "a" * 2001}
    page = visit(house().apply(*(Set(HALL, name, value) for name, value in large.items())))
    for name, typed, size in (
        ("list", ", 60", "61 items"),
        ("map", ', "z": 0', "61 items"),
        ("text", "b", "2,002"),
    ):
        page.get_by_role("button", name=f"Edit {name}").click()
        page.get_by_label(f"New value of {name}").press("ArrowLeft")
        page.keyboard.type(f"{typed}\n")
        expect(row(page, name)).to_contain_text(size)
    row(page, "list").get_by_text("list of").click()
    page.get_by_role("button", name="Edit list[3]").click()
    expect(page.locator("#editor")).to_be_visible()
    page.locator("#undo").click()  # which might have put another item there
    expect(page.locator("#editor")).to_be_hidden()


def test_matches_can_be_told_apart(visit):
    page = visit(default_world(), DRESSUP)
    page.locator("#search").fill("lever")
    expect(page.locator("#tree a").first).to_contain_text("square(")
    rows = page.locator("#tree a").all_inner_texts()
    assert len(set(rows)) == len(rows) > 4
    assert page.evaluate(
        "[...document.querySelectorAll('#tree a > :not(.template)')].every((e) => e.scrollWidth <= e.clientWidth)"
    )


def test_an_exact_match_comes_first_and_the_pages_turn_both_ways(visit):
    page = visit(grid_world(60, 60), DRESSUP)
    first = page.locator("#tree a").first
    page.keyboard.type("/E4\n")
    expect(chosen(page)).to_have_text("square(E4)")
    page.locator("#search").fill("4")
    expect(first).to_contain_text("square(A14)")
    page.get_by_role("treeitem", name="Next page").click()
    expect(first).not_to_contain_text("square(A14)")
    page.get_by_role("treeitem", name="Previous page").click()
    expect(first).to_contain_text("square(A14)")
    page.locator("#search").fill("")
    page.get_by_role("treeitem", name="Previous page").click()
    expect(page.get_by_role("treeitem", name="square(E39)")).to_be_attached()


def test_with_a_player_chosen_nothing_hidden_from_them_reaches_the_page(visit, game):
    world, path = game(CARDS)
    names = load_game(path).names

    def others_play(store):
        store.dispatch(names["Draw"](), "bob")
        store.dispatch(names["Peek"](Symbol("table(card(SECRET_facedown))")), "bob")

    page = visit(world, path, prepare=others_play)
    choose(page, "table")
    expect(page.locator("#steps")).to_contain_text("SECRET")
    page.locator("#player").select_option("ann")
    expect(page.locator("#events-title")).to_have_text("table as ann")
    idle(page)
    answers = []
    page.on("requestfinished", lambda request: answers.append(request.response()))
    page.keyboard.press("Escape")
    page.locator("#steps").get_by_role("button", name="1 A move by bob").click()
    expect(page.locator("#step")).to_contain_text("bob draws.")
    expect(page.locator("#step")).to_contain_text("hidden(1)")
    choose(page, "bob")
    expect(page.locator("#record")).to_contain_text("hidden(1)")
    button(page, "Draw").hover()
    page.locator("#search").fill("card")
    expect(page.locator("#tree")).to_have_text("Nothing matches.")
    assert sorted(page.locator("#map .label").all_text_contents()) == ["bar", "table"]
    assert "SECRET" not in page.content() + "".join(answer.text() for answer in list(answers))
    button(page, "Draw").click()
    expect(page.locator("#said")).to_have_text("ann draws. It is SECRET-two.")
    expect(page.locator("#tree a")).to_contain_text(["card(SECRET_two)"])


def test_a_reference_is_a_link_and_is_edited_as_an_address(visit, game):
    page = visit(*game(CAMP))
    expect(page.locator("#rules")).to_contain_text("after Left guard")
    expect(button(page, "Dismiss")).to_have_count(2)
    choose(page, "bob")
    expect(row(page, "partner")).to_contain_text("Ref[guard] | None")
    row(page, "partner").get_by_role("link").click()
    expect(chosen(page)).to_have_attribute("title", "ann")
    edit(page, "partner", "watch")
    expect(page.locator("#editor")).to_contain_text("must name a guard")
    page.get_by_label("New value of partner").fill("bob")
    page.keyboard.press("Enter")
    at_step(page, 1)
    expect(row(page, "partner").get_by_role("link", name="bob")).to_be_visible()
