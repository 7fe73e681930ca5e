"""Exhaustive families of (state, events) for doorways, plates, the backpack and floors. See `cases`."""

from itertools import product

from .doors import HOUSE, MAP_KINDS
from .events import (
    Ascend,
    Descend,
    Door,
    MapPicture,
    Open,
    Passage,
    PickUp,
    PullThing,
    PutDown,
    PutOn,
    Step,
    Way,
    WayOut,
)
from .first_visits import ROWS
from .plates import CARRIABLE
from .saves import carried, cell, chest, lever, passage, plate, save, thing, trapdoor, world

BOOLS = (False, True)


def doorways():
    """A passage to each kind, near and far from the square that has it inside; insides that are squares too."""
    for kind, at in product((*MAP_KINDS, "imagination", "emptyroom"), ("0,0", "3,0")):
        kinds = ("forest", "waterfall", "house", "forest")
        cells = {f"{col},0": cell(each, own={"clouds": col}) for col, each in enumerate(kinds)}
        cells[at]["things"] = [passage(to=kind)]
        yield save(world(cells), at, settings={"clouds": 9}), [Passage(0)]
    for number, ways in product((1, 2), ([], ["S"])):
        cells = {"0,0": cell("campsite"), "3,0": cell("tent", ways, [thing("pine")], tent=number)}
        yield save(world(cells)), [Door("tent", 1), Door("tent", 2)]
        yield save(world(cells), "3,0"), [Door("out")]
    placed = [("livingroom", "house", Door("out")), ("castleroom", "castle", WayOut(1))]
    for (inside, outside, out), ways in product(placed, ([], ["S"])):
        cells = {"0,0": cell(inside, ways), "0,1": cell("forest", ["N"]), "3,0": cell(outside)}
        yield save(world(cells)), [out, Way("S")]
    for kind in ("house", "witch", "clearing", "waterfall", "lake"):
        yield save(world({"0,0": cell(kind), "1,0": cell(kind)}), "1,0"), [Door("in")]
    for inside, at in product(("witchroom", "healerroom", "cave", "underwater", "tent"), ("0,0", "5,0")):
        kinds = ("forest", "witch", "clearing", "waterfall", "lake", "campsite")
        cells = {f"{col},0": cell(kind) for col, kind in enumerate(kinds)}
        yield save(world(cells), at, (inside, None)), [Door("out")]


def pictures():
    """Every picture of the living room and the tree rooms, however many hang, and the imagination's map."""
    cells = {"0,0": cell("house"), "1,0": cell("treehouse"), "3,0": cell("lake"), "3,1": cell("forest")}
    rooms = [("0,0", ("livingroom", None)), *(("1,0", ("treeroom", h)) for h in range(1, 7))]
    events = [Door("window"), *(Door("picture", n) for n in range(1, 8))]
    for (at, room), count, chosen in product(rooms, (0, 1, 3, 6), BOOLS):
        settings = {"houses": 6, "pictures": count}
        settings |= {"pic1": "campsite", "r2pic2": "treeroom", "view": "forest"} if chosen else {}
        yield save(world(cells), at, room, settings), events
    yield save(world(cells), inside=("imagination", None)), [MapPicture(kind) for kind in MAP_KINDS]


def house_rooms():
    """Every door of every room of the house, with and without things in the rooms."""
    for room, furnished in product(HOUSE, BOOLS):
        off = {"off": {each: [thing("sign", text=each)] for each in HOUSE}} if furnished else {}
        state = save(world({"0,0": cell("house", own={"clouds": 1})}, **off), inside=(room, None))
        yield state, [Door(name) for name in ("left", "right", "up", "down", "out")]


def hidden_things():
    """Each usable kind of thing, hidden or not."""
    usable = [(passage(), Passage(0)), (lever(), PullThing(0)), (chest(), Open(0))]
    usable += [(thing("rock"), PickUp(0)), (plate("toggle"), Step(0))]
    for (each, event), hidden in product(usable, BOOLS):
        yield save(world({"0,0": cell("forest", things=[each | {"hidden": hidden}])})), [event]


