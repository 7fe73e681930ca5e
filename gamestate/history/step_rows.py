"""One step as a row of bytes: a letter, then msgpack with values as in a save. After a capital, that is in zlib.

    c, u  a chosen or an unchosen event: [event, actor, rule, [[rule, command], ...], delta, dropped]
    o     the same from format 1, where the event's class tells whether it was chosen
    i     up to 64 idle ticks: [actor, rule, clocks], with the clock before the first and after each

An event or a command is a map of `type` and its fields. A delta is a list of `[keys, {field: [olds, news]}]`, with
the fields of state/changes/delta.py. Extension type 2 with the byte `-` is no value. Where two collections are
not small, the old value is an array of extension type 2 with the byte `d`, and then an `ItemDiff`'s
kind and entries.

A rule's edits take the place of a command, as `[{setting: written}, replaced]`; the map may also be a list of pairs.
`written` is a map from each id to its value. Or it is the ids alone, or the number of the block of the delta that has
them. Their values are then those after the step, except for each `[id, setting, old, new]` in `replaced`, which the
step overwrote.

Readers ignore extra members at the end of a step.
"""

import dataclasses
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from gamestate.history.timeline import IdleRun
from gamestate.model.commands import Emit
from gamestate.model.errors import GameStateError, StoreError
from gamestate.model.events import Event
from gamestate.model.field_types import all_types, family_of, has_any, options_of
from gamestate.model.message import Message, fields_of
from gamestate.model.message_codec import to_data
from gamestate.model.msgpack_codec import decode, decoder, pack, restored, unpack
from gamestate.model.records import Carried, Door, Open, Placed, SetAside, Shut
from gamestate.model.values import MAX_METADATA_DEPTH, all_flat, all_names, all_plain
from gamestate.rules.step import Step
from gamestate.state.changes.delta import Delta
from gamestate.state.replay import logged_as_written, stored_edits

MAX_IDLE_RUN = 64
CHOSEN, UNCHOSEN, IDLE = b"c", b"u", b"i"  # a row's first byte, in upper case if the rest is compressed
CONVERTED = b"o"  # from format 1, which did not say whether an event was chosen
_COMPRESSED_FROM = 2048  # bytes
_DEPTH = 4 * MAX_METADATA_DEPTH  # an item diff takes several levels for each of a setting's
_SIMPLE = (
    "None",
    "bool",
    "int",
    "float",
    "str",
    "Symbol",
    "literal",
    "tuple",
    "namedtuple",
    "sequence",
    "union",
)


class Record(msgspec.Struct, array_like=True, gc=False):
    """Fields are decoded one at a time, so that an event which cannot be read never costs a world."""

    event: msgspec.Raw
    actor: str | None
    rule: str | None
    log: list[tuple[str, msgspec.Raw]]
    delta: msgspec.Raw
    dropped: tuple[str, ...]


_record_decoder, _run_decoder = decoder(Record), decoder(IdleRun)
_delta_decoder = decoder(list[tuple[tuple[str, ...], dict[str, tuple[list[Any], list[Any]]]]])


def step_row(step: Step, delta: Delta) -> bytes:
    log, in_full = [], logged_as_written(step.after)
    for rule, ran in step.log:
        if type(ran) is not dict:
            log.append((rule, _as_data(ran)))
        elif in_full.issuperset(ran):
            log.append((rule, (ran, ())))
        else:
            log.append((rule, stored_edits(ran, in_full, step.before, step.after, delta)))
    body = pack((_as_data(step.event), step.acted, step.rule, log, delta, step.dropped))
    return (CHOSEN if step.event.chosen else UNCHOSEN) + body


def compressed(row: bytes) -> bytes:
    """A row as a database keeps it. In memory that would take a quarter of a large turn."""
    is_large = len(row) >= _COMPRESSED_FROM and row[:1].islower() and row[:1] != IDLE
    if is_large and len(row) <= _largest(packed := zlib.compress(row[1:], 1)):
        return row[:1].upper() + packed
    return row


def idle_row(run: IdleRun) -> bytes:
    return IDLE + pack(run)


def kind_of(row: bytes) -> bytes:
    return row[:1].lower()


