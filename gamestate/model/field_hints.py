"""Turns a Python type hint into the type of a field."""

from __future__ import annotations

import dataclasses
import json
from collections import abc
from collections.abc import Iterator
from enum import Enum, Flag
from inspect import isabstract
from typing import Any, Literal, get_args, get_origin, is_typeddict

import msgspec

from gamestate.model.absent import ABSENT
from gamestate.model.annotations import default_of, is_subclass, members_of, parts_of
from gamestate.model.field_checks import checker
from gamestate.model.field_types import (
    LIMITS,
    MAX_NESTING,
    OPTIONAL,
    SCALARS,
    TAG,
    FieldType,
    OfClass,
    choices_of,
    family_of,
    has_any,
    is_enum_value,
    name_of,
    needs_class,
    options_of,
)
from gamestate.model.json_codec import setting_to_json
from gamestate.model.ref import CASCADES, Ref
from gamestate.model.values import MAX_DEPTH, MAX_ITEMS, Invalid, freeze
from symbols import Symbol

_STORED_AS = {"dataclass": "dict", "typeddict": "dict", "namedtuple": "tuple", "sequence": "tuple"}
_ABSTRACT: dict[Any, Any] = {
    **dict.fromkeys((abc.Sequence, abc.MutableSequence, abc.Collection), list),
    **dict.fromkeys((abc.Mapping, abc.MutableMapping), dict),
    **dict.fromkeys((abc.Set, abc.MutableSet), set),
    object: Any,
}


def type_of(annotation: Any, message: type | None = None) -> FieldType:
    """Raises `Invalid` for what cannot be a field's type. For a field of a message, give the base of all messages."""
    return _Hints(message).type_of(annotation)


def stored_as(kind: FieldType) -> set[str]:
    """The kinds of plain value that stand for a type's values."""
    match kind:
        case ("enum" | "flag" | "literal", *_):
            return {"None" if value is None else type(value).__name__ for value in choices_of(kind)}
        case ("dataclass", name, (first, ("literal", tag), _), *_) if (first, tag) == (TAG, name):
            return {f"dict {name}"}
        case ("recursive", _):
            return set()  # its members were checked where it is defined
    return {_STORED_AS.get(family_of(kind), family_of(kind))}


