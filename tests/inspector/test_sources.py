import pytest

from gamestate import GAME, Leave, Pull, Set, Tick, load, peek, save
from gamestate.dressup import default_world
from gamestate.history import Store
from gamestate.inspector.sources import new_source
from gamestate.tools.loading.loader import load_game
from tests.house import DOOR, HALL, LAMP, YARD, house
from tests.inspector.client import DRESSUP, RULES
from tests.inspector.games import UPGRADES

on_both_databases = pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)


@pytest.fixture
def database(request, tmp_path, rules_file):
    is_postgres = getattr(request, "param", None) == "postgres"
    database = (
        f"{request.getfixturevalue('postgres')}&password=hunter2" if is_postgres else tmp_path / "games.db"
    )
    with Store.open(database, load_game(rules_file).rules, start=house()) as store:
        store.dispatch(Pull(LAMP))
        store.dispatch(Tick(5))
    return database


def reopened(database, rules_file):
    return Store.open(database, load_game(rules_file).rules)


@pytest.mark.parametrize("name", ["slot.gsave", "slot.json"])
def test_a_save_changes_only_when_asked_and_keeps_its_form_and_summary(api_on, tmp_path, name):
    path = tmp_path / name
    save(house(), path, summary={"title": "Evening"})
    before = path.read_bytes()
    api = api_on(path)
    assert api.play(Pull(LAMP))["state"]["unsaved"]
    assert path.read_bytes() == before
    assert not api.post("save")["unsaved"]
    assert load(path).setting(LAMP, "on") is True
    assert (path.read_bytes()[:1], peek(path).summary) == (before[:1], {"title": "Evening"})


def test_moves_that_end_where_they_began_are_unsaved_too(api):
    assert api.play(Leave(HALL, "N"), Leave(YARD, "S"))["state"]["unsaved"]
    assert api.session.world == house()


def test_a_request_cannot_choose_where_to_save(api, tmp_path):
    api.post("save", 400, path=str(tmp_path / "other.gsave"))
    assert not (tmp_path / "other.gsave").exists()


def test_a_save_that_the_game_has_written_meanwhile_is_replaced_only_on_request(api, tmp_path):
    theirs = house().apply(Set(GAME, "score", 1))
    save(theirs, tmp_path / "game.gsave")
    assert api.post("save", 409)["type"] == "FileChanged"
    assert load(tmp_path / "game.gsave") == theirs
    api.post("save", overwrite=True)
    api.post("save")
    assert load(tmp_path / "game.gsave") == house()


def test_a_failed_save_is_an_error_and_play_stays_unsaved(api, tmp_path):
    api.play(Pull(LAMP))
    (tmp_path / "game.gsave").unlink()
    (tmp_path / "game.gsave").mkdir()
    assert "cannot write" in api.post("save", 422, overwrite=True)["message"]
    assert api.get("state")["unsaved"]


def test_a_new_world_saves_under_a_name_that_is_free(tmp_path, rules_file, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "inspected.gsave").write_text("mine")
    new_source(house(), load_game(rules_file)).save()
    assert (tmp_path / "inspected.gsave").read_text() == "mine"
    assert load(tmp_path / "inspected-2.gsave") == house()


def test_a_database_shows_its_history_and_play_leaves_it_alone(api_on, database):
    before = database.read_bytes()
    api = api_on(database)
    assert [entry["event"]["type"] for entry in api.get("steps")["steps"]] == ["Pull", "Tick"]
    assert api.get("why", id=str(LAMP))["settings"][0]["entry"]["step"] == 1
    api.post("undo")
    api.play(Pull(DOOR))
    api.post("switch", line="main")
    api.session.source.close()
    assert database.read_bytes() == before


@on_both_databases
def test_saving_to_a_database_keeps_the_new_steps_and_lines(api_on, database, rules_file):
    api = api_on(database)
    api.post("undo")
    for event in (Pull(DOOR), Tick(1)):
        api.play(event)
        api.post("save")
    with reopened(database, rules_file) as store:
        assert store.world == api.session.store.world
        assert [line.length for line in store.lines()] == [2, 3]


@on_both_databases
def test_a_conflict_in_a_database_loses_neither_players_moves(
    api_on, database, rules_file, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    api = api_on(database)
    api.play(Pull(DOOR))
    with reopened(database, rules_file) as store:
        store.dispatch(Tick(1))
    refusal = api.post("save", 409, overwrite=True), api.get("state")
    assert refusal[0]["type"] == "Conflict"
    (tmp_path / "inspected.gsave").write_text("mine")
    state = api.post("save-aside")
    assert (state["saves_to"], state["unsaved"]) == (str(tmp_path / "inspected-2.gsave"), False)
    assert load(state["saves_to"]) == api.session.store.world
    assert "hunter2" not in str([state, *refusal])
    with reopened(database, rules_file) as store:
        assert (store.world.clock, store.world.setting(DOOR, "open")) == (6, False)


@pytest.mark.parametrize("kind", ["save", "database"])
def test_an_old_version_is_upgraded_in_memory_only(api_on, database, rules_file, tmp_path, kind):
    save(house(), tmp_path / "old.gsave")
    path = database if kind == "database" else tmp_path / "old.gsave"
    before = path.read_bytes()
    rules_file.write_text(RULES + UPGRADES)
    api = api_on(path)
    assert api.get("record", id="game")["record"]["settings"] == {"upgraded": True}
    assert (api.get("state")["upgraded"], api.get("state")["unsaved"]) == ([1, 2], False)
    api.get("steps")
    api.session.source.close()
    assert path.read_bytes() == before


def test_a_game_that_is_up_to_date_is_not_called_upgraded(api_on, database, api):
    games = api, api_on(database), api_on(default_world(), DRESSUP)
    assert [opened.get("state")["upgraded"] for opened in games] == [None, None, None]


@on_both_databases
def test_a_database_is_unsaved_while_it_lacks_a_move(api_on, database):
    api = api_on(database)
    assert [api.post(move)["unsaved"] for move in ("undo", "redo")] == [False, False]
    assert api.play(Leave(HALL, "N"), Leave(YARD, "S"))["state"]["unsaved"]
    api.post("undo")
    assert not api.post("save")["unsaved"]


@on_both_databases
def test_saving_to_a_game_that_was_deleted_fails_and_play_stays_unsaved(api_on, database):
    api = api_on(database)
    api.play(Pull(DOOR))
    Store.delete(database, "default")
    assert "Nothing was saved" in api.post("save", 409)["message"]
    assert api.get("state")["unsaved"]


def test_undo_stops_at_an_upgrade_and_goto_only_reads_the_steps_before_it(api_on, database, rules_file):
    rules_file.write_text(RULES + UPGRADES)
    api = api_on(database)
    assert not api.get("state")["can_undo"]
    assert "Step 3 upgraded the game" in api.post("undo", 409)["message"]
    assert (api.post("goto", step=1)["position"], api.post("undo")["position"]) == (1, 0)
    assert api.get("record", id=str(LAMP))["record"]["settings"] == {"on": False}
    api.post("dispatch", 409, event=Pull(LAMP))
    api.post("edit", 409, id=str(LAMP), name="on", text="true")
    assert api.post("goto", step=3)["read_only"] is None
