"""Rows as the public records, and the lazy collections that reads give out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, overload

import msgspec

from gamestate.model.commands import TimerName
from gamestate.model.errors import UnknownAddress
from gamestate.model.frozen import FrozenMap
from gamestate.model.records import Instance, PlaceState
from gamestate.model.values import same
from gamestate.state.metadata.timers import due_of
from gamestate.state.queries.areas import places_under
from gamestate.state.storage.rows import METADATA, WAITING, Row
from gamestate.state.storage.table import Table
from symbols import Symbol
from symbols.order import sort_key
from symbols.symbol import printed_form, unchecked

T = TypeVar("T")
R = TypeVar("R", PlaceState, Instance)


class _Settings(FrozenMap):
    """Those of two records are not equal where a 1 in one is a 1.0 or a True in the other."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return same(dict(self), dict(other)) if isinstance(other, _Settings) else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = FrozenMap.__hash__


def _record(row: Row, settings: Mapping[str, Any], owns: Sequence[Symbol]) -> PlaceState | Instance:
    settings = _Settings(sorted(settings.items()))
    if row.holder:
        return Instance(unchecked(row.id), row.shape.template, row.where(), settings)
    return PlaceState(unchecked(row.id), row.shape.template, Lazy(row.ways), owns, settings)


def read(table: Table, row: Row) -> PlaceState | Instance:
    return _record(
        row,
        table.defaults(row.shape.template) | table.own(row),
        () if row.holder else Lazy(lambda: _owned(table, row.id)),
    )


def detached(table: Table, row: Row) -> PlaceState | Instance:
    """A record apart from any world: its own settings only, and no `owns`."""
    return _record(row, table.own(row), ())


def _owned(table: Table, key: str) -> list[Symbol]:
    """A place's inner places in order of address, then the things there now in order of arrival."""
    place = unchecked(key)
    inner = (row.id for row in places_under(table, key))
    things = (
        unchecked(row.id) for row in table.held(key) if not table.schema.is_a(row.shape.template, "person")
    )
    return [*in_order(id for id in inner if unchecked(id).owner == place), *things]


def in_order(keys: Iterable[str]) -> list[Symbol]:
    return list(map(unchecked, sorted(keys, key=sort_key)))


class Friend(msgspec.Struct, frozen=True, gc=False):
    """The person being played, and the place that they are in."""

    _id: str
    _at: str

    @property
    def id(self) -> Symbol:
        return unchecked(self._id)

    @property
    def at(self) -> Symbol:
        return unchecked(self._at)

    def __repr__(self) -> str:
        return f"Friend(id={self.id!r}, at={self.at!r})"


class Waiting(msgspec.Struct, frozen=True):
    """Commands that run when the clock reaches `due`. Each is a map of its "type" and its fields."""

    due: int
    actor: Symbol | None
    commands: Sequence[Mapping[str, Any]]
    name: TimerName | None = None
    _is_unanswered: bool = False
    _meanings: tuple[Any, ...] = ()


def waiting_lists(table: Table) -> list[Waiting]:
    return [read_waiting(table, WAITING + name) for name in table.metadata(WAITING)]


def read_waiting(table: Table, key: str) -> Waiting:
    held = table.get(key)
    optional = held.get("name"), "unanswered" in held, held.get("meanings", ())
    return Waiting(due_of(key) or 0, held["actor"], held["commands"], *optional)


class Lazy(Sequence[T]):
    """A sequence that is worked out when it is first read."""

    __slots__ = ("_made", "_make")

    def __init__(self, make: Callable[[], Iterable[T]]) -> None:
        self._make = make
        self._made: tuple[T, ...] | None = None

    @property
    def _items(self) -> tuple[T, ...]:
        if self._made is None:
            self._made = tuple(self._make())
        return self._made

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        return list(self._items[index]) if isinstance(index, slice) else self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[T]:
        return iter(self._items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(list(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Lazy, (list(self).copy,)


class Records(Mapping[Symbol, R]):
    """The places, or the instances, of one world. It copies nothing, and iterates in order of address."""

    __slots__ = ("_table",)
    _noun: str
    _kinds: tuple[str, ...]

    def __init__(self, table: Table) -> None:
        self._table = table

    def __getitem__(self, address: Symbol | str) -> R:
        row = self._table.row_at(address)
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
            in_order(key for key, row in entries if row and key < METADATA and row.shape.kind in self._kinds)
        )

    def __len__(self) -> int:
        places, instances = self._table.counts()
        return places if "place" in self._kinds else instances

    def __repr__(self) -> str:
        return f"<{len(self):,} {type(self).__name__.lower()}>"


class Places(Records[PlaceState]):
    __slots__ = ()
    _noun, _kinds = "a place", ("place",)


class Instances(Records[Instance]):
    __slots__ = ()
    _noun, _kinds = "an instance", ("placed", "carried", "aside")
