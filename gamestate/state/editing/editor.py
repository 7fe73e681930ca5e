"""The records that the rules of one step have taken to edit. One id gives one object, in all of those rules.

Most games read the same records every turn. So if nothing else refers to its objects when a step ends, the editor is
kept for a step that goes on from there.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import EnumType
from itertools import filterfalse
from operator import itemgetter
from sys import getrefcount
from types import NoneType
from typing import Any, TypeAlias

from msgspec.structs import force_setattr

from gamestate.model.errors import GameStateError
from gamestate.model.live import Backup, LiveValues, Writes, make_read_only
from gamestate.model.template import Template, classes_declared, fill, stored_values
from gamestate.state.editing.draft import Draft
from gamestate.state.queries.bindings import binding
from gamestate.state.queries.objects import object_of, objects_of
from gamestate.state.queries.queries import select
from gamestate.state.queries.selection import Selection
from gamestate.state.storage.rows import METADATA
from gamestate.state.storage.schema import Schema
from symbols import Call, Num, Symbol, Text
from symbols.parser import normalize

Checkpoint: TypeAlias = tuple[Backup, int, int]

_REMOVED = "it has been removed, or is of another class now"
# Values that are quick to hash, and cannot hold one of another type.
_KEPT_FOR = frozenset({str, int, bool, NoneType, Call, Num, Text})
_SPARE = "~editor"  # its key among a table's selections, which no template can be
_UNSHARED = sum(map(getrefcount, {"": object()}.values()))


class Editor(LiveValues):
    __slots__ = (
        "_answers",
        "_asked",
        "_draft",
        "_kept_for",
        "_lists",
        "_records",
        "_removed",
        "_rules",
        "_schema",
        "seen",
    )
    _draft: Draft
    _rules: object  # other rules may read the same templates as other classes
    _schema: Schema  # as its objects last read it
    seen: int  # how many of the draft's writes its objects have followed
    _asked: int  # how many objects queries have given in this step

    def __init__(self) -> None:
        super().__init__()
        self._records: dict[str, Any] = {}
        self._lists: dict[object, tuple[Selection, list[Any]]] = {}  # the last result of some queries
        # By fields and query. One with a location holds until a record arrives anywhere.
        self._answers: defaultdict[tuple[str, ...], dict[object, tuple[object, list[Any]]]] = defaultdict(
            dict
        )
        self._removed: list[Any] = []
        self._kept_for: tuple[object, ...] = ()

    @staticmethod
    def of(draft: Draft, rules: object) -> Editor:
        editor: Editor | None = draft.selections.pop(_SPARE, None)
        if editor is None or editor.was_read_after_close:  # which a weak reference allows
            editor = Editor()
        elif (
            draft.edited
            or draft.placed
            or editor._kept_for != _version(draft)
            or editor._schema is not draft.schema
            or editor._rules is not rules
        ):
            editor._forget()
        editor._draft, editor._rules, editor._schema = draft, rules, draft.schema
        editor.seen, editor._asked = len(draft.written), 0
        editor.writes.default_factory = dict
        return editor

    def get(self, address: Symbol | str, kind: type[Template]) -> Any:
        key = address.printed if isinstance(address, Symbol) else normalize(address)
        if (record := self._records.get(key)) is None:
            row = self._draft.row(key)
            record = self._records[row.id] = object_of(self._draft, row, kind, self.writes, self)
        elif type(record) is not kind and kind is not Template:
            binding(self._draft, record._made_as, kind, key)  # which refuses the wrong class
        return record

    def all(
        self,
        kind: type[Template],
        at: Symbol | str | None,
        within: Symbol | str | None,
        fields: dict[str, Any],
    ) -> list[Any]:
        found = select(self._draft, kind, at, within, fields)
        if not isinstance(found, Selection):
            self._asked += len(found)
            return self._objects(found, kind) if found else []
        self._asked += len(found.ids)
        last = self._lists.get(found.query)
        if last is None or last[0] is not found:
            last = self._lists[found.query] = found, self._objects(found.ids, kind)
        return last[1].copy()

    def having(
        self,
        kind: type[Template],
        at: Symbol | str | None,
        within: Symbol | str | None,
        fields: dict[str, Any],
    ) -> list[Any]:
        """As `all`. A loop often asks the same again, so the answer is kept until one of those fields is written."""
        query: tuple[object, ...] = (kind, at, within)
        for value in fields.values():
            if type(value) not in _KEPT_FOR and type(type(value)) is not EnumType and value is not bool:
                return self.all(kind, at, within, fields)
            query += type(value), value
        answers, arrivals = self._answers[(*fields,)], (at or within) and self._draft.arrivals
        try:
            found = answers.get(query)
        except TypeError:  # no class or no address, which `all` reports
            found = None
        if found is None or found[0] != arrivals:
            found = answers[query] = arrivals, self.all(kind, at, within, fields)
        return found[1].copy()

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
        writes = {**self.writes}
        self.writes.clear()
        self._draft.write(writes)
        for names in self._answers:
            for name in names:
                if name in writes:
                    self._answers[names].clear()
        return writes

    def refresh(self) -> None:
        """Bring the objects up to what commands have written. Call it before a rule starts or goes on."""
        draft = self._draft
        if draft.placed or draft.has_set or draft.schema is not self._schema:
            self._reload(draft.written[self.seen :])
        self.seen = len(draft.written)

    def checkpoint(self) -> Checkpoint:
        """What `roll_back` needs. There must be no writes since the last flush."""
        if self.seen != len(self._draft.written):
            self.refresh()
        return self.backup() if self.live else [], len(self._removed), self.seen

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
        if keys:
            self._lists.clear()
            self._answers.clear()
        self._reload(keys)
        self.restore(backup)

    def close(self, is_committed: bool) -> None:
        """Its objects are read-only from now on, for whoever has kept one."""
        draft, records = self._draft, self._records
        self._answers.clear()
        if self.live:
            self.release_all()
        self.writes.clear()
        self.writes.default_factory = None
        # A look at each object must not cost more than building those that the next step is likely to need.
        if is_committed and 0 < len(records) <= 8 * self._asked:
            self.refresh()
            self._removed.clear()
            listed = sum([len(objects) for _, objects in self._lists.values()])
            if sum(map(getrefcount, records.values())) == _UNSHARED * len(records) + listed:
                del self._draft
                self._kept_for, draft.selections[_SPARE] = _version(draft), self
                return
        self._forget()

    def _forget(self) -> None:
        self._records.clear()
        self._lists.clear()

    def _objects(self, ids: Sequence[str], kind: type[Template]) -> list[Any]:
        known = self._records
        try:
            return [*itemgetter(*ids)(known)] if len(ids) > 1 else [known[key] for key in ids]
        except KeyError:
            new = list(filterfalse(known.__contains__, ids))
        known.update(zip(new, objects_of(self._draft, new, kind, self.writes, self), strict=True))
        return list(map(known.__getitem__, ids))

    def _reload(self, keys: Collection[str]) -> None:
        if self._draft.schema is not self._schema or (keys and min(keys) < METADATA):
            self._answers.clear()
        for key in keys if self._draft.schema is self._schema else list(self._records):
            if key in self._records:
                self._reload_record(self._records[key])
        self._schema, self.seen = self._draft.schema, len(self._draft.written)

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
        self._lists.clear()
        self._removed.append(self._records.pop(record._key))
        return make_read_only(record, _REMOVED, stored_values)


def _version(draft: Draft) -> tuple[object, ...]:
    return draft.mark, classes_declared[0]
