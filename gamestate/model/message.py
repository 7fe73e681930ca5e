"""The base of events and commands: frozen records whose fields are checked when they are made."""

import reprlib
from collections.abc import Callable
from enum import Enum
from functools import partial
from keyword import iskeyword
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform

import msgspec
from msgspec.structs import force_setattr

from gamestate.model.annotations import field_types, is_subclass, remember_scope
from gamestate.model.errors import MessageError
from gamestate.model.field_checks import Check, checker
from gamestate.model.field_hints import type_of
from gamestate.model.field_types import FieldType, has_any, options_of
from gamestate.model.quick_tests import compiled, quick_test
from gamestate.model.readers import Reader, reader
from gamestate.model.template import Template, template_name
from gamestate.model.values import Invalid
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

_CHANGEABLE = "list", "dict", "typeddict", "Any", "message"
_brief = reprlib.Repr()
_brief.maxlevel, _brief.maxstring, _brief.maxother = 3, 200, 200


@dataclass_transform(frozen_default=True)
class Message(
    msgspec.Struct,
    frozen=True,
    tag_field="type",
    tag=lambda name: name.rpartition(".")[2],
    rename={"type": "type_"},
):
    """The tags make msgspec encode a message in the form that `message_codec.to_data` gives, for the log."""

    _checks_any: ClassVar[bool] = True  # False where a field of any type is checked later, by what it is for
    _may_hold_lists: ClassVar[bool] = False  # or dicts; a class learns this at its first use
    _flat_fields: ClassVar[tuple[str, ...]] = ()  # those fields, if a flat copy serves for them all
    _optional: ClassVar[
        tuple[str, ...]
    ] = ()  # last fields that are left out of texts and data while None or False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._check = Message._learn_check
        remember_scope(cls)
        # A class's own __post_init__ would otherwise switch the checks off.
        hooks = [vars(cls).get("_prepare"), Message.__post_init__, vars(cls).get("__post_init__")]
        if hooks[0] or hooks[2]:

            def run_hooks(self: Message) -> None:
                for hook in filter(None, hooks):
                    hook(self)

            cls.__post_init__ = run_hooks  # type: ignore[method-assign]

    def __post_init__(self) -> None:
        self._check()

    def _learn_check(self) -> None:
        """A class's `_check` is this until its first use, when forward references can be resolved."""
        shared = [field for field in fields_of(type(self)) if has_any(field.kind, *_CHANGEABLE)]
        is_plain = all(
            field.kind[0] in ("list", "dict") and not has_any(field.kind[-1], *_CHANGEABLE)
            for field in shared
        )
        type(self)._may_hold_lists = bool(shared)
        type(self)._flat_fields = tuple(field.name for field in shared) if is_plain else ()
        type(self)._check = check = _checker(type(self))  # type: ignore[assignment]
        check(self)

    _check = _learn_check

    def _unshared(self) -> Self:
        """A copy with its own lists and dicts. `heapq` and `eval` change even a read-only one."""
        copy = msgspec.Struct.__copy__(self)  # type: ignore[attr-defined]
        getattr(copy, "__dict__", {}).update(getattr(self, "__dict__", {}))
        for name in self._flat_fields:
            force_setattr(copy, name, type(value := getattr(self, name))(value))
        if not self._flat_fields:
            copy._check()
        return copy  # type: ignore[no-any-return]

    def __str__(self) -> str:
        values = msgspec.structs.astuple(self)
        while values and is_unset(values[-1]) and self.__struct_fields__[len(values) - 1] in self._optional:
            values = values[:-1]
        shown = (
            str(value) if isinstance(value, Symbol | Message | Enum) else _brief.repr(value)
            for value in values
        )
        return f"{type(self).__name__}({', '.join(shown)})"


def is_unset(value: object) -> bool:
    return value is None or value is False


class Field(msgspec.Struct, frozen=True):
    name: str
    type: Any
    required: bool
    default: Any
    kind: FieldType
    check: Check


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
            _field(kind, name, types[name], default) for name, default in zip(names, defaults, strict=True)
        )
        for field in fields:
            if field.name in ("reach", "chosen") and isinstance(field.default, bool):
                raise MessageError(
                    f"{kind.__name__}: write `{field.name} = {field.default}` with no type, which makes it a field"
                )
        setattr(kind, _FIELDS, fields)
    return getattr(kind, _FIELDS)  # type: ignore[no-any-return]


def _field(message: type[Message], name: str, annotation: Any, default: Any) -> Field:
    try:
        kind = type_of(annotation, Message)
    except (Invalid, NameError) as error:
        raise MessageError(f"{message.__name__}.{name} {error}") from None
    return Field(name, annotation, default is msgspec.NODEFAULT, default, kind, checker(kind, "json"))


def _checker(message: type[Message]) -> Callable[[Message], None]:
    """The usual values are tested in line, and any other is converted."""
    lines, names = ["def check(message):", "pass"], dict[str, Any]()
    for number, field in enumerate(fields_of(message)):
        options = options_of(field.kind)
        if "Any" in options and not message._checks_any:
            continue
        read, is_textual = reader(field.kind, False), "Symbol" in options or field.kind == "str"
        convert = partial(_convert, options, field.check, read) if read or is_textual else field.check
        names[f"replace_{number}"] = partial(_replace, field.name, convert)
        names[f"messages_{number}"] = tuple(option[1] for option in options if option[0] == "message")
        enums = [option.cls for option in options if option[0] == "enum" and "Symbol" not in options]
        names[f"members_{number}"] = {id(member): member for each in enums for member in each}
        # Text may stand for an address, or for a member of an enum.
        usual = ("union", *(each for each in options if each in ("Symbol", "None")))
        test = quick_test(usual if "Symbol" in options or read else field.kind, "value") or "False"
        is_word = field.name.isidentifier() and not iskeyword(field.name)
        lines.append(
            f"value = message.{field.name}" if is_word else f"value = getattr(message, {field.name!r})"
        )
        is_shareable = f"isinstance(value, messages_{number}) and not value._may_hold_lists"
        is_member = f"id(value) in members_{number}"
        lines.append(f"if not ({test} or {is_shareable} or {is_member}): replace_{number}(message, value)")
    return compiled("\n    ".join(lines), "check", **names)


def _replace(name: str, convert: Check, message: Message, value: object) -> None:
    try:
        force_setattr(message, name, convert(value))
    except Invalid as error:
        raise MessageError(f"{type(message).__name__}.{name}{error.place()} {error}") from None


def _convert(options: list[Any], check: Check, read: Reader | None, value: object) -> Any:
    """What a field holds is a read-only copy, since a message never changes."""
    if isinstance(value, str):
        if "Symbol" in options:
            return as_symbol(value)
    elif options == ["str"] and (isinstance(value, Symbol) or is_subclass(value, Template)):
        return template_name(value)  # type: ignore[arg-type]
    return check(value) if read is None else read(check(value))
