"""Settings as msgpack. Values that are `same` give the same bytes, and no others do."""

from enum import Enum
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.msgpack import Ext

from gamestate.model.absent import ABSENT
from gamestate.model.errors import SaveError, SettingError
from gamestate.model.frozen import FrozenList, FrozenMap, FrozenSet
from gamestate.model.grid import Grid
from gamestate.model.item_diff import ItemDiff
from gamestate.model.values import MAX_DEPTH, MAX_ITEMS, Invalid, all_plain, freeze, unboxed
from symbols import Symbol, parse_sym

SYMBOL_EXT = 1
# An array is a tuple, unless it starts with one of these.
_LIST, _SET, _GRID, _ITEM_DIFF = (Ext(2, letter) for letter in (b"l", b"s", b"g", b"d"))
_ABSENT = Ext(2, b"-")


class _Tag(Enum):
    LIST, SET, GRID, ITEM_DIFF = b"l", b"s", b"g", b"d"


def pack(data: object) -> bytes:
    """Plain data, frozen settings included. A symbol is extension type 1, holding its printed text."""
    return _encoder.encode(data)


def packed_within(data: object, limit: int) -> msgspec.Raw | None:
    """What `pack` can take in place of some data, if that needs at most so many bytes. It stops early if not."""
    room = limit

    def encode_other(value: Any) -> Any:
        nonlocal room
        kind = type(value)
        room -= len(value._items) if kind is FrozenList else len(value) if kind is FrozenSet else 1
        if room < 0 or kind is Grid:
            raise OverflowError
        return _encode_other(value)

    try:
        packed = msgspec.msgpack.encode(data, enc_hook=encode_other)
    except OverflowError:
        return None
    return msgspec.Raw(packed) if len(packed) <= limit else None


def unpack(data: bytes | memoryview | msgspec.Raw) -> Any:
    """What `pack` wrote, with lists for arrays. `restored` then gives the settings in it."""
    return decode(data, _any_decoder)


def decoder(kind: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind, ext_hook=_decode_extension)


def decode(data: bytes | memoryview | msgspec.Raw, reader: msgspec.msgpack.Decoder[Any]) -> Any:
    try:
        # msgspec allocates an array by the length that it claims, so first walk the data without allocating.
        return reader.decode(_raw_decoder.decode(data))
    except (ValueError, TypeError, OverflowError, RecursionError, msgspec.DecodeError) as error:
        raise SaveError(f"the data is not valid: {error}") from None


def restored(data: Any, depth: int = MAX_DEPTH, in_history: bool = False) -> Any:
    """The frozen setting in what `unpack` gave. Only history holds ABSENT and item diffs."""
    try:
        return _restored(data, depth, in_history)
    except (Invalid, TypeError, ValueError) as error:
        raise SaveError(f"a value is not valid: it {error}") from None


def _restored(data: Any, depth: int, in_history: bool) -> Any:
    kind = type(data)
    if kind is not list and kind is not tuple and kind is not dict:
        return data if data is ABSENT and in_history else freeze(data, 0, [0])
    if not depth:
        raise Invalid(f"nests over {MAX_DEPTH} deep")
    if kind is dict:
        if all_plain(data.values()) and all_plain(data):
            return FrozenMap(data)
        return FrozenMap({_key(key, depth - 1): _restored(data[key], depth - 1, False) for key in data})
    tag = data[0] if data and type(data[0]) is _Tag else None
    items = data if tag is None else data[1:]
    if tag is _Tag.SET:
        return FrozenSet(items if all_plain(items) else [_key(item, depth - 1) for item in items])
    if not all_plain(items):
        items = [_restored(item, depth - 1, in_history and tag is not _Tag.LIST) for item in items]
    if tag is None:
        return tuple(items)
    if tag is _Tag.LIST:
        return FrozenList(items)
    if tag is _Tag.GRID:
        return _restored_grid(*items)._stored()
    if not in_history:
        raise Invalid("is a change to a collection, which only history holds")
    return ItemDiff(*items)


def _key(data: Any, depth: int) -> Any:
    return freeze(_restored(data, depth, False), min(depth, MAX_DEPTH - 1), [MAX_ITEMS], is_key=True)


def _packed_grid(grid: Grid) -> tuple[Any, ...]:
    data = grid.tobytes()
    if grid.kind == "int" and data == _widened(narrow := data[::8]):
        data = narrow
    return _GRID, grid.kind, *grid.shape, data


def _restored_grid(kind: Any, width: Any, height: Any, data: Any) -> Grid:
    if type(data) is not bytes:
        raise Invalid("is a grid whose cells are not bytes")
    is_narrow = kind == "int" and type(width) is int is type(height) and len(data) == width * height
    return Grid.from_bytes(kind, (width, height), _widened(data) if is_narrow else data)


def _widened(data: bytes) -> bytes:
    wide = bytearray(8 * len(data))
    wide[::8] = data
    return bytes(wide)


@lru_cache(maxsize=2048)
def _packed_symbol(printed: str) -> Ext:
    return Ext(SYMBOL_EXT, printed.encode())


def _encode_other(value: Any) -> Any:
    if (kind := type(value)) is FrozenList:
        return [_LIST, *value._items]
    if isinstance(value, Symbol):
        return _packed_symbol(value.printed)
    if kind is FrozenSet:
        return _SET, *value
    if kind is ItemDiff:
        return _ITEM_DIFF, value.kind, value.entries
    if value is ABSENT:
        return _ABSENT
    if kind is Grid:
        return _packed_grid(value)
    if type(plain := unboxed(value)) is not kind:
        return plain
    raise SettingError(f"a {kind.__name__} cannot be saved")


def _decode_extension(code: int, data: memoryview) -> Any:
    if code == SYMBOL_EXT:
        return parse_sym(str(data, "utf-8"))
    if code != _LIST.code:
        raise ValueError(f"unknown extension type {code}")
    return ABSENT if data == _ABSENT.data else _Tag(bytes(data))


_encoder = msgspec.msgpack.Encoder(enc_hook=_encode_other)
_raw_decoder = msgspec.msgpack.Decoder(msgspec.Raw)
_any_decoder = decoder(Any)
