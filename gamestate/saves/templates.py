"""Brings a world up to a game's classes, so that a new template, field or default needs no upgrade step."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from gamestate.model.errors import SettingError, UpgradeError
from gamestate.model.field_types import misreadings
from gamestate.model.lists import FrozenList
from gamestate.model.maps import FrozenSet, LinkedMap
from gamestate.model.template import Declaration, Template, declarations
from gamestate.model.values import loosened, same
from gamestate.state.draft import Draft
from gamestate.state.rows import FIELDS, TEMPLATE, WAITING
from gamestate.state.table import Table
from gamestate.state.timers import due_of
from gamestate.state.world import World
from symbols.parser import normalize

Templates: TypeAlias = Iterable[type[Template]]


def declared_by(classes: Templates | None) -> list[Declaration]:
    if classes is None:
        return []
    found: dict[str, Declaration] = {}
    for kind in classes if isinstance(classes, Iterable) and not isinstance(classes, str) else [None]:
        if not (isinstance(kind, type) and issubclass(kind, Template) and kind is not Template):
            raise UpgradeError(f"templates is a list of subclasses of Template, not {kind or classes!r:.200}")
        for declared in declarations(kind):
            if found.setdefault(declared.template, declared) != declared:
                raise UpgradeError(f"two classes that differ are both the template {declared.template}")
    return list(found.values())


def declared_in(world: World) -> list[Declaration]:
    table = world._table
    return [
        Declaration(name, table.get(FIELDS + name), table.get(TEMPLATE + name))
        for name in table.facts(FIELDS)
    ]


def with_templates(world: World, wanted: list[Declaration]) -> World:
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
        _check_waiting(draft)
        return World(draft.commit())
    except SettingError as error:
        raise UpgradeError(
            f"the save does not fit the game's classes: {error}. Add an upgrade step that renames, converts or "
            "unsets the old values"
        ) from None


def _check_meanings(old: Table, new: Table) -> None:
    """Refuse a stored value that would still fit its field, but mean something else."""
    for template in old.facts(TEMPLATE):
        was, now = old.schema[template].fields or {}, new.schema[template].fields or {}
        for name in sorted(was.keys() & now.keys()):
            for value, reason in misreadings(was[name], now[name]):
                users = (
                    r.id for r in old.with_template(template) if name in r.own and _has(r.own[name], value)
                )
                if user := min(users, default=None):
                    raise SettingError(f"{user}: the setting {name!r} would be misread, because {reason}")


def _has(stored: Any, value: Any) -> bool:
    if value is ...:
        return stored is not None and (
            not isinstance(stored, FrozenList | FrozenSet | dict) or len(stored) > 0
        )
    return same(stored, value) or any(_has(item, value) for item in _parts(stored))


def _parts(stored: Any) -> Iterator[Any]:
    if isinstance(stored, dict | LinkedMap):
        yield from stored.values()
    if isinstance(stored, dict | LinkedMap | tuple | FrozenList | FrozenSet):
        yield from stored


def _check_waiting(table: Table) -> None:
    """A waiting command that no longer fits would stop the clock when it fell due."""
    for key in table.facts(WAITING):
        label, templates = f"a command that waits until {due_of(WAITING + key)} ms", {}
        for command in table.get(WAITING + key)["commands"]:
            kind, target = command["type"], str(command.get("id"))
            if kind in ("Make", "MakePlace", "Retemplate"):
                templates[target] = normalize(command["template"])
            if kind in ("Make", "MakePlace"):
                table.schema[templates[target]].own_settings(label, loosened(command.get("settings")))
            elif kind in ("Set", "Swing", "Flip", "Unset") and (target in templates or table.get(target)):
                spec = table.schema[templates.get(target) or table.get(target).shape.template]
                name = command.get("name", "open" if kind == "Swing" else "on")
                spec.require_field(label, name)
                if kind == "Set":
                    spec.stored(label, name, loosened(command["value"]))
