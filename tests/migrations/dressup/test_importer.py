import copy
import json
from pathlib import Path

import pytest
from hypothesis import given, settings

from gamestate import Door, Leave, Open, Placed, Pull, Remove, SetAside, Symbol, dumps
from gamestate.dressup import default_world, rules
from gamestate.dressup.legacy.maps import old_default_world
from migrations.dressup import LegacyError, export_save, import_save, importer
from tests.dressup.walking import places_reached
from tests.legacy.loading import load
from tests.legacy.older import early_state, older_forms, older_state, unequal_copies
from tests.legacy.places import INSIDES
from tests.legacy.played import played_saves
from tests.legacy.saves import (
    cell,
    containers,
    fallen_rock,
    lever,
    passage,
    plate,
    save,
    thing,
    trapdoor,
    world,
)

from .trips import assert_same, exported, round_trip, square, without_ids

OLDER = older_forms() | unequal_copies()
EXAMPLE = Path(__file__).parents[3] / "examples" / "legacy-save.json"


def row(*cells, **fields):
    return world({f"{col},0": each for col, each in enumerate(cells)}, **fields)


@settings(max_examples=60)
@given(played_saves())
def test_a_played_save_comes_back_exactly_and_is_not_touched(document):
    before = copy.deepcopy(document)
    assert_same(before, round_trip(document))
    assert_same(before, document)


def test_the_old_games_own_files_come_back_exactly(shared):
    for path in (shared / "data" / "world-default.json", *(shared / "data" / "saves").glob("*.json")):
        assert_same(json.loads(path.read_text()), round_trip(path))


def test_the_default_worlds_things_get_the_published_addresses(shared):
    published = json.loads((shared / "data" / "published-world.json").read_text())["addresses"]["things"]
    imported = import_save(shared / "data" / "world-default.json")
    assert sorted(str(id) for ids in imported.ids.values() for id in ids) == sorted(published)
    assert dumps(imported.world) == dumps(import_save(shared / "data" / "world-default.json").world)


def test_a_save_with_no_world_gets_the_default_one_and_a_player_at_its_start():
    imported, default = import_save({"background": {"kind": "none"}}).world, default_world()
    assert imported.friend.at == square("D4")
    assert list(imported) == list(default)
    assert all(imported.places[id].ways == place.ways for id, place in default.places.items())


def test_the_default_world_here_is_the_old_games(shared):
    old = json.loads((shared / "data" / "world-default.json").read_text())
    assert_same(old, round_trip({"background": {}})["world"])
    assert_same(old["cells"], exported(default_world(), ids=False)["state"]["world"]["cells"])


@pytest.mark.parametrize("name", OLDER)
def test_an_older_form_comes_back_as_the_old_game_would_load_it(name):
    old, loaded = OLDER[name]
    assert_same(loaded, round_trip(old))
    assert bool(import_save(old).report.upgraded) == (old != loaded)


@pytest.mark.parametrize("container", containers({}))
def test_every_container_gives_the_same_records(container):
    state = save(row(cell("forest", things=[thing("rock")])))
    assert list(import_save(containers(state)[container]).world) == list(import_save(state).world)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_file_is_read_in_any_of_jsons_encodings(encoding, tmp_path):
    state = save(row(cell("forest", name="Zoë’s")))
    (tmp_path / "old.json").write_text(json.dumps(state, ensure_ascii=False), encoding=encoding)
    assert_same(state, round_trip(tmp_path / "old.json"))


def test_the_shown_places_things_are_counted_once():
    imported = import_save(
        save(row(cell("house"), off={"livingroom": [lever()]}), inside=("livingroom", None))
    )
    assert imported.ids == {("livingroom", 0): [square("A1").child("livingroom").child("lever", 1)]}
    assert imported.report.things == 1


def test_shared_settings_are_copied_to_each_place_that_showed_them_and_shared_things_are_not():
    castles = cell("castle"), cell("castle"), cell("castle", own={"castleLeverL_3N": None})
    state = save(
        row(*castles, off={"castleroom:N:3": [fallen_rock("N:3:1")]}), settings={"castleLeverL_3N": False}
    )
    imported = import_save(state)
    rooms = [square(name).child("castle", "N").child("room", 3) for name in ("A1", "B1", "C1")]
    assert (
        imported.ids["castleroom:N:3", 0]
        == [rock := rooms[0].child("rock", 1)]
        == imported.world.find("rock")
    )
    assert [imported.world.setting(room.child("lever", "L"), "on") for room in rooms] == [True, True, False]
    assert imported.world.setting(rock, "pit") == rooms[0].child("pit", 2)
    assert tuple(str(room.owner) for room in rooms) in [note.addresses for note in imported.report.copied]


