"""A world as a database keeps it: a save, and layers of the entries that have changed since.

A layer costs only what changed, so a large world needs no whole save during play.
"""

from collections.abc import Sequence
from typing import Any

import msgspec

from gamestate.model.errors import GameStateError, SaveError
from gamestate.model.msgpack_codec import decode, decoder, pack, restored, unpack
from gamestate.model.values import MAX_METADATA_DEPTH
from gamestate.saves.binary_format import table_in
from gamestate.saves.envelope import seal, unseal
from gamestate.saves.pages import packed
from gamestate.saves.reader import refuse
from gamestate.saves.writer import body_with_sequences
from gamestate.state.changes.delta import row_of
from gamestate.state.editing import invariants
from gamestate.state.editing.draft import Draft
from gamestate.state.storage.rows import METADATA, Row
from gamestate.state.storage.versions import changed_entries
from gamestate.state.world import World

# A layer with fewer entries is written again with the next, so that a record in both is stored once.
_MAX_MERGED = 2048


class _Layer(msgspec.Struct, array_like=True):
    places: int
    instances: int
    arrivals: int
    metadata: dict[str, msgspec.Raw]
    rows: dict[str, msgspec.Raw]


_layer_decoder = decoder(_Layer)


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
    for key, _, entry in changed_entries(old._table, new._table):
        if type(entry) is Row:
            shape = entry.shape
            entry = (
                shape.kind,
                entry.holder,
                entry.sequence,
                shape.template,
                dict(sorted(new._table.own(entry).items())),
                entry.targets and entry.links(),
            )
        entries = layer.metadata if key >= METADATA else layer.rows
        entries[key] = packed(entry)
    return pack(layer), is_merged


def world_of(save: bytes, layers: Sequence[bytes]) -> World:
    table = table_in(*unseal(save))
    if not layers:
        return World(table)
    draft, entries = Draft.of(table), dict[str, msgspec.Raw]()
    for layer in [decode(layer, _layer_decoder) for layer in layers]:
        entries |= layer.metadata | layer.rows
        draft.arrivals = max(draft.arrivals, layer.arrivals)
    for key in sorted(entries, key=lambda key: key < METADATA):  # a record needs its template
        try:
            _put(draft, key, restored(unpack(entries[key]), MAX_METADATA_DEPTH))
        except (GameStateError, TypeError, ValueError) as error:
            raise SaveError(f"the record {key:.200} is damaged: {error}") from None
    refuse(invariants.mistyped_defaults(draft))
    refuse(invariants.broken(draft, entries))
    draft.written = []
    return World(draft.commit())


def _put(draft: Draft, key: str, entry: Any) -> None:
    if entry is None or key >= METADATA:
        return draft.put(key, entry)
    kind, holder, sequence, template, own, links = entry
    row = row_of(key, (kind, holder, sequence), template, dict(links))
    return draft.put(key, row, draft.schema[template].own_settings(key, own))
