"""The sets that a rule reads. They iterate in sorted order, so that nothing depends on the hash seed."""

from collections.abc import Callable, Iterable, Iterator, MutableSet
from typing import Any

from gamestate.model.frozen import FrozenSet, in_order, order_key

_GIVING_A_SET = (
    *("copy", "difference", "intersection", "symmetric_difference", "union"),
    *("__and__", "__or__", "__sub__", "__xor__", "__rand__", "__ror__", "__rsub__", "__rxor__"),
)


class SortedSet(set[Any]):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return iter(in_order(list(super().__iter__())))

    def pop(self) -> Any:
        """Take out the first item."""
        if not self:
            raise KeyError("pop from an empty set")
        self.remove(first := min(set.__iter__(self), key=order_key))
        return first

    def __repr__(self) -> str:
        return _shown(self) if self else "set()"


class SortedFrozenSet(frozenset[Any]):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return iter(in_order(list(super().__iter__())))

    def __repr__(self) -> str:
        return f"frozenset({_shown(self) if self else ''})"


class SortedView(MutableSet[Any]):
    """What a field reads as while it holds a plain set that the rule still has another name for."""

    __slots__ = ("items",)

    def __init__(self, items: set[Any]) -> None:
        self.items = items

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return set  # for isinstance

    @classmethod
    def _from_iterable(cls, items: Iterable[Any]) -> SortedSet:
        return SortedSet(items)

    def __getattr__(self, name: str) -> Any:
        return getattr(SortedSet(self.items) if name in _GIVING_A_SET else self.items, name)

    def __contains__(self, item: object) -> bool:
        return item in self.items

    def __iter__(self) -> Iterator[Any]:
        return iter(in_order(list(self.items)))

    def __len__(self) -> int:
        return len(self.items)

    def add(self, value: Any) -> None:
        self.items.add(value)

    def discard(self, value: Any) -> None:
        self.items.discard(value)

    def __repr__(self) -> str:
        return repr(SortedSet(self.items))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return SortedSet, (list(self),)


def _shown(items: Iterable[Any]) -> str:
    return f"{{{', '.join(map(repr, items))}}}"


def _sorting(kind: type, method: Callable[..., Any]) -> Callable[..., Any]:
    def sorted_result(*sets: Any) -> Any:
        result = method(*sets)
        return result if result is NotImplemented else kind(result)

    return sorted_result


def _in_place(method: Callable[..., Any]) -> Callable[..., Any]:
    """`set` would make a new set of two, if the other is of ours and is no subclass of it."""
    return lambda items, other: method(items, set(other) if type(other) in (SortedView, FrozenSet) else other)


for _name in _GIVING_A_SET:
    setattr(SortedSet, _name, _sorting(SortedSet, getattr(set, _name)))
    setattr(SortedFrozenSet, _name, _sorting(SortedFrozenSet, getattr(frozenset, _name)))
for _name in ("__iand__", "__ior__", "__isub__", "__ixor__"):
    setattr(SortedSet, _name, _in_place(getattr(set, _name)))
