"""`world.key()`: the sum of a hash of each entry, so that a write updates it cheaply."""

from hashlib import blake2b
from typing import Any

from gamestate.model.msgpack_codec import pack
from gamestate.model.values import same
from gamestate.state.rows import BASES, FIELDS, FRIEND, TEMPLATE, VERSION, Row
from gamestate.state.schema import Schema
from gamestate.state.table import Table


def fingerprint(table: Table) -> int:
    """The first call on a world reads all of it; later ones, on it or what follows from it, cost what changed."""
    if table.fingerprint is None:
        known, schema = table.hashed, table.schema
        # A row's hash depends on its template's defaults.
        if known is None or known.schema is not schema:
            known = _overlay_part(table)
        changes = known.changed_entries(table)
        differences = [
            entry_hash(schema, key, new) - entry_hash(schema, key, old) for key, old, new in changes
        ]
        table.fingerprint, table.hashed = (known.fingerprint or 0) + sum(differences), None
    return table.fingerprint


def _overlay_part(table: Table) -> Table:
    """The table without its recent writes. Its fingerprint is kept where related versions find it."""
    overlay, schema = table.overlay, table.schema
    if overlay.fingerprint is None or overlay.fingerprint[0] is not schema:
        overlay.fingerprint = (
            schema,
            sum(entry_hash(schema, key, entry) for key, entry in overlay.whole().items()),
        )
    return Table({}, overlay, 0, schema, {}, [], fingerprint=overlay.fingerprint[1])


def entry_hash(schema: Schema, key: str, entry: Any) -> int:
    """It is 0 for an entry that is absent, or that `world.key()` ignores."""
    if type(entry) is Row:
        # A setting that repeats its default reads the same as one that was never set.
        defaults = schema[entry.shape.template].defaults
        own = [pair for pair in sorted(entry.own.items()) if not same(pair[1], defaults.get(pair[0], ...))]
        entry = (entry.shape, entry.targets, entry.holder, own)
    elif entry is None or not key.startswith((TEMPLATE, FIELDS, BASES, FRIEND, VERSION)):
        return 0
    return digest((key, entry))


def digest(data: object) -> int:
    return int.from_bytes(blake2b(pack(data), digest_size=16).digest())
