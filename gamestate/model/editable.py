"""A record's lists, dicts and sets. They act as the built-in ones do, and pass each change on to their owner."""

from __future__ import annotations

from collections.abc import (
    Callable,
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    MutableMapping,
    MutableSequence,
    MutableSet,
    ValuesView,
)
from contextlib import suppress
from functools import total_ordering
from itertools import islice
from operator import index
from typing import Any, NamedTuple, Self, TypeAlias

from gamestate.model.absent import ABSENT
from gamestate.model.errors import SettingError
from gamestate.model.field_checks import Check, item_checker
from gamestate.model.field_types import FieldType
from gamestate.model.grid import READ_ONLY, Grid, Owner
from gamestate.model.lists import FrozenList
from gamestate.model.maps import FrozenMap, FrozenSet, LinkedMap, with_item
from gamestate.model.values import MAX_ITEMS, Invalid, View, each, thaw

Reader: TypeAlias = Callable[[Any, Owner, Any], Any]
"""Gives what a stored value reads as, in a slot of its owner."""


class Items(NamedTuple):
    """How the items of a collection are checked and read. A set's items are keys."""

    kind: FieldType
    check: Check
    read: Reader | None
    check_key: Check
    read_key: Reader | None


class Parent:
    """Whatever hands out editable values. It hands out one for each slot, so that all see each change."""

    __slots__ = ()
    _children: dict[Any, Any] | None

    def _store(self, slot: Any, value: Any) -> None:
        raise NotImplementedError

    def _label(self, slot: Any) -> tuple[object, str, list[Any]]:
        """For errors: the record, its field, and the path from there to a slot."""
        raise NotImplementedError

    def _child(self, slot: Any, stored: Any, read: Reader) -> Any:
        if self._children and slot in self._children:
            return self._children[slot]
        child = read(stored, self, slot)
        if isinstance(child, View | Grid):
            if self._children is None:
                object.__setattr__(self, "_children", {})
            self._children[slot] = child  # type: ignore[index]
        return child

    def _holds(self, slot: Any, value: Any) -> bool:
        """Whether a value is the child in this slot already, as after `record.log += [line]`."""
        return self._children is not None and slot in self._children and self._children[slot] is value

    def _release(self, *slots: Any) -> None:
        for slot in slots if self._children else ():
            if (child := self._children.pop(slot, None)) is not None:  # type: ignore[union-attr]
                child._owner = _REPLACED


class _Replaced:
    def _store(self, slot: Any, value: Any) -> None:
        raise SettingError(
            "this value has been replaced or moved, so a change to it would be lost: read it again"
        )


_REPLACED = _Replaced()


class _Collection(View, Parent):
    __slots__ = ("_children", "_owner", "_slot")
    _items: Items

    def __init__(self, stored: Any, owner: Owner, slot: Any, items: Items) -> None:
        self._value, self._owner, self._slot, self._items, self._children = stored, owner, slot, items, None

    def _put(self, stored: Any) -> None:
        if len(stored) > MAX_ITEMS:
            raise self._error(Invalid(f"has over {MAX_ITEMS:,} items"))
        self._owner._store(self._slot, stored)
        self._value = stored

    def _reset(self, stored: Any) -> None:
        """Follow a change that a command made."""
        self._release(*self._children or ())
        self._value = stored

    def _label(self, slot: Any) -> tuple[object, str, list[Any]]:
        owner = self._owner
        record, name, path = owner._label(self._slot) if isinstance(owner, Parent) else ("a value", "", [])
        return record, name, [*path, slot]

    def _error(self, error: Invalid) -> SettingError:
        record, name, path = self._label(None)
        error.path += reversed(path[:-1])
        return error.at(record, name)

    def _checked(self, check: Check, value: Any, slot: Any) -> Any:
        try:
            return check(value)
        except Invalid as error:
            error.path.append(slot)
            raise self._error(error) from None

    def _key(self, key: Any) -> Any:
        """The stored form of a key to look for. One of another type is just not there."""
        items = self._items
        try:
            return items.check_key(key)
        except Invalid:
            if items.read_key is None:
                return key
        # A plain tuple equals a NamedTuple, and a text may equal an enum's member.
        with suppress(Invalid):
            stored = item_checker(items.kind[1], True, is_key=True)(key)
            if items.read_key(stored, READ_ONLY, None) == key:
                return stored
        return _Missing

    def _read_keys(self, keys: Iterable[Any]) -> Iterator[Any]:
        read = self._items.read_key
        return iter(keys) if read is None else (read(key, READ_ONLY, None) for key in keys)

    def _loose(self, stored: Any) -> Any:
        """An item that has left the collection, free to change."""
        read = self._items.read
        item = stored if read is None else read(stored, READ_ONLY, None)
        return thaw(item) if isinstance(item, View | Grid) else item

    def __len__(self) -> int:
        return len(self._value)

    def __repr__(self) -> str:
        return repr(self.copy())

    def __reduce__(self) -> tuple[Any, ...]:
        plain = thaw(self)
        return type(plain), (plain,)


