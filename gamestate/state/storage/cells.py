"""Finds the cells by which two versions of a template's chunks differ, so that an index can follow them."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, TypeAlias

from gamestate.state.storage.chunks import Chunk, Chunks, differences

Cells: TypeAlias = list[tuple[Any, ...]]
"""For each of some records, its id and then its own value of each of some fields, or ABSENT."""

_NO_CHUNK = Chunk((), {})


def differing_cells(old: Chunks, new: Chunks, names: Sequence[str]) -> tuple[Cells, Cells]:
    """Those of each version, without most of those that both have."""
    was, now = ({chunk.ids[0]: chunk for chunk in side} for side in old.differing(new))
    sides: tuple[Cells, Cells] = [], []
    for first in was | now:
        pair = was.get(first, _NO_CHUNK), now.get(first, _NO_CHUNK)
        for cells, chunk, positions in zip(sides, pair, _positions(*pair, names), strict=True):
            columns = chunk.ids, *map(chunk.column, names)
            cells += zip(*[map(column.__getitem__, positions) for column in columns], strict=True)
    return sides


def _positions(old: Chunk, new: Chunk, names: Sequence[str]) -> list[list[int]]:
    # If records were added or removed, the others line up from the start as far as the first, and then from the end.
    size = min(len(old.ids), len(new.ids))
    start = size if old.ids is new.ids else next(differences(old.ids, new.ids), size)
    end = next(differences(islice(reversed(old.ids), size - start), reversed(new.ids)), size - start)
    changed: set[int] = set()
    for name in names:
        if (olds := old.column(name)) is not (news := new.column(name)):
            changed.update(differences(olds[:start], news))
            changed.update([~at for at in differences(islice(reversed(olds), end), reversed(news))])
    return [[*changed, *range(start, len(chunk.ids) - end)] for chunk in (old, new)]
