"""Converts the history of a database of format 2, or of one that was converted from format 1."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from gamestate.history.entries import Upgraded
from gamestate.history.memory import MemoryBackend
from gamestate.history.step_rows import IDLE, body_of, delta_of, kind_of, logged, record_of
from gamestate.history.steps import all_rows, with_world, world_at
from gamestate.model.msgpack_codec import pack
from gamestate.saves.old import format2, format2_types
from gamestate.saves.templates import Definition


def converted(history: MemoryBackend, code: Sequence[Definition]) -> MemoryBackend:
    """With the metadata that format 3 has added."""
    history = _with_full_types(history)
    timeline, played, played_earlier = history.timeline, set[str](), set[str]()
    head, world = timeline.head, timeline.recorded
    start = min(max(head.first, head.floor), head.position)
    for _, position, row in all_rows(history, timeline):
        if kind_of(row) != IDLE and format2.DEFAULTS_KEY in body_of(row):
            record = record_of(row)
            if logged(record.event)["type"] != Upgraded.__name__:
                keys = (key for keys, _ in delta_of(record) for key in keys)
                (played if position > start else played_earlier).update(format2.templates_among(keys))
    unknown = set(world.templates) if head.first else played_earlier
    before_play = world_at(history, timeline, (head.line, start), timeline.point, world) if played else world
    world = format2.completed(world, before_play, played, unknown, code)
    history.timeline = with_world(timeline, world)
    return history


def _with_full_types(history: MemoryBackend) -> MemoryBackend:
    """It stays as it is unless each of its worlds fits those. A later upgrade then sees to the current one."""
    timeline, old_rows = history.timeline, list(all_rows(history, history.timeline))
    world = format2_types.retyped(timeline.recorded)
    rows = [(line, position, _retyped_row(row)) for line, position, row in old_rows]
    if world is timeline.recorded and rows == old_rows:
        return history
    typed = MemoryBackend(with_world(timeline, world), rows=rows)
    point, earlier = timeline.point, timeline.recorded
    for target in [point, (point[0], timeline.head.first), *(row[:2] for row in rows)]:
        world, point = world_at(typed, timeline, target, point, world), target
        if not format2_types.fits(world, earlier):
            return history
        earlier = world
    return typed


def _retyped_row(row: bytes) -> bytes:
    if kind_of(row) == IDLE or format2_types.FIELDS_KEY not in body_of(row):
        return row
    record = record_of(row)
    old, new = pack(delta := delta_of(record)), pack(format2_types.retyped_delta(delta))
    return row if new == old else kind_of(row) + pack(replace(record, delta=msgspec.Raw(new)))
