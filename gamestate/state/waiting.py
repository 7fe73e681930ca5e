"""Lists of commands that wait for the clock. Each is a fact, whose key sorts by when it is due."""

import re

from gamestate.state.rows import CLOCK, END, WAITING
from gamestate.state.table import Table

_KEY = re.compile(rf"{WAITING}([0-9]{{19}}):[0-9]{{9}}")


def waiting_key(due: int, turn: int) -> str:
    return f"{WAITING}{due:019}:{turn:09}"


def due_of(key: str) -> int | None:
    found = _KEY.fullmatch(key)
    return int(found[1]) if found else None


def turn_of(key: str) -> int:
    return int(key[-9:])


def next_key(table: Table, due: int) -> str:
    """The key for a list that joins the end of the line for one moment."""
    line = list(table.keys(waiting_key(due, 0), waiting_key(due + 1, 0)))
    return waiting_key(due, turn_of(line[-1]) + 1 if line else 0)


def first_due(table: Table, until: int) -> str | None:
    """The key of the list that is first in line, if it is due no later than `until`."""
    return next(table.keys(waiting_key(table.get(CLOCK), 0), waiting_key(until + 1, 0), 1), None)


def named(table: Table, name: str) -> list[str]:
    """The keys of the lists with this name. A sound world has at most one."""
    return [key for key in table.keys(WAITING, WAITING + END) if table.get(key).get("name") == name]
