"""A table as the body of a save: columns, and pages that can be decoded one at a time."""

from bisect import bisect_left
from itertools import chain, compress, count, repeat
from operator import attrgetter
from typing import Any

import msgspec

from gamestate.model.packing import pack
from gamestate.state.rows import FACTS, VERSION, Row
from gamestate.state.table import Table

PAGE = 128
MOST_SHARED = 255  # bounds how far a small file can swell when its ids are spelled out

_SHAPE, _VALUES, _TOS, _HOLDER, _STAMP = map(attrgetter, ("shape", "values", "tos", "holder", "stamp"))


def body_of(table: Table, keep_stamps: bool) -> dict[str, Any]:
    entries = table.whole()
    keys = list(table.keys())
    ids, facts = keys[: (split := bisect_left(keys, FACTS))], keys[split:]
    rows: list[Row] = list(map(entries.__getitem__, ids))
    numbers = dict(zip(ids, count()))
    shapes = list(map(_SHAPE, rows))
    shape_numbers = dict(zip(dict.fromkeys(shapes), count()))
    holders = list(map(_HOLDER, rows))
    holder_numbers = list(map(numbers.get, holders, repeat(-1)))
    stamps = list(map(_STAMP, rows))
    starts = range(0, len(ids), PAGE)
    return {
        "facts": {key.removeprefix(FACTS): entries[key] for key in facts if key != VERSION},
        "shapes": list(shape_numbers),
        "shape": list(map(shape_numbers.__getitem__, shapes)),
        "holder": holder_numbers,
        "rank": stamps if keep_stamps else _ranks(holders, holder_numbers, stamps),
        "first": ids[::PAGE],
        "ids": [_id_page(ids[start : start + PAGE]) for start in starts],
        "rows": [_row_page(rows[start : start + PAGE], numbers) for start in starts],
    }


def _ranks(holders: list[str], numbers: list[int], stamps: list[int]) -> list[int]:
    """Each instance's place in line at its holder. Unlike stamps, these are the same in equal worlds."""
    ranks, taken = [0] * len(stamps), [0] * (len(stamps) + 1)
    for row in sorted(compress(count(), holders), key=stamps.__getitem__):
        holder = numbers[row]
        ranks[row] = rank = taken[holder]
        taken[holder] = rank + 1
    return ranks


def _id_page(ids: list[str]) -> msgspec.Raw:
    """Each id as the length of the owner that it shares with the id before, and the rest of its text."""
    shared, rests, last = [], [], ""
    for key in ids:
        length = key.rfind(")(", 0, MOST_SHARED) + 1
        if key[:length] not in last[:length]:
            length = 0
        shared.append(length)
        rests.append(key[length:])
        last = key
    return msgspec.Raw(pack((shared, rests)))


def _row_page(rows: list[Row], numbers: dict[str, int]) -> msgspec.Raw:
    tos = list(chain.from_iterable(map(_TOS, rows)))
    return msgspec.Raw(
        pack((list(chain.from_iterable(map(_VALUES, rows))), list(map(numbers.get, tos, tos))))
    )
