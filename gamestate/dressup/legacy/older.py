"""What differs between versions of the old game, as far as worlds of version 1 lack it."""

import re
from collections.abc import Iterable, Iterator
from math import floor

from gamestate.dressup.layout.insides import HOUSE_ROOMS
from gamestate.dressup.legacy import Json

_FIGURE_SCALES = {
    kind: scale
    for scale, kinds in {
        0.3: "treehouse campsite bubblespace imagination emptyroom",
        0.34: "dungeon",
        0.35: "house castle",
        0.37: "waterfall",
        0.4: "witch fairyforest cave caveroom farmyard",
        0.42: "hut",
        0.5: "tent",
        0.55: "castleroom",
        0.6: "treetop witchroom healerroom hutpotion hutcenter bubbleroom",
        0.62: "hutbed",
        0.65: "treeroom",
        0.7: "livingroom hutroom",
    }.items()
    for kind in kinds.split()
}
_FOAM_MARKER = 383
_VERSION = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})")
_HOUSE_ROOMS_SINCE = (0, 0, 498)


def upgrade_settings(state: Json) -> Iterator[str]:
    """Change a state in place, and say what changed."""
    background = state.get("background", {})
    if "figSize" in background and "figUnit" not in background:
        if _is_number(size := background["figSize"]) and size != 100 and abs(size) < 2**53:
            scale = _FIGURE_SCALES.get(background.get("kind"), 0.45)
            background["figSize"] = max(10, floor(size / scale + 0.5))
        background["figUnit"] = "scene"
        yield "figSize is now measured against the scene"
    # The old game also gives the marker to a save that has none, which changes nothing in play.
    if _is_number(since := background.get("foamMoveSince")) and since != _FOAM_MARKER:
        if since < _FOAM_MARKER and _is_number(background.get("foamMove")) and background["foamMove"] == 0:
            background["foamMove"] = 88
        background["foamMoveSince"] = _FOAM_MARKER
        yield "the foam's marker was renewed, and foam that an update had stilled moves again"
    if state.get("dungeonMade") is True and isinstance(state.get("dungeon", {}), dict):
        state.setdefault("dungeon", {})["made"] = state.pop("dungeonMade")
        yield "dungeonMade became dungeon.made"


def knows_house_rooms(state: Json, wrapper: Json, kinds: Iterable[object]) -> bool:
    """Whether a save is from a game whose house has its six rooms. `kinds` are those of the save's places."""
    background, extra = state.get("background", {}), wrapper.get("extra")
    version = _VERSION.fullmatch(str(extra.get("game"))) if isinstance(extra, dict) else None
    if "deepOcean" in state or (version and tuple(map(int, version.groups())) >= _HOUSE_ROOMS_SINCE):
        return True
    named = {background.get("kind"), *kinds}
    return any(kind in named or f"north_{kind}" in background for kind in HOUSE_ROOMS)


def has_old_fumes(thing: Json) -> bool:
    return thing.get("fumes") == "auto" and thing["kind"] == "cauldron"


def _is_number(value: object) -> bool:
    return type(value) in (int, float)
