"""The one form of a change: each field that differs between two versions, with its old and its new value.

A field is WHERE, TEMPLATE_FIELD, SETTING + a name or WAY + a direction of a record, or the META under a key. Keys
that changed the same fields share a block, so that a turn of many monsters is the columns that it wrote.
"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from operator import length_hint
from typing import Any, Final, TypeAlias

from gamestate.model.absent import ABSENT
from gamestate.model.errors import WorldError
from gamestate.model.frozen import FrozenList
from gamestate.model.grid import Grid
from gamestate.model.item_diff import ItemDiff, shrunk, side
from gamestate.model.live import Writes
from gamestate.model.msgpack_codec import packed_within
from gamestate.model.values import COLLECTIONS, same
from gamestate.state.editing.draft import Draft
from gamestate.state.editing.invariants import is_printed
from gamestate.state.storage.chunks import Block
from gamestate.state.storage.rows import ASIDE, METADATA, Row, shape_of
from gamestate.state.storage.table import Table
from gamestate.state.storage.versions import changed_rows, changed_settings

WHERE: Final = "@"  # (kind, holder, sequence)
TEMPLATE_FIELD: Final = ":"
SETTING: Final = "="  # a record's own value
WAY: Final = ">"  # (to, barrier)
META: Final = "~"

_FEW, _SMALL = 16, 256  # the items and the bytes of a small collection

Column: TypeAlias = tuple[Sequence[Any], Sequence[Any]]
Delta: TypeAlias = list[Block]
"""ABSENT is no value. It may have a value that was replaced by an equal one."""


def delta_between(before: Table, after: Table) -> Delta:
    """Between near versions it costs what changed."""
    if after.origin is not before.written:
        rows = changed_rows(before, after)
        delta: Delta = [
            ((key,), fields) for key, *sides in rows if (fields := _fields(before, after, key, *sides))
        ]
        changed = changed_settings(before, after)
        return delta + [
            (keys, {SETTING + name: sides for name, sides in each.items()}) for keys, each in changed
        ]
    delta, placed = [], after.placed or ()
    for key in dict.fromkeys(after.written):
        old, new = before.get(key), after.get(key)
        if key in placed:
            fields = _differing("", _values(before, old), _values(after, new))
        else:
            fields = {} if old is new else _fields(before, after, key, old, new)
        if fields:
            delta.append(((key,), fields))
    return delta + _edited_blocks(before, after.edited) if after.edited else delta


def delta_at(before: Table, after: Table, keys: Iterable[str]) -> Delta:
    """The part of a delta that is about these keys."""
    delta: Delta = []
    for key in keys:
        old, new = before.get(key), after.get(key)
        if key >= METADATA:
            fields = _fields(before, after, key, old, new)
        else:
            fields = _differing("", _values(before, old), _values(after, new))
        delta += [((key,), fields)] if fields else []
    return delta


def _edited_blocks(before: Table, edited: Writes) -> Delta:
    """The settings that a draft wrote, in the order that it first wrote them."""
    blocks: Delta = []
    last = None
    for name, column in edited.items():
        if (ids := (*column,)) != last:  # a loop often writes several fields of the same records
            blocks.append((last := ids, fields := {}))
        fields[SETTING + name] = before.own_settings(ids, name), [*column.values()]
    return blocks


def fields_by_key(delta: Delta) -> dict[str, dict[str, tuple[Any, Any]]]:
    found: dict[str, dict[str, tuple[Any, Any]]] = {}
    for keys, fields in delta:
        for field, (olds, news) in fields.items():
            for key, old, new in zip(keys, olds, news, strict=True):
                found.setdefault(key, {})[field] = old, new
    return found


def shrink(delta: Delta, plain: Container[str] = ()) -> Delta:
    """Put the items that differ in place of large collections, for packing. The settings in `plain` hold none."""
    for _, fields in delta:
        for field, (olds, news) in fields.items():
            may_be_mixed = len(olds) > 1 and not (field[1:] in plain and field[0] == SETTING)
            if COLLECTIONS.intersection(map(type, olds)) if may_be_mixed else type(olds[0]) in COLLECTIONS:
                was = packed_if_small(olds)
                now = was and packed_if_small(news)
                fields[field] = (was, now) if now else _shrunk(olds, news)
    return delta


def _shrunk(olds: Sequence[Any], news: Sequence[Any]) -> Column:
    pairs = [*map(shrunk, olds, news)]
    return [old for old, _ in pairs], [new for _, new in pairs]


def packed_if_small(values: Sequence[Any]) -> Any:
    """The values, packed. None unless they are so small that finding differences would not pay."""
    for value in values:
        if type(value) is Grid or length_hint(value._items if type(value) is FrozenList else value) > _FEW:
            return None
    return packed_within(values, _SMALL * len(values))


def apply_delta(draft: Draft, delta: Delta, forward: bool) -> Iterator[str]:
    """Write one side of a delta over the other. Gives the keys that `verify` must check afterwards."""
    for key, fields in fields_by_key(delta).items():
        values = {field: new if forward else old for field, (old, new) in fields.items()}
        for field, (old, new) in fields.items():
            if type(old) is ItemDiff:
                current = draft.get(key) if field == META else draft.own_setting(draft.row(key), field[1:])
                values[field] = side(current, old, new, forward)
        if not write_fields(draft, key, values):
            yield key


def write_fields(draft: Draft, key: str, values: Mapping[str, Any]) -> bool:
    """Set or remove fields, as they are. Gives whether they were all settings."""
    if key >= METADATA:
        draft.put(key, None if (value := values.get(META, ABSENT)) is ABSENT else value)
        return False
    row = draft.get(key)
    where = values.get(WHERE, (row.shape.kind, row.holder, row.sequence) if row else ABSENT)
    if where is ABSENT:
        draft.put(key, None)
        return False
    settings = {field[1:]: value for field, value in values.items() if field[:1] == SETTING}
    if len(settings) < len(values):
        template = values.get(TEMPLATE_FIELD, row and row.shape.template)
        ways = {field[1:]: value for field, value in values.items() if field[:1] == WAY}
        links = {
            way: link for way, link in ((row.links() if row else {}) | ways).items() if link is not ABSENT
        }
        draft.put(key, row_of(key, where, template, links))
    for name, value in settings.items():
        draft.put_setting(key, name, value)
    return len(settings) == len(values)


def row_of(key: str, where: Any, template: Any, links: dict[str, Any]) -> Row:
    """A row from fields that may have come from a file."""
    if not (
        _is_where(where) and type(template) is str and is_printed(key) and all(map(_is_link, links.values()))
    ):
        raise WorldError(f"the record {key:.200} is not valid")
    row = Row(key, shape_of(where[0], template), (), *where[1:])
    return row.with_links(links) if links else row


def _is_where(where: Any) -> bool:
    match where:
        case ("place" | "game", "", 0):
            return True
        case ("placed" | "carried" | "aside" as kind, str() as holder, int()):
            return holder == ASIDE if kind == "aside" else "" < holder < METADATA
    return False


def _is_link(link: Any) -> bool:
    match link:
        case (str() as to, None) | (str() as to, ("door" | "shut", str())):
            return "" < to < METADATA and (link[1] is None or "" < link[1][1] < METADATA)
    return False


def _fields(before: Table, after: Table, key: str, old: Any, new: Any) -> dict[str, Column]:
    """A record's settings are among them only if it has changed its template, or is new or gone."""
    if key >= METADATA:
        sides = (ABSENT if old is None else old,), (ABSENT if new is None else new,)
        return {} if same(old, new) else {META: sides}
    if old is None or new is None or old.shape.template != new.shape.template:
        return _differing("", _values(before, old), _values(after, new))
    fields: dict[str, Column] = {}
    was, now = old.shape, new.shape
    if old.sequence != new.sequence or old.holder != new.holder or was.kind != now.kind:
        fields[WHERE] = ((was.kind, old.holder, old.sequence),), ((now.kind, new.holder, new.sequence),)
    if old.targets != new.targets or (
        was is not now and (was.dirs, was.barriers) != (now.dirs, now.barriers)
    ):
        fields |= _differing(WAY, old.links(), new.links())
    return fields


def _values(table: Table, row: Row | None) -> dict[str, Any]:
    if row is None:
        return {}
    values = {WHERE: (row.shape.kind, row.holder, row.sequence), TEMPLATE_FIELD: row.shape.template}
    values |= {SETTING + name: value for name, value in table.own(row).items()}
    return (
        values | {WAY + direction: link for direction, link in row.links().items()} if row.targets else values
    )


def _differing(prefix: str, was: dict[str, Any], now: dict[str, Any]) -> dict[str, Column]:
    return {
        prefix + name: ((old,), (new,))
        for name in was | now
        if (old := was.get(name, ABSENT)) is not (new := now.get(name, ABSENT))
        and (old is ABSENT or new is ABSENT or not same(old, new))
    }
