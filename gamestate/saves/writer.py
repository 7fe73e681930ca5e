"""A table as the body of a save. Pages that have not changed are copied from the save before."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any
from zlib import crc32

import msgspec
from msgspec.structs import replace

from gamestate.model.errors import SaveError
from gamestate.model.msgpack_codec import pack
from gamestate.saves.pages import Body, Page, packed, packed_columns, packed_rows
from gamestate.saves.reader import SavedBase
from gamestate.state.base import Base
from gamestate.state.chunks import Chunk
from gamestate.state.layer import Layer
from gamestate.state.rows import METADATA, VERSION, Row
from gamestate.state.table import Mark, Table, changed_between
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
    (base, now), chunks = table.mark(), _chunks(table)
    last = base.kept.get(_Save) or _loaded_save(base)
    if last is None:
        entries = table.whole()
        rows = {first: list(map(entries.__getitem__, chunk.ids)) for first, chunk in chunks.items()}
        ranks = _ranks([row for run in rows.values() for row in run])
        kept, metadata = {}, _with_metadata({}, [(key, entries[key]) for key in table.keys(METADATA)])
    else:
        changes = changed_between(base, last.version, now)
        kept = last.pages
        rows = {first: table.rows(chunks[first].ids) for first in _stale(table, chunks, kept, changes)}
        holders = {row.holder for run in rows.values() for row in run} - {""}
        ranks = _ranks([row for holder in holders for row in table.holding(holder)])
        metadata = _with_metadata(last.metadata, [(key, new) for key, _, new in changes if key >= METADATA])
    pages = {}
    for first, chunk in chunks.items():
        if first in rows:
            in_order = packed([ranks.get(key, 0) for key in chunk.ids])
            pages[first] = _kept(
                chunk, Page(*packed_rows(chunk.ids, rows[first]), in_order, packed_columns(chunk))
            )
        else:
            old = kept[first]
            pages[first] = (
                old if old.chunk is chunk else _kept(chunk, replace(old.page, columns=packed_columns(chunk)))
            )
    base.kept[_Save] = _Save(now, pages, metadata)
    body = Body(
        metadata, sum([each.size for each in table.chunks.values()]), [each.page for each in pages.values()]
    )
    return replace(body, digest=_digest(body, pages.values()))


def body_with_sequences(table: Table) -> Body:
    """A body that has the rows' own sequence numbers as its ranks."""
    entries, pages = table.whole(), []
    for chunk in _chunks(table).values():
        rows = list(map(entries.__getitem__, chunk.ids))
        pages.append(
            Page(*packed_rows(chunk.ids, rows), packed(list(map(_SEQUENCE, rows))), packed_columns(chunk))
        )
    return Body(
        _with_metadata({}, [(key, entries[key]) for key in table.keys(METADATA)]), table.arrivals, pages
    )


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
    chunks, layer = (chunk for each in base.chunks.values() for chunk in each.items), Layer.on(base)
    pages = {
        page.header.first: _kept(chunk, page) for chunk, page in zip(chunks, base.body.pages, strict=True)
    }
    is_ours = base.body.digest == _digest(base.body, pages.values())
    return _Save(Mark({}, layer.changed, layer.change_log), pages, base.body.metadata) if is_ours else None


def _stale(table: Table, chunks: dict[str, Chunk], kept: dict[str, _Kept], changes: list[Any]) -> set[str]:
    """The first ids of the chunks whose rows or ranks may differ from those in the last save."""
    rows = [row for key, old, new in changes if key < METADATA for row in (old, new) if row]
    neighbours = (other for holder in {row.holder for row in rows} - {""} for other in table.holding(holder))
    found = {
        each.firsts[each.number(row.id)]
        for row in (*rows, *neighbours)
        if (each := table.chunks.get(row.shape.template))
    }
    return found | {
        first
        for first, chunk in chunks.items()
        if first not in kept or (kept[first].chunk is not chunk and kept[first].chunk.ids != chunk.ids)
    }


def _ranks(rows: list[Row]) -> dict[str, int]:
    """Each instance's number in order of arrival at its holder. Unlike sequences, equal worlds have the same."""
    ranks, last = {}, dict[str, int]()
    for row in sorted(filter(_SEQUENCE, rows), key=_SEQUENCE):
        ranks[row.id] = last[row.holder] = last.get(row.holder, 0) + 1
    return ranks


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
