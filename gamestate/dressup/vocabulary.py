"""The game's own words: directions, wirings, ways out, and the kinds of place and room."""

from enum import StrEnum
from typing import TypeAlias

import msgspec


class Dir(StrEnum):
    """A compass point. It is also its own text, so `Dir.N == "N"`."""

    N = "N"
    NE = "NE"
    E = "E"
    SE = "SE"
    S = "S"
    SW = "SW"
    W = "W"
    NW = "NW"


class Wiring(StrEnum):
    """Which of a trap room's levers works which pit."""

    Normal = "normal"
    Reversed = "reversed"
    Random = "random"


class Auto(msgspec.Struct, frozen=True, tag=True):
    """A dungeon leads up to the trap room, room 1 out of the castle, and any other room to room 1."""


class OutOfCastle(msgspec.Struct, frozen=True, tag=True):
    """The room leads out of the castle."""


class Nowhere(msgspec.Struct, frozen=True, tag=True):
    """The room has no way out, if its style can do without one."""


class ToRoom(msgspec.Struct, frozen=True, tag=True):
    """The room leads to another, counted from 1."""

    number: int


Out: TypeAlias = Auto | OutOfCastle | Nowhere | ToRoom
"""Where a castle room's way out is set to lead."""

SIDES = ("L", "R")
PITS = (1, 2)
MAX_ROOMS = 13

KINDS = (
    *("emptyroom", "bubblespace", "bubbleroom", "imagination", "forest", "underwater", "deepsea", "beach"),
    *("sea", "witch", "cemetery", "lake", "house", "farmyard", "treehouse", "treeroom", "treetop"),
    *("livingroom", "witchroom", "clearing", "healerroom", "fairyforest", "mountains", "waterfall"),
    *("campsite", "tent", "cave", "caveroom", "woodpath", "pasture", "crossing", "castle", "castleroom"),
    *("hut", "hutroom", "hutbed", "hutpotion", "hutcenter", "desert"),
)

ELSEWHERE = ("imagination", "emptyroom", "bubblespace", "bubbleroom")
"""The kinds of place that belong to no square."""

EXITS = {
    "king": "side",
    "greenhouse": "all",
    "trap": "trap",
    "dungeon1": "ladder",
    "dungeon2": "ladder",
    "hallway": "hall",
    "catroom": "side",
    "stable": "side",
    "dining": "long",
    "kitchen": "side",
    "smithy": "side",
    "spiral": "spiral",
}
"""Each style of castle room, and the class of its exits."""

ROCK_TONES = ("#8f8a80", "#b4afa4", "#6f8a94", "#c2a67a", "#a8634a", "#7f8a6a", "#4f4b48")
