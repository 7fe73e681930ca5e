"""Any legal play goes to the old game and back unchanged."""

import json
import random
from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamestate import Fall, Flip, Go, Leave, Pull, Set, thaw
from gamestate.dressup import HOUSE_ROOMS, PickUp, PutDown, default_world, rules
from gamestate.dressup.templates import FIXTURES
from migrations.dressup import export_save, import_save
from tests.dressup.walking import play
from tests.legacy import events as old
from tests.legacy import old_game
from tests.legacy.later import later_state
from tests.legacy.loading import clone, load
from tests.legacy.places import thing_lists, worlds
from tests.legacy.played import FEATURES, played_state
from tests.legacy.saves import cell, passage, save, thing, world

from .trips import assert_same, square, without_ids

TRAPS = [square(name).child("castle", "N").child("room", 3) for name in ("E4", "E6")]
HOUSES = [square(name).child("house", 1) for name in ("E2", "E5")]
ROCKS = [square("A6").child("rock", n) for n in (1, 2, 3)]
REAL_SAVES = [
    "v0.0.429-backgrounds-crossing",
    "v0.0.429-things-lever",
    "v0.0.429-things-passage",
    "v0.0.490-dungeon",
]
NUMBERED_KINDS = ("place(castleroom)", "place(treeroom)", "place(tent)")
SHARED_KINDS = ("place(castleroom)", "place(treeroom)", "place(treetop)", "place(underwater)")


def there_and_back(world):
    return import_save(clone(export_save(world))).world


def things(world):
    return [
        id
        for id, each in world.instances.items()
        if each.template not in FIXTURES and not world.is_a(id, "person")
    ]


def old_things(document):
    """Every thing that the old game has, on a floor or in the backpack."""
    state = load(document)
    lying = [each for world in worlds(state).values() for things in thing_lists(world) for each in things]
    taken_off = [cell for world in worlds(state).values() for cell in world.get("unreachable", ())]
    lying += [each for cell in taken_off for each in cell.get("things", ())]
    return [*lying, *(entry.get("t", {}) for entry in state.get("backpack", ()))]


def described(world):
    """All that play depends on. The rest says how the save was spelled."""

    def settings_of(record):
        unplayed = ("legacy", "pack_entry")
        return {name: thaw(value) for name, value in record.settings.items() if name not in unplayed}

    def ways_of(place):  # a way to a numbered kind of place leads to the one that the save last showed
        ways = [way for way in place.ways if not way.dir.startswith("map ")]
        return {way.dir: (way.via, is_to_a_numbered_kind(place, way) or way.to) for way in ways}

    def is_to_a_numbered_kind(place, way):
        is_to_a_kind = way.dir.startswith(("picture", "window", "passage")) or way.dir in ("back", "out")
        is_numbered = way.to in world and world[way.to].template.startswith(NUMBERED_KINDS)
        return (is_to_a_kind and is_numbered and not place.template.startswith("place(castleroom)(")) or (
            is_numbered and way.dir.startswith("passage")
        )

    places = {
        str(id): [place.template, settings_of(place), ways_of(place), world.contents(id)]
        for id, place in world.places.items()
    }
    for place in places.values():
        place[3] = [id for id in place[3] if not world.is_a(id, "person")]
    return places | {
        str(id): [each.template, settings_of(each), each.where] for id, each in world.instances.items()
    }


def assert_comes_back(world):
    before, after = described(world), described(there_and_back(world))
    assert {id: each for id, each in before.items() if after.get(id) != each} == {
        id: each for id, each in after.items() if before.get(id) != each
    }


def route(world, goal):
    """The ways of a shortest walk, as far as the ways tell."""
    routes = {world.friend.at: []}
    for place in (waiting := [world.friend.at]):
        for way in world.places[place].ways:
            if way.to not in routes and world.passable(way):
                routes[way.to] = [*routes[place], way.dir]
                waiting.append(way.to)
    return routes.get(goal, [])


