"""The address tree and its search, a page at a time."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from gamestate import SymbolError, World
from gamestate.state.rows import FACTS
from gamestate.state.table import Table
from symbols.order import sort_key
from symbols.parser import normalize
from symbols.syntax import heads

PAGE = 100
SORTABLE = 500  # the most children that are listed at once, which lets a(9) come before a(10)
SCAN = 20_000


def branch(world: World, under: str, start: str) -> dict[str, Any]:
    """The children of an address, or the roots. Many of them come in pages, in the order of their texts."""
    table = world.table
    children = list(islice(_children(table, under, ""), SORTABLE + 1))
    following = None
    if len(children) <= SORTABLE:
        children.sort(key=sort_key)
        start = ""
    else:
        children = list(islice(_children(table, under, start), PAGE + 1))
        following = children.pop() if len(children) > PAGE else None
    nodes = [
        summary(table, key) | {"leaf": next(_children(table, key, ""), None) is None} for key in children
    ]
    return {"nodes": nodes, "from": start, "next": following}


def search(world: World, query: str, start: str) -> dict[str, Any]:
    """Records whose address or template has every word of the query. One call reads at most SCAN of them."""
    table = world.table
    words = query.casefold().replace(".", " ").split()
    exact = None
    with suppress(SymbolError):
        exact = normalize(query)
    found = [exact] if exact and not start and table.get(exact) is not None else []
    following = None
    for count, key in enumerate(table.keys(start, FACTS, SCAN + 1)):
        if count == SCAN or len(found) == PAGE:
            following = key
            break
        text = f"{key} {table.get(key).shape.template}".casefold()
        if all(map(text.__contains__, words)) and key != exact:
            found.append(key)
    found.sort(key=lambda key: (key != exact, sort_key(key)))
    return {"found": [summary(table, key) for key in found], "next": following}


def summary(table: Table, key: str) -> dict[str, Any]:
    """Enough to list a record. An address that only has others under it has no kind and no template."""
    row = table.get(key)
    if row is None:
        return {"id": key, "kind": None, "template": None}
    return {"id": key, "kind": "instance" if row.holder else row.shape.kind, "template": row.shape.template}


def lineage(table: Table, key: str) -> list[str]:
    """The nodes of the tree from a root down to this address."""
    chain = heads(key)[::-1]
    # The bare `world` of `world(start)` is no node, unless something has that address.
    return chain[1:] if len(chain) > 1 and table.get(chain[0]) is None else chain


def _children(table: Table, under: str, start: str) -> Iterator[str]:
    """Each child costs one seek, however much lies under it."""
    low, high = (max(under + "(", start), under + ")") if under else (start, FACTS)
    while key := next(table.keys(low, high, 1), None):
        child = next(node for node in lineage(table, key) if len(node) > len(under))
        yield child
        low = child + ")"
