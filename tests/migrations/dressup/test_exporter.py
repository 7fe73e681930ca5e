import random

import pytest

from gamestate import (
    GAME,
    Carried,
    Define,
    Door,
    Flip,
    Go,
    Make,
    MakePlace,
    Move,
    Placed,
    PlayAs,
    Pull,
    Remove,
    Retemplate,
    Say,
    Set,
    SetAside,
    SetWay,
    Symbol,
    Wait,
    WorldBuilder,
)
from gamestate.dressup import default_world, grid_world, rules
from migrations.dressup import ExportError, export_save, import_save
from tests.dressup.walking import play
from tests.legacy.loading import load
from tests.legacy.played import FEATURES, played_state
from tests.legacy.saves import cell, in_castle, lever, passage, save, thing, trapdoor, world

from .trips import assert_same, exported, square, without_ids

D4, SHELL, FRIEND = square("D4"), square("A1").child("shell", 1), Symbol("person(p1)")
TRAP, OTHER_TRAP = (square(name).child("castle", "N").child("room", 3) for name in ("E4", "E6"))
DEEP, OTHER_DEEP = square("C4").child("underwater"), square("D6").child("underwater")
NEW_GAME = import_save({"background": {"kind": "none", "things": []}}).world


def state_after(*commands):
    return exported(NEW_GAME.apply(*commands))


@pytest.mark.parametrize("seed", range(25))
def test_after_any_walk_the_export_is_a_settled_save_with_the_friend_in_the_same_place(seed):
    features = [name for name in FEATURES if name != "full background"]
    walked, rng = import_save(played_state(seed, features)).world, random.Random(seed)
    for _ in range(20):
        walked = rng.choice([step.after for step in rules.steps(walked)] or [walked])
    state = exported(walked)
    assert_same(load(state), state)
    assert import_save(state).world.friend.at == walked.friend.at


def test_things_that_are_changed_moved_made_and_removed_are_exported_live():
    second, third = square("A1").child("shell", 2), square("A1").child("shell", 3)
    state = state_after(Set(SHELL, "x", 1.5), Move(second, Placed(DEEP)), Remove(third), Make("pine", D4))
    cells = state["world"]["cells"]
    assert (len(cells["0,0"]["things"]), cells["0,0"]["things"][0]["x"]) == (7, 1.5)
    assert [shell["shape"] for shell in state["world"]["off"]["underwater"]] == ["conch"]
    assert_same([thing("pine", seed=1, tiers=6)], without_ids(cells["3,3"]["things"]))


def test_a_new_lever_and_its_door_are_wired_by_a_new_uid():
    state = state_after(Make("trapdoor", D4), Make("lever", D4, {"works": [D4.child("trapdoor", 1)]}))
    door, made = state["world"]["cells"]["3,3"]["things"]
    assert made["works"] == [door["uid"]]


@pytest.mark.parametrize("room", [TRAP, OTHER_TRAP])
def test_the_copy_that_changed_is_written(room):
    state = state_after(
        Flip(room.child("lever", "L")), Make("rock", room), Set(room.child("pit", 2), "there", False)
    )
    assert (state["background"]["castleLeverL_3N"], state["background"]["castlePitOn2_3N"]) == (False, False)
    assert len(state["world"]["off"]["castleroom:N:3"]) == 1


def test_two_copies_of_a_setting_that_changed_differently_become_a_squares_own():
    again = import_save(
        state_after(Set(TRAP, "wiring", "random"), Set(OTHER_TRAP, "wiring", "reversed"))
    ).world
    assert [again.setting(room, "wiring") for room in (TRAP, OTHER_TRAP)] == ["random", "reversed"]


def test_a_shared_list_has_the_things_of_every_place_that_shows_it():
    state = state_after(Make("kelp", DEEP), Make("kelp", OTHER_DEEP), Make("coral", OTHER_DEEP))
    assert [each["kind"] for each in state["world"]["off"]["underwater"]] == ["kelp", "kelp", "coral"]


@pytest.mark.parametrize("kind", ["lever", "boulder_lever"])
def test_a_lever_that_is_back_where_it_was_leaves_an_absent_key_absent(kind):
    pull = Pull(square("A1").child("castle", "N").child("room", 1).child(kind, "L"))
    back = exported(play(import_save(in_castle(["trap"], 1)).world, pull, pull))
    assert not back["background"].keys() & {"castleLeverL_1N", "castleBoulderL_1N"}


