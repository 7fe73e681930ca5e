"""Writes a template to a draft: from its class, from a table's row, or from a `Define` in play."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from gamestate.model.absent import ABSENT
from gamestate.model.commands import Define
from gamestate.model.declarations import Declaration, declarations, is_one_definition, name_clash
from gamestate.model.errors import SettingError, UpgradeError, WorldError
from gamestate.model.frozen import NO_SETTINGS
from gamestate.model.suggest import suggestion
from gamestate.model.template import Template, classes_for, template_name, template_of
from gamestate.model.values import freeze_metadata, same, sorted_map
from gamestate.state.editing.draft import Draft
from gamestate.state.metadata.defaults import Defaults, Settings, defaults_of
from gamestate.state.queries import bindings
from gamestate.state.storage.rows import BASES, FIELDS, TEMPLATE
from gamestate.state.storage.schema import Schema
from symbols import Symbol
from symbols.syntax import cached_heads


def put_entries(draft: Draft, entries: Mapping[str, Any]) -> None:
    """Write those that differ, so that a draft which agrees already stays unwritten."""
    for key, value in entries.items():
        if not same(value, draft.schema.metadata.get(key)):
            draft.put(key, value)


def put_defaults(draft: Draft, template: str, defaults: Defaults) -> None:
    put_entries(draft, defaults.entries(template, FIELDS + template in draft.schema.metadata))


def put_fields(draft: Draft, template: str, fields: Mapping[str, Any]) -> None:
    """Give a template its own fields. Its defaults keep their sources."""
    entries = defaults_of(draft.schema.metadata, template).entries(template, True)
    put_entries(draft, entries | {FIELDS + template: freeze_metadata("fields", sorted_map(fields))})


def declare(
    draft: Draft, template: str, fields: Mapping[str, Any], settings: Settings | None, bases: Sequence[str]
) -> None:
    """Give a template what its class says. Nothing else is checked against its fields."""
    defaults = defaults_of(draft.schema.metadata, template)
    if draft.schema[template].fields is None:  # its row did the work of a class
        defaults = replace(defaults, row=NO_SETTINGS)
    put_fields(draft, template, fields)
    put_entries(draft, {BASES + template: tuple(bases) or None})
    put_defaults(
        draft,
        template,
        replace(defaults, of_class=draft.schema[template].stored_settings(template, settings)),
    )


def put_row(draft: Draft, template: str, settings: Settings | None, keeps_others: bool = False) -> None:
    """Replace a template's row."""
    defaults, row = defaults_of(draft.schema.metadata, template), draft.schema[template].stored_row(settings)
    put_defaults(draft, template, replace(defaults, row={**defaults.row, **row} if keeps_others else row))


def define(draft: Draft, template: str, settings: Settings | None) -> None:
    """Give defaults in play. A declared template keeps its others."""
    spec, defaults = draft.schema[template], defaults_of(draft.schema.metadata, template)
    others = dict.fromkeys(defaults.row, ABSENT) if spec.fields is None else defaults.played
    put_defaults(
        draft, template, replace(defaults, played={**others, **spec.stored_settings(template, settings)})
    )
    recheck_subclasses(draft, template)


def define_in_code(draft: Draft, template: str, settings: Settings | None) -> None:
    """The same from an upgrade step. It writes the row, which a load may replace."""
    spec, old = draft.schema[template], defaults_of(draft.schema.metadata, template)
    given = spec.stored_row(settings)
    kept = old.mapped(
        lambda source: {n: v for n, v in source.items() if spec.fields is not None and n not in given}
    )
    put_defaults(draft, template, replace(kept, of_class=old.of_class, row={**kept.row, **given}))
    recheck_subclasses(draft, template)


def recheck_subclasses(draft: Draft, template: str) -> None:
    """A subclass may give a field another type, which a new default has to fit too."""
    if any(name != template and draft.schema.is_a(name, template) for name in draft.schema.declared):
        draft.recheck(TEMPLATE + template)


