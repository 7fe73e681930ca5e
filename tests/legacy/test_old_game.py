"""The second implementation against known facts of the old game."""

import json
import random

import pytest

from .cases import every_way
from .comparing import DRAWN, differences, mask
from .doors import doors
from .events import Door, FallPit, Passage, Pull, PullBoulder, PullHatch, PullThing, Way, WayOut
from .loading import completed, load
from .old_game import offered, play, visit
from .older import older_forms, unequal_copies
from .places import home_square
from .rules import commands, draw, wire
from .saves import cell, fallen_rock, in_castle, in_tree, lever, passage, save, thing, trapdoor, world
from .scenery import full_background
from .settings import CASTLES, DEFAULTS

N = CASTLES["N"]
CHANGED_BY_LOADING = older_forms() | unequal_copies()


@pytest.fixture
def real_saves(shared):
    found = [
        json.loads(path.read_bytes()) for path in sorted((shared / "data" / "saves").glob("*0.0.429*.json"))
    ]
    assert len(found) == 3
    return found


def test_draws_match_the_published_figures():
    found = [draw(seed, i) for seed in (1, 3, 42) for i in (0, 1)]
    known = [0.879127112, 0.187008254, 0.438495621, 0.868267759, 0.872883578, 0.761701303]
    assert found == pytest.approx(known, abs=1e-9)
    wirings = ["".join(wire("random", seed)) for seed in (1, 2, 3, 7, 11, 42, 999)]
    assert wirings == ["RL", "RR", "LR", "LL", "RR", "RR", "LR"]


def test_138_of_the_default_worlds_140_ways_can_be_walked(shared):
    default = json.loads((shared / "data" / "world-default.json").read_bytes())
    ways = [(state, event) for state, event in every_way(default) if event in offered(state)]
    assert len(ways) == 140
    dead = {(state["world"]["at"], event.direction) for state, event in ways if play(state, event) is None}
    assert dead == {("1,3", "NW"), ("1,5", "S")}


def test_real_saves_load_unchanged_and_have_the_defaults(real_saves):
    for document in real_saves:
        state = document["state"]
        assert differences(completed(load(document)), state) == []
        background = state["background"]
        assert {key for key in DEFAULTS if differences(DEFAULTS[key], background[key])} <= {"kind", "figX"}
        castle_keys = [
            {key for key in keys if key.startswith("castle")} for keys in (background, full_background())
        ]
        assert castle_keys[0] == castle_keys[1]


@pytest.mark.parametrize("name", CHANGED_BY_LOADING)
def test_loading_upgrades_and_reconciles(name):
    old, new = CHANGED_BY_LOADING[name]
    assert differences(load(old), new) == []


def test_the_home_is_here_then_beside_then_first_by_rows_then_off():
    cells = {"2,2": cell("house"), "0,1": cell("sea"), "3,0": cell("sea"), "0,0": cell("beach")}
    state = save(world(cells | {"1,2": cell("beach"), "3,2": cell("beach")}))
    homes = [home_square(visit(state, kind)) for kind in ("house", "beach", "sea", "desert")]
    assert homes == ["2,2", "3,2", "3,0", None]


def test_the_first_pull_writes_false_and_opens_a_pit_to_its_dungeon():
    state = in_castle(N, 3, {"castleLeverWire3N": "reversed"})
    assert commands(state, Pull("L")) == [("Flip", "L"), ("SetPit", 1, True)]
    assert play(state, FallPit(1)) is None
    pulled = play(state, Pull("L"))
    assert differences(pulled, state) == ["$.background.castleLeverL_3N: False only on the left"]
    assert play(pulled, FallPit(0)) is None
    assert play(pulled, FallPit(1))["background"]["castleRoom"] == 5


def test_a_boulder_covers_its_pit_until_lifted_and_the_off_entry_goes_with_it():
    dropped = play(in_castle(N, 3, {"castleLeverL_3N": False}), PullBoulder("L"))
    seed = dropped["background"]["castleBoulderSeed0_3N"]
    assert dropped["world"]["off"] == {"castleroom:N:3": [fallen_rock("N:3:0", seed=seed * 7)]}
    assert FallPit(0) not in offered(dropped)
    lifted = play(dropped, PullBoulder("L"))
    assert (lifted["world"]["off"], lifted["background"]["castleBoulderL_3N"]) == ({}, False)
    assert FallPit(0) in offered(lifted)


def test_a_lift_leaves_rocks_that_were_moved_away():
    rocks = [fallen_rock("N:3:1", 1, moved=31), fallen_rock("N:3:1", 2, moved=30)]
    assert play(in_castle(N, 3, things=rocks), PullBoulder("R"))["background"]["things"] == rocks[:1]


