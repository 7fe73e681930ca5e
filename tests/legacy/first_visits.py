"""What some kinds of place gain when they are first shown."""

from .backpack import LOOKS
from .places import home_square, place_key
from .plates import GROUND_Z
from .settings import read

RAINBOW = ("#e53935", "#f57c00", "#fbc02d", "#7cb342", "#26a69a")
# A row for each thing: its kind, its x, its distance behind the ground line, and what else tells it apart.
ROWS = {
    "witchroom": "potion -250 60 flask 2, potion -190 95 round 4, toadstool 200 70, cavemushroom 250 105,"
    " item 130 40 toadstool",
    "healerroom": "potion -240 70 flask 0, potion -180 100 round 1, bottle 210 60, chocolate 160 95,"
    " item 250 40 glowcap",
    "smithy": "item -240 60 hammer, item -170 95 horseshoe, item 190 70 sword, item 250 105 shield,"
    " item 120 40 helmet",
    "treeroom": "net -200 60, chocolate 190 80",
    "clearing": "bee -150 120, bee 180 60",
    "fairyforest": "bee 120 100",
    "forest": "bee -120 90",
}


def furnish(state):
    """Give the shown place its things, once, in place. A save with no dungeon is of a game without this rule."""
    kind, world, square = read(state, "kind"), state["world"], home_square(state)
    mark = f"sq:{world.get('id')}:{square}" if square else f"off:{world.get('id')}:{place_key(state)}"
    if "dungeon" not in state or kind not in ROWS or world.get("carrySeeded", {}).get(mark):
        return
    world.setdefault("carrySeeded", {})[mark] = True
    rows = (row.split() for row in ROWS[kind].split(","))
    state["background"].setdefault("things", []).extend(_thing(301 + i, *row) for i, row in enumerate(rows))


def _thing(seed, kind, x, behind, *more):
    thing = LOOKS.get(kind, {}) | {"kind": kind, "x": int(x), "z": GROUND_Z - int(behind), "seed": seed}
    if kind == "potion":
        return thing | {"shape": more[0], "color": RAINBOW[int(more[1])]}
    return thing | {"id": more[0]} if more else thing
