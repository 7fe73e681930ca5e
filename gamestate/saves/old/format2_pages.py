"""Reads the body of a save of format 2, whose pages had the records of all templates in the order of their ids."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any

import msgspec

from gamestate.model.errors import SaveError
from gamestate.model.msgpack_codec import decoder, restored
from gamestate.saves.old.conversion import Layout, Record, table_from
from gamestate.saves.pages import MAX_PREFIX, Count, decoded, invalid, split
from gamestate.saves.reader import decoded_meta
from gamestate.state.storage.rows import METADATA, Row
from gamestate.state.storage.table import Table


class _Header(msgspec.Struct, array_like=True):
    first: str
    prefix: Annotated[str, msgspec.Meta(max_length=MAX_PREFIX)]
    places: Count
    templates: dict[str, Count]
    outer: str  # the holders that are not on the page


class _Page(msgspec.Struct, array_like=True):
    """Holders and targets are positions among its ids, its outer holders, and `others`. No holder is -1."""

    ids: str
    others: str
    layouts: list[Layout]
    layout: list[Count]
    holder: list[Annotated[int, msgspec.Meta(ge=-1)]]
    targets: list[Count]
    values: list[list[list[Any]]]  # for each layout, an array for each of its records


class _Body(msgspec.Struct, forbid_unknown_fields=True):
    facts: dict[str, msgspec.Raw]
    arrivals: Count
    headers: list[_Header]
    pages: list[_Page]
    ranks: list[list[Count]]
    digest: int | None = None


_body_decoder = decoder(_Body)


def table_of(version: int, data: memoryview) -> Table:
    body: _Body = decoded(data, _body_decoder)
    metadata = {METADATA + name: decoded_meta(name, raw) for name, raw in body.facts.items()}
    try:
        parts = zip(body.headers, body.pages, body.ranks, strict=True)
        records = [record for part in parts for record in _records(*part)]
    except (IndexError, ValueError):
        raise invalid(
            "its columns differ in length, or it refers to an address or a layout that it lacks"
        ) from None
    if any(row.sequence >= body.arrivals for row, _ in records):
        raise invalid("it has a rank that is too high")
    return table_from(version, metadata, records)


def _records(header: _Header, page: _Page, ranks: list[int]) -> Iterator[Record]:
    ids, outer, others = (split(text, header.prefix) for text in (page.ids, header.outer, page.others))
    addresses, shapes = [*ids, *outer, *others, ""], [layout.shape() for layout in page.layouts]
    targets, values = map(addresses.__getitem__, page.targets), [each[::-1] for each in page.values]
    used = [shapes[number] for number in page.layout]
    counts = sum(shape.kind == "place" for shape in used), Counter(shape.template for shape in used)
    if (ids[0], *counts) != (header.first, header.places, header.templates):
        raise invalid(f"the page of {header.first!r:.200} does not match its header")
    for key, number, holder, rank in zip(ids, page.layout, page.holder, ranks, strict=True):
        shape, pairs = shapes[number], zip(page.layouts[number].names, values[number].pop(), strict=True)
        try:
            own = {name: restored(value) for name, value in pairs}
        except SaveError as error:
            raise invalid(f"{key}: {error}") from None
        if len(ways := tuple(islice(targets, len(shape.dirs)))) < len(shape.dirs):
            raise IndexError
        yield Row(key, shape, ways, addresses[holder], rank), own
    if any(values) or list(targets):
        raise IndexError
