"""Reads a delta of rows as the changes that a user sees."""

from collections.abc import Iterator
from typing import Any

from pyrsistent import pvector

from gamestate.model.changes import ABSENT, Change
from gamestate.model.records import GAME
from gamestate.model.values import same
from gamestate.state.rows import ASIDE, FACTS, FRIEND, Row, dir_rank
from gamestate.state.table import Table
from gamestate.state.views import detached
from symbols.order import sort_key
from symbols.symbol import trusted


def changes_between(a: Table, b: Table) -> Iterator[Change]:
    """Facts and changes in place by address, then arrivals in the order that they came, then reorderings."""
    arrivals: dict[str, list[tuple[int, Change]]] = {}
    unsure: set[str] = set()  # holders whose order may not follow from the arrivals alone
    for key, old, new in sorted(a.delta(b), key=lambda entry: _rank(entry[0])):
        if key >= FACTS:
            yield _fact_change(key, old, new)
            continue
        if old is None or new is None or bool(old.holder) != bool(new.holder):
            arrival = Change(trusted(key), "record", "", record_side(old), record_side(new))
            if new is None or not new.holder:
                yield arrival
                continue
        else:
            yield from _changes_in_place(a, b, old, new)
            if _stayed(old, new):
                if old.stamp != new.stamp:
                    unsure.add(new.holder)
                continue
            arrival = Change(trusted(key), "where", "", old.where(), new.where())
        arrivals.setdefault(new.holder, []).append((new.stamp, arrival))
        if new.stamp < a.arrivals:
            unsure.add(new.holder)
    for holder in sorted(arrivals):
        arrivals[holder].sort(key=lambda pair: pair[0])
        yield from (change for _, change in arrivals[holder])
    for holder in sorted(unsure):
        implied = [trusted(row.id) for row in a.held(holder) if _stayed(row, b.get(row.id))]
        implied += [change.address for _, change in arrivals.get(holder, ())]
        actual = [trusted(row.id) for row in b.held(holder)]
        if implied != actual:
            address = GAME if holder == ASIDE else trusted(holder)
            yield Change(address, "order", "", pvector(implied), pvector(actual))


# What a change shows as its old or new value. `patch` holds a world's entries to the same forms.


def record_side(row: Row | None) -> Any:
    return ABSENT if row is None else detached(row)


def way_side(row: Row, direction: str) -> Any:
    return row.way_in(direction) or ABSENT


def fact_side(key: str, value: Any) -> Any:
    return ABSENT if value is None else trusted(value) if key == FRIEND else value


def _rank(key: str) -> str:
    return sort_key(key) if key < FACTS else "\U0010ffff" + key


def _stayed(old: Row, new: Row | None) -> bool:
    return new is not None and old.holder == new.holder and old.shape.kind == new.shape.kind


def _changes_in_place(a: Table, b: Table, old: Row, new: Row) -> Iterator[Change]:
    if old.values is new.values and old.shape is new.shape and old.tos is new.tos:
        return
    address = trusted(new.id)
    if old.shape.template != new.shape.template:
        yield Change(address, "template", "", old.shape.template, new.shape.template)
    was, now = old.own_settings(), new.own_settings()
    for name in sorted(name for name in was | now if not same(was.get(name, ABSENT), now.get(name, ABSENT))):
        before = was[name] if name in was else a.setting(old, name, ABSENT)
        after = now[name] if name in now else b.setting(new, name, ABSENT)
        yield Change(address, "setting", name, before, after, name not in now)
    was, now = old.links(), new.links()
    for direction in sorted((name for name in was | now if was.get(name) != now.get(name)), key=dir_rank):
        yield Change(address, "way", direction, way_side(old, direction), way_side(new, direction))


def _fact_change(key: str, old: Any, new: Any) -> Change:
    part, _, name = key.removeprefix(FACTS).partition(":")
    old, new = fact_side(key, old), fact_side(key, new)
    return Change(GAME, part, name, old, new) if name else Change(GAME, "world", part, old, new)  # type: ignore[arg-type]
