"""What the old game does to a document when it loads it."""

import json

from .places import background_wins, home_wins, worlds
from .settings import CASTLES, DEFAULTS, ROOM_NUMBERS

OLD_ROOMS = ("bunks", "kitchen", "books", "lookout")


def clone(value):
    return json.loads(json.dumps(value))


def load(document, default_world=None):
    """The bare state that the game holds after loading `document`: unwrapped, upgraded and reconciled.

    Absent keys stay absent (see `completed`), and unknown top-level keys stay, as in the later versions that
    wrote them. `default_world` is needed only for a document with no world.
    """
    state = clone(document.get("state") or document)
    if "world" not in state:
        state["world"] = clone(default_world)
    _upgrade_background(state.setdefault("background", {}))
    for world in worlds(state).values():
        for cell in world["cells"].values():
            _rename_cross_things(cell)
            if not isinstance(cell.get("things", []), list):
                cell["things"] = []
    (home_wins if state["world"].get("at") else background_wins)(state)
    return state


def completed(state):
    """A loaded state laid over the known defaults, for comparing two where absence should not count."""
    defaults = {
        "worldsAway": {},
        "worldTemplates": {},
        "peopleAway": {},
        "person": {"id": "p1", "name": "", "template": False, "from": None},
        "scripts": {"on": False, "common": None, "rooms": {}},
        "background": DEFAULTS | {"things": []},
    }
    return state | {key: members | state.get(key, {}) for key, members in defaults.items()}


def _rename_cross_things(holder):
    if "crossThings" in holder:
        things = holder.pop("crossThings")
        holder.setdefault("things", things)


def _upgrade_background(background):
    if isinstance(background.get("things"), int | float):
        background.setdefault("toys", background.pop("things"))
        background["things"] = background.pop("crossThings", [])
    _rename_cross_things(background)
    if background.get("room") in OLD_ROOMS:
        background.setdefault("inside", OLD_ROOMS.index(background["room"]) + 1)
    if (back := background.pop("livingBack", "none")) != "none":
        background["livingOut"] = back
    for castle in CASTLES:
        for pit in (1, 2):
            if shape := background.get(f"castlePitShape{pit}{castle}"):
                for n in ROOM_NUMBERS:
                    background.setdefault(f"castlePit{pit}_{n}{castle}", shape)
    if background.get("cauldronFumes") == "auto":
        background["cauldronFumes"] = "simple"
    if "figSize" in background:
        # The game also rescales the size, by a factor that is not known.
        background.setdefault("figUnit", "scene")
