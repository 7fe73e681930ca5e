"""A world as a database keeps it: a save, and layers of the entries that have changed since.

A layer costs only what changed, so a large world needs no whole save during play. Rows in it are decoded on first use.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import msgspec

from gamestate.model.errors import GameStateError, SaveError
from gamestate.model.msgpack_codec import decode, decoder, pack, restored, unpack
from gamestate.model.values import MAX_METADATA_DEPTH
from gamestate.saves.binary_format import base_of
from gamestate.saves.envelope import seal
from gamestate.saves.pages import packed
from gamestate.saves.reader import SavedBase, checked_schema, checked_table
from gamestate.saves.writer import body_with_sequences
from gamestate.state.base import PAGE, Base, Members, between
from gamestate.state.delta import row_of
from gamestate.state.rows import ASIDE, METADATA, TEMPLATE, Row
from gamestate.state.world import World

# A layer with fewer entries is written again with the next, so that a record in both is stored once.
_MAX_MERGED = 2048
_GONE = packed(None)


class _Layer(msgspec.Struct, array_like=True):
    places: int
    instances: int
    arrivals: int
    metadata: dict[str, msgspec.Raw]
    rows: dict[str, msgspec.Raw]


class _RowStart(msgspec.Struct, array_like=True, gc=False):
    kind: str
    holder: str
    sequence: int
    template: str


_layer_decoder, _start_decoder = decoder(_Layer), decoder(_RowStart | None)


def whole_save(world: World) -> bytes:
    """A save that keeps the rows' own sequence numbers, so that logged deltas still fit the world that it gives."""
    return seal(world.version, None, body_with_sequences(world._table))


def next_layer(old: World, new: World, last: bytes | None) -> tuple[bytes, bool]:
    """The layer that takes one world to another, and whether it takes the place of the `last` layer."""
    layer = _Layer(len(new.places), len(new.instances), new._table.arrivals, {}, {})
    previous = None if last is None else decode(last, _layer_decoder)
    is_merged = previous is not None and len(previous.metadata) + len(previous.rows) < _MAX_MERGED
    if previous is not None and is_merged:
        layer.metadata, layer.rows = previous.metadata, previous.rows
    for key, _, entry in old._table.changed_entries(new._table):
        if type(entry) is Row:
            shape = entry.shape
            entry = (
                shape.kind,
                entry.holder,
                entry.sequence,
                shape.template,
                entry.own,
                entry.targets and entry.links(),
            )
        entries = layer.metadata if key >= METADATA else layer.rows
        entries[key] = packed(entry)
    return pack(layer), is_merged


def world_of(save: bytes, layers: Sequence[bytes]) -> World:
    saved = base_of(save)
    if not layers:
        return World(checked_table(saved, saved.arrivals))
    decoded = [decode(layer, _layer_decoder) for layer in layers]
    return World(checked_table(_LayeredBase(saved, decoded), decoded[-1].arrivals))


class _LayeredBase(Base):
    def __init__(self, saved: SavedBase, layers: list[_Layer]) -> None:
        super().__init__()
        self._saved, self._rows = saved, dict[str, msgspec.Raw]()
        metadata = {key: saved.get(key) for key in saved.metadata}
        for layer in layers:
            self._rows |= layer.rows
            metadata |= {
                key: restored(unpack(raw), MAX_METADATA_DEPTH) for key, raw in layer.metadata.items()
            }
        self.entries = {
            key: value for key, value in metadata.items() if value is not None and key >= METADATA
        }
        self.metadata = tuple(sorted(self.entries))
        self._row_pages = bisect_left(saved.firsts, METADATA)
        self.firsts = (*saved.firsts[: self._row_pages], METADATA, *self.metadata[PAGE::PAGE])
        self.places, self.instances = layers[-1].places, layers[-1].instances
        self.size = self.places + self.instances + len(self.metadata)
        self.schema = checked_schema(self.entries)
        self._pages: dict[int, Sequence[str]] = {}
        if min(self.places, self.instances) < 0:
            raise SaveError("a layer has a negative count")

    def fetch(self, key: str) -> Any:
        if key >= METADATA:
            return None
        if (raw := self._rows.get(key)) is None:
            return self._saved.get(key)
        if raw == _GONE:
            return None
        try:
            kind, holder, sequence, template, own, links = restored(unpack(raw), MAX_METADATA_DEPTH)
            own = self.schema[template].own_settings(key, own)
            row = row_of(key, (kind, holder, sequence), template, own, dict(links))
        except (GameStateError, TypeError, ValueError) as error:
            raise SaveError(f"the record {key:.200} is damaged: {error}") from None
        self._require_grounded(key)
        return self.entries.setdefault(key, row)

    def page(self, number: int) -> Sequence[str]:
        if (start := (number - self._row_pages) * PAGE) >= 0:
            return self.metadata[start : start + PAGE]
        if number not in self._pages:
            changed = between(self._sorted, self.firsts[number] if number else "", self.firsts[number + 1])
            keys = {*self._saved.page(number), *changed}
            self._pages[number] = tuple(sorted(key for key in keys if self._rows.get(key) != _GONE))
        return self._pages[number]

    def whole(self) -> dict[str, Any]:
        saved = {key: row for key, row in self._saved.whole().items() if key < METADATA}
        return saved | {key: self.get(key) for key in self._rows} | self.entries

    def held_by(self, holder: str) -> Members:
        return self._joined(self._saved.held_by(holder), self._groups_of_rows.get(holder, []))

    def of_template(self, template: str) -> Members:
        return self._joined(
            self._saved.of_template(template), self._groups_of_rows.get(TEMPLATE + template, [])
        )

    def _joined(self, saved: Members, changed: list[str]) -> Members:
        kept: Iterable[str] = (key for key in saved[1] if key not in self._rows)
        return saved[0] + len(changed), chain(kept, changed)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._rows)

    @cached_property
    def _groups_of_rows(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for key, raw in self._rows.items():
            if key < METADATA and (start := decode(raw, _start_decoder)):
                for group in filter(None, (start.holder, TEMPLATE + start.template)):
                    groups.setdefault(group, []).append(key)
        return groups

    def _require_grounded(self, key: str) -> None:
        path: set[str] = set()
        while key and key != ASIDE and key not in self.entries:
            row = decode(self._rows[key], _start_decoder) if key in self._rows else self._saved.get(key)
            if row is None or key in path:
                raise SaveError(f"the record {key:.200} is missing, or is inside itself")
            path.add(key)
            key = row.holder
