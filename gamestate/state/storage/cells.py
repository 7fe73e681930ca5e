"""Finds the cells by which two versions of a template's chunks differ, so that an index can follow them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count, islice
from operator import is_not
from typing import Any, TypeAlias

from gamestate.model.absent import ABSENT
from gamestate.state.storage.chunks import Chunk, Chunks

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
            columns = chunk.ids, *[_column(chunk, name) for name in names]
            cells += zip(*[map(column.__getitem__, positions) for column in columns], strict=True)
    return sides


def _positions(old: Chunk, new: Chunk, names: Sequence[str]) -> list[list[int]]:
    # If records were added or removed, the others line up from the start as far as the first, and then from the end.
    size = min(len(old.ids), len(new.ids))
    start = size if old.ids is new.ids else next(_differences(old.ids, new.ids), size)
    end = next(_differences(islice(reversed(old.ids), size - start), reversed(new.ids)), size - start)
    changed: set[int] = set()
    for name in names:
        if (olds := _column(old, name)) is not (news := _column(new, name)):
            changed.update(_differences(olds[:start], news))
            changed.update([~at for at in _differences(islice(reversed(olds), end), reversed(news))])
    return [[*changed, *range(start, len(chunk.ids) - end)] for chunk in (old, new)]


def _column(chunk: Chunk, name: str) -> tuple[Any, ...]:
    return chunk.columns.get(name) or (ABSENT,) * len(chunk.ids)


def _differences(a: Iterable[Any], b: Iterable[Any]) -> Iterator[int]:
    return compress(count(), map(is_not, a, b))
