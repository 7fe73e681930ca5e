"""The items that differ between two versions of a collection. History stores these in place of both versions."""

from collections.abc import Iterator, Sequence
from itertools import compress, count, groupby
from operator import is_not
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.errors import SettingError
from gamestate.model.grid import Grid
from gamestate.model.lists import FrozenList
from gamestate.model.maps import FrozenMap, FrozenSet, LinkedMap, Overlay, linked, order_key
from gamestate.model.values import COLLECTIONS, same

_SEARCHES = 64  # for a run that two lists share; each may read the old list once


class ItemDiff:
    """What turns either of two collections into the other. docs/history.md gives the entries of each kind."""

    __slots__ = ("entries", "kind")

    def __init__(self, kind: str, entries: Sequence[Any]) -> None:
        self.kind, self.entries = kind, entries


def shrunk(old: Any, new: Any) -> tuple[Any, Any]:
    """`(ItemDiff, None)` for two collections of one kind, and otherwise the pair as it is."""
    kinds = {type(old), type(new)}
    if not kinds <= COLLECTIONS:
        return old, new
    if kinds == {FrozenList}:
        runs = (run for i, j, olds, news in old.gaps(new) for run in _runs(i, j, olds, news, [_SEARCHES]))
        return ItemDiff("list", list(runs)), None
    if kinds == {FrozenSet}:
        return ItemDiff("set", [(was, now) for _, was, now in _differing(old.members, new.members)]), None
    if kinds == {Grid} and (old.kind, old.shape) == (new.kind, new.shape):
        return ItemDiff("grid", list(old._differences(new))), None
    if kinds <= {FrozenMap, LinkedMap}:
        old, new = linked(old), linked(new)
        values = [(key, *shrunk(was, now)) for key, was, now in _differing(old.held, new.held)]
        return ItemDiff("map", (values, list(_differing(old.following, new.following)))), None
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
            return FrozenMap(changed) if len(changed) < 32 else changed
    raise SettingError(f"a change to a {old.kind} does not fit a {type(current).__name__}")


def _differing(old: Overlay, new: Overlay) -> Iterator[tuple[Any, Any, Any]]:
    found = ((key, old.get(key), new.get(key)) for key in old.keys_to(new))
    return iter(
        sorted((entry for entry in found if not same(*entry[1:])), key=lambda entry: order_key(entry[0]))
    )


def _runs(start: int, at: int, olds: list[Any], news: list[Any], searches: list[int]) -> Iterator[Any]:
    """The entries for two runs of a list, which begin at `start` in the old list and `at` in the new."""
    head = _common(olds, news)
    tail = _common(olds[head:][::-1], news[head:][::-1])
    start, at, olds, news = (
        start + head,
        at + head,
        olds[head : len(olds) - tail],
        news[head : len(news) - tail],
    )
    if len(olds) == len(news):
        changed = [i for i in compress(count(), map(is_not, olds, news)) if not same(olds[i], news[i])]
        if 2 * len(changed) <= len(olds) or len(olds) <= 4:
            yield from _replacements(start, at, olds, news, changed)
            return
    if anchor := _anchor(olds, news, searches):
        i, j = anchor
        yield from _runs(start, at, olds[:i], news[:j], searches)
        yield from _runs(start + i, at + j, olds[i:], news[j:], searches)
    else:
        yield start, at, tuple(olds), tuple(news)


def _replacements(start: int, at: int, olds: list[Any], news: list[Any], changed: list[int]) -> Iterator[Any]:
    pairs = ((i, *shrunk(olds[i], news[i])) for i in changed)
    # Neighbours make one entry, except that a collection's own diff stands alone.
    for _, group in groupby(
        enumerate(pairs), lambda item: (type(item[1][1]) is ItemDiff and item[1][1]) or item[1][0] - item[0]
    ):
        indexes, was, now = zip(*(pair for _, pair in group), strict=True)
        sides = (was[0], None) if type(was[0]) is ItemDiff else (was, now)
        yield start + indexes[0], at + indexes[0], *sides


def _common(a: list[Any], b: list[Any]) -> int:
    suspects = compress(count(), map(is_not, a, b))
    return next((i for i in suspects if not same(a[i], b[i])), min(len(a), len(b)))


def _anchor(olds: list[Any], news: list[Any], searches: list[int]) -> tuple[int, int] | None:
    """Where a few items from the middle of `news` lie in `olds`, as after a shift; the nearest such place."""
    if min(len(olds), len(news)) < 8 or searches[0] <= 0:
        return None
    searches[0] -= 1
    j = len(news) // 2
    probe = news[j : j + 4]
    found = [i for i, item in enumerate(olds) if item == probe[0] and same(olds[i : i + 4], probe)]
    return (min(found, key=lambda i: abs(i - j)), j) if found else None
