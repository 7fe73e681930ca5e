"""The chunks that some records lie in, laid end to end, so that those records are read or written at C speed."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count, filterfalse
from operator import itemgetter
from typing import Any, NamedTuple

from gamestate.model.absent import ABSENT
from gamestate.state.chunks import Chunk, Chunks

FEW = 6  # records that are quicker to read or write one at a time
_MAX_WASTE = 64  # how many times more records the chunks may have than are wanted


class Part(NamedTuple):
    template: str
    number: int  # of the chunk
    ids: tuple[str, ...]
    start: int  # the position of the first


class Batch:
    """It serves every version whose chunks have the same ids."""

    __slots__ = ("parts", "positions")

    def __init__(self, parts: list[Part], positions: dict[str, int]) -> None:
        self.parts, self.positions = parts, positions

    def chunks_in(self, chunks: Mapping[str, Chunks]) -> list[Chunk] | None:
        """None if that version has other records in them."""
        found = []
        for template, number, ids, _ in self.parts:
            items = chunks[template].items if template in chunks else ()
            if number >= len(items) or items[number].ids is not ids:
                return None
            found.append(items[number])
        return found

    def covering(
        self, keys: Collection[str], chunks: Mapping[str, Chunks], template_of: Callable[[str], str]
    ) -> Batch | None:
        """This batch with the chunks of any other keys. None if the keys lie too far apart to be worth one."""
        parts, positions = self.parts.copy(), self.positions.copy()
        for key in filterfalse(positions.__contains__, keys):
            number = chunks[template := template_of(key)].number(key)
            parts.append(Part(template, number, ids := chunks[template].items[number].ids, len(positions)))
            positions.update(zip(ids, count(len(positions))))
            if len(positions) > _MAX_WASTE * len(keys):
                return None
        return Batch(parts, positions)

    def written(
        self, chunks: list[Chunk], name: str, positions: Sequence[int], values: Iterable[Any]
    ) -> tuple[Sequence[Any], Iterator[tuple[Part, tuple[Any, ...]]]]:
        """The old values at some positions, and the columns that change when those are replaced."""
        column = joined_columns(chunks, [name] * len(chunks))
        olds = itemgetter(*positions)(column)
        for at, value in zip(positions, values, strict=True):
            column[at] = value
        if len(chunks) == 1:
            return olds, iter([(self.parts[0], tuple(column))])
        ordered = sorted(positions)
        ends = ((part, part.start + len(part.ids)) for part in self.parts)
        touched = (
            pair for pair in ends if bisect_left(ordered, pair[0].start) < bisect_left(ordered, pair[1])
        )
        return olds, ((part, tuple(column[part.start : end])) for part, end in touched)


NO_BATCH = Batch([], {})


def joined_columns(chunks: list[Chunk], names: Iterable[str | None]) -> list[Any]:
    """One column of each chunk, end to end."""
    column: list[Any] = []
    for chunk, name in zip(chunks, names, strict=True):
        column += chunk.columns.get(name) or (ABSENT,) * len(chunk.ids)  # type: ignore[arg-type]
    return column
