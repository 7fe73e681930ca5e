"""The metadata keys of a layer, in order: a persistent list of pages, most of which are still the base's own."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import msgspec

from gamestate.state.storage.base import PAGE, Base
from gamestate.state.storage.chunks import between


class SortedKeys(msgspec.Struct, frozen=True, eq=False, gc=False):
    base: Base
    firsts: Sequence[str]  # page n has the keys from firsts[n] up to firsts[n + 1], and page 0 those before
    pages: Sequence[int | Sequence[str]]  # a number stands for that page of the base

    @staticmethod
    def on(base: Base) -> SortedKeys:
        return SortedKeys(base, base.firsts, range(len(base.firsts)))

    def between(self, low: str, high: str, reverse: bool = False) -> Iterator[str]:
        numbers = range(self._number(low), max(1, bisect_left(self.firsts, high)))
        pages = map(self._page, reversed(numbers) if reverse else numbers)
        return chain.from_iterable(between(page, low, high, reverse) for page in pages)

    def has_any(self, low: str, high: str) -> bool:
        page = self._page(number := self._number(low))
        if (at := bisect_left(page, low)) < len(page):
            return page[at] < high
        return number + 1 < len(self.firsts) and next(self.between(low, high), None) is not None

    def toggled(self, keys: Iterable[str]) -> SortedKeys:
        """With each of these keys added if it is not there, and removed if it is."""
        by_page: dict[int, list[str]] = {}
        for key in sorted(keys):  # so that a long run of new keys is added at the end of its page
            by_page.setdefault(self._number(key), []).append(key)
        if not by_page:
            return self
        firsts, pages = list(self.firsts), list(self.pages)
        for number in sorted(by_page, reverse=True):
            page = list(self._page(number))
            for key in by_page[number]:
                at = bisect_left(page, key)
                if page[at : at + 1] == [key]:
                    del page[at]
                else:
                    page.insert(at, key)
            size = PAGE if len(page) > 2 * PAGE else 2 * PAGE
            parts = [tuple(page[start : start + size]) for start in range(0, len(page), size)]
            firsts[number : number + 1], pages[number : number + 1] = [part[0] for part in parts], parts
        return SortedKeys(self.base, tuple(firsts), tuple(pages))

    def _number(self, key: str) -> int:
        return max(0, bisect_right(self.firsts, key) - 1)

    def _page(self, number: int) -> Sequence[str]:
        page = self.pages[number]
        return self.base.page(page) if isinstance(page, int) else page
