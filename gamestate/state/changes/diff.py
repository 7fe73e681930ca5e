"""Reads a delta as the changes that a user sees."""

from collections.abc import Iterator
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.changes import Change
from gamestate.model.frozen import FrozenList
from gamestate.model.records import GAME
from gamestate.model.values import same
from gamestate.state.changes.delta import (
    SETTING,
    TEMPLATE_FIELD,
    WAY,
    WHERE,
    Delta,
    delta_between,
    fields_by_key,
)
from gamestate.state.queries.collections import detached
from gamestate.state.storage.rows import ASIDE, FRIEND, METADATA, Row, dir_rank, order_of
from gamestate.state.storage.table import Table
from symbols.symbol import unchecked


def changes_between(a: Table, b: Table, delta: Delta | None = None) -> Iterator[Change]:
    """Metadata and changes in place by address, then arrivals in the order that they came, then reorderings."""
    arrivals: dict[str, list[tuple[int, Change]]] = {}
    unsure: set[str] = set()  # holders whose order may not follow from the arrivals alone
    changed = fields_by_key(delta_between(a, b) if delta is None else delta)
    for key in sorted(changed, key=_rank):
        old, new, fields = a.get(key), b.get(key), changed[key]
        if key >= METADATA:
            yield _meta_change(key, old, new)
            continue
        if old is None or new is None or bool(old.holder) != bool(new.holder):
            arrival = Change(unchecked(key), "record", "", record_side(a, old), record_side(b, new))
            if new is None or not new.holder:
                yield arrival
                continue
        else:
            yield from _changes_in_place(a, b, old, new, fields)
            if WHERE not in fields:
                continue
            if _stayed(old, new):
                unsure.add(new.holder)
                continue
            arrival = Change(unchecked(key), "where", "", old.where(), new.where())
        arrivals.setdefault(new.holder, []).append((new.sequence, arrival))
        if new.sequence < a.arrivals:
            unsure.add(new.holder)
    for holder in sorted(arrivals):
        arrivals[holder].sort(key=lambda pair: pair[0])
        yield from (change for _, change in arrivals[holder])
    for holder in sorted(unsure):
        implied = [unchecked(row.id) for row in a.held(holder) if _stayed(row, b.get(row.id))]
        implied += [change.address for _, change in arrivals.get(holder, ())]
        actual = [unchecked(row.id) for row in b.held(holder)]
        if implied != actual:
            address = GAME if holder == ASIDE else unchecked(holder)
            yield Change(address, "order", "", FrozenList(implied), FrozenList(actual))


# What a change shows as its old or new value. `patch` holds a world's entries to the same forms.


def record_side(table: Table, row: Row | None) -> Any:
    return ABSENT if row is None else detached(table, row)


def way_side(row: Row, direction: str) -> Any:
    return row.way_in(direction) or ABSENT


def meta_side(key: str, value: Any) -> Any:
    return ABSENT if value is None else unchecked(value) if key == FRIEND else value


def _rank(key: str) -> str:
    return order_of(key) if key < METADATA else "\U0010ffff" + key


def _stayed(old: Row, new: Row | None) -> bool:
    return new is not None and old.holder == new.holder and old.shape.kind == new.shape.kind


def _changes_in_place(
    a: Table, b: Table, old: Row, new: Row, fields: dict[str, tuple[Any, Any]]
) -> Iterator[Change]:
    address = unchecked(new.id)
    if TEMPLATE_FIELD in fields:
        yield Change(address, "template", "", *fields[TEMPLATE_FIELD])
    for field in sorted(fields):
        if field[0] == SETTING and not same(*fields[field]):
            name = field[1:]
            sides = a.setting(old, name, ABSENT), b.setting(new, name, ABSENT)
            yield Change(address, "setting", name, *sides, fields[field][1] is ABSENT)
    for direction in sorted([field[1:] for field in fields if field[0] == WAY], key=dir_rank):
        yield Change(address, "way", direction, way_side(old, direction), way_side(new, direction))


def _meta_change(key: str, old: Any, new: Any) -> Change:
    part, _, name = key.removeprefix(METADATA).partition(":")
    old, new = meta_side(key, old), meta_side(key, new)
    return Change(GAME, part, name, old, new) if name else Change(GAME, "world", part, old, new)  # type: ignore[arg-type]
