"""A game's whole state, as one immutable value."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, overload

import msgspec
from msgspec.structs import replace

from gamestate.model.absent import ABSENT
from gamestate.model.commands import Cmd
from gamestate.model.errors import GameStateError, WorldError
from gamestate.model.frozen import FrozenMap
from gamestate.model.live import NO_WRITES, ReadOnly
from gamestate.model.records import Instance, PlaceState, Way
from gamestate.model.ref import Ref
from gamestate.model.squares import STEPS
from gamestate.model.template import Template, template_name
from gamestate.model.values import sorted_map, symbols_in
from gamestate.state.changes.diff import changes_between
from gamestate.state.editing import invariants
from gamestate.state.editing.draft import Draft
from gamestate.state.editing.effects import perform
from gamestate.state.queries import collections, queries
from gamestate.state.queries.bindings import T, require_not_misnamed, require_not_renamed
from gamestate.state.queries.fingerprint import fingerprint
from gamestate.state.queries.objects import object_of, objects_of
from gamestate.state.queries.references import Broken, broken_references, require_references
from gamestate.state.queries.selection import Selection
from gamestate.state.reads import note_clock_read
from gamestate.state.storage.base import BuiltBase
from gamestate.state.storage.chunks import Chunks
from gamestate.state.storage.rows import (
    ASIDE,
    CLOCK,
    DRAWS,
    END,
    GAME_KEY,
    METADATA,
    SEED,
    TEMPLATE,
    VERSION,
    WAITING,
    Barrier,
    Row,
    barrier_of,
)
from gamestate.state.storage.table import Table
from symbols import Symbol
from symbols.symbol import printed_form, unchecked

_UNGIVEN: Any = object()
_FROM_A_WORLD = "it was read from a world: in a rule, g.get gives one that can be"

LAYOUTS: dict[str, Callable[[World, Symbol], World]] = {}
"""For a game whose moves follow settings, as the dress-up game's doors do. Under a template that only its worlds have
is what gives a world in which the ways of one place follow those settings. Compass points are left as they are."""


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

    _table: Table

    def apply(self, *commands: Cmd) -> World:
        """The world after these commands. If one cannot apply, none does."""
        draft = Draft.of(self._table)
        rest = iter(commands)
        for command in rest:
            perform(draft, command, rest, draft.friend())
        table = draft.commit()
        if table.schema.references:
            require_references(table, self._table)
        return World(table)

    @overload
    def get(self, id: Ref[T], /) -> T: ...
    @overload
    def get(self, id: Symbol | str, kind: type[T], /) -> T: ...
    def get(self, id: Symbol | str, kind: type[Template] = Template, /) -> Any:
        """A record as its most specific class, read-only. It is an error if the record is no `kind`."""
        table = self._table
        return object_of(table, table.row_at(id), kind, NO_WRITES, ReadOnly(_FROM_A_WORLD, self._own))

    def all(
        self,
        kind: type[T],
        /,
        *,
        at: Symbol | str | None = None,
        within: Symbol | str | None = None,
        **fields: object,
    ) -> list[T]:
        """The records of a class that have these values, read-only, in the order of their ids.

        `at` takes those directly in a place or an instance, and `within` those anywhere inside an address. A value
        may be a function, which is given the field's value and tells whether the record is wanted.

        >>> from gamestate import Template, WorldBuilder
        >>> class Coin(Template):
        ...     worth: int = 1
        >>> builder = WorldBuilder()
        >>> purse = builder.place("purse", "room")
        >>> _ = builder.make(Coin(), at=purse), builder.make(Coin(worth=5), at=purse)
        >>> builder.build().all(Coin, worth=1)
        [Coin(id=purse(coin(1)), worth=1)]
        """
        table, source = self._table, ReadOnly(_FROM_A_WORLD, self._own)
        found = queries.select(table, kind, at, within, fields)
        return objects_of(
            table, found.ids if isinstance(found, Selection) else found, kind, NO_WRITES, source
        )

    def __getitem__(self, address: Symbol | str) -> PlaceState | Instance:
        return collections.read(self._table, self._table.row_at(address))

    def __contains__(self, address: object) -> bool:
        return isinstance(address, Symbol | str) and self._table.get(printed_form(address)) is not None

    def __iter__(self) -> Iterator[Symbol]:
        """The ids of all places and instances, in order."""
        return iter(collections.in_order(row.id for row in self._rows() if row.shape.kind != "game"))

    @property
    def places(self) -> collections.Places:
        return collections.Places(self._table)

    @property
    def instances(self) -> collections.Instances:
        return collections.Instances(self._table)

    @property
    def templates(self) -> Mapping[str, Mapping[str, Any]]:
        """Each defined template, with the default settings that it adds to those of its head."""
        names = collections.in_order(self._table.metadata(TEMPLATE))
        return FrozenMap({name.printed: self._table.get(TEMPLATE + name.printed) for name in names})

    @property
    def has_friend(self) -> bool:
        return self._table.friend() is not None

    @property
    def friend(self) -> collections.Friend:
        """The person being played (`.id`), and the place that they are in (`.at`)."""
        table = self._table
        key = table.friend()
        place = None if key is None else table.place_of(table.get(key))
        if key is None or place is None:
            raise WorldError("nobody is being played in this world: choose a friend with play_as or PlayAs")
        return collections.Friend(key, place.id)

    @property
    def set_aside(self) -> list[Symbol]:
        """What is set aside, in order of arrival."""
        return list(map(unchecked, self._table.contents(ASIDE)))

    @property
    def version(self) -> int:
        """The version of the game that this world belongs to."""
        return self._table.get(VERSION)  # type: ignore[no-any-return]

    @property
    def seed(self) -> int:
        return self._table.get(SEED)  # type: ignore[no-any-return]

    @property
    def clock(self) -> int:
        """The milliseconds that `Tick`s have passed."""
        note_clock_read()
        return self._table.get(CLOCK)  # type: ignore[no-any-return]

    @property
    def waiting(self) -> list[collections.Waiting]:
        """The lists of commands that wait for the clock, soonest first."""
        note_clock_read()
        return collections.waiting_lists(self._table)

    def setting(self, address: Symbol | str, name: str, default: Any = _UNGIVEN) -> Any:
        """One setting, or else `default` or None. On a declared template, an unknown field needs `default`."""
        row = self._table.row_at(address)
        if (value := self._table.own_setting(row, name)) is not ABSENT:
            return value
        spec = self._table.schema[row.shape.template]
        if name in spec.defaults or default is not _UNGIVEN:
            return spec.defaults.get(name, default)
        spec.require_field(row.id, name)
        return None

    def own_settings(self, address: Symbol | str) -> Mapping[str, Any]:
        """A record's settings, without its template's defaults."""
        return sorted_map(self._table.own(self._table.row_at(address)))

    def way(self, place: Symbol | str, dir: str) -> Way | None:
        """A place's way in one direction, if it has one."""
        return self._table.row_at(place).way_in(dir)

    def has_way(self, place: Symbol | str, dir: str) -> bool:
        """Whether a place has a way in one direction, passable or not."""
        return dir in self._table.row_at(place).shape.dirs

    def leads(self, place: Symbol | str, dir: str) -> Symbol | None:
        """The place that one can walk to in a direction now; None if there is no way, or it is not passable."""
        table = self._table
        row = table.row_at(place)
        for template, laid_out in LAYOUTS.items() if dir not in STEPS else ():
            if TEMPLATE + template in table.schema.metadata:
                table = laid_out(self, unchecked(row.id))._table
                row = table.row(row.id)
        shape = row.shape
        if dir in shape.dirs:
            to = row.targets[index := shape.dirs.index(dir)]
            if _passable(table, to, shape.barriers[index]):
                return unchecked(to)
        return None

    def passable(self, way: Way) -> bool:
        """Whether a way leads to a place and is not blocked."""
        return _passable(self._table, way.to.printed, barrier_of(way.via))

    def contents(self, address: Symbol | str) -> list[Symbol]:
        """The things and people directly in a place or an instance, or carried by a person, as they arrived."""
        table = self._table
        return list(map(unchecked, table.contents(table.row_at(address).id)))

    def under(self, prefix: Symbol | str) -> list[Symbol]:
        """The ids that are within an address, itself included, in order. Where they are now plays no part."""
        return collections.in_order(self._table.under(printed_form(prefix)))

    def find(
        self, template: type[Template] | Symbol | str, within: Symbol | str | None = None
    ) -> list[Symbol]:
        """The ids of a template, in order. With `within`, only those that are now at or inside that address."""
        table, name = self._table, template_name(template)
        if isinstance(template, type):
            require_not_renamed(table, name)
        area = None if within is None else printed_form(within)
        return [unchecked(key) for key in queries.find(table, name, None, area, {}) if key != GAME_KEY]

    def place_of(self, address: Symbol | str) -> Symbol | None:
        """The place that something is in, through any nesting; None if it is set aside. A place gives itself."""
        place = self._table.place_of(self._table.row_at(address))
        return None if place is None else unchecked(place.id)

    def is_a(self, address: Symbol | str, template: type[Template] | Symbol | str) -> bool:
        """Whether a record's template is this one, or extends it."""
        table, name = self._table, template_name(template)
        if isinstance(template, type):
            require_not_renamed(table, name)
        return table.schema.is_a(table.row_at(address).shape.template, name)

    def key(self) -> Hashable:
        """Equal for equal positions: it ignores dice, counters, the clock, waiting commands and arrival order.

        It is a 128-bit hash. The first call reads the whole world; calls on later worlds cost what changed.
        """
        return fingerprint(self._table)

    def check(self) -> list[str]:
        """A sentence for each broken invariant; empty when the world is sound. Reads the whole world."""
        try:
            keys = sorted({*self._table.whole(), *invariants.REQUIRED})
            faults = list(invariants.broken(self._table, keys))
            faults = faults or list(dict.fromkeys(invariants.mistyped(self._table, keys)))
            return faults or [fault.sentence for fault in broken_references(self._table)]
        except GameStateError as error:  # a loaded record that does not decode
            return [str(error)]

    def dangling(self) -> list[str]:
        """A sentence for each way or setting that names an address where nothing is. These are allowed."""
        found = []
        for row in sorted(self._rows(), key=lambda row: unchecked(row.id)):
            named = [(f"way {name}", to) for name, (to, _) in row.links().items()]
            named += [(f"way {name}", barrier[1]) for name, (_, barrier) in row.links().items() if barrier]
            own = sorted(self._table.own(row).items())
            named += [(name, to.printed) for name, value in own for to in symbols_in(value)]
            found += [
                f"{row.id}: {name} names {to}, where nothing is" for name, to in named if to not in self
            ]
        return found

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, World):
            return NotImplemented
        note_clock_read()
        return next(changes_between(self._table, other._table), None) is None

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        note_clock_read()
        table = self._table
        soonest = next(table.keys(WAITING, WAITING + END, 1), None)
        return hash((self.key(), table.get(CLOCK), table.get(SEED), table.get(DRAWS), soonest))

    def __repr__(self) -> str:
        return f"<World: {len(self.places):,} places, {len(self.instances):,} instances>"

    def __reduce__(self) -> tuple[Any, ...]:
        note_clock_read()
        entries = {key: entry for key, entry in sorted(self._table.whole().items()) if entry is not None}
        # Sequence numbers become ranks at each holder, as in a save, since a view's could tell what was moved.
        ranks = Counter[str]()
        for row in sorted(self._rows(), key=lambda row: row.sequence):
            if row.holder:
                ranks[row.holder] += 1
                entries[row.id] = replace(row, sequence=ranks[row.holder])
        settings = {
            template: {key: dict(self.own_settings(key)) for key in chunks.ids()}
            for template, chunks in sorted(self._table.settle().items())
        }
        return _unpickled, (entries, settings, max(ranks.values(), default=0) + 1)

    def __deepcopy__(self, memo: object) -> World:
        return self

    def _own(self, record: Template) -> dict[str, Any]:
        return self._table.own(self._table.row(record._key))

    def _rows(self) -> Iterator[Row]:
        return (row for key, row in self._table.whole().items() if key < METADATA and row is not None)


