"""`diff` and `patch`."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.changes import Change, describe
from gamestate.model.errors import GameStateError, PatchError
from gamestate.model.frozen import FrozenList
from gamestate.model.records import Instance, PlaceState, Way, Where
from gamestate.model.values import check_name, freeze_metadata, freeze_setting, freeze_settings, same
from gamestate.state.changes.delta import META, SETTING, TEMPLATE_FIELD, WAY, WHERE, write_fields
from gamestate.state.changes.diff import changes_between, meta_side, record_side, way_side
from gamestate.state.editing import invariants
from gamestate.state.editing.draft import Draft
from gamestate.state.metadata import ids
from gamestate.state.queries.references import broken_references
from gamestate.state.reads import note_clock_read
from gamestate.state.storage.rows import (
    ASIDE,
    CLOCK,
    COUNTER,
    END,
    FRIEND,
    GAME_KEY,
    METADATA,
    WAITING,
    barrier_of,
    holding_of,
)
from gamestate.state.storage.table import Table
from gamestate.state.world import World
from symbols import SymbolError
from symbols.parser import normalize
from symbols.series import series_of
from symbols.symbol import printed_form, unchecked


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
    note_clock_read()
    return list(changes_between(a._table, b._table))


def patch(world: World, changes: Iterable[Change]) -> World:
    """The world with these changes made. If one does not fit, `PatchError` names it and none is made."""
    if not (isinstance(world, World) and isinstance(changes, Iterable)):
        raise PatchError(
            f"patch takes a world and changes, not {type(world).__name__} and {type(changes).__name__}"
        )
    draft = Draft.of(world._table)
    written: dict[str, None] = {}
    reshaped = []
    for change in changes:
        if not isinstance(change, Change):
            raise PatchError(f"{change!r:.200} is not a Change")
        try:
            key = _key(change)
            if not isinstance(change.new, _SIDES.get(change.part, object)):
                raise PatchError(f"a {change.part} cannot be a {type(change.new).__name__}")
            found = _current(world._table, draft, key, change)
            if not same(found, change.old):
                raise PatchError(f"this world has {describe(found):.300} there")
            _write(draft, key, change)
        except (GameStateError, SymbolError) as error:
            raise PatchError(f"the change «{change!s:.600}» does not fit: {error}") from None
        written[key] = None
        if change.part in ("record", "template"):
            reshaped.append(key)
    fault = next(invariants.broken(draft, chain(written, _affected(world._table, draft, written))), None)
    fault = fault or next(filter(None, (invariants.held_fault(draft, key) for key in reshaped)), None)
    fault = fault or next(invariants.mistyped(draft, written), None)
    fault = fault or next((each.sentence for each in broken_references(draft, world._table, True)), None)
    if fault:
        raise PatchError(f"the changes do not fit this world: {fault}")
    return World(draft.commit())


def _affected(start: Table, draft: Draft, written: Collection[str]) -> Iterator[str]:
    """Entries that were not written, but that a later clock or a lower counter may leave unsound."""
    if CLOCK in written:
        yield from draft.keys(WAITING, WAITING + END, 1)
    counted = [ids.series_counted(key) for key in written if key.startswith(COUNTER)]
    counted += [numbered[0] for key in written if key < METADATA and (numbered := series_of(key))]
    for series in dict.fromkeys(counted):
        was, now = ids.counter(start, series)[0], ids.counter(draft, series)[0]
        if was - now <= len(written):
            yield from (ids.id_in(series, number) for number in range(now + 1, was + 1))
        else:
            yield from draft.keys(series[0], series[0] + END)


# The parts of a record, and what each may become. Any other part is metadata.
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
    return METADATA + (str(change.name) if change.part == "world" else f"{change.part}:{change.name}")


def _current(start: Table, draft: Draft, key: str, change: Change) -> Any:
    if key >= METADATA:
        return meta_side(key, draft.get(key))
    if change.part == "record":
        return record_side(draft, draft.get(key))
    row = draft.row(key)
    if change.part == "setting":
        if draft.own_setting(row, change.name) is not ABSENT:
            return draft.setting(row, change.name)
        # The default as it was: this patch may be changing templates too.
        if (old := start.get(key)) and start.own_setting(old, change.name) is not ABSENT:
            return ABSENT
        return start.defaults((old or row).shape.template).get(change.name, ABSENT)
    if change.part == "order":
        held = draft.held(ASIDE if key == GAME_KEY else key)
        return FrozenList([unchecked(row.id) for row in held])
    if change.part == "template":
        return row.shape.template
    if bool(row.holder) != (change.part == "where"):
        raise PatchError(f"{key} has no {change.part}")
    return row.where() if change.part == "where" else way_side(row, change.name)


def _write(draft: Draft, key: str, change: Change) -> None:
    if change.part != "order":
        if change.part == "record":
            draft.put(key, None)
        write_fields(draft, key, _fields(draft, key, change))
    elif Counter(change.new) != Counter(change.old):
        raise PatchError("a new order has the same members as the old")
    else:
        for row in [draft.row(member.printed) for member in change.new]:
            draft.move(row, row.shape.kind, row.holder)


def _fields(draft: Draft, key: str, change: Change) -> dict[str, Any]:
    """The new side of a change, as fields of a delta."""
    new, part = change.new, change.part
    if key >= METADATA:
        return {META: new if new is ABSENT else str(new) if key == FRIEND else freeze_metadata(key, new)}
    if part == "template":
        return {TEMPLATE_FIELD: normalize(new)}
    if part == "where":
        return {WHERE: (*holding_of(new), draft.arrivals)}
    if part == "way":
        return {WAY + check_name(key, change.name): new and (new.to.printed, barrier_of(new.via))}
    if part == "setting":
        is_unset = new is ABSENT or change.inherited
        return {
            SETTING + check_name(key, change.name): ABSENT
            if is_unset
            else freeze_setting(key, change.name, new)
        }
    if new is ABSENT:
        return {WHERE: ABSENT}
    return {
        WHERE: (*holding_of(new.where), draft.arrivals) if isinstance(new, Instance) else ("place", "", 0),
        TEMPLATE_FIELD: normalize(new.template),
        **{SETTING + name: value for name, value in freeze_settings(key, new.settings).items()},
        **{WAY + way.dir: (way.to.printed, barrier_of(way.via)) for way in getattr(new, "ways", ())},
    }
