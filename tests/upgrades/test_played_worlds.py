"""Every ready step, on worlds that were played at random."""

from contextlib import suppress

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import gamestate as gs
from gamestate import Carried, Emit, Make, Move, Placed, Pull, Rules, Set, SetAside, Tick, Wait
from gamestate import upgrades as ready
from tests.house import ADA, BO, CELLAR, CHEST, HALL, KEY, LAMP, YARD
from tests.model.hoard import CHANGED, HOARD, Blade, Burn, Hoard, world_with
from tests.upgrades.test_steps import sound

POTION = YARD.child("potion", 1)
START = world_with(Hoard(**CHANGED)).apply(
    gs.Define("potion", {"dose": 1}),
    gs.Define("potion(red)"),
    Make("potion", YARD),
    *(Make("key", YARD, id=YARD.child("key", name)) for name in (3, 4, 6, "old")),
    *(gs.Remove(YARD.child("key", name)) for name in (3, 4, "old")),
)


class Echo(gs.Event):
    chosen = False
    inner: gs.Event


things = st.sampled_from([POTION, KEY, LAMP, CHEST, BO, HOARD])
pulls = st.builds(Pull, things)
references = [YARD, [POTION], {"a": BO}, gs.Symbol("potion"), (YARD, b""), {YARD, BO}, {(BO, 1): POTION}]
typed_writes = [
    ("owner", YARD),
    ("blade", Blade(BO)),
    ("known", {YARD: set()}),
    ("effect", Burn(1)),
    ("count", 3),
]
wheres = st.sampled_from(
    [*map(Placed, (HALL, YARD, CELLAR, CHEST, POTION)), Carried(ADA), Carried(BO), SetAside()]
)
commands = st.one_of(
    st.builds(Move, things, wheres),
    st.builds(Make, st.sampled_from(["potion", "potion(red)"]), wheres, st.sampled_from([None, {"dose": 2}])),
    st.builds(Set, st.just(POTION), st.just("dose"), st.integers(0, 2)),
    st.builds(Set, st.sampled_from([POTION, KEY, BO]), st.just("knows"), st.sampled_from(references)),
    st.sampled_from([Set(HOARD, *write) for write in typed_writes]),
    st.builds(Make, st.builds(lambda: Hoard(owner=YARD, count=1)), wheres),
    st.builds(gs.Go, st.sampled_from([HALL, YARD, CELLAR])),
    st.builds(gs.Remove, st.sampled_from([KEY, LAMP, CHEST, YARD.child("key", 6)])),
)
waits = st.builds(Wait, st.integers(1, 3), st.sampled_from([None, "fuse"]))
moves = st.tuples(commands) | st.tuples(waits, commands | st.builds(Emit, pulls | st.builds(Echo, pulls)))


@st.composite
def played(draw):
    world = START
    for move in draw(st.lists(moves, min_size=3, max_size=12)):
        with suppress(gs.WorldError, gs.UnknownAddress, gs.RuleError):
            run_out(after := world.apply(*move))
            world = after
    return world


few = settings(max_examples=12, phases=[Phase.generate])  # shrinking a played world takes minutes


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
    renames(ready.rename_template, "hoard", "trove"),
    renames(ready.rename_setting, "owner", "keeper", template=Hoard),
    renames(ready.rename_event, "Pull", "Tug"),
    (
        ready.reshape_event("Pull", lambda old: {"it": old["thing"]}),
        ready.reshape_event("Pull", lambda old: {"thing": old["it"]}),
    ),
]
RENAMES = [
    ready.rename_address(YARD, "garden"),
    ready.rename_address("house", "inn"),
    ready.rename_setting("owner", "keeper"),
    ready.rename_setting("dose", "sips", template="potion"),
    ready.change_setting(Hoard, "count", str),
]
OTHERS = [
    ready.add_default("potion", "colour", "green"),
    ready.add_default(Hoard, "luck", (1, 2)),
    ready.change_setting("potion", "dose", lambda dose: {dose: b""}),
    ready.change_setting(Hoard, "count", str),
    ready.rename_dataclass("Burn", "Scorch"),
    ready.split_place(YARD, "house(shed)", things=["potion", BO], ways=["N"], link=("E", "W")),
    ready.remove_place(YARD, into=HALL),
    ready.remove_place(HALL, into=CELLAR),
]


def test_every_ready_step_is_tried():
    with open(__file__, encoding="utf-8") as file:
        source = file.read()
    assert [name for name in ready.__all__ if f"ready.{name}" not in source] == ["Upgrade", "compose"]


@pytest.mark.parametrize(("there", "back"), REVERSIBLE)
@few
@given(played())
def test_a_rename_and_its_reverse_give_the_same_world(there, back, world):
    assert back(sound(there(world))) == world


@pytest.mark.parametrize("step", OTHERS)
@few
@given(played())
def test_a_step_keeps_every_instance_and_waiting_list(step, world):
    after = sound(step(world))
    assert list(after.instances) == list(world.instances) and after.set_aside == world.set_aside
    assert [(held.due, held.name) for held in after.waiting] == [(w.due, w.name) for w in world.waiting]
    assert all(after.contents(person) == world.contents(person) for person in (ADA, BO))
    assert len(run_out(after).instances) == len(run_out(world).instances)


@pytest.mark.parametrize("step", RENAMES)
@few
@given(played())
def test_timers_do_the_same_before_and_after_a_rename(step, world):
    assert run_out(step(world)) == step(run_out(world))


def run_out(world):
    """The world once all its timers have run."""
    rules = Rules()
    rules.on(Pull)(lambda world, g, e: [Set(gs.GAME, "pulled", e.thing)])
    rules.on(Echo)(lambda world, g, e: [Emit(e.inner)])
    after = rules.step(world, Tick(3)).after
    assert after.waiting == [] and after.check() == []
    return after
