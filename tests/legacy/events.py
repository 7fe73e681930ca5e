"""What a player can do in the old game: the seven events of its rules, and the moves outside them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pull:
    """A trap room's red lever, "L" or "R"."""

    side: str


@dataclass(frozen=True)
class PullBoulder:
    """A trap room's blue lever, "L" or "R"."""

    side: str


@dataclass(frozen=True)
class PullHatch:
    """The hatch of a tree house from 1 to 6, or of the top room, which is 0."""

    house: int


@dataclass(frozen=True)
class PullThing:
    """The placed lever at this index of the shown place's things."""

    index: int


@dataclass(frozen=True)
class FallPit:
    """Pit 0, on the left, or pit 1."""

    pit: int


@dataclass(frozen=True)
class WayOut:
    """The way out of the castle room that the player is in."""

    room: int


@dataclass(frozen=True)
class Way:
    """A compass direction, to the next square or along a link to another world."""

    direction: str


@dataclass(frozen=True)
class Door:
    """A doorway that no rule decides.

    castle:       "gate"
    castle room:  "side" j, "back", "far", "stairs", "arch" room
    tree house:   "house" h, "top", "up" h (a ladder from the ground)
    tree room:    "bridge" h, "down", "up" h (0 is the top), "back"
    campsite:     "tent" n
    house, witch, clearing, waterfall, lake:  "in"
    their first insides, tent, hut room, hut centre:  "out"
    rooms of the house:  "left", "right", "up", "down"
    living room, tree room:  "picture" n; the living room's "window"
    """

    name: str
    number: int | None = None


@dataclass(frozen=True)
class Passage:
    """The passage at this index of the shown place's things."""

    index: int


@dataclass(frozen=True)
class MapPicture:
    """The picture of this kind of place on the imagination's map."""

    kind: str


@dataclass(frozen=True)
class Descend:
    """Down a dungeon room's hole, or from the sea to the deep ocean."""


@dataclass(frozen=True)
class Ascend:
    """Up a dungeon room's stairs, or from the deep ocean to the sea."""


@dataclass(frozen=True)
class Step:
    """Onto the plate at this index of the shown place's things."""

    index: int


@dataclass(frozen=True)
class Open:
    """The chest at this index of the shown place's things."""

    index: int


@dataclass(frozen=True)
class PickUp:
    """The carriable thing at this index of the shown place's things."""

    index: int


@dataclass(frozen=True)
class PutDown:
    """The backpack's entry at this index, in front of the player."""

    entry: int


@dataclass(frozen=True)
class PutOn:
    """Onto the hold plate at `index` of the shown place's things, the backpack's entry at `entry`."""

    index: int
    entry: int
