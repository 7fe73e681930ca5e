"""Watches what a game's code does with a world: whether it reads the clock, and whether it depends on an id.

The code gets a `WatchedWorld`, which gives an `Alias` for each member of a symmetry's group. An alias can be compared
and passed back to the world. Any other use reads its text, which splits its group. So does naming a member by an id
that did not come from the world, and so does a read that the `WatchedWorld` does not cover.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise, permutations, product
from math import factorial, prod
from operator import attrgetter
from typing import Any, TypeVar

from msgspec.structs import replace

from gamestate.model.records import Instance, PlaceState, Way
from gamestate.model.template import Template
from gamestate.state import views
from gamestate.state.queries import order_of
from gamestate.state.records import T
from gamestate.state.rows import ASIDE
from gamestate.state.symmetry import Symmetry
from gamestate.state.table import Table
from gamestate.state.world import World
from symbols import Call, Num, Symbol, Text
from symbols.parser import normalize
from symbols.symbol import printed_form, trusted

MAX_ORDERS = 24  # for more, testing a goal in each order takes longer than searching without the symmetry

Item = TypeVar("Item")
_set = object.__setattr__


class Watcher:
    def __init__(self, symmetry: Symmetry) -> None:
        self.symmetry, self.group_of = symmetry, symmetry.group_of
        self.has_read_clock = False
        self.in_game = False  # whether the code that runs now is the game's
        self._keys: dict[str, _Key] = {}
        self._ordered: set[str] | None = None  # while a goal runs: the groups whose order it was given
        self._renamed: dict[str, str] = {}  # and for each of their members, the id to sort it by

    def watched(self, world: World) -> World:
        return WatchedWorld(world._table, world, self)

    def holds(self, goal: Callable[[World], object], world: World) -> bool:
        """Whether a goal holds. If it would hold after an exchange of ids, the groups in question are split."""
        watched, ordered = self.watched(world), set[str]()
        self._ordered, self.in_game = ordered, True
        try:
            if goal(watched):
                return True
            if ordered and self._depends_on_order(goal, watched, ordered):
                self.symmetry.split(*ordered)
            return False
        except Exception:
            if not self.group_of:
                raise
            self.symmetry.split_all()  # the failure may be due to an alias, or to an order that play never reaches
            return self.holds(goal, world)
        finally:
            self._ordered, self.in_game = None, False

    def note(self, id: str) -> None:
        """The game's code has depended on this id."""
        if id in self.group_of:
            self.symmetry.split(self.group_of[id])

    def alias(self, id: Symbol) -> Symbol:
        return self._key(id.printed).alias if id.printed in self.group_of else id

    def real(self, address: Any) -> Any:
        """An address from the game's code, as the library should get it."""
        if isinstance(address, Alias):
            return address._real
        if isinstance(address, Symbol):
            if address.printed in self.group_of:
                self.note(address.printed)
        elif self.group_of and isinstance(address, str):
            self.note(normalize(address))
        return address

    def ids(self, ids: list[Symbol]) -> list[Symbol]:
        """Ids in order, as the game's code should get them."""
        if self.group_of.keys().isdisjoint([id.printed for id in ids]):
            return ids
        return list(map(self.alias, self._sorted(ids, printed_form)))

    def records(self, records: list[T]) -> list[T]:
        """The same for objects."""
        if not self.group_of or self.group_of.keys().isdisjoint(keys := list(map(_text_of, records))):
            return records
        for record, key in zip(records, keys, strict=True):
            if key in self.group_of:
                _set(record, "_key", self._key(key))
                if type(record).id is not _ID_OR_ALIAS:
                    type(record).id = _ID_OR_ALIAS  # type: ignore[method-assign,assignment]
        return self._sorted(records, _text_of)

    def arrivals(self, ids: Sequence[Symbol], table: Table, holder: str) -> list[Symbol]:
        """The same for ids in order of arrival. A position does not record which member of a group came first."""
        if len(ids) > 1 and self.group_of:
            self.symmetry.split(*self.symmetry.unlike(table.held(holder)))
        return list(map(self.alias, ids))

    def _sorted(self, items: list[Item], id_of: Callable[[Item], str]) -> list[Item]:
        if len(items) < 2:
            return items
        if renamed := self._renamed:
            items.sort(key=lambda item: order_of(renamed.get(id := id_of(item), id)))
        pairs = pairwise(map(id_of, items))
        groups = {self.group_of.get(id) for pair in pairs if self.symmetry.may_swap(*pair) for id in pair}
        if self._ordered is None:
            self.symmetry.split(*groups)
        else:
            self._ordered.update(filter(None, groups))
        return items

    def _depends_on_order(self, goal: Callable[[World], object], world: World, ordered: set[str]) -> bool:
        count = len(ordered)
        groups = [self.symmetry.members.get(group, []) for group in ordered]
        if prod(factorial(min(len(ids), MAX_ORDERS)) for ids in groups) > MAX_ORDERS:
            return True
        ids, (_, *others) = sum(groups, []), product(*map(permutations, groups))
        try:
            for orders in others:
                self._renamed = dict(zip(ids, sum(orders, ()), strict=True))
                if goal(world) or len(ordered) > count:
                    return True
            return False
        finally:
            self._renamed = {}

    def _key(self, id: str) -> _Key:
        if (key := self._keys.get(id)) is None:
            key = self._keys[id] = _Key(id)
            key.alias = object.__new__(_ALIASES[type(trusted(id))])
            _set(key.alias, "_real", trusted(id))
            _set(key.alias, "_watcher", self)
        return key


