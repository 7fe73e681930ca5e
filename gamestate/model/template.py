"""Templates as classes. An object of one is a record read through it, or the settings for a new record."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self, dataclass_transform

import msgspec

from gamestate.model.absent import ABSENT
from gamestate.model.annotations import annotations_of, default_of, field_types, remember_scope
from gamestate.model.editable import Parent, Reader
from gamestate.model.errors import SettingError
from gamestate.model.field_checks import Check, checker
from gamestate.model.field_hints import type_of
from gamestate.model.field_types import FieldType
from gamestate.model.grid import READ_ONLY
from gamestate.model.readers import reader
from gamestate.model.suggest import suggestion
from gamestate.model.values import Invalid, same
from symbols import Symbol
from symbols.symbol import printed_form, unchecked
from symbols.syntax import print_name

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_CLASS_VARIABLE = re.compile(r"(\w+\.)?ClassVar\b")


class FieldInfo(NamedTuple):
    kind: FieldType
    check: Check
    read: Reader | None


class Recorder(Protocol):
    """Takes the writes to a record, or raises if it is read-only."""

    def note(self, record: Any, name: str) -> None: ...


class ReadOnly(msgspec.Struct, frozen=True):
    reason: str

    def note(self, record: Any, name: str) -> None:
        raise SettingError(f"{record._label(name)[0]}: {name!r} cannot be changed, because {self.reason}")


class _Unmade:
    def note(self, record: Any, name: str) -> None:
        pass


_UNMADE = _Unmade()
_MADE = ReadOnly("a record has been made from this object: change that record, or make another object")


class RecordState(Parent):
    """What an object holds. Plain fields are read straight from its `__dict__`, or from its class's defaults.

    A reader fills one of these, which is quick since it has no `__setattr__`, and then gives it its class.
    """

    __slots__ = (
        "__dict__",
        "__weakref__",
        "_children",
        "_columns",
        "_key",
        "_made_as",
        "_recorder",
        "_values",
    )
    _key: str  # empty until it is in a world
    _made_as: str  # the template of the record that it is, or is a copy of; otherwise empty
    _values: dict[str, Any]  # its `__dict__`: its own settings, as they are stored
    _columns: dict[str, list[str]]  # for each field that its rule has written, the id at each write
    _recorder: Recorder


@dataclass_transform(kw_only_default=True, field_specifiers=(dataclasses.field,))
class Template(RecordState):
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

    __slots__ = ()
    _template: ClassVar[str] = ""
    _family: ClassVar[object] = object()  # replaced when a subclass is declared, so that it can key caches
    _declared: ClassVar[type[Template]]  # the class itself, unless it is a variant
    _own_defaults: ClassVar[dict[str, Any]] = {}
    # These are filled at first use, when forward references can be resolved.
    _fields: ClassVar[dict[str, FieldInfo]]
    _defaults: ClassVar[dict[str, Any]]
    _ints: ClassVar[frozenset[str]]
    _plain_checks: ClassVar[dict[str, Check]]  # for the fields that read as they are stored

    def __init_subclass__(
        cls, template: Symbol | str | None = None, _is_variant: bool = False, **options: Any
    ) -> None:
        super().__init_subclass__(**options)
        if _is_variant:
            return
        remember_scope(cls)
        name = print_name(_WORD_START.sub("_", cls.__name__).lower())
        base = _base_of(cls)._template
        cls._template = (
            printed_form(template) if template is not None else f"{base}({name})" if base else name
        )
        cls._declared, cls._own_defaults = cls, _given_defaults(cls)
        for ancestor in cls.__mro__:
            if issubclass(ancestor, Template):
                ancestor._family = object()

    @property
    def id(self) -> Symbol:
        """The record's address."""
        if not self._key:
            raise AttributeError(f"this {type(self).__name__} has no id: `make` gives a record that has one")
        return unchecked(self._key)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Template) or other._declared is not self._declared:
            return NotImplemented
        is_other_record = self._key and other._key and self._key != other._key
        return not is_other_record and self._defaults | self._values == other._defaults | other._values

    def __hash__(self) -> int:
        if not self._key:
            raise TypeError(f"a {type(self).__name__} that is in no world has no hash")
        return hash(self._key)

    def __repr__(self) -> str:
        fields = [f"{name}={getattr(self, name, ABSENT)!r}" for name in self._fields]
        return f"{type(self).__name__}({', '.join([f'id={self._key}', *fields] if self._key else fields)})"

    def __reduce__(self) -> tuple[Callable[..., Template], tuple[Any, ...]]:
        """A copy is in no world, and can be changed and made."""
        return _copied, (self._declared, self._defaults, self._made_as, self._values)

    def __copy__(self) -> Self:
        return _unmade(type(self), self._values.copy(), self._made_as)  # type: ignore[return-value]

    def _store(self, slot: str, value: Any) -> None:
        self._recorder.note(self, slot)
        self._values[slot] = value

    def _label(self, slot: str) -> tuple[object, str, list[Any]]:
        return self._key or type(self).__name__, slot, []

    def _assign(self, name: str, value: Any) -> None:
        if (field := self._fields.get(name)) is None:
            if getattr(getattr(type(self), name, None), "fset", None):  # a property of the game's own
                return object.__setattr__(self, name, value)
            raise unknown_field(self._label(name)[0], self._template, name, self._fields)
        if self._holds(name, value):
            return self._store(name, value._value)
        try:
            stored = field.check(value)
        except Invalid as error:
            raise error.at(self._label(name)[0], name) from None
        self._store(name, stored)
        return self._release(name)

    if not TYPE_CHECKING:  # which would take these to allow any field

        def __new__(cls, /, *positional, **values):
            return _unmade(cls, {})

        def __init__(self, /, *positional, **values):
            kind = type(self)
            if positional or not kind._template:
                raise SettingError(f"{kind.__name__} takes its fields by name, in a subclass of Template")
            for name, value in values.items():
                if name not in kind._fields:
                    raise unknown_field(kind.__name__, kind._template, name, kind._fields)
                self._assign(name, value)
            if missing := [
                name for name in kind._fields if name not in values and name not in kind._defaults
            ]:
                raise SettingError(f"{kind.__name__} needs the field {missing[0]!r}, which has no default")

        def __setattr__(self, name, value):
            # The most common write in a turn takes no call: a small int, to a field that the rule has written before.
            # Python compares constants below 2**30 fastest.
            if not (type(value) is int and name in self._ints and -999_999_999 < value < 999_999_999):
                if name not in (checks := self._plain_checks):
                    return self._assign(name, value)
                try:
                    value = checks[name](value)
                except Invalid as error:
                    raise error.at(self._label(name)[0], name) from None
            try:
                self._columns[name].append(self._key)
            except KeyError:
                self._recorder.note(self, name)
            self._values[name] = value
            return None

        def __delattr__(self, name):
            raise SettingError(
                f"{self._label(name)[0]}: a field cannot be deleted; Unset lets its default show"
            )


