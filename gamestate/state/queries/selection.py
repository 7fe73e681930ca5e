"""The ids that a query gives, kept for as long as they are right."""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from operator import is_
from typing import Any

import msgspec

from gamestate.state.storage.rows import in_order, order_of
from gamestate.state.storage.schema import Schema
from gamestate.state.storage.table import MAX_READ, Table

_MAX_KEPT = 256
_FEW_HELD = 48  # things at a holder that are quicker to test than to look up by value


class Selection(msgspec.Struct, eq=False):
    ids: Sequence[str]
    query: object
    # It is right for any version that has these very objects.
    schema: Schema
    source: Any


def whole_selection(table: Table, template: str) -> Selection:
    """All the records of a template."""
    chunks = table.listing(template)
    members = [chunks[member] for member in table.schema.family(template) if member in chunks]
    firsts, found = [each.firsts for each in members], table.selections.get(template)
    is_known = found and found.schema is table.schema and len(found.source) == len(firsts)
    if found and is_known and all(map(is_, found.source, firsts)):
        return found  # type: ignore[no-any-return]
    return _kept(table, template, in_order([key for each in members for key in each.ids()]), firsts)


def selection_at(table: Table, template: str, holder: str) -> Selection | None:
    """Those at a holder. None if that holds too many things to read."""
    found: Selection | None = table.selections.get(query := (template, holder))
    if (
        found is not None
        and found.schema is table.schema
        and (known := table.held_ids.get(holder)) is not None
    ):
        if found.source is known:
            return found
        if found.source is known.was:
            return _kept(
                table, query, _with_difference(table, found.ids, known.difference, template, holder), known
            )
    if table.holds_over(holder, MAX_READ):
        return None
    family, contents = set(table.schema.family(template)), table.contents(holder)
    return _kept(
        table,
        query,
        in_order([row.id for row in table.rows(contents) if row.shape.template in family]),
        contents,
    )


def is_crowded(table: Table, holder: str) -> bool:
    """Whether a holder has many things, or has had lately. Counting them costs more than a lookup by value."""
    if (query := (None, holder)) not in table.selections and table.holds_over(holder, _FEW_HELD):
        _kept(table, query, [], None)
    return query in table.selections


def _with_difference(table: Table, ids: Sequence[str], key: str, template: str, holder: str) -> list[str]:
    """The ids after one record has come or gone."""
    found, row = list(ids), table.get(key)
    at = bisect_left(found, order_of(key), key=order_of)
    is_in = row and row.holder == holder and table.schema.is_a(row.shape.template, template)
    found[at : at + (found[at : at + 1] == [key])] = [key] if is_in else []
    return found


def _kept(table: Table, query: Hashable, ids: list[str], source: object) -> Selection:
    if len(table.selections) >= _MAX_KEPT:
        table.selections.clear()
    found = table.selections[query] = Selection(ids, query, table.schema, source)
    return found
