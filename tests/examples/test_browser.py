"""The static page: its Python here, and the built folder in real headless Chromium."""

import json
import mimetypes
from base64 import b64decode, b64encode
from pathlib import Path
from urllib.request import urlopen

import pytest
from msgspec.structs import replace

import gamestate as gs
from benchmarks.suites import browser as benchmark
from benchmarks.timing import QUICK
from examples.browser import build as builder
from examples.browser import chromium, game, scene
from examples.browser.build import BuildError, build
from gamestate import Event, Leave, Symbol
from gamestate.dressup import default_world, rules
from gamestate.upgrades import add_default
from migrations.dressup import export_save, import_save
from tests.dressup.dungeons import imported_dungeon, room

OLD_SAVE = Path(game.__file__).parents[1] / "legacy-save.json"
NEW_GAME = json.dumps(export_save(default_world())).encode()
KEY = "gamestate /"
FONT_SIZES = "labels => labels.map(label => parseFloat(getComputedStyle(label).fontSize))"
FILL_STORAGE = """() => {
  localStorage.clear();
  for (let size = 2 ** 22, count = 0; size >= 1; ) {
    try { localStorage.setItem(count++, "x".repeat(size)); } catch { size /= 2; }
  }
}"""


def test_every_place_offers_the_available_moves_under_labels_that_differ():
    start = import_save(OLD_SAVE).world
    for world in (start.apply(gs.Go(place)) for place in start.places):
        moves = json.loads(game.Game(world).look())["moves"]
        assert [rules.read_event(json.loads(move["event"])) for move in moves] == rules.available(world)
        assert len({move["label"] for move in moves}) == len(moves)


def test_an_event_that_the_page_has_never_met_gets_a_readable_label():
    class BalanceOn(Event):
        base: Symbol
        thing: Symbol

    class SkimRock(Event):
        thing: Symbol

    world = default_world()
    here = world.friend.at
    world = world.apply(gs.Make("rock", at=here), gs.Make("shell", at=here))
    rock, shell = here.child("rock", 1), here.child("shell", 1)
    moves = scene.describe(world, [BalanceOn(shell, rock), SkimRock(rock), Leave(here, "down")])["moves"]
    assert [move["label"] for move in moves] == ["Balance rock 1 on shell 1", "Skim rock 1", "Go down"]


def test_a_dungeon_is_played_by_its_labels_and_each_gate_and_treasure_is_told():
    held, news = game.Game(imported_dungeon().apply(gs.Go(room("B1")))), []
    for label in [
        *("Step on plate 1", "Step on plate 1", "Step on plate 1", "Go east", "Pick up rock 1"),
        *(
            "Put rock 1 on plate 1",
            "Go east",
            "Open chest 1",
            "Put gems on plate 1",
            "Go east",
            "Step on plate 1",
        ),
    ]:
        moves = {move["label"]: move["event"] for move in json.loads(held.look())["moves"]}
        news += json.loads(held.play(moves[label]))["news"]
    assert (news.count("The way east is open."), news.count("The way east is shut.")) == (4, 1)
    assert "You have gems." in news and [line for line in news if "sight" in line] == [
        "Passage 1 is in sight."
    ]


def test_a_stored_world_of_an_older_version_is_upgraded(monkeypatch):
    stored, now = game.start().stored(), game.DRESSUP.version()
    upgrades = {**(game.DRESSUP.upgrades or {}), now: add_default(gs.GAME, "weather", "rain")}
    newer = gs.upgrade(default_world(), upgrades, now + 1)
    monkeypatch.setattr(game, "DRESSUP", replace(game.DRESSUP, upgrades=upgrades, start=lambda: newer))
    world = gs.loads(b64decode(game.restore(stored).stored()))
    assert (world.version, world.setting(gs.GAME, "weather")) == (now + 1, "rain")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_brackets_in_a_saves_text_are_not_nesting(tmp_path, encoding):
    save = json.loads(OLD_SAVE.read_bytes()) | {"note": '\\"[{' * 900}
    (tmp_path / "old.json").write_text(json.dumps(save), encoding=encoding)
    exported = json.loads(game.open_file(str(tmp_path / "old.json")).export())
    assert export_save(import_save(exported).world, ids=False) == save


