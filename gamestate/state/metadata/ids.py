"""Which ids have been used, so that none is minted twice.

Ids that differ only in their last number form a series. Its counter is [highest, spent]: the highest number
given out, and the number up to which every one has been made. Most series are a short run from 1 with nothing removed;
those need no counter, which spares a world one entry for each kind of thing in each place.

A removed id that no counter covers is retired: a name by itself, and numbers as runs, each of which is stored
under its last number and holds its first. Nothing is made under a removed id, so nothing is kept for what was there.
"""

import re
from collections.abc import Iterator
from typing import Any

from gamestate.model.errors import WorldError
from gamestate.model.frozen import FrozenList
from gamestate.state.storage.rows import ASIDE, COUNTER, END, GAME_KEY, RETIRED
from gamestate.state.storage.table import Table
from symbols.series import MAX_DIGITS, Series, series_of
from symbols.syntax import cached_heads, extends, heads, split_call, within_limits

SHORT_RUN = 4
_RUN_END = re.compile(r"(.*\()(\)+):([0-9]{19})", re.DOTALL)


def series_at(holder: str, template: str) -> Series:
    """The series in which a thing of this template is numbered when it is made at this holder."""
    return f"{GAME_KEY if holder == ASIDE else holder}({cached_heads(template)[-1]}(", "))"


def id_in(series: Series, number: int) -> str:
    key = f"{series[0]}{number}{series[1]}"
    if number >= 10**MAX_DIGITS:
        raise WorldError(f"{key} cannot be minted: an id's number has at most {MAX_DIGITS} digits")
    return within_limits(key, len(key))  # a number adds no depth


def counter_key(series: Series) -> str:
    return f"{COUNTER}{series[0]}{series[1]}"


def series_counted(key: str) -> Series:
    """The series whose counter has this key."""
    start, bracket, end = key.removeprefix(COUNTER).rpartition("(")
    return start + bracket, end


def counter(table: Table, series: Series) -> tuple[int, int]:
    """The highest number of a series, and the number up to which it is spent."""
    kept = table.get(counter_key(series))
    if kept is None:
        return (run := _run(table, series)), run
    return kept[0], kept[1]


def run_key(series: Series, last: int) -> str:
    return f"{RETIRED}{series[0]}{series[1]}:{last:019}"


def run_of(key: str) -> tuple[Series, int] | None:
    """The series and last number of a retired run's key. None for a retired name's."""
    found = _RUN_END.fullmatch(key.removeprefix(RETIRED))
    return ((found[1], found[2]), int(found[3])) if found else None


def retired_run(table: Table, series: Series, number: int) -> tuple[int, int] | None:
    """The first and last number of the retired run that has this one."""
    for key in table.keys(run_key(series, number), run_key(series, 0)[:-19] + END, 1):
        if (first := table.get(key)) <= number:
            return first, int(key[-19:])
    return None


def is_retired(table: Table, key: str) -> bool:
    """Whether an id that is not there was once made, going by its own name or series."""
    if (numbered := series_of(key)) is None:
        return table.get(RETIRED + key) is not None
    highest, spent = counter(table, numbered[0])
    return numbered[1] <= spent or (numbered[1] <= highest and retired_run(table, *numbered) is not None)


def removed_head(table: Table, key: str) -> str | None:
    """The removed id that this one lies under, with no record between them."""
    while key[-1] == ")" and table.get(key := split_call(key)[0]) is None:
        if is_retired(table, key):
            return key
    return None


def is_spent(table: Table, key: str) -> bool:
    """Whether an id can no longer be made."""
    return table.get(key) is not None or is_retired(table, key) or removed_head(table, key) is not None


def bookkeeping_under(table: Table, key: str) -> Iterator[str]:
    """The counters and retired ids under an id that has just been removed, apart from those of records still there."""
    for family in (COUNTER, RETIRED):
        for meta_key in table.starting_with(f"{family}{key}("):
            name = meta_key.removeprefix(family)
            run = run_of(meta_key) if family == RETIRED else None
            series = series_counted(meta_key) if family == COUNTER else run and run[0]
            between = (head for head in heads(id_in(series, 1) if series else name)[1:] if extends(head, key))
            if all(table.get(head) is None for head in between):
                yield meta_key


def counter_entry(table: Table, series: Series, highest: int, spent: int) -> Any:
    """What to store for a counter: nothing, if the ids that are there imply it."""
    implied = spent == highest <= SHORT_RUN and _run(table, series) == highest
    return None if implied else FrozenList((highest, spent))


def _run(table: Table, series: Series) -> int:
    start, end = series
    length = 0
    while length < SHORT_RUN and table.get(f"{start}{length + 1}{end}") is not None:
        length += 1
    return length
