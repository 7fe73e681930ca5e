"""The one write path. Commands, the builder, patches, logs and migrations all write through a draft."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, repeat
from operator import not_
from typing import Any

from gamestate.model.commands import Cmd
from gamestate.model.errors import WorldError
from gamestate.model.plain import to_data
from gamestate.model.records import Carried, Door, Open, Placed, Shut, Via, Where
from gamestate.model.values import MAX_INT, check_name, freeze_fact, freeze_setting, freeze_settings, same
from gamestate.state import invariants, minting, waiting
from gamestate.state.base import BuiltBase
from gamestate.state.fingerprint import fingerprint
from gamestate.state.rows import (
    ASIDE,
    CLOCK,
    DRAWS,
    GAME_KEY,
    RETIRED,
    SEED,
    TEMPLATE,
    VERSION,
    Gate,
    Kind,
    Row,
    dir_rank,
    gate_of,
    shape_of,
    split_settings,
)
from gamestate.state.settled import Settled
from gamestate.state.table import Table
from symbols.symbol import trusted
from symbols.syntax import cached_heads

MOST_RECENT = 8


class Draft(Table, eq=False, gc=False):
    """A table that is being written. It reads as it would if committed, and after an error it is dropped.

    Its methods keep each row well formed and the counters right. Whether rows agree with each other is for
    `require` and `verify`, so that a batch of writes may come in any order.
    """

    redefined: bool = False  # defaults enter every row's fingerprint, so a new template needs a new layer

    @staticmethod
    def of(table: Table) -> Draft:
        return Draft(table.recent.copy(), table.settled, table.arrivals, table.checked_by)

    @staticmethod
    def blank(seed: int, version: int) -> Draft:
        game = Row(GAME_KEY, shape_of("game", GAME_KEY, ()), (), (), "", 0)
        facts = {GAME_KEY: game, VERSION: version, SEED: seed, DRAWS: 0, CLOCK: 0}
        return Draft(facts, Settled.on(BuiltBase({GAME_KEY: game})), 1)

    def commit(self) -> Table:
        """The draft as a finished table. It must not be written again."""
        if len(self.recent) > MOST_RECENT or self.redefined:
            self.settle()
        return self

    def snapshot(self) -> Table:
        """The table as it is so far. The draft may go on."""
        return Draft.of(self.commit())

    def settle(self) -> None:
        """Move the recent writes down into the persistent map."""
        settled = self.settled.merged(self.recent)
        if self.settled.fingerprint is not None and not self.redefined:
            settled.fingerprint = fingerprint(self)
        self.recent, self.settled, self.redefined = {}, settled, False

    def require(self, fault: str | None) -> None:
        if fault:
            raise WorldError(fault)

    def verify(self, keys: Iterable[str]) -> None:
        self.require(next(invariants.broken(self, keys), None))

    def put(self, key: str, entry: Any) -> None:
        """Write a whole row or fact as it is, or remove it with None."""
        if type(entry) is Row:
            self.arrivals = max(self.arrivals, entry.stamp + 1)
        elif key.startswith(TEMPLATE):
            self.redefined = True
        self.recent[key] = entry

    def define(self, template: str, settings: Mapping[str, object] | None) -> None:
        self.put(TEMPLATE + template, freeze_settings(template, {} if settings is None else settings))

    def create(
        self, key: str | None, template: str, kind: Kind, holder: str, settings: Mapping[str, object] | None
    ) -> Row:
        """Add a record. Without a key, it takes the next number of its kind under its holder."""
        if key is None:
            series = series_at(holder, template)
            highest, spent = minting.counter(self, series)
            key, number = minting.id_in(series, highest + 1), highest + 1
        elif numbered := minting.series_of(key):
            series, number = numbered
            highest, spent = minting.counter(self, series)
        else:
            number, spent = 0, -1
        if self.get(key) is not None:
            raise WorldError(f"{key} exists already")
        if number <= spent or self.get(RETIRED + key):
            raise WorldError(f"{key} was removed, and no id is used twice")
        names, values = split_settings(key, settings)
        row = Row(key, shape_of(kind, template, names), values, (), holder, self.arrivals if holder else 0)
        self.recent[key] = row
        self.arrivals += 1
        if number:
            self.count(series, max(highest, number), number if number == spent + 1 else spent)
        return row

    def count(self, series: minting.Series, highest: int, spent: int) -> None:
        """Write a series' counter. `spent` moves on over the ids that have been made, which it then covers."""
        while spent < highest:
            key = minting.id_in(series, spent + 1)
            if self.get(RETIRED + key):
                self.recent[RETIRED + key] = None
            elif self.get(key) is None:
                break
            spent += 1
        key, entry = minting.counter_key(series), minting.counter_entry(self, series, highest, spent)
        if entry is not None or self.get(key) is not None:
            self.recent[key] = entry

    def remove(self, row: Row) -> None:
        """Remove a record, and retire its id."""
        numbered = minting.series_of(row.id)
        highest, spent = minting.counter(self, numbered[0]) if numbered else (0, 0)
        self.recent[row.id] = None
        if numbered is None or numbered[1] > spent:
            self.recent[RETIRED + row.id] = True
        if numbered:
            self.count(numbered[0], highest, spent)

    def move(self, row: Row, kind: Kind, holder: str) -> Row:
        """Make an instance the latest arrival at a holder."""
        shape = row.shape
        if kind != shape.kind:
            shape = shape_of(kind, shape.template, shape.names)
        self.recent[row.id] = row = Row(row.id, shape, row.values, (), holder, self.arrivals)
        self.arrivals += 1
        return row

    def retemplate(self, row: Row, template: str) -> None:
        shape = row.shape
        shape = shape_of(shape.kind, template, shape.names, shape.dirs, shape.gates)
        self.recent[row.id] = Row(row.id, shape, row.values, row.tos, row.holder, row.stamp)

    def set(self, row: Row, name: str, value: object) -> None:
        names, name = row.shape.names, check_name(row.id, name)
        at = bisect_left(names, name)
        had = names[at : at + 1] == (name,)
        values = _spliced(row.values, at, had, freeze_setting(row.id, name, value))
        self.recent[row.id] = row.with_settings(names if had else _spliced(names, at, False, name), values)

    def assign(self, row: Row, name: str, value: object) -> None:
        """Set what a setting reads as. One that repeats its default is not kept, so a flip back is a return."""
        self.set(row, name, value)
        row = self.recent[row.id]
        if same(self.setting(row, name), self.defaults(row.shape.template).get(name, ...)):
            self.unset(row, name)

    def trim(self, row: Row) -> None:
        """Drop every setting of a new record that repeats its default, as `assign` does for one."""
        names = row.shape.names
        if names and (defaults := self.defaults(row.shape.template)):
            own = list(map(not_, map(same, row.values, map(defaults.get, names, repeat(...)))))
            if not all(own):
                self.recent[row.id] = row.with_settings(
                    tuple(compress(names, own)), tuple(compress(row.values, own))
                )

    def unset(self, row: Row, name: str) -> None:
        if name in row.shape.names:
            at = row.shape.names.index(name)
            self.recent[row.id] = row.with_settings(
                _spliced(row.shape.names, at, True), _spliced(row.values, at, True)
            )

    def set_way(self, row: Row, direction: str, to: str | None, gate: Gate) -> None:
        """Give a place its way in one direction, or take it away if `to` is None."""
        dirs, direction = row.shape.dirs, check_name(row.id, direction)
        at = bisect_left(dirs, dir_rank(direction), key=dir_rank)
        had = dirs[at : at + 1] == (direction,)
        parts = ((), (), ()) if to is None else ((direction,), (to,), (gate,))
        columns = (dirs, row.tos, row.shape.gates)
        self.recent[row.id] = row.with_ways(
            *(_spliced(old, at, had, *new) for old, new in zip(columns, parts, strict=True))
        )

    def hold(self, ms: int, commands: Iterable[Cmd], actor: str | None, name: str | None) -> None:
        """Keep commands, as data, until the clock has moved on by `ms`."""
        due = self.get(CLOCK) + ms
        if not 0 <= ms <= due < MAX_INT:
            raise WorldError(f"a wait is a number of milliseconds from 0 up, within 64 bits, not {ms}")
        held = []
        for command in commands:
            if not isinstance(command, Cmd):
                raise WorldError(f"{command!r} is not a command")
            held.append(to_data(command, lambda symbol: symbol, lambda setting: setting))
        if name is not None:
            self.cancel(name)
        if held:
            self.enqueue(waiting.next_key(self, due), held, actor, name)

    def enqueue(self, key: str, commands: list[Any], actor: str | None, name: str | None) -> None:
        held = {"actor": actor and trusted(actor), "commands": commands}
        self.recent[key] = freeze_fact("waiting", held if name is None else held | {"name": name})

    def cancel(self, name: str) -> None:
        for key in waiting.named(self, name):
            self.recent[key] = None

    # These scan `recent`, which is small in a table but may be large in a draft.

    def keys(self, *bounds: Any, **named: Any) -> Iterator[str]:
        return Table.keys(self._tidied(), *bounds, **named)

    def _candidates(self, group: str) -> Iterator[Row]:
        return Table._candidates(self._tidied(), group)

    def _tidied(self) -> Draft:
        if len(self.recent) > 4 * MOST_RECENT:
            self.settle()
        return self


def series_at(holder: str, template: str) -> minting.Series:
    """The series in which a thing of this template is numbered when it is made at this holder."""
    return f"{GAME_KEY if holder == ASIDE else holder}({cached_heads(template)[-1]}(", "))"


def holding_of(where: Where) -> tuple[Kind, str]:
    """A `Where`, as a row holds it."""
    if isinstance(where, Placed):
        return "placed", where.at.printed
    return ("carried", where.by.printed) if isinstance(where, Carried) else ("aside", ASIDE)


def checked_gate(via: Via) -> Gate:
    if not isinstance(via, Open | Door | Shut):
        raise WorldError(f"a way's via is Open(), Door(id) or Shut(id), not {via!r}")
    return gate_of(via)


def _spliced(items: tuple[Any, ...], at: int, replace: bool, *new: Any) -> tuple[Any, ...]:
    return items[:at] + new + items[at + replace :]
