"""Finds the rows and settings by which two versions of a table differ. Between near versions it costs what changed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any, TypeAlias

import msgspec
from rpds import HashTrieMap

from gamestate.state.storage.base import Base
from gamestate.state.storage.change_log import ChangeLog
from gamestate.state.storage.chunks import Block
from gamestate.state.storage.layer import look_up
from gamestate.state.storage.rows import Row
from gamestate.state.storage.table import Table

Changed: TypeAlias = list[tuple[str, Any, Any]]
"""Some keys, each with its entry in the first version and in the second."""


class Mark(msgspec.Struct, frozen=True):
    """The rows and metadata of one version, in a form that its base can keep."""

    top: dict[str, Any]
    changed: HashTrieMap[str, Any]
    change_log: ChangeLog


def mark_of(table: Table) -> tuple[Base, Mark]:
    top, layer = table.top.copy(), table.layer  # in this order, since another thread may flush
    return layer.base, Mark(top, layer.changed, layer.change_log)


def changed_rows(a: Table, b: Table) -> Changed:
    """The rows and metadata entries that are not the very same in both."""
    if b.origin is a.written or a.origin is b.written:
        keys = dict.fromkeys((b if b.origin is a.written else a).written)
    else:
        (base, first), (other_base, second) = mark_of(a), mark_of(b)
        if base is other_base:
            return changed_between(base, first, second)
        if not (twins := base.twins(other_base)):
            olds, news = a.whole(), b.whole()
            return [
                (key, old, new) for key in olds | news if (old := olds.get(key)) is not (new := news.get(key))
            ]
        read = chain(base.keys_outside(twins), other_base.keys_outside(set(twins.values())))
        keys = dict.fromkeys(chain(read, first.top, first.changed, second.top, second.changed))
    return [(key, old, new) for key in keys if (old := a.get(key)) is not (new := b.get(key))]


def changed_between(base: Base, a: Mark, b: Mark) -> Changed:
    """The same for two marks on one base."""
    written = a.change_log.keys_to(b.change_log)
    keys = {*a.top, *b.top, *(chain(a.changed, b.changed) if written is None else written)}
    olds, news = (
        [m.top[key] if key in m.top else look_up(base, m.changed, key) for key in keys] for m in (a, b)
    )
    return [entry for entry in zip(keys, olds, news, strict=True) if entry[1] is not entry[2]]


def changed_settings(a: Table, b: Table) -> Iterator[Block]:
    """The values that are not the very same in both, of records that have one template in both."""
    olds, news = a.settle(), b.settle()
    twins = a.layer.base.twins(b.layer.base)
    for template, chunks in () if olds is news else news.items():
        if (old := olds.get(template, chunks)) is not chunks:
            yield from old.changes(chunks, twins)


def changed_entries(a: Table, b: Table) -> Changed:
    """As `changed_rows`, and also the rows of records whose settings may differ."""
    if b.origin is a.written:
        keys = dict.fromkeys(chain(b.written, *b.edited.values()) if b.edited else b.written)
    else:
        keys = dict.fromkeys([key for key, _, _ in changed_rows(a, b)])
        keys |= dict.fromkeys(chain.from_iterable(ids for ids, _ in changed_settings(a, b)))
    return [
        (key, old, new) for key in keys if (old := a.get(key)) is not (new := b.get(key)) or type(new) is Row
    ]
