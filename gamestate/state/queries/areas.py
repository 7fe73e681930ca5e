"""Finds the records of a template that lie in an area, through any nesting."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import msgspec
from sortedcontainers import SortedList

from gamestate.state.storage.rows import ASIDE, METADATA, Row
from gamestate.state.storage.table import Table
from gamestate.state.storage.versions import Mark, changed_between, mark_of
from symbols.syntax import extends

FEW = 128  # records that are quicker to read than to index


class _Index(msgspec.Struct):
    """The place of each record of some templates, in one version. A lookup in another moves it on to that one."""

    version: Mark
    places: dict[str, str]  # by id
    ordered: "SortedList[tuple[str, str]]"  # each place and id


def in_area(table: Table, template: str, area: str) -> Iterable[Row]:
    """In no fixed order. It costs what it gives, after the first use for a template in a large area."""
    family, chunks = table.schema.family(template), table.listing(template)
    if sum(chunks[member].size for member in family if member in chunks) <= FEW:
        return [row for row in table.of_template(template) if is_inside(table, row, area)]
    near = list(islice(_walk(table, area), FEW + 1))
    if len(near) <= FEW:
        return {
            row.id: row for row in near if row and table.schema.is_a(row.shape.template, template)
        }.values()
    row = table.get(area)
    if row is None or not row.holder:
        return table.rows(_in_places(table, template, area, area))
    place = table.place_of(row)
    found = table.rows(_in_places(table, template, place.id if place else ASIDE, area))
    return [row for row in found if is_inside(table, row, area)]


def is_inside(table: Table, row: Row, area: str) -> bool:
    while row.holder and row.holder != ASIDE and row.id != area:
        row = table.row(row.holder)
    return row.id == area or (not row.holder and extends(row.id, area))


def places_under(table: Table, key: str) -> Iterator[Row]:
    """The places whose addresses are within this one, itself included."""
    return (row for row in map(table.get, table.under(key)) if row.shape.kind == "place")


def _walk(table: Table, area: str) -> Iterator[Row | None]:
    """An item for each record that it reads: the row if that is in the area, and otherwise None."""
    for start in map(table.get, table.under(area)):
        if start.holder and start.id != area:
            yield None
        else:
            yield from _with_contents(table, start)


def _with_contents(table: Table, start: Row) -> Iterator[Row]:
    pending = [iter([start])]
    while pending:
        if (row := next(pending[-1], None)) is None:
            pending.pop()
        else:
            yield row
            pending.append(table.holding(row.id))


def _in_places(table: Table, template: str, place: str, area: str) -> list[str]:
    """The ids in one place, and in the places whose addresses extend `area`."""
    (base, now), family = mark_of(table), frozenset(table.schema.family(template))
    # It is taken out while it changes, so that no other thread and no interrupt leaves it half done.
    index = base.kept.pop(family, None)
    if index is None:
        places = {row.id: _place(table, row) for row in table.of_template(template)}
        index = _Index(now, places, SortedList(zip(places.values(), places, strict=True)))
    for key, old, new in changed_between(base, index.version, now):
        if type(new) is Row and (new.holder or (old and old.holder)):
            for row in _with_contents(table, new):
                _update(index, table, family, row.id, row)
        elif key < METADATA:
            _update(index, table, family, key, new)
    spans = (place, place + "\0"), (area + "(", area + ")")
    found = [key for _, key in chain(*(index.ordered.irange((low, ""), (high, "")) for low, high in spans))]
    index.version, base.kept[family] = now, index
    return found


def _update(index: _Index, table: Table, family: frozenset[str], key: str, row: Row | None) -> None:
    if key in index.places:
        index.ordered.remove((index.places.pop(key), key))
    if row is not None and row.shape.template in family:
        index.places[key] = _place(table, row)
        index.ordered.add((index.places[key], key))


def _place(table: Table, row: Row) -> str:
    place = table.place_of(row)
    return place.id if place else ASIDE if row.holder else row.id
