"""What an actor can name: their place, what they carry, open containers, and the doors of the place's ways."""

from collections.abc import Iterator

from gamestate.model.errors import Refused, UnknownAddress
from gamestate.state.rows import ASIDE, Row
from gamestate.state.table import Table
from symbols import Symbol


class NothingThere(UnknownAddress, Refused):
    """An event names an address where nothing is."""


def named(table: Table, address: Symbol, actor: str | None) -> Row:
    """The row that an event names. It must be there and, if an actor is given, in their reach."""
    row: Row | None = table.get(address.printed)
    if row is None:
        raise NothingThere(str(table.unknown(address.printed)))
    if actor and (acting := table.get(actor)).holder != row.id and not in_reach(table, acting, row):
        raise Refused(f"{address} is out of reach.")
    return row


def in_reach(table: Table, actor: Row, row: Row) -> bool:
    place = table.place_of(actor)
    if place is None:
        return False
    if row.id in (place.id, actor.id, actor.holder) or ("door", row.id) in place.shape.gates:
        return True
    while row.holder not in (place.id, actor.id, actor.holder):
        if not row.holder or row.holder == ASIDE:
            return False
        holder = table.row(row.holder)
        if not _shows(table, holder, row):
            return False
        row = holder
    return True


def reachable(table: Table, actor: Row) -> Iterator[Row]:
    """Everything for which `in_reach` holds: the place, then its contents as they arrived, then its doors."""
    place = table.place_of(actor)
    if place is None:
        return
    rows = {row.id: row for row in (place, table.row(actor.holder), actor)}
    always_open = set(rows)
    opened = list(rows.values())
    for holder in opened:
        for row in table.held(holder.id):
            if row.id not in rows and (holder.id in always_open or _shows(table, holder, row)):
                rows[row.id] = row
                if table.setting(row, "open") is True:
                    opened.append(row)
    for gate in place.shape.gates:
        if gate and gate[0] == "door" and (door := table.get(gate[1])):
            rows.setdefault(door.id, door)
    yield from rows.values()


def _shows(table: Table, holder: Row, row: Row) -> bool:
    return row.shape.kind == "placed" and bool(holder.holder) and table.setting(holder, "open") is True
