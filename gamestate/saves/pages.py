"""The layout of a binary save's body. A page is one chunk of one template: its rows, and its columns.

A page refers to others only by address. So a later save can copy each page whose chunk and rows are unchanged.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, compress, count, repeat
from operator import is_not, not_
from typing import Annotated, Any, TypeAlias

import msgspec

from gamestate.model.absent import ABSENT
from gamestate.model.errors import SaveError
from gamestate.model.msgpack_codec import decode, pack
from gamestate.state.storage.chunks import Chunk
from gamestate.state.storage.rows import Barrier, Kind, Row

MAX_PREFIX = 64  # limits how many times larger a page's addresses are once they are spelled out

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=2**62)]


class Header(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """What a lookup needs to know of a page without decoding it."""

    template: str
    first: str
    prefix: Annotated[str, msgspec.Meta(max_length=MAX_PREFIX, pattern=r"\A[^\n]*\Z")]
    size: Count
    places: Count
    outer: str  # the holders whose addresses do not start the ids of what they hold
    held: tuple[Count, ...]  # how many such records each of those holds


class Rows(msgspec.Struct, frozen=True, gc=False, array_like=True):
    ids: str
    shapes: tuple[tuple[Kind, tuple[str, ...], tuple[Barrier, ...]], ...]  # in order of first use
    shape: tuple[Count, ...]
    holder: tuple[int, ...]  # the length of the start of the id that it is, or from -1 down one of `outer`
    ends: str  # where the ways lead, each once
    targets: tuple[Count, ...]


class Page(msgspec.Struct, frozen=True, gc=False, array_like=True):
    header: Header
    rows: msgspec.Raw
    ranks: msgspec.Raw  # apart from the rows, since removing one record changes the ranks of others
    columns: (
        msgspec.Raw
    )  # by name: a byte for each record that is 1 if it has a value, or nil if all do; the values


class Body(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    metadata: dict[str, msgspec.Raw] = msgspec.field(name="facts")
    arrivals: Count  # above every rank
    pages: list[Page]
    digest: int | None = None  # if it is right, our writer made the rest, and a later save may copy it unread


def packed(data: object) -> msgspec.Raw:
    return msgspec.Raw(pack(data))


def decoded(data: memoryview | msgspec.Raw, reader: msgspec.msgpack.Decoder[Any]) -> Any:
    try:
        return decode(data, reader)
    except SaveError as error:
        raise invalid(error) from None


def invalid(reason: object) -> SaveError:
    return SaveError(f"the save is not valid: {reason}")


def packed_rows(ids: Sequence[str], rows: Sequence[Row]) -> tuple[Header, msgspec.Raw]:
    prefix, holders = prefix_of(ids), [row.holder for row in rows]
    shapes, ends, outer = (
        defaultdict[Any, int](numbers.__next__) for numbers in (count(), count(), count(-1, -1))
    )
    shape = list(map(shapes.__getitem__, [row.shape for row in rows]))
    all_targets = [row.targets for row in rows] if any(each.dirs for each in shapes) else ()
    targets = list(map(ends.__getitem__, chain.from_iterable(all_targets)))
    holder, held = list(map(len, holders)), Counter[str]()
    starts = {each: each and each + "(" for each in set(holders)}
    for at in compress(count(), map(not_, map(str.startswith, ids, map(starts.__getitem__, holders)))):
        holder[at] = outer[holders[at]]
        held[holders[at]] += 1
    places = sum(shape.count(number) for each, number in shapes.items() if each.kind == "place")
    header = Header(
        rows[0].shape.template, ids[0], prefix, len(ids), places, joined(outer, prefix), (*held.values(),)
    )
    listed = [(each.kind, each.dirs, each.barriers) for each in shapes]
    return header, packed((joined(ids, prefix), listed, shape, holder, joined(ends, prefix), targets))


def packed_columns(chunk: Chunk) -> msgspec.Raw:
    columns = {}
    for name, column in sorted(chunk.columns.items()):
        present = bytes(map(is_not, column, repeat(ABSENT)))
        columns[name] = (present, tuple(compress(column, present))) if b"\0" in present else (None, column)
    return packed(columns)


def prefix_of(ids: Sequence[str]) -> str:
    """It ends at a bracket. A longer one would fit the ids, but few of the ways' targets."""
    prefix = ids[0][: ids[0].rfind("(", 0, MAX_PREFIX) + 1]
    while not ids[-1].startswith(prefix):
        prefix = prefix[: prefix.rfind("(", 0, -1) + 1]
    return prefix


def joined(addresses: Iterable[str], prefix: str) -> str:
    """Each address follows a line feed or, with the prefix left out, a tab. No address holds either."""
    return "\n".join(["", *addresses]).replace("\n" + prefix, "\t")


def split(text: str, prefix: str) -> list[str]:
    return text.replace("\t", "\n" + prefix).split("\n")[1:]
