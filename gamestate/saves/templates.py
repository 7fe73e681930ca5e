"""Brings a world up to a game's classes, so that a new template, field or default needs no upgrade step."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from gamestate.model.annotations import is_subclass
from gamestate.model.errors import SettingError, UpgradeError
from gamestate.model.template import Declaration, Template, declarations
from gamestate.model.values import same
from gamestate.saves.steps.references import Command, rewrite_commands
from gamestate.saves.type_changes import misreadings
from gamestate.state.draft import Draft
from gamestate.state.rows import FIELDS, TEMPLATE
from gamestate.state.schema import Spec
from gamestate.state.table import Table
from gamestate.state.timers import checked_settings
from gamestate.state.world import World

Templates: TypeAlias = Iterable[type[Template]]


def declared_by(classes: Templates | None) -> list[Declaration]:
    if classes is None:
        return []
    kinds = tuple(classes) if isinstance(classes, Iterable) and not isinstance(classes, str) else None
    if kinds is None:
        raise UpgradeError(f"templates is a list of subclasses of Template, not {classes!r:.200}")
    for kind in kinds:
        if not is_subclass(kind, Template) or kind is Template:
            raise UpgradeError(f"templates is a list of subclasses of Template, not {kind!r:.200}")
    return list(_declarations(kinds))  # type: ignore[arg-type]  # mypy takes these classes as unhashable


@lru_cache(maxsize=4)
def _declarations(classes: tuple[type[Template], ...]) -> tuple[Declaration, ...]:
    found: dict[str, Declaration] = {}
    for kind in classes:
        for declared in declarations(kind):
            if found.setdefault(declared.template, declared) != declared:
                raise UpgradeError(f"two classes that differ are both the template {declared.template}")
    return tuple(found.values())


def declared_in(world: World) -> list[Declaration]:
    table = world._table
    return [
        Declaration(name, table.get(FIELDS + name), table.get(TEMPLATE + name))
        for name in table.metadata(FIELDS)
    ]


def with_templates(world: World, wanted: Iterable[Declaration]) -> World:
    """The very same world if it agrees already. Only a change to fields makes it read their records."""
    old = world._table
    draft = Draft.of(old)
    for declared in wanted:
        name, fields = declared.template, declared.fields
        defaults = old.get(TEMPLATE + name)
        if fields is None:  # it allows any setting, so what the world has stays
            if defaults is None:
                draft.put(TEMPLATE + name, declared.defaults)
        elif not (same(fields, old.get(FIELDS + name)) and same(declared.defaults, defaults)):
            draft.put(TEMPLATE + name, declared.defaults)
            draft.put(FIELDS + name, fields)
            if not same(fields, old.get(FIELDS + name)) or defaults.keys() - declared.defaults.keys():
                draft.recheck(FIELDS + name)
    if not draft.written:
        return world
    try:
        _check_meanings(old, draft)
        _check_waiting(old, draft)
        return World(draft.commit())
    except SettingError as error:
        raise UpgradeError(
            f"the save does not fit the game's classes: {error}. Add an upgrade step that renames, converts or "
            "unsets the old values"
        ) from None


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
