"""Which ids have been used, so that none is minted twice.

Ids that differ only in their last number form a series. Its counter is [highest, spent]: the highest number
given out, and the number up to which every one has been made. Only a removed id that this does not cover, a
named one or one above a skipped number, is listed as retired. Most series are a short run from 1 with nothing
removed; those need no counter, which spares a world one entry for each kind of thing in each place.
"""

from typing import Any

from pyrsistent import pvector

from gamestate.model.errors import WorldError
from gamestate.state.rows import COUNTER, RETIRED
from gamestate.state.table import Table
from symbols.syntax import within_limits

SHORT_RUN = 4
_MOST_DIGITS = 18

Series = tuple[str, str]
"""The text before an id's number, and the text after it."""


def series_of(key: str) -> tuple[Series, int] | None:
    """The series and number of an id, unless it has a name instead."""
    start, bracket, rest = key.rpartition("(")
    digits = rest.rstrip(")")
    if bracket and digits.isdigit() and digits != "0" and len(digits) <= _MOST_DIGITS:
        return (start + bracket, rest[len(digits) :]), int(digits)
    return None


def id_in(series: Series, number: int) -> str:
    key = f"{series[0]}{number}{series[1]}"
    if number >= 10**_MOST_DIGITS:
        raise WorldError(f"{key} cannot be minted: an id's number has at most {_MOST_DIGITS} digits")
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


def is_spent(table: Table, key: str) -> bool:
    """Whether an id has been made, whether or not it is still there."""
    if table.get(key) is not None or table.get(RETIRED + key) is not None:
        return True
    numbered = series_of(key)
    return numbered is not None and numbered[1] <= counter(table, numbered[0])[1]


def counter_entry(table: Table, series: Series, highest: int, spent: int) -> Any:
    """What to store for a counter: nothing, if the ids that are there imply it."""
    implied = spent == highest <= SHORT_RUN and _run(table, series) == highest
    return None if implied else pvector((highest, spent))


def _run(table: Table, series: Series) -> int:
    start, end = series
    length = 0
    while length < SHORT_RUN and table.get(f"{start}{length + 1}{end}") is not None:
        length += 1
    return length
