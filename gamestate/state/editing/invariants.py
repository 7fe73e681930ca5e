"""What is true of every sound world. Each function gives a sentence for what is broken, or None."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from gamestate.model import field_types
from gamestate.model.commands import is_timer_name
from gamestate.model.errors import MessageError, SettingError
from gamestate.model.frozen import FrozenList, FrozenMap
from gamestate.model.message_codec import check_command
from gamestate.model.values import same
from gamestate.state.metadata import ids
from gamestate.state.metadata.defaults import are_sources
from gamestate.state.metadata.timers import due_of
from gamestate.state.storage.rows import (
    ASIDE,
    BASES,
    CLOCK,
    COUNTER,
    DRAWS,
    FIELDS,
    FRIEND,
    GAME_KEY,
    METADATA,
    RETIRED,
    SEED,
    SOURCES,
    TEMPLATE,
    VERSION,
    WAITING,
    Kind,
    Row,
    Shape,
)
from gamestate.state.storage.schema import Schema, is_schema_key
from gamestate.state.storage.table import Table
from symbols import Symbol, SymbolError
from symbols.parser import normalize
from symbols.series import series_of

REQUIRED = (GAME_KEY, VERSION, SEED, DRAWS, CLOCK)


def mistyped(table: Table, keys: Iterable[str]) -> Iterator[str]:
    """All that is wrong with the settings of these records, and with the defaults and records of these templates."""
    found: dict[str, Any] = {}
    for key in keys:
        if is_schema_key(key):
            templates = [
                t for t in table.schema.family(key.partition(":")[2]) if table.schema[t].fields is not None
            ]
            found |= {row.id: row for template in templates for row in table.with_template(template)}
            found |= {TEMPLATE + template: table.get(TEMPLATE + template) for template in templates}
        else:
            found[key] = table.get(key)
    return filter(None, (_type_fault(table, key, found[key]) for key in sorted(found)))


def mistyped_defaults(table: Table) -> Iterator[str]:
    return filter(
        None, (_type_fault(table, key, entry) for key, entry in sorted(table.schema.metadata.items()))
    )


def schema_fault(metadata: Mapping[str, Any]) -> str | None:
    """Whether a `Schema` can be made of this metadata."""
    for key, value in metadata.items():
        family, _, name = key.partition(":")
        if family + ":" == BASES:
            is_valid = type(value) is tuple and all(type(base) is str and is_printed(base) for base in value)
        else:
            is_valid = type(value) is FrozenMap and all(type(field) is str for field in value)
        is_valid = is_valid and is_printed(name) and (family + ":" != SOURCES or are_sources(value))
        if is_valid and family + ":" == FIELDS:
            is_valid = TEMPLATE + name in metadata and all(map(field_types.is_valid, value.values()))
        if not is_valid:
            return f"the {key.removeprefix(METADATA)[:200]} is not valid"
    return None


def _type_fault(table: Table, key: str, entry: Any) -> str | None:
    try:
        if type(entry) is Row:
            spec, given = table.schema[entry.shape.template], table.own(entry)  # which checks a loaded one
            stored = given if spec.fields is None else spec.own_settings(key, given)
        elif (
            key.startswith(TEMPLATE) and (spec := table.schema[key.removeprefix(TEMPLATE)]).fields is not None
        ):
            given = {
                name: value for name, value in spec.defaults.items() if name in entry or name in spec.fields
            }
            stored = spec.stored_settings(spec.template, given)
        else:
            return None
    except SettingError as error:
        return str(error)
    wrong = (name for name in given if not same(given[name], stored[name]))
    return next((f"{key}: the setting {name!r} is not stored as its field's type" for name in wrong), None)


def broken(table: Table, keys: Iterable[str]) -> Iterator[str]:
    """All that is wrong with these entries, whether they were written or removed, and with the friend."""
    grounded: set[str] = set()
    for key in keys:
        entry = table.get(key)
        if type(entry) is Row:
            fault = row_fault(table, entry, grounded)
        elif entry is not None:
            fault = meta_fault(table, key, entry)
        elif key in REQUIRED:
            fault = f"{key.removeprefix(METADATA)} is missing"
        elif key.startswith(TEMPLATE):
            users = (row.id for row in table.with_template(key.removeprefix(TEMPLATE)) if row.id != GAME_KEY)
            fault = (user := min(users, default=None)) and f"{user} has a template that is gone"
        else:
            fault = held_fault(table, key) if key < METADATA else None
        if fault:
            yield fault
    if fault := friend_fault(table):
        yield fault


def holder_fault(schema: Schema, key: str, kind: Kind, holder: str, shape: Shape | None) -> str | None:
    """`shape` is the holder's, if there is one."""
    if shape is None:
        return None if kind == "aside" else f"{key} is in {holder}, which does not exist"
    if kind == "carried" and (shape.kind in ("place", "game") or not schema.is_a(shape.template, "person")):
        return f"{key} cannot be carried by {holder}, which is not a person"
    return (
        f"{key} cannot be in {holder}, which is not a place or an instance" if shape.kind == "game" else None
    )


