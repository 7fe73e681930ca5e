"""A table as the body of a save. Pages that have not changed are copied from the save before."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import chain, count, repeat
from operator import attrgetter
from typing import Any
from zlib import crc32

import msgspec
from msgspec.structs import replace

from gamestate.model.errors import SaveError
from gamestate.model.msgpack_codec import pack, unpack
from gamestate.saves.pages import Body, Page, packed, packed_columns, packed_rows
from gamestate.saves.reader import SavedBase
from gamestate.state.storage.base import Base
from gamestate.state.storage.chunks import Chunk
from gamestate.state.storage.layer import Layer
from gamestate.state.storage.rows import METADATA, VERSION, Row
from gamestate.state.storage.table import ARRIVAL, Mark, Table, changed_between
from gamestate.state.world import World

_SEQUENCE = attrgetter("sequence")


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


def body_of(table: Table) -> Body:
    """Equal tables give equal bodies, whatever was saved before."""
    (base, now), chunks = table.version(), _chunks(table)
    if (last := base.kept.get(_Save) or _loaded_save(base)) is None:
        entries = table.whole()
        runs = {first: list(map(entries.__getitem__, chunk.ids)) for first, chunk in chunks.items()}
        ranks = _ranks(chain(*runs.values()))
        pages = {first: _kept(chunk, _page(chunk, runs[first], ranks)) for first, chunk in chunks.items()}
        metadata = _with_metadata({}, [(key, entries[key]) for key in table.keys(METADATA)])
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
    entries, chunks = table.whole(), _chunks(table).values()
    ranks = {key: entries[key].sequence for chunk in chunks for key in chunk.ids}
    pages = [_page(chunk, list(map(entries.__getitem__, chunk.ids)), ranks) for chunk in chunks]
    return Body(
        _with_metadata({}, [(key, entries[key]) for key in table.keys(METADATA)]), table.arrivals, pages
    )


def _chunks(table: Table) -> dict[str, Chunk]:
    """By first id, in the order of the pages."""
    by_template = sorted(table.settle().items())
    return {
        first: chunk for _, each in by_template for first, chunk in zip(each.firsts, each.items, strict=True)
    }


def _page(chunk: Chunk, rows: list[Row], ranks: dict[str, int]) -> Page:
    return Page(*packed_rows(chunk.ids, rows), _packed_ranks(chunk, ranks), packed_columns(chunk))


def _packed_ranks(chunk: Chunk, ranks: dict[str, int]) -> msgspec.Raw:
    return packed(list(map(ranks.get, chunk.ids, repeat(0))))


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
    ranks |= {row.id: 0 for row in changed} | _ranks(neighbours)

    def page(first: str, chunk: Chunk) -> _Kept:
        if first in stale:
            return _kept(chunk, _page(chunk, table.rows(chunk.ids), ranks))
        old = kept[first]
        parts = {} if old.chunk is chunk else {"columns": packed_columns(chunk)}
        if first in reranked:
            parts["ranks"] = _packed_ranks(chunk, ranks)
        return _kept(chunk, replace(old.page, **parts)) if parts else old

    return {first: page(first, chunk) for first, chunk in chunks.items()}


def _firsts(table: Table, rows: list[Row]) -> set[str]:
    """The first ids of the chunks that have these rows, or would have them."""
    return {
        each.firsts[each.number(row.id)] for row in rows if (each := table.chunks.get(row.shape.template))
    }


def _ranks(rows: Iterable[Row]) -> dict[str, int]:
    """Each instance's number in order of arrival at its holder. Unlike sequences, equal worlds have the same."""
    in_order, counters = sorted(filter(_SEQUENCE, rows), key=ARRIVAL), defaultdict(partial(count, 1))  # type: ignore[var-annotated]
    numbers = map(next, map(counters.__getitem__, [row.holder for row in in_order]))
    return dict(zip([row.id for row in in_order], numbers, strict=True))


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
