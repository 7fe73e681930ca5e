"""Adding a default, and changing or renaming a setting."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from gamestate.model.absent import ABSENT
from gamestate.model.changes import describe
from gamestate.model.errors import UpgradeError
from gamestate.model.field_types import UNDECLARED
from gamestate.model.meanings import Meaning, in_order
from gamestate.model.message_codec import as_data
from gamestate.model.template import Template, template_name
from gamestate.model.values import check_name, freeze_setting, same, sorted_map
from gamestate.saves.steps.composition import Upgrade, checked_step
from gamestate.saves.steps.marks import Marks
from gamestate.saves.steps.references import Command, rewrite_commands, rows, waiting_commands
from gamestate.saves.steps.templates import require_template
from gamestate.saves.type_changes import meanings_under, stored_type
from gamestate.state.editing.definitions import put_defaults, put_fields
from gamestate.state.editing.draft import Draft
from gamestate.state.metadata.defaults import defaults_of
from gamestate.state.queries.bindings import is_from_class
from gamestate.state.storage.rows import FIELDS, GAME_KEY, TEMPLATE, Row
from gamestate.state.storage.table import Table
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import printed_form


def add_default(template: type[Template] | Symbol | str, name: str, value: object) -> Upgrade:
    """Give a template, or `GAME`, a setting's default. What has its own value keeps it.

    It is refused if the template is unknown, or has another default of that name.

    >>> from gamestate import WorldBuilder
    >>> builder = WorldBuilder()
    >>> hall = builder.place("house(hall)", "room")
    >>> add_default("room", "dark", False)(builder.build())[hall].settings
    {'dark': False}
    """
    key = template_name(template)
    frozen = freeze_setting(key, check_name(key, name), as_data(value))

    def in_command(command: Command, label: str) -> Command:
        """A waiting `Define` would otherwise take the default away again."""
        if command["type"] != "Define" or printed_form(command["template"]) != key:
            return command
        if "fields" in command:
            command["fields"] = sorted_map({name: UNDECLARED, **command["fields"]})
        return command | {"settings": {name: frozen, **(command["settings"] or {})}}

    def write(world: World, draft: Draft) -> None:
        if draft.schema[key].fields is not None and name not in (draft.schema[key].fields or ()):
            _allow_any_value(draft, key, name)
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
        if name not in defaults:
            _add_default(draft, key, name, frozen, is_from_class(world._table.schema, key))
        rewrite_commands(draft, in_command)

    return checked_step(f"give {key} a default for {name!r}", write)


def _add_default(draft: Draft, template: str, name: str, value: object, is_class: bool) -> None:
    """It counts as the class's or the row's, so that a load may replace it."""
    old = defaults_of(draft.schema.metadata, template)
    source = "of_class" if is_class else "row"
    given = {**getattr(old, source), name: draft.schema[template].stored(template, name, value)}
    played = {other: held for other, held in old.played.items() if other != name}
    put_defaults(draft, template, replace(old, played=played, **{source: given}))


def change_setting(
    template: type[Template] | Symbol | str, name: str, change: Callable[[Any], object]
) -> Upgrade:
    """Replace each value of a setting with `change(value)`, or remove it where that gives ABSENT.

    A declared field may then hold anything, until `templates=` gives it its new type or removes it.

    >>> from gamestate import WorldBuilder
    >>> builder = WorldBuilder()
    >>> hall = builder.place("house(hall)", "room", settings={"size": "12"})
    >>> change_setting("room", "size", int)(builder.build())[hall].settings
    {'size': 12}
    """
    key = template_name(template)
    if not callable(change):
        raise UpgradeError(
            f"cannot change the setting {name!r}: give a function from the old value to the new"
        )

    def write(world: World, draft: Draft) -> None:
        table, meanings = world._table, defaultdict[str, set[Meaning]](set)
        if key != GAME_KEY:
            require_template(table, key)

        def changed(settings: Mapping[str, Any], template: str, label: str) -> dict[str, Any]:
            found = dict(settings)
            if name in found:
                old = found.pop(name)
                marks = Marks(meanings_under(old, stored_type(table.schema, template, name)))
                value = change(marks.marked(old))
                if value is not ABSENT:
                    found[name] = freeze_setting(label, name, as_data(value))
                    declarer = next(
                        (each for each in table.schema[template].lineage if each in declaring), ""
                    )
                    meanings[declarer].update(marks.kept(found[name], value, same(old, found[name])))
            return found

        def in_command(command: Command, label: str) -> Command | None:
            if not _is_for(table, command, key):
                return command
            template = _template_of(table, command)
            if name in command.get("fields", ()):
                command["fields"] = {**command["fields"], name: UNDECLARED}
            if isinstance(command.get("settings"), Mapping):
                return command | {"settings": changed(command["settings"], template, label)}
            if (command["type"], name) == ("Swing", "open"):
                command = _swing_as_set(command, name)
            if command["type"] == "Set" and command["name"] == name:
                value = changed({name: command["value"]}, template, label)
                return command | {"value": value[name]} if value else None
            return command

        declaring = [
            member
            for member in table.schema.family(key)
            if table.schema[member].fields is not None
            and (member == key or name in (table.get(FIELDS + member) or ()))
        ]
        for member in declaring:
            _allow_any_value(draft, member, name)
        for member in table.schema.family(key):
            defaults = defaults_of(table.schema.metadata, member)
            put_defaults(draft, member, defaults.mapped(partial(changed, template=member, label=member)))
        for row in rows(table):
            if table.schema.is_a(row.shape.template, key) and name in (own := table.own(row)):
                draft.put_settings(row, changed(own, row.shape.template, row.id))
        rewrite_commands(draft, in_command)
        for member in declaring:
            _allow_any_value(draft, member, name, meanings[member])

    return checked_step(f"change the setting {name!r} of {key}", write)


def _allow_any_value(draft: Draft, template: str, name: str, meanings: Collection[Meaning] = ()) -> None:
    """Let a declared template hold any value under a name."""
    kind = (UNDECLARED, *in_order(meanings)) if meanings else UNDECLARED
    put_fields(draft, template, {**(draft.get(FIELDS + template) or {}), name: kind})


def _swing_as_set(swing: Command, name: str) -> Command:
    return {"type": "Set", "id": swing["id"], "name": name, "value": swing["open"]}


def _is_for(table: Table, command: Command, template: str) -> bool:
    return bool(own := _template_of(table, command)) and table.schema.is_a(own, template)


def _template_of(table: Table, command: Command) -> str:
    """The template of the record that a waiting command makes or writes, which another command may yet make."""
    target = command.get("id")
    row = target and table.get(target.printed)
    makers = (
        other
        for other in waiting_commands(table)
        if target and "template" in other and other.get("id") == target
    )
    template = command.get("template") or (row.shape.template if row else next(makers, {}).get("template"))
    return printed_form(template) if template else ""


def rename_setting(old: str, new: str, *, template: type[Template] | Symbol | str | None = None) -> Upgrade:
    """Give a setting another name: everywhere, or only for a template or `GAME`. Reads the whole world.

    It is refused if anything has both names, or if a door or a waiting `Flip` depends on the old one.

    >>> from gamestate import WorldBuilder
    >>> builder = WorldBuilder()
    >>> hall = builder.place("house(hall)", "room", settings={"desc": "A hall."})
    >>> rename_setting("desc", "text", template="room")(builder.build())[hall].settings
    {'text': 'A hall.'}
    """
    scope = None if template is None else template_name(template)
    rename = _SettingRename(check_name("rename_setting", old), check_name("rename_setting", new), scope)
    return checked_step(f"rename the setting {old!r} to {new!r}", rename.write)


class _SettingRename:
    def __init__(self, old: str, new: str, scope: str | None) -> None:
        self.old, self.new, self.scope = old, new, scope

    def write(self, world: World, draft: Draft) -> None:
        table, old = world._table, self.old
        if self.scope is not None and self.scope != GAME_KEY:
            require_template(table, self.scope)
            for head in table.schema[self.scope].lineage[1:]:
                if old in (table.get(TEMPLATE + head) or ()) or old in (table.get(FIELDS + head) or ()):
                    raise UpgradeError(f"{self.scope} has it from {head}, so rename it there")
        for template in table.schema.names():
            if self.covers(table, template):
                label = f"the template {template}"
                defaults = defaults_of(table.schema.metadata, template)
                put_defaults(
                    draft, template, defaults.mapped(partial(self.renamed, table, template, label=label))
                )
                if (fields := table.get(FIELDS + template)) is not None:
                    if {old, self.new} <= (table.schema[template].fields or {}).keys():
                        raise UpgradeError(f"{label} has both, and one value would be lost")
                    draft.put(FIELDS + template, sorted_map(self.renamed(table, template, fields, label)))
        for row in rows(table):
            if self.covers(table, row.shape.template) and {old, self.new} & (own := table.own(row)).keys():
                draft.put_settings(row, self.renamed(table, row.shape.template, own, row.id))
            if old == "open":
                self.refuse_doors(table, row)
        rewrite_commands(draft, lambda command, label: self.in_command(table, command, label))

    def refuse_doors(self, table: Table, place: Row) -> None:
        for barrier in place.shape.barriers:
            door = barrier and barrier[0] == "door" and table.get(barrier[1])
            if door and self.covers(table, door.shape.template):
                raise UpgradeError(f"{door.id} is the door of a way of {place.id}, and ways read 'open'")

    def covers(self, table: Table, template: str) -> bool:
        return self.scope is None or (bool(template) and table.schema.is_a(template, self.scope))

    def renamed(self, table: Table, template: str, own: Mapping[str, Any], label: str) -> dict[str, Any]:
        if all(name in own or name in table.defaults(template) for name in (self.old, self.new)):
            raise UpgradeError(f"{label} has both, and one value would be lost")
        return {self.new if name == self.old else name: value for name, value in own.items()}

    def in_command(self, table: Table, command: Command, label: str) -> Command:
        kind, target = command["type"], command.get("id")
        row = target and table.get(target.printed)
        if not self.covers(table, template := _template_of(table, command)):
            return command
        if "fields" in command:
            command["fields"] = sorted_map(self.renamed(table, template, command["fields"], label))
        if isinstance(command.get("settings"), Mapping):
            return command | {"settings": self.renamed(table, template, command["settings"], label)}
        if kind in ("Set", "Unset") and command["name"] in (self.old, self.new):
            self.renamed(table, template, {**(table.own(row) if row else {}), command["name"]: None}, label)
            return command | {"name": self.new}
        if (kind, self.old) == ("Swing", "open"):
            return _swing_as_set(command, self.new)
        if (kind, self.old) == ("Flip", "on"):
            raise UpgradeError(f"{label} flips {target}, and Flip knows only 'on'")
        return command