def walked(held, *points):
    for point in points:
        held.play(next(m["event"] for m in json.loads(held.look())["moves"] if m.get("point") == point))
    return held


def recalled(stored, history):
    (held := game.restore(stored)).recall(history)
    return held


def test_the_moves_nearest_to_now_can_be_undone_and_redone_after_storing(monkeypatch):
    monkeypatch.setattr(game, "KEPT_MOVES", 2)
    held = walked(game.start(), *"EWWENS")
    for _ in range(3):
        held.undo()
    again = recalled(held.stored(), held.history())
    for call in ("undo", "undo", "redo", "redo", "redo", "redo"):
        shown = json.loads(getattr(again, call)())
        getattr(held, call)()
        assert again.stored() == held.stored()
    assert (shown["canUndo"], shown["canRedo"]) == (True, False)


def test_a_history_that_is_damaged_or_leads_elsewhere_costs_only_undo():
    held = walked(game.start(), "E")
    history = held.history()
    for bad in ("", history[:-9], history.replace('"E"', '"W"'), history.replace("Leave", "Fly")):
        again = recalled(held.stored(), bad)
        assert again.stored() == held.stored() and not json.loads(again.look())["canUndo"]


def test_a_save_is_known_by_its_content_and_any_other_file_is_refused_in_plain_words(tmp_path):
    path, saved = tmp_path / "renamed.txt", gs.dumps(default_world())
    path.write_bytes(saved)
    assert gs.loads(b64decode(game.open_file(str(path)).stored())) == default_world()
    for data, cause in [
        (saved[:-9], "^the save is damaged or cut short"),
        (
            Path(__file__).with_name("adventure-version-1.gsave").read_bytes(),
            "^it is a save of another game$",
        ),
        (b"SQLite format 3\0", "^it is a database, not a save$"),
    ]:
        path.write_bytes(data)
        with pytest.raises(gs.SaveError, match=cause):
            game.open_file(str(path))


