"""Memory"""

import sys
from collections.abc import Iterator
from itertools import islice

from benchmarks.stocked import KINDS, settings, stocked_world
from benchmarks.timing import Result, Scale, retained
from gamestate import dumps, loads


def run(scale: Scale) -> Iterator[Result]:
    side = scale.medium * 2
    things = len(KINDS) * side * side
    looks = (value for look in islice(settings(side), things) for value in look.values())
    values = sum(sys.getsizeof(value) for value in looks if not -5 <= value <= 256)  # smaller ints are shared
    data = dumps(stocked_world(side))
    size = max(retained(lambda: stocked_world(side)), retained(lambda: _all_read(data)))
    each = (size - values) / (things + side * side)
    yield Result("Memory for a record, beyond its values", each, "200 B", 200, 1, "B")


def _all_read(data: bytes) -> object:
    world = loads(data)
    world.check()
    return world
