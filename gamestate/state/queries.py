"""Finds records by template, place and value. After the first use of an index, a query costs what it gives."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice, product
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.state.indexes import NESTED, Index, Unwritten
from gamestate.state.rows import ASIDE, Row
from gamestate.state.table import MAX_READ, Table
from symbols.order import sort_key
from symbols.syntax import extends

_FEW = 64  # records that are quicker to read than to index

order_of = lru_cache(maxsize=2**14)(sort_key)
_index = lru_cache(maxsize=256)(Index)


def find(
    table: Table, template: str, at: str | None, within: str | None, values: dict[str, Any]
) -> list[str]:
    """The ids of a template that have this holder, lie in this area and read as these stored values, in order."""
    if within is not None:
        keys = _within(table, template, at, within, values)
    elif values or at is not None:
        keys = list(_by_values(table, template, at, values))
    else:
        keys = [row.id for row in table.of_template(template)]
    return sorted(keys, key=order_of if len(keys) < 2**13 else sort_key) if len(keys) > 1 else keys


def in_large_area(table: Table, template: str, area: str) -> Iterable[Row]:
    """The records of a template in an area that is known to hold many things, in no fixed order."""
    return _shortest([_through_index(table, template, area), _through_area(table, template, area)])


def is_inside(table: Table, row: Row, area: str) -> bool:
    while row.holder and row.holder != ASIDE and row.id != area:
        row = table.row(row.holder)
    return row.id == area or (not row.holder and extends(row.id, area))


def places_under(table: Table, key: str) -> Iterator[Row]:
    """The places whose addresses are within this one, itself included."""
    return (row for row in map(table.get, table.under(key)) if row.shape.kind == "place")


def _by_values(table: Table, template: str, at: str | None, values: dict[str, Any]) -> Iterable[str]:
    schema = table.schema
    if at is not None and not values and not table.holds_over(at, MAX_READ):
        family = schema.family(template)
        return [row.id for row in table.held(at) if row.shape.template in family]
    names = tuple(sorted(values))
    start = [] if at is None else [(at,)]
    wanted = dict.fromkeys(product(*start, *[(values[name],) for name in names]))
    for member in schema.family(template):
        # A value that is this template's default may have been written or not.
        defaults = schema[member].defaults
        if by_default := [name for name in names if defaults.get(name, ABSENT) == values[name]]:
            options = [
                [values[name], Unwritten(member)] if name in by_default else [values[name]] for name in names
            ]
            wanted |= dict.fromkeys(product(*start, *options))
    index = _index("values", template, names, at is not None, schema.named_otherwise(template))
    return chain.from_iterable(table.look_up(index, value) for value in wanted)


def _within(table: Table, template: str, at: str | None, area: str, values: dict[str, Any]) -> list[str]:
    searches = [_through_area(table, template, area), _through_index(table, template, area)]
    if values or at is not None:
        rows = map(table.get, _by_values(table, template, at, values))
        searches.insert(0, (row if is_inside(table, row, area) else None for row in rows))
    return [
        row.id
        for row in _shortest(searches)
        if at in (None, row.holder)
        and all(table.setting(row, name, ABSENT) == value for name, value in values.items())
    ]


def _shortest(searches: list[Iterator[Row | None]]) -> Iterable[Row]:
    """Runs searches for the same rows in turns, and gives those of whichever ends first."""
    found: list[dict[str, Row]] = [{} for _ in searches]
    while True:
        for search, seen in zip(searches, found, strict=True):
            batch = list(islice(search, _FEW))
            seen.update({row.id: row for row in batch if row})
            if len(batch) < _FEW:
                return seen.values()


# Each gives an item for every record that it reads: the row if it is wanted, and otherwise None.


def _through_area(table: Table, template: str, area: str) -> Iterator[Row | None]:
    for start in map(table.get, table.under(area)):
        yield None
        pending = [iter([start] if not start.holder or start.id == area else ())]
        while pending:
            if (row := next(pending[-1], None)) is None:
                pending.pop()
            else:
                yield row if table.schema.is_a(row.shape.template, template) else None
                pending.append(table.holding(row.id))


def _through_index(table: Table, template: str, area: str) -> Iterator[Row | None]:
    index = _index("area", template, others=table.schema.named_otherwise(template))
    if (row := table.get(area)) is not None and table.schema.is_a(row.shape.template, template):
        yield row
    for value in (area, NESTED):
        for row in map(table.get, table.look_up(index, value)):
            yield row if is_inside(table, row, area) else None
