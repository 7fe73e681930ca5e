"""What a world's templates say: what each one extends, its defaults and, if it is declared, the types of its fields."""

from __future__ import annotations

from collections.abc import Container, Mapping
from functools import cached_property
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.declarations import lineage_of
from gamestate.model.errors import SettingError
from gamestate.model.field_checks import Check, checker
from gamestate.model.field_types import UNDECLARED, FieldType, has_any
from gamestate.model.frozen import NO_SETTINGS, FrozenMap
from gamestate.model.references import has_references
from gamestate.model.template import unknown_field
from gamestate.model.values import (
    Invalid,
    check_name,
    freeze_setting,
    freeze_settings,
    named,
    sorted_map,
)
from gamestate.state.storage.lookups import Key, Lookup
from gamestate.state.storage.rows import BASES, FIELDS, SOURCES, TEMPLATE
from symbols.syntax import extends

_COMPOUND = ("list", "set", "dict", "dataclass", "recursive", "Grid", "Any", UNDECLARED)
PARTIAL = "hidden(settings)"
"""A view that leaves some settings out defines this template. No field is then required, and a step judges nothing."""


class Spec:
    """One template, with all that it has from those that it extends. `fields` is None if any setting is allowed."""

    def __init__(
        self,
        lineage: tuple[str, ...],
        defaults: FrozenMap,
        fields: dict[str, FieldType] | None,
        is_partial: bool,
    ) -> None:
        self.template, self.defaults, self.fields = lineage[0], defaults, fields
        self.lineage = lineage  # itself and all that it extends, the most specific first
        self.is_partial = is_partial
        self.bindings: dict[type, Any] = {}  # what makes its objects, for each class that it has been read as
        self.choices: dict[object, Any] = {}  # the same, where two classes of one name both fit
        declared = {} if fields is None or is_partial else fields
        self.required = [
            name for name, kind in declared.items() if name not in defaults and kind != UNDECLARED
        ]
        self._checks: dict[str, Check] = {}

    @cached_property
    def references(self) -> dict[str, FieldType]:
        """The fields that hold a `Ref`, at any depth."""
        return {name: kind for name, kind in (self.fields or {}).items() if has_references(kind)}

    def stored(self, address: object, name: str, value: object) -> Any:
        """The stored form of a setting. Raises `SettingError`."""
        if self.fields is None:
            return freeze_setting(address, name, value)
        if (check := self._checks.get(name)) is None:
            self.require_field(address, name)
            check = self._checks[name] = checker(self.fields[name], "data")
        try:
            return check(value)
        except Invalid as error:
            raise error.at(address, name) from None

    def stored_settings(self, address: object, settings: Mapping[str, object] | None) -> dict[str, Any]:
        if settings is None:
            return NO_SETTINGS
        if self.fields is None:
            return freeze_settings(address, settings) or NO_SETTINGS
        return {name: self.stored(address, name, value) for name, value in named(address, settings).items()}

    def stored_row(self, settings: Mapping[str, object] | None) -> dict[str, Any]:
        """The same for a row of a table. Its file has only text for an address, and lists for tuples and sets."""
        label, row = f"the row {self.template}", {}
        if self.fields is None or settings is None:
            return self.stored_settings(label, settings)
        for name, value in named(label, settings).items():
            self.require_field(label, name)
            try:
                row[name] = checker(self.fields[name], "json")(value)
            except Invalid as error:
                raise error.at(label, name) from None
        return row

    def own_settings(self, address: object, settings: Mapping[str, object] | None) -> dict[str, Any]:
        """The stored form of all of a record's own settings, which must include each field that has no default."""
        own = self.stored_settings(address, settings)
        self.require_complete(address, own)
        return own

    def require_complete(self, address: object, names: Container[str]) -> None:
        for name in self.required:
            if name not in names:
                raise SettingError(
                    f"{address}: {self.template} needs the field {name!r}, which has no default"
                )

    def require_field(self, address: object, name: str) -> None:
        if self.fields is not None and name not in self.fields:
            raise unknown_field(address, self.template, check_name(address, name), self.fields)


