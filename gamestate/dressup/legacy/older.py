"""What differs between versions of the old game, as far as worlds of version 1 lack it."""

from collections.abc import Iterator
from math import floor

from gamestate.dressup.legacy import Json, is_number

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


def upgrade_settings(state: Json) -> Iterator[str]:
    """Change a state in place, and say what changed."""
    background = state.get("background", {})
    if "figSize" in background and "figUnit" not in background:
        if is_number(size := background["figSize"]) and size != 100 and abs(size) < 2**53:
            scale = _FIGURE_SCALES.get(background.get("kind"), 0.45)
            background["figSize"] = max(10, floor(size / scale + 0.5))
        background["figUnit"] = "scene"
        yield "figSize is now measured against the scene"
    # The old game also gives the marker to a save that has none, which changes nothing in play.
    if is_number(since := background.get("foamMoveSince")) and since != _FOAM_MARKER:
        if since < _FOAM_MARKER and is_number(background.get("foamMove")) and background["foamMove"] == 0:
            background["foamMove"] = 88
        background["foamMoveSince"] = _FOAM_MARKER
        yield "the foam's marker was renewed, and foam that an update had stilled moves again"
    if state.get("dungeonMade") is True and isinstance(state.get("dungeon", {}), dict):
        state.setdefault("dungeon", {})["made"] = state.pop("dungeonMade")
        yield "dungeonMade became dungeon.made"


def has_old_fumes(thing: Json) -> bool:
    return thing.get("fumes") == "auto" and thing["kind"] == "cauldron"
