"""Finds the ids of a template's records: all of them, or by place and by value."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress, repeat
from operator import eq
from types import FunctionType
from typing import Any, TypeAlias

from gamestate.model.absent import ABSENT
from gamestate.model.errors import WorldError
from gamestate.model.field_types import family_of, options_of
from gamestate.model.fields import Field
from gamestate.model.live import Writes
from gamestate.model.template import Template, resolved, unknown_field
from gamestate.model.values import Invalid
from gamestate.state.queries.areas import FEW, in_area, is_inside
from gamestate.state.queries.bindings import binding, checked_class, old_names, require_not_renamed
from gamestate.state.queries.selection import Selection, is_crowded, selection_at, whole_selection
from gamestate.state.storage.rows import Row, in_order
from gamestate.state.storage.table import Table
from symbols import Symbol
from symbols.symbol import printed_form

_MAX_UNSETTLED = 96  # cells of one field that are quicker to scan than to put in their columns
_MAX_SCANNED = 1024  # cells of fields with more that lookups may scan in all, before those are settled

Test: TypeAlias = Callable[[Any], object]
"""A function of a stored value, which tells whether its record is wanted."""


def select(
    table: Table,
    kind: type[Template],
    at: Symbol | str | None,
    within: Symbol | str | None,
    fields: dict[str, Any],
) -> Selection | Sequence[str]:
    """The records that `all` gives. It puts stored values in place of those in `fields`."""
    try:
        template, declared = table.schema.queried[kind]
    except (KeyError, TypeError):
        template, declared = _queried(table, kind)
    if not fields and within is None and "at" not in declared:
        if at is None:
            return whole_selection(table, template)
        if found := selection_at(table, template, table.row_at(at).id):
            return found
    tests = {}
    for name, value in fields.items():
        try:
            if callable(value) and not _is_a_value(declared[name], value):
                tests[name] = _test_of(table, declared[name], value)
            else:
                fields[name] = declared[name].check(value)
        except KeyError:
            raise unknown_field(kind.__name__, template, name, declared) from None
        except Invalid as error:
            raise error.at(kind.__name__, name) from None
    if at is None and within is None and fields and not tests:
        return _by_values(table, template, fields)
    values = {name: value for name, value in fields.items() if name not in tests} if tests else fields
    for name, address in (("at", at), ("within", within)):
        if address is not None and name in declared:
            raise WorldError(
                f"`all` takes {name}= as a location, and {kind.__name__} has such a field: rename it"
            )
    holder = None if at is None else table.row_at(at).id
    if holder or within is not None or values or not tests:
        keys = find(table, template, holder, None if within is None else printed_form(within), values)
    else:
        keys = in_order(_passing(table, template, name := next(iter(tests)), tests.pop(name)))
    for name, test in tests.items():
        keys = [*compress(keys, map(test, table.settings(keys, name)))]
    return keys


def find(
    table: Table, template: str, at: str | None, within: str | None, values: dict[str, Any]
) -> Sequence[str]:
    """The ids, in order, that have this holder, lie in this area, and read as these stored values."""
    if at is None and within is None:
        return _by_values(table, template, values) if values else whole_selection(table, template).ids
    keys: Sequence[str]
    if values and _is_narrow(table, template, at, values):
        keys = _by_values(table, template, values)
        if len(keys) <= FEW:
            return _located(table, table.rows(keys), at, within)
    if at is not None and (held := selection_at(table, template, at)):
        keys = held.ids if within is None else _located(table, table.rows(held.ids), None, within)
    else:
        keys = in_order(_located(table, in_area(table, template, at or within or ""), at, at and within))
    return _with_values(table, keys, values)


def _queried(table: Table, kind: type[Template]) -> tuple[str, Mapping[str, Field]]:
    if not checked_class(kind)._template:
        raise WorldError("`all` takes a subclass of Template")
    require_not_renamed(table, kind._template)
    if table.schema.family(
        kind._template
    ):  # otherwise an empty result would hide that the class does not fit
        binding(table, kind._template, kind)
    found = kind._template, resolved(kind)._fields
    if not old_names(table.schema, kind._template):  # another world with this schema may have their records
        table.schema.queried[kind] = found
    return found


def _is_a_value(field: Field, value: object) -> bool:
    """A class whose objects a field holds may also have a `__call__`."""
    return type(value) is not FunctionType and any(
        type(value) is getattr(option, "cls", None) for option in options_of(field.typed)
    )


def _test_of(table: Table, field: Field, test: Test) -> Test:
    """A field that a view hides passes no test."""
    read = None if test is bool and all(map(_is_true_as_stored, options_of(field.typed))) else field.read
    on_stored = test if read is None else lambda stored: test(read(stored))
    is_whole = not table.schema.is_partial
    return on_stored if is_whole else lambda stored: stored is not ABSENT and on_stored(stored)


def _is_true_as_stored(kind: Any) -> bool:
    """Whether a value of this type is true just when its stored form is."""
    if kind[0] == "dataclass":
        return len(kind) > 2 and not (hasattr(kind.cls, "__bool__") or hasattr(kind.cls, "__len__"))
    return family_of(kind) in ("None", "list", "dict", "set")


def _with_values(table: Table, keys: Sequence[str], values: dict[str, Any]) -> Sequence[str]:
    for name, value in values.items():
        keys = keys and [*compress(keys, map(eq, table.settings(keys, name), repeat(value)))]
    return keys


def _located(table: Table, rows: Iterable[Row], at: str | None, within: str | None) -> list[str]:
    return [
        row.id for row in rows if at in (None, row.holder) and (not within or is_inside(table, row, within))
    ]


def _is_narrow(table: Table, template: str, at: str | None, values: dict[str, Any]) -> bool:
    """Whether it is quicker to start from the values than from the location."""
    if at is not None and not is_crowded(table, at):
        return False
    return table.schema.lookup((template, *values)).is_narrow(table.listing(template), _wanted(values))


def _wanted(values: dict[str, Any]) -> Any:
    wanted = (*values.values(),)
    return wanted if len(wanted) > 1 else wanted[0]


def _waiting_cells(table: Table, template: str) -> Writes | None:
    """The values that replace those of a template's chunks. Any other kind of write that waits is settled."""
    if table.records:
        table.listing(template)
    if table.may_unset and table.cells:
        table.settle()
    return table.cells


