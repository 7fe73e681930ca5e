"""Finds the class that a template's records are read as."""

import sys
from collections.abc import Mapping
from traceback import walk_stack
from typing import Any, TypeVar

from gamestate.model.absent import ABSENT
from gamestate.model.annotations import is_subclass
from gamestate.model.errors import SettingError, UpgradeError, WorldError
from gamestate.model.field_types import name_of
from gamestate.model.fields import SLOTS
from gamestate.model.template import Template, classes_declared, classes_for, constructor, resolved
from gamestate.model.values import same
from gamestate.state.storage.schema import Spec
from gamestate.state.storage.table import Table

T = TypeVar("T", bound=Template)


class Binding:
    """A class, with the defaults that one template gives its fields."""

    def __init__(self, kind: type[Template], spec: Spec) -> None:
        self.kind, self.make, self.classes_declared = kind, constructor(kind), classes_declared[0]
        self.names, self.fields = tuple(kind._fields), tuple(kind._fields.values())
        self.defaults: Mapping[str, Any] = spec.defaults
        self.values = [spec.defaults.get(name, ABSENT) for name in self.names]
        # Otherwise each object is filled a field at a time.
        self.fits_slots = len(self.names) <= SLOTS and not spec.is_partial
        self.is_as_stored = self.fits_slots and all(field.is_lazy or not field.read for field in self.fields)


def binding(table: Table, template: str, kind: type[Template], key: str = "") -> Binding:
    """That of the most specific class, from `kind` down."""
    spec = table.schema[template]
    try:
        found: Binding = spec.bindings[kind]
        if found.classes_declared == classes_declared[0]:
            return found
    except (KeyError, TypeError):
        pass
    if checked_class(kind)._template and kind._template not in spec.lineage:
        raise WorldError(f"{key} is a {template}, which is not a {kind.__name__}")
    # With no class given, one that the world does not declare would be another game's.
    declared = [name for name in spec.lineage if kind._template or name in (*table.schema.declared, "person")]
    found = spec.bindings[kind] = Binding(_fitting_class(spec, classes_for(kind, declared)), spec)
    return found


def checked_class(kind: Any) -> type[Template]:
    if not is_subclass(kind, Template):
        raise WorldError(f"a typed read takes a subclass of Template, not {kind!r:.200}")
    return kind  # type: ignore[no-any-return]


def _fitting_class(spec: Spec, candidates: list[type[Template]]) -> type[Template]:
    if not candidates:
        raise WorldError(f"no class has been declared for the template {spec.template}")
    # Reloading a game's code declares its classes again.
    candidates = [other for other in candidates if other._template == candidates[0]._template]
    errors = [_disagreement(spec, other) for other in candidates]
    if fitting := [other for other, error in zip(candidates, errors, strict=True) if not error]:
        # Another game's class may have the same name, and only some of the fields or other defaults.
        if len(fitting) == 1:
            return fitting[0]
        return max(
            fitting, key=lambda other: (len(other._fields), _has_defaults(other, spec), _is_callers(other))
        )
    raise UpgradeError(
        f"the class {candidates[0].__name__} does not fit this world's {spec.template}: {errors[0]}. "
        "Load the world with templates=[...], which brings it up to the classes. "
        "An upgrade step runs before that, so it reads with `find` and `setting`"
    )


def _is_callers(kind: type[Template]) -> bool:
    """Whether the code that is reading declares or imports it."""
    scopes = (frame.f_globals for frame, _ in walk_stack(sys._getframe()))
    return any(
        scope.get("__name__") == kind.__module__ or scope.get(kind.__name__) is kind for scope in scopes
    )


def _has_defaults(kind: type[Template], spec: Spec) -> bool:
    return same({name: spec.defaults[name] for name in kind._fields if name in spec.defaults}, kind._defaults)


def _disagreement(spec: Spec, kind: type[Template]) -> str | None:
    try:
        fields = resolved(kind)._fields
    except SettingError as error:
        return str(error)
    for name, field in fields.items():
        if spec.fields is None or name not in spec.fields:
            return f"the world does not declare the field {name!r}"
        if not same(spec.fields[name], field.kind):
            was, now = name_of(spec.fields[name]), name_of(field.kind)
            return f"the field {name!r} is {was} in the world, and {now if now != was else 'another'} in the class"
    return None
