"""Saves of the later versions: a start world with a house and a sea, a small dungeon, its floor, an ocean."""

import random

from .events import Door
from .loading import clone
from .old_game import carry_out, offered
from .places import OPPOSITE, beside, show_square, switch_world
from .saves import carried, cell, chest, passage, plate, save, thing, trapdoor, world
from .scenery import Scenery

SIDES = ("N", "E", "S", "W")
FINDS = (
    thing("item", id="statue"),
    thing("potion", shape="vial", color="#7cb342"),
    thing("cavemushroom", style="bells"),
    thing("chocolate"),
    thing("net"),
    thing("shell", shape="clam", color="#fde68a"),
    chest("sword"),
    chest("potion"),
    chest(),
)


def later_state(seed, walk=0):
    """A bare state at the cemetery, from which the dungeon can be finished, or `walk` moves from a random square.

    World w1 lies above the ocean w2, and the dungeon w3 above its cellar w4. The dungeon has a toggle gate, a
    gate to hold down and one that wants a chest's gift, in any order. The toggle in its last room shows the
    ladder there and the hole at the castle. Equal arguments give equal states.
    """
    rng = random.Random(seed)
    start = _start_world(seed)
    dungeon, route = _dungeon(rng)
    _join(start, "0,1", dungeon, route[0], "in")
    _join(start, "2,1", dungeon, route[-1], "out", hidden=True)
    state = save(
        start, settings={"pictures": rng.randint(0, 6)}, away=[_ocean(rng), dungeon, _cellar(rng, dungeon)]
    )
    state |= {
        "backpack": rng.sample([carried("gold"), carried("net", kind="net", size=80)], rng.randint(0, 2)),
        "pack": {"drawn": False, "tool": ""},
        "dungeon": {"made": True},
        "deepOcean": {"made": True},
    }
    if walk:
        here = rng.choice([start, dungeon])
        switch_world(state, here["id"])
        show_square(state, rng.choice(list(here["cells"])))
    for _ in range(walk):
        # Most pictures lead to a place that this world lacks, which has no way on.
        events = [e for e in offered(state) if not (isinstance(e, Door) and e.name in ("picture", "window"))]
        carry_out(state, rng.choice(events), rng)
    return clone(state)


def _start_world(seed):
    scenery = Scenery(seed, ())
    rows = (("sea", "sea", "sea"), ("cemetery", "house", "castle"))
    cells = {f"{col},{row}": kind for row, kinds in enumerate(rows) for col, kind in enumerate(kinds)}
    cells = {square: cell(kind, _meeting(square, cells), scenery.things()) for square, kind in cells.items()}
    off = {"kitchen": [thing("chocolate")], "furnace": [chest("hammer")]}
    return world(cells, start="0,1", below="w2", off=off)


def _meeting(square, squares):
    return [d for d in SIDES if beside(square, d) in squares]


def _ocean(rng):
    squares = ("0,0", "1,0", "2,0")[: rng.randint(2, 3)]
    life = [thing("kelp", color="#15803d"), thing("starfish", color="#fb923c"), chest()]
    cells = {s: cell("deepsea", _meeting(s, squares), rng.sample(life, rng.randint(1, 3))) for s in squares}
    return world(cells, cols=3, rows=2, id="w2", name="deep ocean", ocean=True, at="0,0")


def _room(ways=(), things=()):
    return cell("dungeon", ways, things, crossHole="", crossStairs="")


def _dungeon(rng):
    """A maze, and the squares from its way in to its farthest room."""
    cols, rows = rng.choice([(3, 3), (4, 3), (2, 4), (4, 4)])
    cells = {f"{col},{row}": _room() for row in range(rows) for col in range(cols)}
    first = f"0,{rows - 1}"
    trail, seen, route = [first], {first}, []
    while trail:
        route = max(route, list(trail), key=len)
        if onward := [d for d in _meeting(trail[-1], cells) if beside(trail[-1], d) not in seen]:
            direction = rng.choice(onward)
            _set_way(cells, trail[-1], direction, True)
            trail.append(beside(trail[-1], direction))
            seen.add(trail[-1])
        else:
            trail.pop()
    steps = rng.sample(range(len(route) - 1), 3)
    for n, (step, gate) in enumerate(zip(steps, ("toggle", "weight", "gift"), strict=True)):
        here, earlier = route[step], cells[rng.choice(route[: step + 1])]["things"]
        direction = next(d for d in SIDES if beside(here, d) == route[step + 1])
        _set_way(cells, here, direction, False)
        wants = rng.choice(["gems", "crown", "rock"]) if gate == "gift" else "any"
        switch = plate("toggle" if gate == "toggle" else "hold", wants, opens=direction, uid=f"g{n}", x=-120)
        cells[here]["things"].append(switch)
        if rng.random() < 0.4:
            switch["works"] = [f"d{n}"]
            cells[here]["things"].append(trapdoor(f"d{n}", x=250))
        earlier += {"toggle": [], "weight": [thing("rock", x=170, z=110)], "gift": [chest(wants)]}[gate]
    for square in rng.sample(list(cells), 3):
        cells[square]["things"].append(rng.choice(FINDS) | {"x": rng.randint(100, 300), "z": 120})
    prize = chest("egg", uid="prize", hidden=True)
    cells[route[-1]]["things"] += [prize, plate("toggle", z=230, shows=["out-w3", "out-w1", "prize"])]
    return world(cells, start=first, id="w3", name="dungeon", below="w4", at=first), route


def _set_way(cells, square, direction, is_open):
    cells[square][f"cross{direction}"] = is_open
    cells[beside(square, direction)][f"cross{OPPOSITE[direction]}"] = is_open


def _cellar(rng, dungeon):
    """Two unjoined rooms under holes, each with stairs. A third hole has no room under it."""
    *squares, grated = rng.sample(list(dungeon["cells"]), 3)
    for square in (*squares, grated):
        dungeon["cells"][square]["crossHole"] = "middle"
    cells = {square: _room(things=[rng.choice(FINDS)]) | {"crossStairs": "left"} for square in squares}
    return world(cells, cols=dungeon["cols"], rows=dungeon["rows"], id="w4", name="cellar")


def _join(start, square, dungeon, room, name, **fields):
    ends = [(start, square, "floorhole"), (dungeon, room, "ladder")]
    for (near, key, style), (far, far_key, _) in (ends, ends[::-1]):
        dest = {"world": far["id"], "key": far_key, "kind": far["cells"][far_key]["kind"]}
        link = {"uid": f"{name}-{near['id']}", "twin": f"{name}-{far['id']}", "dest": dest}
        near["cells"][key]["things"].append(passage(style=style, to=dest["kind"], x=280, **link, **fields))
