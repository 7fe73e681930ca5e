"""The stored form of a list: a persistent B-tree, so that two versions share all that is the same."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import total_ordering
from itertools import accumulate, chain, compress, count
from operator import eq, index, is_, is_not
from typing import Any, SupportsIndex, TypeAlias

import msgspec
from pyrsistent import PVector, pvector

_WIDTH = 64


class _Branch(msgspec.Struct, frozen=True, eq=False, gc=False):
    children: tuple[_Node, ...]
    ends: tuple[int, ...]  # how many items lie in each child and those before it
    height: int


_Node: TypeAlias = _Branch | tuple[Any, ...]
Gap: TypeAlias = tuple[int, int, list[Any], list[Any]]
"""Where a run starts in the old list and in the new, and its items in each."""


@total_ordering
class FrozenList(Sequence[Any]):
    """A read-only list. As on a pyrsistent vector, `append`, `set` and the like give a new one.

    >>> FrozenList([1, 2]).append(3).set(0, 9)
    [9, 2, 3]
    """

    __slots__ = ("_checked", "_root")
    _root: _Node
    _checked: _Node  # the root of the last version whose items were known to be frozen

    def __init__(self, items: Iterable[Any] = (), is_checked: bool = False) -> None:
        self._root = _root_of(_split(tuple(items)))
        self._checked = self._root if is_checked else ()

    @property
    def is_checked(self) -> bool:
        return self._checked is self._root

    def splice(self, start: int, stop: int, items: Sequence[Any], is_checked: bool = False) -> FrozenList:
        """The list with `items` in place of a range. It costs those items, and the log of the length."""
        new = FrozenList.__new__(FrozenList)
        new._root = _root_of(_spliced(self._root, start, stop, tuple(items)))
        new._checked = new._root if is_checked and self.is_checked else self._checked
        return new

    def checked(
        self, check: Callable[[int, list[Any]], list[Any]], known: FrozenList | None = None
    ) -> FrozenList:
        """The list with `check(start, items)` in place of each run that is not in `known`, or was not checked."""
        result = self
        for _, at, _, items in _gaps((self._checked if known is None else known._root,), (self._root,), 0, 0):
            if not all(map(is_, frozen := check(at, items), items)):
                result = result.splice(at, at + len(items), frozen)
        result._checked = result._root
        return result

    def position(self, at: SupportsIndex) -> int:
        """An index from 0, for one that may count from the end."""
        position, size = index(at), len(self)
        if not -size <= position < size:
            raise IndexError(f"list index {position} is out of range for {size:,} items")
        return position % size

    def gaps(self, new: FrozenList) -> list[Gap]:
        """The runs outside the nodes that two versions share. It costs those runs."""
        return list(_gaps((self._root,), (new._root,), 0, 0))

    def append(self, item: Any) -> FrozenList:
        return self.extend((item,))

    def extend(self, items: Iterable[Any]) -> FrozenList:
        return self.splice(len(self), len(self), tuple(items))

    def set(self, at: int, item: Any) -> FrozenList:
        return self.append(item) if at == len(self) else self.splice(at := self.position(at), at + 1, (item,))

    def tolist(self) -> list[Any]:
        return list(self)

    def __getattr__(self, name: str) -> Any:
        if name in ("delete", "evolver", "mset", "remove", "transform"):
            return getattr(pvector(self), name)
        raise AttributeError(f"a list setting is read-only, and has no {name!r}")

    def __len__(self) -> int:
        root = self._root
        return root.ends[-1] if type(root) is _Branch else len(root)  # type: ignore[arg-type]

    def __getitem__(self, at: Any) -> Any:
        node = self._root
        if type(at) is slice:
            wanted = range(len(self))[at]
            items = self.tolist()[at] if 8 * len(wanted) > len(self) else map(self.__getitem__, wanted)
            return FrozenList(items, self.is_checked)
        if type(node) is _Branch:
            at = self.position(at)
            while type(node) is _Branch:
                child = bisect_right(node.ends, at)
                at -= node.ends[child - 1] if child else 0
                node = node.children[child]
        return node[at]  # type: ignore[index]

    def __iter__(self) -> Iterator[Any]:
        return _items(self._root)

    def __contains__(self, item: object) -> bool:
        return item in _items(self._root)

    def __add__(self, other: Iterable[Any]) -> FrozenList:
        return self.extend(other)

    def __mul__(self, times: int) -> FrozenList:
        return FrozenList(self.tolist() * times, self.is_checked)

    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | FrozenList | PVector):
            return NotImplemented
        return len(self) == len(other) and all(map(eq, self, other))

    def __lt__(self, other: Iterable[Any]) -> bool:
        return self.tolist() < list(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(self.tolist())

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenList, (self.tolist(), self.is_checked)


PVector.register(FrozenList)


def _size(node: _Node) -> int:
    return node.ends[-1] if isinstance(node, _Branch) else len(node)


def _height(node: _Node) -> int:
    return node.height if isinstance(node, _Branch) else 0


def _items(node: _Node) -> Iterator[Any]:
    return chain.from_iterable(map(_items, node.children)) if isinstance(node, _Branch) else iter(node)


def _split(items: tuple[Any, ...]) -> list[tuple[Any, ...]]:
    if len(items) <= _WIDTH:
        return [items] if items else []
    size = _WIDTH * 3 // 4  # leaves room, so that the next insert does not split again
    return [items[start : start + size] for start in range(0, len(items), size)]


def _branches(nodes: Sequence[_Node]) -> list[_Node]:
    return [
        _Branch(
            group, tuple(accumulate(map(_size if _height(group[0]) else len, group))), _height(group[0]) + 1
        )
        for group in _split(tuple(nodes))
    ]


def _root_of(nodes: Sequence[_Node]) -> _Node:
    while len(nodes) > 1:
        nodes = _branches(nodes)
    root = nodes[0] if nodes else ()
    while isinstance(root, _Branch) and len(root.children) == 1:
        root = root.children[0]
    return root


def _spliced(node: _Node, start: int, stop: int, items: tuple[Any, ...]) -> Sequence[_Node]:
    """The nodes, of the same height, that take this one's place."""
    if not isinstance(node, _Branch):
        return _split(node[:start] + items + node[stop:])
    children, ends = node.children, node.ends
    first = min(bisect_right(ends, start), len(ends) - 1)
    last = max(first, bisect_right(ends, stop - 1))
    offset = ends[first - 1] if first else 0
    middle = [*_spliced(children[first], start - offset, min(stop, ends[first]) - offset, items)]
    if last > first:
        middle += _spliced(children[last], 0, stop - ends[last - 1], ())
    elif len(middle) == 1:
        if growth := len(items) - (stop - start):
            ends = (*ends[:first], *[end + growth for end in ends[first:]])
        return [_Branch((*children[:first], *middle, *children[first + 1 :]), ends, node.height)]
    return _branches((*children[:first], *middle, *children[last + 1 :]))


