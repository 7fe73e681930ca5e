"""What the table stores: a `Row` under each record's address, and a plain setting under each fact's key.

Rows hold texts rather than symbols, and the garbage collector does not track them, so a big world adds
little to its pauses.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Final, Literal, TypeAlias

import msgspec

from gamestate.model.records import GAME, OPEN, Carried, Door, Open, Placed, SetAside, Shut, Via, Way, Where
from gamestate.model.values import FrozenMap, all_plain, check_name, freeze_setting, freeze_settings, same
from symbols.symbol import trusted

Kind: TypeAlias = Literal["game", "place", "placed", "carried", "aside"]
# A way's `via`: None if open, or else ("door" or "shut", an address).
Gate: TypeAlias = tuple[Literal["door", "shut"], str] | None

GAME_KEY: Final = GAME.printed

# Facts. No address starts with "~", which sorts after every character that one can start with.
FACTS: Final = "~"
VERSION: Final = "~version"
SEED: Final = "~seed"
DRAWS: Final = "~draws"
CLOCK: Final = "~clock"
FRIEND: Final = "~friend"  # an address, as text; absent until someone is played
TEMPLATE: Final = "~defaults:"  # + template: its default settings
COUNTER: Final = "~counter:"  # + series: [highest, spent], as minting.py explains
RETIRED: Final = "~retired:"  # + a removed id that no counter covers: True
WAITING: Final = "~waiting:"  # + due time and place in line: {"actor", "commands"}
END: Final = "\x7f"  # after every key

ASIDE: Final = "~aside"  # the holder of what is set aside

_COMPASS = {point: rank for rank, point in enumerate(("N", "NE", "E", "SE", "S", "SW", "W", "NW"))}
_MOST_SHARED = 32


class Shape(msgspec.Struct, frozen=True, gc=False, cache_hash=True, array_like=True):
    """The part of a row that many rows share."""

    kind: Kind
    template: str
    names: tuple[str, ...]
    dirs: tuple[str, ...]
    gates: tuple[Gate, ...]


class Row(msgspec.Struct, frozen=True, gc=False):
    id: str
    shape: Shape
    values: tuple[Any, ...]  # its own settings, beside shape.names
    tos: tuple[str, ...]  # where its ways lead, beside shape.dirs
    holder: str  # empty for a place
    # From 1, or 0 for a place. Of stamps, only their order at one holder is part of a world's value.
    stamp: int

    def own_settings(self) -> dict[str, Any]:
        return dict(zip(self.shape.names, self.values, strict=True))

    def links(self) -> dict[str, tuple[str, Gate]]:
        return dict(zip(self.shape.dirs, zip(self.tos, self.shape.gates, strict=True), strict=True))

    def way(self, index: int) -> Way:
        shape = self.shape
        return Way(shape.dirs[index], trusted(self.tos[index]), via_of(shape.gates[index]))

    def way_in(self, direction: str) -> Way | None:
        dirs = self.shape.dirs
        return self.way(dirs.index(direction)) if direction in dirs else None

    def ways(self) -> list[Way]:
        return list(map(self.way, range(len(self.tos))))

    def where(self) -> Where:
        if self.holder == ASIDE:
            return SetAside()
        return (Carried if self.shape.kind == "carried" else Placed)(trusted(self.holder))

    def with_settings(self, names: tuple[str, ...], values: tuple[Any, ...]) -> "Row":
        shape = self.shape
        if names is not shape.names:
            shape = shape_of(shape.kind, shape.template, names, shape.dirs, shape.gates)
        return Row(self.id, shape, values, self.tos, self.holder, self.stamp)

    def with_ways(self, dirs: tuple[str, ...], tos: tuple[str, ...], gates: tuple[Gate, ...]) -> "Row":
        shape = self.shape
        shape = shape_of(shape.kind, shape.template, shape.names, dirs, gates)
        return Row(self.id, shape, self.values, tos, self.holder, self.stamp)


_shared_shape = lru_cache(maxsize=2048)(Shape)


def shape_of(
    kind: Kind,
    template: str,
    names: tuple[str, ...],
    dirs: tuple[str, ...] = (),
    gates: tuple[Gate, ...] = (),
) -> Shape:
    make = _shared_shape if len(names) + len(dirs) <= _MOST_SHARED else Shape
    return make(kind, template, names, dirs, gates)


def split_settings(
    address: str, settings: Mapping[str, object] | None
) -> tuple[tuple[str, ...], tuple[Any, ...]]:
    """Settings as a row holds them: sorted names, and frozen values."""
    if settings is None:
        return (), ()
    if type(settings) is dict and (names := _sorted_names(tuple(settings))) is not None:
        values = tuple([settings[name] for name in names])
        if all_plain(values):
            return names, values
        pairs = zip(names, values, strict=True)
        return names, tuple([v if all_plain((v,)) else freeze_setting(address, name, v) for name, v in pairs])
    frozen = freeze_settings(address, settings)
    return tuple(frozen), tuple(frozen.values())


@lru_cache(maxsize=256)
def _sorted_names(names: tuple[str, ...]) -> tuple[str, ...] | None:
    return tuple(sorted(names)) if all(type(name) is str and name.isascii() for name in names) else None


def dir_rank(direction: str) -> tuple[int, str]:
    """Ways are kept in one order, however they were added: compass points, then other labels."""
    return _COMPASS.get(direction, len(_COMPASS)), direction


@lru_cache(maxsize=256)
def sorted_dirs(dirs: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted((check_name("a way", direction) for direction in dirs), key=dir_rank))


def gate_of(via: Via) -> Gate:
    return None if isinstance(via, Open) else ("door" if isinstance(via, Door) else "shut", via.id.printed)


def via_of(gate: Gate) -> Via:
    return OPEN if gate is None else (Door if gate[0] == "door" else Shut)(trusted(gate[1]))


def same_entry(a: Any, b: Any) -> bool:
    """Whether two rows, or two facts, are the same throughout."""
    if type(a) is Row and type(b) is Row:
        return a is b or (a == b and same(a.values, b.values))
    return same(a, b)


def sorted_map(settings: Mapping[str, Any]) -> FrozenMap:
    return FrozenMap(sorted(settings.items()))
