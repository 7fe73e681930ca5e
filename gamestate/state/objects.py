"""Builds the objects for records: one from its row, or many from their columns."""

from collections.abc import Callable, Sequence
from itertools import repeat
from operator import call, is_, itemgetter
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.fields import Field
from gamestate.model.live import Writes
from gamestate.model.template import Template, classes_declared, fill
from gamestate.state.batches import FEW, NO_BATCH, Batch, joined_columns
from gamestate.state.bindings import Binding, binding
from gamestate.state.cells import LAST_READ
from gamestate.state.chunks import Chunk
from gamestate.state.rows import Row
from gamestate.state.selection import Selection
from gamestate.state.table import Table


def object_of(table: Table, row: Row, kind: type[Template], writes: Writes, source: object) -> Any:
    template, own = row.shape.template, table.own(row)
    bound = binding(table, template, kind, row.id)
    if bound.is_as_stored:
        return bound.make(row.id, template, writes, source, *map(own.get, bound.names, bound.values))
    fill(record := bound.make(row.id, template, writes, source), bound.defaults, own)
    return record


def objects_of(
    table: Table, found: Selection, kind: type[Template], writes: Writes, source: object
) -> list[Any]:
    if len(found.ids) > FEW:
        chunks, plan = table.settle(), found.plan
        is_current = plan and plan.made_for == (kind, classes_declared[0]) and plan.schema is table.schema
        if not (is_current and (items := plan.batch.chunks_in(chunks))):
            plan = found.plan = _plan(table, found.ids, kind)
            items = plan and plan.batch.chunks_in(chunks)
        if plan:
            table.selections[LAST_READ] = plan.batch
            return plan.build(items, writes, source)  # type: ignore[no-any-return]
    return [object_of(table, row, kind, writes, source) for row in table.rows(found.ids)]


def _plan(table: Table, ids: Sequence[str], kind: type[Template]) -> "_Plan | None":
    if (batch := NO_BATCH.covering(ids, table.chunks, table.template_of)) is None:
        return None
    bindings = [binding(table, part.template, kind) for part in batch.parts]
    return _Plan(table, ids, kind, batch, bindings) if all(each.fits_slots for each in bindings) else None


class _Plan:
    """Builds the objects for some ids, a slot at a time."""

    def __init__(
        self, table: Table, ids: Sequence[str], kind: type[Template], batch: Batch, bindings: list[Binding]
    ) -> None:
        self.made_for, self.schema, self.batch = (kind, classes_declared[0]), table.schema, batch
        self._ids, self.pick = ids, itemgetter(*itemgetter(*ids)(batch.positions))
        self._makers = self.by_record([each.make for each in bindings])
        self._templates = self.by_record([part.template for part in batch.parts])
        self._slots = [
            _Slot(self, bindings, number) for number in range(max(len(each.names) for each in bindings))
        ]

    def by_record(self, by_part: list[Any]) -> Any:
        """An item for each record, from one for each part of the batch."""
        if all(map(is_, by_part, repeat(by_part[0]))):
            return repeat(by_part[0])
        items: list[Any] = []
        for item, part in zip(by_part, self.batch.parts, strict=True):
            items += [item] * len(part.ids)
        return self.pick(items)

    def build(self, chunks: list[Chunk], writes: Writes, source: object) -> list[Any]:
        slots = [slot.values(chunks, self.pick) for slot in self._slots]
        makers = (next(self._makers),) if type(self._makers) is repeat else (call, self._makers)
        return list(map(*makers, self._ids, self._templates, repeat(writes), repeat(source), *slots))


class _Slot:
    """What one slot of the objects holds. Their classes may each have another field in it."""

    def __init__(self, plan: _Plan, bindings: list[Binding], number: int) -> None:
        fields = [each.fields[number] if number < len(each.fields) else None for each in bindings]
        defaults = [
            each.values[number] if field else None for each, field in zip(bindings, fields, strict=True)
        ]
        self._names = [field and field.name for field in fields]
        self._defaults = None if all(default is ABSENT for default in defaults) else plan.by_record(defaults)
        readers = list(map(_reader, fields))
        self._readers = plan.by_record(readers) if any(readers) else None
        self._last: tuple[list[Any], Sequence[Any]] = [], ()  # the columns that it last read, and the result

    def values(self, chunks: list[Chunk], pick: Callable[[Any], Sequence[Any]]) -> Sequence[Any]:
        columns: list[Any] = [
            chunk.columns.get(name) for chunk, name in zip(chunks, self._names, strict=True)
        ]  # type: ignore[arg-type]
        known, values = self._last
        if not (known and all(map(is_, known, columns))):
            values = pick(
                columns[0] if len(columns) == 1 and columns[0] else joined_columns(chunks, self._names)
            )
            if self._defaults is not None and any(map(is_, values, repeat(ABSENT))):
                values = [
                    d if value is ABSENT else value for value, d in zip(values, self._defaults, strict=False)
                ]
            if self._readers is not None:
                values = [
                    read(value) if read else value for value, read in zip(values, self._readers, strict=False)
                ]
            self._last = columns, values
        return values


def _reader(field: Field | None) -> Callable[[Any], Any] | None:
    return None if field is None or field.is_lazy else field.read
