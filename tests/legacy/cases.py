"""Exhaustive families of (state, event), each state as small as its case allows.

Many of the events are ones that the old game doesn't offer or that lead nowhere, where `play` gives None.
"""

import random
from itertools import permutations, product

from .doors import doors
from .events import Door, FallPit, Passage, Pull, PullBoulder, PullHatch, PullThing, Way, WayOut
from .later_cases import LATER_FAMILIES
from .places import DIRECTIONS, OPPOSITE, beside
from .saves import cell, fallen_rock, in_castle, in_tree, lever, passage, save, thing, trapdoor, world
from .settings import CASTLES, EXITS, hatch_key

UNSET_OR_BOOL = (None, False, True)
BOOLS = (False, True)
TRAP_ROOMS = ("trap", "dungeon1", "dungeon2")
# The random seeds wire the pits to (R, L), (R, R), (L, R) and (L, L); no seed counts as 1.
WIRINGS = [("normal", None), ("reversed", 7), *(("random", seed) for seed in (None, 1, 2, 3, 7, 42, 999))]


def _given(settings):
    return {key: value for key, value in settings.items() if value is not None}


def _trap_room(wiring, on, moved, settings):
    """`moved` lists, for each pit, how far each of its fallen rocks is from it."""
    rocks = [(pit, by) for pit in (0, 1) for by in moved[pit]]
    things = [fallen_rock(f"N:1:{pit}", order, by) for order, (pit, by) in enumerate(rocks, 1)]
    room = {"castleLeverWire1N": wiring[0], "castleLeverSeed1N": wiring[1]}
    room |= {"castlePitOn1_1N": on[0], "castlePitOn2_1N": on[1]}
    return in_castle(TRAP_ROOMS, 1, _given(room | settings), things)


def trap_rooms():
    """Wirings and seeds, red levers, pits, fallen rocks and boulders, under every trap room event."""
    events = [*(lever(side) for lever in (Pull, PullBoulder) for side in "LR"), FallPit(0), FallPit(1)]
    rocks = list(product(((), (0,), (90,)), repeat=2))
    for wiring, left, right, on, moved, boulders in product(
        WIRINGS, UNSET_OR_BOOL, UNSET_OR_BOOL, product(BOOLS, BOOLS), rocks, BOOLS
    ):
        levers = {"castleLeverL_1N": left, "castleLeverR_1N": right, "castleBoulders1N": boulders}
        yield _trap_room(wiring, on, moved, levers), events


def boulders():
    """Blue levers in each position, with several rocks to a pit, at the very edge of covering it."""
    rocks = list(product(((), (30,), (31,), (90, 0, -5)), repeat=2))
    wirings = [("normal", None), ("reversed", None), ("random", 2), ("random", 7)]
    for wiring, down, on, moved, tone in product(
        wirings, UNSET_OR_BOOL, product(BOOLS, BOOLS), rocks, (None, "#a8634a", "surprise")
    ):
        levers = {"castleBoulderL_1N": down, "castleBoulderR_1N": down, "castleBoulderTone1N": tone}
        yield _trap_room(wiring, on, moved, levers), [PullBoulder("L"), PullBoulder("R")]


def ways_out():
    """Room lists, each room of them, and each setting of its way out, in all three castles."""
    each_class = ("king", "dining", "spiral", "trap", "dungeon1", "dungeon2", "greenhouse", "hallway")
    lists = [*product(EXITS), *product(EXITS, repeat=2), *product(each_class, repeat=3)]
    lists += [*product(("king", "trap", "dungeon1"), repeat=4), (*EXITS, "trap")]
    for i, rooms in enumerate(lists):
        castle = "NMD"[i % 3]
        outs = ("auto", "out", "none", *map(str, range(1, len(rooms) + 2)))
        for n, out in product(range(1, len(rooms) + 1), outs):
            yield in_castle(rooms, n, {f"castleOut{n}{castle}": out}, castle=castle), [WayOut(n)]


def falls():
    """Both open pits of each trap room, wherever the dungeons are and whichever are missing."""
    for count in range(1, 6):
        for rooms in product(("king", *TRAP_ROOMS), repeat=count):
            for n in (n for n, kind in enumerate(rooms, 1) if kind == "trap"):
                up = {f"castleLever{side}_{n}N": False for side in "LR"}
                yield in_castle(rooms, n, up), [FallPit(0), FallPit(1)]


