"""The game's own words: directions, wirings, ways out, and the kinds of place and room."""

from enum import StrEnum
from typing import TypeAlias

import msgspec

from gamestate import World
from gamestate.state import browse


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


class Side(StrEnum):
    """The left or the right of a trap room's levers."""

    L = "L"
    R = "R"


class Wiring(StrEnum):
    """Which of a trap room's levers works which pit."""

    Normal = "normal"
    Reversed = "reversed"
    Random = "random"


class Place(StrEnum):
    """A kind of place in the default game. Later versions have more."""

    NoPlace = "none"
    Emptyroom = "emptyroom"
    Bubblespace = "bubblespace"
    Bubbleroom = "bubbleroom"
    Imagination = "imagination"
    Forest = "forest"
    Underwater = "underwater"
    Deepsea = "deepsea"
    Beach = "beach"
    Sea = "sea"
    Witch = "witch"
    Cemetery = "cemetery"
    Lake = "lake"
    House = "house"
    Farmyard = "farmyard"
    Treehouse = "treehouse"
    Treeroom = "treeroom"
    Treetop = "treetop"
    Livingroom = "livingroom"
    Witchroom = "witchroom"
    Clearing = "clearing"
    Healerroom = "healerroom"
    Fairyforest = "fairyforest"
    Mountains = "mountains"
    Waterfall = "waterfall"
    Campsite = "campsite"
    Tent = "tent"
    Cave = "cave"
    Caveroom = "caveroom"
    Woodpath = "woodpath"
    Pasture = "pasture"
    Crossing = "crossing"
    Castle = "castle"
    Castleroom = "castleroom"
    Hut = "hut"
    Hutroom = "hutroom"
    Hutbed = "hutbed"
    Hutpotion = "hutpotion"
    Hutcenter = "hutcenter"
    Desert = "desert"


class Room(StrEnum):
    """A style of castle room."""

    King = "king"
    Greenhouse = "greenhouse"
    Trap = "trap"
    Dungeon1 = "dungeon1"
    Dungeon2 = "dungeon2"
    Hallway = "hallway"
    Catroom = "catroom"
    Stable = "stable"
    Dining = "dining"
    Kitchen = "kitchen"
    Smithy = "smithy"
    Spiral = "spiral"


class Exit(StrEnum):
    """The class of a castle room's exits."""

    ExitSide = "side"
    ExitLong = "long"
    ExitSpiral = "spiral"
    ExitTrap = "trap"
    ExitLadder = "ladder"
    ExitAll = "all"
    ExitHall = "hall"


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

VERSION = 2
"""The version of the game's worlds."""

ON_PLATE = "on_plate"
"""The setting of a person who holds a plate down."""

FROM_SQUARE = "from_square"
"""The setting of a person who came into an inside from another square than its own, and still counts as there."""

TRIPS = "trips"
"""The setting of a person who can go back: the start and the end of each trip."""

VISITED = "visited"
"""The setting of a `world(…)` with the old key of each place that has had the things of its first visit."""

SOLVED = "solved"
"""The setting of `GAME` with each place whose plates have given the prize."""

SIDES = tuple(side.value for side in Side)
PITS = (1, 2)
MAX_ROOMS, MAX_HOUSES, MAX_TENTS = 13, 6, 3

CASTLES = {
    "N": ("king", "greenhouse", "trap", "dungeon1", "dungeon2"),
    "M": ("greenhouse", "king"),
    "D": ("king", "trap", "dungeon1"),
}

KINDS = tuple(place.value for place in Place if place is not Place.NoPlace)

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


def is_dressup(world: World) -> bool:
    return browse.has_template(world, "place(castleroom)")
