"""The records of a save of format 1 or 2, as a table. They are all converted and checked at once."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import msgspec

from gamestate.model.errors import SettingError
from gamestate.saves.page_reader import checked_shape, is_ascending, require_addresses
from gamestate.saves.pages import invalid
from gamestate.saves.reader import checked_schema, refuse
from gamestate.state.editing import invariants
from gamestate.state.storage.base import BuiltBase
from gamestate.state.storage.chunks import Chunks
from gamestate.state.storage.rows import (
    ASIDE,
    GAME_KEY,
    METADATA,
    TEMPLATE,
    VERSION,
    Barrier,
    Kind,
    Row,
    Shape,
)
from gamestate.state.storage.table import Table

Record: TypeAlias = tuple[Row, dict[str, Any]]


class Layout(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """A shape, with the names of its records' own settings."""

    kind: Kind
    template: str
    names: tuple[str, ...]
    dirs: tuple[str, ...]
    barriers: tuple[Barrier, ...]

    def shape(self) -> Shape:
        if not is_ascending(self.names):
            raise invalid(f"a {self.template:.200} has a setting that is repeated or out of order")
        return checked_shape(f"a {self.template}", self.kind, self.template, self.dirs, self.barriers)


def table_from(version: int, metadata: dict[str, Any], records: Iterable[Record]) -> Table:
    if None in metadata.values():
        raise invalid("some of its metadata has no value")
    schema, rows, by_template = checked_schema(metadata), list[Row](), dict[str, dict[str, Any]]()
    for row, own in records:
        template, kind = row.shape.template, row.shape.kind
        if kind != "game" and TEMPLATE + template not in metadata:
            raise invalid(f"{row.id:.200} has the template {template!r:.200}, which is not defined")
        is_held = kind in ("placed", "carried")
        if not ("" < row.holder < METADATA if is_held else row.holder == ASIDE * (kind == "aside")):
            raise invalid(f"{row.id:.200} has a holder that does not suit its kind, {kind}")
        if bool(row.sequence) != bool(row.holder) or (kind == "game") != (row.id == GAME_KEY):
            raise invalid(f"{row.id:.200} has a rank or a kind that does not suit it")
        try:
            spec = schema[template]
            by_template.setdefault(template, {})[row.id] = (
                own if spec.fields is None else spec.own_settings(row.id, own)
            )
        except SettingError as error:
            raise invalid(error) from None
        rows.append(row)
    ids = [row.id for row in rows]
    if not is_ascending([*ids, METADATA]):
        raise invalid("an id is there twice, or out of order")
    require_addresses({*ids, *(to for row in rows for to in row.targets)})
    entries = dict(zip(ids, rows, strict=True)) | metadata | {VERSION: version}
    chunks = {template: Chunks([], [], 0).with_records(given) for template, given in by_template.items()}
    table = Table.on(BuiltBase(entries), chunks, max((row.sequence for row in rows), default=0) + 1)
    refuse(invariants.broken(table, [*invariants.REQUIRED, *metadata]))
    grounded: set[str] = set()
    refuse(invariants.placement_fault(table, row, grounded) for row in rows)
    return table
