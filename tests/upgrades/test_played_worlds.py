"""Every ready step, on worlds that were played at random."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamestate as gs
from gamestate import Carried, Emit, Make, Move, Placed, Pull, Rules, Set, SetAside, Tick, Wait
from gamestate import upgrades as ready
from tests.house import ADA, BO, CELLAR, CHEST, HALL, KEY, LAMP, YARD, house
from tests.upgrades.test_steps import sound

POTION = YARD.child("potion", 1)
START = house().apply(gs.Define("potion", {"dose": 1}), gs.Define("potion(red)"), Make("potion", YARD))
things = st.sampled_from([POTION, KEY, LAMP, CHEST, BO])
wheres = st.sampled_from(
    [*map(Placed, (HALL, YARD, CELLAR, CHEST, POTION)), Carried(ADA), Carried(BO), SetAside()]
)
commands = st.one_of(
    st.builds(Move, things, wheres),
    st.builds(Make, st.sampled_from(["potion", "potion(red)"]), wheres, st.sampled_from([None, {"dose": 2}])),
    st.builds(Set, st.just(POTION), st.just("dose"), st.integers(0, 2)),
    st.builds(
        Set, things, st.just("knows"), st.sampled_from([YARD, [POTION], {"a": BO}, gs.Symbol("potion")])
    ),
    st.builds(gs.Go, st.sampled_from([HALL, YARD, CELLAR])),
    st.builds(gs.Remove, st.sampled_from([KEY, LAMP])),
)
waits = st.builds(Wait, st.integers(1, 3), st.sampled_from([None, "fuse"]))
moves = st.tuples(commands) | st.tuples(waits, commands | st.builds(Emit, st.builds(Pull, things)))


@st.composite
def played(draw):
    world = START
    for move in draw(st.lists(moves, min_size=3, max_size=12)):
        try:
            world = world.apply(*move)
        except (gs.WorldError, gs.UnknownAddress):
            continue
    return world


def renames(step, old, new, **options):
    return step(old, new, **options), step(new, old, **options)


REVERSIBLE = [
    renames(ready.rename_template, "potion", "elixir"),
    renames(ready.rename_template, "chest", "box(wooden)"),
    renames(ready.rename_address, "house", "inn"),
    renames(ready.rename_address, YARD, "garden"),
    renames(ready.rename_address, BO, "bo"),
    renames(ready.rename_setting, "dose", "sips"),
    renames(ready.rename_setting, "dose", "sips", template="potion"),
    renames(ready.rename_event, "Pull", "Tug"),
    (
        ready.reshape_event("Pull", lambda old: {"it": old["thing"]}),
        ready.reshape_event("Pull", lambda old: {"thing": old["it"]}),
    ),
]
OTHERS = [
    ready.add_default("potion", "colour", "green"),
    ready.split_place(YARD, "house(shed)", things=["potion", BO], ways=["N"], link=("E", "W")),
    ready.remove_place(YARD, into=HALL),
    ready.remove_place(HALL, into=CELLAR),
]


def test_every_ready_step_is_tried():
    with open(__file__, encoding="utf-8") as file:
        source = file.read()
    assert [name for name in ready.__all__ if f"ready.{name}" not in source] == ["Upgrade", "compose"]


@pytest.mark.parametrize(("there", "back"), REVERSIBLE)
@settings(max_examples=40)
@given(played())
def test_a_rename_and_its_reverse_give_the_same_world(there, back, world):
    assert back(sound(there(world))) == world


@pytest.mark.parametrize("step", OTHERS)
@settings(max_examples=40)
@given(played())
def test_a_step_keeps_every_instance_and_waiting_list(step, world):
    after = sound(step(world))
    assert list(after.instances) == list(world.instances) and after.set_aside == world.set_aside
    assert [(held.due, held.name) for held in after.waiting] == [(w.due, w.name) for w in world.waiting]
    assert all(after.contents(person) == world.contents(person) for person in (ADA, BO))
    Rules().step(after, Tick(0))
