"""Templates as classes. An object of one is a record read through it, or the settings for a new record."""

from __future__ import annotations

import dataclasses
import re
import sys
from abc import update_abstractmethods
from collections.abc import Callable, Mapping, Sequence
from types import MemberDescriptorType
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, dataclass_transform

import msgspec
from msgspec.structs import force_setattr

from gamestate.model.absent import ABSENT
from gamestate.model.annotations import remember_scope
from gamestate.model.errors import SettingError
from gamestate.model.fields import SLOTS, Field, fields_and_defaults, given_defaults
from gamestate.model.live import LiveValues, Writes, label, make_read_only
from gamestate.model.ref import Ref
from gamestate.model.sets import SortedView
from gamestate.model.setters import setter
from gamestate.model.suggest import suggestion
from gamestate.model.values import Invalid
from symbols import Symbol
from symbols.symbol import printed_form, unchecked
from symbols.syntax import print_name

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_MADE = "a record has been made from this object: change that record, or make another object"
# msgspec would refuse these in a class's body, or take them for fields of its own.
_KEPT_FROM_MSGSPEC = (
    "__annotations__",
    "__annotate__",
    "__annotate_func__",
    "__init__",
    "__new__",
    "__slots__",
)

classes_declared = [0]  # how many so far, so that a cache can tell that there is another

# Every template has the same slots, so that any two can be bases of one class. msgspec fills them at C speed.
_Slots: Any = msgspec.defstruct(
    "_Slots",
    ["_key", "_made_as", "_writes", "_source", *[(f"_{number}", Any, None) for number in range(SLOTS)]],
    module=__name__,
    eq=False,
    dict=True,
    weakref=True,
)


class _TemplateType(msgspec.StructMeta, type(Protocol)):  # type: ignore[misc]
    """Lets a class be written as any other is, though its objects are msgspec's."""

    __instancecheck__, __subclasscheck__ = type.__instancecheck__, type.__subclasscheck__
    __match_args__ = ()  # msgspec's is read-only, which would hide the error for a stray @dataclass

    # msgspec's would list the slots. In Python 3.14, an annotation here would hide those of the classes.
    __signature__ = None  # type: ignore[assignment]

    def __new__(mcs, name: str, bases: tuple[type, ...], body: dict[str, Any], **options: Any) -> Any:
        body = {"__module__": sys._getframe(1).f_globals.get("__name__"), **body}  # for a call of type()
        kept = {key: body[key] for key in _KEPT_FROM_MSGSPEC if key in body}
        # msgspec refuses some bases, and would call their __init_subclass__ before the class is complete.
        cls: Any = super().__new__(mcs, name, (_Slots,), {key: body[key] for key in body if key not in kept})
        for key, value in kept.items():
            setattr(cls, key.replace("_func", ""), staticmethod(value) if key == "__new__" else value)
        if bases != (_Slots,):
            cls.__bases__ = bases
            update_abstractmethods(cls)
            _declare(cls, options.pop("template", None))
            super(cls, cls).__init_subclass__(**options)
        return cls

    def __init__(cls, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments)

    def __call__(cls: Any, /, *positional: Any, **values: Any) -> Any:
        record = unmade(cls, resolved(cls)._defaults, "", {})
        record.__init__(*positional, **values)  # type: ignore[misc]
        return record

    def __getattribute__(cls, name: str) -> Any:
        """On the class, a field reads as its default."""
        if name == "__post_init__":  # which msgspec would call each time that a record is read
            raise AttributeError(name)
        found = type.__getattribute__(cls, name)
        if name[0] == "_" or type(found) not in (MemberDescriptorType, _Lazy):
            return found
        kind = resolved(cls)
        if name not in kind._defaults:
            raise AttributeError(f"{kind.__name__}.{name} has no default")
        read = kind._fields[name].read
        return read(kind._defaults[name]) if read else kind._defaults[name]


if TYPE_CHECKING:

    class _Base: ...

    _options: dict[str, Any] = {}
