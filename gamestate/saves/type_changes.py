"""Carries a stored value from its field's old type to the new one, unless it would mean something else there."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import cycle, repeat
from typing import Any

from gamestate.model.field_checks import checker
from gamestate.model.field_types import TAG, UNDECLARED, FieldType, needs_class, options_of
from gamestate.model.meanings import (
    Meaning,
    Meanings,
    Misread,
    Path,
    meaning_of,
    rebuilt,
    require_meaning,
    with_tag,
)
from gamestate.model.values import Invalid, loosened
from gamestate.state.storage.rows import FIELDS
from gamestate.state.storage.schema import Schema

_CLASSES = ("enum", "flag", "namedtuple", "dataclass")


def stored_type(schema: Schema, template: str, name: str) -> FieldType:
    """A field's type. One that is undeclared keeps the meanings that a step has left in it."""
    declared = (schema.metadata.get(FIELDS + each, ()) for each in schema[template].lineage)
    return next((fields[name] for fields in declared if name in fields), UNDECLARED)


def meanings_under(value: Any, kind: FieldType) -> Meanings:
    """Those that a stored value has in a field of this type."""
    if kind[0] == UNDECLARED:
        return _left_by_a_step(kind)
    found: list[Meaning] = []

    def note(part: Any, path: Path, kind: FieldType) -> Any:
        for member in _members(kind, part) if needs_class(kind) else ():
            if _fits(part, member):
                if member[0] in _CLASSES:
                    found.append(meaning_of(path, member, checker(member, "data")(part)))
                return _each_part(part, path, member, note)
        return part

    note(loosened(value), (), kind)
    return Meanings(found)


def converted(value: Any, old: FieldType, new: FieldType) -> Any:
    """A stored value as data for the checker of `new`, which may yet refuse it. Raises `Misread`."""
    meanings = meanings_under(value, old)

    def convert(part: Any, path: Path, kind: FieldType) -> Any:
        known = meanings.of(path, part)
        members = _members(kind, part)
        if "Any" in members and known and old[0] != UNDECLARED:
            raise Misread(
                f"{known[0].name} would be read as plain data. To accept that, add an upgrade step, {{step}}"
            )
        of_its_class = [m for m in members if any(m[:2] == (each.family, each.name) for each in known)]
        for member in of_its_class or members:
            if not of_its_class and _is_tagged(member) and isinstance(part, Mapping) and TAG not in part:
                continue
            found = _each_part(part, path, member, convert)
            if of_its_class and _is_tagged(member):  # one of several now
                found = {TAG: member[1]} | found
            if of_its_class or len(members) == 1 or _fits(found, member):
                for meaning in known if member[0] in _CLASSES else ():
                    require_meaning(meaning, member)
                return found
        return with_tag(part, known) if any(member[0] == "dataclass" for member in members) else part

    return convert(loosened(value), (), new) if meanings else loosened(value)


@lru_cache(maxsize=16)
def _left_by_a_step(kind: Any) -> Meanings:
    return Meanings(kind[1:])


def _members(kind: FieldType, value: Any) -> list[Any]:
    """The types in a union that a value may have, in the order that its checker tries them, or the type itself.

    Trying the others too would take exponential time for a recursive value.
    """
    members = sorted(options_of(kind), key=lambda member: member[0] != "list")
    if len(members) == 1:
        return members
    if not isinstance(value, Mapping):
        others = (member for member in members if member[0] not in ("dict", "dataclass"))
        return [member for member in others if member != "None" or value is None]
    named = [member for member in members if member[:2] == ("dataclass", value.get(TAG))]
    return named or [member for member in members if member == "Any" or member[0] in ("dict", "dataclass")]


def _is_tagged(kind: Any) -> bool:
    return bool(kind[0] == "dataclass" and kind[2:3] == ((TAG, ("literal", kind[1]), None),))


def _fits(value: Any, kind: FieldType) -> bool:
    with suppress(Invalid):
        checker(kind, "data")(value)
        return True
    return False


def _part_types(kind: Any, value: Any) -> Iterator[FieldType]:
    """Those of a value's keys and items, in the order that `rebuilt` visits them."""
    match kind:
        case "Any":
            yield from repeat("Any")
        case ("list" | "set" | "sequence" | "dict", *inner):
            yield from cycle(inner)
        case ("tuple", *inner):
            yield from inner
        case ("namedtuple", _, *parts):
            yield from (inner for _, inner, _ in parts)
        case ("dataclass", _, *parts) if isinstance(value, Mapping):
            types = {name: inner for name, inner, _ in parts}
            for key in value:
                yield from ("str", types.get(key, UNDECLARED))
    yield from repeat(UNDECLARED)


def _each_part(value: Any, path: Path, kind: FieldType, change: Callable[[Any, Path, FieldType], Any]) -> Any:
    types = _part_types(kind, value)
    return rebuilt(value, path, lambda part, at: change(part, at, next(types)))
