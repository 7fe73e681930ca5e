"""The body of a save as a table. Each page is decoded, and checked, when it is first used."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from itertools import chain, groupby
from typing import Any

import msgspec

from gamestate.model.errors import SaveError
from gamestate.model.msgpack_codec import restored, unpack
from gamestate.model.values import MAX_METADATA_DEPTH
from gamestate.saves.page_reader import PageReader, is_ascending
from gamestate.saves.pages import Body, Page, invalid, split
from gamestate.state.editing import invariants
from gamestate.state.storage.base import Base, BuiltBase, Members
from gamestate.state.storage.chunks import Chunk, Chunks, LazyChunk
from gamestate.state.storage.rows import ASIDE, COUNTER, GAME_KEY, METADATA, TEMPLATE, VERSION, Row
from gamestate.state.storage.schema import Schema, is_schema_key
from gamestate.state.storage.table import Table


def table_of(version: int, body: Body) -> Table:
    base = SavedBase(version, body)
    table = Table.on(base, base.chunks, body.arrivals)
    decoded = [key for key in base.metadata if key in base.entries and key not in base.schema.metadata]
    refuse(invariants.broken(table, dict.fromkeys([*invariants.REQUIRED, *decoded])))
    return table


def checked_schema(metadata: dict[str, Any]) -> Schema:
    """The schema that this metadata holds, which came from a file."""
    metadata = {key: metadata[key] for key in filter(is_schema_key, metadata)}
    refuse([invariants.schema_fault(metadata)])
    table = Table.on(BuiltBase(metadata), {}, 1)
    refuse(invariants.mistyped_defaults(table))
    return table.schema


class SavedBase(Base):
    """Counters are decoded on first use, as records are, since a world may have one for each place."""

    def __init__(self, version: int, body: Body) -> None:
        super().__init__()
        self.body, headers = body, [page.header for page in body.pages]
        if not is_ascending([(header.template, header.first) for header in headers]):
            raise invalid("its pages are out of order")
        self._metadata = {METADATA + name: data for name, data in body.metadata.items()}
        self.schema = _decoded_schema(
            tuple([(key, bytes(data)) for key, data in self._metadata.items() if is_schema_key(key)])
        )
        self.entries = {
            key: decoded_meta(key, data)
            for key, data in self._metadata.items()
            if key not in self.schema.metadata and not key.startswith(COUNTER)
        }
        self.entries |= self.schema.metadata | {VERSION: version}
        self.metadata = tuple(sorted({*self._metadata, VERSION}))
        self.places = sum([header.places for header in headers])
        self.instances = sum([header.size for header in headers]) - self.places - 1  # GAME is neither
        if self.instances < 0 or any(not 0 < page.header.size <= len(page.rows) for page in body.pages):
            raise invalid("its headers give the wrong number of records")
        self.chunks: dict[str, Chunks] = {}
        self._pages: dict[str, list[PageReader]] = {}
        for template, pages in groupby(body.pages, lambda page: page.header.template):
            self._add_template(template, list(pages))
        self._grounded: set[str] = set()
        self._is_whole = False

    def fetch(self, key: str) -> Any:
        if key in self._metadata:
            value = decoded_meta(key, self._metadata[key])
            refuse([invariants.meta_fault(Table.on(self, self.chunks, self.body.arrivals), key, value)])
            return self.entries.setdefault(key, value)
        row = None if self._is_whole or key >= METADATA else self._unchecked_row(key)
        if row is None:
            return self.entries.get(key)
        self._check_holder(row)
        return self.entries.setdefault(row.id, row)

    def whole(self) -> dict[str, Any]:
        if not self._is_whole:
            pages = list(chain(*self._pages.values()))
            rows = {row.id: row for page in pages for row in page.rows(range(len(page.ids)))}
            if len(rows) != self.places + self.instances + 1:
                raise invalid("an id is there twice")
            for row in rows.values():
                if row.holder and row.holder != ASIDE:
                    self._check_holder(row, rows.get)
            for key, row in rows.items():
                self.entries.setdefault(key, row)
            for key in self.metadata:
                self.get(key)
            self._is_whole = True
            for page in pages:
                page.release_rows()
        return self.entries

    def twins(self, other: Base) -> dict[Chunk, Chunk]:
        if other is self or not isinstance(other, SavedBase) or other.schema is not self.schema:
            return {}
        theirs = {page.header.first: (chunk, page) for chunk, page in other.chunks_with_pages()}
        found = ((chunk, page, theirs.get(page.header.first)) for chunk, page in self.chunks_with_pages())
        return {chunk: twin[0] for chunk, page, twin in found if twin and twin[1] == page}

    def keys_outside(self, chunks: Container[Chunk]) -> Iterable[str]:
        return chain(self.metadata, *(each.ids for each, _ in self.chunks_with_pages() if each not in chunks))

    def chunks_with_pages(self) -> Iterator[tuple[Chunk, Page]]:
        chunks = (chunk for each in self.chunks.values() for chunk in each.items)
        return zip(chunks, self.body.pages, strict=True)

    def held_by(self, holder: str) -> Members:
        pages = dict.fromkeys([*self._pages_under(holder), *self._pages_by_outer.get(holder, ())])
        size = sum(page.page.header.size for page in pages)
        return size, chain.from_iterable(self._held_on(page, holder) for page in pages)

    def _held_on(self, page: PageReader, holder: str) -> list[str]:
        """Whoever asks for these reads their rows next, so those are made at once."""
        positions = page.held_by(holder)
        keys = list(map(page.ids.__getitem__, positions))
        if not all(map(self.entries.__contains__, keys)):
            rows = page.rows(positions)
            for row in {row.shape.kind: row for row in rows}.values():
                self._check_holder(row)
            for row in rows:
                self.entries.setdefault(row.id, row)
        return keys

    def _add_template(self, template: str, pages: list[Any]) -> None:
        firsts = [page.header.first for page in pages]
        is_game = template == GAME_KEY == firsts[0] and len(pages) == pages[0].header.size == 1
        if TEMPLATE + template not in self.schema.metadata and not is_game:
            raise invalid(f"{firsts[0]:.200} has the template {template!r:.200}, which is not defined")
        spec, ends = self.schema[template], [*firsts[1:], METADATA]
        self._pages[template] = readers = [
            PageReader(page, spec, page is pages[0], end, self.body.arrivals)
            for page, end in zip(pages, ends, strict=True)
        ]
        items: list[Chunk] = [LazyChunk(partial(getattr, reader)) for reader in readers]
        self.chunks[template] = Chunks(firsts, items, sum([page.header.size for page in pages]))

    @cached_property
    def _small(self) -> tuple[dict[str, PageReader], list[str]]:
        """The page of each record whose template has only one, and the other templates. So many cost no more."""
        pages = [readers[0] for readers in self._pages.values() if len(readers) == 1]
        by_id = {key: page for page in pages for key in page.ids}
        if len(by_id) < sum(len(page.ids) for page in pages):
            raise invalid("an id is there twice")
        return by_id, [template for template, readers in self._pages.items() if len(readers) > 1]

    @cached_property
    def _pages_by_outer(self) -> dict[str, list[PageReader]]:
        found: dict[str, list[PageReader]] = {}
        for reader in chain(*self._pages.values()):
            for holder in split(reader.page.header.outer, reader.page.header.prefix):
                found.setdefault(holder, []).append(reader)
        return found

    def _pages_under(self, key: str) -> Iterator[PageReader]:
        """Those that may have an instance whose id extends this one."""
        for template, chunks in self.chunks.items():
            pages = self._pages[template][chunks.number(key + "(") : bisect_left(chunks.firsts, key + ")")]
            yield from (page for page in pages if page.page.header.places < page.page.header.size)

    def _unchecked_row(self, key: str) -> Row | None:
        by_id, large = self._small
        pages, rows = [by_id[key]] if key in by_id else [], []
        for template in large:
            if number := bisect_right(self.chunks[template].firsts, key):
                pages.append(self._pages[template][number - 1])
        for page in pages:
            if page.ids[(at := bisect_right(page.ids, key) - 1)] == key:
                rows += page.rows([at])
        if len(rows) > 1:
            raise invalid(f"the id {key!r:.200} is there twice")
        return rows[0] if rows else None

    def _check_holder(self, row: Row, get: Any = None) -> None:
        if row.holder and row.holder != ASIDE:
            get = get or (lambda key: self.entries.get(key) or self._unchecked_row(key))
            holder = get(row.holder) if row.holder < METADATA else None
            error = invariants.holder_fault(
                self.schema, row.id, row.shape.kind, row.holder, holder and holder.shape
            )
            if error or (
                holder and holder.holder and (error := invariants.cycle_fault(get, row, self._grounded))
            ):
                self._grounded = set()  # it has gained the ids of a cycle
                raise invalid(error)


@lru_cache(maxsize=4)
def _decoded_schema(metadata: tuple[tuple[str, bytes], ...]) -> Schema:
    """Saves of one game mostly have the same templates, and checking those is much of a small load."""
    return checked_schema({key: decoded_meta(key, data) for key, data in metadata})


def decoded_meta(key: str, data: bytes | msgspec.Raw) -> Any:
    try:
        value = restored(unpack(data), MAX_METADATA_DEPTH)
    except SaveError as error:
        raise invalid(error) from None
    if value is None:
        raise invalid(f"the {key.removeprefix(METADATA):.200} has no value")
    return value


def refuse(errors: Iterable[str | None]) -> None:
    for error in filter(None, errors):
        raise invalid(error)