class _Hints:
    def __init__(self, message: type | None) -> None:
        self._message = message
        self._open: list[Any] = []  # the annotations around the one in hand
        self._recursive: set[str] = set()  # the names of those that have been met again inside themselves

    def type_of(self, annotation: Any) -> FieldType:
        named = members_of(annotation)
        members = [each for member in named for each in _with_subclasses(*member)]
        members = [each for at, each in enumerate(members) if each not in members[:at]]
        if members in self._open and any(_is_record(member) or get_args(member) for member, _ in members):
            self._recursive.add(name := _name_of(members))
            return "recursive", name
        if len(self._open) >= MAX_NESTING - 2:
            raise Invalid(f"nests over {MAX_NESTING - 2} deep")
        self._open.append(members)
        is_tagged = len(_dataclasses_in(members)) > 1
        # The one dataclass that a field names has no tag, so that its first subclass changes no stored value.
        base = classes[0] if len(classes := _dataclasses_in(named)) == 1 else None
        kinds = [
            self.type_of(member) if [(member, notes)] in self._open[:-1] and not is_tagged
            else _constrained(_reference(notes) or self._member(member, is_tagged, member is base), notes)
            for member, notes in members
        ]  # fmt: skip
        self._open.pop()
        kind = kinds[0] if len(kinds) == 1 else self._union(kinds)
        if (name := _name_of(members)) in self._recursive:
            self._recursive.remove(name)
            return "recursive", name, kind
        return kind

    def _member(self, annotation: Any, is_tagged: bool, is_base: bool) -> FieldType:
        origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
        if self._message:
            if is_subclass(origin, self._message):
                return "message", origin
            if is_typeddict(origin):
                return "typeddict", origin.__name__, *self._parts(annotation)
            origin = _ABSTRACT.get(origin, origin)
        if origin is Literal:
            if any(isinstance(value, Enum | bytes) for value in arguments):
                return self._chosen_members(arguments)
            return "literal", *arguments
        if is_subclass(origin, Enum):
            return _enum(origin, origin.__members__)
        if origin in (list, set, frozenset, dict, tuple):
            return self._collection(origin, arguments)
        if is_subclass(origin, tuple) and hasattr(origin, "_fields"):
            return OfClass(("namedtuple", origin.__name__, *self._parts(annotation)), origin)
        if dataclasses.is_dataclass(origin) and isinstance(origin, type):
            name = origin.__name__
            tag = [(TAG, ("literal", name), None)] if is_tagged and not is_base else []
            if is_tagged and TAG in parts_of(origin):
                raise Invalid(f"may hold one of several dataclasses, so {name} cannot have a field {TAG!r}")
            return OfClass(("dataclass", name, *tag, *self._parts(annotation)), origin)
        for name, kind in SCALARS.items():
            if origin is kind or (name == "Symbol" and is_subclass(origin, Symbol)):
                return name
        if origin is Any:
            return "Any"
        hint = (
            f"; to refer to one, use its id, a Ref[{origin.__name__}]" if hasattr(origin, "_template") else ""
        )
        raise Invalid(f"cannot hold a {getattr(origin, '__name__', origin)}{hint}")

    def _chosen_members(self, values: tuple[Any, ...]) -> FieldType:
        if len(classes := set(map(type, values))) > 1 or not issubclass(enum := classes.pop(), Enum):
            raise Invalid("is a Literal of something other than texts, whole numbers, bools and None")
        return _enum(enum, {value.name: value for value in values})

    def _collection(self, origin: type, arguments: tuple[Any, ...]) -> FieldType:
        inner = [self.type_of(argument) for argument in arguments if argument is not ...]
        if origin is tuple:
            return (
                ("tuple", *inner) if arguments and ... not in arguments else ("sequence", *(inner or ["Any"]))
            )
        if (
            origin is not list
            and inner
            and has_any(inner[0], "Grid", "list", "dict", "dataclass", "recursive")
        ):
            raise Invalid(
                f"has {name_of(inner[0])} as a key or in a set: use a scalar, a Symbol, an enum, a tuple or a "
                "NamedTuple"
            )
        family = "set" if origin is frozenset else origin.__name__
        return OfClass((family, *(inner or ["Any"] * (1 + (origin is dict)))), origin)

    def _parts(self, annotation: Any) -> Iterator[tuple[str, FieldType, str | None]]:
        """Each field's name, type and default. A default is JSON text, since a type holds only plain data."""
        record = get_origin(annotation) or annotation
        for name, hint in parts_of(annotation).items():
            kind = self.type_of(hint)
            if is_typeddict(record):
                yield name, kind, None if name in record.__required_keys__ else OPTIONAL
            elif not dataclasses.is_dataclass(record):
                yield name, kind, _as_json(record._field_defaults.get(name, ABSENT), kind)
            elif (field := record.__dataclass_fields__[name]).init:
                yield name, kind, _as_json(default_of(field), kind)
            else:
                yield name, kind, OPTIONAL

    def _union(self, members: list[FieldType]) -> FieldType:
        options = [option for member in members for option in options_of(member) if option[0] != "message"]
        for number, one in enumerate(options):
            for other in options[:number]:
                stored = [stored_as(one), stored_as(other)]
                families = {one[0], other[0]}
                is_ambiguous = "dataclass" in families and families & {"dict", "typeddict"}
                overlap = stored[0] & stored[1] or is_ambiguous or "Any" in stored[0] | stored[1]
                if families <= {"enum", "literal"}:
                    overlap = bool({*choices_of(one)} & {*choices_of(other)})
                if overlap and (
                    needs_class(one) or needs_class(other) or has_any(("union", one, other), "ref")
                ):
                    raise Invalid(
                        f"may be a {name_of(other)} or a {name_of(one)}, which would look the same once stored"
                    )
        if "Any" in options and has_any(("union", *members), "ref"):
            raise Invalid("may be Any or a Ref, which would look the same once stored")
        return "union", *members


