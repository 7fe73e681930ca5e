"""A start world and the events played on it, for a bug report, and `replay`, which reruns them."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Annotated, Any

import msgspec

from gamestate.history import format1
from gamestate.history.entries import (
    Idle,
    SettingEdited,
    edit_step,
    idle_step,
    known_events,
    said_in,
    summary_of,
)
from gamestate.history.step_rows import logged
from gamestate.history.steps import Span, reading, world_after
from gamestate.model.changes import Change
from gamestate.model.declarations import Declaration, lineage_of
from gamestate.model.errors import GameStateError, MessageError, Refused, SaveError, StoreError
from gamestate.model.events import Event
from gamestate.model.grid import Grid
from gamestate.model.item_diff import ItemDiff, shrunk
from gamestate.model.json_codec import setting_to_json
from gamestate.model.message_codec import from_data
from gamestate.model.msgpack_codec import pack
from gamestate.model.values import COLLECTIONS
from gamestate.rules.rulebook import Rules
from gamestate.rules.step import Step
from gamestate.saves.binary_format import dumps, loads
from gamestate.saves.files import StrPath, permanent_copy, read_file, replaced_bytes, write_atomically
from gamestate.saves.old import format2, format2_types
from gamestate.saves.templates import Templates, declared_by, with_templates
from gamestate.state.patch import diff
from gamestate.state.world import World
from symbols import Symbol, SymbolError

FORMAT = 3
MAX_SIZE = 2**28  # once expanded
MAX_STEPS = 4_000_000
MAX_EVENT = 2**22  # bytes
MAX_CHANGES = 2_000_000  # in one step
_MAGIC = b"\x93" + pack("gamestate trace")  # an array of three, and the first of them


class TracedChange(msgspec.Struct, frozen=True, array_like=True, gc=False):
    address: str
    what: str  # its part and name
    sides: str  # the old and the new value, as JSON, which tells 1 from 1.0 and true


class TracedStep(msgspec.Struct, frozen=True, array_like=True):
    event: msgspec.Raw
    actor: str | None
    said: Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_CHANGES)]
    changes: Annotated[tuple[TracedChange, ...], msgspec.Meta(max_length=MAX_CHANGES)]


class _Body(msgspec.Struct, array_like=True):
    start: bytes
    steps: Annotated[tuple[msgspec.Raw, ...], msgspec.Meta(max_length=MAX_STEPS)]
    first: int
    format: int | None = None  # repeated here, under zlib's checksum, since format 3


_read_step = msgspec.msgpack.Decoder(TracedStep).decode
_read_file = msgspec.msgpack.Decoder(tuple[str, int, bytes]).decode
_read_body = msgspec.msgpack.Decoder(_Body).decode


class Trace(msgspec.Struct, frozen=True):
    """A start world, and each event played from it with what it said and changed. `store.trace()` makes one."""

    start: World
    steps: tuple[msgspec.Raw, ...]  # decoded one at a time, since a decoded step is many times larger
    first: int = 0  # the store's position at `start`
    format: int = FORMAT  # of its steps

    def __len__(self) -> int:
        return len(self.steps)

    def __repr__(self) -> str:
        return f"<Trace: {len(self):,} steps>"

    def save(self, path: StrPath) -> None:
        """Write the trace as one compressed file. A file that it replaces is kept, unless it is a trace."""
        start = dumps(self.start)
        body = pack((start, self.steps, self.first, self.format))
        _check_limits(self.steps)
        if len(body) > MAX_SIZE:
            raise SaveError(f"a trace is at most {MAX_SIZE:,} bytes before compression: trace fewer steps")
        packed = zlib.compress(body)
        if len(start) > _largest_start(len(packed)):
            packed = zlib.compress(body, 0)
        old = replaced_bytes(path)
        copies = permanent_copy(path, "replaced", old) if old and not old.startswith(_MAGIC) else None
        write_atomically(path, _MAGIC + pack(self.format) + pack(packed), copies=copies)

    @staticmethod
    def load(path: StrPath) -> Trace:
        data = read_file(path)
        try:
            if not data.startswith(_MAGIC):
                raise SaveError("this is not a gamestate trace")
            _, format_, body = _read_file(data)
            if not 1 <= format_ <= FORMAT:
                raise SaveError(
                    f"the trace has format {format_!r:.40}, and this gamestate reads up to format {FORMAT}"
                )
            expander = zlib.decompressobj()
            body = expander.decompress(body, MAX_SIZE)
            if not expander.eof:
                raise SaveError(f"the trace is cut short, or holds over {MAX_SIZE:,} bytes")
            start, steps, first, repeated = msgspec.structs.astuple(_read_body(body))
            if repeated != format_ and (repeated or format_ >= 3):
                raise SaveError("the trace is damaged: its format is not that of its body")
            if len(start) > _largest_start(len(data)) + (format1.MAX_EXPANDED if format_ == 1 else 0):
                raise SaveError(f"the trace is damaged: its world expands to {len(start):,} bytes")
            _check_limits(steps)
            return Trace(loads(start), steps, first, format_)
        except (zlib.error, ValueError, RecursionError, msgspec.DecodeError) as error:
            raise SaveError(f"{os.fspath(path)}: the trace is damaged: {error}") from None
        except SaveError as error:
            raise SaveError(f"{os.fspath(path)}: {error}") from None


def _largest_start(compressed_size: int) -> int:
    """A world takes far more memory than its save, so a small file must not expand to a large save."""
    return 2**23 + 32 * compressed_size


def _check_limits(steps: tuple[msgspec.Raw, ...]) -> None:
    if len(steps) > MAX_STEPS:
        raise SaveError(f"a trace has at most {MAX_STEPS:,} steps: trace fewer")
    for number, step in enumerate(steps, 1):
        try:
            size = len(_read_step(step).event)
        except msgspec.ValidationError as error:
            raise SaveError(f"step {number} of the trace is damaged or too large: {error}") from None
        if size > MAX_EVENT:
            raise SaveError(f"the event of step {number} is over {MAX_EVENT:,} bytes, the limit in a trace")


class Difference(msgspec.Struct, frozen=True):
    """Where a replay first left its trace. `address` is None if only what was said differs."""

    step: int
    event: Event
    address: Symbol | None
    recorded: str
    replayed: str

    def __str__(self) -> str:
        at = "" if self.address is None else f" at {self.address}"
        return f"step {self.step}, {self.event}, differs{at}: recorded {self.recorded}; now {self.replayed}"


def replay(trace: Trace, rules: Rules, templates: Templates | None = None) -> Difference | None:
    """Rerun a trace's events with these rules. Gives the first difference, or None if there is none.

    The templates of its start world are first brought up to the classes in `templates`.

    >>> from gamestate import Rules, Store, Tick, WorldBuilder
    >>> store = Store(WorldBuilder().build(), Rules())
    >>> _ = store.dispatch(Tick(16))
    >>> print(replay(store.trace(), store.rules))
    None
    """
    if not (isinstance(trace, Trace) and isinstance(rules, Rules)):
        given = f"{type(trace).__name__} and {type(rules).__name__}"
        raise StoreError(f"replay takes a Trace and Rules, not {given}; Trace.load reads a file")
    world, code = trace.start, declared_by(templates)
    bases = {each.template: each.bases for each in code if isinstance(each, Declaration)}
    # The steps themselves declare the others.
    present = {
        base for name in world.templates for base in (lineage_of(name, bases) if name in bases else (name,))
    }
    world = with_templates(world, [each for each in code if each.template in present])
    known = known_events(rules.events)
    for number, traced in enumerate(map(_read_step, trace.steps), trace.first + 1):
        data = (format1.message_of if trace.format == 1 else logged)(traced.event)
        try:
            event = from_data(data, Event, known)
        except MessageError as error:
            cause = (
                isinstance(data, dict) and data.get("$unrecorded")
            ) or f"{error}. Are these the game's rules?"
            raise MessageError(f"the event of step {number} cannot be replayed: {cause}") from None
        try:
            step = _rerun(world, rules, event, traced.actor)
        except (GameStateError, SymbolError) as error:
            old = next(iter(traced.changes), None)
            outcome = f"{'refused' if isinstance(error, Refused) else 'an error'}: {error}"
            return Difference(number, event, Symbol(old.address) if old else None, _told(old), outcome)
        recorded, changes = traced.changes, _traced(step.changes)
        if trace.format == 1:
            recorded, changes = _as_in_format_1(recorded, step)
        if trace.format < 3:
            skipped = _not_in_old_traces(step, (*recorded, *changes))
            recorded, changes = (
                tuple(c for c in side if (c.address, c.what) not in skipped) for side in (recorded, changes)
            )
        if changes != recorded:
            return Difference(number, event, *_first_difference(recorded, changes))
        if tuple(step.said) != traced.said:
            return Difference(number, event, None, f"saying {list(traced.said)}", f"saying {step.said}")
        world = step.after
    return None


def _not_in_old_traces(step: Step, changes: tuple[TracedChange, ...]) -> set[tuple[str, str]]:
    """The address and part of each change that formats 1 and 2 hold in another form, or not at all."""
    parts = format2.unrecorded(((c.what, c.sides) for c in changes), step.after)
    names = format2_types.unstored_names(step.after)
    return {
        (c.address, c.what)
        for c in changes
        if c.what in parts or any(f'"{name}"' in c.sides for name in names)
    }


def _rerun(world: World, rules: Rules, event: Event, actor: str | None) -> Step:
    if type(event) is Idle:
        return idle_step(world, event.ms)
    if type(event) is SettingEdited:
        return edit_step(world, event.id, event.name, event.value)
    return rules.step(world, event, actor)


@reading()
def trace_of(spans: Iterable[Span], world: World, start: int) -> Trace:
    def steps(before: World) -> Iterator[msgspec.Raw]:
        for span in spans:
            for number in range(span.low + 1, span.high + 1):
                (event, actor, _), after = summary_of(span, number), world_after(span, number, before)
                yield msgspec.Raw(pack((event, actor, said_in(span), _traced(diff(before, after)))))
                before = after

    return Trace(world, tuple(steps(world)), start)


def _traced(changes: Iterable[Change]) -> tuple[TracedChange, ...]:
    kept = format2.without_additions(changes)
    return tuple(TracedChange(c.address.printed, f"{c.part} {c.name}".rstrip(), _sides(c)) for c in kept)


def _sides(change: Change) -> str:
    is_long = type(change.old) is Grid or (type(change.old) in COLLECTIONS and len(change.old) > 32)
    if is_long and type(items := shrunk(change.old, change.new)[0]) is ItemDiff:
        return f"in these items: {json.dumps(_entries(items), ensure_ascii=False, default=repr)}"
    data = change.to_json()
    return " → ".join(
        json.dumps(data[side], ensure_ascii=False) if side in data else "(none)" for side in ("old", "new")
    )


def _entries(value: Any) -> Any:
    if type(value) is ItemDiff:
        return _entries(value.entries)
    return list(map(_entries, value)) if type(value) in (list, tuple) else setting_to_json(value)


def _as_in_format_1(recorded: tuple[TracedChange, ...], step: Step) -> tuple[Any, Any]:
    """What can be compared of a step's recorded changes and its new ones. A new one that matches is the recorded."""
    kept = {(change.address, change.what): change for change in recorded if format1.is_compared(change.what)}
    changes = [
        c for c in format2.without_additions(step.changes) if not (c.part == "setting" and c.is_bookkeeping)
    ]
    replayed = []
    for change, traced in zip(changes, _traced(changes), strict=True):
        old = kept.get((traced.address, traced.what))
        if format1.is_compared(traced.what):
            replayed.append(
                old if old and format1.is_same_change(old.sides, change, step.before, step.after) else traced
            )
    return tuple(kept.values()), tuple(replayed)


def _first_difference(
    recorded: tuple[TracedChange, ...], replayed: tuple[TracedChange, ...]
) -> tuple[Symbol, str, str]:
    was, now = ({(change.address, change.what): change for change in side} for side in (recorded, replayed))
    # What a player would see explains more than the dice or a counter, which are all at GAME.
    for spot in sorted(was | now, key=lambda spot: spot[0] == "game"):
        if was.get(spot) != now.get(spot):
            return Symbol(spot[0]), _told(was.get(spot)), _told(now.get(spot))
    old = next(old for old, new in zip_longest(recorded, replayed) if old != new)
    return Symbol(old.address), f"{_told(old)}, in this order of arrival", "it arrives in another order"


def _told(change: TracedChange | None) -> str:
    return "no change" if change is None else f"{change.what} {change.sides}"
