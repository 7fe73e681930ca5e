"""The settings that decide which insides and ways a place has."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from gamestate.dressup.legacy import is_name
from gamestate.dressup.legacy.spellings import spellings
from gamestate.dressup.roles import Role
from gamestate.dressup.vocabulary import CASTLES

LAID_OUT = "laid_out"
"""The setting that has the values by which a place's ways were made, where they are not the usual ones."""

# A castle room's `out` is "auto", "out", "none" or a room number. So are its other doors.
ROOM = {"out": "auto", "doors": 3, "back": "none", "far": "none", "stairs": "auto"}
SQUARES: dict[str, dict[str, Any]] = {
    "treehouse": {"houses": 4, "bridges": 2, "ladders": 3},
    "campsite": {"tents": 2},
    "hut": {"center": False},
}

LAID_OUT_KINDS = {*SQUARES, "castleroom", "treeroom", "treetop", "livingroom"}

_LIVING_ROOM_PICTURES = ("lake", "beach", "livingroom", "forest", "treehouse", "underwater")
_TREE_ROOM_PICTURES = {
    1: ("lake", "forest"),
    2: ("beach", "livingroom"),
    3: ("forest", "underwater"),
    4: ("treehouse", "lake"),
    5: ("house", "witch"),
    6: ("cemetery", "beach"),
}


@lru_cache(maxsize=1024)
def usual_layout(role: Role) -> Mapping[str, Any]:
    """Each such setting of a role, with its default."""
    match role:
        case Role("whole castle", castle) if castle in CASTLES:
            return {"rooms": len(CASTLES[castle])}
        case Role("castleroom", _, int(number)):
            targets = ["out", *range(2, 9)] if number == 1 else [n for n in range(1, 10) if n != number]
            return ROOM | {f"door_{door}": target for door, target in enumerate(targets[:8], start=1)}
        case Role("treeroom", _, int(number)) if number in _TREE_ROOM_PICTURES:
            return {"back": "none", **_pictures(_TREE_ROOM_PICTURES[number])}
        case Role("treetop"):
            return {"back": "none"}
        case Role("livingroom"):
            return {"out": "house", "view": "lake", **_pictures(_LIVING_ROOM_PICTURES)}
    return SQUARES.get(role.part, {})


def unusual(role: Role, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those of them that differ from their defaults."""
    usual = usual_layout(role)
    return {name: settings[name] for name in usual if name in settings and settings[name] != usual[name]}


def readable(role: Role, changed: Mapping[str, Any]) -> Mapping[str, Any]:
    """All of them as the old game reads them: a count is clamped, and what makes no sense has its default."""
    if not changed:
        return usual_layout(role)
    layout = dict(usual_layout(role))
    for name, value in changed.items():
        read = spellings(role)[name][1].read(value)
        if is_name(read) or (
            isinstance(read, int) and (role.part == "castleroom" or type(layout[name]) is not str)
        ):
            layout[name] = read
    return layout


def pictures(layout: Mapping[str, Any]) -> dict[str, str]:
    """The kind of place that each picture on a room's walls shows, by the label of its way."""
    numbers = range(1, layout.get("pictures", 0) + 1)
    shown = {f"picture {n}": layout[f"pic{n}"] for n in numbers if f"pic{n}" in layout}
    return shown | ({"window": layout["view"]} if "view" in layout else {})


def _pictures(kinds: tuple[str, ...]) -> dict[str, Any]:
    return {"pictures": 3} | {f"pic{number}": kind for number, kind in enumerate(kinds, start=1)}