def random_play(world, rng, errands=7):
    """Legal moves alone. Each errand goes to loose things or to a shared room, and does a few things there."""
    rooms = [id for id in world.find("place") if world[id].template.startswith(SHARED_KINDS)]
    traps = [id for id in rooms if "trap" in world[id].template]
    for errand in range(errands):
        loose = [world.place_of(id) for id in things(world) if id.kind in ("rock", "net", "item")]
        goals = loose if errand % 3 == 0 else rng.choice([rooms, traps, world.find("place")])
        for dir in route(world, rng.choice(goals)) if goals else ():
            if (leave := Leave(world.friend.at, dir)) not in rules.available(world):
                break
            world = play(world, leave)
        for _ in range(rng.randint(2, 6)):
            by_kind = {}
            for step in rules.steps(world):
                by_kind.setdefault(type(step.event), []).append(step.after)
            kinds = [kind for kind in by_kind for _ in range(1 if kind in (Leave, Fall) else 4)]
            world = rng.choice(by_kind[rng.choice(kinds)]) if kinds else world
        yield world


def assert_invariants(document, seed):
    rng, world = random.Random(seed), import_save(document).world
    assert len(things(world)) == len(old_things(document))
    for _ in range(2):
        *_, played = random_play(world, rng)
        exported = clone(export_save(played))
        assert Counter(each["gamestateId"] for each in old_things(exported)) == Counter(
            map(str, things(played))
        )
        assert_comes_back(played)
        world = import_save(exported).world
        assert_same(exported, clone(export_save(world)))
        assert len(things(import_save(export_save(played, ids=False)).world)) == len(things(played))


@pytest.mark.parametrize("name", REAL_SAVES)
@settings(max_examples=3)
@given(seed=st.integers(0, 10**6))
def test_play_on_a_real_save_exports_each_thing_once_and_comes_back_the_same(shared, name, seed):
    assert_invariants(json.loads((shared / f"data/saves/{name}.json").read_text(encoding="utf-8")), seed)


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_so_does_play_on_a_made_up_save(seed):
    features = [name for name in FEATURES if name != "full background"]
    made_up = [played_state(seed, features), later_state(seed), export_save(default_world(), ids=False)]
    assert_invariants(made_up[seed % 3], seed)


def random_old_play(state, rng, moves=25):
    for _ in range(moves):
        by_kind = {}
        for event in old_game.offered(state):
            by_kind.setdefault(type(event), []).append(event)
        state = old_game.play(state, rng.choice(rng.choice(list(by_kind.values()))), rng) or state
    return state


@pytest.mark.parametrize("name", REAL_SAVES)
@settings(max_examples=3)
@given(seed=st.integers(0, 10**6))
def test_play_in_each_game_by_turns_keeps_every_id_and_all_that_was_done(shared, name, seed):
    rng, world = random.Random(seed), import_save(shared / f"data/saves/{name}.json").world
    for _ in range(2):
        *_, played = random_play(world, rng, errands=4)
        state = random_old_play(load(clone(export_save(played))), rng)
        imported = import_save(clone(state))
        world, marks = imported.world, [each.get("gamestateId") for each in old_things(state)]
        assert len(things(world)) == len(marks) and not imported.report.renamed
        assert set(marks) - {None} == {str(id) for id in things(world) if id in played}
        assert_same(without_ids(state), load(export_save(world, ids=False)))
        assert_comes_back(world)


def carrying(*rocks):
    return play(default_world().apply(Go(square("A6"))), *map(PickUp, rocks))


def test_a_rock_left_in_each_of_two_shared_rooms_is_in_the_one_old_list_and_comes_back_to_its_room():
    left = carrying(*ROCKS[:2])
    for rock, room in zip(ROCKS, reversed(TRAPS), strict=False):
        left = play(left.apply(Go(room)), PutDown(rock))
    assert len(export_save(left)["state"]["world"]["off"]["castleroom:N:3"]) == 2
    assert [there_and_back(left).place_of(rock) for rock in ROCKS[:2]] == TRAPS[::-1]


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_a_shared_list_keeps_its_order_though_its_things_lie_in_several_places(order):
    left = carrying(*ROCKS)
    for rock, room in zip(ROCKS, [*TRAPS, TRAPS[0]], strict=True):
        left = play(left.apply(Go(room)), PutDown(rock))
    document = export_save(left.apply(Go(square("A6"))))
    off = document["state"]["world"]["off"]
    off["castleroom:N:3"] = [off["castleroom:N:3"][index] for index in order]
    back = import_save(document).world
    assert_same(without_ids(document), export_save(back, ids=False))
    assert_comes_back(play(back.apply(Go(TRAPS[0])), PickUp(ROCKS[0]), PutDown(ROCKS[0])))


