"""The second implementation against known facts of the old game's doorways, plates, backpack and floors."""

import json
import random
from collections import deque

import pytest

from .backpack import NOW
from .cases import FAMILIES
from .comparing import differences, mask
from .doors import HOUSE
from .events import Ascend, Descend, Door, MapPicture, Open, Passage, PickUp, PutDown, PutOn, Step, Way
from .later import later_state
from .later_cases import LATER_FAMILIES
from .loading import load
from .old_game import moves, offered, play, visit
from .places import beside, home_square, shown_things, ways
from .saves import carried, cell, chest, passage, plate, save, thing, trapdoor, world


def after(state, *events):
    for event in events:
        state = play(state, event)
        assert state is not None, event
    return state


def where(state):
    background = state["background"]
    return state["world"].get("at"), background["kind"], background["figX"], background["figY"]


def routes(state):
    """The compass moves to each square of the current world that can be walked to."""
    cells = state["world"]["cells"]
    found, queue = {home_square(state): []}, deque([home_square(state)])
    while queue:
        square = queue.popleft()
        for direction in ways(cells[square]):
            if (target := beside(square, direction)) not in found:
                found[target] = [*found[square], Way(direction)]
                queue.append(target)
    return found


def walk(state, square):
    return after(state, *routes(state)[square])


def gate(*things, kind="dungeon", backpack=()):
    cells = {"0,0": cell(kind, [], things), "1,0": cell(kind)}
    return save(world(cells)) | {"backpack": list(backpack)}


def test_the_real_dungeon_is_walked_from_the_cemetery_through_three_gates_and_out_at_the_castle(shared):
    document = json.loads((shared / "data" / "saves" / "v0.0.490-dungeon.json").read_bytes())
    assert differences(load(document), document["state"]) == []

    def use(state, event, kind):
        return after(state, event(next(i for i, t in enumerate(shown_things(state)) if t["kind"] == kind)))

    assert not any(isinstance(move, Passage) for move in moves(visit(document, "castle", square="4,3")))
    state = use(visit(document, "cemetery"), Passage, "passage")
    assert (state["world"]["id"], home_square(state), len(routes(state))) == ("w2", "0,7", 9)
    state = use(walk(state, "5,6"), Step, "plate")
    state = use(walk(state, "4,0"), PickUp, "rock")
    assert Way("E") not in moves(state)
    state = after(state, PutOn(0, 0), Way("E"))
    state = use(walk(state, "5,2"), Open, "chest")
    assert "7,0" not in routes(state)
    state = after(walk(state, "6,5"), PutOn(0, 0))
    assert len(routes(state)) == 64
    state = after(walk(state, "7,0"), *map(Open, range(4)))
    assert Passage(5) not in moves(state)
    state = after(state, Step(4), Passage(5))
    assert (state["world"]["id"], *where(state)) == ("w1", "4,3", "castle", -70, 30)
    assert [entry["id"] for entry in state["backpack"]] == ["crown", "gold", "egg", "gems"]
    assert any(isinstance(move, Passage) for move in moves(state))


def test_a_doorway_to_an_inside_that_is_on_the_map_lands_on_its_square_by_number():
    state = save(world({"0,0": cell("campsite"), "3,0": cell("tent", tent=1)}))
    assert where(play(state, Door("tent", 1))) == ("3,0", "tent", -95, 25)
    assert where(play(state, Door("tent", 2))) == ("0,0", "tent", -95, 25)


def test_a_doorway_to_an_unrelated_inside_leaves_at_and_shows_the_global_settings():
    cells = {"0,0": cell("forest", things=[passage()], own={"clouds": 1}), "3,0": cell("waterfall")}
    inside = after(save(world(cells), settings={"clouds": 4}), Passage(0))
    assert (*where(inside), inside["background"]["clouds"]) == ("0,0", "cave", -150, 25, 4)
    assert where(play(inside, Door("out"))) == ("3,0", "waterfall", -130, 40)


@pytest.mark.parametrize("south", [False, True])
def test_a_way_south_replaces_a_placed_insides_way_out(south):
    state = save(world({"0,0": cell("livingroom", ["S"] * south), "3,0": cell("house")}))
    assert (Door("out") in moves(state)) != south


