"""Rows as the public records, and the lazy collections that reads give out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar, overload

import msgspec
from pyrsistent import pvector

from gamestate.model.errors import UnknownAddress
from gamestate.model.records import Instance, PlaceState
from gamestate.state.invariants import is_person
from gamestate.state.rows import FACTS, Row
from gamestate.state.table import Table
from gamestate.state.waiting import due_of
from symbols import Symbol
from symbols.order import sort_key
from symbols.symbol import printed_form, trusted

R = TypeVar("R", PlaceState, Instance)


def record(row: Row, settings: Mapping[str, Any], owns: Sequence[Symbol]) -> PlaceState | Instance:
    if row.holder:
        return Instance(trusted(row.id), row.shape.template, row.where(), settings)
    return PlaceState(
        trusted(row.id), row.shape.template, pvector(map(row.way, range(len(row.tos)))), owns, settings
    )


def read(table: Table, row: Row) -> PlaceState | Instance:
    return record(row, table.settings(row), () if row.holder else Owns(table, row.id))


def in_order(keys: Iterable[str]) -> list[Symbol]:
    return list(map(trusted, sorted(keys, key=sort_key)))


class Friend(msgspec.Struct, frozen=True, gc=False):
    """The person being played, and the place that they are in."""

    _id: str
    _at: str

    @property
    def id(self) -> Symbol:
        return trusted(self._id)

    @property
    def at(self) -> Symbol:
        return trusted(self._at)

    def __repr__(self) -> str:
        return f"Friend(id={self.id!r}, at={self.at!r})"


class Waiting(msgspec.Struct, frozen=True):
    """Commands that run when the clock reaches `due`. Each is a map of its "type" and its fields."""

    due: int
    actor: Symbol | None
    commands: Sequence[Mapping[str, Any]]


def waiting_list(table: Table, key: str) -> Waiting:
    return Waiting(due_of(key) or 0, **table.get(key))


class Owns(Sequence[Symbol]):
    """A place's inner places in order of address, then the things there now in order of arrival."""

    def __init__(self, table: Table, place: str) -> None:
        self._table, self._place = table, place

    @cached_property
    def _ids(self) -> list[Symbol]:
        table, place = self._table, trusted(self._place)
        inner = (key for key in table.under(self._place) if not table.row(key).holder)
        things = (trusted(row.id) for row in table.held(self._place) if not is_person(row.shape))
        return [*in_order(key for key in inner if trusted(key).owner == place), *things]

    @overload
    def __getitem__(self, index: int) -> Symbol: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Symbol]: ...
    def __getitem__(self, index: int | slice) -> Symbol | Sequence[Symbol]:
        return self._ids[index]

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[Symbol]:
        return iter(self._ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._ids == list(other)

    def __hash__(self) -> int:
        return hash(tuple(self._ids))

    def __repr__(self) -> str:
        return repr(self._ids)


class Records(Mapping[Symbol, R]):
    """The places, or the instances, of one world. It copies nothing, and iterates in order of address."""

    __slots__ = ("_table",)
    _noun: str
    _kinds: tuple[str, ...]

    def __init__(self, table: Table) -> None:
        self._table = table

    def __getitem__(self, address: Symbol | str) -> R:
        row = self._table.row(printed_form(address))
        if row.shape.kind not in self._kinds:
            raise UnknownAddress(f"{row.id} is not {self._noun}")
        return read(self._table, row)  # type: ignore[return-value]

    def __contains__(self, address: object) -> bool:
        row = self._table.get(printed_form(address)) if isinstance(address, Symbol | str) else None
        return row is not None and row.shape.kind in self._kinds

    def get(self, address: Symbol | str, default: Any = None) -> R | Any:
        return self[address] if address in self else default  # noqa: SIM401 - this is get

    def __iter__(self) -> Iterator[Symbol]:
        entries = self._table.whole().items()
        return iter(
            in_order(key for key, row in entries if row and key < FACTS and row.shape.kind in self._kinds)
        )

    def __len__(self) -> int:
        return self._table.settled.counts(self._table.recent)["place" not in self._kinds]

    def __repr__(self) -> str:
        return f"<{len(self):,} {type(self).__name__.lower()}>"


class Places(Records[PlaceState]):
    __slots__ = ()
    _noun, _kinds = "a place", ("place",)


class Instances(Records[Instance]):
    __slots__ = ()
    _noun, _kinds = "an instance", ("placed", "carried", "aside")
