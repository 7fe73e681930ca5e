"""The records that one call of a rule has taken to edit, and their writes, until those go to the draft."""

from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.errors import GameStateError
from gamestate.model.grid import Grid
from gamestate.model.template import ReadOnly, Template
from gamestate.model.values import View
from gamestate.state.draft import Draft
from gamestate.state.edits import Edits
from gamestate.state.records import class_of, objects, select
from gamestate.state.rows import Row
from symbols import Symbol

_ENDED = ReadOnly("the rule that got it has ended")
_REMOVED = ReadOnly("it has been removed, or is of another class now")
_set = object.__setattr__


class Editor:
    __slots__ = ("_columns", "_draft", "_is_open", "_records", "_schema", "_seen")

    def __init__(self, draft: Draft) -> None:
        self._draft, self._is_open = draft, True
        self._records: dict[str, Any] = {}
        self._columns: dict[str, list[str]] = {}

    def get(self, address: Symbol | str, kind: type[Template]) -> Any:
        row = self._draft.row_at(address)
        return objects([(row, class_of(self._draft, row, kind))], self, self._columns, self._records)[0]

    def all(
        self,
        kind: type[Template],
        at: Symbol | str | None,
        within: Symbol | str | None,
        fields: dict[str, Any],
    ) -> list[Any]:
        return objects(select(self._draft, kind, at, within, fields), self, self._columns, self._records)

    def note(self, record: Any, name: str) -> None:
        if not self._is_open:
            _ENDED.note(record, name)
        self._columns.setdefault(name, []).append(record._key)

    def flush(self, is_last: bool = False) -> Edits | None:
        """Write the edits so far to the draft."""
        if not self._columns:
            return None
        draft, records = self._draft, self._records
        columns: dict[str, tuple[str, ...]] = {}
        written: dict[str, None] = {}
        last: list[str] = []
        for name, column in self._columns.items():
            if column != last:  # a loop often writes several fields of the same records
                written |= (distinct := dict.fromkeys(last := column))
                keys = tuple(distinct)
            columns[name] = keys
        self._columns.clear()
        rows = {}
        for row in draft.rows(written):
            own = records[key := row.id]._values
            rows[key] = Row(
                key, row.shape, own if is_last else own.copy(), row.targets, row.holder, row.sequence
            )
        draft.put_edits(edits := Edits(columns, rows))
        return edits

    def mark(self) -> None:
        """Call this after a flush, before anything else writes to the draft."""
        self._seen, self._schema = len(self._draft.written), self._draft.schema

    def refresh(self) -> None:
        """Bring the objects up to what has been written since `mark`."""
        draft, records = self._draft, self._records
        for key in list(records if draft.schema is not self._schema else draft.written_since(self._seen)):
            if key in records:
                self._refresh(records[key], draft.get(key))

    def close(self) -> None:
        self._is_open = False
        self._columns.clear()
        self._records.clear()

    def _refresh(self, record: Any, row: Row | None) -> None:
        family = [base for base in type(record).__mro__ if getattr(base, "_template", "")]
        for base in family if row else ():
            try:
                kind = class_of(self._draft, row, base)  # type: ignore[arg-type]
            except GameStateError:
                continue
            _set(record, "__class__", kind)
            _set(record, "_made_as", row.shape.template)  # type: ignore[union-attr]
            record._values.clear()
            record._values.update(row.own)  # type: ignore[union-attr]
            return _refresh_children(record)
        del self._records[record._key]
        _set(record, "_recorder", _REMOVED)
        return _set(record, "_columns", {})


def _refresh_children(record: Any) -> None:
    for name, child in list((record._children or {}).items()):
        stored = record._values.get(name, record._defaults.get(name, ABSENT))
        if stored is not child._value and not (isinstance(child, Grid) and child == stored):
            fresh = record._fields[name].read(stored, record, name) if name in record._fields else None
            if isinstance(fresh, View | Grid) and type(fresh) is type(child):
                child._reset(stored)
            else:
                record._release(name)
