"""The address tree, a page at a time."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from gamestate import World
from gamestate.state import browse
from symbols.order import sort_key
from symbols.syntax import heads

PAGE = 100
SORTABLE = 500  # the most children that are listed at once, which lets a(9) come before a(10)


def branch(world: World, under: str, start: str) -> dict[str, Any]:
    """The children of an address, or the roots. Many of them come in pages, in the order of their texts."""
    children = list(islice(_children(world, under, ""), SORTABLE + 1))
    following = None
    if len(children) <= SORTABLE:
        children.sort(key=sort_key)
        start = ""
    else:
        children = list(islice(_children(world, under, start), PAGE + 1))
        following = children.pop() if len(children) > PAGE else None
    nodes = [
        summary(world, key) | {"leaf": next(_children(world, key, ""), None) is None} for key in children
    ]
    return {"nodes": nodes, "from": start, "next": following}


def page_before(world: World, under: str, start: str) -> str:
    """Where the page starts that ends before a child."""
    earlier = list(islice(_children(world, under, start, reverse=True), PAGE + 1))
    return earlier[PAGE - 1] if len(earlier) > PAGE else ""


def summary(world: World, key: str) -> dict[str, Any]:
    """Enough to list a record. An address that only has others under it has no kind and no template."""
    kind = browse.kind(world, key)
    return {"id": key, "kind": kind, "template": kind and browse.template(world, key)}


def lineage(world: World, key: str) -> list[str]:
    """The nodes of the tree from a root down to this address."""
    chain = heads(key)[::-1]
    # The bare `world` of `world(start)` is no node, unless something has that address.
    return chain[1:] if len(chain) > 1 and chain[0] not in world else chain


def _children(world: World, under: str, start: str, reverse: bool = False) -> Iterator[str]:
    """Those from `start` on, or else those before it. Each costs one seek, however much lies under it."""
    low, high = (under + "(", under + ")") if under else ("", "~")
    low, high = (low, min(high, start)) if reverse else (max(low, start), high)
    while key := next(browse.keys(world, low, high, 1, reverse), None):
        child = next(node for node in lineage(world, key) if len(node) > len(under))
        yield child
        low, high = (low, child) if reverse else (child + ")", high)
