"""Saves with one thing wrong: a wrong type, a missing member, odd text, a huge number or deep nesting."""

import json
import random
import re
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem

from hypothesis import strategies as st

from .loading import clone
from .played import played_saves

# JSON text, since some of these are beyond what the json module itself writes or reads.
HARMS = {
    "missing member": [None],
    "wrong type": ["null", "true", "0", "1.5", '"x"', "[]", "{}", "[null]", '[["N"]]', '{"kind": {}}'],
    "odd text": ['""', r'"\ud83d"', r'"\u0000"', '"-1,0"', '"1,1,1"', '"01, 1"', '"²"', f'"{"9" * 5000}"'],
    "huge number": [
        "-1",
        "4000000000",
        str(2**64),
        str(-(2**63) - 1),
        "1e308",
        "1e999",
        "NaN",
        "9" * 400,
        "9" * 5000,
    ],
    "deep nesting": [
        opening * depth + "0" + closing * depth
        for opening, closing in (("[", "]"), ('{"a":', "}"))
        for depth in (40, 400, 100_000)
    ],
    "odd key": ['""', r'"\ud83d"', '"-1,0"', '"99999999999,0"', '"castleroom:X:0"', '"castleLeverL_99N"'],
}
_HOLE = "\0hole"


@dataclass(frozen=True)
class Damaged:
    """The JSON text of a save, what was done to it, and the keys and indexes that lead there."""

    harm: str
    path: tuple
    text: str = field(repr=False)


def damage(document, seed, harm=None):
    """`document` harmed at one place. Each shape of path is equally likely, however often it occurs."""
    rng, document = random.Random(seed), clone(document)
    harm = harm or rng.choice(list(HARMS))
    shapes = {}
    for path in _paths(document):
        if harm != "odd key" or isinstance(path[-1], str):
            shapes.setdefault(_shape(path), []).append(path)
    path = rng.choice(rng.choice(list(shapes.values())))
    holder, literal = reduce(getitem, path[:-1], document), rng.choice(HARMS[harm])
    if literal is None:
        del holder[path[-1]]
    elif harm == "odd key":
        holder[_HOLE] = holder.pop(path[-1])
    else:
        holder[path[-1]] = _HOLE
    return Damaged(harm, path, json.dumps(document).replace(json.dumps(_HOLE), literal or ""))


def damaged_saves():
    """A strategy for `Damaged` played saves."""
    return st.builds(damage, played_saves(), st.integers(0, 2**32), st.sampled_from(list(HARMS)))


def _paths(value, path=()):
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, member in members:
        yield (*path, key)
        yield from _paths(member, (*path, key))


def _shape(path):
    """The last two steps, without the numbers, castle ids and directions that make one key into many."""
    return tuple(re.sub(r"\d.*|[NMDESW]+$|:.*", "", str(step)) for step in path[-2:])
