"""One step as the log holds it, and pages of such steps."""

import zlib
from typing import Any

import msgspec

from gamestate.history.parts import Parts
from gamestate.model.errors import GameStateError, StoreError
from gamestate.model.message import Message
from gamestate.model.packing import pack, unpack
from gamestate.model.plain import to_data
from gamestate.rules.step import Step


class Record(msgspec.Struct, array_like=True, gc=False):
    """Fields are decoded one at a time, so that an event which cannot be read never costs a world."""

    event: msgspec.Raw
    actor: str | None
    rule: str | None
    log: list[tuple[str, msgspec.Raw]]
    parts: msgspec.Raw
    dropped: tuple[str, ...] = ()


read_record = msgspec.msgpack.Decoder(Record).decode
_read_list = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode


def record_of(step: Step, parts: Parts) -> bytes:
    try:
        return pack((step.event, step.acted, step.rule, step.log, parts, step.dropped))
    except (GameStateError, TypeError, ValueError, OverflowError, RecursionError):
        log = [(rule, _described(command)) for rule, command in step.log]
        return pack((_described(step.event), step.acted, step.rule, log, parts, step.dropped))


def parts_of(record: bytes) -> Parts:
    return unpack(memoryview(read_record(record).parts))  # type: ignore[no-any-return]


def page_of(records: list[bytes]) -> bytes:
    return compressed(b"".join((b"\xdc", len(records).to_bytes(2), *records)))  # a msgpack array of them


def records_in(page: bytes) -> list[bytes]:
    return list(map(bytes, _read_list(expanded(page))))


def compressed(data: bytes) -> bytes:
    return zlib.compress(data, 1)


def expanded(data: bytes) -> bytes:
    try:
        return zlib.decompress(data)
    except zlib.error as error:
        raise StoreError(f"the history is damaged: {error}") from None


def _described(message: Message) -> dict[str, Any]:
    """A message that holds more than plain data. The step still counts, so what cannot be kept is named."""
    try:
        return to_data(message, lambda symbol: symbol, lambda setting: setting)
    except GameStateError as error:
        return {"type": type(message).__name__, "$unrecorded": ascii(str(error))[1:-1]}