Template._declared = Template


def template_name(template: type[Template] | Symbol | str) -> str:
    """The text of a template, given as its class or as any spelling of it."""
    if isinstance(template, type) and issubclass(template, Template) and template._template:
        return template._template
    return printed_form(template)  # type: ignore[arg-type]


def unknown_field(address: object, template: str, name: str, fields: Mapping[str, Any]) -> SettingError:
    hint = suggestion(name, fields) or (f"; it has {', '.join(fields)}" if fields else "")
    return SettingError(f"{address}: {template} has no field {name!r:.200}{hint}")


def resolved(kind: type[Template]) -> type[Template]:
    """The class, with its fields worked out."""
    if "_fields" not in vars(kind):
        _resolve(kind)
    return kind


def classes_for(kind: type[Template], lineage: Sequence[str]) -> list[type[Template]]:
    """The classes of these templates, from `kind` down: in their order, and then the newest first."""
    found = [kind]
    for other in found:
        found += [
            sub for sub in reversed(other.__subclasses__()) if sub._declared is sub and sub not in found
        ]
    return sorted((c for c in found if c._template in lineage), key=lambda c: lineage.index(c._template))


def with_defaults(kind: type[Template], defaults: Mapping[str, Any]) -> type[Template]:
    """The class or, where a world has other defaults than it does, a variant that reads those."""
    defaults = {name: defaults[name] for name in resolved(kind)._fields if name in defaults}
    if same(defaults, kind._defaults):
        return kind
    plain = {name: value for name, value in defaults.items() if kind._fields[name].read is None}
    names = {"_fields": kind._fields, "_defaults": defaults, "__module__": kind.__module__, "__slots__": ()}
    return type(kind)(kind.__name__, (kind,), plain | names, _is_variant=True)  # type: ignore[misc,no-any-return]


