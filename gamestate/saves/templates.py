"""Brings a world up to a game's classes and rows, so that a new template, field or default needs no upgrade step."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from msgspec.structs import astuple

from gamestate.model.annotations import is_subclass
from gamestate.model.commands import Define
from gamestate.model.declarations import Declaration, add_class, declarations
from gamestate.model.errors import SettingError, UpgradeError, WorldError
from gamestate.model.template import Template
from gamestate.model.values import same
from gamestate.saves.steps.references import Command, rewrite_commands
from gamestate.saves.type_changes import misreadings
from gamestate.state.defaults import defaults_of
from gamestate.state.definitions import conform_defaults, declaration_in, declare, put_row, require_known_head
from gamestate.state.draft import Draft
from gamestate.state.invariants import mistyped_defaults
from gamestate.state.rows import TEMPLATE
from gamestate.state.schema import Spec
from gamestate.state.table import Table
from gamestate.state.timers import checked_settings
from gamestate.state.world import World
from symbols import SymbolError
from symbols.parser import normalize

Templates: TypeAlias = Iterable[type[Template] | Define]
Definition: TypeAlias = Declaration | Define
"""What a game's code says of one template: its class, or its row."""

_USAGE = "templates is a list of subclasses of Template, and of rows as Define(template, settings)"


def declared_by(templates: Templates | None) -> list[Definition]:
    if templates is None:
        return []
    if not isinstance(templates, Iterable) or isinstance(templates, str):
        raise UpgradeError(f"{_USAGE}, not {templates!r:.200}")
    classes: dict[str, type[Template]] = {}
    rows: list[Definition] = []
    for given in templates:
        try:
            if isinstance(given, Define) and given.fields is None and given.bases is None:
                rows.append(Define(normalize(given.template), given.settings))
            elif isinstance(given, type) and is_subclass(given, Template) and given is not Template:
                add_class(classes, given)
            else:
                raise UpgradeError(f"{_USAGE}, not {given!r:.200}")
        except (WorldError, SymbolError) as error:
            raise UpgradeError(f"templates cannot take {given}: {error}") from None
    return [*(declarations(kind)[kind] for kind in classes.values()), *rows]


def declared_in(world: World) -> list[Declaration]:
    schema = world._table.schema
    names = sorted(schema.declared, key=lambda name: len(schema[name].lineage))
    return [declaration_in(schema, name) for name in names]


def rows_in(world: World) -> list[Define]:
    """One for each template. An empty one takes away what another world's row has."""
    schema = world._table.schema
    return [Define(name, defaults_of(schema.metadata, name).row) for name in schema.names()]


def defined_in(world: World) -> list[Definition]:
    return [*declared_in(world), *rows_in(world)]


def reads_alike(a: World, b: World) -> bool:
    """Whether two worlds have one version, and templates that give their records the same fields and defaults."""
    one, other = a._table.schema, b._table.schema
    return a is b or (
        (a.version, one.names()) == (b.version, other.names())
        and all(
            same(*((s[name].lineage, s[name].fields, s[name].defaults) for s in (one, other)))
            for name in one.names()
        )
    )


def with_templates(world: World, wanted: Iterable[Definition]) -> World:
    """The very same world if it agrees already. Only a change to fields makes it read their records.

    It replaces only what it is given, and never what a `Define` gave in play.
    """
    old, wanted = world._table, list(wanted)
    draft = Draft.of(old)
    for declared in wanted:
        if isinstance(declared, Declaration) and declared.fields is None:  # it allows any setting
            put_row(draft, declared.template, None, keeps_others=True)
        elif isinstance(declared, Declaration) and not _is_declared(draft, declared):
            declare(draft, declared.template, declared.fields or {}, declared.defaults, declared.bases)
    _put_rows(draft, [row for row in wanted if isinstance(row, Define)])
    if same(draft.schema.metadata, old.schema.metadata):
        return world
    try:
        for name in draft.schema.names():
            was, now = old.schema[name], draft.schema[name]
            if not same(was.fields, now.fields) or was.defaults.keys() - now.defaults.keys():
                conform_defaults(draft, name)
                for row in sorted(old.with_template(name), key=lambda row: row.id):
                    draft.recheck(row.id)
        for fault in mistyped_defaults(draft):
            raise SettingError(fault)
        _check_meanings(old, draft)
        _check_waiting(old, draft)
        return World(draft.commit())
    except SettingError as error:
        raise UpgradeError(
            f"the save does not fit the game's classes: {error}. Add an upgrade step that renames, converts or "
            "unsets the old values"
        ) from None


def _is_declared(draft: Draft, declared: Declaration) -> bool:
    return same(astuple(declaration_in(draft.schema, declared.template)), astuple(declared))


def _put_rows(draft: Draft, rows: list[Define]) -> None:
    """The first row for a template replaces the world's, and any other adds to it."""
    names: set[str] = set()
    new = [row.template for row in rows if draft.get(TEMPLATE + row.template) is None]
    try:
        for row in rows:
            put_row(draft, row.template, row.settings, keeps_others=row.template in names)
            names.add(row.template)
        for name in new:
            require_known_head(draft.schema, name)
    except (SettingError, WorldError) as error:
        raise UpgradeError(str(error)) from None


def _check_meanings(old: Table, new: Table) -> None:
    for template in old.metadata(TEMPLATE):
        if not same(old.schema[template].fields, new.schema[template].fields):
            for row in sorted(old.with_template(template), key=lambda row: row.id):
                _require_same_meaning(row.id, row.own, old.schema[template], new.schema[template])


def _require_same_meaning(label: str, settings: Mapping[str, Any], old: Spec, new: Spec) -> None:
    was, now = old.fields or {}, new.fields or {}
    for name in sorted(settings.keys() & was.keys() & now.keys()):
        for reason in misreadings(settings[name], was[name], now[name]):
            raise SettingError(f"{label}: the setting {name!r} would be misread, because {reason}")


def _check_waiting(old: Table, draft: Draft) -> None:
    templates: dict[object, str] = {}

    def checked(command: Command, label: str) -> Command | None:
        if written := checked_settings(draft, command, label, templates):
            spec, settings = written
            if command["type"] == "Unset" and spec.fields is not None and command["name"] not in spec.fields:
                return None  # its field is gone, so there is nothing to unset
            _require_same_meaning(label, settings, old.schema[spec.template], spec)
        return command

    rewrite_commands(draft, checked)
