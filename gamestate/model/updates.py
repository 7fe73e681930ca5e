"""Gives the stored form of a field's value, from the value and what the field held before.

A rule changes little of most collections that it reads. So what is still the very same is not checked again, and is
shared with the old stored form. Every other value, and every error, is the checker's.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, compress, repeat
from operator import is_, is_not
from typing import Any, TypeAlias

from gamestate.model.absent import ABSENT
from gamestate.model.field_checks import Check, checker
from gamestate.model.field_types import (
    MAX_NESTING,
    OPTIONAL,
    TAG,
    FieldType,
    all_types,
    family_of,
    has_any,
    identity_of,
    unfolded,
)
from gamestate.model.frozen import FrozenList, FrozenMap, FrozenSet
from gamestate.model.grid import Grid
from gamestate.model.parts import parts_of
from gamestate.model.quick_tests import compiled, quick_test
from gamestate.model.readers import is_flat, is_mutable, reader
from gamestate.model.sets import SortedSet
from gamestate.model.values import MAX_DEPTH, MAX_ITEMS, Invalid

Update: TypeAlias = Callable[[Any, Any, list[Any]], Any]
"""Takes a value, what its field held or None, and a list that gains at least the parts that `parts_of` gives.

It mostly gives the old stored value back if the two are the same.
"""

_LONG = 64  # items
_SETS = set, SortedSet
_COMPARABLE = ("str", "int", "bool", "Symbol", "ref", "tuple")  # `==` would take -0.0 for 0.0
_DATACLASS_SOURCE = """
def update(value, old, parts):
    if type(value) is not cls or {has_other_attributes}:
        return in_full(value, old, parts)
    if type(old) is not FrozenMap or old.keys() != keys or {has_other_tag}:
        old = blank
    {noting}
    try:
        {reading}
        return old if {is_unchanged} else FrozenMap({{{entries}}})
    except (Invalid, AttributeError):
        return in_full(value, old, parts)