def _unpickled(entries: dict[str, Any], settings: dict[str, Any], arrivals: int) -> World:
    chunks = {template: Chunks([], [], 0).with_records(records) for template, records in settings.items()}
    return World(Table.on(BuiltBase(entries), chunks, arrivals))


def check_once(world: World, rules: object, check: Callable[[], object]) -> None:
    """Call `check`, unless it has passed for these rules on this world or on one that it follows from."""
    if world._table.checked_by is not rules:
        check()
        if world._table.checked_by is not None:  # these may be another version, with classes of its own
            known = world._table.classes()
            known.update({template: (kind, object()) for template, (kind, _) in [*known.items()]})
        world._table.checked_by = rules


def check_names(world: World, judged: Mapping[str, object], others: Iterable[str] = ()) -> None:
    """Refuse a template that would miss records, and a misnamed one among those that `visible` judges."""
    for template in (*others, *judged) if world._table.schema.declared else ():
        require_not_renamed(world._table, template)
    for template in judged:
        require_not_misnamed(world._table.schema, template)


def broken_reference(draft: Draft, before: World) -> Broken | None:
    """The first that a draft has been given since it read as this world."""
    return next(broken_references(draft, before._table), None)


def draft_of(world: World) -> Draft:
    """A draft that starts as this world is. `World(draft.commit())` ends it."""
    return Draft.of(world._table)


def world_of(draft: Draft, known: World) -> World:
    """One that reads as a draft does so far: `known`, if that still does."""
    table = draft.snapshot()
    return known if known._table is table else World(table)


def _passable(table: Table, to: str, barrier: Barrier) -> bool:
    if barrier is not None:
        door = table.get(barrier[1])
        if barrier[0] == "shut" or door is None or table.setting(door, "open") is not True:
            return False
    place = table.get(to)
    return place is not None and place.shape.kind == "place"
