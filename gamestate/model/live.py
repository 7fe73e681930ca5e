"""The lists, dicts, sets, grids and dataclasses that a rule has in hand.

They are ordinary Python objects, which tell nobody of a change. So each is compared with its stored form whenever the
world is read. One that the rule has no name for any more is then let go, so that later reads need not look at it.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from sys import getrefcount
from typing import Any, NoReturn, TypeAlias
from weakref import ref

import msgspec
from msgspec.structs import force_setattr

from gamestate.model.absent import ABSENT
from gamestate.model.annotations import values_of
from gamestate.model.errors import SettingError
from gamestate.model.fields import Field
from gamestate.model.grid import Grid
from gamestate.model.read_only import is_read_only
from gamestate.model.readers import is_value_class
from gamestate.model.sets import SortedSet, SortedView
from gamestate.model.values import Invalid, same
from symbols import Call, Num, Text

Writes: TypeAlias = dict[str, dict[str, Any]]
"""For each field's name, the stored value that was written to each id."""

Backup: TypeAlias = list[tuple["_Live", list[tuple[Any, Any]]]]

NO_WRITES: Writes = {}  # an object with this is read-only, since a write finds no entry for its field
_SCALARS = frozenset({int, float, str, bool, bytes, type(None), Call, Num, Text})
_COLLECTION, _ITERABLE = (list, dict, set, Grid), (list, dict, tuple)
# By `id`, what holds each value that is now the field of an object, so that another field copies a collection.
_holders: dict[int, "ref[LiveValues]"] = {}


def label(record: Any) -> str:
    return record._key or type(record).__name__


class ReadOnly(msgspec.Struct, frozen=True, eq=False):
    """The source of an object that cannot be changed. `own` gives such an object's own settings."""

    reason: str
    own: Callable[[Any], dict[str, Any]]

    def read(self, record: Any, field: Field, stored: Any) -> Any:
        return field.read(stored) if field.read else stored

    def refuse(self, record: Any, name: str) -> NoReturn:
        raise SettingError(f"{label(record)}: {name!r} cannot be changed, because {self.reason}")


def make_read_only(record: Any, reason: str, own: Callable[[Any], dict[str, Any]]) -> None:
    force_setattr(record, "_writes", NO_WRITES)
    force_setattr(record, "_source", ReadOnly(reason, own))


class _Live(msgspec.Struct, eq=False):
    record: Any
    field: Field
    value: Any


class LiveValues:
    """The source of objects that can be changed. It gathers their writes, and keeps the values that they gave out."""

    __slots__ = ("__weakref__", "_ref", "live", "writes")

    def __init__(self) -> None:
        self._ref = ref(self)
        self.writes: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        self.live: dict[tuple[str, str], _Live] = {}  # by id and field

    def own(self, record: Any) -> dict[str, Any]:
        self.store()
        return {name: column[record._key] for name, column in self.writes.items()}

    def read(self, record: Any, field: Field, stored: Any) -> Any:
        if field.edit is None or self.writes.default_factory is None:
            return field.read(stored) if field.read else stored
        if (key := (record._key, field.name)) not in self.live:
            value = field.edit(stored)
        elif _is_shared(live := self.live[key], 0):  # a plain set that was assigned
            return SortedView(live.value)
        else:
            value = SortedSet(live.value)
            self._release(key)
        if type(value) not in _SCALARS:
            self.live[key], _holders[id(value)] = _Live(record, field, value), self._ref
        return value

    def refuse(self, record: Any, name: str) -> NoReturn:
        raise SettingError(
            f"{label(record)}: {name!r} cannot be changed, because the rule that got it has ended"
        )

    def assigned(self, record: Any, field: Field, value: Any) -> None:
        """The field now is this very value, as on a dataclass, unless that is read-only or is another field's."""
        if type(value) is SortedView:
            value = value.items
        if (key := (record._key, field.name)) in self.live:
            if self.live[key].value is value:
                return
            self._release(key)
        else:
            record.__dict__.pop(field.name, None)
        if type(value) in _SCALARS or field.edit is None or is_read_only(value):
            return
        if isinstance(value, _COLLECTION):
            if id(value) in _holders and _holders[id(value)]() is not None:
                return
        elif not (_can_change(value) or any(map(_can_change, _parts(value, field)))):
            return
        self.live[key], _holders[id(value)] = _Live(record, field, value), self._ref
        if type(value) is not set:
            record.__dict__[field.name] = value

    def release(self, record: Any, name: str) -> None:
        """Part a field from the value that it gave out, so that its next read makes another."""
        record.__dict__.pop(name, None)
        self.replaced(record._key, name)

    def replaced(self, key: str, name: str) -> None:
        """Follow a command that has written a field, even if with an equal value."""
        if (key, name) in self.live:
            self._release((key, name))

    def release_changed(self, record: Any, fields: Mapping[str, Field], stored: Mapping[str, Any]) -> None:
        """Call this before an object takes these fields and values. It keeps what it gave out of those that stay."""
        for name, old in record._fields.items():
            live, new = self.live.get((record._key, name)), fields.get(name)
            is_alike = live and new and (new is old or same(new.kind, old.kind))
            if live and new and is_alike and same(getattr(record, old.slot), stored.get(name, ABSENT)):
                live.field = new
            else:
                self.release(record, name)

    def store(self) -> None:
        """Check each value that has been changed in place, and add it to `writes`."""
        for key, live in [*self.live.items()]:
            record, field = live.record, live.field
            old = getattr(record, field.slot)
            try:
                new = field.update(live.value, old)
            except Invalid as error:
                raise error.at(label(record), field.name) from None
            if new is not old and not same(new, old):
                self.writes[field.name][record._key] = new
                force_setattr(record, field.slot, new)
            if not _is_shared(live, field.name in record.__dict__):
                self._release(key)

    def release_all(self) -> None:
        for key in [*self.live]:
            self._release(key)

    def backup(self) -> Backup:
        """What `restore` needs to undo later changes in place."""
        return [
            (live, [(part, _contents(part)) for part in (live.value, *_parts(live.value, live.field))])
            for live in self.live.values()
        ]

    def restore(self, backup: Backup) -> None:
        for live, parts in backup:
            for part, contents in parts:
                _refill(part, contents)
            self.assigned(live.record, live.record._fields[live.field.name], live.value)

    def _release(self, key: tuple[str, str]) -> None:
        live = self.live.pop(key)
        live.record.__dict__.pop(key[1], None)
        _holders.pop(id(live.value), None)