def _gaps(olds: Sequence[_Node], news: Sequence[_Node], start: int, at: int) -> Iterator[Gap]:
    """For two runs of nodes, each of one height, that begin at `start` in the old list and `at` in the new."""
    head = _common_length(olds, news)
    tail = _common_length(olds[head:][::-1], news[head:][::-1])
    skipped = sum(map(_size if olds and _height(olds[0]) else len, olds[:head]))  # type: ignore[arg-type]
    olds, news = olds[head : len(olds) - tail], news[head : len(news) - tail]
    start, at = start + skipped, at + skipped
    positions = dict(zip(map(id, olds), count()))
    heights = _height(olds[0]) if olds else 0, _height(news[0]) if news else 0
    if anchors := [(positions[id(node)], j) for j, node in enumerate(news) if id(node) in positions]:
        i, j = anchors[len(anchors) // 2]
        yield from _gaps(olds[:i], news[:j], start, at)
        yield from _gaps(
            olds[i:], news[j:], start + sum(map(_size, olds[:i])), at + sum(map(_size, news[:j]))
        )
    elif any(heights):
        olds, news = (
            _children(side) if h == max(heights) else side
            for side, h in zip((olds, news), heights, strict=True)
        )
        yield from _gaps(olds, news, start, at)
    elif olds or news:
        yield start, at, list(chain(*olds)), list(chain(*news))  # type: ignore[arg-type]


def _children(branches: Sequence[Any]) -> Sequence[_Node]:
    return tuple(chain.from_iterable(branch.children for branch in branches))


def _common_length(a: Sequence[Any], b: Sequence[Any]) -> int:
    """How many items at the start of both are the very same objects."""
    return next(compress(count(), map(is_not, a, b)), min(len(a), len(b)))
