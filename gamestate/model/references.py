"""Finds the references in a stored value, and clears those whose targets are gone."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, repeat
from operator import is_
from typing import Any, NamedTuple

from gamestate.model.field_checks import checker
from gamestate.model.field_hints import stored_as
from gamestate.model.field_types import RECORDS, TAG, FieldType, all_types, family_of, variants_of
from gamestate.model.frozen import FrozenList, FrozenMap, FrozenSet
from gamestate.model.values import Invalid
from symbols import Symbol

Targets = dict[str, bool]
"""The templates that a reference may name, and whether it cascades from each. An empty name is any template."""

_FORMS: dict[type, str] = {FrozenList: "list", FrozenSet: "set", FrozenMap: "dict", tuple: "tuple"}


class _Choices(NamedTuple):
    """What a value of one type may be."""

    targets: Targets  # as a symbol
    is_optional: bool
    collections: dict[str, Any]  # each type by its stored form, or False if it holds no references


@lru_cache(maxsize=4096)
def has_references(kind: FieldType) -> bool:
    return any(family_of(inner) == "ref" for inner in all_types(kind))


def templates_in(kind: FieldType) -> set[str]:
    """Those that the references in a type may name."""
    return {inner[1] for inner in all_types(kind) if family_of(inner) == "ref"}


def targets_of(kind: FieldType) -> Targets:
    """Empty if a symbol in a field of this type is free to name anything."""
    return _choices(kind).targets


def fits(targets: Targets, lineage: tuple[str, ...]) -> bool:
    return "" in targets or not targets.keys().isdisjoint(lineage)


def wanted(targets: Targets) -> str:
    return " or ".join(name or "record" for name in targets)


def references_in(kind: FieldType, stored: Any) -> Iterator[tuple[Symbol, Targets]]:
    choices = _choices(kind)
    if isinstance(stored, Symbol):
        if choices.targets:
            yield stored, choices.targets
    elif collection := _collection(choices, stored):
        for inner, part in _parts(collection, stored):
            yield from references_in(inner, part)


def cleared(kind: FieldType, stored: Any, is_gone: Callable[[str], bool]) -> Any:
    """A value without its references to what is gone, apart from those that it needs. The very same if it has none."""
    if (new := _cleared(kind, stored, is_gone)) is not stored:
        try:
            checker(kind, "data")(new)
        except Invalid:  # a collection would be under its least length
            return stored
    return new


def with_templates_renamed(kind: Any, rename: Callable[[str], str]) -> Any:
    def part(name: str, inner: FieldType, default: Any) -> Any:
        return name, with_templates_renamed(inner, rename), default

    match kind:
        case ("ref", template, cascades):
            return "ref", template and rename(template), cascades
        case (family, name, *parts) if family in RECORDS:
            return family, name, *(part(*each) for each in parts)
        case ("constrained", inner, *limits):
            return "constrained", with_templates_renamed(inner, rename), *limits
        case (family, *inner) if has_references(kind):
            return family, *(with_templates_renamed(each, rename) for each in inner)
    return kind


def _cleared(kind: FieldType, stored: Any, is_gone: Callable[[str], bool]) -> Any:
    def is_dead(kind: FieldType, part: Any) -> bool:
        return isinstance(part, Symbol) and bool(targets_of(kind)) and is_gone(part.printed)

    def stays(key: Any) -> bool:
        """A key that changed could become another, so it is taken out whole."""
        return not is_dead(collection[1], key) and _cleared(collection[1], key, is_gone) is key

    choices = _choices(kind)
    if not (collection := _collection(choices, stored)):
        return None if choices.is_optional and is_dead(kind, stored) else stored
    family, item_kind = collection[0], collection[-1]
    if family == "set":
        items = list(filter(stays, stored))
        return stored if len(items) == len(stored) else FrozenSet(items)
    if family in ("list", "dict"):
        keys: Any = range(len(stored)) if family == "list" else filter(stays, stored)
        pairs = ((key, _cleared(item_kind, stored[key], is_gone)) for key in keys)
        new = {key: item for key, item in pairs if not is_dead(item_kind, item)}
    else:
        keys = stored if type(stored) is FrozenMap else range(len(stored))
        parts = (_cleared(inner, part, is_gone) for inner, part in _parts(collection, stored))
        new = dict(zip(keys, parts, strict=True))
    if len(new) == len(stored) and all(map(is_, new.values(), map(stored.__getitem__, new))):
        return stored
    return type(stored)(new if type(stored) is FrozenMap else new.values())


@lru_cache(maxsize=4096)
def _choices(kind: FieldType) -> _Choices:
    variants = variants_of(kind)
    references = sorted(each[1:] for each in variants if family_of(each) == "ref")
    collections = {form: has_references(each) and each for each in variants for form in stored_as(each)}
    return _Choices({} if "Symbol" in variants else dict(references), "None" in variants, collections)


def _collection(choices: _Choices, stored: Any) -> Any:
    """The type of a value that is a collection and may hold references, or else something false."""
    form = _FORMS.get(type(stored), "")
    if form == "dict" and type(tag := stored.get(TAG)) is str and f"dict {tag}" in choices.collections:
        form = f"dict {tag}"
    return choices.collections.get(form)


def _parts(kind: Any, stored: Any) -> Iterator[tuple[FieldType, Any]]:
    """Each key, item or field of a collection, after its type."""
    match kind:
        case ("dict", key, item):
            return chain(zip(repeat(key), stored), zip(repeat(item), stored.values()))
        case ("tuple", *inner):
            return zip(inner, stored, strict=True)
        case ("namedtuple", _, *fields):
            return zip((inner for _, inner, _ in fields), stored, strict=True)
        case ("dataclass" | "typeddict", _, *fields):
            types = {name: inner for name, inner, _ in fields}
            return ((types[name], part) for name, part in stored.items())
    return zip(repeat(kind[1]), stored)
