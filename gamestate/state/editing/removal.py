"""Removes a record, with what lies in it and what cascades from it, and clears the references to them all."""

from collections.abc import Mapping

from gamestate.model.errors import WorldError
from gamestate.model.references import cleared, references_in
from gamestate.state.editing import counters
from gamestate.state.editing.definitions import define
from gamestate.state.editing.draft import Draft
from gamestate.state.queries.areas import places_under
from gamestate.state.queries.referrers import columns_naming, referrers
from gamestate.state.storage.rows import GAME_KEY, TEMPLATE, Row


def remove(draft: Draft, row: Row, with_contents: bool) -> None:
    if not with_contents and (inside := _inside(draft, row)):
        first = min(each.id for each in inside)
        raise WorldError(
            f"{row.id} cannot be removed, because it is not empty: it has {first}. contents=True removes that too"
        )
    if row.id == draft.friend():
        raise WorldError(f"{row.id} cannot be removed while it is the friend")
    if not (with_contents or draft.schema.references):
        return counters.destroy(draft, row)
    gone, cells = _all_that_goes(draft, row)
    for key, role in ((draft.friend(), "is the friend"), (GAME_KEY, "holds the game's own settings")):
        if key in gone:
            raise WorldError(f"{row.id} cannot be removed, because {key} would go with it, and that {role}")
    _clear_defaults(draft, gone)
    for key, name in sorted(cells):
        if key not in gone:
            _clear(draft, row, draft.row(key), name, gone)
    for key in sorted(gone, reverse=True):  # an id comes before those that it lies under
        counters.destroy(draft, gone[key])


def _inside(draft: Draft, row: Row) -> list[Row]:
    places = () if row.holder else [place for place in places_under(draft, row.id) if place.id != row.id]
    return [*draft.holding(row.id), *places]


def _all_that_goes(draft: Draft, first: Row) -> tuple[dict[str, Row], set[tuple[str, str]]]:
    """The records by id, and the id and field of each that refers to one."""
    gone: dict[str, Row] = {}
    cells: set[tuple[str, str]] = set()
    pending = [first]
    while pending:
        new = []
        for row in pending:
            if row.id not in gone:
                new.append(gone.setdefault(row.id, row))
                pending += _inside(draft, row)
        found = referrers(draft, new) if draft.schema.references else set()
        cells |= found
        pending = [
            draft.row(key) for key, name in found if key not in gone and _cascades(draft, key, name, gone)
        ]
    return gone, cells


def _cascades(draft: Draft, key: str, name: str, gone: Mapping[str, Row]) -> bool:
    row, schema = draft.row(key), draft.schema
    return any(
        targets.get(template)
        for symbol, targets in references_in(
            schema[row.shape.template].references[name], draft.setting(row, name)
        )
        if symbol.printed in gone
        for template in ("", *schema[gone[symbol.printed].shape.template].lineage)
    )


def _clear_defaults(draft: Draft, gone: Mapping[str, Row]) -> None:
    """As a `Define` in play would, so that neither a new record nor a load brings the reference back."""
    for template in sorted({row.shape.template for row in gone.values()}):
        for column in columns_naming(draft.schema, template):
            old = column.default and draft.get(TEMPLATE + column.template).get(column.name)
            if old and (new := cleared(column.kind, old, gone.__contains__)) is not old:
                define(draft, column.template, {column.name: new})


def _clear(draft: Draft, removed: Row, row: Row, name: str, gone: Mapping[str, Row]) -> None:
    kind, old = draft.schema[row.shape.template].references[name], draft.setting(row, name)
    new = cleared(kind, old, gone.__contains__)
    for symbol, _ in references_in(kind, new):
        if symbol.printed in gone:
            target = "it" if symbol.printed == removed.id else f"{symbol}, which would go with it"
            raise WorldError(
                f"{removed.id} cannot be removed, because the field {name!r} of {row.id} refers to {target}: "
                "change that first, or make the reference optional or a Cascade"
            )
    if new is not old:
        draft.put_setting(row.id, name, new)