"""


def updater(kind: Any, depth: int = MAX_DEPTH) -> Update:
    """`kind` is what `type_of` gave, which knows its classes."""
    return _cached_updater(identity_of(kind), kind, depth)


@lru_cache(maxsize=4096)  # or a recursive type would get one for each path into a value
def _cached_updater(identity: object, kind: Any, depth: int) -> Update:
    check, has_parts, flat = checker(kind, "objects", depth), is_mutable(kind), is_flat(kind)

    def in_full(value: Any, old: Any, parts: list[Any]) -> Any:
        stored = check(value)
        if has_parts:
            parts += parts_of(value, flat)
        return stored

    make = _UPDATERS.get(family_of(kind)) if depth > MAX_NESTING else None
    return (make and make(kind, in_full, depth)) or in_full


def _is_plain(kind: FieldType) -> bool:
    """Whether its values read as they are stored."""
    return reader(kind, True) is None


def _is_comparable(kind: FieldType) -> bool:
    return all(family_of(inner) in _COMPARABLE for inner in all_types(kind))


def _list_updater(kind: Any, in_full: Update, depth: int) -> Update:
    check, update_item = checker(kind, "objects", depth), updater(kind[1], depth - 1)
    is_comparable = _is_comparable(kind[1])

    def update(value: Any, old: Any, parts: list[Any]) -> Any:
        if type(value) is not list or len(value) > MAX_ITEMS:
            return in_full(value, old, parts)
        parts.append(value)
        is_same = type(old) is FrozenList and len(value) == len(old._items)
        if is_same and not value:
            return old
        olds, items = iter(old._items if type(old) is FrozenList else ()), []
        try:
            for item in value:  # most such lists are short, and then a loop is quickest
                items.append(new := update_item(item, was := next(olds, None), parts))
                if new is not was:
                    is_same = False
        except Invalid:
            return check(value)
        return old if is_same else FrozenList(items)

    def update_plain(value: Any, old: Any, parts: list[Any]) -> Any:
        if type(value) is not list or type(old) is not FrozenList:
            return in_full(value, old, parts)
        parts.append(value)
        olds = old._items
        if len(olds) <= _LONG or len(value) > MAX_ITEMS:
            is_same = len(value) == len(olds) and (not olds or all(map(is_, value, olds)))
            return old if is_same else check(value)
        if is_comparable and len(value) >= len(olds):
            try:
                if value == olds:
                    return old
                added = value[len(olds) :]
                if _fit(check, added) and (new := old.with_added(value, added)) is not None:
                    return new
            except (TypeError, ValueError):  # from the `==` of an item such as an array
                return check(value)
        if not _fit(check, changed := [*_changed(value, value, olds)]):
            return check(value)
        return FrozenList(value) if changed or len(value) < len(olds) else old

    return update_plain if _is_plain(kind[1]) else update


def _dict_updater(kind: Any, in_full: Update, depth: int) -> Update | None:
    check, check_key = checker(kind, "objects", depth), checker(kind[1], "objects", depth - 1)
    update_item = updater(kind[2], depth - 1)

    def update(value: Any, old: Any, parts: list[Any]) -> Any:
        if type(value) is not dict or type(old) is not FrozenMap or len(value) > MAX_ITEMS:
            return in_full(value, old, parts)
        parts.append(value)
        try:
            keys = [*map(check_key, value)]
            items = map(update_item, value.values(), map(old.get, keys), repeat(parts))
            new = FrozenMap(zip(keys, items, strict=True))
        except Invalid:
            return check(value)
        return old if _has_same_entries(new, old) else new

    def update_plain(value: Any, old: Any, parts: list[Any]) -> Any:
        if type(value) is not dict or type(old) is not FrozenMap:
            return in_full(value, old, parts)
        parts.append(value)
        if len(old) <= _LONG or len(value) > MAX_ITEMS:
            return old if _has_same_entries(value, old) else check(value)
        changed = {*_changed(value, value, old), *_changed(value, value.values(), old.values())}
        if not _fit(check, {key: value[key] for key in changed}):
            return check(value)
        return FrozenMap(value) if changed or len(value) < len(old) else old

    if has_any(kind[1], "Any"):  # only the dict's own checker knows what a key may be
        return None
    return update_plain if _is_plain(kind[1]) and _is_plain(kind[2]) else update


def _set_updater(kind: Any, in_full: Update, depth: int) -> Update | None:
    check = checker(kind, "objects", depth)
    shortest = _LONG if has_any(kind[1], "int", "bool") else 0  # `==` would take True for 1

    def update(value: Any, old: Any, parts: list[Any]) -> Any:
        if type(value) not in _SETS or type(old) is not FrozenSet or not shortest <= len(value) <= MAX_ITEMS:
            return in_full(value, old, parts)
        parts.append(value)
        if (items := frozenset(value)) == old.members:
            return old
        try:
            return FrozenSet(old.members - (old.members - items) | check(items - old.members).members)
        except Invalid:
            return check(value)

    return update if _is_comparable(kind[1]) and is_mutable(kind) else None


def _dataclass_updater(kind: Any, in_full: Update, depth: int) -> Update | None:
    """It is written out for each class, since a loop over the fields takes three times as long."""
    _, title, *fields = kind
    if not fields or OPTIONAL in [default for _, _, default in fields]:
        return None
    blank: dict[str, Any] = {name: ABSENT for name, _, _ in fields}
    scope = {"cls": kind.cls, "in_full": in_full, "blank": blank, "keys": frozenset(blank), "title": title}
    reading, is_unchanged, entries = [], [], []
    is_tagged = fields[0][:2] == (TAG, ("literal", title))
    for number, (name, inner, _) in enumerate(fields):
        new, was, update = f"new_{number}", f"old[{name!r}]", f"update_{number}"
        scope[update] = updater(inner, depth - 1)
        given = "title" if is_tagged and not number else f"value.{name}"
        test = quick_test(inner, new) or "False"
        reading.append(f"{new} = {given}" if _is_plain(inner) else f"{new} = {update}({given}, {was}, parts)")
        is_unchanged.append(f"{new} {'==' if given == 'title' else 'is'} {was}")
        entries.append(
            f"{name!r}: {new}" + f" if {test} else {update}({new}, None, parts)" * _is_plain(inner)
        )
    source = _DATACLASS_SOURCE.format(
        has_other_attributes="not keys.issuperset(value.__dict__)" if kind.cls.__dictoffset__ else False,
        has_other_tag=f"old[{TAG!r}] != title" if is_tagged else False,
        noting="parts.append(value)" if is_mutable(kind) else "",
        reading="; ".join(reading),
        is_unchanged=" and ".join(is_unchanged),
        entries=", ".join(entries),
    )
    return compiled(source, "update", FrozenMap=FrozenMap, Invalid=Invalid, **scope)


def _namedtuple_updater(kind: Any, in_full: Update, depth: int) -> Update | None:
    cls, size = kind.cls, len(kind) - 2

    def update(value: Any, old: Any, parts: list[Any]) -> Any:
        is_alike = type(value) is cls and type(old) is tuple and len(old) == size
        return old if is_alike and all(map(is_, value, old)) else in_full(value, old, parts)

    return update if all(_is_plain(inner) for _, inner, _ in kind[2:]) else None


def _union_updater(kind: Any, in_full: Update, depth: int) -> Update | None:
    members = [member for member in kind[1:] if member != "None"]
    by_class = {each.cls: updater(each, depth) for each in members if each[0] == "dataclass"}
    if len(members) == 1 and members[0][0] in ("list", "dict"):
        by_class[members[0].cls] = updater(members[0], depth)
    return (
        (lambda value, old, parts: by_class.get(type(value), in_full)(value, old, parts))
        if by_class
        else None
    )


def _recursive_updater(kind: Any, in_full: Update, depth: int) -> Update:
    made: list[Update] = []  # when a value first reaches this depth

    def update(value: Any, old: Any, parts: list[Any]) -> Any:
        if not made:
            made.append(updater(unfolded(kind), depth))
        return made[0](value, old, parts)

    return update


def _grid_updater(kind: Any, in_full: Update, depth: int) -> Update:
    def update(value: Any, old: Any, parts: list[Any]) -> Any:
        if type(value) is not Grid or value._is_stored:
            return in_full(value, old, parts)
        parts.append(value)
        return value._stored()

    return update


def _has_same_entries(new: dict[Any, Any], old: FrozenMap) -> bool:
    return len(new) == len(old) and all(map(is_, new, old)) and all(map(is_, new.values(), old.values()))


def _fit(check: Check, items: list[Any] | dict[Any, Any]) -> bool:
    """Whether some items are stored as they are. If not, checking all tells which one is at fault."""
    try:
        stored = check(items)
    except Invalid:
        return False
    return (
        _has_same_entries(items, stored) if isinstance(items, dict) else all(map(is_, stored._items, items))
    )


def _changed(wanted: Iterable[Any], new: Iterable[Any], old: Iterable[Any]) -> Iterator[Any]:
    """Those of `wanted` at whose positions `new` does not have the very same item as `old`."""
    return compress(wanted, map(is_not, new, chain(old, _NOTHING)))


_NOTHING = repeat(ABSENT)
_UPDATERS: dict[str, Callable[[Any, Update, int], Update | None]] = {
    "list": _list_updater,
    "dict": _dict_updater,
    "set": _set_updater,
    "dataclass": _dataclass_updater,
    "namedtuple": _namedtuple_updater,
    "union": _union_updater,
    "recursive": _recursive_updater,
    "Grid": _grid_updater,
}
