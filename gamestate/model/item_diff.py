"""The items that differ between two versions of a collection. History stores these in place of both versions."""

from collections.abc import Iterator, Sequence
from itertools import compress, count, repeat
from operator import eq, is_not
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.errors import SettingError
from gamestate.model.grid import Grid
from gamestate.model.lists import FrozenList
from gamestate.model.maps import SMALL_MAP, FrozenMap, FrozenSet, LinkedMap, MapEdits, linked, order_key
from gamestate.model.values import COLLECTIONS, same

_PROBE = 4  # so many items in a row count as a run that two lists share


class ItemDiff:
    """What turns either of two collections into the other. The entries of each kind are:

    list  [old index, new index, old items, new items] for each run; for one item that is a collection, its diff and nil
    set   [old, new] for each item, with no value where it is not in the set
    map   two lists of [key, old, new]: of the values, and of the key that follows each in order
    grid  [offset, bytes]: the exclusive or of the old and the new cells
    """

    __slots__ = ("entries", "kind")

    def __init__(self, kind: str, entries: Sequence[Any]) -> None:
        self.kind, self.entries = kind, entries


def shrunk(old: Any, new: Any) -> tuple[Any, Any]:
    """`(ItemDiff, None)` for two collections of one kind, and otherwise the pair as it is."""
    kinds = {type(old), type(new)}
    if not kinds <= COLLECTIONS:
        return old, new
    if kinds == {FrozenList}:
        runs = [run for gap in old.gaps(new) for run in _runs(*gap)]
        return ItemDiff("list", runs), None
    if kinds == {FrozenSet}:
        return ItemDiff("set", [(was, now) for _, was, now in _differing(old.members, new.members)]), None
    if kinds == {Grid} and (old.kind, old.shape) == (new.kind, new.shape):
        return ItemDiff("grid", list(old._differences(new))), None
    if kinds <= {FrozenMap, LinkedMap}:
        old, new = linked(old), linked(new)
        values = [(key, *shrunk(was, now)) for key, was, now in _differing(old.held, new.held)]
        return ItemDiff("map", (values, _differing(old.following, new.following))), None
    return old, new


def side(current: Any, old: Any, new: Any, forward: bool) -> Any:
    """One side of what `shrunk` gave, for a setting that now holds the other."""
    if type(old) is not ItemDiff:
        return new if forward else old
    match old.kind, current:
        case "list", FrozenList():
            for start, at, olds, news in reversed(old.entries):
                start = start if forward else at
                if type(olds) is ItemDiff:
                    olds = news = (side(current[start], olds, None, forward),)
                gone, added = (olds, news) if forward else (news, olds)
                if not 0 <= start <= len(current) - len(gone):
                    raise SettingError("a change lies outside its list")
                current = current.splice(start, start + len(gone), added, is_checked=True)
            return current
        case "set", FrozenSet():
            for pair in old.entries:
                for item, is_in in zip(pair if forward else pair[::-1], (False, True), strict=True):
                    current = current if item is ABSENT else current.with_item(item, is_in)
            return current
        case "grid", Grid():
            return current._with_differences(old.entries)
        case "map", FrozenMap() | LinkedMap():
            values, links = old.entries
            changed = linked(current).relinked(
                [(key, side(current.get(key, ABSENT), was, now, forward)) for key, was, now in values],
                [(key, *link) for key, was, now in links if (link := now if forward else was) is not ABSENT],
            )
            return FrozenMap(changed) if len(changed) < SMALL_MAP else changed
    raise SettingError(f"a change to a {old.kind} does not fit a {type(current).__name__}")


def _differing(old: MapEdits, new: MapEdits) -> list[tuple[Any, Any, Any]]:
    found = ((key, old.get(key), new.get(key)) for key in old.keys_to(new))
    return sorted((entry for entry in found if not same(*entry[1:])), key=lambda entry: order_key(entry[0]))


def _runs(start: int, at: int, olds: list[Any], news: list[Any]) -> Iterator[Any]:
    """The entries for two runs of a list, which begin at `start` in the old list and `at` in the new."""
    head = _common(olds, news)
    tail = _common(olds[head:][::-1], news[head:][::-1])
    start, at = start + head, at + head
    olds, news = olds[head : len(olds) - tail], news[head : len(news) - tail]
    changed = None
    if len(olds) == len(news):
        changed = [i for i in compress(count(), map(is_not, olds, news)) if not same(olds[i], news[i])]
    # Where most positions differ, the items may only have shifted.
    if (changed is None or 2 * len(changed) > len(olds)) and (anchor := _anchor(olds, news)):
        i, j = anchor
        yield from _runs(start, at, olds[:i], news[:j])
        yield from _runs(start + i, at + j, olds[i:], news[j:])
    elif changed is None:
        yield start, at, tuple(olds), tuple(news)
    else:
        yield from _replacements(start, at, olds, news, changed)


def _replacements(start: int, at: int, olds: list[Any], news: list[Any], changed: list[int]) -> list[Any]:
    """Neighbours make one entry, except that a collection's own diff stands alone."""
    entries: list[Any] = []
    end = None  # of the last entry, if another item may join it
    for i in changed:
        was, now = shrunk(olds[i], news[i])
        if type(was) is ItemDiff:
            entries.append((start + i, at + i, was, None))
            continue
        if i != end:
            gone, added = list[Any](), list[Any]()
            entries.append((start + i, at + i, gone, added))
        gone.append(was)
        added.append(now)
        end = i + 1
    return entries


def _common(a: list[Any], b: list[Any]) -> int:
    suspects = compress(count(), map(is_not, a, b))
    return next((i for i in suspects if not same(a[i], b[i])), min(len(a), len(b)))


def _anchor(olds: list[Any], news: list[Any]) -> tuple[int, int] | None:
    """Where a few items from near the middle of `news` lie in `olds`, as after a shift; the nearest such place."""
    if min(len(olds), len(news)) < 2 * _PROBE:
        return None
    for j in (len(news) * eighths // 8 for eighths in (4, 3, 5, 2, 6)):
        probe = news[j : j + _PROBE]
        starts = compress(count(), map(eq, olds, repeat(probe[0])))
        for i in sorted(starts, key=lambda i: abs(i - j)):
            if same(olds[i : i + _PROBE], probe):
                return i, j
    return None