def test_numbered_parts_that_are_not_rooms_belong_to_the_castle():
    keys = {"castleCat3FurN": "#111111", "castleBones4Ndungeon1": 7, "castleHallDoor2_1N": "5"}
    imported, castle = (
        import_save(save(row(cell("castle")), settings=keys)).world,
        square("A1").child("castle", "N"),
    )
    assert imported.setting(castle, "cat_3_fur") == "#111111"
    assert imported.setting(castle.child("room", 4), "bones_dungeon1") == 7
    assert imported.setting(castle.child("room", 2), "door_1") == 5


@pytest.mark.parametrize("key", ["castleroom:M:2", "castleroom:N:9", "tent:3", "treeroom:2", "hutbed", "a(b"])
def test_what_no_square_shows_goes_elsewhere(key):
    state = save(row(cell("castle"), cell("campsite"), off={key: [thing("rock")]}))
    [rock] = import_save(state).ids[key, 0]
    assert str(rock).startswith("world(start)(elsewhere(")
    assert_same(state, round_trip(state))


def test_an_inside_on_the_map_is_a_square_whose_rule_works():
    state = save(row(cell("castleroom", castleRoom=3), cell("castle")))
    step = rules.step(import_save(state).world, Pull(square("A1").child("lever", "R")))
    assert exported(step.after)["background"]["castleLeverR_3N"] is False


def test_a_tree_room_on_the_map_has_its_ladders_and_bridges_and_its_own_hatch():
    imported, lone = import_save(save(row(cell("treeroom", inside=3), cell("treehouse")))).world, square("A1")
    ways = {way.dir: (way.to.name, way.via) for way in imported.places[lone].ways if "picture" not in way.dir}
    assert ways == {"bridge 4": (4, Open()), "down": (1, Door(lone.child("hatch")))}


@pytest.mark.parametrize("kind", INSIDES)
def test_a_second_square_of_a_kind_is_built_as_a_first_one_is(kind):
    first, second = (import_save(row(cell(before), cell(kind))).world for before in ("sea", kind))
    assert first.under(square("B1")) == second.under(square("B1"))
    assert all(first[id] == second[id] for id in first.under(square("B1")))


@pytest.mark.parametrize(("is_own", "up"), [(False, [True, True]), (True, [True, False])])
def test_a_lever_pulled_in_the_old_game_comes_back_pulled_wherever_that_game_shows_it_so(is_own, up):
    old = export_save(default_world())
    state = old["state"]
    holder = state["world"]["cells"]["4,3"].setdefault("own", {}) if is_own else state["background"]
    holder["castleLeverL_3N"] = False
    world = import_save(old).world
    assert [world.setting(f"{square(at)}(castle(N))(room(3))(lever(L))", "on") for at in ("E4", "E6")] == up


def test_a_world_is_named_by_its_name_or_else_its_id():
    names = {"w2": "moon", "w3": "moon", "w4": "", "w5": "w2", "w6": "half \ud83d"}
    away = [row(cell("sea"), id=id, name=name) for id, name in names.items()]
    imported = import_save(save(row(cell("forest")), away=away)).world
    assert {id.name for id in imported.find("world")} == {"start", "moon", "w3", "w4", "w5", "w6"}


def test_deleting_a_thing_changes_the_meaning_of_no_other():
    imported = import_save(
        save(row(cell("forest", things=[trapdoor("da"), trapdoor("db"), lever("dx", "db")])))
    )
    first, second, pulled = (imported.ids["0,0", index][0] for index in range(3))
    assert list(imported.world.setting(pulled, "works")) == [second]
    assert [note.addresses for note in imported.report.dangling] == [(str(pulled),)]
    after = rules.step(imported.world.apply(Remove(first)), Pull(pulled)).after
    assert_same(
        [trapdoor("db", open=True), lever("dx", "db", on=True)],
        without_ids(exported(after))["background"]["things"],
    )


def test_linked_passages_are_ways_and_name_each_other():
    near = passage(
        uid="pa", twin="pb", dest={"world": "w1", "off": "underwater", "kind": "underwater", "from": "2,0"}
    )
    far = passage(uid="pb", twin="pa", dest={"world": "w1", "key": "0,0", "kind": "forest"})
    state = save(row(cell("forest", things=[near]), cell("lake"), cell("lake"), off={"underwater": [far]}))
    imported, mouth, deep = (
        import_save(state).world,
        square("A1").child("passage", 1),
        square("C1").child("underwater"),
    )
    assert imported.setting(mouth, "twin") == deep.child("passage", 1)
    assert imported.way(square("A1"), "passage 1").via == Door(mouth)
    assert rules.step(imported, Leave(square("A1"), "passage 1")).after.friend.at == deep
    assert rules.available(imported.apply(Remove(mouth))) == []


