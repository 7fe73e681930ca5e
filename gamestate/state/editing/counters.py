"""Makes and removes records, and keeps the counters by which no id is used twice."""

from collections.abc import Mapping

from gamestate.model.errors import WorldError
from gamestate.model.records import Where
from gamestate.state.editing.draft import Draft
from gamestate.state.metadata import ids
from gamestate.state.storage.rows import RETIRED, Kind, Row, holding_of
from symbols import Symbol
from symbols.series import Series, series_of
from symbols.symbol import printed_form
from symbols.syntax import within_limits


def create(
    draft: Draft,
    key: str | None,
    template: str,
    kind: Kind,
    holder: str,
    settings: Mapping[str, object] | None,
) -> Row:
    """Add a record. Without a key, it takes the next number of its kind under its holder."""
    number = 0
    if key is None:
        series = ids.series_at(holder, template)
        highest, spent = ids.counter(draft, series)
        key, number = ids.id_in(series, highest + 1), highest + 1
    elif numbered := series_of(key):
        series, number = numbered
        highest, spent = ids.counter(draft, series)
    if draft.get(key) is not None:
        raise WorldError(f"{key} exists already")
    if (not number or number <= highest) and ids.is_retired(draft, key):
        raise WorldError(f"{key} was removed, and no id is used twice")
    own = draft.schema[template].own_settings(key, settings)
    row = draft.add(key, template, kind, holder, own)
    if number:
        count(draft, series, max(highest, number), number if number == spent + 1 else spent)
    return row


def destroy(draft: Draft, row: Row) -> None:
    """Remove a record, and retire its id."""
    numbered = series_of(row.id)
    highest, spent = ids.counter(draft, numbered[0]) if numbered else (0, 0)
    draft.remove(row)
    for meta_key in list(ids.bookkeeping_under(draft, row.id)):
        draft.put(meta_key, None)
    if not ids.removed_head(draft, row.id):
        if numbered is None or numbered[1] > spent:
            retire(draft, row.id)
        if numbered:
            count(draft, numbered[0], highest, spent)


def count(draft: Draft, series: Series, highest: int, spent: int) -> None:
    """Write a series' counter. `spent` moves on over the ids that have been made, which it then covers."""
    key = ids.counter_key(series)
    while spent < highest:
        if draft.get(ids.id_in(series, spent + 1)) is not None:
            spent += 1
        elif run := ids.retired_run(draft, series, spent + 1):
            draft.put(ids.run_key(series, spent := run[1]), None)
        else:
            break
    entry = ids.counter_entry(draft, series, highest, spent)
    if entry is not None or draft.get(key) is not None:
        draft.put(key, entry)


def new_id(draft: Draft, series: Series) -> str:
    highest, spent = ids.counter(draft, series)
    key = ids.id_in(series, highest + 1)
    require_open_address(draft, key)
    count(draft, series, highest + 1, spent)
    return key


def named_id(template: str, at: Symbol | str | Where, name: str) -> str:
    """The id of a thing that is made at a holder, with a name in printed form."""
    start, end = ids.series_at(
        printed_form(at) if isinstance(at, Symbol | str) else holding_of(at)[1], template
    )
    return within_limits(start + name + end)


def require_open_address(draft: Draft, key: str) -> None:
    if head := ids.removed_head(draft, key):
        raise WorldError(
            f"{key} lies under {head}, which was removed: nothing new is made under a removed id"
        )


def retire(draft: Draft, key: str) -> None:
    """Mark an id as removed. A number joins the runs on either side of it."""
    if (numbered := series_of(key)) is None:
        return draft.put(RETIRED + key, True)
    series, number = numbered
    if first := draft.get(ids.run_key(series, number - 1)):
        draft.put(ids.run_key(series, number - 1), None)
    after = ids.retired_run(draft, series, number + 1)
    return draft.put(ids.run_key(series, after[1] if after else number), first or number)
