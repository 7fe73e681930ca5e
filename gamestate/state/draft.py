"""The one write path. Commands, edits, the builder, patches, history and upgrades all write through a draft."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from operator import attrgetter
from typing import Any

from gamestate.model.errors import SettingError, WorldError
from gamestate.model.maps import NO_SETTINGS
from gamestate.model.records import Where
from gamestate.model.values import MAX_INT, check_name, freeze_metadata, loosened, sorted_map
from gamestate.state import ids, invariants, timers
from gamestate.state.base import BuiltBase
from gamestate.state.edits import Edits
from gamestate.state.indexes import BY_TIMER
from gamestate.state.overlay import Overlay
from gamestate.state.rows import (
    CLOCK,
    DRAWS,
    GAME_KEY,
    RETIRED,
    SEED,
    TEMPLATE,
    VERSION,
    Barrier,
    Kind,
    Row,
    holding_of,
    shape_of,
)
from gamestate.state.schema import Schema, is_schema_key
from gamestate.state.table import ANYWHERE, CONTENTS, FLUSH_COST, MAX_READ, Table
from symbols import Symbol
from symbols.series import Series, series_of
from symbols.symbol import printed_form
from symbols.syntax import within_limits

_ID = attrgetter("id")
_FREE = 8  # a `recent` of this size costs next to nothing to copy
_MAX_GROWTH = 200  # entries that small steps may add to `recent`; flushing them takes well under a frame
_MAX_WRITES = 512  # a draft that wrote more than this, one by one, flushes as it commits


class Draft(Table, eq=False, gc=False):
    """A table that is being written. It reads as it would if committed, and after an error it is dropped.

    Its methods keep each row well formed and the counters right. Whether rows agree with each other is for
    `require` and `verify`, and whether they fit a changed template for `commit`, so that writes may come in any order.
    """

    began_with: int = 0  # the size of `recent`
    edited: int = 0  # rows written by `put_edits`
    unchecked: dict[str, None] | None = None  # records and templates whose settings may not fit their fields

    @staticmethod
    def of(table: Table) -> Draft:
        if table.idle_per_draft:
            table.idle_copies += table.idle_per_draft
            if table.idle_copies > FLUSH_COST * len(table.recent):
                table.flush()
        draft = Draft(
            table.recent.copy(),
            table.overlay,
            table.arrivals,
            table.schema,
            table.results,
            [],
            table.written,
            table.checked_by,
            table.hashed if table.fingerprint is None else table,
        )
        if (size := len(draft.recent)) > _FREE:
            draft.idle_copies, draft.idle_per_draft, draft.began_with = (
                table.idle_copies,
                table.idle_per_draft,
                size,
            )
        return draft

    @staticmethod
    def blank(seed: int, version: int) -> Draft:
        game = Row(GAME_KEY, shape_of("game", GAME_KEY), NO_SETTINGS, (), "", 0)
        metadata = {GAME_KEY: game, VERSION: version, SEED: seed, DRAWS: 0, CLOCK: 0}
        return Draft(metadata, Overlay.on(BuiltBase({GAME_KEY: game})), 1, Schema({}), {}, [])

    def commit(self) -> Table:
        """The draft as a finished table, whose `written` gives its delta. It must not be written again."""
        if self.unchecked:
            self.check_fields()
        if self.scans:
            self.indexed, self.scans = None, 0
        if (size := len(self.recent)) > _FREE:
            writes = self.written
            count = len(writes) + self.edited
            # Copying costs little beside the writes if a quarter of it is written.
            idle = size - 4 * count if size > 4 * count else 0
            self.idle_per_draft = idle
            if size > self.began_with:  # these sum to the cost of flushing, once it has grown by that many
                self.idle_copies += idle * (size - self.began_with) * (2 * FLUSH_COST // _MAX_GROWTH)
            if len(writes) > _MAX_WRITES:
                self.flush()
        return self

    def snapshot(self) -> Table:
        """The table as it is so far, which must have passed `check_fields`. The draft may go on."""
        # A snapshot copies all of `recent`. It counts double, since a step that takes one often takes many.
        self.idle_per_draft = len(self.recent) * 2 if len(self.recent) > _FREE else 0
        table = Draft.of(self)
        table.origin, table.idle_copies = None, 0
        return table

    def roll_back(self, snapshot: Any, written: int) -> None:
        """Go back to a snapshot, taken after so many writes. Later writes stay listed, and change nothing."""
        self.recent, self.overlay, self.schema = snapshot.recent.copy(), snapshot.overlay, snapshot.schema
        self.results, self.unchecked, self.indexed = snapshot.results, None, None
        self.written[written:] = self.written_since(written)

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
                    self.put_settings(row, spec.own_settings(row.id, loosened(row.own)))
        for error in invariants.mistyped_defaults(self) if any(map(is_schema_key, keys)) else ():
            raise SettingError(error)

    def require(self, fault: str | None) -> None:
        if fault:
            raise WorldError(fault)

    def verify(self, keys: Iterable[str]) -> None:
        self.require(next(invariants.broken(self, keys), None))

    def put(self, key: str, entry: Any) -> None:
        """Write a whole row or metadata entry as it is, or remove it with None."""
        if type(entry) is Row:
            self.arrivals = max(self.arrivals, entry.sequence + 1)
            self.results = {}
        elif is_schema_key(key):
            if entry is not None:
                self.require(
                    invariants.schema_fault({TEMPLATE + key.partition(":")[2]: NO_SETTINGS, key: entry})
                )
            self.schema, self.results = self.schema.with_meta(key, entry), {}
        elif entry is None and key[0] != "~":
            self.results = {}
        self.recent[key] = entry
        self.written.append(key)

    def put_settings(self, row: Row, own: dict[str, Any]) -> None:
        self.recent[row.id] = Row(row.id, row.shape, own, row.targets, row.holder, row.sequence)
        self.written.append(row.id)

    def put_edits(self, edits: Edits) -> None:
        self.recent.update(edits.rows)
        self.written.append(edits)
        self.edited += len(edits.rows)

    def recheck(self, key: str) -> None:
        if self.unchecked is None:
            self.unchecked = {}
        self.unchecked[key] = None

    def create(
        self, key: str | None, template: str, kind: Kind, holder: str, settings: Mapping[str, object] | None
    ) -> Row:
        """Add a record. Without a key, it takes the next number of its kind under its holder."""
        number = 0
        if key is None:
            series = ids.series_at(holder, template)
            highest, spent = ids.counter(self, series)
            key, number = ids.id_in(series, highest + 1), highest + 1
        elif numbered := series_of(key):
            series, number = numbered
            highest, spent = ids.counter(self, series)
        if self.get(key) is not None:
            raise WorldError(f"{key} exists already")
        if (not number or number <= highest) and ids.is_retired(self, key):
            raise WorldError(f"{key} was removed, and no id is used twice")
        own = self.schema[template].own_settings(key, settings)
        row = self.recent[key] = Row(
            key, shape_of(kind, template), own, (), holder, self.arrivals if holder else 0
        )
        self.written.append(key)
        self.arrivals += 1
        self._forget_results(key, "", holder)
        if number:
            self.count(series, max(highest, number), number if number == spent + 1 else spent)
        return row

    def count(self, series: Series, highest: int, spent: int) -> None:
        """Write a series' counter. `spent` moves on over the ids that have been made, which it then covers."""
        key = ids.counter_key(series)
        while spent < highest:
            if self.get(ids.id_in(series, spent + 1)) is not None:
                spent += 1
            elif run := ids.retired_run(self, series, spent + 1):
                self.put(ids.run_key(series, spent := run[1]), None)
            else:
                break
        entry = ids.counter_entry(self, series, highest, spent)
        if entry is not None or self.get(key) is not None:
            self.recent[key] = entry
            self.written.append(key)

    def new_id(self, series: Series) -> str:
        highest, spent = ids.counter(self, series)
        key = ids.id_in(series, highest + 1)
        self.require_open_address(key)
        self.count(series, highest + 1, spent)
        return key

    def named_id(self, template: str, at: Symbol | str | Where, name: str) -> str:
        """The id of a thing that is made at a holder, with a name in printed form."""
        start, end = ids.series_at(
            printed_form(at) if isinstance(at, Symbol | str) else holding_of(at)[1], template
        )
        return within_limits(start + name + end)

    def require_open_address(self, key: str) -> None:
        if head := ids.removed_head(self, key):
            raise WorldError(
                f"{key} lies under {head}, which was removed: nothing new is made under a removed id"
            )

    def remove(self, row: Row) -> None:
        """Remove a record, and retire its id."""
        numbered = series_of(row.id)
        highest, spent = ids.counter(self, numbered[0]) if numbered else (0, 0)
        self._forget_results(row.id, row.holder, "")
        self.recent[row.id] = None
        self.written.append(row.id)
        for meta_key in list(ids.bookkeeping_under(self, row.id)):
            self.put(meta_key, None)
        if not ids.removed_head(self, row.id):
            if numbered is None or numbered[1] > spent:
                self.retire(row.id)
            if numbered:
                self.count(numbered[0], highest, spent)

    def retire(self, key: str) -> None:
        """Mark an id as removed. A number joins the runs on either side of it."""
        if (numbered := series_of(key)) is None:
            return self.put(RETIRED + key, True)
        series, number = numbered
        if first := self.get(ids.run_key(series, number - 1)):
            self.put(ids.run_key(series, number - 1), None)
        after = ids.retired_run(self, series, number + 1)
        return self.put(ids.run_key(series, after[1] if after else number), first or number)

    def move(self, row: Row, kind: Kind, holder: str) -> Row:
        """Make an instance the latest arrival at a holder."""
        shape, key = row.shape, row.id
        if kind != shape.kind:
            shape = shape_of(kind, shape.template)
        self._forget_results(key, row.holder, holder)
        self.recent[key] = row = Row(key, shape, row.own, (), holder, self.arrivals)
        self.written.append(key)
        self.arrivals += 1
        return row

    def retemplate(self, row: Row, template: str) -> None:
        shape = shape_of(row.shape.kind, template, row.shape.dirs, row.shape.barriers)
        self.put(row.id, Row(row.id, shape, row.own, row.targets, row.holder, row.sequence))
        if self.schema[template].fields is not None:
            self.recheck(row.id)

    def set(self, row: Row, name: str, value: object) -> None:
        if type(name) is not str or not name.isascii():
            name = check_name(row.id, name)
        spec = self.schema[row.shape.template]
        is_trusted = not (self.unchecked and row.id in self.unchecked)
        stored = spec.stored(row.id, name, value, row.own.get(name) if is_trusted else None)
        self.put_settings(row, {**row.own, name: stored})

    def unset(self, row: Row, name: str) -> None:
        spec = self.schema[row.shape.template]
        if name not in row.own:
            return spec.require_field(row.id, name)
        self.put_settings(row, {key: value for key, value in row.own.items() if key != name})
        return None if spec.fields is None or name in spec.defaults else self.recheck(row.id)

    def set_way(self, row: Row, direction: str, to: str | None, barrier: Barrier) -> None:
        """Give a place its way in one direction, or take it away if `to` is None."""
        links, direction = row.links(), check_name(row.id, direction)
        if to is None:
            links.pop(direction, None)
        else:
            links[direction] = to, barrier
        self.recent[row.id] = row.with_links(links)
        self.written.append(row.id)

    def hold(self, ms: int, held: dict[str, Any]) -> None:
        """Keep a waiting list until the clock has moved on by `ms`. It replaces any other of its name."""
        due = self.clock + ms
        if not 0 <= ms <= due < MAX_INT:
            raise WorldError(f"a wait is a number of milliseconds from 0 up, within 64 bits, not {ms}")
        if "name" in held:
            self.cancel(held["name"])
        templates: dict[object, str] = {}
        for command in held["commands"] if self.schema.declared else ():
            if command["type"] in ("Emit", "Go", "Define"):  # each may change what a later command needs
                break
            timers.checked_settings(self, command, f"a waiting {command['type']}", templates)
        if held["commands"]:
            self.put(timers.next_key(self, due), freeze_metadata("waiting", sorted_map(held)))

    def cancel(self, name: Hashable) -> None:
        for key in list(self.look_up(BY_TIMER, name)):
            self.put(key, None)

    def lists_due(self, until: int) -> list[tuple[str, int, Any]]:
        """The key, time and value of each list of the earliest moment, if that is no later than `until`."""
        return [(key, timers.due_of(key) or 0, self.get(key)) for key in timers.first_due(self, until)]

    @property
    def clock(self) -> int:
        return self.get(CLOCK)  # type: ignore[no-any-return]

    def set_clock(self, ms: int) -> None:
        self.put(CLOCK, ms)

    def dice(self) -> tuple[int, int]:
        """The seed, and how many numbers have been drawn."""
        return self.get(SEED), self.get(DRAWS)

    def set_dice(self, seed: int, draws: int) -> None:
        for key, value in ((SEED, seed), (DRAWS, draws)):
            if self.get(key) != value:
                self.put(key, value)

    def _forget_results(self, key: str, old: str, new: str) -> None:
        """Drop the results that change as a record leaves one holder for another. Known contents are updated."""
        results = self.results
        self.results = {ANYWHERE: results[ANYWHERE]} if old and new and ANYWHERE in results else {}
        if CONTENTS not in results:
            return
        known = self.results[CONTENTS] = results[CONTENTS].copy()
        if (keys := known.pop(old, None)) is not None and len(keys) <= MAX_READ:
            keys = known[old] = keys.copy()
            keys.remove(key)
        if (keys := known.pop(new, None)) is not None and len(keys) <= MAX_READ:
            known[new] = [*keys, key]