def template_of(record: Template) -> str:
    """The template of a record that is made from this object."""
    return record._made_as or record._template


def settings_for_making(record: Template) -> dict[str, Any]:
    """An object's settings. It is then read-only, since a later change would not reach the new record."""
    if record._recorder is _UNMADE:
        object.__setattr__(record, "_recorder", _MADE)
    return record._values.copy()


def _copied(kind: type[Template], defaults: dict[str, Any], made_as: str, values: dict[str, Any]) -> Template:
    return _unmade(with_defaults(kind, defaults), values, made_as)


def _unmade(kind: type[Template], values: dict[str, Any], made_as: str = "") -> Template:
    record = object.__new__(resolved(kind))
    state = {
        "__dict__": values,
        "_values": values,
        "_key": "",
        "_made_as": made_as,
        "_columns": {},
        "_children": None,
        "_recorder": _UNMADE,
    }
    for name, value in state.items():
        object.__setattr__(record, name, value)
    return record


def _base_of(kind: type[Template]) -> type[Template]:
    return next((base for base in kind.__bases__ if issubclass(base, Template)), Template)


def _own_fields(kind: type) -> list[str]:
    hints = annotations_of(kind) if kind not in (Template, RecordState, Parent) else {}
    texts = {name: getattr(hint, "__forward_arg__", hint) for name, hint in hints.items()}
    return [name for name, text in texts.items() if not _CLASS_VARIABLE.match(str(text))]


def _given_defaults(kind: type[Template]) -> dict[str, Any]:
    """The defaults in a class's own body. Its fields' attributes will replace them."""
    names = [name for base in kind.__mro__ for name in _own_fields(base)]
    for name, member in vars(kind).items():
        if isinstance(member, cached_property):
            raise SettingError(
                f"{kind.__name__}.{name}: a record holds only its fields, so use a plain property"
            )
    for name in _own_fields(kind):
        if name == "id" or name.startswith("_"):
            raise SettingError(
                f"{kind.__name__}.{name}: a field is not called `id`, and does not start with `_`"
            )
    return {name: vars(kind)[name] for name in names if name in vars(kind)}


def _resolve(kind: type[Template]) -> None:
    names = dict.fromkeys(name for base in reversed(kind.__mro__) for name in _own_fields(base))
    if "__dataclass_fields__" in vars(kind):
        raise SettingError(f"{kind.__name__} is a template, which needs no @dataclass: take that away")
    fields, defaults = {}, {}
    for name in names:
        try:
            annotation = field_types(kind, [name])[name]
            field_type = type_of(annotation)
            fields[name] = FieldInfo(field_type, checker(field_type, False), reader(annotation))
            if (default := _default(kind, name)) is not ABSENT:
                defaults[name] = fields[name].check(default)
        except Invalid as error:
            raise error.at(kind.__name__, name) from None
        except NameError as error:
            raise SettingError(f"{kind.__name__}.{name} has a type that cannot be found: {error}") from None
    for name, field in fields.items():
        if field.read is not None:
            setattr(kind, name, _Converted(name, field.read))
        elif name in defaults:
            setattr(kind, name, defaults[name])
    kind._defaults, kind._ints = defaults, frozenset(name for name in fields if fields[name].kind == "int")
    kind._plain_checks = {name: field.check for name, field in fields.items() if field.read is None}
    kind._fields = fields


def _default(kind: type[Template], name: str) -> Any:
    given = (vars(base).get("_own_defaults", vars(base)) for base in kind.__mro__ if base is not Template)
    default = next((defaults[name] for defaults in given if name in defaults), ABSENT)
    return default_of(default) if isinstance(default, dataclasses.Field) else default


class _Converted(msgspec.Struct):
    """The attribute for a field that reads as something other than what is stored."""

    name: str
    read: Reader

    def __get__(self, record: Template | None, kind: type[Template]) -> Any:
        stored = ABSENT if record is None else record._values.get(self.name, ABSENT)
        if stored is ABSENT and (stored := kind._defaults.get(self.name, ABSENT)) is ABSENT:
            raise AttributeError(f"{kind.__name__}.{self.name} has no value")
        return (
            self.read(stored, READ_ONLY, None)
            if record is None
            else record._child(self.name, stored, self.read)
        )

    def __set__(self, record: Template, value: Any) -> None:
        record._assign(self.name, value)


class Person(Template):
    """The template `person`. Subclass it to give a person fields."""
