"""Settings of any size as JSON of bounded size: a summary, a page of items, and the items that a step changed."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import islice, zip_longest
from typing import Any

from gamestate import ABSENT, Grid, SettingError
from gamestate.inspector.pages import next_start
from gamestate.model.frozen import FrozenList
from gamestate.model.item_diff import ItemDiff, shrunk
from gamestate.model.json_codec import setting_to_json

PAGE = 50
MAX_WHOLE = 60  # values in a setting that is sent whole
MAX_TEXT = 2_000
MAX_CHANGED = 20  # items that are listed for one change
_SHORT = 4  # items in a list whose change is shown whole
_CELL_BYTES = {"bool": 1, "int": 8, "float": 8}


class Column(Sequence[Any]):
    """The cells of a grid that share an x."""

    def __init__(self, grid: Grid, x: int) -> None:
        self._grid, self._x = grid, x

    def __len__(self) -> int:
        return self._grid.shape[1]

    def __getitem__(self, y: Any) -> Any:
        return self._grid[self._x, y]


def brief(value: Any) -> Any:
    """A setting as JSON, or `{"$large": …}` for one that is to be read in pages."""
    if not is_large(value):
        return setting_to_json(value)
    if isinstance(value, Grid):
        return {"$large": {"kind": "grid", "count": value.shape[0], "shape": value.shape, "of": value.kind}}
    return {"$large": {"kind": _kind(value), "count": len(value)}}


def is_large(value: Any) -> bool:
    """Whether it holds more than MAX_WHOLE values, or a grid, a column or a long text."""
    return any(count >= MAX_WHOLE or _is_always_large(part) for count, part in enumerate(_parts(value)))


def item_at(value: Any, path: Sequence[int]) -> Any:
    """The item at these positions, one for each level. In a grid they are x and y."""
    for position in path:
        found = next(items(value, position), None)
        if found is None:
            raise SettingError(f"this value has no item at {list(path)}")
        value = found[1]
    return value


def page(value: Any, start: int) -> dict[str, Any]:
    size = MAX_TEXT if isinstance(value, str | bytes) else PAGE
    count = _count(value)
    if isinstance(value, str | bytes):
        shown = [{"value": setting_to_json(value[start : start + size])}]
    else:
        shown = [{"key": brief(key), "value": brief(item)} for key, item in islice(items(value, start), size)]
    return {"items": shown, "count": count, "size": size, "next": next_start(start, size, count)}


def items(value: Any, start: int) -> Iterator[tuple[Any, Any]]:
    """The keys, or else the positions, with the items, from one position on."""
    if isinstance(value, Mapping):
        return islice(value.items(), start, None)
    if isinstance(value, Set):
        return islice(enumerate(value), start, None)
    if isinstance(value, Grid):
        return ((x, Column(value, x)) for x in range(start, value.shape[0]))
    return ((n, value[n]) for n in range(start, 0 if isinstance(value, str | bytes) else _count(value)))


def changed_items(old: Any, new: Any) -> dict[str, Any] | None:
    """The first `items` that differ between two grids, maps or long lists. `more` says if others do."""
    if not (isinstance(old, Grid | Mapping) or max(_count(old), _count(new)) > _SHORT):
        return None
    difference = shrunk(old, new)[0]
    if type(difference) is not ItemDiff:
        return None
    found = list(islice(_differences(difference, old, new), MAX_CHANGED + 1))
    listed = [
        {
            name: brief(part)
            for name, part in zip(("key", "old", "new"), item, strict=True)
            if part is not ABSENT
        }
        for item in found[:MAX_CHANGED]
    ]
    return {"items": listed, "more": len(found) > MAX_CHANGED} if found else None


def _differences(difference: ItemDiff, old: Any, new: Any) -> Iterator[tuple[Any, Any, Any]]:
    if difference.kind == "grid":
        size = _CELL_BYTES[old.kind]
        for offset, run in difference.entries:
            for cell in dict.fromkeys(at // size for at, byte in enumerate(run, offset) if byte):
                at = divmod(cell, old.shape[1])
                yield at, old[at], new[at]
    elif difference.kind == "list":
        for start, at, olds, news in difference.entries:
            if type(olds) is ItemDiff:
                olds, news = [old[start]], [new[at]]
            for number, (was, now) in enumerate(zip_longest(olds, news, fillvalue=ABSENT)):
                yield (start if now is ABSENT else at) + number, was, now
    elif difference.kind == "set":
        yield from ((ABSENT, was, now) for was, now in difference.entries)
    else:
        yield from ((key, old.get(key, ABSENT), new.get(key, ABSENT)) for key, *_ in difference.entries[0])


def _count(value: Any) -> int:
    if isinstance(value, Grid):
        return value.shape[0]
    return len(value) if isinstance(value, Mapping | Set | Sequence | FrozenList) else 0


def _kind(value: Any) -> str:
    kinds = {Column: "column", Mapping: "dict", Set: "set", tuple: "tuple", str: "text", bytes: "bytes"}
    return next((name for kind, name in kinds.items() if isinstance(value, kind)), "list")


def _is_always_large(value: Any) -> bool:
    return isinstance(value, Grid | Column) or (isinstance(value, str | bytes) and len(value) > MAX_TEXT)


def _parts(value: Any) -> Iterator[Any]:
    """A value and all that is within it, lazily."""
    yield value
    if not isinstance(value, str | bytes) and _count(value):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _parts(item)