def is_chosen(row: bytes, events: Iterable[type[Event]]) -> bool:
    """Whether a player chose a step's event. Where the row does not say, its class among `events` does."""
    if (kind := kind_of(row)) != CONVERTED:
        return kind == CHOSEN
    name = logged(record_of(row).event)["type"]
    return all(event.chosen for event in events if event.__name__ == name)


def body_of(row: bytes) -> bytes:
    if row[:1].islower():
        return row[1:]
    expander = zlib.decompressobj()
    try:
        body = expander.decompress(row[1:], _largest(row))
    except zlib.error as error:
        raise damaged(str(error)) from None
    if not expander.eof:
        raise damaged("a step is cut short, or expands too far")
    return body


def record_of(row: bytes) -> Record:
    return decode(body_of(row), _record_decoder)  # type: ignore[no-any-return]


def run_of(row: bytes) -> IdleRun:
    return decode(row[1:], _run_decoder)  # type: ignore[no-any-return]


def delta_of(record: Record) -> Delta:
    return [
        (keys, {field: (values_of(olds), values_of(news)) for field, (olds, news) in fields.items()})
        for keys, fields in decode(record.delta, _delta_decoder)
    ]


def values_of(data: list[Any]) -> Sequence[Any]:
    return data if all_plain(data) else restored(data, _DEPTH, in_history=True)


def logged(raw: msgspec.Raw) -> Any:
    """An event or a command in its data form, or else stored edits."""
    try:
        data = unpack(raw)
        return values_of(data) if type(data) is list else restored(data, MAX_METADATA_DEPTH)
    except GameStateError as error:
        return unrecorded(raw, error)


def unrecorded(raw: msgspec.Raw, error: GameStateError) -> dict[str, str]:
    """Earlier releases took events that they could not read back."""
    name = decode(raw, decoder(dict[str, msgspec.Raw])).get("type")
    return {"type": str(name and unpack(name)), "$unrecorded": str(error)}


def damaged(reason: str) -> StoreError:
    return StoreError(f"the history is damaged: {reason}")


def _largest(compressed: bytes) -> int:
    """Decoded data takes many times its bytes, so a small row must not expand to a large one."""
    return 2**22 + 64 * len(compressed)


def _as_data(message: Any) -> Any:
    kind: Any = type(message.event if type(message) is Emit else message)
    if not _unsure_fields(kind) or _is_simple(message):
        return message
    if type(message) is Emit:  # whose own `to_data` would check the event's data again
        return {"type": "Emit", "event": to_data(message.event), "actor": message.actor}
    return to_data(message)


def _is_simple(message: Any) -> bool:
    """Whether msgspec writes it as `to_data` would, which is much faster."""
    kind: Any = type(message)
    for name, takes_message in _unsure_fields(kind):
        value = getattr(message, name)
        if type(value) is dict:
            is_simple = all_names(value) and all_flat(value.values())
        elif isinstance(value, Message):
            is_simple = takes_message and _is_simple(value)
        else:
            is_simple = all_plain(value if type(value) is tuple else (value,))
        if not is_simple:
            return False
    return True


@lru_cache(maxsize=1024)
def _unsure_fields(kind: type[Message]) -> list[tuple[str, bool]]:
    """Those whose types allow a value that is not simple, and whether they would read a message back."""
    unsure = (field for field in fields_of(kind) if not all(map(_is_simple_type, options_of(field.kind))))
    return [(field.name, has_any(field.kind, "message")) for field in unsure]


def _is_simple_type(kind: Any) -> bool:
    if kind[0] == "message":
        return kind[1] in (Placed, Carried, SetAside, Open, Door, Shut)
    return all(map(_is_simple_part, all_types(kind)))


def _is_simple_part(kind: Any) -> bool:
    if kind[0] == "enum":
        return all(type(each.value) in (int, str) and each.value is each._value_ for each in kind.cls)
    if kind[0] == "dataclass":  # whose tag, if it needs one, is no field of its class
        names = [field.name for field in dataclasses.fields(kind.cls) if field.init and field.name[0] != "_"]
        return names == [name for name, _, _ in kind[2:]]
    return family_of(kind) in _SIMPLE
