"""A table's delta, cut into the parts of rows that changed: the form in which history keeps it.

A part is named by its row's id and a suffix, or is a whole fact. Parts are independent of each other, so a run
of deltas merges as dicts do. A part that is not there has the value None.
"""

from collections.abc import Sequence
from itertools import compress
from operator import is_not
from typing import Any, Final

from gamestate.model.values import freeze_fact, same
from gamestate.state.draft import Draft
from gamestate.state.rows import FACTS, Row, dir_rank, shape_of
from gamestate.state.table import Table

# No key holds a tab. With no suffix, a row's part is where it is: (kind, holder, stamp).
TEMPLATE_PART: Final = "\t:"
SETTING_PART: Final = "\t="  # + name: (value,), since None is a value
WAY_PART: Final = "\t>"  # + direction: (to, gate)

Parts = dict[str, tuple[Any, Any]]
"""Each part's old and new value."""

Values = dict[str, Any]
"""Each part's value at one moment."""


def parts_between(before: Table, after: Table) -> Parts:
    parts: Parts = {}
    for key, old, new in before.delta(after):
        if key >= FACTS:
            parts[key] = old, new
        elif old is None or new is None:
            parts |= _differing(_values(old), _values(new))
        else:
            was, now = old.shape, new.shape
            if old.stamp != new.stamp or old.holder != new.holder or was.kind != now.kind:
                parts[key] = (was.kind, old.holder, old.stamp), (now.kind, new.holder, new.stamp)
            if was is not now or old.values is not new.values or old.tos is not new.tos:
                parts |= _edits(old, new)
    return parts


def merged(run: Sequence[Parts]) -> Parts:
    """One delta for a run of them. A part that came back to its old value stays listed, for `why`."""
    old = values_before(run)
    return {part: (old[part], new) for part, new in values_after(run).items()}


def values_after(run: Sequence[Parts]) -> Values:
    return {part: new for part, (_, new) in _overlaid(run).items()}


def values_before(run: Sequence[Parts]) -> Values:
    return {part: old for part, (old, _) in _overlaid(run[::-1]).items()}


def with_values(table: Table, values: Values) -> Table:
    """The table with these parts set, through the one write path."""
    edits: dict[str, Values] = {}
    for part, value in values.items():
        key = part.partition("\t")[0]
        edits.setdefault(key, {})[part[len(key) :]] = value
    draft = Draft.of(table)
    for key, edit in edits.items():
        old = table.get(key)
        new = freeze_fact(key, edit[""]) if key >= FACTS else _edited(key, old, edit)
        if new is not old:  # what was made and removed on the way is not written at all
            draft.put(key, new)
    draft.verify([key for key in edits if key in draft.recent])
    return draft.commit()


def _overlaid(run: Sequence[Parts]) -> Parts:
    latest: Parts = {}
    for parts in run:
        latest |= parts
    return latest


def _values(row: Row | None) -> Values:
    if row is None:
        return {}
    where = row.shape.kind, row.holder, row.stamp
    return {row.id: where, row.id + TEMPLATE_PART: row.shape.template} | _settings(row) | _ways(row)


def _settings(row: Row) -> Values:
    return {row.id + SETTING_PART + name: (value,) for name, value in row.own_settings().items()}


def _ways(row: Row) -> Values:
    return {row.id + WAY_PART + direction: link for direction, link in row.links().items()}


def _differing(was: Values, now: Values) -> Parts:
    pairs = ((part, was.get(part), now.get(part)) for part in was | now)
    return {part: (old, new) for part, old, new in pairs if not same(old, new)}


def _edits(old: Row, new: Row) -> Parts:
    was, now = old.shape, new.shape
    parts: Parts = {}
    if was.template != now.template:
        parts[new.id + TEMPLATE_PART] = was.template, now.template
    if old.tos is not new.tos or was.dirs != now.dirs or was.gates != now.gates:
        parts |= _differing(_ways(old), _ways(new))
    if was.names != now.names:
        return parts | _differing(_settings(old), _settings(new))
    for at in compress(range(len(now.names)), map(is_not, old.values, new.values)):
        if not same(old.values[at], new.values[at]):
            parts[new.id + SETTING_PART + now.names[at]] = (old.values[at],), (new.values[at],)
    return parts


def _edited(key: str, row: Row | None, edit: Values) -> Row | None:
    where = edit.pop("", row and (row.shape.kind, row.holder, row.stamp))
    if where is None:
        return None
    kind, holder, stamp = where
    template = edit.pop(TEMPLATE_PART, row.shape.template if row else "")
    if row and not edit:
        shape = shape_of(kind, template, row.shape.names, row.shape.dirs, row.shape.gates)
        return Row(key, shape, row.values, row.tos, holder, stamp)
    settings, links = (row.own_settings(), row.links()) if row else ({}, {})
    for part, new in edit.items():
        family, name = settings if part.startswith(SETTING_PART) else links, part[len(SETTING_PART) :]
        if new is None:
            family.pop(name, None)
        else:
            family[name] = freeze_fact(key, new[0]) if family is settings else new
    names, dirs = tuple(sorted(settings)), tuple(sorted(links, key=dir_rank))
    tos, gates = zip(*map(links.__getitem__, dirs), strict=True) if dirs else ((), ())
    shape = shape_of(kind, template, names, dirs, gates)
    return Row(key, shape, tuple(map(settings.__getitem__, names)), tos, holder, stamp)
