"""The outside of a save: its magic word, format version, heading and checksums."""

from collections.abc import Mapping
from typing import Any
from zlib import crc32

import msgpack
import msgspec

from gamestate.model.errors import SaveError, SettingError
from gamestate.model.maps import FrozenMap
from gamestate.model.msgpack_codec import pack, restored, unpack
from gamestate.model.values import MAX_FACT_DEPTH, freeze_settings, sorted_map
from gamestate.saves import format1

FORMAT = 2
MAX_SIZE = 2**30
MAX_SUMMARY = 2**16
MAGIC = b"\x96" + pack("gamestate")  # an array of six, and the first of them
HEAD_SIZE = MAX_SUMMARY + 64  # a save's heading is within its first so many bytes
_CHECKSUM_SIZE = len(pack(bytes(4)))


class SaveInfo(msgspec.Struct, frozen=True):
    """What a load menu needs: the game's version, and the summary that it saved."""

    version: int
    summary: Mapping[str, Any]
    format: int = FORMAT


def seal(version: int, summary: Mapping[str, object] | None, body: object) -> bytes:
    start = MAGIC + pack(FORMAT) + pack(pack((version, freeze_summary(summary))))
    data = start + pack(crc32(start)) + pack(body)
    check_size(len(data) + _CHECKSUM_SIZE)
    return data + _checksum(data)


def freeze_summary(summary: Mapping[str, object] | None) -> FrozenMap:
    frozen = sorted_map(freeze_settings("the summary", summary or {}))
    if (size := len(pack(frozen))) > MAX_SUMMARY:
        raise SettingError(f"a save's summary is at most {MAX_SUMMARY:,} bytes, not {size:,}")
    return frozen


def check_size(size: int) -> None:
    if size > MAX_SIZE:
        raise SaveError(f"a save is at most {MAX_SIZE:,} bytes, and this is {size:,}")


def is_intact(data: bytes) -> bool:
    return data.startswith(MAGIC) and data.endswith(_checksum(memoryview(data)[:-_CHECKSUM_SIZE]))


def unseal(data: bytes) -> tuple[SaveInfo, memoryview]:
    """The heading and the body of a save whose checksum is right."""
    check_size(len(data))
    if not is_intact(data):
        raise _not_intact(data)
    info, end = read_heading(data)
    return info, memoryview(data)[end:-_CHECKSUM_SIZE]


def read_heading(data: bytes) -> tuple[SaveInfo, int]:
    """The heading, and where it ends. Only the first HEAD_SIZE bytes are read."""
    reader = msgpack.Unpacker(max_array_len=0, max_map_len=0)
    reader.feed(data[len(MAGIC) : HEAD_SIZE])
    try:
        format_, heading = reader.unpack(), reader.unpack()
        intact = crc32(data[: len(MAGIC) + reader.tell()]) == reader.unpack() and type(heading) is bytes
    except (ValueError, msgpack.UnpackException):
        intact = False
    if not intact:
        raise _not_intact(data)
    check_format(format_)
    try:
        version, summary = msgspec.convert(unpack(heading), tuple[int, dict[str, Any]])
        summary = (format1.restored if format_ == 1 else restored)(summary, MAX_FACT_DEPTH)
        return SaveInfo(version, freeze_summary(summary), format_), len(MAGIC) + reader.tell()
    except (msgspec.ValidationError, SettingError) as error:
        raise SaveError(f"the save's heading is unsound: {error}") from None


def check_format(found: object) -> None:
    if type(found) is not int:
        raise SaveError(f"a save's format is a whole number, such as {FORMAT}, not {found!r:.40}")
    if not 1 <= found <= FORMAT:
        raise SaveError(
            f"the save has format {found!r:.40}, and this gamestate reads up to format {FORMAT}: is it newer?"
        )


def _checksum(data: bytes | memoryview) -> bytes:
    return pack(crc32(data).to_bytes(4))


def _not_intact(data: bytes) -> SaveError:
    if data.startswith(MAGIC):
        return SaveError("the save is damaged or cut short: its checksum is wrong")
    return SaveError(
        f"this is not a gamestate save, or a damaged one: it {'lacks the magic word' if data else 'is empty'}"
    )
