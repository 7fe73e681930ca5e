"""What history needs of a world: a step's delta and edits in their stored form, and the way back to worlds."""

from collections.abc import Iterable, Iterator
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.commands import Set
from gamestate.model.item_diff import shrunk, side
from gamestate.state.delta import (
    META,
    SETTING,
    TEMPLATE_FIELD,
    WHERE,
    Delta,
    apply_delta,
    delta_between,
    shrink,
)
from gamestate.state.draft import Draft
from gamestate.state.edits import Edits
from gamestate.state.rows import CLOCK, TEMPLATE, WAITING
from gamestate.state.world import World
from symbols.symbol import unchecked


def stored_delta(before: World, after: World) -> Delta:
    return shrink(delta_between(before._table, after._table))


def moves_only_the_clock(delta: Delta) -> bool:
    return all(keys == (CLOCK,) for keys, _ in delta)


def clock_delta(clock: int) -> Delta:
    """What sets the clock, in either direction."""
    return [((CLOCK,), {META: ((clock,), (clock,))})]


def replayed(world: World, deltas: Iterable[tuple[Delta, bool]]) -> World:
    """The world after each delta in turn, forwards for True and backwards for False."""
    draft, unverified = Draft.of(world._table), set[str]()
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


def stored_edits(edits: Edits, before: World, after: World, delta: Delta) -> tuple[Any, Any]:
    """Which settings were written, and those of the values that the step went on to replace.

    Ids that are a block of the delta are given as its number.
    """
    table, replaced = after._table, []
    is_last = bool(table.written) and table.written[-1] is edits
    for name, keys in () if is_last else edits.columns.items():
        for key in keys:
            row, final = edits.rows[key], table.get(key)
            if final is not row and (final is None or final.own.get(name, ABSENT) is not row.own[name]):
                first, value = before._table.get(key), row.own[name]
                old, new = shrunk(first.own.get(name) if first else None, value)
                replaced.append((key, name, old if new is None and value is not None else None, new))
    blocks = (
        {keys: number for number, (keys, _) in enumerate(delta) if len(keys) > 1}
        if len(edits.rows) > 1
        else {}
    )
    return [(name, blocks.get(keys, keys)) for name, keys in edits.columns.items()], replaced


def edit_commands(stored: Any, before: World, after: World, delta: Delta) -> Iterator[Set]:
    """The commands for what `stored_edits` gave."""
    columns, replaced = stored
    values = {(key, name): (old, new) for key, name, old, new in replaced}
    for name, keys in columns:
        for key in delta[keys][0] if type(keys) is int else keys:
            if (key, name) in values:
                first = before._table.get(key)
                yield Set(unchecked(key), name, side(first and first.own.get(name), *values[key, name], True))
            else:
                yield Set(unchecked(key), name, after._table.row(key).own[name])
