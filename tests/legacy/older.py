"""Saves that the game changes as it loads them, each beside the state that it makes of them.

Both sides are written out, not computed by `load`. The seeded generators give only the old side.
"""

import random

from .early_worlds import LAYOUTS, STARTS
from .places import CROSSINGS, DIRECTIONS
from .saves import cell, save, thing, world
from .upgrades import FIGURE_FACTORS, OLD_ROOMS

ROCK, PINE = thing("rock", tone="#6f8a94"), thing("pine", tiers=4)
# In the witch's woods, 5 becomes exactly 12.5.
FIGURE_SIZES = (
    *(("treehouse", 60, 200), ("treehouse", 100, 100), ("treehouse", 150, 500)),
    *(("witch", 5, 13), ("forest", 45, 100), ("forest", 2, 10)),
)


def _crossing(things=(), **settings):
    return save(
        world({"0,0": cell("crossing", ["E"], things), "1,0": cell("forest", ["W"])}), settings=settings
    )


def _changed(state, background=(), cells=(), without=()):
    state["background"].update(background)
    for square, members in dict(cells).items():
        state["world"]["cells"][square].update(members)
    for key in without:
        del state["world"][key]
    return state


def _cauldrons(fumes):
    pots = [thing("cauldron", fumes=fumes), thing("cauldron", fumes="fancy")]
    cells = {"0,0": cell("witch", things=pots), "1,0": cell("forest", things=pots)}
    return save(world(cells, off={"witchroom": pots}))


def older_forms():
    """(old state, upgraded state) by name."""
    renamed = _crossing([ROCK])
    for holder in (renamed["background"], renamed["world"]["cells"]["0,0"]):
        holder["crossThings"] = holder.pop("things")
    shapes = {"castlePitShape2M": "triangle", "castlePit2_4M": "square"}
    filled = {f"castlePit2_{n}M": "triangle" for n in range(1, 14)} | shapes
    pairs = {
        "crossThings": (renamed, _crossing([ROCK])),
        "things as a count of toys": (_changed(_crossing(), {"things": 7}), _crossing(toys=7)),
        "things as a count, beside toys": (_changed(_crossing(toys=2), {"things": 7}), _crossing(toys=2)),
        "room beside inside": (_crossing(room="books", inside=1), _crossing(room="books", inside=1)),
        "livingBack": (_crossing(livingBack="lake"), _crossing(livingOut="lake")),
        "livingBack beside livingOut": (
            _crossing(livingBack="lake", livingOut="sea"),
            _crossing(livingOut="sea"),
        ),
        "livingBack none": (_crossing(livingBack="none", livingOut="sea"), _crossing(livingOut="sea")),
        "castlePitShape": (_crossing(**shapes), _crossing(**filled)),
        "cauldronFumes": (_crossing(cauldronFumes="auto"), _crossing(cauldronFumes="simple")),
        "placed cauldrons": (_cauldrons("auto"), _cauldrons("simple")),
        "dungeonMade": (_crossing() | {"dungeonMade": True}, _crossing() | {"dungeon": {"made": True}}),
        "figSize with its unit": (_crossing(figSize=60, figUnit="scene"),) * 2,
        "still foam without a marker": (_crossing(foamMove=0),) * 2,
    }
    for kind, old, new in FIGURE_SIZES:
        here = world({"0,0": cell(kind)})
        pairs[f"figSize {old} in {kind}"] = (
            save(here, settings={"figSize": old}),
            save(here, settings={"figSize": new, "figUnit": "scene"}),
        )
    for since, old, new in ((306, 0, 88), (306, 40, 40), (383, 0, 0), (400, 0, 0)):
        pairs[f"foam {old} since {since}"] = (
            _crossing(foamMove=old, foamMoveSince=since),
            _crossing(foamMove=new, foamMoveSince=383),
        )
    for junk in (3, None, "rocks", {}):
        pairs[f"a cell's things as {junk!r}"] = (
            _changed(_crossing(), cells={"1,0": {"things": junk}}),
            _crossing(),
        )
    for number, room in enumerate(OLD_ROOMS, 1):
        pairs[f"room {room}"] = _crossing(room=room), _crossing(room=room, inside=number)
    return pairs


def older_state(seed):
    """A state with a random choice of the old `figSize`, foam, living room, cauldron and dungeon forms."""
    rng = random.Random(seed)
    choices = {
        "figSize": [100, rng.randint(1, 250), rng.randint(1, 250) + 0.5],
        "foamMove": [0, 0, 40, 88],
        "foamMoveSince": [306, 306, 383],
        "livingBack": ["none", "lake"],
        "livingOut": ["house", "beach"],
    }
    settings = {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.7}
    settings |= {"figUnit": "scene"} if rng.random() < 0.2 else {}
    pot = thing("cauldron", fumes=rng.choice(["auto", "simple", "fancy"]))
    shown = (rng.choice([*FIGURE_FACTORS, "desert"]), None) if rng.random() < 0.8 else None
    state = save(world({"0,0": cell("forest", things=[pot])}), inside=shown, settings=settings)
    return state | ({"dungeonMade": True} if rng.random() < 0.3 else {})


TOUCHES = (None, "thing", "kind", "square", "name", "way")


def early_state(layout, touch=None, seed=0):
    """A state with early default world "A" to "D", in which the player has changed one square, or none.

    The game replaces the world if `touch` is None, or in layout A if it is "name" or "way".
    """
    rng = random.Random(seed)
    cells = {square: cell(kind, ways) for square, (kind, ways) in LAYOUTS[layout].items()}
    square = rng.choice([square for square in cells if square != STARTS[layout]])
    touched, direction = cells[square], rng.choice(DIRECTIONS)
    match touch:
        case "thing":
            touched["things"].append(ROCK)
        case "kind":
            cells[square] = cell("desert", LAYOUTS[layout][square][1])
        case "square":
            del cells[square]
        case "name":
            touched["name"] = "mine"
        case "way" if touched["kind"] in CROSSINGS:
            touched[f"cross{direction}"] ^= True
        case "way":
            touched["ways"] = [d for d in DIRECTIONS if (d in touched["ways"]) != (d == direction)]
    return save(world(cells, start=STARTS[layout]), rng.choice(list(cells)))


def unequal_copies():
    """(state whose two copies of the shown place differ, reconciled state) by name."""
    nowhere = ("at", "tpl", "applied")
    live = {"things": [PINE], "crossS": True}

    def indoors(things):
        return save(world({"0,0": cell("house")}, off={"livingroom": things}), inside=("livingroom", None))

    emptied = indoors([])
    emptied["world"]["off"] = {}
    return {
        "the square wins": (_changed(_crossing([ROCK]), live), _crossing([ROCK])),
        "off wins": (_changed(indoors([ROCK]), {"things": [PINE]}), indoors([ROCK])),
        "background wins over a square": (
            _changed(_crossing([ROCK]), live, without=nowhere),
            _changed(_crossing(), live, {"0,0": live}, nowhere),
        ),
        "background wins over off": (
            _changed(indoors([ROCK]), {"things": [PINE]}, without=nowhere),
            _changed(indoors([PINE]), without=nowhere),
        ),
        "background empties off": (
            _changed(indoors([ROCK]), {"things": []}, without=nowhere),
            _changed(emptied, without=nowhere),
        ),
    }
