"""The one form of a change: each field that differs between two versions, with its old and its new value.

A field is WHERE, TEMPLATE_FIELD, SETTING + a name or WAY + a direction of a record, or the META under a key. Keys
that changed the same fields share a block, so that a turn of many monsters is a few long columns.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from operator import is_, is_not
from typing import Any, Final, TypeAlias

from gamestate.model.absent import ABSENT
from gamestate.model.errors import WorldError
from gamestate.model.item_diff import ItemDiff, shrunk, side
from gamestate.model.lists import FrozenList
from gamestate.model.maps import NO_SETTINGS, FrozenMap
from gamestate.model.values import COLLECTIONS, same
from gamestate.state.draft import Draft
from gamestate.state.invariants import is_printed
from gamestate.state.rows import ASIDE, METADATA, Row, shape_of
from gamestate.state.table import Table

WHERE: Final = "@"  # (kind, holder, sequence)
TEMPLATE_FIELD: Final = ":"
SETTING: Final = "="  # a record's own value
WAY: Final = ">"  # (to, barrier)
META: Final = "~"

_FEW, _SHORT = 8, frozenset({bool, int, float})

Column: TypeAlias = tuple[Sequence[Any], Sequence[Any]]
Block: TypeAlias = tuple[Sequence[str], dict[str, Column]]
Delta: TypeAlias = list[Block]
"""For each block: its keys, and for each field their old values and their new ones. ABSENT is no value."""


def delta_between(before: Table, after: Table) -> Delta:
    """For a commit it costs what was written, and between other near versions what changed."""
    delta: Delta = []
    if after.origin is not before.written:
        entries = sorted(before.changed_entries(after), key=lambda entry: entry[0])
        return [((key,), fields) for key, old, new in entries if (fields := _fields(key, old, new))]
    keys: dict[str, None] = {}
    edited: list[Any] = []
    for write in after.written:
        if not isinstance(write, str):
            edited.append(write)
        elif write not in keys:
            keys[write] = None
            if fields := _fields(write, before.get(write), after.get(write)):
                delta.append(((write,), fields))
    if edited:
        delta += _edited_blocks(before, after, edited, keys)
    return delta


def fields_by_key(delta: Delta) -> dict[str, dict[str, tuple[Any, Any]]]:
    found: dict[str, dict[str, tuple[Any, Any]]] = {}
    for keys, fields in delta:
        for field, (olds, news) in fields.items():
            for key, old, new in zip(keys, olds, news, strict=True):
                found.setdefault(key, {})[field] = old, new
    return found


def shrink(delta: Delta) -> Delta:
    """Put the items that differ in place of each pair of collections."""
    for _, fields in delta:
        for field, (olds, news) in fields.items():
            if not COLLECTIONS.isdisjoint(map(type, olds)):
                fields[field] = tuple(zip(*map(_shrunk, olds, news), strict=True))  # type: ignore[assignment]
    return delta


def _shrunk(old: Any, new: Any) -> tuple[Any, Any]:
    """A few numbers or short texts are stored sooner than their differences are found, and in as few bytes."""
    if type(old) is type(new) and type(old) in (FrozenList, FrozenMap) and len(old) + len(new) <= _FEW:
        items = [*old, *new, *old.values(), *new.values()] if type(old) is FrozenMap else [*old, *new]
        if all(type(item) in _SHORT or (type(item) is str and len(item) < 16) for item in items):
            return old, new
    return shrunk(old, new)


def apply_delta(draft: Draft, delta: Delta, forward: bool) -> Iterator[str]:
    """Write one side of a delta over the other. Gives the keys that `verify` must check afterwards."""
    for key, fields in fields_by_key(delta).items():
        values = {field: new if forward else old for field, (old, new) in fields.items()}
        for field, (old, new) in fields.items():
            if type(old) is ItemDiff:
                entry = draft.get(key)
                current = entry if field == META else entry.own.get(field[1:]) if type(entry) is Row else None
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
    own, others = dict(row.own) if row else {}, {}
    for field, value in values.items():
        if not field.startswith(SETTING):
            others[field] = value
        elif value is ABSENT:
            own.pop(field[1:], None)
        else:
            own[field[1:]] = value
    if not others:
        draft.put_settings(row, own)
        return True
    template = values.get(TEMPLATE_FIELD, row and row.shape.template)
    links = (row.links() if row else {}) | {
        field[1:]: value for field, value in others.items() if field[:1] == WAY
    }
    draft.put(
        key,
        row_of(key, where, template, own, {way: link for way, link in links.items() if link is not ABSENT}),
    )
    return False


def row_of(key: str, where: Any, template: Any, own: dict[str, Any], links: dict[str, Any]) -> Row:
    """A row from fields that may have come from a file."""
    if not (
        _is_where(where) and type(template) is str and is_printed(key) and all(map(_is_link, links.values()))
    ):
        raise WorldError(f"the record {key:.200} is not valid")
    row = Row(key, shape_of(where[0], template), own or NO_SETTINGS, (), *where[1:])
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


def _fields(key: str, old: Any, new: Any) -> dict[str, Column]:
    if key >= METADATA:
        return (
            {}
            if same(old, new)
            else {META: ((ABSENT if old is None else old,), (ABSENT if new is None else new,))}
        )
    if old is None or new is None:
        return _differing("", _values(old), _values(new))
    fields: dict[str, Column] = {}
    was, now = old.shape, new.shape
    if old.sequence != new.sequence or old.holder != new.holder or was.kind != now.kind:
        fields[WHERE] = ((was.kind, old.holder, old.sequence),), ((now.kind, new.holder, new.sequence),)
    if old.own is not new.own:
        fields |= _differing(SETTING, old.own, new.own)
    if was is not now or old.targets is not new.targets:
        if was.template != now.template:
            fields[TEMPLATE_FIELD] = (was.template,), (now.template,)
        if old.targets != new.targets or was.dirs != now.dirs or was.barriers != now.barriers:
            fields |= _differing(WAY, old.links(), new.links())
    return fields


def _values(row: Row | None) -> dict[str, Any]:
    if row is None:
        return {}
    values = {WHERE: (row.shape.kind, row.holder, row.sequence), TEMPLATE_FIELD: row.shape.template}
    values |= {SETTING + name: value for name, value in row.own.items()}
    return (
        values | {WAY + direction: link for direction, link in row.links().items()} if row.targets else values
    )


def _differing(prefix: str, was: dict[str, Any], now: dict[str, Any]) -> dict[str, Column]:
    return {
        prefix + name: ((old,), (new,))
        for name in was | now
        if (old := was.get(name, ABSENT)) is not (new := now.get(name, ABSENT)) and not same(old, new)
    }


def _edited_blocks(before: Table, after: Table, edited: list[Any], covered: dict[str, None]) -> Delta:
    """Settings that a rule edited, a column at a time. It may keep a value that was replaced by an equal one."""
    columns: dict[str, Any] = edited[0].columns
    if len(edited) > 1 or not covered.keys().isdisjoint(edited[0].rows):
        columns = {}
        for edits in edited:
            for name, keys in edits.columns.items():
                columns.setdefault(name, []).extend(keys)
        columns = {
            name: tuple([k for k in dict.fromkeys(keys) if k not in covered])
            for name, keys in columns.items()
        }
    blocks: dict[Sequence[str], dict[str, Column]] = {}
    owns: dict[Sequence[str], list[list[dict[str, Any]]]] = {}
    for name, keys in columns.items():
        if (sides := owns.get(keys)) is None:
            sides = owns[keys] = [[row.own for row in table.rows(keys)] for table in (before, after)]
        olds, news = _column(sides[0], name), _column(sides[1], name)
        if any(map(is_, olds, news)):
            changed = list(map(is_not, olds, news))
            keys, olds, news = (
                tuple(compress(keys, changed)),
                [*compress(olds, changed)],
                [*compress(news, changed)],
            )
        if keys:
            blocks.setdefault(keys, {})[SETTING + name] = olds, news
    return list(blocks.items())


def _column(owns: list[dict[str, Any]], name: str) -> list[Any]:
    try:
        return [own[name] for own in owns]
    except KeyError:
        return [own.get(name, ABSENT) for own in owns]