else:
    _Base, _options = _Slots, {"metaclass": _TemplateType}


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(dataclasses.field,))
class Template(_Base, **_options):
    """Subclass this to declare a template. Its name is the class's in snake case, after that of its base.

    >>> class Monster(Template):
    ...     pos: tuple[int, int]
    ...     hp: int = 10
    >>> class CaveTroll(Monster):
    ...     hp: int = 16
    >>> template_name(CaveTroll), CaveTroll(pos=(1, 2))
    ('monster(cave_troll)', CaveTroll(pos=(1, 2), hp=16))

    `class Save(Template, template="game")` gives the name outright.
    """

    _template: ClassVar[str] = ""
    _own_defaults: ClassVar[dict[str, Any]] = {}
    # These are filled at first use, when forward references can be resolved.
    _fields: ClassVar[dict[str, Field]]
    _defaults: ClassVar[dict[str, Any]]

    if TYPE_CHECKING:
        _key: str  # empty until it is in a world
        _made_as: str  # the template of the record that it is, or is a copy of; otherwise empty
        _writes: Writes  # its source's
        _source: Any  # a `LiveValues` or a `ReadOnly`

        def __init_subclass__(cls, template: Symbol | str | None = None) -> None: ...

    @property
    def id(self) -> Ref[Self]:
        """The record's address."""
        if not self._key:
            raise AttributeError(f"this {type(self).__name__} has no id: `make` gives a record that has one")
        return unchecked(self._key)  # type: ignore[return-value]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Template) or type(other) is not type(self):
            return NotImplemented
        if self._key and other._key and self._key != other._key:
            return False
        return self is other or _values(self) == _values(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        if not self._key:
            raise TypeError(f"a {type(self).__name__} that is in no world has no hash")
        return hash(self._key)

    def __repr__(self) -> str:
        fields = [f"{name}={value!r}" for name, value in _values(self).items()]
        return f"{type(self).__name__}({', '.join([f'id={self._key}', *fields] if self._key else fields)})"

    def __rich_repr__(self) -> Any:
        return [*[("id", self._key)] * bool(self._key), *_values(self).items()]

    def __reduce__(self) -> tuple[Callable[..., Template], tuple[Any, ...]]:
        """A copy is in no world, and can be changed and made."""
        own = self._source.own(self)
        defaults = {name: value for name, value in stored_values(self).items() if name not in own}
        return unmade, (type(self), defaults, self._made_as, own)

    def __copy__(self) -> Self:
        make, arguments = self.__reduce__()
        return make(*arguments)  # type: ignore[return-value]

    def __replace__(self, **values: Any) -> Self:
        copy = self.__copy__()
        for name, value in values.items():
            setattr(copy, name, value)
        return copy

    if not TYPE_CHECKING:  # which would take these to allow any field

        def __init__(self, /, *positional, **values):
            if positional or not self._template:
                raise SettingError(
                    f"{type(self).__name__} takes its fields by name, in a subclass of Template"
                )
            for name, value in values.items():
                if name not in self._fields:
                    raise unknown_field(type(self).__name__, self._template, name, self._fields)
                setattr(self, name, value)
            for name in self._fields:
                if name not in values and name not in self._defaults:
                    raise SettingError(
                        f"{type(self).__name__} needs the field {name!r}, which has no default"
                    )

        def __delattr__(self, name):
            raise SettingError(f"{label(self)}: a field cannot be deleted; Unset lets its default show")


class _Lazy(msgspec.Struct):
    """The attribute for a field that has no slot of its name. Once read, its value is in the object's `__dict__`."""

    field: Field

    def __get__(self, record: Template | None, kind: type[Template]) -> Any:
        if record is None:
            return self
        field = self.field
        if not field.is_lazy or (stored := getattr(record, field.slot, ABSENT)) is ABSENT:
            raise AttributeError(f"{label(record)} has no value for {field.name!r}")
        value = record._source.read(record, field, stored)
        if type(value) is not SortedView:  # the source must see whether the rule still has one
            record.__dict__[field.name] = value
        return value


def template_name(template: type[Template] | Symbol | str) -> str:
    """The text of a template, given as its class or as any spelling of it."""
    if isinstance(template, _TemplateType) and template._template:
        return template._template
    return printed_form(template)  # type: ignore[arg-type]


def unknown_field(address: object, template: str, name: str, fields: Mapping[str, Any]) -> SettingError:
    hint = suggestion(name, fields) or (f"; it has {', '.join(fields)}" if fields else "")
    return SettingError(f"{address}: {template} has no field {name!r:.200}{hint}")


def resolved(kind: type[Template]) -> type[Template]:
    """The class, with its fields worked out."""
    if "_fields" not in vars(kind):
        fields, kind._defaults = fields_and_defaults(kind)
        for name, field in fields.items():
            setattr(
                kind, name, _Lazy(field) if field.is_lazy or field.slot == name else vars(_Slots)[field.slot]
            )
        kind.__setattr__ = setter(fields.values(), _assign)  # type: ignore[method-assign]
        kind._fields = fields
    return kind


def constructor(kind: type[Template]) -> Callable[..., Any]:
    """It takes an id, a template, a source's writes, that source, and what the first slots hold. It checks nothing."""
    return msgspec.StructMeta.__call__.__get__(kind)  # type: ignore[no-any-return]


def fill(record: Any, defaults: Mapping[str, Any], own: Mapping[str, Any]) -> None:
    """Give an object these stored values. A field that has neither is left with none."""
    for name, field in record._fields.items():
        stored = own[name] if name in own else defaults.get(name, ABSENT)
        if stored is not ABSENT or field.is_lazy:
            force_setattr(record, field.slot, field.in_slot(stored))
        elif hasattr(record, field.slot):
            _Slots.__delattr__(record, field.slot)


def stored_values(record: Template) -> dict[str, Any]:
    """What an object's fields held when it was last checked."""
    slots = ((field, getattr(record, field.slot, ABSENT)) for field in record._fields.values())
    return {f.name: value if f.is_lazy else f.check(value) for f, value in slots if value is not ABSENT}


def unmade(
    kind: type[Template], defaults: Mapping[str, Any], made_as: str, own: Mapping[str, Any]
) -> Template:
    source = LiveValues()
    record: Template = constructor(resolved(kind))("", made_as, source.writes, source)
    fill(record, defaults, own)
    for name, value in own.items():
        source.writes[name][""] = value
    return record


def classes_for(kind: type[Template], lineage: Sequence[str] | None = None) -> list[type[Template]]:
    """The classes of these templates or of any, from `kind` down: in their order, and then the newest first."""
    found = [kind]
    for other in found:
        found += [sub for sub in reversed(other.__subclasses__()) if sub not in found]
    if lineage is None:
        return found
    return sorted((c for c in found if c._template in lineage), key=lambda c: lineage.index(c._template))


def template_of(record: Template) -> str:
    """The template of a record that is made from this object."""
    return record._made_as or record._template


def settings_for_making(record: Template) -> dict[str, Any]:
    """An object's settings. It is then read-only, since a later change would not reach the new record."""
    source = record._source
    own: dict[str, Any] = source.own(record)
    if type(source) is LiveValues:
        source.release_all()
        make_read_only(record, _MADE, lambda made: own)
    return own.copy()


def _declare(cls: type[Template], template: Symbol | str | None) -> None:
    remember_scope(cls)
    name = print_name(_WORD_START.sub("_", cls.__name__).lower())
    base = next(base for base in cls.__bases__ if issubclass(base, Template))._template
    cls._template = printed_form(template) if template is not None else f"{base}({name})" if base else name
    cls._own_defaults = given_defaults(cls)
    classes_declared[0] += 1


def _assign(record: Any, name: str, value: Any) -> None:
    if (field := record._fields.get(name)) is None:
        if getattr(getattr(type(record), name, None), "fset", None):  # a property of the game's own
            return force_setattr(record, name, value)
        raise unknown_field(label(record), record._template, name, record._fields)
    parts: list[Any] = []
    if type(value) is SortedView:
        value = value.items
    try:
        stored = field.update(value, getattr(record, field.slot, None), parts)
        record._writes[name][record._key] = stored
    except Invalid as error:
        raise error.at(label(record), name) from None
    except KeyError:
        record._source.refuse(record, name)
    if not field.is_lazy:
        return force_setattr(record, field.slot, field.in_slot(stored))
    force_setattr(record, field.slot, stored)
    return record._source.assigned(record, field, value, parts)  # type: ignore[no-any-return]


def _values(record: Template) -> dict[str, Any]:
    return {name: getattr(record, name, ABSENT) for name in record._fields}


class Person(Template):
    """The template `person`. Subclass it to give a person fields."""
