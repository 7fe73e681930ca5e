"""A table as the body of a save. Pages whose records have not changed are copied from the save before."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, count, islice
from typing import Any
from zlib import crc32

import msgspec
from msgspec.structs import replace

from gamestate.model.absent import ABSENT
from gamestate.model.change_log import ChangeLog
from gamestate.model.errors import SaveError
from gamestate.model.msgpack_codec import pack
from gamestate.saves.page_reader import Page
from gamestate.saves.pages import Body, Header, packed, page_of, page_spans, split, with_settings
from gamestate.saves.reader import SavedBase
from gamestate.state.base import Base
from gamestate.state.overlay import Overlay
from gamestate.state.rows import METADATA, VERSION, Row
from gamestate.state.table import Table
from gamestate.state.world import World


class _Page(msgspec.Struct, frozen=True, dict=True):
    """An encoded page, and the columns from which its ranks are worked out. A loaded one has none until it is read."""

    header: Header
    content: msgspec.Raw
    packed_ranks: msgspec.Raw = msgspec.Raw()
    ids: Sequence[str] = ()
    holders: Sequence[str] = ()
    sequences: Sequence[int] = ()
    ranks: Sequence[int] = ()

    @cached_property
    def checksum(self) -> int:
        return crc32(self.content, crc32(pack((self.header, self.packed_ranks))))

    @cached_property
    def outer(self) -> list[str]:
        return split(self.header.outer, self.header.prefix)

    @cached_property
    def size(self) -> int:
        return sum(self.header.templates.values())


class _Save(msgspec.Struct, frozen=True):
    """The last save of a world on some base, which keeps it. It holds no table, so that world can be freed."""

    pages: list[_Page]
    metadata: dict[str, msgspec.Raw]
    change_log: ChangeLog | None  # of the overlay that was saved; None if the base alone was
    recent: dict[str, Any]


def table_to_save(world: World) -> Table:
    if not isinstance(world, World):
        raise SaveError(f"only a World can be saved, not a {type(world).__name__}")
    return world._table


def body_of(table: Table) -> Body:
    """Equal tables give equal bodies, whatever was saved before."""
    recent = table.recent.copy()  # before `overlay`, since another thread may flush the table
    overlay = table.overlay
    if (start := _earlier_save(overlay)) is None:
        pages, metadata = _whole(table)
        pages = _ranked(pages, range(len(pages)))
    else:
        last, keys = start
        rows, written = dict[str, Any](), dict[str, Any]()
        for key in {*keys, *last.recent, *recent}:
            if (entry := table.get(key)) is not last.recent.get(key, ABSENT):
                changes = rows if key < METADATA else written
                changes[key] = entry
        pages = _with_rows(last.pages, rows, table, overlay.base)
        metadata = _with_metadata(last.metadata, written)
    overlay.base.last_save = _Save(pages, metadata, overlay.change_log, recent)
    body = _body(pages, metadata, sum([page.size for page in pages]), [page.packed_ranks for page in pages])
    return replace(body, digest=_digest(body, pages))


def body_with_sequences(table: Table) -> Body:
    """A body that has the rows' own sequence numbers as its ranks."""
    pages, metadata = _whole(table)
    arrivals = max(max(page.sequences) for page in pages) + 1
    return _body(pages, metadata, arrivals, [packed(page.sequences) for page in pages])


def _body(
    pages: list[_Page], metadata: dict[str, msgspec.Raw], arrivals: int, ranks: list[msgspec.Raw]
) -> Body:
    return Body(metadata, arrivals, [page.header for page in pages], [page.content for page in pages], ranks)


def _digest(body: Body, pages: list[_Page]) -> int:
    return crc32(pack((body.metadata, body.arrivals, [page.checksum for page in pages])))


def _whole(table: Table) -> tuple[list[_Page], dict[str, msgspec.Raw]]:
    entries, ids = table.whole(), tuple(table.keys("", METADATA))
    pages = [_page(ids[span], list(map(entries.__getitem__, ids[span]))) for span in page_spans(ids)]
    return pages, _with_metadata({}, {key: entries[key] for key in table.keys(METADATA)})


def _page(ids: Sequence[str], rows: list[Row]) -> _Page:
    holders, sequences = tuple([row.holder for row in rows]), tuple([row.sequence for row in rows])
    return _Page(*page_of(ids, holders, rows), ids=ids, holders=holders, sequences=sequences)


def _earlier_save(overlay: Overlay) -> tuple[_Save, Iterable[str]] | None:
    """A save to start from, and the keys that may have been written between it and this layer."""
    base = overlay.base
    last = base.last_save
    if last is not None and (keys := last.change_log.keys_to(overlay.change_log)) is not None:
        return last, keys
    return (_loaded_save(base), overlay.changed) if isinstance(base, SavedBase) else None


def _loaded_save(base: SavedBase) -> _Save:
    body = base.body
    pages = list(map(_Page, body.headers, body.pages, body.ranks))
    if body.digest is not None and body.digest == _digest(body, pages):
        return _Save(pages, body.metadata, None, {})
    # Another program has written or edited the file. So all of it is checked, and packed again.
    pages = [_with_columns(_Page(page.header, page.encoded()), page) for page in base.checked_pages()]
    metadata = _with_metadata({}, {key: base.get(key) for key in base.metadata})
    return _Save(_ranked(pages, range(len(pages))), metadata, None, {})


def _with_columns(page: _Page, read: Page) -> _Page:
    return replace(page, ids=read.ids, holders=read.holders, sequences=read.ranks, ranks=read.ranks)