def test_pictures_that_hang_are_doors_and_one_of_its_own_room_is_no_move():
    state = save(world({"0,0": cell("house"), "2,0": cell("beach")}), inside=("livingroom", None))
    doors = [Door("out"), Door("left"), Door("right"), Door("picture", 1), Door("picture", 2), Door("window")]
    assert moves(state) == doors
    assert where(play(state, Door("picture", 2))) == ("2,0", "beach", 0, 0)
    assert where(play(visit(state, "imagination"), MapPicture("desert"))) == ("0,0", "desert", -40, 30)


def test_the_house_has_six_more_rooms_and_every_door_goes_both_ways():
    outside = save(world({"0,0": cell("house")}))
    state = after(outside, *map(Door, ["in", "left", "left"]))
    assert where(state)[:2] == ("0,0", "kitchen")
    assert where(after(state, *map(Door, ["right"] * 3 + ["down", "right"])))[1] == "furnace"
    back = {"left": "right", "right": "left", "up": "down", "down": "up"}
    assert all(HOUSE[to][back[name]] == room for room in HOUSE for name, to in HOUSE[room].items())


def test_hidden_things_offer_no_move():
    for state, (event,) in FAMILIES["hidden_things"]():
        assert (event in moves(state)) != shown_things(state)[0]["hidden"]


@pytest.mark.parametrize("kind", ["dungeon", "forest"])
def test_a_toggle_switches_its_way_on_both_squares_and_its_trap_door_at_each_step(kind):
    state = gate(plate("toggle", opens="E", works=["da"]), trapdoor("da"), trapdoor("db"), kind=kind)
    for down in (True, False):
        state = after(state, Step(0))
        cells = state["world"]["cells"]
        assert (ways(cells["0,0"]), ways(cells["1,0"])) == (["E"] * down, ["W"] * down)
        assert [t.get("open") for t in cells["0,0"]["things"]] == [None, down, False]
        assert (Way("E") in moves(state)) == down


def test_a_hold_plate_rises_when_the_player_leaves_it_and_stays_down_under_a_thing():
    stood = after(gate(plate(opens="E"), thing("rock")), Step(0))
    assert shown_things(stood)[0]["lit"] is True
    assert moves(stood) == [PickUp(1)]
    held = after(stood, PickUp(1), PutOn(0, 0))
    assert shown_things(held)[0] == plate(opens="E", lit=True, held=True)
    assert Way("E") not in moves(after(held, Way("E"), Way("W"), PickUp(1)))


def test_a_plate_that_wants_an_item_takes_nothing_else():
    state = gate(plate(wants="gems", opens="E"), backpack=[carried("rock"), carried("gems")])
    assert moves(state) == [PutDown(0), PutDown(1), PutOn(0, 1)]
    assert moves(after(state, PutOn(0, 1))) == [Way("E"), PutDown(0), PickUp(1)]


@pytest.mark.parametrize(("y", "down"), [(-122, True), (-121, False)])
def test_a_thing_put_down_within_reach_holds_a_plate(y, down):
    state = gate(plate(x=70, z=171), backpack=[carried("rock")]) | {"body": {"facing": "right"}}
    state["background"]["figY"] = y - 1
    assert shown_things(after(state, PutDown(0)))[0].get("lit", False) == down


def test_shows_reaches_other_worlds_for_good_and_is_emptied_only_if_it_showed_something():
    far = world({"0,0": cell("sea", things=[chest(uid="far", hidden=True)])}, id="w2")
    things = [plate("toggle", shows=["far"]), plate("toggle", x=200, shows=["gone"])]
    state = after(save(world({"0,0": cell("forest", things=things)}), away=[far]), Step(0), Step(0), Step(1))
    assert [t["shows"] for t in shown_things(state)] == [[], ["gone"]]
    assert state["worldsAway"]["w2"]["cells"]["0,0"]["things"] == [chest(uid="far", hidden=False)]


def test_a_chest_gives_once_and_its_gift_is_put_down_as_an_item():
    state = after(gate(chest()), Open(0))
    assert state["backpack"] == [{"id": "gold", "got": NOW, "from": "chest"}]
    assert moves(state) == [PutDown(0)]
    emptied, gift = shown_things(after(state, PutDown(0)))
    assert emptied == chest(open=True, treasure="empty")
    assert gift | {"seed": 0} == {"kind": "item", "id": "gold", "x": 0, "z": 354, "seed": 0}


