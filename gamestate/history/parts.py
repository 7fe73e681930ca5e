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
        draft.put(key, freeze_fact(key, edit[""]) if key >= FACTS else _edited(key, table.get(key), edit))
    draft.verify(edits)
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
    if row is None:
        row = Row(key, shape_of(kind, "", ()), (), (), holder, stamp)
    shape = row.shape
    template = edit.pop(TEMPLATE_PART, shape.template)
    shape = shape_of(kind, template, shape.names, shape.dirs, shape.gates)
    row = Row(key, shape, row.values, row.tos, holder, stamp)
    if changed := _family(edit, SETTING_PART):
        settings = row.own_settings() | {
            name: new and freeze_fact(key, new[0]) for name, new in changed.items()
        }
        names = tuple(sorted(name for name in settings if changed.get(name, True)))
        row = row.with_settings(names, tuple(map(settings.__getitem__, names)))
    if changed := _family(edit, WAY_PART):
        links = row.links() | changed
        dirs = tuple(sorted(filter(links.get, links), key=dir_rank))
        row = row.with_ways(dirs, tuple(links[way][0] for way in dirs), tuple(links[way][1] for way in dirs))
    return row


def _family(edit: Values, prefix: str) -> Values:
    return {part.removeprefix(prefix): value for part, value in edit.items() if part.startswith(prefix)}
