"""Gives the stored form of a field's value, from the value and what the field held before.

A rule changes little of most collections that it reads. So what is still the very same is not checked again, and is
shared with the old stored form. Every other value, and every error, is the checker's.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, repeat
from operator import is_, is_not
from typing import Any, TypeAlias

from gamestate.model.absent import ABSENT
from gamestate.model.field_checks import Check, checker
from gamestate.model.field_types import OPTIONAL, TAG, FieldType, all_types, family_of, has_any
from gamestate.model.frozen import FrozenList, FrozenMap, FrozenSet
from gamestate.model.grid import Grid
from gamestate.model.quick_tests import compiled, quick_test
from gamestate.model.readers import reader
from gamestate.model.values import MAX_DEPTH, MAX_ITEMS, Invalid

Update: TypeAlias = Callable[[Any, Any], Any]
"""Takes a value and what its field held, or None. It mostly gives the old one back if the two are the same."""

_LONG = 64  # items
_COMPARABLE = ("str", "int", "bool", "Symbol", "ref", "tuple")  # `==` would take -0.0 for 0.0
_DATACLASS_SOURCE = """
def update(value, old):
    if type(value) is not cls or {has_other_attributes}:
        return check(value)
    if type(old) is not FrozenMap or old.keys() != keys or {has_other_tag}:
        old = blank
    try:
        {reading}
        return old if {is_unchanged} else FrozenMap({{{entries}}})
    except (Invalid, AttributeError):
        return check(value)