def _read_columns(pages: list[_Page], numbers: Iterable[int], base: Base) -> None:
    for number in numbers:
        if not (page := pages[number]).ids and isinstance(base, SavedBase):
            pages[number] = _with_columns(page, base.page_with(page.header.first))


def _with_metadata(metadata: dict[str, msgspec.Raw], changes: dict[str, Any]) -> dict[str, msgspec.Raw]:
    new = dict(metadata)
    for key, value in changes.items():
        if value is None:
            new.pop(key.removeprefix(METADATA), None)
        elif key != VERSION:  # which is in the heading
            new[key.removeprefix(METADATA)] = packed(value)
    return {name: new[name] for name in sorted(new)}


def _with_rows(pages: list[_Page], changes: dict[str, Row | None], table: Table, base: Base) -> list[_Page]:
    """The pages, with those that have a changed, new or removed record written again.

    Unread pages are those of `base`. Another thread's flush may have given the table a new one.
    """
    pages, firsts = pages.copy(), [page.header.first for page in pages]
    by_page: dict[int, dict[str, Row | None]] = defaultdict(dict)
    for key, row in changes.items():
        by_page[max(0, bisect_right(firsts, key) - 1)][key] = row
    _read_columns(pages, by_page, base)
    stale = set()
    for number, rows in by_page.items():
        if (page := _with_settings(pages[number], rows)) is not None:
            pages[number] = page
        elif number and firsts[number] in rows and rows[firsts[number]] is None:
            stale |= {number - 1, number}  # the rest of this page joins the one before
        else:
            stale.add(number)
    _read_columns(pages, stale, base)
    reordered: set[str] = set()
    for run in reversed(list(_runs(sorted(stale)))):
        old, rows = pages[run.start : run.stop], {key: row for n in run for key, row in by_page[n].items()}
        kept = [key for page in old for key in page.ids if key not in rows]
        ids = tuple(sorted(kept + [key for key, row in rows.items() if row is not None]))
        new = [_page(ids[span], table.rows(ids[span])) for span in page_spans(ids)]
        reordered.update(holder for _, holder, _ in _arrivals(old) ^ _arrivals(new) if holder)
        # By holder too, since the id of a thing in the last save may be that of a place on this branch.
        ranks = {held: rank for page in old for held, rank in zip(_held(page), page.ranks, strict=True)}
        new = [_with_ranks(page, [ranks.get(held, 0) for held in _held(page)]) for page in new]
        pages[run.start : run.stop] = new
    if not reordered:
        return pages
    numbers = _pages_holding(pages, reordered)
    _read_columns(pages, numbers, base)
    return _ranked(pages, numbers, reordered)


def _pages_holding(pages: list[_Page], holders: set[str]) -> list[int]:
    """The pages that may have records of these holders: each one's own, and those that list it as outer."""
    firsts = [page.header.first for page in pages]
    own = {max(0, bisect_right(firsts, holder) - 1) for holder in holders}
    return [
        number for number, page in enumerate(pages) if number in own or not holders.isdisjoint(page.outer)
    ]


def _with_settings(page: _Page, changes: dict[str, Row | None]) -> _Page | None:
    """The page with these rows, if only the values of their settings have changed. That reads no other row."""
    rows = {}
    for key, row in changes.items():
        at = bisect_right(page.ids, key) - 1
        if row is None or (key, row.holder, row.sequence) != (
            page.ids[at],
            page.holders[at],
            page.sequences[at],
        ):
            return None
        rows[at] = row
    content = with_settings(page.content, rows)
    return None if content is None else replace(page, content=content)


def _runs(numbers: list[int]) -> Iterator[range]:
    """Each run of consecutive numbers."""
    starts = [number for at, number in enumerate(numbers) if not at or numbers[at - 1] != number - 1]
    ends = [number + 1 for at, number in enumerate(numbers) if numbers[at + 1 : at + 2] != [number + 1]]
    return map(range, starts, ends)


def _held(page: _Page) -> Iterator[tuple[str, str]]:
    return zip(page.ids, page.holders, strict=True)


def _arrivals(pages: list[_Page]) -> set[tuple[str, str, int]]:
    return {found for page in pages for found in zip(page.ids, page.holders, page.sequences, strict=True)}


def _ranked(pages: list[_Page], numbers: Sequence[int], holders: set[str] | None = None) -> list[_Page]:
    """The pages, with the records of these holders, or of all, numbered in order of arrival. `numbers` has them all.

    Unlike sequence numbers, these numbers are the same in equal worlds.
    """
    chosen, pages = [pages[number] for number in numbers], pages.copy()
    held_by = list(chain.from_iterable(page.holders for page in chosen))
    sequences = list(chain.from_iterable(page.sequences for page in chosen))
    ranks = list(chain.from_iterable(page.ranks or page.sequences for page in chosen))
    last: dict[str, int] = {}
    positions = compress(count(), sequences if holders is None else map(holders.__contains__, held_by))
    for at in sorted(positions, key=sequences.__getitem__):
        holder = held_by[at]
        ranks[at] = last[holder] = last.get(holder, 0) + 1
    rest = iter(ranks)
    for number, page in zip(numbers, chosen, strict=True):
        pages[number] = _with_ranks(page, tuple(islice(rest, len(page.ids))))
    return pages


def _with_ranks(page: _Page, ranks: Sequence[int]) -> _Page:
    return replace(page, ranks=ranks, packed_ranks=packed(ranks))
