"""Settings as msgpack. Values that are `same` give the same bytes, and no others do."""

from typing import Any

import msgpack
import msgspec

from gamestate.model.errors import SaveError, SettingError
from gamestate.model.values import FrozenList
from symbols import Symbol, parse_sym

SYMBOL_EXT = 1


def pack(data: object) -> bytes:
    """Plain data, frozen settings included. A symbol is extension type 1, holding its printed text."""
    return _encoder.encode(data)


def unpack(data: bytes | memoryview) -> Any:
    """What `pack` wrote, with tuples for arrays. Settings still need freezing."""
    try:
        # msgpack allocates an array by the length that it claims, so first walk the data without allocating.
        msgspec.msgpack.decode(data, type=msgspec.Raw)
        return msgpack.unpackb(data, use_list=False, ext_hook=_decode_symbol)
    except (ValueError, TypeError, OverflowError, RecursionError, msgspec.DecodeError) as error:
        raise SaveError(f"the data is not sound msgpack: {error}") from None


def _encode_other(value: Any) -> Any:
    if isinstance(value, Symbol):
        return msgspec.msgpack.Ext(SYMBOL_EXT, value.printed.encode())
    if type(value) is FrozenList:
        return value.tolist()
    raise SettingError(f"a {type(value).__name__} cannot be saved")


def _decode_symbol(code: int, data: bytes) -> Symbol:
    if code != SYMBOL_EXT:
        raise ValueError(f"unknown extension type {code}")
    return parse_sym(data.decode())


_encoder = msgspec.msgpack.Encoder(enc_hook=_encode_other)