def _by_values(table: Table, template: str, values: dict[str, Any]) -> Sequence[str]:
    waiting = _waiting_cells(table, template)
    query = (template, *values)
    lookup = table.schema.lookups.get(query) or table.schema.lookup(query)
    found = lookup.having(table.chunks, values[query[1]] if len(query) == 2 else _wanted(values))
    if not waiting:
        return found
    gained: list[str] = []  # the columns do not have the latest writes to these yet
    for name, value in values.items():
        if cells := waiting.get(name):
            if len(cells) > _MAX_UNSETTLED:
                table.scanned += len(cells)
                if table.scanned > _MAX_SCANNED:
                    table.settle()
                    return _by_values(table, template, values)
            if found and not cells.keys().isdisjoint(found):
                found = [key for key in found if cells.get(key, value) == value]
            sought = table.sought = table.sought or {}
            if value in (sought.get(name) or sought.setdefault(name, {*cells.values()})):
                gained += [key for key, written in cells.items() if written == value]
    for name, value in values.items() if len(values) > 1 else ():
        if gained and (cells := waiting.get(name)):
            gained = [key for key in gained if cells.get(key, value) == value]
    if not gained:
        return found
    keys = [row.id for row in table.rows(gained) if template in table.schema[row.shape.template].lineage]
    return in_order([*{*found, *(_with_values(table, keys, values) if len(values) > 1 else keys)}])


def _passing(table: Table, template: str, name: str, test: Test) -> list[str]:
    found: list[str] = []
    waiting, chunks = (_waiting_cells(table, template) or {}).get(name), table.chunks
    for member in table.schema.family(template):
        default = table.defaults(member).get(name, ABSENT)
        for chunk in chunks[member].items if member in chunks else ():
            if waiting or name in chunk.columns:
                values = chunk.values(name, default)
                found += compress(
                    chunk.ids, map(test, map(waiting.get, chunk.ids, values) if waiting else values)
                )
            elif test(default):
                found += chunk.ids
    return found
