"""Builds the objects for records: one from its row, or many from their columns."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import call, is_
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.live import Writes
from gamestate.model.template import Template, fill
from gamestate.state.queries.bindings import Binding, binding
from gamestate.state.storage.batches import FEW, Batch
from gamestate.state.storage.rows import Row
from gamestate.state.storage.table import Table


def object_of(table: Table, row: Row, kind: type[Template], writes: Writes, source: object) -> Any:
    template, own = row.shape.template, table.own(row)
    bound = binding(table, template, kind, row.id)
    if bound.fits_slots:
        values = [*map(own.get, bound.names, bound.values)]
        for number, read in bound.readers:
            values[number] = read(values[number])
        return bound.make(row.id, template, writes, source, *values)
    fill(record := bound.make(row.id, template, writes, source), bound.defaults, own)
    return record


def objects_of(
    table: Table, ids: Sequence[str], kind: type[Template], writes: Writes, source: object
) -> list[Any]:
    cells = table.cells  # before the chunks, which may settle them
    batch = Batch.of(table.listing(kind._template), ids, table.template_of, 64) if len(ids) > FEW else None
    bindings = [binding(table, template, kind) for template in batch.templates] if batch else []
    if batch is None or not all(each.fits_slots for each in bindings):
        return [object_of(table, row, kind, writes, source) for row in table.rows(ids)]
    names = max([each.names for each in bindings], key=len)
    if cells and any(each.names != names[: len(each.names)] for each in bindings):
        table.settle()  # since a slot then has the cells of several fields
        return objects_of(table, ids, kind, writes, source)
    slots = [_slot(batch, bindings, at, ids, cells and cells.get(name)) for at, name in enumerate(names)]
    rest = ids, _by_record(batch, batch.templates), repeat(writes), repeat(source), *slots
    if len({each.kind for each in bindings}) == 1:
        return list(map(bindings[0].make, *rest))
    return list(map(call, batch.repeated([each.make for each in bindings]), *rest))


def _slot(
    batch: Batch, bindings: list[Binding], number: int, ids: Sequence[str], waiting: dict[str, Any] | None
) -> Iterable[Any]:
    """What one slot of each object holds. Their classes may each have another field in it."""
    fields = [each.fields[number] if number < len(each.fields) else None for each in bindings]
    names = [field.name if field else None for field in fields]
    defaults = [each.values[number] if field else None for each, field in zip(bindings, fields, strict=True)]
    values: Iterable[Any]
    if not (waiting or any(name in chunk.columns for name, chunk in zip(names, batch.chunks, strict=True))):
        values = _by_record(batch, defaults)
    else:
        values = [*map(waiting.get, ids, batch.column(names))] if waiting else batch.column(names)
        if any(map(is_, values, repeat(ABSENT))):
            pairs = zip(values, _by_record(batch, defaults), strict=False)
            values = [default if value is ABSENT else value for value, default in pairs]
    if any(readers := [None if field is None or field.is_lazy else field.read for field in fields]):
        return map(call, _by_record(batch, [read or _as_stored for read in readers]), values)
    return values


def _by_record(batch: Batch, by_chunk: list[Any]) -> Iterable[Any]:
    return repeat(by_chunk[0]) if all(map(is_, by_chunk, repeat(by_chunk[0]))) else batch.repeated(by_chunk)


def _as_stored(value: Any) -> Any:
    return value