def held_fault(table: Table, key: str) -> str | None:
    """Whether a record that has gone, or changed its template, still suits what it holds."""
    row = table.get(key)
    faults = (
        holder_fault(table.schema, held.id, held.shape.kind, key, row and row.shape)
        for held in table.holding(key)
    )
    return min(filter(None, faults), default=None)


def cycle_fault(get: Callable[[str], Any], row: Row, grounded: set[str]) -> str | None:
    """`grounded` gathers the ids known to be in no cycle, so that many checks walk each chain once."""
    path: set[str] = set()
    at: Row | None = row
    while at is not None and at.holder and at.id not in grounded:
        if at.id in path:
            grounded |= path  # one sentence is enough for each cycle
            return f"{at.id} would be inside itself"
        path.add(at.id)
        at = get(at.holder)
    grounded |= path
    return None


def friend_fault(table: Table, key: str | None = None) -> str | None:
    """Whether the friend, or a candidate for that, is a person in a place."""
    key = key or table.friend()
    if key is None:
        return None
    row = table.get(key) if isinstance(key, str) else None
    if type(row) is not Row or not row.holder or not table.schema.is_a(row.shape.template, "person"):
        return f"the friend must be a person in the world, and {key} would not be one"
    seen = set()
    while row is not None and row.holder and row.id not in seen:
        seen.add(row.id)
        row = table.get(row.holder)
    return f"the friend, {key}, must be in a place" if row is None else None


def meta_fault(table: Table, key: str, value: Any) -> str | None:
    family, colon, name = key.partition(":")
    family += colon
    if key in (VERSION, SEED, DRAWS, CLOCK):
        is_valid = type(value) is int and value >= 0
    elif is_schema_key(key):
        return schema_fault({key: value, TEMPLATE + name: table.get(TEMPLATE + name)})
    elif family == COUNTER:
        is_valid = (
            type(value) is FrozenList and list(map(type, value)) == [int, int] and 0 <= value[1] <= value[0]
        )
        last = str(value[0]).join(ids.series_counted(key)) if is_valid else ""
        numbered = series_of(last)
        is_valid = numbered is not None and is_printed(last) and ids.counter_key(numbered[0]) == key
    elif family == RETIRED:
        if run := ids.run_of(key):
            is_valid = type(value) is int and 0 < value <= run[1] <= ids.counter(table, run[0])[0]
            is_valid = is_valid and is_printed(ids.id_in(run[0], value))
        else:
            is_valid = value is True and is_printed(name) and series_of(name) is None
    elif family == WAITING:
        clock, due = table.get(CLOCK), due_of(key)
        is_valid = due is not None and type(clock) is int and due >= clock and _is_waiting_list(value)
        try:
            for command in value["commands"] if is_valid else ():
                check_command(command)
        except MessageError as error:
            return f"a command that waits until {due} ms is not valid: {error}"
    else:
        is_valid = key == FRIEND and type(value) is str
    return None if is_valid else f"the {key.removeprefix(METADATA)[:200]} is not valid"


def is_printed(text: str) -> bool:
    try:
        return normalize(text) == text
    except SymbolError:
        return False


def _is_waiting_list(value: Any) -> bool:
    return (
        type(value) is FrozenMap
        and value.keys() - {"meanings", "name", "place", "unanswered"} == {"actor", "commands"}
        and is_timer_name(value.get("name", ""))
        and type(meanings := value.get("meanings", ())) is tuple
        and all(map(field_types.is_valid_meaning, meanings))
        and isinstance(value["actor"], Symbol | None)
        and isinstance(value.get("place"), Symbol | None)
        and value.get("unanswered", True) is True
        and type(value["commands"]) is FrozenList
    )


def row_fault(table: Table, row: Row, grounded: set[str]) -> str | None:
    shape = row.shape
    if (shape.kind == "game") != (row.id == GAME_KEY):
        return f"{GAME_KEY} is the address of the game's own settings, and of nothing else"
    if shape.kind != "game" and table.get(TEMPLATE + shape.template) is None:
        return f"{row.id}: {table.undefined(shape.template)}"
    numbered = series_of(row.id)
    if numbered and numbered[1] > ids.counter(table, numbered[0])[0] and not ids.removed_head(table, row.id):
        return f"{row.id} is past its counter, so its id could be minted again"
    return placement_fault(table, row, grounded)


def placement_fault(table: Table, row: Row, grounded: set[str]) -> str | None:
    if row.holder and row.holder != ASIDE:
        holder = table.get(row.holder)
        fault = holder_fault(table.schema, row.id, row.shape.kind, row.holder, holder and holder.shape)
        return fault or (cycle_fault(table.get, row, grounded) if holder.holder else None)
    return None
