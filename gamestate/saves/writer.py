"""A table as the body of a save: columns, and pages that can be decoded one at a time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from itertools import compress, count, repeat, takewhile
from operator import eq, itemgetter
from typing import Any

import msgspec

from gamestate.model.errors import SaveError
from gamestate.model.msgpack_codec import pack
from gamestate.state.base import PAGE
from gamestate.state.rows import ASIDE, FACTS, VERSION, Row, Shape
from gamestate.state.table import Table
from gamestate.state.world import World

MAX_SHARED = 255  # bounds how far a small file can swell when its ids are spelled out


class _Numbers(dict[str, Any]):
    """Each record's number, -1 for no holder, and an address with no record as itself.

    Nearly every way and holder names a place, so only places are listed ahead.
    """

    def __init__(self, ids: list[str], rows: list[Row]) -> None:
        super().__init__({row.id: number for number, row in enumerate(rows) if not row.holder})
        self[""] = self[ASIDE] = -1
        self._ids = ids

    def __missing__(self, key: str) -> int | str:
        at = bisect_left(self._ids, key)
        self[key] = found = at if self._ids[at : at + 1] == [key] else key
        return found


class _Layouts(dict[tuple[Shape, tuple[str, ...]], tuple[int, Callable[[Any], Any]]]):
    """For a shape and some settings' names: its number among the save's shapes, and what gives their values."""

    def __init__(self) -> None:
        self.shapes: dict[tuple[Any, ...], int] = defaultdict(count().__next__)

    def __missing__(self, key: tuple[Shape, tuple[str, ...]]) -> tuple[int, Callable[[Any], Any]]:
        shape, names = key[0], tuple(sorted(key[1]))
        number = self.shapes[shape.kind, shape.template, names, shape.dirs, shape.gates]
        found = self[key] = number, dict.values if names == key[1] else itemgetter(*names)
        return found


def table_to_save(world: World) -> Table:
    if not isinstance(world, World):
        raise SaveError(f"only a World can be saved, not a {type(world).__name__}")
    return world._table


def body_of(table: Table, keep_stamps: bool) -> dict[str, Any]:
    entries = table.whole()
    ids = list(table.keys("", FACTS))
    all_rows: list[Row] = list(map(entries.__getitem__, ids))
    numbers = _Numbers(ids, all_rows)
    layouts = _Layouts()
    shape_column: list[int] = []
    holders: list[int] = []
    stamps: list[int] = []
    id_pages, row_pages = [], []
    # A page at a time, while its rows are in the processor's cache.
    for start in range(0, len(ids), PAGE):
        rows = all_rows[start : start + PAGE]
        values: list[Any] = []
        tos: list[str] = []
        for row in rows:
            number, values_of = layouts[row.shape, tuple(own := row.own)]
            shape_column.append(number)
            values += values_of(own)
            tos += row.tos
        holders += [numbers[row.holder] for row in rows]
        stamps += [row.stamp for row in rows]
        id_pages.append(_id_page(ids[start : start + PAGE]))
        row_pages.append(msgspec.Raw(pack((values, list(map(numbers.__getitem__, tos))))))
    return {
        "facts": {key.removeprefix(FACTS): entries[key] for key in table.keys(FACTS) if key != VERSION},
        "shapes": list(layouts.shapes),
        "shape": shape_column,
        "holder": holders,
        "rank": stamps if keep_stamps else _ranks(holders, stamps),
        "first": ids[::PAGE],
        "ids": id_pages,
        "rows": row_pages,
    }


def _ranks(holders: list[int], stamps: list[int]) -> list[int]:
    """Each instance's place in line at its holder. Unlike stamps, these are the same in equal worlds."""
    ranks, taken = [0] * len(stamps), [0] * (len(stamps) + 1)
    for row in sorted(compress(count(), stamps), key=stamps.__getitem__):
        holder = holders[row]
        ranks[row] = taken[holder] = taken[holder] + 1
    return ranks


def _id_page(ids: list[str]) -> msgspec.Raw:
    """The start that sorted ids share, which is what the first and last share, and the rest of each."""
    start = ids[0][: sum(takewhile(bool, map(eq, ids[0][:MAX_SHARED], ids[-1])))]
    return msgspec.Raw(pack((start, list(map(str.removeprefix, ids, repeat(start))))))
