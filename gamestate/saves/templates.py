"""Brings a world up to a game's classes and rows, so that a new template, field or default needs no upgrade step."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

from msgspec.structs import astuple, replace

from gamestate.model.annotations import is_subclass
from gamestate.model.commands import Define
from gamestate.model.declarations import Declaration, add_class, declarations
from gamestate.model.errors import SettingError, UpgradeError, WorldError
from gamestate.model.field_types import UNDECLARED
from gamestate.model.meanings import Misread
from gamestate.model.template import Template
from gamestate.model.values import loosened, same, sorted_map
from gamestate.saves.old.format2_types import old_defaults
from gamestate.saves.renames import require_no_rename
from gamestate.saves.steps.references import Command, rewrite_commands
from gamestate.saves.type_changes import converted, stored_type
from gamestate.state.editing.definitions import (
    conform_defaults,
    declaration_in,
    declare,
    put_defaults,
    put_row,
    require_known_head,
)
from gamestate.state.editing.draft import Draft
from gamestate.state.editing.invariants import mistyped_defaults
from gamestate.state.metadata.defaults import Defaults, defaults_of
from gamestate.state.metadata.timers import checked_settings
from gamestate.state.queries.references import broken_references
from gamestate.state.storage.rows import FIELDS, TEMPLATE
from gamestate.state.storage.schema import Spec
from gamestate.state.storage.table import Table
from gamestate.state.world import World
from symbols import SymbolError
from symbols.parser import normalize

Templates: TypeAlias = Iterable[type[Template] | Define]
Definition: TypeAlias = Declaration | Define
"""What a game's code says of one template: its class, or its row."""

_USAGE = "templates is a list of subclasses of Template, and of rows as Define(template, settings)"
_UNFIT = "the save does not fit the game's classes"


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
    found = [declaration_in(schema, name) for name in names]
    for declared in found:
        vars(declared)["_class"] = world._table.classes().get(declared.template, (None,))[0]
    return found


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
            same(*((s[name].lineage, s[name].fields) for s in (one, other)))
            and (
                same(one[name].defaults, other[name].defaults)
                or same(one[name].defaults, old_defaults(other[name]))
            )
            for name in one.names()
        )
    )


def with_templates(world: World, wanted: Iterable[Definition]) -> World:
    """The very same world if it agrees already. Only a change to fields makes it read their records.

    It replaces only what it is given, and never what a `Define` gave in play.
    """
    wanted = list(wanted)
    world = _brought_up(world, wanted)
    known = world._table.classes()
    for declared in (each for each in wanted if isinstance(each, Declaration)):
        # The world may be shared with a program that has another class, and then either will do.
        if (kind := declared._class) and known.setdefault(declared.template, (kind, None))[0] is not kind:
            known[declared.template] = kind, object()
    return world


def _brought_up(world: World, wanted: list[Definition]) -> World:
    draft = Draft.of(old := world._table)
    for declared in wanted:
        if isinstance(declared, Declaration) and declared.fields is None:  # it allows any setting
            put_row(draft, declared.template, None, keeps_others=True)
        elif isinstance(declared, Declaration) and not _is_declared(draft, declared):
            declare(draft, declared.template, declared.fields or {}, declared.defaults, declared.bases)
    _inherit_types(draft, {each.template for each in wanted if isinstance(each, Declaration)})
    try:
        require_no_rename(old, draft, {each.template for each in wanted})
        if draft.written:
            _convert_defaults(old, draft, wanted)
        _put_rows(draft, [row for row in wanted if isinstance(row, Define)])
        if same(draft.schema.metadata, old.schema.metadata):
            return world
        for name in draft.schema.names():
            was, now = old.schema[name], draft.schema[name]
            if not same(was.fields, now.fields) or was.defaults.keys() - now.defaults.keys():
                conform_defaults(draft, name)
                for row in (
                    sorted(old.with_template(name), key=lambda row: row.id) if now.fields is not None else ()
                ):
                    draft.put_settings(
                        row, now.own_settings(row.id, _converted(old, now, row.id, old.own(row)))
                    )
        for fault in mistyped_defaults(draft):
            raise SettingError(fault)
        _check_waiting(old, draft)
        rows = {f"the row {row.template}" for row in wanted if isinstance(row, Define) and row.settings}
        for broken in broken_references(table := draft.commit(), old):
            if broken.holder in rows:
                raise UpgradeError(broken.sentence)  # the fault is in the game's data, and not in the save
            raise SettingError(broken.sentence)
        return World(table)
    except SettingError as error:
        raise UpgradeError(
            f"{_UNFIT}: {error}. Add an upgrade step, such as "
            "change_setting, rename_setting, rename_dataclass or add_default"
        ) from None


def _is_declared(draft: Draft, declared: Declaration) -> bool:
    return same(astuple(declaration_in(draft.schema, declared.template)), astuple(declared))


def _inherit_types(draft: Draft, classes: set[str]) -> None:
    """A step may have let a row hold any value in a field. The row's class now gives that field its type again."""
    for name in [name for name in draft.schema.declared if name not in classes]:
        bases = [draft.schema[base] for base in draft.schema[name].lineage if base in classes]
        own, defaults = draft.get(FIELDS + name), defaults_of(draft.schema.metadata, name)
        kept = {
            field: kind
            for field, kind in own.items()
            if UNDECLARED not in (kind, kind[0]) or not any(field in (base.fields or ()) for base in bases)
        }
        if len(kept) < len(own):
            draft.put(FIELDS + name, sorted_map(kept) or None)
            put_defaults(draft, name, defaults)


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


def _convert_defaults(old: Table, draft: Draft, wanted: list[Definition]) -> None:
    """Those that the game's code does not replace are stored values like any other."""
    classes = {each.template for each in wanted if isinstance(each, Declaration)}
    rows = {each.template for each in wanted if isinstance(each, Define)}
    for name in old.schema.names():
        spec, defaults = draft.schema[name], defaults_of(draft.schema.metadata, name)
        if spec.fields is not None and not same(old.schema[name].fields, spec.fields):
            label = f"a default of {name}"
            kept = Defaults(
                {} if name in classes else defaults.of_class,
                {} if name in rows else defaults.row,
                defaults.played,
            )
            kept = kept.mapped(partial(_stored, old, spec, label))
            put_defaults(draft, name, replace(kept, of_class=defaults.of_class) if name in classes else kept)


def _stored(old: Table, spec: Spec, label: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    return spec.stored_settings(label, _converted(old, spec, label, settings))


def _converted(old: Table, spec: Spec, label: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Stored settings as data for the types that their fields have now."""
    found = {}
    for name, value in settings.items():
        was, now = stored_type(old.schema, spec.template, name), (spec.fields or {}).get(name, UNDECLARED)
        try:
            found[name] = loosened(value) if same(was, now) else converted(value, was, now)
        except Misread as reason:
            told = str(reason).replace("{step}", "change_setting")
            raise UpgradeError(
                f"{_UNFIT}: {label}: the setting {name!r} would be misread, since {told}"
            ) from None
    return found


def _check_waiting(old: Table, draft: Draft) -> None:
    templates: dict[object, str] = {}

    def checked(command: Command, label: str) -> Command | None:
        if written := checked_settings(draft, command, label, templates, partial(_converted, old)):
            spec, settings = written
            if command["type"] == "Unset" and spec.fields is not None and command["name"] not in spec.fields:
                return None  # its field is gone, so there is nothing to unset
            if settings:  # a dataclass may have gained its tag
                return command | (
                    {"value": settings[command["name"]]} if "value" in command else {"settings": settings}
                )
        return command

    rewrite_commands(draft, checked)
