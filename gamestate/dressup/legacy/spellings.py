"""The settings whose keys spell their owner. This one table serves import and export."""

from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from math import floor
from typing import Any, NamedTuple

from gamestate.dressup.legacy import is_name, is_number
from gamestate.dressup.roles import Role
from gamestate.dressup.vocabulary import CASTLES, EXITS, MAX_HOUSES, MAX_ROOMS, MAX_TENTS, Wiring


class Codec(NamedTuple):
    """`read` gives None for a value that the old game would replace with its default."""

    read: Callable[[Any], Any]
    write: Callable[[Any], Any] = lambda value: value


def whole(value: object, low: int, high: int) -> int | None:
    """A number as the old game reads a count: rounded, halves upward, then clamped."""
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 10:
        value = int(value)
    return max(low, min(high, floor(value + 0.5))) if is_number(value) else None


def _count(low: int, high: int) -> Codec:
    return Codec(lambda value: whole(value, low, high))


def _one_of(options: Collection[str], otherwise: str | None = None) -> Codec:
    return Codec(lambda value: value if isinstance(value, str) and value in options else otherwise)


_ANY = Codec(lambda value: value)
_FLAG = Codec(bool)
_OPPOSITE = Codec(lambda value: not value, lambda value: not value)
_SEED = Codec(lambda value: value if is_number(value) and abs(value) < 2**53 else None)
_KIND = Codec(lambda value: value if is_name(value) else None)
_ROOM = Codec(lambda value: value if value in ("auto", "out", "none") else whole(value, -1, 10**6), str)


def _looks(pattern: str, stems: str, prefix: str = "") -> dict[str, tuple[str, Codec]]:
    """Rows for settings that may hold anything. `FlagStyle_B` is named `flag_style_b`."""

    def name(stem: str) -> str:
        return "".join(f"_{c.lower()}" if c.isupper() else c for c in stem.replace("_", "")).strip("_")

    return {prefix + name(stem): (pattern.replace("*", stem), _ANY) for stem in stems.split()}


def _figures(figure: str, count: int, stems: str) -> dict[str, tuple[str, Codec]]:
    rows = (_looks(f"castle{figure}{n}*{{id}}", stems, f"{figure.lower()}_{n}_") for n in range(1, count + 1))
    return {name: row for each in rows for name, row in each.items()}


# The part, then the setting's name here: its key there, and how its value is written.
# {id} is a castle, {n} a room or house, {side} a lever's side or a pit from 1, and {index} a pit from 0.
_TABLE: dict[str, dict[str, tuple[str, Codec]]] = {
    "castle": {"castle_name": ("castle", _one_of(CASTLES))},
    "whole castle": {
        "rooms": ("castleRooms{id}", _count(1, MAX_ROOMS)),
        **_looks("castle*{id}", "Levels Stone Trees Moat Roof Cats Thrones Horses Carpet Carpet_B"),
        **_looks("castle*{id}", "FlagA FlagB FlagStyle FlagA_B FlagB_B FlagStyle_B"),
        **_figures("Cat", 8, "Fur White Eyes Pose Spot Size Lfo Offset"),
        **_figures("Throne", 6, "Size Theme Cat Fur White Eyes Pose CatSize Lfo Offset"),
        **_figures("Horse", 4, "Coat Mane Mark Lfo Offset"),
    },
    "castleroom": {
        "style": ("castleRoom{n}{id}", _one_of(EXITS, otherwise="king")),
        "out": ("castleOut{n}{id}", _ROOM),
        "back": ("castleBack{n}{id}", _ROOM),
        "far": ("castleFar{n}{id}", _ROOM),
        "stairs": ("castleHallEnd{n}{id}", _ROOM),
        "doors": ("castleHallDoors{n}{id}", _count(0, 8)),
        **{f"door_{door}": (f"castleHallDoor{{n}}_{door}{{id}}", _ROOM) for door in range(1, 9)},
        "wiring": ("castleLeverWire{n}{id}", _one_of([wiring.value for wiring in Wiring])),
        "lever_seed": ("castleLeverSeed{n}{id}", _SEED),
        "boulders": ("castleBoulders{n}{id}", _FLAG),
        "theme": ("castleRoomTheme{n}{id}", _ANY),
        **_looks("castle*{n}{id}", "BoulderTone PitSpikes LeverSpeed BoulderSpeed LidSpeed Places Hens"),
        **_looks("castleBones{n}{id}*", "dungeon1 dungeon2", "bones_"),
    },
    "red_lever": {"on": ("castleLever{side}_{n}{id}", _OPPOSITE)},
    "blue_lever": {"on": ("castleBoulder{side}_{n}{id}", _OPPOSITE)},
    "pit": {
        "there": ("castlePitOn{side}_{n}{id}", _FLAG),
        "shape": ("castlePit{side}_{n}{id}", _ANY),
        "boulder_seed": ("castleBoulderSeed{index}_{n}{id}", _SEED),
    },
    "treehouse": {
        "houses": ("houses", _count(1, MAX_HOUSES)),
        "bridges": ("bridges", _count(0, 5)),
        "ladders": ("ladders", _count(0, MAX_HOUSES)),
    },
    "treeroom": {
        "back": ("treeBack{n}", _KIND),
        "look": ("house{n}", _ANY),
        "furnishing": ("room{n}", _ANY),
        "pictures": ("pictures", _count(0, 6)),
        **_looks("r{n}*", "pic1 pic2"),
        **_looks("*{n}", "catFur catWhite catEyes fancyWalls fancyRoof fancyTrim"),
        **_looks("*{n}", "craftWalls craftRoof craftTrim craftGable"),
    },
    "treetop": {"back": ("treetopBack", _KIND), "furnishing": ("topFurnish", _ANY)},
    "hatch": {"open": ("hatchShut{n}", _OPPOSITE), "shape": ("hatchShape{n}", _ANY)},
    "campsite": {"tents": ("tents", _count(0, MAX_TENTS))},
    "livingroom": {
        "out": ("livingOut", _KIND),
        "pictures": ("pictures", _count(0, 6)),
        **_looks("*", "view pic1 pic2 pic3 pic4 pic5 pic6"),
    },
    "hut": {"center": ("hutCenter", _FLAG), "rooms": ("hutRooms", _ANY)},
}


@lru_cache(maxsize=1024)
def spellings(role: Role) -> dict[str, tuple[str, Codec]]:
    """Each setting of a role, with its key in the old game and its codec.

    >>> spellings(Role("red_lever", "N", 3, "L"))["on"][0]
    'castleLeverL_3N'
    """
    index = role.side - 1 if isinstance(role.side, int) else ""
    parts = {"id": role.castle, "n": str(role.number).title(), "side": role.side, "index": index}
    return {name: (key.format_map(parts), codec) for name, (key, codec) in _TABLE.get(role.part, {}).items()}


class SavedSettings:
    """Gives the settings that a background has for a role, with a square's `own` laid over it."""

    def __init__(self, background: Mapping[str, Any], own: Mapping[str, Any] | None = None) -> None:
        self._background, self._own = background, own or {}
        self._read: dict[Role, dict[str, Any]] = {}

    def __call__(self, role: Role) -> Mapping[str, Any]:
        if not (self._background or self._own):
            return {}
        if (settings := self._read.get(role)) is None:
            settings = self._read[role] = {}
            for name, (key, codec) in spellings(role).items():
                value = self._own[key] if key in self._own else self._background.get(key)
                if value is not None and (value := codec.read(value)) is not None:
                    settings[name] = value
        return settings
