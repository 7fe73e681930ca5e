"""The outside of a save: its first bytes, format version, heading and checksums."""

from collections.abc import Mapping
from typing import Any
from zlib import crc32

import msgpack
import msgspec

from gamestate.model.errors import SaveError, SettingError
from gamestate.model.frozen import FrozenMap
from gamestate.model.msgpack_codec import pack, restored, unpack
from gamestate.model.values import MAX_METADATA_DEPTH, freeze_settings, sorted_map
from gamestate.saves.old import format1

FORMAT = 3
MAX_SIZE = 2**30
MAX_SUMMARY = 2**16
MAGIC = b"\x96" + pack("gamestate")  # the start of an array of six members, and its first member
HEAD_SIZE = MAX_SUMMARY + 64  # a save's heading ends within this many bytes
_CHECKSUM_SIZE = len(pack(bytes(4)))


class SaveInfo(msgspec.Struct, frozen=True):
    """What a load menu needs: the game's version, and the summary that it saved."""

    version: int
    summary: Mapping[str, Any]
    format: int = FORMAT


def seal(version: int, summary: Mapping[str, object] | None, body: object) -> bytes:
    start = MAGIC + pack(FORMAT) + pack(pack((version, freeze_summary(summary))))
    start += pack(crc32(start))
    packed = pack(body)
    check_size(len(start) + len(packed) + _CHECKSUM_SIZE)
    return b"".join((start, packed, _checksum(packed, crc32(start))))


def freeze_summary(summary: Mapping[str, object] | None) -> FrozenMap:
    frozen = sorted_map(freeze_settings("the summary", summary or {}))
    if (size := len(pack(frozen))) > MAX_SUMMARY:
        raise SettingError(f"a save's summary is at most {MAX_SUMMARY:,} bytes, not {size:,}")
    return frozen


def check_size(size: int) -> None:
    if size > MAX_SIZE:
        raise SaveError(f"a save is at most {MAX_SIZE:,} bytes, and this is {size:,}")


def unseal(data: bytes) -> tuple[SaveInfo, memoryview]:
    """The heading and the body of a save whose checksum is right."""
    check_size(len(data))
    if not (data.startswith(MAGIC) and data.endswith(_checksum(memoryview(data)[:-_CHECKSUM_SIZE]))):
        raise _damage_error(data)
    info, end = read_heading(data)
    return info, memoryview(data)[end:-_CHECKSUM_SIZE]


def read_heading(data: bytes) -> tuple[SaveInfo, int]:
    """The heading, and where it ends. Only the first HEAD_SIZE bytes are read."""
    # msgspec decodes only whole documents. Nothing here is an array or a map, which could claim to be huge.
    members = msgpack.Unpacker(max_buffer_size=HEAD_SIZE, max_array_len=0, max_map_len=0)
    members.feed(data[len(MAGIC) : HEAD_SIZE])
    try:
        format_, heading = members.unpack(), members.unpack()
        checksum = crc32(data[: len(MAGIC) + members.tell()])
        is_sound = data.startswith(MAGIC) and members.unpack() == checksum and type(heading) is bytes
    except (ValueError, msgpack.UnpackException):
        is_sound = False
    if not is_sound:
        raise _damage_error(data)
    check_format(format_)
    try:
        version, summary = msgspec.convert(unpack(heading), tuple[int, dict[str, Any]])
        summary = (format1.restored if format_ == 1 else restored)(summary, MAX_METADATA_DEPTH)
        return SaveInfo(version, freeze_summary(summary), format_), len(MAGIC) + members.tell()
    except (msgspec.ValidationError, SettingError) as error:
        raise SaveError(f"the save's heading is not valid: {error}") from None


def check_format(found: object) -> None:
    if type(found) is not int:
        raise SaveError(f"a save's format is a whole number, such as {FORMAT}, not {found!r:.40}")
    if not 1 <= found <= FORMAT:
        raise SaveError(
            f"the save has format {found!r:.40}, and this gamestate reads up to format {FORMAT}: is it newer?"
        )


def _checksum(data: bytes | memoryview, earlier: int = 0) -> bytes:
    return pack(crc32(data, earlier).to_bytes(4))


def _damage_error(data: bytes) -> SaveError:
    if data.startswith(MAGIC):
        return SaveError("the save is damaged or cut short: its checksum is wrong")
    reason = "it does not start as one does" if data else "it is empty"
    return SaveError(f"this is not a gamestate save, or a damaged one: {reason}")
