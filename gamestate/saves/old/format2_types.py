"""Format 2 stored less of a field's type: no limits, no subclasses, and no dataclass field with init=False.

Its values are valid as they are. So an old world takes the fuller types from the game's classes, as it opens.
"""

from contextlib import suppress
from typing import Any

from gamestate.model.errors import SettingError
from gamestate.model.field_types import OPTIONAL, RECORDS, FieldType, all_types, inner_types, variants_of
from gamestate.model.frozen import FrozenList, FrozenMap
from gamestate.model.template import Template, classes_for, resolved
from gamestate.model.values import freeze_metadata, same
from gamestate.state.changes.delta import META, Delta
from gamestate.state.editing import invariants
from gamestate.state.editing.draft import Draft
from gamestate.state.storage.rows import FIELDS
from gamestate.state.storage.schema import Spec
from gamestate.state.storage.versions import changed_entries
from gamestate.state.world import World

FIELDS_KEY = FIELDS.encode()  # a step without these bytes declared no fields


def with_full_types(world: World) -> World:
    """The very same world if it lacks nothing, or if a value breaks a limit, which only an upgrade step can mend."""
    typed = retyped(world)
    return typed if fits(typed, world) else world


def retyped(world: World) -> World:
    draft = Draft.of(world._table)
    for key, fields in world._table.schema.metadata.items():
        if (full := _full_fields(key, fields)) is not fields:
            draft.put(key, full)
    return World(draft.commit()) if draft.written else world


def retyped_delta(delta: Delta) -> Delta:
    """With the fuller types for each class that it declares."""
    found: Delta = []
    for keys, fields in delta:
        if META in fields:
            olds, news = (list(map(_full_fields, keys, side)) for side in fields[META])
            fields = {META: (olds, news)}
        found.append((keys, fields))
    return found


def fits(world: World, earlier: World) -> bool:
    """Whether all that differs from an earlier world fits its type."""
    keys = [key for key, _, _ in changed_entries(earlier._table, world._table)]
    return not any(invariants.mistyped(world._table, keys))


def unstored_names(world: World) -> set[str]:
    """Those of the dataclass fields with init=False."""
    declared = (fields for key, fields in world._table.schema.metadata.items() if key.startswith(FIELDS))
    return {name for fields in declared for kind in fields.values() for name in _unstored_in(kind)}


def old_defaults(spec: Spec) -> FrozenMap:
    """A template's defaults as format 2 stored them. They read the same, since the classes supply the rest."""

    def without(names: set[str], value: Any) -> Any:
        if type(value) is FrozenMap:
            return FrozenMap({key: without(names, item) for key, item in value.items() if key not in names})
        return (
            type(value)([without(names, item) for item in value])
            if type(value) in (tuple, FrozenList)
            else value
        )

    kinds = spec.fields or {}
    return FrozenMap(
        {name: without(_unstored_in(kinds.get(name, "Any")), v) for name, v in spec.defaults.items()}
    )


def _unstored_in(kind: FieldType) -> set[str]:
    parts = (part for inner in all_types(kind) if inner[0] == "dataclass" for part in inner[2:])
    return {name for name, _, default in parts if default == OPTIONAL}


def _full_fields(key: str, stored: Any) -> Any:
    """A template's fields as one of its classes has them, if format 2 would have stored those as it did."""
    if not key.startswith(FIELDS) or type(stored) is not FrozenMap:
        return stored
    found = []
    for kind in classes_for(Template, (key.removeprefix(FIELDS),)):
        with suppress(SettingError):  # its types cannot be resolved
            own = resolved(kind)._fields
            if all(name in own and _is_fuller(own[name].kind, old) for name, old in stored.items()):
                found.append(freeze_metadata("fields", {name: own[name].kind for name in stored}))
    return stored if not found or any(same(each, stored) for each in found) else found[0]


def _is_fuller(new: FieldType, old: FieldType) -> bool:
    """Whether one type is the other, but for what format 2 left out. A `Ref` differs from a `Symbol`."""
    news = variants_of(new)
    return all(any(_is_fuller_option(one, other) for one in news) for other in variants_of(old))


def _is_fuller_option(new: Any, old: Any) -> bool:
    if new[0] == "dataclass":
        new = (*new[:2], *(part for part in new[2:] if part[2] != OPTIONAL))
    return _outline(new) == _outline(old) and all(map(_is_fuller, inner_types(new), inner_types(old)))


def _outline(kind: Any) -> str:
    """A type without those that it is made of."""
    if kind[0] in RECORDS:
        return repr([*kind[:2], *(part[0] for part in kind[2:])])
    return repr((kind[0], len(kind)) if inner_types(kind) else kind)