@pytest.mark.parametrize(
    ("at", "inside", "expected"),
    [("0,0", None, "A1"), ("3,0", None, "C1"), ("2,0", ("underwater", None), "C1")],
)
def test_an_unmarked_list_lies_in_the_players_place_or_the_nearest(at, inside, expected):
    cells = {"0,0": cell("lake"), "2,0": cell("lake"), "3,0": cell("forest")}
    imported = import_save(save(world(cells, off={"underwater": [thing("kelp")]}), at, inside))
    deep = square(expected).child("underwater")
    assert imported.ids == {("underwater", 0): [deep.child("kelp", 1)]}
    assert (str(deep),) in [note.addresses for note in imported.report.copied]


def test_a_linked_passage_leads_to_the_copy_of_the_place_that_has_its_twin():
    near = passage(
        uid="a", twin="b", dest={"world": "w1", "off": "underwater", "kind": "underwater", "from": "2,0"}
    )
    far = passage(uid="b", twin="a", dest={"world": "w1", "key": "0,0", "kind": "forest"})
    cells = {"0,0": cell("forest", things=[near]), "1,0": cell("lake"), "2,0": cell("lake")}
    imported = import_save(save(world(cells, off={"underwater": [far]}), "1,0", ("underwater", None))).world
    assert play(imported, "passage 1", "passage 1").friend.at == imported.friend.at


@pytest.mark.parametrize("pulled", [0, 1])
def test_a_lever_comes_back_pulled_in_its_own_castle_alone(pulled):
    before = play(default_world().apply(Go(TRAPS[pulled])), Pull(TRAPS[pulled].child("lever", "L")))
    after = there_and_back(there_and_back(before))
    assert [after.setting(room.child("pit", 1), "open") for room in TRAPS] == [pulled == 0, pulled == 1]
    assert export_save(after)["state"]["background"]["castleLeverL_3N"] is False


def test_a_lever_that_the_player_pulls_in_the_old_game_is_pulled_in_every_castle():
    before = play(default_world().apply(Go(TRAPS[0])), Pull(TRAPS[0].child("lever", "L")))
    state = old_game.play(old_game.play(export_save(before), old.Pull("L")), old.Pull("R"))
    after = import_save(state).world
    assert [after.setting(room.child("lever", side), "on") for room in TRAPS for side in "LR"] == [
        False,
        True,
    ] * 2


def test_a_boulder_that_is_carried_to_the_other_castle_still_belongs_to_its_own_pit():
    dropped = play(
        there_and_back(default_world()).apply(Go(TRAPS[0])), Pull(TRAPS[0].child("boulder_lever", "L"))
    )
    carried = play(dropped, PickUp(boulder := TRAPS[0].child("rock", 1)))
    assert_comes_back(carried)
    assert_comes_back(play(carried.apply(Go(TRAPS[1])), PutDown(boulder)))


def test_a_layout_that_one_copy_changed_stays_its_own():
    changed = default_world().apply(Set(square("E2"), "houses", 2), Flip(TRAPS[1].child("lever", "R")))
    after = there_and_back(changed.apply(Set(TRAPS[1].child("pit", 2), "open", True)))
    assert [after.has_way(square(name), "house 4") for name in ("E2", "E5")] == [False, True]


def test_added_insides_come_back_without_being_passed_again():
    assert square("D5").child("kitchen") in there_and_back(default_world(insides=HOUSE_ROOMS))


@pytest.mark.parametrize(
    "part", ["friend", "settings", "left_behind", "pits", "elsewhere", "castles", "insides", "copies"]
)
@pytest.mark.parametrize(
    "damage",
    [None, 7, [], {"w1": 7}, {"w1": {"4,5": {"houses": [None, []]}}}, {"at": "(", "trips": [["(", ""]]}],
    ids=repr,
)
def test_damaged_extras_lose_no_thing(part, damage):
    document = export_save(before := carrying(ROCKS[0]))
    document["state"]["background"]["gamestateIds"][part] = damage
    after = import_save(document).world
    assert things(after) == things(before)
    assert_same(without_ids(document), export_save(after, ids=False))
