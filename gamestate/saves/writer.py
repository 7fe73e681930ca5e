"""A table as the body of a save. Pages that have not changed are copied from the save before."""

from collections.abc import Callable, Iterable
from itertools import compress, count, repeat
from typing import Any
from zlib import crc32

import msgspec
from msgspec.structs import replace

from gamestate.model.errors import SaveError
from gamestate.model.msgpack_codec import pack, unpack
from gamestate.saves.pages import Body, Page, packed, packed_columns, packed_rows
from gamestate.saves.reader import SavedBase, refuse
from gamestate.state.queries.references import broken_references
from gamestate.state.storage.base import Base
from gamestate.state.storage.chunks import Chunk
from gamestate.state.storage.layer import Layer
from gamestate.state.storage.rows import METADATA, VERSION, Row
from gamestate.state.storage.table import Table
from gamestate.state.storage.versions import Mark, changed_between, mark_of
from gamestate.state.world import World


class _Kept(msgspec.Struct, frozen=True):
    chunk: Chunk
    page: Page
    checksum: int


class _Save(msgspec.Struct, frozen=True):
    """The last save of a world on some base, which keeps it."""

    version: Mark
    pages: dict[str, _Kept]  # by first id
    metadata: dict[str, msgspec.Raw]


def table_to_save(world: World) -> Table:
    if not isinstance(world, World):
        raise SaveError(f"only a World can be saved, not a {type(world).__name__}")
    return world._table


def check_loaded_references(table: Table) -> None:
    """A binary load leaves these unchecked, since each may lead to another page."""
    if isinstance(table.layer.base, SavedBase):
        refuse(fault.sentence for fault in broken_references(table))


def body_of(table: Table) -> Body:
    """Equal tables give equal bodies, whatever was saved before."""
    (base, now), chunks = mark_of(table), _chunks(table)
    if (last := base.kept.get(_Save) or _loaded_save(base)) is None:
        whole, metadata = _all_parts(table, chunks.values(), _ranks)
        check_loaded_references(table)
        pages = dict(zip(chunks, map(_kept, chunks.values(), whole), strict=True))
    else:
        changes = changed_between(base, last.version, now)
        rows = [row for key, *sides in changes if key < METADATA for row in sides if row]
        pages = _next_pages(table, chunks, last.pages, rows)
        metadata = _with_metadata(last.metadata, [(key, new) for key, _, new in changes if key >= METADATA])
    base.kept[_Save] = _Save(now, pages, metadata)
    body = Body(
        metadata, sum([each.size for each in table.chunks.values()]), [each.page for each in pages.values()]
    )
    return replace(body, digest=_digest(body, pages.values()))


def body_with_sequences(table: Table) -> Body:
    """A body that has the rows' own sequence numbers as its ranks."""
    pages, metadata = _all_parts(table, _chunks(table).values(), _sequences)
    return Body(metadata, table.arrivals, pages)


def _all_parts(
    table: Table, chunks: Iterable[Chunk], ranks_of: Callable[[list[Row]], list[int]]
) -> tuple[list[Page], dict[str, msgspec.Raw]]:
    """Every page and all the metadata, packed afresh."""
    entries, rows, parts = table.whole(), list[Row](), []
    for chunk in chunks:
        run, start = list(map(entries.__getitem__, chunk.ids)), len(rows)
        rows += run
        parts.append((*packed_rows(chunk.ids, run), slice(start, len(rows)), packed_columns(chunk)))
    ranks = ranks_of(rows)
    pages = [Page(header, data, packed(ranks[span]), columns) for header, data, span, columns in parts]
    return pages, _with_metadata({}, [(key, entries[key]) for key in table.keys(METADATA)])


def _chunks(table: Table) -> dict[str, Chunk]:
    """By first id, in the order of the pages."""
    by_template = sorted(table.settle().items())
    return {
        first: chunk for _, each in by_template for first, chunk in zip(each.firsts, each.items, strict=True)
    }


