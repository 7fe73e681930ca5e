"""What is true of every sound world. Each function gives a sentence for what is broken, or None."""

from collections.abc import Iterable, Iterator
from typing import Any

from gamestate.model.errors import MessageError
from gamestate.model.plain import check_command
from gamestate.model.values import FrozenList, FrozenMap
from gamestate.state import minting
from gamestate.state.rows import (
    ASIDE,
    CLOCK,
    COUNTER,
    DRAWS,
    FACTS,
    FRIEND,
    GAME_KEY,
    RETIRED,
    SEED,
    TEMPLATE,
    VERSION,
    WAITING,
    Kind,
    Row,
    Shape,
)
from gamestate.state.table import Table
from gamestate.state.waiting import due_of
from symbols import Symbol, SymbolError
from symbols.parser import normalize
from symbols.syntax import extends

REQUIRED = (GAME_KEY, VERSION, SEED, DRAWS, CLOCK)


def is_person(shape: Shape) -> bool:
    return extends(shape.template, "person")


def broken(table: Table, keys: Iterable[str]) -> Iterator[str]:
    """All that is wrong with these entries, whether they were written or removed, and with the friend."""
    grounded: set[str] = set()
    for key in keys:
        entry = table.get(key)
        if type(entry) is Row:
            fault = row_fault(table, entry, grounded)
        elif entry is not None:
            fault = fact_fault(table, key, entry)
        elif key in REQUIRED:
            fault = f"{key.removeprefix(FACTS)} is missing"
        elif key.startswith(TEMPLATE):
            users = (row.id for row in table.with_template(key.removeprefix(TEMPLATE)))
            fault = (user := min(users, default=None)) and f"{user} has a template that is gone"
        else:
            fault = held_fault(table, key) if key < FACTS else None
        if fault:
            yield fault
    if fault := friend_fault(table):
        yield fault


def holder_fault(key: str, kind: Kind, holder: str, shape: Shape | None) -> str | None:
    """`shape` is the holder's, if there is one."""
    if shape is None:
        return None if kind == "aside" else f"{key} is in {holder}, which does not exist"
    if kind == "carried" and (shape.kind in ("place", "game") or not is_person(shape)):
        return f"{key} cannot be carried by {holder}, which is not a person"
    return (
        f"{key} cannot be in {holder}, which is not a place or an instance" if shape.kind == "game" else None
    )


def held_fault(table: Table, key: str) -> str | None:
    """Whether a record that has gone, or changed its template, still suits what it holds."""
    row = table.get(key)
    faults = (holder_fault(held.id, held.shape.kind, key, row and row.shape) for held in table.holding(key))
    return min(filter(None, faults), default=None)


def cycle_fault(table: Table, row: Row, grounded: set[str]) -> str | None:
    """`grounded` gathers the ids known to be in no cycle, so that many checks walk each chain once."""
    path: set[str] = set()
    at: Row | None = row
    while at is not None and at.holder and at.id not in grounded:
        if at.id in path:
            grounded |= path  # one sentence is enough for each cycle
            return f"{at.id} would be inside itself"
        path.add(at.id)
        at = table.get(at.holder)
    grounded |= path
    return None


def friend_fault(table: Table, key: str | None = None) -> str | None:
    """Whether the friend, or a candidate for that, is a person in a place."""
    key = key or table.get(FRIEND)
    if key is None:
        return None
    row = table.get(key) if isinstance(key, str) else None
    if type(row) is not Row or not row.holder or not is_person(row.shape):
        return f"the friend must be a person in the world, and {key} would not be one"
    seen = set()
    while row is not None and row.holder and row.id not in seen:
        seen.add(row.id)
        row = table.get(row.holder)
    return f"the friend, {key}, must be in a place" if row is None else None


def fact_fault(table: Table, key: str, value: Any) -> str | None:
    family, colon, name = key.partition(":")
    family += colon
    if key in (VERSION, SEED, DRAWS, CLOCK):
        sound = type(value) is int and value >= 0
    elif family == TEMPLATE:
        sound = type(value) is FrozenMap and is_printed(name)
    elif family == COUNTER:
        sound = (
            type(value) is FrozenList and list(map(type, value)) == [int, int] and 0 <= value[1] <= value[0]
        )
        last = str(value[0]).join(minting.series_counted(key)) if sound else ""
        numbered = minting.series_of(last)
        sound = numbered is not None and is_printed(last) and minting.counter_key(numbered[0]) == key
    elif family == RETIRED:
        sound = value is True and is_printed(name)
    elif family == WAITING:
        clock, due = table.get(CLOCK), due_of(key)
        sound = due is not None and type(clock) is int and due >= clock and _is_waiting_list(value)
        try:
            for command in value["commands"] if sound else ():
                check_command(command)
        except MessageError as error:
            return f"a command that waits until {due} ms is not valid: {error}"
    else:
        sound = key == FRIEND and type(value) is str
    return None if sound else f"the {key.removeprefix(FACTS)[:200]} is not valid"


def is_printed(text: str) -> bool:
    try:
        return normalize(text) == text
    except SymbolError:
        return False


def _is_waiting_list(value: Any) -> bool:
    return (
        type(value) is FrozenMap
        and value.keys() - {"name"} == {"actor", "commands"}
        and type(value.get("name", "")) is str
        and isinstance(value["actor"], Symbol | None)
        and type(value["commands"]) is FrozenList
    )


def row_fault(table: Table, row: Row, grounded: set[str]) -> str | None:
    shape = row.shape
    if (shape.kind == "game") != (row.id == GAME_KEY):
        return f"{GAME_KEY} is the address of the game's own settings, and of nothing else"
    if shape.kind != "game" and table.get(TEMPLATE + shape.template) is None:
        return f"{row.id}: {table.undefined(shape.template)}"
    if (numbered := minting.series_of(row.id)) and numbered[1] > minting.counter(table, numbered[0])[0]:
        return f"{row.id} is past its counter, so its id could be minted again"
    if row.holder and row.holder != ASIDE:
        holder = table.get(row.holder)
        fault = holder_fault(row.id, shape.kind, row.holder, holder and holder.shape)
        return fault or (cycle_fault(table, row, grounded) if holder.holder else None)
    return None