@pytest.mark.parametrize("settings", [{}, {"castleLeverL_3N": False}, {"instEdit": "instance"}])
@pytest.mark.parametrize("at", [D4, TRAP, OTHER_TRAP])
def test_two_copies_of_a_room_that_changed_in_different_settings_are_not_blended(settings, at):
    levers = [room.child("lever", side) for room in (TRAP, OTHER_TRAP) for side in "LR"]
    played = import_save({"background": settings}).world.apply(Go(at), Flip(levers[0]), Flip(levers[3]))
    again = import_save(exported(played)).world
    assert [again.setting(id, "on") for id in levers] == [played.setting(id, "on") for id in levers]


def test_a_new_place_that_shows_a_shared_list_does_not_empty_it():
    lakes = save(
        world({"0,0": cell("lake"), "1,0": cell("lake")}, cols=3, off={"underwater": [thing("kelp")]})
    )
    new, deep = square("C1"), square("C1").child("underwater")
    made = MakePlace(new, "place(lake)"), MakePlace(deep, "place(underwater)")
    grown = import_save(lakes).world.apply(*made, SetWay(new, "in", deep), SetWay(deep, "out", new))
    assert_same(lakes["world"]["off"], exported(grown, ids=False)["world"]["off"])


def test_a_default_that_was_redefined_is_exported_or_refused():
    bare = import_save(world({"0,0": cell("forest", things=[{"kind": "pine"}])})).world
    redefined = bare.apply(Define("pine", {"tiers": 2}), Define("place(forest)", {"wet": True}))
    cells = exported(redefined, ids=False)["cells"]
    assert (cells["0,0"]["things"], cells["0,0"]["wet"]) == ([{"kind": "pine", "tiers": 2}], True)
    with pytest.raises(ExportError, match="wet"):
        state_after(Define("place(underwater)", {"wet": True}))


MOUTH, DOOR, PULLED = (square("A1").child(kind, 1) for kind in ("passage", "trapdoor", "lever"))
NAMESAKE = square("B1").child("trapdoor", 1)


def furnished():
    near = passage(uid="pa", twin="pb", dest={"world": "w1", "key": "1,0", "kind": "sea"}, open=False)
    far = passage(uid="pb", twin="pa", dest={"world": "w1", "key": "0,0", "kind": "forest"}, x=7, z=300)
    things = [near, trapdoor("da"), lever("da")], [far, trapdoor("da")]
    return save(world({"0,0": cell("forest", things=things[0]), "1,0": cell("sea", things=things[1])}))


@pytest.mark.parametrize(
    ("command", "at_fault"),
    [
        (Set(MOUTH, "open", False), MOUTH),
        (Move(MOUTH, Placed(square("B1"))), MOUTH),
        (SetWay(square("A1"), "passage 1", None), MOUTH),
        (Move(NAMESAKE, Placed(square("A1"))), NAMESAKE),
        (Set(DOOR, "open", 1), DOOR),
        (Set(PULLED, "works", None), PULLED),
    ],
    ids=str,
)
def test_a_thing_that_would_come_back_with_another_meaning_is_refused(command, at_fault):
    with pytest.raises(ExportError) as caught:
        exported(import_save(furnished()).world.apply(command))
    assert [address for address, _ in caught.value.faults] == [at_fault]


def test_a_passage_is_open_whatever_members_it_has_and_the_player_arrives_at_its_twin():
    state = exported(play(import_save(furnished()).world, "passage 1"), ids=False)
    assert (state["background"]["figX"], state["background"]["figY"]) == (7, 10)
    assert_same(furnished()["world"]["cells"], state["world"]["cells"])


def test_a_friend_in_an_inside_that_is_also_on_the_map_is_exported_to_that_square():
    state = save(world({"0,0": cell("campsite"), "1,0": cell("tent", tent=2)}))
    assert exported(play(import_save(state).world, "tent 2"))["world"]["at"] == "1,0"


def test_going_from_room_to_room_leaves_an_absent_square_absent():
    state = exported(play(import_save({"background": {"kind": "castleroom", "castleRoom": 3}}).world, "out"))
    assert state["background"]["castleRoom"] == 1
    assert not state["world"].keys() & {"at", "tpl", "applied"}


def test_squares_and_ways_that_are_added_or_removed_are_exported():
    new = square("F4")
    cells = state_after(
        MakePlace(new, "place(lake)"),
        SetWay(square("E4"), "E", new),
        SetWay(square("C3"), "N", None),
        Remove(square("E1")),
    )["world"]["cells"]
    assert cells["5,3"] == {"kind": "lake", "ways": [], "things": []}
    assert (cells["4,3"]["ways"], cells["2,2"]["crossN"], "4,0" in cells) == (
        ["E", "S", "SW", "W"],
        False,
        False,
    )


