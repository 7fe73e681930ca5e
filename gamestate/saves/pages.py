"""The layout of a binary save's body. A page is one chunk of one template: its rows, and its columns.

A page refers to others only by address. So a later save can copy each page whose chunk and rows are unchanged.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress, count, repeat
from operator import is_not
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec

from gamestate.model.absent import ABSENT
from gamestate.model.errors import SaveError
from gamestate.model.msgpack_codec import decode, pack
from gamestate.state.storage.chunks import Chunk
from gamestate.state.storage.rows import Barrier, Kind, Row

MAX_PREFIX = 64  # limits how many times larger a page's addresses are once they are spelled out

T = TypeVar("T")
Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=2**62)]


class Header(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """What a lookup needs to know of a page without decoding it."""

    template: str
    first: str
    prefix: Annotated[str, msgspec.Meta(max_length=MAX_PREFIX, pattern=r"\A[^\n]*\Z")]
    size: Count
    places: Count
    outer: str  # the holders whose addresses do not start the ids of what they hold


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
    # By name: a byte for each record that is 1 if it has a value, or nil if all do; and the values.
    columns: msgspec.Raw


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
    prefix, outer = prefix_of(ids), dict[str, int]()
    shapes, shape = _numbered([row.shape for row in rows])
    has_ways = any(each.dirs for each in shapes)
    ends, targets = _numbered([to for row in rows for to in row.targets] if has_ways else [])
    holder = [
        len(at)
        if not (at := row.holder) or row.id.startswith(at + "(")
        else outer.setdefault(at, ~len(outer))
        for row in rows
    ]
    places = sum([shape.count(number) for number, each in enumerate(shapes) if each.kind == "place"])
    header = Header(shapes[0].template, ids[0], prefix, len(ids), places, joined(outer, prefix))
    listed = [(each.kind, each.dirs, each.barriers) for each in shapes]
    return header, packed((joined(ids, prefix), listed, shape, holder, joined(ends, prefix), targets))


def _numbered(items: list[T]) -> tuple[list[T], list[int]]:
    """The distinct items in order of first use, and the position of each item among those."""
    if items[:1] * len(items) == items:
        return items[:1], [0] * len(items)
    numbers: dict[T, int] = defaultdict(count().__next__)
    positions = list(map(numbers.__getitem__, items))
    return list(numbers), positions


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
