"""The lists, dicts, sets, grids and dataclasses that a rule has in hand.

They are ordinary Python objects, which tell nobody of a change. So each is compared with its stored form before
anything else may read it. One that the rule has no name for any more is then let go, and is not compared again.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from sys import getrefcount
from typing import Any, NoReturn, TypeAlias
from weakref import ref

import msgspec
from msgspec.structs import force_setattr

from gamestate.model.absent import ABSENT
from gamestate.model.errors import SettingError
from gamestate.model.fields import Field
from gamestate.model.parts import CONTAINERS, SCALAR_TYPES, can_change, contents_of, refill
from gamestate.model.read_only import is_read_only
from gamestate.model.sets import SortedSet, SortedView
from gamestate.model.values import Invalid, same

Writes: TypeAlias = dict[str, dict[str, Any]]
"""For each field's name, the stored value that was written to each id."""

Backup: TypeAlias = list[tuple["_Live", list[Any], list[Any]]]

NO_WRITES: Writes = {}  # an object with this is read-only, since a write finds no entry for its field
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
    parts: list[Any]  # as of its last check


class LiveValues:
    """The source of objects that can be changed. It gathers their writes, and keeps the values that they gave out."""

    __slots__ = ("__weakref__", "_ref", "live", "was_read_after_close", "writes")

    def __init__(self) -> None:
        self._ref, self.was_read_after_close = ref(self), False
        self.writes: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        self.live: dict[tuple[str, str], _Live] = {}  # by id and field

    def own(self, record: Any) -> dict[str, Any]:
        self.store()
        return {name: column[record._key] for name, column in self.writes.items()}

    def read(self, record: Any, field: Field, stored: Any) -> Any:
        if field.edit is None or self.writes.default_factory is None:
            self.was_read_after_close |= field.edit is not None  # its object now has a read-only value
            return field.read(stored) if field.read else stored
        if (key := (record._key, field.name)) not in self.live:
            value = field.edit(stored)
        else:  # a plain set was assigned
            live = self.live[key]
            if _is_shared(live.parts or [live.value], False):
                return SortedView(live.value)
            value = SortedSet(live.value)
            self._release(key)
        if type(value) not in SCALAR_TYPES:
            self.live[key], _holders[id(value)] = _Live(record, field, value, []), self._ref
        return value

    def refuse(self, record: Any, name: str) -> NoReturn:
        raise SettingError(
            f"{label(record)}: {name!r} cannot be changed, because the rule that got it has ended"
        )

    def assigned(self, record: Any, field: Field, value: Any, parts: list[Any]) -> None:
        """The field now is this very value, as on a dataclass, unless that is read-only or is another field's."""
        if (key := (record._key, field.name)) in self.live:
            if self.live[key].value is value:
                return
            self._release(key)
        else:
            record.__dict__.pop(field.name, None)
        is_held = (
            id(value) in _holders and isinstance(value, CONTAINERS) and _holders[id(value)]() is not None
        )
        if parts and not is_held and (type(value) is list or any(map(can_change, parts))):
            self.live[key], _holders[id(value)] = _Live(record, field, value, parts), self._ref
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
            record, field, parts = live.record, live.field, live.parts
            old = getattr(record, field.slot)
            parts.clear()
            try:
                new = field.update(live.value, old, parts)
            except Invalid as error:
                raise error.at(label(record), field.name) from None
            if new is not old and not same(new, old):
                self.writes[field.name][record._key] = new
                force_setattr(record, field.slot, new)
            if not (parts and _is_shared(parts, field.name in record.__dict__)):
                self._release(key)

    def release_all(self) -> None:
        for key in [*self.live]:
            self._release(key)

    def backup(self) -> Backup:
        """What `restore` needs to undo later changes in place. Call it after `store`."""
        return [(live, [*live.parts], [*map(contents_of, live.parts)]) for live in self.live.values()]

    def restore(self, backup: Backup) -> None:
        for live, parts, contents in backup:
            for part, held in zip(parts, contents, strict=True):
                refill(part, held)
            self.assigned(live.record, live.record._fields[live.field.name], live.value, parts)

    def _release(self, key: tuple[str, str]) -> None:
        live = self.live.pop(key)
        live.record.__dict__.pop(key[1], None)
        _holders.pop(id(live.value), None)


# How many references are counted to a part that only its holder and a list of parts have.
_sample: list[list[Any]] = [[]]
_UNSHARED = max(map(getrefcount, [*_sample]))


def _is_shared(parts: list[Any], is_attribute: bool) -> bool:
    """Whether the rule may have a name for one of a value's parts. The first is the value, which `_Live` holds."""
    if len(parts) == 1:
        return getrefcount(parts[0]) - is_attribute > _UNSHARED
    counts = [*map(getrefcount, parts)]
    counts[0] -= is_attribute
    if max(counts) <= _UNSHARED:
        return False
    return any(count > _UNSHARED and not is_read_only(parts[at]) for at, count in enumerate(counts))
