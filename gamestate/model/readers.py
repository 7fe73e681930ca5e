"""What a stored value reads as in a field: a view, an enum, a NamedTuple, a dataclass, or itself."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import cache
from typing import Any, get_args, get_origin

from gamestate.model.annotations import is_subclass, members_of, parts_of
from gamestate.model.editable import EditableDict, EditableList, EditableSet, Items, Reader
from gamestate.model.field_checks import Check, item_checker
from gamestate.model.field_hints import type_of
from gamestate.model.field_types import MAX_NESTING, needs_class
from gamestate.model.grid import READ_ONLY, Grid, Owner
from gamestate.model.lists import FrozenList
from gamestate.model.maps import FrozenMap, FrozenSet, LinkedMap
from gamestate.model.values import MAX_DEPTH, MAX_ITEMS, Invalid, View, freeze, same

_VIEWS: dict[Any, Callable[[Any, Owner, Any, Items], View]] = {
    list: EditableList,
    dict: EditableDict,
    set: EditableSet,
}
_ORIGINS: dict[type, Any] = {FrozenList: list, FrozenMap: dict, LinkedMap: dict, FrozenSet: set}


def reader(annotation: Any, depth: int = 0) -> Reader | None:
    """None if a stored value reads as itself. `depth` counts the collections around it."""
    members = members_of(annotation)
    if len(members) > 1:
        return _union_reader(annotation, members, depth)
    origin, arguments = get_origin(members[0]) or members[0], get_args(members[0])
    if origin is Any or origin is object:
        return lambda stored, owner, slot: _read_anything(stored, owner, slot, depth)
    if origin is Grid:
        return lambda stored, owner, slot: stored._held_by(owner, slot)
    if origin in _VIEWS:
        view, items = _VIEWS[origin], _items_of(members[0], depth + 1)
        return lambda stored, owner, slot: view(stored, owner, slot, items)
    if is_subclass(origin, Enum):
        return lambda stored, owner, slot: origin(stored)
    # What lies in a tuple, a frozenset or a dataclass is read-only, as they are.
    if origin is frozenset:
        read = reader(arguments[0], depth + 1) if needs_class(type_of(members[0])) else None
        return read and (
            lambda stored, owner, slot: frozenset([read(item, READ_ONLY, None) for item in stored])
        )
    if dataclasses.is_dataclass(origin):
        parts = {name: reader(inner, depth + 1) or _as_stored for name, inner in parts_of(origin).items()}
        return lambda stored, owner, slot: origin(  # type: ignore[operator]
            **{name: read(stored[name], READ_ONLY, None) for name, read in parts.items()}
        )
    if is_subclass(origin, tuple):
        inner = list(arguments or [Any, ...]) if origin is tuple else list(parts_of(origin).values())
        readers = [reader(part, depth + 1) for part in inner if part is not ...]
        if origin is tuple and not any(readers):
            return None

        def read_tuple(stored: Any, owner: Owner, slot: Any) -> Any:
            pairs = zip(stored, readers * len(stored) if ... in inner else readers, strict=False)
            items = [(read or _as_stored)(item, READ_ONLY, None) for item, read in pairs]
            return tuple(items) if origin is tuple else origin(*items)

        return read_tuple
    return None


def _as_stored(stored: Any, owner: Owner, slot: Any) -> Any:
    return stored


def _items_of(annotation: Any, depth: int) -> Items:
    inner = get_args(annotation) or (Any, Any)
    check = item_checker(type_of(inner[-1]), False)
    if depth >= MAX_NESTING:  # deeper than any declared type, so its items are of any type
        check = _depth_checker(MAX_DEPTH - depth)
    key = inner[0]
    return Items(
        type_of(annotation),
        check,
        reader(inner[-1], depth),
        item_checker(type_of(key), False, is_key=True),
        reader(key, depth) if needs_class(type_of(key)) else None,
    )


def _depth_checker(depth: int) -> Check:
    return lambda value: freeze(value, depth, [MAX_ITEMS])


@cache
def _untyped_items(origin: type, depth: int) -> Items:
    return _items_of(origin, depth)


def _read_anything(stored: Any, owner: Owner, slot: Any, depth: int) -> Any:
    if origin := _ORIGINS.get(type(stored)):
        return _VIEWS[origin](stored, owner, slot, _untyped_items(origin, depth + 1))
    if type(stored) is tuple:
        return tuple([_read_anything(item, READ_ONLY, None, depth + 1) for item in stored])
    return stored._held_by(owner, slot) if type(stored) is Grid else stored


def _union_reader(annotation: Any, members: list[Any], depth: int) -> Reader | None:
    readers = [reader(member, depth) for member in members]
    if not any(readers):
        return None
    kinds = type_of(annotation)[1:]
    if len(members) == 2 and "None" in kinds:
        (read,) = filter(None, readers)
        return lambda stored, owner, slot: None if stored is None else read(stored, owner, slot)
    options = [
        (item_checker(kind, True), read or _as_stored) for kind, read in zip(kinds, readers, strict=True)
    ]

    def read_member(stored: Any, owner: Owner, slot: Any) -> Any:
        for check, read in options:
            with suppress(Invalid):
                if same(check(stored), stored):
                    return read(stored, owner, slot)
        return stored

    return read_member
