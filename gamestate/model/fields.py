"""The fields of a template's class: their types, their defaults, and where an object keeps each."""

import dataclasses
import re
from functools import cached_property
from typing import Any

import msgspec

from gamestate.model.absent import ABSENT
from gamestate.model.annotations import annotations_of, default_of, field_types
from gamestate.model.errors import SettingError
from gamestate.model.field_checks import Check, checker
from gamestate.model.field_hints import type_of
from gamestate.model.field_types import FieldType, has_any
from gamestate.model.readers import Reader, is_mutable, reader
from gamestate.model.updates import Update, updater
from gamestate.model.values import Invalid, freeze_metadata

SLOTS = 32  # an object keeps any further fields in its __dict__
_CLASS_VARIABLE = re.compile(r"(\w+\.)?ClassVar\b")


class Field(msgspec.Struct, frozen=True, eq=False):
    """The attribute `slot` has the value as it reads or, if the field is lazy, as it is stored."""

    name: str
    kind: FieldType
    typed: FieldType  # the same, with its classes
    slot: str
    check: Check
    update: Update
    read: Reader | None  # gives a read-only value
    edit: Reader | None  # gives one that a rule can change in place; None if the type allows no such change
    is_lazy: bool  # converted at its first read, and not as the object is made

    def in_slot(self, stored: Any) -> Any:
        return stored if self.is_lazy or self.read is None or stored is ABSENT else self.read(stored)


def given_defaults(kind: type) -> dict[str, Any]:
    """The defaults in a class's own body. Its fields' attributes will replace them."""
    for name, member in vars(kind).items():
        if isinstance(member, cached_property):
            raise SettingError(
                f"{kind.__name__}.{name}: a record holds only its fields, so use a plain property"
            )
    if "__setattr__" in vars(kind):
        raise SettingError(f"{kind.__name__} cannot have a __setattr__: use a property")
    for name in _own_names(kind):
        if name == "id" or name.startswith("_"):
            raise SettingError(
                f"{kind.__name__}.{name}: a field is not called `id`, and does not start with `_`"
            )
    return {name: vars(kind)[name] for name in _names(kind) if name in vars(kind)}


def fields_and_defaults(kind: type) -> tuple[dict[str, Field], dict[str, Any]]:
    if "__dataclass_fields__" in vars(kind):
        raise SettingError(f"{kind.__name__} is a template, which needs no @dataclass: take that away")
    fields, defaults = {}, {}
    for number, name in enumerate(_names(kind)):
        try:
            fields[name] = _field(name, number, type_of(field_types(kind, [name])[name]))
            if (default := _default(kind, name)) is not ABSENT:
                defaults[name] = fields[name].check(default)
        except Invalid as error:
            raise error.at(kind.__name__, name) from None
        except NameError as error:
            raise SettingError(f"{kind.__name__}.{name} has a type that cannot be found: {error}") from None
    return fields, defaults


def _field(name: str, number: int, typed: FieldType) -> Field:
    kind, edit = freeze_metadata(name, typed), reader(typed, True) if is_mutable(typed) else None
    is_lazy = edit is not None or has_any(kind, "set", "dataclass")
    slot = f"_{number}" if is_lazy or number < SLOTS else name
    check, read = checker(kind, "objects"), reader(typed, False)
    return Field(name, kind, typed, slot, check, updater(typed), read, edit, is_lazy)


def _names(kind: type) -> list[str]:
    return list(dict.fromkeys(name for base in reversed(kind.__mro__) for name in _own_names(base)))


def _own_names(kind: type) -> list[str]:
    hints = {} if kind.__name__ == "_Slots" else annotations_of(kind)
    texts = {name: getattr(hint, "__forward_arg__", hint) for name, hint in hints.items()}
    return [name for name, text in texts.items() if not _CLASS_VARIABLE.match(str(text))]


def _default(kind: type, name: str) -> Any:
    given = (vars(base).get("_own_defaults", vars(base)) for base in kind.__mro__)
    default = next((defaults[name] for defaults in given if name in defaults), ABSENT)
    return default_of(default) if isinstance(default, dataclasses.Field) else default
