"""Stored values that would still fit a field whose type has changed, but would mean something else."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from gamestate.model.field_types import TAG, FieldType
from gamestate.model.lists import FrozenList
from gamestate.model.maps import FrozenSet
from gamestate.model.values import same

_ARRAYS = ("list", "set", "sequence", "tuple", "namedtuple")


def misreadings(value: Any, old: FieldType, new: FieldType) -> Iterator[str]:
    """Why a value that was stored as `old` must not be read as `new`."""
    if same(old, new):
        return
    for was, now in product(_members(old), _members(new)):
        if was[0] == now[0] == "enum":
            yield from _changed_members(was, now, [name for name, held in was[2:] if same(held, value)][:1])
        elif was[0] == now[0] == "flag" and type(value) is int:
            yield from _changed_members(
                was, now, [name for name, bits in was[2:] if bits & value == bits != 0]
            )
        elif was[0] == now[0] == "dict" and isinstance(value, Mapping):
            for key, item in value.items():
                yield from misreadings(key, was[1], now[1])
                yield from misreadings(item, was[2], now[2])
        elif was[0] == now[0] == "dataclass" and isinstance(value, Mapping):
            before, after = _parts(was), _parts(now)
            if all(value.get(TAG) == kind[1] for kind in (was, now) if _is_tagged(kind)):
                for name in filter(value.__contains__, before):
                    yield from misreadings(value[name], before[name], after.get(name, "Any"))
        elif was[0] in _ARRAYS and now[0] in _ARRAYS and isinstance(value, tuple | FrozenList | FrozenSet):
            if was[0] == now[0] == "namedtuple" and any(
                a != b and a in _parts(now) for a, b in zip(_parts(was), _parts(now), strict=False)
            ):
                yield f"the fields of {now[1]} are in another order now"
            for item, *kinds in zip(value, _items(was, len(value)), _items(now, len(value)), strict=False):
                yield from misreadings(item, *kinds)


def _members(kind: FieldType) -> list[Any]:
    """The types in a union, or the type itself, without the scalars."""
    return [member for member in (kind[1:] if kind[0] == "union" else [kind]) if type(member) is tuple]


def _changed_members(was: Any, now: Any, names: list[str]) -> Iterator[str]:
    before, after = dict(was[2:]), dict(now[2:])
    for name in names:
        if name in after and not same(after[name], before[name]):
            yield f"{now[1]}.{name} has another value now"
        elif name not in after and (others := [key for key in after if same(after[key], before[name])]):
            # A member that was renamed cannot be told from a removed one whose value was reused.
            yield f"the value of {was[1]}.{name} belongs to {now[1]}.{others[0]} now"


def _parts(kind: Any) -> dict[str, FieldType]:
    return {name: inner for name, inner, _ in kind[2:]}


def _is_tagged(kind: Any) -> bool:
    return _parts(kind).get(TAG) == ("literal", kind[1])


def _items(kind: Any, length: int) -> list[FieldType]:
    if kind[0] == "namedtuple":
        return list(_parts(kind).values())
    return list(kind[1:] if kind[0] == "tuple" else kind[1:] * length)
