"""A number that recognises a position: the sum of a hash of each entry, so that a write updates it cheaply."""

from hashlib import blake2b
from typing import Any

from gamestate.model.packing import pack
from gamestate.model.values import same
from gamestate.state.rows import FRIEND, TEMPLATE, VERSION, Row
from gamestate.state.table import Table


def fingerprint(table: Table) -> int:
    """The first call on a world reads all of it; later ones, on it or what follows from it, cost little."""
    settled = table.settled
    if settled.fingerprint is None:
        entries = settled.whole().items()
        settled.fingerprint = sum(_share(table, key, entry) for key, entry in entries)
    recent = table.recent.items()
    return settled.fingerprint + sum(
        _share(table, k, new) - _share(table, k, settled.get(k)) for k, new in recent
    )


def _share(table: Table, key: str, entry: Any) -> int:
    if type(entry) is Row:
        shape = entry.shape
        # A setting that repeats its default reads the same as one that was never set.
        defaults = table.defaults(shape.template) if shape.names else {}
        own = [
            pair
            for pair in zip(shape.names, entry.values, strict=True)
            if not same(pair[1], defaults.get(pair[0], ...))
        ]
        entry = (shape.kind, shape.template, shape.dirs, shape.gates, entry.tos, entry.holder, own)
    elif entry is None or not key.startswith((TEMPLATE, FRIEND, VERSION)):
        return 0
    return int.from_bytes(blake2b(pack((key, entry)), digest_size=16).digest())