def test_other_people_stand_on_their_squares_or_are_set_aside():
    state = save(row(cell("forest"), cell("sea")))
    places = {
        "p2": {"world": "w1", "key": "1,0", "x": 1, "y": 2},
        "p3": None,
        "p4": {"world": "w9", "key": "0,0"},
    }
    state["peopleAway"] = {
        id: {"id": id, "look": {"costume": {"kind": "ninja"}}, "place": at} for id, at in places.items()
    }
    imported = import_save(state)
    people = [imported.world[f"person({id})"] for id in places]
    assert [person.where for person in people] == [Placed(square("B1")), SetAside(), SetAside()]
    assert {person.template for person in people} == {"person(costume(ninja))"}
    assert [note.addresses for note in imported.report.dangling] == [("person(p4)",)]


@pytest.mark.parametrize("kind", ["person", "hatch", "pit", "place", "world", "house", "3", "", "a(b)"])
def test_a_thing_of_any_kind_is_only_a_thing(kind):
    state = save(row(cell("treehouse", things=[thing(kind, legacy=1)])))
    imported = import_save(state).world
    assert imported.find("person") == [Symbol("person(p1)")]
    assert all(isinstance(event, Leave) for event in rules.available(imported))
    assert_same(state, round_trip(state))


def test_the_report_lists_edited_scripts_and_later_members_as_unread():
    state = save(row(cell("forest"))) | {"scripts": {"on": True, "rooms": {"TrapRoom": "…"}}, "weather": {}}
    report = import_save(state).report
    assert "TrapRoom" in str(report)
    assert "weather" in json.dumps(report.to_data()["kept"])


def test_every_place_on_the_examples_maps_can_be_walked_to():
    imported = import_save(EXAMPLE).world
    assert places_reached(imported) >= {id for id in imported.find("place") if id.kind != "elsewhere"}
    assert_same(json.loads(EXAMPLE.read_text(encoding="utf-8")), exported(imported, ids=False))


def test_too_many_things_are_refused_before_any_is_made(monkeypatch):
    monkeypatch.setattr(importer, "MAX_THINGS", 5)
    with pytest.raises(LegacyError, match="over 5 things"):
        import_save(row(cell("lake"), cell("lake"), off={"underwater": [thing("kelp")] * 6}))


def test_a_square_outside_its_worlds_size_cannot_be_entered():
    state = save(row(cell("forest", ["E"]), cell("sea", ["W"]), cols=1.0))
    assert rules.available(import_save(state).world) == []
    assert_same(state, round_trip(state))


def test_the_report_names_what_is_carried_through_and_not_played():
    things = [thing("bee"), thing("rock"), plate(opens="W", shows=["gone"])]
    state = save(
        row(cell("spaceport", things=things), gravity=2), away=[row(cell("sea"), id="w2", name="moon")]
    )
    state |= {"weather": {"on": True}, "backpack": [7]}
    state["background"]["story"] = True
    report = import_save(state).report
    unplayed = " ".join(note.what for note in report.unplayed)
    for word in (
        "bee",
        "spaceport",
        "weather",
        "gravity",
        "world(moon)",
        "story",
        "opens W",
        "backpack",
    ):
        assert word in unplayed and word in str(report)
    assert "rock" not in unplayed
    assert "shows the thing gone" in report.dangling[0].what
    assert_same(state, round_trip(state))
    assert import_save(save(row(cell("forest", things=[thing("rock")])))).report.unplayed == []


@pytest.mark.parametrize("value", [None, 1.5, "x", [], [7], {"a": 1}, True], ids=repr)
def test_any_value_in_a_plate_an_item_or_the_backpack_comes_back(value):
    names = (
        "x",
        "seed",
        "uid",
        "lit",
        "opens",
        "shows",
        "works",
        "wants",
        "id",
        "what",
        "pack_entry",
        "legacy",
        "new",
    )
    odd = [thing(kind, **{name: value}) for kind in ("plate", "item", "rock") for name in names]
    entries = [value, {"id": value}, *({"id": "gems", name: value} for name in ("t", "got", "new"))]
    entries += [{"id": "rock", "t": {name: value}} for name in (*names, "kind")]
    entries += [{"id": "gems", "t": {name: value}} for name in (*names, "kind")]
    state = save(row(cell("forest", things=odd), cell("sea"))) | {"backpack": entries}
    assert_same(state, round_trip(state))
    assert rules.available(import_save(state).world)


@pytest.mark.parametrize("seed", range(40))
def test_any_mix_of_older_settings_comes_back_as_the_old_game_would_load_it(seed):
    state = older_state(seed)
    assert_same(load(state), round_trip(state))


@pytest.mark.parametrize("layout", "ABCD")
@pytest.mark.parametrize("touch", [None, "thing", "name", "way", "kind"])
def test_an_early_default_world_is_replaced_unless_it_was_touched(layout, touch):
    state = early_state(layout, touch)
    assert_same(load(state, old_default_world()), round_trip(state))
