"""Notes whether a game's code reads the clock, and whether it depends on the ids of a symmetry's members.

The code gets an `Alias` in place of each member's id. It may compare an alias, and pass it back to the library. Any
other use reads its text, which splits its group. So does naming a member by an id that did not come from the world,
and so does getting members in the order of their ids.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Any, TypeVar

from gamestate.model.template import Template
from gamestate.state.queries import order_of
from gamestate.state.records import T
from gamestate.state.symmetry import Symmetry
from gamestate.state.table import Table
from symbols import Call, Num, Symbol, Text
from symbols.parser import normalize
from symbols.symbol import unchecked

Item = TypeVar("Item")
_PRINTED = attrgetter("printed")
_set = object.__setattr__


class Watcher:
    def __init__(self, symmetry: Symmetry) -> None:
        self.symmetry, self.group_of = symmetry, symmetry.group_of
        self.has_read_clock = False
        self.in_game = False  # whether the code that runs now is the game's
        # For a caller that tries every order itself. Groups whose order is read are then added here, and not split.
        self.ordered: set[str] | None = None
        self.sort_as: dict[str, str] = {}  # for some members, the id to sort each by
        self._keys: dict[str, _Key] = {}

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
        if self.group_of.keys().isdisjoint(map(_PRINTED, ids)):
            return ids
        return list(map(self.alias, self._sorted(ids, _PRINTED)))

    def records(self, records: list[T]) -> list[T]:
        """The same for objects."""
        if not self.group_of or self.group_of.keys().isdisjoint(keys := list(map(_text_of, records))):
            return records
        for record, key in zip(records, keys, strict=True):
            if key in self.group_of:
                _set(record, "_key", self._key(key))
        return self._sorted(records, _text_of)

    def arrivals(self, ids: Sequence[Symbol], table: Table, holder: str) -> list[Symbol]:
        """The same for ids in order of arrival. A position does not record which member of a group came first."""
        if len(ids) > 1 and self.group_of:
            self.symmetry.split(*self.symmetry.unlike(table.held(holder)))
        return list(map(self.alias, ids))

    def _sorted(self, items: list[Item], id_of: Callable[[Item], str]) -> list[Item]:
        if len(items) < 2:
            return items
        if sort_as := self.sort_as:
            items.sort(key=lambda item: order_of(sort_as.get(id := id_of(item), id)))
        pairs = pairwise(map(id_of, items))
        groups = {self.group_of.get(id) for pair in pairs if self.symmetry.may_swap(*pair) for id in pair}
        if self.ordered is None:
            self.symmetry.split(*groups)
        else:
            self.ordered.update(filter(None, groups))
        return items

    def _key(self, id: str) -> _Key:
        if (key := self._keys.get(id)) is None:
            key = self._keys[id] = _Key(id)
            key.alias = object.__new__(_ALIASES[type(unchecked(id))])
            _set(key.alias, "_real", unchecked(id))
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
_ALIASES: dict[type, type] = {
    kind: type("Alias", (Alias, kind), {"__slots__": ()}) for kind in (Call, Num, Text)
}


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
