"""What an actor can name: their place, what they carry, open containers, and the doors of the place's ways."""

from collections.abc import Callable, Collection, Iterator

from gamestate.model.errors import Refused, UnknownAddress
from gamestate.model.suggest import suggestion
from gamestate.state.queries.areas import in_area
from gamestate.state.storage.rows import ASIDE, Row
from gamestate.state.storage.table import ARRIVAL, Table
from symbols import Symbol
from symbols.symbol import printed_form
from symbols.syntax import heads

_CROWD = 64  # things in one place, above which indexes are quicker than reading them all
_CLOSE = 0.9  # addresses in one room share most of their text


class OutOfReach(UnknownAddress, Refused):
    """An event names what the actor cannot reach, or what does not exist. They are not told which."""


def actor_of(table: Table, actor: Symbol | str | None) -> str | None:
    """The address of who acts: the person named, or else the friend, if there is one."""
    if actor is None:
        return table.friend()
    row = table.get(key := printed_form(actor))
    if row is None:  # with no suggestion, since a rule may pass on what a player typed
        raise UnknownAddress(f"nothing has the address {key}, so it cannot act", key)
    if not row.holder:
        raise Refused(f"{key} cannot act: it is not an instance.")
    return key


def locations(table: Table, key: str | None) -> tuple[str, ...] | None:
    """The place that a record is in, then the places that own that one, then the templates of the first."""
    place = (row := table.get(key) if key else None) and table.place_of(row)
    if not place:
        return None
    owners = [head for head in heads(place.id) if table.get(head) is not None]
    return (*owners, *table.schema[place.shape.template].lineage)


def named(table: Table, address: Symbol, actor: str | None, needs_reach: bool) -> str:
    """The template of what an event names. It must be there and, if `needs_reach`, in the actor's reach."""
    row: Row | None = table.get(address.printed)
    if row is not None and (
        not (needs_reach and actor)
        or (acting := table.get(actor)).holder == row.id
        or in_reach(table, acting, row)
    ):
        return row.shape.template
    raise out_of_reach(table, address.printed, actor, needs_reach, lambda key: True)


def mentioned(table: Table, address: Symbol, actor: str | None, needs_reach: bool) -> str:
    """The same for a notice, which may name anything. It is empty for what was gone before this step."""
    row: Row | None = table.get(address.printed)
    return row.shape.template if row else (table.placed or {}).get(address.printed, "")


def out_of_reach(
    table: Table, key: str, actor: str | None, needs_reach: bool, shows: Callable[[str], bool]
) -> OutOfReach:
    """The refusal of an address. It suggests only what the actor can reach and see."""
    if actor is None:
        return OutOfReach(str(table.unknown(key)), key)
    if not needs_reach:
        return OutOfReach(f"{key} is not there.", key)
    near = reachable(table, acting) if (acting := table.get(actor)) else ()
    hint = suggestion(key, filter(shows, [row.id for row in near]), _CLOSE)
    return OutOfReach(f"{key} is out of reach{hint or '.'}", key)


def in_reach(table: Table, actor: Row, row: Row, as_door: bool = True) -> bool:
    """Without `as_door`, being the door of one of the place's ways is not enough."""
    place = table.place_of(actor)
    if place is None:
        return False
    if row.id in (place.id, actor.id, actor.holder) or (as_door and ("door", row.id) in place.shape.barriers):
        return True
    while row.holder not in (place.id, actor.id, actor.holder):
        if not row.holder or row.holder == ASIDE:
            return False
        holder = table.row(row.holder)
        if not _shows(table, holder, row):
            return False
        row = holder
    return True


def reachable(table: Table, actor: Row, templates: Collection[str] | None = None) -> Iterator[Row]:
    """Everything for which `in_reach` holds: the place, then its contents as they arrived, then its doors.

    With `templates`, it may leave out things of other templates, and then costs no more in a crowded place.
    """
    place = table.place_of(actor)
    if place is None:
        return
    held: Callable[[str], list[Row]] = table.held
    if templates is not None and table.holds_over(place.id, _CROWD):
        held = _held_among(table, place, templates)
    rows = {row.id: row for row in (place, table.row(actor.holder), actor)}
    always_open = set(rows)
    opened = list(rows.values())
    for holder in opened:
        for row in held(holder.id):
            if row.id not in rows and (holder.id in always_open or _shows(table, holder, row)):
                rows[row.id] = row
                if table.setting(row, "open") is True:
                    opened.append(row)
    for barrier in place.shape.barriers:
        if barrier and barrier[0] == "door" and (door := table.get(barrier[1])):
            rows.setdefault(door.id, door)
    yield from rows.values()


def _held_among(table: Table, place: Row, templates: Collection[str]) -> Callable[[str], list[Row]]:
    """As `table.held`, for only the things of some templates in a place, and the containers around them."""
    by_holder: dict[str, dict[str, Row]] = {}
    for template in templates:
        for row in in_area(table, template, place.id):
            while row.holder and row.id not in by_holder.setdefault(row.holder, {}):
                by_holder[row.holder][row.id] = row
                row = table.row(row.holder)
    return lambda holder: sorted(by_holder.get(holder, {}).values(), key=ARRIVAL)


def _shows(table: Table, holder: Row, row: Row) -> bool:
    return row.shape.kind == "placed" and bool(holder.holder) and table.setting(holder, "open") is True
