from contextlib import nullcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamestate import (
    GAME,
    Carried,
    Door,
    Emit,
    Go,
    Make,
    MakePlace,
    Move,
    Placed,
    Pull,
    Remove,
    Rules,
    Set,
    SetAside,
    SetWay,
    Shut,
    Symbol,
    Tick,
    UpgradeError,
    Wait,
    WorldBuilder,
    WorldError,
)
from gamestate.upgrades import compose, rename_address
from tests.house import HALL, KEY, LAMP, YARD, house
from tests.upgrades.test_steps import sound


def played(name):
    """One history, in which a place is named from everywhere that a world can name anything."""
    hall, yard = Symbol(name), Symbol("house(hallway)")
    b = WorldBuilder(seed=1)
    b.template("map", {"shows": [{"room": hall}]})
    b.place(hall, "room")
    b.place(yard, "room")
    b.place(hall.child("nook"), "room")
    door, named = b.make("door", at=hall), b.make("vase", at=hall, name="ming")
    coins = [b.make("coin", at=hall) for _ in range(6)]
    b.way(yard, "S", hall, back="N", via=Door(door))
    b.way(yard, "E", hall.child("void"), via=Shut(door))
    b.make("map", at=yard, settings={"deep": {"a": [1, [door, "house(hall)"]]}})
    b.set(GAME, "home", hall)
    b.play_as(ada := b.make("person", at=hall))
    return b.build().apply(
        Remove(named),
        Remove(coins[5]),
        Move(coins[0], Carried(ada)),
        Move(coins[1], SetAside()),
        Move(coins[2], Placed(yard)),
        Wait(5),
        Go(hall.child("nook")),
        Make("coin", at=Carried(ada), settings={"from": hall}),
        SetWay(yard, "W", hall, Door(door)),
        Set(door, "to", [hall]),
        Wait(5),
        Emit(Pull(door), actor=ada),
    )


@pytest.mark.parametrize("new", ["house(lobby)", "inn", 'inn(1)(wing("Zoë (east)"))', "house(h)"])
def test_a_renamed_world_equals_one_that_had_the_new_name_all_along(new):
    renamed = sound(rename_address("house(hall)", new)(played("house(hall)")))
    assert renamed == played(new)
    assert Rules().step(renamed, Tick(5)).dropped == ()


def test_a_prefix_that_is_no_record_renames_all_under_it():
    world = sound(rename_address("house", "inn")(house()))
    assert list(world) == [Symbol(str(id).replace("house", "inn")) for id in house()]


def test_two_addresses_swap_through_a_spare_name():
    swap = compose(rename_address(HALL, "spare"), rename_address(YARD, HALL), rename_address("spare", YARD))
    assert swap(house()).friend.at == YARD
    assert sound(swap(swap(house()))) == house()


NAMES = st.sampled_from([1, 2, 3, 4, 5, 6, "a", "b"])


@given(st.lists(st.tuples(st.sampled_from(["make", "remove", "rename"]), NAMES, NAMES), max_size=14))
def test_no_run_of_renames_lets_a_number_or_a_removed_name_be_used_twice(moves):
    world, live, spent = house(), set(), set()
    for verb, name, other in moves:
        id, new = YARD.child("lamp", name), YARD.child("lamp", other)
        if verb == "make" and name not in spent:
            world = world.apply(Make("lamp", at=YARD, id=id))
            live.add(name), spent.add(name)
        elif verb == "remove" and name in live:
            world = world.apply(Remove(id))
            live.remove(name)
        elif verb == "rename" and name in spent and other not in spent:
            world = rename_address(id, new)(world)
            live ^= {name, other} if name in live else set()
            spent ^= {other} if isinstance(name, int) else {name, other}
    sound(world)
    for name in [1, 2, 3, 4, 5, 6, "a", "b"]:
        id = YARD.child("lamp", name)
        assert (id in world) == (name in live)
        with pytest.raises(WorldError) if name in spent else nullcontext():
            world.apply(Make("lamp", at=YARD, id=id))
    assert world.apply(Make("lamp", at=YARD)).contents(YARD)[-1].name not in spent


@pytest.mark.parametrize("old", [YARD.child("lamp", 1), YARD.child("lamp", "old")])
@pytest.mark.parametrize("new", [YARD.child("light", 2), YARD.child("light", "new")])
def test_an_id_that_play_has_removed_stays_retired_under_its_new_name(old, new):
    world = house().apply(Make("lamp", at=YARD, id=old), Set(GAME, "lost", old), Remove(old))
    world = sound(rename_address(old, new)(world))
    assert world.setting(GAME, "lost") == new
    with pytest.raises(WorldError, match="no id is used twice"):
        world.apply(Make("lamp", at=YARD, id=new))


def test_a_symbol_that_means_a_template_is_not_taken_for_an_address():
    world = house().apply(MakePlace("lamp(store)", "room"), Set(GAME, "both", [Symbol("lamp(red)")]))
    assert list(rename_address("lamp", "shop")(world).setting(GAME, "both")) == [Symbol("lamp(red)")]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (HALL, YARD, r"house\(yard\) exists already"),
        (KEY, LAMP, "exists already"),
        (HALL, "house(void)", r"a way of house\(yard\) names house\(void\) already"),
        (HALL, "moon", "the setting 'dream' of game names moon"),
        (HALL, "house(shed)", "was removed"),
        (HALL, "house(hall)(east)", "spare name"),
        (HALL, HALL, "spare name"),
        (GAME, "other", "game's own settings"),
        (HALL, GAME, "game's own settings"),
        ("house(hal)", "inn", r"did you mean house\(hall\)"),
        (HALL, "x" * 16_380, "at most 16,384 characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_rename_that_would_merge_or_revive_is_refused(old, new, reason):
    world = house().apply(
        MakePlace("house(shed)", "room"), Remove("house(shed)"), Set(GAME, "dream", Symbol("moon(base)"))
    )
    with pytest.raises(UpgradeError, match=f"cannot rename .*{reason}"):
        rename_address(old, new)(world)
