"""The upgrades that the old game applies to an older save as it loads it."""

import math

from .early_worlds import is_early
from .places import thing_lists, worlds
from .settings import CASTLES, ROOM_NUMBERS

OLD_ROOMS = ("bunks", "kitchen", "books", "lookout")
FOAM_MARKER = 383
FIGURE_FACTORS = {
    **dict.fromkeys(("treehouse", "campsite", "bubblespace", "imagination", "emptyroom"), 0.3),
    **dict.fromkeys(("house", "castle"), 0.35),
    **dict.fromkeys(("witch", "fairyforest", "cave", "caveroom", "farmyard"), 0.4),
    **dict.fromkeys(("treetop", "witchroom", "healerroom", "hutpotion", "hutcenter", "bubbleroom"), 0.6),
    **dict.fromkeys(("livingroom", "hutroom"), 0.7),
    "dungeon": 0.34,
    "waterfall": 0.37,
    "hut": 0.42,
    "tent": 0.5,
    "castleroom": 0.55,
    "hutbed": 0.62,
    "treeroom": 0.65,
}


def upgrade(state):
    """Upgrade a bare state in place. A world that the default one must replace is removed."""
    background = state.setdefault("background", {})
    _rooms(background)
    _figure_size(background)
    _foam(background)
    _shown_things(background)
    _pit_shapes(background)
    if background.get("cauldronFumes") == "auto":
        background["cauldronFumes"] = "simple"
    _cauldrons(background.get("things", []))
    if state.get("dungeonMade") is True:
        del state["dungeonMade"]
        state.setdefault("dungeon", {})["made"] = True
    if "world" in state:
        _placed_things(state)
        if is_early(state["world"]):
            del state["world"]


def _rooms(background):
    if background.get("room") in OLD_ROOMS:
        background.setdefault("inside", OLD_ROOMS.index(background["room"]) + 1)
    if (back := background.pop("livingBack", "none")) != "none":
        background.setdefault("livingOut", back)


def _figure_size(background):
    if "figUnit" not in background and background.get("figSize", 100) != 100:
        scaled = background["figSize"] / FIGURE_FACTORS.get(background.get("kind"), 0.45)
        background["figSize"] = max(10, math.floor(scaled + 0.5))
    if "figSize" in background or "figUnit" in background:
        background["figUnit"] = "scene"


def _foam(background):
    if "foamMoveSince" in background:
        if background["foamMoveSince"] < FOAM_MARKER and background.get("foamMove") == 0:
            background["foamMove"] = 88
        background["foamMoveSince"] = FOAM_MARKER


def _pit_shapes(background):
    for castle in CASTLES:
        for pit in (1, 2):
            if shape := background.get(f"castlePitShape{pit}{castle}"):
                for n in ROOM_NUMBERS:
                    background.setdefault(f"castlePit{pit}_{n}{castle}", shape)


def _rename_cross_things(holder):
    if "crossThings" in holder:
        things = holder.pop("crossThings")
        holder.setdefault("things", things)


def _shown_things(background):
    if isinstance(background.get("things"), int | float):
        background.setdefault("toys", background.pop("things"))
        background["things"] = background.pop("crossThings", [])
    _rename_cross_things(background)


def _placed_things(state):
    for world in worlds(state).values():
        for cell in world["cells"].values():
            _rename_cross_things(cell)
            if not isinstance(cell.get("things", []), list):
                cell["things"] = []
    for things in thing_lists(state["world"]):
        _cauldrons(things)


def _cauldrons(things):
    for thing in things:
        if thing["kind"] == "cauldron" and thing.get("fumes") == "auto":
            thing["fumes"] = "simple"
