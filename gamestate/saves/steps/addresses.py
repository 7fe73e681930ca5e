"""Renaming an address, with all that is under it."""

from gamestate.model.errors import UpgradeError
from gamestate.saves.steps.composition import Upgrade, checked_step
from gamestate.saves.steps.references import Rename, metadata, rewrite_symbols, rows, template_names
from gamestate.state.editing.counters import count, retire
from gamestate.state.editing.draft import Draft
from gamestate.state.metadata import ids
from gamestate.state.storage.rows import COUNTER, FRIEND, GAME_KEY, RETIRED, Row, shape_of
from gamestate.state.storage.table import Table
from gamestate.state.world import World
from symbols import Symbol
from symbols.series import series_of
from symbols.symbol import printed_form
from symbols.syntax import extends, within_limits


def rename_address(old: Symbol | str, new: Symbol | str) -> Upgrade:
    """Give an address, and every id under it, another name. Reads the whole world.

    It is refused if the world has never had `old`, or has ever used `new` or anything under it.

    >>> from gamestate import WorldBuilder
    >>> builder = WorldBuilder()
    >>> _ = builder.make("lamp", at=builder.place("house(hall)", "room"))
    >>> rename_address("house", "inn")(builder.build()).contents("inn(hall)")
    [Symbol('inn(hall)(lamp(1))')]
    """
    was, now = printed_form(old), printed_form(new)

    def write(world: World, draft: Draft) -> None:
        table = world._table
        _check(table, was, now)
        templates = template_names(table)

        def rename(key: str, label: str) -> str:
            if extends(key, now):
                raise UpgradeError(f"{label} names {key} already, and would come to mean something else")
            return within_limits(now + key[len(was) :]) if extends(key, was) else key

        rewrite_symbols(
            draft,
            addresses=rename,
            values=lambda key, label: key if key in templates else rename(key, label),
        )
        for row in rows(draft):
            if (renamed := _renamed_row(row, rename)) is not row:
                own = draft.own(row)
                draft.put(row.id, None)
                draft.put(renamed.id, renamed, own)
        for family in (COUNTER, RETIRED):
            for name, value in metadata(table, family).items():
                if extends(name, was):
                    draft.put(family + name, None)
                    if name != was:  # which `_update_counters` retires, as a name or as a number
                        draft.put(family + rename(name, name), value)
        if ids.is_spent(table, was):
            _update_counters(table, draft, was, now)
        if friend := table.get(FRIEND):
            draft.put(FRIEND, rename(friend, "the friend"))

    return checked_step(f"rename {was} to {now}", write)


def _check(table: Table, was: str, now: str) -> None:
    if GAME_KEY in (was, now):
        raise UpgradeError(f"{GAME_KEY} is the address of the game's own settings")
    if extends(was, now) or extends(now, was):
        raise UpgradeError("one is within the other; rename it to a spare name first")
    if not _is_used(table, was):
        raise table.unknown(was)
    if taken := next(table.under(now), None):
        raise UpgradeError(f"{taken} exists already")
    if _is_used(table, now):
        raise UpgradeError(f"{now}, or an id under it, was removed or renamed, and no id is used twice")


def _is_used(table: Table, key: str) -> bool:
    return ids.is_spent(table, key) or any(
        any(table.under(family + key)) for family in ("", COUNTER, RETIRED)
    )


def _renamed_row(row: Row, rename: Rename) -> Row:
    shape, key = row.shape, row.id
    new_key, holder = rename(key, key), rename(row.holder, key)
    targets, barriers = row.targets, shape.barriers
    if targets:
        label = f"a way of {key}"
        targets = tuple([rename(to, label) for to in targets])
        if any(barriers):
            barriers = tuple(barrier and (barrier[0], rename(barrier[1], label)) for barrier in barriers)
    if barriers != shape.barriers:
        shape = shape_of(shape.kind, shape.template, shape.dirs, barriers)
    elif (new_key, holder, targets) == (key, row.holder, row.targets):
        return row
    return Row(new_key, shape, targets, holder, row.sequence)


def _update_counters(table: Table, draft: Draft, was: str, now: str) -> None:
    """The counters and retired ids of the two ids themselves, which are not under either of them."""
    counters = {}
    if table.get(was) is None:
        retire(draft, now)
    if (left := series_of(was)) and not ids.removed_head(table, was):
        series, number = left
        counters[series] = ids.counter(table, series)
        if number > counters[series][1] and table.get(was) is not None:
            retire(draft, was)  # a name is free to use again, but a number never is
    if joined := series_of(now):
        series, number = joined
        highest, spent = ids.counter(table, series)
        counters[series] = max(highest, number), spent
    for series, counter in counters.items():
        count(draft, series, *counter)
