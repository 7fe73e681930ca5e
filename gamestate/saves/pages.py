"""The layout of a binary save's body, and rows as its pages.

A page refers to other pages only by address, and which ids start a page depends on those ids alone. So making or
removing a record changes one page, and a later save can copy the others.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice, pairwise
from operator import itemgetter
from typing import Annotated, Any, TypeAlias
from zlib import adler32

import msgspec
from msgspec.structs import replace

from gamestate.model.errors import SaveError
from gamestate.model.msgpack_codec import decode, decoder, pack
from gamestate.state.rows import Barrier, Kind, Row

MAX_PREFIX = 64  # limits how many times larger a page's addresses are once they are spelled out
_MEAN_PAGE = 127  # records; an id starts a page if its Adler-32 is a multiple of this

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=2**62)]


class Layout(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """A shape, with the names of its records' own settings."""

    kind: Kind
    template: str
    names: tuple[str, ...]
    dirs: tuple[str, ...]
    barriers: tuple[Barrier, ...]


class Header(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """What a lookup needs to know of a page without decoding it."""

    first: str
    prefix: Annotated[str, msgspec.Meta(max_length=MAX_PREFIX, pattern=r"\A[^\n]*\Z")]
    places: Count
    templates: dict[str, Count]  # how many records have each
    outer: str  # the holders that are not on the page
    held: tuple[Count, ...]  # how many of its records each of those holds


class Content(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """Holders and targets are positions in the page's addresses: its ids, its outer holders, then `others`."""

    ids: str
    others: str
    layouts: tuple[Layout, ...]  # in order of first use
    layout: tuple[Count, ...]
    holder: tuple[Annotated[int, msgspec.Meta(ge=-1)], ...]
    targets: tuple[Count, ...]
    values: tuple[msgspec.Raw, ...]  # for each layout, an array for each of its records


class Body(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    metadata: dict[str, msgspec.Raw] = msgspec.field(name="facts")
    arrivals: Count  # above every rank
    headers: list[Header]
    pages: list[msgspec.Raw]  # each is a `Content`
    ranks: list[msgspec.Raw]  # apart from the pages, since removing one record changes the ranks of others
    digest: int | None = (
        None  # if it is right, our writer made all the rest, and a later save may copy it unread
    )


content_decoder = decoder(Content)
_records_decoder = decoder(list[msgspec.Raw])


def packed(data: object) -> msgspec.Raw:
    return msgspec.Raw(pack(data))


def decoded(data: memoryview | msgspec.Raw, reader: msgspec.msgpack.Decoder[Any]) -> Any:
    try:
        return decode(data, reader)
    except SaveError as error:
        raise invalid(error) from None


def invalid(reason: object) -> SaveError:
    return SaveError(f"the save is not valid: {reason}")


def page_starts(ids: Sequence[str]) -> Iterator[int]:
    """The positions of the ids that start a page. The first id of a save does so too."""
    return (at for at, key in enumerate(ids) if not adler32(key.encode()) % _MEAN_PAGE)


def page_spans(ids: Sequence[str]) -> Iterator[slice]:
    """Where each page lies in a run of sorted ids."""
    bounds = pairwise(chain([0], page_starts(ids), [len(ids)]))
    return (slice(start, end) for start, end in bounds if start < end)


def page_of(ids: Sequence[str], holders: Sequence[str], rows: Iterable[Row]) -> tuple[Header, msgspec.Raw]:
    groups, layout, targets = _Groups(), [], list[str]()
    for row in rows:
        own = row.own
        number, values, values_of = groups[row.shape, *own]
        layout.append(number)
        values.append(values_of(own))
        targets += row.targets
    by_layout = {key: values for key, (_, values) in groups.by_layout.items()}

    positions = defaultdict(count(len(ids)).__next__, zip(ids, count()))
    positions[""] = -1
    holder = tuple(map(positions.__getitem__, holders))
    outer = list(islice(positions, len(ids) + 1, None))
    target = tuple(map(positions.__getitem__, targets))
    others = islice(positions, len(ids) + 1 + len(outer), None)

    header = header_of(ids, by_layout, map(len, by_layout.values()), outer, holder)
    texts = joined(ids, header.prefix), joined(others, header.prefix)
    data = tuple(map(packed, by_layout.values()))
    return header, packed(Content(*texts, tuple(by_layout), tuple(layout), holder, target, data))


def with_settings(page: msgspec.Raw, rows: dict[int, Row]) -> msgspec.Raw | None:
    """One of our own pages, with new values for the records at these positions.

    None if a row has another layout now, or has ways, which may have changed.
    """
    content = content_decoder.decode(page)
    groups, positions, by_layout = _Groups(content.layouts), positions_by_layout(content), {}
    for at, row in rows.items():
        number, _, values_of = groups[row.shape, *row.own]
        if row.targets or number != content.layout[at]:
            return None
        if number not in by_layout:
            by_layout[number] = _records_decoder.decode(content.values[number])
        by_layout[number][positions[at]] = values_of(row.own)
    values = [packed(by_layout[n]) if n in by_layout else data for n, data in enumerate(content.values)]
    return packed(replace(content, values=tuple(values)))


def positions_by_layout(content: Content) -> list[int]:
    """Each record's position among those that have its layout."""
    counters = [count() for _ in content.layouts]
    return [next(counters[number]) for number in content.layout]


def header_of(
    ids: Sequence[str],
    layouts: Iterable[Layout],
    sizes: Iterable[int],
    outer: list[str],
    holder: Sequence[int],
) -> Header:
    # The prefix ends at a bracket. A longer one would fit the ids, but few of the ways' targets.
    prefix = ids[0][: ids[0].rfind("(", 0, MAX_PREFIX) + 1]
    while not ids[-1].startswith(prefix):
        prefix = prefix[: prefix.rfind("(", 0, -1) + 1]
    places, templates = 0, dict[str, int]()
    for layout, size in zip(layouts, sizes, strict=True):
        places += size if layout.kind == "place" else 0
        templates[layout.template] = templates.get(layout.template, 0) + size
    held, start = [0] * len(outer), len(ids)
    for position in holder if outer else ():
        if position >= start:
            held[position - start] += 1
    return Header(ids[0], prefix, places, templates, joined(outer, prefix), tuple(held))


def joined(addresses: Iterable[str], prefix: str) -> str:
    """Each address follows a line feed or, with the prefix left out, a tab. No address holds either."""
    return "\n".join(["", *addresses]).replace("\n" + prefix, "\t")


def split(text: str, prefix: str) -> list[str]:
    return text.replace("\t", "\n" + prefix).split("\n")[1:]


_Values: TypeAlias = list[tuple[Any, ...]]
_Group: TypeAlias = tuple[int, _Values, Callable[[dict[str, Any]], tuple[Any, ...]]]


class _Groups(dict[tuple[Any, ...], _Group]):
    """For a shape and setting names in any order: its layout's number, its values so far, and their getter."""

    def __init__(self, layouts: Iterable[Layout] = ()) -> None:
        self.by_layout = {layout: (number, list[Any]()) for number, layout in enumerate(layouts)}

    def __missing__(self, key: tuple[Any, ...]) -> _Group:
        shape, *names = key
        layout = Layout(shape.kind, shape.template, tuple(sorted(names)), shape.dirs, shape.barriers)
        number, values = self.by_layout.setdefault(layout, (len(self.by_layout), []))
        group = self[key] = number, values, _getter(layout.names)
        return group


def _getter(names: tuple[str, ...]) -> Callable[[dict[str, Any]], tuple[Any, ...]]:
    """`itemgetter` gives a tuple only for two names or more."""
    if len(names) == 1:
        return lambda own: (own[names[0]],)
    return itemgetter(*names) if names else tuple
