"""Renaming a template, with all that extend it."""

from collections.abc import Mapping
from typing import Any

from gamestate.model.errors import UpgradeError
from gamestate.model.maps import NO_SETTINGS
from gamestate.model.template import Template, template_name
from gamestate.model.values import same, sorted_map
from gamestate.saves.steps.composition import Upgrade, checked_step
from gamestate.saves.steps.references import (
    Command,
    metadata,
    rewrite_commands,
    rewrite_symbols,
    rows,
    template_names,
    waiting_templates,
)
from gamestate.state import invariants
from gamestate.state.draft import Draft
from gamestate.state.rows import FIELDS, GAME_KEY, TEMPLATE
from gamestate.state.table import Table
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

    def in_command(command: Command, label: str) -> Command:
        if "template" in command:
            command["template"] = rename(printed_form(command["template"]))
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
        defined, settings = metadata(draft, TEMPLATE), draft.defaults(was)
        moved = {name: rename(name) for name in defined if rename(name) != name}
        declared, fields = metadata(draft, FIELDS), draft.schema[was].fields
        for name in moved:
            draft.put(TEMPLATE + name, None)
            draft.put(FIELDS + name, None)
        for name, renamed in moved.items():
            draft.put(TEMPLATE + renamed, defined[name])
            draft.put(FIELDS + renamed, declared.get(name))
        after = draft.schema[now]
        if lost := _lacking(settings, after.defaults):
            draft.put(TEMPLATE + now, sorted_map({**defined.get(was, {}), **lost}))
        if lost := _lacking(fields or {}, after.fields or {}):
            draft.put(TEMPLATE + now, draft.get(TEMPLATE + now) or NO_SETTINGS)
            draft.put(FIELDS + now, sorted_map({**declared.get(was, {}), **lost}))
        for row in rows(draft):
            if row.shape.template in moved:
                draft.retemplate(row, moved[row.shape.template])
        for row in rows(table):
            if row.shape.kind == "carried":  # only a person can carry
                draft.require(invariants.row_fault(draft, draft.row(row.id), set()))

    return checked_step(f"rename the template {was} to {now}", write)


def _lacking(wanted: Mapping[str, Any], found: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in wanted.items() if name not in found or not same(value, found[name])
    }


def require_template(table: Table, template: str) -> None:
    """Refuse a template that is not defined, now or by a waiting command, and is no head of one that is."""
    if not any(extends(name, template) for name in (*table.metadata(TEMPLATE), *waiting_templates(table))):
        raise UpgradeError(table.undefined(template))
