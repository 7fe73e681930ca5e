"""What history needs of a world: a step's delta and edits in their stored form, and the way back to worlds."""

from collections.abc import Iterable, Iterator
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.commands import Set
from gamestate.model.item_diff import ItemDiff, shrunk, side
from gamestate.model.live import Writes
from gamestate.model.values import COLLECTIONS
from gamestate.state.changes.delta import (
    META,
    SETTING,
    TEMPLATE_FIELD,
    WHERE,
    Delta,
    apply_delta,
    delta_between,
    packed_if_small,
    shrink,
)
from gamestate.state.editing.draft import Draft
from gamestate.state.storage.rows import CLOCK, TEMPLATE, WAITING
from gamestate.state.storage.table import Table
from gamestate.state.world import World
from symbols.symbol import unchecked

_FEW = 4


def stored_delta(before: World, after: World) -> Delta:
    table = after._table
    is_typed = table.edited and table.origin is before._table.written and not table.has_set
    # Only a command can write to a record that has no class.
    return shrink(delta_between(before._table, table), table.schema.plain_fields if is_typed else ())


def moves_only_the_clock(delta: Delta) -> bool:
    return all(keys == (CLOCK,) for keys, _ in delta)


def clock_delta(clock: int) -> Delta:
    """What sets the clock, in either direction."""
    return [((CLOCK,), {META: ((clock,), (clock,))})]


def replayed(world: World, deltas: Iterable[tuple[Delta, bool]]) -> World:
    """The world after each delta in turn, forwards for True and backwards for False."""
    unverified: set[str] = set()
    draft = Draft.of(world._table)
    for delta, forward in deltas:
        unverified.update(apply_delta(draft, delta, forward))
    if not draft.written:
        return world
    # What was made and removed on the way needs no check.
    draft.verify(sorted(key for key in unverified if draft.get(key) is not world._table.get(key)))
    if any(key.startswith(WAITING) for key in unverified):
        draft.checked_by = None
    return World(draft.commit())


def sources_of(world: World, key: str, setting: str | None) -> list[tuple[str, str]]:
    """The keys and fields that a setting's value depends on or, for None, where a record is."""
    if setting is None:
        return [(key, WHERE)]
    row = world._table.get(key)
    defaults = [
        (TEMPLATE + head, META) for head in (world._table.schema[row.shape.template].lineage if row else ())
    ]
    return [(key, SETTING + setting), (key, TEMPLATE_FIELD), *defaults]


def logged_as_written(after: World) -> set[str]:
    """The settings whose edits a step's row has in full: those that end as scalars, unless one write has many."""
    table, names = after._table, set()
    for name, column in table.edited.items() if table.edited else ():
        if len(column) <= _FEW or name in table.merged:
            for value in column.values():
                if type(value) in COLLECTIONS:
                    break
            else:
                names.add(name)
    return names


def stored_edits(
    writes: Writes, in_full: set[str], before: World, after: World, delta: Delta
) -> tuple[Any, Any]:
    """Which settings were written, and those of the values that the step went on to replace.

    Unless a setting is `in_full`, the delta has its values, and mostly the ids too, as a block.
    """
    table, replaced = after._table, []
    written: dict[str, Any] = writes.copy()
    for name, column in writes.items():
        if name in in_full:
            continue
        if name not in table.merged:
            field, number = SETTING + name, len(delta) - 1
            while field not in delta[number][1]:
                number -= 1
            written[name] = number
            continue
        written[name], last = [*column], (table.edited or {}).get(name, {})
        for key, value in column.items():
            if last.get(key, ABSENT) is not value:
                replaced.append((key, name, *_replacement(before._table, key, name, value)))
    return written, replaced


def _replacement(before: Table, key: str, name: str, value: Any) -> tuple[Any, Any]:
    if type(value) not in COLLECTIONS or packed_if_small([value]):
        return None, value
    old, new = shrunk(_own(before, key, name), value)
    return old if type(old) is ItemDiff else None, new


def edit_commands(stored: Any, before: World, after: World, delta: Delta) -> Iterator[Set]:
    """The commands for what `stored_edits` gave."""
    columns, replaced = stored
    values = {(key, name): (old, new) for key, name, old, new in replaced}
    for name, keys in dict(columns).items():
        for key in delta[keys][0] if type(keys) is int else keys:
            if isinstance(keys, dict):
                value = keys[key]
            elif (key, name) in values:
                value = side(_own(before._table, key, name), *values[key, name], True)
            else:
                value = after._table.own(after._table.row(key))[name]
            yield Set(unchecked(key), name, value)


def _own(table: Table, key: str, name: str) -> Any:
    return ABSENT if (row := table.get(key)) is None else table.own_setting(row, name)
