"""The base of events and commands: frozen records whose fields are checked when they are made."""

import reprlib
from collections.abc import Callable
from enum import Enum
from functools import partial
from types import UnionType
from typing import TYPE_CHECKING, Any, ClassVar, Union, dataclass_transform, get_args, get_origin

import msgspec
from msgspec.structs import force_setattr

from gamestate.model.errors import MessageError
from symbols import Symbol
from symbols.symbol import as_symbol

if TYPE_CHECKING:

    class Address:
        """Tells a type checker that a field takes a `Symbol` or its text, and holds a `Symbol`."""

        def __get__(self, instance: object, owner: object) -> Symbol: ...
        def __set__(self, instance: object, value: Symbol | str) -> None: ...

else:
    Address = Symbol

_brief = reprlib.Repr()
_brief.maxlevel, _brief.maxstring, _brief.maxother = 3, 200, 200

# A field's name, the classes that pass as they are, and what converts or refuses any other value.
_Check = tuple[str, Any, Callable[[Any], Any]]


@dataclass_transform(frozen_default=True)
class Message(
    msgspec.Struct,
    frozen=True,
    tag_field="type",
    tag=lambda name: name.rpartition(".")[2],
    rename={"type": "type_"},
):
    """The tags make msgspec encode a message in the form that `plain.to_data` gives, for the log."""

    _checks: ClassVar[tuple[_Check, ...] | None] = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._checks = None  # learned at first use, when forward references can be resolved

    def __post_init__(self) -> None:
        for name, passing, convert in self._checks or _learn_checks(type(self)):
            if not isinstance(getattr(self, name), passing):
                try:
                    force_setattr(self, name, convert(getattr(self, name)))
                except msgspec.ValidationError as error:
                    raise MessageError(f"{type(self).__name__}.{name}: {error}") from None

    def __str__(self) -> str:
        values = msgspec.structs.astuple(self)
        shown = (
            str(value) if isinstance(value, Symbol | Message | Enum) else _brief.repr(value)
            for value in values
        )
        return f"{type(self).__name__}({', '.join(shown)})"


_FIELDS = "_resolved_fields"


def fields_of(kind: type[Message]) -> tuple[msgspec.structs.FieldInfo, ...]:
    """The fields of an event or command class, with their types resolved."""
    if _FIELDS not in vars(kind):
        try:
            setattr(kind, _FIELDS, msgspec.structs.fields(kind))
        except NameError as error:
            raise MessageError(f"{kind.__name__} has a field whose type cannot be found: {error}") from None
    return getattr(kind, _FIELDS)  # type: ignore[no-any-return]


def alternatives(annotation: Any) -> tuple[Any, ...]:
    """The members of a union, or the one type given."""
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _learn_checks(kind: type[Message]) -> tuple[_Check, ...]:
    checks: list[_Check] = []
    for field in fields_of(kind):
        options = alternatives(field.type)
        if Any in options:
            continue
        classes = tuple(option for option in options if isinstance(option, type))
        if Symbol in classes:
            # A union with str says only that the field takes an address's text as well.
            classes = tuple(option for option in classes if option is not str)
            checks.append((field.name, classes if len(classes) > 1 else Symbol, as_symbol))
        else:
            checks.append(
                (field.name, classes[0] if len(classes) == 1 else classes, partial(_convert, field.type))
            )
    kind._checks = tuple(checks)
    return kind._checks


def _convert(annotation: Any, value: object) -> Any:
    if annotation is str and isinstance(value, Symbol):
        return value.printed  # a template may be given as a symbol
    try:
        return msgspec.convert(value, annotation, dec_hook=_decode_symbol)
    except TypeError:  # a union that msgspec cannot tell apart
        raise msgspec.ValidationError(f"Expected {annotation}, got {type(value).__name__}") from None


def _decode_symbol(kind: type, value: Any) -> Any:
    return as_symbol(value) if kind is Symbol else value
