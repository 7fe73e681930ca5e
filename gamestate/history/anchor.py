"""The save from which a database's worlds are rebuilt on opening.

The anchor ties that save to the timeline: a position, and the values that take the save to the world there.
When a branch or a pruning is about to remove that position, the anchor moves, at the cost of what changed.
"""

import msgspec

from gamestate.history.parts import Values, with_values
from gamestate.history.timeline import Timeline
from gamestate.model.packing import pack, unpack
from gamestate.saves.binary import checkpoint, loads
from gamestate.state.world import World

_read_anchor = msgspec.msgpack.Decoder(tuple[int, msgspec.Raw]).decode


def save_pages(world: World, position: int) -> dict[str, bytes]:
    return {"save": checkpoint(world), "anchor": pack((position, {}))}


def write_save(timeline: Timeline, world: World) -> None:
    for kind, data in save_pages(world, timeline.head.position).items():
        timeline.log.put(kind, 0, data)


def read_world(timeline: Timeline) -> World:
    saved = loads(timeline.page("save", 0))
    return World(with_values(saved.table, _since_save(timeline, timeline.head.position)))


def backlog(timeline: Timeline) -> int:
    """How many parts an opening would read besides the save."""
    anchored, values = unpack(timeline.page("anchor", 0))
    return len(values) + sum(map(len, timeline.deltas(anchored, timeline.head.position)))


def keep_anchor(timeline: Timeline, low: int, high: int) -> None:
    """Bring the anchor within the positions that are to remain. A timeline in memory has none."""
    data = timeline.log.get("anchor", 0)
    if data is not None and not low <= _read_anchor(data)[0] <= high:
        kept = min(timeline.head.position, high)  # late, so that the next prunings leave it be
        timeline.log.put("anchor", 0, pack((kept, _since_save(timeline, kept))))


def _since_save(timeline: Timeline, position: int) -> Values:
    anchored, values = unpack(timeline.page("anchor", 0))
    return values | timeline.values(anchored, position)  # type: ignore[no-any-return]
