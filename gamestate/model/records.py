"""Places and instances, as reads give them."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import msgspec

from gamestate.model.message import Address, Message
from symbols import Symbol, Text

GAME: Symbol = Text("game")
"""The address of a game's own settings, such as a score."""

HIDDEN = "hidden"
"""In a view: the template of a stand-in, and what a reference to a hidden record reads as."""


class Open(Message):
    """A way that is always passable."""


class Door(Message):
    """A way that is passable while this instance's `open` is true."""

    id: Address


class Shut(Message):
    """A way that is never passable, and what blocks it."""

    id: Address


Via: TypeAlias = Open | Door | Shut
OPEN = Open()


class Way(Message):
    """A way out of a place. If `to` has no place, it leads nowhere."""

    dir: str
    to: Address
    via: Via = OPEN


class Placed(Message):
    """In a place, or in another instance."""

    at: Address


class SetAside(Message):
    """Out of the world for now, to be put back as itself."""


class Carried(Message):
    """With a person."""

    by: Address


Where: TypeAlias = Placed | SetAside | Carried


class PlaceState(msgspec.Struct, frozen=True):
    """A place. `owns` lazily lists its inner places and the things there now, but no people."""

    id: Symbol
    template: str
    ways: Sequence[Way]
    owns: Sequence[Symbol]
    settings: Mapping[str, Any]


class Instance(msgspec.Struct, frozen=True):
    """A thing or a person."""

    id: Symbol
    template: str
    where: Where
    settings: Mapping[str, Any]
