"""What formats 1 and 2 did not store: a class's further bases, and the sources of defaults.

Their metadata is valid as it is. It reads as if each default came from the template's class, or else from its row.
A database's history tells which came from play, and the game's code tells the bases.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from gamestate.model.absent import ABSENT
from gamestate.model.changes import Change
from gamestate.model.declarations import Declaration, declarations, lineage_of
from gamestate.model.errors import SettingError
from gamestate.model.frozen import FrozenMap
from gamestate.model.template import Template, classes_for
from gamestate.model.values import same
from gamestate.saves.old.format2_types import with_full_types
from gamestate.saves.templates import Definition, Templates
from gamestate.saves.upgrade import Upgrades, upgrade
from gamestate.state.editing.definitions import put_entries
from gamestate.state.editing.draft import Draft
from gamestate.state.metadata.defaults import Defaults, defaults_of
from gamestate.state.queries.bindings import is_current
from gamestate.state.storage.rows import BASES, FIELDS, SOURCES, TEMPLATE
from gamestate.state.storage.schema import Schema, Spec
from gamestate.state.world import World

DEFAULTS_KEY = TEMPLATE.encode()  # a step without these bytes wrote no defaults


def templates_among(keys: Iterable[str]) -> set[str]:
    """Those whose defaults have one of a delta's keys."""
    return {key.removeprefix(TEMPLATE) for key in keys if key.startswith(TEMPLATE)}


def completed(
    world: World, before_play: World, played: set[str], unknown: set[str], code: Sequence[Definition]
) -> World:
    """A database's world with the entries that it lacks. No old step writes those, so undo leaves them in place.

    `before_play` is its oldest world since the last upgrade, and `played` the templates whose defaults steps wrote.
    Steps before that one may have written those of `unknown`.
    Only what play started from is stored as the sources, since any other default then counts as given in play.
    """
    draft, schema = Draft.of(world._table), world._table.schema
    earlier = before_play._table.schema.metadata
    classes = {each.template: each for each in code if isinstance(each, Declaration)}
    for name in sorted({*schema.names(), *played}):
        is_declared, is_new = FIELDS + name in schema.metadata, TEMPLATE + name not in earlier
        if is_new and name in classes:
            start = Defaults(of_class=classes[name].defaults)
        elif is_declared:
            start = defaults_of(schema.metadata if is_new else earlier, name)
        elif name in unknown:  # no load replaced these, so any of them may be from play
            start = Defaults()
        else:
            start = defaults_of(earlier, name)
        is_changed = not same(start.merged(), schema.metadata.get(TEMPLATE + name))
        if is_changed or (name in played and not is_new):
            put_entries(draft, {SOURCES + name: start.sources()})
    for name, declared in classes.items():
        if declared.bases and name in schema.declared:
            _add_bases(draft, declared, classes)
    return _with_bases(World(draft.commit()) if draft.written else world)


def with_play_kept(world: World, new_world: World) -> World:
    """A file's world, in which a row that differs from a new game's of the same version counts as changed in play."""
    draft, rows = Draft.of(world._table), new_world._table.schema.metadata
    for name in new_world.templates if world.version == new_world.version else ():
        stored, row = draft.get(TEMPLATE + name), rows[TEMPLATE + name]
        if not (stored is None or FIELDS + name in rows | draft.schema.metadata or same(stored, row)):
            put_entries(draft, {SOURCES + name: Defaults(row=row).sources()})
    return World(draft.commit()) if draft.written else world


def upgraded(
    world: World, upgrades: Upgrades | None, version: int | None, templates: Templates | None
) -> World:
    """As `upgrade`, for a file's world. Its steps were written for a world without the bases."""
    return _with_bases(upgrade(with_full_types(world), upgrades, version, templates))


def _with_bases(world: World) -> World:
    """Those of the classes that have been imported."""
    draft = Draft.of(world._table)
    for kind in filter(is_current, classes_for(Template, draft.schema.declared)):
        with suppress(SettingError):  # its types cannot be resolved
            if (found := declarations(kind))[kind].bases and kind._template not in draft.schema.bases:
                _add_bases(draft, found[kind], {each.template: each for each in found.values()})
    return World(draft.commit()) if draft.written else world


def _add_bases(draft: Draft, declared: Declaration, classes: dict[str, Declaration]) -> None:
    """An old template has the fields of its bases as its own. If any differs now, an upgrade adds the bases."""
    lineage = lineage_of(declared.template, {name: each.bases for name, each in classes.items()})
    entries: dict[str, Any] = {BASES + declared.template: declared.bases}
    for base in filter(None, map(classes.get, lineage[1:])):
        if draft.get(TEMPLATE + base.template) is None:
            own = {TEMPLATE: base.defaults, FIELDS: base.fields, BASES: base.bases or None}
            entries |= {family + base.template: value for family, value in own.items() if value is not None}
    old, new = draft.schema, Schema(draft.schema.metadata | entries)
    if all(_is_same(old[name], new[name]) for name in old.names()):
        put_entries(draft, entries)


def _is_same(old: Spec, new: Spec) -> bool:
    return same((old.fields, old.defaults), (new.fields, new.defaults))


def without_additions(changes: Iterable[Change]) -> Iterator[Change]:
    """Changes without the sources of defaults or the meanings in waiting events.

    No trace holds those, since one may have the steps of a converted database.
    """
    for change in changes:
        if change.part == "waiting":
            yield replace(change, old=_without_meanings(change.old), new=_without_meanings(change.new))
        elif change.part != "sources":
            yield change


def _without_meanings(held: Any) -> Any:
    return held if held is ABSENT else FrozenMap(pair for pair in held.items() if pair[0] != "meanings")


def unrecorded(changes: Iterable[tuple[str, str]], after: World) -> set[str]:
    """The parts of a step that an old trace holds in another form. `changes` has the parts and sides of both forms.

    It had a base's fields and defaults as the subclass's own, and declared that base only with a record of its own.
    """
    schema, olds = after._table.schema, {(what, sides.partition(" → ")[0]) for what, sides in changes}
    shared = {f"defaults {base}" for name in schema.bases for base in schema[name].lineage}
    forms = Counter(what for what, _ in olds)
    return {
        what
        for what, old in olds
        if what.startswith(("bases ", "fields ")) or (what in shared and (old == "(none)" or forms[what] > 1))
    }