class _Missing:
    """A key that no collection has."""


@total_ordering
class EditableList(_Collection, MutableSequence[Any]):
    __slots__ = ()
    _value: FrozenList

    def copy(self) -> list[Any]:
        return list(self)

    def __getitem__(self, at: Any) -> Any:
        if type(at) is slice:
            return [self[position] for position in range(len(self))[at]]
        stored, read = self._value[at], self._items.read
        return stored if read is None else self._child(self._value.position(at), stored, read)

    def __setitem__(self, at: Any, value: Any) -> None:
        if type(at) is not slice:
            if not self._holds(at := self._value.position(at), value):
                self._splice(at, at + 1, (value,))
        elif (span := range(len(self))[at]).step == 1:
            self._splice(span.start, max(span.start, span.stop), value)
        else:
            items = self.copy()
            items[at] = value
            self[:] = items

    def __delitem__(self, at: Any) -> None:
        span = range(len(self))[at] if type(at) is slice else [self._value.position(at)]
        if type(span) is range and span.step == 1:
            self[at] = ()
        else:
            for position in sorted(span, reverse=True):
                self._splice(position, position + 1, ())

    def __iter__(self) -> Iterator[Any]:
        # As with a list, a loop sees what is appended while it runs.
        position, stored = 0, self._value
        for item in stored if self._items.read is None else ():
            if stored is not self._value:
                break
            yield item
            position += 1
        while position < len(self._value):
            yield self[position]
            position += 1

    def __contains__(self, value: object) -> bool:
        return value in (self._value if self._items.read is None else iter(self))

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        span = range(len(self))[start:stop]
        for position, item in enumerate(islice(self, span.start, span.stop), span.start):
            if item == value:
                return position
        raise ValueError(f"{value!r} is not in list")

    def insert(self, at: int, value: Any) -> None:
        at = len(range(len(self))[: index(at)])
        self._splice(at, at, (value,))

    def append(self, value: Any) -> None:
        self.extend((value,))

    def extend(self, values: Iterable[Any]) -> None:
        self._splice(end := len(self._value), end, values)

    def pop(self, at: int = -1) -> Any:
        item = self._loose(self._value[at])
        del self[at]
        return item

    def clear(self) -> None:
        self[:] = ()

    def reverse(self) -> None:
        self._reorder(range(len(self))[::-1])

    def sort(self, *, key: Callable[[Any], Any] | None = None, reverse: bool = False) -> None:
        keys = self.copy() if key is None else list(map(key, self))
        self._reorder(sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse))

    def __add__(self, other: Any) -> list[Any]:
        return self.copy() + (other.copy() if isinstance(other, EditableList) else other)

    def __radd__(self, other: list[Any]) -> list[Any]:
        return other + self.copy()

    def __mul__(self, times: int) -> list[Any]:
        return self.copy() * times

    __rmul__ = __mul__

    def __imul__(self, times: int) -> Self:
        if index(times) > 0:
            self.extend(self.copy() * (times - 1))
        else:
            self.clear()
        return self

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | EditableList | FrozenList):
            return NotImplemented
        return len(self) == len(other) and self.copy() == list(other)

    def __lt__(self, other: Iterable[Any]) -> bool:
        return self.copy() < list(other)

    def _store(self, slot: int, value: Any) -> None:
        self._put(self._value.splice(slot, slot + 1, (value,), is_checked=True))

    def _splice(self, start: int, stop: int, values: Iterable[Any]) -> None:
        try:
            stored = each(self._items.check, list(values), start)
        except Invalid as error:
            raise self._error(error) from None
        self._put(self._value.splice(start, stop, stored, is_checked=True))
        if self._children:
            self._release(*[slot for slot in range(start, stop) if slot in self._children])
            if (shift := len(stored) - (stop - start)) and start + len(stored) < len(self):
                self._renumber(lambda slot: slot + shift * (slot >= stop))

    def _reorder(self, order: Iterable[int]) -> None:
        positions, stored = {old: new for new, old in enumerate(order)}, self._value.tolist()
        self._put(FrozenList([stored[old] for old in positions], is_checked=True))
        self._renumber(positions.__getitem__)

    def _renumber(self, moved: Callable[[int], int]) -> None:
        self._children = {moved(slot): child for slot, child in (self._children or {}).items()}
        for slot, child in self._children.items():
            child._slot = slot


