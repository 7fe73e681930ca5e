"""The world that a search gives to a game's code. It reads as the real one, and reports to a `Watcher`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from gamestate.model.records import Instance, Open, PlaceState, Way
from gamestate.model.template import Template
from gamestate.state import collections
from gamestate.state.records import FROM_A_WORLD, T, objects, select
from gamestate.state.rows import ASIDE
from gamestate.state.table import Table
from gamestate.state.watcher import Watcher
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import printed_form


def watched(world: World, watcher: Watcher) -> World:
    return WatchedWorld(world._table, world, watcher)


class WatchedWorld(World, frozen=True):
    _world: World
    _watcher: Watcher

    @property  # type: ignore[misc]
    def _table(self) -> Table:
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
        watcher = self._watcher
        at, within = at and watcher.real(at), within and watcher.real(within)
        rows = select(self._world._table, kind, at, within, fields)
        return watcher.records(objects(rows, FROM_A_WORLD, {}, {})) if rows else []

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
        owns = collections.Lazy(lambda: watcher.arrivals(record.owns, self._world._table, record.id.printed))
        return replace(record, owns=owns)

    @property
    def places(self) -> Any:
        return _WatchedRecords(self._world.places, self) if self._watcher.group_of else self._world.places

    @property
    def instances(self) -> Any:
        return (
            _WatchedRecords(self._world.instances, self) if self._watcher.group_of else self._world.instances
        )

    def __contains__(self, address: object) -> bool:
        return self._watcher.real(address) in self._world

    def setting(self, address: Symbol | str, *arguments: Any, **options: Any) -> Any:
        return self._world.setting(self._watcher.real(address), *arguments, **options)

    def own_settings(self, address: Symbol | str) -> Mapping[str, Any]:
        return self._world.own_settings(self._watcher.real(address))

    def place_of(self, address: Symbol | str) -> Symbol | None:
        return self._world.place_of(self._watcher.real(address))

    def is_a(self, address: Symbol | str, template: type[Template] | Symbol | str) -> bool:
        return self._world.is_a(self._watcher.real(address), template)

    def leads(self, place: Symbol | str, dir: str) -> Symbol | None:
        return self._world.leads(self._watcher.real(place), dir)

    def way(self, place: Symbol | str, dir: str) -> Way | None:
        return self._world.way(self._watcher.real(place), dir)

    def has_way(self, place: Symbol | str, dir: str) -> bool:
        return self._world.has_way(self._watcher.real(place), dir)

    def passable(self, way: Way) -> bool:
        if not isinstance(way.via, Open):  # the game may have made this way itself
            self._watcher.note(way.via.id.printed)
        return self._world.passable(way)

    # No member is the friend, or is named by a template or a waiting command, so these pass as they are.
    friend, has_friend, seed, templates, version, waiting = (
        property(attrgetter(f"_world.{name}"))
        for name in ("friend", "has_friend", "seed", "templates", "version", "waiting")
    )


class _WatchedRecords(Mapping[Symbol, PlaceState | Instance]):
    def __init__(self, records: collections.Places | collections.Instances, world: WatchedWorld) -> None:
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
