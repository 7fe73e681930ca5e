"""One version of every row and fact: a few recent writes, over the settled layer, over the base."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from heapq import merge
from itertools import islice
from operator import attrgetter
from typing import Any

import msgspec

from gamestate.model.errors import UnknownAddress, WorldError
from gamestate.model.values import NO_SETTINGS, FrozenMap
from gamestate.state.rows import ASIDE, END, FACTS, TEMPLATE, Row, same_entry, sorted_map
from gamestate.state.settled import Settled
from gamestate.state.suggest import suggestion
from symbols import Symbol
from symbols.parser import normalize
from symbols.syntax import cached_heads, extends, heads

_ARRIVAL = attrgetter("stamp", "id")

Delta = list[tuple[str, Any, Any]]
"""(key, old entry, new entry), with None for an entry that is not there."""


class Table(msgspec.Struct, eq=False, gc=False):
    # Small, so that a write copies it rather than touching the big map. None is "gone".
    recent: dict[str, Any]
    settled: Settled
    arrivals: int  # above every stamp
    checked_by: object = None  # the rules that are known to read its waiting events

    def get(self, key: str) -> Any:
        """A row, a fact, or None."""
        return self.recent[key] if key in self.recent else self.settled.entries[key]

    def row(self, key: str) -> Row:
        row: Row | None = self.recent[key] if key in self.recent else self.settled.entries[key]
        if row is None:
            raise self.unknown(key)
        return row

    def row_at(self, address: Symbol | str) -> Row:
        """The row at an address as a caller gave it."""
        key = address.printed if isinstance(address, Symbol) else normalize(address)
        return (self.recent[key] if key in self.recent else self.settled.entries[key]) or self.row(key)

    def place(self, key: str) -> Row:
        row = self.row(key)
        if row.shape.kind != "place":
            raise WorldError(f"{key} is not a place")
        return row

    def unknown(self, key: str) -> UnknownAddress:
        return UnknownAddress(f"nothing has the address {key}{suggestion(key, self._near(key))}", key)

    def undefined(self, template: str) -> str:
        near = suggestion(template, self.facts(TEMPLATE))
        return (
            f"the template {template} is not defined{near or ': define it with Define or builder.template'}"
        )

    def setting(self, row: Row, name: str, default: Any = None) -> Any:
        names = row.shape.names
        if name in names:
            return row.values[names.index(name)]
        for template in cached_heads(row.shape.template):
            defaults = self.get(TEMPLATE + template)
            if defaults and name in defaults:
                return defaults[name]
        return default

    def defaults(self, template: str) -> FrozenMap:
        found = NO_SETTINGS
        for head in cached_heads(template):
            if defaults := self.get(TEMPLATE + head):
                found = sorted_map(defaults | found) if found else defaults
        return found

    def settings(self, row: Row) -> FrozenMap:
        defaults = self.defaults(row.shape.template)
        if not row.values:
            return defaults
        return sorted_map(defaults | row.own_settings()) if defaults else FrozenMap(row.own_settings())

    def place_of(self, row: Row) -> Row | None:
        """The place that a row is in, through any nesting; a place is in itself."""
        while row.holder:
            if row.holder == ASIDE:
                return None
            row = self.row(row.holder)
        return row if row.shape.kind == "place" else None

    def held(self, holder: str) -> list[Row]:
        """What a holder holds, in order of arrival."""
        return sorted(self.holding(holder), key=_ARRIVAL)

    def holding(self, holder: str) -> Iterator[Row]:
        return (row for row in self._candidates(holder) if row.holder == holder)

    def of_template(self, template: str) -> Iterator[Row]:
        """The records whose template is this one or extends it, in no fixed order."""
        for key in self.under(TEMPLATE + template):
            yield from self.with_template(key.removeprefix(TEMPLATE))

    def with_template(self, template: str) -> Iterator[Row]:
        return (row for row in self._candidates(TEMPLATE + template) if row.shape.template == template)

    def keys(self, low: str = "", high: str = END, most: int | None = None) -> Iterator[str]:
        """The keys from `low` up to `high`, in the order of their texts."""
        settled = self.settled
        fresh = sorted(key for key in self.recent if low <= key < high and settled.get(key) is None)
        added = settled.added_keys(low, high, most and most + len(self.recent))
        gone = {key for key, entry in self.recent.items() if entry is None}
        listed: Iterable[str] = settled.base.keys(low, high)
        if settled.changed:
            listed = (key for key in listed if settled.changed.get(key, True) is not None)
        found = merge(listed, added, fresh) if added or fresh else listed
        return islice((key for key in found if key not in gone) if gone else found, most)

    def under(self, key: str, most: int | None = None) -> Iterator[str]:
        """A key, if it is there, and every key that extends it."""
        return (found for found in self.keys(key, key + ")", most) if extends(found, key))

    def facts(self, family: str) -> Iterator[str]:
        """The names of the facts in one family, such as TEMPLATE."""
        return (key.removeprefix(family) for key in self.keys(family, family + END))

    def whole(self) -> dict[str, Any]:
        """Every entry, with None for some that are gone. The caller must not change it."""
        return self.settled.whole() | self.recent if self.recent else self.settled.whole()

    def delta(self, other: Table) -> Delta:
        """The entries that differ, in no fixed order. Between nearby versions it costs what changed."""
        keys: Iterable[str] = self.recent | other.recent
        old_of: Callable[[str], Any] = self.get
        new_of: Callable[[str], Any] = other.get
        if self.settled is not other.settled:
            if (written := self.settled.keys_to(other.settled)) is not None:
                keys = {*keys, *written}
            else:
                a, b = self.whole(), other.whole()
                keys, old_of, new_of = a | b, a.get, b.get
        found = []
        for key in keys:
            old, new = old_of(key), new_of(key)
            if old is not new and not same_entry(old, new):
                found.append((key, old, new))
        return found

    def _candidates(self, group: str) -> Iterator[Row]:
        recent = self.recent
        yield from (entry for entry in recent.values() if type(entry) is Row)
        for key in self.settled.members(group):
            if key not in recent and (row := self.get(key)) is not None:
                yield row

    def _near(self, key: str) -> Iterator[str]:
        """A bounded sample of addresses, from around the key, its heads and its likely spellings."""
        for start in {"", *heads(key)[:4], *(key[:-cut] for cut in (1, 2, 3, 4) if cut < len(key))}:
            yield from self.keys(start, FACTS, 150)
        for head in heads(key)[1:8]:
            start, _, name = head.rpartition("(")
            yield from self.keys(f"{start}({name.swapcase()}", FACTS, 50)
        start, _, name = key.rpartition("(")
        yield from self.keys(f"{start}({name.swapcase()}", FACTS, 1)
