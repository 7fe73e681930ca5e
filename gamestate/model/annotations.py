"""The types of a class's fields, resolved at first use with the names that its declaration could see."""

import dataclasses
import inspect
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, Final, Union, get_args, get_origin, get_type_hints

from gamestate.model.absent import ABSENT
from symbols import Symbol

_SCOPE = "_declaring_scope"
# Linters move an import that only annotations use under TYPE_CHECKING.
_ALWAYS_KNOWN = {"Symbol": Symbol, "Address": Symbol}


def remember_scope(cls: type) -> None:
    """Call this while the class is being made. A function's own names are gone by the time they are needed."""
    frame = sys._getframe(1)
    while frame.f_code.co_name in ("__init_subclass__", "__new__", "__init__") and frame.f_back:
        frame = frame.f_back
    local = {} if frame.f_locals is frame.f_globals else dict(frame.f_locals)
    # A mixin, a dataclass or a NamedTuple that the same function declared cannot do this for itself.
    prefix = f"{frame.f_code.co_qualname}.<locals>."
    for other in local.values():
        if isinstance(other, type) and other.__qualname__.startswith(prefix) and _SCOPE not in vars(other):
            with suppress(AttributeError, TypeError):
                setattr(other, _SCOPE, (frame.f_globals, local))
    setattr(cls, _SCOPE, (frame.f_globals, local))


def field_types(cls: type, names: Collection[str]) -> dict[str, Any]:
    """Raises `NameError` for a type that cannot be found."""
    types: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        if own := {name: hint for name, hint in annotations_of(base).items() if name in names}:
            module, local = vars(base).get(_SCOPE) or (vars(sys.modules[base.__module__]), {})
            scope = {**_ALWAYS_KNOWN, **module, **local, base.__name__: base}
            types |= get_type_hints(SimpleNamespace(__annotations__=own), scope, include_extras=True)
    return types


def alternatives(annotation: Any) -> tuple[Any, ...]:
    """The members of a union, or the one type given. Any other name for `Symbol` is seen through."""
    origin = get_origin(annotation)
    if origin in (Union, UnionType):
        return tuple(option for member in get_args(annotation) for option in alternatives(member))
    if origin in (Annotated, Final):
        inner = get_args(annotation)[0]
    else:  # a NewType, or a `type` statement's alias
        inner = getattr(annotation, "__supertype__", None) or getattr(annotation, "__value__", None)
    return options if inner and Symbol in (options := alternatives(inner)) else (annotation,)


def _unwrapped(annotation: Any) -> Any:
    """The type that an alias, a NewType, `Annotated` or `Final` stands for."""
    while True:
        if get_origin(annotation) in (Annotated, Final):
            annotation = get_args(annotation)[0]
        elif inner := getattr(annotation, "__supertype__", None) or getattr(annotation, "__value__", None):
            annotation = inner
        else:
            return NoneType if annotation is None else annotation


def members_of(annotation: Any) -> list[Any]:
    """The members of a union, or the one type given."""
    annotation = _unwrapped(annotation)
    if get_origin(annotation) in (Union, UnionType):
        return [member for option in get_args(annotation) for member in members_of(option)]
    return [annotation]


def parts_of(record: Any) -> dict[str, Any]:
    """The fields of a NamedTuple or a dataclass, with their annotations."""
    names = getattr(record, "_fields", None) or [
        field.name for field in dataclasses.fields(record) if field.init
    ]
    types = field_types(record, names)
    return {name: types.get(name, Any) for name in names}


def values_of(record: Any) -> dict[str, Any]:
    """What a dataclass was made from."""
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record) if field.init}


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
