"""Renaming a setting, and adding a default."""

from collections.abc import Mapping
from typing import Any

from gamestate import Symbol, UpgradeError, World, same
from gamestate.model.changes import describe
from gamestate.model.values import check_name, freeze_setting
from gamestate.state.draft import Draft
from gamestate.state.rows import GAME_KEY, TEMPLATE
from gamestate.state.table import Table
from gamestate.upgrades.references import Command, facts, rewrite_commands, rows, waiting_commands
from gamestate.upgrades.steps import Upgrade, step_that
from gamestate.upgrades.templates import drop_repeats, require_template
from symbols.symbol import printed_form
from symbols.syntax import extends, heads


def add_default(template: Symbol | str, name: str, value: object) -> Upgrade:
    """Give a template, or `GAME`, a setting's default. What has its own value keeps it.

    It is refused if the template is unknown, or has another default of that name.

    >>> from gamestate import WorldBuilder
    >>> builder = WorldBuilder()
    >>> hall = builder.place("house(hall)", "room")
    >>> add_default("room", "dark", False)(builder.build())[hall].settings
    {'dark': False}
    """
    key = printed_form(template)
    frozen = freeze_setting(key, check_name(key, name), value)

    def write(world: World, draft: Draft) -> None:
        if key == GAME_KEY:
            if name not in world[key].settings:
                draft.set(draft.row(key), name, frozen)
            return
        require_template(draft, key)
        defaults = draft.get(TEMPLATE + key) or {}
        if not same(defaults.get(name, frozen), frozen):
            raise UpgradeError(
                f"it has one already, {describe(defaults[name]):.200}; Define replaces defaults"
            )
        draft.define(key, {**defaults, name: frozen})
        drop_repeats(draft, key)

    return step_that(f"give {key} a default for {name!r}", write)


def rename_setting(old: str, new: str, *, template: Symbol | str | None = None) -> Upgrade:
    """Give a setting another name: everywhere, or only for a template or `GAME`. Reads the whole world.

    It is refused if anything has both names, or if a door or a waiting `Flip` depends on the old one.

    >>> from gamestate import WorldBuilder
    >>> builder = WorldBuilder()
    >>> hall = builder.place("house(hall)", "room", settings={"desc": "A hall."})
    >>> rename_setting("desc", "text", template="room")(builder.build())[hall].settings
    {'text': 'A hall.'}
    """
    scope = None if template is None else printed_form(template)
    renaming = _Renaming(check_name("rename_setting", old), check_name("rename_setting", new), scope)
    return step_that(f"rename the setting {old!r} to {new!r}", renaming.write)


class _Renaming:
    def __init__(self, old: str, new: str, scope: str | None) -> None:
        self.old, self.new, self.scope = old, new, scope

    def write(self, world: World, draft: Draft) -> None:
        table, old = world.table, self.old
        if self.scope is not None and self.scope != GAME_KEY:
            require_template(table, self.scope)
            for head in heads(self.scope)[1:]:
                if old in (table.get(TEMPLATE + head) or ()):
                    raise UpgradeError(f"{self.scope} has it from {head}, so rename it there")
        for template, defaults in facts(table, TEMPLATE).items():
            if self.covers(template):
                draft.define(template, self.renamed(table, template, defaults, f"the template {template}"))
        for row in rows(table):
            if self.covers(row.shape.template) and (old in row.shape.names or self.new in row.shape.names):
                settings = self.renamed(table, row.shape.template, row.own_settings(), row.id)
                draft.unset(row, old)
                draft.set(draft.row(row.id), self.new, settings[self.new])
            for gate in row.shape.gates if old == "open" else ():
                door = gate and gate[0] == "door" and table.get(gate[1])
                if door and self.covers(door.shape.template):
                    raise UpgradeError(f"{door.id} is the door of a way of {row.id}, and ways read 'open'")
        # What a waiting command will make is in no row yet.
        unmade = {c["id"]: c["template"] for c in waiting_commands(table) if "template" in c and c.get("id")}
        rewrite_commands(draft, lambda command, label: self.in_command(table, unmade, command, label))

    def covers(self, template: str) -> bool:
        return self.scope is None or extends(template, self.scope)

    def renamed(self, table: Table, template: str, own: Mapping[str, Any], label: str) -> dict[str, Any]:
        if all(name in own or name in table.defaults(template) for name in (self.old, self.new)):
            raise UpgradeError(f"{label} has both, and one value would be lost")
        return {self.new if name == self.old else name: value for name, value in own.items()}

    def in_command(self, table: Table, unmade: Mapping[Any, str], command: Command, label: str) -> Command:
        kind, target = command["type"], command.get("id")
        row = target and table.get(target.printed)
        template = command.get("template") or (row.shape.template if row else unmade.get(target, ""))
        if not self.covers(template := template and printed_form(template)):
            return command
        if isinstance(command.get("settings"), Mapping):
            return command | {"settings": self.renamed(table, template, command["settings"], label)}
        if kind in ("Set", "Unset") and command["name"] in (self.old, self.new):
            self.renamed(
                table, template, {**(row.own_settings() if row else {}), command["name"]: None}, label
            )
            return command | {"name": self.new}
        if (kind, self.old) == ("Swing", "open"):
            return {"type": "Set", "id": target, "name": self.new, "value": command["open"]}
        if (kind, self.old) == ("Flip", "on"):
            raise UpgradeError(f"{label} flips {target}, and Flip knows only 'on'")
        return command
