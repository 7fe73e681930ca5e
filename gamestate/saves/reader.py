"""The body of a save as the base of a table. Each record is decoded, and checked, when it is first used."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import msgspec

from gamestate.model.errors import SaveError
from gamestate.model.maps import NO_SETTINGS
from gamestate.model.msgpack_codec import restored, unpack
from gamestate.model.values import MAX_METADATA_DEPTH
from gamestate.saves.page_reader import Page, is_ascending
from gamestate.saves.pages import Body, Layout, invalid, split
from gamestate.state import invariants
from gamestate.state.base import PAGE, Base, BuiltBase, Members
from gamestate.state.rows import ASIDE, COUNTER, METADATA, VERSION, Row, Shape
from gamestate.state.schema import Schema, is_schema_key
from gamestate.state.table import Table


def checked_schema(metadata: dict[str, Any]) -> Schema:
    """The schema that this metadata holds, which came from a file."""
    metadata = {key: metadata[key] for key in filter(is_schema_key, metadata)}
    _refuse([invariants.schema_fault(metadata)])
    table = Table.on(BuiltBase(metadata), 1)
    _refuse(invariants.mistyped_defaults(table))
    return table.schema


def checked_table(base: Base, arrivals: int) -> Table:
    """A table on a base that came from a file. The metadata that the base has decoded so far is checked."""
    table = Table.on(base, arrivals)
    metadata = [key for key in base.metadata if key in base.entries and key not in base.schema.metadata]
    _refuse(invariants.broken(table, dict.fromkeys([*metadata, *invariants.REQUIRED])))
    return table


class SavedBase(Base):
    """Counters are decoded on first use, as records are, since a world may have one for each place."""

    def __init__(self, version: int, body: Body) -> None:
        super().__init__()
        self.body, self.arrivals = body, body.arrivals
        self._firsts = [header.first for header in body.headers]
        if not len(body.headers) == len(body.pages) == len(body.ranks):
            raise invalid("its headers, pages and ranks differ in number")
        if not is_ascending([*self._firsts, METADATA]):
            raise invalid("its pages are out of order")
        self._metadata = {METADATA + name: data for name, data in body.metadata.items()}
        self.schema = _decoded_schema(
            tuple([(key, bytes(data)) for key, data in self._metadata.items() if is_schema_key(key)])
        )
        self.entries = {
            key: _decoded_meta(key, data)
            for key, data in self._metadata.items()
            if key not in self.schema.metadata and not key.startswith(COUNTER)
        }
        self.entries |= self.schema.metadata | {VERSION: version}
        self.metadata = tuple(sorted({*self._metadata, VERSION}))
        self.firsts = (*self._firsts, *self.metadata[::PAGE])
        records = sum([sum(header.templates.values()) for header in body.headers])
        self.size, self.places = records + len(self.metadata), sum([header.places for header in body.headers])
        self.instances = records - self.places - 1  # GAME is neither
        if self.instances < 0 or records > sum(map(len, body.pages)):
            raise invalid("its headers give the wrong number of records")
        self._pages: dict[int, Page] = {}
        self._shapes: dict[Layout, Shape] = {}
        self._grounded: set[str] = set()
        self._ids: list[Sequence[str]] = []  # of each page, once every entry has been decoded

    def fetch(self, key: str) -> Any:
        if key in self._metadata:
            value = _decoded_meta(key, self._metadata[key])
            _refuse([invariants.meta_fault(Table.on(self, self.arrivals), key, value)])
            return self.entries.setdefault(key, value)
        if self._ids:
            return self.entries.get(key)
        found = self._find(key)
        return found and self._checked_row(*found)

    def page(self, number: int) -> Sequence[str]:
        start = (number - len(self._firsts)) * PAGE
        if start >= 0:
            return self.metadata[start : start + PAGE]
        return self._ids[number] if self._ids else self._page(number).ids

    def whole(self) -> dict[str, Any]:
        if not self._ids:
            ids: list[Sequence[str]] = []
            for number in range(len(self._firsts)):
                page = self._page(number)
                for at in range(len(page.ids)):
                    self._checked_row(page, at)
                ids.append(page.ids)
            for key in self.metadata:
                self.get(key)
            self._ids, self._pages = ids, {}  # the pages' columns take half as much memory as their rows
        return self.entries

    def held_by(self, holder: str) -> Members:
        found = self._find(holder)
        near = found[0].by_holder.get(holder, []) if found else []
        counts = self._pages_by_holder.get(holder, {})
        far = (key for number in counts for key in self._page(number).by_holder[holder])
        return len(near) + sum(counts.values()), chain(near, far)

    def of_template(self, template: str) -> Members:
        counts = self._pages_by_template.get(template, {})
        return sum(counts.values()), (key for n in counts for key in self._page(n).by_template[template])

    def checked_pages(self) -> Iterator[Page]:
        """Every page, without keeping it. Whether each holder suits its records is checked after the last."""
        places, carried, inner = {"", ASIDE}, list[str](), list[tuple[str, str]]()
        for number in range(len(self._firsts)):
            page = self._pages.get(number) or Page(self.body, number, self.schema, self._shapes)
            places.update(page.of_kind("place"))
            carried += page.of_kind("carried")
            if not places.issuperset(page.holders):
                inner += [held for held in zip(page.ids, page.holders, strict=True) if held[1] not in places]
            yield page
        # What lies directly in a place needs no check.
        for key in [*carried, *(key for key, holder in inner if holder not in places)]:
            self._check_holder(self._outline(key))

    @cached_property
    def _pages_by_holder(self) -> dict[str, dict[int, int]]:
        return _counts_by_page(
            zip(split(header.outer, header.prefix), header.held, strict=False) for header in self.body.headers
        )

    @cached_property
    def _pages_by_template(self) -> dict[str, dict[int, int]]:
        return _counts_by_page(header.templates.items() for header in self.body.headers)

    def _page(self, number: int) -> Page:
        if (page := self._pages.get(number)) is None:
            page = self._pages[number] = Page(self.body, number, self.schema, self._shapes)
        return page

    def page_with(self, key: str) -> Page:
        """The page that has an id, or would have it."""
        return self._page(max(0, bisect_right(self._firsts, key) - 1))

    def _find(self, key: str) -> tuple[Page, int] | None:
        if key >= METADATA:
            return None
        page = self.page_with(key)
        at = bisect_left(page.ids, key)
        return (page, at) if page.ids[at : at + 1] == (key,) else None

    def _checked_row(self, page: Page, at: int) -> Row:
        row = page.row(at)
        if row.holder and row.holder != ASIDE:
            self._check_holder(row)
        return self.entries.setdefault(row.id, row)  # type: ignore[no-any-return]

    def _outline(self, key: str) -> Any:
        """A record's row, which may lack its settings and ways, or None. Its own holder is not checked."""
        if key < METADATA and key in self.entries:
            return self.entries[key]
        if (found := self._find(key)) is None:
            return None
        page, at = found
        return Row(key, page.shape(at), NO_SETTINGS, (), page.holders[at], page.ranks[at])

    def _check_holder(self, row: Row) -> None:
        holder = self._outline(row.holder)
        error = invariants.holder_fault(
            self.schema, row.id, row.shape.kind, row.holder, holder and holder.shape
        )
        if error or (holder.holder and (error := invariants.cycle_fault(self._outline, row, self._grounded))):
            self._grounded = set()  # it has gained the ids of a cycle
            raise invalid(error)


@lru_cache(maxsize=4)
def _decoded_schema(metadata: tuple[tuple[str, bytes], ...]) -> Schema:
    """Saves of one game mostly have the same templates, and checking those is much of a small load."""
    return checked_schema({key: _decoded_meta(key, data) for key, data in metadata})


def _decoded_meta(key: str, data: bytes | msgspec.Raw) -> Any:
    try:
        value = restored(unpack(data), MAX_METADATA_DEPTH)
    except SaveError as error:
        raise invalid(error) from None
    if value is None:
        raise invalid(f"the {key.removeprefix(METADATA):.200} has no value")
    return value


def _counts_by_page(pages: Iterable[Iterable[tuple[str, int]]]) -> dict[str, dict[int, int]]:
    found: dict[str, dict[int, int]] = {}
    for number, counts in enumerate(pages):
        for name, size in counts:
            found.setdefault(name, {})[number] = size
    return found


def _refuse(errors: Iterable[str | None]) -> None:
    for error in filter(None, errors):
        raise invalid(error)
