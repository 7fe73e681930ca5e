"""Converts the history of a database of format 2, or of one that was converted from format 1."""

from collections.abc import Sequence

from msgspec.structs import replace

from gamestate.history.entries import Upgraded
from gamestate.history.memory import MemoryBackend
from gamestate.history.records import IDLE, body_of, delta_of, kind_of, logged, record_of
from gamestate.history.steps import all_rows, world_at
from gamestate.saves.old import format2
from gamestate.saves.templates import Definition
from gamestate.state.replay import clock_delta, replayed


def convert(history: MemoryBackend, code: Sequence[Definition]) -> None:
    """Give its world the metadata that format 3 has added. Its steps stay as they are."""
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
    now = replayed(world, [(clock_delta(timeline.world.clock), True)]) if head.idle else world
    history.timeline = replace(timeline, recorded=world, world=now)
