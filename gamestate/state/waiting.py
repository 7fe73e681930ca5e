"""Lists of commands that wait for the clock. Each is a fact, whose key sorts by when it is due."""

import re
from bisect import bisect_left

from gamestate.state.rows import CLOCK, WAITING
from gamestate.state.table import Table

_KEY = re.compile(rf"{WAITING}([0-9]{{19}}):[0-9]{{9}}")


def waiting_key(due: int, turn: int) -> str:
    return f"{WAITING}{due:019}:{turn:09}"


def due_of(key: str) -> int | None:
    found = _KEY.fullmatch(key)
    return int(found[1]) if found else None


def next_key(table: Table, due: int) -> str:
    """The key for a list that joins the end of the line for one moment. Costs the log of that line's length."""

    def is_free(turn: int) -> bool:
        return table.get(waiting_key(due, turn)) is None

    bound = 1
    while not is_free(bound - 1):
        bound *= 2
    return waiting_key(due, bisect_left(range(bound), True, bound // 2, key=is_free))


def first_due(table: Table, until: int) -> list[str]:
    """The keys of the lists for the earliest moment, in order, if that is no later than `until`."""
    for first in table.keys(waiting_key(table.get(CLOCK), 0), waiting_key(until + 1, 0), 1):
        return list(table.keys(first, waiting_key((due_of(first) or 0) + 1, 0)))
    return []
