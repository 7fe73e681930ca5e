"""Finds the references that name nothing or the wrong kind."""

from collections.abc import Collection, Iterator
from itertools import compress, repeat
from operator import not_
from typing import Any, NamedTuple

from gamestate.model.absent import ABSENT
from gamestate.model.errors import SettingError
from gamestate.model.field_types import FieldType
from gamestate.model.frozen import FrozenMap
from gamestate.model.records import HIDDEN
from gamestate.model.references import fits, references_in, wanted
from gamestate.state.metadata import ids
from gamestate.state.queries.referrers import referrers
from gamestate.state.storage.rows import METADATA, TEMPLATE
from gamestate.state.storage.schema import Schema
from gamestate.state.storage.table import Table
from gamestate.state.storage.versions import changed_entries, changed_rows
from symbols import Symbol


class Broken(NamedTuple):
    holder: str  # a record's id, or "the row TEMPLATE"
    target: str
    is_removed: bool
    sentence: str


def require_references(table: Table, before: Table | None = None) -> None:
    for fault in broken_references(table, before):
        raise SettingError(fault.sentence)


def broken_references(
    table: Table, before: Table | None = None, is_patched: bool = False
) -> Iterator[Broken]:
    """Those of the whole table, or only of what was written since a sound version.

    `Remove` leaves no reference to its record, so those are looked for only if the table `is_patched`.
    """
    schema = table.schema
    if not schema.references:
        return
    if before is None or before.schema is not schema:
        for template in _templates_to_check(schema, before.schema if before else None):
            yield from _in_template(table, template)
    if before is None:
        return
    # What a collection held before is still sound, if every record from then still has its template.
    is_stable = table.origin is before.written and not any(map(before.get, table.placed or ()))
    for key, name in _written_cells(before, table, is_patched):
        row = table.row(key)
        kind, value = schema[row.shape.template].references[name], table.setting(row, name)
        if is_stable and kind[0] in ("list", "set", "dict") and value and (old := before.get(key)):
            value = _added(before.setting(old, name), value)
        yield from _in_value(table, key, name, kind, value)


def _added(old: Any, new: Any) -> Any:
    """The items of a list, set or dict that are not the very same as any in an older one. It runs at C speed."""
    if type(old) is not type(new):
        return new
    if type(new) is FrozenMap:
        known, marks = (zip(map(id, each), map(id, each.values()), strict=True) for each in (old, new))
        return FrozenMap(compress(new.items(), map(not_, map(set(known).__contains__, marks))))
    olds, news = (getattr(each, "members", each) for each in (old, new))
    return type(new)(compress(news, map(not_, map(set(map(id, olds)).__contains__, map(id, news)))))


def _written_cells(before: Table, table: Table, is_patched: bool) -> Iterator[tuple[str, str]]:
    """The id and field of each reference that was written, or whose target has another template now."""
    schema, is_next = table.schema, table.origin is before.written
    if not is_next and table.chunks is before.chunks and table.records == before.records:
        was, now = before.cells or {}, table.cells or {}
        if all(was.get(name) is now.get(name) for name in schema.references):
            return  # as after most commands that waited
    # A draft lists its own writes by field, which spares a look at the records whose other fields changed.
    rows = changed_rows(before, table) if is_next else changed_entries(before, table)
    lost = []
    for key, old, new in (entry for entry in rows if entry[0] < METADATA):
        is_same = old and new and old.shape.template == new.shape.template
        if new and not (is_same and is_next and key not in (table.placed or ())):
            yield from zip(repeat(key), schema[new.shape.template].references)
        if old and not is_same and (new or is_patched):
            lost.append(old)
    for name, column in table.edited.items() if is_next and table.edited else ():
        if name in schema.references:
            yield from zip(_in_doubt(table, name, column), repeat(name))
    yield from sorted(referrers(table, lost))


def _in_doubt(table: Table, name: str, keys: Collection[str]) -> Iterator[str]:
    """Leaves out the records whose field is None, or names a template that is known to fit there."""
    rows, schema = [*filter(None, table.rows(keys))], table.schema
    for row, value in zip(rows, table.own_settings([row.id for row in rows], name), strict=True):
        if value is None:
            continue
        target = table.get(value.printed) if isinstance(value, Symbol) else None
        link = target and (row.shape.template, name, target.shape.template)
        if link not in schema.fitting and (kind := schema[row.shape.template].references.get(name)):
            if link and not any(_in_value(table, row.id, name, kind, value)):
                schema.fitting.add(link)
            else:
                yield row.id


def _templates_to_check(schema: Schema, was: Schema | None) -> Iterator[str]:
    """Those whose references have other types or defaults. If a template has other bases, any may be broken."""

    def declared(schema: Schema, template: str) -> list[Any]:
        return [
            (*field, schema[template].defaults.get(field[0])) for field in schema[template].references.items()
        ]

    is_rebased = was is None or any(was[name].lineage != schema[name].lineage for name in was.names())
    for template in schema.names():
        if was is None or is_rebased or declared(was, template) != declared(schema, template):
            yield template


def _in_template(table: Table, template: str) -> Iterator[Broken]:
    """A default may name what has been removed in play, so long as no record reads it."""
    spec, chunks = table.schema[template], table.settle().get(template)
    for name, kind in spec.references.items():
        default = spec.defaults.get(name, ABSENT)
        for fault in _in_value(table, f"the row {template}", name, kind, default):
            if not fault.is_removed:
                yield fault
        for chunk in chunks.items if chunks else ():
            for key, value in zip(chunk.ids, chunk.values(name, default), strict=True):
                if value is not None:
                    yield from _in_value(table, key, name, kind, value)


def _in_value(table: Table, label: str, name: str, kind: FieldType, stored: Any) -> Iterator[Broken]:
    for symbol, targets in references_in(kind, stored):
        row = table.get(key := symbol.printed)
        if row is not None and fits(targets, table.schema[row.shape.template].lineage):
            continue
        if key != HIDDEN or TEMPLATE + HIDDEN not in table.schema.metadata:  # as in a player's view
            found = f"{key} is a {row.shape.template}" if row else table.unknown(key)
            yield Broken(
                label,
                key,
                row is None and ids.is_spent(table, key),
                f"{label}: the setting {name!r} must name a {wanted(targets)}, but {found}",
            )
