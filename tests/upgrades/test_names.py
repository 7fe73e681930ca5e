"""A rename follows the ids in a timer's name, and never takes an id for a template."""

import pytest

import gamestate as gs
from gamestate import Cancel, Make, Remove, Set, Symbol, Wait
from gamestate.upgrades import remove_place, rename_address, rename_template
from tests.house import CELLAR, HALL, LAMP, YARD, house
from tests.upgrades.test_steps import sound


@pytest.mark.parametrize("name", [lambda id: id, lambda id: ("fuse", id, 2)])
def test_a_timer_named_for_a_record_is_cancelled_after_a_rename(name):
    world = house().apply(Wait(5, name(LAMP)), Set(LAMP, "on", True)).apply(Wait(1), Cancel(name(LAMP)))
    world = sound(rename_address("house", "inn")(world))
    lamp = Symbol("inn(hall)(lamp(1))")
    assert gs.from_json(gs.to_json(world)) == world == gs.loads(gs.dumps(world))
    assert [held.name for held in world.apply(Cancel(name(lamp))).waiting] == [None]
    assert list(gs.Rules().step(world, gs.Tick(1)).after.waiting) == []
    assert gs.command_from_json(gs.message_to_json(Cancel(name(lamp)))) == Cancel(name(lamp))


def test_a_name_that_is_text_stays_text():
    world = house().apply(Wait(5, str(LAMP)), Set(LAMP, "on", True), Cancel(LAMP)).apply(Cancel(LAMP))
    assert [held.name for held in rename_address("house", "inn")(world).waiting] == [str(LAMP)]


@pytest.mark.parametrize("name", [3, ["a"], ("a", 1.5), ("a", True), b"a"])
@pytest.mark.parametrize("command", [Cancel, lambda name: Wait(1, name)])
def test_any_other_name_is_refused(command, name):
    with pytest.raises(gs.MessageError, match="name: Expected text, a Symbol"):
        command(name)


def test_two_timers_never_come_to_share_a_name():
    world = house().apply(Wait(5, CELLAR), gs.Say("a")).apply(Wait(5, YARD), gs.Say("b"))
    with pytest.raises(gs.UpgradeError, match="two waiting lists would be named"):
        remove_place(CELLAR, into=YARD)(world)


MAKE = Make("lamp", HALL, id="lamp")


@pytest.mark.parametrize(
    "commands", [[MAKE], [MAKE, Remove("lamp")], [Wait(1), MAKE]], ids=["has", "had", "will"]
)
def test_renaming_a_template_leaves_an_id_that_is_spelt_like_it(commands):
    world = house().apply(Set(HALL, "light", Symbol("lamp")), *commands)
    assert rename_template("lamp", "torch")(world).setting(HALL, "light") == Symbol("lamp")
