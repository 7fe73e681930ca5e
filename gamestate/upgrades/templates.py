"""Renaming a template, with all that extend it."""

from gamestate import Symbol, UpgradeError, World, same
from gamestate.state import invariants
from gamestate.state.draft import Draft
from gamestate.state.rows import GAME_KEY, TEMPLATE
from gamestate.state.table import Table
from gamestate.upgrades.references import (
    Command,
    facts,
    rewrite_commands,
    rewrite_symbols,
    rows,
    template_names,
)
from gamestate.upgrades.steps import Upgrade, step_that
from symbols.symbol import printed_form
from symbols.syntax import extends, within_limits


def rename_template(old: Symbol | str, new: Symbol | str) -> Upgrade:
    """Give a template, and each that extends it, another name. Ids stay. Reads the whole world.

    Defaults that it had from its old heads become its own, so every setting reads as it did. It is refused if
    `old` is unknown, or `new` is in use.

    >>> from gamestate import WorldBuilder
    >>> builder = WorldBuilder()
    >>> torch = builder.make("torch(red)", at=builder.place("house(hall)", "room"))
    >>> rename_template("torch", "item(lamp)")(builder.build())[torch].template
    'item(lamp)(red)'
    """
    was, now = printed_form(old), printed_form(new)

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
        table = world.table
        if GAME_KEY in (was, now):
            raise UpgradeError(f"{GAME_KEY} is the template of the game's own settings")
        require_template(table, was)
        templates = template_names(table)
        rewrite_symbols(
            draft,
            addresses=lambda key, holder: key,
            values=lambda key, holder: rename(key) if key in templates else key,
        )
        rewrite_commands(draft, in_command)
        defined, settings = facts(draft, TEMPLATE), draft.defaults(was)
        moved = {name: rename(name) for name in defined if rename(name) != name}
        for name in moved:
            draft.put(TEMPLATE + name, None)
        for name, renamed in moved.items():
            draft.put(TEMPLATE + renamed, defined[name])
        after = draft.defaults(now)
        if lost := {name: v for name, v in settings.items() if name not in after or not same(v, after[name])}:
            draft.define(now, {**defined.get(was, {}), **lost})
        for row in rows(draft):
            if row.shape.template in moved:
                draft.retemplate(row, moved[row.shape.template])
        drop_repeats(draft, now)
        for row in rows(table):
            if row.shape.kind == "carried":
                draft.require(
                    invariants.row_fault(draft, draft.row(row.id), set())
                )  # only a person can carry

    return step_that(f"rename the template {was} to {now}", write)


def drop_repeats(draft: Draft, template: str) -> None:
    """Drop own settings that have come to repeat a default, as a record made in the new version would."""
    for row in list(draft.of_template(template)):
        for name, value in draft.defaults(row.shape.template).items():
            if name in row.shape.names and same(draft.setting(row, name), value):
                draft.unset(draft.row(row.id), name)


def require_template(table: Table, template: str) -> None:
    """Refuse a template that is neither defined nor a head of one that is."""
    if not any(table.under(TEMPLATE + template)):
        raise UpgradeError(table.undefined(template))
