"""The items that differ between two versions of a collection. History stores these in place of both versions."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count, pairwise, repeat
from operator import eq, is_not
from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.errors import SettingError
from gamestate.model.frozen import FrozenList, FrozenMap, FrozenSet, order_key
from gamestate.model.grid import Grid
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
    kind = type(old)
    if kind not in COLLECTIONS or kind is not type(new):
        return old, new
    if kind is FrozenList:
        if new.extends(old):
            end = len(old._items)
            return ItemDiff("list", [(end, end, (), new._items[end:])]), None
        return ItemDiff("list", list(_runs(0, 0, old._items, new._items))), None
    if kind is FrozenSet:
        olds, news = (dict(zip(each.members, each.members, strict=True)) for each in (old, new))
        return ItemDiff("set", [(was, now) for _, was, now in _differing(olds, news)]), None
    if kind is FrozenMap:
        values = [(key, *shrunk(was, now)) for key, was, now in _differing(old, new)]
        links = [] if same(tuple(old), tuple(new)) else _differing(*_links_near_changes(list(old), list(new)))
        return ItemDiff("map", (values, links)), None
    is_alike = (old.kind, old.shape) == (new.kind, new.shape)
    return (ItemDiff("grid", list(old._differences(new))), None) if is_alike else (old, new)


def side(current: Any, old: Any, new: Any, forward: bool) -> Any:
    """One side of what `shrunk` gave, for a setting that now holds the other."""
    if type(old) is not ItemDiff:
        return new if forward else old
    match old.kind, current:
        case "list", FrozenList():
            items = current.tolist()
            for start, at, olds, news in reversed(old.entries):
                start = start if forward else at
                if type(olds) is ItemDiff:
                    olds = news = (side(items[start], olds, None, forward),)
                gone, added = (olds, news) if forward else (news, olds)
                if not 0 <= start <= len(items) - len(gone):
                    raise SettingError("a change lies outside its list")
                items[start : start + len(gone)] = added
            return FrozenList(items)
        case "set", FrozenSet():
            gone, added = ({pair[at] for pair in old.entries} - {ABSENT} for at in (not forward, forward))
            return FrozenSet(current.members - gone | added)
        case "grid", Grid():
            return current._with_differences(old.entries)
        case "map", FrozenMap():
            values, links = old.entries
            held = current | {
                key: side(current.get(key, ABSENT), was, now, forward) for key, was, now in values
            }
            if not links:
                return FrozenMap(held)
            following = _links([ABSENT, *current, ABSENT]) | {link[0]: link[1 + forward] for link in links}
            return FrozenMap({key: held[key] for key in _walk(following)})
    raise SettingError(f"a change to a {old.kind} does not fit a {type(current).__name__}")


def _links(keys: Iterable[Any]) -> dict[Any, tuple[Any]]:
    """The key that follows each. ABSENT stands before the first key of a map, and after its last."""
    return {key: (after,) for key, after in pairwise(keys)}


def _links_near_changes(old: list[Any], new: list[Any]) -> Iterator[dict[Any, tuple[Any]]]:
    head = _common(old, new)
    tail = _common(old[head:][::-1], new[head:][::-1])
    return (_links([ABSENT, *keys, ABSENT][head : len(keys) + 2 - tail]) for keys in (old, new))


def _walk(following: dict[Any, Any]) -> Iterator[Any]:
    (key,) = following.pop(ABSENT)
    while key is not ABSENT:
        yield key
        (key,) = following.pop(key)


def _differing(old: dict[Any, Any], new: dict[Any, Any]) -> list[tuple[Any, Any, Any]]:
    suspects = compress(new, map(is_not, map(old.get, new, repeat(ABSENT)), new.values()))
    found = (
        (key, old.get(key, ABSENT), new.get(key, ABSENT)) for key in (*suspects, *old.keys() - new.keys())
    )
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
            gone: list[Any] = []
            added: list[Any] = []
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