def castle_doors():
    """The gate, and every door of every kind of room, some of them into a trap room that is wired anew."""
    for castle, first, wiring in product(CASTLES, EXITS, ("normal", "random")):
        yield in_castle([first], 0, {f"castleLeverWire1{castle}": wiring}, castle=castle), [Door("gate")]
    events = [Door("back"), Door("far"), Door("stairs"), *(Door("side", j) for j in range(1, 9))]
    for kind, count, target, out in product(EXITS, (0, 3, 8), (None, "out", "1", "3", "9"), ("auto", "3")):
        settings = {"castleHallDoors2N": count, "castleOut2N": out, "castleLeverWire3N": "random"}
        keys = ("castleBack2N", "castleFar2N", "castleHallEnd2N", "castleHallDoor2_2N")
        rooms = ("king", kind, "trap", "spiral", "dungeon1", "stable", "smithy", "dining")
        state = in_castle(rooms, 2, settings | _given(dict.fromkeys(keys, target)))
        arches = [Door("arch", n) for n in range(1, 9)] if kind == "greenhouse" else []
        yield state, [*events, *arches, WayOut(2)]


def hatches():
    """Every hatch of 1 to 6 houses, with the hatches shut in every combination."""
    for houses in range(1, 7):
        for house, shut in product(range(houses + 1), product(BOOLS, repeat=houses + 1)):
            settings = {"houses": houses} | {hatch_key(h): is_shut for h, is_shut in enumerate(shut)}
            yield in_tree(house, settings), [PullHatch(house)]


def tree_moves():
    """Every bridge and ladder of every layout, with no hatch shut, or the odd ones, or the even ones."""
    for houses in range(1, 7):
        layouts = [(bridges, 3) for bridges in range(6)] + [
            (2, ladders) for ladders in range(7) if ladders != 3
        ]
        for (bridges, ladders), house in product(layouts, (None, *range(houses + 1))):
            layout = {"houses": houses, "bridges": bridges, "ladders": ladders}
            events = list(dict.fromkeys([*doors(in_tree(house, layout)), Door("down")]))
            for shut in ((), (1, 3, 5), (0, 2, 4, 6)):
                yield in_tree(house, layout | {hatch_key(h): True for h in shut}), events


def _among(things, indoors):
    if indoors:
        return save(world({"0,0": cell("house")}, off={"livingroom": things}), inside=("livingroom", None))
    return save(world({"0,0": cell("forest", things=things)}))


def placed_levers():
    """A lever and two trap doors in every state, wiring and order, in a square and in an inside."""
    door_states = [
        _given({"open": is_open, "boulder": rock}) for is_open, rock in product(BOOLS, UNSET_OR_BOOL)
    ]
    wirings = ((), ("da",), ("db",), ("db", "da"), ("dgone", "da", "da"))
    for on, does, works, a, b, indoors in product(
        BOOLS, ("doors", "boulder"), wirings, door_states, door_states, BOOLS
    ):
        pulled = lever(*works, on=on, does=does, rock="surprise" if indoors else "#c2a67a")
        used = {"rock": "#4f4b48", "rockSeed": 77} if "boulder" in a else {}
        for three in permutations([pulled, trapdoor("da", **a, **used), trapdoor("db", **b)]):
            things = [trapdoor(), *three, lever("da")]
            yield _among(things, indoors), [PullThing(things.index(pulled))]


def squares():
    """Every square of a 3 by 3 map and every direction, with and without a way on each side."""
    kinds = ("forest", "waterfall", "crossing")
    for col, row, direction, here, there, out, back in product(
        range(3), range(3), DIRECTIONS, kinds, (*kinds, None), BOOLS, BOOLS
    ):
        at = f"{col},{row}"
        target = beside(at, direction)
        cells = {at: cell(here, [d for d in DIRECTIONS if out or d != direction], [thing("pine")])}
        if there and all(number in "012" for number in target.split(",")):
            cells[target] = cell(there, [d for d in DIRECTIONS if back or d != OPPOSITE[direction]])
        yield save(world(cells, cols=3, rows=3)), [Way(direction)]


def own_settings():
    """A pull, or a step, where the setting is global, the square's own, both or neither, in both modes."""
    for mode, shared, own in product(("template", "instance"), UNSET_OR_BOOL, (*UNSET_OR_BOOL, "removed")):

        def given(key, mode=mode, shared=shared, own=own):
            mine = {} if own is None else {"own": {key: None if own == "removed" else own, "clouds": 9}}
            return _given({"instEdit": mode, "clouds": 4, key: shared}), mine

        for key, event in (("castleLeverL_1N", Pull("L")), ("castleBoulderL_1N", PullBoulder("L"))):
            settings, mine = given(key)
            yield in_castle(TRAP_ROOMS, 1, settings, **mine), [event, FallPit(0), WayOut(1)]
        for house in (0, 1):
            settings, mine = given(hatch_key(house))
            yield in_tree(house, settings, **mine), [PullHatch(house), Door("down")]
        settings, mine = given("hatchShut1")
        cells = {"0,0": cell("treehouse", ["E"], **mine), "1,0": cell("castle", ["W"], own={"castle": "D"})}
        for at in cells:
            yield save(world(cells), at, settings=settings), [Way("E"), Way("W"), Door("gate"), Door("up", 1)]