class _Reversible:
    def __reversed__(self: Iterable[Any]) -> Iterator[Any]:
        yield from reversed(list(self))


class _Keys(_Reversible, KeysView[Any]): ...


class _Values(_Reversible, ValuesView[Any]): ...


class _Entries(_Reversible, ItemsView[Any, Any]): ...


class EditableDict(_Collection, MutableMapping[Any, Any]):
    __slots__ = ()
    _value: FrozenMap | LinkedMap

    def copy(self) -> dict[Any, Any]:
        return dict(self.items())

    def __getitem__(self, key: Any) -> Any:
        slot, read = self._key(key), self._items.read
        if (stored := self._value.get(slot, ABSENT)) is ABSENT:
            raise KeyError(key)
        return stored if read is None else self._child(slot, stored, read)

    def __contains__(self, key: object) -> bool:
        return self._key(key) in self._value

    def __setitem__(self, key: Any, value: Any) -> None:
        slot = self._checked(self._items.check_key, key, key)
        if not self._holds(slot, value):
            self._store(slot, self._checked(self._items.check, value, key))
            self._release(slot)

    def __delitem__(self, key: Any) -> None:
        if (slot := self._key(key)) not in self._value:
            raise KeyError(key)
        self._store(slot, ABSENT)
        self._release(slot)

    def __iter__(self) -> Iterator[Any]:
        return self._read_keys(self._value)

    def __reversed__(self) -> Iterator[Any]:
        return self._read_keys(reversed(self._value))

    def keys(self) -> KeysView[Any]:
        return _Keys(self)

    def values(self) -> ValuesView[Any]:
        return _Values(self)

    def items(self) -> ItemsView[Any, Any]:
        return _Entries(self)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]  # not `default` itself, whose later changes would be lost

    def pop(self, key: Any, default: Any = ABSENT) -> Any:
        if default is not ABSENT and key not in self:
            return default
        stored = self._value.get(self._key(key))
        del self[key]
        return self._loose(stored)

    def popitem(self) -> tuple[Any, Any]:
        for key in reversed(self):
            return key, self.pop(key)
        raise KeyError("popitem(): dictionary is empty")

    def clear(self) -> None:
        self._put(FrozenMap())
        self._reset(self._value)

    def __or__(self, other: Any) -> dict[Any, Any]:
        return {**self, **other}

    def __ror__(self, other: Any) -> dict[Any, Any]:
        return {**other, **self}

    def __ior__(self, other: Any) -> Self:
        self.update(other)
        return self

    def _store(self, slot: Any, value: Any) -> None:
        self._put(with_item(self._value, slot, value))


class EditableSet(_Collection, MutableSet[Any]):
    __slots__ = ()
    _value: FrozenSet

    @classmethod
    def _from_iterable(cls, items: Iterable[Any]) -> set[Any]:
        return set(items)

    def copy(self) -> set[Any]:
        return set(self)

    def __contains__(self, item: object) -> bool:
        return self._key(item) in self._value

    def __iter__(self) -> Iterator[Any]:
        return self._read_keys(self._value)

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self))}}}" if self else "set()"

    def add(self, value: Any) -> None:
        stored = self._checked(self._items.check_key, value, value)
        self._put(self._value if stored in self._value else self._value.with_item(stored, True))

    def discard(self, value: Any) -> None:
        self._put(self._value.with_item(self._key(value), False) if value in self else self._value)

    def clear(self) -> None:
        self._put(FrozenSet())

    def update(self, *others: Iterable[Any]) -> None:
        for other in others:
            self |= other  # type: ignore[arg-type]

    def difference_update(self, *others: Iterable[Any]) -> None:
        for other in others:
            self -= other  # type: ignore[arg-type]

    def intersection_update(self, *others: Iterable[Any]) -> None:
        for other in others:
            self &= set(other)

    def symmetric_difference_update(self, other: Iterable[Any]) -> None:
        self ^= set(other)

    def __getattr__(self, name: str) -> Any:
        if name in ("union", "intersection", "difference", "symmetric_difference", "issubset", "issuperset"):
            return getattr(self.copy(), name)
        raise AttributeError(f"a set has no attribute {name!r}")