def _kept(chunk: Chunk, page: Page) -> _Kept:
    return _Kept(chunk, page, crc32(pack(page)))


def _digest(body: Body, pages: Iterable[_Kept]) -> int:
    return crc32(pack((body.metadata, body.arrivals, [page.checksum for page in pages])))


def _loaded_save(base: Base) -> _Save | None:
    """None if another program has written or edited the file, which is then checked and packed again."""
    if not isinstance(base, SavedBase) or base.body.digest is None:
        return None
    layer = Layer.on(base)
    pages = {page.header.first: _kept(chunk, page) for chunk, page in base.chunks_with_pages()}
    is_ours = base.body.digest == _digest(base.body, pages.values())
    return _Save(Mark({}, layer.changed, layer.change_log), pages, base.body.metadata) if is_ours else None


def _next_pages(
    table: Table, chunks: dict[str, Chunk], kept: dict[str, _Kept], changed: list[Row]
) -> dict[str, _Kept]:
    """Each part of a page is packed again only if it may differ. `changed` has both sides of each changed row."""
    stale = _firsts(table, changed) | {
        first
        for first, chunk in chunks.items()
        if first not in kept or (kept[first].chunk is not chunk and kept[first].chunk.ids != chunk.ids)
    }
    neighbours = [row for holder in {row.holder for row in changed} - {""} for row in table.holding(holder)]
    reranked, ranks = _firsts(table, neighbours), dict[str, int]()
    for first in (stale | reranked | (kept.keys() - chunks.keys())) & kept.keys():
        ranks.update(zip(kept[first].chunk.ids, unpack(kept[first].page.ranks), strict=True))
    ranks |= {row.id: 0 for row in changed}
    ranks.update(zip([row.id for row in neighbours], _ranks(neighbours), strict=True))

    def page(first: str, chunk: Chunk) -> _Kept:
        parts: dict[str, Any] = {}
        if first in stale or first in reranked:
            parts["ranks"] = packed(list(map(ranks.get, chunk.ids, repeat(0))))
        if first in stale or kept[first].chunk is not chunk:
            parts["columns"] = packed_columns(chunk)
        if first in stale:
            return _kept(chunk, Page(*packed_rows(chunk.ids, table.rows(chunk.ids)), **parts))
        return _kept(chunk, replace(kept[first].page, **parts)) if parts else kept[first]

    return {first: page(first, chunk) for first, chunk in chunks.items()}


def _firsts(table: Table, rows: list[Row]) -> set[str]:
    """The first ids of the chunks that have these rows, or would have them."""
    return {
        each.firsts[each.number(row.id)] for row in rows if (each := table.chunks.get(row.shape.template))
    }


def _ranks(rows: list[Row]) -> list[int]:
    """Each instance's number in order of arrival at its holder. Unlike sequences, equal worlds have the same."""
    sequences, holders = _sequences(rows), [row.holder for row in rows]
    in_order = list(compress(count(), sequences))
    if len({0, *sequences}) <= len(in_order):  # some are equal, and their ids decide
        in_order.sort(key=[row.id for row in rows].__getitem__)
    in_order.sort(key=sequences.__getitem__)
    ranks, counts = [0] * len(rows), dict[str, int]()
    for at in in_order:
        holder = holders[at]
        ranks[at] = counts[holder] = counts.get(holder, 0) + 1
    return ranks


def _sequences(rows: list[Row]) -> list[int]:
    return [row.sequence for row in rows]


def _with_metadata(
    metadata: dict[str, msgspec.Raw], changes: list[tuple[str, Any]]
) -> dict[str, msgspec.Raw]:
    new = dict(metadata)
    for key, value in changes:
        if value is None:
            new.pop(key.removeprefix(METADATA), None)
        elif key != VERSION:  # which is in the heading
            new[key.removeprefix(METADATA)] = packed(value)
    return {name: new[name] for name in sorted(new)}
