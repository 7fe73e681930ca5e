"""The base of events and commands: frozen records whose fields are checked when they are made."""

import reprlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, dataclass_transform, is_typeddict

import msgspec
from msgspec.structs import force_setattr

from gamestate.model.annotations import alternatives, field_types, is_subclass, remember_scope
from gamestate.model.editable import Reader
from gamestate.model.errors import MessageError
from gamestate.model.field_checks import Check, checker
from gamestate.model.field_hints import type_of
from gamestate.model.field_types import FieldType
from gamestate.model.grid import READ_ONLY, Grid
from gamestate.model.readers import reader
from gamestate.model.template import Template, template_name
from gamestate.model.values import Invalid, thaw, unboxed
from symbols import Symbol
from symbols.symbol import as_symbol

if TYPE_CHECKING:

    class Address:
        """Tells a type checker that a field takes a `Symbol` or its text, and holds a `Symbol`."""

        def __get__(self, instance: object, owner: object) -> Symbol: ...
        def __set__(self, instance: object, value: Symbol | str) -> None: ...

    class TemplateName:
        """Likewise for a field that takes a template or its class, and holds the template's text."""

        def __get__(self, instance: object, owner: object) -> str: ...
        def __set__(self, instance: object, value: type[Template] | Template | Symbol | str) -> None: ...

else:
    Address, TemplateName = Symbol, str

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
    """The tags make msgspec encode a message in the form that `message_codec.to_data` gives, for the log."""

    _checks: ClassVar[tuple[_Check, ...] | None] = None
    _optional: ClassVar[tuple[str, ...]] = ()  # last fields that are left out of texts and data while None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._checks = None  # learned at first use, when forward references can be resolved
        remember_scope(cls)
        # A class's own __post_init__ would otherwise switch the checks off.
        hooks = [vars(cls).get("_prepare"), Message.__post_init__, vars(cls).get("__post_init__")]
        if hooks[0] or hooks[2]:

            def run_hooks(self: Message) -> None:
                for hook in filter(None, hooks):
                    hook(self)

            cls.__post_init__ = run_hooks  # type: ignore[method-assign]

    def __post_init__(self) -> None:
        for name, passing, convert in self._checks or _learn_checks(type(self)):
            if not isinstance(getattr(self, name), passing):
                try:
                    force_setattr(self, name, convert(getattr(self, name)))
                except msgspec.ValidationError as error:
                    raise MessageError(f"{type(self).__name__}.{name}: {error}") from None

    def __str__(self) -> str:
        values = msgspec.structs.astuple(self)
        while values and values[-1] is None and self.__struct_fields__[len(values) - 1] in self._optional:
            values = values[:-1]
        shown = (
            str(value) if isinstance(value, Symbol | Message | Enum) else _brief.repr(value)
            for value in values
        )
        return f"{type(self).__name__}({', '.join(shown)})"


class Field(msgspec.Struct, frozen=True):
    name: str
    type: Any
    required: bool
    default: Any
    stored_as: (
        FieldType | None
    )  # for a type that msgspec cannot convert to, which is then stored as a record's is


_FIELDS = "_resolved_fields"


def fields_of(kind: type[Message]) -> tuple[Field, ...]:
    """The fields of an event or command class, with their types resolved."""
    if _FIELDS not in vars(kind):
        names, defaults = kind.__struct_fields__, kind.__struct_defaults__
        defaults = (msgspec.NODEFAULT,) * (len(names) - len(defaults)) + defaults
        try:
            types = field_types(kind, names)
        except NameError as error:
            raise MessageError(f"{kind.__name__} has a field whose type cannot be found: {error}") from None
        fields = tuple(
            Field(name, types[name], default is msgspec.NODEFAULT, default, _stored_as(types[name]))
            for name, default in zip(names, defaults, strict=True)
        )
        for field in fields:
            if field.name in ("reach", "chosen") and isinstance(field.default, bool):
                raise MessageError(
                    f"{kind.__name__}: write `{field.name} = {field.default}` with no type, which makes it a field"
                )
        setattr(kind, _FIELDS, fields)
    return getattr(kind, _FIELDS)  # type: ignore[no-any-return]


def _stored_as(annotation: Any) -> FieldType | None:
    options = alternatives(annotation)
    with suppress(TypeError, NameError):
        for option in options:
            if not is_subclass(option, Enum | Message):  # type: ignore[arg-type]
                msgspec.inspect.type_info(option)
        if sum(map(is_dataclass, options)) < 2:
            return None
    with suppress(Invalid, NameError):
        return type_of(annotation)
    return None


def _learn_checks(kind: type[Message]) -> tuple[_Check, ...]:
    checks: list[_Check] = []
    for field in fields_of(kind):
        options = alternatives(field.type)
        if Any in options:
            continue
        # Text in an address field is an address, a bool is no int, and a grid is copied, so none passes unseen.
        unsure = (int, Grid, str) if Symbol in options else (int, Grid)
        classes = tuple(o for o in options if isinstance(o, type) and o not in unsure and not is_typeddict(o))
        convert: Callable[[Any], Any] = partial(_convert, options)
        if field.stored_as is not None:
            convert = partial(_convert_as_stored, checker(field.stored_as, True), reader(field.type))
        checks.append((field.name, classes[0] if len(classes) == 1 else classes, convert))
    kind._checks = tuple(checks)
    return kind._checks


def _convert_as_stored(check: Check, read: Reader | None, value: object) -> Any:
    try:
        stored = check(value)
    except Invalid as error:
        raise msgspec.ValidationError(f"it {error}") from None
    return thaw(stored if read is None else read(stored, READ_ONLY, None))


def _convert(options: tuple[Any, ...], value: object) -> Any:
    if isinstance(value, Grid) and Grid in options:
        return value._value  # a copy, since an event never changes
    if isinstance(value, str) and Symbol in options:
        return as_symbol(value)
    if type(value := unboxed(value)) in options:
        return value
    if options == (str,) and (isinstance(value, Symbol) or is_subclass(value, Template)):
        return template_name(value)
    # One at a time, since msgspec cannot tell the members of every union apart.
    for option in options:
        try:
            if is_subclass(option, Enum) and not isinstance(value, str | int):  # such as N = (0, -1)
                return option(tuple(value) if isinstance(value, list) else value)
            return msgspec.convert(thaw(value), option, dec_hook=_decode_symbol, builtin_types=(bytes,))
        except (msgspec.ValidationError, ValueError, TypeError) as error:
            if len(options) == 1 and not is_subclass(option, Message):
                raise msgspec.ValidationError(str(error)) from None
    expected = " or ".join(getattr(option, "__name__", str(option)) for option in options)
    raise msgspec.ValidationError(f"Expected {expected}, got {_brief.repr(value)}")


def _decode_symbol(kind: type, value: Any) -> Any:
    return as_symbol(value) if is_subclass(kind, Symbol) else value
