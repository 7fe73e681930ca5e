"""A game's whole state, as one immutable value."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from itertools import islice
from typing import Any

import msgspec

from gamestate.model.commands import Cmd
from gamestate.model.errors import GameStateError, WorldError
from gamestate.model.records import Instance, PlaceState, Way
from gamestate.model.values import FrozenMap, symbols_in
from gamestate.state import invariants, views
from gamestate.state.base import BuiltBase
from gamestate.state.compare import changes_between
from gamestate.state.draft import Draft
from gamestate.state.effects import perform
from gamestate.state.fingerprint import fingerprint
from gamestate.state.rows import (
    ASIDE,
    CLOCK,
    FACTS,
    FRIEND,
    SEED,
    TEMPLATE,
    VERSION,
    WAITING,
    Gate,
    Row,
    gate_of,
)
from gamestate.state.settled import Settled
from gamestate.state.table import Table
from symbols import Symbol
from symbols.symbol import printed_form, trusted
from symbols.syntax import extends

_FEW = 256


class World(msgspec.Struct, frozen=True, eq=False, weakref=True):
    """Every place, thing and person of a game. A read costs what it returns, whatever the world's size.

    >>> from gamestate import Flip, WorldBuilder
    >>> builder = WorldBuilder(seed=1)
    >>> lamp = builder.make("lamp", at=builder.place("house(hall)", "room"), settings={"on": False})
    >>> dark = builder.build()
    >>> lit = dark.apply(Flip(lamp))
    >>> dark[lamp].settings["on"], lit[lamp].settings["on"]
    (False, True)
    """

    table: Table  # the storage, for gamestate's own use

    def apply(self, *commands: Cmd) -> World:
        """The world after these commands. If one cannot apply, none does."""
        draft = Draft.of(self.table)
        rest = iter(commands)
        for command in rest:
            perform(draft, command, rest, draft.get(FRIEND))
        return World(draft.commit())

    def __getitem__(self, address: Symbol | str) -> PlaceState | Instance:
        return views.read(self.table, self.table.row_at(address))

    def __contains__(self, address: object) -> bool:
        return isinstance(address, Symbol | str) and self.table.get(printed_form(address)) is not None

    def __iter__(self) -> Iterator[Symbol]:
        """The ids of all places and instances, in order."""
        return iter(views.in_order(row.id for row in self._rows() if row.shape.kind != "game"))

    @property
    def places(self) -> views.Places:
        return views.Places(self.table)

    @property
    def instances(self) -> views.Instances:
        return views.Instances(self.table)

    @property
    def templates(self) -> Mapping[str, Mapping[str, Any]]:
        """Each defined template, with the default settings that it adds to those of its head."""
        names = views.in_order(self.table.facts(TEMPLATE))
        return FrozenMap({name.printed: self.table.get(TEMPLATE + name.printed) for name in names})

    @property
    def has_friend(self) -> bool:
        return self.table.get(FRIEND) is not None

    @property
    def friend(self) -> views.Friend:
        """The person being played (`.id`), and the place that they are in (`.at`)."""
        table = self.table
        key = table.get(FRIEND)
        place = None if key is None else table.place_of(table.get(key))
        if place is None:
            raise WorldError("nobody is being played in this world: choose a friend with play_as or PlayAs")
        return views.Friend(key, place.id)

    @property
    def set_aside(self) -> list[Symbol]:
        """What is set aside, in order of arrival."""
        return [trusted(row.id) for row in self.table.held(ASIDE)]

    @property
    def version(self) -> int:
        """The version of the game that this world belongs to."""
        return self.table.get(VERSION)  # type: ignore[no-any-return]

    @property
    def seed(self) -> int:
        return self.table.get(SEED)  # type: ignore[no-any-return]

    @property
    def clock(self) -> int:
        """The milliseconds that `Tick`s have passed."""
        return self.table.get(CLOCK)  # type: ignore[no-any-return]

    @property
    def waiting(self) -> list[views.Waiting]:
        """The lists of commands that wait for the clock, soonest first."""
        return [views.waiting_list(self.table, WAITING + name) for name in self.table.facts(WAITING)]

    def setting(self, address: Symbol | str, name: str, default: Any = None) -> Any:
        """One setting, without building the whole record."""
        return self.table.setting(self.table.row_at(address), name, default)

    def own_settings(self, address: Symbol | str) -> Mapping[str, Any]:
        """A record's settings, without its template's defaults."""
        return FrozenMap(self.table.row_at(address).own_settings())

    def way(self, place: Symbol | str, dir: str) -> Way | None:
        """A place's way in one direction, if it has one."""
        return self.table.row_at(place).way_in(dir)

    def has_way(self, place: Symbol | str, dir: str) -> bool:
        """Whether a place has a way in one direction, passable or not."""
        return dir in self.table.row_at(place).shape.dirs

    def leads(self, place: Symbol | str, dir: str) -> Symbol | None:
        """The place that one can walk to in a direction now; None if there is no way, or it is not passable."""
        table = self.table
        row = table.row_at(place)
        dirs = row.shape.dirs
        if dir in dirs:
            index = dirs.index(dir)
            if _passable(table, row.tos[index], row.shape.gates[index]):
                return trusted(row.tos[index])
        return None

    def passable(self, way: Way) -> bool:
        """Whether a way leads to a place and is not blocked."""
        return _passable(self.table, way.to.printed, gate_of(way.via))

    def contents(self, address: Symbol | str) -> list[Symbol]:
        """The things and people directly in a place or an instance, or carried by a person, as they arrived."""
        return [trusted(row.id) for row in self.table.held(self.table.row_at(address).id)]

    def under(self, prefix: Symbol | str) -> list[Symbol]:
        """The ids that are within an address, itself included, in order. Where they are now plays no part."""
        return views.in_order(self.table.under(printed_form(prefix)))

    def find(self, template: Symbol | str, within: Symbol | str | None = None) -> list[Symbol]:
        """The ids of a template, in order. With `within`, only those that are now at or inside that address."""
        table, template = self.table, printed_form(template)
        rows = table.of_template(template)
        if within is not None:
            # Start from the smaller side: a rare template, or else the contents of the area.
            area, few = printed_form(within), list(islice(rows, _FEW))
            if len(few) < _FEW:
                rows = (row for row in few if _is_inside(table, row, area))
            else:
                rows = (row for row in _all_inside(table, area) if extends(row.shape.template, template))
        return views.in_order(row.id for row in rows if row.shape.kind != "game")

    def place_of(self, address: Symbol | str) -> Symbol | None:
        """The place that something is in, through any nesting; None if it is set aside. A place gives itself."""
        place = self.table.place_of(self.table.row_at(address))
        return None if place is None else trusted(place.id)

    def is_a(self, address: Symbol | str, template: Symbol | str) -> bool:
        """Whether a record's template is this one, or extends it."""
        return extends(self.table.row_at(address).shape.template, printed_form(template))

    def key(self) -> Hashable:
        """Equal for equal positions: it ignores dice, counters, the clock, waiting commands and arrival order.

        It is a 128-bit hash. The first call reads the whole world; calls on later worlds cost what changed.
        """
        return fingerprint(self.table)

    def check(self) -> list[str]:
        """A sentence for each broken invariant; empty when the world is sound. Reads the whole world."""
        try:
            return list(invariants.broken(self.table, sorted({*self.table.whole(), *invariants.REQUIRED})))
        except GameStateError as error:  # a loaded record that does not decode
            return [str(error)]

    def dangling(self) -> list[str]:
        """A sentence for each way or setting that names an address where nothing is. These are allowed."""
        found = []
        for row in sorted(self._rows(), key=lambda row: trusted(row.id)):
            named = [(f"way {name}", to) for name, (to, _) in row.links().items()]
            named += [(f"way {name}", gate[1]) for name, (_, gate) in row.links().items() if gate]
            named += [
                (name, to.printed) for name, value in row.own_settings().items() for to in symbols_in(value)
            ]
            found += [
                f"{row.id}: {name} names {to}, where nothing is" for name, to in named if to not in self
            ]
        return found

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, World):
            return NotImplemented
        return next(changes_between(self.table, other.table), None) is None

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.key())

    def __repr__(self) -> str:
        return f"<World: {len(self.places):,} places, {len(self.instances):,} instances>"

    def __reduce__(self) -> tuple[Any, ...]:
        entries = {key: entry for key, entry in self.table.whole().items() if entry is not None}
        return _unpickled, (entries, self.table.arrivals)

    def __deepcopy__(self, memo: object) -> World:
        return self

    def _rows(self) -> Iterator[Row]:
        return (row for key, row in self.table.whole().items() if key < FACTS and row is not None)


def _unpickled(entries: dict[str, Any], arrivals: int) -> World:
    return World(Table({}, Settled.on(BuiltBase(entries)), arrivals))


def _passable(table: Table, to: str, gate: Gate) -> bool:
    if gate is not None:
        door = table.get(gate[1])
        if gate[0] == "shut" or door is None or table.setting(door, "open") is not True:
            return False
    place = table.get(to)
    return place is not None and place.shape.kind == "place"


def _is_inside(table: Table, row: Row, area: str) -> bool:
    while row.holder and row.holder != ASIDE and row.id != area:
        row = table.row(row.holder)
    return row.id == area or (not row.holder and extends(row.id, area))


def _all_inside(table: Table, area: str) -> list[Row]:
    rows = [row for row in map(table.row, table.under(area)) if not row.holder or row.id == area]
    for row in rows:
        rows += table.holding(row.id)
    return list({row.id: row for row in rows}.values())