def test_a_new_world_and_a_link_to_it_are_exported():
    moon = square("A1", "moon")
    made = (
        MakePlace(moon.owner, "world", {"cols": 1, "rows": 1, "start": moon}),
        MakePlace(moon, "place(desert)"),
    )
    state = state_after(*made, SetWay(square("F5"), "E", moon), Go(moon))
    assert (state["world"]["id"], state["world"]["name"], state["world"]["at"]) == ("w2", "moon", "0,0")
    assert state["worldsAway"]["w1"]["cells"]["5,4"]["links"] == {"E": {"world": "w2", "key": "0,0"}}


def test_playing_as_someone_else_swaps_person_look_and_place():
    state = save(world({"0,0": cell("forest"), "1,0": cell("sea")})) | {"hair": {"style": "long"}}
    place = {"world": "w1", "key": "1,0", "x": 7, "y": 8}
    state["peopleAway"]["p2"] = {"id": "p2", "name": "Bo", "look": {"hair": {"style": "bun"}}, "place": place}
    after = exported(
        import_save(state).world.apply(PlayAs("person(p2)"), Retemplate(FRIEND, "person(costume(cat))"))
    )
    assert (after["person"]["name"], after["hair"], after["background"]["kind"]) == (
        "Bo",
        {"style": "bun"},
        "sea",
    )
    assert after["peopleAway"].keys() == {"p1"}
    assert after["peopleAway"]["p1"]["look"] == {"hair": {"style": "long"}, "costume": {"kind": "cat"}}
    assert after["peopleAway"]["p1"]["place"]["key"] == "0,0"


def test_a_bare_world_becomes_a_whole_save_once_it_must_hold_a_player():
    bare = world({"0,0": cell("castle")})
    assert exported(play(import_save(bare).world, "in"))["state"]["background"]["kind"] == "castleroom"


@pytest.mark.parametrize("made", [default_world(), grid_world(12, 2)])
def test_a_world_that_was_never_imported_is_exported_too(made):
    again = import_save(exported(made)).world
    assert again.friend.at == made.friend.at
    assert all(again.places[id].ways == place.ways for id, place in made.places.items())


@pytest.mark.parametrize(
    ("command", "at_fault"),
    [
        (Move(SHELL, SetAside()), SHELL),
        (Move(SHELL, Carried(FRIEND)), SHELL),
        (Move(SHELL, Placed(square("A4").child("chest", 1))), SHELL),
        (Move(SHELL, Placed(TRAP.owner)), SHELL),
        (Set(SHELL, "owner", FRIEND), SHELL),
        (Set(SHELL, "kind", "rock"), SHELL),
        (Set(GAME, "score", 1), GAME),
        (Set(DEEP, "visited", True), DEEP),
        (Set(D4, "ways", []), D4),
        (Set(TRAP, "wiring", "crossed"), TRAP),
        (Set(TRAP.child("pit", 1), "open", True), TRAP.child("pit", 1)),
        (Set("world(start)", "cols", 13), "world(start)"),
        (Remove(TRAP.child("lever", "L")), TRAP.child("lever", "L")),
        (Move(TRAP.child("pit", 1), Placed(D4)), TRAP.child("pit", 1)),
        (Make("hatch", D4), D4.child("hatch", 1)),
        (Make("person(friend)", DEEP), DEEP.child("person", 1)),
        (MakePlace(D4.child("cellar"), "place(cave)"), D4.child("cellar")),
        (MakePlace(square("Z1"), "place(sea)"), square("Z1")),
        (Retemplate(DEEP, "place(cave)"), DEEP),
        (Retemplate("world(start)", "place(sea)"), "world(start)"),
        (SetWay(D4, "down", DEEP), D4),
        (SetWay(D4, "N", square("A1")), D4),
        (SetWay(D4, "N", square("D3"), Door(SHELL)), D4),
        (SetWay(TRAP, "out", None), TRAP),
        (SetWay(D4, "in", None), D4),
    ],
    ids=str,
)
def test_what_the_old_format_cannot_hold_is_refused_by_address(command, at_fault):
    with pytest.raises(ExportError) as caught:
        state_after(command)
    assert str(at_fault) in [str(address) for address, _ in caught.value.faults]
    assert str(at_fault) in str(caught.value)


def test_waiting_commands_a_wide_grid_and_another_game_are_refused():
    builder = WorldBuilder()
    builder.play_as(builder.make("person", builder.place("house(hall)", "room")))
    others = NEW_GAME.apply(Wait(5), Say("later")), grid_world(13, 1), builder.build(), WorldBuilder().build()
    for other in others:
        with pytest.raises(ExportError):
            export_save(other)