"""


def updater(kind: Any, depth: int = MAX_DEPTH) -> Update:
    """`kind` is what `type_of` gave, which knows its classes."""
    check = checker(kind, "objects", depth)
    make = _UPDATERS.get(family_of(kind))
    return (make and make(kind, check, depth)) or (lambda value, old: check(value))


def _is_plain(kind: FieldType) -> bool:
    """Whether its values read as they are stored."""
    return reader(kind, True) is None


def _is_comparable(kind: FieldType) -> bool:
    return all(family_of(inner) in _COMPARABLE for inner in all_types(kind))


def _list_updater(kind: Any, check: Check, depth: int) -> Update:
    update_item, is_comparable = updater(kind[1], depth - 1), _is_comparable(kind[1])

    def update(value: Any, old: Any) -> Any:
        if type(value) is not list or len(value) > MAX_ITEMS:
            return check(value)
        olds = old._items if type(old) is FrozenList else ()
        items: list[Any] = []
        is_same = type(old) is FrozenList and len(value) == len(olds)
        try:
            for item in value:  # most such lists are short, and then a loop is quickest
                was = olds[len(items)] if len(items) < len(olds) else None
                items.append(new := update_item(item, was))
                is_same = is_same and new is was
        except Invalid:
            return check(value)
        return old if is_same else FrozenList(items)

    def update_plain(value: Any, old: Any) -> Any:
        if type(value) is not list or type(old) is not FrozenList:
            return check(value)
        olds = old._items
        if len(olds) <= _LONG or len(value) > MAX_ITEMS:
            is_same = len(value) == len(olds) and (not olds or all(map(is_, value, olds)))
            return old if is_same else check(value)
        if is_comparable and len(value) >= len(olds):
            if value == olds:
                return old
            if _fit(check, added := value[len(olds) :]) and (new := old.with_added(value, added)) is not None:
                return new
        if not _fit(check, changed := [*_changed(value, value, olds)]):
            return check(value)
        return FrozenList(value) if changed or len(value) < len(olds) else old

    return update_plain if _is_plain(kind[1]) else update


def _dict_updater(kind: Any, check: Check, depth: int) -> Update | None:
    check_key, update_item = checker(kind[1], "objects", depth - 1), updater(kind[2], depth - 1)

    def update(value: Any, old: Any) -> Any:
        if type(value) is not dict or type(old) is not FrozenMap or len(value) > MAX_ITEMS:
            return check(value)
        try:
            keys = [*map(check_key, value)]
            new = FrozenMap(zip(keys, map(update_item, value.values(), map(old.get, keys)), strict=True))
        except Invalid:
            return check(value)
        return old if _has_same_entries(new, old) else new

    def update_plain(value: Any, old: Any) -> Any:
        if type(value) is not dict or type(old) is not FrozenMap:
            return check(value)
        if len(old) <= _LONG or len(value) > MAX_ITEMS:
            return old if _has_same_entries(value, old) else check(value)
        changed = {*_changed(value, value, old), *_changed(value, value.values(), old.values())}
        if not _fit(check, {key: value[key] for key in changed}):
            return check(value)
        return FrozenMap(value) if changed or len(value) < len(old) else old

    if has_any(kind[1], "Any"):  # only the dict's own checker knows what a key may be
        return None
    return update_plain if _is_plain(kind[1]) and _is_plain(kind[2]) else update


def _set_updater(kind: Any, check: Check, depth: int) -> Update | None:
    shortest = _LONG if has_any(kind[1], "int", "bool") else 0  # `==` would take True for 1

    def update(value: Any, old: Any) -> Any:
        if not (isinstance(value, set) and type(old) is FrozenSet and shortest <= len(value) <= MAX_ITEMS):
            return check(value)
        if (items := frozenset(value)) == old.members:
            return old
        try:
            return FrozenSet(old.members - (old.members - items) | check(items - old.members).members)
        except Invalid:
            return check(value)

    return update if _is_comparable(kind[1]) else None


def _dataclass_updater(kind: Any, check: Check, depth: int) -> Update | None:
    """It is written out for each class, since a loop over the fields takes three times as long."""
    _, title, *parts = kind
    if not parts or OPTIONAL in [default for _, _, default in parts]:
        return None
    blank: dict[str, Any] = {name: ABSENT for name, _, _ in parts}
    scope = {"cls": kind.cls, "check": check, "blank": blank, "keys": frozenset(blank), "title": title}
    reading, is_unchanged, entries = [], [], []
    is_tagged = parts[0][:2] == (TAG, ("literal", title))
    for number, (name, part, _) in enumerate(parts):
        new, was, update = f"new_{number}", f"old[{name!r}]", f"update_{number}"
        scope[update] = updater(part, depth - 1)
        given = "title" if is_tagged and not number else f"value.{name}"
        test = quick_test(part, new) or "False"
        reading.append(f"{new} = {given}" if _is_plain(part) else f"{new} = {update}({given}, {was})")
        is_unchanged.append(f"{new} {'==' if given == 'title' else 'is'} {was}")
        entries.append(f"{name!r}: {new}" + f" if {test} else {update}({new}, None)" * _is_plain(part))
    source = _DATACLASS_SOURCE.format(
        has_other_attributes="not keys.issuperset(value.__dict__)" if kind.cls.__dictoffset__ else False,
        has_other_tag=f"old[{TAG!r}] != title" if is_tagged else False,
        reading="; ".join(reading),
        is_unchanged=" and ".join(is_unchanged),
        entries=", ".join(entries),
    )
    return compiled(source, "update", FrozenMap=FrozenMap, Invalid=Invalid, **scope)


def _union_updater(kind: Any, check: Check, depth: int) -> Update | None:
    members = [member for member in kind[1:] if member != "None"]
    by_class = {each.cls: updater(each, depth) for each in members if each[0] == "dataclass"}
    if len(members) == 1 and members[0][0] in ("list", "dict"):
        by_class[members[0].cls] = updater(members[0], depth)

    def update(value: Any, old: Any) -> Any:
        return by_class[type(value)](value, old) if type(value) in by_class else check(value)

    return update if by_class else None


def _grid_updater(kind: Any, check: Check, depth: int) -> Update:
    return lambda value, old: value._stored() if type(value) is Grid else check(value)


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
_UPDATERS: dict[str, Callable[[Any, Check, int], Update | None]] = {
    "list": _list_updater,
    "dict": _dict_updater,
    "set": _set_updater,
    "dataclass": _dataclass_updater,
    "union": _union_updater,
    "Grid": _grid_updater,
}
