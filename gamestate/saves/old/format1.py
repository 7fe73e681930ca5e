"""Reads save format 1. docs/formats.md lists the differences."""

from collections.abc import Iterator
from itertools import islice, starmap
from typing import Annotated, Any

import msgspec

from gamestate.model.errors import SaveError, SettingError
from gamestate.model.msgpack_codec import decoder
from gamestate.model.values import MAX_DEPTH, MAX_METADATA_DEPTH, all_plain, freeze_setting
from gamestate.saves.old.conversion import Layout, Record, table_from
from gamestate.saves.pages import Count, decoded, invalid
from gamestate.state.metadata import ids
from gamestate.state.storage.rows import ASIDE, METADATA, RETIRED, Row, Shape
from gamestate.state.storage.table import Table
from symbols.series import series_of

_MAX_EXPANSION = 256  # how many times longer than the file its addresses may be, once they are spelled out
_FREE_EXPANSION = 2**24  # characters


class _Body(msgspec.Struct, forbid_unknown_fields=True):
    metadata: dict[str, Any] = msgspec.field(name="facts")
    shapes: list[Layout]
    shape: list[Count]
    holder: list[Annotated[int, msgspec.Meta(ge=-1)]]
    rank: list[Annotated[int, msgspec.Meta(ge=0, lt=2**62)]]
    first: list[str]
    ids: list[tuple[Annotated[str, msgspec.Meta(max_length=255)], list[str]]]
    rows: list[tuple[list[Any], list[Count | str]]]


_body_decoder = decoder(_Body)


def table_of(version: int, data: memoryview) -> Table:
    old: _Body = decoded(data, _body_decoder)
    keys, shapes = (
        [start + rest for start, rests in old.ids for rest in rests],
        [each.shape() for each in old.shapes],
    )
    try:
        records = list(_records(old, keys, shapes))
        metadata = {
            METADATA + name: restored(value, MAX_METADATA_DEPTH) for name, value in old.metadata.items()
        }
    except SaveError as error:
        raise invalid(error) from None
    except (IndexError, ValueError):
        raise invalid(
            "its columns differ in length, or it refers to a record or a shape that it lacks"
        ) from None
    length = sum(len(row.holder) + sum(map(len, row.targets)) for row, _ in records)
    if length > _FREE_EXPANSION + _MAX_EXPANSION * len(data):
        raise invalid(f"its ways and holders expand to {length:,} characters")
    return table_from(version, dict(starmap(current_meta, metadata.items())), records)


def _records(old: _Body, keys: list[str], shapes: list[Shape]) -> Iterator[Record]:
    values = (value for page, _ in old.rows for value in page)
    targets = (to if isinstance(to, str) else keys[to] for _, page in old.rows for to in page)
    for key, number, at, rank in zip(keys, old.shape, old.holder, old.rank, strict=True):
        shape, names = shapes[number], old.shapes[number].names
        own = dict(zip(names, islice(values, len(names)), strict=True))
        if not all_plain(own.values()):
            own = {name: restored(value) for name, value in own.items()}
        holder = keys[at] if at >= 0 else ASIDE if shape.kind == "aside" else ""
        if len(ways := tuple(islice(targets, len(shape.dirs)))) < len(shape.dirs):
            raise IndexError
        yield Row(key, shape, ways, holder, rank if holder else 0), own
    if list(values) or list(targets):
        raise SaveError("it has more values or ways than its records do")


def restored(data: Any, depth: int = MAX_DEPTH) -> Any:
    """The frozen setting in what `unpack` gave."""
    try:
        return freeze_setting("a value", "", plain(data), depth, 2**26)
    except (SettingError, RecursionError) as error:
        raise SaveError(str(error)) from None


def plain(data: Any) -> Any:
    if isinstance(data, dict):
        if not all(type(key) is str for key in data):
            raise SaveError("a map has a key that is not text")
        return {key: plain(data[key]) for key in sorted(data)}
    return list(map(plain, data)) if isinstance(data, list | tuple) else data


def current_meta(key: str, value: Any) -> tuple[str, Any]:
    """A retired number becomes a run of one."""
    if key.startswith(RETIRED) and (numbered := series_of(key.removeprefix(RETIRED))):
        return ids.run_key(*numbered), numbered[1] if value is True else value
    return key, value


def current_json(data: Any, depth: int = 0) -> Any:
    """A value in JSON of format 1, as format 2: only `$symbol` was a mark, and maps were read in sorted order."""
    if isinstance(data, list) and depth < 2 * MAX_DEPTH:
        return [current_json(item, depth + 1) for item in data]
    if not isinstance(data, dict) or depth >= 2 * MAX_DEPTH or data.keys() == {"$symbol"}:
        return data
    names = {key[1:] if key.startswith("$$") else key: key for key in data}
    return {
        ("$" if name.startswith("$") else "") + name: current_json(data[names[name]], depth + 1)
        for name in sorted(names)
    }
