"""Finds the records that refer to some others, through an index for each field of each template."""

from collections.abc import Sequence
from functools import partial
from itertools import repeat
from typing import Any, TypeAlias

import msgspec
from sortedcontainers import SortedList

from gamestate.model.absent import ABSENT
from gamestate.model.field_types import FieldType
from gamestate.model.references import references_in, templates_in
from gamestate.state.storage.indexes import Cells, read_index
from gamestate.state.storage.rows import END, Row
from gamestate.state.storage.schema import Schema
from gamestate.state.storage.table import Table

_Index: TypeAlias = "SortedList[tuple[str, str]]"
"""Each target, with the id of a record that names it."""


class Column(msgspec.Struct, frozen=True, cache_hash=True):
    """One template's field that holds references."""

    template: str
    name: str
    kind: FieldType
    default: Any

    @property
    def names(self) -> tuple[str]:
        return (self.name,)

    def new_index(self) -> _Index:
        return SortedList()

    def move_on(self, index: _Index, lost: Cells, added: Cells) -> None:
        olds, news = self._pairs(lost), self._pairs(added)
        for pair in olds - news:
            index.remove(pair)
        index.update(news - olds)

    def _pairs(self, cells: Cells) -> set[tuple[str, str]]:
        return {
            (target.printed, key)
            for key, value in cells
            for target, _ in references_in(self.kind, self.default if value is ABSENT else value)
        }


def referrers(table: Table, rows: Sequence[Row]) -> set[tuple[str, str]]:
    """The id and field of each record that refers to one of these. It costs what it gives, after its first use."""
    targets: dict[Column, list[str]] = {}
    found: set[tuple[str, str]] = set()
    for row in rows:
        for column in columns_naming(table.schema, row.shape.template):
            targets.setdefault(column, []).append(row.id)
    for column, keys in targets.items():
        if (chunks := table.settle().get(column.template)) is not None:
            found.update(zip(read_index(chunks, column, partial(_owners, keys)), repeat(column.name)))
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


def _owners(targets: list[str], index: _Index) -> list[str]:
    return [key for target in targets for _, key in index.irange((target, ""), (target, END))]
