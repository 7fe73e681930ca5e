"""What the old game does to a document when it loads it."""

import json

from .places import background_wins, home_wins
from .settings import DEFAULTS
from .upgrades import FOAM_MARKER, upgrade

# The top-level keys of a 0.0.530 save.
TOP_KEYS = (
    *("world", "worldsAway", "worldTemplates", "person", "peopleAway", "scripts", "background", "hud"),
    *("face", "hair", "body", "shirt", "hands", "pants", "undies", "shoes", "costume", "rightHand"),
    *("rightShoe", "visible", "controls", "music", "access"),
    *("backpack", "pack", "dungeon", "deepOcean", "days", "regrow", "weather"),
)


def clone(value):
    return json.loads(json.dumps(value))


def load(document, default_world=None):
    """The bare state that the game holds after loading `document`: unwrapped, upgraded and reconciled.

    Absent keys stay absent, the foam marker among them, and unknown top-level keys stay: see `completed` and
    `reopen`. `default_world` is needed only for a document with no world or an untouched early one.
    """
    state = clone(document.get("state") or document)
    upgrade(state)
    if "world" not in state:
        if default_world is None:
            raise ValueError("this save gets the default world, so pass `default_world`")
        state["world"] = clone(default_world)
    (home_wins if state["world"].get("at") else background_wins)(state)
    return state


def reopen(document, default_world=None):
    """What the game saves after loading `document`: unknown top-level keys are gone, and the foam is marked."""
    state = {key: value for key, value in load(document, default_world).items() if key in TOP_KEYS}
    state["background"]["foamMoveSince"] = FOAM_MARKER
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
