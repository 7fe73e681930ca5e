"""The types of a class's fields, resolved at first use with the names that its declaration could see."""

import dataclasses
import inspect
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Final,
    NotRequired,
    Required,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from gamestate.model.absent import ABSENT
from gamestate.model.ref import Cascade, Ref
from symbols import Symbol

_SCOPE = "_declaring_scope"
# Linters move an import that only annotations use under TYPE_CHECKING.
_ALWAYS_KNOWN = {"Symbol": Symbol, "Address": Symbol, "Ref": Ref, "Cascade": Cascade}


def remember_scope(cls: type) -> None:
    """Call this while the class is being made. A function's own names are gone by the time they are needed."""
    frame = sys._getframe(1)
    while frame.f_code.co_name in ("__init_subclass__", "__new__", "__init__", "_declare") and frame.f_back:
        frame = frame.f_back
    local = {} if frame.f_locals is frame.f_globals else dict(frame.f_locals)
    # A mixin, a dataclass or a NamedTuple that the same function declared cannot do this for itself.
    prefix = f"{frame.f_code.co_qualname}.<locals>."
    for other in local.values():
        if isinstance(other, type) and other.__qualname__.startswith(prefix) and _SCOPE not in vars(other):
            with suppress(AttributeError, TypeError):
                setattr(other, _SCOPE, (frame.f_globals, local))
    setattr(cls, _SCOPE, (frame.f_globals, local))


def file_of(cls: type) -> str | None:
    """That of the module in which a class with a remembered scope was declared."""
    names = getattr(cls, _SCOPE)[0]
    return names.get("__file__") if names.get("__name__") == cls.__module__ else None


def field_types(cls: type, names: Collection[str]) -> dict[str, Any]:
    """Raises `NameError` for a type that cannot be found."""
    types: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        if own := {name: hint for name, hint in annotations_of(base).items() if name in names}:
            module, local = vars(base).get(_SCOPE) or (vars(sys.modules[base.__module__]), {})
            # The class's own names, such as a nested enum, but not the defaults of its fields.
            inner = {name: value for name, value in vars(base).items() if name not in annotations_of(base)}
            inner = {name: value for name, value in inner.items() if _may_be_a_type(value)}
            inner |= {each.__name__: each for each in getattr(base, "__type_params__", ())}
            scope = {**_ALWAYS_KNOWN, **module, **local, base.__name__: base, **inner}
            # With two scopes, typing reuses no earlier value of a forward reference.
            types |= get_type_hints(
                type("Hints", (), {"__annotations__": own}), scope, {}, include_extras=True
            )
    return types


def _may_be_a_type(value: object) -> bool:
    return isinstance(value, type) or type(value).__module__ in ("typing", "types")


def members_of(annotation: Any, notes: tuple[Any, ...] = ()) -> list[tuple[Any, tuple[Any, ...]]]:
    """The members of a union, or the one type given, each with what `Annotated` says of it.

    It sees through an alias, a NewType, a type variable and `Final`. `Ref[T]` is a `Symbol` with that note.
    """
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return [member for option in arguments for member in members_of(option, notes)]
    if origin in (Annotated, Final, Required, NotRequired):
        return members_of(arguments[0], notes + arguments[1:])
    if Ref in (origin, annotation):
        return [(Symbol, (*notes, Ref[kind])) for kind in alternatives(*arguments or [Any])]  # type: ignore[valid-type]
    if isinstance(annotation, TypeVar):
        return members_of(annotation.__bound__ or Any, notes)
    if hasattr(alias := origin or annotation, "__value__"):  # from a `type` statement
        return members_of(_applied(alias.__value__, alias.__type_params__, arguments), notes)
    if hasattr(annotation, "__supertype__"):
        return members_of(annotation.__supertype__, notes)
    return [(NoneType if annotation is None else annotation, notes)]


def alternatives(annotation: Any) -> tuple[Any, ...]:
    """The same without the notes."""
    return tuple(member for member, _ in members_of(annotation))


def parts_of(annotation: Any) -> dict[str, Any]:
    """The fields of a NamedTuple, a dataclass or a TypedDict, with their annotations."""
    record = get_origin(annotation) or annotation
    if is_typeddict(record):
        names = list(annotations_of(record))
    else:
        names = getattr(record, "_fields", None) or [field.name for field in dataclasses.fields(record)]
    types, variables = field_types(record, names), getattr(record, "__parameters__", ())
    return {name: _applied(types.get(name, Any), variables, get_args(annotation)) for name in names}


def _applied(annotation: Any, variables: tuple[Any, ...], arguments: tuple[Any, ...]) -> Any:
    """An annotation with arguments in place of type variables."""
    given = dict(zip(variables, arguments, strict=False))
    if isinstance(annotation, TypeVar):
        return given.get(annotation, annotation)
    free = getattr(annotation, "__parameters__", ()) if given and get_origin(annotation) else ()
    return annotation[tuple(given.get(each, each) for each in free)] if free else annotation


def values_of(record: Any) -> dict[str, Any]:
    """A dataclass's fields. One that was never set is ABSENT."""
    kind: Any = type(record)
    return {name: getattr(record, name, ABSENT) for name in _field_names(kind)}


@lru_cache(maxsize=1024)
def _field_names(kind: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def default_of(field: "dataclasses.Field[Any]") -> Any:
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return ABSENT if field.default is dataclasses.MISSING else field.default


def is_subclass(annotation: Any, base: type) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, base)


def annotations_of(cls: type) -> Mapping[str, Any]:
    if sys.version_info >= (3, 14):
        from annotationlib import Format, get_annotations

        return get_annotations(cls, format=Format.FORWARDREF)
    return inspect.get_annotations(cls)
