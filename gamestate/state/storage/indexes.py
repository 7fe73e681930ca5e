"""Indexes of a template's settings. No write updates one: a read moves it on, by the cells that differ."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, Protocol, TypeAlias

from gamestate.state.storage.chunks import Chunk, Chunks, differences

Cells: TypeAlias = list[tuple[Any, ...]]
"""For each of some records, its id and then its own value of each of some fields, or ABSENT."""

_NO_CHUNK = Chunk((), {})


class Indexed(Protocol):
    """What an index is of. It has a hash."""

    @property
    def names(self) -> Sequence[str]: ...

    def new_index(self) -> Any: ...

    def move_on(self, index: Any, lost: Cells, added: Cells) -> None: ...


def read_index(chunks: Chunks, key: Indexed, read: Callable[[Any], list[str]]) -> list[str]:
    """The first call reads all chunks, and later ones those that have changed."""
    # It is taken out while it changes, so that no other thread and no interrupt leaves it half done.
    version, index = chunks.indexes.pop(key, None) or (Chunks([], [], 0), key.new_index())
    if version.items is not chunks.items:
        key.move_on(index, *_differing_cells(version, chunks, key.names))
        version = Chunks(chunks.firsts, chunks.items, chunks.size)  # which makes no cycle
    found = read(index)
    chunks.indexes[key] = version, index
    return found


def _differing_cells(old: Chunks, new: Chunks, names: Sequence[str]) -> tuple[Cells, Cells]:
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
