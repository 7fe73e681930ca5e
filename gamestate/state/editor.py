"""The records that the rules of one step have taken to edit. One id gives one object, in all of those rules."""

from collections import deque
from collections.abc import Iterable
from typing import Any, TypeAlias

from msgspec.structs import force_setattr

from gamestate.model.errors import GameStateError
from gamestate.model.live import Backup, LiveValues, Writes, make_read_only
from gamestate.model.template import Template, fill, stored_values
from gamestate.state.bindings import binding
from gamestate.state.draft import Draft
from gamestate.state.objects import object_of, objects_of
from gamestate.state.queries import select
from gamestate.state.selection import Selection
from symbols import Symbol

Checkpoint: TypeAlias = tuple[Backup, int, int]
_MANY = 16
_REMOVED = "it has been removed, or is of another class now"


class Editor(LiveValues):
    __slots__ = ("_draft", "_records", "_removed", "_schema", "_seen", "_selected", "_selection")

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft, self._schema, self._seen = draft, draft.schema, len(draft.written)
        self._records: dict[str, Any] = {}
        self._removed: list[Any] = []
        # The objects of the last large query. Most are never asked for again, so they are not put in `_records`.
        self._selection: Selection | None = None
        self._selected: list[Any] = []

    def get(self, address: Symbol | str, kind: type[Template]) -> Any:
        row = self._draft.row_at(address)
        record = self._records.get(row.id)
        if record is None and (record := self._selected_object(row.id)) is None:
            record = self._records[row.id] = object_of(self._draft, row, kind, self.writes, self)
        elif type(record) is not kind:
            binding(self._draft, row.shape.template, kind, row.id)  # which refuses the wrong class
        return record

    def all(
        self,
        kind: type[Template],
        at: Symbol | str | None,
        within: Symbol | str | None,
        fields: dict[str, Any],
    ) -> list[Any]:
        found, known = select(self._draft, kind, at, within, fields), self._records
        if not isinstance(found, Selection):
            if not found:
                return []
            ids, found = found, None
        elif found is self._selection:
            return self._selected.copy()
        elif len(ids := found.ids) > _MANY:
            self._index()
            if found.positions.keys().isdisjoint(known.keys()):
                self._selection, self._selected = (
                    found,
                    objects_of(self._draft, found, kind, self.writes, self),
                )
                return self._selected.copy()
        try:
            return [known[key] for key in ids]
        except KeyError:
            new = [key for key in ids if key not in known and self._selected_object(key) is None]
        # Building all of a large selection and keeping some is quicker than finding where those lie.
        found = found if found and 4 * len(new) > len(ids) else Selection(new)
        deque(map(known.setdefault, found.ids, objects_of(self._draft, found, kind, self.writes, self)), 0)
        return [known[key] for key in ids]

    def own(self, record: Any) -> dict[str, Any]:
        self.store()
        key, row = record._key, self._draft.get(record._key)
        if row is None:  # its step has ended, and removed it
            return stored_values(record)
        return self._draft.own(row) | {
            name: column[key] for name, column in self.writes.items() if key in column
        }

    def flush(self) -> Writes | None:
        """Give the draft the writes so far, and give those."""
        if self.live:
            self.store()
        if not self.writes:
            return None
        writes = dict(self.writes)
        self.writes.clear()
        self._draft.write(writes)
        return writes

    def refresh(self) -> None:
        """Bring the objects up to what commands have written. Call it before a rule starts or goes on."""
        draft = self._draft
        if self._seen != len(draft.written):
            self._reload(draft.written[self._seen :])

    def checkpoint(self) -> Checkpoint:
        """What `roll_back` needs. There must be no writes since the last flush."""
        self.refresh()
        return self.backup() if self.live else [], len(self._removed), self._seen

    def roll_back(self, checkpoint: Checkpoint | None, flushed: list[Writes]) -> None:
        """Follow the draft, which has gone back to where it was at a checkpoint, or before there was an editor."""
        backup, removed, seen = checkpoint or ([], 0, 0)
        columns = (column for writes in (*flushed, self.writes) for column in writes.values())
        keys = set(self._draft.written[seen:]).union(*columns)
        self.writes.clear()
        self.release_all()
        while len(self._removed) > removed:
            record = self._removed.pop()
            self._records[record._key] = record
            force_setattr(record, "_writes", self.writes)
            force_setattr(record, "_source", self)
            keys.add(record._key)
        self._reload(keys)
        self.restore(backup)

    def close(self) -> None:
        self.writes.default_factory = None
        self.writes.clear()
        self.release_all()
        self._records.clear()
        self._selection, self._selected = None, []

    def _selected_object(self, key: str) -> Any:
        if self._selection is None or (at := self._selection.positions.get(key)) is None:
            return None
        return self._records.setdefault(key, self._selected[at])

    def _index(self) -> None:
        if self._selection is not None:
            self._records.update(zip(self._selection.ids, self._selected, strict=True))
            self._selection, self._selected = None, []

    def _reload(self, keys: Iterable[str]) -> None:
        if self._draft.schema is not self._schema:
            self._index()
            keys = list(self._records)
        for key in keys:
            if key in self._records or self._selected_object(key) is not None:
                self._reload_record(self._records[key])
        self._schema, self._seen = self._draft.schema, len(self._draft.written)

    def _reload_record(self, record: Any) -> None:
        row = self._draft.get(record._key)
        for base in type(record).__mro__ if row else ():
            try:
                found = (
                    binding(self._draft, row.shape.template, base) if getattr(base, "_template", "") else None
                )
            except GameStateError:
                continue
            if found is not None:
                own = self._draft.own(row)
                if vars(record) or self.live:
                    self.release_changed(record, found.kind._fields, {**found.defaults, **own})
                force_setattr(record, "__class__", found.kind)
                force_setattr(record, "_made_as", row.shape.template)
                return fill(record, found.defaults, own)
        for name, field in record._fields.items():
            if field.is_lazy:
                self.release(record, name)
        self._index()
        self._removed.append(self._records.pop(record._key))
        return make_read_only(record, _REMOVED, stored_values(record))
