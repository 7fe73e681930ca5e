"""Rows as objects of their templates' classes: what `get` and `all` give."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from gamestate.model.annotations import is_subclass
from gamestate.model.errors import SettingError, UpgradeError, WorldError
from gamestate.model.field_types import name_of
from gamestate.model.template import (
    ReadOnly,
    Recorder,
    RecordState,
    Template,
    classes_for,
    resolved,
    unknown_field,
    with_defaults,
)
from gamestate.model.values import Invalid, same
from gamestate.state.queries import find
from gamestate.state.rows import Row
from gamestate.state.schema import Spec
from gamestate.state.table import MAX_READ, Table, remember
from symbols import Symbol
from symbols.symbol import printed_form

T = TypeVar("T", bound=Template)
FROM_A_WORLD = ReadOnly("it was read from a world: in a rule, g.get gives one that can be")


def objects(
    rows: Iterable[tuple[Row, type]], recorder: Recorder, columns: dict[str, Any], known: dict[str, Any]
) -> list[Any]:
    """An object for each row and class, which is added to `known` unless that has one already."""
    found = []
    for row, kind in rows:
        key = row.id
        if key in known:
            record = known[key]
        else:
            record = known[key] = RecordState()
            record.__dict__ = record._values = row.own.copy()
            record._key = key
            record._made_as = row.shape.template
            record._columns = columns
            record._recorder = recorder
            record._children = None
            record.__class__ = kind
        found.append(record)
    return found


def class_of(table: Table, row: Row, kind: type[Template]) -> type:
    """The most specific class, from `kind` down, for a row."""
    spec = table.schema[row.shape.template]
    found = spec.classes.get(getattr(kind, "_family", None)) if type(kind) is type else None
    if found is None and (found := spec.classes.get(_checked(kind)._family)) is None:
        if kind._template and kind._template not in spec.lineage:
            raise WorldError(f"{row.id} is a {spec.template}, which is not a {kind.__name__}")
        found = spec.classes[kind._family] = _fitting_class(spec, kind._declared)
    return found


def select(
    table: Table,
    kind: type[Template],
    at: Symbol | str | None,
    within: Symbol | str | None,
    fields: Mapping[str, Any],
) -> Iterable[tuple[Row, type]]:
    """The rows that `all` gives, each with its class."""
    holder = None if at is None else printed_form(at)
    area = None if within is None else printed_form(within)
    query = _checked(kind)._family, holder, area
    if not fields and (known := table.results_for(holder or area).get(query)):
        return zip(table.rows(known[0]), known[1], strict=True)
    if not kind._template:
        raise WorldError("`all` takes a subclass of Template")
    for name, address in (("at", holder), ("within", area)):
        if address is not None and name in resolved(kind._declared)._fields:
            raise WorldError(
                f"`all` takes {name}= as a location, and {kind.__name__} has such a field: rename it"
            )
    if holder is not None:
        table.row(holder)
        if not (fields or table.holds_over(holder, MAX_READ) or table.contents(holder)):
            return ()  # most places that a rule asks about are empty
    keys = find(table, kind._template, holder, area, _wanted(table, kind, fields) if fields else {})
    if not keys:
        return ()
    rows = table.rows(keys)
    examples = {row.shape.template: row for row in rows}
    by_template = {template: class_of(table, row, kind) for template, row in examples.items()}
    classes = [by_template[row.shape.template] for row in rows]
    if not fields:
        remember(table.results_for(holder or area), query, (keys, classes))
    return zip(rows, classes, strict=True)


def _checked(kind: Any) -> type[Template]:
    if not is_subclass(kind, Template):
        raise WorldError(f"a typed read takes a subclass of Template, not {kind!r:.200}")
    return kind  # type: ignore[no-any-return]


def _wanted(table: Table, kind: type[Template], fields: Mapping[str, Any]) -> dict[str, Any]:
    """The stored form of the values that a lookup asks for."""
    declared, values = resolved(kind._declared)._fields, {}
    spec = table.schema[kind._template]
    if fields and kind._family not in spec.classes and table.schema.family(kind._template):
        # Otherwise an empty result would hide that the class disagrees with the world.
        spec.classes[kind._family] = _fitting_class(spec, kind._declared)
    for name, value in fields.items():
        if name not in declared:
            raise unknown_field(kind.__name__, kind._template, name, declared)
        try:
            values[name] = declared[name].check(value)
        except Invalid as error:
            raise error.at(kind.__name__, name) from None
    return values


def _fitting_class(spec: Spec, kind: type[Template]) -> type:
    candidates = classes_for(kind, spec.lineage)
    if not candidates:
        raise WorldError(f"no class has been declared for the template {spec.template}")
    # Reloading a game's code declares its classes again.
    candidates = [other for other in candidates if other._template == candidates[0]._template]
    errors = [_disagreement(spec, other) for other in candidates]
    if fitting := [other for other, error in zip(candidates, errors, strict=True) if not error]:
        # Another game's class may have the same name, and only some of the fields.
        most = max(len(other._fields) for other in fitting)
        variants = [with_defaults(other, spec.defaults) for other in fitting if len(other._fields) == most]
        return next((found for found in variants if found in fitting), variants[0])
    raise UpgradeError(
        f"the class {candidates[0].__name__} does not fit this world's {spec.template}: {errors[0]}. "
        "Load the world with templates=[...], which brings it up to the classes. "
        "An upgrade step runs before that, so it reads with `find` and `setting`"
    )


def _disagreement(spec: Spec, kind: type[Template]) -> str | None:
    try:
        fields = resolved(kind)._fields
    except SettingError as error:
        return str(error)
    for name, field in fields.items():
        if spec.fields is None or name not in spec.fields:
            return f"the world does not declare the field {name!r}"
        if not same(spec.fields[name], field.kind):
            was, now = name_of(spec.fields[name]), name_of(field.kind)
            return f"the field {name!r} is {was} in the world, and {now if now != was else 'another'} in the class"
    return None
