"""The page, in real headless Chromium."""

import shutil
from threading import Thread

import pytest

from examples.server import game as board
from gamestate import Make, MakePlace, Pull, Set, SetWay, Symbol, Tick, WorldBuilder, load, save
from gamestate.dressup import default_world, grid_world
from gamestate.inspector.server import listen
from tests.house import CELLAR, HALL, LAMP, YARD, house
from tests.inspector.client import DRESSUP, RULES

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None:
        pytest.skip("there is no chromium on PATH")
    expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def visit(browser, session_on):
    """Opens the page on a world. Every test also checks for script errors, and for requests to anywhere else."""
    page, servers, faults = browser.new_page(viewport={"width": 1440, "height": 900}), [], []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Failed to load" in line.text or faults.append(line.text))

    def visit(world, *specs, played=()):
        session = session_on(world, *specs)
        for event in played:
            session.store.dispatch(event)
        servers.append(server := listen(session, 0))
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        origin = f"http://127.0.0.1:{server.port}/"
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(origin)
        expect(page.locator("body")).to_have_attribute("aria-busy", "false")
        return page

    yield visit
    page.close()
    for server in servers:
        server.shutdown()
    assert faults == []


def chosen(page):
    return page.locator("#record .title")


def test_a_lever_is_found_pulled_and_traced_with_the_mouse(visit):
    page = visit(default_world(), DRESSUP)
    expect(page.locator("#map .place")).to_have_count(31)
    for name, place in (("Leave E", "D4"), ("Leave in", "E4"), ("Leave door 3", "room(1)")):
        expect(page.locator("#events-title")).to_contain_text(place)  # the square before has a way in too
        page.locator("#events").get_by_role("button", name=name).click()
    page.get_by_role("button", name="Pull lever(L)").click()
    expect(page.locator("#map .with-friend")).to_contain_text("E4")
    expect(page.locator("#view")).to_contain_text("TrapRoomState")
    expect(page.locator("#rules .runs[open]")).to_contain_text("def trap_room(")
    expect(page.locator("#rules .runs[open] .time")).to_contain_text("s")
    expect(page.locator("#step")).to_contain_text("lever(L) on false → true")
    page.locator("#step").get_by_role("link", name="pit(1)").first.click()
    expect(chosen(page)).to_have_text("pit(1)")
    expect(page.locator("#record .row", has_text="open")).to_contain_text("step 4")
    expect(page.locator("#tree [aria-selected=true]")).to_contain_text("pit(1)")
    page.get_by_role("button", name="Inside").click()
    expect(page.locator("#map .with-friend")).to_contain_text("room(3)")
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
    page.mouse.move(700, 400)
    page.mouse.down()
    page.mouse.move(320, 400, steps=3)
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


@pytest.mark.parametrize(
    ("answers", "clocks"), [([True], [1]), ([False, True], [0, 1]), ([False, False], [0])]
)
def test_play_that_cannot_be_saved_in_place_is_offered_a_new_file(
    visit, tmp_path, monkeypatch, answers, clocks
):
    monkeypatch.chdir(tmp_path)
    page, left = visit(house(), played=[Tick(1)]), iter(answers)
    save(house().apply(Set(LAMP, "on", True)), "game.gsave")
    page.on("dialog", lambda dialog: dialog.accept() if next(left) else dialog.dismiss())
    page.keyboard.press("Control+s")
    expect(page.locator("#said")).to_contain_text("Saved to" if answers[-1] else "Something else")
    assert [load(file).clock for file in sorted(tmp_path.glob("*.gsave"))] == clocks


def test_a_world_with_no_friend_is_played_as_the_chosen_person(visit):
    page = visit(board.new_world(), "examples.server.game")
    for step, mark in enumerate("XO", 1):
        page.evaluate("address => location.hash = address", str(board.PLAYERS[mark]))
        expect(page.locator("#events-title")).to_contain_text(f"person({mark})")
        button = page.locator("#events").get_by_role("button", name=f"cell({step})")
        button.hover()
        expect(page.locator("#view")).to_contain_text(f'null → "{mark}"')
        button.click()
        expect(page.locator("#position")).to_have_text(f"step {step} of {step}")
