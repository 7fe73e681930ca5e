import pytest

from gamestate import Define, Make, Move, Placed, Pull, Symbol
from gamestate.dressup import default_world, rules
from gamestate.dressup.things import things_in
from tests.state.test_costs import lines

D4, E4 = (Symbol(f"world(start)(square({name}))") for name in ("D4", "E4"))


def crowded(size):
    kinds = ["lever", *["rock"] * size, "trapdoor", "lever(old)", "lever"]
    world = default_world().apply(
        Define("lever(old)"), *(Make(kind, D4) for kind in kinds), Make("lever", E4)
    )
    return world.apply(Move(D4.child("lever", 1), Placed(E4)), Move(D4.child("lever", 1), Placed(D4)))


@pytest.mark.parametrize("size", [2, 600])
def test_things_come_in_order_of_arrival_however_crowded_the_place(size):
    world = crowded(size)
    expected = [id for id in world.contents(D4) if id.kind in ("lever", "trapdoor")]
    assert [thing.id for thing in things_in(world, D4, "lever", "trapdoor", "nothing")] == expected
    assert len(expected) == 4


def test_a_lever_costs_no_more_in_a_more_crowded_place():
    def cost(world):
        rules.step(world, pull := Pull(D4.child("lever", 1)))
        return lines(lambda: rules.step(world, pull))

    assert cost(crowded(3000)) < 1.5 * cost(crowded(600))
