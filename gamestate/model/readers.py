"""What a stored value reads as in a field: a list, a dict, a set, an enum, a NamedTuple, a dataclass, or itself."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from functools import lru_cache
from inspect import isdatadescriptor
from typing import Any, TypeAlias

from gamestate.model.field_hints import stored_as
from gamestate.model.field_types import (
    TAG,
    FieldType,
    all_types,
    choices_of,
    family_of,
    identity_of,
    options_of,
    unfolded,
)
from gamestate.model.frozen import FrozenList, FrozenMap, FrozenSet
from gamestate.model.grid import Grid
from gamestate.model.read_only import ReadOnlyDict, ReadOnlyList, ReadOnlySet, guard, seal
from gamestate.model.sets import SortedFrozenSet, SortedSet
from gamestate.model.values import COLLECTIONS, same
from symbols import Symbol

Reader: TypeAlias = Callable[[Any], Any]

_EDITABLE: dict[str, Any] = {"list": list, "dict": dict, "set": SortedSet}
_READ_ONLY: dict[str, Any] = {"list": ReadOnlyList, "dict": ReadOnlyDict, "set": ReadOnlySet}
_STORED_AS = {FrozenList: "list", FrozenMap: "dict", FrozenSet: "set", type(None): "None"}
_COMPOUND = COLLECTIONS | {tuple}
_new, _set = object.__new__, object.__setattr__


def reader(kind: Any, is_editable: bool) -> Reader | None:
    """None if a stored value reads as itself. `kind` is what `type_of` gave, which knows its classes."""
    match family_of(kind):
        case "Any":
            return _any_reader(is_editable)
        case "Grid":
            return Grid if is_editable else None
        case "enum":
            return {value: kind.cls[name] for name, value in kind[2:]}.__getitem__
        case "flag":
            return kind.cls  # type: ignore[no-any-return]
        case "list" | "set" | "dict":
            return _collection_reader(kind, is_editable)
        case "sequence" | "tuple" | "namedtuple":
            return _tuple_reader(kind, is_editable)
        case "dataclass" | "typeddict":
            return _record_reader(kind, is_editable)
        case "union":
            return _union_reader(kind, is_editable)
        case "constrained":
            return reader(kind[1], is_editable)
        case "recursive":
            return _recursive_reader(identity_of(kind), kind, is_editable)
    return None


def is_mutable(kind: FieldType) -> bool:
    """Whether a value of this type, or a part of it, can be changed in place."""
    return any(map(_is_container, all_types(kind)))


def is_flat(kind: FieldType) -> bool:
    """Whether no part of a value can be changed in place, even if the value itself can."""
    parts = (part for option in options_of(kind) for part in list(all_types(option))[1:])
    return "Any" not in options_of(kind) and not any(map(_is_container, parts))


def is_value_class(cls: Any) -> bool:
    """Whether an equal copy serves in place of an object of this dataclass."""
    return bool(cls.__dataclass_params__.frozen and cls.__dataclass_params__.eq)


def _is_container(kind: Any) -> bool:
    if kind[0] == "dataclass":
        return not is_value_class(kind.cls)
    return (
        family_of(kind) in ("Any", "Grid", "list", "dict", "set", "recursive") and _cls(kind) is not frozenset
    )


def _cls(kind: FieldType) -> Any:
    return getattr(kind, "cls", None)


def _as_stored(stored: Any) -> Any:
    return stored


def _key_reader(kind: FieldType) -> Reader | None:
    """A key must have a hash."""
    read = reader(kind, False)
    return _hashable if kind == "Any" else read and (lambda stored: _hashable(read(stored)))


def _hashable(key: Any) -> Any:
    if type(key) in (FrozenSet, ReadOnlySet):
        return SortedFrozenSet(map(_hashable, key))
    return tuple(map(_hashable, key)) if type(key) is tuple else key


def _collection_reader(kind: tuple[Any, ...], is_editable: bool) -> Reader:
    family = kind[0]
    make = SortedFrozenSet if _cls(kind) is frozenset else (_EDITABLE if is_editable else _READ_ONLY)[family]
    read = _key_reader(kind[1]) if family == "set" else reader(kind[-1], is_editable)
    if family == "dict":
        read_key = _key_reader(kind[1])
        if not (read or read_key):
            return make
        read_key, read_item = read_key or _as_stored, read or _as_stored
        return lambda stored: make(zip(map(read_key, stored), map(read_item, stored.values()), strict=True))
    if family == "set":
        return lambda stored: make(stored.members if read is None else map(read, stored.members))
    if read is not None:
        return lambda stored: make(map(read, stored._items)) if stored._items else make()
    return FrozenList.tolist if is_editable else lambda stored: make(stored._items)


def _tuple_reader(kind: tuple[Any, ...], is_editable: bool) -> Reader | None:
    inner = [part for _, part, _ in kind[2:]] if kind[0] == "namedtuple" else kind[1:]
    readers, cls = [reader(part, is_editable) for part in inner], _cls(kind) or tuple
    if not any(readers):
        return None if cls is tuple else lambda stored: tuple.__new__(cls, stored)
    if kind[0] == "sequence":
        return lambda stored: tuple(map(readers[0] or _as_stored, stored))
    return lambda stored: tuple.__new__(
        cls, [read(item) if read else item for read, item in zip(readers, stored, strict=True)]
    )


def _record_reader(kind: tuple[Any, ...], is_editable: bool) -> Reader:
    readers = {name: reader(inner, is_editable) or _as_stored for name, inner, _ in kind[2:]}
    if (cls := _cls(kind)) is None:
        return lambda stored: ReadOnlyDict({name: readers[name](item) for name, item in stored.items()})
    parts = [(field.name, readers[field.name]) for field in dataclasses.fields(cls)]
    initial = {field.name for field in dataclasses.fields(cls) if field.init}
    converted = [(name, read) for name, read in parts if read is not _as_stored]

    def read(stored: Any) -> Any:
        if len(stored) < len(readers):  # data may leave a field with init=False to the class
            value = cls(**{name: read(stored[name]) for name, read in parts if name in initial})
        else:
            value = _new(cls)
        for name, read in parts:
            if name in stored:
                _set(value, name, read(stored[name]))
        return value

    def read_at_once(stored: Any) -> Any:
        attributes = (value := _new(cls)).__dict__
        attributes |= stored
        for name, read in converted:
            attributes[name] = read(stored[name])
        return value

    has_descriptors = any(isdatadescriptor(getattr(cls, name, None)) for name in readers)
    is_simple = readers and initial == readers.keys() and not has_descriptors
    make = read_at_once if is_simple else read
    if is_editable or cls.__dataclass_params__.frozen:
        return make

    def read_sealed(stored: Any) -> Any:
        guard(cls)
        seal(value := make(stored))
        return value

    return read_sealed


def _any_reader(is_editable: bool) -> Reader:
    makers = _EDITABLE if is_editable else _READ_ONLY

    def read(stored: Any) -> Any:
        kind = type(stored)
        if kind not in _COMPOUND:
            return stored
        if kind is Grid:
            return Grid(stored) if is_editable else stored
        if kind is FrozenSet:
            return makers["set"](map(_hashable, stored.members))
        if kind is FrozenMap:
            return makers["dict"]({_hashable(key): read(item) for key, item in stored.items()})
        items = stored if _COMPOUND.isdisjoint(map(type, stored)) else map(read, stored)
        return tuple(items) if kind is tuple else makers["list"](items)

    return read


def _union_reader(kind: tuple[Any, ...], is_editable: bool) -> Reader | None:
    """Members whose stored forms look alike are all plain data, which `type_of` has made sure of."""
    readers = [reader(member, is_editable) for member in kind[1:]]
    if not any(readers):
        return None
    if len(readers) == 2 and "None" in kind:
        (read,) = filter(None, readers)
        return lambda stored: None if stored is None else read(stored)
    choices: list[tuple[Any, Reader]] = []
    by_form: dict[str, Reader] = {}
    for option in options_of(kind):
        read_option = reader(option, is_editable) or _as_stored
        if option[0] in ("enum", "literal"):
            choices += [(value, read_option) for value in choices_of(option)]
        else:
            for form in stored_as(option):
                by_form[form] = _any_reader(is_editable) if form in by_form else read_option
    if "Any" in by_form:
        return _any_reader(is_editable)

    def read_member(stored: Any) -> Any:
        form = "Symbol" if isinstance(stored, Symbol) else _STORED_AS.get(type(stored), type(stored).__name__)
        if form == "dict" and type(tag := stored.get(TAG)) is str and f"dict {tag}" in by_form:
            form = f"dict {tag}"
        read = by_form.get(form) or next((read for value, read in choices if same(value, stored)), _as_stored)
        return read(stored)

    return read_member


@lru_cache(maxsize=1024)  # so that one reader serves every depth
def _recursive_reader(identity: object, kind: tuple[Any, ...], is_editable: bool) -> Reader:
    made: list[Reader] = []  # at its first use

    def read(stored: Any) -> Any:
        if not made:
            made.append(reader(unfolded(kind), is_editable) or _as_stored)
        return made[0](stored)

    return read
