"""One version of a world: a row for each record, its settings in chunks of columns, and the metadata."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from heapq import merge
from itertools import chain, filterfalse, islice, repeat
from operator import attrgetter, is_, itemgetter
from typing import Any

import msgspec

from gamestate.model.absent import ABSENT
from gamestate.model.errors import UnknownAddress, WorldError
from gamestate.model.frozen import NO_SETTINGS, FrozenMap
from gamestate.model.live import Writes
from gamestate.model.suggest import suggestion
from gamestate.state.storage.base import Base
from gamestate.state.storage.batches import Batch
from gamestate.state.storage.chunks import Chunks, Columns, Version
from gamestate.state.storage.layer import Layer
from gamestate.state.storage.rows import ASIDE, END, FRIEND, METADATA, TEMPLATE, Row, group_of
from gamestate.state.storage.schema import Schema
from symbols import Symbol
from symbols.parser import normalize
from symbols.syntax import extends, heads

MAX_TOP = 96  # entries; so many are quicker to copy and to scan than to put in the layer
MAX_READ = 512  # contents up to this long are quicker to read or copy than to index
_MAX_HOLDERS = 64
_MANY = 32  # records whose values are quicker to read through a batch
ARRIVAL = attrgetter("sequence", "id")


class Contents(list[str]):
    """The ids that a holder holds. It may know the ones before it, and the one id by which the two differ."""

    __slots__ = ("difference", "was")
    was: Contents | None
    difference: str


class Table(msgspec.Struct, eq=False, gc=False):
    # Rows and metadata. Each draft copies `top`, so that most steps never touch the persistent map. None is "gone".
    top: dict[str, Any]
    layer: Layer
    chunks: Version
    arrivals: int  # above every sequence number
    schema: Schema
    # The rest is no part of its value.
    selections: dict[Hashable, Any]  # those of earlier queries, which all later versions share
    held_ids: dict[str, Contents]  # what the holders that were read lately hold
    written: list[str]  # the keys that its draft wrote, other than through the fields of objects
    origin: object = None  # the `written` of the version that the draft began from
    checked_by: object = None  # the rules that are known to read its waiting events
    hashed: Table | None = None  # the last version before it that has a fingerprint
    # Writes wait here until `settle`, so that a column is copied once however many steps write it.
    cells: Writes | None = None
    records: dict[str, dict[str, Any]] | None = (
        None  # by template and id: a new one's settings, or None if gone
    )
    may_unset: bool = False  # whether a cell is ABSENT
    mark: object = None  # the same in versions that have the same settings
    edited: Writes | None = (
        None  # the last of its draft's writes to each setting of the records that it did not place
    )
    merged: frozenset[str] = (
        frozenset()
    )  # the names under which `edited` is not just the one column that was written
    placed: dict[str, str] | None = None  # by id: the template that its draft last put it in or took it from
    has_set: bool = False  # whether its draft wrote a setting other than through an object
    sought: dict[str, set[Any]] | None = None  # for some fields that are looked up, every value among `cells`
    is_untidy: bool = False  # whether the next draft should first put all that waits in its place
    fingerprint: int | None = None
    scanned: int = 0  # how many of `cells` lookups have read

    @staticmethod
    def on(base: Base, chunks: dict[str, Chunks], arrivals: int) -> Table:
        return Table({}, Layer.on(base), Version(chunks, deque()), arrivals, base.schema, {}, {}, [])

    def get(self, key: str) -> Any:
        """A row, a metadata value, or None."""
        top = self.top
        return top[key] if key in top else self.layer.entries[key]

    def row(self, key: str) -> Row:
        top = self.top
        row: Row | None = top[key] if key in top else self.layer.entries[key]
        if row is None:
            raise self.unknown(key)
        return row

    def row_at(self, address: Symbol | str) -> Row:
        """The row at an address as a caller gave it."""
        key, top = address.printed if isinstance(address, Symbol) else normalize(address), self.top
        return (top[key] if key in top else self.layer.entries[key]) or self.row(key)

    def friend(self) -> str | None:
        top = self.top
        return top[FRIEND] if FRIEND in top else self.layer.entries[FRIEND]  # type: ignore[no-any-return]

    def rows(self, keys: Collection[str]) -> list[Row]:
        """The rows of keys that are all there."""
        top, entries = self.top, self.layer.entries
        return [top[key] if key in top else entries[key] for key in keys]

    def place(self, key: str) -> Row:
        top = self.top
        row: Row = (top[key] if key in top else self.layer.entries[key]) or self.row(key)
        if row.shape.kind != "place":
            raise WorldError(f"{key} is not a place")
        return row

    def unknown(self, key: str) -> UnknownAddress:
        return UnknownAddress(f"nothing has the address {key}{suggestion(key, self._near(key))}", key)

    def undefined(self, template: str) -> str:
        near = suggestion(template, self.metadata(TEMPLATE))
        return (
            f"the template {template} is not defined{near or ': define it with builder.template or Define'}"
        )

    def own(self, row: Row) -> dict[str, Any]:
        """The settings that were written to a record, in no fixed order."""
        key, template, cells, records = row.id, row.shape.template, self.cells, self.records
        if records and key in records.get(template, ()):
            own = dict(records[template][key])
        else:
            own = self.chunks.own(template, key).copy()
        for name, column in cells.items() if cells else ():
            if key in column:
                own[name] = column[key]
                if own[name] is ABSENT:
                    del own[name]
        return own

    def own_setting(self, row: Row, name: str) -> Any:
        """One of those, or ABSENT."""
        key, template, cells, records = row.id, row.shape.template, self.cells, self.records
        if cells and key in cells.get(name, ()):
            return cells[name][key]
        if records and key in records.get(template, ()):
            return records[template][key].get(name, ABSENT)
        if (own := self.chunks.read.get(key)) is not None:
            return own.get(name, ABSENT)
        return self.chunks[template].chunk_of(key).cell(key, name)

    def own_settings(self, keys: Sequence[str], name: str) -> Sequence[Any]:
        """The same for several records."""
        waiting = (self.cells or NO_SETTINGS).get(name, NO_SETTINGS)
        if len(waiting) >= len(keys) > 1 and keys[0] in waiting and keys[-1] in waiting:
            try:
                return itemgetter(*keys)(waiting)  # type: ignore[no-any-return]
            except KeyError:
                pass
        for given in (self.records or NO_SETTINGS).values():
            if new := {
                key: given[key].get(name, ABSENT) for key in given.keys() & keys if given[key] is not None
            }:
                waiting = new | waiting
        known = (chunks := self.chunks).known.get(name) or {}
        try:
            values = [*map(known.__getitem__, keys)]
        except KeyError:
            if rest := [*filterfalse(waiting.__contains__, filterfalse(known.__contains__, keys))]:
                known.update(zip(rest, self._in_columns(chunks, rest, name), strict=True))
                chunks.remember(name, known)
            values = [*map(known.get, keys)]
        return [*map(waiting.get, keys, values)] if waiting else values

    def settings(self, keys: Sequence[str], name: str) -> Sequence[Any]:
        """What each of some records reads for a setting, or ABSENT."""
        values = self.own_settings(keys, name)
        if not any(map(is_, values, repeat(ABSENT))):
            return values
        top, entries, schema = self.top, self.layer.entries, self.schema
        return [
            schema[(top.get(key) or entries[key]).shape.template].defaults.get(name, ABSENT)
            if value is ABSENT
            else value
            for key, value in zip(keys, values, strict=True)
        ]

    def setting(self, row: Row, name: str, default: Any = None) -> Any:
        value = self.own_setting(row, name)
        return self.schema[row.shape.template].defaults.get(name, default) if value is ABSENT else value

    def defaults(self, template: str) -> FrozenMap:
        return self.schema[template].defaults

    def place_of(self, row: Row) -> Row | None:
        """The place that a row is in, through any nesting; a place is in itself."""
        top = self.top
        while key := row.holder:
            if key == ASIDE:
                return None
            row = (top[key] if key in top else self.layer.entries[key]) or self.row(key)
        return row if row.shape.kind == "place" else None

    def held(self, holder: str) -> list[Row]:
        """What a holder holds, in order of arrival."""
        return self.rows(self.contents(holder))

    def contents(self, holder: str) -> Contents:
        """The ids of the same."""
        if (keys := self.held_ids.get(holder)) is None:
            if len(self.held_ids) >= _MAX_HOLDERS:
                self.held_ids = {}
            keys = Contents([row.id for row in sorted(self.holding(holder), key=ARRIVAL)])
            keys.was = None
            self.held_ids[holder] = keys
        return keys

    def holds_over(self, holder: str, limit: int) -> bool:
        """Whether a holder holds more things than this. It costs no more than `limit`."""
        if (keys := self.held_ids.get(holder)) is not None:
            return len(keys) > limit
        return next(islice(self.members(holder), limit, None), None) is not None

    def holding(self, holder: str) -> Iterator[Row]:
        return map(self.get, self.members(holder))

    def members(self, group: Hashable) -> Iterator[str]:
        """The keys for which `group_of` gives this, in no fixed order. The table must not be written meanwhile."""
        top = self._small_top()
        if isinstance(group, str):
            found = [row.id for row in top.values() if type(row) is Row and row.holder == group]
        else:
            found = [key for key, entry in top.items() if key >= METADATA and group_of(key, entry) == group]
        return chain(found, filterfalse(top.__contains__, self.layer.members(group)))

    def of_template(self, template: str) -> Iterator[Row]:
        """The records whose template is this one or extends it, in no fixed order."""
        return chain.from_iterable(map(self.with_template, self.schema.family(template)))

    def with_template(self, template: str) -> Iterator[Row]:
        chunks = self.listing(template).get(template)
        return map(self.get, chunks.ids() if chunks else ())

    def keys(
        self, low: str = "", high: str = END, limit: int | None = None, reverse: bool = False
    ) -> Iterator[str]:
        """The keys from `low` up to `high`, in the order of their texts."""
        runs: list[Iterable[str]] = []
        if low < METADATA:
            version = self.settle() if self.records else self.chunks
            runs += [chunks.between(low, high, reverse) for chunks in version.values()]
        if high > METADATA:
            top, start = self._small_top(), max(low, METADATA)
            runs.append(filterfalse(top.__contains__, self.layer.metadata.between(start, high, reverse)))
            if new := [key for key in top if start <= key < high and top[key] is not None]:
                runs.append(sorted(new, reverse=reverse))
        return islice(runs[0] if len(runs) == 1 else merge(*runs, reverse=reverse), limit)

    def under(self, key: str, limit: int | None = None) -> Iterator[str]:
        """A key, if it is there, and every key that extends it."""
        return (found for found in self.keys(key, key + ")", limit) if extends(found, key))

    def starting_with(self, start: str) -> Iterable[str]:
        """The metadata keys that start with some text. It is quick if there are none."""
        may_have = start in "".join(self._small_top()) or self.layer.metadata.has_any(start, start + END)
        return self.keys(start, start + END) if may_have else ()

    def metadata(self, family: str) -> Iterator[str]:
        """The names of the metadata entries in one family, such as TEMPLATE."""
        return (key.removeprefix(family) for key in self.starting_with(family))

    def whole(self) -> dict[str, Any]:
        """Every row and metadata entry, with None for some that are gone. The caller must not change it."""
        top = self.top
        return self.layer.whole() | top if top else self.layer.whole()

    def counts(self) -> tuple[int, int]:
        """How many places and instances there are."""
        top = self.top
        return self.layer.counts(top)

    def classes(self) -> dict[str, tuple[Any, object]]:
        """The class that each template is known to be made from, with the `checked_by` of the step that did so."""
        return self.layer.base.kept.setdefault("classes", {})  # type: ignore[no-any-return]

    def flush(self) -> None:
        """Move `top` down into the layer. What the table reads as stays the same."""
        if top := self.top:
            # In this order, since other threads read `top` first.
            self.layer = self.layer.merged(top)
            self.top = {}

    def listing(self, template: str) -> Version:
        """Chunks that have the right ids for a template and those that extend it. Cells may still wait."""
        if (records := self.records) and (
            template in records or not records.keys().isdisjoint(self.schema.family(template))
        ):
            return self.settle()
        return self.chunks

    def settle(self) -> Version:
        """Move the writes that wait into the chunks, and give those. What the table reads as stays the same."""
        cells, records = self.cells, self.records
        if records or cells:
            chunks = Version(self.chunks, self.chunks.recent)
            for template, given in records.items() if records else ():
                chunks[template] = (chunks.get(template) or Chunks([], [], 0)).with_records(given)
                if not chunks[template].size:
                    del chunks[template]
            for template, written in self._new_columns(chunks, cells).items() if cells else ():
                chunks[template] = chunks[template].with_columns(written, self.may_unset)
            if not (records and any(own is not None for each in records.values() for own in each.values())):
                chunks.keep_known(self.chunks, cells or {})
            self.chunks.read.clear()  # so that old versions stay small
            self._take_settled(chunks)
        return self.chunks

    def _take_settled(self, chunks: Version) -> None:
        """Take chunks that have all the writes that wait."""
        self.chunks = chunks  # in this order, since other threads read them in the other
        self.records = self.cells = self.sought = None
        self.scanned = 0

    def _in_columns(self, chunks: Version, keys: list[str], name: str) -> Sequence[Any]:
        if len(keys) >= _MANY and (batch := Batch.of(chunks, keys, self.template_of, 12)):
            return batch.column(repeat(name))
        return [chunks[self.template_of(key)].chunk_of(key).cell(key, name) for key in keys]

    def _new_columns(self, chunks: Version, cells: Writes) -> dict[str, dict[int, Columns]]:
        found: dict[str, dict[int, Columns]] = {}
        for name, column in cells.items():
            rest = column.copy()
            while rest:  # each time round takes all the cells of one chunk
                key, rest[key] = rest.popitem()
                number = chunks[template := self.template_of(key)].number(key)
                values = chunks[template].items[number].with_cells(name, rest)
                found.setdefault(template, {}).setdefault(number, {})[name] = values
                if key in rest:
                    raise WorldError(f"{key} has a row, and no settings")
        return found

    def template_of(self, key: str) -> str:
        return self.get(key).shape.template  # type: ignore[no-any-return]

    def _small_top(self) -> dict[str, Any]:
        if len(self.top) > MAX_TOP:
            self.flush()
        return self.top

    def _near(self, key: str) -> Iterator[str]:
        """A bounded sample of addresses, from around the key, its heads and its likely spellings."""
        for start in {"", *heads(key)[:4], *(key[:-cut] for cut in (1, 2, 3, 4) if cut < len(key))}:
            yield from self.keys(start, METADATA, 150)
        for head in heads(key)[1:8]:
            start, _, name = head.rpartition("(")
            yield from self.keys(f"{start}({name.swapcase()}", METADATA, 50)
        start, _, name = key.rpartition("(")
        yield from self.keys(f"{start}({name.swapcase()}", METADATA, 1)