def _parts(value: Any, field: Field) -> list[Any]:
    """Each part of a field's value that can be changed in place, or leads to one that can."""
    if field.is_flat:
        return []
    return [*value] if field.has_flat_items else _parts_in(value)


def _parts_in(value: Any) -> list[Any]:
    parts, seen = [value], {id(value)}
    for part in parts:
        if type(part) is SortedView:
            items: Any = (part.items,)
        elif isinstance(part, _ITERABLE):
            items = part.values() if isinstance(part, dict) else part
        else:
            items = values_of(part).values() if _is_dataclass(part) else ()
        for item in () if _SCALARS.issuperset(map(type, items)) else items:
            if type(item) in _SCALARS or id(item) in seen or is_read_only(item):
                continue
            is_tuple = isinstance(item, tuple) and not _SCALARS.issuperset(map(type, item))
            if is_tuple or isinstance(item, _COLLECTION) or _is_dataclass(item):
                parts.append(item)
                seen.add(id(item))
    return parts[1:]


def _is_dataclass(value: Any) -> bool:
    return hasattr(value, "__dataclass_fields__")


def _can_change(part: Any) -> bool:
    return isinstance(part, _COLLECTION) or (_is_dataclass(part) and not is_value_class(type(part)))


# How many references there are to what nothing else has, with those that counting adds.
_sample = _Live(None, None, [[]])  # type: ignore[arg-type]
_UNSHARED, _UNSHARED_PART = getrefcount(_sample.value), max(map(getrefcount, _parts_in(_sample.value)))


def _is_shared(live: _Live, known: int) -> bool:
    """Whether anything refers to a value or to a part of it, apart from `known` references to the whole."""
    if getrefcount(live.value) > _UNSHARED + known:
        return True
    if live.field.is_flat or not (parts := _parts(live.value, live.field)):
        return False
    return max(map(getrefcount, parts)) > _UNSHARED_PART


def _contents(part: Any) -> Any:
    if isinstance(part, tuple) or type(part) is SortedView:
        return None
    return part.copy() if isinstance(part, _COLLECTION) else values_of(part)


def _refill(part: Any, contents: Any) -> None:
    if contents is None:
        return
    if isinstance(part, list):
        part[:] = contents
    elif isinstance(part, dict | set):
        part.clear()
        part.update(contents)
    elif isinstance(part, Grid):
        part._become(contents._stored())
    else:
        for name, value in contents.items():
            if value is not ABSENT:
                object.__setattr__(part, name, value)