def other_doors():
    """Tents, huts, the living room and back doors, to a kind that is beside, far off or not on the map."""
    for tents in range(1, 4):
        camp = world({"0,0": cell("campsite")}, off={"tent:2": [thing("chest", open=True)]})
        yield save(camp, settings={"tents": tents}), [Door("tent", n) for n in range(1, 4)]
    for kind, centre in product(("hutroom", "hutcenter"), BOOLS):
        yield (
            save(world({"0,0": cell("hut")}), inside=(kind, None), settings={"hutCenter": centre}),
            [Door("out")],
        )
    starts = [("house", ("livingroom", None), "livingOut", Door("out"))]
    starts += [("treehouse", ("treeroom", 2), "treeBack2", Door("back"))]
    starts += [("treehouse", ("treetop", None), "treetopBack", Door("back"))]
    for (kind, inside, key, door), to in product(starts, ("house", "beach", "sea", "imagination", "desert")):
        cells = {"0,0": cell("beach"), "3,0": cell("sea"), "0,1": cell("sea"), "3,2": cell("beach")}
        yield save(world(cells | {"2,2": cell(kind)}), "2,2", inside, {key: to}), [door]


def links():
    """A link in every direction, to a square with or without a way back, or to one that is gone."""
    for direction, back, to in product(DIRECTIONS, BOOLS, (("w2", "0,0"), ("w2", "5,5"), ("w9", "0,0"))):
        onward = {direction: {"world": to[0], "key": to[1]}}
        here = world({"0,0": cell("forest", [direction], links=onward, own={"clouds": 1})})
        home = {OPPOSITE[direction]: {"world": "w1", "key": "0,0"}} if back else {}
        there = world({"0,0": cell("crossing", home, [thing("pine")], links=home)}, id="w2", name="moon")
        yield save(here, settings={"clouds": 4}, away=[there]), [Way(direction)]


def passages():
    """A passage to a square or an inside, in this world, another or a lost one, with or without its twin."""
    ends = [{"key": "1,0", "kind": "castle"}, {"key": "4,4", "kind": "castle"}]
    ends += [{"off": "castleroom:N:3", "kind": "castleroom", "from": "1,0", "castleRoom": 3}]
    ends += [{"off": "imagination", "kind": "imagination", "from": None}]
    for end, world_id, has_twin in product(ends, ("w1", "w2", "w9"), BOOLS):
        near = passage(uid="pa", twin="pb", to="desert", dest={"world": world_id} | end)
        far = passage(uid="pb", twin="pa", x=40, dest={"world": "w1", "key": "0,0", "kind": "forest"})
        both = {
            name: world(
                {"0,0": cell("forest"), "1,0": cell("castle"), "2,0": cell("desert")},
                id=name,
                name=f"land {name}",
            )
            for name in ("w1", "w2")
        }
        both["w1"]["cells"]["0,0"]["things"] = [near, passage(to="desert")]
        if has_twin and world_id in both and "off" in end:
            both[world_id]["off"] = {end["off"]: [far]}
        elif has_twin and world_id in both:
            both[world_id]["cells"]["1,0"]["things"] = [far]
        yield (
            save(both["w1"], settings={"castleLeverWire3N": "random"}, away=[both["w2"]]),
            [Passage(0), Passage(1)],
        )


FAMILIES = {
    family.__name__: family
    for family in (
        trap_rooms,
        boulders,
        ways_out,
        falls,
        castle_doors,
        hatches,
        tree_moves,
        placed_levers,
        squares,
        own_settings,
        other_doors,
        links,
        passages,
        *LATER_FAMILIES,
    )
}


def cases(family, share=1.0):
    """Each (state, event) of the named family, or those of a fixed random share of its states.

    Consecutive cases may hold the same state object, so don't change it. `FAMILIES[family]()` gives them
    grouped, as (state, events), to import each state only once.
    """
    rng = random.Random(family)
    for state, events in FAMILIES[family]():
        if rng.random() < share:
            for event in events:
                yield state, event


def every_way(any_world):
    """Each (state, event) for every square and direction of a world, such as the default one."""
    for square in any_world["cells"]:
        state = save(any_world, square)
        for direction in DIRECTIONS:
            yield state, Way(direction)