def conform_defaults(draft: Draft, template: str) -> None:
    """Store a template's defaults as the types that its fields have now."""
    if (spec := draft.schema[template]).fields is not None:
        put_defaults(draft, template, defaults_of(draft.schema.metadata, template).mapped(spec.stored_row))


def require_known_head(schema: Schema, template: str) -> None:
    """Refuse a row whose name misspells that of a class which has all its keys. It would allow any setting."""
    heads, keys = cached_heads(template), schema[template].defaults.keys()
    if (
        keys
        and schema[template].fields is None
        and not any(TEMPLATE + h in schema.metadata for h in heads[1:])
    ):
        fitting = (name for name in schema.declared if keys <= (schema[name].fields or {}).keys())
        if heads[1:] and (hint := suggestion(heads[1], fitting)):
            raise WorldError(f"the row {template} extends {heads[1]}, which is not defined{hint}")


def declaring(draft: Draft, kind: type[Template]) -> list[Define]:
    """The commands that declare a class and its bases, for those that the world lacks."""
    defines, metadata = [], draft.schema.metadata
    for declarer, declared in declarations(kind).items():
        defaults = metadata.get(TEMPLATE + declared.template)
        if defaults is None or (declared.fields is not None and FIELDS + declared.template not in metadata):
            played = defaults_of(metadata, declared.template).played
            for name, value in (defaults or {}).items():
                if name not in played and not same(value, declared.defaults.get(name, ABSENT)):
                    raise UpgradeError(
                        f"this world's {declared.template} has a default for {name!r} that the class {kind.__name__} "
                        "would replace. Load the world with templates=[...], or give the default in the class"
                    )
            defines.append(
                Define(declared.template, declared.defaults, declared.fields, declared.bases or None)
            )
            draft.classes()[declared.template] = declarer, draft.checked_by
        else:
            require_own_template(draft, declarer)
    return defines


def declaration_in(schema: Schema, template: str) -> Declaration:
    metadata = schema.metadata
    defaults = sorted_map(defaults_of(metadata, template).of_class)
    return Declaration(template, metadata.get(FIELDS + template), defaults, schema.bases.get(template, ()))


def making(
    draft: Draft, record: Template, template: type[Template] | Symbol | str | None
) -> tuple[list[Define], str]:
    """The commands that must come before a record is made from an object, and the record's template."""
    bindings.require_not_renamed(draft, record._template)
    if template is None:
        return declaring(draft, type(record)), template_of(record)
    name = template_name(template)
    if isinstance(template, type) and issubclass(template, type(record)):
        return declaring(draft, template), name
    if not isinstance(template, type) and name != record._template and draft.get(TEMPLATE + name) is None:
        raise WorldError(draft.undefined(name))
    require_extends(draft.schema, name, record._template)
    return declaring(draft, type(record)), name


def require_extends(schema: Schema, template: str, base: str) -> None:
    if not schema.is_a(template, base):
        raise WorldError(f"the template {template} does not extend {base}, which is what is being made")


def require_own_template(draft: Draft, kind: type[Template]) -> None:
    """Refuse a class whose template has been made from another class, other than under other rules.

    A save names no classes. Its defaults may be older than its class's, but not those of another class.
    """
    if kind.__module__ == bindings.__name__:  # it stands in for a class that is not imported
        return
    schema, classes, rules = draft.schema, draft.classes(), draft.checked_by
    known, by = classes.setdefault(kind._template, (kind, rules))
    if by is not None and by is not rules:
        classes[kind._template] = kind, rules
    elif known is not kind and not is_one_definition(known, kind):
        raise name_clash(known, kind)
    declared = declarations(kind)[kind]
    if declared.fields is None or same(schema.metadata.get(TEMPLATE + kind._template), declared.defaults):
        return
    stored = declaration_in(schema, kind._template)
    for other in () if stored == declared else classes_for(Template, (kind._template,)):
        with suppress(SettingError):  # a class from a load that failed
            if not is_one_definition(other, kind) and declarations(other)[other] == stored:
                raise name_clash(other, kind)
