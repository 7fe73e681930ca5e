"""Puts the values that a draft has written into new columns."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from gamestate.model.absent import ABSENT
from gamestate.model.live import Writes
from gamestate.state.batches import FEW, NO_BATCH, Batch
from gamestate.state.chunks import Chunk, Chunks

LAST_READ, _LAST_WRITTEN = "last read", "last written"  # the keys of two batches, among a table's selections


class Written(NamedTuple):
    """The values that were put in one field, and those that they replaced."""

    name: str
    cells: dict[str, Any]
    ids: Sequence[str]
    olds: Sequence[Any]


def write_cells(
    chunks: dict[str, Chunks],
    writes: Writes,
    may_unset: bool,
    template_of: Callable[[str], str],
    kept: dict[Hashable, Any],
) -> list[Written]:
    """Replace the items of `chunks` that the writes change."""
    changed: dict[str, dict[int, Any]] = {}  # by template and number: the chunk's new columns
    done: list[Written] = []
    last: tuple[Sequence[str], Any] = (), None
    for name, cells in writes.items():
        ids = tuple(cells)
        if len(ids) > FEW and ids != last[0]:  # a loop often writes several fields of the same records
            last = ids, _located(chunks, ids, template_of, kept)
        if len(ids) > FEW and last[1]:
            ids, (batch, items, positions) = last
            olds, columns = batch.written(items, name, positions, cells.values())
            for part, column in columns:
                changed.setdefault(part.template, {}).setdefault(part.number, {})[name] = column
        else:
            olds = []
            for key, value in cells.items():
                number = chunks[template := template_of(key)].number(key)
                new = changed.setdefault(template, {}).setdefault(number, {})
                olds.append(_write_cell(chunks[template].items[number], new, name, key, value))
        done.append(Written(name, cells, ids, olds))
    for template, by_number in changed.items():
        chunks[template] = chunks[template].with_columns(by_number, may_unset)
    return done


def _write_cell(chunk: Chunk, new: dict[str, Any], name: str, key: str, value: Any) -> Any:
    if name not in new:
        new[name] = list(chunk.columns.get(name) or (ABSENT,) * len(chunk.ids))
    at, column = bisect_left(chunk.ids, key), new[name]
    old, column[at] = column[at], value
    return old


def _located(
    chunks: dict[str, Chunks],
    ids: Sequence[str],
    template_of: Callable[[str], str],
    kept: dict[Hashable, Any],
) -> tuple[Batch, list[Chunk], Sequence[int]] | None:
    """A batch that has these ids, its chunks, and their positions. Most steps write where the last one did."""
    start, pick = NO_BATCH, itemgetter(*ids)
    for batch in (kept.get(_LAST_WRITTEN), kept.get(LAST_READ)):
        is_near = batch and ids[-1] in batch.positions and len(batch.positions) <= 64 * len(ids)
        if batch and is_near and (items := batch.chunks_in(chunks)) is not None:
            try:
                return batch, items, pick(batch.positions)
            except KeyError:
                start = batch
    if (batch := start.covering(ids, chunks, template_of)) is None:
        return None
    kept[_LAST_WRITTEN] = batch
    return batch, batch.chunks_in(chunks) or [], pick(batch.positions)