def test_a_carried_thing_keeps_all_but_its_position_uid_and_seed():
    state = after(gate(thing("shell"), thing("net", uid="u", shine=3)) | {"pack": {"tool": "net"}}, PickUp(1))
    looks = {"kind": "net", "size": 100, "mirror": False, "shine": 3}
    assert state["backpack"] == [{"id": "net", "got": NOW, "from": "floor", "t": looks}]
    assert moves(state) == [PutDown(0)]
    state = after(state, PutDown(0))
    assert shown_things(state)[1] | {"seed": 0} == looks | {"x": 0, "z": 354, "seed": 0}
    assert (state["backpack"], state["pack"]) == ([], {"tool": ""})


def test_a_hole_needs_a_square_below_and_stairs_lead_to_the_first_world_above():
    def above(name):
        cells = {key: cell("dungeon", crossHole="middle") for key in ("0,0", "1,0")}
        return world(cells, id=name, below="w3")

    away = [world({"0,0": cell("dungeon", crossStairs="left")}, id="w3"), above("w2")]
    assert moves(save(above("w10"), "1,0", away=away)) == []
    state = after(save(above("w10"), away=away), Descend(), Ascend())
    assert (state["world"]["id"], *where(state)) == ("w2", "0,0", "dungeon", 0, -40)


@pytest.mark.parametrize("ocean", [False, True])
def test_the_sea_leads_down_only_to_an_ocean(ocean):
    deep = world({"0,0": cell("deepsea", things=[thing("kelp")])}, id="w2", ocean=ocean)
    dived = play(save(world({"0,0": cell("sea")}, below="w2"), away=[deep]), Descend())
    assert (dived is not None) == ocean
    if ocean:
        assert (shown_things(dived), where(play(dived, Ascend()))[1]) == ([thing("kelp")], "sea")


@pytest.mark.parametrize("family", LATER_FAMILIES)
def test_each_family_has_moves_and_refusals_and_plays_alike_whatever_is_drawn(family):
    outcomes = set()
    for state, events in family():
        for event in events:
            one, other = (play(state, event, random.Random(seed)) for seed in (1, 2))
            outcomes.add(one is None)
            if one is not None:
                assert differences(load(one), one) == []
                assert differences(mask(one, state), mask(other, state)) == []
    assert outcomes == {False, True}


@pytest.mark.parametrize("seed", range(8))
def test_a_generated_dungeon_is_shut_at_first_and_can_be_finished(seed):
    def useful(state, event):
        if isinstance(event, Open):
            return True
        things = shown_things(state)
        if isinstance(event, Step):
            return things[event.index]["switch"] == "toggle" and not things[event.index].get("lit")
        if isinstance(event, PickUp):
            return things[event.index]["z"] == 110
        return isinstance(event, PutOn) and (
            things[event.index]["wants"] != "any" or state["backpack"][event.entry]["id"] == "rock"
        )

    state = later_state(seed)
    state = after(state, Passage(len(shown_things(state)) - 1))
    cells = state["world"]["cells"]
    assert len(routes(state)) < len(cells)
    for _ in range(4):
        for square in routes(state):
            state = walk(state, square)
            while event := next((event for event in offered(state) if useful(state, event)), None):
                state = after(state, event)
    last = next(key for key in cells if any(t.get("uid") == "out-w3" for t in cells[key]["things"]))
    state = walk(state, last)
    state = after(state, Passage(len(shown_things(state)) - 1))
    assert where(state)[1] == "castle"
    assert "egg" in [entry["id"] for entry in state["backpack"]]


def test_generated_later_saves_load_unchanged_and_between_them_offer_every_new_move():
    seen = set()
    for seed in range(150):
        state = later_state(seed, walk=seed % 20)
        assert differences(load(state), state) == []
        seen |= {type(event) for event in offered(state)}
    assert seen >= {Step, Open, PickUp, PutDown, PutOn, Descend, Ascend, Passage, Door}
    assert later_state(3, walk=20) == later_state(3, walk=20)
