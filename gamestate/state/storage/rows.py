"""What a table has under each key: a record's `Row`, which says what and where it is, or a metadata value.

Rows hold texts rather than symbols, and the garbage collector does not track them, so a big world adds
little to its pauses.
"""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any, Final, Literal, TypeAlias

import msgspec

from gamestate.model.errors import WorldError
from gamestate.model.records import GAME, OPEN, Carried, Door, Open, Placed, SetAside, Shut, Via, Way, Where
from gamestate.model.squares import STEPS
from gamestate.model.values import check_name
from symbols.order import sort_key
from symbols.symbol import unchecked

Kind: TypeAlias = Literal["game", "place", "placed", "carried", "aside"]
# A way's `via`: None if open, or else ("door" or "shut", an address).
Barrier: TypeAlias = tuple[Literal["door", "shut"], str] | None

GAME_KEY: Final = GAME.printed

# Metadata. No address starts with "~", which sorts after every character that one can start with.
METADATA: Final = "~"
VERSION: Final = "~version"
SEED: Final = "~seed"
DRAWS: Final = "~draws"
CLOCK: Final = "~clock"
FRIEND: Final = "~friend"  # an address, as text; absent until someone is played
TEMPLATE: Final = "~defaults:"  # + template: its default settings
FIELDS: Final = "~fields:"  # + template: the types of the fields that it declares
BASES: Final = "~bases:"  # + template: those of its class's bases, unless its name tells them
SOURCES: Final = "~sources:"  # + template: where its defaults came from, as defaults.py explains
COUNTER: Final = "~counter:"  # + series: [highest, spent], as ids.py explains
RETIRED: Final = "~retired:"  # + a removed name, or the end of a run of removed numbers, as ids.py explains
WAITING: Final = "~waiting:"  # + due time and place in line: a waiting list, as timers.py explains
END: Final = "\x7f"  # after every key

ASIDE: Final = "~aside"  # the holder of what is set aside

_COMPASS = {point: rank for rank, point in enumerate(STEPS)}
_MAX_SHARED_WAYS = 32


class Shape(msgspec.Struct, frozen=True, gc=False, cache_hash=True, array_like=True):
    """The part of a row that many rows share."""

    kind: Kind
    template: str
    dirs: tuple[str, ...]
    barriers: tuple[Barrier, ...]


class Row(msgspec.Struct, frozen=True, eq=False, gc=False):
    id: str
    shape: Shape
    targets: tuple[str, ...]  # where its ways lead, beside shape.dirs
    holder: str  # empty for a place
    # From 1, or 0 for a place. Of sequence numbers, only their order at one holder is part of a world's value.
    sequence: int

    def links(self) -> dict[str, tuple[str, Barrier]]:
        return dict(zip(self.shape.dirs, zip(self.targets, self.shape.barriers, strict=True), strict=True))

    def way(self, index: int) -> Way:
        shape = self.shape
        return Way(shape.dirs[index], unchecked(self.targets[index]), via_of(shape.barriers[index]))

    def way_in(self, direction: str) -> Way | None:
        dirs = self.shape.dirs
        return self.way(dirs.index(direction)) if direction in dirs else None

    def ways(self) -> list[Way]:
        return list(map(self.way, range(len(self.targets))))

    def where(self) -> Where:
        if self.holder == ASIDE:
            return SetAside()
        return (Carried if self.shape.kind == "carried" else Placed)(unchecked(self.holder))

    def with_ways(
        self, dirs: tuple[str, ...], targets: tuple[str, ...], barriers: tuple[Barrier, ...]
    ) -> "Row":
        shape = shape_of(self.shape.kind, self.shape.template, dirs, barriers)
        return Row(self.id, shape, targets, self.holder, self.sequence)

    def with_links(self, links: dict[str, tuple[str, Barrier]]) -> "Row":
        dirs = sorted_dirs(tuple(links))
        targets, barriers = zip(*map(links.__getitem__, dirs), strict=True) if dirs else ((), ())
        return self.with_ways(dirs, targets, barriers)


_shared_shape = lru_cache(maxsize=2048)(Shape)


def shape_of(
    kind: Kind, template: str, dirs: tuple[str, ...] = (), barriers: tuple[Barrier, ...] = ()
) -> Shape:
    return (_shared_shape if len(dirs) <= _MAX_SHARED_WAYS else Shape)(kind, template, dirs, barriers)


class _SortKeys(dict[str, str]):
    def __missing__(self, key: str) -> str:
        if len(self) >= 2**14:
            self.clear()
        found = self[key] = sort_key(key)
        return found


order_of = _SortKeys().__getitem__  # twice as quick as lru_cache


def in_order(keys: list[str]) -> list[str]:
    """Ids in the order of their addresses, in which 9 comes before 10."""
    return sorted(keys, key=order_of if len(keys) < 2**13 else sort_key) if len(keys) > 1 else keys


def group_of(key: str, entry: Any) -> Hashable:
    """What an entry is found by, besides its key: a row by its holder, and a waiting list by its name in a tuple."""
    if type(entry) is Row:
        return entry.holder
    return (entry["name"],) if entry is not None and key.startswith(WAITING) and "name" in entry else ""


def dir_rank(direction: str) -> tuple[int, str]:
    """Ways are kept in one order, however they were added: compass points, then other labels."""
    return _COMPASS.get(direction, len(_COMPASS)), direction


@lru_cache(maxsize=256)
def sorted_dirs(dirs: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted((check_name("a way", direction) for direction in dirs), key=dir_rank))


def barrier_of(via: Via) -> Barrier:
    return None if isinstance(via, Open) else ("door" if isinstance(via, Door) else "shut", via.id.printed)


def via_of(barrier: Barrier) -> Via:
    return OPEN if barrier is None else (Door if barrier[0] == "door" else Shut)(unchecked(barrier[1]))


def holding_of(where: Where) -> tuple[Kind, str]:
    """A `Where`, as a row holds it."""
    if isinstance(where, Placed):
        return "placed", where.at.printed
    return ("carried", where.by.printed) if isinstance(where, Carried) else ("aside", ASIDE)


def checked_barrier(via: Via) -> Barrier:
    if not isinstance(via, Open | Door | Shut):
        raise WorldError(f"a way's via is Open(), Door(id) or Shut(id), not {via!r}")
    return barrier_of(via)
