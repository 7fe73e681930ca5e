"""The table of insides: for each kind of inside, the kind of place that it is in, and the ways between them."""

import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from gamestate import GAME, GameStateError, World
from gamestate.dressup.legacy import MAX_NAME, Json, is_name
from gamestate.dressup.vocabulary import KINDS
from gamestate.model.squares import STEPS

SETTING = "insides"
"""The setting of `GAME` that has the rows which a world adds to the table."""

MAX_INSIDES = 100


class Inside(NamedTuple):
    """A row of the table. `outside` is the kind of square, or of another inside, whose way leads in."""

    outside: str
    way_in: str = "in"
    way_out: str = "out"


class InsidesError(GameStateError, ValueError):
    """A row cannot be added to the table of insides."""


INSIDES: Mapping[str, Inside] = MappingProxyType(
    {
        "livingroom": Inside("house"),
        "witchroom": Inside("witch"),
        "healerroom": Inside("clearing"),
        "underwater": Inside("lake"),
        "cave": Inside("waterfall"),
        "caveroom": Inside("cave"),
        "hutroom": Inside("hut"),
        "hutcenter": Inside("hut", "center"),
        "hutbed": Inside("hutroom", "bed"),
        "hutpotion": Inside("hutroom", "potion"),
        "tent": Inside("campsite", "tent"),
        "treeroom": Inside("treehouse", "house"),
        "treetop": Inside("treehouse", "top"),
        "castleroom": Inside("castle"),
    }
)

HOUSE_ROOMS: Mapping[str, Inside] = MappingProxyType(
    {
        "diningroom": Inside("livingroom", "left", "right"),
        "kitchen": Inside("diningroom", "left", "right"),
        "stairhall": Inside("livingroom", "right", "left"),
        "bedroom": Inside("stairhall", "up", "down"),
        "laundry": Inside("stairhall", "down", "up"),
        "furnace": Inside("laundry", "right", "left"),
    }
)
"""The rooms that the house gained after the default world was published."""

OWN_LAYOUT = ("tent", "treeroom", "treetop", "castleroom")
"""The insides whose number and ways follow settings, and not their row alone."""

_CENTERED_HUT = {
    "hutcenter": Inside("hut"),
    "hutroom": Inside("hutcenter", "room"),
    "hutbed": Inside("hutcenter", "bed"),
    "hutpotion": Inside("hutcenter", "potion"),
}
_TAKEN_KINDS = {*KINDS, "none", "hatch", "top", "room"}
_TAKEN_WORDS = {*STEPS, "passage", "picture", "window", "map", "tent", "house", "ladder"}
_VERSION = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})")
_HOUSE_ROOMS_SINCE = (0, 0, 498)


class Insides:
    """The table, with the rows that one world adds. A row that makes no sense raises `InsidesError`.

    >>> Insides(HOUSE_ROOMS).host("furnace"), list(Insides().within("hutroom"))
    ('house', ['hutbed', 'hutpotion'])
    """

    def __init__(self, added: Mapping[str, Inside] | None = None) -> None:
        self.added = _checked(added or {})
        self.rows = {**INSIDES, **self.added}
        self._within: dict[tuple[str, bool], dict[str, Inside]] = {}
        for centered, rows in ((False, self.rows), (True, self.rows | _CENTERED_HUT)):
            for kind, row in rows.items():
                if kind not in OWN_LAYOUT:
                    self._within.setdefault((row.outside, centered), {})[kind] = row
        for kind in self.added:
            self._check_row(kind)

    @staticmethod
    def of(world: World) -> "Insides":
        return Insides(world.setting(GAME, SETTING, None))

    def setting(self) -> dict[str, list[str]]:
        return {kind: list(row) for kind, row in self.added.items()}

    def within(self, kind: str, centered: bool = False) -> Mapping[str, Inside]:
        """The insides that a kind of place leads into. A hut may be laid out round its center."""
        return self._within.get((kind, centered), {})

    def row(self, kind: str, centered: bool = False) -> Inside | None:
        return (centered and _CENTERED_HUT.get(kind)) or self.rows.get(kind)

    def host(self, kind: str) -> str | None:
        """The kind of square that has a kind of inside."""
        host = None
        for _ in self.rows:  # no more steps than rows, even if they form a loop
            if kind not in self.rows:
                break
            host = kind = self.rows[kind].outside
        return host

    def _check_row(self, kind: str) -> None:
        row = self.rows[kind]
        if self.host(kind) in self.rows:
            raise InsidesError(f"the inside {kind!r} is in no square: its outsides form a loop")
        if row.outside in OWN_LAYOUT:
            raise InsidesError(f"the inside {kind!r} is in a {row.outside}, which can have no insides")
        for rows in (self.rows, self.rows | _CENTERED_HUT):
            taken = [
                other.way_in for name, other in rows.items() if other.outside == row.outside and name != kind
            ]
            if row.way_in in taken or (row.outside in rows and rows[row.outside].way_out == row.way_in):
                raise InsidesError(
                    f"the inside {kind!r} needs another way in: a {row.outside} has {row.way_in!r}"
                )


def knows_house_rooms(state: Json, wrapper: Json, kinds: Iterable[object]) -> bool:
    """Whether a save is from a game whose house has its six rooms. `kinds` are those of the save's places."""
    background, extra = state.get("background", {}), wrapper.get("extra")
    version = _VERSION.fullmatch(str(extra.get("game"))) if isinstance(extra, dict) else None
    if "deepOcean" in state or (version and tuple(map(int, version.groups())) >= _HOUSE_ROOMS_SINCE):
        return True
    named = {background.get("kind"), *kinds}
    return any(kind in named or f"north_{kind}" in background for kind in HOUSE_ROOMS)


def _checked(added: object) -> dict[str, Inside]:
    if not isinstance(added, Mapping) or len(added) > MAX_INSIDES:
        raise InsidesError(
            f"insides are a map of at most {MAX_INSIDES} kinds, each to its outside and its ways"
        )
    rows = {}
    for kind, given in added.items():
        words = [given] if isinstance(given, str) or not hasattr(given, "__getitem__") else list(given)
        if isinstance(given, Mapping) or not (
            1 <= len(words) <= 3 and all(is_name(w) and w for w in (kind, *words))
        ):
            raise InsidesError(
                f"the inside {kind!r:.120} needs its outside, and may have a way in and a way out: "
                f"each is text of 1 to {MAX_NAME} characters"
            )
        row = rows[kind] = Inside(*words)
        if kind in _TAKEN_KINDS:
            raise InsidesError(f"the inside {kind!r} has a name that the game uses already")
        for way in row[1:]:
            if way.partition(" ")[0] in _TAKEN_WORDS:
                raise InsidesError(
                    f"the inside {kind!r} has the way {way!r}, a label that the game uses already"
                )
    return rows