def plates():
    """Each kind of plate, up and down, with a thing on it or at the edge of its reach, working all three."""
    loads = [[], *([thing("rock", z=200, x=x)] for x in (54, 55)), [thing("item", id="gems", z=202)]]
    events = [Step(0), Way("E"), PutOn(0, 0), PutOn(0, 1), PickUp(2), PutDown(0)]
    kinds = [("toggle", "any", False), ("toggle", "any", True), ("hold", "any", None), ("hold", "gems", None)]
    for (switch, wants, lit), load, kind in product(kinds, loads, ("dungeon", "forest")):
        lying = [t.get("id", "rock") for t in load if t["x"] < 55]
        held = {"held": True} if lying and (switch, wants) == ("hold", "any") else {}
        down = bool(held or wants in lying) if lit is None else lit
        state = {"lit": True, "shows": []} if down else {"shows": ["far", "gone"]}
        things = [
            plate(switch, wants, opens="E", works=["da"], **state, **held),
            trapdoor("da", open=down),
            *load,
        ]
        cells = {"0,0": cell(kind, ["E"] * down, things), "1,0": cell(kind, ["W"] * down)}
        other = world({"0,0": cell("sea", things=[chest(uid="far", hidden=not down)])}, id="w2", name="moon")
        yield save(world(cells), away=[other]) | {"backpack": [carried("gems"), carried("rock")]}, events


def carrying():
    """Picking up each kind, opening each chest, and putting down each entry, in a square and in an inside."""
    things = [thing(kind, uid="u1", shine=3) for kind in (*CARRIABLE, "shell", "pine")]
    things += [thing("item", id="statue"), chest(), chest("gems"), chest(open=True), thing("chest")]
    for each, indoors in product(things, BOOLS):
        cells = {"0,0": cell("house", things=[] if indoors else [each])}
        here = world(cells, off={"livingroom": [each]}) if indoors else world(cells)
        yield save(here, inside=("livingroom", None) if indoors else None), [PickUp(0), Open(0)]
    gifts = [
        carried(name) for name in ("gold", "rock", "potion", "toadstool", "cavemushroom", "net", "shell")
    ]
    gifts += [carried("rock", kind="rock", tone="#4f4b48", shine=3), carried("rock", kind="item", id="rock")]
    for entry, facing in product(gifts, ("front", "back", "left", "right")):
        state = save(world({"0,0": cell("forest")}), settings={"figX": 350, "figY": 20.5})
        yield state | {"backpack": [entry], "pack": {"tool": "net"}, "body": {"facing": facing}}, [PutDown(0)]


def floors():
    """Down and up between two worlds, with and without a hole, stairs, an ocean and a square to arrive in."""
    for upper, lower, gap, ocean, key, joined in product(
        ("dungeon", "sea", "forest"), ("dungeon", "deepsea"), BOOLS, BOOLS, ("0,0", "1,0"), BOOLS
    ):
        hole = {"crossHole": "middle" * gap} if upper == "dungeon" else {}
        stairs = {"crossStairs": "left" * gap} if lower == "dungeon" else {}
        above = world({"0,0": cell(upper, **hole)}, **({"below": "w2"} if joined else {}))
        below = world({key: cell(lower, things=[thing("kelp")], **stairs)}, id="w2", name="under")
        below |= {"ocean": True} if ocean else {}
        yield save(above, away=[below]), [Descend(), Ascend()]
        yield save(below, away=[above]), [Descend(), Ascend()]


def first_visits():
    """Each kind of place that gains things, marked or not, entered by a passage and by a compass point."""
    for kind, marked, on_map in product((*ROWS, "sea"), BOOLS, BOOLS):
        cells = {"0,0": cell("desert", ["E"], [passage(to=kind)]), "3,0": cell("treehouse")}
        cells |= {"1,0": cell(kind, ["W"], [thing("pine")])} if on_map else {}
        mark = "sq:w1:1,0" if on_map else f"off:w1:{kind}{':1' * (kind == 'treeroom')}"
        state = save(world(cells, **({"carrySeeded": {mark: True}} if marked else {})))
        yield state | {"dungeon": {"made": True}}, [Passage(0), Way("E")]


def puzzles():
    """The last plate of a puzzle, of each kind, with the prize on or off, won or not, shared or a square's own."""
    lasts = [plate("toggle"), plate(), plate(wants="crown"), plate(wants="")]
    for last, reward, solved, mode, hidden in product(
        lasts, BOOLS, BOOLS, ("template", "instance", "own"), BOOLS
    ):
        other = plate(wants="rock", x=-201, z=250, lit=True, hidden=hidden)
        things = [last, other, thing("rock", x=-201, z=250, hidden=hidden)]
        settings = {"plateReward": reward, "plateSolved": solved}
        here = cell("forest", things=things, **({"own": settings} if mode == "own" else {}))
        state = save(world({"0,0": here}), settings={} if mode == "own" else settings | {"instEdit": mode})
        yield state | {"backpack": [carried("crown")]}, [Step(0), PutOn(0, 0), PickUp(2)]


LATER_FAMILIES = (
    doorways,
    pictures,
    house_rooms,
    hidden_things,
    plates,
    carrying,
    floors,
    first_visits,
    puzzles,
)