class Alias(Symbol):
    """A member's id, which notes each read of its text."""

    __slots__ = ("_real", "_watcher")
    _real: Symbol
    _watcher: Watcher

    @property
    def printed(self) -> str:  # type: ignore[override]
        self._watcher.note(self._real.printed)
        return self._real.printed

    def __eq__(self, other: object) -> bool:
        return self._real == self._watcher.real(other) if isinstance(other, Symbol) else NotImplemented

    __hash__ = Symbol.__hash__


# So that `match` and `isinstance` treat an alias as they treat the id.
_ALIASES = {kind: type("Alias", (Alias, kind), {"__slots__": ()}) for kind in (Call, Num, Text)}


class _Key(str):
    """A member's id inside its object, whose `==`, hash and `repr` use it."""

    alias: Alias

    def __eq__(self, other: object) -> bool:
        if self.alias._watcher.in_game and type(other) is str:
            self.alias._watcher.note(other)
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.alias if self.alias._watcher.in_game else self.alias._real)

    def __str__(self) -> str:
        return self.alias.printed


def _text_of(record: Template) -> str:
    key = record._key
    return key.alias._real.printed if type(key) is _Key else key


def _id_or_alias(record: Template) -> Symbol:
    key = record._key
    return key.alias if type(key) is _Key else vars(Template)["id"].__get__(record)


# It replaces `id` on the classes of members. A subclass would not do, since a rule may test `type(record)`.
_ID_OR_ALIAS = property(_id_or_alias)


class WatchedWorld(World, frozen=True):
    """It reads as `_world` does."""

    _world: World
    _watcher: Watcher

    @property
    def _table(self) -> Table:  # type: ignore[override]
        """Every read that is not overridden below comes here, and may depend on any id."""
        self._watcher.symmetry.split_all()
        return self._world._table

    @property
    def clock(self) -> int:
        self._watcher.has_read_clock = True
        return self._world.clock

    def get(self, id: Symbol | str, kind: type[T], /) -> T:
        return self._watcher.records([self._world.get(self._watcher.real(id), kind)])[0]

    def all(self, kind: type[T], /, *, at: Any = None, within: Any = None, **fields: object) -> list[T]:
        real = self._watcher.real
        found = self._world.all(kind, at=at and real(at), within=within and real(within), **fields)
        return found and self._watcher.records(found)

    def find(self, template: type[Template] | Symbol | str, within: Any = None) -> list[Symbol]:
        return self._watcher.ids(self._world.find(template, within and self._watcher.real(within)))

    def contents(self, address: Symbol | str) -> list[Symbol]:
        ids = self._world.contents(address := self._watcher.real(address))
        return ids and self._watcher.arrivals(ids, self._world._table, printed_form(address))

    @property
    def set_aside(self) -> list[Symbol]:
        return self._watcher.arrivals(self._world.set_aside, self._world._table, ASIDE)

    def __getitem__(self, address: Symbol | str) -> PlaceState | Instance:
        watcher = self._watcher
        record = self._world[watcher.real(address)]
        if isinstance(record, Instance):
            return replace(record, id=watcher.alias(record.id))
        owns = views.Lazy(lambda: watcher.arrivals(record.owns, self._world._table, record.id.printed))
        return replace(record, owns=owns)

    @property
    def places(self) -> Any:
        return _WatchedRecords(self._world.places, self) if self._watcher.group_of else self._world.places

    @property
    def instances(self) -> Any:
        return _WatchedRecords(self._world.instances, self) if self._watcher.group_of else self._world.instances

    def __contains__(self, address: object) -> bool:
        return self._watcher.real(address) in self._world

    def setting(self, address: Symbol | str, *arguments: Any, **options: Any) -> Any:  # type: ignore[override]
        return self._world.setting(self._watcher.real(address), *arguments, **options)

    def own_settings(self, address: Symbol | str) -> Mapping[str, Any]:
        return self._world.own_settings(self._watcher.real(address))

    def place_of(self, address: Symbol | str) -> Symbol | None:
        return self._world.place_of(self._watcher.real(address))

    def is_a(self, address: Symbol | str, template: type[Template] | Symbol | str) -> bool:
        return self._world.is_a(self._watcher.real(address), template)

    # No member has a way, is a door or is the friend, so the rest pass as they are.

    def leads(self, place: Symbol | str, dir: str) -> Symbol | None:
        return self._world.leads(place, dir)

    def way(self, place: Symbol | str, dir: str) -> Way | None:
        return self._world.way(place, dir)

    def has_way(self, place: Symbol | str, dir: str) -> bool:
        return self._world.has_way(place, dir)

    def passable(self, way: Way) -> bool:
        return self._world.passable(way)

    friend, has_friend, seed, templates, version, waiting = (
        property(attrgetter(f"_world.{name}"))
        for name in ("friend", "has_friend", "seed", "templates", "version", "waiting")
    )


class _WatchedRecords(Mapping[Symbol, PlaceState | Instance]):
    def __init__(self, records: views.Places | views.Instances, world: WatchedWorld) -> None:
        self._records, self._world = records, world

    def __getitem__(self, address: Symbol | str) -> PlaceState | Instance:
        return self._world[address] if address in self else self._records[address]

    def __contains__(self, address: object) -> bool:
        return self._world._watcher.real(address) in self._records

    def get(self, address: Symbol | str, default: Any = None) -> Any:
        return self._world[address] if address in self else default

    def __iter__(self) -> Iterator[Symbol]:
        return iter(self._world._watcher.ids(list(self._records)))

    def __len__(self) -> int:
        return len(self._records)
