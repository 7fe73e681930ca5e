"""One version of every row and metadata entry: the recent writes, over the overlay, over the base."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from heapq import merge
from itertools import filterfalse, islice
from operator import attrgetter
from typing import Any

import msgspec

from gamestate.model.errors import UnknownAddress, WorldError
from gamestate.model.maps import FrozenMap
from gamestate.model.suggest import suggestion
from gamestate.model.values import sorted_map
from gamestate.state.base import Base, between
from gamestate.state.edits import Edits
from gamestate.state.indexes import BY_HOLDER, BY_TEMPLATE, Index
from gamestate.state.overlay import Overlay
from gamestate.state.rows import ASIDE, END, FRIEND, METADATA, TEMPLATE, Row
from gamestate.state.schema import Schema
from symbols import Symbol
from symbols.parser import normalize
from symbols.syntax import extends, heads

# Costs for one entry of `recent`, in units of copying it.
FLUSH_COST = 2400
_SCAN_COST, _INDEXING_COST = 4, 30
_MAX_SCANS = 12  # so many lookups read all of `recent`, before it is worth an index
_MAX_SKIPPED = 32
_MAX_RESULTS, _MAX_HOLDERS = 256, 64
MAX_READ = 512  # contents up to this long are quicker to read or copy than to index
# Among `results`: what the holders that were read lately hold, and the results of queries that name no location.
CONTENTS, ANYWHERE = "contents", "anywhere"
ARRIVAL = attrgetter("sequence", "id")


def remember(results: dict[Hashable, Any], query: Hashable, result: Any) -> Any:
    """Keep a result that depends only on what records there are, and where."""
    if len(results) >= _MAX_RESULTS:
        results.clear()
    results[query] = result
    return result


class _RecentIndex(msgspec.Struct, gc=False):
    """An index of `recent`: by value, or as one sorted list. It is up to date with the first `seen` writes."""

    recent: dict[str, Any]
    seen: int
    groups: dict[Hashable, dict[str, None]]
    values: dict[str, Sequence[Hashable]]
    keys: list[str]


class Table(msgspec.Struct, eq=False, gc=False):
    """Only the first four fields make up its value. The rest make reads and the next write cheaper."""

    # Copied by each draft, so that most writes never touch the big map. None is "gone".
    recent: dict[str, Any]
    overlay: Overlay
    arrivals: int  # above every sequence number
    schema: Schema
    results: dict[Hashable, Any]  # of queries; versions share it until a record is made, moved or removed
    written: list[str | Edits]  # by the draft that made it
    origin: object = None  # the `written` of the version that the draft began from
    checked_by: object = None  # the rules that are known to read its waiting events
    hashed: Table | None = None  # the last version before it that has a fingerprint
    idle_copies: int = 0  # entries of `recent` that were copied without being written, since the last flush
    idle_per_draft: int = 0  # what each draft of it adds to `idle_copies`
    fingerprint: int | None = None
    indexed: dict[object, _RecentIndex] | None = None
    scans: int = 0

    @staticmethod
    def on(base: Base, arrivals: int) -> Table:
        return Table({}, Overlay.on(base), arrivals, base.schema, {}, [])

    def get(self, key: str) -> Any:
        """A row, a metadata value, or None."""
        recent = self.recent
        return recent[key] if key in recent else self.overlay.entries[key]

    def row(self, key: str) -> Row:
        recent = self.recent
        row: Row | None = recent[key] if key in recent else self.overlay.entries[key]
        if row is None:
            raise self.unknown(key)
        return row

    def row_at(self, address: Symbol | str) -> Row:
        """The row at an address as a caller gave it."""
        key, recent = address.printed if isinstance(address, Symbol) else normalize(address), self.recent
        return (recent[key] if key in recent else self.overlay.entries[key]) or self.row(key)

    def friend(self) -> str | None:
        return self.get(FRIEND)  # type: ignore[no-any-return]

    def rows(self, keys: Collection[str]) -> list[Row]:
        """The rows of keys that are all there."""
        recent = self.recent
        try:
            return [recent[key] for key in keys]
        except KeyError:
            overlay = self.overlay.entries
            return [recent[key] if key in recent else overlay[key] for key in keys]

    def place(self, key: str) -> Row:
        recent = self.recent
        row: Row = (recent[key] if key in recent else self.overlay.entries[key]) or self.row(key)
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

    def setting(self, row: Row, name: str, default: Any = None) -> Any:
        own = row.own
        return own[name] if name in own else self.schema[row.shape.template].defaults.get(name, default)

    def defaults(self, template: str) -> FrozenMap:
        return self.schema[template].defaults

    def settings(self, row: Row) -> FrozenMap:
        defaults = self.defaults(row.shape.template)
        return sorted_map(defaults | row.own) if row.own else defaults

    def place_of(self, row: Row) -> Row | None:
        """The place that a row is in, through any nesting; a place is in itself."""
        recent = self.recent
        while key := row.holder:
            if key == ASIDE:
                return None
            row = (recent[key] if key in recent else self.overlay.entries[key]) or self.row(key)
        return row if row.shape.kind == "place" else None

    def held(self, holder: str) -> list[Row]:
        """What a holder holds, in order of arrival."""
        return self.rows(self.contents(holder))

    def contents(self, holder: str) -> Sequence[str]:
        """The ids of the same."""
        known = self.results.get(CONTENTS)
        if known is None or (len(known) >= _MAX_HOLDERS and holder not in known):
            known = self.results[CONTENTS] = {}
        if (keys := known.get(holder)) is None:
            keys = known[holder] = [row.id for row in sorted(self.holding(holder), key=ARRIVAL)]
        return keys

    def holds_over(self, holder: str, limit: int) -> bool:
        """Whether a holder holds more things than this. It costs no more than `limit`."""
        keys = self.results.get(CONTENTS, {}).get(holder)
        if keys is not None:
            return len(keys) > limit
        return next(islice(self.look_up(BY_HOLDER, holder), limit, None), None) is not None

    def holding(self, holder: str) -> Iterator[Row]:
        return map(self.get, self.look_up(BY_HOLDER, holder))

    def of_template(self, template: str) -> Iterator[Row]:
        """The records whose template is this one or extends it, in no fixed order."""
        for member in self.schema.family(template):
            yield from self.with_template(member)

    def with_template(self, template: str) -> Iterator[Row]:
        return map(self.get, self.look_up(BY_TEMPLATE, template))

    def results_for(self, location: str | None) -> dict[Hashable, Any]:
        """Where to keep the result of a query. One that names no location outlasts moves."""
        return self.results if location else self.results.setdefault(ANYWHERE, {})

    def look_up(self, index: Index, value: Hashable) -> Iterator[str]:
        """The keys that an index lists under a value, in no fixed order. The table must not be written meanwhile."""
        found: Collection[str]
        if self._should_scan():
            recent = self.recent
            found = dict.fromkeys(index.scan(recent, value, self.get))
        else:
            indexed = self._recent_index(index)
            recent, found = indexed.recent, indexed.groups.get(value, ())
        yield from found
        skipped = 0
        for key in self.overlay.members(index, value):
            if key not in recent:
                yield key
            elif key not in found:
                skipped += 1
        if skipped > _MAX_SKIPPED:  # so that the next lookup costs what it gives
            self.flush()

    def keys(
        self, low: str = "", high: str = END, limit: int | None = None, reverse: bool = False
    ) -> Iterator[str]:
        """The keys from `low` up to `high`, in the order of their texts."""
        if self._should_scan():
            recent = self.recent
            hot = sorted([key for key in recent if low <= key < high and recent[key] is not None])
        else:
            indexed = self._recent_index(METADATA if low >= METADATA else "")
            recent, hot = indexed.recent, indexed.keys
        found: Iterable[str] = filterfalse(recent.__contains__, self.overlay.keys.between(low, high, reverse))
        if bisect_left(hot, low) < bisect_left(hot, high):
            found = merge(found, between(hot, low, high, reverse), reverse=reverse)
        return islice(found, limit)

    def under(self, key: str, limit: int | None = None) -> Iterator[str]:
        """A key, if it is there, and every key that extends it."""
        return (found for found in self.keys(key, key + ")", limit) if extends(found, key))

    def metadata(self, family: str) -> Iterator[str]:
        """The names of the metadata entries in one family, such as TEMPLATE."""
        return (key.removeprefix(family) for key in self.keys(family, family + END))

    def whole(self) -> dict[str, Any]:
        """Every entry, with None for some that are gone. The caller must not change it."""
        recent = self.recent
        return self.overlay.whole() | recent if recent else self.overlay.whole()

    def written_since(self, count: int) -> Iterator[str]:
        """The keys of the draft's writes, after the first `count`."""
        for write in self.written[count:]:
            if isinstance(write, str):
                yield write
            else:
                yield from write.rows

    def changed_entries(self, other: Table) -> Iterator[tuple[str, Any, Any]]:
        """Each key whose entry is not the very same in the other, with both. Between near versions it is cheap."""
        old_of, new_of = self.get, other.get
        keys: Iterable[str]
        if other.origin is self.written or self.origin is other.written:
            keys = dict.fromkeys((other if other.origin is self.written else self).written_since(0))
        else:
            keys, mine, theirs = self.recent | other.recent, self.overlay, other.overlay
            if mine is not theirs and (written := mine.keys_to(theirs)) is not None:
                keys = {*keys, *written}
            elif mine is not theirs:
                a, b = self.whole(), other.whole()
                keys, old_of, new_of = a | b, a.get, b.get  # type: ignore[assignment]
        return ((key, old, new) for key in keys if (old := old_of(key)) is not (new := new_of(key)))

    def flush(self) -> None:
        """Move the recent writes down into the persistent map. What the table reads as stays the same."""
        if recent := self.recent:
            # In this order, since other threads read `recent` first.
            self.overlay = self.overlay.merged(recent)
            self.recent = {}
        self.idle_copies, self.idle_per_draft, self.indexed = 0, 0, None

    def _should_scan(self) -> bool:
        """Whether to read all of `recent` for this lookup."""
        if self.scans >= _MAX_SCANS:
            return False
        self.scans += 1
        self.idle_copies += self.idle_per_draft * _SCAN_COST
        return True

    def _recent_index(self, index: Index | str) -> _RecentIndex:
        """`recent` by an index, or else its keys from a text on, in order."""
        indexed = self.indexed.get(index) if self.indexed else None
        if indexed is not None and indexed.recent is self.recent:
            if indexed.seen < len(self.written):
                self._update_index(index, indexed, list(self.written_since(indexed.seen)))
            return indexed
        self.idle_copies += self.idle_per_draft * _INDEXING_COST
        if self.idle_copies > FLUSH_COST * len(self.recent):
            self.flush()
        indexed = _RecentIndex(self.recent, 0, {}, {}, [])
        self._update_index(index, indexed, indexed.recent)
        self.indexed = {**(self.indexed or {}), index: indexed}
        return indexed

    def _update_index(
        self, index: Index | str, indexed: _RecentIndex, keys: list[str] | dict[str, Any]
    ) -> None:
        recent, groups, values = indexed.recent, indexed.groups, indexed.values
        if not isinstance(index, str):
            values_of, get = index.values_of, self.get
            for key in keys:
                for value in values.get(key, ()):
                    del groups[value][key]
                values[key] = now = values_of(key, get(key), get)
                for value in now:
                    groups.setdefault(value, {})[key] = None
        elif keys is recent or len(keys) > 64 + len(recent) // 8:
            indexed.keys = sorted([key for key in recent if key >= index and recent[key] is not None])
        else:
            for key in keys:
                if key >= index:
                    at = bisect_left(indexed.keys, key)
                    if indexed.keys[at : at + 1] == [key]:
                        del indexed.keys[at]
                    if recent.get(key) is not None:
                        insort(indexed.keys, key)
        indexed.seen = len(self.written)

    def _near(self, key: str) -> Iterator[str]:
        """A bounded sample of addresses, from around the key, its heads and its likely spellings."""
        for start in {"", *heads(key)[:4], *(key[:-cut] for cut in (1, 2, 3, 4) if cut < len(key))}:
            yield from self.keys(start, METADATA, 150)
        for head in heads(key)[1:8]:
            start, _, name = head.rpartition("(")
            yield from self.keys(f"{start}({name.swapcase()}", METADATA, 50)
        start, _, name = key.rpartition("(")
        yield from self.keys(f"{start}({name.swapcase()}", METADATA, 1)
