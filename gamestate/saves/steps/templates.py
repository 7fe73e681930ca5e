"""Renaming a template, with all that extend it."""

from collections.abc import Mapping
from typing import Any

from gamestate.model.errors import UpgradeError
from gamestate.model.frozen import FrozenMap
from gamestate.model.references import with_templates_renamed
from gamestate.model.template import Template, template_name
from gamestate.model.values import same
from gamestate.saves.steps.composition import Upgrade, checked_step
from gamestate.saves.steps.references import (
    Command,
    rewrite_commands,
    rewrite_symbols,
    rows,
    template_names,
    waiting_templates,
)
from gamestate.state.editing import invariants
from gamestate.state.editing.definitions import put_defaults, put_entries, put_fields
from gamestate.state.editing.draft import Draft
from gamestate.state.editing.effects import as_field_types
from gamestate.state.metadata.defaults import Defaults, defaults_of
from gamestate.state.storage.rows import BASES, FIELDS, GAME_KEY, TEMPLATE
from gamestate.state.storage.table import Table
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import printed_form
from symbols.syntax import extends, within_limits


def rename_template(old: type[Template] | Symbol | str, new: type[Template] | Symbol | str) -> Upgrade:
    """Give a template, and each that extends it, another name. Ids stay. Reads the whole world.

    Defaults that it had from its old heads become its own, so every setting reads as it did. It is refused if
    `old` is unknown, or `new` is in use.

    >>> from gamestate import WorldBuilder
    >>> builder = WorldBuilder()
    >>> torch = builder.make("torch(red)", at=builder.place("house(hall)", "room"))
    >>> rename_template("torch", "item(lamp)")(builder.build())[torch].template
    'item(lamp)(red)'
    """
    was, now = template_name(old), template_name(new)

    def rename(template: str) -> str:
        if extends(template, was):
            return within_limits(now + template[len(was) :])
        if extends(template, now):
            raise UpgradeError(f"the template {template} exists already")
        return template

    def in_fields(fields: Mapping[str, Any]) -> FrozenMap:
        return FrozenMap({name: with_templates_renamed(kind, rename) for name, kind in fields.items()})

    def in_command(command: Command, label: str) -> Command:
        if "template" in command:
            command["template"] = rename(printed_form(command["template"]))
        if "bases" in command:
            command["bases"] = tuple(rename(printed_form(base)) for base in command["bases"])
        if "fields" in command:
            command["fields"] = in_fields(as_field_types(command["template"], command["fields"]))
        return command

    def write(world: World, draft: Draft) -> None:
        table = world._table
        if GAME_KEY in (was, now):
            raise UpgradeError(f"{GAME_KEY} is the template of the game's own settings")
        require_template(table, was)
        templates = template_names(table)
        rewrite_symbols(
            draft,
            addresses=lambda key, label: key,
            values=lambda key, label: rename(key) if key in templates else key,
        )
        rewrite_commands(draft, in_command)
        before = table.schema[was]
        settings, entries = draft.defaults(was), draft.schema.metadata
        moved = {name: rename(name) for name in draft.schema.names() if rename(name) != name}
        renamed: dict[str, Any] = {}
        for key, value in entries.items():
            family, _, name = key.partition(":")
            if key.startswith((BASES, FIELDS)):
                value = tuple(map(rename, value)) if key.startswith(BASES) else in_fields(value)
            renamed[f"{family}:{rename(name)}"] = value
        put_entries(draft, dict.fromkeys(entries) | renamed)
        if lost := _lacking(in_fields(before.fields or {}), draft.schema[now].fields or {}):
            put_fields(draft, now, {**(draft.get(FIELDS + now) or {}), **lost})
        if lost := _lacking(settings, draft.defaults(now)):
            _inherit(draft, now, lost, [defaults_of(entries, name) for name in before.lineage])
        for row in rows(draft):
            if row.shape.template in moved:
                draft.retemplate(row, moved[row.shape.template])
        for row in rows(table):
            if row.shape.kind == "carried":  # only a person can carry
                draft.require(invariants.row_fault(draft, draft.row(row.id), set()))

    return checked_step(f"rename the template {was} to {now}", write)


def _inherit(draft: Draft, template: str, lost: Mapping[str, Any], lineage: list[Defaults]) -> None:
    """Make defaults a template's own. Each keeps the source that it had in the template's old lineage."""
    own = defaults_of(draft.schema.metadata, template)
    of_class, row, played = dict(own.of_class), dict(own.row), dict(own.played)
    for name, value in lost.items():
        giver = next(defaults for defaults in lineage if name in defaults.merged())
        (played if name in giver.played else row if name in giver.row else of_class)[name] = value
    put_defaults(draft, template, Defaults(of_class, row, played))


def _lacking(wanted: Mapping[str, Any], found: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in wanted.items() if name not in found or not same(value, found[name])
    }


def require_template(table: Table, template: str) -> None:
    """Refuse a template that is not defined, now or by a waiting command, and is no head of one that is."""
    if not any(extends(name, template) for name in (*table.metadata(TEMPLATE), *waiting_templates(table))):
        raise UpgradeError(table.undefined(template))
