"""The chunks that some records lie in, laid end to end, so that those records are read at C speed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count, filterfalse
from operator import itemgetter
from typing import Any

from gamestate.state.storage.chunks import Chunk, Version

FEW = 16  # records that are quicker to read one at a time


class Batch:
    """`pick` takes a list with an item for each record of the chunks, and gives those of the records wanted."""

    def __init__(self, templates: list[str], chunks: list[Chunk], positions: Sequence[int]) -> None:
        self.templates, self.chunks, self.pick = templates, chunks, itemgetter(*positions)

    @staticmethod
    def of(
        version: Version, keys: Sequence[str], template_of: Callable[[str], str], spread: int
    ) -> Batch | None:
        """None if the records are too few to be worth one, or their chunks have over `spread` times as many."""
        positions: dict[str, int] = {}
        templates, chunks = [], []
        for key in filterfalse(positions.__contains__, keys) if len(keys) > FEW else ():
            templates.append(template_of(key))
            chunks.append(version[templates[-1]].chunk_of(key))
            positions.update(zip(chunks[-1].ids, count(len(positions))))
            if len(positions) > spread * len(keys):
                return None
        return Batch(templates, chunks, itemgetter(*keys)(positions)) if chunks else None

    def column(self, names: Iterable[str | None]) -> Sequence[Any]:
        """Each record's own value for the name that goes with its chunk."""
        column: list[Any] = []
        for chunk, name in zip(self.chunks, names, strict=False):
            column += chunk.column(name)  # type: ignore[arg-type]
        return self.pick(column)  # type: ignore[no-any-return]

    def repeated(self, by_chunk: list[Any]) -> Sequence[Any]:
        """An item for each record, from one for each chunk."""
        items: list[Any] = []
        for item, chunk in zip(by_chunk, self.chunks, strict=True):
            items += [item] * len(chunk.ids)
        return self.pick(items)  # type: ignore[no-any-return]
