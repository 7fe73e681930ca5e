"""`diff` and `patch`."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any

from pyrsistent import pvector

from gamestate.model.changes import ABSENT, Change, describe
from gamestate.model.errors import GameStateError, PatchError
from gamestate.model.records import Instance, PlaceState, Way, Where
from gamestate.model.values import FrozenList, freeze_fact, same
from gamestate.state import invariants, minting
from gamestate.state.compare import changes_between, fact_side, record_side, way_side
from gamestate.state.draft import Draft, holding_of
from gamestate.state.rows import (
    ASIDE,
    CLOCK,
    COUNTER,
    END,
    FACTS,
    FRIEND,
    GAME_KEY,
    WAITING,
    Row,
    gate_of,
    shape_of,
    split_settings,
)
from gamestate.state.table import Table
from gamestate.state.world import World
from symbols import SymbolError
from symbols.parser import normalize
from symbols.symbol import printed_form, trusted


def diff(a: World, b: World) -> list[Change]:
    """The changes that turn one world into another. Between nearby versions it costs what changed.

    >>> from gamestate import GAME, Set, WorldBuilder
    >>> a = WorldBuilder(seed=1).build().apply(Set(GAME, "score", 0))
    >>> b = a.apply(Set(GAME, "score", 10))
    >>> print(*diff(a, b))
    game: score 0 → 10
    >>> patch(a, diff(a, b)) == b
    True
    """
    if not (isinstance(a, World) and isinstance(b, World)):
        raise PatchError(f"diff takes two worlds, not {type(a).__name__} and {type(b).__name__}")
    return list(changes_between(a.table, b.table))


def patch(world: World, changes: Iterable[Change]) -> World:
    """The world with these changes made. If one does not fit, `PatchError` names it and none is made."""
    if not (isinstance(world, World) and isinstance(changes, Iterable)):
        raise PatchError(
            f"patch takes a world and changes, not {type(world).__name__} and {type(changes).__name__}"
        )
    draft = Draft.of(world.table)
    written: dict[str, None] = {}
    reshaped = []
    for change in changes:
        if not isinstance(change, Change):
            raise PatchError(f"{change!r:.200} is not a Change")
        try:
            key = _key(change)
            if not isinstance(change.new, _SIDES.get(change.part, object)):
                raise PatchError(f"a {change.part} cannot be a {type(change.new).__name__}")
            found = _current(world.table, draft, key, change)
            if not same(found, change.old):
                raise PatchError(f"this world has {describe(found):.300} there")
            _write(draft, key, change)
        except (GameStateError, SymbolError) as error:
            raise PatchError(f"the change «{change!s:.600}» does not fit: {error}") from None
        written[key] = None
        if change.part in ("record", "template"):
            reshaped.append(key)
    fault = next(invariants.broken(draft, chain(written, _affected(world.table, draft, written))), None)
    fault = fault or next(filter(None, (invariants.held_fault(draft, key) for key in reshaped)), None)
    if fault:
        raise PatchError(f"the changes do not fit this world: {fault}")
    return World(draft.commit())


def _affected(start: Table, draft: Draft, written: Collection[str]) -> Iterator[str]:
    """Entries that were not written, but that a later clock or a lower counter may leave unsound."""
    if CLOCK in written:
        yield from draft.keys(WAITING, WAITING + END, 1)
    counted = [minting.series_counted(key) for key in written if key.startswith(COUNTER)]
    counted += [numbered[0] for key in written if key < FACTS and (numbered := minting.series_of(key))]
    for series in dict.fromkeys(counted):
        was, now = minting.counter(start, series)[0], minting.counter(draft, series)[0]
        if was - now <= len(written):
            yield from (minting.id_in(series, number) for number in range(now + 1, was + 1))
        else:
            yield from draft.keys(series[0], series[0] + END)


# The parts of a record, and what each may become. Any other part is a fact.
_SIDES: dict[str, Any] = {
    "record": PlaceState | Instance | type(ABSENT),
    "template": str,
    "where": Where,
    "way": Way | type(ABSENT),
    "setting": object,
    "order": FrozenList,
}


def _key(change: Change) -> str:
    if change.part in _SIDES:
        return printed_form(change.address)
    return FACTS + (str(change.name) if change.part == "world" else f"{change.part}:{change.name}")


def _current(start: Table, draft: Draft, key: str, change: Change) -> Any:
    if key >= FACTS:
        return fact_side(key, draft.get(key))
    if change.part == "record":
        return record_side(draft.get(key))
    row = draft.row(key)
    if change.part == "setting":
        if change.name in row.shape.names:
            return draft.setting(row, change.name)
        # The default as it was: this patch may be changing templates too.
        return (
            start.setting(start.get(key) or row, change.name, ABSENT)
            if _is_default(start, key, change)
            else ABSENT
        )
    if change.part == "order":
        held = draft.held(ASIDE if key == GAME_KEY else key)
        return pvector([trusted(row.id) for row in held])
    if change.part == "template":
        return row.shape.template
    if bool(row.holder) != (change.part == "where"):
        raise PatchError(f"{key} has no {change.part}")
    return row.where() if change.part == "where" else way_side(row, change.name)


def _is_default(start: Table, key: str, change: Change) -> bool:
    row = start.get(key)
    return row is None or change.name not in row.shape.names


def _write(draft: Draft, key: str, change: Change) -> None:
    new = change.new
    if key >= FACTS:
        draft.put(key, None if new is ABSENT else str(new) if key == FRIEND else freeze_fact(key, new))
    elif change.part == "record":
        draft.put(key, None if new is ABSENT else _row(draft, key, new))
        for way in getattr(new, "ways", ()):
            draft.set_way(draft.row(key), way.dir, way.to.printed, gate_of(way.via))
    elif change.part == "order":
        if Counter(new) != Counter(change.old):
            raise PatchError("a new order has the same members as the old")
        for row in [draft.row(member.printed) for member in new]:
            draft.move(row, row.shape.kind, row.holder)
    elif change.part == "template":
        draft.retemplate(draft.row(key), normalize(new))
    elif change.part == "where":
        draft.move(draft.row(key), *holding_of(new))
    elif change.part == "way":
        to, gate = (None, None) if new is ABSENT else (new.to.printed, gate_of(new.via))
        draft.set_way(draft.row(key), change.name, to, gate)
    elif new is ABSENT or change.inherited:
        draft.unset(draft.row(key), change.name)
    else:
        draft.set(draft.row(key), change.name, new)


def _row(draft: Draft, key: str, new: Any) -> Row:
    kind, holder = holding_of(new.where) if isinstance(new, Instance) else ("place", "")
    names, values = split_settings(key, new.settings)
    return Row(
        key, shape_of(kind, normalize(new.template), names), values, (), holder, draft.arrivals * bool(holder)
    )
