"""What stored data meant, where the data cannot tell: an enum's member, a `NamedTuple`'s fields, or a dataclass.

A world keeps these where it has no type for the data: in a waiting event, and in a field that an upgrade step changed.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from dataclasses import fields, is_dataclass
from enum import Enum, Flag
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from msgspec.structs import astuple

from gamestate.model.absent import ABSENT
from gamestate.model.commands import Cmd, Emit
from gamestate.model.field_types import TAG
from gamestate.model.frozen import FrozenList
from gamestate.model.message_codec import as_data
from gamestate.model.values import all_plain, same, thaw
from symbols import Symbol

Path: TypeAlias = tuple[str | int | None, ...]
"""Each step is a map's key if that is text, a tuple's index, KEY for the keys of a map, or else None.

A map's tag comes before its key, since two classes may each have a field of one name.
"""

KEY = -1


class Misread(Exception):
    """Why a value must not be read as its new type, and the remedy, with `{step}` for the step that changes it."""


class Meaning(NamedTuple):
    """Of the parts at `path` that are equal to `value`. A record's `value` is its tag, or None for any value."""

    path: Path
    family: str  # "enum", "flag", "namedtuple" or "dataclass"
    name: str  # of the class
    value: Any
    names: tuple[str, ...]  # the members that make up `value`, or the record's fields
    others: tuple[str, ...] = ()  # the other members of its enum
    may_be_renamed: bool = False  # a step has accepted it as it is

    def describes(self, part: Any) -> bool:
        if self.family in ("enum", "flag"):
            return same(self.value, part)
        if self.family == "namedtuple":
            return isinstance(part, tuple)
        if not isinstance(part, Mapping):
            return False
        return part.get(TAG) == self.name or (self.value is None and (TAG not in part or TAG in self.names))


class Meanings:
    """Those of one value, by path."""

    def __init__(self, meanings: Iterable[tuple[Any, ...]]) -> None:
        self._by_path: dict[Path, list[Meaning]] = {}
        for meaning in dict.fromkeys(meanings):
            self._by_path.setdefault(meaning[0], []).append(Meaning(*meaning))

    def __bool__(self) -> bool:
        return bool(self._by_path)

    def of(self, path: Path, part: Any) -> list[Meaning]:
        return [meaning for meaning in self._by_path.get(path, ()) if meaning.describes(part)]

    def tagged(self, data: Any, path: Path = ()) -> Any:
        """With the name of each dataclass, so that it is read as that class or not at all."""
        return with_tag(rebuilt(data, path, self.tagged), self.of(path, data))


def with_tag(part: Any, known: Iterable[Meaning]) -> Any:
    return next(({TAG: meaning.name} | part for meaning in known if meaning.family == "dataclass"), part)


def meaning_of(path: Path, kind: tuple[Any, ...], part: Any) -> Meaning:
    """`kind` is the field type of an enum, a flag or a record."""
    family, name, *members = kind
    if family == "enum":
        names = [member for member, value in members if same(value, part)][:1]
    elif family == "flag":
        names, covered = [], 0
        for member, bits in sorted(members, key=lambda pair: pair[1]):
            if type(part) is int and bits & part == bits and bits & ~covered:
                names.append(member)
                covered |= bits
        names = names or [member for member, bits in members if bits == part][:1]
    else:
        tag = name if family == "dataclass" and part.get(TAG) == name else None
        return Meaning(path, family, name, tag, tuple(field[0] for field in members))
    others = tuple(member for member, _ in members if member not in names)
    return Meaning(path, family, name, part, tuple(names), others)


def require_meaning(old: Meaning, kind: tuple[Any, ...]) -> None:
    """Raises `Misread` if a part would mean something else as an enum, a flag or a record of this type."""
    family, name, *members = kind
    all_names = [member[0] for member in members]
    remedy = "It needs an upgrade step, {step}, whose function returns a new value for it"
    if family == old.family == "dataclass" and name != old.name:
        rename = (
            f"If the class was only renamed, add the step rename_dataclass({old.name!r}, {name!r}) instead"
        )
        raise Misread(f"{old.name} would be read as {name}. {remedy}. {rename}")
    remedy += ". If only a name has changed, the function may return its value unchanged"
    if family == old.family == "namedtuple":
        for was, now in zip(old.names, all_names, strict=False):
            if was != now and not _is_renamed(old, [was], [now], all_names):
                raise Misread(f"{old.name}.{was} would be read as {name}.{now}. {remedy}")
    elif family in ("enum", "flag") and old.family in ("enum", "flag"):
        new = meaning_of(old.path, kind, old.value).names
        # Another name for the same value is an alias.
        values = dict(members)
        kept = [meaning_of(old.path, kind, values[was]).names if was in values else () for was in old.names]
        is_same = all(kept) and {member for names in kept for member in names} == set(new)
        if not (is_same or _is_renamed(old, old.names, new, all_names)):
            raise Misread(f"{_shown(old.name, old.names)} would be read as {_shown(name, new)}. {remedy}")


