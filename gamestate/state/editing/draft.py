"""The one write path. Commands, edits, the builder, patches, history and upgrades all write through a draft."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import filterfalse
from operator import attrgetter
from sys import getrefcount
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.errors import SettingError, WorldError
from gamestate.model.frozen import NO_SETTINGS
from gamestate.model.live import Writes
from gamestate.model.values import check_name, loosened
from gamestate.state.editing import invariants
from gamestate.state.storage.base import BuiltBase
from gamestate.state.storage.chunks import Chunks
from gamestate.state.storage.rows import (
    CLOCK,
    DRAWS,
    GAME_KEY,
    METADATA,
    SEED,
    TEMPLATE,
    VERSION,
    Barrier,
    Kind,
    Row,
    shape_of,
)
from gamestate.state.storage.schema import is_schema_key
from gamestate.state.storage.table import MAX_READ, MAX_TOP, Contents, Table

Snapshot = Table

_ID = attrgetter("id")
_MAX_WAITING = 48  # cells and records that cost next to nothing to copy
_MAX_COPIED = 512  # rows or cells that wait; more are put in their place at once
_SAMPLE: Writes = {"": {}}
_UNSHARED = getrefcount(_SAMPLE[""])


class Draft(Table, eq=False, gc=False):
    """A table that is being written. It reads as it would if committed, and after an error it is dropped.

    Its methods keep each row well formed. Whether rows agree with each other is for
    `require` and `verify`, and whether they fit a changed template for `commit`, so that writes may come in any order.
    """

    unchecked: dict[str, None] | None = None  # records and templates whose settings may not fit their fields
    has_rolled_back: bool = False
    last: Table | None = None  # its latest snapshot, unless `write` has been called since
    written_at_last: int = 0  # how long `written` was then

    @staticmethod
    def of(table: Table) -> Draft:
        if table.is_untidy:
            table.flush()
            table.settle()
            table.is_untidy = False
        cells, records = table.cells, table.records
        draft = Draft(
            table.top.copy(),
            table.layer,
            table.chunks,
            table.arrivals,
            table.schema,
            table.selections,
            table.held_ids,
            [],
            table.written,
            table.checked_by,
            table.hashed if table.fingerprint is None else table,
            cells and cells.copy(),
            records and _copied(records),
            table.may_unset,
            table.mark,
        )
        draft.last = table
        return draft

    @staticmethod
    def blank(seed: int, version: int) -> Draft:
        game = Row(GAME_KEY, shape_of("game", GAME_KEY), (), "", 0)
        base = BuiltBase({GAME_KEY: game, VERSION: version, SEED: seed, DRAWS: 0, CLOCK: 0})
        return Draft.of(Table.on(base, {GAME_KEY: Chunks([], [], 0).with_records({GAME_KEY: {}})}, 1))

    def commit(self) -> Table:
        """The draft as a finished table. It must not be written again."""
        if self.unchecked:
            self.check_fields()
        # What waits costs little to copy, for as long as steps keep on writing much of it.
        if self.cells or self.records:
            waiting = sum(map(len, self.cells.values())) if self.cells else 0
            waiting += sum(map(len, self.records.values())) if self.records else 0
            if waiting > _MAX_WAITING:
                written = sum(map(len, self.edited.values())) if self.edited else 0
                self.is_untidy = waiting > _MAX_WAITING + 4 * written
                if waiting > 8 * _MAX_COPIED:
                    self.settle()
        if self.edited or self.placed:
            self.mark = object()
            if self.edited and (self.placed or self.has_rolled_back):
                self._correct_edits(self.edited, self.placed or {})
        if len(self.top) > MAX_TOP:
            self.is_untidy |= len(self.top) > MAX_TOP + 4 * len(self.written)
            if len(self.top) > _MAX_COPIED:
                self.flush()
        self.last = self.sought = None
        return self

    def snapshot(self) -> Snapshot:
        """The table as it is so far, which must have passed `check_fields`. The draft may go on."""
        if self.last is None or self.written_at_last != len(self.written):
            if len(self.top) > MAX_TOP:
                self.flush()
            if self.records and sum(map(len, self.records.values())) > MAX_TOP:
                self.settle()
            self.last = Table(
                self.top.copy(),
                self.layer,
                self.chunks,
                self.arrivals,
                self.schema,
                self.selections,
                self.held_ids,
                [],
                None,
                self.checked_by,
                self.hashed,
                self.cells and self.cells.copy(),
                self.records and _copied(self.records),
                self.may_unset,
                object(),
            )
            self.written_at_last = len(self.written)
        return self.last

    def roll_back(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot. Later writes stay listed, and change nothing."""
        if self.last is snapshot and self.written_at_last == len(self.written):
            return  # as after most refusals
        cells, records, self.top = snapshot.cells, snapshot.records, snapshot.top.copy()
        self.layer, self.schema, self.held_ids = snapshot.layer, snapshot.schema, snapshot.held_ids
        self.cells, self.records = cells and cells.copy(), records and _copied(records)
        self.chunks, self.may_unset = snapshot.chunks, snapshot.may_unset
        self.has_rolled_back = True
        self.unchecked = self.last = self.sought = None

    def forget_writes(self) -> None:
        """For a table that follows from no other."""
        self.written, self.edited, self.merged, self.placed, self.last = [], None, frozenset(), None, None

    def check_fields(self) -> None:
        """Store the settings of what has changed its template as their fields' types, or raise `SettingError`."""
        keys, self.unchecked = list(self.unchecked or ()), None
        for key in keys:
            rows = (
                sorted(self.of_template(key.partition(":")[2]), key=_ID)
                if is_schema_key(key)
                else [self.get(key)]
            )
            for row in filter(None, rows):
                if (spec := self.schema[row.shape.template]).fields is not None:
                    self.put_settings(row, spec.own_settings(row.id, loosened(self.own(row))))
        for error in invariants.mistyped_defaults(self) if any(map(is_schema_key, keys)) else ():
            raise SettingError(error)

    def require(self, fault: str | None) -> None:
        if fault:
            raise WorldError(fault)

    def verify(self, keys: Iterable[str]) -> None:
        self.require(next(invariants.broken(self, keys), None))

    def put(self, key: str, entry: Any, own: Mapping[str, Any] | None = None) -> None:
        """Write a row or a metadata entry as it is, or remove it with None. `own` replaces a record's settings."""
        if key < METADATA:
            self._put_record(key, entry, own)
        elif is_schema_key(key):
            if entry is not None:
                self.require(
                    invariants.schema_fault({TEMPLATE + key.partition(":")[2]: NO_SETTINGS, key: entry})
                )
            self.schema = self.schema.with_meta(key, entry)
        self.top[key] = entry
        self.written.append(key)

    def put_setting(self, key: str, name: str, stored: Any) -> None:
        """Write a value as it is, or remove it with ABSENT."""
        self.write({name: {key: stored}})
        self.may_unset, self.has_set = self.may_unset or stored is ABSENT, True
        self.written.append(key)

    def put_settings(self, row: Row, own: Mapping[str, Any]) -> None:
        """Replace all of a record's own settings."""
        old = self.own(row)
        for name in {**old, **own}:
            if (value := own.get(name, ABSENT)) is not old.get(name, ABSENT):
                self.put_setting(row.id, name, value)

    def write(self, writes: Writes) -> None:
        """Take some stored values. The cells of a field are copied only if another table or a log has them too."""
        if (last := self.last) is not None:
            self.last = None
            # A read has settled the snapshot. Without its chunks, each later one would do that work again.
            is_settled = last.cells is None and last.records is None and last.chunks is not self.chunks
            if is_settled and self.written_at_last == len(self.written):
                self._take_settled(last.chunks)
        if (cells := self.cells) is None:
            cells, self.may_unset = {}, False
            self.cells = cells
        if (edited := self.edited) is None:
            edited = self.edited = {}
        for name, column in writes.items():
            if name not in cells:
                cells[name] = column
            elif getrefcount(cells[name]) == _UNSHARED:
                cells[name] |= column
            elif len(cells[name]) <= _MAX_COPIED + len(column):
                cells[name] = cells[name] | column
            else:
                self.settle()
                return self.write(writes)
            if name not in edited:
                edited[name] = column
            elif name in self.merged:
                edited[name] |= column
            else:
                edited[name], self.merged = edited[name] | column, self.merged | {name}
            if self.sought and name in self.sought:
                self.sought[name].update(column.values())
        return None

    def recheck(self, key: str) -> None:
        if self.unchecked is None:
            self.unchecked = {}
        self.unchecked[key] = None

    def add(self, key: str, template: str, kind: Kind, holder: str, own: Mapping[str, Any]) -> Row:
        """Add a record, as the latest arrival at its holder."""
        row = self.top[key] = Row(key, shape_of(kind, template), (), holder, self.arrivals if holder else 0)
        self._place_settings(key, template, own)
        self.written.append(key)
        self.arrivals += 1
        self._update_held(key, "", holder)
        return row

    def remove(self, row: Row) -> None:
        self._update_held(row.id, row.holder, "")
        self.held_ids.pop(row.id, None)
        self._place_settings(row.id, row.shape.template, None)
        self.top[row.id] = None
        self.written.append(row.id)

    def move(self, row: Row, kind: Kind, holder: str) -> Row:
        """Make an instance the latest arrival at a holder."""
        shape, key = row.shape, row.id
        if kind != shape.kind:
            shape = shape_of(kind, shape.template)
        self._update_held(key, row.holder, holder)
        self.top[key] = row = Row(key, shape, (), holder, self.arrivals)
        self.written.append(key)
        self.arrivals += 1
        return row

    def retemplate(self, row: Row, template: str) -> None:
        shape = shape_of(row.shape.kind, template, row.shape.dirs, row.shape.barriers)
        self.put(row.id, Row(row.id, shape, row.targets, row.holder, row.sequence))
        if self.schema[template].fields is not None:
            self.recheck(row.id)

    def set(self, row: Row, name: str, value: object) -> None:
        if type(name) is not str or not name.isascii():
            name = check_name(row.id, name)
        self.put_setting(row.id, name, self.schema[row.shape.template].stored(row.id, name, value))

    def unset(self, row: Row, name: str) -> None:
        spec = self.schema[row.shape.template]
        if self.own_setting(row, name) is ABSENT:
            return spec.require_field(row.id, name)
        self.put_setting(row.id, name, ABSENT)
        return None if spec.fields is None or name in spec.defaults else self.recheck(row.id)

    def set_way(self, row: Row, direction: str, to: str | None, barrier: Barrier) -> None:
        """Give a place its way in one direction, or take it away if `to` is None."""
        links, direction = row.links(), check_name(row.id, direction)
        if to is None:
            links.pop(direction, None)
        else:
            links[direction] = to, barrier
        self.top[row.id] = row.with_links(links)
        self.written.append(row.id)

    def _correct_edits(self, edited: Writes, placed: dict[str, str]) -> None:
        """Leave out the records that were placed, and give the others the values that they have now."""
        for name, column in [*edited.items()]:
            if self.has_rolled_back or not column.keys().isdisjoint(placed):
                self.merged |= {name}
                if keys := [*filterfalse(placed.__contains__, column)]:
                    edited[name] = dict(zip(keys, self.own_settings(keys, name), strict=True))
                else:
                    del edited[name]

    def _put_record(self, key: str, row: Row | None, own: Mapping[str, Any] | None) -> None:
        old, self.held_ids = self.get(key), {}
        if row is not None:
            self.arrivals = max(self.arrivals, row.sequence + 1)
        if old and row and old.shape.template == row.shape.template:
            return None if own is None else self.put_settings(old, own)
        if old:
            own = self.own(old) if own is None and row else own
            self._place_settings(key, old.shape.template, None)
        return self._place_settings(key, row.shape.template, own or NO_SETTINGS) if row else None

    def _place_settings(self, key: str, template: str, own: Mapping[str, Any] | None) -> None:
        """Add a record to a template's chunks, or take it out for None."""
        if self.records is None:
            self.records = {}
        if self.placed is None:
            self.placed = {}
        self.records.setdefault(template, {})[key], self.placed[key] = own, template
        if own is None and self.cells:
            for name in [name for name, column in self.cells.items() if key in column]:
                if getrefcount(self.cells[name]) > _UNSHARED:
                    self.cells[name] = self.cells[name].copy()
                del self.cells[name][key]

    def _update_held(self, key: str, old: str, new: str) -> None:
        """Follow a record from one holder to another, in the contents that are known."""
        known = self.held_ids = self.held_ids.copy()
        if not known:
            return
        for holder, change in ((old, list.remove), (new, list.append)):
            if (was := known.pop(holder, None)) is not None and len(was) <= MAX_READ:
                keys = known[holder] = Contents(was)
                change(keys, key)
                keys.was, keys.difference, was.was = was, key, None


def _copied(records: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {template: given.copy() for template, given in records.items()}