def test_the_build_takes_every_dependency_of_the_project_but_the_terminals(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text('[project]\ndependencies = ["rich>=13", "richer", "new >=2.4"]')
    monkeypatch.setattr(builder, "ROOT", tmp_path)
    assert builder.requirements() == ["richer", "new >=2.4"]


def test_the_build_leaves_a_folder_of_other_files_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(BuildError, match="holds other files"):
        build(tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_the_benchmark_says_what_a_machine_lacks(monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    assert list(benchmark.run(QUICK)) == []
    assert "no npm and no Chromium" in capsys.readouterr().err


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if missing := chromium.missing():
        pytest.skip(f"there is no {' and no '.join(missing)}")
    build(folder := tmp_path_factory.mktemp("page"))
    with chromium.browsing(folder) as browser_and_url:
        yield browser_and_url


class Tablet:
    """A tab on the page."""

    def __init__(self, page):
        self.page = page

    def shows(self, id, text):
        self.page.locator(f"#{id}:visible", has_text=text).wait_for()

    def tap(self, *labels):
        for label in labels:
            self.page.get_by_role("button", name=label, exact=True).tap()

    def confirm(self, label):
        self.page.once("dialog", lambda dialog: dialog.accept())
        self.tap(label)

    def pick(self, name, data):
        with self.page.expect_file_chooser() as choosing:
            self.tap("Open a save")
        choosing.value.set_files({"name": name, "mimeType": "application/json", "buffer": data})

    def drop(self, name, data):
        self.page.locator("#open:enabled").wait_for()
        make = "([name, text]) => { const t = new DataTransfer(); t.items.add(new File([text], name)); return t }"
        files = self.page.evaluate_handle(make, [name, data.decode()])
        self.page.dispatch_event("body", "drop", {"dataTransfer": files})

    def download(self):
        with self.page.expect_download() as downloading:
            self.tap("Download")
        return downloading.value.suggested_filename, Path(downloading.value.path()).read_bytes()


@pytest.fixture
def visit(site):
    """Opens a tab. Every test also checks for script errors, and for requests to anywhere else."""
    (browser, url), faults = site, []
    context = browser.new_context(viewport={"width": 375, "height": 700}, has_touch=True)
    context.set_default_timeout(90_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    context.on("request", lambda request: url in request.url or faults.append(request.url))

    def visit(script="", prepare=lambda page: None):
        page = context.new_page()
        page.add_init_script(script)
        prepare(page)
        page.goto(url)
        return Tablet(page)

    yield visit
    context.close()
    assert faults == []


def test_an_old_save_is_walked_undone_found_again_and_downloaded(visit):
    tab = visit()
    tab.drop("<b>mine.json", NEW_GAME)
    tab.tap("Go east", "Go in", "Door 3", "Pull red lever L")
    tab.shows("news", "Pit 1 is open.")
    tab.tap("Fall into pit 1", "Undo")
    tab.shows("where", "room 3")
    for width, height in ((667, 330), (320, 568), (375, 700)):
        tab.page.set_viewport_size({"width": width, "height": height})
        assert tab.page.evaluate("document.documentElement.scrollWidth") == width
        assert tab.page.locator("#where").evaluate("line => line.scrollWidth <= line.clientWidth")
        assert min(tab.page.locator(".tile :visible").evaluate_all(FONT_SIZES)) >= 11
        assert (box := tab.page.locator("#map").bounding_box())["y"] + box["height"] <= height

    for data, cause in [
        (b"\x89PNG\0", "it is not JSON, so not a save of the old game."),
        (NEW_GAME[:500], "it is cut short or damaged at line 1"),
        (b'{"cells":{}}', 'its "cells" is empty'),
        (b'{"world": {"cells": 3}}', 'its "world.cells" should be an object'),
        (b"[" * 200_000, "it nests over"),
    ]:
        tab.pick("<i>bad.json", data)
        tab.shows("problem", f"<i>bad.json was not opened: {cause}")
    with tab.page.expect_event("dialog") as asking:
        tab.page.once("dialog", lambda dialog: dialog.dismiss())
        tab.pick("other.json", OLD_SAVE.read_bytes())
    assert "not downloaded" in asking.value.message

    tab.page.evaluate(
        "document.querySelector('[aria-label=\"Pull red lever R\"]').click(), location.reload()"
    )
    tab.shows("progress", "Loading your game")
    assert tab.page.locator("#welcome").is_hidden()
    tab.tap("Undo", "Redo")
    store = gs.Store(import_save(json.loads(NEW_GAME)).world, rules)
    for way in ("E", "in", "door 3"):
        store.dispatch(Leave(store.world.friend.at, way))
    for side in "LR":
        store.dispatch(gs.Pull(store.world.friend.at.child("lever", side)))
    name, data = tab.download()
    assert name.endswith("mine-played.json") and json.loads(data) == export_save(store.world)

    # The old game has no form for this world, so the export is refused and a .gsave is given.
    world = default_world().apply(gs.Define("cellar"), gs.MakePlace("cellar(1)", "cellar"))
    tab.page.once("dialog", lambda dialog: dialog.accept())
    tab.pick("cellar.gsave", gs.dumps(world))
    tab.tap("Go east")
    name, data = tab.download()
    assert name == "cellar.gsave" and gs.loads(data) == rules.step(world, Leave(world.friend.at, "E")).after
    tab.shows("problem", "You got a .gsave, which this page opens but the old game does not, because")


def test_two_tabs_share_one_game_and_the_player_chooses_between_two(visit):
    earlier = json.dumps({"name": "old", "save": game.start().stored(), "isPlayed": False})  # with no history
    first = visit(f"localStorage.length || localStorage.setItem({KEY!r}, {earlier!r})")
    first.tap("Go east")
    second = visit()
    second.tap("Go in")
    first.shows("news", "Caught up with another tab.")
    second.download()
    first.tap("Undo")
    second.shows("where", "square E4")
    second.page.locator("#redo:enabled").wait_for()

    second.confirm("New world")
    second.shows("where", "square D4")
    first.shows("clash", "Another tab has stored a different game.")
    first.tap("Redo")
    first.page.once("dialog", lambda dialog: dialog.accept())  # it warns before it is left
    first.page.reload()
    first.shows("where", "room 1")
    first.tap("Keep this game", "Undo")
    second.shows("clash", "Another tab has stored a different game.")
    second.shows("where", "square D4")
    second.tap("Load the other")
    first.tap("Undo", "Go north")
    second.shows("where", "square D3")
    assert first.page.locator("#clash").is_hidden() and second.page.locator("#clash").is_hidden()

    # Each moves before it has heard of the other's move.
    first.page.evaluate("() => { window.setTimeout = () => {} }")
    first.page.keyboard.press("ArrowDown")
    second.tap("Undo", "Go east")
    first.shows("clash", "Another tab has stored a different game.")
    first.confirm("Load the other")
    first.shows("news", "Loaded the other tab's game.")


@pytest.mark.parametrize(
    ("name", "size"),
    [("manifest.json", 99), ("pyodide.mjs", 0), ("*.asm.mjs", 99), ("*.wasm", 99), ("msgspec*", 99)],
)
def test_a_download_that_is_cut_off_is_said_and_the_kept_game_can_still_be_had(visit, name, size):
    def cut(route):
        response = route.fetch()
        route.fulfill(content_type=response.headers["content-type"], body=response.body()[:size])

    entry = json.dumps({"name": "old", "save": b64encode(b"mine").decode()})
    tab = visit(f"localStorage.setItem({KEY!r}, {entry!r})", lambda page: page.route(f"**/{name}", cut))
    tab.shows("progress", "did not arrive whole. Check your connection.")
    tab.shows("retry", "Try again")
    assert tab.download() == ("old.gsave", b"mine")


def test_a_download_that_stalls_is_said_and_can_be_tried_again(visit):
    tab = visit(
        prepare=lambda page: (page.clock.install(), page.route("**/manifest.json", lambda route: None))
    )
    tab.shows("progress", "Loading… 0%")
    tab.page.clock.fast_forward(30_000)
    tab.shows("progress", "Loading seems to have stopped.")
    with tab.page.expect_request("**/manifest.json"):
        tab.tap("Try again")


def test_the_pages_own_server_sends_scripts_as_scripts_whatever_the_system_says(site, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *args: ("text/plain", None))
    for name in ("main.js", "pyodide/pyodide.mjs"):
        with urlopen(site[1] + name) as response:
            assert response.headers["Content-Type"] == "text/javascript"


def test_storage_that_is_damaged_full_or_blocked_is_said_and_play_goes_on(visit):
    damaged = gs.dumps(default_world())[:-9]
    entry = json.dumps({"name": "old", "save": b64encode(damaged).decode()})
    tab = visit(f"localStorage.setItem({KEY!r}, {entry!r})")
    tab.shows("problem", "left as it is, because it does not open")
    assert tab.download() == ("old.gsave", damaged)
    assert tab.page.evaluate(f"localStorage.getItem({KEY!r})") == entry

    tab.page.evaluate(FILL_STORAGE)
    tab.page.once("dialog", lambda dialog: dialog.accept())
    tab.pick("mine.json", OLD_SAVE.read_bytes())
    tab.shows("storage", "storage is full")
    assert json.loads(tab.download()[1]) == export_save(import_save(OLD_SAVE).world)

    blocked = "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('', 'SecurityError') }})"
    tab = visit(blocked)
    tab.tap("Start a new world", "Go east")
    tab.shows("where", "square E4")
    tab.shows("storage", "storage is not available")