@pytest.mark.parametrize(
    ("room", "out", "target"),
    [
        (1, "auto", 0),
        (2, "auto", 1),
        (5, "auto", 3),
        (5, "none", 3),
        (1, "none", -1),
        (2, "6", -1),
        (4, "2", 2),
    ],
)
def test_ways_out_follow_the_table(room, out, target):
    assert commands(in_castle(N, room, {f"castleOut{room}N": out}), WayOut(room)) == [("GoRoom", target)]


def test_default_doors_are_the_known_ones():
    assert doors(in_castle(N, 1)) == {Door("side", 2): ("castleroom", 2), Door("side", 3): ("castleroom", 3)}
    assert doors(in_castle(N, 2)) == {Door("arch", 3): ("castleroom", 3)}
    assert doors(in_tree(1)) == {
        Door("down"): ("treehouse", None),
        Door("up", 3): ("treeroom", 3),
        Door("bridge", 2): ("treeroom", 2),
        Door("picture", 1): ("lake", None),
        Door("picture", 2): ("forest", None),
    }
    bare = in_tree(4, {"pictures": 0})
    assert doors(bare) == {Door("up", 0): ("treetop", None), Door("bridge", 3): ("treeroom", 3)}


def test_a_shut_hatch_blocks_its_ladder_both_ways():
    shut = play(in_tree(3), PullHatch(3))
    assert play(shut, Door("down")) is None
    assert play(visit(shut, "treeroom", 1), Door("up", 3)) is None


@pytest.mark.parametrize(
    ("mode", "own", "tpl"), [("template", {}, {}), ("instance", {"hatchShut1": False}, {"hatchShut1": False})]
)
def test_inst_edit_decides_where_a_change_goes(mode, own, tpl):
    state = in_tree(1, {"instEdit": mode, "hatchShut1": False}, own={"hatchShut1": True})
    after = play(state, PullHatch(1))
    assert (after["world"]["cells"]["0,0"]["own"], after["world"]["tpl"]) == (own, tpl)


def test_a_link_restores_the_globals_and_swaps_the_worlds():
    link = {"E": {"world": "w2", "key": "0,0"}}
    here = world({"0,0": cell("sea", ["E"], links=link, own={"clouds": 1, "mist": 2, "birds": None})})
    state = save(here, settings={"clouds": 4, "birds": 3}, away=[world({"0,0": cell("lake")}, id="w2")])
    after = play(state, Way("E"))
    assert after["background"] == {
        "kind": "lake",
        "figX": -270,
        "figY": 30,
        "things": [],
        "clouds": 4,
        "birds": 3,
    }
    assert after["worldsAway"] == {"w1": state["world"] | {"tpl": {}, "applied": None}}


def test_a_placed_lever_toggles_each_door_in_both_copies():
    things = [trapdoor("da", open=True), lever("db", "da", "dgone"), trapdoor("db"), trapdoor()]
    after = play(save(world({"0,0": cell("forest", things=things)})), PullThing(1))
    expected = [trapdoor("da"), things[1] | {"on": True}, trapdoor("db", open=True), trapdoor()]
    assert after["background"]["things"] == after["world"]["cells"]["0,0"]["things"] == expected


@pytest.mark.parametrize(
    ("far", "arrival"), [(passage(uid="pb", x=9), ("3,0", 9, 60)), (thing("rock"), ("1,0", 0, 0))]
)
def test_a_passage_leads_to_its_twin_or_else_only_to_a_kind(far, arrival):
    near = passage(twin="pb", dest={"world": "w1", "key": "3,0", "kind": "sea"})
    cells = {"0,0": cell("forest", things=[near]), "1,0": cell("sea"), "3,0": cell("sea", things=[far])}
    after = play(save(world(cells)), Passage(0))
    assert (after["world"]["at"], after["background"]["figX"], after["background"]["figY"]) == arrival


def test_mask_hides_fresh_seeds_but_not_stale_or_inconsistent_ones():
    state = in_castle(N, 3, {"castleBoulderTone3N": "surprise", "castleBoulderSeed1_3N": 8})
    one, other = (play(state, PullBoulder("L"), random.Random(seed)) for seed in (1, 2))
    assert differences(one, other) != []
    assert differences(mask(one, state), mask(other, state)) == []
    background = mask(one, state)["background"]
    assert (background["castleBoulderSeed0_3N"], background["castleBoulderSeed1_3N"]) == (DRAWN, 8)
    other["background"]["castleBoulderSeed0_3N"] += 1
    assert differences(mask(one, state), mask(other, state)) != []


def test_differences_tell_types_apart():
    assert differences({"a": [1, 1, 1]}, {"a": [1, 1.0, True]}) == ["$.a[1]: 1 != 1.0", "$.a[2]: 1 != True"]
