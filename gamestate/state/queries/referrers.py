"""Finds the records that refer to some others, through an index for each field of each template."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import msgspec
from sortedcontainers import SortedList

from gamestate.model.absent import ABSENT
from gamestate.model.field_types import FieldType
from gamestate.model.references import references_in, templates_in
from gamestate.state.storage.cells import differing_cells
from gamestate.state.storage.chunks import Chunks
from gamestate.state.storage.rows import END, Row
from gamestate.state.storage.schema import Schema
from gamestate.state.storage.table import Table


class Column(msgspec.Struct, frozen=True, cache_hash=True):
    """One template's field that holds references."""

    template: str
    name: str
    kind: FieldType
    default: Any

    def pairs(self, cells: Iterable[tuple[str, Any]]) -> set[tuple[str, str]]:
        """Each target in some records' values, with that record's id."""
        return {
            (target.printed, key)
            for key, value in cells
            for target, _ in references_in(self.kind, self.default if value is ABSENT else value)
        }


class _Index(msgspec.Struct):
    """The pairs of a column in one version. A lookup in another moves it on to that one."""

    version: Chunks
    pairs: "SortedList[tuple[str, str]]"


def referrers(table: Table, rows: Sequence[Row]) -> set[tuple[str, str]]:
    """The id and field of each record that refers to one of these. It costs what it gives, after its first use."""
    targets: dict[Column, list[str]] = {}
    found: set[tuple[str, str]] = set()
    for row in rows:
        for column in columns_naming(table.schema, row.shape.template):
            targets.setdefault(column, []).append(row.id)
    for column, keys in targets.items():
        if (chunks := table.settle().get(column.template)) is not None:
            found.update(zip(_owners(chunks, column, keys), repeat(column.name)))
    return found


def columns_naming(schema: Schema, template: str) -> list[Column]:
    """Those that may refer to a record of a template."""
    if template not in schema.referring:
        lineage = "", *schema[template].lineage
        schema.referring[template] = [
            Column(member, name, kind, schema[member].defaults.get(name))
            for member in schema.names()
            for name, kind in schema[member].references.items()
            if not templates_in(kind).isdisjoint(lineage)
        ]
    return schema.referring[template]


def _owners(chunks: Chunks, column: Column, targets: list[str]) -> list[str]:
    # It is taken out while it changes, so that no other thread and no interrupt leaves it half done.
    index = chunks.indexes.pop(column, None) or _Index(Chunks([], [], 0), SortedList())
    if index.version.items is not chunks.items:
        lost, added = map(column.pairs, differing_cells(index.version, chunks, [column.name]))
        for pair in lost - added:
            index.pairs.remove(pair)
        index.pairs.update(added - lost)
        index.version = Chunks(chunks.firsts, chunks.items, chunks.size)  # which makes no cycle
    found = [key for target in targets for _, key in index.pairs.irange((target, ""), (target, END))]
    chunks.indexes[column] = index
    return found
