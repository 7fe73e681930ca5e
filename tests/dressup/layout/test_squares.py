from itertools import product

import pytest

from gamestate import Symbol
from gamestate.dressup.layout.insides import Insides
from gamestate.dressup.layout.plan import Plan
from gamestate.dressup.layout.squares import add_square
from gamestate.dressup.vocabulary import KINDS

SQUARE = Symbol("world(start)(square(A1))")
TREES = [
    ("treehouse", {"houses": houses, "bridges": bridges, "ladders": ladders})
    for houses, bridges, ladders in product(range(1, 7), (0, 2, 5), (0, 3, 6))
]


def reached(ways, start):
    found = [start]
    for place in found:
        found += {to for to, _ in ways[place].values()} - set(found)
    return set(found)


@pytest.mark.parametrize(
    ("kind", "chosen"),
    [*((kind, {}) for kind in KINDS if kind != "castle"), ("hut", {"center": True}), *TREES],
)
def test_every_inside_has_a_way_in_and_a_way_back_out(kind, chosen):
    plan = Plan(lambda role: chosen if role.part == kind else {}, Insides())
    add_square(plan, SQUARE, kind)
    ways = {part.id: part.ways for part in plan.parts if part.at is None}
    assert all(reached(ways, place) == ways.keys() for place in ways)
