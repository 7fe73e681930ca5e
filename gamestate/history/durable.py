"""A timeline in a database, and the save from which its worlds are rebuilt on opening.

The anchor ties that save to the timeline: a position, and the values that take the save to the world there.
When a branch or a pruning is about to remove that position, the anchor moves, at the cost of what changed.
"""

import msgspec

from gamestate.history.parts import Values, with_values
from gamestate.history.records import parts_of
from gamestate.history.sql import SqlLog
from gamestate.history.timeline import CHUNK, Head, Timeline
from gamestate.model.packing import pack, unpack
from gamestate.saves.binary import checkpoint, loads
from gamestate.state.world import World

_MOST_HEAD = 1900  # bytes; PostgreSQL moves a longer value out of its row
_read_head = msgspec.msgpack.Decoder(tuple[Head, list[bytes]]).decode
_read_anchor = msgspec.msgpack.Decoder(tuple[int, msgspec.Raw]).decode


def create(log: SqlLog, world: World) -> None:
    log.create(pack((Head(), ())), {"save": checkpoint(world), "anchor": pack((0, {}))})


def read_timeline(log: SqlLog, data: bytes) -> Timeline:
    head, newest = _read_head(data)
    timeline = Timeline(log, head, [], [], head.length % CHUNK - len(newest))
    while len(timeline.tail) < timeline.stored:
        timeline.tail += unpack(timeline.page("tail", len(timeline.tail)))
    timeline.tail += newest
    timeline.tail_parts += map(parts_of, timeline.tail)
    return timeline


def read_world(timeline: Timeline) -> World:
    saved = loads(timeline.page("save", 0))
    return World(with_values(saved.table, _since_save(timeline, timeline.head.position)))


def write_timeline(log: SqlLog, timeline: Timeline) -> None:
    """The newest steps ride along with the head, so that most moves are one statement and one page of disk."""
    newest = timeline.tail[timeline.stored :]
    if len(head := pack((timeline.head, newest))) > _MOST_HEAD:
        log.put("tail", timeline.stored, pack(newest))
        timeline.stored, head = len(timeline.tail), pack((timeline.head, ()))
    log.advance(head, timeline.rewritten)


def write_save(timeline: Timeline, world: World) -> None:
    timeline.log.put("save", 0, checkpoint(world))
    timeline.log.put("anchor", 0, pack((timeline.head.position, {})))


def save_is_stale(timeline: Timeline, world: World) -> bool:
    """Whether opening would spend much longer on the changes than on the save."""
    size = len(world.places) + len(world.instances)
    return len(_since_save(timeline, timeline.head.position)) > 64 + size // 256


def keep_anchor(timeline: Timeline, low: int, high: int) -> None:
    """Bring the anchor within the positions that are to remain. A timeline in memory has none."""
    if (data := timeline.log.get("anchor", 0)) is not None:
        position = _read_anchor(data)[0]
        if position != (kept := min(max(position, low), high)):
            timeline.log.put("anchor", 0, pack((kept, _since_save(timeline, kept))))


def _since_save(timeline: Timeline, position: int) -> Values:
    anchored, values = unpack(timeline.page("anchor", 0))
    return values | timeline.values(anchored, position)  # type: ignore[no-any-return]