def _reference(notes: tuple[Any, ...]) -> FieldType | None:
    for (target,) in (get_args(note) for note in notes if get_origin(note) is Ref):
        if target is not Any and not (isinstance(target, type) and hasattr(target, "_template")):
            raise Invalid(
                f"is a Ref to {getattr(target, '__name__', target)}, which is no subclass of Template"
            )
        return "ref", getattr(target, "_template", ""), any(note is CASCADES for note in notes)
    return None


def _dataclasses_in(members: list[tuple[Any, Any]]) -> list[Any]:
    return [each for each, _ in members if dataclasses.is_dataclass(get_origin(each) or each)]


def _is_record(annotation: Any) -> bool:
    return dataclasses.is_dataclass(annotation) or hasattr(annotation, "_fields") or is_typeddict(annotation)


def _name_of(members: list[tuple[Any, Any]]) -> str:
    return " | ".join(getattr(member, "__name__", "").replace("NoneType", "None") for member, _ in members)


def _with_subclasses(annotation: Any, notes: tuple[Any, ...]) -> list[tuple[Any, tuple[Any, ...]]]:
    """A class of the game's own stands for itself and for the dataclasses that extend it."""
    is_own = isinstance(annotation, type) and annotation.__module__ not in (
        "builtins",
        "typing",
        "collections.abc",
    )
    if not is_own or issubclass(annotation, tuple | Enum | Symbol | msgspec.Struct):
        return [(annotation, notes)]
    family: list[Any] = [annotation]
    for cls in family:
        family += type.__subclasses__(cls)
    # Of two with one name the later counts, as after a reload.
    by_name = {
        cls.__name__: cls
        for cls in family[1:]
        if hasattr(cls, "__dataclass_fields__") and not isabstract(cls)
    }
    found = [by_name[name] for name in sorted(by_name.keys() - {annotation.__name__})]
    is_kept = not found or (dataclasses.is_dataclass(annotation) and not isabstract(annotation))
    return [(cls, notes) for cls in [annotation] * is_kept + found]


def _constrained(kind: FieldType, notes: tuple[Any, ...]) -> FieldType:
    metas = [note for note in notes if isinstance(note, msgspec.Meta)]
    limits = [
        (name, bound) for meta in metas for name in LIMITS if (bound := getattr(meta, name)) is not None
    ]
    if not limits or kind == "None":
        return kind
    for name, _ in limits:
        is_length = name.endswith("_length")
        suited = ("str", "bytes", "list", "set", "sequence", "dict") if is_length else ("int", "float")
        if family_of(kind) not in (("str",) if name == "pattern" else suited):
            raise Invalid(f"is a {name_of(kind)}, which cannot have the limit {name}")
    return "constrained", kind, *limits


def _enum(cls: Any, members: abc.Mapping[str, Enum]) -> FieldType:
    for member in members.values():
        if not is_enum_value(member.value):
            raise Invalid(
                f"holds an enum with the value {member.value!r:.80}: use texts, numbers or tuples of those"
            )
    values = ((name, freeze(member.value, MAX_DEPTH, [MAX_ITEMS])) for name, member in members.items())
    return OfClass(("flag" if issubclass(cls, Flag) else "enum", cls.__name__, *values), cls)


def _as_json(default: Any, kind: FieldType) -> str | None:
    try:
        return json.dumps(setting_to_json(checker(kind, "objects")(default)))
    except (Invalid, TypeError):  # it has none, or one that its own type does not allow
        return None