def _is_renamed(old: Meaning, was: Collection[str], now: Collection[str], all_names: list[str]) -> bool:
    """A new name cannot be told from a new member in the place of an old one, so a step has to accept it."""
    gone, added = set(was).difference(now), set(now).difference(was)
    return old.may_be_renamed and gone.isdisjoint(all_names) and added.isdisjoint(old.names + old.others)


def _shown(name: str, members: tuple[str, ...]) -> str:
    return f"{name}.{'|'.join(members)}" if members else f"no member of {name}"


def rebuilt(data: Any, path: Path, change: Callable[[Any, Path], Any]) -> Any:
    """A collection of the same type, with each key and item changed. Anything else stays as it is."""
    if isinstance(data, Mapping):
        path = _inside(data, path)
        return {change(k, (*path, KEY)): change(item, (*path, _step(k))) for k, item in data.items()}
    if isinstance(data, tuple):
        return tuple([change(item, (*path, index)) for index, item in enumerate(data)])
    if isinstance(data, list | Set):
        return type(data)([change(item, (*path, None)) for item in data])  # type: ignore[call-arg]
    return data


def _inside(data: Mapping[Any, Any], path: Path) -> Path:
    return (*path, tag) if type(tag := data.get(TAG)) is str else path


def _step(key: Any) -> str | None:
    return key if type(key) is str else None


def paired(data: Any, value: Any, path: Path = ()) -> Iterator[tuple[Path, Any, Any]]:
    """Each part of stored data, with the part of an object that it stands for, or ABSENT if that has none."""
    yield path, data, value
    path = _inside(data, path) if isinstance(data, Mapping) else path
    if isinstance(data, Mapping) and isinstance(value, Mapping):
        for (key, item), other in zip(data.items(), _in_order_of(data, value), strict=True):
            yield from paired(key, other, (*path, KEY))
            yield from paired(item, value.get(other, item), (*path, _step(key)))
    elif isinstance(data, Mapping):
        for key, item in data.items():
            if (key, item) != (TAG, type(value).__name__):
                field = TAG if key == "type_" else str(key)
                yield from paired(item, getattr(value, field, ABSENT), (*path, _step(key)))
    elif isinstance(data, tuple | FrozenList | Set) and isinstance(value, tuple | list | Set):
        if isinstance(data, Set) or isinstance(value, Set):
            value = _in_order_of(data, value)
        for index, (item, other) in enumerate(zip(data, value, strict=False)):
            yield from paired(item, other, (*path, index if isinstance(data, tuple) else None))


def _in_order_of(data: Iterable[Any], items: Iterable[Any]) -> list[Any]:
    """For each stored item, the one that is spelt like it, or else one that is left over. Some may have no hash."""
    by_text = {repr(thaw(as_data(item))): item for item in items}
    found = [by_text.pop(repr(thaw(item)), ABSENT) for item in data]
    left_over = iter(by_text.values())
    return [next(left_over, ABSENT) if item is ABSENT else item for item in found]


def event_meanings(stored: Iterable[Any], commands: Iterable[Cmd]) -> tuple[Meaning, ...]:
    """Those of the events in a waiting list. A command's own values have the types of their fields."""
    parts = (
        part
        for data, command in zip(stored, commands, strict=True)
        if type(command) is Emit and not all_plain(astuple(command.event))
        for part in paired(data["event"], command.event)
    )
    return in_order(meaning_of(at, kind, part) for at, part, value in parts if (kind := kind_of(value)))


def in_order(meanings: Iterable[Meaning]) -> tuple[Meaning, ...]:
    return tuple(sorted(set(meanings), key=repr))


def kind_of(value: Any) -> tuple[Any, ...] | None:
    """As much of the type of an enum's member, a `NamedTuple` or a dataclass as its meaning needs."""
    if is_dataclass(value) and not isinstance(value, Symbol):
        return "dataclass", type(value).__name__, *((field.name,) for field in fields(value))
    if isinstance(value, Enum):
        return _enum_kind(type(value))
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return "namedtuple", type(value).__name__, *((field,) for field in value._fields)
    return None


@lru_cache(maxsize=256)
def _enum_kind(kind: type[Enum]) -> tuple[Any, ...]:
    members = ((name, as_data(member)) for name, member in kind.__members__.items())
    return "flag" if issubclass(kind, Flag) else "enum", kind.__name__, *members
