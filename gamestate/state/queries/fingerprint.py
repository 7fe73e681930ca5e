"""`world.key()`: the sum of a hash of each entry, so that a write updates it cheaply."""

from hashlib import blake2b
from typing import Any

from gamestate.model.msgpack_codec import pack
from gamestate.model.values import same
from gamestate.state.storage.rows import BASES, FIELDS, FRIEND, TEMPLATE, VERSION, Row
from gamestate.state.storage.table import Table
from gamestate.state.storage.versions import changed_entries


def fingerprint(table: Table) -> int:
    """The first call on a world reads all of it; later ones, on it or what follows from it, cost what changed."""
    if table.fingerprint is None:
        known = table.hashed
        if (
            known is None or known.schema is not table.schema
        ):  # a record's hash depends on its template's defaults
            total = sum(_entry_hash(table, key, entry) for key, entry in table.whole().items())
        else:
            changes = changed_entries(known, table)
            total = sum(
                _entry_hash(table, key, new) - _entry_hash(known, key, old) for key, old, new in changes
            )
            total += known.fingerprint or 0
        table.fingerprint, table.hashed = total, None
    return table.fingerprint


def _entry_hash(table: Table, key: str, entry: Any) -> int:
    """It is 0 for an entry that is absent, or that `world.key()` ignores."""
    if type(entry) is Row:
        # A setting that repeats its default reads the same as one that was never set.
        defaults = table.defaults(entry.shape.template)
        own = [
            pair for pair in sorted(table.own(entry).items()) if not same(pair[1], defaults.get(pair[0], ...))
        ]
        entry = (entry.shape, entry.targets, entry.holder, own)
    elif entry is None or not key.startswith((TEMPLATE, FIELDS, BASES, FRIEND, VERSION)):
        return 0
    return digest((key, entry))


def digest(data: object) -> int:
    return int.from_bytes(blake2b(pack(data), digest_size=16).digest())