class Schema(dict[str, Spec]):
    """A `Spec` for each template, made when first needed. Versions share it until a template changes."""

    def __init__(self, metadata: dict[str, Any], same_classes: Schema | None = None) -> None:
        self.metadata = metadata  # a copy of the table's entries for which `is_schema_key` holds
        # The templates that have fields of their own, and the bases of those that have a BASES entry.
        self.declared: list[str] = same_classes.declared if same_classes is not None else self.names(FIELDS)
        self.bases: dict[str, tuple[str, ...]] = (
            {name: metadata[BASES + name] for name in self.names(BASES)}
            if same_classes is None
            else same_classes.bases
        )
        # The names of the fields that hold a `Ref` in any template.
        self.references: set[str] = (
            {
                n
                for name in self.declared
                for n, kind in metadata[FIELDS + name].items()
                if has_references(kind)
            }
            if same_classes is None
            else same_classes.references
        )
        self.old_names: dict[str, list[str]] = {}  # what `bindings.old_names` has found
        self.referring: dict[str, list[Any]] = {}  # what `referrers.columns_naming` has found
        self.fitting: set[object] = set()  # what `references._in_doubt` has found
        self.is_partial = TEMPLATE + PARTIAL in metadata
        self.queried: dict[type, Any] = {}  # the classes that `all` has found to fit
        self._families: dict[str, list[str]] = {}
        self.lookups: dict[tuple[str, ...], Lookup] = {}

    def with_meta(self, key: str, value: object) -> Schema:
        metadata = self.metadata | {key: value}
        if value is None:
            del metadata[key]
        return Schema(metadata, None if key.startswith((FIELDS, BASES)) else self)

    def names(self, prefix: str = TEMPLATE) -> list[str]:
        """The templates that have one kind of entry, in order. By default, all that are defined."""
        return sorted(key.removeprefix(prefix) for key in self.metadata if key.startswith(prefix))

    def is_a(self, template: str, other: str) -> bool:
        """Whether a template is the other, or extends it through its name or any base."""
        return other in self[template].lineage if self.bases else extends(template, other)

    def family(self, template: str) -> list[str]:
        """The defined templates that are this one or extend it."""
        if template not in self._families:
            self._families[template] = [name for name in self.names() if self.is_a(name, template)]
        return self._families[template]

    @cached_property
    def plain_fields(self) -> set[str]:
        """The names of the fields that hold no collection, in any template that declares them."""
        fields = [pair for name in self.declared for pair in self.metadata[FIELDS + name].items()]
        return {name for name, _ in fields} - {name for name, kind in fields if has_any(kind, *_COMPOUND)}

    def lookup(self, query: tuple[str, ...]) -> Lookup:
        """`query` is a template, in whose family it looks, and then the names of some settings."""
        if (lookup := self.lookups.get(query)) is None:
            template, names = query[0], query[1:]
            defaults = [(member, self[member].defaults) for member in self.family(template)]
            keys = [
                (member, Key(names, tuple([each.get(n, ABSENT) for n in names]))) for member, each in defaults
            ]
            lookup = self.lookups[query] = Lookup(keys)
        return lookup

    def __missing__(self, template: str) -> Spec:
        defaults: dict[str, Any] = {}
        fields, lineage = None, lineage_of(template, self.bases)
        for name in reversed(lineage):
            defaults |= self.metadata.get(TEMPLATE + name, ())
            if FIELDS + name in self.metadata:
                own = self.metadata[FIELDS + name].items()
                fields = (fields or {}) | {
                    n: UNDECLARED if kind[0] == UNDECLARED else kind for n, kind in own
                }
        spec = self[template] = Spec(lineage, sorted_map(defaults), fields, self.is_partial)
        return spec


def is_schema_key(key: str) -> bool:
    return key.startswith((TEMPLATE, FIELDS, BASES, SOURCES))
