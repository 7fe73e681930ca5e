"""The members of the register that hold what the old format cannot."""

from typing import Any

import msgspec

from gamestate.dressup.layout.insides import Insides, InsidesError
from gamestate.dressup.legacy import Json
from migrations.dressup.errors import LegacyError
from migrations.dressup.legacy.shape import check_things


class Friend(msgspec.Struct, omit_defaults=True):
    """Which place the friend is in, the save's `at` there, whether that is their `from_square`, and their trips."""

    at: str = ""
    square: str | None = None
    is_away: bool = False
    trips: list[tuple[str, str]] = []


class Copy(msgspec.Struct):
    """A place's copy of a shared list: the digest of the list as it was copied, and the things not written to it."""

    digest: str
    things: list[Json]


class Extras(msgspec.Struct, omit_defaults=True):
    friend: Friend = msgspec.field(default_factory=Friend)
    settings: dict[str, dict[str, dict[str, tuple[Any, Any]]]] = {}
    """By world, square and key: the value that the old game shows there, and the one that the square has here."""
    left_behind: dict[str, Json] = {}
    """By thing: the members that the old game drops as it picks one up."""
    pits: dict[str, str] = {}
    """By rock: its `pit`, unless that is one of the room that it lies in."""
    elsewhere: dict[str, list[str]] = {}
    """By world: the names of the places that belong to no square."""
    castles: dict[str, list[str]] = {}
    """By world: the castles that stand there."""
    insides: dict[str, Any] = {}
    copies: dict[str, Copy] = {}

    def to_json(self) -> Json:
        members: Json = msgspec.json.decode(msgspec.json.encode(self))
        return members


def read_extras(register: Json) -> Extras | None:
    """None if they are damaged."""
    try:
        extras = msgspec.convert(register, Extras)
        Insides(extras.insides)
        for copy in extras.copies.values():
            check_things(copy.things, ())
    except (msgspec.ValidationError, InsidesError, LegacyError):
        return None
    return extras
